"""Sides out of range, tiles that a figure lays, and powers that meet, against closed forms."""

from fractions import Fraction as F

import pytest

from oddsmith import OddsError, P
from oddsmith.analyses import heroscape
from oddsmith.games.heroscape import NotModelled, Roster, Side
from oddsmith.games.heroscape.standoffs import Stalemate
from tests.heroscape.oracle import HALF, damage, hit, roll
from tests.heroscape.test_mechanics import dealt, side, taken

CARDS = """name,life,range,attack,defense,points,size,powers
Ann,1,7,3,2,10,medium,
Claw,1,1,3,3,10,medium,Cyberclaw
Blink,1,1,3,3,10,medium,Kieru 14
Big Blink,1,1,3,3,10,large,Kieru 14
Tide,1,1,3,4,10,medium,Create Water; Aegis of the River; Twister Special Attack
Smoke,1,7,3,3,10,medium,Nanite Smoke Grenade
Blend,1,7,3,3,10,medium,Blend Into Shadow
Bear,1,1,3,4,10,large,Reload
"""


def wins(*names, **options):
    report = heroscape.duel(*names, cards=CARDS, order="alternate", exact=True, **options)
    return report.figures["first_wins"]


def race(mine, theirs):
    """The chance to land the first blow, going first."""
    return mine / (1 - (1 - mine) * (1 - theirs))


@pytest.mark.parametrize(
    ("first", "second", "options"),
    [
        ("3x Marro Stingers", "Q9", {"distance": 9}),
        ("Alastair", "Krug", {"distance": 3}),
        ("Anubian Wolves", "Hawthorne", {"distance": 3}),
        ("Marro Stingers", "Drake RotV", {"distance": 3}),
        ("Geistfire", "Krug", {"distance": 3}),
        ("Wolves of Badru", "Crixus", {"distance": 3}),
        ("Krav Maga", "Gurei-Oni", {"distance": 3, "hold_back": True}),
    ],
)
def test_no_side_has_to_lose_to_end_a_duel(first, second, options):
    for names in ((first, second), (second, first)):
        with pytest.raises(Stalemate, match="could go on for ever"):
            heroscape.duel(*names, **options)


@pytest.mark.parametrize(
    ("name", "power"), [("3x Stingers", "Stinger Drain"), ("Alastair", "Overextend Attack")]
)
def test_a_side_out_of_range_does_itself_no_harm(name, power):
    report = heroscape.duel(name, "Q9", distance=6)
    assert "is out of range at 6 spaces" in report.answer
    assert report.figures["first_wins"] == 0
    assert any(f"never uses {power}" in line for line in report.assumptions)
    assert power not in str(report.only("Best play").tables[0].rows)


def test_a_side_that_cannot_be_harmed_takes_no_risk():
    figures = heroscape.duel("2x Stingers", "Crixus", distance=3, exact=True).figures
    assert (figures["first_wins"], figures["first_survivors_if_wins"]) == (1, 6)


def test_reload_needs_a_turn_without_moving():
    assert wins("Bear", "Ann", position="range") == race(hit(3, 2), hit(3, 4))
    late = 1 - race(hit(3, 4), hit(3, 2))
    assert wins("Bear", "Ann", position="range", closing="first") == late


def test_water_comes_after_the_first_turn():
    assert wins("Tide", "Ann", distance=5) == 1 - race(hit(3, 5), hit(4, 2))
    later = 1 - race(hit(3, 5), hit(4, 2))
    assert wins("Tide", "Ann") == hit(3, 2) + (1 - hit(3, 2)) * later
    assert wins("Tide", "Ann", without=["Create Water"]) == race(hit(3, 2), hit(3, 4))


@pytest.mark.parametrize("name", ["Smoke", "Blend"])
def test_shadow_guards_from_afar_after_the_first_turn(name):
    shaded = race(hit(3, 2), hit(3, 4))
    assert wins("Ann", name) == hit(3, 3) + (1 - hit(3, 3)) * (1 - shaded)
    assert wins(name, "Ann", distance=1) == race(hit(3, 2), hit(3, 3))


def test_shadow_ambush():
    assert dealt(side("Mika", closing=True), "Post").mean() == damage(7, 3)
    assert dealt("Mika", "Post").mean() == damage(4, 3)


def test_a_held_figure_cannot_move_to_safety():
    assert wins("Claw", "Blink") == race(hit(3, 3), hit(3, 3))
    saved = race(hit(3, 3) * F(13, 20), hit(3, 3))
    assert wins("Claw", "Big Blink") == wins("Claw", "Blink", without=["Cyberclaw"]) == saved


def test_a_power_that_is_left_out_gives_no_immunity():
    guards = side("Obsidian Guards", without=frozenset(["Lava Resistant"]))
    assert dealt("Fire Elemental", guards)[0] == F(13, 20) ** 3 * (1 - hit(4, 4))


def test_a_disguise_is_tried_once_a_turn():
    jaye = side("Lady Jaye")
    unhurt = roll(3, jaye.stack.card.defense)[0] ** 4
    assert dealt("Mob", jaye)[0] == F(7, 20) + F(13, 20) * unhurt


@pytest.mark.parametrize(
    ("name", "power", "foe", "words"),
    [
        ("Obsidian Guards", "Lava Resistant", "Fire Elemental", "foe's Searing Intensity"),
        ("Nilfheim", "Flying", "Air Elemental", "foe's Air Mastery"),
        ("Nilfheim", "Flying", "Krug", "idle"),
    ],
)
def test_a_power_that_the_foe_tests_for_is_in_play(name, power, foe, words):
    rows = heroscape.duel(name, foe).only("Powers").tables[0].rows
    assert words in next(row[2] for row in rows if row[:2] in ([name, power], (name, power)))


def test_one_twister_needs_water():
    report = heroscape.attack("Ewashia", "Krug", using="Twister")
    assert any("needs Create Water first" in line for line in report.assumptions)
    for question in (heroscape.attack, heroscape.duel):
        with pytest.raises(OddsError, match="range"):
            question("Ewashia", "Krug", distance=3, without=["Create Water"])


def test_a_hammer_blow_needs_a_normal_attack():
    cards = "name,life,range,attack,defense,points,powers\n"
    cards += "Smith,9,1,1,0,10,Vydar's Hammer; Sonic Blast Special Attack"
    smith = Side(Roster(cards).stack("Smith"))
    assert dealt(smith, "Mob", "Normal")[2] == hit(1, 3)
    assert dealt(smith, "Mob", "Sonic").mean() == 2 * hit(2, 3)


def test_ninjutsu_reaches_two_spaces():
    with pytest.raises(NotModelled, match="Ninjutsu"):
        heroscape.duel("Shiori (AoA)", "Syvarris", distance=2)
    assert heroscape.duel("Shiori (AoA)", "Syvarris", distance=3).figures["first_wins"] == 0


def test_small_print():
    assert dealt("Deadeye", "Post", "Ullar").mean() == HALF
    assert taken("Geistfire", "Drake RotV", distance=3).mean() == 0
    pod = side("COBRA Flight Pod")
    assert P(taken(pod, "Post", "Air") > 0) == hit(3, pod.stack.card.defense)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"hold_back": True}, "Holding back changes nothing"),
        ({"caught": 3}, "caught changes nothing"),
        ({"closing": "first"}, "Closing in changes nothing"),
        ({"details": True}, "no moves to list"),
        ({"repriced": True}, "Points do not change"),
    ],
)
def test_an_option_that_changes_nothing_says_why(options, words):
    report = heroscape.duel("Krug", "Crixus", **options)
    assert any(words in line for line in report.assumptions)
