"""One player's turn as arrays, so that a stage is played in many positions at once.

A *row* is one action in one combination of its pieces' states. Its outcomes either *stay* on the
position's level, as a miss does, or *leave* for a lower one. A *node* is a stage in a position.
"""

from collections.abc import Iterator
from itertools import groupby, product
from math import prod
from typing import NamedTuple

import numpy as np

from oddsmith.solver.arrays import Array
from oddsmith.solver.cycles import components
from oddsmith.solver.skirmish.playbook import END, START, Playbook, Results
from oddsmith.solver.skirmish.positions import Positions

CLOSED, PASS = 0, 1  # The rows of a move that is not open, and of ending the turn for want of one.
Outcome = tuple[int, int, float]  # The next stage, the change in the position's number, the chance.


class Outcomes(NamedTuple):
    """The outcomes of each row, by outcome and then row. Spare places have the chance 0."""

    stages: Array
    shifts: Array
    chances: Array
    counts: Array

    @staticmethod
    def of(rows: list[list[Outcome]]) -> "Outcomes":
        """The same lists as arrays."""
        counts = np.array(list(map(len, rows)))
        table = np.zeros((len(rows), counts.max(), 3))
        table[np.arange(counts.max()) < counts[:, None]] = np.reshape(
            [outcome for row in rows for outcome in row], (-1, 3)
        )
        stages, shifts, chances = np.ascontiguousarray(table.T)
        return Outcomes(stages.astype(np.intp), shifts.astype(np.intp), chances, counts)


class Turn:
    """The stages of a player's turn in `layers`, each of which needs only those before it.

    Where a turn can repeat itself, a layer also needs later ones, so sweeps are repeated.
    """

    def __init__(self, book: Playbook, positions: Positions, player: int) -> None:
        self.positions, self.size = positions, len(book.stages[player])
        actions = list(book.results[player].values())
        stay: list[list[Outcome]] = [[], [(END, 0, 1.0)]]
        leave: list[list[Outcome]] = [[], []]
        most = max((len(results.action.pieces) for results in actions), default=0)
        # Action 0 fills the menus that are shorter than others. It has only the row CLOSED.
        self._first_rows = np.zeros(1 + len(actions), np.intp)
        self._pieces, self._strides = np.zeros((2, most, 1 + len(actions)), np.intp)
        self._last_resorts = np.array([False, *(each.action.last_resort for each in actions)])
        stays_for = {}
        for number, results in enumerate(actions, 1):
            pieces, first = results.action.pieces, len(stay)
            sizes = [positions.shape[piece] - 1 for piece in pieces]
            strides = [prod(sizes[place + 1 :]) for place in range(len(pieces))]
            self._first_rows[number] = first - sum(strides)  # States are numbered from 1.
            self._pieces[: len(pieces), number] = pieces
            self._strides[: len(pieces), number] = strides
            for staying, leaving in self._rows_of(results):
                stay.append(staying)
                leave.append(leaving)
            stays_for[results] = {stage for row in stay[first:] for stage, _, _ in row}
        self.stay, self.leave = Outcomes.of(stay), Outcomes.of(leave)
        self._open = self.stay.counts + self.leave.counts > 0

        numbers = {results: number for number, results in enumerate(actions, 1)}
        places = {standing: place for place, standing in enumerate(book.standings)}
        widths = [book.widths[player].get(stage, 1) for stage in range(self.size)]
        self._menus = np.zeros((self.size, max(widths), len(places)), np.intp)
        later: list[set[int]] = [set() for _ in widths]
        for (stage, standing), menu in book.menus[player].items():
            self._menus[stage, : len(menu), places[standing]] = [numbers[r] for r in menu.values()]
            later[stage].update(*(stays_for[results] for results in menu.values()))
        self.layers = _layers(later, widths)
        self.widths = widths

    def _rows_of(self, results: Results) -> Iterator[tuple[list[Outcome], list[Outcome]]]:
        pieces, positions = results.action.pieces, self.positions
        places = {}  # The share of some pieces' states in a position's number and in its level.
        for states in product(*(range(positions.shape[piece]) for piece in pieces)):
            pairs = list(zip(pieces, states, strict=True))
            places[states] = (
                sum(positions.strides[piece] * state for piece, state in pairs),
                sum(positions.ranks[piece][state] for piece, state in pairs),
            )
        for states, outcomes in sorted(results.outcomes.items()):
            number, level = places[states]
            row: tuple[list[Outcome], list[Outcome]] = ([], [])
            for stage, after, chance in outcomes:
                to, to_level = places[after]
                row[to_level < level].append((stage, to - number, chance))
            yield row

    def rows(self, stages: Array, batch: Array) -> Array:
        """The row of each move, by stage, move and position. The stages are of one width."""
        menus = self._menus[stages, : self.widths[stages[0]]]
        actions = menus.take(self.positions.standing[batch], axis=2)
        states = np.array(np.unravel_index(batch, self.positions.shape))
        rows, each = self._first_rows[actions], np.arange(len(batch))
        for pieces, strides in zip(self._pieces, self._strides, strict=True):
            rows += strides[actions] * states[pieces[actions], each]
        is_open, last = self._open[rows], self._last_resorts[actions]
        is_open &= ~(last & (is_open & ~last).any(axis=1, keepdims=True))
        rows[~is_open] = CLOSED
        rows[:, 0][~is_open.any(axis=1)] = PASS
        return rows

    def staying(self, rows: Array, batch: Array) -> list[tuple[Array, Array]]:
        """The node in the batch, and the chance, of each row's first outcome, second and so on."""
        stages, shifts, chances, counts = self.stay
        return [
            (
                stages[k][rows] * len(batch) + self.positions.place[batch + shifts[k][rows]],
                chances[k][rows],
            )
            for k in range(counts[rows].max())
        ]

    def reached(
        self, outcomes: Outcomes, rows: Array, positions: Array
    ) -> Iterator[tuple[Array, Array, Array]]:
        """For first outcomes, second ones and so on: which rows have one, its node and chance."""
        stages, shifts, chances, counts = outcomes
        which = np.arange(len(rows))
        for k in range(len(chances)):
            more = counts[rows] > k
            which, rows, positions = which[more], rows[more], positions[more]
            if not len(rows):
                return
            nodes = stages[k][rows] * self.positions.count + positions + shifts[k][rows]
            yield which, nodes, chances[k][rows]


def _layers(later: list[set[int]], widths: list[int]) -> list[Array]:
    """The stages, from the turn's end back, in groups of one width that can be played together."""
    depths = [0] * len(later)
    for group in components(range(len(later)), later.__getitem__):
        for stage in group:
            depths[stage] = 1 + max((depths[each] for each in later[stage]), default=1)
    keyed = sorted((depths[s], widths[s], s) for s in [START, *range(END + 1, len(later))])
    return [np.array([s for *_, s in run]) for _, run in groupby(keyed, lambda key: key[:2])]
