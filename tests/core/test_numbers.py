import math
import pickle
from fractions import Fraction
from itertools import count

import pytest
from hypothesis import given
from hypothesis import strategies as st

from oddsmith import Bounded, OddsError, TooLarge, budget, d, limits
from oddsmith.numbers import as_chance, as_fraction, simplest_between


@pytest.mark.parametrize(
    "typed",
    [
        0.05,
        "0.05",
        ".05",
        "5%",
        " 5 % ",
        "5\u00a0%",
        "5,0 %",
        "1/20",
        "1 IN 20",
        "250 in 5,000",
        "5e-2",
    ],
)
def test_ways_to_type_a_twentieth(typed):
    assert as_chance(typed) == Fraction(1, 20)


@given(st.fractions(0, 1, max_denominator=10**4))
def test_a_float_means_the_simple_fraction(share):
    assert as_fraction(float(share)) == share


@given(st.lists(st.fractions(-3, 3, max_denominator=60), min_size=2, max_size=2).map(sorted))
def test_the_simplest_fraction_against_trying_each_denominator(ends):
    low, high = ends
    bottom = next(n for n in count(1) if math.ceil(low * n) <= high * n)
    top = min(range(math.ceil(low * bottom), math.floor(high * bottom) + 1), key=abs)
    assert simplest_between(low, high) == Fraction(top, bottom)


@pytest.mark.parametrize("typed", ["", "often", "1/0", "-1%", "3 in 2", "1 2", float("nan"), None])
def test_what_is_no_chance(typed):
    with pytest.raises(OddsError):
        as_chance(typed)


@given(st.fractions(1, 9), st.fractions(-9, -1), st.sampled_from([-1, 1]), st.sampled_from([-1, 1]))
def test_bounds_survive_arithmetic(a, b, a_way, b_way):
    slack = Fraction(1, 16)
    ours = Bounded(a + a_way * slack, 1 / 16), Bounded(b + b_way * slack, 1 / 16)
    for rule in (
        lambda x, y: x + y,
        lambda x, y: 1 - x - y,
        lambda x, y: x * y,
        lambda x, y: x / y,
    ):
        assert abs(Fraction(rule(*ours)) - rule(a, b)) <= rule(*ours).error


def test_a_bounded_number_acts_as_a_fraction():
    quarter = Bounded(0.25, 1e-9)
    assert quarter == 0.25 and quarter < 0.3 and f"{quarter:.1%}" == "25.0%"
    assert pickle.loads(pickle.dumps(quarter)).error == 1e-9


def test_limits_can_be_changed_and_come_back():
    with limits(outcomes=10), pytest.raises(TooLarge, match="outcomes limit is 10"):
        d(11)
    assert len(d(11).weights) == 11
    with pytest.raises(OddsError, match="no limit called"), limits(speed=1):
        pass


@pytest.mark.parametrize("limit", ["seconds", "megabytes"])
def test_endless_work_is_stopped(limit):
    @budget.metered
    def hoard():
        kept = []
        while True:
            kept.append(list(range(1000)) if limit == "megabytes" else None)
            budget.tick()

    with limits(**{limit: 0.05 if limit == "seconds" else 5}), pytest.raises(TooLarge, match=limit):
        hoard()
