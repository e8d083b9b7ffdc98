"""Army against army, held to lone duels and to an enumeration that shares no code with it."""

import random
from functools import cache
from itertools import product
from math import comb, sqrt

import pytest

from oddsmith import OddsError, TooLarge, limits
from oddsmith.analyses.heroscape import duel
from oddsmith.analyses.heroscape.battle_advice import advise_armies
from oddsmith.analyses.heroscape.battles import stacks_named
from oddsmith.analyses.heroscape.rules_of_thumb import Case, Fact, rule_of_thumb
from oddsmith.games.heroscape import Roster, Side
from oddsmith.games.heroscape.armies.battles import ArmyBattle
from oddsmith.games.heroscape.armies.friends import Army
from oddsmith.games.heroscape.armies.pairs import Pairs
from oddsmith.games.heroscape.armies.turns import PASS
from oddsmith.games.heroscape.duels import Duel
from oddsmith.solver import Skirmish

ROSTER = Roster()


def army(*names, **more):
    return Army([ROSTER.stack(name) for name in names], **more)


NAMES = random.Random(15).sample([card.name for card in ROSTER.cards], len(ROSTER.cards))
PLAYED = [
    (first, second)
    for first, second in zip(NAMES[::2], NAMES[1::2], strict=False)
    if not any(map(Pairs(army(first), army(second)).unplayed, (0, 1)))
]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        *PLAYED,
        ("2x stingers", "q9"),
        ("grimnak", "2x venoc vipers"),
        ("nilfheim", "Frostclaw Paladins"),
    ],
)
def test_one_card_a_side_fights_as_in_its_duel(first, second):
    order, height = ("initiative", "alternate")[len(first) % 2], len(second) % 2
    lone = Duel(Side(ROSTER.stack(first), height), Side(ROSTER.stack(second)), order=order)
    battle = ArmyBattle(army(first, height=height), army(second), order)
    assert float(battle.game.value) == pytest.approx(float(lone.score), abs=1e-8)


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
    """For each set of lives, looking 40 rounds ahead: the chance of Pikes and Captain, the life
    that they keep times that chance, and how often Brute aims at each when it has the choice."""

    def mean(cases):
        return tuple(sum(chance * each[n] for each, chance in cases) for n in range(4))

    @cache
    def value(lives, turns, attacks, depth):
        if not any(lives[:2]) or not any(lives[2:]):
            return float(any(lives[:2])), sum(lives[:2]), 0, 0
        if attacks:
            first = attacks[0] < BRUTE
            foes = [foe for foe in ((BRUTE, IMP) if first else (PIKES, CAPTAIN)) if lives[foe]]
            foes, results = [foe for foe in foes if foe != screened] or foes, []
            for foe in foes:
                aura, cases = 2 * (foe == PIKES and lives[CAPTAIN] > 0), []
                for hurt, chance in wounds(ATTACK[attacks[0]], DEFENSE[foe] + aura):
                    after = list(lives)
                    after[foe] = max(0, lives[foe] - (min(hurt, 1) if foe == PIKES else hurt))
                    cases.append((value(tuple(after), turns, attacks[1:], depth), chance))
                if attacks[0] == BRUTE and len(foes) > 1:
                    cases.append(((0, 0, foe == PIKES, foe == CAPTAIN), 1))
                results.append(mean(cases))
            return max(results) if first else min(results)
        if not turns:
            orders = rounds if depth else []
            return mean([(value(lives, each, (), depth - 1), 1 / len(rounds)) for each in orders])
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
    worth = enumerated(["AB"] if order == "alternate" else ["ABABAB", "BABABA"], screened, bonding)
    report = duel(
        "Pikes + Captain",
        "Brute + Imp",
        order=order,
        screened={CAPTAIN: ["Captain"], IMP: ["Imp"]}.get(screened),
        without=None if bonding else ["Human Champion Bonding"],
        cards=CARDS,
    )
    chance, life, at_pikes, at_captain = worth(START)
    expected = {
        "first_wins": chance,
        "second_wins": 1 - chance,
        "first_life_if_wins": life / chance,
        "first_card_2_adds": chance - worth((2, 0, 2, 1))[0],
        "second_card_1_adds": worth((2, 2, 0, 1))[0] - chance,
    }
    figures = {name: float(report.figures[name]) for name in expected}
    assert figures == pytest.approx(expected, abs=1e-8)
    chart = report.parts[-1].table.rows
    assert sum(left * float(first or 0) for left, first, _ in chart) == pytest.approx(life)
    advice = {rule: share for _, rule, share in report.parts[1].rows if "With Brute" in rule}
    first, second = ("Pikes", "Captain") if at_pikes > at_captain else ("Captain", "Pikes")
    if screened == CAPTAIN:
        assert not advice
    else:
        share = min(99, round(100 * max(at_pikes, at_captain) / (at_pikes + at_captain)))
        rule = f"With Brute, keep attacking {first} while you can; only then switch to {second}."
        assert advice == {rule: f"about {share} times in 100"}


