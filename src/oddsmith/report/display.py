"""Numbers and names as a reader sees them."""

import decimal
import math
import re
from collections.abc import Sequence
from fractions import Fraction

from oddsmith.numbers import Bounded, Number, error_of

_UNROUNDED = decimal.Context(decimal.MAX_PREC, Emax=decimal.MAX_EMAX)
# Control codes drive terminals, direction marks reorder text, and XML refuses the rest.
_UNSAFE = re.compile("[\0-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def percent(chance: Number, digits: int = 2, error: float = 0.0, *, short: bool = False) -> str:
    """A chance, never as 0% if it is possible nor as 100% if it is uncertain.

    Only digits that the error bound supports are shown. `short` suits a narrow cell.

    >>> [*map(percent, [Fraction(55, 216), Fraction(1, 8**8), 0.999999, Bounded(0.1234, 4e-4)])]
    ['25.46%', '1 in 16,777,216', '>99.99%', '12.3%']
    """
    (top, bottom), error = _ratio(chance), error + error_of(chance)
    if not error and top in (0, bottom):
        return "100%" if top else "0%"
    if not error and min(top, bottom - top) * 100 * 10**digits >= bottom:  # Clear of both ends.
        return f"{_decimals(100 * top, bottom, digits)}%"
    value = Fraction(chance)
    if error > 0.005:
        return f"{_fixed(value * 100, 0)}% ± {math.ceil(min(error, 1) * 100 + 0.5)}%"
    digits = _supported(digits, error * 100)
    step = Fraction(1, 100 * 10**digits)  # The least chance that these digits can show.
    if 0 <= value < step:
        if not short and value > 20 * error:
            return f"1 in {_odds(1 / value, error and error / float(value))}"
        if value + Fraction(error) < step:
            return f"<{_fixed(step * 100, digits)}%"
        value = step
    if 1 - step < value <= 1:
        if value - Fraction(error) > 1 - step:
            return f">{_fixed(100 - step * 100, digits)}%"
        value = 1 - step
    return f"{_fixed(value * 100, digits)}%"


def how_often(chance: Number, digits: int = 2) -> str:
    """A chance as the words that follow a verb, as in "it wins 25.00% of the time".

    >>> [*map(how_often, [Fraction(1, 4), Fraction(1, 8**8), 0.999999])]
    ['25.00% of the time', '1 time in 16,777,216', 'more than 99.99% of the time']
    """
    shown = percent(chance, digits)
    if shown.startswith("1 in "):
        return shown.replace("1 in ", "1 time in ")
    return f"{shown.replace('<', 'less than ').replace('>', 'more than ')} of the time"


def number(value: Number, digits: int = 2, error: float = 0.0) -> str:
    """A count, a mean or any other number, of any size, to the digits that its bound supports.

    >>> [number(x) for x in (12345, Fraction(7, 2), 0.000123, Bounded(3.14159, 0.02))]
    ['12,345', '3.50', '0.00012', '3.1']
    """
    if isinstance(value, int):
        return _decimals(value, 1, 0)
    if isinstance(value, float) and not math.isfinite(value):
        return {math.inf: "∞", -math.inf: "-∞"}.get(value, "undefined")
    (top, bottom), error = _ratio(value), error + error_of(value)
    if not error and abs(top) * 10**digits >= bottom:
        return _decimals(top, bottom, digits)
    exact = Fraction(value)
    if error > 0.5:
        return f"{_fixed(exact, 0)} ± {bound(error + 0.5)}"
    digits = _supported(digits, error)
    if digits and 20 * error < abs(exact) < Fraction(1, 2 * 10**digits):
        places = 1 - magnitude(abs(exact))
        if places > 7:
            return _scientific(exact, 2)
        digits = _supported(places, error)
    return _fixed(exact, digits)


def counted(count: int, one: str, several: str = "") -> str:
    """A count with its noun.

    >>> counted(1, "card"), counted(2000, "try", "tries")
    ('1 card', '2,000 tries')
    """
    return f"{number(count)} {one if count == 1 else several or one + 's'}"


def and_list(names: Sequence[str], most: int = 8) -> str:
    """Names joined for a sentence; those past the first `most` are only counted.

    >>> and_list(["a", "b", "c"]), and_list(["a", "b", "c"], most=1)
    ('a, b and c', 'a and 2 more')
    """
    names = [*names[:most], f"{len(names) - most:,} more"] if len(names) > most else names
    comma = "; " if any(", " in name for name in names) else ", "
    return f"{comma.join(names[:-1])} and {names[-1]}" if len(names) > 1 else "".join(names)


def fraction(value: int | Fraction) -> str:
    """A fraction in full, however many digits it has.

    >>> fraction(Fraction(55, 216)), len(fraction(10**9999))
    ('55/216', 10000)
    """
    top = str(_decimal(value.numerator))
    return top if value.denominator == 1 else f"{top}/{_decimal(value.denominator)}"


def bound(error: float) -> str:
    """An error bound to two digits, rounded up so that it still holds.

    >>> bound(1.234e-15)
    '1.3e-15'
    """
    if error == math.inf:
        return "∞"
    return f"{float(decimal.Context(2, decimal.ROUND_UP).create_decimal(repr(error))):g}"


def label(value: object) -> str:
    r"""Any outcome or name as one line of inert text.

    >>> label((1, Fraction(1, 2))), label("two\nlines\x1b[0m")
    ('(1, 1/2)', 'two lines\\x1b[0m')
    """
    if isinstance(value, Bounded):
        return number(value)
    if isinstance(value, int | Fraction) and not isinstance(value, bool):
        return fraction(value)
    if isinstance(value, tuple):
        names = [f"{name}=" for name in getattr(value, "_fields", ())] or [""] * len(value)
        return f"({', '.join(name + label(x) for name, x in zip(names, value, strict=True))})"
    return _UNSAFE.sub(lambda hit: " " if hit[0].isspace() else ascii(hit[0])[1:-1], str(value))


def distinct(names: Sequence[str]) -> list[str]:
    """The names, with a number after each repeat so that no two are alike.

    >>> distinct(["hit", "hit", "miss", "hit (2)"])
    ['hit', 'hit (3)', 'miss', 'hit (2)']
    """
    taken, numbered = set(names), []
    copies: dict[str, int] = {}  # The last number that each name was given; its first has none.
    for stem in names:
        name = stem
        while stem in copies and name in taken:
            copies[stem] += 1
            name = f"{stem} ({copies[stem]})"
        copies.setdefault(stem, 1)
        taken.add(name)
        numbered.append(name)
    return numbered


def _ratio(value: Number) -> tuple[int, int]:
    if isinstance(value, float):
        return value.as_integer_ratio()
    return int(value.numerator), int(value.denominator)


def _supported(digits: int, error: float) -> int:
    """The most decimals, up to `digits`, at which the error is within half of the last one."""
    return max(0, min(digits, math.floor(-math.log10(2 * error)))) if error else digits


def _odds(against: Fraction, relative_error: float) -> str:
    """The N of "1 in N": in full if it is short and every digit is sure."""
    length = magnitude(against) + 1
    sure = math.floor(-math.log10(2 * relative_error)) if relative_error else length
    if length <= min(sure, 15):
        return _fixed(against, 0)
    return _scientific(against, min(sure, 3))


def magnitude(value: Fraction) -> int:
    """The power of ten of a positive number's first digit.

    >>> magnitude(Fraction(1, 30))
    -2
    """
    return math.floor(math.log10(value.numerator) - math.log10(value.denominator))


def _scientific(value: Fraction, figures: int) -> str:
    power = magnitude(abs(value))
    top, bottom = value.numerator * 10 ** max(0, -power), value.denominator * 10 ** max(0, power)
    leading, carry = f"{top / bottom:.{figures - 1}e}".split("e")
    return f"{leading}\N{MULTIPLICATION SIGN}10^{power + int(carry)}"


def _fixed(value: Fraction, digits: int) -> str:
    return _decimals(value.numerator, value.denominator, digits)


def _decimals(top: int, bottom: int, digits: int) -> str:
    """Halves round away from zero, as people round them."""
    units = (2 * abs(top) * 10**digits + bottom) // (2 * bottom)
    rounded = _decimal(-units if top < 0 else units).scaleb(-digits, _UNROUNDED)
    return format(rounded, ",f" if rounded.adjusted() < 30 else "f")


def _decimal(whole: int) -> decimal.Decimal:
    """Python's own conversion is quadratic, and `str` refuses 4,300 digits; halving is neither."""
    half = whole.bit_length() // 2
    if half < 10_000:
        return decimal.Decimal(whole)
    low = _decimal(whole & ((1 << half) - 1))
    return _UNROUNDED.fma(_decimal(whole >> half), _UNROUNDED.power(2, half), low)
