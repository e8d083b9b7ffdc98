"""What is known of the rolls that a pool does not list, because a tail was cut somewhere."""

from collections.abc import Callable, Collection, Sequence
from functools import cached_property, partial, reduce
from itertools import groupby
from math import inf
from typing import Any, NamedTuple

from oddsmith.budget import require
from oddsmith.core.dist.dist import Dist, dist_of
from oddsmith.core.dist.outcomes import exact
from oddsmith.core.dist.table import Table, settled
from oddsmith.core.dist.tails import UNKNOWN, Span, added, multiplied, union
from oddsmith.core.dist.weights import Weights
from oddsmith.core.pools.ranks import Selection
from oddsmith.numbers import round_up

ZERO = Span.of([0])
ONE_OR_NONE = Span.counts(0, 1)


class Share(NamedTuple):
    """Some of a pool's dice, as they truly are."""

    number: Span
    face: Span
    faces: Collection[Any] | None  # Every face that they can show, if all are listed.
    heft: float  # A size, as a `Span` has, for the sum of these dice with their signs dropped.

    @classmethod
    def of(cls, number: Span, die: Table) -> "Share":
        """Some number of one die."""
        face = die.span()
        heft = number.size and face.size and number.size * face.size
        return cls(number, face, None if die.tail else die.weights, heft)


class Bounds:
    """How far a pool's listed rolls may be from the truth."""

    error = 0.0
    # Any roll matches a listed one in this many highest dice, and another in this many lowest.
    listed_ranks = inf

    def __init__(self, shares: tuple[Share, ...], error: float, listed_ranks: float) -> None:
        self.shares, self.error, self.listed_ranks = shares, error, listed_ranks

    @property
    def complete(self) -> bool:
        """Whether every possible roll is listed."""
        return self.listed_ranks == inf

    @property
    def number(self) -> Span:
        """The span of the number of dice."""
        return reduce(added, [share.number for share in self.shares]) if self.shares else ZERO

    def dist(self, weights: Weights, span: Callable[[], Span] = Span, rounding: float = 0.0) -> Dist[Any]:
        """A reading of the pool; `span` bounds it, and is asked only if rolls went unlisted."""
        tail = None if self.complete else span()
        return dist_of(settled(weights, None, self.error + rounding, tail))

    def joined(self, other: "Bounds") -> "Bounds":
        """All the dice of two pools."""
        listed_ranks = min(self.listed_ranks, other.listed_ranks)
        return Bounds(self.shares + other.shares, self.error + other.error, listed_ranks)

    def thinned_by(self, other: "Bounds") -> "Bounds":
        """These dice, once another pool has had its say on which of them stay."""
        shares = [
            share._replace(
                number=Span.counts(0, share.number.high, share.number.size),
                face=share.face.thinned(1),
            )
            for share in self.shares
        ]
        listed_ranks = inf if self.complete and other.complete else 0
        return Bounds(tuple(shares), self.error + other.error, listed_ranks)

    def keeping(self, kept: Selection) -> "Bounds":
        """Some ranks of these dice."""
        if not self.shares:
            return self
        listed_ranks = inf if kept.depth <= self.listed_ranks else 0
        number, heft = self.number, kept.repeats * sum([share.heft for share in self.shares])
        face = _anywhere_in(union([share.face for share in self.shares]))
        if not listed_ranks and number.low == number.high and not face.places:
            return Bounds(self._rank_by_rank(kept.pick(number.low), heft), self.error, 0)
        fewest = len(kept.pick(number.low)) if kept.grows or number.low == number.high else 0
        most = fewest if number.low == number.high else min(kept.most, number.high * kept.repeats)
        share = Share(
            Span.counts(fewest, most, number.size * kept.repeats), face, self._faces, heft
        )
        return Bounds((share,), self.error, listed_ranks)

    @property
    def _faces(self) -> Collection[Any] | None:
        if any(share.faces is None for share in self.shares):
            return None
        return {face for share in self.shares for face in share.faces or ()}

    def _rank_by_rank(self, ranks: Sequence[int], heft: float) -> tuple[Share, ...]:
        """Every rank is at its lowest when all the dice are, and likewise at its highest."""
        require("outcomes", self.number.low, "Sorting this many dice")
        dice = [share.face for share in self.shares for _ in range(share.number.low)]
        lows = sorted([die.low for die in dice], reverse=True)
        highs = sorted([die.high for die in dice], reverse=True)
        faces = [share.face for share in self.shares]
        reached = all(face.low_reached for face in faces), all(face.high_reached for face in faces)
        whole = all(face.whole for face in faces)
        shares = []
        for (low, high), alike in groupby([(lows[rank], highs[rank]) for rank in ranks]):
            face = Span(low, high, *reached, whole, round_up(max(-low, high)))
            shares.append(Share(Span.of([len(list(alike))]), face, None, heft))
        return tuple(shares)

    def of_sum(self, scores: dict[Any, Any] | None, unlisted: Span = UNKNOWN) -> Span:
        """The span of the sum of the faces or their scores; `unlisted` spans an unlisted face's."""
        total = ZERO
        for number, face, faces, heft in self.shares:
            if scores is None:
                part = multiplied(number, face)
                part = part._replace(size=min(part.size, heft))
            elif faces is None:
                part = multiplied(number, unlisted)
            else:
                # Only among dice that are as they were rolled can all show any one face.
                score = Span.of([scores.get(x, scores.get(exact(x))) for x in faces])
                part = multiplied(number, score if number.high_reached else score.thinned(1))
            total = added(total, part)
        return total

    def of_count(self, marks: dict[Any, int]) -> Span:
        """The span of the number of dice whose faces are marked."""
        return self.of_sum(marks, ONE_OR_NONE)

    def of_largest_set(self) -> Span:
        """The span of the size of the largest set."""
        number = self.number
        return Span.counts(min(1, number.low), number.high, number.size)

    def of_run(self, keys: dict[Any, Any] | None) -> Span:
        """The span of the longest run of faces, or of their keys."""
        if self._faces is None:
            return self.of_largest_set() if keys is None else Span.counts(0, inf)
        if keys is None:
            return Span.counts(min(1, self.number.low), min(self.number.high, len(self._faces)))
        numbers = [key if isinstance(key, tuple) else (key,) for key in keys.values()]
        return Span.counts(0, len({number for several in numbers for number in several}))


