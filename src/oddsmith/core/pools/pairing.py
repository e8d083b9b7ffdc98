"""Two sorted rolls paired off from the top.

After each face, each side has some dice down, and the side with more leads. A pair is scored when
its second die comes down, so spare dice never count. At the next face the trailing side moves
first, and loses each pair that it completes. The leading side then moves and scores nothing,
since it can only tie. So the two move one after the other, rather than in every combination.
"""

from collections import defaultdict
from collections.abc import Iterator
from itertools import tee
from typing import Any, TypeAlias

from oddsmith.budget import current, metered, require, tick
from oddsmith.core.dist.rounding import rounded_bits
from oddsmith.core.dist.weights import Weights
from oddsmith.core.pools.derived import KeptRanks
from oddsmith.core.pools.handfuls import Handful, Unplaced
from oddsmith.core.pools.packing import Packing

Place: TypeAlias = tuple[int, int]  # A side's dice that are down, and a number for the rest.
Moves: TypeAlias = dict[Place, list[tuple[Place, int]]]  # At one face: each next place, and ways.
Scores: TypeAlias = Any  # The ways for each number of wins and of losses.
Row: TypeAlias = dict[Place, Scores]  # For each place of one side, while the other stands still.
WINS, LOSSES = 0, 1
_PAIRING = "Pairing this many dice"


