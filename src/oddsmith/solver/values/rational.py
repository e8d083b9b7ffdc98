"""Solving a game one component at a time, from its ends back to its start, in whole numbers.

Each component is solved exactly, given the values of the states that it leads to. Once fractions
grow long, every value is rounded down to a whole number of units. Changing the values at its exits
by at most e changes a component's own by at most e, so each component adds at most one unit to the
error, however long play stays in it.
"""

import operator
from collections.abc import Callable
from fractions import Fraction
from math import inf, lcm
from operator import mul
from typing import Any, NoReturn

from flint import fmpq

from oddsmith.budget import progress, tick
from oddsmith.core.dist.rounding import too_costly
from oddsmith.errors import Unknown
from oddsmith.solver import cycles
from oddsmith.solver.graph import CLIP_IT, Graph
from oddsmith.solver.values import policies
from oddsmith.solver.values.equations import Costly, Equation, solve_exactly
from oddsmith.solver.values.units import (
    FINE,
    UNITS,
    Amounts,
    Endings,
    Precision,
    Values,
    exact_quotient,
    require_digits,
    reward_entry,
)

_CHEAP_CYCLIC_STATES = 2500


class _Ledger:
    """A number for each node: a fraction while that is cheap, then a count of units."""

    def __init__(self, graph: Graph, precision: Precision, thrifty: bool) -> None:
        self.graph, self.precision, self.thrifty = graph, precision, thrifty
        self.numbers: list[Any] = [0] * len(graph.states)
        self.rounded = precision == "rounded"
        self.divide: Callable[[Any, Any], Any] = (
            operator.floordiv if self.rounded else exact_quotient
        )
        self.bits = self.cyclic = 0

    def enter(self, number: Fraction | int) -> Any:
        """A number in the form that the entries now have."""
        top, bottom = number.numerator, number.denominator
        return top * UNITS // bottom if self.rounded else fmpq(top, bottom)

    def watch(self, node: int, size: int) -> None:
        """Go over to units if a fraction just entered shows that they are growing long."""
        bits = self.numbers[node].height_bits()
        self.bits += bits * size
        if not too_costly(bits, self.bits, reducing=True):
            return
        if self.precision == "exact":
            tick()
            require_digits(bits)
        else:
            self.numbers[:] = [int((x * UNITS).floor()) if x else 0 for x in self.numbers]
            self.rounded, self.divide = True, operator.floordiv

    def meet_cycle(self, size: int) -> None:
        """Give way to floats if many states lie on cycles; sooner if the game is large."""
        tick()
        self.cyclic += size
        large = len(self.numbers) > 2 * _CHEAP_CYCLIC_STATES
        if self.thrifty and self.cyclic > _CHEAP_CYCLIC_STATES // (10 if large else 1):
            raise Costly

    def whole(self, numbers: list[Any]) -> tuple[list[int], int]:
        """Entries as numerators over one denominator."""
        if all(type(number) is int for number in numbers):
            return numbers, 1
        scale = lcm(*{int(number.denominator) for number in numbers})
        return [int((number * scale).numerator) for number in numbers], scale


def evaluate(
    graph: Graph, scores: Amounts, rewards: Amounts, precision: Precision, thrifty: bool
) -> Values:
    """The mean of the final score plus the `rewards` of the moves played, under best play.

    If `thrifty`, this raises `Costly` sooner than run long.
    """
    ledger = _Ledger(graph, precision, thrifty)
    values, policy = ledger.numbers, graph.first_move[:-1]
    value_of = values.__getitem__
    first_move, first_edge = graph.first_move, graph.first_edge
    targets, weights, totals = graph.targets, graph.weights, graph.totals
    own_gains = rewards == graph.gains  # If not, they count steps, or stand for errors.
    done = 0
    for nodes in cycles.components([0], graph.successors):
        done += 1
        if not done % 1024:
            progress("Solving", done, len(values))
        node = nodes[0]
        if len(nodes) > 1:
            _settle_cycle(ledger, nodes, rewards, own_gains, policy, tolerance=2 * done)
            done += len(nodes) - 1
        elif node in scores:
            values[node] = ledger.enter(scores[node])
        else:
            best, better = None, operator.lt if graph.players[node] else operator.gt
            for move in range(first_move[node], first_move[node + 1]):
                low, high = first_edge[move], first_edge[move + 1]
                onward, total = targets[low:high], totals[move]
                worth = sum(map(mul, map(value_of, onward), weights[low:high]))
                if move in rewards:
                    worth += reward_entry(rewards[move] * total, ledger.rounded)
                if node in onward:  # The move is repeated until it leaves.
                    total -= weights[low + onward.index(node)]
                    if not total:
                        if better(worth, 0):
                            _refuse_unbounded(graph, {node: [move]}, own_gains)
                        continue
                worth = ledger.divide(worth, total)
                if best is None or better(worth, best):
                    best, policy[node] = worth, move
            if best is None:
                cycles.refuse_endless(graph, nodes)
            values[node] = best
        if not ledger.rounded:
            ledger.watch(node, len(nodes))
    return Values(value_of, ledger.rounded, policy, (done + 2) / UNITS if ledger.rounded else 0.0)


