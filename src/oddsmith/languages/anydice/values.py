"""AnyDice's values other than dice, and how they add and compare.

A number is a Python `int` (or the `bool` of a comparison). Values never change, so each has a
`key` under which whatever is worked out from it can be remembered.
"""

import operator
from collections.abc import Callable, Hashable, Iterable
from itertools import repeat
from typing import Any, TypeAlias, Union

from oddsmith.budget import tick
from oddsmith.languages.anydice.integers import product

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


def _arithmetic(rule: Rule) -> Rule:
    def operate(a: "Value", b: Operand) -> Any:
        if isinstance(b, int):
            return rule(a.total(), b)
        return NotImplemented if b.is_dice else rule(a.total(), b.total())

    return operate


def _comparison(rule: Rule) -> Any:
    def compare(a: "Value", b: Operand) -> Any:
        if isinstance(b, int):
            return a.passing(rule, b)
        if not isinstance(b, Sequence):
            return NotImplemented if b.is_dice else a.passing(rule, b.total())
        if isinstance(a, Sequence):
            return bool(rule(a.members(), b.members()))
        return b.passing(MIRRORED[rule], a.total())

    return compare


class Value:
    """Anything but a plain number."""

    __slots__ = ("key",)
    key: Hashable
    is_dice = False  # Beside dice, an operator is left to them.

    def total(self) -> int:
        """The number that this counts as in arithmetic; dice have none."""
        raise NotImplementedError

    def passing(self, rule: Rule, number: int) -> int:
        """How many members `x` make `rule(x, number)` true; dice have none."""
        raise NotImplementedError

    def __neg__(self) -> Operand:
        return -self.total()

    def __rsub__(self, other: int) -> Operand:
        return other - self.total()

    __add__ = __radd__ = _arithmetic(operator.add)
    __sub__ = _arithmetic(operator.sub)
    __mul__ = __rmul__ = _arithmetic(product)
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
        return member_at(position, self.members())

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
        return passing(self.key, rule, number)

    def size(self) -> int:
        return len(self.key)

    def __eq__(self, other: Any) -> Any:
        if isinstance(other, int) and len(self.key) <= _LONG:
            return self.key.count(other)
        return super().__eq__(other)


def tally(numbers: Iterable[int]) -> dict[int, int]:
    """How often each number occurs."""
    counts: dict[int, int] = {}
    for x in numbers:
        counts[+x] = counts.get(x, 0) + 1
    return counts


def passing(members: tuple[int, ...], rule: Rule, number: int) -> int:
    """How many members `x` make `rule(x, number)` true."""
    if len(members) > _LONG:
        tick()
    passed: int = sum(map(rule, members, repeat(number)))
    return passed


def member_at(position: int, members: tuple[int, ...]) -> int:
    """The member at a position, which counts from 1; or 0 if there is none."""
    return members[position - 1] if 0 < position <= len(members) else 0


def members_at(positions: tuple[int, ...], members: tuple[int, ...]) -> int:
    """The sum of the members at these positions."""
    total = 0
    for position in positions:
        total += member_at(position, members)
    return total


def matches(members: tuple[int, ...], wanted: tuple[int, ...]) -> int:
    """How many pairs of a member and a wanted number are equal."""
    if len(members) * len(wanted) > 10_000:
        return sum(map(tally(members).get, wanted, repeat(0)))
    if len(wanted) > len(members):
        members, wanted = wanted, members
    total = 0
    for number in wanted:
        total += members.count(number)
    return total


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
