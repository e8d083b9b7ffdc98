"""Powers among several cards. Most cases play one turn, whose odds can be worked out by hand."""

from fractions import Fraction

import pytest

from oddsmith import Dist
from oddsmith.games.heroscape import Roster
from oddsmith.games.heroscape.armies.battles import ArmyBattle
from oddsmith.games.heroscape.armies.friends import Army, official_links
from oddsmith.games.heroscape.armies.pairs import Pairs
from oddsmith.games.heroscape.cards.official import official_powers
from oddsmith.games.heroscape.sides import SideState

# A Straw rolls no defense dice, so each attack die that is rolled against it shows in the odds.
ROSTER = Roster("""name,figures,life,range,attack,defense,points,kind,species,classes,powers
Straw,1,1,6,0,0,1,hero,human,guard,
Hay,1,1,6,0,0,1,hero,human,guard,
Sheaves,2,1,6,0,0,1,squad,human,guard,
Smoker,1,1,6,0,0,1,hero,human,guard,Smoke Powder 13
""")
OFFICIAL = Roster().cards


def battle(first, second):
    return ArmyBattle(*(Army(list(map(ROSTER.stack, s.split("+")))) for s in (first, second)))


def best_turn(fight, goal, changed=None):
    """The best chance that one turn of the first army ends with lives that meet a goal."""

    def value(stage, states):
        standing = tuple(n for n, state in enumerate(states) if state)
        if not set(standing) & set(fight.pairs.cards[1]):
            return met(states)
        values = {False: [], True: []}
        for play, pieces, given, last_resort in fight.moves(0, stage, standing).values():
            if (roll := play(*given, *(states[n] for n in pieces))) is not None:
                roll, total = roll if isinstance(roll, Dist) else Dist([roll]), 0
                for (later, *new), weight in roll.weights.items():
                    after = [
                        dict(zip(pieces, new, strict=True)).get(*each) for each in enumerate(states)
                    ]
                    total += Fraction(weight, roll.total) * (
                        value(later, after) if later else met(after)
                    )
                values[last_resort].append(total)
        return max(values[False] or values[True])

    def met(states):
        return goal(*(sum(state.lives) if state else 0 for state in states))

    lives = {n: SideState((life,)) if life else None for n, life in (changed or {}).items()}
    return value(None, [lives.get(n, state) for n, state in enumerate(fight.start)])


def skull(dice):
    return 1 - Fraction(1, 2**dice)


def foes_fall(count):
    return lambda *lives: not any(lives[-count:])


def test_a_second_attack_picks_another_card():
    assert best_turn(battle("syvarris", "Straw+Hay"), foes_fall(2)) == skull(3) ** 2


def test_attacks_on_different_figures_go_from_card_to_card():
    fight = battle("nilfheim", "Straw+Sheaves")
    assert best_turn(fight, foes_fall(2)) == skull(4) ** 3
    # No figure is breathed on twice, so his six normal dice are the best way to get one.
    assert best_turn(fight, lambda _, straw, sheaves: not straw) == skull(6)


def test_a_blast_catches_one_card():
    assert best_turn(battle("deathwalker 9000", "Straw+Hay"), foes_fall(2)) == 0
    fight = battle("deathwalker 9000", "Straw+Sheaves")
    assert best_turn(fight, foes_fall(1)) == skull(3)


def test_chomp_bites_one_figure_of_either_kind():
    fight = battle("grimnak", "Straw+Sheaves")
    assert best_turn(fight, lambda _, straw, sheaves: straw + sheaves < 1) == 0
    assert best_turn(fight, lambda _, straw, sheaves: straw + sheaves < 2) == skull(2)
    assert best_turn(fight, lambda _, straw, sheaves: not straw) == 1 - (1 - skull(2)) * 3 / 4


def test_smoke_hides_one_card_and_spends_no_attack():
    fight, seen, hit = battle("syvarris", "Smoker+Straw"), Fraction(12, 20), skull(3)
    first = best_turn(fight, lambda _, smoker, straw: not smoker)
    assert first == seen * (hit + (1 - hit) * seen * hit)
    # A little is added for Straw: after smoke, both arrows are left for it.
    worth = best_turn(fight, lambda _, smoker, straw: 100 * (not smoker) + (not straw))
    straw = seen * (hit * hit + (1 - hit) * (1 - seen) * hit) + (1 - seen) * skull(6)
    assert worth == 100 * first + straw


