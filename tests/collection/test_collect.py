"""Collections against a walk over the sets of items owned, and against closed forms."""

import math
from collections import Counter
from fractions import Fraction
from functools import cache

import numpy as np
import pytest
from flint import acb, arb, ctx
from hypothesis import given, settings
from hypothesis import strategies as st

from oddsmith.analyses.collect import collect
from oddsmith.errors import BadArgument
from oddsmith.games.collection import Collection, elementary, poisson
from oddsmith.numbers import error_of


def walked(chances, need, tries):
    """The chance of being done after each try, from 0."""
    states, done = {frozenset(): Fraction(1)}, [0]
    for _ in range(tries):
        after = Counter()
        for had, weight in states.items():
            after[had] += weight * (1 - sum(chances))
            for item, chance in enumerate(chances):
                after[had | {item}] += weight * chance
        states = after
        done.append(sum(weight for had, weight in states.items() if len(had) >= need))
    return done


def walked_mean(chances, need):
    @cache
    def left(had):
        if len(had) >= need:
            return 0
        new = [(item, chance) for item, chance in enumerate(chances) if item not in had]
        return (1 + sum(p * left(had | {item}) for item, p in new)) / sum(p for _, p in new)

    return left(frozenset())


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.lists(st.integers(1, 9), min_size=1, max_size=5), st.integers(0, 9), st.data())
def test_both_methods_agree_with_the_walk(weights, blanks, data):
    chances = sorted(Fraction(weight, sum(weights) + blanks) for weight in weights)
    need = data.draw(st.integers(1, len(chances)))
    collection, spare = Collection(chances, need), len(chances) - need
    done = walked(chances, need, 12)
    assert [collection.within(tries) for tries in range(13)] == done
    assert collection.mean() == walked_mean(chances, need)
    value, error = poisson.mean(Counter(chances), spare)
    assert abs(value - collection.mean()) <= error < 1e-8
    for tries in range(1, 13):
        value, error = poisson.within(Counter(chances), spare, tries)
        assert abs(value - done[tries]) <= error < 1e-10
        if 0 < done[tries] < 1:
            assert collection.needed(done[tries]) == tries


@pytest.mark.parametrize("need", [1, 50, 99, 100])
@pytest.mark.parametrize("one_in", [100, 1_000_000])
def test_a_hundred_equal_items_have_the_harmonic_mean(need, one_in):
    value, error = poisson.mean(Counter({Fraction(1, one_in): 100}), 100 - need)
    assert abs(value - sum(Fraction(one_in, 100 - had) for had in range(need))) <= error
    assert error < value * 1e-9


@pytest.mark.parametrize(("need", "tries"), [(100, 300), (100, 900), (60, 100), (90, 250)])
def test_a_hundred_items_of_two_rarities_match_their_fraction(need, tries):
    chances = [Fraction(1, 200)] * 8 + [Fraction(1, 100)] * 92
    exact = Collection(chances, need).within(tries)
    value, error = poisson.within(Counter(chances), 100 - need, tries)
    assert error_of(exact) == 0
    assert abs(value - exact) <= error < 1e-9


@pytest.mark.parametrize("tries", [10**3, 10**6, 10**7])
def test_a_very_rare_item_beside_a_common_one(tries):
    value, error = poisson.within(Counter([Fraction(1, 10**6), Fraction(1, 2)]), 0, tries)
    assert abs(value + math.expm1(tries * math.log1p(-1e-6))) <= error < 1e-11


@pytest.mark.parametrize(("need", "tries"), [(500, 560), (500, 690), (500, 900), (20, 20)])
def test_a_thousand_equal_items_match_the_count_of_those_owned(need, tries):
    ways = [1] + [0] * 1000
    for _ in range(tries):
        ways = [0] + [ways[had] * had + ways[had - 1] * (1001 - had) for had in range(1, 1001)]
    value, error = poisson.within(Counter({Fraction(1, 1000): 1000}), 1000 - need, tries)
    assert abs(value - Fraction(sum(ways[need:]), 1000**tries)) <= error < 1e-8


def test_the_elementary_functions_keep_their_bounds():
    random, u = np.random.default_rng(1), 2.0**-53
    reals = np.concatenate([[0, 7, -745, -1e15], -(10 ** random.uniform(-20, 3, 500))])
    with ctx.workprec(400):
        for zs in (reals, reals * (1 + 1j * random.random(504)), 1j * reals[4:]):
            for z, found in zip(zs.tolist(), elementary.exp(zs).tolist(), strict=True):
                true = acb(z).exp()
                assert abs(found - true) < abs(true) * (10 + 2 * abs(z)) * u + 2.0**-1070
        for angle in [math.pi, 1e-9, *random.uniform(0, math.pi, 500).tolist()]:
            true = arb(angle).sin() - angle
            assert abs(elementary.sine_less_angle(angle) - true) < 2.1 * angle**3 * u
        for x in [1.0, 0.5, *(10 ** random.uniform(-300, 9, 500)).tolist()]:
            assert abs(float(elementary.rough_log(x)) - arb(x).log()) < 0.0002


def test_no_bound_rests_on_the_accuracy_of_a_maths_library(monkeypatch):
    chances = [Fraction(1, 10 + n) for n in range(4)]
    for name in ("exp", "sin", "cos", "log"):
        monkeypatch.delattr(np, name)
        monkeypatch.delattr(math, name)
    value, error = poisson.mean(Counter(chances), 1)
    assert abs(value - walked_mean(chances, 3)) <= error
    value, error = poisson.within(Counter(chances), 1, 50)
    assert abs(value - walked(chances, 3, 50)[-1]) <= error


def test_known_figures():
    assert collect(["2x 1/500", "1/750", "1 in 750"]).figures["mean"] == Fraction(9300, 7)
    fifty = collect(["50x 2%"], within=200).figures
    assert fifty["mean"] == sum(Fraction(50, left) for left in range(1, 51))
    ways = [1] + [0] * 50  # Of having so many different items, one try after another.
    for _ in range(200):
        ways = [0] + [ways[had] * had + ways[had - 1] * (51 - had) for had in range(1, 51)]
    assert fifty["within"] == Fraction(ways[50], 50**200)


def test_owned_items_are_left_out_and_count_towards_the_need():
    assert collect(["6x 1/6"], owned=["3x 1/6"], need=5).figures["mean"] == 2 + 3


@pytest.mark.parametrize("typed", ["2x 1/1,000, 0,5%", "0.5%,2x 1 in 1,000", "0.1%,0.1%,0.5%"])
def test_commas_part_items_but_not_numbers(typed):
    assert collect(typed).figures == collect(["1/1000", "1/1000", "1/200"]).figures


@pytest.mark.parametrize(
    ("arguments", "fault"),
    [
        ({"chances": ["3x 50%"]}, "chances"),
        ({"chances": ["0%"]}, "chances"),
        ({"chances": ["50x"]}, "chances"),
        ({"chances": ["999999999x 1/1000000000"]}, "chances"),
        ({"chances": ["5%"], "need": 2}, "need"),
        ({"chances": ["5%", "6%"], "owned": ["7%"]}, "owned"),
        ({"chances": ["5%"], "owned": ["5%"]}, "owned"),
        ({"chances": ["5%"], "confidence": ["100%"]}, "confidence"),
        ({"chances": ["5%"], "confidence": [f"{n}%" for n in range(50)]}, "confidence"),
    ],
)
def test_a_mistake_names_its_field(arguments, fault):
    with pytest.raises(BadArgument) as caught:
        collect(**arguments)
    assert caught.value.parameter == fault
