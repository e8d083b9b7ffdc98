"""Distributions, and the ways to make new ones from old."""

import math
import operator
from collections.abc import Callable, Hashable, Iterable, Mapping
from fractions import Fraction
from typing import TYPE_CHECKING, Any, ClassVar, Never, TypeVar

from oddsmith import report
from oddsmith.budget import require
from oddsmith.core.dist import arithmetic, mixing, places, repeats, statistics, steps
from oddsmith.core.dist.arithmetic import Operation
from oddsmith.core.dist.outcomes import Faces, as_rule, exact, listed
from oddsmith.core.dist.readings import Readings
from oddsmith.core.dist.rounding import settings
from oddsmith.core.dist.table import Table, always
from oddsmith.core.dist.tails import EVENT
from oddsmith.errors import Misuse, OddsError
from oddsmith.numbers import ChanceLike, as_chance, as_count, error_of
from oddsmith.order import ascending

if TYPE_CHECKING:
    from oddsmith.core.pools.pool import Pool

T = TypeVar("T", bound=Hashable)
Operator = Callable[["Dist[Any]", Any], "Dist[Any]"]


# A rule works out the same small rolls again and again, such as 2 @ d(6) + 3, so they are kept.
_recent: dict[tuple[Any, ...], "Dist[Any]"] = {}
_MOST_RECENT, _SMALL = 2000, 200


def _recalled(work: Callable[..., Table], *arguments: Any) -> "Dist[Any]":
    """The roll that `work` makes from these tables and integers, worked out once if it is small."""
    key = work, arguments, settings()
    dist = _recent.get(key)
    if dist is None:
        dist = dist_of(table := work(*arguments))
        for part in (table, *arguments):
            if type(part) is Table and (len(part.weights) > _SMALL or part.total >> 500):
                return dist
        if len(_recent) >= _MOST_RECENT:
            _recent.clear()
        _recent[key] = dist
    return dist


def _operator(operate: Operation, reflected: bool = False) -> Operator:
    def apply(self: "Dist[Any]", other: Any) -> "Dist[Any]":
        if type(other) is int:
            return _recalled(arithmetic.with_integer, operate, self._table, other, reflected)
        if reflected:
            return _recalled(operate, table_of(other), self._table)
        return _recalled(operate, self._table, table_of(other))

    return apply


def _operators(operate: Operation) -> tuple[Operator, Operator]:
    """An operator and its reflection."""
    return _operator(operate), _operator(operate, reflected=True)


_maximum, _minimum, _equal = map(
    _operator, (arithmetic.maximum, arithmetic.minimum, arithmetic.equal)
)


