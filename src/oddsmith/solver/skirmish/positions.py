"""The positions of a skirmish, numbered, and put in an order in which they can be solved.

A position's number has one digit for each piece, so an action moves every position that it applies
to by the same amount. A piece's states fall into groups that can lead to one another, such as a
life with and without a marker. A state's rank is the most groups that can follow its own, and a
position's level is the sum of its pieces' ranks. No action raises the level.
"""

from collections.abc import Iterator
from math import prod
from typing import Any

import numpy as np

from oddsmith.solver.arrays import Array
from oddsmith.solver.cycles import components
from oddsmith.solver.skirmish.playbook import OUT, Playbook


class Positions:
    """Every combination of the pieces' states."""

    def __init__(self, book: Playbook) -> None:
        self.shape = tuple(map(len, book.states))
        self.count = prod(self.shape)
        self.strides = [prod(self.shape[piece + 1 :]) for piece in range(len(self.shape))]
        self.ranks, groups = zip(*map(_ranked, _leads(book)), strict=True)
        self.renewed = self._number(book.renewed)
        self._groups, self._levels = self._number(groups), self._total(self.ranks)
        bits = [[0] + [1 << piece] * (size - 1) for piece, size in enumerate(self.shape)]
        standing = self._total(bits)
        first, second = standing % 2**book.first_side > 0, standing >> book.first_side > 0
        self.ends = np.flatnonzero(~(first & second))
        self.scores = (1 + first[self.ends].astype(int) - second[self.ends]) / 2
        self._open = np.flatnonzero(first & second)
        places = np.zeros(2 ** len(self.shape), np.intp)
        for place, pieces in enumerate(book.standings):
            places[sum(1 << piece for piece in pieces)] = place
        self.standing = places[standing]  # As a place in `book.standings`.
        self.place = np.zeros(self.count, np.intp)  # Within its batch.

    def _total(self, amounts: Any) -> Array:
        """For each position, the sum of an amount for each piece's state."""
        total = np.zeros(1, np.intp)
        for amount in amounts:
            total = np.add.outer(total, amount).ravel()
        return total

    def _number(self, states: Any) -> Array:
        """For each position, the one in which each piece's state is swapped for another."""
        return self._total(map(np.multiply, states, self.strides))

    def levels(self, size: int) -> list[list[Array]]:
        """The open positions by level from the lowest, in batches that never lead to each other."""
        order = self._open[np.lexsort((self._groups[self._open], self._levels[self._open]))]
        levels = np.split(order, np.flatnonzero(np.diff(self._levels[order])) + 1)
        return [list(self._batches(level, size)) for level in levels if len(level)]

    def _batches(self, level: Array, size: int) -> Iterator[Array]:
        groups = self._groups[level]
        cuts = np.unique(np.searchsorted(groups, groups[::size]))
        for batch in np.split(level, cuts[1:]):
            self.place[batch] = np.arange(len(batch))
            yield batch


def _leads(book: Playbook) -> list[list[set[int]]]:
    """For each piece and state, the states that can come next."""
    leads: list[list[set[int]]] = [[{OUT} for _ in states.values] for states in book.states]
    for known in book.results:
        for action, results in known.items():
            for place, piece in enumerate(action.pieces):
                for states, outcomes in results.outcomes.items():
                    leads[piece][states[place]].update([after[place] for _, after, _ in outcomes])
    for piece, renewed in enumerate(book.renewed):
        for state, fresh in enumerate(renewed):  # Both ways, so that a new round keeps the batch.
            leads[piece][state].add(fresh)
            leads[piece][fresh].add(state)
    return leads


def _ranked(leads: list[set[int]]) -> tuple[list[int], list[int]]:
    """The rank of each of a piece's states, and a state that stands for its group."""
    ranks, groups = [-1] * len(leads), [0] * len(leads)
    for group in components(range(len(leads)), leads.__getitem__):
        rank = 1 + max(ranks[later] for state in group for later in leads[state])
        for state in group:
            ranks[state], groups[state] = rank, group[0]
    return ranks, groups
