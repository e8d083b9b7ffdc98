"""AnyDice's values, and what its operators do when either side is not a plain number.

A number is a Python `int` (or the `bool` of a comparison). Values never change, so each has a
`key` under which whatever is worked out from it can be remembered.
"""

import operator
from collections.abc import Callable, Hashable, Iterable
from itertools import repeat
from typing import Any, TypeAlias, Union

from oddsmith.budget import refuse, tick
from oddsmith.core import Dist, as_dist, d
from oddsmith.languages.anydice.integers import LONG_BITS, check_product, quotient, raised

Rule: TypeAlias = Callable[..., Any]
Operand: TypeAlias = Union[int, "Value"]

MIRRORED: dict[Rule, Rule] = {
    operator.eq: operator.eq,
    operator.ne: operator.ne,
    operator.lt: operator.gt,
    operator.le: operator.ge,
    operator.gt: operator.lt,
    operator.ge: operator.le,
}
_LONG = 1000  # Reading a sequence of more members than this is worth a look at the clock.
_MOST_TERMS = 8  # A sum of more kinds of dice than this is worked out at once.
_LARGEST_REMEMBERED = 5000  # In outcomes; more would fill memory in a long loop.


def _arithmetic(rule: Rule) -> tuple[Rule, Rule]:
    return lambda a, b: combine(rule, a, b), lambda b, a: combine(rule, a, b)


def _comparison(rule: Rule) -> Any:
    def compare(a: "Value", b: Operand) -> Operand:
        if isinstance(b, int) and not isinstance(a, DiceValue):
            return a.passing(rule, b)
        if isinstance(a, DiceValue) or not isinstance(b, Value) or isinstance(b, DiceValue):
            return _combine_dice(rule, a, b)
        if not isinstance(b, Sequence):
            return a.passing(rule, b.total())
        if isinstance(a, Sequence):
            return bool(rule(a.members(), b.members()))
        return b.passing(MIRRORED[rule], a.total())

    return compare


class Value:
    """Anything but a plain number."""

    __slots__ = ("key",)
    key: Hashable

    def total(self) -> int:
        """The number that this counts as in arithmetic; dice have none."""
        raise NotImplementedError

    def passing(self, rule: Rule, number: int) -> int:
        """How many members `x` make `rule(x, number)` true; dice have none."""
        raise NotImplementedError

    def __neg__(self) -> Operand:
        return -self.total()

    def __mul__(self, other: Operand) -> Operand:
        return combine(multiply, self, other)

    __rmul__ = __mul__
    __add__, __radd__ = _arithmetic(operator.add)
    __sub__, __rsub__ = _arithmetic(operator.sub)
    __eq__, __ne__, __lt__, __le__, __gt__, __ge__ = map(_comparison, MIRRORED)


class Sequence(Value):
    """Numbers in order."""

    __slots__ = ()

    def members(self) -> tuple[int, ...]:
        """Every member."""
        raise NotImplementedError

    def size(self) -> int:
        """The number of members."""
        return len(self.members())

    def at(self, positions: tuple[int, ...]) -> int:
        """The sum of the members at these positions, which count from 1."""
        return members_at(positions, self.members())

    def member(self, position: int) -> Operand:
        """One member, which may be left unread until it is needed."""
        return self.at((position,))

    def walk(self) -> Iterable[Operand]:
        """Each `member` in turn."""
        return self.members()

    def reversed(self) -> "Sequence":
        """The members from last to first."""
        return Seq(self.members()[::-1])

    def sorted(self, highest_first: bool) -> "Sequence":
        """The members in position order."""
        return Seq(tuple(sorted(self.members(), reverse=highest_first)))

    def matches(self, wanted: tuple[int, ...]) -> int:
        """How many pairs of a member and a wanted number are equal."""
        return matches(self.members(), wanted)


