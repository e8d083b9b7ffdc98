"""Each mechanic, in one turn whose odds are worked out from the rules."""

from fractions import Fraction as F

import pytest

from oddsmith import Dist, P
from oddsmith.analyses import heroscape
from oddsmith.games.heroscape import Roster, Side
from oddsmith.games.heroscape.duels import Duel
from oddsmith.games.heroscape.fighters import face_off
from oddsmith.games.heroscape.steps import PAUSE
from oddsmith.games.heroscape.turns import Turn
from tests.heroscape.oracle import HALF, THIRD, binomial, damage, hit, mean, roll

# Foes with no powers. The wall has no defense, so that every skull is a wound.
DUMMIES = """name,life,range,attack,defense,points,figures,type,size,species
Wall,60,1,0,0,10,1,unique hero,medium,stone
Post,60,1,3,3,10,1,unique hero,medium,wood
Frail,1,1,3,3,10,1,unique hero,medium,wood
Giant,60,1,3,3,10,1,unique hero,huge,wood
Ox,60,1,3,3,10,1,unique hero,large,wood
Mob,1,1,3,3,10,4,common squad,medium,wood
Archer,60,6,3,3,10,1,unique hero,medium,wood
Bowmen,1,6,3,3,10,3,common squad,medium,wood
"""
ROSTER = Roster(DUMMIES)
PLAIN = hit(3, 3)


def side(name, **options):
    return Side(ROSTER.stack(name), **options)


def turn(me, foe, *picks, distance=1, caught=2, repeats=0):
    """The moments that end one turn; a choice takes the first option that starts like a pick."""
    sides = [each if isinstance(each, Side) else side(each) for each in (me, foe)]
    mine, theirs = face_off(*sides, distance, caught)
    rules = Turn(mine)

    def onward(moment, repeats):
        if not moment.todo or (moment.todo[0] is PAUSE and not repeats):
            return moment
        repeats -= moment.todo[0] is PAUSE
        played = rules.play(moment)
        if isinstance(played, dict):
            played = next(
                played[name] for pick in picks for name in played if name.startswith(pick)
            )
        return played.map(lambda after: onward(after, repeats))

    return onward(rules.begin(mine.start, theirs.start), repeats), mine.start, theirs.start


def dealt(*args, **options):
    moments, _, foe = turn(*args, **options)
    return moments.map(lambda moment: sum(foe.lives) - sum(moment.foe.lives))


def taken(*args, **options):
    moments, me, _ = turn(*args, **options)
    return moments.map(lambda moment: sum(me.lives) - sum(moment.me.lives))


def goes_on(*args, **options):
    return P(turn(*args, **options)[0].map(lambda moment: bool(moment.todo)))


def test_one_card_of_a_stack_attacks_and_surplus_wounds_are_lost():
    assert dealt("3x Knights of Weston", "Post").mean() == 4 * damage(3, 3)
    assert dict(dealt("Spartacus", "Mob").items()) == {0: 1 - hit(6, 3), 1: hit(6, 3)}


@pytest.mark.parametrize(
    ("me", "foe", "options", "expected"),
    [
        ("Agent Carr", "Post", {}, damage(6, 3)),
        ("Sir Denrick", "Giant", {}, damage(6, 3)),
        ("Sir Denrick", "Post", {}, damage(4, 3)),
        ("Sir Denrick", "Ox", {}, damage(4, 3)),
        (side("Krug", wounds=3), "Post", {}, 2 * damage(5, 3)),
        (side("Fen Hydra", wounds=1), "Post", {}, 3 * damage(4, 3)),
        ("Feral Troll", side("Post", wounds=9), {}, damage(6, 3)),
        ("Valguard", "Post", {}, damage(2, 3)),
        (side("Valguard", closing=True), "Post", {}, damage(5, 3)),
        ("4th Mass", "Archer", {"distance": 4}, 4 * damage(3, 3)),
        (side("4th Mass", closing=True), "Archer", {"distance": 4}, 4 * damage(2, 3)),
        (side("Microcorp", height=1), "Post", {}, 3 * damage(4, 3)),
        ("Zettian", "Post", {}, damage(2, 3) + damage(3, 3)),
        ("Death Knights", "Post", {}, 2 * damage(2, 1)),
        ("Goblin Cutters", "Post", {}, 4 * damage(2, 1)),
        (side("Goblin Cutters", wounds=2), "Post", {}, 2 * damage(2, 3)),
        ("Migol", "Wall", {}, 2),
        ("Fen Hydra", "Post", {"distance": 2}, 4 * damage(4, 3)),
        ("Fen Hydra", "Post", {"distance": 3}, 0),
    ],
)
def test_dice_that_depend_on_the_situation(me, foe, options, expected):
    assert dealt(me, foe, **options).mean() == expected


