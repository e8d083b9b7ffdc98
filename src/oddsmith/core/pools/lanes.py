"""A handful's weights for every number of unplaced dice, held in the slots of one integer.

Of r dice, c show a face of weight w in w^c r! / (c! (r - c)!) ways. So if slot r holds its weight
times r!, putting c dice down is the same step for every r: shift by c slots, multiply by w^c and
divide by c!. Cards need no factorials. Independent dice or cards each have a lane of their own,
and the lanes are the dimensions of a box of slots.
"""

import math
import operator
from collections.abc import Callable
from functools import reduce
from typing import Any, NamedTuple, TypeAlias

from oddsmith.budget import tick
from oddsmith.core.pools.derived import Combined, NumberLater
from oddsmith.core.pools.handfuls import DrawnCards, Handful, RolledDice, choices
from oddsmith.core.pools.packing import Packing

# The slots from the first to before the second go down by the third, times a fraction.
Slide: TypeAlias = tuple[int, int, int, int, int]
# The same in bits: a mask, or None for all; how far down; and the fraction.
Shift: TypeAlias = tuple[Any, int, int, int]
Packed: TypeAlias = Any  # An integer, Python's or FLINT's.


class Face:
    """What one face does to a lane: the shifts for each count."""

    def __init__(self, shifts: dict[int, list[Shift]], tapers: bool) -> None:
        self.shifts, self.idle = shifts, shifts == {0: [(None, 0, 1, 1)]}
        # If it tapers, each count has one shift, and can only happen where the one before can.
        self.taper = [(count, *shift) for count, (shift,) in shifts.items()] if tapers else None

    def moves(self, packed: Packed) -> list[tuple[Any, Packed]]:
        """Each count that can happen, with the weights after it."""
        if self.taper is None:
            return [(n, moved) for n, by in self.shifts.items() if (moved := shifted(packed, by))]
        found = []
        for count, mask, bits, times, over in self.taper:
            if not (moved := (packed if mask is None else packed & mask) >> bits):
                break
            if times > 1:
                moved *= times
            found.append((count, moved // over if over > 1 else moved))
        return found


class Faces(NamedTuple):
    """What one face does to two sets of lanes, whose counts `merge` into one."""

    first: "Face | Faces"
    second: "Face | Faces"
    merge: Callable[[Any, Any], Any]

    def moves(self, packed: Packed) -> list[tuple[Any, Packed]]:
        """Each count that can happen, with the weights after it."""
        first, second, merge = self
        found: dict[Any, Packed] = {}
        for ours, halfway in first.moves(packed):
            for theirs, moved in second.moves(halfway):
                count = merge(ours, theirs)
                found[count] = found[count] + moved if count in found else moved
        return list(found.items())


def shifted(packed: Packed, shifts: list[Shift]) -> Packed:
    """A packed integer, moved in all of these ways."""
    total = 0
    for mask, bits, times, over in shifts:
        if moved := packed if mask is None else packed & mask:
            moved = moved >> bits if bits >= 0 else moved << -bits
            if times > 1:
                moved *= times
            if over > 1:
                moved //= over
            total = total + moved if total else moved
    return total


class Lane:
    """One dimension of the box. All weight starts in slot 0, and none ever passes `heaviest`."""

    def __init__(self, slots: int, heaviest: int) -> None:
        self.slots, self.heaviest = slots, heaviest
        self.joining: dict[int, list[Slide]] = {}  # What happens just before a face.
        self.showing: list[dict[int, list[Slide]]] = []  # At each face, for each count.
        self.stride = 0  # The bits from one slot to the next.
        self.rows: Packed = 1  # A bit at the start of each copy of this lane in the box.
        self._faces: dict[int, Face] = {}  # Like faces share their slides.

    def mask(self, low: int, high: int) -> Packed:
        """The bits of some slots."""
        return (self.rows << high * self.stride) - (self.rows << low * self.stride)

    def in_bits(self, slides: list[Slide]) -> list[Shift]:
        """Slides as shifts, with no mask where the shift itself drops all the other slots."""
        shifts = []
        for low, high, down, times, over in slides:
            unmasked = low == down and high == self.slots and (not low or self.rows == 1)
            mask = None if unmasked else self.mask(low, high)
            shifts.append((mask, down * self.stride, times, over))
        return shifts

    def face(self, index: int) -> Face:
        """What the face at `index` does."""
        showing = self.showing[index]
        if id(showing) not in self._faces:
            tapers = all(
                len(slides) == 1 and slides[0][:3] == (count, self.slots, count) and n == count
                for n, (count, slides) in enumerate(showing.items())
            )
            shifts = {count: self.in_bits(slides) for count, slides in showing.items()}
            self._faces[id(showing)] = Face(shifts, tapers)
        return self._faces[id(showing)]

    def lanes(self) -> list["Lane"]:
        """Just this lane."""
        return [self]


class Pair(NamedTuple):
    """Two sets of lanes, whose counts `merge` into one."""

    first: "Lane | Pair"
    second: "Lane | Pair"
    merge: Callable[[Any, Any], Any]

    def face(self, index: int) -> Face | Faces:
        """What the face at `index` does."""
        first, second = self.first.face(index), self.second.face(index)
        if self.merge is operator.add:
            for one, other in (first, second), (second, first):
                if isinstance(one, Face) and one.idle:
                    return other
        return Faces(first, second, self.merge)

    def lanes(self) -> list[Lane]:
        """All the lanes, from the innermost."""
        return self.first.lanes() + self.second.lanes()


def laid_out(lanes: list[Lane], totals: int, copies: int) -> Packing:
    """Give each lane its place in a box whose every slot has room for so many `totals`."""
    slots = math.prod([lane.slots for lane in lanes])
    packing = Packing(math.prod([lane.heaviest for lane in lanes]), slots * totals, copies)
    stride, rows = packing.bits * totals, packing.one
    for lane in lanes:
        lane.stride, stride = stride, stride * lane.slots
    for lane in reversed(lanes):
        lane.rows = rows
        if lane is not lanes[0]:
            rows = sum([rows << slot * lane.stride for slot in range(lane.slots)])
    return packing


def slides_whole(handful: Handful) -> bool:
    """Whether lanes move several of this handful's weights in one step, and so save work."""
    if isinstance(handful, RolledDice):
        return handful.size is not None or len(handful.kinds) == 1
    return isinstance(handful, DrawnCards | Combined)


def lanes_of(handful: Handful) -> Lane | Pair:
    """The lanes of a handful."""
    if isinstance(handful, NumberLater):
        return lanes_of(handful.dice)
    if isinstance(handful, Combined):
        return Pair(lanes_of(handful.first), lanes_of(handful.second), handful.merge)
    if isinstance(handful, DrawnCards):
        return _of_cards(handful)
    if isinstance(handful, RolledDice) and handful.kinds and slides_whole(handful):
        lanes: list[Lane | Pair] = [_of_dice(handful, nest) for nest in _nests(handful)]
        return reduce(lambda first, second: Pair(first, second, operator.add), lanes)
    return _of_any(handful)


def _nests(dice: RolledDice) -> list[dict[int, int]]:
    """Kinds that can share a lane, each with the index of its highest face.

    A d6 is the lower end of a d8, so it joins the d8s that are still unplaced at 6.
    """
    nests: list[tuple[list[int], dict[int, int]]] = []
    for kind, die in sorted(enumerate(dice.kinds), key=lambda pair: -len(pair[1].weights)):
        weights = [die.weights.get(face, 0) for face in dice.faces]
        top = weights.index(next(filter(None, weights)))
        nest = next((nest for wider, nest in nests if wider[top:] == weights[top:]), None)
        if nest is None:
            nests.append((weights, nest := {}))
        nest[kind] = top
    return [nest for _, nest in nests]


def _of_dice(dice: RolledDice, nest: dict[int, int]) -> Lane:
    widest = dice.kinds[next(iter(nest))]
    numbers = {sum([start[kind] for kind in nest]): ways for start, ways in dice.starts.items()}
    # With k of n dice down, a slot holds at most total^k n! / k!, which peaks at k = total.
    peaks = [(n, min(n, widest.total), ways) for n, ways in numbers.items()]
    heaviest = sum([ways * widest.total**k * math.perm(n, n - k) for n, k, ways in peaks])
    lane, below, rolling = Lane(max(numbers) + 1, heaviest), widest.total, 0
    alike: dict[tuple[int, int, bool], dict[int, list[Slide]]] = {}
    for index, face in enumerate(dice.faces):
        if joining := [kind for kind, top in nest.items() if top == index]:
            added = {sum([start[k] for k in joining]): ways for start, ways in dice.starts.items()}
            lane.joining[index] = [
                (slot, slot + 1, -more, ways * math.perm(slot + more, more), 1)
                for more, ways in added.items()
                for slot in range(rolling + 1)
            ]
            rolling += max(added)
        weight = widest.weights.get(face, 0)
        below -= weight
        if (key := (weight, rolling, not below)) not in alike:
            alike[key] = {
                c: [
                    (
                        c,
                        c + 1 if weight and not below else lane.slots,
                        c,
                        weight**c,
                        math.factorial(c),
                    )
                ]
                for c in range(rolling + 1 if weight else 1)
            }
        lane.showing.append(alike[key])
    return lane


def _of_cards(hand: DrawnCards) -> Lane:
    below, size = sum(hand.copies.values()), hand.size
    lane = Lane(size + 1, hand.total)
    lane.joining[0] = [(0, 1, -size, 1, 1)]
    for card in hand.faces:
        copies = hand.copies.get(card, 0)
        below -= copies
        counts = choices(copies, 0, min(copies, size))
        lane.showing.append({c: [(c, min(c + below, size) + 1, c, ways, 1)] for c, ways in counts})
    return lane


def _of_any(handful: Handful) -> Lane:
    """A slot for each note of what is unplaced, and a slide for each move."""
    lane = Lane(len(handful.starts), handful.total)
    lane.joining[0] = [(0, 1, -slot, ways, 1) for slot, ways in enumerate(handful.starts.values())]
    slots = {start: slot for slot, start in enumerate(handful.starts)}
    for index in range(len(handful.faces)):
        before, slots = slots, {}
        showing: dict[int, list[Slide]] = {}
        lane.showing.append(showing)
        for unplaced, slot in before.items():
            for count, after, ways in handful.moves(index, unplaced):
                down = slot - slots.setdefault(after, len(slots))
                showing.setdefault(count, []).append((slot, slot + 1, down, ways, 1))
            tick()
        lane.slots = max(lane.slots, len(slots))
    return lane