class Dist(Readings[T]):
    """The chances of each outcome of one roll. It never changes, and every mention is a fresh roll.

    Give a list of faces, or a mapping from outcome to weight.

    >>> Dist([1, 1, 2]) == Dist({1: 2, 2: 1})
    True
    >>> Dist({"hit": "5%", "miss": "95%"})["hit"]
    Fraction(1, 20)
    """

    __slots__ = ()
    __array_ufunc__ = None  # NumPy's integers then defer to our reflected operators.
    # Pools are built on distributions, so their module sets this and is not imported here.
    _pool_of: ClassVar[Callable[["Dist[Any]", Any], "Pool[Any]"]]

    def __new__(cls, faces: "Iterable[T] | Mapping[T, ChanceLike]") -> "Dist[T]":
        if type(faces) is dict:
            return dist_of(mixing.weighted(faces))
        if type(faces) is list and len(faces) <= _SMALL:
            return dist_of(mixing.mixed([(face, 1) for face in faces]))
        if isinstance(faces, Dist):
            return faces
        if isinstance(faces, Mapping):
            return dist_of(mixing.mixed(faces.items()))
        if isinstance(faces, str) or not isinstance(faces, Iterable):
            raise Misuse(f"Dist takes a list of faces, not {faces!r}. For a d6, write d(6).")
        return dist_of(mixing.mixed([(face, 1) for face in listed(faces, "This die")]))

    def __reduce__(self) -> tuple[Any, ...]:
        return dist_of, (self._table,)

    @staticmethod
    def mix(
        cases: Iterable[tuple[Any, ChanceLike]], error: float = 0.0, *, complete: bool = True
    ) -> "Dist[Any]":
        """Pick one case by weight, and roll it if it is a `Dist`.

        Weights from inexact work of your own come with its `error`, and with `complete=False` if
        it left out cases that are possible.

        >>> Dist.mix([(d(2), 0.5), (0, 0.5)])
        Dist({0: 2, 1: 1, 2: 1})
        """
        return dist_of(mixing.mixed(cases, error, complete))

    def map(self, rule: Callable[[T], Any] | Mapping[T, Any]) -> "Dist[Any]":
        """Use one roll in any way; where the rule returns a `Dist`, that is rolled too.

        A mapping changes the faces that it names.

        >>> d(20).map(lambda roll: 2 @ d(6) if roll == 20 else 0).mean(), d(3).map({1: 0})
        (Fraction(7, 20), Dist({0: 1, 2: 1, 3: 1}))
        """
        if not callable(rule) and isinstance(rule, Mapping):
            return dist_of(mixing.replaced(self._table, rule))
        return dist_of(steps.applied(as_rule(rule), self._table))

    def combine(self, other: Any, rule: Callable[[Any, Any], Any]) -> "Dist[Any]":
        """Roll this and another, and apply a rule to the pair.

        >>> d(2).combine(d(2), lambda a, b: abs(a - b))
        Dist({0: 1, 1: 1})
        """
        return dist_of(steps.applied(as_rule(rule), self._table, table_of(other)))

    def given(self, condition: Faces) -> "Dist[T]":
        """The same roll, once it is known to meet a condition.

        >>> d(6).given(lambda roll: roll > 4)
        Dist({5: 1, 6: 1})
        """
        return dist_of(mixing.given(self._table, condition))

    def reroll(self, faces: Faces, times: int | None = 1) -> "Dist[T]":
        """Roll again on these faces, up to `times` times, or until they miss if that is None.

        >>> d(6).reroll([1, 2]).mean(), d(6).reroll(1, times=None).mean()
        (Fraction(25, 6), Fraction(4, 1))
        """
        if type(faces) is type(times) is int:
            return _recalled(repeats.reroll, self._table, faces, times)
        return dist_of(repeats.reroll(self._table, faces, times))

    def explode(self, faces: Faces = None, depth: int | None = None) -> "Dist[T]":
        """Add another roll on these faces, the highest by default, at most `depth` times.

        >>> d(6).explode().mean() == Fraction(21, 5), d(6).explode(depth=1).mean()
        (True, Fraction(49, 12))
        """
        if faces is None and (depth is None or type(depth) is int):
            return _recalled(_explode, self._table, None, depth)
        return dist_of(_explode(self._table, faces, depth))

    def clip(self, low: Any = None, high: Any = None) -> "Dist[T]":
        """Raise outcomes to `low`, and lower them to `high`.

        >>> d(4).clip(low=2, high=3)
        Dist({2: 1, 3: 1})
        """
        if type(low) is type(high) is int:
            crossed = low > high
        else:
            crossed = low is not None and high is not None and not P(as_dist(low) <= high)
        if crossed:
            raise OddsError(f"The low bound {low} is above the high bound {high}.")
        lifted = self if low is None else self.maximum(low)
        return lifted if high is None else lifted.minimum(high)

    def within(
        self, low: Any, high: Any, *, whole: bool = False, endless: bool = False
    ) -> "Dist[T]":
        """The same roll, with your word that no outcome, listed or not, is outside these bounds.

        A bound is a number, None, a tuple of those, or a roll that could be paired with this one
        so as never to be passed. `whole` says that the outcomes are all integers, and `endless`
        that there is no highest.

        >>> exploding = d(6).explode()
        >>> raises = exploding.map(lambda roll: roll // 4).within(0, exploding)
        >>> round(float(raises.mean()), 3), raises.lowest()
        (0.686, 0)
        """
        return dist_of(mixing.bounded(self._table, low, high, whole, endless))

    def maximum(self, other: Any) -> "Dist[T]":
        """The higher of this roll and another.

        >>> d(20).maximum(d(20)).mean()
        Fraction(553, 40)
        """
        return _maximum(self, other)

    def minimum(self, other: Any) -> "Dist[T]":
        """The lower of this roll and another.

        >>> d(20).minimum(d(20)).mean()
        Fraction(287, 40)
        """
        return _minimum(self, other)

    def pool(self, count: "int | Dist[int]") -> "Pool[T]":
        """Several of this die, or a rolled number, rolled together and sorted from the highest.

        >>> d(6).pool(4).highest(3).sum().mean()
        Fraction(15869, 1296)
        """
        return Dist._pool_of(self, count)

    def marginal(self, name: int | str) -> "Dist[Any]":
        """One place alone, by its number or its name, where the outcomes are tuples.

        >>> (2 @ Dist([(1, 0), (0, 1)])).marginal(0)
        Dist({0: 1, 1: 2, 2: 1})
        """
        return dist_of(places.marginal(self._table, places.index_of(self._table, name)))

    def conditional(self, name: int | str, given: int | str) -> "dict[Any, Dist[Any]]":
        """One place's distribution for each value of another.

        >>> joint(a=d(3), b=d(3)).given(lambda r: r.a > r.b).conditional("b", given="a")
        {2: Dist({1: 1}), 3: Dist({1: 1, 2: 1})}
        """
        indices = (places.index_of(self._table, place) for place in (name, given))
        tables = places.conditional(self._table, *indices)
        return {value: dist_of(tables[value]) for value in ascending(tables)}

    def table(
        self, down: int | str, across: int | str, *, conditional: bool = False
    ) -> report.Table:
        """A grid of the chance of each pair of values, or of `across` given each `down`.

        >>> joint(a=d(2), b=d(2)).table("a", "b").rows[0]
        [1, Fraction(1, 4), Fraction(1, 4)]
        """
        rows, columns = self.marginal(down).outcomes(), self.marginal(across).outcomes()
        require("outcomes", len(rows) * len(columns), "This table")
        if conditional:
            title = f"{across} given {down}"
            cells = [[row[y] for y in columns] for row in self.conditional(across, down).values()]
        else:
            i, j = (places.index_of(self._table, place) for place in (down, across))
            title, pairs = f"{down} and {across}", self.map(operator.itemgetter(i, j))  # type: ignore[arg-type]
            cells = [[pairs[x, y] for y in columns] for x in rows]
        return report.Table.grid(title, (str(down), rows), (str(across), columns), cells)

    def eq(self, other: Any) -> "Dist[bool]":
        """The event that this roll equals a value or another roll.

        >>> P(d(6).eq(d(6)))
        Fraction(1, 6)
        """
        return _equal(self, other)

    def ne(self, other: Any) -> "Dist[bool]":
        """The event that this roll differs from a value or another roll.

        >>> P(d(6).ne(1))
        Fraction(5, 6)
        """
        return ~self.eq(other)

    __lt__, __gt__ = _operators(arithmetic.less)
    __le__, __ge__ = _operators(arithmetic.at_most)
    __add__, __radd__ = _operators(arithmetic.add)
    __sub__, __rsub__ = _operators(arithmetic.subtract)
    __mul__, __rmul__ = _operators(arithmetic.multiply)
    __truediv__, __rtruediv__ = _operators(arithmetic.divide)
    __floordiv__, __rfloordiv__ = _operators(arithmetic.floor_divide)
    __mod__, __rmod__ = _operators(arithmetic.modulo)
    __pow__, __rpow__ = _operators(arithmetic.power)
    __and__, __rand__ = _operators(arithmetic.both)
    __or__, __ror__ = _operators(arithmetic.either)
    __xor__, __rxor__ = _operators(arithmetic.just_one)

    def __neg__(self) -> "Dist[T]":
        return _recalled(arithmetic.negate, self._table)

    def __pos__(self) -> "Dist[T]":
        return self

    def __abs__(self) -> "Dist[T]":
        return dist_of(arithmetic.absolute(self._table))

    def __invert__(self) -> "Dist[bool]":
        return dist_of(arithmetic.truth(self._table, operator.not_))

    def __floor__(self) -> "Dist[int]":
        return dist_of(arithmetic.rounded(self._table, math.floor))

    def __ceil__(self) -> "Dist[int]":
        return dist_of(arithmetic.rounded(self._table, math.ceil))

    def __trunc__(self) -> "Dist[int]":
        return dist_of(arithmetic.rounded(self._table, math.trunc))

    def __round__(self, digits: int | None = None) -> "Dist[Any]":
        whole = not digits or digits < 0
        return dist_of(arithmetic.rounded(self._table, lambda x: exact(round(x, digits)), whole))

    def __rmatmul__(self, count: int) -> "Dist[Any]":
        """The sum of `count` fresh rolls; a negative count negates it."""
        return _recalled(repeats.repeat, self._table, as_count(count, "The number of dice", None))

    def __matmul__(self, other: Any) -> "Dist[Any]":
        """Roll this for a count, then sum that many fresh rolls of the other."""
        if not isinstance(other, Dist):
            raise Misuse(f"The count goes on the left of @: write {other!r} @ die.")
        return _recalled(repeats.repeat_randomly, self._table, other._table)


