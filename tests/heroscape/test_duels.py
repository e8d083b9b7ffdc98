"""Whole duels, against enumeration, closed forms and a simulation."""

from fractions import Fraction
from itertools import product
from math import sqrt
from random import Random

import pytest

from oddsmith import OddsError
from oddsmith.analyses import heroscape
from oddsmith.games.heroscape import NotModelled, Roster, Side, Stack
from oddsmith.games.heroscape.duels import Duel
from oddsmith.games.heroscape.steps import Moment
from oddsmith.numbers import error_of
from tests.heroscape.oracle import hit
from tests.heroscape.simulation import played_as_simulated, simulate

ROSTER = Roster()
FRAIL = "name,life,range,attack,defense,points\nAnn,1,6,3,2,10\nBob,1,1,4,4,10\nCat,1,1,0,1,10"
ANN, BOB = hit(3, 4), hit(4, 2)  # The chance that each one's attack ends the duel.


def wins(*names, **options):
    return heroscape.duel(*names, **options).figures["first_wins"]


def advice(*names, **options):
    return heroscape.duel(*names, **options).only("Best play").tables[0].cells("What to do")


@pytest.mark.parametrize(
    ("first", "second", "without", "initiative", "alternate"),
    [
        ("Knights of Weston", "Sentinels of Jandar", [], 0.457342786469, 0.612426214207),
        ("Major Q9", "Krav Maga Agents", [], 0.92912127279, 0.963841641491),
        ("3x Marro Stingers", "Major Q9", [], 0.563222565035, 0.620690032342),
        ("3x Marro Stingers", "Major Q9", ["Stinger Drain"], 0.50559304366, 0.569634565322),
    ],
)
def test_the_enumerated_duels(first, second, without, initiative, alternate):
    for order, expected in (("initiative", initiative), ("alternate", alternate)):
        chance = wins(first, second, order=order, without=without)
        assert chance == pytest.approx(expected, abs=1e-11)
        assert error_of(chance) < 1e-12


def test_a_duel_of_single_blows_has_a_closed_form():
    neither = (1 - ANN) * (1 - BOB)
    figures = heroscape.duel("Ann", "Bob", cards=FRAIL, order="alternate", exact=True).figures
    assert figures["first_wins"] == ANN / (1 - neither)
    assert figures["mean_turns"] == (2 - ANN) / (1 - neither)
    either_order = (ANN + (1 - BOB) * ANN) / 2 / (1 - neither)
    assert wins("Ann", "Bob", cards=FRAIL, exact=True) == either_order
    free = wins("Ann", "Bob", cards=FRAIL, free_turns=2, exact=True)
    assert 1 - free == (1 - ANN) ** 2 * (1 - either_order)
    high = wins("Ann", "Bob", cards=FRAIL, order="alternate", height="first", exact=True)
    assert high == hit(4, 4) / (1 - (1 - hit(4, 4)) * (1 - hit(4, 3)))


def test_life_in_reserve_changes_no_turn():
    """Every card plays a few turns at random, and each is played in full as well."""
    draw = Random(0)
    foes = [ROSTER.stack(name) for name in ("Krug", "3x Blade Gruts", "Izumi", "2x Fyorlag")]
    for card, foe in product((card for card in ROSTER.cards if card.complete), foes):
        side = Side(Stack(card, 3 if card.rarity == "common" else 1), closing=draw.random() < 0.5)
        duel = Duel(side, Side(foe))
        me, foe = (fighter.start for fighter in duel.fighters)
        for letter in "ABAB":
            turn, reserves = duel.turns[letter], duel.plays[letter]
            moment = turn.begin(me, foe)
            while moment.todo:
                result = turn.play(moment)
                assert reserves.play(moment, Moment) == result, card.name
                roll = draw.choice(list(result.values())) if isinstance(result, dict) else result
                moment = draw.choices(list(roll.weights), list(roll.weights.values()))[0]
            foe, me = moment.me._replace(charging=False), moment.foe
            if not (me.lives and foe.lives):
                break


