"""The chance of few hits in many like tries, in exact integers or in long binary fractions."""

import math
from collections.abc import Iterator
from fractions import Fraction
from itertools import islice
from typing import Any

from flint import fmpq, fmpz

from oddsmith.budget import metered, require, tick
from oddsmith.core.dist.rounding import rounded_bits, too_long
from oddsmith.core.dist.table import Table, settled
from oddsmith.numbers import Bounded, Figure, as_figure, error_of, round_up
from oddsmith.numbers.figures import from_flint

_SMALLEST = 1000  # A chance under 2^-1000 is reported as 0 within about that bound.
_PRECISION = 160  # Any larger chance is right to this many bits.


@metered
def fewer_than(hits: int, tries: int, chance: Fraction) -> Fraction:
    """The chance that fewer than `hits` of `tries` succeed."""
    if error := error_of(chance):
        middle = fewer_than(hits, tries, Fraction(chance))
        return Bounded(middle, round_up(error_of(middle) + tries * error))
    if not 0 < hits <= tries or chance in (0, 1):
        return Figure(hits > (tries if chance else 0))
    if 2 * hits > tries + 1:  # The misses have fewer cases to add up.
        return 1 - fewer_than(tries - hits + 1, tries, 1 - chance)
    bits = tries * chance.denominator.bit_length()
    if not too_long(bits / 4, hits, 0.0):  # One sum costs far less than a table of its terms.
        require("digits", tries * Fraction(math.log10(chance.denominator)))
        # Every case has the same long run of misses. Set apart, it leaves a short sum to reduce.
        scale = fmpz(chance.denominator)
        missed = scale - chance.numerator
        terms = islice(_exact_terms(missed ** (hits - 1), tries, chance), hits)
        rest = fmpq(sum(terms), scale ** (hits - 1))
        return from_flint(fmpq(missed, scale) ** (tries - hits + 1) * rest)
    require("seconds", Fraction(hits, 10**6))
    units = sum(islice(_rounded_terms(tries, chance, _PRECISION, _SMALLEST + 64), hits)) >> 64
    slack = (units >> (_PRECISION - 1)) + 3
    return as_figure(units, 2**_SMALLEST, round_up(Fraction(slack, 2**_SMALLEST)))


def hits_up_to(most: int, tries: int, chance: Fraction) -> Table:
    """The hits at an exact chance between 0 and 1, where `most` stands for that many or more."""
    require("outcomes", most := min(most, tries))
    scale, bits = chance.denominator, rounded_bits()
    if too_long(16 * tries * (scale - 1).bit_length(), most, 0.0):
        terms = _rounded_terms(tries, chance, bits, bits)
        total, error = 1 << bits, (most + 2) * 2.0 ** (2 - bits)
    else:
        require("digits", tries * Fraction(math.log10(scale)))
        terms = _exact_terms((scale - chance.numerator) ** tries, tries, chance)
        total, error = scale**tries, 0.0
    weights = {count: term or 1 for count, term in enumerate(islice(terms, most))}
    return settled(weights | {most: max(1, total - sum(weights.values()))}, None, error)


def _exact_terms(none: Any, tries: int, chance: Fraction) -> Iterator[Any]:
    """The weights of 0, 1, 2... hits, given the first."""
    hit, miss, term = chance.numerator, chance.denominator - chance.numerator, none
    for count in range(1, tries + 2):
        yield term
        term = term * ((tries - count + 1) * hit) // (count * miss)
        if not count % 256:
            tick()


def _rounded_terms(tries: int, chance: Fraction, precision: int, unit: int) -> Iterator[int]:
    """The chances of 0, 1, 2... hits in units of 2^-unit, each short by under one unit and a share
    of 2^-precision of itself.

    A term is `digits * 2**power`, and each rounding takes under 2^(1 - length) of it. Squaring
    doubles what has gone before, so the first term has up to `2 * tries` roundings, and each later
    one adds one.
    """
    hit, miss = chance.numerator, chance.denominator - chance.numerator
    length = precision + tries.bit_length() + 3
    digits, power = 1, 0

    def scale_by(top: int, bottom: int) -> None:
        nonlocal digits, power
        digits *= top
        shift = length + bottom.bit_length() - digits.bit_length()
        digits = (digits << shift if shift > 0 else digits >> -shift) // bottom
        power -= shift

    for bit in bin(tries)[2:]:
        digits, power = digits * digits, 2 * power
        scale_by(*((miss, chance.denominator) if bit == "1" else (1, 1)))
    for count in range(1, tries + 2):
        shift = power + unit
        yield digits << shift if shift > 0 else digits >> -shift
        scale_by((tries - count + 1) * hit, count * miss)
        if not count % 256:
            tick()