def test_defense_that_depends_on_the_situation():
    assert dealt("Post", "Roman Legionnaires")[1] == hit(3, 4)
    assert dealt("Post", side("Roman Legionnaires", wounds=3))[1] == hit(3, 2)
    assert dealt("Post", side("Sir Dupuis", wounds=3))[0] == 1 - hit(3, 3)
    assert dealt("Post", side("Sir Dupuis", wounds=4))[0] == 1 - hit(3, 4)
    assert dealt("Archer", "Elite Onyx", distance=3)[1] == hit(3, 10)
    assert dealt("Post", "Warriors of Ashra")[1] == F(7, 8) * F(8, 27)


def test_wounds_given_this_turn_add_dice():
    def rest(attacks, wounds):
        rolls = binomial(3 + wounds, HALF).items()
        return sum(p * rest(attacks - 1, wounds + n) for n, p in rolls) if attacks else wounds

    assert dealt("Protectors of Ullar", "Wall").mean() == rest(3, 0)


def test_kills_add_dice():
    assert dealt("Tagawa Samurai", "Mob")[3] == hit(3, 3) * hit(4, 3) * hit(5, 3)


def test_skulls():
    assert dealt("Sharwin", "Wall", "Normal").mean() == 2
    assert dealt("Dorim", "Wall").mean() == 2 + F(15, 16) / 2
    maul = roll(3, 3, lambda skulls, shields: 3 if skulls == 3 else max(0, skulls - shields))
    assert dealt("Deathstalkers", "Post").mean() == 3 * mean(maul)
    assert dealt("Rechets", "Post")[60] == 1 - F(7, 8) ** 3
    assert 60 not in dealt("Rechets", "Giant")


def test_counter_wounds_stop_a_second_attack():
    back = roll(3, 5, lambda skulls, shields: shields > skulls)[True]
    assert taken(side("Einar Imperium", wounds=2), "Charos")[1] == back + (1 - back) * back
    excess = roll(4, 3, lambda skulls, shields: max(0, shields - skulls))
    assert taken("Ogre Pulverizer", "Post").mean() == 2 * mean(excess)
    assert taken("Archer", "Gurei-Oni", distance=3)[0] == roll(3, 4, lambda a, b: a >= b)[True]
    assert taken("Post", "Gurei-Oni")[0] == 1


def test_saves():
    assert dealt("Post", "Ninjas of the Northern")[1] == F(11, 20) * PLAIN
    assert dealt("Post", "Microcorp")[1] == F(14, 20) * PLAIN
    assert dealt("Archer", "Mohican", distance=5)[1] == F(13, 20) * hit(3, 1)
    assert dealt("Post", side("Marro Dividers", wounds=1))[-1] == F(4, 20) * PLAIN
    # Two markers absorb the first two wounding attacks.
    assert P(dealt("Mob", "Mezzodemon") >= 1) == 4 * PLAIN**3 * (1 - PLAIN) + PLAIN**4


def test_a_figure_that_a_cyberclaw_holds_cannot_use_a_power_that_moves_it():
    assert dealt("Post", "Isamu")[1] == F(8, 20) * hit(3, 1)
    assert dealt("Major X17", "Isamu")[1] == hit(4, 1)
    assert dealt("Gladiatrons", "Ninjas of the Northern")[0] == (1 - hit(2, 3)) ** 4
    assert dealt("Eltahale", "Gladiatrons")[1] == hit(5, 4)


