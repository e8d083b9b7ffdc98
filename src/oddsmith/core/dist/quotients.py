"""Division of one roll of integers by another, without a slow step for each pair of outcomes."""

import math
import operator
from itertools import accumulate, repeat

from oddsmith.budget import require, tick
from oddsmith.core.dist.outcomes import over, quotient, whole
from oddsmith.core.dist.weights import Weights, coefficients, pair_up, spread


def divide(left: Weights, right: Weights) -> Weights:
    """The weights of the quotient of two independent rolls."""
    if len(right) == 1 or 0 in right or not (whole(left) and whole(right)):
        return pair_up(left, right, quotient)
    if len(left) * len(right) <= 200 or max(map(abs, [*left, *right])) >= 2**16:
        pairs = pair_up(left, right, _lowest_terms)  # Far quicker to hash than fractions.
        return {over(*pair): weight for pair, weight in pairs.items()}
    # Quotients of such numbers differ by over 2^-32 and are under 2^16, so their floats differ
    # too. Floats are far quicker than fractions to tally and to sort.
    weights = pair_up(left, right, operator.truediv)
    divisors: dict[float, int] = {}
    for y in right:
        divisors.update(zip(map(operator.truediv, left, repeat(y)), repeat(y)))
        tick()
    return {over(round(q * (y := divisors[q])), y): weights[q] for q in sorted(weights)}


def _lowest_terms(x: int, y: int) -> tuple[int, int]:
    unit = math.gcd(x, y) if y > 0 else -math.gcd(x, y)
    return x // unit, y // unit


def _dense_row(left: Weights, right: Weights) -> tuple[int, list[int]] | None:
    """The lowest dividend and the weights from there, if dense and with no divisor under 1."""
    if len(left) * len(right) <= 200 or not (whole(left) and whole(right)) or min(right) < 1:
        return None
    low, high = min(left), max(left)
    return (low, coefficients(left, low, high)) if high - low < 4 * len(left) else None


def floor_divide(left: Weights, right: Weights) -> Weights:
    """The weights of `x // y`: each quotient takes a run of `y` dividends."""
    if not (dense := _dense_row(left, right)):
        return pair_up(left, right, operator.floordiv)
    low, row = dense
    running = list(accumulate(row))
    weights: Weights = {}
    for y, weight in right.items():
        ends = [*running[(-low - 1) % y : -1 : y], running[-1]]
        for result, ways in enumerate(map(operator.sub, ends, [0, *ends]), low // y):
            if ways:
                weights[result] = weights.get(result, 0) + ways * weight
        tick()
    return weights


def modulo(left: Weights, right: Weights) -> Weights:
    """The weights of `x % y`: each remainder takes every `y`th dividend."""
    if not (dense := _dense_row(left, right)) or max(right) > 2 * len(left):
        return pair_up(left, right, operator.mod)
    require("seconds", len(left) * len(right) * 1e-8)
    low, row = dense
    weights = [0] * max(right)
    for y, weight in right.items():
        ways = [sum(row[(remainder - low) % y :: y]) * weight for remainder in range(y)]
        weights[:y] = map(operator.add, weights, ways)
        tick()
    return spread(weights, 0)
