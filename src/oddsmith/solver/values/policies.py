"""Improving both players' moves within one cycle, in whole numbers, until neither can gain.

For a few bold rounds both switch at once, which is quick but may go in circles. After that, one
player leads, and switches only when the other has no better reply (Hoffman and Karp). Each such
round helps the leader, and a switch for a strict gain closes a loop only if the loop itself pays.

The other player may be able to avoid such a loop. To find out, the leader starts again from
resigning everywhere, at a loss worse than any play that ends. From there no switch of the leader
allows a loop that pays the other, who leaves any that pays the leader, if they can.
"""

from collections.abc import Mapping, Sequence
from itertools import count
from math import prod
from operator import mul
from typing import NamedTuple

from oddsmith.budget import tick
from oddsmith.solver import cycles
from oddsmith.solver.cycles import Moves
from oddsmith.solver.graph import Graph
from oddsmith.solver.values.equations import Equation, solve_exactly

_BOLD_ROUNDS = 8
_RESIGN = -1  # A move that no rule offers.


class Trapped(Exception):
    """Best play does not end, as a player gains for ever by these moves; if none, no play ends.

    With `or_waiting`, that player may only be waiting, and so the game may yet have a value.
    """

    def __init__(self, moves: Moves, or_waiting: bool = False) -> None:
        self.moves, self.or_waiting = moves, or_waiting


class Settled(NamedTuple):
    """Each node's move, and its value over the `denominator`; and other moves that are as good."""

    chosen: list[int]
    values: list[int]
    denominator: int
    ties: list[tuple[int, int]]  # A node and a move. Only a contest between two players lists any.


def best_play(
    graph: Graph, allowed: Moves, equations: dict[int, Equation], thrifty: bool, margin: int = 0
) -> Settled:
    """Play that ends, on which neither can improve; moves within the margin count as tied."""
    try:
        return _improved(graph, allowed, equations, thrifty, margin, lead=1)
    except Trapped as trap:
        if not trap.or_waiting:
            raise
    # Player 0 cannot force the end, so perhaps player 1 only waits, and is the one to give in.
    return _improved(graph, allowed, equations, thrifty, margin, lead=-1)


def could_be_best(
    graph: Graph, allowed: Moves, equations: dict[int, Equation], node: int, move: int
) -> bool:
    """False if best play cannot end once a node keeps to this move, whoever gives in."""
    try:
        best_play(graph, {**allowed, node: [move]}, equations, thrifty=False)
    except Trapped as trap:
        return trap.or_waiting
    return True


def _improved(
    graph: Graph,
    allowed: Moves,
    equations: dict[int, Equation],
    thrifty: bool,
    margin: int,
    lead: int,
) -> Settled:
    """As `best_play`. A player is known by a sign: 1 for player 0, and -1 for player 1."""
    nodes = list(allowed)
    deciding = [
        (i, -1 if graph.players[node] else 1, moves)
        for i, (node, moves) in enumerate(allowed.items())
        if len(moves) > 1
    ]
    chosen = [moves[0] for moves in allowed.values()]
    for i, sign, moves in deciding:
        chosen[i] = _first_guess(equations, sign, moves)
    contested = len({sign for _, sign, _ in deciding}) == 2
    slack = margin if contested else None
    careful = False  # Whether the bold rounds are over.
    resigned = False  # Whether the leader has started again from resigning.
    replied = False  # Whether the latest switches were the other player's.
    for rounds in count():
        try:
            values, denominator = solve_exactly([equations[m] for m in chosen], thrifty)
        except ZeroDivisionError:  # Play by these moves never leaves.
            if len(ways := cycles.ways_out(graph, allowed)) < len(nodes):
                raise Trapped({}) from None
            if careful and (replied if resigned else not contested):
                raise Trapped(_played(nodes, chosen)) from None
            if careful:
                equations[_RESIGN] = (1, [], [], -lead * _beyond_any_value(allowed, equations))
                left = dict(allowed)
                for i in (i for i, sign, _ in deciding if sign == lead):
                    left[nodes[i]] = [chosen[i] if resigned else _RESIGN]
                left = {node: moves for node, moves in left.items() if _RESIGN not in moves}
                ways, resigned = cycles.ways_out(graph, left), True
                if len(ways) < len(left):
                    raise Trapped({n: left[n] for n in left if n not in ways}) from None
            chosen = [ways[node][0] if node in ways else _RESIGN for node in nodes]
            careful = True
            continue
        tick()
        switches, ties = _compared(equations, deciding, chosen, values, denominator, slack)
        if not (switches[1] or switches[-1]):
            break
        careful = careful or rounds >= _BOLD_ROUNDS
        replied = bool(switches[-lead])
        changes = (switches[-lead] or switches[lead]) if careful else switches[-1] | switches[1]
        for i, move in changes.items():
            chosen[i] = move
    if _RESIGN in chosen:  # The leader would give anything to get out.
        free = {nodes[i]: moves for i, sign, moves in deciding if sign == lead}
        raise Trapped(_played(nodes, chosen) | free, or_waiting=True)
    return Settled(chosen, values, denominator, [(nodes[i], move) for i, move in ties])


def _compared(
    equations: Mapping[int, Equation],
    deciding: list[tuple[int, int, Sequence[int]]],
    chosen: list[int],
    values: list[int],
    denominator: int,
    slack: int | None,
) -> tuple[dict[int, dict[int, int]], list[tuple[int, int]]]:
    """Each player's best switch at each place, and the moves that lose no more than `slack`."""
    switches: dict[int, dict[int, int]] = {1: {}, -1: {}}
    ties = []
    for i, sign, moves in deciding:
        most = -1
        for move in moves:
            if move != chosen[i]:
                total, columns, weights, constant = equations[move]
                worth = sum(map(mul, weights, map(values.__getitem__, columns)))
                gain = sign * (worth + constant * denominator - total * values[i])
                if gain > 0:
                    if (gain := gain // total) > most:
                        most, switches[sign][i] = gain, move
                elif slack is not None and -gain <= slack * total * denominator:
                    ties.append((i, move))
    return switches, ties


def _played(nodes: list[int], chosen: list[int]) -> dict[int, Sequence[int]]:
    return {node: [move] for node, move in zip(nodes, chosen, strict=True) if move != _RESIGN}


def _beyond_any_value(allowed: Moves, equations: Mapping[int, Equation]) -> int:
    """More than the size of any value of play that ends, by Cramer's rule."""
    constants = sum(abs(equations[move][3]) for moves in allowed.values() for move in moves)
    return 1 + constants * prod(max(equations[m][0] for m in moves) for moves in allowed.values())


def _first_guess(equations: Mapping[int, Equation], sign: int, moves: Sequence[int]) -> int:
    """The move that is worth most when it leaves the component at once."""
    guess, most = moves[0], None
    for move in moves:
        total, _, weights, constant = equations[move]
        if leaving := total - sum(weights):
            worth = sign * constant // leaving
            if most is None or worth > most:
                guess, most = move, worth
    return guess
