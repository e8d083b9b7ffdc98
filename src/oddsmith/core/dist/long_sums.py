"""Sums of very many dice, whose exact weights would be too long to be worth having."""

import math
from fractions import Fraction

from flint import fmpz, fmpz_mat, fmpz_poly

from oddsmith.budget import current, metered, require, tick
from oddsmith.core.dist.rounding import bits_for_window, rounded_bits
from oddsmith.core.dist.stretches import sums_of
from oddsmith.core.dist.table import Table, settled
from oddsmith.core.dist.tails import Span, multiplied
from oddsmith.core.dist.weights import Weights, coefficients, composed, lattice, spread
from oddsmith.core.dist.windows import Window, joined, trimmed
from oddsmith.numbers import round_up

_BLOCK_BITS = 80  # Neighbouring counts are worked out together, exactly, up to weights this long.


@metered
def long_sum(counts: Table, die: Table, tail: Span | None) -> Table | None:
    """The sum of a rolled number of rolls of integers; None if its outcomes are too scattered.

    Every sum of listed faces is listed, unless that would pass the limit on outcomes. Then the
    negligible ones are left out. `tail` is that of the sums that take an unlisted count or face.
    """
    fewest, most = min(counts.weights), max(counts.weights)
    low, _, stride = lattice(die.weights)
    # With a fixed number of dice, each can be counted from its lowest face.
    base, stride = (low, stride) if fewest == most else (0, math.gcd(low, stride))
    faces = {(x - base) // stride: weight for x, weight in die.weights.items()}
    if (possible := sums_of(counts.weights, faces)) is None:
        return None
    size = sum(stretch.stop - stretch.start for stretch in possible)
    shares, moments = _likely(counts, rounded_bits()), _mean_and_variance(faces)
    bits = bits_for_window(_width(shares, *moments, rounded_bits()), max(shares))
    shares = _likely(counts, bits)
    require("outcomes", min(size, _width(shares, *moments, bits)))
    window, blur = _sums(shares, faces, bits)
    origin, total = base * most, int(window.weights(1))
    lost = window.total - total
    weights: Weights = {}
    if size > current().outcomes:
        tail = multiplied(counts.span(), die.span())
    else:  # An outcome that is possible but negligible gets a weight of 1.
        for stretch in possible:
            sums = range(origin + stretch.start * stride, origin + stretch.stop * stride, stride)
            weights |= dict.fromkeys(sums, 1)
    weights |= (likely := spread(window.weights, origin + window.low * stride, stride))
    filled = len(weights) - len(likely)
    # Rounding down lost some units, filling in added some, and sampling may have moved some.
    error = counts.error + most * die.error + round_up(Fraction(lost + filled + blur, window.total))
    return settled(weights, total + filled, error, tail and tail._replace(sharp=False))


def _likely(counts: Table, bits: int) -> Weights:
    """The chance of each count that is not negligible, in units of 2^-bits."""
    least = counts.total >> (bits - 16)
    return {n: (w << bits) // counts.total for n, w in counts.weights.items() if w > least}


def _mean_and_variance(faces: Weights) -> tuple[float, float]:
    excess = max(0, max(faces.values()).bit_length() - 200)  # Long weights are slow to divide.
    short = {x: float(weight >> excess) for x, weight in faces.items()}
    total = sum(short.values())
    mean = sum(x * weight for x, weight in short.items()) / total
    return mean, sum((x - mean) ** 2 * weight for x, weight in short.items()) / total


def _width(counts: dict[int, int], mean: float, variance: float, bits: int) -> float:
    """About how many sums have a chance over 2^-bits, if each count gives a bell curve."""
    most, fewest = max(counts), min(counts)
    return (most - fewest) * abs(mean) + 2 * math.sqrt(most * variance * bits * math.log(4))


def _sums(counts: Weights, faces: Weights, bits: int) -> tuple[Window, int]:
    """The sums, in the units of `counts`, and how many units they may err by beyond rounding."""
    low, high, total = min(faces), max(faces), 1 << bits
    weights = coefficients(faces, low, high)
    die, sides = Window(low, fmpz_poly(weights), sum(weights)), len(weights)
    if die.total > total:
        die = trimmed(low, die.weights * total // die.total, total)
    handful = bits + 32
    fair = die.total < total and len(set(weights)) == 1
    if len(counts) < 4 * handful or sides < 3 or not fair:
        return _by_blocks(counts, die, total), 0
    window = _by_samples({n: w for n, w in counts.items() if n >= 2 * handful}, die, handful, total)
    if few := {n: w for n, w in counts.items() if n < 2 * handful}:
        window = window.plus(_by_blocks(few, die, total))
    return window, (max(counts) * sides**2 * total >> handful) + 1


def _by_blocks(counts: Weights, die: Window, total: int) -> Window:
    """The sums for any die, joined from short blocks of counts, each taken as if it began at 0."""
    fewest = die.power(min(counts), total)
    if list(counts.values()) == [total]:
        return fewest
    shares = coefficients(counts, min(counts), max(counts))
    size, parts = _BLOCK_BITS // die.total.bit_length() or 1, []
    for first in range(0, len(shares), size):
        block = shares[first : first + size]
        low, weights = composed(block, die.weights, die.low)
        parts.append(Window(low, weights // die.total ** (len(block) - 1), total))
        tick()
    return joined(parts, die.power(size, total)).times(fewest)


def _by_samples(counts: Weights, die: Window, handful: int, total: int) -> Window:
    """The sums for a fair die of s sides, worked out on the multiples of s alone.

    The sum of a handful of t dice or more is so smooth that it can give all its chance to those
    multiples, if one untouched handful is added at the end to fill the gaps. As polynomials, with p
    for the die and w for each s-th root of 1, that turns f(x) into the sum of the f(wx). On the
    unit circle the squares of the |p(wx)| add up to 1, so |p(x) p(wx)| is at most 1/2 unless w is
    1. By Parseval, the coefficients of each (p(x) p(wx))^t then have sizes that add up to under
    sqrt(2ts) 2^-t. With n dice this is done under n / t times, for an error under n s^2 2^-t.
    """
    sides = die.weights.length()
    samples = [_sample(die.low, sides, dice, total) for dice in range(handful, 2 * handful)]
    low = min(sample.low for sample in samples)
    rows = [sample.weights.left_shift(sample.low - low).coeffs() for sample in samples]
    width = max(map(len, rows))
    first, past = min(counts) // handful, max(counts) // handful + 1
    shares = coefficients(counts, first * handful, past * handful - 1)
    blocks = fmpz_mat(past - first, handful, shares)
    blocks *= fmpz_mat([row + [0] * (width - len(row)) for row in rows])
    parts = [trimmed(low, fmpz_poly(row) // total, total) for row in blocks.tolist()]
    low, weights, _ = joined(parts, samples[0]).times(samples[0].power(first - 2, total))
    return Window(low * sides, weights.inflate(sides), total).times(die.power(handful, total))


def _sample(low: int, sides: int, dice: int, total: int) -> Window:
    """A sum of fair dice that are numbered from `low`, sampled at each multiple of `sides`."""
    tick()
    # Count the ways as if the dice had no top face, then mend that by inclusion and exclusion.
    first, pips = -(-dice * low // sides), -dice * low % sides
    topless = [fmpz.bin_uiui(pips + k * sides + dice - 1, dice - 1) for k in range(dice)]
    ways = fmpz_poly(topless).mul_low(fmpz_poly([1, -1]) ** dice, dice)
    return trimmed(first, ways * total // sides ** (dice - 1), total)
