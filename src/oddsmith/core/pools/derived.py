"""Handfuls made from others: some ranks of one, or two that cancel, meet or join."""

import operator
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Sequence
from functools import cached_property, lru_cache, reduce
from typing import Any, TypeAlias

from oddsmith.budget import require, tick
from oddsmith.core.dist.outcomes import exact
from oddsmith.core.dist.weights import Weights
from oddsmith.core.pools.handfuls import Handful, Move, RolledDice, Unplaced, Untouched
from oddsmith.order import ascending

Pick: TypeAlias = Callable[[int], Sequence[int]]  # The ranks to keep, ascending, of so many dice.
Times: TypeAlias = tuple[int, ...]  # How many times each die counts, up to the last that does.
DONE = None  # In place of the unplaced dice, once none of them can matter.
WAITING = "waiting"  # In their place before their number is rolled.


def times_kept(ranks: Sequence[int]) -> Times:
    """How many times each rank is kept."""
    require("outcomes", ranks[-1] if ranks else 0, "Sorting this many dice")
    times = [0] * (ranks[-1] + 1 if ranks else 0)
    for rank in ranks:
        times[rank] += 1
    return tuple(times)


def ready_for(handful: Handful, pick: Pick) -> Handful:
    """The handful, with its size settled at the start if the ranks to keep depend on it."""
    if handful.size_at(next(iter(handful.starts))) is not None:
        return handful
    ranks = pick(handful.most)
    if all([*pick(size)] == [r for r in ranks if r < size] for size in range(handful.most)):
        return handful
    return SizeFirst(handful)


def ranks_at(handful: Handful, start: Unplaced, pick: Pick) -> Times:
    """The ranks to keep from one start of a handful that is `ready_for` them."""
    size = handful.size_at(start)
    return times_kept(pick(handful.most if size is None else size))


class KeptRanks(Handful):
    """Some ranks of a handful. Once the last is filled, the other dice are settled all at once."""

    def __init__(self, whole: Handful, pick: Pick) -> None:
        self.whole, self.pick, self.faces = whole, pick, whole.faces
        sizes = {len(pick(size)) for size in whole.sizes()}
        self.most = max(sizes)
        self.size = self.most if len(sizes) == 1 else None
        self._rests: defaultdict[int, Weights] = defaultdict(dict)  # The whole's ways, by face.

    @cached_property
    def ready(self) -> Handful:
        """The whole, with its size settled at the start if the ranks depend on it."""
        return ready_for(self.whole, self.pick)

    @cached_property
    def starts(self) -> dict[Unplaced, int]:  # type: ignore[override]
        """Each start of the whole, with the ranks to keep from it."""
        whole, starts = self.ready, dict[Unplaced, int]()
        for start, ways in whole.starts.items():
            if times := ranks_at(whole, start, self.pick):
                starts[start, times] = ways
            else:
                starts[DONE] = starts.get(DONE, 0) + ways * whole.ways(0, start)
        return starts

    @cached_property
    def total(self) -> int:
        """The ways for all the dice to land, kept or not."""
        return self.whole.total

    def moves(self, index: int, unplaced: Unplaced) -> list[Move]:
        """The ways for each number of kept dice to show the face at `index`."""
        if unplaced is DONE:
            return [(0, DONE, 1)]
        whole, (before, times) = self.ready, unplaced
        found: list[Move] = []
        finishing, rests = whole.ways(index, before), self._rests[index]
        for count, after, ways in whole.moves_under(index, before, len(times)):
            found.append((sum(times[:count]), (after, times[count:]), ways))
            if (rest := rests.get(after)) is None:
                rest = rests[after] = whole.ways(index + 1, after)
            finishing -= ways * rest
        if finishing:
            found.append((sum(times), DONE, finishing))
        return found

    def ways(self, index: int, unplaced: Unplaced) -> int:
        """The ways to place the rest, kept or not."""
        return 1 if unplaced is DONE else self.ready.ways(index, unplaced[0])

    def over(self, faces: list[Any]) -> Handful:
        """The same ranks, told over a longer list of faces."""
        return KeptRanks(self.whole.over(faces), self.pick)


