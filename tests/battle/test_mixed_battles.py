"""Mixed battles against published figures, an enumeration of every die, and a simulation."""

import random
from collections import Counter
from fractions import Fraction
from functools import cache, partial
from itertools import product
from math import prod
from pathlib import Path
from statistics import fmean, pstdev

import pytest

from oddsmith import TooLarge
from oddsmith.analyses.battle import battle
from oddsmith.errors import BadArgument
from oddsmith.games.battle.armies import read_army
from oddsmith.games.battle.rules import Battle, ends_of
from oddsmith.games.battle.units import read_units

FLEET = (Path(__file__).parents[2] / "examples/space_fleet.toml").read_text("utf-8")
SMALL = "3 infantry, 1 artillery, 1 tank, 1 fighter"
UNITS = read_units(FLEET)


@pytest.mark.parametrize(
    ("attacker", "defender", "win", "captures"),
    [  # From aacalc2 2.0.25.
        (SMALL, "4 infantry, 1 tank", 0.7388227856043303, 0.6290159879998785),
        (SMALL, "1 aa, 4 infantry, 1 tank", 0.49794038896873904, 0.4038378815494839),
        (
            "10 inf, 4 art, 3 arm, 2 fig, 1 bom",
            "1 aa, 13 inf, 2 art, 2 arm, 2 fig",
            0.3622451273820239,
            0.2543410758228275,
        ),
        (
            "50 infantry, 20 artillery, 15 tank, 10 fighter, 5 bomber",
            "3 aa, 67 infantry, 10 artillery, 10 tank, 10 fighter",
            0.2703940686367008,
            0.10866613757371447,
        ),
    ],
)
def test_published_figures(attacker, defender, win, captures):
    figures = battle(attacker, defender).figures
    assert abs(figures["win"] - win) < 1e-9 and abs(figures["captures"] - captures) < 1e-9


def test_published_profit_with_retreat():
    report = battle(SMALL, "1 aa, 4 infantry, 1 tank", retreat="best")
    assert abs(report.figures["profit"] - 2.0642195580003158) < 1e-9 and report.error == 0


def lined_up(text):
    """An army as single units, each with the hits that it can still take."""
    groups = (item.split() for item in text.split(","))
    return tuple((UNITS[name], UNITS[name].hits) for n, name in groups for _ in range(int(n)))


def strengths(army, side):
    lifts, dice = [unit.supports for unit, _ in army if side == 0], []
    for unit, _ in army:
        lifted = unit.name in lifts and not lifts.remove(unit.name)
        dice += [min(6, (unit.attack, unit.defense)[side] + lifted)] * unit.dice
    return tuple(dice)


def volleys(army, side, enemy):
    for gun in dict.fromkeys(unit for unit, _ in army):
        shots = sum(unit.opening_shots for unit, _ in army if unit == gun)
        marks = sum(unit.name in gun.targets or not gun.targets for unit, _ in enemy)
        yield ((gun.opening_attack, gun.opening_defense)[side],) * min(shots, marks), gun.targets


def ways(army, hits, targets=(), picks=False):
    """The armies that can be left, taking one hit at a time."""
    exposed = [i for i, (unit, _) in enumerate(army) if unit.name in targets or not targets]
    if not hits or not exposed:
        return {army}
    if sturdy := [i for i in exposed if army[i][1] > 1]:
        i = sturdy[0]
        left = [(*army[:i], (army[i][0], army[i][1] - 1), *army[i + 1 :])]
    else:
        left = [army[:i] + army[i + 1 :] for i in (exposed if picks else exposed[:1])]
    return {way for each in left for way in ways(each, hits - 1, targets, picks)}


@cache
def rolled(dice):
    found, dice = Counter(), [die for die in dice if die]
    for roll in product((0, 1), repeat=len(dice)):
        faces = (die if hit else 6 - die for die, hit in zip(dice, roll, strict=True))
        found[sum(roll)] += Fraction(prod(faces), 6 ** len(dice))
    return found


def cost(army):
    return sum(unit.cost for unit, _ in army)


def enumerated(attackers, defenders, losses, retreats):
    picks = losses in ("best", "both"), losses in ("defender", "both")

    def score(mine, yours):
        profit = cost(defenders) - cost(yours) - cost(attackers) + cost(mine)
        return profit if retreats else bool(mine and not yours)

    def picked(then, mine, yours, taken, dealt, targets=()):
        return min(
            max(then(way, theirs) for way in ways(mine, taken, targets, picks[0]))
            for theirs in ways(yours, dealt, targets, picks[1])
        )

    @cache
    def value(mine, yours, first=False):
        dealt, taken = rolled(strengths(mine, 0)), rolled(strengths(yours, 1))
        idle = dealt[0] * taken[0]
        if not mine or not yours or idle == 1:
            return score(mine, yours)
        rolls = [(a, b) for a, b in product(dealt, taken) if a or b or first]
        total = sum(dealt[a] * taken[b] * picked(value, mine, yours, b, a) for a, b in rolls)
        if first:
            return total
        return max(total / (1 - idle), score(mine, yours)) if retreats else total / (1 - idle)

    @cache
    def opening(fire, mine, yours):
        if not fire:
            return value(mine, yours, True)
        (side, dice, targets), then = fire[0], partial(opening, fire[1:])
        return sum(
            chance * picked(then, mine, yours, n * side, n * (1 - side), targets)
            for n, chance in rolled(dice).items()
        )

    fire = [(0, *each) for each in volleys(attackers, 0, defenders)]
    fire += [(1, *each) for each in volleys(defenders, 1, attackers)]
    return opening(tuple(fire), attackers, defenders)


