"""Points on a move, and the number of steps that a game takes."""

from fractions import Fraction

import pytest

from oddsmith import Choice, Dist, End, Gain, Simultaneous, d, solve
from oddsmith.errors import Misuse, Unknown
from oddsmith.numbers import bounded, error_of
from oddsmith.solver import Endless
from oddsmith.solver.answers import play
from tests.solver.oracle import inside


@pytest.mark.parametrize(
    "result, steps",
    [
        (Gain(3, End(1)), 0),
        (Gain(1, Gain(2, "last")), 1),
        (Gain(1, d(3).map(lambda x: Gain(x, End(1)))), 1),
        (d(5).map(lambda x: Gain(x, "last")), 1),
        (d(2).map(lambda x: Gain(2 * x - 1, d(3).map(End))), 1),
        (Gain(2, Choice({"a": End(2), "b": Gain(0.5, "last")})), 1),
        (Choice({"a": Gain(1, Choice({"b": Gain(2, "last"), "c": End(9)}, 1))}), 2),
    ],
)
def test_a_gain_stands_wherever_a_state_can_and_takes_no_step(result, steps):
    game = solve(lambda state: End(1) if state == "last" else result, "start")
    assert (game.value, game.length, game.duration) == (4, steps, Dist([steps]))
    assert game.following(lambda state: game.best(state)[0]).value == 4


def test_a_gain_can_be_the_start():
    assert solve(lambda _: End(1), Gain(3, "last")).value == 4


def test_every_reader_counts_the_cost_of_a_move():
    def rule(state):
        roll = d(6).map(lambda face: End("out", 0) if face == 6 else state)
        return Choice({"pay": Gain(-7, End("out", 0)), "roll": Gain(-1, roll), "wait": Gain(-1, 0)})

    game = solve(rule, 0)
    assert game.options(0) == {"pay": -7, "roll": -6, "wait": -7}
    assert game.costs(0) == {"pay": 1, "roll": 0, "wait": 1}
    assert (game.best(0), game.mix(0), game.outcomes) == (["roll"], Dist(["roll"]), Dist(["out"]))
    assert game.following({0: Dist(["pay", "roll"])}).value == Fraction(-48, 7)
    with pytest.raises(Endless, match="cannot end"):
        game.following({0: "wait"})


@pytest.mark.parametrize("player, points", [(0, 1), (1, -1), (0, Fraction(1, 10**50))])
@pytest.mark.parametrize("size", [1, 3, 6000])
def test_a_cycle_that_pays_is_refused_and_one_that_costs_is_left(player, points, size):
    def ring(points):
        return lambda s: Choice({"on": Gain(points, (s + 1) % size), "stop": End(0)}, player)

    with pytest.raises(Endless, match="gain for ever"):
        solve(ring(points), 0)
    assert inside(solve(ring(-points), 0).value, 0)


@pytest.mark.parametrize("player, sign", [(0, 1), (1, -1)])
@pytest.mark.parametrize("detour", ["back", "round"])
@pytest.mark.parametrize("rounded", [False, True])
def test_a_player_who_alone_can_end_a_wait_has_to(player, sign, detour, rounded):
    def rule(state):
        if state == "back":
            return Choice({"wait": "ask", "pay": Gain(-3 * sign, End(0))}, player)
        if state == "round":
            return Choice({"wait": Gain(0, "back"), "leave": End(-5 * sign)}, player)
        return Choice({"dear": Gain(sign, detour), "free": "back"}, 1 - player)

    game = solve(rule, "ask", rounded=rounded)
    assert inside(game.value, -3 * sign)
    assert (game.best("ask"), game.best("back")) == (["free"], ["pay"])


def test_a_large_cycle_collects_its_points():
    def rule(place):
        return d(4).map(lambda x: Gain(x, (place + x) % 6000 if x > 1 else End(0)))

    game = solve(rule, 0)
    assert abs(Fraction(game.value) - 10) <= game.error < 1e-11


def test_an_inexact_roll_or_gain_widens_the_bound():
    def game(heads, points, error):
        toss = Dist.mix([(Gain(points, 0), heads), (End(0), 1000 - heads)], error=error)
        return solve(lambda _: Choice({"toss": toss, "stop": End(1)}), 0)

    for rough, truth in [
        (game(500, 5, 0.001), game(501, 5, 0)),
        (game(500, 5, 0.001), game(499, 5, 0)),
        (game(900, bounded(Fraction(5), 0.01), 0), game(900, Fraction(501, 100), 0)),
    ]:
        assert abs(Fraction(rough.value) - truth.value) <= error_of(rough.value) < 0.2


def test_the_points_of_a_cut_roll_are_refused_until_it_is_clipped():
    def rule(roll):
        return lambda _: roll.map(lambda x: Gain(x, End(False)))

    for scores in (None, (0, 1)):
        with pytest.raises(Unknown, match="any number of points"):
            _ = solve(rule(d(6).explode()), 0, scores=scores).value
    assert inside(solve(rule(d(6).explode().clip(high=7)), 0).value, Fraction(11, 3))


@pytest.mark.parametrize("points", [d(6), "3", None, float("nan"), float("inf")])
def test_points_must_be_a_number(points):
    with pytest.raises(Misuse, match="finite number"):
        Gain(points, "next")


@pytest.mark.parametrize("walked", [0, play._WALKED_EDGES])
def test_the_wait_for_two_sixes_has_its_closed_form(walked, monkeypatch):
    monkeypatch.setattr(play, "_WALKED_EDGES", walked)
    duration = solve(lambda n: End(0) if n == 2 else d(6).map(lambda x: n + x // 6), 0).duration
    for n in (1, 2, 3, 40, 500):
        assert inside(duration[n], (n - 1) * Fraction(5, 6) ** (n - 2) / 36)
    mean = duration.mean()
    assert abs(Fraction(mean) - 12) <= error_of(mean) < 1e-9


@pytest.mark.parametrize("walked", [0, play._WALKED_EDGES])
@pytest.mark.parametrize("hidden", [False, True])
def test_the_duration_of_mixed_play(hidden, walked, monkeypatch):
    def rule(state):
        if state == "start":
            return Simultaneous({(a, b): (a, b) for a in "ht" for b in "ht"})
        if isinstance(state, tuple):
            then = Gain(1, 3) if state[0] == state[1] else 0
            return Choice({"on": then}, sees=state[0]) if hidden else then
        return state - 1 if state else End(0)

    monkeypatch.setattr(play, "_WALKED_EDGES", walked)
    game = solve(rule, "start")
    assert all(inside(x, 0.5) for x in (game.value, game.duration[2], game.duration[5]))