def test_a_figure_that_may_not_roll_gets_no_automatic_shield():
    assert dealt("Deadeye Dan", "Warforged Soldiers", "Ullar", distance=5)[1] == HALF
    tough = 1 - roll(3, 1, lambda skulls, shields: skulls > shields + 1)[False]
    stared = F(5, 20) * hit(3, 0) + F(15, 20) * tough
    assert dealt("Me-Burq-Sa", "Gorillinators", distance=5)[1] == stared


def test_the_last_shade_wins_by_devouring_a_soul():
    # It is harmless otherwise: on 19 or 20 it wins, or else it must outlast an attack.
    roster = Roster("name,life,range,attack,defense,points\nKeep,99,1,3,99,10")
    shade = Side(roster.stack("Shades"), wounds=2)
    duel = Duel(shade, Side(roster.stack("Keep")), order="alternate")
    again = F(18, 20) * (1 - hit(3, shade.stack.card.defense))
    assert (duel.chance(0), duel.chance(None)) == (pytest.approx(F(2, 20) / (1 - again)), 0)


def test_extra_wounds_never_pass_to_another_figure_of_a_large_stack():
    assert dealt("Sujoah", "30x Mob", "Poison").outcomes() == [0, 1]


def test_only_some_saves_stop_wounds_that_are_not_attacks():
    breath = F(10, 20)
    assert dealt("Black Wyrmling", "Microcorp", "Fledgling")[1] == breath * F(14, 20)
    assert dealt("Black Wyrmling", "Ninjas of the Northern", "Fledgling")[1] == breath


def test_hiding():
    assert dealt("Archer", "Drake RotV", distance=3)[0] == 1
    seen = F(12, 20)
    assert dealt("Bowmen", "Nakita", distance=3).mean() == PLAIN * (seen + seen**2 + seen**3)
    scurried = dealt("Bowmen", "Goblin Cutters", distance=3)
    assert dict(scurried.items()) == {0: (1 - hit(3, 1)) ** 3, 1: 1 - (1 - hit(3, 1)) ** 3}


def test_several_attacks():
    assert dealt("Nilfheim", "Mob", "Ice").mean() == 3 * hit(4, 3)
    assert dealt("Nilfheim", "Post", "Ice").mean() == damage(4, 3)
    assert dealt("Nilfheim", side("Mob", wounds=2), "Ice").mean() == 2 * hit(4, 3)
    assert dealt("Q10", "Post", "Machine").mean() == 4 * damage(2, 3)
    assert dealt("Q9", "Post", "Queglix", "2", "1").mean() == 4 * damage(2, 3) + damage(1, 3)
    assert dealt("Raelin SotM", "2x Mob").mean() == 4 * PLAIN
    assert dealt("Ogre Warhulk", "Mob").mean() == (1 + 4) * hit(5, 3) / 2
    assert dealt("Ashigaru Yari", "Post", "Encircle").mean() == damage(6, 3)
    assert dealt(side("Ashigaru Yari", wounds=2), "Post").mean() == 2 * damage(2, 3)


def test_attacks_that_repeat():
    assert goes_on("Laglor", "Post", "Autoload") == F(91, 216)  # So 1.728 attacks on average.
    assert goes_on("Hawthorne", "Post", "Blind") == HALF
    assert goes_on("Deathwalker 8000", "Post", "Rapid") == PLAIN
    assert goes_on("Brunak", "Mob", "Blood") == hit(4, 3)
    assert goes_on("Brunak", "Post", "Blood") == 0
    assert goes_on("Frost Giant", "Post") == F(5, 20)
    assert dealt("Sharwin", "Mob", "Arcane", repeats=9).mean() == PLAIN + PLAIN**2


@pytest.mark.parametrize(("dice", "attacks"), [(2, F(4, 3)), (3, F(8, 7)), (4, F(16, 15))])
def test_fire_blast_makes_the_published_number_of_attacks(dice, attacks):
    assert 1 / (1 - goes_on("Erevan", "Post", "Fire", str(dice))) == attacks


