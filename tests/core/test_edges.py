"""Cut tails, rounding, floats, tuples and labels, each with a value that is known to be right."""

import itertools
import math
import pickle
import time
from concurrent.futures import ThreadPoolExecutor
from enum import Enum, StrEnum
from fractions import Fraction

import flint
import pytest

from oddsmith import Dist, OddsError, P, TooLarge, Tries, Unknown, d, joint, least, limits, sweep
from oddsmith.numbers import Bounded

d6 = d(6)
ex = d6.explode()


def near(figure, truth, bound=1e-12):
    return abs(Fraction(figure) - truth) <= figure.error < bound


def test_a_dist_cannot_be_changed():
    source = {1: 1, 2: 3}
    die = Dist(source)
    source[3] = 1
    with pytest.raises(TypeError):
        die.weights[1] = 5
    for name in "weights", "total", "error", "anything":
        with pytest.raises(AttributeError):
            setattr(die, name, 1)
    assert die == Dist([1, 2, 2, 2]) == pickle.loads(pickle.dumps(die))
    assert pickle.loads(pickle.dumps(ex)).highest() is None


def test_a_median_after_a_rare_condition_is_right_or_refused():
    assert (4000 @ d6).given(lambda x: x >= 16000).median() == 16003
    with pytest.raises(Unknown, match="exact"):
        (20000 @ d6).given(lambda x: x >= 80000).median()


def test_ties_survive_a_cut():
    assert Tries("1/6").wait(6).modes() == [30, 31]
    assert Tries("1/2").wait(6).median() == 11  # Eleven tosses give six heads half of the time.
    assert ex.quantile("5/6") == 5 and ex.modes() == [1, 2, 3, 4, 5]


