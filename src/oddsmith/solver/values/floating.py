"""Solving a large cyclic game in floats, and proving how far off the answer can be.

Components are gathered into batches, and each batch is solved by policy iteration with sparse
linear algebra. Nothing about that answer v is trusted. Instead, the mean change of v under each
move is worked out with a bound on its rounding, and a second solve finds a correction
w such that v + w strictly falls on average under every move of player 0 and the chosen moves of
player 1. That is checked move by move, and proves that player 0 cannot get more than v + w. The
same with the players swapped bounds the value from below.
"""

from collections.abc import Iterator
from fractions import Fraction
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from oddsmith.budget import progress
from oddsmith.numbers import round_up
from oddsmith.solver import cycles
from oddsmith.solver.arrays import ROUNDING, WIDE, WIDE_ROUNDING, Array
from oddsmith.solver.graph import Graph
from oddsmith.solver.values.batches import Batch, Layout, Unproven
from oddsmith.solver.values.units import UNITS, Amounts, Endings, Values

_TARGET = 1e-12
Stall = tuple[Array, Array, Array]  # Its nodes, its moves, and all the tied moves of its nodes.


def evaluate(graph: Graph, scores: Amounts, rewards: Amounts) -> Values:
    """As `rational.evaluate`; raises `Unproven` if floats cannot reach the target error."""
    layout = Layout(graph)
    distinct = set(scores.values())
    if not all(-1e100 < amount < 1e100 for amount in (*distinct, *rewards.values())):
        raise Unproven
    if not all(float(amount) for amount in rewards.values() if amount):  # Too small for a float.
        raise Unproven
    own_gains = rewards == graph.gains
    values, above, below = np.zeros((3, len(graph.states)))
    places = layout.place[list(scores)]
    values[places] = list(map(float, scores.values()))
    rounded_off = {score: float(score - Fraction(float(score))) for score in distinct}
    above[places] = list(map(rounded_off.get, scores.values()))
    below -= above
    paid = np.zeros(len(graph.totals))
    paid[list(rewards)] = list(map(float, rewards.values()))
    policy = np.zeros(len(values), np.int64)
    scale = max(np.abs(values).max(), np.abs(paid).max(), 1e-100)
    for batch in _in_turn(layout):
        reward = paid[batch.moves]
        constants = batch.chances @ values + reward
        values[batch.span], chosen = batch.best_play(constants, scale)
        scale = max(scale, np.abs(values[batch.span]).max())
        policy[batch.nodes] = batch.moves[chosen]
        try:
            _prove(batch, values, (above, below), reward, chosen, scale, [])
        except Unproven:
            for _ in range(2):  # In a long game, the first answer has lost many digits.
                values[batch.span] += batch.system(chosen)(
                    _changes(batch, values, reward)[0][chosen]
                )
            stalls = _level_stalls(graph, batch, values, reward, scale, own_gains)
            _prove(batch, values, (above, below), reward, chosen, scale, stalls)
    # The truth lies from values - below to values + above.
    shift = (above - below) / 2
    spread = (above + below) / 2 + ROUNDING * (np.abs(above) + np.abs(below))
    error = round_up(float(spread.max()) + scale * 2.0**-80 + 4 / UNITS)
    if not error <= _TARGET * max(1, scale):
        raise Unproven
    high, low = (np.ldexp(part[layout.place], 128).data for part in (values, shift))
    return Values(lambda node: int(high[node]) + int(low[node]), True, policy.data, error)


def _in_turn(layout: Layout, backward: bool = False) -> Iterator[Batch]:
    for done, span in enumerate(layout.spans[::-1] if backward else layout.spans):
        progress("Following play" if backward else "Solving", done, len(layout.spans))
        yield Batch(layout, span)


def _changes(batch: Batch, values: Array, reward: Array) -> tuple[Array, Array]:
    """Each move's reward plus the mean change in value, and a bound on the rounding in that."""
    chances, firsts = batch.chances, batch.chances.indptr[:-1]
    before = np.repeat(values[batch.span][batch.owner], batch.widths)
    after = values.take(chances.indices)
    terms = np.subtract(after, before, dtype=WIDE)
    terms *= batch.weights
    changes = (np.add.reduceat(terms, firsts) / batch.totals + reward).astype(float)
    sizes = np.add.reduceat(chances.data * np.abs(after - before), firsts) + np.abs(reward)
    # A term is rounded a few times by itself, and once more for each term that is added to it.
    rounding = (batch.widths + 8) * WIDE_ROUNDING * sizes
    return changes, rounding + ROUNDING * (4 * np.abs(changes) + np.abs(reward))


