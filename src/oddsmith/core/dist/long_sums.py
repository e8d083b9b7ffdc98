"""Sums of very many dice, whose exact weights would be too long to be worth having.

Chances are the coefficients of a polynomial, in whole units of 2^-bits, and are always rounded
down. So none is ever above the truth, and whatever they lack of adding up to 1 bounds the error of
all of them together. Chances that round to 0 cost nothing, which leaves a window round the mean.
"""

import math
from fractions import Fraction
from itertools import chain, count
from typing import NamedTuple

from flint import fmpz_poly

from oddsmith.budget import current, metered, require, tick
from oddsmith.core.dist.rounding import bits_for_window, rounded_bits
from oddsmith.core.dist.stretches import Stretches, sums_of
from oddsmith.core.dist.table import Table, settled
from oddsmith.core.dist.tails import Span, multiplied
from oddsmith.core.dist.weights import Weights, coefficients, composed, lattice, spread
from oddsmith.numbers import round_up

_BLOCK_BITS = 80  # Neighbouring counts are worked out together, exactly, up to weights this long.


class _Window(NamedTuple):
    """The weights of `low`, `low + 1`, ..., each a number of `1 / total`."""

    low: int
    weights: fmpz_poly
    total: int

    def times(self, other: "_Window") -> "_Window":
        """The sum of two rolls, in this one's units."""
        tick()
        # Digits of the other's chances that are too fine to matter would only slow this down.
        if (spare := other.total.bit_length() - self.weights(1).bit_length()) > 8:
            other = _trimmed(other.low, other.weights // 2**spare, -(-other.total >> spare))
        product = self.weights * other.weights // other.total
        return _trimmed(self.low + other.low, product, self.total)

    def plus(self, other: "_Window") -> "_Window":
        """The chances of two cases in the same units, added."""
        if not (self.weights and other.weights):
            return self if self.weights else other
        first, last = (self, other) if self.low <= other.low else (other, self)
        return first._replace(weights=first.weights + last.weights.left_shift(last.low - first.low))


def _trimmed(low: int, weights: fmpz_poly, total: int) -> _Window:
    zeros = next(i for i in count() if weights[i]) if weights else 0
    return _Window(low + zeros, weights.right_shift(zeros), total)


@metered
def long_sum(counts: Table, die: Table, tail: Span | None) -> Table | None:
    """The sum of a rolled number of rolls of integers; None if its outcomes are too scattered.

    Every sum of listed faces is listed, unless that would pass the limit on outcomes. Then the
    negligible ones are left out. `tail` is that of the sums that take an unlisted count or face.
    """
    fewest, most = min(counts.weights), max(counts.weights)
    low, high, stride = lattice(die.weights)
    # With a fixed number of dice, each can be counted from its lowest face.
    base, stride = (low, stride) if fewest == most else (0, math.gcd(low, stride))
    faces = {(x - base) // stride: weight for x, weight in die.weights.items()}
    if (possible := sums_of(counts.weights, faces)) is None:
        return None
    size = sum(stretch.stop - stretch.start for stretch in possible)
    bits = bits_for_window(_width(_likely(counts, rounded_bits()), faces, rounded_bits()), most)
    shares = _likely(counts, bits)
    require("outcomes", min(size, _width(shares, faces, bits)))
    low, high = min(faces), max(faces)
    one = _Window(low, fmpz_poly(coefficients(faces, low, high)), die.total)
    if die.total.bit_length() > bits:
        one = _trimmed(low, one.weights * (1 << bits) // die.total, 1 << bits)
    window = _power(one, min(shares), 1 << bits)
    if fewest < most:
        window = _mixture(shares, one, 1 << bits).times(window)
    weights = spread(window.weights, base * most + window.low * stride, stride)
    total = int(window.weights(1))
    lost = window.total - total
    if size > current().outcomes:
        tail = multiplied(counts.span(), die.span())
    elif missing := size - len(weights):
        weights = _listed(possible, base * most, stride) | weights
        total, lost = total + missing, lost + missing
    error = counts.error + most * die.error + round_up(Fraction(lost, window.total))
    return settled(weights, total, error, tail and tail._replace(sharp=False))


def _listed(possible: Stretches, origin: int, stride: int) -> Weights:
    outcomes = (range(origin + s.start * stride, origin + s.stop * stride, stride) for s in possible)
    return dict.fromkeys(chain.from_iterable(outcomes), 1)


def _likely(counts: Table, bits: int) -> Weights:
    """The chance of each count that is not negligible, in units of 2^-bits."""
    least = counts.total >> (bits - 16)
    return {n: (w << bits) // counts.total for n, w in counts.weights.items() if w > least}


def _width(counts: Weights, faces: Weights, bits: int) -> float:
    """About how many sums have a chance over 2^-bits, if each count gives a bell curve."""
    total, most, fewest = sum(faces.values()), int(max(counts)), int(min(counts))
    mean = math.fsum(x * (weight / total) for x, weight in faces.items())
    variance = math.fsum((x - mean) ** 2 * (weight / total) for x, weight in faces.items())
    return (most - fewest) * abs(mean) + 2 * math.sqrt(most * variance * bits * math.log(4))


def _power(die: _Window, dice: int, total: int) -> _Window:
    """The sum of this many dice, with weights out of `total`."""
    if not dice:
        return _Window(0, fmpz_poly([total]), total)
    half = _power(die, dice // 2, total)
    return half.times(half.times(die) if dice % 2 else half)


def _mixture(counts: Weights, die: _Window, total: int) -> _Window:
    """The sum of the dice beyond the fewest that `counts` can give.

    Each part covers a block of counts, as if the block began at 0. Two neighbours make one part,
    once the second has been given a block's worth of dice more.
    """
    shares = coefficients(counts, min(counts), max(counts))
    size, parts = _BLOCK_BITS // die.total.bit_length() or 1, []
    for first in range(0, len(shares), size):
        block = shares[first : first + size]
        low, weights = composed(block, die.weights, die.low)
        parts.append(_Window(low, weights // die.total ** (len(block) - 1), total))
        tick()
    step = None
    while len(parts) > 1:
        step = step.times(step) if step else _power(die, size, total)
        pairs = zip(parts[::2], parts[1::2], strict=False)
        parts = [a.plus(b.times(step)) for a, b in pairs] + parts[len(parts) // 2 * 2 :]
    return parts[0]
