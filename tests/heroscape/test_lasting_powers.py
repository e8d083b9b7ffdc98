"""Powers whose effect outlasts a turn: order markers, veils, and unusual kinds of life."""

from fractions import Fraction as F

import pytest

from oddsmith import Dist, P
from oddsmith.analyses import heroscape
from oddsmith.errors import OddsError
from oddsmith.games.heroscape import Roster, Side
from oddsmith.games.heroscape.attack_dice import TurnState
from oddsmith.games.heroscape.attacks import Attack
from oddsmith.games.heroscape.cards.official import official_powers
from oddsmith.games.heroscape.duels import Duel
from oddsmith.games.heroscape.fighters import NotModelled, face_off
from oddsmith.games.heroscape.order_markers import OrderMarkers
from oddsmith.games.heroscape.sides import DOOMED, SideState
from oddsmith.games.heroscape.steps import Moment, Step
from oddsmith.games.heroscape.turns import Turn
from tests.heroscape.oracle import HALF, THIRD, damage, hit
from tests.heroscape.test_mechanics import dealt, side, taken, turn
from tests.heroscape.test_rare_powers import exactly

POWERS = """
[powers]
Tick = { mechanic = "roll", timing = "after", rows = [{ wounds = 1 }] }
Filch = { mechanic = "roll", timing = "before", uses = 1, rows = [{ discards = true }] }
Sure = { mechanic = "skulls", automatic = 9 }
"""


def card(name, life, *powers, attack=0, reach=1, more=""):
    numbers = f"life = {life}\nrange = {reach}\nattack = {attack}\ndefense = 0\npoints = 10"
    return f'[[cards]]\nname = "{name}"\n{numbers}\npowers = {list(powers)}\n{more}\n'


def duel(first, second, *cards, **options):
    options = {"order": "alternate"} | options
    return heroscape.duel(first, second, cards="".join(cards) + POWERS, **options).figures


def after(me, foe, turns, *picks, distance=1):
    """Both sides after some turns, "A" being mine; a choice takes the first pick on offer."""
    fighters = face_off(*(side(s) if isinstance(s, str) else s for s in (me, foe)), distance)
    rules = dict(zip("AB", map(Turn, fighters), strict=True))

    def onward(letter, moment):
        if not moment.todo:
            return moment[:2] if letter == "A" else moment[1::-1]
        played = rules[letter].play(moment)
        if isinstance(played, dict):
            played = next(played[name] for pick in picks for name in played if pick in name)
        return played.map(lambda then: onward(letter, then))

    def take(letter, sides):
        mover, other = sides if letter == "A" else sides[::-1]
        return onward(letter, rules[letter].begin(mover, other)) if other.lives else sides

    states = Dist([tuple(fighter.start for fighter in fighters)])
    for letter in turns:
        states = states.map(lambda sides, letter=letter: take(letter, sides))
    return states


def life_of(player, states):
    return states.map(lambda sides: sum(sides[player].lives))


def test_a_lost_marker_costs_its_turn_unless_it_is_the_x():
    # The thief needs four turns. Without one of its first three, so does the clock.
    cards = card("Thief", 3, "Filch", "Tick"), card("Clock", 4, "Tick")
    assert duel("Thief", "Clock", *cards)["first_wins"] == pytest.approx(3 / 4)
    # A turn later, the clock has revealed one marker, and two of the other three are turns.
    cards = card("Thief", 4, "Filch", "Tick"), card("Clock", 4, "Tick")
    assert duel("Clock", "Thief", *cards)["second_wins"] == pytest.approx(2 / 3)


@pytest.mark.parametrize(
    ("me", "picks", "chance"),
    [
        ("Agent Carr (TT)", ["Use"], F(6, 20)),
        ("Fyorlag", ["Use"], F(5, 20)),
        (side("Fyorlag", wounds=1), [], 0),
        ("Surfer", ["Cosmic"], hit(6, 3) * F(5, 20)),
        (side("Mastermind", without={"Enslave 17"}), ["Psionic"], hit(3, 3)),
    ],
)
def test_the_chance_to_remove_each_marker(me, picks, chance):
    ends = turn(me, "Post", *picks)[0].map(lambda end: end.foe.marks)
    assert [ends[f"Lost {marker}",] for marker in "123X"] == [chance / 4] * 4


