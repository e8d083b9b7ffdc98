"""The forms that treat each kind of value in its own way: `d`, `{ }`, `@`, `#`, `if`, `loop`."""

import operator
from collections.abc import Hashable, Iterable, Iterator
from functools import lru_cache

from oddsmith.budget import require, tick
from oddsmith.core import Dist, as_dist, d
from oddsmith.languages.anydice.dice import EMPTY, HOLLOW, DiceValue, die_of, members_of
from oddsmith.languages.anydice.integers import digit_count, digit_sum
from oddsmith.languages.anydice.syntax import Mistake
from oddsmith.languages.anydice.values import Operand, Seq, Sequence, key_of, number_of

SHORT = 200  # Sequences and loops up to this length need no check against the budget.
_MOST_LINKS = 8  # In a chain such as d4d6d8 that is not worked out yet.
_LEAST_SECONDS_PER_PASS = 1e-7
_ROLL_IT = (
    "A die is not one number. Pass it to a function whose parameter ends in :n, "
    "which runs once for each result"
)


def _fixed(value: Operand, what: str, at: int) -> int:
    if isinstance(value, DiceValue):
        raise Mistake(f"{what} must be a number, not a die.", at, f"{_ROLL_IT}.")
    return number_of(value)


def _foresee(members: int) -> None:
    if members > SHORT:
        require("outcomes", members, "This sequence")
        tick()


class DiceCache:
    """The dice of one run, so that each `count d faces` is made only once."""

    def __init__(self) -> None:
        self._made: dict[Hashable, DiceValue] = {}

    def roll(self, count: Operand, faces: Operand) -> DiceValue:
        """`count d faces`."""
        if type(count) is type(faces) is int and (dice := self._made.get((count, faces))):
            return dice
        if not isinstance(count, int | DiceValue):
            count = count.total()
        if not isinstance(faces, int | DiceValue | Sequence):
            faces = faces.total()
        key = (key_of(count), key_of(faces))
        dice = self._made.get(key)
        if dice is None:
            tick()
            if len(self._made) > 10_000:
                self._made.clear()
            single = isinstance(count, int) and count == 1
            dice = self._made[key] = _one(faces) if single else _several(count, self.roll(1, faces))
        return dice


def _one(faces: Operand) -> DiceValue:
    if isinstance(faces, DiceValue):
        return faces
    if isinstance(faces, int) and faces > 0:
        return DiceValue(None, sides=+faces)
    if isinstance(faces, int):
        return DiceValue(-d(-faces) if faces else as_dist(0))
    die = die_of(faces)
    return EMPTY if die is None else DiceValue(die)


class _Rolled(DiceValue):
    """`count d faces` where the count is rolled, worked out only if it is read."""

    __slots__ = ("_counts", "_faces", "links")

    def __init__(self, counts: DiceValue, faces: DiceValue) -> None:
        super().__init__(None)
        self._counts, self._faces = counts, faces.sum()
        self.links: int = counts.links + 1 if isinstance(counts, _Rolled) else 0
        if not 0 < self.links < _MOST_LINKS:
            counts.sum()
            self.links = 0

    def die(self) -> Dist[int]:
        if self._die is None:
            self._die = self._counts.sum() @ self._faces
        return self._die


def _several(count: int | DiceValue, one: DiceValue) -> DiceValue:
    if isinstance(count, DiceValue):
        return HOLLOW if count.blank() or one.blank() else _Rolled(count, one)
    if one.blank():
        return EMPTY
    if count == 0:
        return DiceValue(as_dist(0))
    if one.count > 1 or not one.sides:
        if "total" not in one.derived:
            one.derived["total"] = DiceValue(one.sum())
        one = one.derived["total"]
    return one.times(count) if count > 0 else -one.times(-count)


def span(first: Operand, last: Operand, at: int) -> Seq:
    """`first..last`."""
    low = first if isinstance(first, int) else _fixed(first, "The end of a range", at)
    high = last if isinstance(last, int) else _fixed(last, "The end of a range", at)
    if high - low <= SHORT and high.bit_length() < 64:
        return _short_span(low, high)
    _foresee(high - low + 1)
    require("megabytes", max(0, high - low) * low.bit_length() >> 23, "This sequence")
    return Seq(tuple(range(low, high + 1)))


@lru_cache(maxsize=64)  # A body's `{1..#ROLL}` is the same for every roll.
def _short_span(low: int, high: int) -> Seq:
    return Seq(tuple(range(low, high + 1)))


