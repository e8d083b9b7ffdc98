"""Dice rolled together, or cards drawn together, and read in sorted order."""

import math
from collections import Counter
from collections.abc import Callable, Hashable, Iterable
from typing import Any, NoReturn, Self, TypeVar, overload

from oddsmith.budget import require
from oddsmith.core.dist.dist import Dist, dist_of, table_of
from oddsmith.core.dist.outcomes import Faces, Several, as_rule, matching
from oddsmith.core.dist.table import Table
from oddsmith.core.dist.tails import Span
from oddsmith.core.dist.weights import relabelled
from oddsmith.core.pools import pairing, walk
from oddsmith.core.pools.bounds import Bounds, ExactBounds, SomeDice, all_joined
from oddsmith.core.pools.derived import Combined, KeptRanks, aligned, joined, uncancelled
from oddsmith.core.pools.exploding import exploded
from oddsmith.core.pools.handfuls import DieKind, DrawnCards, Handful, RolledDice
from oddsmith.core.pools.ranks import Ranked, Selection, then
from oddsmith.core.pools.readers import Group, Readers
from oddsmith.core.pools.recall import is_small, recall
from oddsmith.errors import Misuse, OddsError
from oddsmith.numbers import as_count
from oddsmith.order import ordered

T = TypeVar("T", bound=Hashable)


class NotOneValue(Misuse, AttributeError):
    """A pool was asked for something that only a `Dist` has."""


