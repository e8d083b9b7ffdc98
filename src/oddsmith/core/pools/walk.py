"""The one pool algorithm: walk the faces from the highest, carrying a state."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import cache
from time import monotonic
from typing import Any, TypeAlias

from oddsmith.budget import metered, require, tick, watch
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
    ready_for,
    times_kept,
)
from oddsmith.core.pools.handfuls import Handful, Move, Unplaced
from oddsmith.core.pools.packed_walk import packed_walk
from oddsmith.core.pools.packing import Packing, Shifted

Step: TypeAlias = Callable[[Any, Any, Any], Hashable]
Moves: TypeAlias = Callable[[int, Unplaced], Iterable[Move]]


@metered
def walk(
    faces: Sequence[Any], starts: Iterable[tuple[Unplaced, Any, int]], moves: Moves, step: Step
) -> Weights:
    """The ways to end in each state, when `step(state, face, count)` is applied for every face.

    Each start is what there is to place, the first state, and the ways. States go by number, so
    that the rule is asked only once about each state, face and count.
    """
    step, meter = as_rule(step), watch()
    numbers: dict[Hashable, int] = {}
    layers: dict[Unplaced, dict[int, int]] = {}
    for unplaced, start, ways in starts:
        layers[unplaced] = {numbers.setdefault(hashable(start), len(numbers)): ways}
    for index, face in enumerate(faces):
        states, numbers = list(numbers), {}
        stepped: dict[Any, dict[int, int]] = {}
        following: dict[Unplaced, dict[int, int]] = {}
        for unplaced, weights in layers.items():
            pairs = weights.items()
            for count, after, ways in moves(index, unplaced):
                if (layer := following.get(after)) is None:
                    layer = following[after] = {}
                if (known := stepped.get(count)) is None:
                    known = stepped[count] = {}
                for state, weight in pairs:
                    if (moved := known.get(state)) is None:
                        result = step(states[state], face, count)
                        try:
                            moved = known[state] = numbers.setdefault(result, len(numbers))
                        except TypeError:
                            hashable(result)
                            raise
                        if monotonic() > meter.due:
                            meter.read()
                    if moved in layer:
                        layer[moved] += weight * ways
                    else:
                        layer[moved] = weight * ways
                if len(weights) > 500:
                    require("states", sum(map(len, following.values())))
                    tick()
            tick()
        layers = following
    ended = [0] * len(numbers)
    for weights in layers.values():
        for state, weight in weights.items():
            ended[state] += weight
    return dict(zip(numbers, ended, strict=True))


@metered
def fold(handful: Handful, step: Callable[..., Hashable], start: Hashable) -> Weights:
    """The ways to end in each state. Counts that are kept apart are an argument each."""
    if isinstance(handful, KeptRanks) and isinstance(handful.whole, Combined):
        return _of_kept_ranks(handful, step, start)
    if (ended := packed_walk(handful, step, start)) is not None:
        return {state: ways for state, (ways,) in ended.items()}
    starts = [(unplaced, start, ways) for unplaced, ways in handful.starts.items()]
    if isinstance(handful, Combined) and handful.merge in APART:
        return walk(handful.faces, starts, handful.moves, lambda s, face, n: step(s, face, *n))
    return walk(handful.faces, starts, handful.moves, step)


def scored_fold(
    handful: Handful, step: Step, first: Callable[[Unplaced], Hashable], scores: Sequence[int]
) -> dict[Any, list[int]]:
    """For each last state, the ways to reach each total of some small scores, one for each face.

    `first` gives the first state for each start.
    """
    starts = [(start, hashable(first(start)), ways) for start, ways in handful.starts.items()]
    if len({state for _, state, _ in starts}) == 1:
        ended = packed_walk(handful, step, starts[0][1], scores)
        if ended is not None:
            return ended
    if not scores:
        return {s: [ways] for s, ways in walk(handful.faces, starts, handful.moves, step).items()}
    packing = Packing(handful.total, handful.most * max(scores) + 1, handful.most)

    def moves(index: int, unplaced: Unplaced) -> list[Any]:
        point, found = scores[index] * packing.bits, handful.moves(index, unplaced)
        return [(count, after, Shifted(ways, count * point)) for count, after, ways in found]

    return {s: packing.unpack(p) for s, p in walk(handful.faces, starts, moves, step).items()}


def _of_kept_ranks(kept: KeptRanks, step: Step, start: Hashable) -> Weights:
    """The ranks still to be kept go into the state, so that the whole handful can be packed."""
    whole = ready_for(kept.whole, kept.pick)
    if whole is not kept.whole:
        starts = [(unplaced, start, ways) for unplaced, ways in kept.starts.items()]
        return walk(kept.faces, starts, kept.moves, step)
    ended = fold(whole, on_ranks(step), (times_kept(kept.pick(whole.most)), hashable(start)))
    return relabelled(ended, lambda state: state[1])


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