class Plain(Bounds):
    """A fixed number of exact dice. Their shares matter only beside a cut pool, so they wait."""

    def __init__(self, size: int, *parts: Callable[[], Bounds]) -> None:
        self._size, self._parts = size, parts

    @classmethod
    def of(cls, size: int, die: Table) -> "Plain":
        """Some number of one die."""
        return cls(size, partial(_alike, size, die)) if size else cls(0)

    @cached_property
    def shares(self) -> tuple[Share, ...]:  # type: ignore[override]
        """The dice, kind by kind."""
        return tuple([share for part in self._parts for share in part().shares])

    @property
    def number(self) -> Span:
        """The span of the number of dice."""
        return Span(self._size, self._size, True, True, True, round_up(self._size))

    def joined(self, other: Bounds) -> Bounds:
        """All the dice of two pools."""
        if isinstance(other, Plain):
            return Plain(self._size + other._size, *self._parts, *other._parts)
        return super().joined(other)

    def keeping(self, kept: Selection) -> Bounds:
        """Some ranks of these dice."""
        return Plain(len(kept.pick(self._size)), partial(Bounds.keeping, self, kept))


def all_joined(pools: Sequence[Bounds]) -> Bounds:
    """All the dice of any number of pools."""
    return reduce(lambda ours, theirs: ours.joined(theirs), pools) if pools else Plain(0)


def _alike(size: int, die: Table) -> Bounds:
    return Bounds((Share.of(Span.of([size]), die),), 0.0, inf)


def _anywhere_in(span: Span) -> Span:
    """The span of a face that was chosen by its rank, so that only the ends say anything of it."""
    places = tuple(map(_anywhere_in, span.places))
    return Span(span.low, span.high, whole=span.whole, size=span.magnitude, places=places)