class Seq(Sequence):
    """A sequence whose members are all known."""

    __slots__ = ()
    key: tuple[int, ...]

    def __init__(self, members: tuple[int, ...]) -> None:
        self.key = members

    def members(self) -> tuple[int, ...]:
        return self.key

    def total(self) -> int:
        if len(self.key) > _LONG:
            tick()
        return sum(self.key)

    def passing(self, rule: Rule, number: int) -> int:
        if len(self.key) > _LONG:
            tick()
        passed: int = sum(map(rule, self.key, repeat(number)))
        return passed

    def size(self) -> int:
        return len(self.key)

    def __eq__(self, other: Any) -> Any:
        if isinstance(other, int) and len(self.key) <= _LONG:
            return self.key.count(other)
        return super().__eq__(other)


class DiceValue(Value):
    """`count` like dice; `sides` is set if they were written with a plain number of sides."""

    __slots__ = ("_die", "_sum", "count", "derived", "sides", "unit")

    def __init__(self, die: Dist[int] | None, count: int = 1, sides: int = 0) -> None:
        self._die, self.count, self.sides = die, count, sides
        self._sum: Dist[int] | None = None
        self.unit: DiceValue | None = None  # The single die that a pool was made from.
        self.key = object()
        self.derived: dict[Hashable, Any] = {}

    def blank(self) -> bool:
        """Whether these dice have no faces, and so no `die` or `sum`."""
        return self is EMPTY or self is HOLLOW

    def die(self) -> Dist[int]:
        """The distribution of one die."""
        if self._die is None:
            self._die = d(self.sides) if self.unit is None else self.unit.die()
        return self._die

    def sum(self) -> Dist[int]:
        """The distribution of the total."""
        if self._sum is None:
            self._sum = self.die() if self.count == 1 else self.count @ self.die()
        return self._sum

    def times(self, count: int) -> "DiceValue":
        """A pool of this one die."""
        pool: DiceValue | None = self if count == 1 else self.derived.get(count)
        if pool is None:
            pool = self.derived[count] = DiceValue(None, count, self.sides)
            pool.unit = self
        return pool

    def map(self, rule: Callable[[int], int]) -> "DiceValue":
        """One die, by a rule on the total."""
        return EMPTY if self.blank() else DiceValue(self.sum().map(rule))

    def unshifted(self) -> tuple["DiceValue", int]:
        """Dice and a number that add up to these."""
        return self, 0

    def terms(self) -> tuple["Terms", int]:
        """The dice of each kind and the number that add up to these."""
        unit = self if self.unit is None else self.unit
        return {(unit.key, 1): (unit, self.count)}, 0

    def __neg__(self) -> "DiceValue":
        if self.blank():
            return EMPTY
        if "negated" not in self.derived:
            self.derived["negated"] = DiceValue(-self.die(), self.count)
        negated: DiceValue = self.derived["negated"]
        return negated


Terms: TypeAlias = dict[tuple[Hashable, int], tuple[DiceValue, int]]  # By a die's key and its sign.


class Sum(DiceValue):
    """One die that adds up others. It is worked out when needed, with like dice taken together."""

    __slots__ = ("_base", "_offset", "_terms")

    def __init__(self, left: "int | DiceValue", sign: int, right: "int | DiceValue") -> None:
        super().__init__(None)
        self._base: DiceValue | None = None
        terms, offset = ({}, left) if isinstance(left, int) else left.terms()
        more, shift = ({}, right) if isinstance(right, int) else right.terms()
        self._terms, self._offset = dict(terms), offset + sign * shift
        for (key, own_sign), (unit, count) in more.items():
            place = key, sign * own_sign
            self._terms[place] = unit, count + (terms[place][1] if place in terms else 0)

    def die(self) -> Dist[int]:
        if self._die is None:
            base, offset = self.unshifted()
            self._die = base.sum() + offset if offset else base.sum()
        return self._die

    def unshifted(self) -> tuple[DiceValue, int]:
        if self._base is None:
            pools = [(unit.times(count), sign) for (_, sign), (unit, count) in self._terms.items()]
            pools.sort(key=lambda term: term[0].count * len(term[0].die().weights))
            self._base, *others = [pool if sign > 0 else -pool for pool, sign in pools]
            for pool in others:
                self._base = _worked_out(operator.add, self._base, pool)
            self._terms = self._base.terms()[0]
        return self._base, self._offset

    def terms(self) -> tuple[Terms, int]:
        return self._terms, self._offset