class SortedRoll(Readers[T], Ranked, Several):
    """What a pool of dice and a hand of cards share. Rank 0 is the highest."""

    __slots__ = ()

    @classmethod
    def _made(cls, handful: Handful, bounds: Bounds, groups: list[Group] | None = None) -> Self:
        self = object.__new__(cls)
        self._handful, self._bounds, self._groups = handful, bounds, groups
        self._small = False
        return self

    def _keeping(self, kept: Selection) -> Self:
        whole, pick = self._handful, kept.pick
        number = self._size_span()
        if number.low == number.high and pick(number.low) == range(number.low):
            return self
        ordered(whole.faces)
        if isinstance(whole, KeptRanks):
            pick, whole = then(whole.pick, pick), whole.whole
        fewer = self._made(KeptRanks(whole, pick), self._bounds.keeping(kept))
        fewer._small = self._small and fewer._handful.most <= self._handful.most
        return fewer

    @overload
    def __getitem__(self, ranks: int) -> Dist[T]: ...
    @overload
    def __getitem__(self, ranks: slice) -> Self: ...
    def __getitem__(self, ranks: int | slice) -> Dist[T] | Self:
        """The face at one rank, or a slice of the ranks."""
        return self._sliced(ranks) if isinstance(ranks, slice) else self._one_rank(ranks).sum()

    def __len__(self) -> int:
        number = self._size_span()
        if number.low != number.high:
            raise Misuse("The number of dice in this pool varies. For its chances, write .size().")
        return int(number.low)

    def __add__(self, other: "SortedRoll[T]") -> "Pool[T]":
        """All the dice of both.

        >>> (d(6).pool(2).highest() + d(4).pool(1)).lowest().sum()[4]
        Fraction(3, 16)
        """
        bounds = self._bounds.joined(_another(other)._bounds)
        ours, theirs = self._groups, other._groups
        groups = None if ours is None or theirs is None else ours + theirs
        return Pool._made(joined([self._handful, other._handful]), bounds, groups)

    def __sub__(self, other: "SortedRoll[T]") -> "Pool[T]":
        """The dice that are left once each of the other's has cancelled one with the same face.

        >>> (d(6).pool(2) - d(6).pool(1)).size()
        Dist({1: 11, 2: 25})
        """
        ours, theirs = aligned(self._handful, _another(other)._handful)
        left = Combined(ours, theirs, uncancelled, ours.most)
        return Pool._made(left, self._bounds.thinned_by(other._bounds))

    def __and__(self, other: "SortedRoll[T]") -> "Pool[T]":
        """One die for each pair of like faces that the two have in common.

        >>> (d(6).pool(2) & d(6).pool(2)).size()[2]
        Fraction(11, 216)
        """
        ours, theirs = aligned(self._handful, _another(other)._handful)
        fewer, more = sorted([self._bounds, other._bounds], key=lambda b: b.number.high)
        common = Combined(ours, theirs, min, min(ours.most, theirs.most))
        return Pool._made(common, fewer.thinned_by(more))

    def versus(self, other: "SortedRoll[T] | Dist[T]") -> Dist[tuple[int, int, int]]:
        """Pair two rolls from the top, and count this side's (wins, ties, losses).

        >>> d(6).pool(1).versus(d(6).pool(2))[1, 0, 0]
        Fraction(55, 216)
        """
        rival = other if isinstance(other, SortedRoll) else Pool(other)
        ours, theirs = aligned(self._handful, rival._handful)
        ordered(ours.faces)

        def span() -> Span:
            a, b = self._size_span(), rival._size_span()
            return Span(places=(Span.counts(0, min(a.high, b.high), min(a.size, b.size)),) * 3)

        weights, rounding = pairing.versus(ours, theirs)
        return self._bounds.joined(rival._bounds).dist(weights, span, rounding)

    def fold(
        self,
        step: Callable[..., Hashable],
        start: Hashable = None,
        *,
        beside: "Iterable[SortedRoll[T]]" = (),
    ) -> Dist[Any]:
        """Your own rule: `step(state, face, count)` for every face from the highest, count 0 too.

        Each pool `beside` this one adds its own count to the arguments. It stays quick for large
        pools as long as few states are possible.

        >>> pairs = d(6).pool(4).fold(lambda pairs, face, count: pairs + count // 2, 0)
        >>> pairs[2]
        Fraction(2, 27)
        """
        if isinstance(beside, SortedRoll | Dist) or not isinstance(beside, Iterable):
            raise Misuse("Give the other pools as a list, as in beside=[d(6).pool(3)].")
        others = list(map(_another, beside))
        bounds = all_joined([roll._bounds for roll in (self, *others)])
        handfuls = [roll._handful for roll in (self, *others)]
        return bounds.dist(walk.fold_together(handfuls, as_rule(step), start))

    def __repr__(self) -> str:
        whole, kept = self._handful, ""
        if isinstance(whole, KeptRanks) and whole.whole.size is not None:
            whole, kept = whole.whole, f", keeping {whole.size}"
        size = "a varying number of" if whole.size is None else whole.size
        things = "cards" if isinstance(whole, DrawnCards) else "dice"
        return f"<{type(self).__name__} of {size} {things}{kept}>"

    def __iter__(self) -> NoReturn:
        raise Misuse(
            "Ranks are not independent. To read several, write pool.map(lambda roll: ...)."
        )

    def _several(self, *_: object) -> NoReturn:
        raise Misuse(Several.ADVICE)

    __radd__ = __rsub__ = __mul__ = __rmul__ = __truediv__ = __floordiv__ = __mod__ = _several
    __neg__ = __matmul__ = __or__ = __lt__ = __le__ = __gt__ = __ge__ = _several

    def __contains__(self, face: object) -> NoReturn:
        raise Misuse(f"That is up to chance. Write P(pool.count({face!r}) >= 1).")

    def __getattr__(self, name: str) -> NoReturn:
        if name.startswith("_") or not hasattr(Dist, name):
            raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}")
        raise NotOneValue(
            f"A pool or a hand is several values, so it has no {name}. Make it one first, as in "
            f".sum().{name}; or use {name} on the die before it joins the pool."
        )


def _another(other: object) -> SortedRoll[Any]:
    if not isinstance(other, SortedRoll):
        raise Misuse(f"{Several.ADVICE} To set a die beside it, write die.pool(1).")
    return other


