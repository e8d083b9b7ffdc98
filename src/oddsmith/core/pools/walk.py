"""The general pool algorithm: walk the faces from the highest, carrying a state."""

import itertools
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import cache
from math import inf
from time import monotonic
from typing import Any, TypeAlias

from oddsmith.budget import metered, require, watch
from oddsmith.core.dist.outcomes import as_rule, hashable
from oddsmith.core.dist.weights import Weights, relabelled
from oddsmith.core.pools.derived import (
    APART,
    Combined,
    KeptRanks,
    Times,
    aligned,
    listed_with,
    paired,
    times_kept,
)
from oddsmith.core.pools.handfuls import Handful, Move, Unplaced
from oddsmith.core.pools.lanes import lanes_of
from oddsmith.core.pools.packed_walk import packed_walk, worth_packing

Step: TypeAlias = Callable[[Any, Any, Any], Hashable]
Moves: TypeAlias = Callable[[int, Unplaced], Iterable[Move]]


@metered
def walk(
    faces: Sequence[Any],
    starts: Iterable[tuple[Unplaced, Any, int]],
    moves: Moves,
    step: Step,
    crowded: float = inf,
) -> Weights:
    """The ways to end in each state, when `step(state, face, count)` is applied for every face.

    Each start is what there is to place, the first state, and the ways. States go by number, so
    that the rule is asked only once about each state, face and count. A state has a weight for
    each way that dice can be unplaced. If there are more than `crowded` of those on average before
    the last face, this gives up and returns nothing, so that the packed walk can take over.
    """
    step, meter = as_rule(step), watch()
    numbers: dict[Hashable, int] = defaultdict(itertools.count().__next__)
    layers = {unplaced: {numbers[hashable(start)]: ways} for unplaced, start, ways in starts}
    for index, face in enumerate(faces):
        if index < len(faces) - 1 and sum(map(len, layers.values())) > crowded * len(numbers):
            return {}
        states, numbers = list(numbers), defaultdict(itertools.count().__next__)
        stepped: dict[Any, dict[int, int]] = defaultdict(dict)
        following: dict[Unplaced, dict[int, int]] = defaultdict(dict)
        for unplaced, weights in layers.items():
            pairs = weights.items()
            for count, after, ways in moves(index, unplaced):
                layer, known = following[after], stepped[count]
                for state, weight in pairs:
                    if (moved := known.get(state)) is None:
                        result = step(states[state], face, count)
                        try:
                            moved = known[state] = numbers[result]
                        except TypeError:
                            hashable(result)
                            raise
                    layer[moved] = layer.get(moved, 0) + weight * ways
                if monotonic() > meter.due:
                    meter.read()
                if len(weights) > 500:
                    require("states", sum(map(len, following.values())))
        layers = following
    ended = [0] * len(numbers)
    for weights in layers.values():
        for state, weight in weights.items():
            ended[state] += weight
    return dict(zip(numbers, ended, strict=True))


@metered
def fold(handful: Handful, step: Callable[..., Hashable], start: Hashable) -> Weights:
    """The ways to end in each state. Counts that are kept apart are an argument each.

    A small pool is packed. A large one is packed only once the plain walk finds its states crowded.
    """
    if isinstance(handful, KeptRanks) and packs_with_ranks(handful):
        # The ranks still to be kept go into the state, so that the whole handful can be packed.
        ranks = times_kept(handful.pick(handful.whole.most))
        ended = fold(handful.whole, on_ranks(step), (ranks, hashable(start)))
        return relabelled(ended, lambda state: state[1])
    box, faces = lanes_of(handful), handful.faces
    crowded = worth_packing(box) if box else inf
    if box and not crowded:
        return packed_walk(box, faces, step, start)
    starts = [(unplaced, start, ways) for unplaced, ways in handful.starts.items()]
    apart = isinstance(handful, Combined) and handful.merge in APART
    rule = (lambda state, face, counts: step(state, face, *counts)) if apart else step
    ended = walk(faces, starts, handful.moves, rule, crowded)
    return packed_walk(box, faces, step, start) if box and not ended else ended


def packs_with_ranks(kept: KeptRanks) -> bool:
    """Whether these are ranks of pools that can be packed, and do not depend on their size."""
    whole = kept.whole
    if not (isinstance(whole, Combined) and (box := lanes_of(whole)) and worth_packing(box) < 100):
        return False
    return kept.ready is whole


def on_ranks(step: Step) -> Step:
    """A step whose state also holds the ranks that are still to be kept."""
    once = cache(lambda state, face, count: hashable(step(state, face, count)))

    def kept(state: tuple[Times, Any], face: Any, count: int) -> Hashable:
        ranks, inner = state
        return ranks[count:], once(inner, face, sum(ranks[:count]))

    return kept


def fold_together(
    handfuls: Sequence[Handful], step: Callable[..., Hashable], start: Hashable
) -> Weights:
    """`fold` over several independent handfuls; `step` takes a count from each."""
    together, *others = handfuls
    for place, other in enumerate(others):
        merge, most = listed_with if place else paired, max(together.most, other.most)
        together = Combined(*aligned(together, other), merge, most)
    return fold(together, step, start)
