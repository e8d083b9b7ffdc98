"""The three schedules that tries can follow: one chance, a list, or a chance that a hit resets."""

import math
from collections import deque
from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import cache
from itertools import chain, count, islice, pairwise, repeat
from operator import mul
from typing import Any

from flint import arb, fmpq

from oddsmith.budget import current, limits, require, tick
from oddsmith.core.dist import repeats
from oddsmith.core.dist.dist import Dist, P, as_dist, chance, dist_of, table_of
from oddsmith.core.dist.rounding import TAIL, too_long
from oddsmith.core.dist.table import rounded, settled
from oddsmith.core.dist.tails import Span, repeats_size
from oddsmith.core.sweeps import least
from oddsmith.core.tries.binomial import fewer_than, hits_up_to
from oddsmith.core.tries.waiting import first_hit
from oddsmith.errors import OddsError, Unknown
from oddsmith.numbers import (
    Bounded,
    ChanceLike,
    Figure,
    as_figure,
    as_fraction,
    error_of,
    ratio,
    round_up,
)

_LONGEST_LISTED = 100_000  # A wait that is sure to end by this try is listed whole.
_LOOK_AHEAD = 20_000  # How far past the cut a rule is searched for a sure hit.


def _sum_of(count: int, die: Dist[Any]) -> Dist[int]:
    """`count @ die`; a long sum sheds its negligible outcomes, within its bound."""
    return dist_of(repeats.repeat(table_of(die), count, shed=True))


def _up_to(most: int | None, hits: Dist[int]) -> Dist[int]:
    return hits if most is None else hits.clip(high=most)


def _log_of_miss(share: Fraction) -> arb:
    """A ball that is sure to hold log(1 - share)."""
    return arb(fmpq(-share.numerator, share.denominator)).log1p()


def reaches(figure: Fraction, target: Fraction) -> bool:
    """Whether a chance is at least the target, refused if their bounds leave that in doubt.

    >>> from oddsmith.numbers import bounded
    >>> reaches(bounded(0.6, 1e-9), Fraction(1, 2))
    True
    """
    doubt = error_of(figure) + error_of(target)
    if doubt and abs(Fraction(figure) - Fraction(target)) <= doubt:
        raise Unknown(
            f"A chance of {figure} is too close to the target to tell whether it is enough. "
            "Ask for a little more or less."
        )
    return figure >= target


class Steady:
    """The same chance on every try."""

    def __init__(self, share: Fraction) -> None:
        self.share = share

    def _share_above_0(self) -> Fraction:
        if not self.share:
            raise OddsError("A chance of 0 never hits.")
        return self.share

    def within(self, tries: int, hits: int) -> Fraction:
        hit, scale = self.share.numerator, self.share.denominator
        if hits == 1 and tries * scale.bit_length() < 20_000 and not error_of(self.share):
            return ratio((total := scale**tries) - (scale - hit) ** tries, total)
        return 1 - fewer_than(hits, tries, self.share)

    def hits(self, tries: int, most: int | None) -> Dist[int]:
        if most is None or self.share in (0, 1) or error_of(self.share):
            return _up_to(most, _sum_of(tries, chance(self.share)))
        return dist_of(hits_up_to(most, tries, self.share))

    def on_try(self, number: int) -> Fraction:
        return self.share * Figure(1)  # A figure, with any bound that the share has.

    def mean(self, hits: int) -> Fraction:
        return Figure(hits) / self._share_above_0()

    def wait(self, hits: int) -> Dist[int]:
        longest = Fraction(-math.log(TAIL)) / Fraction(self._share_above_0())
        require("outcomes", longest, "The wait for a hit")
        size = repeats_size(1 - Fraction(self.share) + Fraction(error_of(self.share)))
        endless = Span(low_reached=True, high_reached=True, whole=True, size=size)
        return _sum_of(hits, first_hit(repeat(self.share), lambda cut: endless._replace(low=cut)))

    def needed(self, target: Fraction, hits: int) -> int:
        hit, scale = self._share_above_0().numerator, self.share.denominator
        risk = target.denominator - target.numerator
        if hit < scale and not risk:
            raise OddsError("No number of tries makes a hit certain. Ask for less than 100%.")
        # By Markov's inequality, this many tries are enough.
        enough = hits * scale * target.denominator // (hit * risk) + 1 if risk else hits
        fewest = hits
        if not (error_of(self.share) or error_of(target)):  # One hit alone takes this many tries.
            one_hit = _log_of_miss(target) / _log_of_miss(self.share)
            if one_hit.is_finite():
                fewest = max(hits, int(one_hit.lower().ceil().fmpz()))
        return least(
            lambda n: reaches(self.within(n, hits), target), fewest, enough, stays_true=True
        )