def test_a_blast_shares_one_attack_roll():
    def beaten(skulls, defense):
        return sum(p for shields, p in binomial(defense, THIRD).items() if shields < skulls)

    all_three = sum(p * beaten(skulls, 1) ** 3 for skulls, p in binomial(3, HALF).items())
    assert dealt("Zelrig", "Mob", "Majestic", caught=3)[3] == all_three
    assert dealt("Zelrig", "Post", "Majestic").mean() == damage(3, 3)
    assert taken("Deathwalker 9000", "Post", "Explosion")[1] == hit(3, 9)
    assert taken("Deathwalker 9000", "Post", "Explosion", distance=2)[0] == 1


def test_limited_uses():
    moments, *_ = turn("Airborne", "Archer", "Grenade", distance=4)
    assert moments.map(lambda moment: 60 - moment.foe.lives[0]).mean() == 4 * damage(2, 3)
    duel = Duel(side("Atlaga"), side("Wall"), order="alternate")
    assert max(len(d.state.me.marks) for d in duel.decisions()) == 0  # Once used, never offered.
    assert dealt("Atlaga", "Post", "Use")[60] == F(5, 20)


def test_an_attack_that_must_kill():
    assert taken(side("Wolves of Badru", wounds=2), "Frail", distance=2)[1] == 1 - hit(5, 3)


def test_d20_tables_that_harm():
    touch = F(3 * 1 + 2 * 2 + 2 * 3 + 6, 20)
    assert dealt("Cyprien", "Post", "Use").mean() == touch + damage(3, 3)
    assert dealt("Cyprien", "Zettian")[1] == hit(3, 7)
    assert dealt("Braxas", "Mob", "Poison").mean() == 3 * F(13, 20)
    assert dealt("Braxas", "Post", "Poison")[60] == F(4, 20)
    assert dealt("Braxas", "Giant").mean() == damage(5, 3)
    assert dealt("Grimnak", "Mob").mean() == 1 + hit(2, 3)
    assert dealt("Jotun", "Post", "Normal").mean() == F(7, 20) * HALF * 2 + damage(8, 3)
    assert dealt("Ne-Gok-Sa", "Tarn")[4] == F(1, 20)
    assert dealt("Ne-Gok-Sa", "Mob").mean() == PLAIN
    assert dealt("Shades", "Post")[60] == 1 - F(18, 20) ** 3
    stomp = F(13, 20)
    assert dealt("Tor-Kul-Na", "2x Mob").mean() == sum(stomp**n for n in (1, 2, 3, 4)) + hit(6, 3)
    assert dict(dealt("Deathwalker 7000", "Mob", "Self").items()) == {0: F(3, 20), 4: F(17, 20)}
    assert taken("Deathwalker 7000", "Mob", "Self")[1] == 1


def test_d20_tables_that_set_the_turn():
    drained = 3 * (F(5, 20) * damage(3, 3) + F(11, 20) * damage(4, 3))
    assert dealt("Stingers", "Post", "Use").mean() == drained
    assert taken("Stingers", "Post", "Use")[1] == F(4, 20)
    assert dealt("3x Drones", "Wall").mean() == F(3, 2) * F(12 * 3 + 4 * 6 + 4 * 9, 20)
    assert dealt("Retiarius", "Post").mean() == F(7, 20) * damage(5, 1) + F(13, 20) * damage(5, 3)
    assert dealt("Marcu", "Post").mean() == F(16, 20) * damage(4, 3)
    assert dealt("3x Red Wyrmling", "Post", "Normal").mean() == 2 * damage(3, 3)
    assert dealt("Eltahale", "Post", "Use").mean() == damage(6, 3)
    assert (taken("Eltahale", "Post", "Use")[1], taken("Eltahale", "Post", "Skip")[1]) == (HALF, 0)