def test_the_chance_alone_is_that_of_the_whole_answer():
    cards, draw = [card for card in ROSTER.cards if card.complete], Random(0)
    for _ in range(25):
        sides = [Side(Stack(card)) for card in draw.sample(cards, 2)]
        quick, whole = Duel(*sides), Duel(*sides)
        worth = whole.endings.map(lambda end: {0: 2, None: 1, 1: 0}[end.winner]).mean() / 2
        assert abs(quick.score - worth) <= error_of(quick.score - worth) < 1e-30


def test_survivors():
    # Cat cannot attack, so whatever her foe has at the start is what it has left.
    figures = heroscape.duel("Krug", "Cat", cards=FRAIL, first_wounds=3, exact=True).figures
    assert (figures["first_wins"], figures["first_life_if_wins"]) == (1, 5)
    assert figures["second_survivors_if_wins"] is None


@pytest.mark.parametrize("name", ["Q9", "2x Stingers", "Izumi", "Cyprien", "Alastair"])
def test_a_mirror_match_is_exactly_even(name):
    assert wins(name, name) == Fraction(1, 2)
    side = Side(ROSTER.stack(name))
    value = Duel(side, side).score  # The solver itself knows nothing of the symmetry.
    assert abs(Fraction(value) - Fraction(1, 2)) <= error_of(value)


def test_both_sides_can_fall_together():
    figures = heroscape.duel("Deathwalker 7000", "Deathwalker 9000", exact=True).figures
    assert figures["draw"] > 0
    assert figures["first_wins"] + figures["second_wins"] + figures["draw"] == 1


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("Crixus", "Sir Denrick"),
        ("2x Knights of Weston", "Krug"),
        ("Q9", "Krav Maga"),
        ("2x Stingers", "Laglor"),
        ("Zelrig", "3x Roman Legionnaires"),
        ("Nilfheim", "2x Minions of Utgar"),
        ("Cyprien", "2x Anubian Wolves"),
        ("Braxas", "2x Microcorp"),
        ("Tagawa Samurai", "3x Venoc Vipers"),
        ("Fen Hydra", "Mogrimm"),
        ("Feral Troll", "Deathstalkers"),
        ("Kaemon Awa", "2x 4th Mass"),
        ("Grimnak", "2x Warriors of Ashra"),
        ("Retiarius", "Iron Golem"),
    ],
)
def test_a_simulation_agrees(first, second):
    stacks, games = [ROSTER.stack(first), ROSTER.stack(second)], 3000
    duel = Duel(*map(Side, stacks))
    share, turns = simulate(*stacks, duel.distance, games)
    fixed = played_as_simulated(*duel.sides)
    chance = float(fixed.score)
    assert abs(share - chance) < 4 * sqrt(chance * (1 - chance) / games)
    assert turns == pytest.approx(float(fixed.mean_turns), rel=0.05)


def test_every_modelled_card_fights_the_reference_foes():
    foes = [Side(ROSTER.stack(name)) for name in ("Izumi Samurai", "Guilty McCreech", "Theracus")]
    cards = [card for card in ROSTER.cards if card.complete]
    for card in cards:
        for foe in foes:
            duel = Duel(Side(ROSTER.stack(card.name)), foe, order="alternate")
            assert 0 <= duel.chance(0) <= 1, card.name
    assert sum(card.era == "classic" for card in cards) >= 200


def test_best_play_is_no_worse_than_any_fixed_play():
    chances = heroscape.drain("Laglor").figures
    for setting in ("level", "height", "level_su_bak_na", "height_su_bak_na"):
        assert chances[f"{setting}_best"] >= chances[f"{setting}_always"] - 1e-20
        assert chances[f"{setting}_best"] >= chances[f"{setting}_never"] - 1e-20


