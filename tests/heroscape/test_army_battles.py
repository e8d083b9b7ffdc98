"""Army against army, held to lone duels and to an enumeration that shares no code with it."""

from functools import cache
from itertools import product
from math import comb

import pytest

from oddsmith import OddsError, TooLarge
from oddsmith.analyses.heroscape import duel
from oddsmith.analyses.heroscape.battles import stacks_named
from oddsmith.games.heroscape import Roster, Side
from oddsmith.games.heroscape.army_battles import ArmyBattle
from oddsmith.games.heroscape.army_powers import BONDS, bonds, is_played
from oddsmith.games.heroscape.army_turns import Army, ArmyTurns, Moment, Move
from oddsmith.games.heroscape.duels import Duel

ROSTER = Roster()
PLAYED = [card.name for card in ROSTER.cards if all(map(is_played, card.powers))]


def army(*names):
    return Army([ROSTER.stack(name) for name in names])


def assert_as_lone_duel(first, second, order):
    lone = Duel(Side(ROSTER.stack(first)), Side(ROSTER.stack(second)), order=order)
    battle = ArmyBattle(army(first), army(second), order)
    assert float(battle.solution.value) == pytest.approx(float(lone.score), abs=1e-11)


@pytest.mark.parametrize("name", PLAYED)
def test_each_lone_card_fights_as_in_its_duel(name):
    assert_as_lone_duel(name, "Syvarris", "alternate")
    assert_as_lone_duel("Izumi Samurai", name, "alternate")


@pytest.mark.parametrize("pair", [("2x stingers", "q9"), ("grimnak", "2x venoc vipers")])
def test_lone_cards_with_initiative(pair):
    assert_as_lone_duel(*pair, "initiative")


CARDS = """name,figures,life,range,attack,defense,points,kind,species,classes,powers
Pikes,2,1,1,2,1,40,squad,human,guard,Human Champion Bonding
Captain,1,2,1,2,2,40,hero,human,champion,Defensive Aura
Brute,1,2,1,3,2,50,hero,orc,brute,Double Attack
Imp,1,1,1,4,1,20,hero,orc,imp,
"""
ATTACK, DEFENSE, START = (2, 2, 3, 4), (1, 2, 2, 1), (2, 2, 2, 1)
PIKES, CAPTAIN, BRUTE, IMP = range(4)


@cache
def wounds(attack, defense):
    return [
        (
            max(0, a - d),
            comb(attack, a) / 2**attack * comb(defense, d) * 2 ** (defense - d) / 3**defense,
        )
        for a, d in product(range(attack + 1), range(defense + 1))
    ]


def enumerated(rounds, screened, bonding):
    """The chance of Pikes and Captain at each set of lives, looking 40 rounds ahead."""

    @cache
    def value(lives, turns, attacks, depth):
        if not any(lives[:2]) or not any(lives[2:]):
            return float(any(lives[:2]))
        if attacks:
            first = attacks[0] < BRUTE
            foes = [foe for foe in ((BRUTE, IMP) if first else (PIKES, CAPTAIN)) if lives[foe]]
            results = []
            for foe in [foe for foe in foes if foe != screened] or foes:
                aura = 2 * (foe == PIKES and lives[CAPTAIN] > 0)
                total = 0
                for hurt, chance in wounds(ATTACK[attacks[0]], DEFENSE[foe] + aura):
                    after = list(lives)
                    after[foe] = max(0, lives[foe] - (min(hurt, 1) if foe == PIKES else hurt))
                    total += chance * value(tuple(after), turns, attacks[1:], depth)
                results.append(total)
            return max(results) if first else min(results)
        if not turns:
            return depth and sum(value(lives, each, (), depth - 1) for each in rounds) / len(rounds)
        pikes, captain = (PIKES,) * lives[PIKES], (CAPTAIN,) * bool(lives[CAPTAIN])
        plans = [pikes, captain, (captain + pikes) * bonding]
        if turns[0] == "B":
            plans = [(BRUTE, BRUTE) * bool(lives[BRUTE]), (IMP,) * lives[IMP]]
        results = [value(lives, turns[1:], plan, depth) for plan in plans if plan]
        return max(results) if turns[0] == "A" else min(results)

    for depth in range(40):  # Shallow first, which keeps the recursion short.
        for lives in product(*(range(life + 1) for life in START)):
            value(lives, "", (), depth)
    return lambda lives: value(lives, "", (), 40)


