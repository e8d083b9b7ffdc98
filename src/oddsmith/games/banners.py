"""Banners: pulls at a chance, where only some of the hits are the featured one."""

from fractions import Fraction
from functools import cache
from itertools import accumulate
from typing import NamedTuple

from oddsmith.budget import current, tick
from oddsmith.core import Dist, P, Tries, finer, least, reaches
from oddsmith.errors import OddsError
from oddsmith.numbers import bounded, error_of, round_up

# Under pity, one table of the hits serves for every number of them, up to this many tries.
_MANY_TRIES = 5_000
_BITS = 1_000  # The bits kept without pity, so that a tiny chance still has its digits.


class FiftyFifty(NamedTuple):
    """Which hits are featured: a `share` of them, and always the one after a loss.

    After `max_losses` losses in a row, the next 50/50 is won. `losses` is that counter now.
    """

    share: Fraction
    guaranteed: bool = False
    max_losses: int | None = None
    losses: int = 0

    def after_hit(self) -> "Dist[FiftyFifty]":
        """Where the next hit leaves you. It was featured unless you are then guaranteed."""
        if self.guaranteed:
            return Dist([self._replace(guaranteed=False)])
        won = self._replace(losses=0)
        if self.losses == self.max_losses:
            return Dist([won])
        lost = self._replace(guaranteed=True, losses=self.losses + 1 if self.max_losses else 0)
        return Dist({won: self.share, lost: 1 - self.share})

    def hits_for(self, copies: int) -> Dist[int]:
        """How many hits it takes to get this many featured ones.

        >>> FiftyFifty(Fraction(1, 2)).hits_for(2)
        Dist({2: 1, 3: 2, 4: 1})
        """
        if self.max_losses is None:  # Each 50/50 is like any other, and a loss costs one more hit.
            return copies + Tries(1 - self.share).hits(copies - self.guaranteed)

        @cache
        def next_copy(now: FiftyFifty) -> Dist[tuple[int, FiftyFifty]]:
            """The hits that the next copy takes, and where it leaves you."""
            return now.after_hit().map(
                lambda then: (1 + then.guaranteed, then._replace(guaranteed=False))
            )

        def one_more(so_far: tuple[int, FiftyFifty]) -> Dist[tuple[int, FiftyFifty]]:
            hits, now = so_far
            return next_copy(now).map(lambda step: (hits + step[0], step[1]))

        spent = Dist([(0, self)])
        for _ in range(copies):
            spent = spent.map(one_more)
            tick()
        return spent.marginal(0)

    def featured_among(self, most: int) -> list[Fraction]:
        """The mean number of featured ones among the first 0, 1, ... `most` hits."""
        now, shares = Dist([self]), [Fraction(0)]
        for _ in range(most):
            now = now.map(FiftyFifty.after_hit)
            shares.append(now.map(lambda then: then.guaranteed)[False])
            tick()
        return [*accumulate(shares)]


class Boosted:
    """Tries at the `usual` chance, but for each `every`th, which has the `boost` in its place.

    >>> Boosted(Fraction(0), 10, Fraction(1, 2)).mean()
    Fraction(20, 1)
    """

    def __init__(self, usual: Fraction, every: int, boost: Fraction) -> None:
        self.chances = [usual] * (every - 1) + [boost]
        self._usual, self._boosted = Tries(usual), Tries(boost)
        self._means: list[Fraction] = []

    def within(self, tries: int, hits: int = 1) -> Fraction:
        with finer(_BITS):
            return P(self.hits(tries, hits) >= hits)

    def hits(self, tries: int, most: int | None = None) -> Dist[int]:
        """The hits: some from boosted tries, and the rest from the others."""
        boosted = tries // len(self.chances)
        both = self._usual.hits(tries - boosted, most) + self._boosted.hits(boosted, most)
        return both if most is None else both.clip(high=most)

    def on_try(self, number: int) -> Fraction:
        return Tries(self.chances[(number - 1) % len(self.chances)]).on_try(1)

    def mean(self, hits: int = 1) -> Fraction:
        """A round that brings `n` hits leaves a wait for `hits - n`, which is already known."""
        usual, length, means = self.chances[0], len(self.chances), self._means
        if hits <= len(means):
            return means[hits - 1]
        with finer(_BITS):
            brought, usual_hits = self.hits(length, hits), self._usual.hits(length, hits)
        any_hit = 1 - brought[0]
        round_brings = [_shortened(brought[n] / any_hit) for n in range(1, hits)]
        for wanted in range(len(means) + 1, hits + 1):
            # The boosted try is a round's last, so it has no say in how many tries are made.
            # Their mean times the usual chance is the mean of the hits, by Wald's identity.
            made = usual_hits.clip(high=wanted).mean() / usual if usual else length
            later = sum(p * mean for p, mean in zip(round_brings, means[::-1], strict=False))
            means.append(_shortened(made / any_hit + later))
            tick()
        return means[hits - 1]

    def needed(self, confidence: Fraction, hits: int = 1) -> int:
        if not any(self.chances):
            raise OddsError("A chance of 0 never hits.")
        if confidence == 1 and 1 not in self.chances:
            raise OddsError("No number of tries makes a hit certain. Ask for less than 100%.")
        return _needed(self, confidence, hits)

    def wait(self, hits: int | Dist[int] = 1) -> Dist[int]:
        raise OddsError("The wait is not listed for a chance that repeats.")