def test_without_its_x_a_card_cannot_reveal_it():
    states = after("Agent Carr (TT)", side("Siege"), "AB", "Use", "Normal")
    alive = states.given(lambda sides: bool(sides[1].lives))
    assert P(alive.map(lambda sides: "Crag of Steel" in sides[1].marks)) == 1 - F(6, 20) * HALF


def test_a_lost_marker_brings_concentrated_will_sooner_and_a_gaze_ends_it():
    def dice(foe, *marks):
        shiori, _ = fighters = face_off(side("Shiori"), side(foe), 1)
        attack = Attack(shiori, shiori.normal, frozenset())
        me = shiori.start._replace(marks=marks)
        return attack.dice(3, me, fighters[1].start, TurnState())[0].dice

    assert dice("Agent Carr (TT)", "Turn", "Turn") == 3
    assert dice("Agent Carr (TT)", "Lost X", "Turn", "Turn") == 4
    assert dice("Agent Carr (TT)", "Lost X", "Turn", "Turn", "Turn") == 3
    assert dice("Dünd", "Crippling Gaze 15 this round", "Turn", "Turn", "Turn") == 3


def test_scarlett_counts_revealed_markers():
    def mean(turns):
        return 60 - life_of(1, after("Scarlett", "Post", turns, distance=3)).mean()

    assert mean("ABABA") == damage(3, 3) + damage(3, 2) + damage(3, 1)
    assert mean("BABABA") == damage(3, 2) + damage(3, 1) + damage(3, 0)
    assert mean("AAA") == mean("ABABA")  # A foe that closes in reveals markers too.


def test_ninjutsu_has_a_third_die_in_the_third_turn():
    left = life_of(1, after("Shiori (AoA)", "Wall", "AAA", "Ninjutsu"))
    assert 60 - left.mean() == 3 * (2 + 2 + 3) * HALF


def test_emp_ends_the_turn_and_the_round():
    # Each Zettian Guard needs no stun before it; the second has a die more on the same target.
    first, second = hit(2, 3), hit(3, 3)
    kills = dealt("Zettian", "Repulsors", distance=3)
    assert kills[0] == (1 - first) * (F(7, 20) + F(13, 20) * (1 - second))
    left = life_of(1, after("Deathwalker 9000", "Repulsors", "AA", "Normal", distance=3))
    assert left[3] == (1 - hit(4, 3)) * (F(7, 20) + F(13, 20) * (1 - hit(4, 3)))
    assert dealt("Bowmen", "Repulsors", distance=3)[0] == (1 - hit(3, 3)) ** 3


def test_a_cloud_stops_shots_that_need_sight_until_her_next_turn():
    def unhurt(foe, turns, *picks, distance):
        return life_of(0, after("Estivara", foe, turns, *picks, distance=distance))[4]

    once = F(5, 20) + F(15, 20) * (1 - hit(3, 3))
    assert unhurt("Archer", "ABAB", distance=6) == once**2
    assert unhurt("Archer", "AB", "Normal", distance=1) == 1 - hit(3, 3)
    blind = side("Estivara", without={"Venom Ray Special Attack"})
    assert life_of(0, after(blind, "Tul-Bak-Ra", "AB", distance=3))[4] == 1 - hit(3, 3)


def test_darkness_stops_one_turn_of_shots_a_round():
    glinerva = side("Glinerva", without={"Concealment 17"})
    left = life_of(0, after(glinerva, "Archer", "ABAB", "Use", distance=3))
    assert 5 - left.mean() == damage(3, 3)


def test_shadow():
    assert dealt("SI-4X", "Wall").mean() == 2 * 2 * HALF
    assert dealt("SI-4X", "Wall", distance=3).mean() == 2 * HALF
    assert dealt("Archer", "SI-4X", distance=3).mean() == damage(3, 6)
    assert dealt("Post", "SI-4X").mean() == damage(3, 5)
    shields = side("Darrak").stack.card.defense
    through = sum(
        exactly(n, 2, HALF) * exactly(k, shields, THIRD) for n in range(3) for k in range(2 * n)
    )
    assert 1 - dealt("SI-4X", "Darrak")[0] == F(9, 20) * through