def _explode(die: Table, faces: Faces, depth: int | None) -> Table:
    if faces is None:
        if (highest := statistics.end(die, highest=True)) is None:
            raise OddsError("This roll has no highest face. Say which faces explode.")
        faces = [highest]
    return repeats.explode(die, faces, depth)


def dist_of(table: Table) -> Dist[Any]:
    """A table, sealed; for the engine alone."""
    dist: Dist[Any] = object.__new__(Dist)
    dist._table = table
    return dist


def table_of(value: Any) -> Table:
    """The table of a `Dist`, or of the roll that always shows a value; for the engine alone."""
    if isinstance(value, Dist):
        return value._table
    return always(value) if type(value) is int else mixing.mixed([(exact(value), 1)])


def as_dist(value: Any) -> Dist[Any]:
    """A `Dist` as it is, and anything else as the roll that always shows it.

    >>> as_dist(3)
    Dist({3: 1})
    """
    return value if isinstance(value, Dist) else dist_of(table_of(value))


def d(sides: int) -> Dist[int]:
    """A fair die numbered from 1.

    >>> d(4)
    Dist({1: 1, 2: 1, 3: 1, 4: 1})
    """
    return _recalled(_fair, as_count(sides, "A die's number of faces", least=1))


def _fair(sides: int) -> Table:
    require("outcomes", sides, "This die")
    return Table(dict.fromkeys(range(1, sides + 1), 1), sides)


