"""What is known of outcomes that a table does not list, and how arithmetic carries that along.

This is interval arithmetic with two additions. Each end records whether the roll truly gets there,
so that a lowest outcome is known and not merely bounded. And an endless roll has a `size`, a bound
on E[|X|^16]^(1/16). Sizes add over sums and multiply over independent products, as the outcomes
do, and Hölder's inequality turns one into a bound on what the tail does to a mean or a variance.
"""

import math
import sys
from collections.abc import Callable, Collection, Iterable, Sequence
from fractions import Fraction
from math import inf
from numbers import Real
from typing import Any, NamedTuple

from oddsmith.core.dist.outcomes import RATIONAL, exact, whole
from oddsmith.numbers import round_up


class Span(NamedTuple):
    """Bounds on some outcomes of a roll. With no arguments, nothing is known.

    An end is `reached` if it is a possible outcome or, being infinite, if outcomes go on for ever.
    `whole` outcomes are all integers. `size` and `places`, the span of each place of a tuple, are
    always those of the whole roll.

    A table's tail is the span of its unlisted outcomes. It is `sharp` if it holds all of the
    table's error: the true roll and ours differ only when both fall inside it.
    """

    low: Any = -inf
    high: Any = inf
    low_reached: bool = False
    high_reached: bool = False
    whole: bool = False
    size: float = inf
    places: tuple["Span", ...] = ()
    sharp: bool = False

    @staticmethod
    def of(outcomes: Collection[Any]) -> "Span":
        """The span of a roll that has just these outcomes."""
        if not RATIONAL.issuperset(map(type, outcomes)):
            if all(isinstance(x, tuple) for x in outcomes) and len({*map(len, outcomes)}) == 1:
                return Span(places=tuple(map(Span.of, zip(*outcomes, strict=True))))
            outcomes = [exact(x) if isinstance(x, Real) else None for x in outcomes]
            if not all(isinstance(x, int) or type(x) is Fraction for x in outcomes):
                return UNKNOWN
        low, high = min(outcomes), max(outcomes)
        return Span(low, high, True, True, whole(outcomes), round_up(max(-low, high)))

    @staticmethod
    def counts(low: int, high: Any, size: float = inf) -> "Span":
        """Whole numbers from `low` to `high`, neither of which need be possible."""
        return Span(low, high, whole=True, size=min(size, round_up(max(-low, high))))

    @property
    def magnitude(self) -> float:
        """A bound on the size of every outcome in the span."""
        return round_up(max(-self.low, self.high))

    def may_hold(self, outcome: Any) -> bool:
        """Whether this outcome could be one of those in the span."""
        if self.places:
            return (
                isinstance(outcome, tuple)
                and len(outcome) == len(self.places)
                and all(map(Span.may_hold, self.places, outcome))
            )
        if not isinstance(outcome, Real):
            return (self.low, self.high, self.whole) == (-inf, inf, False)
        value = exact(outcome)
        return bool(self.low <= value <= self.high and not (self.whole and value % 1))

    def thinned(self, growth: float = 1) -> "Span":
        """The span once any of its outcomes may be ruled out, and its size has grown so much."""
        places = tuple([place.thinned(growth) for place in self.places])
        return Span(self.low, self.high, False, False, self.whole, self.size * growth, places)

    def grown(self, growth: float, sharp: bool = False) -> "Span":
        """The same outcomes with other chances, under which the size has grown so much."""
        places = tuple([place.grown(growth) for place in self.places])
        size = self.size and round_up(self.size * growth)
        return self._replace(size=size, places=places, sharp=sharp)


UNKNOWN = Span()
EVENT = Span(False, True, whole=True, size=1.0)


def union(spans: Sequence[Span]) -> Span:
    """The span of a roll that is always one of these."""
    if any(span.places for span in spans):
        if len({len(span.places) for span in spans}) > 1:
            return UNKNOWN
        return Span(places=tuple(map(union, zip(*[span.places for span in spans], strict=True))))
    ends = [end for span in spans for end in _ends(span)]
    return _between(ends, all(span.whole for span in spans), max(span.size for span in spans))


def _ends(span: Span) -> tuple[tuple[Any, bool], ...]:
    return (span.low, span.low_reached), (span.high, span.high_reached)


