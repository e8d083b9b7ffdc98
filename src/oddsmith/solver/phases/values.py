"""The value of every state at every tally, in floats, from the last layer of states back."""

from collections import defaultdict
from functools import cache, lru_cache
from math import inf, isfinite
from typing import NamedTuple

import numpy as np

from oddsmith import budget
from oddsmith.solver.arrays import ROUNDING, Array
from oddsmith.solver.gains import as_exact
from oddsmith.solver.phases.operations import BEST, Operations
from oddsmith.solver.phases.outline import DicePhase, Outline, Scoring
from oddsmith.solver.values.units import Amounts

_CELLS = 400_000  # Of a phase's table, so that the rows in use stay in the processor's cache.


class _Arrays(NamedTuple):
    """A scoring's distinct results, "not allowed" first, and which of them each roll gives."""

    points: Array
    additions: Array
    by_roll: Array


class ValueTable:
    """A row for each node of the outline and a column for each tally, and their `error`.

    The table pays the tally's bonus at the end of the game, so no move has to watch for the goal.
    """

    def __init__(self, outline: Outline, scores: Amounts) -> None:
        self._outline, self._graph = outline, outline.graph
        self._operations, self._arrays = cache(Operations), cache(self._as_arrays)
        self._columns = cache(self._as_columns)
        self._phase_at = lru_cache(64)(self._one_phase)
        self._table = np.zeros((len(self._graph.states), outline.goal + 1))
        self._most_points = 0.0
        bonus, roundings = float(as_exact(outline.bonus)), 0
        for node, score in scores.items():
            self._table[node] = float(score)
            self._table[node, -1] += bonus
        done = 0
        for layer in reversed(outline.layers):
            turns, most = defaultdict[DicePhase, list[int]](list), 0
            for node in layer:
                if menu := outline.menus.get(self._graph.states[node]):
                    turns[menu.dice].append(node)
                elif node not in scores:
                    self._value_plain(node)
                    most = max(most, len(self._graph.successors(node)))
            for dice, nodes in turns.items():
                self._value_turns(dice, nodes, done)
                most = max(most, self._operations(dice).roundings)
            roundings += most + 4
            done += len(layer)
        self.error = self._bound(roundings, abs(bonus))

    def _bound(self, roundings: int, bonus: float) -> float:
        """Each rounding is off by at most 2^-53 of the largest number that is ever formed.

        Taking a mean or a best passes errors on without enlarging them, so they only add up along
        the longest way through. Twice that covers errors of errors, and the rounding done here.
        """
        phases = {menu.dice for menu in self._outline.menus.values()}
        gains = max(self._operations(dice).gains for dice in phases)
        gains += max((abs(float(gain)) for gain in self._graph.gains.values()), default=0)
        values = max(float(self._table.max()), -float(self._table.min()))
        largest = values + self._most_points + gains + bonus + 1e-290  # The last is for underflow.
        if not isfinite(largest):
            raise OverflowError
        return roundings * largest * ROUNDING

    def _value_plain(self, node: int) -> None:
        graph, worths = self._graph, []
        budget.tick()
        for move in graph.moves(node):
            chances = np.array([weight / graph.totals[move] for _, weight in graph.edges(move)])
            mean = chances @ self._table[graph.leads_to(move)]
            worths.append(mean + float(graph.gains.get(move, 0)))
        self._table[node] = BEST[graph.players[node]].reduce(worths)

    def _value_turns(self, dice: DicePhase, nodes: list[int], done: int) -> None:
        """Value the states that share a phase, a block of columns at a time."""
        operations = self._operations(dice)
        width = max(8, min(_CELLS // operations.size, 4096))
        places = [(node, self._columns(self._outline.tallies[node])) for node in nodes]
        table = np.zeros((operations.size, min(width, sum(len(tallies) for _, tallies in places))))
        block, used = [], 0
        for count, (node, tallies) in enumerate(places, 1):
            while len(tallies):
                now, tallies = tallies[: width - used], tallies[width - used :]
                block.append((node, now, slice(used, used + len(now))))
                self._use_rolls(node, now, table[: len(dice.rolls), block[-1][2]])
                used += len(now)
                if used == width or (count == len(places) and not len(tallies)):
                    operations.run(table)
                    for owner, columns, span in block:
                        self._table[owner, columns] = table[operations.rows[0], span]
                    block, used = [], 0
                    budget.progress("Valuing turns", done + count, len(self._table))

    def _use_rolls(self, node: int, tallies: Array, out: Array) -> None:
        """Write the value of the best move, for each final roll and each of these tallies."""
        graph, goal = self._graph, self._outline.goal
        player, menu = graph.players[node], self._outline.menus[graph.states[node]]
        points, additions, by_roll = zip(
            *(self._arrays(scoring, player) for scoring in menu.scorings), strict=True
        )
        counts = np.array(list(map(len, points)))
        places = np.minimum(np.concatenate(additions) + tallies, goal)
        places += (np.array(graph.successors(node)) * (goal + 1)).repeat(counts)[:, None]
        worths = self._table.take(places)
        worths += np.concatenate(points)
        picks = np.array(by_roll) + (counts.cumsum() - counts)[:, None]
        out[:] = BEST[player].reduce(worths.take(picks, axis=0), axis=0)

    def _as_arrays(self, scoring: Scoring, player: int) -> _Arrays:
        points = [float(as_exact(points)) for points, _ in scoring.distinct]
        self._most_points = max(self._most_points, *map(abs, points))
        additions = [min(added, self._outline.goal) for _, added in scoring.distinct]
        places = {result: place for place, result in enumerate([None, *scoring.distinct])}
        return _Arrays(
            np.array([inf if player else -inf, *points])[:, None],
            np.array([0, *additions])[:, None],
            np.array([places[result] for result in scoring.results]),
        )

    def _as_columns(self, bits: int) -> Array:
        return np.flatnonzero([bit == "1" for bit in reversed(f"{bits:b}")])

    def _one_phase(self, node: int, tally: int) -> Array:
        dice = self._outline.menus[self._graph.states[node]].dice
        operations = self._operations(dice)
        table = np.empty((operations.size, 1))
        self._use_rolls(node, np.array([tally]), table[: len(dice.rolls)])
        operations.run(table)
        return table[operations.rows, 0]

    def at(self, node: int, step: int, tally: int) -> float:
        """The table's entry for a node, or for a later step of the node's phase."""
        return float(self._phase_at(node, tally)[step] if step else self._table[node, tally])
