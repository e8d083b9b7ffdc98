import math
from collections import Counter
from fractions import Fraction
from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from oddsmith import Deck, OddsError, TooLarge
from oddsmith.analyses.draw import draw


def test_four_copies_in_sixty_as_meijer_publishes():
    assert round(float(draw(7, ["4"], deck=60).figures["chance"]), 4) == 0.3995
    exactly_one = draw(7, ["combo=4"], deck=60, want=["combo=1"]).figures["chance"]
    assert round(float(exactly_one), 5) == 0.33628


def test_no_chance_passes_certainty():
    assert draw(2, ["a=2"], deck=3).figures["chance"] == 1
    assert draw(2, ["a=2"], deck=3, want=["a=2"]).figures["chance"] == Fraction(1, 3)


SPANS = st.tuples(st.integers(0, 2), st.integers(0, 3)).map(sorted)


@given(st.lists(st.integers(0, 2), min_size=3, max_size=3), SPANS, SPANS, st.integers(0, 3))
def test_overlapping_kinds_in_two_hands_against_every_deal(copies, red, big, hand):
    only_red, only_big, both = copies
    cards = ["r"] * only_red + ["b"] * only_big + ["rb"] * both
    cards += [""] * (7 - len(cards))

    def meets(places):
        reds, bigs = (sum(kind in cards[place] for place in places) for kind in "rb")
        return red[0] <= reds <= red[1] and big[0] <= bigs <= big[1]

    deals = [
        (meets(mine), meets(yours))
        for mine in combinations(range(7), hand)
        for yours in combinations(set(range(7)) - set(mine), hand)
    ]
    figures = draw(
        hand,
        [f"red={only_red + both}", f"big={only_big + both}", f"red+big={both}"],
        deck=7,
        want=[f"red={red[0]}-{red[1]}", f"big={big[0]}-{big[1]}"],
        hands=2,
    ).figures
    assert figures == {
        "chance": Fraction(sum(mine for mine, _ in deals), len(deals)),
        "any_hand": Fraction(sum(map(any, deals)), len(deals)),
        "every_hand": Fraction(sum(map(all, deals)), len(deals)),
    }


@pytest.mark.parametrize(("hand", "hands"), [(2, 3), (1, 4), (2, 4), (3, 2)])
def test_many_hands_with_overlapping_wants(hand, hands):
    def meets(held):
        return any("r" in card for card in held) and sum("b" in card for card in held) <= 1

    pile = Deck({"r": 2, "b": 2, "rb": 2, "": 2})
    meeting = pile.deal(*[hand] * hands).map(lambda *dealt: sum(map(meets, dealt)))
    cards = ["red=4", "big=4", "red+big=2"]
    figures = draw(hand, cards, deck=8, want=["red", "big=0-1"], hands=hands).figures
    assert (figures["any_hand"], figures["every_hand"]) == (1 - meeting[0], meeting[hands])


def test_an_ace_for_each_bridge_player():
    assert draw(13, hands=4).figures["every_hand"] == Fraction(13**4, math.comb(52, 4))


@pytest.mark.parametrize(
    ("want", "counts"),
    [
        ("Aces", [1, 2, 3, 4]),
        ("ace=2+", [2, 3, 4]),
        ("ace > 2", [3, 4]),
        ("ace<=1", [0, 1]),
        ("ace<1", [0]),
        ("ace=1..2", [1, 2]),
    ],
)
def test_ways_to_write_a_want(want, counts):
    ways = sum(math.comb(4, count) * math.comb(48, 5 - count) for count in counts)
    assert draw(5, want=[want]).figures["chance"] == Fraction(ways, math.comb(52, 5))


def test_cards_needed():
    expected = next(n for n in range(61) if 10 * math.comb(56, n) <= math.comb(60, n))
    assert draw(7, ["4"], deck=60, confidence="90%").figures["cards_needed"] == expected


def test_cards_needed_when_more_cards_can_hurt():
    expected = next(n for n in range(1, 52) if 10 * math.comb(48, n - 1) >= math.comb(52, n))
    assert draw(want=["ace=1"], confidence="40%").figures["cards_needed"] == expected


def test_poker_hands_by_their_sets():
    rows = draw(5, measure="sets").tables[0].rows
    ways = {sets: chance * math.comb(52, 5) for sets, chance, *_ in rows}
    assert [ways[sets] for sets in [(4, 1), (3, 2), (3, 1, 1), (2, 2, 1), (2, 1, 1, 1)]] == [
        624,
        3744,
        54912,
        123552,
        1098240,
    ]


