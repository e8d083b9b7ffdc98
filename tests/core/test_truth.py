"""Whatever is read from a cut or rounded roll holds the truth, or is refused.

Tails are cut very early and weights rounded very coarsely here, so that a wrong bound shows. The
truth is plain enumeration from a far deeper cut.
"""

import math
import operator
from collections import Counter
from contextlib import suppress
from fractions import Fraction
from unittest.mock import patch

from hypothesis import assume, given, settings
from hypothesis import strategies as st

from oddsmith import Dist, Tries, Unknown, d, joint
from oddsmith.core import finer
from oddsmith.core.dist.dist import dist_of, table_of
from oddsmith.core.dist.table import rounded

DEEP = 22
SLACK = Fraction(1, 10**7)  # What the deep cut itself may be off by, even in a variance.


def exploding(faces, burst, depth):
    weights = Counter()
    for run in range(depth):
        for face in faces:
            if face != burst:
                weights[run * burst + face] += len(faces) ** (depth - run)
    return weights


def coarse(dist, drop):
    with finer(10):
        return dist_of(rounded(table_of(dist), drop_negligible=drop))


def paired(left, right, rule):
    assume(len(left) * len(right) < 30_000)
    weights = Counter()
    for x, weight in left.items():
        for y, other in right.items():
            weights[rule(x, y)] += weight * other
    return weights


def mapped(weights, rule):
    return paired(weights, {0: 1}, lambda x, _: rule(x))


def kept(weights, test):
    found = {x: weight for x, weight in weights.items() if test(x)}
    assume(sum(found.values()) * 100 > sum(weights.values()))
    return found


def summed(weights, count):
    return paired(weights, summed(weights, count - 1), operator.add) if count else {0: 1}


