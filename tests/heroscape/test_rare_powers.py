"""The mechanics that only a card or two use, against odds worked out from the rules."""

from fractions import Fraction as F
from math import comb

import pytest

from oddsmith import Dist, P
from oddsmith.analyses import heroscape
from oddsmith.games.heroscape.cards.official import official_powers
from oddsmith.games.heroscape.d20 import rows_of
from oddsmith.games.heroscape.fighters import face_off
from oddsmith.games.heroscape.turns import HOLD, Turn
from tests.heroscape.oracle import HALF, THIRD, damage, hit
from tests.heroscape.test_mechanics import dealt, side, taken


def exactly(count, dice, chance):
    return comb(dice, count) * chance**count * (1 - chance) ** (dice - count)


@pytest.mark.parametrize(
    ("me", "foe", "picks", "options", "expected"),
    [
        ("Greatbow", "Wall", [], {"distance": 3}, 2 * 3 * HALF),
        ("Greatbow", "Wall", [], {"distance": 4}, 2 * 4 * HALF),
        ("Greatbow", "Wall", [], {"distance": 7}, 2 * 5 * HALF),
        ("Snake Eyes", "Post", [], {}, damage(6, 3)),
        ("Snake Eyes", "Mob", [], {}, hit(4, 3)),
        ("Snake Eyes", "Mob", [], {"caught": 1}, hit(6, 3)),
        ("Souta", "Post", [], {}, damage(2, 2)),
        ("Souta", "Mob", [], {}, hit(2, 3)),
        ("Thormun", "Mob", [], {}, hit(3, 3) + hit(5, 3)),
        ("Thormun", "Post", [], {"distance": 2}, damage(3, 3)),
        ("Destro", "Post", [], {}, damage(4, 3) + damage(2, 3)),
        (side("Sonlen (AoA)", closing=True), "Mob", [], {}, hit(5, 3) + hit(4, 3)),
        ("Xenithrax the", "Mob", ["Erupt"], {"caught": 4}, sum(hit(n, 3) for n in (4, 3, 2, 1))),
        ("Q11", "Mob", [], {"distance": 3}, hit(4, 3) + hit(3, 3) + hit(2, 3)),
        ("Q11", "Mob", [], {"distance": 5}, hit(3, 3) + hit(2, 3)),
        ("Q11", "Post", [], {"distance": 7}, damage(2, 3)),
        ("Irene", "Post", ["Over"], {}, damage(3, 3) + damage(4, 3)),
        ("Haluchott", "Post", ["Staff"], {}, damage(3, 3) + damage(2, 3)),
        ("Haluchott", "Post", [], {"distance": 6}, damage(2, 3)),
        ("Eel & F", "Post", [], {}, damage(5, 3) + damage(4, 3)),
        (side("Eel & F", wounds=4), "Mob", [], {}, 4 * hit(5, 3)),
        (side("Eel & F", wounds=4), "Post", [], {"distance": 2}, 0),
        ("Siege", "Mob", ["Use"], {}, 4 * hit(3, 3)),
        ("Siege", "Mob", ["Skip"], {}, hit(5, 3)),
        (side("Evar", wounds=2), "Wall", [], {}, 2 * 4 * HALF),
        ("Scavorith", "Wall", ["Use", "Double"], {"repeats": 1}, (3 + 3 + 5) * HALF),
        ("Frizzt", "Wall", ["Use"], {"distance": 2, "repeats": 1}, 2 * 2 * HALF),
        ("Frizzt", side("Post", height=2), ["RA", "Skip"], {}, damage(2, 3)),
        ("Master of the Hunt", "Mob", [], {"distance": 7}, F(5, 20) * hit(4, 3)),
        ("Archer", "Kita", [], {"distance": 3}, 0),
        ("Ranoc", "Post", [], {}, 3 * (HALF * F(4, 9) + F(1, 4) * (2 - THIRD))),
    ],
)
def test_mean_wounds(me, foe, picks, options, expected):
    assert dealt(me, foe, *picks, **options).mean() == expected


def test_swordcatcher_takes_a_die_from_a_lone_attacker():
    defense = side("Souta").stack.card.defense
    assert dealt("Post", "Souta").mean() == damage(2, defense)


def test_a_tie_wounds_both_in_a_headbutt():
    tie = sum(exactly(n, 2, HALF) * exactly(n, 3, THIRD) for n in range(3))
    assert taken("Ramosaur", "Post").mean() == tie
    assert dealt("Ramosaur", "Post").mean() == damage(2, 3) + tie


def test_quickdraw_ends_one_attack_of_several():
    assert taken("Bowmen", "Blink", distance=5)[3] == F(14, 20) ** 3
    assert P(dealt("Archer", "Blink", distance=5) > 0) == F(6, 20) * hit(
        3, side("Blink").stack.card.defense
    )
    assert taken("Archer", "Blink").mean() == 0


def test_a_crash_landing_costs_a_wound():
    nesbitt = side("Nesbitt", closing=True)
    assert dealt(nesbitt, "Mob", "Crash").mean() == 4 * hit(5, 3)
    assert taken(nesbitt, "Mob", "Crash").mean() == 1


def test_the_forge_is_fed_by_a_foe_that_destroys_itself():
    forge = side("Hellforge", wounds=1)
    assert dealt("Marro Stingers", forge, "Use")[-1] == F(4, 20) * F(6, 20)


def test_an_unyielding_card_cannot_be_captured():
    assert dealt("Ne-Gok-Sa", "Raelin (BT)")[6] == 0
    assert dealt("Ne-Gok-Sa", side("Raelin (BT)", without={"Unyielding"}))[6] == F(1, 20)


