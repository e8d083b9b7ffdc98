"""The sum of the dice that another pool leaves uncancelled, or that two pools have in common.

Where we show m of a face and they show n, the dice that count are m - n or none, or else the
fewer of m and n. On each side of m = n, that is a part for m plus a part for n. So their moves are
added up once for all of ours, where a walk would try every pair.
"""

from collections.abc import Sequence

from oddsmith.budget import tick
from oddsmith.core.pools.derived import Combined, uncancelled
from oddsmith.core.pools.handfuls import DrawnCards, Handful, RolledDice, Unplaced
from oddsmith.core.pools.lanes import Lane, Packed, lanes_of, repeated_bit
from oddsmith.core.pools.packing import Packing


def matched_totals(pools: Combined, steps: Sequence[int]) -> list[int] | None:
    """The ways for each sum of `steps`, or None unless the second pool makes one short lane."""
    if steps[0] > steps[-1] and _either_way(pools.first) and _either_way(pools.second):
        pools, steps = pools.over(pools.faces[::-1]), steps[::-1]  # The totals stay short longer.
    ours, lane = pools.first, lanes_of(pools.second)
    if not (isinstance(lane, Lane) and lane.slots < 3 * ours.most + 10):
        return None
    # Each total has a row of slots, one for each number of their dice that is unplaced.
    totals = pools.most * max(steps) + 1
    packing = Packing(ours.total * lane.heaviest, totals * lane.slots, ours.most + lane.slots)
    packing.foresee(len(steps) * (ours.most + 1) * (ours.most + lane.slots))
    row, lane.stride = packing.bits * lane.slots, packing.bits
    lane.rows = repeated_bit(row, totals * row, packing.one)
    layers = {start: packing.one * ways for start, ways in ours.starts.items()}
    for index, step in enumerate(steps):
        following: dict[Unplaced, Packed] = {}
        face = lane.face(index)
        for unplaced, packed in lane.joined(index, layers).items():
            theirs = dict(face.moves(packed))
            moves = ours.moves(index, unplaced)
            most = max([count for count, _, _ in moves])
            scored = _against(theirs, most, step * row, pools.merge is uncancelled)
            for count, after, ways in moves:
                moved = scored[count] * ways if ways > 1 else scored[count]
                following[after] = following[after] + moved if after in following else moved
            tick()
        layers = following
    return packing.unpack(sum(layers.values()))[:: lane.slots]


def _either_way(handful: Handful) -> bool:
    """Whether this is told as easily from its lowest face."""
    if isinstance(handful, RolledDice):
        return len(handful.kinds) == 1
    return isinstance(handful, DrawnCards)


def _against(theirs: dict[int, Packed], most: int, point: int, cancels: bool) -> list[Packed]:
    """For each of our counts up to `most`, all of their moves, with `point` bits for each die."""
    fewer: Packed = 0
    others = sum(theirs.values())
    scored = [others]
    for count in range(1, most + 1):
        if passed := theirs.get(count - 1, 0):
            others -= passed
            fewer += passed if cancels else passed << (count - 1) * point
        if cancels:
            fewer <<= point
        scored.append(fewer + (others if cancels else others << count * point) if others else fewer)
    return scored
