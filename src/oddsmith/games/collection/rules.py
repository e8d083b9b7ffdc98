"""The tries that a collection takes: exact by inclusion and exclusion, where that is short."""

import math
from collections import Counter
from collections.abc import Sequence
from fractions import Fraction
from functools import cache, cached_property

from oddsmith import budget
from oddsmith.core import least
from oddsmith.games.collection import poisson
from oddsmith.numbers import as_figure, bounded, error_of

_MOST_TERMS = 1_100
# The most work to spend on an exact fraction: for one point of a curve, for an answer, and when
# exact answers are asked for.
_QUICK, _PATIENT, _UTMOST = 2e7, 2e9, 2e10


class Collection:
    """Any `need` different items, of some with these chances on each try.

    The chances are above 0 and add up to at most 1, and `need` is from 1 to their number.

    >>> Collection([Fraction(1, 6)] * 6, need=6).mean()
    Fraction(147, 10)
    """

    def __init__(self, chances: Sequence[Fraction], need: int) -> None:
        self.chances, self.need = sorted(chances), need
        self._kinds = Counter(self.chances)
        self._spare = len(chances) - need  # How many may stay missing.
        self._scale = math.lcm(*(chance.denominator for chance in chances))
        self.roughly_within = cache(lambda tries: self._within(tries, _QUICK))

    def mean(self) -> Fraction:
        """The tries that it takes on average."""
        if self._terms is None:
            return bounded(*poisson.mean(self._kinds, self._spare))
        total = Fraction(0)
        for share, times in self._terms.items():
            budget.tick()
            total += Fraction(times * self._scale, share)
        return total

    def within(self, tries: int) -> Fraction:
        """The chance to be done within some tries. `roughly_within` is quicker, with a bound."""
        return self._within(tries, _UTMOST if budget.current().exact else _PATIENT)

    def needed(self, confidence: Fraction) -> Fraction | int:
        """The fewest tries that reach a chance below 1, with a bound if the count is in doubt."""

        def reaches(tries: int, side: int) -> bool:
            """Whether the top (side 1) or the bottom (-1) of the chance's bound is enough."""
            chance = self.roughly_within(tries)
            if abs(chance - confidence) <= error_of(chance):
                chance = self.within(tries)
            return Fraction(chance) + side * Fraction(error_of(chance)) >= confidence

        maybe = least(lambda tries: reaches(tries, 1), stays_true=True)
        surely = least(lambda tries: reaches(tries, -1), maybe, stays_true=True)
        return surely if maybe == surely else bounded(surely, surely - maybe)

    def _within(self, tries: int, effort: float) -> Fraction:
        if tries < self.need:
            return Fraction(0)
        if self.need == 1 and sum(self.chances) == 1:
            return Fraction(1)
        terms, scale = self._terms, self._scale
        bits = tries * scale.bit_length()
        # The work is a power for each term, and then putting the fraction in lowest terms.
        if terms and len(terms) * bits**1.6 + bits**2 / 5 <= effort:
            short = sum(times * (scale - share) ** tries for share, times in terms.items())
            return 1 - Fraction(short, scale**tries)
        chance, error = poisson.within(self._kinds, self._spare, tries)
        return as_figure(*min(max(chance, 0.0), 1.0).as_integer_ratio(), error)

    @cached_property
    def _terms(self) -> dict[int, int] | None:
        """The chance of not being done in n tries is the sum of `times * (1 - share / scale)**n`.

        Each term stands for the sets of items, all still missing, whose chances add up to a share.
        There is no answer if there are too many different shares.
        """
        sets = Counter({(0, 0): 1})  # By their size and their share.
        for chance, copies in self._kinds.items():
            if len(sets) * (copies + 1) > _MOST_TERMS and not budget.current().exact:
                return None
            budget.require("outcomes", len(sets) * (copies + 1), "An exact answer")
            each, before, sets = int(chance * self._scale), sets, Counter()
            for taken in range(copies + 1):
                budget.tick()
                ways = math.comb(copies, taken)
                for (size, share), count in before.items():
                    sets[size + taken, share + taken * each] += count * ways
        terms: Counter[int] = Counter()
        for (size, share), count in sets.items():
            if size > self._spare:
                sign = 1 if (size - self._spare) % 2 else -1
                terms[share] += sign * math.comb(size - 1, self._spare) * count
        return terms