class Pool(SortedRoll[T]):
    """Dice of any kinds, rolled together and sorted from the highest.

    >>> P(Pool(d(8), d(6), d(6)).largest_set() >= 2)
    Fraction(3, 8)
    """

    __slots__ = ()

    def __init__(self, *dice: "Dist[T] | Pool[T]") -> None:
        for die in dice:
            if not isinstance(die, Dist | Pool):
                raise Misuse(
                    f"A pool holds dice, not {die!r}. Write Pool(d(8), d(6)) or Pool(*dice)."
                )
        # Equal weights may come with unequal bounds.
        singles = Counter((die, die.error) for die in dice if isinstance(die, Dist))
        pool = Pool.of([(die, count) for (die, _), count in singles.items()])
        pool = sum([die for die in dice if isinstance(die, Pool)], pool)
        self._handful, self._bounds, self._groups = pool._handful, pool._bounds, pool._groups
        self._small = False

    @classmethod
    def of(cls, groups: Iterable[tuple[Dist[T], int | Dist[int]]]) -> "Pool[T]":
        """A pool from pairs of a die and how many of it, which may be a roll.

        >>> Pool.of([(d(6), 200), (d(8), 100)])
        <Pool of 300 dice>
        """
        given = groups.items() if isinstance(groups, dict) else groups
        pairs = list(given) if isinstance(given, Iterable) else [given]
        if not all(
            isinstance(pair, tuple | list) and len(pair) == 2 and isinstance(pair[0], Dist)
            for pair in pairs
        ):
            raise Misuse("Give each die with its number, as in Pool.of([(d(6), 2), (d(8), 1)]).")
        counted = [(die, _number_of_dice(count)) for die, count in pairs]
        return cls._of([_like_dice(table_of(die), count) for die, count in counted], counted)

    @classmethod
    def _of(cls, parts: list[tuple[RolledDice, Bounds]], groups: list[Group] | None) -> "Pool[T]":
        bounds = all_joined([bounds for _, bounds in parts])
        return cls._made(joined([dice for dice, _ in parts]), bounds, groups)

    def explode(self, faces: Faces = None, depth: int | None = None) -> "Pool[T]":
        """Each die that shows its top face, or one of these, adds another like it to the pool.

        Added dice explode too, for ever or until one die has added `depth` more.

        >>> d(10).pool(5).explode().count([8, 9, 10]).mean() == Fraction(5, 3)
        True
        """
        if self._groups is None:
            raise Misuse("A pool explodes once, and before any dice are kept or cancelled.")
        depth = None if depth is None else as_count(depth, "The depth")
        matches, parts, met = matching(faces), [], False
        for die, count in self._groups:
            table = table_of(die)
            if table.tail:
                raise OddsError("An endless die cannot explode into a pool. Cap it with .clip().")
            chosen = (
                ordered(table.weights)[-1:] if faces is None else filter(matches, table.weights)
            )
            exploding = {face: table.weights[face] for face in chosen}
            met = met or bool(exploding)
            if exploding and (count.tail or max(count.weights)):
                parts.append(exploded(table, count, exploding, depth))
            else:
                parts.append(_like_dice(table, count))
        if self._groups and not met:
            raise OddsError("No die in this pool has such a face, so none could explode.")
        return self._of(parts, None)


def _number_of_dice(count: object) -> Table:
    if not isinstance(count, Dist):
        return table_of(as_count(count, "The number of dice"))
    table = table_of(count)
    if table.tail and not (table.tail.whole and table.tail.low >= 0):
        raise OddsError(
            "The number of dice must be whole and at least 0, and this roll's tail may not be. "
            "If it is, say so with .within(0, None, whole=True)."
        )
    numbers = relabelled(table.weights, lambda n: as_count(n, "The number of dice"))
    return Table(numbers, table.total, table.error, table.tail)


def _like_dice(die: Table, count: Table) -> tuple[RolledDice, Bounds]:
    """A rolled number of one die."""
    most = max(count.weights)
    require("digits", most // 10**9, "A pool of this size")
    dice = RolledDice.of(DieKind(die.weights, die.total), count.weights)
    exact = not (die.error or die.tail or count.error) and len(count.weights) == 1
    if not count.tail and (exact or not most):
        return dice, ExactBounds.of(most, die)
    listed_ranks = 0 if die.tail else min(most, count.tail.low) if count.tail else math.inf
    error = count.error + most * die.error
    return dice, Bounds((SomeDice.of(count.span(), die),), error, listed_ranks)


def _pool_of(die: Dist[T], count: int | Dist[int]) -> Pool[T]:
    table = table_of(die)
    return recall(_small_pool, table, count) if is_small(table, count) else Pool.of([(die, count)])


def _small_pool(die: Table, count: int) -> Pool[Any]:
    pool = Pool.of([(dist_of(die), count)])
    pool._small = True
    return pool


Dist._pool_of = _pool_of
