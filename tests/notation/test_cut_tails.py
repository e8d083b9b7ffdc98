"""Dice that explode without end: every figure is true, bounded or left blank."""

import json
from fractions import Fraction as F

import pytest

from oddsmith import OddsError, d, parse
from oddsmith.analyses.dice import dice
from oddsmith.report.contents import as_float


def summary(*expressions):
    return dice(list(expressions), view="summary").tables[0]


@pytest.mark.parametrize(
    ("text", "dialect", "lowest", "highest"),
    [
        ("100d6!", None, 100, None),
        ("1d6!-100", None, -99, None),
        ("4d6!kh3", None, 3, 18),
        ("4d6r1!kh3", "roll20", 6, 18),
        ("4d6!dl1", None, 3, None),
        ("10d10x10cs>=8", "foundry", 0, None),
        ("{3d6!+2d8!}kh2", "roll20", 2, 16),
        ("{(1d2)d6!+1d4}kh1", "roll20", 1, 6),
        ("round((1d6!-10)/3)", "rpg-dice-roller", -3, ...),
    ],
)
def test_the_ends_are_the_true_ones(text, dialect, lowest, highest):
    roll = parse(text, dialect)
    assert roll.lowest() == lowest
    assert highest is ... or roll.highest() == highest
    assert roll.mean().error < 1e-12


@pytest.mark.parametrize(
    ("text", "dialect", "mean"),
    [
        ("10d10x10cs>=8", "foundry", 10 * F(3, 10) / F(9, 10)),
        ("1d6!dl1", None, F(21, 5) - 3),  # The die that ends the run is the lowest.
        ("(1d2!-2)%2", "roll20", F(-1, 2) + F(1, 2)),  # -1 half the time, and else odd.
    ],
)
def test_the_mean_is_inside_its_bound(text, dialect, mean):
    found = parse(text, dialect).mean()
    assert abs(F(found) - mean) <= found.error < 1e-12


def test_the_summary_says_why_an_end_is_blank():
    table = summary("100d6!", "1d6!-100")
    assert [row[3:] for row in table.rows] == [[100, None], [-99, None]]
    assert table.note == "No highest result: 100d6!, 1d6!-100."


def test_the_lowest_result_or_more_is_certain():
    chances = dice(["1d6!"], view="at-least").tables[1].cells(1)
    assert (chances[0], chances[0].error) == (1, 0)


def test_an_unknown_mean_is_a_blank():
    report = dice(["2**1d6!"], dialect="rpg-dice-roller")
    assert "has no known average" in report.answer
    assert report.figures["mean"] is None
    assert "Mean and deviation not known" in report.tables[0].note
    assert "∞" not in str(report)
    assert "Not every average" in dice(["2**1d6!", "2d6"], dialect="rpg-dice-roller").answer


def test_floats_are_0_or_1_only_for_the_impossible_and_the_certain():
    report = dice(["1200d2"], view="at-least")
    chances = [row[1] for row in json.loads(report.to_json())["tables"][1]["rows"]]
    assert chances[0] == 1
    assert all(0 < chance < 1 for chance in chances[1:])
    assert 0 < as_float(F(1, 10**400)) < as_float(1 - F(1, 10**400)) < 1


def test_a_roll_with_a_highest_outcome_is_not_endless():
    with pytest.raises(OddsError, match="has a highest"):
        d(6).within(1, None, endless=True)
