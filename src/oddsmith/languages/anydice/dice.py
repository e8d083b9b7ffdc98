"""Dice as AnyDice holds them, worked out only when needed, and what operators do to them."""

import operator
from collections.abc import Callable, Hashable
from typing import Any, TypeAlias

from oddsmith.budget import refuse, tick
from oddsmith.core import Dist, as_dist, d
from oddsmith.languages.anydice.integers import (
    all_true,
    any_true,
    check_product,
    product,
    quotient,
    raised,
)
from oddsmith.languages.anydice.values import (
    MIRRORED,
    Operand,
    Rule,
    Sequence,
    Value,
    key_of,
    number_of,
    tally,
)

_MOST_TERMS = 8  # A sum of more kinds of dice than this is worked out at once.
_LARGEST_REMEMBERED = 5000  # In outcomes; more would fill memory in a long loop.


def _operator(rule: Rule) -> Any:
    return lambda a, b: combine_dice(rule, a, b)


class DiceValue(Value):
    """`count` like dice; `sides` is set if they were written with a plain number of sides."""

    __slots__ = ("_die", "_sum", "count", "derived", "sides", "unit")
    is_dice = True

    def __init__(self, die: Dist[int] | None, count: int = 1, sides: int = 0) -> None:
        self._die, self.count, self.sides = die, count, sides
        self._sum: Dist[int] | None = None
        self.unit: DiceValue | None = None  # The single die that a pool was made from.
        self.key = object()
        self.derived: dict[Hashable, Any] = {}  # What is worked out from these; a key says how.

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

    def __add__(self, other: Operand) -> Operand:
        return _added(1, self, 1, other)

    def __sub__(self, other: Operand) -> Operand:
        return _added(1, self, -1, other)

    def __rsub__(self, other: Operand) -> Operand:
        return _added(-1, self, 1, other)

    __radd__ = __add__
    __mul__ = __rmul__ = _operator(product)
    __eq__, __ne__, __lt__, __le__, __gt__, __ge__ = (_operator(rule) for rule in MIRRORED)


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
            if len(pools) > 2:  # Adding the widest last keeps the other steps small.
                pools.sort(key=lambda term: term[0].count * _width(term[0].die()))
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


def _width(die: Dist[int]) -> int:
    return max(die.weights) - min(die.weights)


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
    if isinstance(value, DiceValue):
        return None if value.blank() else value.sum()
    if isinstance(value, Sequence):
        return Dist(tally(value.members())) if value.size() else None
    return as_dist(number_of(value))


def _added(own_sign: int, owner: DiceValue, sign: int, other: Operand) -> Operand:
    """Dice and any value added up, of which at most one is negated."""
    if not isinstance(other, (int, DiceValue)):
        other = other.total()
    key = ("sum", own_sign, sign, other if isinstance(other, int) else other.key)
    total: Sum | None = owner.derived.get(key)
    if total is None:
        a, b = (owner, other) if own_sign > 0 else (other, owner)
        sign *= own_sign
        if a is HOLLOW or b is HOLLOW or a is b is EMPTY:
            return EMPTY
        if a is EMPTY or b is EMPTY:
            a, b = 0 if a is EMPTY else a, 0 if b is EMPTY else b
            return a + b if sign > 0 else a - b
        total = Sum(a, sign, b)
        if len(total.terms()[0]) > _MOST_TERMS:
            total.unshifted()
        if len(owner.derived) < _LARGEST_REMEMBERED:
            owner.derived[key] = total
    return total


def combine_dice(rule: Rule, a: Operand, b: Operand) -> Operand:
    """Any other rule for two numbers, where at least one side is dice."""
    a = a if isinstance(a, DiceValue) else number_of(a)
    b = b if isinstance(b, DiceValue) else number_of(b)
    if a is HOLLOW or b is HOLLOW:
        return EMPTY
    if a is EMPTY or b is EMPTY:
        return (b if a is EMPTY else a) != 0 if rule is any_true and a is not b else EMPTY
    if type(a) is Sum and isinstance(b, int) and rule in MIRRORED:
        a, offset = a.unshifted()
        b -= offset
    return _worked_out(rule, a, b)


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
    if rule is product:
        check_product(max(map(abs, left.weights)), max(map(abs, right.weights)))
    result: Dist[int] = _WHOLESALE[rule](left, right)
    return result


def _divided(a: Dist[int], b: Dist[int]) -> Dist[int]:
    result = a.combine(b, quotient)
    if result.complete:
        return result
    most = max(map(abs, [*a.weights, *(a.unlisted or ())]))  # No quotient is larger than `a`.
    return result.within(-most, most, whole=True)


_EVENTS: dict[Rule, Rule] = {rule: rule for rule in MIRRORED} | {
    operator.eq: Dist.eq,
    operator.ne: Dist.ne,
    all_true: lambda a, b: a.ne(0) & b.ne(0),
    any_true: lambda a, b: a.ne(0) | b.ne(0),
}
_WHOLESALE: dict[Rule, Rule] = {
    operator.add: operator.add,
    product: operator.mul,
    quotient: _divided,
    raised: lambda a, b: a.combine(b, raised),
    max: Dist.maximum,
    min: Dist.minimum,
}
