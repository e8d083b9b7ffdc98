"""Games with a shared phase, against the same games written as plain states."""

import random
from fractions import Fraction as F

import pytest
from hypothesis import given
from hypothesis import strategies as st

from oddsmith import (
    Choice,
    Dist,
    End,
    Gain,
    Move,
    OddsError,
    Phase,
    Position,
    Tally,
    TooLarge,
    d,
    solve,
)
from tests.solver.oracle import loosely_inside as inside

ROLLS, STEPS, STATES = range(4), 6, 5


class RandomGame:
    """Two phases and a few states, with both players, gains, barred moves and a tally."""

    def __init__(self, seed):
        self.random = pick = random.Random(seed)
        self.tally = Tally(pick.randint(1, 6), F(pick.randint(-20, 20), 3))
        ends = [End(roll) for roll in ROLLS]
        self.phases = [
            [self.result([*range(step + 1, STEPS), *ends]) for step in range(STEPS)] for _ in "ab"
        ]
        self.states = [self.state(number) for number in range(STATES)]

    def onward(self, targets):
        pick = self.random
        then = pick.choice(targets)
        if pick.random() < 0.5:
            then = Dist({target: pick.randint(1, 5) for target in pick.sample(targets, 2)})
        return Gain(F(pick.randint(-9, 9), 7), then) if pick.random() < 0.2 else then

    def result(self, targets):
        if self.random.random() < 0.3:
            return self.onward(targets)
        moves = {name: self.onward(targets) for name in range(self.random.randint(1, 5))}
        return Choice(moves, self.random.randint(0, 1))

    def state(self, number):
        pick = self.random
        targets = [*range(number + 1, STATES), End(0), End(pick.randint(1, 9))]
        if pick.random() < 0.25:
            return self.result(targets)
        moves = {}
        for name in range(pick.randint(1, 3)):
            points = [None if name and pick.random() < 0.3 else pick.randint(-5, 9) for _ in ROLLS]
            adds = [pick.randint(0, 3) for _ in ROLLS].__getitem__
            thens = {scored: self.onward(targets) for scored in points}
            then = pick.choice([thens.get, self.onward(targets)])
            moves[name] = Move(points.__getitem__, then, pick.choice([adds, None]))
        steps = pick.choice(self.phases)
        return Phase(steps.__getitem__, 0, moves, self.tally, pick.randint(0, 1))

    def plain(self, at):
        """The same game, whose states are (state, step, tally)."""
        state, step, tally = at
        phase, goal = self.states[state], self.tally.goal
        if not isinstance(phase, Phase):
            return between(phase, tally)
        result = step if isinstance(step, End) else phase.rule(step)
        if not isinstance(result, End):
            return relabel(result, lambda step: (state, step, tally))
        moves = {}
        for name, move in phase.moves.items():
            if (points := move.score(result.outcome)) is not None:
                total = min(goal, tally + (move.adds(result.outcome) if move.adds else 0))
                then = move.then(points) if callable(move.then) else move.then
                bonus = self.tally.bonus if tally < total == goal else 0
                moves[name] = Gain(points + bonus, between(then, total))
        return Choice(moves, phase.player)


def between(result, tally):
    return relabel(result, lambda state: state if isinstance(state, End) else (state, 0, tally))


def relabel(result, label):
    if isinstance(result, Choice):
        return Choice({n: relabel(m, label) for n, m in result.moves.items()}, result.player)
    if isinstance(result, Gain):
        return Gain(result.points, relabel(result.then, label))
    return result.map(label) if isinstance(result, Dist) else label(result)


@pytest.mark.parametrize("rounded", [False, True])
@given(seed=st.integers(0, 10**6))
def test_random_games_agree_with_plain_states(rounded, seed):
    rules = RandomGame(seed)
    truth = solve(rules.plain, (0, 0, 0), exact=True)
    game = solve(rules.states.__getitem__, 0, rounded=rounded)
    assert game.error < 1e-10 if rounded else not game.error
    assert inside(game.value, truth.value)
    for at in truth.states:
        state, step, tally = at
        position = Position(state, step or ..., tally) if step or tally else state
        assert inside(game.value_at(position), truth.value_at(at))
        options, right = game.options(position), truth.options(at)
        assert options.keys() == right.keys()
        assert all(inside(options[name], right[name]) for name in right)
        assert game.best(position) == truth.best(at)


def throw(step):
    return d(6).map(End)


def two_boxes(left):
    moves = {box: Move(lambda face, box=box: box * face, left - {box}) for box in left}
    return Phase(throw, "cup", moves) if left else End(0)


@pytest.mark.parametrize("rounded", [False, True])
def test_other_questions_are_answered_over_positions(rounded):
    start = frozenset([1, 2])
    game = solve(two_boxes, start, rounded=rounded)
    assert inside(game.value, F(45, 4))  # 7 and the better of the first roll and 3.5.
    assert inside(game.length, 4)
    assert game.mix(Position(start, End(6))) == Dist({2: 1})
    assert inside(game.following(lambda at: min(at.state)).value, F(21, 2))
    assert game.table().rows
    for absent in (Position(start, End(7)), Position(start, tally=1), {1}):
        with pytest.raises(OddsError, match="cannot be reached"):
            game.best(absent)


def test_cycles_are_solved():
    def until_no_one(step):
        return d(6).map(lambda face: step if face == 1 else End(face))

    def turn(state):
        return Phase(until_no_one, 0, {"take": Move(int, lambda n: state if n == 6 else End(0))})

    assert solve(turn, "go").value == 5  # A mean of 4 a turn, for 5/4 turns.


def test_an_endless_roll_is_not_taken_for_exact():
    def exploding(step):
        return d(6).explode().map(lambda n: End(min(n, 8)))

    def turn(state):
        return Phase(exploding, 0, {"take": Move(lambda n: 0, End)})

    with pytest.raises(OddsError, match="too rare to be listed"):
        solve(turn, "go", rounded=True).value  # noqa: B018


@pytest.mark.parametrize(
    ("phase", "message"),
    [
        (lambda: Phase(throw, 0, {}), "at least one move"),
        (lambda: Phase(throw, 0, {"a": (int, End(0))}), "must be Move"),
        (lambda: Phase(throw, [], {"a": Move(int, End(0))}), "hashable"),
        (lambda: Phase(throw, 0, {"a": Move(int, End(0), int)}), "needs a tally"),
        (lambda: Phase(throw, 0, {"a": Move(str, End(0))}), "finite number"),
        (lambda: Phase(throw, 0, {"a": Move({6: 1}.get, End(0))}), "no move is allowed"),
        (lambda: Phase(throw, 0, {"a": Move(int, End(0), lambda n: -n)}, Tally(3, 1)), "adds"),
        (lambda: Phase(lambda _: two_boxes({1}), 0, {"a": Move(int, End(0))}), "hold another"),
        (lambda: Phase(lambda _: Choice({1: End(1)}, sees=0), 0, {1: Move(int, End(0))}), "sees"),
    ],
)
def test_mistakes_are_named(phase, message):
    with pytest.raises(OddsError, match=message):
        solve(lambda _: phase(), "go")


def test_a_huge_tally_is_refused():
    with pytest.raises(TooLarge):
        solve(lambda _: Phase(throw, 0, {1: Move(int, End(0), int)}, Tally(10**12, 1)), "go")


def test_points_beyond_floats_need_fractions():
    def turn(state):
        return Phase(throw, 0, {"take": Move(lambda face: 10**400, End(0))})

    with pytest.raises(OddsError, match="too large for floats"):
        solve(turn, "go", rounded=True)
    assert solve(turn, "go", exact=True).value == 10**400
