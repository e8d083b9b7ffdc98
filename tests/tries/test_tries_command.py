import math
from fractions import Fraction
from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from oddsmith import OddsError
from oddsmith.analyses.tries import tries


def test_a_decimal_is_read_as_typed():
    assert tries([0.05], within=2).figures["within"] == Fraction(39, 400)


def test_several_chances_are_compared():
    figures = tries(["5%", "3%"], confidence=["50%"]).figures
    assert figures == {"needed": 14, "needed_2": 23, "mean": 20, "mean_2": Fraction(100, 3)}


@pytest.mark.parametrize("words", [["1", "in", "5,000"], ["1 in 5,000"], ["0.02", "%"], "1/5000"])
def test_a_chance_may_come_unquoted(words):
    assert tries(words).figures["mean"] == 5000


def test_a_million_tries_are_bounded_and_never_certain():
    report = tries(["1 in 5,000"], within=10**6)
    assert ">99.99%" in report.answer
    assert 0 < report.error < 1e-12


def test_the_table_of_hits_is_binomial():
    rows = tries(["1/3"], within=6).only("Hits in").tables[0].rows
    exactly = [Fraction(math.comb(6, k) * 2 ** (6 - k), 3**6) for k in range(7)]
    assert rows == [[k, exactly[k], sum(exactly[k:])] for k in range(7)]


def test_how_unlucky():
    figures = tries(["50%"], within=4, got=1).figures
    assert (figures["luckier"], figures["unluckier"]) == (Fraction(11, 16), Fraction(1, 16))


def test_pity_resets():
    figures = tries(["1/2"], pity=3, on_try=3).figures
    assert figures == {"on_try": Fraction(5, 8), "mean": Fraction(7, 4)}


def test_the_mean_that_gganalysis_publishes_for_genshin():
    report = tries(["0.6%"], soft_pity=74, step="6%", pity=90)
    assert round(float(report.figures["mean"]), 3) == 62.297


def test_the_constant_that_liquipedia_publishes_for_a_quarter():
    report = tries(["0%"], soft_pity=1, step="0.084744091852316990275274806")
    assert abs(report.figures["mean"] - 4) < 1e-12


@given(st.integers(2, 5), st.integers(0, 1), st.integers(1, 7), st.integers(1, 3))
def test_pity_against_every_run_of_tries(pity, misses, count, hits):
    def chance_of(run):
        chance, since = Fraction(1), misses
        for hit in run:
            p = 1 if since + 1 == pity else Fraction(1, 5) + Fraction(max(0, since - 1), 10)
            chance, since = chance * (p if hit else 1 - p), 0 if hit else since + 1
        return chance

    expected = sum(chance_of(run) for run in product([0, 1], repeat=count) if sum(run) >= hits)
    report = tries(
        ["20%"], within=count, hits=hits, pity=pity, soft_pity=3, step="10%", misses=misses
    )
    assert report.figures["within"] == expected
    assert dict(report.only("by tries").tables[0].rows).get(count, expected) == expected


def test_each_try_its_own_chance():
    report = tries(["10%", "20%", "50%"], in_turn=True)
    assert report.figures["within"] == Fraction(16, 25)
    assert report.only("needed").tables[0].cells("Tries") == [3, *["never"] * 4]


def test_the_wait():
    rows = tries(["1/2"], pity=3, wait=True).only("that brings").tables[0].rows
    assert rows == [[1, Fraction(1, 2)], [2, Fraction(1, 4)], [3, Fraction(1, 4)]]


def test_a_chance_of_nothing_can_be_compared():
    figures = tries(["0%", "50%"], within=2).figures
    assert (figures["within"], figures["within_2"]) == (0, Fraction(3, 4))


@pytest.mark.parametrize(
    ("chances", "options", "message"),
    [
        (["5"], {}, "did you mean 5%"),
        (["140%"], {}, "0% to 100%"),
        ([], {}, "Give a value for `chances`"),
        (["5%"], {"confidence": ["100%"]}, "certain"),
        (["5%"], {"got": 1}, "`within`"),
        (["5%"], {"soft_pity": 3}, "`step`"),
        (["5%"], {"pity": 3, "misses": 3}, "sure hit"),
        (["5%"], {"pity": 3, "in_turn": True}, "no pity"),
    ],
)
def test_bad_input(chances, options, message):
    with pytest.raises(OddsError, match=message):
        tries(chances, **options)


def test_soft_pity_from_nothing_has_a_mean_and_an_end():
    misses = [math.prod(1 - Fraction(15 * k, 1000) for k in range(n + 1)) for n in range(67)]
    assert tries(["0%"], soft_pity=1, step="1.5%").figures["mean"] == sum(misses)
    assert round(float(sum(misses)), 3) == 9.912
    assert tries(["0%"], soft_pity=1, step="2%", confidence=["100%"]).figures["needed"] == 50


@pytest.mark.parametrize("pity", [90, 777])
def test_the_curve_holds_the_jump_at_pity(pity):
    curve = dict(tries(["1/2000"], pity=pity).charts[0].table.rows)
    assert abs(curve[pity - 1] - (1 - Fraction(1999, 2000) ** (pity - 1))) < 1e-12
    assert curve[pity] == 1


def test_the_curve_passes_through_the_answer():
    report = tries(["50%"], within=30)
    assert dict(report.charts[0].table.rows)[30] == 1 - Fraction(1, 2**30)


def test_misses_need_pity():
    with pytest.raises(OddsError, match="Without pity"):
        tries(["5%"], misses=3)


@pytest.mark.parametrize(
    ("chances", "options", "words"),
    [
        ("5%", {"pity": 5, "soft_pity": 9, "step": "1%"}, "Soft pity changes nothing"),
        ("0%", {"pity": 5, "soft_pity": 1, "step": "50%"}, "makes try 2 sure"),
        ("50%", {"confidence": "50%, 80%"}, "1 try; an 80% chance of at least 1 hit takes 3 tries"),
        ("1/100000", {"within": 1, "got": 0}, "1 in 100,000 players get"),
        ("0%", {}, "takes forever"),
    ],
)
def test_wording(chances, options, words):
    report = tries(chances, **options)
    assert words in " ".join([report.answer, *report.assumptions])
