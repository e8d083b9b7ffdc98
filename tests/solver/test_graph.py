"""Finding states a handful at a time, held to asking the rule about each one."""

from fractions import Fraction

import pytest

from oddsmith import Choice, Dist, End, Gain, d, solve
from oddsmith.errors import Misuse
from oddsmith.solver.graph import explore


def moves_from(n):
    """Sure, rolled and inexact moves, and a few with points, each beside its plain result."""
    roll = d(3).map(lambda x: 3 * n + x)
    rough = Dist.mix([(n + 1, 1), (n + 2, 2)], error=0.001)
    moves = {"sure": (n + 1, n + 1, None), "roll": (roll, roll, None)}
    if n % 7 == 0:
        moves["rough"] = rough, rough, None
    if n % 50 == 0:
        moves["paid"] = Gain(2, rough), rough, 2
    if n % 70 == 0:
        moves["prize"] = roll.map(lambda to: Gain(to % 3, to)), roll, 1
    return moves


def test_every_move_is_recorded_as_the_rule_gave_it():
    asked = []

    def rule(n):
        asked.append(n)
        return End(n) if n > 300 else Choice({k: m[0] for k, m in moves_from(n).items()}, n % 2)

    graph = explore(rule, 0)
    assert asked == graph.states and sorted(asked) == list(range(904))
    for node, n in enumerate(asked):
        moves = moves_from(n) if n <= 300 else {}
        assert [graph.names[move] for move in graph.moves(node)] == list(moves)
        assert graph.players[node] == (n % 2 if moves else 0)
        for move, (_, plain, points) in zip(graph.moves(node), moves.values(), strict=True):
            plain = plain if isinstance(plain, Dist) else Dist([plain])
            chances = {asked[to]: Fraction(w, graph.totals[move]) for to, w in graph.edges(move)}
            assert chances == {to: Fraction(w, plain.total) for to, w in plain.weights.items()}
            assert (graph.gains.get(move), move in graph.errors) == (points, plain.error > 0)


def test_ends_that_only_look_alike_stay_apart():
    ends = [End(1), End(True), End(1.0), End(1, score=5), End(1)]
    graph = explore(lambda n: ends[n] if n >= 0 else d(5) - 1, -1)
    assert [repr(graph.ends[graph.nodes[n]]) for n in range(5)] == list(map(repr, ends))


def test_the_one_state_that_cannot_be_looked_up_is_named():
    with pytest.raises(Misuse, match=r"hashable, and \[40\] is not"):
        solve(lambda n: Choice({"a": 2 * n, "b": [n] if n == 40 else 2 * n + 1}), 1)