@pytest.mark.parametrize(
    ("measure", "rule"),
    [
        ("sum", sum),
        ("highest", max),
        ("lowest", min),
        ("largest-set", lambda kept: max(Counter(kept).values())),
    ],
)
def test_measures_of_the_kept_cards(measure, rule):
    values = [rule(sorted(hand)[1:]) for hand in combinations([1, 2, 3, 4] * 2, 4)]
    mean = draw(4, ["1..4=2"], measure=measure, keep=3).figures["mean"]
    assert mean == Fraction(sum(values), len(values))


@pytest.mark.parametrize(
    ("hand", "cards", "options", "message"),
    [
        (53, None, {}, "cannot draw 53 cards from a deck of 52"),
        (7, ["lands=4"], {}, "`deck`"),
        (7, ["lands=70"], {"deck": 60}, "holds only 60"),
        (7, ["lands"], {}, "lands=24"),
        (1, ["a=1", "A=2"], {}, "listed twice"),
        (1, ["a=1", "a+b=2"], {}, "overlap"),
        (5, None, {"want": ["pear"]}, "no 'pear'"),
        (5, None, {"want": ["ace=3-1"]}, "No hand can meet"),
        (5, None, {"want": ["ace=5"], "confidence": "10%"}, "No size of hand"),
        (1, ["a=2"], {"measure": "sum"}, "one value"),
    ],
)
def test_bad_input(hand, cards, options, message):
    with pytest.raises(OddsError, match=message):
        draw(hand, cards, **options)


@pytest.mark.parametrize(("hand", "cards"), [(5, "1..999999999=4"), (10**9, "a=9000000000")])
def test_floods_are_refused(hand, cards):
    with pytest.raises(TooLarge):
        draw(hand, [cards])


@pytest.mark.parametrize(
    "name",
    [
        "Strike+",
        "Strike++",
        "Strike+1",
        "Strike +1",
        "+2 Mace",
        "+1/+1 counter",
        "Circle of Protection: Red",
        "Area: 51",
        "Strike, the Bold",
        "Fire // Ice",
        "Or",
        "10,000 Years",
    ],
)
def test_signs_inside_a_name(name):
    def chance(*want):
        return draw(1, ["Strike=4", f"{name}=1", "Defend=5"], want=want).figures["chance"]

    assert chance("Strike") == Fraction(4, 10)
    assert chance(name) == chance(f"{name}>=1") == chance(f"{name}=1") == Fraction(1, 10)
    assert draw(2, ["Strike=4", f"{name}=1"]).figures["chance"] == Fraction(4, 10)
    assert chance("Defend=0", name) == Fraction(1, 10)


@pytest.mark.parametrize(
    ("want", "words"),
    [("ace=2", "2 aces"), ("ace=1", "1 ace"), ("red=0-2", "2 red cards"), ("ace=0", "no ace")],
)
def test_several_cards_are_plural(want, words):
    assert f"{words} with" in draw(5, want=[want]).answer


def test_a_want_that_no_card_can_meet():
    cards = ["bolt=4, twin=4"]
    for want in ("bolt+twin", "bolt + twin=0"):
        with pytest.raises(OddsError, match=r"both of them.*26.53%.*bolt, twin.*either"):
            draw(10, cards, deck=60, want=[want])
    missing = Fraction(2 * math.comb(56, 10) - math.comb(52, 10), math.comb(60, 10))
    assert draw(10, cards, deck=60, want=["bolt,twin"]).figures["chance"] == 1 - missing


@pytest.mark.parametrize(
    ("hand", "want", "reason"),
    [
        (7, ["ace=5"], "the deck has only 4 ace"),
        (2, ["ace=3"], "too small"),
        (50, ["ace=0"], "too few other cards"),
        (5, ["ace=0", "ace"], "all at once"),
    ],
)
def test_no_chance_comes_with_its_reason(hand, want, reason):
    assert reason in draw(hand, want=want).answer


def test_kinds_with_no_comma_between_are_not_one_name():
    with pytest.raises(OddsError, match="comma"):
        draw(1, ["bolt=4 twin=4"])


def test_no_line_is_drawn_across_hands_that_were_left_out():
    assert draw(20, ["a=4"], deck=60).charts[-1].table.cells(0) == [*range(1, 41)]
    assert draw(100, ["a=4"], deck=600).charts[-1].kind == "bars"


def test_an_or_in_a_name_does_not_hide_why_a_want_is_impossible():
    report = draw(7, ["Fact or Fiction=4"], deck=60, want=["Fact or Fiction=5"])
    assert "as the deck has only 4 fact or fiction" in report.answer
