"""Repeated tries at a chance: drops, pulls, procs and pity."""

import math
from collections.abc import Callable, Iterable, Mapping
from fractions import Fraction

from oddsmith.budget import metered
from oddsmith.core.dist.dist import Dist
from oddsmith.core.dist.outcomes import listed
from oddsmith.core.tries.schedules import Listed, Resetting, Steady
from oddsmith.errors import Misuse, OddsError
from oddsmith.numbers import ChanceLike, Figure, as_chance, as_count
from oddsmith.report import counted


class Tries:
    """Tries that each hit with a chance.

    The chance is one number, a list with one for each try, or a function of the misses since the
    last hit. Try number `pity` since a hit is sure, and `misses` have already happened.

    >>> Tries("5%").within(2), Tries("5%").needed("90%")
    (Fraction(39, 400), 45)
    >>> Tries(0.5, pity=3).mean()
    Fraction(7, 4)
    """

    def __init__(
        self,
        chance: ChanceLike | Iterable[ChanceLike] | Callable[[int], ChanceLike],
        pity: int | None = None,
        misses: int = 0,
    ) -> None:
        self.pity = None if pity is None else as_count(pity, "The pity", least=1)
        self.misses = as_count(misses, "The number of misses")
        if self.pity is not None and self.misses >= self.pity:
            missed = counted(self.misses, "miss", "misses")
            raise OddsError(f"Try {pity} is a sure hit, so there cannot be {missed}.")
        self._schedule: Steady | Listed | Resetting
        if callable(chance):
            self._schedule = Resetting(chance, self.pity, self.misses)
        elif isinstance(chance, Dist | Mapping):
            raise Misuse("Give a chance, such as P(d6 >= 5), a list of chances, or a function.")
        elif isinstance(chance, Iterable) and not isinstance(chance, str):
            if pity is not None or misses:
                raise Misuse("A list gives each try's own chance. With pity, give a function.")
            self._schedule = Listed(list(map(as_chance, listed(chance, "This list of chances"))))
        elif pity is None:
            self._schedule = Steady(as_chance(chance))
        else:
            steady = as_chance(chance)
            self._schedule = Resetting(lambda _: steady, self.pity, self.misses, self.pity)

    @classmethod
    def soft_pity(
        cls,
        base: ChanceLike,
        start: int,
        step: ChanceLike,
        pity: int | None = None,
        misses: int = 0,
    ) -> "Tries":
        """A chance that grows by `step` on try number `start` since a hit, and on each after it.

        >>> round(float(Tries.soft_pity("0.6%", start=74, step="6%").mean()), 3)
        62.297
        """
        low, rise, start = as_chance(base), as_chance(step), as_count(start, "The start", least=1)
        if not rise:
            return cls(low, pity, misses)

        def rule(misses: int) -> Fraction:
            return min(Fraction(1), low + rise * max(0, misses + 2 - start))

        tries = cls(rule, pity, misses)
        sure = start - 1 + math.ceil((1 - low) / rise) if low < 1 else 1
        tries._schedule = Resetting(rule, tries.pity, tries.misses, min(sure, tries.pity or sure))
        return tries

    @metered
    def within(self, tries: int, hits: int = 1) -> Fraction:
        """The chance of at least `hits` hits in this many tries.

        >>> Tries(0.5).within(3, hits=2)
        Fraction(1, 2)
        """
        tries, hits = _tries(tries), as_count(hits, "The number of hits")
        return self._schedule.within(tries, hits) if 0 < hits <= tries else Figure(not hits)

    @metered
    def hits(self, tries: int, most: int | None = None) -> Dist[int]:
        """How many of this many tries hit. Counting only up to `most` is quicker.

        >>> Tries(["50%", "25%"]).hits(2)
        Dist({0: 3, 1: 4, 2: 1})
        """
        most = None if most is None else as_count(most, "The number of hits")
        return self._schedule.hits(_tries(tries), most)

    @metered
    def wait(self, hits: int | Dist[int] = 1) -> Dist[int]:
        """The number of the try that brings this many hits, or a rolled number of them.

        >>> Tries(0.5, pity=3).wait()
        Dist({1: 2, 2: 1, 3: 1})
        """
        if not isinstance(hits, Dist):
            return self._schedule.wait(_hits(hits))
        if not hits.complete:
            raise OddsError("The number of hits needs a highest outcome. Cap it with clip.")
        if isinstance(self._schedule, Resetting):
            return self._schedule.wait_for_rolled(hits.map(_hits))
        return hits.map(self.wait)

    @metered
    def mean(self, hits: int = 1) -> Fraction:
        """The average number of tries for this many hits.

        >>> Tries("1 in 5,000").mean(hits=2)
        Fraction(10000, 1)
        """
        return self._schedule.mean(_hits(hits))

    @metered
    def needed(self, confidence: ChanceLike, hits: int = 1) -> int:
        """The fewest tries that give at least this chance of this many hits.

        >>> Tries(0.03).needed("50%")
        23
        """
        target = as_chance(confidence)
        return self._schedule.needed(target, _hits(hits)) if target else 0

    @metered
    def on_try(self, number: int) -> Fraction:
        """The chance that one try hits, whatever came before it.

        >>> Tries(0.5, pity=3).on_try(3)
        Fraction(5, 8)
        """
        return self._schedule.on_try(as_count(number, "The number of the try", least=1))

    def unluckiness(self, tries: int, hits: int = 0) -> Fraction:
        """The share of players who would have had more hits than you in as many tries.

        >>> Tries(0.5).unluckiness(tries=3, hits=0)
        Fraction(7, 8)
        """
        if as_count(hits, "The number of hits") > _tries(tries):
            raise OddsError(f"There cannot be more hits ({hits:,}) than tries ({tries:,}).")
        return self.within(tries, hits + 1)


def _tries(tries: int) -> int:
    return as_count(tries, "The number of tries")


def _hits(hits: int) -> int:
    return as_count(hits, "The number of hits", least=1)
