"""Arithmetic on bare tables of outcome to integer weight, on FLINT polynomials where dense."""

import math
import operator
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from itertools import accumulate, compress, repeat
from typing import Any, TypeAlias

from flint import fmpz, fmpz_poly

from oddsmith.budget import require, tick
from oddsmith.core.dist.digits import Digits
from oddsmith.core.dist.outcomes import (
    RATIONAL,
    hashable,
    numerators,
    over,
    plus,
    times,
    whole,
)

Weights: TypeAlias = dict[Any, int]

_LONG = 1 << 6000  # Past this, FLINT multiplies and divides faster, even with the converting.


def relabelled(weights: Weights, label: Callable[[Any], Any]) -> Weights:
    """Weights with each face renamed; faces that get the same name are merged."""
    merged: Weights = {}
    for face, weight in weights.items():
        name = hashable(label(face))
        merged[name] = merged.get(name, 0) + weight
    return merged


def scaled_up(*tables: Weights) -> tuple[list[Weights], int]:
    """Tables of fractions as tables of their numerators, and the one denominator; else 1."""
    outcomes = [x for table in tables for x in table]
    if not RATIONAL.issuperset(map(type, outcomes)):
        return list(tables), 1
    tops, scale = numerators(outcomes)
    supply = iter(tops)
    return [{next(supply): weight for weight in table.values()} for table in tables], scale


def scaled_down(weights: Weights, scale: int) -> Weights:
    """The table with each integer outcome divided by `scale`."""
    return {over(x, scale): weight for x, weight in weights.items()}


def foresee(outcomes: float, bits: float) -> None:
    """Refuse a table of this many weights of this length, if it is past a limit."""
    if outcomes * bits > 10_000:
        require("outcomes", outcomes)
        require("digits", bits * 0.30103)
        require("megabytes", outcomes * (100 + bits / 4) / 2**20)


def pair_up(left: Weights, right: Weights, operation: Callable[[Any, Any], Any]) -> Weights:
    """The weights of `operation(x, y)` over every pair of outcomes."""
    if len(left) > 4 * len(right):  # The longer table makes the better inner loop.
        return pair_up(right, left, lambda y, x: operation(x, y))
    large = len(left) * len(right) > 20_000
    if large:
        require("seconds", len(left) * len(right) * 5e-8)
    long = next(iter(left.values()), 0) > _LONG and next(iter(right.values()), 0) > _LONG
    if long:
        left, right = _converted(left, fmpz), _converted(right, fmpz)
    out: Weights = {}
    get = out.get
    for x, weight in left.items():
        for y, other in right.items():
            result = operation(x, y)
            out[result] = get(result, 0) + weight * other
        if large:
            require("outcomes", len(out))
            tick()
    return _converted(out, int) if long else out


def _converted(weights: Weights, kind: Callable[[int], Any]) -> Weights:
    return {x: kind(weight) for x, weight in weights.items()}


def coefficients(weights: Weights, low: int, high: int, stride: int = 1) -> list[int]:
    """The weights of `low`, `low + stride`, ... `high`, with 0 in the gaps."""
    return list(map(weights.get, range(low, high + 1, stride), repeat(0)))


def spread(weights: Sequence[int] | fmpz_poly, low: int, stride: int = 1) -> Weights:
    """The table whose outcomes `low`, `low + stride`, ... have these weights."""
    if isinstance(weights, fmpz_poly):
        weights = list(map(int, weights.coeffs()))
    pairs = zip(range(low, low + stride * len(weights), stride), weights, strict=True)
    return dict(compress(pairs, weights))


def lattice(outcomes: Iterable[int]) -> tuple[int, int, int]:
    """The least and greatest integer outcome, and the widest stride that reaches all of them."""
    outcomes = list(outcomes)
    low, high = min(outcomes), max(outcomes)
    if high - low < len(outcomes):
        return low, high, 1
    return low, high, math.gcd(*[x - low for x in outcomes])