def test_zettian_targeting_counts_only_the_same_target():
    fight = battle("zettian guards", "Straw+Hay")
    assert best_turn(fight, foes_fall(1)) == skull(2 + 3)
    assert best_turn(fight, foes_fall(2)) == skull(2) ** 2


@pytest.mark.parametrize(
    ("cards", "dice"),
    [
        ("knights of weston+finn", 4 * 4 + 3),  # A bond before, and an aura.
        ("sacred band+marcus", 4 * 4 + 3),
        ("sacred band+me-burq-sa", 4 * 3),  # A warlord, but not Einar's.
        ("kato+ashigaru yari+ashigaru harquebus", 4 * 2 + 4 * 3),  # Two turns instead.
        ("khosumet+death knights of valkrill", 2 * 2 + 3),
    ],
)
def test_the_dice_of_a_turn_with_friends(cards, dice):
    assert best_turn(battle(cards, "Straw"), foes_fall(1)) == skull(dice)


def test_a_command_is_no_way_to_pass_a_turn():
    fight = battle("kato+izumi", "Straw")
    assert best_turn(fight, lambda *lives: lives[-1]) == 1 - skull(ROSTER.card("kato").attack)


def test_a_friend_that_is_engaged_with_the_target_helps():
    dice = ROSTER.card("darrak").attack
    assert best_turn(battle("darrak+Hay", "Straw"), foes_fall(1)) == skull(dice)
    assert best_turn(battle("darrak+isamu", "Straw"), foes_fall(1)) == skull(dice + 2)
    missed = (1 - skull(ROSTER.card("mogrimm").attack)) * Fraction(14, 20)
    assert best_turn(battle("mogrimm+isamu", "Straw"), foes_fall(1)) == 1 - missed


def test_a_spirit_helps_its_heir_once_its_giver_has_fallen():
    fight = battle("finn+syvarris", "Straw")
    assert best_turn(fight, foes_fall(1)) == skull(2 * 3)
    assert best_turn(fight, foes_fall(1), {0: 0}) == skull(2 * 4)


def test_a_card_that_stays_at_home_leaves_no_spirit():
    alone = battle("syvarris", "isamu").game.value
    assert float(battle("thorgrim+syvarris", "isamu").value_without(0)) == pytest.approx(alone)


def test_healing_touch():
    fight = battle("kelda+syvarris", "Straw")
    assert best_turn(fight, lambda _, friend, foe: friend >= 3, {1: 1}) == Fraction(15, 20)
    assert best_turn(fight, lambda _, friend, foe: friend == 4, {1: 1}) == Fraction(3, 20)
    assert best_turn(fight, lambda _, friend, foe: not friend, {1: 1}) == Fraction(1, 20)
    assert best_turn(fight, lambda _, friend, foe: friend < 4) == 0


def test_initiative_ends_with_the_card_that_gives_it():
    fight = battle("mogrimm+Hay", "Straw")
    assert fight.rounds((0, 1, 2))[(0, 1) * 3] == Fraction(247, 383)
    assert fight.rounds((1, 2))[(0, 1) * 3] == Fraction(1, 2)


@pytest.mark.parametrize("power", official_links())
def test_each_link_is_of_a_real_power_and_fits_some_card(power):
    assert power in official_powers()
    for link in official_links()[power]:
        for traits in (link.friend, link.foe, link.gains and link.gains.helps):
            assert any(card.has(traits or ()) for card in OFFICIAL)


def test_the_manual_counts_the_cards_that_armies_play():
    def joins(card):
        ours, theirs = [ROSTER.stack(card.name), ROSTER.stack("Hay")], [ROSTER.stack("Straw")]
        return not Pairs(Army(ours), Army([*theirs, ROSTER.stack("Sheaves")])).unplayed(0)

    assert sum(map(joins, OFFICIAL)) == 285
