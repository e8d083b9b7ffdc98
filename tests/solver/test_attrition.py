"""The attrition sweeps, held to plain recursion."""

from fractions import Fraction
from functools import cache

import pytest
from hypothesis import given
from hypothesis import strategies as st

from oddsmith import Choice, Dist, OddsError, limits
from oddsmith.numbers import error_of
from oddsmith.solver import Attrition, Endless
from oddsmith.solver.attrition import backward, forward
from tests.solver.oracle import inside

PAIRS = st.tuples(st.integers(0, 3), st.integers(0, 3))
LOSSES = st.dictionaries(PAIRS.filter(any), st.integers(1, 5), min_size=1, max_size=3)
IDLE_LOSSES = st.builds(
    lambda some, w: some | ({(0, 0): w} if w else {}), LOSSES, st.integers(0, 2)
)
SIZES = st.tuples(st.integers(0, 9), st.integers(0, 9))
TERMS = st.fixed_dictionaries(
    {
        "floors": st.tuples(st.integers(0, 2), st.integers(0, 2)),
        "rounds": st.none() | st.integers(1, 6),
    }
)


def by_kind(values):
    return st.fixed_dictionaries({(a, b): values for a in (1, 2) for b in (1, 2)})


def recursion(table, floors, rounds):
    """A function from sizes to (survivors, mean rounds)."""

    @cache
    def fight(a, b, left=rounds):
        if a <= floors[0] or b <= floors[1] or left == 0:
            return Dist([(max(a, 0), max(b, 0))]), 0
        losses = table[min(a, 2), min(b, 2)]
        moving = {pair: w for pair, w in losses.items() if any(pair) or left}
        onward = [(fight(a - x, b - y, left and left - 1), w) for (x, y), w in moving.items()]
        steps = sum(losses.values()) + sum(length * w for (_, length), w in onward)
        return Dist.mix((ends, w) for (ends, _), w in onward), Fraction(steps, sum(moving.values()))

    return fight


# Outside a class, this scope ends with each test; Hypothesis objects to "function".
@pytest.fixture(params=["exact", "rounded", "short floats"], scope="class")
def precision(request):
    with pytest.MonkeyPatch.context() as patch:
        if request.param != "exact":
            patch.setattr(forward, "too_costly", lambda *_: True)
            patch.setattr(forward, "_LEAST_LEAP", 1)
            patch.setattr(backward, "too_costly", lambda *_: True)
        if request.param == "short floats":
            patch.setattr(backward, "WIDE_ROUNDING", 1e-3)
        yield request.param


@given(table=by_kind(IDLE_LOSSES), size=SIZES, terms=TERMS)
def test_both_sweeps_match_recursion(precision, table, size, terms):
    attrition = Attrition(lambda *units: Dist(table[units]), (2, 2), **terms)
    truth = recursion(table, **terms)
    survivors, rounds = attrition.fight(*size)
    assert precision != "exact" or survivors == truth(*size)[0]
    for ending, chance in truth(*size)[0].items():
        assert inside(survivors[ending], chance)
    assert inside(rounds, truth(*size)[1])
    plan = attrition.plan(*size)
    for a in range(size[0] + 1):
        won = truth(a, size[1])[0].map(lambda left: left[0] > 0 and left[1] <= terms["floors"][1])
        assert inside(plan.chance(a, size[1]), won[True])
    assert inside(attrition.chance(*size), won[True])


@given(table=by_kind(IDLE_LOSSES), starts=st.lists(st.integers(0, 9), min_size=1, max_size=3))
def test_a_random_start_mixes_the_fights(precision, table, starts):
    survivors = (
        Attrition(lambda *units: Dist(table[units]), (2, 2)).fight(Dist(starts), 6).survivors
    )
    truth = Dist(starts).map(lambda a: recursion(table, (0, 0), None)(a, 6)[0])
    assert all(inside(survivors[ending], chance) for ending, chance in truth.items())


CASES = st.lists(
    st.tuples(st.integers(0, 1), st.lists(LOSSES, min_size=1, max_size=2)), min_size=1, max_size=2
)


@given(table=by_kind(CASES), size=SIZES, rounds=st.none() | st.integers(1, 4))
def test_choices_are_played_as_minimax_plays_them(precision, table, size, rounds):
    @cache
    def win(a, b, left=rounds):
        if a <= 0 or b <= 0 or left == 0:
            return Fraction(a > 0 and b <= 0)

        def worth(losses):
            total = sum(w * win(a - x, b - y, left and left - 1) for (x, y), w in losses.items())
            return total / sum(losses.values())

        cases = table[min(a, 2), min(b, 2)]
        return sum((max, min)[who](map(worth, moves)) for who, moves in cases) / len(cases)

    def losses(*units):
        return Dist([Choice(dict(enumerate(map(Dist, m))), who) for who, m in table[units]])

    attrition = Attrition(losses, (2, 2), rounds=rounds)
    assert inside(attrition.chance(*size), win(*size))
    survivors = attrition.fight(*size).survivors
    assert inside(survivors.map(lambda left: left[0] > 0 and left[1] == 0)[True], win(*size))


def test_the_bound_holds_when_the_band_is_cut_short(monkeypatch):
    attrition = Attrition(lambda *_: Dist({(0, 2): 5, (1, 1): 4, (2, 0): 4}), (2, 2))
    with limits(exact=True):
        truth = attrition.fight(300, 330)
    monkeypatch.setattr(forward, "_ROUNDED_ONE", 2**24)
    survivors, rounds = attrition.fight(300, 330)
    assert len(survivors.weights) < len(truth.survivors.weights) / 2
    gaps = [Fraction(survivors[x]) - chance for x, chance in truth.survivors.items()]
    assert 0 < sum(gap for gap in gaps if gap > 0) <= survivors.error < 0.05
    assert abs(Fraction(rounds) - truth.rounds) <= error_of(rounds)


def test_an_even_fight_of_ten_thousand_is_even():
    assert inside(Attrition(lambda *_: Dist([(1, 0), (0, 1)])).chance(10_000, 10_000), 0.5)


def test_bad_rounds_are_named():
    with pytest.raises(Endless, match="neither side can lose"):
        Attrition(lambda *_: (0, 0)).fight(3, 3)
    with pytest.raises(OddsError, match=r"such as \(0, 2\), not \(-1, 1\)"):
        Attrition(lambda *_: (-1, 1)).fight(3, 3)


def test_a_plan_answers_only_for_the_sizes_that_it_covers(precision):
    plan = Attrition(lambda *_: Dist([(1, 0), (0, 1)])).plan(3, 3)
    assert (plan.chance(3, 0), plan.moves(3, 0), plan.moves(0, 3)) == (1, {}, {})
    for sizes in (-1, 2), (2, -1), (4, 1):
        for ask in plan.chance, plan.moves:
            with pytest.raises(OddsError, match=r"covers from \(0, 0\) to \(3, 3\)"):
                ask(*sizes)


@pytest.mark.parametrize("name", ["fronts", "floors"])
@pytest.mark.parametrize("wrong", [3, (3,), (3, 2, 1)])
def test_fronts_and_floors_are_pairs(name, wrong):
    with pytest.raises(OddsError, match=f"{name} takes a number for each side"):
        Attrition(lambda *_: Dist([(1, 0)]), **{name: wrong})
