"""The half of a `Dist` that reads it: chances, statistics, samples and charts."""

import math
from bisect import bisect_right
from collections.abc import Hashable, Mapping
from fractions import Fraction
from itertools import accumulate
from numbers import Real
from types import MappingProxyType
from typing import Any, Generic, NoReturn, TypeVar, overload

from oddsmith.budget import require
from oddsmith.core.dist import statistics
from oddsmith.core.dist.mixing import Sealed
from oddsmith.core.dist.outcomes import hashable, spellings
from oddsmith.errors import Misuse, Unknown
from oddsmith.numbers import ChanceLike, as_chance, as_count, nearest_float, ratio
from oddsmith.order import ascending
from oddsmith.report import Chart, View

T = TypeVar("T", bound=Hashable)


class Readings(Sealed, Generic[T]):
    """All that can be read from a distribution."""

    __slots__ = ("_hash",)
    _hash: int

    @property
    def weights(self) -> Mapping[T, int]:
        """Each listed outcome's integer weight out of `total`, not in lowest terms; read-only."""
        return MappingProxyType(self._table.weights)

    @property
    def total(self) -> int:
        """The sum of the weights."""
        return self._table.total

    @property
    def error(self) -> float:
        """A proven bound on the error of the chance of any event; 0 when exact."""
        return self._table.error

    @property
    def complete(self) -> bool:
        """Whether every possible outcome is listed. Every listed outcome is possible."""
        return self._table.tail is None

    @property
    def unlisted(self) -> tuple[Any, Any] | None:
        """Two numbers, perhaps infinite, between which the unlisted outcomes lie; None if complete.

        >>> d(6).explode().unlisted
        (145, inf)
        """
        tail = self._table.tail
        return None if tail is None else (tail.low, tail.high)

    def __getitem__(self, outcome: object) -> Fraction:
        """The chance of one outcome."""
        return statistics.chance_of(self._table, outcome)

    def __contains__(self, outcome: object) -> bool:
        """Whether an outcome is possible."""
        if any(same in self._table.weights for same in spellings(hashable(outcome))):
            return True
        if self[outcome]:
            raise Unknown(f"{outcome!r} may be among the outcomes cut from this roll's tail.")
        return False

    def outcomes(self) -> list[T]:
        """Every listed outcome, ascending.

        >>> Dist([3, 1, 1]).outcomes()
        [1, 3]
        """
        return ascending(self._table.weights)

    def items(self) -> list[tuple[T, Fraction]]:
        """Each listed outcome with its chance, ascending.

        >>> Dist([3, 1, 1]).items()
        [(1, Fraction(2, 3)), (3, Fraction(1, 3))]
        """
        outcomes, total = self.outcomes(), self._table.total
        if self.error:
            return [(x, self[x]) for x in outcomes]
        weights = self._table.weights_of(outcomes)
        return [(x, ratio(weight, total)) for x, weight in zip(outcomes, weights, strict=True)]

    def probabilities(self) -> dict[T, float]:
        """Each listed outcome's chance as a float, ascending; `error` bounds each.

        >>> Dist([3, 1, 1, 1]).probabilities()
        {1: 0.75, 3: 0.25}
        """
        weights, total = self._table.weights, self._table.total
        if len(weights) == 1:
            return dict.fromkeys(weights, math.nextafter(1, 0) if self.error else 1.0)
        floats = {x: weights[x] / total for x in self.outcomes()}
        if total < 2**53 or 0 < min(floats.values()) <= max(floats.values()) < 1:
            return floats
        return {x: nearest_float(weights[x], total) for x in floats}

    def lowest(self) -> T | None:
        """The lowest possible outcome, listed or not; None if there is no lowest.

        >>> (100 @ d(6).explode()).lowest()
        100
        """
        return statistics.end(self._table, highest=False)  # type: ignore[no-any-return]

    def highest(self) -> T | None:
        """The highest possible outcome, listed or not; None if there is no highest.

        >>> d(6).highest(), d(6).explode().highest()
        (6, None)
        """
        return statistics.end(self._table, highest=True)  # type: ignore[no-any-return]

    def mean(self) -> Fraction:
        """The average outcome.

        >>> d(6).mean()
        Fraction(7, 2)
        """
        return statistics.mean(self._table)

    def variance(self) -> Fraction:
        """The average squared distance from the mean.

        >>> d(6).variance()
        Fraction(35, 12)
        """
        return statistics.variance(self._table)

    def deviation(self) -> float:
        """The standard deviation, as a float; that of an inexact roll has an `error`.

        >>> Dist([0, 2]).deviation()
        1.0
        """
        return statistics.deviation(self._table)

    def quantile(self, share: ChanceLike) -> T:
        """The least outcome that at least this share of rolls do not exceed.

        >>> d(20).quantile("25%")
        5
        """
        return statistics.quantile(self._table, as_chance(share))  # type: ignore[no-any-return]

    def median(self) -> T:
        """The middle outcome, the lower one if there are two.

        >>> d(6).median()
        3
        """
        return self.quantile(Fraction(1, 2))

    def modes(self) -> list[T]:
        """Every likeliest outcome.

        >>> (3 @ d(6)).modes()
        [10, 11]
        """
        return statistics.modes(self._table)

    @overload
    def sample(self, count: None = None, *, seed: int | str | None = None) -> T: ...
    @overload
    def sample(self, count: int, *, seed: int | str | None = None) -> list[T]: ...
    def sample(self, count: int | None = None, *, seed: int | str | None = None) -> T | list[T]:
        """One roll, or a list of `count` rolls; the same seed gives the same rolls.

        >>> d(6).sample(5, seed=1) == d(6).sample(5, seed=1)
        True
        """
        from random import Random

        if count is None:
            return self.sample(1, seed=seed)[0]
        count = as_count(count, "The number of rolls")
        require("outcomes", count, "This sample")
        if not isinstance(seed, str | None):
            seed = as_count(seed, "A seed that is not text", least=None)
        pick, outcomes = Random(seed).randrange, self.outcomes()
        running = list(accumulate(map(self._table.weights.__getitem__, outcomes)))
        unit = math.gcd(*running)  # Equal distributions must give equal rolls.
        total = self.total // unit
        return [outcomes[bisect_right(running, pick(total) * unit)] for _ in range(count)]

    def chart(self, view: View = "exactly", title: str = "Chance of each outcome") -> Chart:
        """A chart to save or show, which prints as a table with bars.

        >>> d(2).chart("at-least").table.cells(1)[1]
        Fraction(1, 2)
        """
        return Chart.distribution(title, {"Chance": self}, view=view)

    def _repr_html_(self) -> str:
        return self.chart()._repr_html_()

    def __repr__(self) -> str:
        weights, outcomes = self._table.weights, self.outcomes()
        if len(weights) > 200 or self.total.bit_length() > 2000 or self.error:
            ends = f"{outcomes[0]!r} to {outcomes[-1]!r}" + " and others" * (not self.complete)
            bound = f", error {self.error:.1e}" if self.error else ""
            return f"<Dist of {len(outcomes)} outcomes, {ends}{bound}>"
        unit = math.gcd(*weights.values())
        return f"Dist({ {x: weights[x] // unit for x in outcomes} })"

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Sealed):
            if isinstance(other, Real | str | tuple):
                raise Misuse(
                    f"== compares two distributions. For the event, write dist.eq({other!r}); "
                    f"for its chance, dist[{other!r}]."
                )
            return NotImplemented
        ours, theirs = self._table.as_exact(), other._table.as_exact()
        if bool(ours.error) != bool(theirs.error) or bool(ours.tail) != bool(theirs.tail):
            return False
        if ours.total == theirs.total:
            return ours.weights == theirs.weights
        return ours.weights.keys() == theirs.weights.keys() and all(
            weight * theirs.total == theirs.weights[x] * ours.total
            for x, weight in ours.weights.items()
        )

    def __hash__(self) -> int:
        try:
            return self._hash
        except AttributeError:
            # Division rounds correctly, so equal chances give equal floats.
            table = self._table.as_exact()
            self._hash = hash(frozenset([(x, w / table.total) for x, w in table.weights.items()]))
            return self._hash

    def __bool__(self) -> NoReturn:
        raise Misuse(
            "A distribution is neither true nor false. For a chance, write P(d6 >= 5); for a range,"
            " P(d6.map(lambda r: 2 <= r <= 5)); to branch, d6.map(lambda r: a if r >= 5 else b); "
            "for the higher of two, a.maximum(b)."
        )

    def __int__(self) -> NoReturn:
        raise Misuse("A distribution is not one number. Write dist.mean() or dist.sample().")

    def __iter__(self) -> NoReturn:
        raise Misuse("To loop over a distribution, write dist.items() or dist.outcomes().")