def repeated(value: Operand, times: Operand, at: int) -> Seq:
    """`value:times`."""
    members, count = members_of(value), _fixed(times, "The number of repeats", at)
    _foresee(len(members) * count)
    return Seq(members * count if members and count > 0 else ())


def joined(parts: list[Operand]) -> Sequence:
    """`{a, b, ...}`."""
    if len(parts) == 1 and isinstance(parts[0], Sequence):
        return parts[0]
    members: list[int] = []
    for part in parts:
        if isinstance(part, int):
            members.append(part)
        else:
            members += part.key if isinstance(part, Seq) else members_of(part)
            if len(members) > SHORT:
                _foresee(len(members))
    return Seq(tuple(members))


def checked(members: tuple[int, ...]) -> tuple[int, ...]:
    """The members of a new sequence, unless they are too many."""
    _foresee(len(members))
    return members


def length(value: Operand) -> int:
    """`#value`: its members, dice or digits."""
    if isinstance(value, Sequence):
        return value.size()
    return value.count if isinstance(value, DiceValue) else digit_count(number_of(value))


def select(positions: Operand, value: Operand, at: int, highest_first: bool) -> Operand:
    """`positions @ value`: the sum of those members, sorted dice or digits."""
    if isinstance(positions, int) and isinstance(value, Sequence):
        return value.at((positions,))
    if isinstance(positions, DiceValue):
        hint = f"{_ROLL_IT}: `function: pick N:n of S:s {{ result: N@S }}`."
        raise Mistake("The position before @ must be a number or a sequence, not a die.", at, hint)
    places = members_of(positions)
    if isinstance(value, Sequence):
        return value.at(places)
    if not isinstance(value, DiceValue):
        return digit_sum(number_of(value), places, highest_first)
    if value is EMPTY:
        return EMPTY
    count = value.count
    ranks = [p - 1 if highest_first else count - p for p in places if 0 < p <= count]
    return kept_sum(value, tuple(sorted(ranks)))


def peek(positions: Operand, value: Operand, at: int, highest_first: bool) -> Operand:
    """The same for a position that varies, where a loop may only compare each die of a roll."""
    if isinstance(positions, int) and isinstance(value, Sequence):
        return value.member(positions)
    return select(positions, value, at, highest_first)


def kept_sum(dice: DiceValue, ranks: range | tuple[int, ...]) -> DiceValue:
    """The total of the dice at these ranks, where rank 0 is the highest."""
    if not ranks:
        return DiceValue(as_dist(0))
    if dice.blank():
        return EMPTY
    key = ("kept", ranks)
    if key not in dice.derived:
        pool = dice.die().pool(dice.count)
        chosen = pool[ranks.start : ranks.stop] if isinstance(ranks, range) else pool.keep(ranks)
        dice.derived[key] = DiceValue(chosen.sum())
    kept: DiceValue = dice.derived[key]
    return kept


def truth(condition: Operand, at: int) -> bool:
    """Whether an `if` takes its branch."""
    if isinstance(condition, int):
        return condition != 0
    if isinstance(condition, DiceValue):
        example = "`function: check ROLL:n { if ROLL > 3 { result: 1 } result: 0 }`"
        hint = f"{_ROLL_IT}: {example}, then `output [check d6]`."
        raise Mistake("`if` needs a number, but this condition is a die.", at, hint)
    if isinstance(condition, Sequence):
        hint = "Write the condition without { }, or compare the sequence with a number."
        raise Mistake("`if` needs a number, but this condition is a sequence.", at, hint)
    return bool(condition.passing(operator.ne, 0))


def loop(over: Operand, outer_passes: int, at: int) -> tuple[Iterable[Operand], int]:
    """What a loop walks, and how often its body will run, counting the loops around it."""
    if not isinstance(over, Sequence):
        if isinstance(over, DiceValue):
            kind, hint = "die", "Put it between { } to loop over its possible results."
        else:
            kind, hint = "number", "To count up to a number N, write `over {1..N}`."
        raise Mistake(f"`loop` needs a sequence, but this is a {kind}.", at, hint)
    passes = outer_passes * over.size()
    return paced(over.walk(), passes), passes


def paced(members: Iterable[Operand], passes: int) -> Iterable[Operand]:
    """The members of a loop whose body will run so often, watching the clock if that is often."""
    tick()
    if passes <= SHORT:
        return members
    require("seconds", passes * _LEAST_SECONDS_PER_PASS, "This loop")
    return members if isinstance(members, tuple) and len(members) <= SHORT else _ticking(members)


def _ticking(members: Iterable[Operand]) -> Iterator[Operand]:
    for member in members:
        tick()
        yield member
