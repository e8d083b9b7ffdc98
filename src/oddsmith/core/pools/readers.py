"""What can be read from one pool or hand, each as a distribution."""

import operator
from collections.abc import Callable, Hashable
from functools import reduce
from itertools import repeat
from typing import Any, Generic, TypeAlias, TypeVar

from oddsmith.budget import metered
from oddsmith.core.dist.dist import Dist, as_dist, dist_of, table_of
from oddsmith.core.dist.outcomes import Faces, as_rule
from oddsmith.core.dist.places import record_type
from oddsmith.core.dist.table import Table, settled
from oddsmith.core.dist.tails import Span
from oddsmith.core.dist.weights import relabelled
from oddsmith.core.pools import measures, patterns, sums
from oddsmith.core.pools.bounds import ONE_OR_NONE, Bounds
from oddsmith.core.pools.handfuls import Handful
from oddsmith.core.pools.measures import Key, labelled, marked
from oddsmith.core.pools.recall import recalled
from oddsmith.core.pools.rolls import every_roll
from oddsmith.core.pools.same_roll import NAME_ONE, Reading, SameRoll
from oddsmith.errors import Misuse

T = TypeVar("T", bound=Hashable)
Group: TypeAlias = tuple[Dist[Any], Table]  # A die, and the roll that says how many of it.


