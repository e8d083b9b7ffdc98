"""Games with `sees`, against published values and against trying every pure strategy."""

import random
import sys
from fractions import Fraction as F
from functools import cache, partial
from itertools import product

import pytest

from benchmarks.hidden import goofspiel, leduc
from examples import kuhn_poker, liars_dice
from oddsmith import Choice, Dist, End, Gain, OddsError, Simultaneous, TooLarge, d, solve
from oddsmith.solver import Endless
from oddsmith.solver.hidden import equilibrium
from oddsmith.solver.hidden.linear_program import Corner, LinearProgram

COIN = (0, 1)


def random_game(seed):
    """A secret, a hidden stage and an open ending; states that nobody can tell apart are shared."""
    rng = random.Random(seed)
    movers = [rng.choice(COIN) for _ in range(3)]
    hint = {(turn, *past): rng.choice(COIN) for turn in range(3) for past in product(COIN, COIN)}
    odds = rng.randint(1, 4), rng.randint(1, 4)

    @cache
    def rule(state):
        pay = random.Random(f"{seed} {state}").randint
        if state == "deal":
            return Dist({(secret, (), ((), ())): odds[secret] for secret in COIN})
        if state == "open 0":
            return Simultaneous({pair: End(pay(-5, 5)) for pair in product(COIN, COIN)})
        if state == "open 1":
            return Choice({0: End(pay(-2, 2)), 1: Gain(pay(-1, 1), "open 0")}, seed % 2)
        secret, moves, pasts = state
        if len(moves) == 3:
            return Dist([End(pay(-9, 9)), Gain(pay(-3, 3), f"open {pay(0, 1)}")])
        player = movers[len(moves)]
        last = moves[-1] if moves else 0
        seen = (*pasts[player], hint[len(moves), secret, last] if not pasts[player] else None)

        def onward(move):
            known = tuple((*seen, move) if who == player else pasts[who] for who in COIN)
            return Gain(pay(-1, 1), (secret, (*moves, move), known))

        return Choice({move: onward(move) for move in COIN[:: pay(0, 1) or -1]}, player, sees=seen)

    return rule


def mean(rule, thing, mix):
    """The mean score when `mix(seen, player)` gives the chances of the moves 0 and 1."""
    if isinstance(thing, End):
        return thing.score
    if isinstance(thing, Gain):
        return thing.points + mean(rule, thing.then, mix)
    if isinstance(thing, Dist):
        return sum(F(thing[x]) * mean(rule, x, mix) for x in thing.weights)
    result = rule(thing)
    if isinstance(result, Simultaneous):
        chances = {(a, b): mix(thing, 0)[a] * mix(thing, 1)[b] for a, b in result.moves}
    elif isinstance(result, Choice):
        chances = mix(thing if isinstance(thing, str) else result.sees, result.player)
    else:
        return mean(rule, result, mix)
    return sum(chances[m] * mean(rule, to, mix) for m, to in result.moves.items() if chances[m])


def best_pure(rule, start, player, mix):
    """The best score of any of a player's pure strategies against the other's mix."""
    scores, pending = [], [{}]
    while pending:
        pure = pending.pop()

        def both(seen, who, pure=pure):
            return (1 - pure[seen], pure[seen]) if who == player else mix(seen, who)

        try:
            scores.append(mean(rule, start, both))
        except KeyError as undecided:
            pending += [pure | {undecided.args[0]: move} for move in COIN]
    return (min if player else max)(scores)


@pytest.mark.parametrize("seed", range(30))
@pytest.mark.parametrize("small", [0, 200], ids=["floats", "fractions"])
def test_no_pure_strategy_gains_on_the_mix(seed, small, monkeypatch):
    monkeypatch.setattr(equilibrium, "_SMALL", small)
    rule = random_game(seed)
    game = solve(rule, "deal")
    assert not game.error
    mix = cache(game.mix)
    assert best_pure(rule, "deal", 0, mix) == game.value == best_pure(rule, "deal", 1, mix)


@pytest.mark.parametrize("seed", range(20))
def test_a_habit_meets_its_best_counter(seed):
    def habit(seen, _=None):
        return Dist({0: 1, 1: random.Random(f"{seed} {seen}").randint(0, 2)})

    rule, player = random_game(seed), seed // 2 % 2
    game = solve(rule, "deal")
    assert game.following(habit, player).value == best_pure(rule, "deal", 1 - player, habit)
    assert game.following(habit, None).value == mean(rule, "deal", habit)


