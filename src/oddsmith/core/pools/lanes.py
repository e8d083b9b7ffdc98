"""A handful's weights for every number of unplaced dice, held in the slots of one integer.

Of r dice, c show a face of weight w in w^c r! / (c! (r - c)!) ways. So if slot r holds its weight
times r!, putting c dice down is the same step for every r: shift by c slots, multiply by w^c and
divide by c!. Cards need no factorials. Independent dice or cards each have a lane of their own,
and the lanes are the dimensions of a box of slots.
"""

import math
import operator
from abc import abstractmethod
from collections.abc import Callable
from functools import reduce
from typing import Any, NamedTuple, TypeAlias

from oddsmith.core.pools.derived import Combined, NumberLater
from oddsmith.core.pools.handfuls import DrawnCards, Handful, RolledDice

Packed: TypeAlias = Any  # An integer, Python's or FLINT's.
_MOST_IN_A_LANE = 500


class LaneMoves(NamedTuple):
    """What one face does to one lane."""

    # Each count from 1, with the fraction that turns the ways for one fewer into its ways.
    ratios: list[tuple[int, int, int]]
    stride: int  # The bits from one slot to the next.
    unfinished: Packed | None  # The slots but 0, unless a shift drops slot 0 by itself.
    possible: Packed | None  # The slots that can still be emptied after this face, unless all can.

    @property
    def is_open(self) -> bool:
        """Whether any count up to that of the highest slot can happen, with no mask needed."""
        return bool(self.ratios) and self.unfinished is None and self.possible is None

    def moves(self, packed: Packed) -> list[tuple[Any, Packed]]:
        """Each count that can happen, with the weights after it."""
        ratios, stride, unfinished, possible = self
        found, moved = [(0, packed)], packed
        for count, times, over in ratios:
            if not (moved := (moved if unfinished is None else moved & unfinished) >> stride):
                break
            if times > 1:
                moved *= times
            if over > 1:
                moved //= over
            found.append((count, moved))
        if possible is None:
            return found
        return [(count, left) for count, moved in found if (left := moved & possible)]


class PairMoves(NamedTuple):
    """What one face does to two sets of lanes, whose counts `merge` into one."""

    first: "LaneMoves | PairMoves"
    second: "LaneMoves | PairMoves"
    merge: Callable[[Any, Any], Any]

    @property
    def is_open(self) -> bool:
        """Only a single lane can be."""
        return False

    def moves(self, packed: Packed) -> list[tuple[Any, Packed]]:
        """Each count that can happen, with the weights after it."""
        first, second, merge = self
        found: dict[Any, Packed] = {}
        for ours, halfway in first.moves(packed):
            for theirs, moved in second.moves(halfway):
                count = merge(ours, theirs)
                found[count] = found[count] + moved if count in found else moved
        return list(found.items())


class Lane:
    """One dimension of the box. All weight starts in slot 0, until dice or cards join the lane."""

    slots: int
    heaviest: int  # No slot's weight ever passes this.
    stride = 0  # The bits from one slot to the next.
    rows: Packed = 1  # A bit at the start of each copy of this lane in the box.

    @abstractmethod
    def joining(self, index: int) -> list[tuple[int, int, int]]:
        """What joins before the face at `index`: from a slot, so many more, in so many ways."""

    @abstractmethod
    def showing(self, index: int) -> tuple[list[tuple[int, int, int]], int]:
        """The ratios of the face at `index`, and the most that can be left for the later faces."""

    def joined(self, index: int, weights: dict[Any, Packed]) -> dict[Any, Packed]:
        """Some packed integers, once the lane has all that can show the face at `index`."""
        joining = self.joining(index)
        moves = [(self._mask(slot, slot + 1), n * self.stride, ways) for slot, n, ways in joining]
        if not moves:
            return weights
        return {
            key: sum([part * ways << bits for mask, bits, ways in moves if (part := packed & mask)])
            for key, packed in weights.items()
        }

    def face(self, index: int) -> LaneMoves:
        """What the face at `index` does."""
        ratios, left = self.showing(index)
        unfinished = None if self.rows == 1 or not ratios else self._mask(1, self.slots)
        possible = self._mask(0, left + 1) if ratios and left + 1 < self.slots else None
        return LaneMoves(ratios, self.stride, unfinished, possible)

    def lanes(self) -> list["Lane"]:
        """Just this lane."""
        return [self]

    def _mask(self, low: int, high: int) -> Packed:
        return (self.rows << high * self.stride) - (self.rows << low * self.stride)