def _level_stalls(
    graph: Graph, batch: Batch, values: Array, reward: Array, scale: float, own_gains: bool
) -> list[Stall]:
    """Find the stalls of tied moves, and give all the nodes of each exactly one value.

    No value can strictly fall all the way round a stall, but if it is level the moves within it
    gain exactly nothing, and the proof needs no more of them.
    """
    changes, _ = _changes(batch, values, reward)
    near = np.flatnonzero(batch.signs * changes > -scale * 2.0**-43)
    local = dict(zip(batch.moves[near].tolist(), near.tolist(), strict=True))
    tied = {n: [move for move in graph.moves(n) if move in local] for n in batch.nodes.tolist()}
    stalls = []
    for stall in cycles.stalls(graph, tied):
        inner = np.array([local[move] for moves in stall.values() for move in moves])
        if reward[inner].any():
            raise Unproven
        if len(stall) > 1 and own_gains:
            for node, _, waiting in cycles.standoffs(graph, {node: tied[node] for node in stall}):
                if graph.gains:  # Whole numbers can tell whether the wait could be ended at all.
                    raise Unproven
                cycles.refuse_standoff(graph, node, waiting)
        members = np.unique(batch.owner[inner])
        values[batch.span][members] = values[batch.span][members[0]]
        stalls.append((members, inner, np.array([local[m] for node in stall for m in tied[node]])))
    return stalls


def _prove(
    batch: Batch,
    values: Array,
    corrections: tuple[Array, Array],
    reward: Array,
    chosen: Array,
    scale: float,
    stalls: list[Stall],
) -> None:
    """Fill in how far above and below its values the truth can lie, or raise `Unproven`."""
    changes, rounding = _changes(batch, values, reward)
    margin = scale * 2.0**-80  # Makes the fall strict, and covers any underflow.
    for side, correction in zip((1, -1), corrections, strict=True):
        strict, allowed = np.ones(len(changes), bool), batch.signs == side
        allowed[chosen] = True
        for _, inner, tied in stalls:
            strict[inner], allowed[tied] = False, True
        worst = np.where(allowed, side * changes + rounding, -np.inf)
        correction[batch.span] = 0
        constants = batch.chances @ correction + worst + margin * strict
        own = batch.most(constants, chosen, margin / 4)
        for members, _, _ in stalls:
            own[members] = own[members].max()
        correction[batch.span] = own
        after, before = batch.chances @ correction, own[batch.owner]
        sizes = 2 * max(np.abs(correction.take(batch.chances.indices)).max(), np.abs(own).max())
        rise = worst + after - before + (batch.widths + 8) * ROUNDING * sizes
        if not (rise[strict] < -margin / 4).all():
            raise Unproven


def endings(chain: Graph) -> Endings:
    """As `rational.endings`; raises `Unproven` if floats cannot reach the target error.

    The mean visits to each state are found approximately. They would be exact had a little chance
    been added or removed at each state, and the sum of those amounts bounds the error.
    """
    layout = Layout(chain)
    arriving = np.zeros(len(chain.states), WIDE)
    arriving[layout.place[0]] = 1
    additions = np.zeros(len(arriving))
    error = 0.0
    for batch in _in_turn(layout, backward=True):
        shape: Any = batch.chances
        chances = batch.weights.astype(WIDE) / np.repeat(batch.totals, batch.widths)
        onward = csr_array((chances, shape.indices, shape.indptr), shape.shape)
        within, mass = onward[:, batch.span].T, arriving[batch.span].copy()
        system, visits = batch.system(np.arange(len(mass))), np.zeros_like(mass)
        for _ in range(3):
            visits += system((mass + within @ visits - visits).astype(float), transposed=True)
        visits = np.maximum(visits, 0)
        np.add.at(arriving, shape.indices, chances * np.repeat(visits, batch.widths))
        np.add.at(additions, shape.indices, 1)
        error += float(np.abs(arriving[batch.span] - visits).sum())
    error += float(((additions + 4) * arriving).sum()) * WIDE_ROUNDING
    error = round_up(2 * error + 2 * ROUNDING)  # Scaling the shares to add up to 1 doubles it.
    if not error <= _TARGET:
        raise Unproven
    shares = np.ldexp(arriving[layout.place[list(chain.ends)]].astype(float), 128).tolist()
    weights = {node: max(1, int(share)) for node, share in zip(chain.ends, shares, strict=True)}
    return Endings(weights, error, arriving[layout.place].astype(float).tolist())