@pytest.mark.parametrize("seed", range(10))
def test_the_bound_covers_a_poor_answer_in_floats(seed, monkeypatch):
    rule, rng, in_floats = random_game(seed), random.Random(seed), LinearProgram.in_floats
    truth = solve(rule, "deal").value

    def blurred(program):
        return Corner(*([x + rng.random() / 99 for x in part] for part in in_floats(program)))

    monkeypatch.setattr(equilibrium, "_SMALL", 0)
    monkeypatch.setattr(LinearProgram, "in_floats", blurred)
    game = solve(rule, "deal")
    low, high = (best_pure(rule, "deal", player, cache(game.mix)) for player in (1, 0))
    assert low <= truth <= high and low <= F(game.value) <= high and high - low <= game.error
    assert solve(rule, "deal", exact=True).value == truth


@pytest.mark.parametrize("seed", range(40))
def test_states_seen_in_full_may_be_reached_in_several_ways(seed):
    """Player 0 wanders among states that they see, and player 1 then guesses blind."""

    @cache
    def rule(state):
        pay = random.Random(f"{seed} {state}").randint
        if isinstance(state, int):
            return Choice({guess: End(pay(-9, 9)) for guess in COIN}, 1, sees=state % 2)
        turn = int(state[0]) + 1
        ahead = [f"{turn}{place}" if turn < 3 else place for place in range(3)]
        moves = {move: Dist([ahead[pay(0, 2)], ahead[pay(0, 2)]]) for move in COIN}
        return Choice({move: Gain(pay(0, 2), to) for move, to in moves.items()})

    game = solve(rule, "00")
    assert best_pure(rule, "00", 0, game.mix) == game.value == best_pure(rule, "00", 1, game.mix)
    habit = {state: Dist({0: 1, 1: 2}) for state in game.states if str(state) in ("11", "20", "21")}
    game = game.following(habit)

    def kept(state):
        return habit[state].map(rule(state).moves.get) if state in habit else rule(state)

    assert best_pure(kept, "00", 0, game.mix) == game.value == best_pure(kept, "00", 1, game.mix)


def test_a_habit_may_cover_just_a_state_where_ways_join():
    rules = {
        0: Choice({"left": Gain(1, "hall"), "right": "hall"}),
        "hall": Choice({"in": "cellar", "out": End(0)}),
        "cellar": Choice({"x": End(2), "y": End(1)}, sees=None),
    }
    game = solve(rules.get, 0).following({"hall": Dist(["in", "out"])})
    assert (game.value, game.mix(0), game.mix("hall")) == (2, Dist(["left"]), Dist(["in", "out"]))


def test_kuhn_poker(capsys):
    """Kuhn, "A Simplified Two-Person Poker": the second player's best strategy is unique."""
    game = solve(kuhn_poker.kuhn, kuhn_poker.START)
    assert (game.value, game.error) == (F(-1, 18), 0)
    assert game.mix(("jack", "check"), player=1) == Dist({"bet": 1, "check": 2})
    assert game.mix(("king",))["bet"] == 3 * game.mix(("jack",))["bet"]
    assert game.outcomes.mean() == F(-1, 18)
    assert [1, "('queen', 'bet')", "fold 66.67%, call 33.33%"] in game.table().rows
    kuhn_poker.main()
    assert "-1/18" in capsys.readouterr().out


def test_readers_follow_the_mixes():
    def habit(seen):
        return "call" if "bet" in seen else Dist(["bet", "check"])

    game = solve(kuhn_poker.kuhn, kuhn_poker.START).following(habit, None)
    assert game.outcomes == Dist({-2: 3, -1: 1, 1: 1, 2: 3})
    assert game.length == 3 + F(1, 4) and game.duration == Dist({3: 3, 4: 1})
    assert game.after(2)[("jack", "king"), ("bet",)] == F(1, 12)
    assert game.visits[("jack", "king"), ("check", "bet")] == pytest.approx(1 / 24)
    with pytest.raises(OddsError, match=r"Use mix\(seen, player\)"):
        game.best((("jack", "king"), ()))