def test_holding_back():
    # With one life left, an attack into Counter Strike risks the duel; Chilling Touch does not.
    assert wins("Cyprien", "Izumi", hold_back=True) > wins("Cyprien", "Izumi") + 1e-6
    assert any("old back" in words for words in advice("Cyprien", "Izumi", hold_back=True))


def test_best_play_in_words():
    # Nine single dice kill the most dodging figures, and three attacks beat one.
    assert advice("Q9", "Krav Maga") == [
        "Always use Queglix Gun.",
        "With Queglix Gun, always roll 1 die.",
    ]
    # Six dice beat four against one figure; three rolls of four beat one of six against several.
    assert advice("Nilfheim", "Crixus") == ["Always attack normally."]
    assert advice("Nilfheim", "Tarn") == [
        "Attack normally if the foe has 1 figure left; otherwise use Ice Shard Breath."
    ]
    moves = heroscape.duel("Nilfheim", "Tarn", details=True).only("Every best").tables[0]
    assert {row[5] for row in moves.rows if row[2] == "1 figure"} == {"attack normally"}


def test_the_position_is_stated():
    assert "at range, 6 spaces apart, on level" in heroscape.duel("Q9", "Krav").assumptions[0]
    assert (
        "adjacent, with Krug on height"
        in (heroscape.duel("Q9", "Krug", height="second").assumptions[0])
    )


def test_an_unmodelled_power_is_refused_only_where_it_would_act():
    with pytest.raises(NotModelled, match="Rod of Negation"):
        heroscape.duel("Morsbane", "Crixus")
    report = heroscape.duel("Morsbane", "Crixus", without=["rod"])
    assert "Left out on request: Rod of Negation." in report.assumptions
    assert report.figures["first_wins"] == wins("Morsbane", "Crixus", without=["unmodelled"])
    assert 0 < wins("Morsbane", "Blade Gruts") < 1  # It cannot touch a common card.


@pytest.mark.parametrize(
    ("names", "options", "message"),
    [
        (("raelin", "Q9"), {}, r"\(RotV\).*\(SotM\)"),
        (("Krav Magga", "Q9"), {}, "Did you mean Krav Maga Agents"),
        (("omnicrons", "Q9"), {}, "Repulsors; Omnicron Snipers"),
        (("Krug", "Q9"), {"position": "far"}, "must be one of"),
        (("", "Q9"), {}, "no card"),
        (("2x Q9", "Krug"), {}, "only common cards stack"),
        (("0x Stingers", "Krug"), {}, "at least one"),
        (("Krug", "Crixus"), {"distance": 4}, "go on for ever"),
        (("Krug", "Crixus"), {"free_turns": 1}, "`closing`"),
        (("Krug", "Q9"), {"free_turns": 1, "closing": "second"}, "nothing that reaches"),
        (("Krug", "Q9"), {"first_wounds": 8}, "would destroy"),
        (("Krug", "Q9"), {"without": ["Flying"]}, "They have: Wounded Smash"),
        (("Krug", "Q9"), {"order": "random"}, "must be one of"),
        (("Krug", "Q9"), {"caught": 99}, "`caught` must be at most 8"),
    ],
)
def test_bad_input(names, options, message):
    with pytest.raises(OddsError, match=message):
        heroscape.duel(*names, **options)


def test_a_side_that_cannot_reach_has_no_chance_at_all():
    report = heroscape.duel("Q9", "Drake RotV", position="range")
    assert "wins 100% of the time and Sgt. Drake Alexander (RotV) 0%" in report.answer


def test_free_turns_have_advice_of_their_own():
    advice = heroscape.duel("Crixus", "Deadeye", free_turns=2).only("Best play").tables[0]
    assert {words.startswith("In free turns") for words in advice.cells("What to do")} == {
        True,
        False,
    }


def test_a_duel_that_is_all_but_won_is_not_called_certain():
    report = heroscape.duel("Q9", "Krug", free_turns=100)
    assert 0 <= report.figures["second_wins"] < report.figures["first_wins"] <= 1
    assert "more than 99.99%" in str(report)
