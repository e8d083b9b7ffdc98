from fractions import Fraction as F

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from oddsmith import Dist, OddsError, P, TooLarge, d, limits, parse
from oddsmith.analyses.dice import dice
from oddsmith.errors import SourceError
from oddsmith.languages.notation import interpret

RDR = "rpg-dice-roller"
DIALECTS = ["roll20", "foundry", "avrae", RDR]
BEST_THREE = F(15869, 1296)
ANY = ...

# Each mean in Roll20, Foundry, Avrae and rpg-dice-roller, worked out from their rules.
SAME_TEXT = {
    "3d6>3": (2, None, F(215, 216), F(3, 2)),
    "1d6r<3": (5, F(25, 6), None, F(9, 2)),
    "1d6ro<2": (F(25, 6), None, F(47, 12), F(47, 12)),
    "4d6k3": (BEST_THREE, BEST_THREE, 2, BEST_THREE),
    "3d6cs>3": (F(21, 2), F(3, 2), None, F(21, 2)),
    "d%": (None, None, 45, F(101, 2)),
    "1d6/2": (F(7, 4), F(7, 4), F(3, 2), F(7, 4)),
    "4d6kh1kl1": (ANY, ANY, 7 - F(21, 1296), 0),
    "{3d6+1}>6": (1, None, None, F(103, 108)),
    "1d6r=1r=2": (F(9, 2), ANY, None, F(19, 5)),
    "round(-3/2)": (-1, -1, None, -2),
    "-7%3": (-1, None, 2, 2),
    "1d20+5>=15": (None, None, F(11, 20), None),
    "d6!=5": (F(21, 5), None, F(5, 6), F(21, 5)),
}


@pytest.mark.parametrize("text", SAME_TEXT)
def test_the_same_text_in_each_dialect(text):
    for dialect, mean in zip(DIALECTS, SAME_TEXT[text], strict=True):
        if mean is None:
            with pytest.raises(SourceError):
                parse(text, dialect)
        elif mean is not ANY:
            assert parse(text, dialect).mean() == mean, dialect


@pytest.mark.parametrize(
    ("text", "mean"),
    [
        ("2d20kh1", F(553, 40)),
        ("2d20kl", F(287, 40)),
        ("1d6!", F(21, 5)),
        ("2d2xo", F(9, 2)),
        ("2d6!kh1", F(161, 36)),
        ("2d6!!kh1", F(29, 5)),
        ("1d6!p", 4),
        ("1d6!!p", 4),
        ("10d6!", 42),
        ("4d6k3", BEST_THREE),
        (" 4 D 6  KH 3 ", BEST_THREE),
        ("4d6d1", BEST_THREE),
        ("4d6pl1", BEST_THREE),
        ("/roll [[4d6dl1]] [strength]", BEST_THREE),
        ("d%", F(101, 2)),
        ("4dF+2", 2),
        ("(1d4)d6", F(35, 4)),
        ("(4/2)d6", 7),
        ("1d(1d4)", F(7, 4)),
        ("0d6", 0),
        ("2d6min2", F(22, 3)),
        ("2d6ma5", F(20, 3)),
        ("floor(1d6/2)", F(3, 2)),
        ("2**3**2 - 2^2", 508),
        ("max(1d20, 1d20)", F(553, 40)),
        ("{1d20,1d20}kh1", F(553, 40)),
        ("(1d20,1d20)kh1", F(553, 40)),
        ("{2d6+2d6}k3", BEST_THREE),
        ("5d10>=8f=1", 1),
        ("5d10cs>=8df=1", 1),
        ("1d6sf<3", F(5, 2)),
        ("3d6ms>10", F(1, 2)),
        ("3d6ms<10", F(-1, 2)),
        ("4d6even", 2),
        ("2d6mt", F(1, 6)),
        ("4d6sa", 14),
        ("6d6u", 21),
        ("1d6!+1>=8", F(1, 6)),
        ("1d20 \u2212 1", F(19, 2)),
    ],
)
def test_one_meaning_needs_no_dialect(text, mean):
    assert parse(text).mean() == mean


def test_order_of_modifiers():
    assert parse("4d4kh2!", "roll20").outcomes()[-1] == 8
    assert parse("4d4kh2!", RDR).outcomes()[-1] == 8
    assert parse("4d4kh2e4", "avrae").outcomes()[-1] > 40
    assert parse("{2d6!}>4", "roll20").mean() == parse("2d6>3!", RDR).mean() == F(6, 5)
    assert parse("1d6!r1", "roll20").mean() == 5  # Extra dice are rerolled too: 4 / (1 - 1/5).


