"""Numbers, chances and counts as people type them."""

import math
import re
from fractions import Fraction
from numbers import Integral
from typing import TypeAlias

from oddsmith.errors import OddsError

ChanceLike: TypeAlias = str | float | Fraction


def simplest_between(low: Fraction, high: Fraction) -> Fraction:
    """The fraction with the smallest denominator from `low` to `high`, by continued fractions.

    >>> simplest_between(Fraction(33, 100), Fraction(34, 100))
    Fraction(1, 3)
    """
    if low <= 0 <= high:
        return Fraction(0)
    if high < 0:
        return -simplest_between(-high, -low)
    (a, b), (c, d) = low.as_integer_ratio(), high.as_integer_ratio()  # From a/b to c/d.
    p, q, p_before, q_before = 1, 0, 0, 1
    # Until a whole number lies between the two ends, take off their whole part and invert them.
    while (last := -(-a // b)) * d > c:
        whole = last - 1
        p, q, p_before, q_before = whole * p + p_before, whole * q + q_before, p, q
        a, b, c, d = d, c - whole * d, b, a - whole * b
    return Fraction(last * p + p_before, last * q + q_before)


def as_fraction(value: object) -> Fraction:
    """The fraction that a person means by a number or its text.

    >>> [str(as_fraction(typed)) for typed in (0.05, "5 %", "1/20", "1 in 5,000", 1 / 3)]
    ['1/20', '1/20', '1/20', '1/5000', '1/3']
    >>> [str(as_fraction(typed)) for typed in ("1/5k", "1/4 + 1/8", "50%*50%")]
    ['1/5000', '3/8', '1/4']
    """
    if isinstance(value, Fraction):
        return value
    if type(value) is str:
        return _read(value)
    if isinstance(value, Integral):
        return Fraction(int(value))
    if isinstance(value, float) and math.isfinite(value):
        # A short decimal is as it was typed; a long one, such as 1 / 3, came from a division.
        if float(short := f"{value:.12g}") == value:
            return Fraction(short)
        below, above = (Fraction(math.nextafter(value, way)) for way in (-math.inf, math.inf))
        return simplest_between((below + Fraction(value)) / 2, (above + Fraction(value)) / 2)
    if isinstance(value, float):
        raise OddsError(f"{value} is not a number that odds can be worked out from.")
    return _read(str(value))


_DECIMAL = r"[+-]?(?:\d[\d,_ ]{0,99}(?:\.\d{0,99})?|\.\d{1,99})(?:e[+-]?\d{1,3}|[km])?"
_TYPED = rf"({_DECIMAL})\s*(?:(%|percent|per cent)|(?:/|in|out of)\s*({_DECIMAL}))?"
_SIZES = {"k": 1000, "m": 1_000_000}
_MOST_JOINED = 100


def _read(text: str) -> Fraction:
    """A sum of products of numbers."""
    tidy = " ".join(text.lower().split())
    # A plus joins two numbers only after the end of one: elsewhere it is a sign, as in 1e+5.
    terms = [re.split("[*\u00d7]", term) for term in re.split(r"(?<=[\d.%kmt]) ?\+", tidy)]
    if sum(map(len, terms)) > _MOST_JOINED:
        raise OddsError(f"A chance can join up to {_MOST_JOINED} numbers with + and *.")
    return Fraction(sum(math.prod(_number(part, text) for part in term) for term in terms))


def _number(part: str, text: str) -> Fraction:
    match = re.fullmatch(_TYPED, part.strip())
    if not match:
        raise OddsError(f"{text[:40]!r} is not a chance. Write it as 5%, 0.05, 1/20 or 1 in 20.")
    top, percent, bottom = match.groups()
    divisor = _decimal(bottom) if bottom else 100 if percent else 1
    if not divisor:
        raise OddsError(f"{text.strip()!r} divides by zero.")
    return _decimal(top) / divisor


def _decimal(text: str) -> Fraction:
    text = text.strip()
    if text[-1] in _SIZES:
        return _decimal(text[:-1]) * _SIZES[text[-1]]
    if re.fullmatch(r"[+-]?[1-9]\d{0,2}([,_ ]\d{3})+(\.\d*)?", text):
        return Fraction(re.sub("[,_ ]", "", text))
    if re.fullmatch(r"[+-]?\d+,\d+", text):  # Not groups of three, so a decimal comma.
        return Fraction(text.replace(",", "."))
    if re.search("[,_ ]", text):
        raise OddsError(f"{text!r} is not one number. Write thousands as 5,000 and a half as 0.5.")
    return Fraction(text)


def as_chance(value: object) -> Fraction:
    """A chance from 0 to 1, read as `as_fraction` reads it.

    >>> as_chance(5)
    Traceback (most recent call last):
    oddsmith.errors.OddsError: A chance runs from 0 to 1, not 5: did you mean 5%?
    """
    chance = as_fraction(value)
    if 0 <= chance.numerator <= chance.denominator:
        return chance
    typed = str(value).strip()[:40]
    if 1 < chance <= 100 and re.fullmatch(r"[\d.,]+", typed):
        raise OddsError(f"A chance runs from 0 to 1, not {typed}: did you mean {typed}%?")
    raise OddsError(f"A chance runs from 0% to 100%, not {typed}.")


def as_count(value: object, what: str, least: int | None = 0) -> int:
    """A whole number of something, refused by name if it is not one or is below `least`."""
    if type(value) is not int:
        if not isinstance(value, Integral | float | Fraction) or value % 1 != 0:
            raise OddsError(f"{what} must be a whole number, not {value!r}.")
        value = int(value)
    if least is not None and value < least:
        raise OddsError(f"{what} must be at least {least}, not {value}.")
    return value