class Readers(Generic[T]):
    """The ways to turn the several values of a sorted roll into one."""

    __slots__ = ("_bounds", "_groups", "_handful", "_small")
    _handful: Handful
    _bounds: Bounds
    _groups: list[Group] | None  # The dice, for as long as they are all independent.
    _small: bool

    def _size_span(self) -> Span:
        return self._bounds.number

    @recalled
    @metered
    def sum(self, score: Callable[[T], Any] | None = None) -> Dist[Any]:
        """The total of the kept faces, or of a score given to each.

        >>> d(10).pool(2).sum(lambda face: (face >= 8) - (face == 1)).mean()
        Fraction(2, 5)
        """
        if self._groups is not None:
            return self._added_up(lambda die: die if score is None else die.map(as_rule(score)))
        scores = labelled(self._handful.faces, score)
        return self._bounds.dist(
            sums.total(self._handful, list(scores.values())),
            lambda: self._bounds.of_sum(None if score is None else scores),
        )

    def _added_up(self, scored: Callable[[Dist[T]], Dist[Any]]) -> Dist[Any]:
        totals = []
        for die, count in self._groups or ():
            number = dist_of(count) if count.error or len(count.weights) > 1 else max(count.weights)
            totals.append(number @ scored(die))
        return reduce(operator.add, totals) if totals else as_dist(0)

    @metered
    def count(self, faces: Faces) -> Dist[int]:
        """How many show a face, any of several faces, or a face that passes a test.

        >>> P(d(6).pool(3).count([5, 6]) >= 2)
        Fraction(7, 27)
        """
        marks = marked(self._handful.faces, faces)

        def hits(die: "Dist[T]") -> "Dist[int]":
            table = table_of(die)
            weights = relabelled(table.weights, lambda face: marks.get(face, 0))
            return dist_of(settled(weights, table.total, table.error, table.tail and ONE_OR_NONE))

        if self._groups is not None:
            return self._added_up(hits)
        weights = sums.total(self._handful, list(marks.values()))
        return self._bounds.dist(weights, lambda: self._bounds.of_count(marks))

    def size(self) -> Dist[int]:
        """How many dice there are, which varies once they are cancelled, exploded or rolled for.

        >>> d(6).pool(1).explode(depth=1).size()
        Dist({1: 5, 2: 1})
        """
        ones = [1] * len(self._handful.faces)
        return self._bounds.dist(sums.total(self._handful, ones), self._size_span)

    @metered
    def counts(self, **kinds: Faces) -> Dist[Any]:
        """Several counts from the same roll, as named tuples; a face may be of more than one kind.

        >>> both = d(6).pool(2).counts(even=[2, 4, 6], high=lambda face: face >= 5)
        >>> P(both.map(lambda n: n.even == 2 and n.high == 2))
        Fraction(1, 36)
        """
        if not kinds:
            raise Misuse("Name each count, as in .counts(ones=1, hits=[5, 6]).")
        handful, record = self._handful, record_type(kinds)
        marks = [marked(handful.faces, faces) for faces in kinds.values()]
        # The counts are the digits of one integer, so a step is a single addition.
        base = handful.most + 1
        places = [base**place for place in range(len(marks))]

        def code(face: T) -> int:
            return sum([place * mark[face] for place, mark in zip(places, marks, strict=True)])

        coded = measures.by_key(handful, code, measures.total)
        named = {record(*[code // p % base for p in places]): w for code, w in coded.items()}
        return self._bounds.dist(
            named, lambda: Span(places=tuple(map(self._bounds.of_count, marks)))
        )

    def largest_set(self, key: Key = None) -> Dist[int]:
        """How many show the commonest face, or share the commonest `key(face)`.

        >>> d(6).pool(5).largest_set()[5]
        Fraction(1, 1296)
        """
        weights = patterns.largest_set(self._handful, key)
        return self._bounds.dist(weights, self._bounds.of_largest_set)

    def sets(self, key: Key = None) -> Dist[tuple[int, ...]]:
        """The sizes of all the sets of like faces or keys, largest first; a full house is (3, 2).

        >>> d(6).pool(5).sets()[3, 2]
        Fraction(25, 648)
        """
        return self._bounds.dist(patterns.sets(self._handful, key))

    def longest_run(self, key: Key = None) -> Dist[int]:
        """The length of the longest run of consecutive faces or keys; an ace's key may be (1, 14).

        >>> d(6).pool(5).longest_run()[5]
        Fraction(5, 162)
        """
        return self._bounds.dist(
            patterns.longest_run(self._handful, key),
            lambda: self._bounds.of_run(key and labelled(self._handful.faces, key)),
        )

    @metered
    def measure(self, **parts: Callable[[SameRoll[T]], Reading]) -> Dist[Any]:
        """Several readings of the same roll, as named tuples.

        >>> both = d(6).pool(3).measure(total=lambda r: r.sum(), alike=lambda r: r.largest_set())
        >>> both.given(lambda r: r.alike == 3).marginal("total").outcomes()
        [3, 6, 9, 12, 15, 18]
        """
        if not parts:
            raise Misuse(NAME_ONE)
        record, roll = record_type(parts), SameRoll(self._handful.faces, self._bounds)
        readings = [part(roll) if callable(part) else part for part in parts.values()]
        if not all(type(reading) is Reading for reading in readings):
            raise Misuse(NAME_ONE)
        weights = measures.together(
            self._handful, [r.measure for r in readings], [r.pick for r in readings]
        )

        records = map(tuple.__new__, repeat(record), weights)  # type: ignore[arg-type]

        def span() -> Span:
            listed = zip(readings, zip(*weights, strict=True), strict=True)
            spans = [Span.of(values) if r.bounds.complete else r.span() for r, values in listed]
            return Span(places=tuple(spans))

        return self._bounds.dist(dict(zip(records, weights.values(), strict=True)), span)

    def rolls(self) -> Dist[tuple[T, ...]]:
        """Every distinct roll, as a tuple from the highest face.

        >>> d(2).pool(2).rolls()
        Dist({(1, 1): 1, (2, 1): 2, (2, 2): 1})
        """
        return self._bounds.dist(every_roll(self._handful))

    @metered
    def map(self, rule: Callable[[tuple[T, ...]], Any]) -> Dist[Any]:
        """Apply a rule to each distinct roll, a tuple from the highest face; `fold` is faster.

        >>> d(6).pool(3).map(lambda roll: roll[0] - roll[-1]).mean()
        Fraction(35, 12)
        """
        return self.rolls().map(rule)
