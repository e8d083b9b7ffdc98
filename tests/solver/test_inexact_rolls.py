"""Games over endless and rounded rolls: the truth lies inside whatever a reader returns."""

from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from oddsmith import Bounded, Choice, Dist, End, OddsError, Tries, d, limits, solve
from oddsmith.errors import Unknown
from oddsmith.numbers import error_of
from oddsmith.solver import Attrition
from oddsmith.solver.values import rational
from tests.solver.oracle import Move, games, inside, play, settled_values, worth

EXPLODING = d(6).explode()
# Each roll, a number that only its rarest outcomes exceed, and the true chance of that.
ROLLS = [
    (EXPLODING, 6, Fraction(1, 6)),
    (EXPLODING, 132, Fraction(1, 6**22)),
    (EXPLODING, 300, Fraction(1, 6**50)),
    (Tries("1/2").wait(), 3, Fraction(1, 2**3)),
    (Tries("1/2").wait(), 200, Fraction(1, 2**200)),
    (Dist.mix([(0, 999), (1, 1)], error=1e-3), 0, Fraction(1, 600)),
    (Dist.mix([(0, 1)], error=1e-3, complete=False), 0, Fraction(1, 1001)),
]


def holds(figure, truth):
    return abs(Fraction(figure) - truth) <= getattr(figure, "error", 0)


def check_dist(dist, truth):
    assert set(dist.weights) <= {x for x, chance in truth.items() if chance}
    for outcome, chance in truth.items():
        assert holds(dist[outcome], chance)
        assert (dist[outcome] == 0) <= (chance == 0)
        assert outcome in dist.weights or not (chance and dist.complete)


@st.composite
def inexact_games(draw, gains=False):
    """A game with its true chances, and a rule in which a roll's high outcomes lead elsewhere."""
    game, rolls = draw(games(most=3, gains=gains)), {}
    for state, node in game.items():
        for name, move in enumerate(() if isinstance(node, End) else node[1]):
            roll, limit, rare = draw(st.sampled_from([ROLLS[5]] if gains else ROLLS))
            usual, stray = Dist(move), draw(st.sampled_from(sorted(game)))
            rolls[state, name] = roll.map(lambda x: stray if x > limit else move.result())  # noqa: B023
            truth = {to: (1 - rare) * chance for to, chance in usual.items()}
            node[1][name] = Move(truth | {stray: truth.get(stray, 0) + rare})
            node[1][name].points = (1 - rare) * move.points

    def rule(state):
        if isinstance(node := game[state], End):
            return node
        return Choice({name: rolls[state, name] for name in range(len(node[1]))}, node[0])

    return game, rule


@pytest.mark.parametrize("floats", [False, True])
@settings(max_examples=100, derandomize=True)
@given(drawn=inexact_games() | inexact_games(gains=True))
def test_every_reader_holds_the_truth(floats, drawn):
    game, rule = drawn
    (truth,) = settled_values(game)
    with pytest.MonkeyPatch.context() as patch:
        if floats:
            patch.setattr(rational, "_CHEAP_CYCLIC_STATES", 0)
        solved = solve(rule, 0, scores=(-2, 2))
        assert solved.error < 0.5
        for state in solved.states:
            assert holds(solved.value_at(state), truth[state])
            for name, value in solved.options(state).items():
                true = worth(game[state][1][name], truth)
                assert holds(value, true)
                assert holds(solved.costs(state)[name], abs(true - truth[state]))
                assert name in solved.best(state) or true != truth[state]
        check_fixed_play(game, solved.following(lambda _: 0, player=None))


