"""The walk with one packed integer for each state, so that one step moves all its weights."""

import math
from collections.abc import Callable, Hashable, Iterator, Sequence
from itertools import islice
from time import monotonic
from typing import Any, TypeAlias

from oddsmith.budget import require, tick, watch
from oddsmith.core.dist.outcomes import hashable
from oddsmith.core.pools.derived import APART, listed_with, paired
from oddsmith.core.pools.handfuls import Handful
from oddsmith.core.pools.lanes import (
    Face,
    Faces,
    Lane,
    Packed,
    Pair,
    laid_out,
    lanes_of,
    shifted,
    slides_whole,
)

Rule: TypeAlias = Callable[..., Hashable]
States: TypeAlias = dict[Any, Packed]
_MOST_BITS = 2**19  # In one box, for each total.
_BITS_PER_MOVE = 4000  # Sliding this many takes about as long as moving one weight by itself.


def packed_walk(
    handful: Handful, step: Rule, start: Hashable, scores: Sequence[int] = ()
) -> dict[Hashable, list[int]] | None:
    """For each last state, the ways to reach each total of the `scores`, which are not negative.

    It gives None where the plain walk is quicker: when the slots are too many, or mostly empty.
    """
    totals, last = handful.most * max(scores, default=0) + 1, len(handful.faces) - 1
    if last < 2 or not slides_whole(handful) or (box := box_for(handful, totals)) is None:
        return None
    lanes = box.lanes()
    packing = laid_out(lanes, totals, handful.most)
    weights: States = {hashable(start): packing.one}
    for index, face in enumerate(handful.faces):
        if 0 < index < last and _mostly_empty(
            weights, lanes[0].stride, early=index == 1 < last - 2
        ):
            return None
        for lane in lanes:
            if index in lane.joining:
                joining = lane.in_bits(lane.joining[index])
                weights = {state: shifted(packed, joining) for state, packed in weights.items()}
        point, effect = scores[index] * packing.bits if scores else 0, box.face(index)
        if isinstance(effect, Face) and effect.taper and not point:
            weights = _one_lane(weights, step, face, effect.taper)
        elif isinstance(effect, Faces) and _last_tapers(effect) and not point:
            weights = _last_lane_later(weights, step, face, effect)
        else:
            weights = _any_lanes(weights, step, face, effect, point)
        require("states", len(weights))
    if totals == 1 and max(weights.values()).bit_length() <= packing.bits:
        return {state: [int(ways)] for state, ways in weights.items()}
    return {state: _by_total(packing.unpack(packed), totals) for state, packed in weights.items()}


def box_for(handful: Handful, totals: int) -> Lane | Pair | None:
    """The handful's lanes, unless they are too large to pack with so many totals in each slot."""
    if handful.most**2 > _MOST_BITS // 4:
        return None
    box = lanes_of(handful)
    bits = sum([lane.heaviest.bit_length() for lane in box.lanes()])
    bits *= math.prod([lane.slots for lane in box.lanes()])
    return box if bits <= _MOST_BITS and bits * totals <= 16 * _MOST_BITS else None


def _by_total(slots: list[int], totals: int) -> list[int]:
    return slots if len(slots) <= totals else [sum(slots[at::totals]) for at in range(totals)]


def _mostly_empty(weights: States, stride: int, early: bool) -> bool:
    """Whether a sample of the states has long integers with few slots in use.

    Slots fill up as the faces go by, so less is asked of them `early` in a long walk.
    """
    sample = list(weights.values())[:: len(weights) // 6 + 1]
    bits, size, used = sum([packed.bit_length() for packed in sample]), stride // 8, 0
    enough = bits // ((_BITS_PER_MOVE + 3 * stride) * (8 if early else 1))
    if enough <= len(sample):
        return False
    for packed in sample:
        data = int(packed).to_bytes(packed.bit_length() // 8 + 1, "little")
        filled = (at for at in range(0, len(data), size) if data[at : at + size].strip(b"\0"))
        used += len(list(islice(filled, enough - used)))
    return used < enough


def _paced(weights: States, reached: Sequence[States]) -> Iterator[tuple[Any, Packed]]:
    """Each state with its weights, for as long as the limits allow."""
    meter = watch()
    for pair in weights.items():
        if monotonic() > meter.due:
            meter.read()
            require("states", max(map(len, reached)))
        yield pair


def _any_lanes(weights: States, step: Rule, face: Any, effect: Face | Faces, point: int) -> States:
    """One face, where each die that shows it also adds `point` bits to the totals."""
    apart, meter = isinstance(effect, Faces) and effect.merge in APART, watch()
    reached: States = {}
    for state, packed in _paced(weights, [reached]):
        for count, moved in effect.moves(packed):
            if monotonic() > meter.due:
                meter.read()
            after = step(state, face, *count) if apart else step(state, face, count)
            scored = moved << count * point if point else moved
            try:
                reached[after] = reached[after] + scored if after in reached else scored
            except TypeError:
                hashable(after)
                raise
    return reached


def _one_lane(weights: States, step: Rule, face: Any, taper: list[Any]) -> States:
    """The commonest face, written out, because the time of most folds goes here."""
    reached: States = {}
    get = reached.get
    for state, packed in _paced(weights, [reached]):
        for count, mask, bits, times, over in taper:
            if not count:
                moved = packed
            elif not (moved := (packed if mask is None else packed & mask) >> bits):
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


def _last_tapers(effect: Faces) -> bool:
    """Whether the last lane tapers and is outermost, so that a length shows its highest slot."""
    taper = isinstance(effect.second, Face) and effect.second.taper
    return bool(taper and taper[1:] and taper[1][1] is None)


def _last_lane_later(weights: States, step: Rule, face: Any, effect: Any) -> States:
    """One face of pools side by side. The last pool moves once the rule has merged the states."""
    taper, merge, meter = effect.second.taper, effect.merge, watch()
    stride, two, several = taper[1][2], merge is paired, merge is listed_with
    waiting: list[tuple[int, States]] = [(count, {}) for count in range(len(taper))]
    for state, packed in _paced(weights, [states for _, states in waiting]):
        known: dict[int, Hashable] = {}
        for ours, moved in effect.first.moves(packed):
            if monotonic() > meter.due:
                meter.read()
            for n, states in waiting[: (moved.bit_length() - 1) // stride + 1]:
                if two:
                    after = step(state, face, ours, n)
                elif several:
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
    reached = waiting[0][1]
    for (_, states), (_, _, bits, times, over) in zip(waiting[1:], taper[1:], strict=True):
        for state, packed in states.items():
            moved = packed >> bits
            if times > 1:
                moved *= times
            if over > 1:
                moved //= over
            earlier = reached.get(state)
            reached[state] = moved if earlier is None else earlier + moved
        tick()
    return reached
