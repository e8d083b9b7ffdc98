"""The value and best move of every node of a skirmish, level by level from the end.

Outcomes that leave a level are known already, and are added up once. Those that stay make a loop:
both sides miss, and a new round begins. Each batch is therefore swept again and again, for a lower
bound that starts at 0 and an upper one that starts at 1. Each step moves a bound outward by more
than its rounding, so the truth stays between the two. The mean of the two is kept. A mean of values
is never further off than the worst of them, so the errors of the levels at most add up.
"""

from typing import NamedTuple

import numpy as np

from oddsmith.budget import progress, require, tick
from oddsmith.numbers import round_up
from oddsmith.solver.arrays import ROUNDING, Array
from oddsmith.solver.cycles import Endless
from oddsmith.solver.skirmish.orders import Order, Orders
from oddsmith.solver.skirmish.playbook import END, START, Playbook
from oddsmith.solver.skirmish.positions import Positions
from oddsmith.solver.skirmish.turns import CLOSED, Turn

_CLOSE = 2e-11  # Bounds this close are not narrowed further.
_APART = 1e-7  # Bounds that stop further apart than this belong to a fight with no end.
_MOVES_A_BATCH = 150_000  # So that a batch stays in the processor's cache.
_SAMPLE = 0.03  # The share of the positions that shows how many sweeps the rest will take.


class _Layer(NamedTuple):
    """Some stages in a batch, by stage, move and position. `known` has that for each column."""

    stages: Array
    known: Array
    staying: list[tuple[Array, Array]]

    def worth(self, column: int, bounds: Array) -> Array:
        """Each bound on what each move is worth."""
        total = self.known[column]
        for nodes, chances in self.staying:
            later = bounds.reshape(len(bounds), -1).take(nodes, axis=1)
            later *= chances
            total = np.add(later, total, out=later)
        return total if self.staying else np.broadcast_to(total, (len(bounds), *total.shape))


