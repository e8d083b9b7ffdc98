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


class SomeDice(NamedTuple):
    """Some of a pool's dice, as they truly are."""

    number: Span
    face: Span
    faces: Collection[Any] | None  # Every face that they can show, if all are listed.
    sum_size: float  # A size, as a `Span` has, for the sum of these dice with their signs dropped.

    @classmethod
    def of(cls, number: Span, die: Table) -> "SomeDice":
        """Some number of one die."""
        face = die.span()
        sum_size = number.size and face.size and number.size * face.size
        return cls(number, face, None if die.tail else die.weights, sum_size)


class Bounds:
    """How far a pool's listed rolls may be from the truth."""

    error = 0.0
    # So many ranks from either end can be kept without meeting a roll that is not listed.
    listed_ranks = inf

    def __init__(self, parts: tuple[SomeDice, ...], error: float, listed_ranks: float) -> None:
        self.parts, self.error, self.listed_ranks = parts, error, listed_ranks

    @property
    def complete(self) -> bool:
        """Whether every possible roll is listed."""
        return self.listed_ranks == inf

    @property
    def number(self) -> Span:
        """The span of the number of dice."""
        return reduce(added, [part.number for part in self.parts]) if self.parts else ZERO

    def dist(
        self, weights: Weights, span: Callable[[], Span] = Span, rounding: float = 0.0
    ) -> Dist[Any]:
        """A reading of the pool; `span` bounds it, and is asked only if rolls went unlisted."""
        tail = None if self.complete else span()
        return dist_of(settled(weights, None, self.error + rounding, tail))

    def joined(self, other: "Bounds") -> "Bounds":
        """All the dice of two pools."""
        listed_ranks = min(self.listed_ranks, other.listed_ranks)
        return Bounds(self.parts + other.parts, self.error + other.error, listed_ranks)

    def thinned_by(self, other: "Bounds") -> "Bounds":
        """These dice, once another pool has removed any number of them."""
        parts = [
            part._replace(
                number=Span.counts(0, part.number.high, part.number.size),
                face=part.face.thinned(1),
            )
            for part in self.parts
        ]
        listed_ranks = inf if self.complete and other.complete else 0
        return Bounds(tuple(parts), self.error + other.error, listed_ranks)

    def keeping(self, kept: Selection) -> "Bounds":
        """Some ranks of these dice."""
        if not self.parts:
            return self
        listed_ranks = inf if kept.depth <= self.listed_ranks else 0
        number, sum_size = self.number, kept.repeats * sum([part.sum_size for part in self.parts])
        face = _anywhere_in(union([part.face for part in self.parts]))
        if not listed_ranks and number.low == number.high and not face.places:
            return Bounds(self._rank_by_rank(kept.pick(number.low), sum_size), self.error, 0)
        fewest = len(kept.pick(number.low)) if kept.grows or number.low == number.high else 0
        most = fewest if number.low == number.high else min(kept.most, number.high * kept.repeats)
        part = SomeDice(
            Span.counts(fewest, most, number.size * kept.repeats), face, self._faces, sum_size
        )
        return Bounds((part,), self.error, listed_ranks)

    @property
    def _faces(self) -> Collection[Any] | None:
        if any(part.faces is None for part in self.parts):
            return None
        return {face for part in self.parts for face in part.faces or ()}

    def _rank_by_rank(self, ranks: Sequence[int], sum_size: float) -> tuple[SomeDice, ...]:
        """Every rank is at its lowest when all the dice are, and likewise at its highest."""
        require("outcomes", self.number.low, "Sorting this many dice")
        dice = [part.face for part in self.parts for _ in range(part.number.low)]
        lows = sorted([die.low for die in dice], reverse=True)
        highs = sorted([die.high for die in dice], reverse=True)
        faces = [part.face for part in self.parts]
        reached = all(face.low_reached for face in faces), all(face.high_reached for face in faces)
        whole = all(face.whole for face in faces)
        parts = []
        for (low, high), alike in groupby([(lows[rank], highs[rank]) for rank in ranks]):
            face = Span(low, high, *reached, whole, round_up(max(-low, high)))
            parts.append(SomeDice(Span.of([len(list(alike))]), face, None, sum_size))
        return tuple(parts)

    def of_sum(self, scores: dict[Any, Any] | None, unlisted: Span = UNKNOWN) -> Span:
        """The span of the sum of the faces or their scores; `unlisted` spans an unlisted face's."""
        total = ZERO
        for number, face, faces, sum_size in self.parts:
            if scores is None:
                part = multiplied(number, face)
                part = part._replace(size=min(part.size, sum_size))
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


class ExactBounds(Bounds):
    """A fixed number of exact dice. Their spans are worked out only if they meet a cut pool."""

    def __init__(self, size: int, *later: Callable[[], Bounds]) -> None:
        self._size, self._later = size, later

    @classmethod
    def of(cls, size: int, die: Table) -> "ExactBounds":
        """Some number of one die."""
        return cls(size, partial(_alike, size, die)) if size else cls(0)

    @classmethod
    def of_hand(cls, size: int, deck: Table) -> "ExactBounds":
        """Some cards of one deck."""
        return cls(size, partial(_drawn, size, deck)) if size > 1 else cls.of(size, deck)

    @cached_property
    def parts(self) -> tuple[SomeDice, ...]:  # type: ignore[override]
        """The dice, kind by kind."""
        return tuple([part for bounds in self._later for part in bounds().parts])

    @property
    def number(self) -> Span:
        """The span of the number of dice."""
        return Span(self._size, self._size, True, True, True, round_up(self._size))

    def joined(self, other: Bounds) -> Bounds:
        """All the dice of two pools."""
        if isinstance(other, ExactBounds):
            return ExactBounds(self._size + other._size, *self._later, *other._later)
        return super().joined(other)

    def keeping(self, kept: Selection) -> Bounds:
        """Some ranks of these dice."""
        return ExactBounds(len(kept.pick(self._size)), partial(Bounds.keeping, self, kept))


def all_joined(pools: Sequence[Bounds]) -> Bounds:
    """All the dice of any number of pools."""
    return reduce(lambda ours, theirs: ours.joined(theirs), pools) if pools else ExactBounds(0)


def _alike(size: int, die: Table) -> Bounds:
    return Bounds((SomeDice.of(Span.of([size]), die),), 0.0, inf)


def _drawn(size: int, deck: Table) -> Bounds:
    """Unlike dice, the cards of a hand may be unable to show the lowest or highest face at once."""
    cards = SomeDice.of(Span.counts(size, size, size), deck)
    return Bounds((cards._replace(face=_anywhere_in(cards.face)),), 0.0, inf)


def _anywhere_in(span: Span) -> Span:
    """The span of a face of which we know only that it lies between these ends."""
    places = tuple(map(_anywhere_in, span.places))
    return Span(span.low, span.high, whole=span.whole, size=span.magnitude, places=places)