def test_distinct_dice():
    assert parse("2d4u") == Dist([3, 4, 5, 5, 6, 7])
    assert parse("2d2uo") == Dist({2: 1, 3: 6, 4: 1})
    assert parse("2d2u=1") == Dist({3: 3, 4: 1})
    assert parse("10d100ukh1").mean() == F(10 * 101, 11)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("3d6>3", r"(?s)roll20: .*3 or more.*avrae: whether.*rpg-dice-roller: .*over 3.*`dialect`"),
        ("1d6r1", "`dialect`"),
        ("d1!", "never end"),
        ("d2r1r2", "never end"),
        ("7d6u", "never end"),
        ("2d", "number of sides"),
        ("2d0", "at least 1"),
        ("2d6+", "missing"),
        ("(2d6", "not closed"),
        ("2d6 3", "side by side"),
        ("2d6 d8", "write +"),
        ("4d6 drop lowest", "dl1"),
        ("d20 adv", "2d20kh1"),
        ("1.5d6", "whole"),
        ("(0-2)d6", "at least 0"),
        ("1/(1d2-1)", "zero"),
        ("", "missing"),
    ],
)
def test_mistakes_name_their_cause(text, words):
    with pytest.raises(OddsError, match=words):
        parse(text)


@pytest.mark.parametrize(
    ("text", "dialect", "words"),
    [
        ("5d10>=8f1!", "roll20", r"(?s)has no >=\..*Write >,"),
        ("1d6r<=2", "roll20", r"(?s)has no <=\..*Write <,"),
        ("1d20+5>=15", "roll20", "no comparison of totals"),
        ("5d10>=8", "foundry", "5d10cs>=8"),
    ],
)
def test_a_comparison_that_a_dialect_lacks(text, dialect, words):
    with pytest.raises(SourceError, match=words):
        parse(text, dialect)


@pytest.mark.parametrize("typed", ["100", "1.5", "0.00001", "1" * 400 + ".5"], ids=len)
def test_a_number_is_read_back_as_it_was_typed(typed):
    assert interpret(f"d6*{typed}", "roll20").words.endswith(f" times {typed}")


def test_a_rolled_count_is_set_apart_in_words():
    assert interpret("(1d4)d6").words == "(1 die with 4 sides) dice with 6 sides"


def test_a_mistake_is_pointed_at():
    with pytest.raises(SourceError) as caught:
        parse("2d6 + 1d8 ? 2")
    assert caught.value.column == 11


@pytest.mark.parametrize(
    "text",
    [
        "9999999999d6",
        "9^(9^(9^9))",
        "d9999999999",
        "9999999999d6kh3",
        "(" * 5000 + "1" + ")" * 5000,
        "-" * 300 + "d6",
        "1^" * 300 + "d6",
    ],
    ids=lambda text: text[:16],
)
def test_absurd_sizes_are_refused(text):
    with pytest.raises(TooLarge):
        parse(text)


def test_a_long_sum():
    assert parse("+".join(["1"] * 5000) + "+d4").mean() == F(10005, 2)


PIECES = [
    *"0123456789dddd+-*/(){},!<>=%^fkhlrxeup",
    "d6",
    "2d4",
    "kh1",
    "cs>2",
    "min2",
    "floor(",
    "mt",
    "ro",
]


@settings(max_examples=400)
@given(
    st.lists(st.sampled_from(PIECES), max_size=7),
    st.sampled_from(["", "3d4", "{2d3,d4}", "{2d3+d4}"]),
    st.sampled_from([None, *DIALECTS]),
)
def test_any_text_answers_or_is_refused(pieces, start, dialect):
    with limits(seconds=0.2, outcomes=20_000):
        try:
            reading = interpret(start + "".join(pieces), dialect)
        except OddsError as error:
            assert str(error)
        else:
            assert reading.words and sum(reading.dist.weights.values()) == reading.dist.total


def test_a_margin_after_a_group_of_one():
    assert parse("{3d6}kh2ms>4") == d(6).pool(3).highest(2).sum() - 4


@given(
    st.lists(st.sampled_from(["d4", "2d3", "10d2", "3", "0"]), min_size=1, max_size=3), st.data()
)
def test_every_dialect_reads_plain_arithmetic_alike(terms, data):
    text = "".join(data.draw(st.sampled_from("+-*")) + term for term in terms)[1:]
    assert all(parse(text, dialect) == parse(text) for dialect in DIALECTS)


def test_rolls_side_by_side():
    report = dice(["1d6", "2d6kh1"])
    assert "2d6kh1 is 2 dice with 6 sides: keep the highest 1." in report.assumptions
    assert report.tables[1].rows == [["1d6", None, F(55, 216)], ["2d6kh1", F(125, 216), None]]


def test_a_rare_result_never_shows_as_zero():
    assert "1 in 16,777,216" in str(dice(["8d8"]))
    assert dice(["1d20+5>=15"]).figures["chance"] == P(d(20) >= 10)