EMPTY = DiceValue(None, 0)
# What `A d B` gives when a rolled count meets no faces. Unlike `d{}` it is one die, and never 0.
HOLLOW = DiceValue(None, 1)


def tally(numbers: Iterable[int]) -> dict[int, int]:
    """How often each number occurs."""
    counts: dict[int, int] = {}
    for x in numbers:
        counts[+x] = counts.get(x, 0) + 1
    return counts


def members_at(positions: tuple[int, ...], members: tuple[int, ...]) -> int:
    """The sum of the members at these positions, which count from 1."""
    total, size = 0, len(members)
    for position in positions:
        if 0 < position <= size:
            total += members[position - 1]
    return total


def matches(members: tuple[int, ...], wanted: tuple[int, ...]) -> int:
    """How many pairs of a member and a wanted number are equal."""
    if len(members) * len(wanted) > 10_000:
        return sum(map(tally(members).get, wanted, repeat(0)))
    return sum(map(members.count, wanted))


def bare(values: list[Any]) -> list[Any]:
    """Values as compiled code holds them, where a known sequence is a tuple."""
    return [x.key if type(x) is Seq else x for x in values]


def boxed(value: Any) -> Any:
    """A value as the interpreter holds it, from one that may be the bare tuple of compiled code."""
    return Seq(value) if type(value) is tuple else value


def key_of(value: Operand | None) -> Hashable:
    """What stands for a value in a memory of results."""
    return value.key if isinstance(value, Value) else value


def number_of(value: Operand) -> int:
    """A number as it is, and a sequence summed."""
    return +value if isinstance(value, int) else value.total()


def in_full(die: Dist[int]) -> Dist[int]:
    """A die whose every face is needed, refused if it is so wide that the rarest are not listed."""
    if not die.complete:
        refuse("outcomes", "This needs every result of a roll that has too many to list")
    return die


def members_of(value: Operand) -> tuple[int, ...]:
    """What a value adds to a sequence; a die gives its distinct totals."""
    if isinstance(value, Sequence):
        return value.members()
    if isinstance(value, DiceValue):
        return () if value.blank() else tuple(in_full(value.sum()).outcomes())
    return (number_of(value),)


def dist_of(value: Operand) -> Dist[int]:
    """The total of any value but blank dice, as a distribution."""
    return value.sum() if isinstance(value, DiceValue) else as_dist(number_of(value))


def die_of(value: Operand) -> Dist[int] | None:
    """As `dist_of`, but the members of a sequence are faces, and no faces give None."""
    if isinstance(value, Sequence):
        return Dist(tally(value.members())) if value.size() else None
    return None if isinstance(value, DiceValue) and value.blank() else dist_of(value)


def combine(rule: Rule, a: Operand, b: Operand) -> Operand:
    """Apply a rule for two numbers to any two values."""
    if isinstance(a, DiceValue) or isinstance(b, DiceValue):
        return _combine_dice(rule, a, b)
    result: int = rule(
        a if isinstance(a, int) else a.total(), b if isinstance(b, int) else b.total()
    )
    return result