def settle(graph: Graph, exits: list[int]) -> list[int]:
    """The value of each node that has moves, rounded down; `exits` are those of the nodes after.

    Moves within 2^96 of each other count as tied, in looking for a standoff.
    """
    ledger, size = _Ledger(graph, "rounded", thrifty=True), len(graph.players)
    ledger.numbers[size:], policy = exits, graph.first_move[:-1]
    onward = [[node for node in graph.successors(n) if node < size] for n in range(size)]
    for nodes in cycles.components(range(size), onward.__getitem__):
        _settle_cycle(ledger, sorted(nodes), {}, True, policy, tolerance=2**96)
    return ledger.numbers[:size]


def _settle_cycle(
    ledger: _Ledger,
    nodes: list[int],
    rewards: Amounts,
    own_gains: bool,
    policy: Any,
    tolerance: int,
) -> None:
    """Fill in the values and best moves of one component."""
    graph = ledger.graph
    ledger.meet_cycle(len(nodes))
    equations, scale = _equations(ledger, nodes, rewards)
    allowed = {node: graph.moves(node) for node in nodes}
    margin = tolerance * scale if ledger.rounded else 0
    try:
        found = policies.best_play(graph, allowed, equations, ledger.thrifty, margin)
    except policies.Trapped as trap:
        if not trap.moves:
            cycles.refuse_endless(graph, nodes)
        _refuse_unbounded(graph, trap.moves, own_gains, trap.or_waiting)
    if found.ties and own_gains:
        tied = {node: [move] for node, move in zip(nodes, found.chosen, strict=True)}
        for node, move in found.ties:
            tied[node].append(move)
        for node, move, stall in cycles.standoffs(graph, tied):
            # With gains, a move can be worse just for its cost, and yet be no way to end the wait.
            if not rewards or policies.could_be_best(graph, allowed, equations, node, move):
                cycles.refuse_standoff(graph, node, stall)
    for node, move, value in zip(nodes, found.chosen, found.values, strict=True):
        policy[node], ledger.numbers[node] = move, ledger.divide(value, found.denominator * scale)


def _equations(
    ledger: _Ledger, nodes: list[int], rewards: Amounts
) -> tuple[dict[int, Equation], int]:
    """What each move says of its node's value times a scale that makes the constants whole."""
    graph, values = ledger.graph, ledger.numbers
    place = {node: i for i, node in enumerate(nodes)}
    equations: dict[int, Any] = {}
    for node in nodes:
        for move in graph.moves(node):
            total, columns, weights = graph.totals[move], [], []
            constant = reward_entry(rewards[move] * total, ledger.rounded) if move in rewards else 0
            for target, weight in graph.edges(move):
                if target in place:
                    columns.append(place[target])
                    weights.append(weight)
                else:
                    constant += values[target] * weight
            equations[move] = (total, columns, weights, constant)
    if ledger.rounded and not rewards:
        return equations, 1
    constants, scale = ledger.whole([equation[3] for equation in equations.values()])
    pairs = zip(equations.items(), constants, strict=True)
    return {move: (total, js, ws, whole) for (move, (total, js, ws, _)), whole in pairs}, scale


