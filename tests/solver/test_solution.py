"""Stalling, refusals, long games and strategy tables, against closed forms."""

import gc
import subprocess
import sys
from fractions import Fraction

import pytest

from oddsmith import Bounded, Choice, Dist, End, OddsError, TooLarge, chance, d, limits, solve
from oddsmith.budget import watching
from oddsmith.solver import Endless
from tests.solver.oracle import inside

COIN = Dist([End(True), End(False)])


def ruin(goal, up=1, down=1):
    return lambda n: End(n == goal) if n in (0, goal) else Dist({n + 1: up, n - 1: down})


@pytest.mark.parametrize("player", [0, 1])
@pytest.mark.parametrize("wait", ["start", "elsewhere"])
def test_waiting_is_no_win_for_either_player(player, wait):
    def rule(state):
        return Choice({"wait": wait, "go": COIN}, player) if state == "start" else "start"

    game = solve(rule, "start")
    assert game.value == Fraction(1, 2)
    assert game.best("start") == ["go"]
    assert game.outcomes == Dist([True, False])
    assert game.length == 1


def test_a_player_cannot_wait_out_a_sure_loss():
    assert solve(lambda _: Choice({"wait": 0, "pay": End(-5)}), 0).value == -5


def passing(first_exit, second_exit):
    return lambda p: Choice({"pass": 1 - p, "go": End((first_exit, second_exit)[p])}, p)


def test_both_may_pass_if_one_gains_by_moving():
    game = solve(passing(7, 3), 0)
    assert (game.value, game.value_at(1), game.best(0)) == (7, 3, ["go"])


def test_a_standoff_is_refused_with_its_cycle():
    with pytest.raises(Endless, match=r"neither player gains.*: (0 -> 1 -> 0|1 -> 0 -> 1)"):
        solve(passing(3, 7), 0)


@pytest.mark.parametrize("size, cycle", [(3, "0 -> 1 -> 2 -> 0"), (6000, r"\(5,994 more\)")])
def test_a_game_that_cannot_end_is_refused_with_its_cycle(size, cycle):
    with pytest.raises(Endless, match=cycle):
        solve(lambda n: Dist([0, End(1)]) if n == "start" else (n + 1) % size, "start")


def test_a_strategy_that_only_waits_is_refused():
    game = solve(lambda _: Choice({"wait": 0, "go": COIN}), 0)
    with pytest.raises(Endless):
        game.following(lambda _: "wait")


def test_best_moves_in_an_open_field_lead_to_the_exit():
    def rule(place):
        x, y = place
        if place == (59, 59):
            return COIN
        steps = {"left": (x - 1, y), "down": (x, y - 1), "right": (x + 1, y), "up": (x, y + 1)}
        return Choice({way: to for way, to in steps.items() if 0 <= min(to) <= max(to) < 60})

    game = solve(rule, (0, 0))
    assert inside(game.value, Fraction(1, 2))
    assert game.best((30, 30)) == ["right", "up"]


def test_long_chains_need_no_recursion():
    game = solve(lambda n: End(n) if n == 20_000 else n + 1, 0)
    assert (game.value, game.length, game.error) == (20_000, 20_000, 0)


@pytest.mark.parametrize("goal, exact", [(50, False), (600, True), (6000, False)])
def test_gamblers_ruin(goal, exact):
    fair = solve(ruin(goal), 30, exact)
    assert inside(fair.value, Fraction(30, goal))
    assert inside(fair.outcomes[True], Fraction(30, goal))
    assert abs(Fraction(fair.length) - 30 * (goal - 30)) <= getattr(fair.length, "error", 0) < 1e-6
    odds = Fraction(19, 18)
    biased = solve(ruin(goal, 18, 19), goal - 10, exact)
    assert inside(biased.value, (odds ** (goal - 10) - 1) / (odds**goal - 1))
    assert isinstance(biased.value, Bounded) == (goal == 6000)


def test_every_stake_ties_in_a_fair_game_but_staking_nothing_only_stalls():
    def rule(n):
        if n in (0, 3000):
            return End(n == 3000)
        return Choice({x: Dist([n + x, n - x]) for x in range(min(n, 3000 - n, 2) + 1)})

    game = solve(rule, 1000)
    assert inside(game.value, Fraction(1, 3))
    assert game.best(1000) == [1, 2]


@pytest.mark.parametrize("size", [5, 22])
def test_a_walk_leaves_a_square_by_each_side_alike(size):
    steps = Dist([(0, 1), (1, 0), (0, -1), (-1, 0)])

    def rule(place):
        if size in map(abs, place):
            return End(place[0] == size)
        return steps.map(lambda step: (place[0] + step[0], place[1] + step[1]))

    assert inside(solve(rule, (0, 0)).value, Fraction(1, 4))