def _moved(weights: Weights, operation: Callable[[int, int], int], fixed: Weights) -> Weights:
    """An operation with a table of one outcome, where no two results can coincide."""
    ((value, scale),) = fixed.items()
    if scale == 1:
        return {operation(x, value): weight for x, weight in weights.items()}
    return {operation(x, value): weight * scale for x, weight in weights.items()}


def add(left: Weights, right: Weights) -> Weights:
    """The weights of the sum of two independent rolls."""
    if not (whole(left) and whole(right)):
        if min(len(left), len(right)) > 1 and (digits := Digits.for_sum((left, 1), (right, 1))):
            return digits.decoded(add(digits.coded(left), digits.coded(right)))
        if min(len(left), len(right)) > 1:
            tables, scale = scaled_up(left, right)
            if scale > 1:
                return scaled_down(add(*tables), scale)
        return pair_up(left, right, plus)
    if len(left) < len(right):
        left, right = right, left
    if len(right) == 1:
        return _moved(left, operator.add, right)
    pairs = len(left) * len(right)
    if pairs < 64:
        return pair_up(right, left, operator.add)
    (low, high, stride), (other_low, other_high, other_stride) = lattice(left), lattice(right)
    stride = math.gcd(stride, other_stride)
    length = (high - low + other_high - other_low) // stride + 1
    if length * 3 > pairs:
        return pair_up(right, left, operator.add)
    require("outcomes", length)
    long = coefficients(left, low, high, stride)
    short = coefficients(right, other_low, other_high, stride)
    if short.count(1) == len(short):  # A fair die adds a sliding window of weights.
        running = list(accumulate(long + [0] * (len(short) - 1)))
        window = list(map(operator.sub, running, [0] * len(short) + running))
        return spread(window, low + other_low, stride)
    return spread(fmpz_poly(long) * fmpz_poly(short), low + other_low, stride)


def multiply(left: Weights, right: Weights) -> Weights:
    """The weights of the product of two independent rolls."""
    if not (whole(left) and whole(right)):
        return pair_up(left, right, times)
    if len(left) > len(right):
        left, right = right, left
    if len(left) == 1 and 0 not in left:
        return _moved(right, operator.mul, left)
    low, high = min(right), max(right)
    size = high * max(left) + 1
    if min(low, min(left)) < 1 or size > min(4 * len(left) * len(right), 10**7):
        return pair_up(left, right, operator.mul)
    # The multiples of x are one slice of a list, so a whole row is added in one step.
    row, out = coefficients(right, low, high), [0] * size
    scaled = {1: row}
    for x, weight in left.items():
        if weight not in scaled:
            scaled[weight] = [weight * other for other in row]
        multiples = slice(x * low, x * high + 1, x)
        out[multiples] = map(operator.add, out[multiples], scaled[weight])
        tick()
    return spread(out, 0)


def strides(weights: Weights) -> int:
    """How many strides of their `lattice` lead from the least integer outcome to the greatest."""
    low, high, stride = lattice(weights)
    return (high - low) // stride


def is_dense(weights: Weights, count: int) -> bool:
    """Whether sums of `count` rolls are integers that fill a good part of their range."""
    faces = len(weights)
    return whole(weights) and strides(weights) <= max(count, 4 * faces * min(count, faces))


