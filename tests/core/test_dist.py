import math
import operator
import pickle
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from oddsmith import Dist, OddsError, P, TooLarge, chance, d, joint, least, limits, sweep
from tests.core.oracle import chances, custom, dice, distance, rolled, tally, whole_dice

d6 = d(6)
wide = st.builds(
    lambda weights, low, gap: Dist({low + gap * i: w for i, w in enumerate([1, *weights])}),
    st.lists(st.integers(0, 3), min_size=20, max_size=40),
    st.integers(-5, 5),
    st.sampled_from([1, 1, 2, 10**9]),
)
large = st.one_of(wide, st.integers(8, 40).map(d))
OPERATIONS = [operator.add, operator.sub, operator.mul]
COMPARISONS = [operator.lt, operator.le, operator.gt, operator.ge]


@given(st.one_of(dice, large), st.one_of(dice, large))
def test_operators_match_enumeration(a, b):
    for operation in OPERATIONS + COMPARISONS:
        assert chances(operation(a, b)) == rolled([a, b], lambda r, op=operation: op(*r))
        assert chances(operation(3, b)) == rolled([b], lambda r, op=operation: op(3, *r))
    assert chances(a.eq(b)) == rolled([a, b], lambda r: r[0] == r[1])
    assert chances(a.maximum(b)) == rolled([a, b], max)
    assert chances(a.minimum(b)) == rolled([a, b], min)


@given(large, large)
def test_products_of_positive_dice(a, b):
    a, b = abs(a) + 1, abs(b) + 1
    assert chances(a * b) == rolled([a, b], math.prod)


@given(dice, st.integers(-4, 5))
def test_repeats_match_enumeration(die, count):
    sign = -1 if count < 0 else 1
    assert chances(count @ die) == rolled([die] * abs(count), lambda roll: sign * sum(roll))


@settings(max_examples=25)
@given(large, st.integers(2, 7))
def test_large_repeats_match_one_addition_at_a_time(die, count):
    expected = {0: 1}
    for _ in range(count):
        expected = tally(
            (x + y, p * w) for x, p in expected.items() for y, w in die.weights.items()
        )
    assert chances(count @ die) == expected


@given(whole_dice, dice)
def test_rolled_counts(counts, die):
    cases = [(x, p * q) for n, p in counts.items() for x, q in (n @ die).items()]
    assert chances(counts @ die) == tally(cases)


@given(dice, st.integers(0, 3), st.data())
def test_rerolls_and_explosions_match_enumeration(die, depth, data):
    faces = data.draw(st.sets(st.sampled_from(die.outcomes())))

    def used(roll):
        stop = next((i for i, face in enumerate(roll) if face not in faces), depth)
        return roll[: stop + 1]

    rolls = [die] * (depth + 1)
    assert chances(die.reroll(faces, depth)) == rolled(rolls, lambda roll: used(roll)[-1])
    assert chances(die.explode(faces, depth)) == rolled(rolls, lambda roll: sum(used(roll)))


@given(dice)
def test_statistics(die):
    mean = sum(x * p for x, p in die.items())
    assert die.mean() == mean
    assert die.variance() == sum((x - mean) ** 2 * p for x, p in die.items())
    assert P(die <= die.median()) >= Fraction(1, 2) > P(die < die.median())


def test_the_documented_figures():
    assert P(2 @ d6 + 1 >= 8) == Fraction(7, 12)
    assert (8 @ d(8))[64] == Fraction(1, 16_777_216)
    assert P(2 @ chance(0.05) >= 1) == Fraction(39, 400)
    assert len((d6 * 10**9 + d6).weights) == 36
    assert (20 @ (d6 * 10**9 + d6)).mean() == 70 * 10**9 + 70
    assert (d6 / 2).mean() == Fraction(7, 4)
    assert P(d(10) * 0.1 >= 0.3) == Fraction(4, 5)
    assert np.int64(2) @ d6 == 2 @ d6


def test_an_exploding_die_has_a_bounded_tail():
    die = d6.explode()
    truth = {6 * k + x: Fraction(1, 6 ** (k + 1)) for k in range(60) for x in range(1, 6)}
    assert 0 < distance(die, truth) <= die.error < 1e-15
    assert die.mean() == Fraction(21, 5)
    assert die.variance() == Fraction(266, 25)
    assert (40 @ die).mean() == 168
    assert die.pool(2).highest().sum().mean() == Fraction(29, 5)
    assert P(die > 1000).error > 0


@settings(max_examples=10)
@given(custom)
def test_rounded_weights_stay_within_their_bound(die):
    def grow():
        long = Dist({0: 3**9000, 1: 2**14000 + 1})
        for _ in range(3):
            long = (long + long + die).clip(-5, 5).given(lambda x: x != 1)
        return long

    rounded = grow()
    with limits(exact=True):
        exact = grow()
    assert exact.error == 0
    assert rounded.outcomes() == exact.outcomes()
    total = exact.total * rounded.total
    gap = sum(
        abs(w * exact.total - exact.weights[x] * rounded.total) for x, w in rounded.weights.items()
    )
    assert gap <= 2 * Fraction(rounded.error) * total