@pytest.mark.parametrize(
    ("order", "screened", "bonding"),
    [("initiative", None, True), ("alternate", CAPTAIN, True), ("alternate", IMP, False)],
)
def test_against_enumeration(order, screened, bonding):
    chance = enumerated(["AB"] if order == "alternate" else ["ABABAB", "BABABA"], screened, bonding)
    figures = duel(
        "Pikes + Captain",
        "Brute + Imp",
        order=order,
        screened={CAPTAIN: ["Captain"], IMP: ["Imp"]}.get(screened),
        without=None if bonding else ["Human Champion Bonding"],
        cards=CARDS,
    ).figures
    expected = {
        "first_wins": chance(START),
        "second_wins": 1 - chance(START),
        "first_card_2_adds": chance(START) - chance((2, 0, 2, 1)),
        "second_card_1_adds": chance((2, 2, 0, 1)) - chance(START),
    }
    assert {name: float(figures[name]) for name in expected} == pytest.approx(expected, abs=1e-8)


def test_chomp_takes_one_target_a_turn():
    first, second = army("grimnak"), army("krav", "syvarris")
    turns = ArmyTurns(first, second)
    begun = turns.options(Moment(0, first.start, second.start))[Move(0)]
    assert [step.do for step in begun.todo] == ["roll", "attack"]
    assert {Move(0, "Chomp"), Move(1, "Chomp")} <= set(turns.options(begun))


@pytest.mark.parametrize("power", BONDS)
def test_each_bond_has_a_squad_and_a_hero(power):
    assert any(power in [each.name for each in card.powers] for card in ROSTER.cards)
    assert any(card.kind == "hero" and card.has(BONDS[power]) for card in ROSTER.cards)


@pytest.mark.parametrize(
    ("first", "options", "message"),
    [
        ("finn + krav", {}, "Warrior's Attack Spirit 1"),
        ("krav + krav", {}, "twice"),
        ("2x krav + isamu", {}, "only common cards stack"),
        ("krav + ", {}, "a card on each side"),
        ("krav + isamu", {"height": "first"}, "height"),
        ("krav + isamu", {"first_wounds": 1}, "first.wounds"),
        ("krav + isamu", {"screened": ["krav", "isamu"]}, "no card left"),
        ("krav + isamu", {"screened": ["syvarris"]}, "can be screened"),
        ("krav", {"screened": ["krav"]}, "no friend"),
    ],
)
def test_refusals(first, options, message):
    with pytest.raises(OddsError, match=message):
        duel(first, "syvarris", **options)


def test_a_power_that_is_left_out_is_named():
    report = duel("finn + isamu", "syvarris", without=["unmodelled"])
    assert "Left out on request: Warrior's Attack Spirit 1." in report.to_text()


def test_whole_armies_are_refused_before_the_work():
    with pytest.raises(TooLarge, match="This battle needs about"):
        duel("3x stingers + q9 + raelin rotv", "q10 + krav + 2x knights of weston")


def test_sacred_band_bonds_only_with_einar():
    band, marcus, marro = map(ROSTER.card, ["sacred band", "marcus", "ne-gok-sa"])
    assert bonds(band, marcus, frozenset())
    assert not bonds(band, marro, frozenset())


def test_stinger_drain_pays_against_q9_with_raelin():
    battle = ArmyBattle(army("3x stingers"), army("q9", "raelin rotv"))
    game, drain, skip = battle.solution, Move(None, "Stinger Drain"), Move(None)
    offers = [state for state in game.states if drain in game.options(state)]
    never, always = (game.following(dict.fromkeys(offers, move)).value for move in (skip, drain))
    assert never < always < game.value


def test_a_battle_near_the_limit_is_refused_before_the_work():
    first, second = army("stingers", "raelin rotv", "isamu"), army("q9", "krav", "izumi")
    with pytest.raises(TooLarge, match="This battle needs about"):
        ArmyBattle(first, second)


@pytest.mark.parametrize(
    ("typed", "names"),
    [
        ("Cat + Dog", ["Cat + Dog"]),
        ("cat+dog", ["Cat + Dog"]),
        ("Imp + Cat + Dog + Ogre+", ["Imp", "Cat + Dog", "Ogre+"]),
        ("Ogre+ + Imp", ["Ogre+", "Imp"]),
    ],
)
def test_a_plus_in_a_name_does_not_split_the_card(typed, names):
    roster = Roster(
        CARDS + "Cat + Dog,1,1,1,1,1,9,hero,orc,imp,\nOgre+,1,1,1,1,1,9,hero,orc,imp,\n"
    )
    assert [stack.card.name for stack in stacks_named(roster, typed)] == names


@pytest.mark.parametrize(
    ("name", "power"),
    [
        ("Dünd", "Crippling Gaze 15"),
        ("Eel & F", "Out of Control"),
        ("Eel & F", "Mobile Gunner Special Attack"),
        ("Grave Grim", "Harrowing Presence"),
        ("Dreadnoughts of Caraway", "Mortal Blow"),
        ("Shiori", "Concentrated Will"),
    ],
)
def test_rare_mechanics_are_refused_by_name(name, power):
    with pytest.raises(OddsError, match=f"cannot play .*{power}"):
        duel(f"{name} + isamu", "syvarris")


def test_the_manual_counts_the_cards_that_armies_play():
    assert (len(PLAYED), len(ROSTER.cards)) == (101, 333)