class Listed:
    """A chance of its own for each try."""

    def __init__(self, shares: list[Fraction]) -> None:
        self.shares = shares

    def _first(self, tries: int) -> list[Fraction]:
        if tries > len(self.shares):
            raise OddsError(
                f"The listed chances end at try {len(self.shares):,}, before try {tries:,}."
            )
        return self.shares[:tries]

    def _tallies(self, tries: int, most: int) -> Iterator[Dist[int]]:
        """The hits so far, up to `most`, after each try in turn."""
        tally = as_dist(0)
        for share in self._first(tries):
            tally = (tally + chance(share)).clip(high=most)
            yield tally
            tick()

    def within(self, tries: int, hits: int) -> Fraction:
        return self.hits(tries, hits)[hits]

    def hits(self, tries: int, most: int | None) -> Dist[int]:
        parts: list[Dist[Any]] = [as_dist(0), *map(chance, self._first(tries))]
        while len(parts) > 1:  # Adding in pairs keeps most of the tables small.
            pairs = zip(parts[::2], parts[1::2], strict=False)
            odd_one = parts[-1:] if len(parts) % 2 else []
            parts = [_up_to(most, one + other) for one, other in pairs] + odd_one
        return parts[0]

    def on_try(self, number: int) -> Fraction:
        return self._first(number)[-1] * Figure(1)

    def mean(self, hits: int) -> Fraction:
        return self.wait(hits).mean()

    def wait(self, hits: int) -> Dist[int]:
        if self.shares.count(Fraction(1)) < hits:
            raise OddsError("The listed tries may all be used up first, so the wait has no end.")
        reached = [Fraction(0), *(tally[hits] for tally in self._tallies(len(self.shares), hits))]
        return _from_steps(reached, 1, Span.counts(hits, len(self.shares)))

    def needed(self, target: Fraction, hits: int) -> int:
        for tries, tally in enumerate(self._tallies(len(self.shares), hits), 1):
            if reaches(tally[hits], target):
                return tries
        raise OddsError("The listed tries together fall short of that chance.")


def _from_steps(at_most: list[Fraction], first: int, span: Span) -> Dist[int]:
    """The distribution from `first` up, given the chance to be under `first` and at most each."""
    # A step that is no larger than its error is not known to be possible, so it goes unlisted.
    steps = {
        value: after - before for value, (before, after) in enumerate(pairwise(at_most), first)
    }
    table = table_of(
        Dist({x: Fraction(step) for x, step in steps.items() if step > error_of(step)})
    )
    if not (error := 8 * sum(map(error_of, at_most))):
        return dist_of(table)
    return dist_of(settled(table.weights, table.total, table.error + error, span))