def _between(ends: Iterable[tuple[Any, bool]], whole: bool, size: float) -> Span:
    ends = list(ends)
    low, high = min(value for value, _ in ends), max(value for value, _ in ends)
    size = min(round_up(size), round_up(max(-low, high)))
    return Span(low, high, (low, True) in ends, (high, True) in ends, whole, size)


def at_corners(rule: Callable[[Any, Any], Any], a: Span, b: Span, size: float) -> Span:
    """The span of a rule of two independent rolls that is monotone in each."""
    corners = [(rule(x, y), sure and too) for x, sure in _ends(a) for y, too in _ends(b)]
    return _between([end for end in corners if end[0] is not None], a.whole and b.whole, size)


def _sum(x: Any, y: Any) -> Any:
    # An integer may be too long to meet a float. Where infinities cancel, other corners decide.
    if inf not in (abs(x), abs(y)):
        return x + y
    return None if x == -y else max(x, y, key=abs)


def _product(x: Any, y: Any) -> Any:
    if not (x and y):
        return 0
    if inf in (abs(x), abs(y)):
        return inf if (x > 0) == (y > 0) else -inf
    return x * y


def added(a: Span, b: Span) -> Span:
    """The span of the sum of two independent rolls."""
    if not (a.places or b.places):
        return at_corners(_sum, a, b, a.size + b.size)
    if len(a.places) == len(b.places):
        return Span(places=tuple(map(added, a.places, b.places)))
    if b.low == b.high == 0:  # 0 adds nothing to a tuple.
        return a
    return b if a.low == a.high == 0 else UNKNOWN


def multiplied(a: Span, b: Span) -> Span:
    """The span of a product of independent rolls; also that of the sum of `a` rolls of `b`."""
    if a.places or b.places:
        tuples, factor = (a, b) if a.places else (b, a)
        return Span(places=tuple([multiplied(place, factor) for place in tuples.places]))
    return at_corners(_product, a, b, a.size and b.size and a.size * b.size)


def divided(a: Span, b: Span) -> Span:
    """The span of a quotient of independent rolls."""
    if b.low <= 0 <= b.high:
        return UNKNOWN
    ends = [(0, False) if abs(x) == inf else (1 / Fraction(x), sure) for x, sure in _ends(b)]
    return multiplied(a, _between(ends, False, inf))


def remainder(a: Span, b: Span) -> Span:
    """The span of `a % b`, which lies between 0 and `b`."""
    whole = a.whole and b.whole
    low, high = min(0, b.low + whole), max(0, b.high - whole)
    return Span(low, high, whole=whole, size=b.size)


def to_power(a: Span, b: Span) -> Span:
    """The span of `a ** b`; with no ceiling on either, there is no bound on its size."""
    if not (b.whole and b.low >= 0 and a.low >= (b.low < b.high)):
        return UNKNOWN

    def power(x: Any, y: Any) -> Any:
        if x == 1 or not y or not x:
            return 0 if y and not x else 1
        return inf if inf in (x, y) else x**y

    long = a.high < inf and b.high < inf and a.high > 1 and b.high * math.log2(a.high) > 1000
    return UNKNOWN if long else at_corners(power, a, b, inf)


def rounded(a: Span, rule: Callable[[Any], Any], whole: bool) -> Span:
    """The span once each outcome is rounded, in any direction or to any digit."""
    ends = [(x if abs(x) == inf else rule(x), sure) for x, sure in _ends(a)]
    return _between(ends, whole or a.whole, 2 * a.size + 1)


def absolute(a: Span) -> Span:
    """The span of `abs(a)`."""
    ends = [(abs(x), sure) for x, sure in _ends(a)]
    return _between(ends + [(0, False)] * (a.low < 0 < a.high), a.whole, a.size)


def moment_error(power: int, error: float, listed: float, span: Span) -> float:
    """A bound on the error of E[X^power], given the largest size of a listed outcome."""

    def raised(size: float) -> float:
        return size**power if size < 1e150 or power == 1 else inf

    tail = min(raised(span.magnitude) * error, raised(span.size) * error ** (1 - power / 16))
    return round_up(raised(listed) * error + tail) or sys.float_info.min  # It may underflow.


def repeats_size(again: Fraction) -> float:
    """A size for the number of rolls, when each is followed by another with chance `again`."""
    # Roll k happens with chance again^(k-1), and 1 - again^(1/16) is at least (1 - again) / 16.
    return round_up(16 / (1 - again)) if again < 1 else inf
