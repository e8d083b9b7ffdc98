"""What AnyDice's operators do to two whole numbers."""

import math
from collections.abc import Iterable

from oddsmith.budget import require, tick

# Zero to a negative power has no value. AnyDice gives this one, and programs rely on going on.
UNDEFINED_POWER = -(2**63)
LONG_BITS = 2000


def quotient(a: int, b: int) -> int:
    """Division that truncates toward zero, where dividing by 0 gives 0.

    >>> quotient(-7, 2), quotient(7, 0)
    (-3, 0)
    """
    if not b:
        return 0
    if b.bit_length() > LONG_BITS:
        tick()
    return a // b if (a < 0) == (b < 0) else -(-a // b)


def raised(base: int, exponent: int) -> int:
    """A power, truncated toward zero.

    >>> raised(2, 10), raised(2, -1), raised(-1, -3)
    (1024, 0, -1)
    """
    if exponent < 0 and not base:
        return UNDEFINED_POWER
    if base in (1, -1):
        return int(base) if exponent % 2 else 1
    if exponent < 0:
        return 0
    if base and exponent * base.bit_length() > LONG_BITS:
        require("digits", exponent * round(1000 * math.log10(abs(base))) // 1000, "This power")
        tick()
    return int(base**exponent)


def product(a: int, b: int) -> int:
    """`a * b`, unless it has too many digits."""
    if a.bit_length() > LONG_BITS:
        check_product(a, b)
    return a * b


def all_true(a: int, b: int) -> bool:
    """`a & b`."""
    return a != 0 and b != 0


def any_true(a: int, b: int) -> bool:
    """`a | b`."""
    return a != 0 or b != 0


def check_product(a: int, b: int) -> None:
    """Refuse a product with too many digits before it is worked out."""
    if (bits := a.bit_length() + b.bit_length()) > LONG_BITS:
        require("digits", bits * math.log10(2), "This product")
        tick()


def digit_count(number: int) -> int:
    """How many decimal digits a number has.

    >>> digit_count(0), digit_count(-999), digit_count(10**5000)
    (1, 3, 5001)
    """
    size = abs(number) or 1
    power = round(math.log10(size))
    return power + 1 if size >= 10**power else power


def digit_sum(number: int, positions: Iterable[int], highest_first: bool) -> int:
    """The sum of the digits at these positions, with the number's sign.

    >>> digit_sum(-456, [1, 2, 9], highest_first=True)
    -9
    """
    count, size = digit_count(number), abs(number)
    places = [count - p if highest_first else p - 1 for p in positions if 0 < p <= count]
    total: int = sum([size // 10**place % 10 for place in places])
    return -total if number < 0 else total