def mixed(*cases):
    scale = math.prod(sum(weights.values()) for weights, _ in cases)
    return sum(
        (
            Counter({x: w * share * scale // sum(weights.values()) for x, w in weights.items()})
            for weights, share in cases
        ),
        Counter(),
    )


SPIKY = {0: 1, 1: 3000, 2: 5000, 5: 4000, 9: 1}
# Each is a roll in the engine, and by enumeration to a given depth.
LEAVES = {
    "d4!": (lambda: d(4).explode(), lambda n: exploding([1, 2, 3, 4], 4, n)),
    "down": (lambda: Dist([-2, 0, 1, 3]).explode(-2), lambda n: exploding([-2, 0, 1, 3], -2, n)),
    "wait": (
        lambda: Tries("3/4").wait(),
        lambda n: {k + 1: 4 ** (n - k) for k in range(n)},
    ),
    "rounded": (lambda: coarse(Dist(SPIKY), False), lambda _: SPIKY),
    "shed": (lambda: coarse(Dist(SPIKY), True), lambda _: SPIKY),
    "d3": (lambda: d(3), lambda _: {1: 1, 2: 1, 3: 1}),
    "-2": (lambda: Dist([-2]), lambda _: {-2: 1}),
}
BINARY = {
    **{rule.__name__: (rule, rule) for rule in (operator.add, operator.sub, operator.mul)},
    **{rule.__name__: (rule, rule) for rule in (operator.lt, operator.ge)},
    "eq": (Dist.eq, operator.eq),
    "ne": (Dist.ne, operator.ne),
    "max": (Dist.maximum, max),
    "min": (Dist.minimum, min),
    "/": (lambda a, b: a / (abs(b) + 1), lambda x, y: Fraction(x) / (abs(y) + 1)),
    "//": (lambda a, b: a // (abs(b) + 1), lambda x, y: x // (abs(y) + 1)),
    "%": (lambda a, b: a % (abs(b) + 1), lambda x, y: x % (abs(y) + 1)),
    "and": (lambda a, b: (a > 1) & (b < 7), lambda x, y: x > 1 and y < 7),
    "combine": (lambda a, b: a.combine(b, max), max),
    "marginal": (lambda a, b: (2 * joint(a=a, b=b) + (1, 0)).marginal("a"), lambda x, _: 2 * x + 1),
}
UNARY = {
    "neg": (operator.neg, lambda w: mapped(w, operator.neg)),
    "abs": (abs, lambda w: mapped(w, abs)),
    "square": (lambda a: abs(a) ** 2, lambda w: mapped(w, lambda x: x * x)),
    "halve": (lambda a: math.ceil(a / 2), lambda w: mapped(w, lambda x: -(-x // 2))),
    "clip low": (lambda a: a.clip(low=2), lambda w: mapped(w, lambda x: max(x, 2))),
    "clip high": (lambda a: a.clip(high=3), lambda w: mapped(w, lambda x: min(x, 3))),
    "clip far": (lambda a: a.clip(-15, 18), lambda w: mapped(w, lambda x: max(-15, min(x, 18)))),
    "map": (lambda a: a.map(lambda x: x % 7), lambda w: mapped(w, lambda x: x % 7)),
    "mapping": (lambda a: a.map({1: 6}), lambda w: mapped(w, lambda x: 6 if x == 1 else x)),
    "given": (lambda a: a.given(lambda x: x != 1), lambda w: kept(w, lambda x: x != 1)),
    "given few": (lambda a: a.given([0, 1, 2]), lambda w: kept(w, lambda x: x in (0, 1, 2))),
    "reroll all": (lambda a: a.reroll(1, times=None), lambda w: kept(w, lambda x: x != 1)),
    "twice": (lambda a: 2 @ a, lambda w: summed(w, 2)),
    "rolled": (
        lambda a: Dist([0, 1, 2]) @ a,
        lambda w: mixed(*[(summed(w, n), 1) for n in range(3)]),
    ),
    "mix": (lambda a: Dist.mix([(a, 2), (7, 1)]), lambda w: mixed((w, 2), ({7: 1}, 1))),
    "reroll": (lambda a: a.reroll(1), lambda w: paired(w, w, lambda x, y: y if x == 1 else x)),
    "explode": (
        lambda a: a.explode(2, depth=1),
        lambda w: paired(w, w, lambda x, y: x + y if x == 2 else x),
    ),
    "best": (lambda a: a.pool(2).highest().sum(), lambda w: paired(w, w, max)),
    "worst": (lambda a: a.pool(2).lowest().sum(), lambda w: paired(w, w, min)),
    "count": (
        lambda a: a.pool(2).count(lambda x: x > 1),
        lambda w: summed(mapped(w, lambda x: x > 1), 2),
    ),
    "shed": (lambda a: coarse(a, True), lambda w: w),
}
expressions = st.recursive(
    st.sampled_from(list(LEAVES)),
    lambda inner: (
        st.tuples(st.sampled_from(list(UNARY)), inner)
        | st.tuples(st.sampled_from(list(BINARY)), inner, inner)
    ),
    max_leaves=3,
)


def build(expression):
    if isinstance(expression, str):
        return LEAVES[expression][0]()
    name, *parts = expression
    return (UNARY if len(parts) == 1 else BINARY)[name][0](*map(build, parts))


def enumerate_to(depth, expression):
    if isinstance(expression, str):
        return LEAVES[expression][1](depth)
    name, *parts = expression
    parts = [enumerate_to(depth, part) for part in parts]
    return UNARY[name][1](*parts) if len(parts) == 1 else paired(*parts, BINARY[name][1])


def holds(figure, truth):
    return abs(Fraction(figure) - truth) <= figure.error + SLACK * (1 + abs(truth))


@settings(max_examples=500)
@given(expressions)
def test_every_reader_holds_the_truth(expression):
    truth = enumerate_to(DEEP, expression)
    total = sum(truth.values())
    with (
        patch("oddsmith.core.dist.dist._recent", {}),  # Rolls kept from before were cut elsewhere.
        patch("oddsmith.core.dist.repeats.TAIL", 1e-2),
        patch("oddsmith.core.tries.waiting.TAIL", 1e-2),
        suppress(Unknown),
    ):
        dist = build(expression)
        assert set(dist.weights) <= set(truth)
        assert not dist.complete or set(dist.weights) == set(truth)
        check_chances(dist, truth, total)
        check_statistics(dist, truth, total)
        for end, pick in (dist.lowest, min), (dist.highest, max):
            with suppress(Unknown):
                if end() is None:  # The end must move as the cut deepens, however slowly.
                    assert pick(truth) != pick(enumerate_to(DEEP // 3, expression))
                else:
                    assert end() == pick(truth)


def check_chances(dist, truth, total):
    gaps = [
        abs(Fraction(dist.weights.get(x, 0), dist.total) - Fraction(truth[x], total)) for x in truth
    ]
    assert sum(gaps) / 2 <= dist.error + SLACK
    for x in sorted(truth)[:: 1 + len(truth) // 20]:
        assert holds(dist[x], Fraction(truth[x], total)) and dist[x] > 0
        assert dist[x] < 1 or len(truth) == 1
    table = dist.chart("at-least").table
    for x, chance in table.rows[:: 1 + len(table.rows) // 5]:
        assert holds(chance, Fraction(sum(w for y, w in truth.items() if y >= x), total))
        assert chance < 1 or x == min(truth)


def check_statistics(dist, truth, total):
    mean = Fraction(sum(x * w for x, w in truth.items()), total)
    variance = Fraction(sum(x * x * w for x, w in truth.items()), total) - mean**2
    with suppress(Unknown):
        assert holds(dist.mean(), mean)
        assert holds(dist.variance(), variance)
        deviation = dist.deviation()
        assert abs(deviation - math.sqrt(variance)) <= getattr(deviation, "error", 0) + 1e-3
    with suppress(Unknown):
        likeliest = max(truth.values())
        assert all(likeliest - truth[x] <= SLACK * total for x in dist.modes())
    for share in Fraction(1, 1000), Fraction(1, 4), Fraction(1, 2), Fraction(999, 1000):
        with suppress(Unknown):
            found = dist.quantile(share)
            assert sum(w for x, w in truth.items() if x <= found) >= (share - SLACK) * total
            assert sum(w for x, w in truth.items() if x < found) < (share + SLACK) * total
