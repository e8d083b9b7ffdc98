"""Skirmishes, held against the general solver playing every position one by one."""

import random
from fractions import Fraction

import pytest

from oddsmith import Choice, Dist, End, limits, solve
from oddsmith.core import as_dist
from oddsmith.errors import Misuse, TooLarge
from oddsmith.solver import Action, Endless, Skirmish


def plain_rule(moves, first_side, rounds, renew):
    """The same game as a rule for `solve`. A state is the turns left, the stage and the pieces."""

    def rule(state):
        turns, stage, pieces = state
        standing = tuple(n for n, piece in enumerate(pieces) if piece is not None)
        first, second = (
            any(n < first_side for n in standing),
            any(n >= first_side for n in standing),
        )
        if not (first and second):
            return End(pieces, score=Fraction(1 + first - second, 2))
        if not turns:
            fresh = tuple(piece and renew(piece) for piece in pieces)
            return as_dist(rounds(standing)).map(lambda order: (order, None, fresh))
        usual, last = {}, {}
        for name, action in moves(turns[0], stage, standing).items():

            def placed(outcome, action=action):
                changed = dict(zip(action.pieces, outcome[1:], strict=True))
                now = tuple(changed.get(n, piece) for n, piece in enumerate(pieces))
                return (turns[1:] if outcome[0] is None else turns, outcome[0], now)

            roll = action.play(*action.given, *(pieces[n] for n in action.pieces))
            if roll is not None:
                (last if action.last_resort else usual)[name] = as_dist(roll).map(placed)
        return Choice(usual or last, turns[0]) if usual or last else (turns[1:], None, pieces)

    return rule


def hurt(piece, wounds):
    life, tired = piece
    return (life - wounds, tired) if life > wounds else None


def random_fight(seed):
    """Pieces are (life, tired). There are auras, second attacks, counters, healing and tiring."""
    draw = random.Random(seed)
    sides = [[(draw.randint(1, 3), False) for _ in range(draw.randint(1, 2))] for _ in range(2)]
    full = [life for side in sides for life, _ in side]
    power = [draw.randint(1, 4) for _ in full]
    knack = [draw.choice(["twice", "frenzy", "heal", "reckless", "tire"]) for _ in full]

    def attack(weight, then, me, foe):
        if me[1]:
            return None
        return Dist(
            {(then, me, foe): 3, (then, me, hurt(foe, 1)): weight, (then, me, hurt(foe, 2)): 1}
        )

    def special(piece, me, foe):
        return {
            "twice": (piece, me, foe),
            "frenzy": Dist([(piece, me, foe), (None, me, foe)]),
            "heal": Dist([(None, (full[piece], me[1]), hurt(foe, 1)), *[(None, me, foe)] * 4]),
            "reckless": Dist([(None, hurt(me, 1), hurt(foe, 2)), (None, me, foe)]),
            "tire": None
            if foe[1]
            else Dist([(None, me, (foe[0], True)), (None, me, hurt(foe, 1))]),
        }[knack[piece]]

    def moves(player, stage, standing):
        mine = [n for n in standing if (n >= len(sides[0])) == player]
        foes = [n for n in standing if n not in mine]
        options = {"rest": Action(lambda: (None,), last_resort=True)}
        for me in mine if stage is None else [stage % 10]:
            for foe in foes:
                again = {"twice": me + 10 if stage == me else None, "frenzy": me + 20}
                then = again.get(knack[me]) if stage in (me, None) else None
                if stage is not None and stage >= 20:
                    options["frenzy"] = Action(special, (me, foe), (me,))
                    continue
                options["hit", me, foe] = Action(attack, (me, foe), (power[me] + len(mine), then))
                if stage is None:
                    options[knack[me], me, foe] = Action(special, (me, foe), (me,))
        return options

    def rounds(standing):
        return Dist({(0, 1, 0): 1 + (0 in standing), (1, 0, 1, 1): 1}) if seed % 3 else (0, 1)

    return moves, sides, rounds, lambda piece: (piece[0], False)