def test_published_values():
    """OpenSpiel 2.0.2's linear program; Goofspiel is the same for both players."""
    game = solve(leduc, ((), None, (), ()))
    assert game.error < 1e-9 and abs(game.value - F("-0.085606424078")) < 1e-11
    exact = solve(leduc, ((), None, (), ()), exact=True)
    assert not exact.error and abs(exact.value - F(game.value)) <= game.error
    assert solve(partial(goofspiel, 4), ((), ())).value == 0
    assert solve(liars_dice.liars_dice(6), liars_dice.START).value == F(-7, 258)


def test_scores_far_from_zero_keep_a_tight_bound():
    """Hide in one of many places, where being found costs its number: a diagonal matrix game."""
    places = range(1, 120)

    def hide(state):
        if not state:
            return Choice({place: place for place in places}, sees=None)
        return Choice({p: End(10**12 - p * (p == state)) for p in places}, 1, sees=None)

    game = solve(hide, 0)
    assert abs(F(game.value) - 10**12 + 1 / sum(F(1, p) for p in places)) <= game.error < 1e-9


def test_a_browser_solves_small_games_and_refuses_large_ones(monkeypatch):
    truth = solve(liars_dice.liars_dice(3), liars_dice.START).value
    monkeypatch.setattr(sys, "platform", "emscripten")
    assert solve(liars_dice.liars_dice(3), liars_dice.START).value == truth
    with pytest.raises(TooLarge, match="needs SciPy"):
        solve(liars_dice.liars_dice(4), liars_dice.START)


def test_an_endless_roll_is_inside_the_bound():
    def guess(state):
        if state == "roll":
            return d(2).explode()
        return Choice({"low": End(state == 1), "high": End(state > 3)}, sees=None)

    game = solve(guess, "roll")
    assert 0 < game.error < 1e-9 and abs(F(game.value) - F(1, 2)) <= game.error
    assert game.mix(None) == Dist(["low"])


def test_an_endless_roll_may_hide_any_gain():
    def rule(state):
        return Choice({"on": Gain(state, End(0))}, sees=None) if state else d(2).explode()

    with pytest.raises(OddsError, match="too rare to be listed"):
        solve(rule, 0, scores=(0, 1))


BLIND = Choice({"x": End(1), "y": End(0)}, sees="dark")


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        ({0: Choice({"l": "a", "r": "b"}), "a": BLIND, "b": BLIND}, "forgets.*'a' and 'b'"),
        ({0: Choice({"l": 1, "r": 2}), 1: "a", 2: "a", "a": BLIND}, "forgets.*1 and 2"),
        ({0: Choice({"x": 1, "y": End(0)}, sees="dark"), 1: BLIND}, "forgets.*0 and 1"),
        (
            {0: d(2), 1: Choice({"on": "a"}, sees=1), 2: Choice({"on": "b"}, sees=2)}
            | {"a": BLIND, "b": BLIND},
            "forgets.*'a' and 'b'",
        ),
        ({0: d(2), 1: BLIND, 2: Choice({"x": End(1)}, sees="dark")}, "apart the states 1 and 2"),
        ({0: Dist([1, "dark"]), 1: BLIND, "dark": Choice(BLIND.moves)}, "not equal to a state"),
    ],
)
def test_unsound_sights_are_refused_with_two_states(rules, message):
    with pytest.raises(OddsError, match=message):
        solve(rules.get, 0)


def test_a_cycle_is_named():
    rules = {0: 1, 1: Choice({"again": 2, "stop": End(1)}, sees=None), 2: 1}
    with pytest.raises(Endless, match="1 -> 2 -> 1"):
        solve(rules.get, 0)


def test_bad_habits_and_sights_are_named():
    game = solve(kuhn_poker.kuhn, kuhn_poker.START)
    with pytest.raises(OddsError, match="a function or a dict"):
        game.following("bet")
    with pytest.raises(OddsError, match="plays 'bet' on seeing"):
        game.following(lambda _: "bet")
    with pytest.raises(OddsError, match="'jack', which the player never sees"):
        game.following({"jack": "bet"})
    with pytest.raises(OddsError, match="Player 1 never chooses on seeing"):
        game.mix(("jack",), player=1)
    assert game.following({("jack",): Dist({"bet": 1, "check": 2})}).value == F(-1, 18)