def check_fixed_play(game, fixed):
    picks = dict.fromkeys(game, 0)
    ends = [end for end in game.values() if isinstance(end, End)]
    assert holds(fixed.value, play(game, picks)[0])
    # The other readers take no notice of points.
    game = {s: x if isinstance(x, End) else (x[0], [*map(Move, x[1])]) for s, x in game.items()}
    check_dist(fixed.outcomes, {end.outcome: play(game, picks, end.__eq__)[0] for end in ends})
    try:
        assert holds(fixed.length, play(game, picks, lambda _: 0, step=lambda _: 1)[0])
    except Unknown:
        assert not fixed.outcomes.complete
    for state, visits in fixed.visits.items():
        assert holds(visits, true_visits(game, picks, state))
    position = {0: Fraction(1)}
    for steps in range(4):
        check_dist(fixed.after(steps), position)
        before, position = position, dict.fromkeys(game, 0)
        for state, chance in before.items():
            move = {state: 1} if isinstance(game[state], End) else game[state][1][0]
            for target, share in move.items():
                position[target] += chance * share


def true_visits(game, picks, state):
    """The chance of getting to a state, over the chance of never coming back to it."""
    arrival = play(game | {state: End("here")}, picks, lambda end: end.outcome == "here")
    back = 0 if isinstance(game[state], End) else worth(game[state][1][0], arrival)
    return arrival[0] / (1 - back)


def test_a_game_decided_near_the_cut_has_the_truth_inside_its_bound():
    game = solve(lambda s: EXPLODING.map(lambda x: End(x > 150) if x >= 145 else s), 0)
    assert holds(game.value, Fraction(1, 6))
    assert game.value != 0
    assert game.outcomes[True] != 0


def test_scores_that_a_tail_can_hide_are_asked_for():
    def rule(_):
        return Tries("1%").wait().map(lambda n: End(1.01**n))

    game = solve(rule, 0)
    assert inside(game.outcomes[1.01], Fraction(1, 100))
    with pytest.raises(Unknown, match="scores="):
        _ = game.value
    with pytest.raises(Unknown, match="scores="):
        solve(lambda _: Choice({"wait": rule(0), "take": End(50)}), 0)


@pytest.mark.parametrize(
    "scores, message",
    [((1, 5), r"End\(6\).*outside"), ((6, 1), "lowest"), (6, "takes the"), ((0, 1e999), "finite")],
)
def test_wrong_scores_are_named(scores, message):
    with pytest.raises(OddsError, match=message):
        solve(lambda _: d(6).map(End), 0, scores=scores)


def test_a_way_out_that_is_not_listed_is_not_called_endless():
    def game(roll):
        return solve(lambda s: roll.map(lambda x: End(1) if x > 150 else s), 0)

    with pytest.raises(Unknown, match="too rare to be listed"):
        game(EXPLODING)
    assert game(d(6).explode(depth=50)).value == 1


def test_waiting_for_an_unlisted_win_is_not_worth_nothing():
    wait = EXPLODING.map(lambda x: End(True) if x > 300 else 0)
    with pytest.raises(Unknown, match="as often as they like"):
        solve(lambda _: Choice({"wait": wait, "resign": End(False)}), 0)


def test_a_length_is_refused_until_the_roll_is_clipped():
    def race(roll):
        return solve(lambda n: End(True) if n >= 7 else roll + n, 0)

    with pytest.raises(Unknown, match="clip"):
        _ = race(EXPLODING).length
    # A plain d6 takes (7/6)^6 rolls; this one saves the roll that would follow a first 6.
    assert race(EXPLODING.clip(high=7)).length == Fraction(7, 6) ** 6 - Fraction(1, 6)


def test_inexact_scores_and_amounts_count_in_the_bound():
    half = Fraction(1, 2)
    game = solve(lambda _: Dist([End(half), End(Bounded(half, 0.25))]), 0)
    assert holds(game.value, Fraction(5, 8))
    assert holds(game.mean_total(lambda _: Bounded(1, 0.5)), Fraction(3, 2))
    with pytest.raises(Unknown, match="has no bound"):
        solve(lambda _: Choice({"a": End(Bounded(1)), "b": End(2)}), 0).best(0)


def test_following_keeps_to_the_game_that_was_solved():
    solved = [solve(lambda _: Choice({"a": End(n), "b": End(9)}), 0) for n in range(3)]  # noqa: B023
    assert [game.following({0: "a"}).value for game in solved] == [0, 1, 2]


