"""Each way of solving, held to brute force on small random games."""

from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from oddsmith import Dist, End, solve
from oddsmith.solver import Endless, cycles
from oddsmith.solver.graph import explore
from oddsmith.solver.values import batches, equations, floating, policies, rational
from tests.solver.oracle import games, inside, play, rule_of, settled_values, worth

ANY_GAME = st.one_of(
    games(stalling=stalling, most=4, gains=gains)
    for stalling in (False, True)
    for gains in (False, True)
)


def everywhere(game):
    """The rule with a start that can lead to any state."""
    rule = rule_of(game)
    return lambda state: Dist(list(game)) if state == "start" else rule(state)


@pytest.mark.parametrize("way", ["exact", "rounded", "sparse", "switching"])
@given(game=ANY_GAME)
def test_values_match_brute_force_or_depend_on_who_gives_in(way, game):
    truths = settled_values(game)
    with pytest.MonkeyPatch.context() as patch:
        if way == "sparse":
            patch.setattr(equations, "_SHORT", 0)
            patch.setattr(policies, "_BOLD_ROUNDS", 0)
        if way == "switching":
            patch.setattr(rational, "too_costly", lambda bits, *_, **__: bits > 3)
        if len(truths) != 1:
            cause = "Best play never ends|wait at no cost" if truths else "for ever|never ends"
            with pytest.raises(Endless, match=cause):
                solve(everywhere(game), "start", way == "exact", rounded=way == "rounded")
            return
        solved = solve(everywhere(game), "start", way == "exact", rounded=way == "rounded")
    (truth,) = truths
    assert way != "exact" or solved.error == 0
    for state in game:
        assert inside(solved.value_at(state), truth[state])
        for name, value in solved.options(state).items():
            assert inside(value, worth(game[state][1][name], truth))


@pytest.mark.parametrize("batch, bold, tangled", [(1, 16, 1500), (4000, 16, 1), (4000, 0, 1500)])
@given(game=ANY_GAME)
def test_floats_prove_a_bound_that_holds(batch, bold, tangled, game):
    truths = settled_values(game)
    graph = explore(everywhere(game), "start")
    scores = {node: Fraction(end.score, 3) for node, end in graph.ends.items()}
    graph.gains = {move: Fraction(points, 3) for move, points in graph.gains.items()}
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(batches, "_BATCH", batch)
        patch.setattr(batches, "_BOLD_ROUNDS", bold)
        patch.setattr(batches, "_TANGLED", tangled)
        if len(truths) != 1:
            with pytest.raises((Endless, batches.Unproven) if graph.gains else Endless):
                floating.evaluate(graph, scores, graph.gains)
            return
        try:
            values = floating.evaluate(graph, scores, graph.gains)
        except batches.Unproven:  # Left to whole numbers, if gains can go round a stall.
            moves = {node: graph.moves(node) for node in range(len(graph.states))}
            assert graph.gains and cycles.stalls(graph, moves)
            return
        chain = graph.following(values.policy)
        flow = floating.endings(chain)
    (truth,) = truths
    for state in game:
        assert abs(values.at(graph.nodes[state]) - truth[state] / 3) <= values.error <= 1e-12
    picks = {s: values.policy[n] - graph.first_move[n] for s, n in graph.nodes.items()}
    for node, end in chain.ends.items():
        chance = sum(play(game, picks, end.__eq__, lambda _: 0)) / len(game)
        share = Fraction(flow.weights[node], sum(flow.weights.values()))
        assert abs(share - chance) <= flow.error <= 1e-12


@given(game=games() | games(gains=True), rounded=st.booleans())
def test_best_lists_every_tie_when_nothing_stalls(game, rounded):
    (truth,) = settled_values(game)
    solved = solve(everywhere(game), "start", rounded=rounded)
    for state in game:
        moves = [] if isinstance(game[state], End) else game[state][1]
        tied = [i for i, move in enumerate(moves) if worth(move, truth) == truth[state]]
        assert solved.best(state) == tied


@given(game=ANY_GAME, pick=st.sampled_from([0, -1]))
def test_any_best_move_ends_the_game_at_full_value(game, pick):
    truths = settled_values(game)
    if len(truths) == 1:
        solved = solve(everywhere(game), "start")
        picks = {state: solved.best(state)[pick] for state in game if solved.best(state)}
        assert {tuple(play(game, picks))} == truths


@given(game=games() | games(gains=True), rounded=st.booleans())
def test_a_fixed_strategy_has_the_outcomes_length_and_position_of_its_chain(game, rounded):
    picks = dict.fromkeys(game, 0)
    solved = solve(rule_of(game), 0, rounded=rounded).following(lambda _: 0, player=None)
    assert inside(solved.value, play(game, picks)[0])
    steps = play(game, picks, lambda _: 0, lambda _: 1)[0]
    assert inside(solved.length, steps)
    assert sum(solved.visits.values()) == pytest.approx(steps + 1)
    for end in (end for end in game.values() if isinstance(end, End)):
        assert inside(solved.outcomes[end.outcome], play(game, picks, end.__eq__, lambda _: 0)[0])
    position = Dist([0])
    for steps in range(4):
        assert solved.after(steps) == position
        over = sum(position[s] for s in game if isinstance(game[s], End))
        lasted = Fraction((solved.duration <= steps)[True])
        assert abs(lasted - over) <= solved.duration.error <= 1e-12
        position = position.map(lambda s: s if isinstance(game[s], End) else Dist(game[s][1][0]))