def test_one_card_a_side_gets_the_advice_of_its_duel():
    _, rule, share = duel("2x stingers", "q9").only("Best play").tables[0].rows[0]
    (advice,) = advise_armies(ArmyBattle(army("2x stingers"), army("q9")))
    in_full = rule.replace("the foe", "the foe's Major Q9").replace(" it ", " your Marro Stingers ")
    assert " if " in rule
    assert f"{advice.words}.".lower() == in_full.lower()
    assert share == f"about {round(100 * advice.share)} times in 100"


@pytest.mark.parametrize(
    ("better_skipped", "words"),
    [
        ({0}, "skip if {Imp} has fallen; otherwise use"),
        ({0, 1}, "skip if {Imp} has at most 1 figure left; otherwise use"),
        ({4, 5}, "skip if {Imp} has 4 or more figures left; otherwise use"),
        (set(), "always use"),
    ],
)
def test_a_rule_of_thumb_names_its_exception(better_skipped, words):
    imps, cases = Fact("{Imp}", "figures", "left"), []
    for left in range(6):
        costs = {"use": 0.1, "skip": 0} if left in better_skipped else {"use": 0, "skip": 0.1}
        cases.append(Case.of({imps: left}, [(1.0, costs)]))
    assert rule_of_thumb(cases, str) == (words, 1, True)


def test_a_large_battle_against_a_simulation():
    """Only the choices are the solver's. Each card: figures, life, attack, defense, attacks."""
    cards = [(4, 1, 3, 4, 1), (1, 4, 3, 4, 1), (1, 5, 3, 3, 1)]
    cards += [(4, 1, 2, 2, 1), (1, 4, 3, 2, 2), (3, 1, 2, 5, 1)]
    knights, finn, raelin, izumi = 0, 1, 2, 5
    first = army("knights of weston", "finn", "raelin rotv")
    game = ArmyBattle(first, army("blade gruts", "syvarris", "izumi", height=1), "alternate").game
    best = {}
    for choice in game.choices(10**7):
        stage, left = choice.stage, tuple(sum(s.lives) if s else 0 for s in choice.states)
        step = stage and stage.todo[:1]
        where = (stage.card, step[0].actor, step[0].do, bool(stage.calls)) if step else bool(stage)
        best[choice.player, where, left] = min(choice.costs, key=choice.costs.get).card
    dice = random.Random(1)

    def attack(left, card, foe):
        skulls = cards[card][2] + (card > raelin)  # Height.
        skulls += card in (knights, raelin) and left[finn] > 0  # Attack Aura 1.
        skulls += card == raelin and not left[finn]  # His spirit.
        shields = cards[foe][3] + (foe > raelin) + 2 * (foe < raelin and left[raelin] > 0)
        lead = sum(dice.random() < 1 / 2 for _ in range(skulls))
        lead -= sum(dice.random() < 1 / 3 for _ in range(shields))
        left[foe] -= min(max(lead, 0), cards[foe][1], left[foe])
        if foe == izumi and lead < 0:  # Counter Strike.
            left[card] -= min(-lead, cards[card][1], left[card])

    def pick(player, where, left, among):
        able = [card for card in among if left[card]]
        return best.get((player, where, tuple(left)), able[0]) if able else None

    def turn(player, left, card, bonded=False):
        figures = min(left[card], cards[card][0])
        for actor, do in product(range(figures, 0, -1), ["act", "attack"][: cards[card][4]]):
            foe = pick(
                player, (card, actor, do, bonded), left, range(3 - 3 * player, 6 - 3 * player)
            )
            if foe is not None and left[card]:
                attack(left, card, foe)

    wins, games = 0, 3000
    for _ in range(games):
        left, player = [figures * life for figures, life, *_ in cards], 0
        while any(left[:3]) and any(left[3:]):
            card = pick(player, False, left, range(3 * player, 3 + 3 * player))
            if card == knights and left[finn] and pick(player, True, left, [finn]) == finn:
                turn(player, left, finn, bonded=True)
            turn(player, left, card)
            player = 1 - player
        wins += any(left[:3])
    chance = float(game.value)
    assert 0.1 < chance < 0.9
    assert wins / games == pytest.approx(chance, abs=4 * sqrt(chance * (1 - chance) / games))