def test_concentrated_will_comes_in_the_third_turn_of_each_round():
    shiori, wall = face_off(side("Shiori"), side("Wall"), 1)
    rules, me, means = Turn(shiori), shiori.start, []
    for _ in range(3):
        ends = rules.play(rules.begin(me, wall.start))
        if isinstance(ends, dict):
            ends = ends["Normal attack"]
        (moment, *_) = ends.weights
        if moment.todo:
            ends = rules.play(moment)["Normal attack"]
        means.append(ends.map(lambda end: 60 - end.foe.lives[0]).mean())
        me = next(iter(ends.weights)).me
    assert means == [3 * HALF, 3 * HALF, 4 * HALF]


@pytest.mark.parametrize("name", ["Haluchott", "Siege", "Scavorith", "Eel & F", "Blink"])
def test_the_report_gives_a_whole_duel(name):
    figures = heroscape.duel(name, "Izumi", hold_back=True, details=True).figures
    assert 0 < figures["first_wins"] < 1


def test_thorns_take_a_die_from_each_figure_that_they_stop():
    defense = side("Girushia").stack.card.defense
    each = F(9, 20) * damage(3, defense) + F(8, 20) * damage(2, defense)
    assert dealt(side("Frail", closing=True), "Girushia").mean() == each
    assert dealt(side("Ox", closing=True), "Girushia").mean() == damage(3, defense)
    misses = 1 - F(9, 20) * hit(3, defense) - F(8, 20) * hit(2, defense)
    assert dealt(side("Mob", closing=True), "Girushia")[0] == misses**4


def test_only_the_first_kill_heals():
    healed = taken(side("Nuckelavee", wounds=2), "Mob", "Wither")
    spared = sum(
        exactly(skulls, 4, HALF) * sum(exactly(n, 3, THIRD) for n in range(skulls, 4)) ** 2
        for skulls in range(5)
    )
    assert dict(healed.items()) == {0: spared, -1: 1 - spared}


def test_powder_gives_three_shots_and_one_a_round():
    def wins(rounds):
        """Against a sure killer of one life a turn, who needs so many rounds."""
        cards = f"""
            [[cards]]
            name = "Gunner"
            life = {3 * rounds}
            range = 1
            attack = 1
            defense = 0
            points = 10
            powers = ["Black Powder Pistol"]
            [[cards]]
            name = "Clock"
            life = 1
            range = 1
            attack = 0
            defense = 0
            points = 10
            powers = ["Tick"]
            [powers]
            Tick = {{ mechanic = "roll", timing = "before", rows = [{{ wounds = 1 }}] }}
        """
        report = heroscape.duel("Gunner", "Clock", distance=5, cards=cards)
        return report.figures["first_wins"]

    assert [wins(n) for n in (1, 2, 5)] == pytest.approx([1 / 2, 3 / 4, 7 / 8])


def test_each_power_that_is_not_modelled_says_what_it_needs():
    assert all(power.modelled or power.needs for power in official_powers().values())
    assert "needs a board" in str(heroscape.cards(["Kha-Re-Ga"]))


def test_harrowing_presence_lowers_each_d20_and_nothing_else():
    assert taken("Marro Stingers", "Grave Grim", "Use")[1] == F(7, 20)
    assert dealt("Grave Grim", "Isamu")[1] == F(11, 20) * hit(4, side("Isamu").stack.card.defense)
    assert taken(side("Feral Troll", wounds=2), "Grave Grim", distance=3).mean() == -1


def test_a_stunned_card_loses_the_rest_of_the_round():
    cards = """
        [[cards]]
        name = "Gazer"
        life = 1
        range = 1
        attack = 0
        defense = 0
        points = 10
        powers = ["Crippling Gaze 15", "Tick"]
        [[cards]]
        name = "Clock"
        life = 4
        range = 1
        attack = 0
        defense = 0
        points = 10
        powers = ["Tick"]
        [powers]
        Tick = { mechanic = "roll", timing = "after", rows = [{ wounds = 1 }] }
    """
    # One gaze wins three turns, and the fourth comes before the foe's first of the next round.
    report = heroscape.duel("Gazer", "Clock", order="alternate", cards=cards)
    assert report.figures["first_wins"] == pytest.approx(6 / 20)
    cards = cards.replace("life = 4", "life = 5")
    report = heroscape.duel("Gazer", "Clock", order="alternate", cards=cards)
    assert report.figures["first_wins"] == pytest.approx((6 / 20) ** 2)


@pytest.mark.parametrize("bonus", [-3, 0, 2])
def test_no_bonus_changes_a_table_that_stands_for_a_combat_die(bonus):
    def chance(power):
        (table,) = official_powers()[power].effects
        return rows_of(table, bonus).map(lambda row: row.wounds)[1]

    assert chance("Mortal Blow") == HALF
    assert chance("Poison Weapons") == F(9 + bonus, 20)


@pytest.mark.parametrize(("wounds", "may_hold"), [(3, True), (4, False)])
def test_a_figure_that_must_attack_cannot_hold_back(wounds, may_hold):
    eel, samurai = face_off(side("Eel & F", wounds=wounds), side("Izumi Samurai"), 1)
    rules = Turn(eel, may_hold=True)

    def offers_hold(moment):
        if not moment.todo:
            return False
        played = rules.play(moment)
        return HOLD in played if isinstance(played, dict) else played.map(offers_hold)

    assert P(Dist([rules.begin(eel.start, samurai.start)]).map(offers_hold)) == may_hold