def drawn(seed):
    rng = random.Random(seed)
    return [", ".join(f"1 {name}" for name in rng.choices(list(UNITS), k=3)) for _ in range(2)]


@pytest.mark.parametrize("losses", ["listed", "best", "defender", "both"])
@pytest.mark.parametrize("retreat", ["never", "best"])
@pytest.mark.parametrize(
    "sides",
    [
        ("1 artillery, 2 infantry, 1 bomber, 1 fighter", "1 tank, 1 aa, 1 bomber, 1 infantry"),
        ("1 carrier, 2 drone, 1 frigate", "1 dreadnought, 2 drone, 1 frigate"),
        ("1 fighter, 1 dreadnought, 1 drone", "1 frigate, 1 carrier, 1 aa"),
        *map(drawn, range(4)),
    ],
)
def test_against_enumeration(sides, losses, retreat):
    figures = battle(*sides, losses=losses, retreat=retreat, units=FLEET).figures
    expected = enumerated(*map(lined_up, sides), losses, retreat == "best")
    assert figures["profit" if retreat == "best" else "win"] == expected


@pytest.mark.parametrize("retreats", [False, True])
@pytest.mark.parametrize(
    ("attacker", "defender"),
    [
        ("3 drone, 1 frigate, 1 carrier, 1 dreadnought", "2 drone, 2 frigate, 1 dreadnought"),
        ("2 fighter", "1 aa, 1 infantry"),
        ("1 frigate", "2 drone"),
        ("1 tank, 1 aa", "1 infantry, 1 aa"),
    ],
)
def test_the_sweep_is_within_its_bound(attacker, defender, retreats):
    fight = Battle(read_army(attacker, UNITS, True), read_army(defender, UNITS, False), retreats)
    exact, swept = ends_of(fight.solved()).chances, fight.swept()
    gaps = [exact.get(end, 0) - Fraction(swept.chances.get(end, 0)) for end in {*exact, *swept[0]}]
    assert sum(map(abs, gaps)) <= swept.error < 1e-11
    assert set(exact) == set(swept.chances)


def test_a_large_battle_against_a_simulation():
    sides = (
        "8 drone, 10 infantry, 5 artillery, 3 carrier, 2 frigate, 4 fighter, 2 dreadnought",
        "2 aa, 6 drone, 20 infantry, 3 frigate, 3 dreadnought",
    )
    rng, runs, fresh = random.Random(1), 1000, [*map(lined_up, sides)]
    samples = []

    def hit(army, dice, targets=()):
        return ways(army, sum(rng.random() * 6 < die for die in dice), targets).pop()

    for _ in range(runs):
        armies = list(fresh)
        for side in (0, 1):
            for dice, targets in volleys(fresh[side], side, fresh[1 - side]):
                armies[1 - side] = hit(armies[1 - side], dice, targets)
        mine, yours = armies
        while mine and yours:
            mine, yours = hit(mine, strengths(yours, 1)), hit(yours, strengths(mine, 0))
        samples.append((bool(mine), cost(fresh[0]) - cost(mine), cost(fresh[1]) - cost(yours)))
    figures = battle(*sides, units=FLEET).figures
    names = "win", "attacker_cost", "defender_cost"
    for name, sample in zip(names, zip(*samples, strict=True), strict=True):
        assert abs(figures[name] - fmean(sample)) < 4 * pstdev(sample) / runs**0.5


def test_in_a_large_battle_only_the_impossible_is_zero():
    figures = battle("30 fighter", "20 infantry, 1 aa").figures  # The aa outlasts the last shot.
    assert [(figures[name], figures[name].error) for name in ("draw", "captures")] == [(0, 0)] * 2
    sure = battle("30 tank", "20 aa")
    assert sure.figures["win"] == 1 and sure.error == 0
    assert battle("500 tank", "1 infantry").figures["loss"].error > 0  # Too rare for a float.


def test_a_defender_picks_its_losses():
    report = battle("2 tank", "1 fighter, 1 bomber", losses="defender")
    assert report.figures["order"] == "1 bomber, 1 fighter"
    assert report.figures["win"] == battle("2 tank", "1 bomber, 1 fighter").figures["win"]
    assert "The attacker loses units in the order listed" in " ".join(report.assumptions)
    table = next(table for table in report.tables if table.title.startswith("Best losses"))
    assert list(table.rows[0])[::2] == [1, "1 bomber"]