def _refuse_unbounded(
    graph: Graph, moves: cycles.Moves, own_gains: bool, or_waiting: bool = False
) -> NoReturn:
    """Refuse moves that collect for ever: the game's own gains, or else the errors of its moves."""
    if own_gains:
        cycles.refuse_gaining(graph, moves, or_waiting)
    if graph.gain_errors:
        raise Unknown(
            "A player can repeat a move with inexact points as often as they like, so its error "
            "has no bound. Limit the repeats, or make the points and their roll exact."
        ) from None
    raise Unknown(
        "A player can repeat an inexact roll as often as they like, so its error has no bound. "
        "Limit the repeats, or make the roll exact by building it inside "
        f"`with limits(exact=True):`. {CLIP_IT}"
    ) from None


def endings(chain: Graph, precision: Precision, thrifty: bool) -> Endings:
    """Where play goes in a game without choices.

    Rounding takes under one unit from each flow between components. Visits are sums of multiples
    of those flows, so none loses a larger share than the shares that they lose, added up.
    """
    ledger = _Ledger(chain, precision, thrifty)
    arriving, fine = ledger.numbers, FINE if ledger.rounded else 1
    arriving[0] = least = ledger.enter(fine)
    means, counts = [0.0] * len(arriving), [0] * len(arriving)
    groups = list(cycles.components([0], chain.successors))
    for done, nodes in enumerate(reversed(groups), 1):
        nodes.reverse()
        if not done % 1024:
            progress("Following play", done, len(groups))
        if nodes[0] in chain.ends:
            means[nodes[0]] = float(arriving[nodes[0]] / (UNITS * fine if ledger.rounded else 1))
            counts[nodes[0]] = arriving[nodes[0]]
            continue
        if len(nodes) > 1:
            visits, scale = _visits(ledger, nodes)
        else:
            visits, scale = ledger.whole([arriving[nodes[0]]])
            scale *= sum([w for to, w in chain.edges(chain.first_move[nodes[0]]) if to != nodes[0]])
        one = scale * UNITS * fine if ledger.rounded else scale
        inside, too_large = set(nodes), one << 1000
        for node, often in zip(nodes, visits, strict=True):
            move = chain.first_move[node]
            mean = often * chain.totals[move]
            means[node] = mean / one if mean < too_large else inf
            if fine > 1:
                counts[node] = mean // scale
            for target, weight in chain.edges(move):
                if target not in inside:
                    flow, reached = ledger.divide(often * weight, scale), target
                    arriving[target] += flow
                    if fine > 1 and flow < least:
                        least = flow
        if not ledger.rounded:
            ledger.watch(reached, len(nodes))
        for node in nodes:
            arriving[node] = 0
    shares, _ = ledger.whole([arriving[node] for node in chain.ends])
    shares = [share // fine for share in shares]
    # Rounding only ever loses chance, so what is missing bounds the error. An end whose share was
    # lost altogether is still possible, and gets one unit.
    error = (UNITS - sum(shares) + shares.count(0)) / UNITS if ledger.rounded else 0.0
    weights = {node: share or 1 for node, share in zip(chain.ends, shares, strict=True)}
    close = fine > 1 and min(least, *counts) > 4 * len(chain.targets) * UNITS**2
    return Endings(weights, error, means, counts if close else ())


def _visits(ledger: _Ledger, nodes: list[int]) -> tuple[list[int], int]:
    """The mean visits to each node of a cycle, divided by its total, over one denominator."""
    chain = ledger.graph
    ledger.meet_cycle(len(nodes))
    arriving, scale = ledger.whole([ledger.numbers[node] for node in nodes])
    equations: dict[int, Any] = {
        node: (chain.totals[chain.first_move[node]], [], [], mass)
        for node, mass in zip(nodes, arriving, strict=True)
    }
    for i, node in enumerate(nodes):
        for target, weight in chain.edges(chain.first_move[node]):
            if target in equations:
                equations[target][1].append(i)
                equations[target][2].append(weight)
    visits, denominator = solve_exactly(list(equations.values()), ledger.thrifty)
    return visits, denominator * scale