class Resetting:
    """A chance that depends on the misses since the last hit, so each hit starts afresh.

    `first_sure` is the first try since a hit whose chance is 1, where the caller knows it.
    """

    def __init__(
        self,
        rule: Callable[[int], ChanceLike],
        pity: int | None,
        misses: int,
        first_sure: int | None = None,
    ) -> None:
        self.rule, self.pity, self.misses, self.first_sure = rule, pity, misses, first_sure
        self._whole_gaps: dict[tuple[int, bool], Dist[int]] = {}

    def _chance(self, misses: int) -> Fraction:
        if misses + 1 == self.pity:
            return Fraction(1)
        share = as_fraction(self.rule(misses))
        if not 0 <= share <= 1:
            raise OddsError(
                f"After {misses} misses the chance is {float(share):.1%}. Keep it from 0 to 1, "
                "with min(1, ...) if need be."
            )
        return share

    def _gap(self, misses: int, horizon: float = math.inf) -> Dist[int]:
        """The wait for one hit after so many misses; `horizon + 1` stands for any longer wait."""
        longest = min((self.first_sure or self.pity or math.inf) - misses, horizon + 1)

        def beyond(cut: int) -> Span:
            """What is known of the waits from try `cut` on."""
            if self.first_sure or horizon < math.inf:
                return Span.counts(cut, longest)._replace(high_reached=longest <= horizon)
            ahead = range(cut + 1, int(min(longest, cut + _LOOK_AHEAD)) + 1)
            sure = next((n for n in ahead if as_fraction(self.rule(misses + n - 1)) >= 1), None)
            return Span.counts(cut, sure or longest)._replace(high_reached=bool(sure))

        chances = map(self._chance, count(misses))
        if longest > min(horizon, _LONGEST_LISTED):
            return first_hit(chances, beyond if longest > _LONGEST_LISTED else None, horizon)
        if (key := (misses, current().exact)) not in self._whole_gaps:
            self._whole_gaps[key] = first_hit(chances, None)
        return self._whole_gaps[key]

    def _gaps(self, horizon: float = math.inf) -> tuple[Dist[int], Dist[int]]:
        """The wait for the first hit, and for each one after it."""
        first = self._gap(self.misses, horizon)
        return first, self._gap(0, horizon) if self.misses else first

    def wait(self, hits: int, horizon: float = math.inf) -> Dist[int]:
        if hits == 1:
            return self._gap(self.misses, horizon)
        first, gap = self._gaps(horizon)
        return first + _sum_of(hits - 1, gap)

    @staticmethod
    def _arrivals(arrival: Dist[int], gap: Dist[int], tries: int) -> Iterator[Dist[int]]:
        """The try that brings each hit in turn, where `tries + 1` stands for any later one."""
        while True:
            yield arrival
            if arrival.error or too_long(arrival.total.bit_length(), 2 * tries, TAIL, sharp=True):
                arrival = dist_of(rounded(table_of(arrival), drop_negligible=True))
                gap = gap if gap.error else dist_of(rounded(table_of(gap), drop_negligible=False))
            arrival = (arrival + gap).clip(high=tries + 1)
            if not arrival.error:
                # Try t needs only the denominators of t chances, not those of a whole gap a hit.
                unit = math.gcd(*arrival.weights.values())
                arrival = Dist({t: weight // unit for t, weight in arrival.weights.items()})
            tick()

    def within(self, tries: int, hits: int) -> Fraction:
        if self.pity is not None and tries + self.misses >= hits * self.pity:
            return Figure(1)
        return P(self.wait(hits, tries) <= tries)

    def hits(self, tries: int, most: int | None) -> Dist[int]:
        return _up_to(most, self._hits(tries))

    def _hits(self, tries: int) -> Dist[int]:
        if not tries:
            return as_dist(0)
        at_most = [Fraction(0)]
        first, gap = self._gaps(tries)
        for arrival in self._arrivals(first, gap, tries):
            at_most.append(arrival[tries + 1])
            if at_most[-1] == 1:
                break
            if arrival.error and (more := round_up(1 - Fraction(at_most[-1]))) < TAIL:
                at_most[-1] = Bounded(1, arrival.error + more)
                break
        if not (first.complete and gap.complete):
            return _from_steps(at_most, 0, Span.counts(0, tries))
        # The longest waits give the fewest hits, and the shortest the most.
        ends = [1 + (tries - end(first.weights)) // end(gap.weights) for end in (max, min)]
        return _from_steps(at_most, 0, Span.of(ends))

    def on_try(self, number: int) -> Fraction:
        first, gap = self._gaps(number)
        longest = max(*first.weights, *gap.weights)
        bits = number * (gap.total - 1).bit_length() // longest
        if longest**2 > 25 * number or not too_long(bits, 2 * number, TAIL, sharp=True):
            return self._hits(number).mean() - self._hits(number - 1).mean()
        # A try brings the first hit, or one a gap after another. Units of 2^-128, rounded down.
        firsts, gaps = (
            [(wait.weights.get(n, 0) << 128) // wait.total for n in range(1, longest + 1)]
            for wait in (first, gap)
        )
        recent = deque([0], longest)
        for own in islice(chain(firsts, repeat(0)), number):
            recent.appendleft(own + (sum(map(mul, gaps, recent)) >> 128))
            tick()
        error = 2 * (first.error + number * gap.error) + number * (longest + 2) * 2.0**-128
        return as_figure(recent[0], 2**128, round_up(error))

    def mean(self, hits: int) -> Fraction:
        first, gap = self._gaps() if hits > 1 else (self._gap(self.misses), as_dist(0))
        try:
            return first.mean() + (hits - 1) * gap.mean()
        except Unknown:
            raise Unknown(
                "No try is sure to hit, so the rule could give any chance later on, and the mean "
                "wait has no bound. Give a pity, however late."
            ) from None

    def wait_for_rolled(self, hits: Dist[int]) -> Dist[int]:
        """The wait for the first hit and a rolled number of gaps, that number taken in binary."""
        (arrival, gap), most = self._gaps(), max(hits.weights)
        long = too_long(
            most * gap.total.bit_length(), most * len(gap.weights) / 8, TAIL, sharp=True
        )

        def shortened(wait: Dist[int]) -> Dist[int]:
            return dist_of(rounded(table_of(wait), drop_negligible=True)) if long else wait

        @cache
        def gaps(number: int) -> Dist[int]:
            """The sum of so many gaps, a power of two."""
            return shortened(gaps(number // 2) + gaps(number // 2) if number > 1 else gap)

        def rolled_gaps(weights: dict[int, int]) -> Dist[int]:
            """The sum of a number of gaps, where each number has a weight."""
            if not (highest := max(weights)):
                return as_dist(0)
            tick()
            top_bit = 1 << (highest.bit_length() - 1)
            fewer = {n: weight for n, weight in weights.items() if n < top_bit}
            more = {n - top_bit: weight for n, weight in weights.items() if n >= top_bit}
            cases = [(shortened(gaps(top_bit) + rolled_gaps(more)), sum(more.values()))]
            cases += [(rolled_gaps(fewer), sum(fewer.values()))] if fewer else []
            return shortened(Dist.mix(cases))

        fewest = min(hits.weights)
        width = (most - fewest) * len(gaps(1).weights)  # Of each of a few tables.
        require("outcomes", 5 * width, "The wait for so many hits")
        sure = shortened(shortened(arrival) + rolled_gaps({fewest - 1: 1}))
        others = rolled_gaps(dict((hits - fewest).weights))
        return shortened(sure + Dist.mix([(others, 1)], hits.error))

    def needed(self, target: Fraction, hits: int) -> int:
        if hits == 1 and target < 1 and not (self.pity or self.first_sure):
            # The chances may dwindle, and then the whole wait is too long to list.
            return least(lambda n: reaches(self.within(n, 1), target), 1, stays_true=True)
        try:
            return self.wait(hits).quantile(target)
        except Unknown:
            if target == 1:
                raise Unknown(
                    "No try that is sure to hit was found in the rule. Ask for less than 100%."
                ) from None
        with limits(exact=True):  # The target is too close to a step for rounded chances.
            return self.wait(hits).quantile(target)
