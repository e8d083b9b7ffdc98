"""A game of rounds as one rule for `solve`, whose state is the turns left and a stop."""

import re
from fractions import Fraction
from math import lcm
from typing import Any, NamedTuple, TypeAlias

from oddsmith.core import Dist
from oddsmith.solver.graph import shown
from oddsmith.solver.rounds.turns import Roll, Turns
from oddsmith.solver.rules import Choice

State: TypeAlias = tuple[str, int]
_FEW_STOPS = 300  # With more, a round has so many outcomes that single turns are quicker.
_FEW_PLACES = 100  # `_stretch` calls itself for each turn of a round.


class _Stretch(NamedTuple):
    """The weight of each state after some turns, and of the turns taken, out of one total."""

    weights: dict[State, int]
    total: int
    turns: int


class Unrolled:
    """Where turns are single rolls, a whole round is one step, which leaves far fewer states."""

    def __init__(self, turns: Turns, orders: Dist[str]) -> None:
        self.turns, self.orders = turns, orders
        self._rounds: dict[int, _Stretch] = {}
        self._stretches: dict[State, _Stretch] = {}
        self._whole_rounds = (
            len(turns.states) <= _FEW_STOPS
            and len(turns.places.left) <= _FEW_PLACES
            and all(not (step.names or step.moves[0].error) for step in turns.steps.values())
            and not turns.within
        )

    def rule(self, state: State) -> Any:
        """What can happen next."""
        left, stop = state
        if stop in self.turns.ends:
            return self.turns.ends[stop]
        if not left:
            weights = self._round(stop).weights.items()
            return Dist.mix(weights, self.orders.error, complete=self.orders.complete)
        moves, names, player = self.turns.steps[left[0], stop]
        results = [self._after(left, move) for move in moves]
        return Choice(dict(zip(names, results, strict=True)), player) if names else results[0]

    def turns_begun(self, state: State) -> Fraction | int:
        """The mean number of turns that begin in the step from a state."""
        left, stop = state
        if left:
            return int(stop not in self.turns.within)
        _, total, turns = self._round(stop)
        return Fraction(turns, total) if turns else 0

    def with_states(self, message: str) -> str:
        """A message of `solve`, with the rule's own states in place of the numbers of stops."""
        return re.sub(
            r"\(('[^']*'), (\d+)\)",
            lambda hit: f"({hit[1]}, {shown(self.turns.states[int(hit[2])])})",
            message,
        )

    def _after(self, left: str, move: Roll) -> Dist[State]:
        within, ends, later = self.turns.within, self.turns.ends, left[1:]
        states = [(left if s in within else "" if s in ends else later, s) for s in move.stops]
        cases = zip(states, move.weights, strict=True)
        return (
            Dist.mix(cases, move.error, complete=move.complete) if move.error else Dist(dict(cases))
        )

    def _round(self, stop: int) -> _Stretch:
        if stop not in self._rounds:
            fresh = self.turns.renewed[stop]
            orders = [(self._stretch(left, fresh), w) for left, w in self.orders.weights.items()]
            self._rounds[stop] = _joined(orders, self.orders.total, turns=0)
        return self._rounds[stop]

    def _stretch(self, left: str, stop: int) -> _Stretch:
        """The rest of a round if it is taken whole, or else just the state itself."""
        stretch = self._stretches.get((left, stop))
        if stretch is None:
            if stop in self.turns.ends:
                stretch = _Stretch({("", stop): 1}, 1, 0)
            elif left and self._whole_rounds:
                move = self.turns.steps[left[0], stop].moves[0]
                after = [self._stretch(left[1:], to) for to in move.stops]
                stretch = _joined(list(zip(after, move.weights, strict=True)), move.total, turns=1)
            else:
                stretch = _Stretch({(left, stop): 1}, 1, 0)
            self._stretches[left, stop] = stretch
        return stretch


def _joined(cases: list[tuple[_Stretch, int]], total: int, turns: int) -> _Stretch:
    """A roll that takes some turns, and then one of several stretches by its weight."""
    scale = lcm(*[stretch.total for stretch, _ in cases])
    weights: dict[State, int] = {}
    get, taken = weights.get, turns * total * scale
    for stretch, weight in cases:
        factor = weight * (scale // stretch.total)
        taken += factor * stretch.turns
        for state, share in stretch.weights.items():
            weights[state] = get(state, 0) + factor * share
    return _Stretch(weights, total * scale, taken)