@pytest.mark.parametrize(
    ("first", "options", "message"),
    [
        ("sir dupuis + knights of weston", {}, "cannot play Sir Dupuis's Knight's Courage"),
        ("shiori + krav", {}, "Concentrated Will"),
        ("isamu + 2x swog rider + arrow gruts", {}, "Orc Archer Enhancement"),
        ("krav + krav", {}, "twice"),
        ("2x krav + isamu", {}, "only common cards stack"),
        ("krav + ", {}, "a card on each side"),
        ("krav + isamu", {"distance": 2}, "distance"),
        ("krav + isamu", {"first_wounds": 1}, "first.wounds"),
        ("krav + isamu", {"screened": ["krav", "isamu"]}, "no card left"),
        ("krav + isamu", {"screened": ["syvarris"]}, "can be screened"),
        ("krav", {"screened": ["krav"]}, "no friend"),
    ],
)
def test_refusals(first, options, message):
    with pytest.raises(OddsError, match=message):
        duel(first, "syvarris", **options)


def test_exact_fractions_are_refused():
    with limits(exact=True), pytest.raises(OddsError, match="proven bound only"):
        duel("krav + isamu", "syvarris")


def test_a_card_that_would_change_sides_is_refused():
    with pytest.raises(OddsError, match="Mind Shackle 20"):
        duel("ne-gok-sa", "isamu + syvarris")


def test_a_power_that_is_left_out_is_named():
    report = duel("shiori + isamu", "syvarris", without=["unmodelled"])
    assert "Left out on request: Concentrated Will." in report.to_text()


def test_huge_armies_are_refused_before_the_work():
    with pytest.raises(TooLarge, match=r"needs at least .* Field fewer .*alternate"):
        duel(
            "4x stingers + q9 + raelin rotv + krav + nilfheim",
            "q10 + charos + 4x knights of weston + finn + thorgrim",
        )


def test_a_battle_of_healers_is_refused_after_a_short_trial():
    with limits(seconds=6), pytest.raises(TooLarge, match="needs about"):
        duel("kelda + charos + q9", "rhogar + q10 + krav")


@pytest.mark.parametrize("side", [0, 1])
@pytest.mark.parametrize("giver", ["finn", "greenscale"])
def test_the_owner_chooses_the_best_friend_however_the_cards_are_typed(giver, side):
    cards = CARDS + "Newt,1,1,1,1,1,9,hero,lizardfolk,imp,\nCroc,1,2,1,3,3,9,hero,lizardfolk,imp,\n"
    roster, which = Roster(cards), ("first", "second")[side]

    def chance(*names):
        """With the first friend that fits as the chosen one."""
        ours, theirs = (Army(list(map(roster.stack, each))) for each in (names, ["Brute"]))
        return float(ArmyBattle(ours, theirs).game.value)

    orders = ("Newt", "Croc"), ("Croc", "Newt")
    (worse, _), (best, heir) = sorted((chance(giver, *each), each[0]) for each in orders)
    assert worse < best - 0.001
    for friends in orders:
        names = [giver, *friends]
        report = duel(*[" + ".join(names), "Brute"][:: -1 if side else 1], cards=cards)
        assert float(report.figures[f"{which}_wins"]) == pytest.approx(best)
        assert any(f"does best to choose {heir}" in line for line in report.assumptions)
        for place, name in enumerate(names, 1):
            adds = best - chance(*(other for other in names if other != name))
            assert float(report.figures[f"{which}_card_{place}_adds"]) == pytest.approx(adds)


def drain_chances(first, second):
    """The Stingers' chance if they never drain, always do, and play best."""
    battle = ArmyBattle(first, second)

    def forced(drains):
        def moves(player, stage, standing):
            menu = battle.moves(player, stage, standing)
            if stage and stage.todo[0].do == "offer":
                return {move: action for move, action in menu.items() if (move != PASS) == drains}
            return menu

        sides = battle.start[: len(first.stacks)], battle.start[len(first.stacks) :]
        return Skirmish(moves, sides, battle.rounds).value

    return [round(100 * float(x), 2) for x in (forced(False), forced(True), battle.game.value)]


def test_the_manual_s_table_of_stinger_drain():
    stingers, guarded = army("3x stingers"), ("q9", "raelin rotv")
    assert drain_chances(stingers, army(*guarded)) == [21.39, 27.13, 27.69]
    assert drain_chances(stingers, army(*guarded, screened=frozenset([1]))) == [15.01, 21.24, 23.2]
    assert drain_chances(army("3x stingers", "raelin rotv"), army("q9")) == [74.94, 76.21, 77.55]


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