@metered
def versus(ours: Handful, theirs: Handful) -> tuple[Weights, float]:
    """The ways for each (wins, ties, losses) over the same faces, and the error of rounding."""
    pairs = min(ours.most, theirs.most)
    ours, theirs = (KeptRanks(side, lambda n: range(min(n, pairs))) for side in (ours, theirs))
    require("megabytes", (pairs + 1) ** 4 // 2**18, _PAIRING)
    faces, preview = tee(zip(_moves(ours), _moves(theirs), strict=True))
    tables, roundings = _tables_for(preview, pairs, ours.total * theirs.total), 1
    layer = {
        ((0, a), (0, b)): tables.start(ways * more)
        for a, ways in enumerate(ours.starts.values())
        for b, more in enumerate(theirs.starts.values())
    }
    for we, they in faces:
        roundings += len(we) + len(they) + 3  # A sum of n products is rounded n + 1 times at most.
        we_lead, they_lead = defaultdict[Place, Row](dict), defaultdict[Place, Row](dict)
        while layer:
            (a, b), scores = layer.popitem()
            if a[0] >= b[0]:
                we_lead[a][b] = scores
            else:
                they_lead[b][a] = scores
        for a, b, scores in _one_face(we_lead, we, they, tables, WINS):
            layer[a, b] = scores
        for b, a, scores in _one_face(they_lead, they, we, tables, LOSSES):
            layer[a, b] = layer[a, b] + scores if (a, b) in layer else scores
    by_pairs: dict[int, Scores] = defaultdict(int)
    for (a, b), scores in layer.items():
        by_pairs[min(a[0], b[0])] += scores
    weights = {
        (wins, paired - wins - losses, losses): ways
        for paired, scores in by_pairs.items()
        for wins, losses, ways in tables.listed(scores)
    }
    # Nothing is subtracted, so each rounding moves a weight by at most 2^-53 of itself.
    return weights, (roundings + len(layer)) * 2.0**-52 if isinstance(tables, _Rounded) else 0.0


def _moves(side: Handful) -> Iterator[Moves]:
    """One side's moves at each face in turn."""
    places: dict[tuple[int, Unplaced], Place] = {(0, s): (0, n) for n, s in enumerate(side.starts)}
    for index in range(len(side.faces)):
        before, places, moves = places, {}, Moves()
        for (down, unplaced), place in before.items():
            moves[place] = [
                (places.setdefault((down + count, after), (down + count, len(places))), ways)
                for count, after, ways in side.moves(index, unplaced)
            ]
            tick()
        yield moves


def _one_face(
    rows: dict[Place, Row], leader: Moves, trailer: Moves, tables: "_Exact | _Rounded", result: int
) -> Iterator[tuple[Place, Place, Scores]]:
    """Both sides' moves, where each pair that the trailer completes counts as this `result`."""
    halfway = defaultdict[Place, Row](dict)
    while rows:
        lead, row = rows.popitem()
        for trail, scores in tables.moved(row, trailer, lead[0], result).items():
            halfway[trail][lead] = scores
        tick()
    while halfway:
        trail, row = halfway.popitem()
        for lead, scores in tables.moved(row, leader, trail[0], None).items():
            yield lead, trail, scores
        tick()


def _tables_for(
    faces: Iterator[tuple[Moves, Moves]], pairs: int, total: int
) -> "_Exact | _Rounded":
    """Exact scores, unless they would be both long and slow."""
    bits, slots, moves = total.bit_length(), (pairs + 1) ** 2, 0
    can_round = rounded_bits() < bits < 1000 and not current().exact
    # The least that one move was measured to take, in seconds.
    exact, rounded = 1e-7 + slots * bits * 5e-12, 1e-7 + slots * 5e-11
    for we, they in faces:
        if max(len(we), len(they)) > pairs + 1:
            # Sizes or kinds vary, so most scores cannot happen, and floats would gain nothing.
            can_round, exact = False, rounded
        moves += len(we) * sum(map(len, they.values())) + len(they) * sum(map(len, we.values()))
        require("seconds", moves * (rounded if can_round else exact), _PAIRING)
    if can_round and moves * exact > 0.15:
        return _Rounded()
    return _Exact(Packing(total, slots, slots), pairs + 1)


class _Exact:
    """Scores packed into one integer, a row of slots for each number of losses."""

    def __init__(self, packing: Packing, width: int) -> None:
        self._packing, self._width = packing, width
        self._points = {WINS: packing.bits, LOSSES: packing.bits * width, None: 0}

    def start(self, ways: int) -> Scores:
        """No wins and no losses, in so many ways."""
        return self._packing.one * ways

    def moved(self, row: Row, moves: Moves, facing: int, result: int | None) -> Row:
        """A row after its side moves, `facing` so many dice.

        All the open pairs are scored first, and those that stay open are then taken back.
        """
        point, after = self._points[result], Row()
        for place, scores in row.items():
            scored = scores << (facing - place[0]) * point if point else scores
            for reached, ways in moves[place]:
                moved, earlier = scored * ways if ways > 1 else scored, after.get(reached)
                after[reached] = moved if earlier is None else earlier + moved
        for place in after if point else ():
            if place[0] < facing:
                after[place] >>= (facing - place[0]) * point
        return after

    def listed(self, scores: Scores) -> list[tuple[int, int, int]]:
        """Each possible number of wins and of losses, with its ways."""
        slots = enumerate(self._packing.unpack(scores))
        return [(slot % self._width, slot // self._width, ways) for slot, ways in slots if ways]


class _Rounded:
    """The same in a square of floats, so that a row moves in one product of matrices.

    Every weight is from 1 to 2^1000, so none overflows and none is lost.
    """

    def __init__(self) -> None:
        import numpy  # Slow to load, so it waits until it is needed.

        self._numpy = numpy

    def start(self, ways: int) -> Scores:
        return self._numpy.full((1, 1), float(ways))

    def moved(self, row: Row, moves: Moves, facing: int, result: int | None) -> Row:
        plain = [slice(down + 1) for down in range(facing + 1)]
        scored = [slice(facing - down, facing + 1) for down in range(facing + 1)]
        # For each number of complete pairs, where the scores lie once the open pairs are scored.
        wins, losses = (scored if result == axis else plain for axis in (WINS, LOSSES))
        squares = list(zip(wins, losses, strict=True))
        side = facing // 4 * 4 + 4
        before = self._numpy.zeros((len(row), side, side))
        matrix = defaultdict[Place, list[float]](lambda: [0.0] * len(row))
        for index, (place, scores) in enumerate(row.items()):
            before[index][squares[min(place[0], facing)]] = scores
            for reached, ways in moves[place]:
                matrix[reached][index] += ways
        after = self._numpy.empty((len(matrix), side, side))
        # Sixteen scores at a time: a larger product is shared among threads, at a great cost.
        source, target = (x.reshape(len(x), -1, 16).swapaxes(0, 1) for x in (before, after))
        self._numpy.matmul(list(matrix.values()), source, out=target)
        return {
            place: scores[squares[min(place[0], facing)]].copy()
            for place, scores in zip(matrix, after, strict=True)
        }

    def listed(self, scores: Scores) -> list[tuple[int, int, int]]:
        slots = self._numpy.ndenumerate(scores)
        return [(wins, losses, int(ways)) for (wins, losses), ways in slots if ways]