@pytest.mark.parametrize("seed", range(30))
def test_a_skirmish_is_the_game_that_the_general_solver_finds(seed):
    moves, sides, rounds, renew = random_fight(seed)
    start = (*sides[0], *sides[1])
    rule = plain_rule(moves, len(sides[0]), rounds, renew)
    fast, plain = Skirmish(moves, sides, rounds, renew), solve(rule, ((), None, start))
    assert abs(Fraction(fast.value) - plain.value) <= fast.error + plain.error < 1e-9
    short = (None, *start[1:])
    assert float(fast.value_at(short)) == pytest.approx(solve(rule, ((), None, short)).value)
    scores = fast.outcomes.map(lambda pieces: rule(((), None, pieces)).score).within(0, 1)
    assert float(scores.mean()) == pytest.approx(plain.value, abs=1e-9)
    assert fast.outcomes.error < 1e-9
    met = {}
    for state in plain.states:
        if state[0] and plain.best(state):
            met.setdefault((state[0][0], *state[1:]), []).append(plain.costs(state))
    for choice in fast.choices(50):
        assert any(
            choice.costs == pytest.approx({name: float(x) for name, x in costs.items()}, abs=1e-8)
            for costs in met[choice[:3]]
        )


def shoot(hits, life):
    return Dist({(None, life - 1 or None): hits, (None, life): 6 - hits})


def test_survivors_and_visits_follow_the_closed_form():
    # One gunman against a crack shot and a poor one. He must go for the crack shot first.
    def moves(player, stage, standing):
        if player:
            return {"fire": Action(shoot, (0,), (3 if 1 in standing else 1,))}
        return {foe: Action(shoot, (foe,), (3,)) for foe in standing[1:]}

    game = Skirmish(moves, ([1], [1, 1]), lambda standing: (0, 1))
    first_kill = Fraction(1, 2) / (1 - Fraction(1, 4))
    second_kill = Fraction(5, 12) / (1 - Fraction(5, 12))
    ends = {
        (1, None, None): first_kill * second_kill,
        (None, None, 1): first_kill * (1 - second_kill),
        (None, 1, 1): 1 - first_kill,
    }
    assert set(game.outcomes.weights) == set(ends)
    for end, chance in ends.items():
        assert abs(Fraction(game.outcomes[end]) - chance) <= game.outcomes.error < 1e-12
    (choice,) = game.choices()
    assert choice.visits == pytest.approx(4 / 3)
    assert choice.costs[1] == 0 < choice.costs[2]


def test_a_sure_winner_does_not_wait_for_ever():
    def moves(player, stage, standing):
        wait = {"wait": Action(lambda: (None,))}
        return wait if player else wait | {"fire": Action(shoot, (1,), (6,))}

    game = Skirmish(moves, ([1], [3]), lambda standing: (0, 1))
    assert list(game.outcomes.weights) == [(1, None)]


def test_a_fight_that_nobody_will_finish_is_refused():
    def moves(player, stage, standing):
        risk = Dist([(None, None, 1), (None, None, 1), (None, 1, None)])
        return {
            "wait": Action(lambda: (None,)),
            "risk": Action(lambda *_: risk, (player, 1 - player)),
        }

    with pytest.raises(Endless):
        Skirmish(moves, ([1], [1]), lambda standing: (0, 1))


def test_too_many_pieces_or_endless_states_are_refused():
    def moves(player, stage, standing):
        return {foe: Action(shoot, (foe,), (3,)) for foe in standing if (foe >= 20) != player}

    with pytest.raises(TooLarge, match="This fight needs"):
        Skirmish(moves, ([5] * 20, [5] * 20), lambda standing: (0, 1))
    grow = {"grow": Action(lambda life: (None, life + 1), (0,))}
    with limits(seconds=0.2), pytest.raises(TooLarge):
        Skirmish(lambda *_: grow, ([1], [1]), lambda standing: (0, 1))


@pytest.mark.parametrize(
    ("action", "order", "words"),
    [
        (Action(lambda life: life, (0,)), (0, 1), "next stage"),
        (Action(shoot, (2,), (3,)), (0, 1), "standing"),
        (Action(shoot, (1,), (3,)), "AB", "A round is a tuple"),
    ],
)
def test_a_mistake_in_the_rules_is_named(action, order, words):
    with pytest.raises(Misuse, match=words):
        Skirmish(lambda *_: {"go": action}, ([1], [1]), lambda standing: order)