def test_a_cycle_left_once_in_an_age_is_still_solved():
    def rule(n):
        return Dist({(n + 1) % 3000: 10**40, End(True): 1, End(False): 2})

    assert inside(solve(rule, 0).value, Fraction(1, 3))


def test_the_mean_wait_to_collect_fifty_coupons():
    def rule(seen):
        return End(True) if seen == 50 else chance(Fraction(50 - seen, 50)) + seen

    assert solve(rule, 0).length == sum(Fraction(50, k) for k in range(1, 51))


def test_a_cut_tail_is_counted_in_the_bound():
    game = solve(lambda _: d(6).explode().map(lambda total: End(total % 2 == 0)), 0)
    assert game.error > 0
    assert inside(game.value, Fraction(2, 5))


def test_the_position_after_many_steps_is_bounded_or_exact_on_request():
    def rule(_):
        return Dist({"on": 999, End("off"): 1})

    truth = Fraction(999, 1000) ** 2000
    rounded = solve(rule, "on").after(2000)["on"]
    assert isinstance(rounded, Bounded) and inside(rounded, truth)
    assert solve(rule, "on", exact=True).after(2000)["on"] == truth


def test_outcomes_need_no_scores_but_values_and_choices_do():
    game = solve(lambda _: Dist([End("red"), End("blue")]), 0)
    assert (game.outcomes["red"], game.error) == (Fraction(1, 2), 0)
    with pytest.raises(OddsError, match="score=1"):
        _ = game.value
    with pytest.raises(OddsError, match="score=1"):
        solve(lambda _: Choice({"a": End("red"), "b": End(1)}), 0)


def test_a_table_joins_only_whole_numbers_in_a_row_with_one_move():
    def rule(n):
        return Dist([1, 2, 3, 4, 6, 7, 7.5]) if n == 0 else Choice({"a": End(n), "b": End(2.5)})

    rows = [["1 to 2", "b"], ["3 to 4", "a"], ["6 to 7", "a"], ["7.5", "a"]]
    assert solve(rule, 0).table().rows == rows


def test_a_strategy_may_be_a_dict_or_roll_for_its_move():
    game = solve(lambda _: Choice({"safe": End(1), "bold": End(3)}), 0)
    assert game.following({0: "safe"}).value == 1
    assert game.following({}).value == 3
    assert game.following(lambda _: Dist(["safe", "bold"])).value == 2
    with pytest.raises(OddsError, match=r"plays 'fold'.*\['safe', 'bold'\]"):
        game.following(lambda _: "fold")


@pytest.mark.parametrize(
    "ask, message",
    [
        (lambda: solve(lambda _: None, 0), "returned nothing for the state 0"),
        (lambda: solve(lambda _: End(1), [1]), "must be hashable"),
        (lambda: solve(lambda _: {1: 0.5, 2: 0.5}, 0), "must be hashable"),
        (lambda: solve(lambda _: End([1]), 0).outcomes, "must be hashable"),
        (lambda: solve(lambda _: Choice({"a": End([1], score=1)}), 0), "must be hashable"),
        (lambda: solve(0, 0), "takes the rule"),
        (lambda: Choice({}), "at least one move"),
        (lambda: Choice(["a"]), "dict of moves"),
        (lambda: Choice({"a": 1}, player=2), "player 0 or player 1"),
        (lambda: solve(lambda _: End(1), 0).best(5), "cannot be reached from 0"),
        (lambda: solve(lambda _: End(1), 0).after(-1), "at least 0"),
        (lambda: solve(lambda _: End(1), 0).grid(print, x=[1]), "2 named ranges"),
    ],
)
def test_mistakes_are_named(ask, message):
    with pytest.raises(OddsError, match=message):
        ask()


def test_endless_states_meet_the_limit():
    with limits(states=500), pytest.raises(TooLarge, match="states limit"):
        solve(lambda n: n + 1, 0)


def test_a_long_solve_reports_progress_and_can_be_interrupted():
    def interrupt(task, done, total):
        raise KeyboardInterrupt

    with watching(interrupt), pytest.raises(KeyboardInterrupt):
        solve(lambda n: n + 1, 0)


def test_a_rule_runs_with_the_garbage_collector_as_it_was():
    assert solve(lambda _: End(gc.isenabled()), 0).value == 1


def test_small_games_and_battles_import_no_numpy():
    script = (
        "import sys; from oddsmith import *; from oddsmith.games.risk import War;"
        "solve(lambda n: End(n) if n in (0, 9) else Dist([n - 1, n + 1]), 4).outcomes;"
        "War().battle(500, 500); sys.exit('numpy' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
