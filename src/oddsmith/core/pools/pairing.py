"""Two sorted rolls paired off from the top."""

from collections.abc import Iterator
from typing import Any, TypeAlias

from oddsmith.budget import metered, require, tick
from oddsmith.core.dist.weights import Weights, relabelled
from oddsmith.core.pools.derived import Combined, KeptRanks, paired
from oddsmith.core.pools.handfuls import Handful, Unplaced
from oddsmith.core.pools.packing import Packing
from oddsmith.core.pools.walk import fold

# At one face, for each numbered place that a side can be in: how many of its paired dice are
# down, and its moves, each as ((the next place, the dice down then), the ways).
Places: TypeAlias = list[tuple[int, list[tuple[tuple[int, int], int]]]]
Layer: TypeAlias = dict[tuple[int, int], Any]


@metered
def versus(ours: Handful, theirs: Handful) -> Weights:
    """The ways to reach each (wins, ties, losses), for two handfuls over the same faces."""
    pairs = min(ours.most, theirs.most)
    ours, theirs = (KeptRanks(side, lambda n: range(min(n, pairs))) for side in (ours, theirs))
    if ours.size is None or theirs.size is None:
        return _of_varying_sizes(ours, theirs, pairs)
    width = pairs + 1
    packing = Packing(ours.total * theirs.total, width**2, width**2 / 2)
    seconds = len(ours.faces) * width**5 * packing.bits * 1e-11
    require("seconds", seconds, "Pairing this many dice")
    layer: Layer = {
        (a, b): packing.one * ways * more
        for a, ways in enumerate(ours.starts.values())
        for b, more in enumerate(theirs.starts.values())
    }
    win, loss = packing.bits, packing.bits * width
    for we, they in zip(_places(ours), _places(theirs), strict=True):
        # A layer scores only the pairs that are complete. The others go to the side that leads.
        for (a, b), scores in layer.items():
            lead = we[a][0] - they[b][0]
            layer[a, b] = scores << (lead * win if lead > 0 else -lead * loss)
        swapped = {(b, a): scores for (a, b), scores in layer.items()}
        layer = _lead(layer, we, they, win, margin=0)
        for (b, a), scores in _lead(swapped, they, we, loss, margin=1).items():
            layer[a, b] = layer[a, b] + scores if (a, b) in layer else scores
    return {
        (slot % width, pairs - slot % width - slot // width, slot // width): ways
        for slot, ways in enumerate(packing.unpack(sum(layer.values())))
        if ways
    }


def _of_varying_sizes(ours: Handful, theirs: Handful, pairs: int) -> Weights:
    """A pair is scored when its second die comes down, so that spare dice never count."""

    def step(state: tuple[int, ...], _: Any, mine: int, yours: int) -> tuple[int, ...]:
        lead, wins, ties, losses = state
        won, lost = min(max(lead, 0), yours), min(max(-lead, 0), mine)
        tied = min(mine - lost, yours - won)
        return lead + mine - yours, wins + won, ties + tied, losses + lost

    both = Combined(ours, theirs, paired, pairs)
    return relabelled(fold(both, step, (0, 0, 0, 0)), lambda state: state[1:])


def _places(side: Handful) -> Iterator[Places]:
    """One side's places and moves at each face in turn."""
    numbered: dict[tuple[int, Unplaced], int] = {(0, s): n for n, s in enumerate(side.starts)}
    for index in range(len(side.faces)):
        before, numbered, places = numbered, {}, []
        for down, unplaced in before:
            options = []
            for count, after, ways in side.moves(index, unplaced):
                place = numbered.setdefault((down + count, after), len(numbered))
                options.append(((place, down + count), ways))
            places.append((down, options))
        yield places


def _lead(layer: Layer, leader: Places, trailer: Places, point: int, margin: int) -> Layer:
    """One face, in the cases where `leader` ends at least `margin` dice further down.

    The trailer moves first. The leader's dice that it does not reach have not won their pairs yet,
    and the leader's new dice only tie, so the two moves can be made one after the other rather than
    in every combination.
    """
    rows: dict[int, list[tuple[int, Any]]] = {}
    for (lead, trail), scores in layer.items():
        rows.setdefault(lead, []).append((trail, scores))
    after: Layer = {}
    for lead, row in rows.items():
        halfway: dict[tuple[int, int], Any] = {}
        for trail, scores in row:
            for place, ways in trailer[trail][1]:
                moved, earlier = scores * ways if ways > 1 else scores, halfway.get(place)
                halfway[place] = moved if earlier is None else earlier + moved
            tick()
        leading, options = leader[lead]
        for (trail, trailing), early in halfway.items():
            scores = early >> (leading - trailing) * point if leading > trailing else early
            for (ahead, down), ways in options:
                if down >= trailing + margin:
                    moved, earlier = (
                        scores * ways if ways > 1 else scores,
                        after.get((ahead, trail)),
                    )
                    after[ahead, trail] = moved if earlier is None else earlier + moved
            tick()
    return after
