"""Best play of a skirmish, followed from the start: how it ends, and which choices it meets.

Chances are held as whole numbers of tiny units, so sums are exact, and products are rounded down.
No ending then gets more than its due, and what they together lack of 1 bounds the error.
"""

import numpy as np

from oddsmith.budget import tick
from oddsmith.solver.arrays import ROUNDING, Array
from oddsmith.solver.skirmish.orders import Order
from oddsmith.solver.skirmish.playbook import END, START
from oddsmith.solver.skirmish.turns import CLOSED
from oddsmith.solver.skirmish.values import BestPlay

FLOW_UNITS = 2**62  # In a chance of 1.
_ALL = np.int64(FLOW_UNITS)  # In a browser, NumPy would take a plain integer to have 32 bits.
_SETTLED = FLOW_UNITS >> 44  # A batch is left once less than this is still going round in it.
_SELDOM = 1e-9  # A choice met less often than this is not recorded.


class Flow:
    """`endings` has the units that reach each end; `choices` are met `visits` times on average.

    `error` is the most that the chances of one step are off.
    """

    def __init__(self, solved: BestPlay, start: int, error: float) -> None:
        self._solved, self._error = solved, error
        self._arrivals = [np.zeros(best.shape, np.int64) for best in solved.best]
        self._choices, self._visits = [np.zeros((0, 4), np.intp)], [np.zeros(0)]
        ends = solved.positions.ends
        for level in reversed(solved.levels):
            for batch in level:
                self._follow(batch, _ALL * (batch == start))
        arrived = sum(arrivals[:, ends].sum(axis=(0, 2)) for arrivals in self._arrivals)
        self.endings = arrived + _ALL * (ends == start)
        self.choices, self.visits = np.concatenate(self._choices), np.concatenate(self._visits)
        del self._arrivals, self._choices, self._visits

    def _lowered(self, chances: Array, roundings: int = 0) -> Array:
        """Chances so low that a product with one is at most the truth, however it was rounded."""
        return np.maximum(chances - self._error, 0) * (1 - (roundings + 4) * ROUNDING)

    def _follow(self, batch: Array, at_round: Array) -> None:
        """Play out what has arrived in a batch, until nearly all of it has left."""
        solved = self._solved
        arrivals = [each[:, batch] for each in self._arrivals]
        if not any(each.any() for each in (at_round, *arrivals)):
            return
        menus = [[turn.rows(stages, batch) for stages in turn.layers] for turn in solved.turns]
        best = [each[:, batch] for each in solved.best]
        waiting: dict[Order, Array] = {(): at_round[None]}  # By place, stage and position.
        rows: dict[Order, Array] = {}
        layers: dict[Order, list[tuple[Array, list[tuple[Array, Array]]]]] = {}
        for place, column in solved.orders.columns.items():
            player, turn = place[0], solved.turns[place[0]]
            waiting[place] = arrivals[player][:, :, column].copy()
            rows[place], layers[place] = np.full(waiting[place].shape, CLOSED), []
            for stages, menu in zip(turn.layers, menus[player], strict=True):
                chosen = np.take_along_axis(menu, best[player][stages, None, :, column], 1)[:, 0]
                rows[place][stages] = chosen
                staying = [(to.ravel(), self._lowered(p)) for to, p in turn.staying(chosen, batch)]
                layers[place].append((stages, staying))
        visits = {place: np.zeros(each.shape) for place, each in rows.items()}
        (renewed, chances), sweeps = solved.round_starts(batch), 0
        while not sweeps or sum(int(each.sum()) for each in waiting.values()) > _SETTLED:
            sweeps += 1
            for order, chance in chances.items():
                _add(waiting[order][START], renewed, waiting[()][0] * self._lowered(chance))
            waiting[()][:] = 0
            for place in reversed(solved.orders.places):
                tick()
                here = waiting[place]
                for stages, staying in reversed(layers[place]):
                    moving, here[stages] = here[stages], 0
                    visits[place][stages] += moving
                    for nodes, shares in staying:
                        _add(here.reshape(-1), nodes, moving * shares)
                waiting[place[1:]][START] += here[END]
                here[END] = 0
        for place in rows:
            self._leave(place, batch, rows[place], visits[place], sweeps)
        for player, turn in enumerate(solved.turns):
            has_choice = np.zeros((turn.size, len(batch)), bool)
            for stages, menu in zip(turn.layers, menus[player], strict=True):
                has_choice[stages] = np.count_nonzero(menu != CLOSED, axis=1) > 1
            for column, place in enumerate(solved.orders.of_player[player]):
                stages, at = np.nonzero(has_choice & (visits[place] > _SELDOM * FLOW_UNITS))
                self._choices.append(
                    np.stack(np.broadcast_arrays(player, stages, batch[at], column), 1)
                )
                self._visits.append(visits[place][stages, at] / FLOW_UNITS)

    def _leave(self, place: Order, batch: Array, rows: Array, visits: Array, sweeps: int) -> None:
        turn, arrivals = self._solved.turns[place[0]], self._arrivals[place[0]]
        column, met = self._solved.orders.columns[place], visits > 0
        amounts, positions = visits[met], np.broadcast_to(batch, met.shape)[met]
        for which, nodes, chances in turn.reached(turn.leave, rows[met], positions):
            leaving = amounts[which] * self._lowered(chances, sweeps)
            _add(arrivals.reshape(-1), nodes * np.size(arrivals, 2) + column, leaving)


def _add(units: Array, places: Array, amounts: Array) -> None:
    np.add.at(units, places, amounts.ravel().astype(np.int64))
