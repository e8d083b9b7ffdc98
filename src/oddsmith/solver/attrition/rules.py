"""The rules of a fight in which two sides lose units, round by round."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

from oddsmith.core import Dist, as_dist
from oddsmith.errors import Misuse

Pair: TypeAlias = tuple[int, int]


class RoundSummary(NamedTuple):
    """What holds for every round that a fight can have."""

    denominator: int  # A multiple of every round's total.
    idle: bool  # Whether a round can cost nobody anything.
    heaviest: Pair | None  # The most that each side can lose in one, if that is known.


def heaviest(losses: Iterable[Dist[Pair]]) -> Pair | None:
    """The most that each side can lose in any of these rolls; None if some are not listed."""
    first = second = 0
    for roll in losses:
        if not roll.complete:
            return None
        for lost, felled in roll.weights:
            first, second = max(first, lost), max(second, felled)
    return first, second


@dataclass(frozen=True)
class FightRules:
    """How many units affect a round, and when the fight stops; see `Attrition`."""

    fronts: Pair
    floors: Pair
    rounds: int | None

    def engaged(self, first: int, second: int) -> Pair:
        """How many units of each side a round depends on."""
        return min(first, self.fronts[0]), min(second, self.fronts[1])

    def goes_on(self, first: int, second: int) -> bool:
        """Whether both sides still fight."""
        return first > self.floors[0] and second > self.floors[1]

    def longest(self, size: Pair, idle: bool) -> int:
        """The most rounds from this size, leaving out `idle` ones unless rounds are limited."""
        if self.rounds is None:
            return sum(size)
        return self.rounds if idle else min(self.rounds, sum(size))

    def survivors_between(self, fewest: Pair, most: Pair, every: RoundSummary) -> tuple[Pair, Pair]:
        """Bounds on the units left, when the sides start with from `fewest` to `most`."""
        low, high = [0, 0], list(most)
        for side, loss in enumerate(every.heaviest or ()):
            last_blow = min(fewest[side], self.floors[side] + 1 - loss)
            low[side] = max(0, last_blow, fewest[side] - loss * (self.rounds or most[side]))
        for side in (0, 1):
            if self.rounds is None and low[1 - side] > self.floors[1 - side]:
                high[side] = min(high[side], self.floors[side])  # Only this side can give way.
        return (low[0], low[1]), (high[0], high[1])

    def foregone(self, size: Pair, every: RoundSummary) -> bool | None:
        """Whether the first side wins, if the rules leave no doubt."""
        low, high = size, size
        if self.goes_on(*size):
            low, high = self.survivors_between(size, size, every)
        if low[0] > 0 and high[1] <= self.floors[1]:
            return True
        return False if not high[0] or low[1] > self.floors[1] else None


def checked_losses(result: Any) -> Dist[Pair]:
    """A round's result as a `Dist`, refused unless each outcome is a pair of losses."""
    losses = as_dist(result)
    for pair in losses.weights:
        if not (
            isinstance(pair, tuple)
            and len(pair) == 2
            and all(isinstance(lost, int) and lost >= 0 for lost in pair)
        ):
            raise Misuse(
                f"A round must give the units that each side loses, such as (0, 2), not {pair!r}."
            )
    return losses
