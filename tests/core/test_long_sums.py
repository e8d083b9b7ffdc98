"""Long sums, rolled counts and deep explosions, beside plain counting and closed forms."""

import math
from collections import Counter
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from oddsmith import Dist, P, TooLarge, d, limits, run_anydice
from oddsmith.analyses.run import run
from oddsmith.core import finer
from oddsmith.core.dist.dist import dist_of, table_of
from oddsmith.core.dist.long_sums import long_sum

weights = st.integers(1, 5) | st.sampled_from([10**30, 10**60])
some_counts = st.dictionaries(st.integers(0, 40), weights, min_size=1, max_size=20)
some_faces = st.dictionaries(st.integers(-4, 6), weights, min_size=2, max_size=4)


def counted(counts, faces):
    """The weights of a rolled number of dice, one die at a time."""
    found, sums = Counter(), {0: 1}
    for count in range(max(counts) + 1):
        more = Counter()
        factor = counts.get(count, 0) * sum(faces.values()) ** (max(counts) - count)
        for x, weight in sums.items():
            found[x] += weight * factor
            for face, share in faces.items():
                more[x + face] += weight * share
        sums = more
    return Dist(+found)


def distance(rough, true):
    gaps = (
        abs(rough.weights.get(x, 0) * true.total - true.weights.get(x, 0) * rough.total)
        for x in {*rough.weights, *true.weights}
    )
    return Fraction(sum(gaps), 2 * rough.total * true.total)


def near(figure, truth):
    return abs(Fraction(figure) - truth) <= figure.error < 1e-3


@settings(max_examples=60, derandomize=True, deadline=None)
@given(some_counts, some_faces, st.sampled_from([1, 3]), st.sampled_from([24, 128]))
def test_rolled_counts_match_plain_counting(counts, faces, stride, bits):
    faces = {x * stride: weight for x, weight in faces.items()}
    true = counted(counts, faces)
    with limits(exact=True):
        assert Dist(counts) @ Dist(faces) == true
    with finer(bits):  # Few bits make the errors large enough to test the bound.
        rough = dist_of(long_sum(table_of(Dist(counts)), table_of(Dist(faces)), None))
    assert rough.complete and rough.outcomes() == true.outcomes()
    assert distance(rough, true) <= rough.error < 2.0 ** (22 - bits)


@pytest.mark.parametrize(
    ("fewest", "faces"), [(0, [1, 2, 3]), (130, [-1, 0, 1]), (50, [-8, -6, -4, -2])]
)
def test_many_counts_of_a_fair_die_match_plain_counting(fewest, faces):
    counts = {n: 1 + n * n % 7 for n in range(fewest, fewest + 530) if n % 100}
    true = counted(counts, dict.fromkeys(faces, 1))
    with finer(32):
        rough = dist_of(long_sum(table_of(Dist(counts)), table_of(Dist(faces)), None))
    assert rough.outcomes() == true.outcomes() and distance(rough, true) <= rough.error < 1e-4


def test_a_sum_too_wide_to_list_keeps_its_bound_and_its_ends():
    true = Dist({2 * k + 70_000: math.comb(2000, k) for k in range(2001)})
    with limits(outcomes=1000):
        rough = dist_of(long_sum(table_of(Dist([2000])), table_of(Dist([35, 37])), None))
    assert not rough.complete and distance(rough, true) <= rough.error < 1e-30
    assert (rough.lowest(), rough.highest()) == (70_000, 74_000)
    assert rough[70_000] > 0 and rough[69_999] == 0


def test_tuples_too_wide_to_list_are_not_called_complete():
    roll = 3_000_000 @ Dist([(0, 1), (1, 1)])
    assert not roll.complete and roll.marginal(0).highest() == 3_000_000


def test_a_mix_of_a_rounded_roll_and_a_long_exact_one_keeps_its_bound():
    long, true = 500 @ d(6), counted({30: 1}, {-1: 5, 2: 1})
    with finer(24):
        rough = dist_of(long_sum(table_of(Dist([30])), table_of(Dist({-1: 5, 2: 1})), None))
        mixed = Dist.mix([(long, 999), (rough, 1)])
    true = Dist.mix([(long, 999), (true, 1)])
    assert mixed.outcomes() == true.outcomes() and distance(mixed, true) <= mixed.error < 1e-3


def test_a_million_fudge_dice():
    roll = 10**6 @ Dist([-1, 0, 1])
    assert (roll.lowest(), roll.highest(), roll.median()) == (-(10**6), 10**6, 0)
    assert near(roll.mean(), 0) and near(roll.variance(), Fraction(2 * 10**6, 3))
    assert P(roll > 900_000) > 0 and P(roll > 10**6) == 0
    with limits(exact=True), pytest.raises(TooLarge):
        10**6 @ Dist([-1, 0, 1])


def test_a_rounded_sum_lists_no_impossible_outcome():
    roll = 30_000 @ Dist([0, 0, 3, 3, 5])
    assert roll.error and roll.complete
    assert [x for x in range(9) if x not in roll] == [1, 2, 4, 7]
    assert [x for x in range(8) if 150_000 - x not in roll] == [1, 3]


def test_many_dice_fill_the_gaps_between_far_faces():
    roll = 5000 @ Dist([0, 1, 40])
    assert near(roll.mean(), Fraction(5000 * 41, 3)) and 199_961 in roll and 199_962 not in roll


def test_a_chain_has_the_mean_and_variance_of_walds_identities():
    roll, mean, variance = Dist([1]), Fraction(1), Fraction(0)
    for sides in (2, 3, 5, 7, 11, 13):
        one, spread = Fraction(sides + 1, 2), Fraction(sides**2 - 1, 12)
        roll, mean, variance = roll @ d(sides), mean * one, mean * spread + variance * one**2
    assert near(roll.mean(), mean) and near(roll.variance(), variance)
    assert roll.outcomes() == list(range(1, 30_031))


def test_an_endless_count_of_many_dice_stays_endless():
    roll = (50 * d(6).explode() + d(50)) @ d(4)
    assert (roll.lowest(), roll.highest()) == (51, None)
    assert near(roll.mean(), (210 + Fraction(51, 2)) * Fraction(5, 2))


def test_a_rolled_count_of_exploding_dice_is_complete_once_capped():
    assert (d(30) @ d(6).explode()).clip(high=100).complete


def test_a_deep_explosion_lists_every_depth():
    roll = d(2).explode(depth=65_535)
    assert roll.outcomes() == [*range(1, 131_072, 2), 131_072]
    assert near(roll[21], Fraction(1, 2**11)) and near(roll.mean(), 3)
    roll = d(10).explode([9, 10], depth=3000)
    assert near(roll.mean(), Fraction(55, 8)) and roll.highest() == 30_010


def test_anydice_reports_a_roll_that_is_too_wide_to_list():
    answer = run("output 1000000d{-1,0,1} + 5").answer
    assert answer == '"output 1" averages 5.00, and runs from -999,995 to 1,000,005.'
    assert run("output 1000000d{-1,0,1} / 2").answer == '"output 1" averages 0.00.'


@pytest.mark.parametrize("use", ["{X}", "[maximum of X + 0]", "[same X]"])
def test_anydice_does_not_take_the_listed_outcomes_for_all(use):
    with pytest.raises(TooLarge, match="too many to list"):
        run_anydice(f"function: same N:n {{ result: N }} X: 1000000d{{-1,0,1}} output {use}")
