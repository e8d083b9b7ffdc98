"""The walk with one packed integer for each state, so that one step moves all its weights."""

import math
from collections.abc import Callable, Hashable, Sequence
from time import monotonic
from typing import Any, TypeAlias

from oddsmith.budget import require, tick, watch
from oddsmith.core.dist.outcomes import hashable
from oddsmith.core.dist.weights import Weights
from oddsmith.core.pools.derived import APART, listed_with, paired
from oddsmith.core.pools.lanes import Lane, LaneMoves, LanePair, Packed, PairMoves, lay_out
from oddsmith.core.pools.packing import Packing

Rule: TypeAlias = Callable[..., Hashable]
States: TypeAlias = dict[Any, Packed]


def worth_packing(box: Lane | LanePair) -> float:
    """How many weights each state must have, on average, for the packed walk to be the quicker."""
    slot = sum([lane.heaviest.bit_length() for lane in box.lanes()])
    bits = slot * math.prod([lane.slots for lane in box.lanes()])
    if bits < 10_000:
        return 0
    # In measured nanoseconds: one packed move, against the single moves that it saves. Beside
    # another lane, most packed moves are just an addition.
    packed = 200 + bits / (20 if isinstance(box, Lane) else 60)
    return packed / (30 + slot / 40) if bits < 2**22 else math.inf


def packed_walk(box: Lane | LanePair, faces: Sequence[Any], step: Rule, start: Hashable) -> Weights:
    """The ways to end in each state."""
    lanes = box.lanes()
    heaviest = math.prod([lane.heaviest for lane in lanes])
    packing = Packing(heaviest, math.prod([lane.slots for lane in lanes]), 1)
    lay_out(lanes, packing.bits, packing.one)
    weights: States = {hashable(start): packing.one}
    for index, face in enumerate(faces):
        for lane in lanes:
            weights = lane.joined(index, weights)
        effect = box.face(index)
        if isinstance(effect, LaneMoves) and effect.is_open:
            weights = _one_lane(weights, step, face, effect)
        elif isinstance(effect, PairMoves) and effect.second.is_open:
            weights = _last_lane_later(weights, step, face, effect)
        else:
            weights = _any_lanes(weights, step, face, effect)
        require("states", len(weights))
    return {state: int(ways) for state, ways in weights.items()}


def _any_lanes(weights: States, step: Rule, face: Any, effect: LaneMoves | PairMoves) -> States:
    """One face: every lane moves, and then the rule is asked about each count."""
    apart, meter = isinstance(effect, PairMoves) and effect.merge in APART, watch()
    reached: States = {}
    for state, packed in weights.items():
        for count, moved in effect.moves(packed):
            if monotonic() > meter.due and meter.read():
                require("states", len(reached))
            after = step(state, face, *count) if apart else step(state, face, count)
            try:
                earlier = reached.get(after)
            except TypeError:
                hashable(after)
                raise
            reached[after] = moved if earlier is None else earlier + moved
    return reached


def _one_lane(weights: States, step: Rule, face: Any, effect: LaneMoves) -> States:
    """A face of one open lane, written out, because the time of most folds goes here."""
    reached: States = {}
    get, stride, meter = reached.get, effect.stride, watch()
    ratios = [(0, 1, 1), *effect.ratios]
    for state, packed in weights.items():
        if monotonic() > meter.due and meter.read():
            require("states", len(reached))
        moved = packed
        for count, times, over in ratios:
            if count and not (moved := moved >> stride):
                break
            if times > 1:
                moved *= times
            if over > 1:
                moved //= over
            after = step(state, face, count)
            try:
                earlier = get(after)
            except TypeError:
                hashable(after)
                raise
            reached[after] = moved if earlier is None else earlier + moved
    return reached


def _last_lane_later(weights: States, step: Rule, face: Any, effect: Any) -> States:
    """A face whose last lane is open. That lane moves once the rule has merged the states."""
    first, last, merge = effect
    two_pools, more_pools = merge is paired, merge is listed_with
    stride, meter = last.stride, watch()
    # For each count of the last lane, the weights of the new states before that lane has moved.
    waiting: list[tuple[int, States]] = [(n, {}) for n in range(len(last.ratios) + 1)]
    for state, packed in weights.items():
        known: dict[int, Hashable] = {}
        for ours, moved in first.moves(packed):
            if monotonic() > meter.due and meter.read():
                require("states", len(waiting[0][1]))
            for n, states in waiting[: (moved.bit_length() - 1) // stride + 1]:
                if two_pools:
                    after = step(state, face, ours, n)
                elif more_pools:
                    after = step(state, face, *ours, n)
                elif (count := merge(ours, n)) in known:
                    after = known[count]
                else:
                    after = known[count] = step(state, face, count)
                try:
                    earlier = states.get(after)
                except TypeError:
                    hashable(after)
                    raise
                states[after] = moved if earlier is None else earlier + moved
    reached, times, over = waiting[0][1], 1, 1
    for (n, states), (_, more, fewer) in zip(waiting[1:], last.ratios, strict=True):
        times, over = times * more, over * fewer
        for state, packed in states.items():
            moved = packed >> n * stride
            if times > 1:
                moved *= times
            if over > 1:
                moved //= over
            earlier = reached.get(state)
            reached[state] = moved if earlier is None else earlier + moved
        tick()
    return reached
