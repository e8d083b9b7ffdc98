"""Games of rounds, against the same games written out for `solve`."""

from fractions import Fraction
from random import Random

import pytest

from oddsmith import Choice, Dist, End, Gain, OddsError, TooLarge, d, limits, solve
from oddsmith.numbers import error_of
from oddsmith.solver import Endless, Midturn, Rounds

ORDERS = [Dist(["AB"]), Dist({"ABAB": 2, "BABA": 1}), Dist(["AAB", "C", "BC"])]


def random_turns(draw):
    """Turns that mostly stay or go down, with choices, repeats, and sometimes a way back up."""
    climbs, plain = draw.random() < 0.4, draw.random() < 0.2
    ends = [End(-3), End(Fraction(1, 3)), End(7)]

    def roll(n):
        results = [n, n, draw.randint(0, n), draw.randint(0, 4 if climbs else n), draw.choice(ends)]
        results += [] if plain else [Midturn((n, 0)), Midturn((draw.randint(0, n), 1))]
        return Dist(draw.choices(results, k=draw.randint(1, 4)))

    def step(n):
        if plain or draw.random() < 0.5:
            return roll(n)
        return Choice({"x": roll(n), "y": roll(n)}, draw.randint(0, 1))

    return {
        (letter, state): step(n)
        for letter in "ABC"
        for n in range(5)
        for state in (n, Midturn((n, 0)), Midturn((n, 1)))
    }


def written_out(turns, orders, opening, renew):
    def rule(state):
        left, here = state
        if not left:
            return orders.map(lambda order: (order, renew(here)))

        def after(there):
            if isinstance(there, End):
                return there
            return (left if isinstance(there, Midturn) else left[1:], there)

        result = turns[left[0], here]
        if isinstance(result, Choice):
            return Choice({name: x.map(after) for name, x in result.moves.items()}, result.player)
        return result.map(after)

    return solve(rule, (opening, 4), exact=True)


@pytest.mark.parametrize("batch", range(4))
def test_rounds_equal_the_game_written_out(batch):
    solved = 0
    for seed in range(100 * batch, 100 * batch + 100):
        draw = Random(seed)
        turns, orders = random_turns(draw), draw.choice(ORDERS)
        opening, renew = draw.choice(["", "", "", "CC"]), draw.choice([None, lambda n: n - n % 2])
        game = Rounds(lambda *key, t=turns: t[key], 4, orders, opening=opening, renew=renew)
        try:
            truth = written_out(turns, orders, opening, renew or int)
        except Endless:
            with pytest.raises(Endless):
                _ = game.value
            continue
        solved += 1
        assert abs(Fraction(game.value) - truth.value) <= error_of(game.value) < 1e-30
        assert float(game.outcomes.mean()) == pytest.approx(float(truth.value))
        if not any(isinstance(result, Choice) for result in turns.values()):
            begun = truth.mean_total(lambda state: bool(state[0]) and type(state[1]) is int)
            assert abs(Fraction(game.mean_turns) - begun) <= error_of(game.mean_turns) < 1e-30
        for each in game.decisions():
            costs = truth.costs((each.turns, each.state))
            assert each.costs == pytest.approx({name: float(x) for name, x in costs.items()})
    assert solved > 40


@pytest.mark.parametrize("odds", [3, 10**6, 10**40])
def test_rare_hits_keep_their_bound(odds):
    def shoot(who, state):
        return Dist({End(who == "A"): 1, state: odds - 1})

    truth, value = Fraction(odds, 2 * odds - 1), Rounds(shoot, 0, "AB").value
    assert abs(Fraction(value) - truth) <= error_of(value) < 1e-30
    with limits(exact=True):
        assert Rounds(shoot, 0, "AB").value == truth


@pytest.mark.parametrize("odds", [3, 10**30, 10**70, 10**200])
def test_a_long_stay_that_is_seldom_reached_keeps_its_bound(odds):
    def rule(state):
        if state == "start":
            return Dist({"trap": 1, End(0): odds - 1})
        return Dist({End(1): 1, "trap": odds - 1})

    game = solve(rule, "start", rounded=True)  # One step, and one more on average in the trap.
    assert abs(Fraction(game.length) - 2) <= error_of(game.length) < 1e-30
    assert abs(game.visits["trap"] - 1) <= game.visits["trap"].error


def test_a_turn_is_asked_about_once():
    asked = []

    def turn(who, life):
        asked.append((who, life))
        return d(2).map(lambda hit: life - hit + 1 or End(who == "A"))

    game = Rounds(turn, 3, Dist(["ABABAB", "BABABA"]))
    assert float(game.value) == pytest.approx(0.5)
    assert float(game.mean_turns) == pytest.approx(6)
    assert len(asked) == len(set(asked)) == 6


def test_an_endless_roll_widens_the_bound():
    def turn(who, _):
        return d(6).explode().map(lambda total: End(min(total, 10)))

    value = Rounds(turn, 0, "A", scores=(1, 10)).value
    assert abs(Fraction(value) - 4) <= error_of(value) < 1e-12


@pytest.mark.parametrize(
    ("result", "order", "message"),
    [
        (None, "A", "cannot lead to None"),
        (Gain(1, End(0)), "A", "cannot lead to Gain"),
        ([1], "A", "must be hashable"),
        (Choice({"x": End(1)}, sees=0), "A", "hides nothing"),
        (End("draw"), "A", "no score"),
        (End(1), "", "a letter for each turn"),
        (End(1), ["A", "B"], "a letter for each turn"),
    ],
)
def test_bad_rules(result, order, message):
    with pytest.raises(OddsError, match=message):
        _ = Rounds(lambda who, state: result, 0, order).value


@pytest.mark.parametrize(
    ("start", "options", "message"),
    [
        (d(2), {}, "must be one position"),
        (Midturn(0), {}, "must be one position"),
        (0, {"renew": lambda _: d(2)}, "must be one position"),
        (0, {"renew": Midturn}, "must be one position"),
        (0, {"opening": ["A"]}, "a letter for each turn"),
    ],
)
def test_bad_beginnings(start, options, message):
    with pytest.raises(OddsError, match=message):
        _ = Rounds(lambda who, state: End(1), start, "A", **options).value


def test_a_stall_is_shown_in_the_games_own_states():
    def turn(who, state):
        return Choice({"wait": state, "go": End(who == "B")}, int(who == "B"))

    with pytest.raises(Endless, match=r"\('AB', 'home'\)"):
        _ = Rounds(turn, "home", "AB").value


def test_a_long_round():
    game = Rounds(lambda who, state: Dist([End(1), state, state]), 0, "AB" * 400)
    assert float(game.mean_turns) == pytest.approx(3)


def test_positions_without_end_are_refused():
    with limits(states=500), pytest.raises(TooLarge, match="too many states"):
        _ = Rounds(lambda who, n: n + 1, 0, "AB").value


def test_the_value_alone_keeps_to_the_range_of_scores():
    def game(scores):
        return Rounds(lambda *_: Dist([End(0), End(4)]), "start", "AB", scores=scores)

    assert float(game((0, 4)).value) == 2
    with pytest.raises(OddsError, match=r"End\(4\), whose score is outside"):
        _ = game((0, 1)).value