def dense_power(weights: Weights, count: int) -> Weights:
    """The weights of the sum of `count` rolls, where that `is_dense`."""
    low, high, stride = lattice(weights)
    foresee((high - low) // stride * count + 1, count * math.log2(sum(weights.values())))
    die = coefficients(weights, low, high, stride)
    if die.count(1) == len(die):
        return spread(_fair_sums(count, len(die)), low * count, stride)
    if len(die) == 2:
        return spread(binomial_terms(count, die[1], die[0]), low * count, stride)
    return spread(power(fmpz_poly(die), count), low * count, stride)


def binomial_terms(count: int, hit: int, miss: int, most: int | None = None) -> list[int]:
    """The ways for 0, 1, ... `most` of `count` dice to hit, given each die's two weights."""
    most = count if most is None else min(most, count)
    if not miss:
        return [hit**count if hits == count else 0 for hits in range(most + 1)]
    long = miss > _LONG
    terms: list[Any] = [term := (fmpz(miss) if long else miss) ** count]
    for hits in range(most):
        terms.append(term := term * ((count - hits) * hit) // ((hits + 1) * miss))
    return list(map(int, terms)) if long else terms


def hypergeometric_terms(drawn: int, hits: int, others: int) -> Weights:
    """The ways to find each number of hits among the cards drawn."""
    fewest = max(0, drawn - others)
    ways = {fewest: (term := math.comb(hits, fewest) * math.comb(others, drawn - fewest))}
    for k in range(fewest, min(hits, drawn)):
        term = term * ((hits - k) * (drawn - k)) // ((k + 1) * (others - drawn + k + 1))
        ways[k + 1] = term
    return ways


def _fair_sums(count: int, sides: int) -> list[int]:
    # p = ((1 - x^s) / (1 - x))^n satisfies (1 - x)(1 - x^s) p' = n (1 - s x^(s-1) + (s-1) x^s) p,
    # which gives each coefficient from three earlier ones. The second half mirrors the first.
    top = count * (sides - 1)
    ways = [0] * sides + [last := 1]
    near, far = sides + count * sides, top + sides + 1
    for k in range(1, top // 2 + 1):
        last = ((count + k - 1) * last + (k - near) * ways[k] + (far - k) * ways[k - 1]) // k
        ways.append(last)
    half = ways[sides:]
    return half + half[: (top + 1) // 2][::-1]


def power(base: fmpz_poly, count: int) -> fmpz_poly:
    """A polynomial to a power."""
    # FLINT's own power is a recurrence with a term for each face, so it is best for few faces only.
    if count < 2 or base.length() <= max(12, count // 16):
        return base**count
    half = power(base, count // 2)
    return half * half * base if count % 2 else half * half


def mixes_densely(counts: Weights, weights: Weights) -> bool:
    """Whether the sums of a rolled number of rolls are integers that fill much of their range."""
    if len(counts) < 2 or min(counts) < 0 or not (whole(weights) and any(weights)):
        return False
    reach = (max(0, *weights) - min(0, *weights)) // math.gcd(*weights)
    few_gaps = max(counts) - min(counts) <= 8 * len(counts)
    return few_gaps and reach <= max(4 * len(weights), len(counts))


def random_power(counts: Weights, weights: Weights) -> Weights:
    """The weights of a rolled number of rolls, where that `mixes_densely`."""
    fewest, most, low, high = min(counts), max(counts), min(weights), max(weights)
    stride = math.gcd(*weights)
    die = fmpz_poly(coefficients(weights, low, high, stride))
    start, sums = composed(coefficients(counts, fewest, most), die, low // stride)
    return spread(sums * power(die, fewest), start * stride + fewest * low, stride)


def composed(counts: list[int], die: fmpz_poly, low: int) -> tuple[int, fmpz_poly]:
    """The lowest sum and the weights from there, when 0, 1, ... dice have these weights.

    `die` has the weights of the faces from `low` up.
    """
    # A die that is not rolled counts as one whose whole weight is on 0.
    rolled, unrolled, total = die.left_shift(max(low, 0)), max(-low, 0), die(1)
    powers = cache(lambda count: power(rolled, count))

    def block(first: int, size: int) -> fmpz_poly:
        if size == 1:
            return fmpz_poly([counts[first]])
        if size <= 16 and not unrolled:
            scaled = [counts[first + n] * total ** (size - 1 - n) for n in range(size)]
            return fmpz_poly(scaled)(rolled)
        tick()
        few, many = size // 2, size - size // 2
        early = (block(first, few) * total**many).left_shift(unrolled * many)
        return early + block(first + few, many) * powers(few)

    return -unrolled * (len(counts) - 1), block(0, len(counts))