def test_a_huge_sum_goes_over_to_bounded_precision():
    count = 70_000
    heads = count @ chance("1/2")
    assert 0 < heads.error < 1e-12
    assert (
        abs(Fraction(heads[count // 2]) - Fraction(math.comb(count, count // 2), 2**count))
        <= heads.error
    )
    assert count in heads


def test_any_hashable_outcome():
    die = Dist([None, "hit", ("a", 1), 2, "hit"])
    assert die["hit"] == Fraction(2, 5)
    assert len(die.items()) == 4
    assert pickle.loads(pickle.dumps(die)) == die


def test_equality_is_in_lowest_terms():
    assert Dist([1, 1, 2, 2]) == d(2)
    assert hash(Dist([1, 1, 2, 2])) == hash(d(2))
    assert Dist([1, 1, 2, 2]).sample(20, seed=3) == d(2).sample(20, seed=3)
    assert d(2) != d(3)


def test_samples_follow_the_weights():
    rolls = Dist({"a": 9, "b": 1}).sample(5000, seed=1)
    assert 400 < rolls.count("b") < 600


def test_joints():
    both = joint(red=d6, blue=d6).given(lambda r: r.red > r.blue)
    assert chances(both.marginal("red")) == {x: Fraction(x - 1, 15) for x in range(2, 7)}
    assert both.conditional("blue", given="red")[4] == d(3)
    assert both.table("red", "blue", conditional=True).rows[1][1:3] == [Fraction(1, 2)] * 2
    assert pickle.loads(pickle.dumps(both)).marginal("red") == both.marginal("red")


def test_sweep_makes_a_grid_or_a_list():
    grid = sweep(lambda a, b: d(a) > d(b), a=[1, 2], b=range(1, 3))
    assert grid.rows == [[1, 0, 0], [2, Fraction(1, 2), Fraction(1, 4)]]
    rows = sweep(lambda n: {"mean": d(n).mean(), "top": n}, n=[2, 4]).rows
    assert rows == [[2, Fraction(3, 2), 2], [4, Fraction(5, 2), 4]]


@given(st.integers(-5, 200), st.integers(-5, 5), st.booleans())
def test_least(answer, start, stays_true):
    assert least(lambda n: n >= answer, start, stays_true=stays_true) == max(answer, start)


def test_least_does_not_skip_a_lone_yes():
    assert least(lambda n: n == 5 or n > 100) == 5


@pytest.mark.parametrize(
    ("mistake", "words"),
    [
        (lambda: chance("140%"), "0% to 100%"),
        (lambda: chance(5), "did you mean 5%"),
        (lambda: d(0), "at least 1"),
        (lambda: d(2.5), "whole number"),
        (lambda: Dist([]), "at least one face"),
        (lambda: Dist({1: -1}), "negative"),
        (lambda: Dist(6), r"d\(6\)"),
        (lambda: d6.given(lambda x: x > 6), "never hold"),
        (lambda: d6 == 6, r"eq\(6\)"),
        (lambda: bool(d6), r"P\("),
        (lambda: list(d6), "items"),
        (lambda: P(d6), "event"),
        (lambda: P(d6 == d6), "eq"),
        (lambda: d6 @ 2, "left"),
        (lambda: d6 / (d6 - 1), "zero"),
        (lambda: d6.map(lambda x: [x]), "hashable"),
        (lambda: d6.pool(2) + d6, "sum"),
        (lambda: Dist(["a"]).mean(), "not a number"),
        (lambda: d(1).explode(), "never end"),
        (lambda: d(2).reroll([1, 2], None), "never end"),
        (lambda: least(lambda n: False, stays_true=True), "no number"),
        (lambda: sweep(abs, x=3), "list or a range"),
    ],
)
def test_mistakes_say_what_to_write(mistake, words):
    with pytest.raises(OddsError, match=words):
        mistake()


@pytest.mark.parametrize(
    "huge",
    [
        lambda: 9_999_999_999 @ d6,
        lambda: 10**400 @ d6,
        lambda: 10**400 @ d6.explode(),
        lambda: d(10**12),
        lambda: Dist(range(10**12)),
        lambda: 9 ** (9 ** (9 ** d(9))),
        lambda: d(10**5) * d(10**5),
        lambda: d6.explode(depth=10**9),
        lambda: d6.reroll(1, 10**9),
        lambda: d6.sample(10**9),
        lambda: d6.pool(10**9).highest(3).sum(),
        lambda: d6.pool(10**400).highest(3).sum(),
        lambda: d(100).pool(100).rolls(),
        lambda: joint(a=d(10**4), b=d(10**4)),
        lambda: sweep(max, a=range(10**9)),
    ],
)
def test_absurd_sizes_are_refused(huge):
    with pytest.raises(TooLarge, match="limit is"):
        huge()


@given(st.dictionaries(st.integers(-6, 6), st.integers(1, 4), min_size=1), st.integers(-7, 7))
def test_a_roll_and_an_integer_match_the_plain_rule(weights, number):
    roll = Dist(weights)
    for name in "add", "sub", "mul", "lt", "le", "gt", "ge":
        rule = getattr(operator, name)
        assert rule(roll, number) == roll.combine(number, rule)
        assert rule(number, roll) == Dist([number]).combine(roll, rule)
    assert roll.maximum(number) == roll.combine(number, max)
    assert roll.minimum(number) == roll.combine(number, min)


def test_a_roll_made_before_still_meets_a_lower_limit():
    assert len((5 @ d(6)).outcomes()) == 26
    with limits(outcomes=10), pytest.raises(TooLarge):
        5 @ d(6)


@settings(max_examples=40)
@given(large, large, st.integers(-45, 45), st.sampled_from([0, 6, 2**16 - 50]))
def test_division_of_large_rolls_matches_each_pair(a, b, shift, lift):
    a, b = a + shift + lift, (b + lift).map({0: 1})
    assert a // b == a.combine(b, operator.floordiv)
    assert a % b == a.combine(b, operator.mod)
    quotients = a.combine(b, Fraction)
    assert (a / b).items() == quotients.items()
    assert (a / b).mean() == sum(x * p for x, p in quotients.items())