class DiceLane(Lane):
    """One nest of dice."""

    def __init__(self, dice: RolledDice, nest: dict[int, int]) -> None:
        self._dice, self._nest = dice, nest
        widest = dice.kinds[next(iter(nest))]
        self._weights = [widest.weights.get(face, 0) for face in dice.faces]
        self._lowest = max([index for index, weight in enumerate(self._weights) if weight])
        numbers, total = self._numbers(list(nest)), widest.total
        self.slots = max(numbers) + 1
        # With k of n dice down, a slot holds at most total^k n! / k!, which peaks at k = total.
        peaks = [(n, min(n, total), ways) for n, ways in numbers.items()]
        self.heaviest = sum([ways * total**k * math.perm(n, n - k) for n, k, ways in peaks])

    def _numbers(self, kinds: list[int]) -> dict[int, int]:
        return {sum([start[k] for k in kinds]): ways for start, ways in self._dice.starts.items()}

    def joining(self, index: int) -> list[tuple[int, int, int]]:
        """Each kind joins at its highest face."""
        if index not in self._nest.values():
            return []
        rolling = max(self._numbers([kind for kind, top in self._nest.items() if top < index]))
        added = self._numbers([kind for kind, top in self._nest.items() if top == index])
        return [
            (slot, more, ways * math.perm(slot + more, more))
            for more, ways in added.items()
            for slot in range(rolling + 1)
        ]

    def showing(self, index: int) -> tuple[list[tuple[int, int, int]], int]:
        """Each further die brings the face's weight, and one more factor of c!."""
        weight = self._weights[index]
        ratios = [(count, weight, count) for count in range(1, self.slots if weight else 1)]
        return ratios, self.slots if index < self._lowest else 0


class CardLane(Lane):
    """One hand."""

    def __init__(self, hand: DrawnCards) -> None:
        self._hand, self.slots = hand, hand.size + 1
        cards = hand.cards_from[0]  # Slots that can no longer be emptied are cleared a step late.
        self.heaviest = math.comb(cards, min(hand.size, cards // 2))

    def joining(self, index: int) -> list[tuple[int, int, int]]:
        """The whole hand is to be drawn from the start."""
        return [] if index else [(0, self._hand.size, 1)]

    def showing(self, index: int) -> tuple[list[tuple[int, int, int]], int]:
        """The ratios of the binomial coefficients."""
        here, later = self._hand.cards_from[index : index + 2]
        counts = range(1, min(here - later + 1, self.slots))
        return [(count, here - later + 1 - count, count) for count in counts], later


class LanePair(NamedTuple):
    """Two sets of lanes, whose counts `merge` into one."""

    first: "Lane | LanePair"
    second: "Lane | LanePair"
    merge: Callable[[Any, Any], Any]

    def face(self, index: int) -> LaneMoves | PairMoves:
        """What the face at `index` does."""
        first, second = self.first.face(index), self.second.face(index)
        if self.merge is operator.add:
            for one, other in (first, second), (second, first):
                if isinstance(one, LaneMoves) and not one.ratios:
                    return other
        return PairMoves(first, second, self.merge)

    def lanes(self) -> list[Lane]:
        """All the lanes, from the innermost."""
        return self.first.lanes() + self.second.lanes()


def lanes_of(handful: Handful) -> Lane | LanePair | None:
    """The lanes of a handful, if it is made of whole pools and hands that are not too large."""
    if isinstance(handful, NumberLater):
        return lanes_of(handful.dice)
    if isinstance(handful, Combined):
        first, second = lanes_of(handful.first), lanes_of(handful.second)
        return first and second and LanePair(first, second, handful.merge)
    if not 0 < handful.most <= _MOST_IN_A_LANE:
        return None
    if isinstance(handful, DrawnCards):
        return CardLane(handful)
    if isinstance(handful, RolledDice) and (handful.size or len(handful.kinds) == 1):
        lanes: list[Lane | LanePair] = [DiceLane(handful, nest) for nest in handful.nests]
        return reduce(lambda first, second: LanePair(first, second, operator.add), lanes)
    return None


def lay_out(lanes: list[Lane], bits: int, one: Packed) -> None:
    """Give each lane its place in a box whose slots have so many bits."""
    for lane in lanes:
        lane.stride, bits = bits, bits * lane.slots
    for lane in lanes:
        lane.rows = repeated_bit(lane.stride * lane.slots, bits, one)


def repeated_bit(stride: int, bits: int, one: Packed) -> Packed:
    """An integer of so many bits, with one set at the start of each stride."""
    return ((one << bits) - 1) // ((one << stride) - 1)
