"""Figures from Heroic's article, from closed forms, and from listing the cases."""

import math
from fractions import Fraction
from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from oddsmith import OddsError, TooLarge, percent
from oddsmith.analyses.civ3 import leaders
from oddsmith.errors import BadArgument
from oddsmith.games import civ3

REPORT = leaders()
CIVS = [("Scientific civilization", Fraction(1, 20)), ("Other civilization", Fraction(3, 100))]


def table(words, report=REPORT):
    return report.only(words).tables[0]


def test_the_cases_of_two_techs():
    listed = {case: float(chance) for case, chance, _ in table("Every case").rows}
    assert listed == {"LL": 0.0025, "LN": 0.0475, "NL": 0.0475, "NN": 0.9025}


@pytest.mark.parametrize(("title", "p"), CIVS)
def test_every_cell_of_the_fifty_row_tables(title, p):
    q = 1 - p
    assert table(title).rows == [
        [n, q**n, 1 - q**n, min(1, n * p), 1 - q**n - n * p * q ** (n - 1), p * q ** (n - 1)]
        for n in range(1, 51)
    ]


@pytest.mark.parametrize(
    ("title", "techs", "none", "some"),
    [
        ("Scientific civilization", 2, 0.9025, "9.8%"),
        ("Scientific civilization", 14, 0.487674979115530, "51.2%"),
        ("Scientific civilization", 20, 0.358485922408542, "64.2%"),
        ("Scientific civilization", 50, 0.076944975276713, "92.3%"),
        ("Other civilization", 10, 0.737424126894928, "26.3%"),
        ("Other civilization", 23, 0.496306414341983, "50.4%"),
        ("Other civilization", 50, 0.218065375347407, "78.2%"),
    ],
)
def test_rows_as_the_article_prints_them(title, techs, none, some):
    row = table(title).rows[techs - 1]
    assert abs(row[1] - none) < 1.5e-15
    assert percent(row[2], 1) == some


def test_the_myth_promises_certainty_at_twenty_techs():
    row = table("Scientific civilization").rows[19]
    assert (percent(row[3]), percent(row[2], 1)) == ("100%", "64.2%")


def test_adding_errs_less_at_three_percent():
    errors = [table(title).rows[1][3] - table(title).rows[1][2] for title, _ in CIVS]
    assert errors == [Fraction(25, 10_000), Fraction(9, 10_000)]


def test_ten_techs():
    figures = REPORT.figures
    assert figures["scientific"] == Fraction(4108933742199, 10240000000000)
    assert figures["other"] == Fraction(26257587310507173951, 10**20)
    assert percent(figures["gap"], 1) == "13.9%"
    assert percent(figures["scientific_two_or_more"], 1) == "8.6%"
    assert "40.1%" in REPORT.answer and "26.3%" in REPORT.answer


def test_the_gap_peaks_and_the_ratio_falls():
    rows = table("gap and ratio").rows
    widest = max(rows, key=lambda row: row[3])
    assert (widest[0], percent(widest[3], 1)) == (25, "19.0%")
    assert REPORT.figures["widest_gap_techs"] == 25
    assert rows[0][4] == Fraction(5, 3)


@given(st.integers(1, 100), st.integers(1, 100))
def test_widest_gap_is_the_best_of_all_gaps(one, other):
    a, b = Fraction(one, 100), Fraction(other, 100)
    gaps = {n: abs((1 - a) ** n - (1 - b) ** n) for n in range(1, 120)}
    assert civ3.widest_gap(a, b) == (max(gaps, key=gaps.get) if a != b else None)


def test_greece():
    path = table("Greece").rows
    assert [percent(chance, 1) for chance in path[-1][2:]] == ["30.2%", "19.2%"]
    assert leaders(path=["Greece"]).figures["scientific"] == Fraction(386128261, 1280000000)


def test_when_the_first_leader_arrives():
    rows = {name: counts for name, *counts in table("until the first").rows}
    assert rows["In 50% of games"] == [14, 23]
    assert rows["On average"] == [20, Fraction(100, 3)]


def test_huts_and_rivals_take_rolls_away():
    assert leaders(10, huts=3).figures["scientific"] == leaders(7).figures["scientific"]
    assert leaders(2, first="50%").figures["scientific"] == 1 - Fraction(39, 40) ** 2


@given(st.lists(st.sampled_from([0, 25, 60, 100]), min_size=1, max_size=4))
def test_a_path_against_every_race_and_roll(leads):
    words = [f"Tech {i}={f'{lead}%' if lead else 'hut'}" for i, lead in enumerate(leads)]
    fates = [
        [(0, 1 - first), (0, first * Fraction(19, 20)), (1, first * Fraction(1, 20))]
        for first in (Fraction(lead, 100) for lead in leads)
    ]
    games = [(sum(n for n, _ in game), math.prod(p for _, p in game)) for game in product(*fates)]
    figures = leaders(path=words, rows=1).figures
    assert figures["scientific"] == sum(p for count, p in games if count >= 1)
    assert figures["scientific_two_or_more"] == sum(p for count, p in games if count >= 2)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"techs": -1}, "at least 0"),
        ({"techs": 2, "huts": 3}, "cannot come from huts"),
        ({"scientific": "5"}, "did you mean 5%"),
        ({"path": ["Writing=140%"]}, "0% to 100%"),
        ({"path": ["Writing"], "huts": 1}, "Pottery=hut"),
    ],
)
def test_bad_input(arguments, message):
    with pytest.raises(OddsError, match=message):
        leaders(**arguments)


@pytest.mark.parametrize("arguments", [{"rows": 10**9}, {"cases": 10**9}])
def test_floods_are_refused(arguments):
    with pytest.raises(TooLarge):
        leaders(**arguments)


@pytest.mark.parametrize(
    ("question", "techs", "chance"),
    [
        ({"huts": 2, "first": "60%"}, 10, 1 - Fraction(97, 100) ** 8),
        ({"path": "Writing, Pottery=hut,Philosophy=60%"}, 3, 1 - Fraction(95 * 97, 100**2)),
    ],
)
def test_every_part_answers_the_same_question(question, techs, chance):
    report = leaders(**question)
    assert report.figures["scientific"] == chance
    assert table("How many", report).rows[1][1] == chance
    assert table("gap and ratio", report).rows[techs - 1][1] == chance
    assert [chart.table.rows[techs - 1][1] for chart in report.charts[:2]] == [chance] * 2


def test_the_wait_counts_huts_and_rivals():
    rows = {name: n for name, n, _ in table("until the", leaders(huts=2, first="60%")).rows}
    assert (rows["In 50% of games"], rows["On average"]) == (2 + 23, 2 + Fraction(100, 3))


@pytest.mark.parametrize("idle", [{"techs": 10}, {"first": "50%"}])
def test_what_a_path_overrides_is_refused(idle):
    with pytest.raises(OddsError, match=f"`{next(iter(idle))}`"):
        leaders(path=["Writing=60%"], **idle)


def test_a_bad_chance_on_the_path_names_its_field():
    with pytest.raises(BadArgument) as caught:
        leaders(path=["Writing=soon"])
    assert caught.value.parameter == "path"