def chance(share: ChanceLike) -> Dist[bool]:
    """An event: True with this chance, else False.

    >>> P(2 @ chance("5%") >= 1)
    Fraction(39, 400)
    """
    share = as_chance(share)
    error = error_of(share)
    if error and min(value := Fraction(share), 1 - value) <= error:  # One side may be impossible.
        return dist_of(arithmetic.event(round(value), 1, 2 * error, EVENT))
    return dist_of(arithmetic.event(share.numerator, share.denominator, error))


def joint(*unnamed: Never, **parts: Any) -> Dist[Any]:
    """Independent rolls under names, so that each can be used more than once.

    >>> P(joint(red=d(6), blue=d(6)).map(lambda r: r.red > r.blue))
    Fraction(5, 12)
    """
    return dist_of(places.together({} if unnamed else {k: table_of(x) for k, x in parts.items()}))


def P(event: Dist[bool] | bool) -> Fraction:
    """The chance of an event.

    >>> P(d(20) + 5 >= 15)
    Fraction(11, 20)
    """
    if isinstance(event, bool):
        raise Misuse("P needs an event, not True or False. For two equal rolls, write P(a.eq(b)).")
    if not (isinstance(event, Dist) and event._table.weights.keys() <= {False, True}):
        raise Misuse("P needs an event, such as P(d6 >= 5). For one outcome, write dist[outcome].")
    return statistics.chance_of(event._table, True)