def test_the_retreat_table_leaves_out_a_defense_that_is_worth_fighting():
    # A prize is worth a tank's risk, a guard alone is not, and the prize is lost first.
    units = "name,attack,defense,cost\nprize,0,0,100\nguard,0,5,0"
    report = battle("1 tank", "1 prize, 1 guard", retreat="best", units=units)
    table = next(table for table in report.tables if table.title == "When to retreat")
    # Each round the tank survives 1 time in 6, and then half the time it has hit.
    assert [list(row) for row in table.rows] == [["1 tank", "1 guard", Fraction(1, 11)]]


def test_planes_alone_win_but_do_not_capture():
    assert "never captures the territory, since fighter" in battle("2 fighter", "1 tank").answer
    assert "capture" not in battle("1 fighter, 1 tank", "1 fighter").answer


@pytest.mark.parametrize(
    "army",
    [
        "2 Artilleries, 3 AA guns, 1 tank",
        "2x art + 3 anti-aircraft guns + armour",
        "artillery x2; 3 AAA and 1 tank",
    ],
)
def test_everyday_spellings(army):
    assert battle("3 bombers", army) == battle("3 bomber", "2 artillery, 3 aa, 1 tank")


def test_a_spreadsheet_with_a_title():
    units = 'sep=;\nMy units\n\nName;Attack;Defence;Cost\nX-wing;3;1;"1,200"\n'
    assert battle("2 x-wings", "1 tank", units=units) == battle(
        "2 x-wing", "1 tank", units="name,attack,defense,cost\nx-wing,3,1,1200"
    )


def test_the_best_fixed_order_can_be_typed_back():
    units = "name,attack,defense,cost,notes\nmilitia,1,1,1,cheap"
    best = battle("1 tank, 2 militia", "2 infantry", losses="best", units=units).figures
    assert best["order"] == "2 militia, 1 tank"
    assert battle(best["order"], "2 infantry", units=units).figures["win"] == best["win"]


@pytest.mark.parametrize(
    ("attacker", "defender", "win", "draw"),
    [
        # Tank against infantry: of the rounds with a hit, 1/2 win, 1/4 lose and 1/4 destroy both.
        ("1 tank", "1 infantry, 1 aa", Fraction(1, 2), 0),
        # The tank must first hit the aa unhurt, which it does half the time.
        ("1 tank", "1 aa, 1 infantry", Fraction(1, 4), Fraction(1, 8)),
        ("1 tank", "1 aa", 1, 0),
        ("1 fighter", "1 infantry, 1 aa", Fraction(5, 6) / 2, 0),
        ("2 fighter", "2 aa", 1 - Fraction(1, 6) ** 2, 0),
        ("3 fighter", "1 aa", 1 - Fraction(1, 6) ** 3, 0),
        ("4 fighter", "1 aa", 1, 0),
    ],
)
def test_aa_by_hand(attacker, defender, win, draw):
    figures = battle(attacker, defender).figures
    assert (figures["win"], figures["draw"]) == (win, draw)


def test_hits_dice_and_stalemate():
    units = "format;Name;attack;defense;cost;hits;dice\r\n1;Wall;0;6;1;2;\r\n1;gun;3;0;1;;2\r\n"
    assert battle("gun", "wall", units=units).figures["draw"] == Fraction(1, 4)
    assert battle("aa", "aa").figures["draw"] == 1


@pytest.mark.parametrize(
    ("army", "units", "message"),
    [
        ("3 horses", None, "'3 horses'"),
        ("0 tank", None, "at least one"),
        ("1,000 tank", None, "500 hits"),
        ("tank", "name,attack,defense,cost\nx,1,1,1\ny,7,1,1", "Line 3: attack"),
        ("51 x", "name,attack,defense,cost,dice\nx,1,1,1,10", "500 dice"),
        ("tank", "Units\n\nname,attack,defense,cost\nx,1,1", "Line 4: it has no cost"),
        ("tank", "x,1,1,1", "line of headings"),
        ("tank", "format = 2", "format 2"),
        ("tank", FLEET.replace("dice", "dyce"), "'dreadnought': there is no field 'dyce'"),
        ("tank", FLEET.replace('["drone"]', '["dron"]'), "'frigate' names 'dron'"),
    ],
)
def test_bad_input_is_named(army, units, message):
    with pytest.raises(BadArgument, match=message):
        battle(army, "tank", units=units)


@pytest.mark.parametrize(
    ("army", "losses"),
    [
        ("50 infantry, 30 tank, 20 fighter", "best"),
        ("50 infantry, 30 tank, 20 fighter", "defender"),
        ("5 infantry, 3 tank, 2 artillery, 2 fighter, 1 bomber", "both"),
        ("100 drone, 100 frigate", "listed"),
    ],
)
def test_huge_battles_are_refused_before_the_work(army, losses):
    with pytest.raises(TooLarge, match="needs about"):
        battle(army, army, losses=losses, units=FLEET)
