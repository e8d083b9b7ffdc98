"""Columns of chances kept as integer weights, so that only the cells that are read cost a gcd."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import accumulate, count
from operator import is_
from typing import Any, Literal, Protocol, TypeAlias, cast

from oddsmith.budget import require
from oddsmith.numbers import as_figure, nearest_float
from oddsmith.order import are_labels, ascending, ordered

View: TypeAlias = Literal["exactly", "at-least", "at-most"]

_BYTES_A_CELL = 100  # Its weight, its running total, and its number on the way out.


class Distribution(Protocol):
    """What a table or a chart needs of a `Dist`."""

    @property
    def weights(self) -> Mapping[Any, int]: ...
    @property
    def total(self) -> int: ...
    @property
    def error(self) -> float: ...
    @property
    def unlisted(self) -> tuple[Any, Any] | None: ...


@dataclass(frozen=True)
class Weights:
    """A distribution's weight on each row of a table.

    `unlisted` is where outcomes with no weight may still be possible: row r is place 2r + 1, and
    the even places are the gaps before, between and after the rows.
    """

    each: list[int]
    total: int
    error: float
    unlisted: range = range(0)

    @cached_property
    def before(self) -> list[int]:
        """The weight above each row, and last the weight of all rows."""
        return list(accumulate(self.each, initial=0))


@dataclass(frozen=True)
class Chances(Sequence[Fraction]):
    """One view of a distribution, as a column.

    >>> [str(chance) for chance in Chances(Weights([1, 2, 1], 4, 0), "at-least")]
    ['1', '3/4', '1/4']
    """

    weights: Weights
    view: View

    def __len__(self) -> int:
        return len(self.weights.each)

    def __getitem__(self, index: Any) -> Any:
        row = range(len(self))[index]
        return [self[each] for each in row] if isinstance(row, range) else self.over(row, row + 1)

    def over(self, start: int, stop: int) -> Fraction:
        """The chance of the rows from `start` up to `stop`, taken as one outcome."""
        weight, total, doubts = self._weight(start, stop), self.weights.total, self.weights.unlisted
        # The event runs from place `first` to place `last`, numbered as in `Weights.unlisted`.
        first = 0 if self.view == "at-most" else 2 * start + 1
        last = 2 * len(self) if self.view == "at-least" else 2 * stop - 1
        never = not weight and not (doubts and doubts[0] <= last and first <= doubts[-1])
        always = weight == total and not (doubts and (doubts[0] < first or last < doubts[-1]))
        return as_figure(weight, total, 0.0 if never or always else self.weights.error)

    def floats(self) -> list[float]:
        """Every cell as a float."""
        total, weights = self.weights.total, self.weights.each
        if self.view == "at-most":
            weights = self.weights.before[1:]
        elif self.view == "at-least":
            weights = list(accumulate(reversed(weights)))[::-1]
        floats = [weight / total for weight in weights]
        for row in [row for row, chance in enumerate(floats) if chance in (0.0, 1.0)]:
            # Only the impossible may read 0, and only the certain 1.
            if self.weights.unlisted and weights[row] in (0, total):
                floats[row] = nearest_float(*self[row].as_integer_ratio())
            else:
                floats[row] = nearest_float(weights[row], total)
        return floats

    def _weight(self, start: int, stop: int) -> int:
        if self.view == "exactly" and stop == start + 1:
            return self.weights.each[start]
        before = self.weights.before
        first = 0 if self.view == "at-most" else start
        return before[-1 if self.view == "at-least" else stop] - before[first]


@dataclass(frozen=True)
class Rows(Sequence[list[Any]]):
    """Outcomes and their columns of chances, read across."""

    outcomes: Sequence[Any]
    chances: Sequence[Chances]

    def __len__(self) -> int:
        return len(self.outcomes)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return [self[row] for row in range(len(self))[index]]
        return [self.outcomes[index], *(column[index] for column in self.chances)]

    def __iter__(self) -> Iterator[list[Any]]:
        return map(self.__getitem__, range(len(self)))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and list(self) == list(other)


def line_up(dists: Sequence[Distribution], views: Sequence[View]) -> Rows:
    """A row for each outcome of any distribution, and a column for each of them and each view."""
    # Fractions are slow to hash. Merging whole dictionaries reuses the hashes that they hold.
    tables = [cast("dict[Any, int]", dist.weights) for dist in dists]
    every: dict[Any, int] = {}
    for table in tables:
        every |= table.copy()
    outcomes = unsorted = list(every)
    require("megabytes", len(outcomes) * len(dists) * _BYTES_A_CELL / 2**20, "This table")
    if any(view != "exactly" for view in views):
        outcomes = ordered(outcomes)
    elif not are_labels(outcomes):  # Labels stay in the order in which they were given.
        outcomes = ascending(outcomes)
    if len(tables) > 1:
        tables = [dict.fromkeys(every, 0) | table for table in tables]
    columns = [list(table.values()) for table in tables]
    if not all(map(is_, outcomes, unsorted)):  # Put each column in the same order.
        place = dict(zip(map(id, unsorted), count()))
        order = [place[id(outcome)] for outcome in outcomes]
        columns = [[column[index] for index in order] for column in columns]
    weights = [_weights(*pair, outcomes) for pair in zip(dists, columns, strict=True)]
    return Rows(outcomes, [Chances(each, view) for each in weights for view in views])


def _weights(dist: Distribution, each: list[int], outcomes: Sequence[Any]) -> Weights:
    if dist.unlisted is None:
        return Weights(each, dist.total, dist.error)
    low, high = dist.unlisted
    first, last = 0, 2 * len(outcomes)
    with suppress(TypeError):
        first = bisect_left(outcomes, low) + bisect_right(outcomes, low)
        last = bisect_left(outcomes, high) + bisect_right(outcomes, high)
    return Weights(each, dist.total, dist.error, range(first, last + 1))