def _combine_dice(rule: Rule, a: Operand, b: Operand) -> Operand:
    a = a if isinstance(a, DiceValue) else number_of(a)
    b = b if isinstance(b, DiceValue) else number_of(b)
    if a is EMPTY or b is EMPTY:
        if a is b or rule not in (operator.add, operator.sub, either):
            return EMPTY
        return combine(rule, 0, b) if a is EMPTY else combine(rule, a, 0)
    if a is HOLLOW or b is HOLLOW:
        return EMPTY
    if rule in MIRRORED and isinstance(a, Sum) and isinstance(b, int):
        base, offset = a.unshifted()
        return _worked_out(rule, base, b - offset)
    if rule is not operator.add and rule is not operator.sub:
        return _worked_out(rule, a, b)
    owner = a if isinstance(a, DiceValue) else b
    assert isinstance(owner, DiceValue)
    key = ("sum", rule, key_of(a), key_of(b))
    total: Sum | None = owner.derived.get(key)
    if total is None:
        total = Sum(a, 1 if rule is operator.add else -1, b)
        if len(total.terms()[0]) > _MOST_TERMS:
            total.unshifted()
        if len(owner.derived) < _LARGEST_REMEMBERED:
            owner.derived[key] = total
    return total


def _worked_out(rule: Rule, a: "int | DiceValue", b: "int | DiceValue") -> DiceValue:
    owner = a if isinstance(a, DiceValue) else b
    assert isinstance(owner, DiceValue)
    key = (rule, key_of(a), key_of(b))
    result: DiceValue | None = owner.derived.get(key)
    if result is None:
        tick()
        result = DiceValue(die := _combine_dists(rule, dist_of(a), dist_of(b)))
        if len(die.weights) <= _LARGEST_REMEMBERED:
            owner.derived[key] = result
    return result


def _combine_dists(rule: Rule, left: Dist[int], right: Dist[int]) -> Dist[int]:
    if rule in _EVENTS:
        event: Dist[bool] = _EVENTS[rule](left, right)
        return event.map(int)
    if rule is multiply:
        check_product(max(map(abs, left.weights)), max(map(abs, right.weights)))
    result: Dist[int] = _WHOLESALE[rule](left, right)
    return result


def _divided(a: Dist[int], b: Dist[int]) -> Dist[int]:
    result = a.combine(b, quotient)
    if result.complete:
        return result
    most = max(map(abs, [*a.weights, *(a.unlisted or ())]))  # No quotient is larger than `a`.
    return result.within(-most, most, whole=True)


def multiply(a: Operand, b: Operand) -> Operand:
    """`a * b`."""
    if isinstance(a, int) and isinstance(b, int):
        if a.bit_length() > LONG_BITS:
            check_product(a, b)
        return a * b
    return combine(multiply, a, b)


def divide(a: Operand, b: Operand) -> Operand:
    """`a / b`."""
    if isinstance(a, int) and isinstance(b, int):
        return quotient(a, b)
    return combine(quotient, a, b)


def power(a: Operand, b: Operand) -> Operand:
    """`a ^ b`."""
    return combine(raised, a, b)


def both(a: Operand, b: Operand) -> Operand:
    """`a & b`."""
    if isinstance(a, int) and isinstance(b, int):
        return a != 0 and b != 0
    return combine(both, a, b)


def either(a: Operand, b: Operand) -> Operand:
    """`a | b`."""
    if isinstance(a, int) and isinstance(b, int):
        return a != 0 or b != 0
    return combine(either, a, b)


def negation(value: Operand) -> Operand:
    """`!value`."""
    return not value if isinstance(value, int) else combine(operator.eq, value, 0)


_EVENTS: dict[Rule, Rule] = {rule: rule for rule in MIRRORED} | {
    operator.eq: Dist.eq,
    operator.ne: Dist.ne,
    both: lambda a, b: a.ne(0) & b.ne(0),
    either: lambda a, b: a.ne(0) | b.ne(0),
}
_WHOLESALE: dict[Rule, Rule] = {
    operator.add: operator.add,
    multiply: operator.mul,
    quotient: _divided,
    raised: lambda a, b: a.combine(b, raised),
    max: Dist.maximum,
    min: Dist.minimum,
}
