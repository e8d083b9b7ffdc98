"""Splits, drains, rankings, armies and the matrix."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction
from functools import cache

import pytest
from hypothesis import given
from hypothesis import strategies as st

from oddsmith import OddsError
from oddsmith.analyses import heroscape
from oddsmith.games.heroscape import Roster
from oddsmith.games.heroscape.matchups import fair_stacks
from tests.heroscape.oracle import damage, hit, mean, roll

MIX = {3: Fraction(65, 100), 4: Fraction(25, 100), 5: Fraction(10, 100)}
SOME = ["Knights of Weston", "Sentinels", "Krav Maga", "Syvarris", "Crixus", "Kozuke"]


def splits(target, goal, **options):
    table = heroscape.split(target, goal=goal, **options).tables[0]
    return {row[0]: row[1] for row in table.rows}


@pytest.mark.parametrize(
    ("target", "goal", "ones", "threes"),
    [
        ("Krav Maga", "kills", 1.3333, 0.7778),
        ("Krav Maga", "wounds", 1.3333, 1.3333),
        ("Crixus", "wounds", 1.3333, 2.0833),
        ("Sentinels", "kills", 0.8889, 0.6667),
        ("Sentinels", "wounds", 0.8889, 1.0370),
    ],
)
def test_the_threads_splits(target, goal, ones, threes):
    scores = splits(target, goal)
    assert [scores["9x1"], scores["3x3"]] == pytest.approx([ones, threes], abs=5e-5)


def test_the_shields_of_valor_dispute():
    assert heroscape.split("Sentinels", goal="kills").figures["best_split"] == "9x1"
    assert heroscape.split(4, goal="wounds", power="valor").figures["best_split"] == "3x3"


def test_the_published_splits():
    # From big-stupid-jellyfish.github.io/GFMath/pages/hsc-q9.
    two = splits(2, "kills")
    assert two["9x1"] == two["4x2 + 1x1"] == 2
    assert two["1x3 + 3x2"] == pytest.approx(1.9583, abs=5e-5)
    three = heroscape.split(3, goal="kills").figures
    assert (three["best_split"], round(float(three["best_fixed"]), 4)) == ("3x3", 1.5278)


def test_the_enumerated_adaptive_split():
    best = heroscape.split(2, goal="destroy", figures=3).figures["best_adaptive"]
    assert best == Fraction(376201537, 1033121304)


@given(
    st.integers(1, 8), st.integers(1, 4), st.integers(0, 4), st.integers(1, 3), st.integers(1, 3)
)
def test_the_adaptive_split_equals_a_search_of_every_play(dice, most, defense, figures, life):
    @cache
    def best(left, standing, front):
        if not standing:
            return 1
        return max(
            (
                sum(
                    chance
                    * best(
                        left - n, *((standing - 1, life) if w >= front else (standing, front - w))
                    )
                    for w, chance in roll(n, defense).items()
                )
                for n in range(1, min(most, left) + 1)
            ),
            default=0,
        )

    found = heroscape.split(
        defense, goal="destroy", dice=dice, most=most, figures=figures, life=life
    )
    assert (
        found.figures["best_fixed"] <= found.figures["best_adaptive"] == best(dice, figures, life)
    )


def test_another_cards_budget():
    assert splits(3, "wounds", attacker="Moriko")["2x3"] == 2 * damage(3, 3)
    with pytest.raises(OddsError, match="no budget"):
        heroscape.split(3, attacker="Krug")
    with pytest.raises(OddsError, match="for the target"):
        heroscape.split(3, power=["deadly-strike"])


def test_drain_gives_the_enumerated_duels():
    chances = heroscape.drain("Q9", order="alternate").figures
    assert chances["level_never"] == pytest.approx(0.569634565322, abs=1e-11)
    assert chances["level_best"] == pytest.approx(0.620690032342, abs=1e-11)
    assert chances["level_su_bak_na_always"] > chances["level_always"]
    assert chances["level_su_bak_na_never"] == chances["level_never"]


def test_the_drain_survey_agrees_with_single_foes():
    text = "name,life,range,attack,defense,points,powers\n"
    text += "Ogre,3,1,3,6,60,Double Attack\nImp,1,1,2,1,50"
    report = heroscape.drain(roster=True, cards=text, order="alternate")
    alone = heroscape.drain("Ogre", cards=text, order="alternate").figures
    gains = {row[0]: row[1] for row in report.tables[1].rows}
    assert gains["Ogre"] == pytest.approx(100 * (alone["level_always"] - alone["level_never"]))
    # The thread's rule picks the Ogre, a sturdy hero with two attacks, except on height alone.
    assert report.tables[0].cells("The rule says drain") == [1, 0, 1, 1]


def ranked(name, **options):
    spe, tbp = heroscape.rank([name], **options).tables
    return [*spe.rows[0][3:5], *tbp.rows[0][2:4], *tbp.rows[0][5:]]


def test_a_squads_rankings():
    killed = sum(share * hit(dice, 4) for dice, share in MIX.items())
    spe = killed * Fraction(70, 4)
    assert ranked("Knights of Weston") == [spe, spe, 1 - killed, 1 - killed, 1 / killed, 4 / killed]


def test_twins_lose_points_by_the_life_that_they_share():
    wounds = sum(share * damage(dice, 3) for dice, share in MIX.items())
    assert ranked("Crimson Twins")[0] == wounds * Fraction(70, 6)


def test_twins_who_fall_together_are_two_kills():
    table = heroscape.split("Crimson Twins", goal="kills", figures=2).tables[0]
    assert table.cells("Mean kills") == [2 * p for p in table.cells("Chance to destroy")]


def test_a_heros_formula_counts_overkill():
    wounds = sum(share * damage(dice, 2) for dice, share in MIX.items())
    lost = sum(p * mean(roll(n, 2, lambda a, b: min(2, max(0, a - b)))) for n, p in MIX.items())
    none, one = (sum(p * roll(n, 2)[k] for n, p in MIX.items()) for k in (0, 1))
    attacks = (1 + one / (1 - none)) / (1 - none)
    assert ranked("Kyntela") == [
        10 * wounds,
        10 * lost,
        1 - wounds / 2,
        none + one,
        attacks,
        attacks,
    ]


def test_the_formula_kills_a_hero_who_cannot_die():
    _, _, tbp, survives, *_ = ranked("Sir Denrick", mix="3:1")
    assert (round(float(1 - tbp), 3), survives) == (0.116, 1)


def test_rank_options():
    assert ranked("Krav Maga", mix="100", position="range")[3] == Fraction(20, 27)
    assert ranked("Sentinels", mix="3 = 100 %", powers=False)[3] == 1 - hit(3, 4)
    assert ranked("Tarn", mix="0/1", height=True, aura=["Raelin"])[3] == 1 - hit(4, 7)
    assert ranked("4th Mass", repriced=True)[0] == ranked("4th Mass")[0] * 100 / 70
    assert "Siege" in heroscape.rank(era="classic", top=3).assumptions[-1]
    assert "Gimbal" in heroscape.rank(era="newer", top=3).assumptions[-1]
    for mix in ("", "lots", "0/0", "3:50/50"):
        with pytest.raises(OddsError, match="mix of attacks"):
            heroscape.rank(["Q9"], mix=mix)


def test_an_army():
    report = heroscape.army(["2x Stingers", "Stingers", "Q9", "Knights of Weston"])
    assert [report.figures[key] for key in ("points", "figures", "life")] == [430, 14, 17]
    assert "only one of Knights of Weston" in report.tables[1].cells(1)
    with pytest.raises(OddsError, match="unique"):
        heroscape.army(["Q9", "Q9"])


def test_medians():
    text = (
        "name,life,range,attack,defense,points\na,1,1,1,9,5\nb,1,1,5,2,5\nc,1,1,4,3,5\nd,1,4,2,6,5"
    )
    assert heroscape.army(cards=text).figures == {
        "melee_attack": 4,
        "melee_defense": 3,
        "ranged_attack": 2,
        "ranged_defense": 6,
    }
    assert heroscape.magic(cards=text).only("median").tables[0].rows[1][1:3] == [6, 4]


def test_only_marvel_has_a_classic_ranged_attack_above_four():
    strong = [c.name for c in Roster().of_era("classic") if c.range > 1 and c.attack > 4]
    assert strong == ["Doctor Doom", "Thanos"]


def test_fair_stacks():
    def pair(*names):
        return tuple(map(str, fair_stacks(*map(Roster().card, names)) or ()))

    assert pair("Q9", "Stingers") == ("Major Q9", "3x Marro Stingers")
    assert pair("Blade Gruts", "Stingers") == ("3x Blade Gruts", "2x Marro Stingers")
    assert pair("Q9", "Crixus") == ()


def test_the_matrix_holds_the_duels():
    ranking, grid, played = heroscape.matrix(SOME, tolerance="40%").tables
    names = list(grid.cells(0))
    cell = {(row[0], foe): x for row in grid.rows for foe, x in zip(names, row[1:], strict=True)}
    knights, sentinels = "Knights of Weston", "Sentinels of Jandar"
    duel = heroscape.duel(f"2x {knights}", sentinels).figures["first_wins"]
    assert cell[knights, sentinels] == pytest.approx(duel) == 1 - cell[sentinels, knights]
    assert [f"2x {knights}", 140, sentinels, 110] in [list(row[:4]) for row in played.rows]
    means = list(ranking.cells("Mean chance"))
    assert means == sorted(means, reverse=True)
    first = [x for x in grid.rows[0][1:] if x is not None]
    assert means[0] == pytest.approx(sum(first) / len(first))


def test_the_matrix_says_what_it_skips():
    report = heroscape.matrix(["Morsbane", "Syvarris", "Crixus", "Isamu"])
    assert report.figures["duels"] == 1
    assert "Morsbane v Syvarris (Morsbane's Rod of Negation would act" in report.assumptions[-2]
    assert "Morsbane and Isamu" in report.assumptions[-1]


def test_the_matrix_is_the_same_on_any_executor():
    from dask.distributed import Client

    expected = heroscape.matrix(SOME, tolerance="40%", workers=1).tables[1].rows
    with ThreadPoolExecutor(2) as threads:
        assert heroscape.matrix(SOME, tolerance="40%", executor=threads).tables[1].rows == expected
    with Client(n_workers=1, threads_per_worker=1, dashboard_address=None) as client:
        report = heroscape.matrix(SOME, tolerance="40%", executor=client.get_executor())
    assert report.tables[1].rows == expected


def test_the_matrix_runs_from_a_script_with_no_main_guard(tmp_path):
    script = tmp_path / "script.py"
    script.write_text(
        "from oddsmith.analyses import heroscape\n"
        f"print(heroscape.matrix({SOME}, tolerance='100%').figures['duels'])\n"
    )
    done = subprocess.run([sys.executable, script], capture_output=True, text=True, check=True)
    assert done.stdout == "15\n"


def test_a_duel_past_a_limit_does_not_end_the_matrix():
    gnats = "name,life,range,attack,defense,points,figures,type\nGnats,1,1,1,1,1,4,common squad"
    report = heroscape.matrix(["Gnats", "Krav Maga", "Syvarris"], cards=gnats)
    assert report.figures["duels"] == 1
    assert any("past a limit" in line and "100x Gnats" in line for line in report.assumptions)
