"""Answers: numbers that are exact, or carry a proven error bound."""

import math
import operator
import sys
from collections.abc import Callable
from decimal import Decimal
from fractions import Fraction
from numbers import Integral, Rational
from typing import Any, NamedTuple, TypeAlias

from flint import fmpq, fmpz

from oddsmith.errors import OddsError
from oddsmith.numbers.typed import as_fraction

Number: TypeAlias = int | float | Fraction

# The least float above 0. It is far inside every bound, since `round_up` stops at 2^-1022.
TINY = Fraction(math.ulp(0))


def round_up(bound: Number) -> float:
    """A float that is at least `bound`, even if a few float roundings went into `bound`."""
    if not bound:
        return 0.0
    return math.inf if bound > 1e308 else max(float(bound) * (1 + 2**-48), sys.float_info.min)


def _comparing(compare: Callable[[Any, Any], bool]) -> Callable[[Any, Any], Any]:
    """`Fraction`'s comparison, with a float read as the decimal that was typed."""
    plain = getattr(Fraction, f"__{compare.__name__}__")

    def method(self: "Figure", other: Any) -> Any:
        if isinstance(other, float) and math.isfinite(other):
            other = Fraction(other) if Fraction(self) == other else as_fraction(float(other))
        return plain(self, other)

    return method


def _staying_figure(plain: Callable[..., Any]) -> Callable[..., Any]:
    """`Fraction`'s arithmetic, with a `Figure` for a result."""

    def method(*operands: Any) -> Any:
        result = plain(*operands)
        return Figure(result) if type(result) is Fraction else result

    return method


class Figure(Fraction):
    """An exact answer: a fraction that takes a float to be the decimal that was typed.

    >>> Figure(9, 10) >= 0.9, Fraction(9, 10) >= 0.9, Figure(9, 10).error
    (True, False, 0.0)
    """

    __slots__ = ()
    error = 0.0

    __eq__, __lt__, __le__ = map(_comparing, (operator.eq, operator.lt, operator.le))
    __gt__, __ge__ = map(_comparing, (operator.gt, operator.ge))
    __hash__ = Fraction.__hash__

    def __repr__(self) -> str:
        # FLINT prints any integer, where Python refuses those of over 4,300 digits.
        return f"Fraction({fmpz(self.numerator)}, {fmpz(self.denominator)})"

    def __str__(self) -> str:
        return str(fmpq(self.numerator, self.denominator))


for _name in (
    "add",
    "radd",
    "sub",
    "rsub",
    "mul",
    "rmul",
    "truediv",
    "rtruediv",
    "pow",
    "neg",
    "abs",
):
    setattr(Figure, f"__{_name}__", _staying_figure(getattr(Fraction, f"__{_name}__")))