class SizeFirst(Handful):
    """A handful of varying size, with a start for each size, so that its lowest ranks are known."""

    def __init__(self, whole: Handful) -> None:
        self.whole, self.faces, self.size, self.most = whole, whole.faces, None, whole.most
        self._moves: list[dict[Unplaced, list[Move]]] = []
        reached = set(whole.starts)
        for index in range(len(self.faces)):
            self._moves.append({})
            for unplaced in reached:
                self._moves[index][unplaced] = whole.moves(index, unplaced)
                tick()
            reached = {after for moves in self._moves[index].values() for _, after, _ in moves}
        # From the last face back: the ways for each number of dice to be still to come.
        self._to_come: list[dict[Unplaced, Weights]] = [{end: {0: 1} for end in reached}]
        for layer in reversed(self._moves):
            later, sizes = self._to_come[-1], dict[Unplaced, Weights]()
            for unplaced, moves in layer.items():
                here = sizes[unplaced] = {}
                for count, after, ways in moves:
                    for size, more in later[after].items():
                        here[size + count] = here.get(size + count, 0) + ways * more
                tick()
            self._to_come.append(sizes)
        self._to_come.reverse()
        first = self._to_come[0]
        self.starts = {(s, size): ways for s, ways in whole.starts.items() for size in first[s]}

    def size_at(self, start: tuple[Unplaced, int]) -> int:
        """The number of dice."""
        return start[1]

    def moves(self, index: int, unplaced: tuple[Unplaced, int]) -> list[Move]:
        """Those moves of the whole that can still end with the right number of dice."""
        (before, size), later = unplaced, self._to_come[index + 1]
        return [
            (count, (after, size - count), ways)
            for count, after, ways in self._moves[index][before]
            if size - count in later[after]
        ]

    def ways(self, index: int, unplaced: tuple[Unplaced, int]) -> int:
        """The ways to end with the right number of dice."""
        return self._to_come[index][unplaced[0]][unplaced[1]]

    def over(self, faces: list[Any]) -> Handful:
        """The same handful, told over a longer list of faces."""
        return SizeFirst(self.whole.over(faces))


class Combined(Handful):
    """Two independent handfuls over the same faces; `merge` makes one count of their two."""

    def __init__(
        self,
        first: Handful,
        second: Handful,
        merge: Callable[[Any, Any], Any],
        most: int,
        fixed: bool = False,
    ) -> None:
        self.first, self.second, self.merge = first, second, merge
        self.faces, self.size, self.most = first.faces, most if fixed else None, most
        self._moves = lru_cache(4096)(first.moves), lru_cache(4096)(second.moves)

    def __reduce__(self) -> tuple[Any, ...]:
        # The remembered moves cannot be pickled.
        return Combined, (self.first, self.second, self.merge, self.most, self.size is not None)

    @cached_property
    def starts(self) -> dict[Unplaced, int]:  # type: ignore[override]
        """Every pair of starts."""
        ours, theirs = self.first.starts, self.second.starts
        require("states", len(ours) * len(theirs), "Pools of so many sizes")
        return {(a, b): ours[a] * theirs[b] for a in ours for b in theirs}

    @cached_property
    def total(self) -> int:
        """The ways for both to land."""
        return self.first.total * self.second.total

    def moves(self, index: int, unplaced: tuple[Unplaced, Unplaced]) -> list[Move]:
        """Every pair of moves."""
        ours, theirs = self._moves[0](index, unplaced[0]), self._moves[1](index, unplaced[1])
        require("states", len(ours) * len(theirs), "Combining these pools")
        merge = self.merge
        return [(merge(m, n), (a, b), ways * more) for m, a, ways in ours for n, b, more in theirs]

    def ways(self, index: int, unplaced: tuple[Unplaced, Unplaced]) -> int:
        """The ways to place the rest of both."""
        return self.first.ways(index, unplaced[0]) * self.second.ways(index, unplaced[1])

    def over(self, faces: list[Any]) -> "Combined":
        """The same pair, told over a longer list of faces."""
        first, second = self.first.over(faces), self.second.over(faces)
        return Combined(first, second, self.merge, self.most, self.size is not None)