class BestPlay:
    """`values[player][node, column]` is player 0's chance, within `error`; `best` has the moves."""

    def __init__(self, book: Playbook, orders: Orders) -> None:
        self.orders, self.positions = orders, Positions(book)
        self.turns = [Turn(book, self.positions, player) for player in (0, 1)]
        self.values, self.best = [], []
        for turn, places in zip(self.turns, orders.of_player, strict=True):
            values = np.zeros((turn.size, self.positions.count, len(places)))
            values[:, self.positions.ends] = self.positions.scores[:, None]
            self.values.append(values.reshape(turn.size * self.positions.count, len(places)))
            self.best.append(np.zeros(values.shape, np.min_scalar_type(max(turn.widths))))
        self.at_round = np.zeros(self.positions.count)
        self.at_round[self.positions.ends] = self.positions.scores
        terms = max(len(turn.stay.chances) + len(turn.leave.chances) for turn in self.turns)
        slack = (terms + len(orders.chances) + 2) * ROUNDING + book.error + orders.error
        self._outward = np.array([-slack, slack]).reshape(2, 1, 1)
        moves = sum(sum(turn.widths) for turn in self.turns)
        self.levels = self.positions.levels(1 + _MOVES_A_BATCH // moves)
        self.error, self._swept, solved = 0.0, 0, 0
        sample = _SAMPLE * (self.positions.count - len(self.positions.ends))
        for done, level in enumerate(self.levels):
            progress("Solving the fight", done, len(self.levels))
            self.error = round_up(self.error + max(map(self._solve, level)) / 2 + ROUNDING)
            # Healing, or attacks that seldom wound, can take many times the usual sweeps.
            before, solved = solved, solved + sum(map(len, level))
            if before < sample <= solved:
                require("seconds", book.seconds(self._swept / solved), "This fight")

    def round_starts(self, batch: Array) -> tuple[Array, dict[Order, Array]]:
        """Where in its batch each position starts a round, and the chance of each order there."""
        standing = self.positions.standing[batch]
        chances = {order: np.take(each, standing) for order, each in self.orders.chances.items()}
        return self.positions.place[self.positions.renewed[batch]], chances

    def _layer(self, player: int, stages: Array, batch: Array) -> _Layer:
        turn, values = self.turns[player], self.values[player]
        rows = turn.rows(stages, batch)
        known = np.zeros((rows.size, values.shape[1]))
        positions = np.broadcast_to(batch, rows.shape).ravel()
        for which, nodes, chances in turn.reached(turn.leave, rows.ravel(), positions):
            known[which] += chances[:, None] * values.take(nodes, axis=0)
        known[rows.ravel() == CLOSED] = np.inf if player else -np.inf
        by_column = np.ascontiguousarray(known.T).reshape(-1, *rows.shape)
        return _Layer(stages, by_column, turn.staying(rows, batch))

    def _solve(self, batch: Array) -> float:
        """Fill in one batch, and return how far apart its bounds were left."""
        layers = [
            [self._layer(player, stages, batch) for stages in turn.layers]
            for player, turn in enumerate(self.turns)
        ]
        # By place, bound, stage and position. The place () is the start of a round.
        sizes = {(): 1} | {place: self.turns[place[0]].size for place in self.orders.places}
        bounds = {place: np.zeros((2, size, len(batch))) for place, size in sizes.items()}
        for each in bounds.values():
            each[1] = 1
        starts, room = self.round_starts(batch), np.inf
        while True:
            self._sweep(layers, bounds, *starts)
            self._swept += len(batch)
            gaps = [high - low for low, high in bounds.values()]
            gap = max(each.max() for each in gaps)
            before, room = room, sum(map(np.sum, gaps))
            if gap < _CLOSE or room >= before:
                break
        if gap > _APART:
            raise Endless(
                "This fight can go on for ever: at some point neither side can, or will, finish "
                "the other."
            )
        self._keep(batch, layers, bounds)
        return float(gap)

    def _sweep(
        self,
        layers: list[list[_Layer]],
        bounds: dict[Order, Array],
        renewed: Array,
        chances: dict[Order, Array],
    ) -> None:
        """Go back through one round."""
        for place in self.orders.places:
            tick()
            here, column = bounds[place], self.orders.columns[place]
            here[:, END] = bounds[place[1:]][:, START]
            pick = np.minimum if place[0] else np.maximum
            for layer in layers[place[0]]:
                best = pick.reduce(layer.worth(column, here), axis=2)
                here[:, layer.stages] = np.add(best, self._outward, out=best)
        mean = sum(chance * bounds[order][:, :1, renewed] for order, chance in chances.items())
        bounds[()] = mean + self._outward

    def _keep(self, batch: Array, layers: list[list[_Layer]], bounds: dict[Order, Array]) -> None:
        self.at_round[batch] = bounds[()].mean(axis=0)[0]
        for player, places in enumerate(self.orders.of_player):
            best = self.best[player]
            moves = np.zeros((len(best), len(batch), len(places)), best.dtype)
            means = np.zeros(moves.shape)
            for column, place in enumerate(places):
                means[:, :, column] = bounds[place].mean(axis=0)
                # A player goes by the bound that is worse for them. Each step costs that bound a
                # little, so of two equal moves they take the one that gets on with the fight.
                worse, pick = bounds[place][player : player + 1], np.argmin if player else np.argmax
                for layer in layers[player]:
                    moves[layer.stages, :, column] = pick(layer.worth(column, worse)[0], axis=1)
            best[:, batch] = moves
            self.values[player].reshape(best.shape)[:, batch] = means

    def worth(self, player: int, stage: int, positions: Array, columns: Array) -> Array:
        """What each move of a stage is worth, by position and move; NaN if it is not open."""
        turn = self.turns[player]
        rows = turn.rows(np.array([stage]), positions)[0].T
        positions, columns = (np.repeat(each, rows.shape[1]) for each in (positions, columns))
        worth = np.where(rows.ravel() == CLOSED, np.nan, 0)
        for outcomes in (turn.stay, turn.leave):
            for which, nodes, chances in turn.reached(outcomes, rows.ravel(), positions):
                worth[which] += chances * self.values[player][nodes, columns[which]]
        return worth.reshape(rows.shape)