class Banner:
    """Tries in which only featured hits count. It answers what `Tries` does.

    `pity` says that the tries have one, and `last` is their number, where they run out.

    >>> Banner(Tries("50%"), FiftyFifty(Fraction(1, 2))).within(2)
    Fraction(1, 2)
    """

    def __init__(
        self, tries: Tries | Boosted, rule: FiftyFifty, pity: bool = False, last: int | None = None
    ) -> None:
        self.tries, self.rule, self.pity, self.last = tries, rule, pity, last
        self._hits_for, self._hits = cache(rule.hits_for), cache(tries.hits)

    def within(self, tries: int, hits: int = 1) -> Fraction:
        if not 0 < hits <= tries:
            return self.tries.within(tries, hits)
        if self.pity and tries > _MANY_TRIES:
            return P(self.wait(hits) <= tries)
        all_hits = self._hits_for(hits)
        if self.pity:
            return P(self._hits(tries) >= all_hits)
        with finer(_BITS):
            return P(self.tries.hits(tries, all_hits.highest()) >= all_hits)

    def wait(self, hits: int = 1) -> Dist[int]:
        return self.tries.wait(self._hits_for(hits))

    def mean(self, hits: int = 1) -> Fraction:
        all_hits = self._hits_for(hits)
        if isinstance(self.tries, Boosted):
            cases = [*all_hits.items()][::-1]  # The mean for the most hits brings all the others.
            return sum((p * self.tries.mean(n) for n, p in cases), Fraction())
        first = self.tries.mean()  # Each hit after the first takes as long as the second does.
        return first + (all_hits.mean() - 1) * (self.tries.mean(2) - first)

    def needed(self, confidence: Fraction, hits: int = 1) -> int:
        if confidence == 1:
            return self.tries.needed(confidence, self._hits_for(hits).highest() or hits)
        return _needed(self, confidence, hits, self.last)

    def on_try(self, number: int) -> Fraction:
        """The chance that this try brings a featured hit: what it adds to their mean number."""
        before, after = self._hits(number - 1), self._hits(number)
        among = self.rule.featured_among(max(*before.outcomes(), *after.outcomes()))
        less, more = (n.map(among.__getitem__).within(0, number).mean() for n in (before, after))
        return more - less


def _shortened(number: Fraction) -> Fraction:
    """A very long fraction to 128 binary places, within its bound, as adding long ones is slow."""
    if current().exact or (number.denominator.bit_length() < 4000 and not error_of(number)):
        return number
    units = (number.numerator << 128) // number.denominator
    return bounded(Fraction(units, 2**128), round_up(error_of(number) + 2.0**-128))


def _needed(tries: Banner | Boosted, target: Fraction, hits: int, last: int | None = None) -> int:
    def enough(count: int) -> bool:
        return reaches(tries.within(count, hits), target)

    if last is not None and not enough(last):
        raise OddsError("The listed tries together fall short of that chance.")
    if last is None and target < 1:  # By Markov's inequality, this many tries are enough.
        last = int(2 * Fraction(tries.mean(hits)) / (1 - target)) + 1
    return least(enough, 0, last, stays_true=True)