@pytest.mark.parametrize(
    ("height", "hivelord", "ratios"),
    [
        (0, False, (1.094, 1.174, 1.258)),
        (1, False, (1.010, 1.065, 1.125)),
        (0, True, (1.170, 1.258, 1.350)),
    ],
)
def test_the_damage_that_stinger_drain_adds(height, hivelord, ratios):
    for defense, ratio in zip((3, 5, 7), ratios, strict=True):
        roster = Roster(f"name,life,range,attack,defense,points\nFoe,60,1,1,{defense},10")
        allies = [roster.ally("Su-Bak-Na")] * hivelord
        sides = Side(roster.stack("Stingers"), height, allies), Side(roster.stack("Foe"))
        gain = dealt(*sides, "Use").mean() / dealt(*sides, "Skip").mean()
        assert gain == pytest.approx(ratio, abs=5e-4)


def test_healing_and_reviving():
    assert taken(side("Feral Troll", wounds=3), "Post")[-1] == 1
    assert taken("Feral Troll", "Post")[0] == 1
    assert taken(side("Iskra Esenwein", wounds=2), "Mob")[-1] == PLAIN
    assert taken(side("Marro Warriors", wounds=2), "Post", "Water").mean() == -2 * F(6, 20)
    assert taken(side("Zombies", wounds=2), "Mob")[-1] == hit(2, 3)


def test_extra_turns_and_treachery():
    assert goes_on("Venoc Vipers", "Post") == F(5, 20)
    assert dealt("Alastair", "Post", "Use", repeats=9).mean() == 2 * damage(5, 3)
    assert taken("Alastair", "Post", "Use", repeats=9)[1] == 1
    assert taken("Hawthorne", "Post", "Normal")[6] == F(1, 20)


def test_overextend_is_once_a_round():
    duel = Duel(side("Alastair"), side("Q9"), order="alternate")
    assert {d.turns for d in duel.decisions() if d.player == 0 and d.state.me.lives == (2,)} == {
        *("ABABAB", "ABAB", "AB")
    }
    assert all(not d.state.me.marks for d in duel.decisions() if d.player == 0)


def test_what_a_wound_sets_off():
    assert dealt("Master of the Hunt", "Wall").mean() == 2 * F(3, 2)
    assert dealt("Tandros", "Mob")[2] == hit(4, 3)
    assert dealt("Wo-Sa-Ga", "Post")[60] == (hit(6, 3) - roll(6, 3)[1]) * F(6, 20)
    # Poison adds a wound and rolls again on 10-19, and destroys on 20.
    sting = dealt("Sujoah", side("Post", wounds=57), "Poison")
    again = {1: HALF + F(1, 20), 2: HALF * F(11, 20) + F(1, 20)}
    wounds = roll(4, 3)
    assert sting[3] == wounds[4] + wounds[3] + wounds[2] * again[1] + wounds[1] * again[2]


def test_what_a_death_or_an_approach_sets_off():
    assert taken("Post", side("Frost Giant", wounds=5)).mean() == hit(3, 4) * F(3, 2)
    assert taken(side("Post", closing=True), "Arkmer")[1] == F(8, 20)
    assert taken(side("Giant", closing=True), "Arkmer")[0] == taken("Post", "Arkmer")[0] == 1


def test_an_initiative_bonus():
    text = """
    [[cards]]
    name = "Quick"
    life = 1
    range = 1
    attack = 1
    defense = 0
    points = 1
    powers = ["Combat Leader", "Shocking Grasp"]
    """
    # Whoever strikes first wins. Of 400 pairs of rolls, 17 tie, and the bonus loses 136.
    report = heroscape.duel(
        "Quick", "Slow", cards=text + text.replace("Quick", "Slow").replace('"Combat Leader", ', "")
    )
    assert report.figures["first_wins"] == pytest.approx(F(247, 383), abs=1e-15)


def test_a_squad_with_two_lives_loses_its_wounded_figure_first():
    moments, *_ = turn("Post", side("Ordo Borealis", wounds=1))
    assert moments.map(lambda moment: moment.foe.lives) == Dist(
        {(2, 2): hit(3, 4), (1, 2, 2): 1 - hit(3, 4)}
    )