class NumberLater(Handful):
    """A rolled number of dice, which is not settled until the walk reaches their highest face.

    Several of these side by side then have one start, and not one for every mix of numbers.
    """

    def __init__(self, dice: Handful, own: Collection[Any]) -> None:
        self.dice, self.own, self.faces = dice, own, dice.faces
        self.size, self.most, self.starts = None, dice.most, {WAITING: 1}

    def moves(self, index: int, unplaced: Unplaced) -> list[Move]:
        """The moves of the dice; at their highest face, those from all of their starts."""
        if unplaced != WAITING:
            return self.dice.moves(index, unplaced)
        if exact(self.faces[index]) not in self.own:
            return [(0, WAITING, 1)]
        merged: Counter[tuple[int, Unplaced]] = Counter()
        for start, ways in self.dice.starts.items():
            for count, after, more in self.dice.moves(index, start):
                merged[count, after] += ways * more
            tick()
        return [(count, after, ways) for (count, after), ways in merged.items()]

    def ways(self, index: int, unplaced: Unplaced) -> int:
        """The ways to place the rest."""
        return self.dice.total if unplaced == WAITING else self.dice.ways(index, unplaced)

    def over(self, faces: list[Any]) -> Handful:
        """The same dice, told over a longer list of faces."""
        return NumberLater(self.dice.over(faces), self.own)


def joined(parts: Sequence[Handful]) -> Handful:
    """All the dice of several independent handfuls."""
    if len(parts) == 1:
        return parts[0]
    dice = [part for part in parts if isinstance(part, RolledDice)]
    fixed = [part for part in dice if part.size is not None]
    varying = [part for part in dice if part.size is None]
    if len(dice) == len(parts) and len(varying) < 2:
        return RolledDice.joined(dice)
    sides: list[Handful] = [part for part in parts if not isinstance(part, RolledDice)]
    sides += [NumberLater(part, set(map(exact, part.faces))) for part in varying]
    return reduce(_both, [*sides, RolledDice.joined(fixed)] if fixed else sides)


def _both(first: Handful, second: Handful) -> Handful:
    fixed = first.size is not None and second.size is not None
    return Combined(*aligned(first, second), operator.add, first.most + second.most, fixed)


def upside_down(kept: KeptRanks) -> KeptRanks | None:
    """The same ranks told from the lowest face, if the walk then fills them sooner."""
    whole = kept.whole
    if not (isinstance(whole, Untouched) and whole.size and kept.most):
        return None
    ranks, last = kept.pick(whole.size), whole.size - 1
    if last - ranks[0] >= ranks[-1]:
        return None
    turned = whole.relabel(lambda face: face)
    turned.faces = whole.faces[::-1]
    return KeptRanks(turned, lambda _: [last - rank for rank in reversed(ranks)])


def paired(ours: int, theirs: int) -> tuple[int, int]:
    """Two pools' counts, kept apart."""
    return ours, theirs


def listed_with(counts: tuple[int, ...], another: int) -> tuple[int, ...]:
    """Several pools' counts and one more, kept apart."""
    return *counts, another


APART = paired, listed_with


def uncancelled(ours: int, theirs: int) -> int:
    """How many of our dice on one face are left, once each of theirs has cancelled one."""
    return ours - theirs if ours > theirs else 0


def aligned(first: Handful, second: Handful) -> tuple[Handful, Handful]:
    """Two handfuls, each told over the faces of both."""
    faces = {exact(x) if type(x) is float else x: 0 for x in (*first.faces, *second.faces)}
    shared = ascending(faces)[::-1]
    return first.over(shared), second.over(shared)