def test_a_position_that_dropped_rare_states_says_so():
    walk = solve(lambda n: End(n) if n == 900 else Dist({n: 999, n + 1: 1}), 0).after(900)
    assert not walk.complete
    assert walk[900] != 0
    assert inside(walk.mean(), Fraction(9, 10))


def test_threads_can_share_a_solution():
    game = solve(lambda n: End(n) if n in (0, 60) else Choice({1: d(2) * 2 - 3 + n, 0: n}), 20)
    with ThreadPoolExecutor(4) as threads:
        answers = threads.map(lambda n: (game.best(n), game.length), range(1, 60))
        assert list(answers) == [([1], 20 * 40)] * 59


@pytest.mark.parametrize("rounds", [None, 3])
@pytest.mark.parametrize("choosing", [False, True])
def test_a_fight_with_endless_losses_holds_the_truth(rounds, choosing):
    def fight(roll):
        losses = roll.map(lambda x: (0, x - 2) if x > 2 else (1, 0))
        result = Choice({"roll": losses, "yield": (1, 0)}) if choosing else losses
        return Attrition(lambda *_: result, rounds=rounds)

    rough = Dist.mix([(1, 4), (2, 2), (3, 1)], error=1 / 8, complete=False)
    truth = fight(Dist({1: 16, 2: 8, 3: 4, 4: 2, 5: 1, 6: 1}))
    for roll in (rough, Tries("1/2").wait()):
        survivors, length = fight(roll).fight(2, 4)
        check_dist(survivors, dict(truth.fight(2, 4).survivors.items()))
        assert holds(length, truth.fight(2, 4).rounds)
        assert holds(fight(roll).chance(2, 4), truth.chance(2, 4))
        assert holds(survivors.marginal(1).mean(), truth.fight(2, 4).survivors.marginal(1).mean())


def test_a_large_fight_is_sure_only_where_the_rules_make_it_so():
    even = Attrition(lambda *_: Dist({(1, 0): 1, (0, 1): 2}))
    assert 0 < even.chance(10, 9000) < even.chance(9000, 10) < 1
    assert 0 < even.plan(10, 9000).chance(10, 9000) < even.plan(9000, 10).chance(9000, 10) < 1
    one_sided = Attrition(lambda *_: Dist({(0, 1): 1, (0, 2): 2}))
    short = Attrition(lambda *_: Dist({(1, 0): 1, (0, 1): 2}), rounds=20)
    for fight, size, truth in [(one_sided, (10, 9000), 1), (short, (300, 300), 0)]:
        for chance in (fight.chance(*size), fight.plan(*size).chance(*size)):
            assert (chance, error_of(chance)) == (truth, 0)


def test_a_side_of_endless_size_is_refused():
    with pytest.raises(Unknown, match="clip"):
        Attrition(lambda *_: Dist([(1, 0), (0, 1)])).fight(EXPLODING, 3)


def test_a_wait_that_may_be_repeated_is_solved_by_following_the_advice():
    def game(wait):
        return solve(lambda s: Choice({"keep": End(s < 3), "again": 0}) if s else wait, 0)

    with pytest.raises(Unknown, match=r"limits\(exact=True\).*damage\.clip"):
        game(Tries("1%").wait())
    with limits(exact=True):
        wait = Tries("1%").wait().clip(high=3)
    assert game(wait).value == 1
    assert game(wait).length == 2 / (1 - Fraction(99, 100) ** 2)


def test_a_duel_with_exploding_damage_has_a_length_once_it_is_clipped_to_the_life_left():
    def duel(damage):
        return solve(lambda life: damage(life).map(lambda x: max(0, life - x) or End(True)), 3)

    with pytest.raises(Unknown, match=r"clip\(high=life\)"):
        _ = duel(lambda _: EXPLODING).length
    # A second blow is needed on a 1 or 2, and a third on two 1s.
    clipped = duel(lambda life: EXPLODING.clip(high=life))
    assert clipped.length == 1 + Fraction(2, 6) + Fraction(1, 36)