def test_an_assassin_doubles_skulls_on_a_tile_that_the_foe_has_laid():
    agent, mika = face_off(side("SI-4X"), side("Mika"), 3)
    attack = Attack(agent, agent.normal, frozenset())
    foes = mika.start, mika.start.marked("Blend Into Shadow")
    assert [attack.dice(2, agent.start, foe, TurnState())[0].worth for foe in foes] == [1, 2]


def test_faith_is_for_the_skulls_that_two_dice_stop_worse():
    # One skull: the dice fail 4/9 of the time. Two: they lose 4/3 life, and the d20 6/5.
    mean = F(3, 8) * F(4, 9) + (F(3, 8) * 2 + F(1, 8) * 3) * F(12, 20)
    assert dealt("Post", "Jeanne").mean() == mean
    last = F(3, 8) * F(4, 9) + HALF * F(12, 20)
    assert dealt("Post", side("Jeanne", wounds=3))[1] == last


def test_bloodstitcher_moves_wounds_and_rolls_for_each_of_hers():
    durnipia, wall = side("Durnipia", wounds=1), side("Wall", wounds=2)
    assert taken(durnipia, wall, "Use", "Bloodstitcher 15 for 2").mean() == 2 - 3 * F(6, 20)
    assert dealt(durnipia, wall, "Use", "Bloodstitcher 15 for 2").mean() == 3 * HALF - 2
    assert taken(durnipia, "Wall").mean() == taken(side("Durnipia", wounds=5), wall).mean() == 0


def test_twins_share_six_life():
    assert dealt("Post", "Crimson Twins").mean() == damage(3, 3)
    assert dealt(side("Crimson Twins", wounds=5), "Post").mean() == 2 * damage(3, 3)
    assert dealt("Raakchott", "Crimson Twins", "Soul").mean() == 2 * damage(2, 3)
    standing = turn("Post", side("Crimson Twins", wounds=5))[0].map(lambda end: len(end.foe.lives))
    assert dict(standing.items()) == {0: hit(3, 3), 2: 1 - hit(3, 3)}
    eaten = turn("Grimnak", side("Crimson Twins", wounds=5), "Use")[0]
    assert eaten.map(lambda end: end.foe.lives)[1,] == 1 - hit(2, 3)
    with pytest.raises(OddsError, match="has 6 life"):
        heroscape.duel("Crimson Twins", "Crixus", first_wounds=6)


@pytest.mark.parametrize(("life", "wins"), [(3, 1), (4, 0)])
def test_a_servant_fights_to_the_end_of_the_round(life, wins):
    cards = card("Servant", 1, "Eternal Servitude", "Tick"), card("Clock", life, "Tick")
    figures = duel("Servant", "Clock", *cards, order="initiative")
    assert (figures["first_wins"], figures["mean_turns"]) == pytest.approx((wins, 6 - wins / 2))


def test_a_servant_shot_while_closing_in_never_fights():
    cards = card("Servant", 1, "Eternal Servitude", "Tick"), card("Gun", 1, "Tick", reach=5)
    assert duel("Servant", "Gun", *cards, free_turns=1)["first_wins"] == 0


def test_venom_can_destroy_a_servant_outright():
    ends = turn("Estivara", "Isamu (SotC)", "Venom")[0]
    rules = after("Estivara", "Isamu (SotC)", "A", "Venom")
    assert life_of(1, rules)[0] == hit(3, 2) * F(1, 10)  # A 20 comes before any of 1 to 9.
    assert P(ends.map(lambda end: DOOMED in end.foe.marks)) == hit(3, 2)


def test_lingering_is_refused_for_a_squad():
    squad = card("Servants", 1, "Eternal Servitude", attack=2, more="figures = 2")
    with pytest.raises(NotModelled, match="Eternal Servitude"):
        duel("Servants", "Crixus", squad)