@pytest.mark.parametrize(
    ("roll", "lowest", "highest"),
    [
        (lambda: 100 @ ex, 100, None),
        (lambda: ex - 100, -99, None),
        (lambda: ex - ex, None, None),
        (lambda: -3 * ex, None, -3),
        (lambda: ex.clip(high=1000), 1, 1000),
        (lambda: d(4) @ ex // 2, 0, None),
        (lambda: ex @ d6, 1, None),
        (lambda: 2**ex, 2, None),
        (lambda: Tries("1%").wait(50), 50, None),
        (lambda: Tries("1%").hits(100_000), 0, 100_000),
        (lambda: Tries(lambda misses: min(1, Fraction(misses, 100))).wait(), 2, 101),
    ],
)
def test_the_ends_are_the_true_ones(roll, lowest, highest):
    roll = roll()
    assert (roll.lowest(), roll.highest()) == (lowest, highest)
    if lowest is not None:
        assert roll.quantile(0) == lowest


def test_only_the_impossible_has_a_chance_of_0():
    assert P(ex > 1000) != 0 and P(ex <= 1000) != 1 and (ex > 1000).mean() > 0
    assert ex[1001] > 0 and ex.eq(1001)[True] > 0
    assert ex[6] == ex[0] == ex[1001.5] == P(100 @ ex < 100) == 0 and P(ex >= 1) == 1
    assert 0 < Tries("1/2").within(10**6, 10**6 - 5) < Tries("1/2").within(10**6, 5) < 1
    assert min((1000 @ d6).probabilities().values()) > 0
    with pytest.raises(Unknown):
        assert 1001 in ex


def test_a_bound_is_finite_wherever_it_can_be():
    capped = ex.clip(high=100).map(lambda x: x // 4).mean()
    at_least = lambda n: Fraction(6 - (n - 1) % 6, 6 ** ((n - 1) // 6 + 1))  # noqa: E731
    assert capped == sum(map(at_least, range(4, 101, 4))) and not capped.error
    assert near(ex.map(lambda x: min(x, 4)).clip(0, 4).mean(), 3)
    assert near(ex.map({1: 0}).mean(), Fraction(21, 5) - Fraction(1, 6))
    assert near((ex > 1000).map(lambda big: 5 * big).mean(), 0)
    both = joint(a=ex, b=d6)
    assert near(both.marginal("a").mean(), Fraction(21, 5))
    assert near(both.marginal("b").map(lambda x: 2 * x).mean(), 7)
    assert near(both.given(lambda r: r.b > 4).marginal("a").mean(), Fraction(21, 5))
    assert near(both.conditional("a", given="b")[2].mean(), Fraction(21, 5))


@pytest.mark.parametrize("read", [Dist.mean, Dist.variance, Dist.deviation, Dist.highest])
def test_what_the_tail_could_dominate_is_refused(read):
    for roll in ex.map(lambda x: 2**x), ex.map(lambda x: x > 200 and 10**x):
        with pytest.raises(Unknown, match="clip"):
            read(roll)


def test_a_rule_that_reaches_a_sure_hit_after_the_cut():
    survival, mean = Fraction(1), 0
    for number in range(1, 68):
        mean, survival = mean + survival, survival * (1 - min(1, Fraction(3 * number, 200)))
    assert Tries.soft_pity(0, 1, "1.5%").mean() == mean
    assert near(Tries(lambda n: min(1, Fraction(3 * (n + 1), 200))).mean(), mean)
    assert Tries.soft_pity(0, 1, "2%").needed(1) == 50
    assert Tries(lambda n: min(1, 0.02 * (n + 1)), misses=3).needed(1, hits=2) == 97
    with pytest.raises(Unknown, match="pity"):
        Tries(lambda _: 0.5).mean()


def test_a_float_is_always_the_decimal_that_was_typed():
    assert least(lambda n: P(d(10) <= n) >= 0.9) == 9
    assert 1 - P(d(10) > 1) <= 0.1 and Dist([1, 2, 3, 4, 8]).mean() == 3.6
    assert Tries(0.1).within(1) == 0.1 and P(d(2**20) > 1) < 1.0
    tenths = Dist([0.1, 0.2])
    assert tenths[Fraction(1, 10)] == (tenths + 0)[0.1] == Fraction(1, 2)
    assert tenths.given(Fraction(1, 10)) == Dist([Fraction(1, 10)])
    assert Dist.mix([(d(2), 0.25), (0, "75%")]) == Dist({0: 6, 1: 1, 2: 1})


def test_tuples_add_place_by_place():
    symbols = Dist([(1, 0), (0, 1)])
    assert 2 @ symbols == symbols + symbols == sum([symbols] * 2)
    assert 2 @ symbols == Dist({(2, 0): 1, (1, 1): 2, (0, 2): 1})
    assert 0 @ symbols == Dist([(0, 0)]) and 2 * symbols == Dist([(2, 0), (0, 2)])
    assert symbols - (1, 0.5) == Dist([(0, Fraction(-1, 2)), (-1, Fraction(1, 2))])
    assert (d(3) @ symbols).marginal(0) == d(3) @ Dist([0, 1])
    assert near(symbols.explode([(1, 0)]).marginal(0).mean(), 1)
    named = 3 @ joint(a=d6 - 3, b=d(2)) + symbols
    assert named.marginal("a") == 3 @ (d6 - 3) + Dist([0, 1])
    for mistake, words in [
        (lambda: symbols + Dist([(1, 2, 3)]), "same length"),
        (lambda: symbols + 1, "only to a tuple"),
        (lambda: named + joint(b=d6, a=d6), "different names"),
        (lambda: 2 @ Dist(["hit", "miss"]), "Text"),
        (lambda: 2 @ Dist(["hit"]), "Text"),
        (lambda: Dist(["hit"]) + Dist(["hit"]), "Text"),
    ]:
        with pytest.raises(OddsError, match=words):
            mistake()


def test_labels_are_never_ranked_by_the_alphabet():
    labels = Dist(["miss", "hit", "crit"])
    assert labels.chart().table.cells(0) == ["miss", "hit", "crit"]
    for ranking in lambda x: x.chart("at-least"), Dist.median, Dist.highest, lambda x: x >= "hit":
        with pytest.raises(OddsError, match="no order"):
            ranking(labels)
    for kind in Enum, StrEnum:
        miss, hit, crit = kind("Result", "miss hit crit")
        results = Dist([crit, miss, miss, hit])
        assert results.chart("at-least").table.cells(1)[:] == [1, Fraction(1, 2), Fraction(1, 4)]
        assert results.highest() is crit and P(results >= hit) == Fraction(1, 2)


@pytest.mark.parametrize("values", [itertools.count(), range(10**30)])
def test_a_sweep_over_endless_values_is_refused(values):
    with limits(outcomes=1000), pytest.raises(TooLarge, match="This sweep"):
        sweep(lambda n: n, n=values)


def test_a_sweep_keeps_every_column():
    table = sweep(lambda n: (n @ d(2)).probabilities(), n=[2, 1])
    assert [column.name for column in table.columns] == ["n", "1", "2", "3", "4"]
    assert table.rows[1] == [1, 0.5, 0.5, None, None]


def slow(*rolls):
    started = time.thread_time()
    while time.thread_time() - started < 0.01:
        pass
    return rolls


@pytest.mark.parametrize(
    "work", [lambda x: x.map(slow), lambda x: x.combine(x, slow), lambda x: x.given(slow)]
)
def test_a_slow_rule_keeps_to_the_time_limit(work):
    with limits(seconds=0.05), pytest.raises(TooLarge, match="seconds"):
        work(d(1000))


def test_a_rule_keeps_to_the_outcomes_limit():
    with limits(outcomes=20), pytest.raises(TooLarge, match="outcomes"):
        d6.combine(d6, lambda a, b: (a, b))


def test_threads_leave_no_state_changed():
    before = flint.ctx.prec
    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(lambda n: Tries("1/1000000").within(10**6 + n, 3), range(8)))
    assert flint.ctx.prec == before
    assert all(abs(x - (1 - 2.5 / math.e)) < 1e-5 and x.error < 1e-40 for x in found)


def test_the_lower_of_two_endless_rolls_is_exact_under_a_cap():
    reaches = [sum(ex[x] for x in range(1, n)) for n in range(1, 21)]
    truth = sum((1 - below) ** 2 for below in reaches)
    capped = ex.minimum(ex).clip(high=20)
    assert (capped.error, capped.map(abs).mean()) == (0, truth)
    assert (-ex).maximum(-ex).clip(low=-20).map(abs).mean() == truth
    assert (ex.minimum(ex).lowest(), ex.minimum(ex).highest()) == (1, None)


def test_rerolling_faces_clear_of_the_tail_leaves_it_as_it_was():
    once, always = ex.reroll(1), ex.reroll(1, times=None)
    assert (once.highest(), always.highest(), always.lowest()) == (None, None, 2)
    assert [(p, p.error) for p in (once[2], always[2])] == [(Fraction(7, 36), 0), (0.2, 0)]
    assert near(always.mean(), Fraction(121, 25))


def test_naming_listed_faces_inside_a_tail_keeps_the_mean_and_the_ends():
    gap = ex - ex  # It is 0 with chance 5/36 / (1 - 1/36).
    assert near(gap.map({0: 1}).mean(), Fraction(1, 7))
    assert gap.map({0: 1}).highest() is gap.reroll(0, times=None).lowest() is None
    close = gap.given([-1, 1])
    assert (close.lowest(), close.highest()) == (-1, 1)
    assert near(close[1], Fraction(1, 2))
    assert (10 @ ex).given(lambda x: x >= 160).lowest() == 160


def test_a_bound_never_underflows_to_exactness():
    assert (ex / 10**400).mean().error > 0
    assert (ex / 10**200).variance().error > 0
    assert Dist.mix([(ex, 1), (1, 10**900)]).error > 0
    assert Tries(1 - Fraction(1, 10**400)).wait().error > 0


def test_hits_with_pity_have_true_ends():
    assert (hits := Tries("0.6%", pity=90, misses=80).hits(1000)).error
    assert (hits.lowest(), hits.highest()) == (12, 1000)


def test_a_chance_with_a_bound_gives_no_unproven_count():
    assert Tries(Bounded(0.01, 1e-9)).needed("50%") == 69
    with pytest.raises(Unknown, match="too close"):
        Tries(Bounded(0.01, 0.005)).needed("50%")
    with pytest.raises(Unknown, match="too close"):
        Tries([Bounded(0.5, 1e-9), 1]).needed("50%")
    with pytest.raises(Unknown, match="may be 0 or 1"):
        Tries(Bounded(1, 1e-9)).wait()


def test_the_tries_needed_when_the_chance_dwindles():
    # The first n tries all miss with chance 1 / (n + 1).
    assert Tries(lambda misses: Fraction(1, misses + 2)).needed("90%") == 9


def test_a_long_exact_answer_prints():
    chance = Tries("1%").within(3000)
    assert str(chance).endswith("/1" + "0" * 6000) and repr(chance).endswith("0" * 6000 + ")")


def test_extreme_arguments_get_our_own_errors():
    with pytest.raises(TooLarge):
        Tries("1e-400").wait()
    with pytest.raises(OddsError, match="2 places"):
        joint(a=ex, b=d6).within((0, 0, 0), None)
