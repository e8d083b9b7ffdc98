"""Solving a game with simultaneous moves from its ends back to its start, and asking about it.

Changing the values that a state or a loop leads to by at most e changes what any mixes get there by
at most e. So the errors that each one adds, summed, bound how far any mix falls short of a value.
"""

from collections.abc import Callable, Hashable
from fractions import Fraction
from functools import cached_property
from typing import Any

from flint import fmpq

from oddsmith.budget import metered, progress, tick
from oddsmith.core import Dist
from oddsmith.core.dist.rounding import too_costly
from oddsmith.errors import OddsError, Unknown
from oddsmith.numbers import round_up
from oddsmith.order import ascending
from oddsmith.report import Column, Table
from oddsmith.solver import cycles
from oddsmith.solver.answers import tables
from oddsmith.solver.answers.habits import Habit, keeping_to
from oddsmith.solver.answers.play import Play
from oddsmith.solver.answers.solution import Solution, no_choice
from oddsmith.solver.graph import Graph, shown
from oddsmith.solver.mixes.matrices import solve_matrix
from oddsmith.solver.mixes.stages import Stages, stage
from oddsmith.solver.simultaneous.loops import Loop, distance
from oddsmith.solver.values.scores import Range, Scores
from oddsmith.solver.values.units import (
    UNITS,
    Amounts,
    Precision,
    Values,
    precision_for,
    require_digits,
    to_fmpq,
)


def _settle(stages: Stages, scores: Amounts, precision: Precision) -> float:
    """Enter every node's value and mixes; no player's mixes fall short by more than the result."""
    graph, values = stages.graph, stages.values
    error, roundings, work, rounded = 0.0, 0, 0, precision == "rounded"
    for done, nodes in enumerate(cycles.components([0], graph.successors), 1):
        if not done % 128:
            progress("Solving", done, len(values))
        node = nodes[0]
        if node in scores:
            values[node] = to_fmpq(scores[node])
        elif cycles.is_cycle(graph, nodes):
            error = round_up(error + Loop(stages, nodes, precision).settle())
            if error and precision == "exact":
                raise Unknown(
                    f"No fraction was found for the value of the state {shown(graph.states[node])}"
                    ", which may be irrational. Unless you ask for exact figures, it comes with "
                    "a proven bound."
                )
        else:
            values[node], stages.mixes[node] = solve_matrix(stages.matrix(node))
        for node in nodes:
            bits = values[node].height_bits()
            work += bits
            if precision == "exact":
                require_digits(bits)
            elif error or too_costly(bits, work, reducing=True):
                rounded = True
            if rounded and values[node].q > UNITS:
                values[node] = fmpq((values[node] * UNITS).floor(), UNITS)
                roundings += 1
    return round_up(Fraction(error) + Fraction(roundings, UNITS))


class SimultaneousSolution(Solution):
    """A solved game in which best play may pick its moves at random."""

    def __init__(self, graph: Graph, precision: Precision, scores: Range | None) -> None:
        self._graph, self._onward = graph, {}
        self._precision = precision_for(graph, precision)
        self._scores = Scores(graph, scores)
        self._scores.require()
        self._stages = stages = Stages(graph)
        shortfall = _settle(stages, self._scores.by_node, self._precision)
        if graph.errors or graph.gain_errors or self._scores.error:
            nodes = range(len(graph.states))
            for plain in stages.fixing([0]), stages.fixing([1]):
                replies = Scores(plain, self._scores.known).values("rounded")
                shortfall = max(shortfall, distance(stages, plain, replies, nodes))
        # A player who leaves their mix can gain their own shortfall, and the other's too.
        self._error = 2 * shortfall
        self._values = Values(stages.values.__getitem__, False, (), self._error)

    def mix(self, seen: Hashable, player: int = 0) -> Dist[Any]:
        """How often a player makes each move in a state."""
        graph, node = self._graph, self._node(seen)
        if player not in self._pickers(node):
            raise no_choice(player, seen)
        names, weights = stage(graph, node).names[player], self._stages.mixes[node][player]
        return Dist({name: w for name, w in zip(names, weights, strict=True) if w})

    def _pickers(self, node: int) -> list[int]:
        return [player for player, _, _ in self._graph.choosers(node)]

    def best(self, state: Hashable) -> list[Any]:
        """As for any game, in a state where one player picks."""
        return super().best(self._in_turn(state))

    def costs(self, state: Hashable) -> dict[Any, Fraction]:
        """As for any game, in a state where one player picks."""
        return super().costs(self._in_turn(state))

    def _in_turn(self, state: Hashable) -> Hashable:
        if self._node(state) in self._graph.simultaneous:
            raise OddsError(
                f"Both players pick at once in the state {shown(state)}, so no one move need be "
                "best. Ask for game.mix(state, player=0), or game.table()."
            )
        return state

    def _tied(self, node: int) -> list[int]:
        if node not in self._graph.simultaneous:
            return super()._tied(node)
        mine, yours = self._stages.mixes[node]
        rows = zip(stage(self._graph, node).moves, mine, strict=True)
        return [move for row, a in rows for move, b in zip(row, yours, strict=True) if a and b]

    @cached_property
    def _play(self) -> Play:
        return Play(self._stages.fixing((0, 1), everywhere=False), self._precision)

    @metered
    def following(self, strategy: Habit, player: int | None = 0) -> Solution:
        """The game when a player keeps to a strategy that the other knows, and counters.

        With `player=None`, the strategy gives a pair of moves wherever both pick at once.
        """
        habit = keeping_to(self._graph, strategy, player)
        kind = SimultaneousSolution if habit.simultaneous else Solution
        return kind(habit, self._precision, self._scores.known)

    @metered
    def table(self, where: Callable[[Any], object] = lambda _: True) -> Table:
        """How often each player should make each move, wherever either has a choice."""
        graph = self._graph
        rows: list[list[Any]] = []
        for state in ascending(list(filter(where, graph.deciding()))):
            tick()
            for player in self._pickers(graph.nodes[state]):
                rows.append([str(state), player, tables.shares(self.mix(state, player))])
        return Table("Best moves", [Column("State"), Column("Player"), Column("Plays")], rows)
