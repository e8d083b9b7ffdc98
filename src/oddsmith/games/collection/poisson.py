"""Collections of many unequal items, in floats with a proven bound.

If the number of tries is itself random, Poisson with mean t, then the items are independent: each
is missing with chance exp(-p t). Call the chance of being done G(t). Multiplied out, it is a sum of
terms c exp(-x t), with x from 0 to 1, whose |c| add up to at most 3**items < exp(1.1 items).

`kinds` counts the items that have each chance, up to 1,000 in all.
"""

import math
from collections import Counter
from collections.abc import Sequence
from fractions import Fraction
from functools import cache
from typing import Any

from oddsmith import budget
from oddsmith.games.collection.elementary import exp, rough_log, sine_less_angle, size

# The most that one item's roundings can move a result: 128 u, where u is 2**-53.
# - Its chance to be missing is exp(-x), where x is off by a share of at most 93 u. With the error
#   of `exp`, that chance is off by at most (10 + 96 x) exp(-x) u < 40 u. It is used twice.
# - Its share of exp(-drop), whose exponent is off by a share of at most 21 u, costs 14 u.
# - The sums and products of `_done` cost 11 u, and 18 u more where it subtracts from every case.
_ITEM_ERROR = 2.0**-46
# What a method leaves out is a few times exp(-_DEPTH), and so below one u.
_DEPTH = 40


def mean(kinds: Counter[Fraction], spare: int) -> tuple[float, float]:
    """The mean tries until at most `spare` items are missing, and its bound.

    The mean is the integral of 1 - G(t), taken here in equal steps of log t. By Poisson's
    summation formula, steps of 2 pi / w miss the integral of exp(-x t) by a share of at most
    2 (|Gamma(1 + i w)| + |Gamma(1 + 2 i w)| + ...), which is below exp(-1.4 w) for w over 25.
    """
    import numpy as np

    items = kinds.total()
    slowest = float(sum(sorted(kinds.elements())[: spare + 1]))  # No x of 1 - G is smaller.
    step = 2 * math.pi * 1.4 / (1.1 * items + _DEPTH)
    step = math.floor(step * 2**20) / 2**20  # So that its multiples are exact.
    # 1 - G(t) is at most 1, and at most 2**items exp(-slowest t), which bounds both ends.
    last = rough_log(0.7 * items + _DEPTH)
    times = exp(step * np.arange(-_DEPTH // step, last // step + 2))
    missing = exp(np.outer([-float(chance) / slowest for chance in kinds], times))
    widths = times * step / slowest
    total = math.fsum(widths * (1 - _done(missing, 1 - missing, [*kinds.values()], spare)))
    # The 2 is for the error of the widths, and for what is left out.
    return total, (items + 2) * _ITEM_ERROR * math.fsum(widths)


def within(kinds: Counter[Fraction], spare: int, tries: int) -> tuple[float, float]:
    """The chance that at most `spare` items are missing after n tries, and its bound.

    Sum G(z) exp(z - n) (n / z)**n over M points z, evenly round the circle of radius n, and divide
    by the same sum without G. That is the chance of being done, given that a Poisson number of
    tries with mean n is n plus a multiple of M. With M over 9 sqrt(n) + 80, it is n itself but
    for a chance of 3 exp(-40).
    """
    import numpy as np

    items, copies, n = kinds.total(), [*kinds.values()], float(tries)
    points = 2 * math.ceil(4.5 * math.sqrt(n) + 40) + 1
    # A point adds at most 3**items exp(-min(n, drop)), where drop is n - Re z. Few matter.
    cut = 1.1 * items + _DEPTH + rough_log(points)
    kept = points // 2
    if n > cut:
        sine = math.sqrt(cut / 2 / n)  # Of half the angle at which the drop reaches the cut.
        kept = min(kept, math.ceil(sine * (1 + 0.6 * sine * sine) * points / math.pi))  # > arcsin
    angles = np.arange(kept + 1) * (2 * math.pi / points)
    half_sines, lag = angles / 2 + sine_less_angle(angles / 2), sine_less_angle(angles)
    drop = 2 * n * half_sines * half_sines
    turn = exp(1j * n * lag)
    turn[1:] *= 2  # For the mirror image of each point.
    # Each item takes its share of exp(-drop). Then |missing| + |found| <= 1, so no error grows.
    each = np.array([[float(chance)] for chance in kinds])
    missing = exp(-each * n * (1 + 1j * (angles + lag)))
    found = exp(-each * drop) - missing
    nothing = max(0.0, 1 - math.fsum(each[:, 0] * copies))
    top = turn * exp(-nothing * drop) * _done(missing, found, copies, spare)
    bottom = turn * exp(-drop)
    # The angle of `turn` and the exponent of `nothing` are off in proportion to these sizes.
    sizes = (size(top) + size(bottom)) * (n * angles * angles * angles + drop + 1)
    error = _ITEM_ERROR * (2 * (kept + 1) * (items + 2) + math.fsum(sizes))
    whole = math.fsum(bottom.real)
    return math.fsum(top.real) / whole, error / (whole - error)


def _done(missing: Any, found: Any, copies: Sequence[int], spare: int) -> Any:
    """The chance that at most `spare` independent items are missing: a row a kind, by columns."""
    import numpy as np

    counts = np.array(copies)
    if not spare:
        return found.repeat(counts, axis=0).prod(axis=0)
    # Chernoff's bound holds for any tilt up to 1. A column that it shows to be negligible stays 0.
    lacking, having = size(missing), size(found)
    odds = (spare + 0.5) / (counts.sum() - spare) * (counts @ having) / (counts @ lacking)
    tilt = np.clip(odds, 1e-9, 1)
    matter = counts @ rough_log(having + tilt * lacking) - spare * rough_log(tilt) > -_DEPTH
    done = np.zeros(len(matter), missing.dtype)
    if not matter.any():
        return done
    missing, found = missing[:, matter], found[:, matter]
    if (need := sum(copies) - spare) < spare:  # Those found are fewer to count.
        every_case = _done(missing, found + missing, copies, 0)
        done[matter] = every_case - _done(found, missing, copies, need - 1)
        return done
    by_missing = np.ones_like(missing[:1])
    for kind in np.argsort(-counts):
        budget.tick()
        own = _binomial(missing[kind], found[kind], copies[kind])[: spare + 1]
        short, long = sorted((own, by_missing), key=len)
        by_missing = np.zeros(
            (min(spare + 1, len(short) + len(long) - 1), long.shape[1]), own.dtype
        )
        for count, chance in enumerate(short):
            by_missing[count : count + len(long)] += long[: len(by_missing) - count] * chance
    done[matter] = by_missing.sum(axis=0)
    return done


def _binomial(missing: Any, found: Any, copies: int) -> Any:
    """The chance that each number of some like items are missing: a row a number."""
    import numpy as np

    if copies == 1:
        return np.array([found, missing])
    powers = np.vander(missing, copies + 1, increasing=True), np.vander(found, copies + 1)
    return (_choices(copies) * powers[0] * powers[1]).T


@cache
def _choices(copies: int) -> Any:
    return [float(math.comb(copies, count)) for count in range(copies + 1)]