def test_a_kill_feeds_soul_fury_which_spends_a_marker_for_each_figure():
    def markers(state):
        return state.marks.count("Consume the Dead")

    assert turn("Raakchott", "Mob", "Normal")[0].map(lambda end: markers(end.me))[1] == hit(3, 3)
    assert turn("Raakchott", "Mob", "Soul")[0].map(lambda end: markers(end.me))[0] == 1
    drained = turn("Marro Stingers", "Raakchott", "Use")[0]
    assert drained.map(lambda end: markers(end.foe))[1] == F(4, 20)
    wizard, mob = face_off(side("Raakchott"), side("Mob", wounds=2), 1)
    fed = wizard.start._replace(marks=("Consume the Dead",) * 3)
    blows = Attack(wizard, Turn(wizard).specials[0], frozenset()).make(
        2, fed, mob.start, TurnState()
    )
    assert blows.map(lambda blow: 2 - len(blow.foe.lives)).mean() == 2 * hit(5, 3)
    assert blows.map(lambda blow: markers(blow.me))[1] == 1


def test_the_report_says_what_it_assumes():
    said = " ".join(heroscape.duel("Agent Carr (TT)", "Jeanne").assumptions)
    assert "All four order markers are on Jeanne d'Arc" in said
    assert "Shield of Faith 13: it is used against the skulls" in said


def test_a_deflector_field_blinds_an_adjacent_foe_alone():
    assert dealt("Me-Burq-Sa", "Deflectatron").mean() == hit(3, 4)
    stare = F(5, 20) * hit(3, 0) + F(15, 20) * hit(3, 4)
    assert dealt("Me-Burq-Sa", "2x Deflectatron", distance=2).mean() == stare
    (field,) = official_powers()["Magnetic Deflector Field"].effects
    assert set(field.powers) <= set(official_powers())


def test_an_attack_after_a_sweep_goes_at_the_figure_that_is_then_most_wounded():
    pair = card("Pair", 3, more='figures = 2\ntype = "unique squad"')
    sweep = '"Sweep" = { mechanic = "attacks", among = "any" }'
    roster = Roster(card("Reaper", 1, "Sweep", "Tick", attack=1) + pair + POWERS + sweep)
    reaper, foe = face_off(Side(roster.stack("Reaper")), Side(roster.stack("Pair")), 1, 2)
    rules = Turn(reaper)
    ends = rules.play(rules.begin(reaper.start, foe.start))
    # Each figure is wounded half the time, and then the more wounded takes the tick.
    lives = ends.map(lambda end: tuple(sorted(end.foe.lives)))
    assert dict(lives.items()) == {(2, 3): F(1, 4), (1, 3): HALF, (1, 2): F(1, 4)}

    # One of two figures has been hit by a sweep, and one die is still to be rolled.
    last = Step("attack", reaper.normal_attack([]), actor=1, left=1)
    ends = rules.play(Moment(reaper.start, SideState((3, 1)), (last,)))
    assert P(ends.map(lambda end: end.foe.lives == (3,))) == HALF


@pytest.mark.parametrize("foe", ["Crixus", "Marro Stingers", "Siege", "Fyorlag Spiders"])
@pytest.mark.parametrize("order", ["initiative", "alternate"])
def test_forgetting_order_markers_changes_no_duel(monkeypatch, foe, order):
    def score():
        return float(Duel(side("Fyorlag Spiders"), side(foe), order=order).score)

    forgetful = score()
    monkeypatch.setattr(OrderMarkers, "past", lambda *_: ())
    assert forgetful == pytest.approx(score(), abs=1e-12)


def test_a_shadow_assassin_finds_its_twin_in_shadow():
    shots = (2 @ Dist([0, 1])) * 2 - 6 @ Dist([0, 0, 1])
    assert dealt("SI-4X", "SI-4X", distance=3) == shots.clip(0, 3)


@pytest.mark.parametrize("first", ["Jeanne", "Jeanne + Syvarris"])
def test_a_fixed_rule_is_not_called_best_play(first):
    def said(*without):
        report = heroscape.duel(first, "Crixus", without=["Faithful Spirit", *without])
        return " ".join(str(report).split())

    assert "With best play except for a fixed rule for Shield of Faith 13, " in said()
    assert "With best play, " in said("Shield of Faith 13")