class Bounded(Figure):
    """A fraction that is proven to lie within `error` of the true value.

    Sums, differences, products, quotients and whole powers carry the bound along.

    >>> 1 - Bounded(0.25, 1e-15)
    0.75 ± 1e-15
    """

    __slots__ = ("error",)
    error: float

    def __new__(cls, value: Number, error: float = math.inf) -> "Bounded":
        # `statistics` rebuilds a value from its type, and knows of no bound.
        self = super().__new__(cls, value)
        self.error = error
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return Bounded, (Fraction(self), self.error)

    def __copy__(self) -> "Bounded":
        return self

    def __deepcopy__(self, memo: object) -> "Bounded":
        return self

    def __repr__(self) -> str:
        size = abs(self.numerator) // self.denominator
        shown = repr(float(self)) if size < 1e308 else f"{Decimal(math.trunc(self)):.16e}"
        negligible = size < 1 and abs(float(self)) < min(self.error, 1) * 1e-30
        return f"{0.0 if negligible else shown} ± {self.error:.2g}"

    __str__ = __repr__

    def __format__(self, spec: str) -> str:
        return format(float(self), spec) if spec else str(self)

    def __neg__(self) -> "Bounded":
        return Bounded(-Fraction(self), self.error)

    def __pos__(self) -> "Bounded":
        return self

    def __abs__(self) -> "Bounded":
        return -self if self < 0 else self

    def __add__(self, other: Any) -> Any:
        if not isinstance(other, Rational):
            return Fraction(self).__add__(other)
        return bounded(
            Fraction(self) + Fraction(as_fraction(other)), round_up(self.error + error_of(other))
        )

    def __sub__(self, other: Any) -> Any:
        return self + -other

    def __rsub__(self, other: Any) -> Any:
        return -self + other

    def __mul__(self, other: Any) -> Any:
        if not isinstance(other, Rational):
            return Fraction(self).__mul__(other)
        a, b = Fraction(self), Fraction(as_fraction(other))
        mine, theirs = self.error, error_of(other)
        error = _times(round_up(abs(a)) + mine, theirs) + _times(round_up(abs(b)), mine)
        return bounded(a * b, round_up(error))

    def __pow__(self, power: Any) -> Any:
        if not isinstance(power, Integral):
            return float(self) ** float(power)
        if power < 0:
            return _reciprocal(self**-power)
        half = self ** (int(power) // 2) if int(power) > 1 else Fraction(1)
        return half * half * self if power % 2 else half * half

    def __truediv__(self, other: Any) -> Any:
        return self * _reciprocal(other)

    def __rtruediv__(self, other: Any) -> Any:
        return _reciprocal(self) * other

    __radd__ = __add__
    __rmul__ = __mul__


class BoundedFloat(float):
    """A float that is proven to lie within `error` of the true value."""

    error: float

    def __new__(cls, value: float, error: float = math.inf) -> "BoundedFloat":
        self = super().__new__(cls, value)
        self.error = error
        return self


def _times(size: float, slack: float) -> float:
    """A product of bounds, where 0 times infinity is 0 and nothing else underflows to it."""
    return size and slack and max(size * slack, sys.float_info.min)


def _reciprocal(value: Any) -> Any:
    if not isinstance(value, Bounded):
        if value == 0:
            raise OddsError("This divides by zero.")
        return Fraction(1) / value
    size = abs(Fraction(value))
    if not size:
        raise OddsError(f"This divides by {value}, which may be zero.")
    if size <= value.error:
        return Bounded(1 / Fraction(value), math.inf)
    slack = Fraction(value.error)
    return Bounded(1 / Fraction(value), round_up(slack / (size * (size - slack))))


def bounded(value: Number, error: float) -> Fraction:
    """`value` as an exact `Figure` when `error` is 0, else as a `Bounded`."""
    return Bounded(value, error) if error else Figure(value)


class _LowestTerms(NamedTuple):
    """Lets `Fraction` copy two coprime integers without its own gcd, which is quadratic."""

    numerator: int
    denominator: int


Rational.register(_LowestTerms)


def ratio(top: int | fmpz, bottom: int | fmpz) -> Fraction:
    """`top / bottom` as a `Figure`, quick even for millions of digits."""
    if bottom.bit_length() < 4000:
        return Figure(int(top), int(bottom))
    return from_flint(fmpq(top, bottom))


def from_flint(reduced: fmpq) -> Fraction:
    """FLINT's fraction as a `Figure`, without reducing it a second time."""
    return Figure(_LowestTerms(int(reduced.p), int(reduced.q)))  # type: ignore[call-overload, no-any-return]


def as_figure(top: int, bottom: int, error: float = 0.0) -> Fraction:
    """The chance `top / bottom`; one with an error is not proven to be 0 or 1, and so never is.

    >>> as_figure(0, 6, 1e-20), as_figure(0, 6, 1e-20) == 0
    (0.0 ± 1e-20, False)
    """
    if not error:
        return ratio(top, bottom)
    if 0 < top < bottom:
        return Bounded(ratio(top, bottom), error)
    return Bounded(TINY if top <= 0 else 1 - TINY, error)


def nearest_float(top: int, bottom: int) -> float:
    """The float nearest a quotient, except that only 0 gives 0 and only 1 gives 1.

    >>> nearest_float(1, 4), nearest_float(1, 10**999), nearest_float(10**99 - 1, 10**99)
    (0.25, 5e-324, 0.9999999999999999)
    """
    nearest = top / bottom
    if nearest == 0 and top > 0:
        return math.ulp(0)
    return math.nextafter(1, 0) if nearest == 1 and top < bottom else nearest


def error_of(value: object) -> float:
    """The bound that a number carries; 0 for an exact one."""
    return value.error if type(value) is Bounded or type(value) is BoundedFloat else 0.0
