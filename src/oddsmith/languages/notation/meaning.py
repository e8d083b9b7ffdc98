"""An expression once a dialect has read it, and that reading in words."""

from dataclasses import dataclass
from decimal import Context
from enum import Enum
from fractions import Fraction
from typing import TypeAlias

from oddsmith.languages.notation.modifiers import Modifier


@dataclass(frozen=True)
class DiceTerm:
    """Some like dice; `faces` is a number of sides, or the faces themselves."""

    count: "Meaning"
    faces: "Meaning | tuple[int, ...]"
    modifiers: tuple[Modifier, ...]


@dataclass(frozen=True)
class Joined:
    """The dice of several rolls, modified as one pool."""

    rolls: tuple[DiceTerm, ...]
    modifiers: tuple[Modifier, ...]


@dataclass(frozen=True)
class Totals:
    """Several totals, each treated as one die."""

    parts: tuple["Meaning", ...]
    modifiers: tuple[Modifier, ...]


@dataclass(frozen=True)
class Chain:
    """Operators of one rank, applied from the left."""

    first: "Meaning"
    rest: tuple[tuple[str, "Meaning"], ...]


class Function(Enum):
    """Each function as it reads in words, with `{}` for its arguments."""

    NEGATE = "minus {}"
    TRUNCATE = "{} rounded toward 0"
    FLOOR = "{} rounded down"
    CEIL = "{} rounded up"
    ROUND = "{} rounded, halves up"
    ROUND_OUTWARD = "{} rounded, halves away from 0"
    ABS = "{} without its sign"
    MIN = "the least of {}"
    MAX = "the greatest of {}"


@dataclass(frozen=True)
class Call:
    """A function of some totals."""

    function: Function
    arguments: tuple["Meaning", ...]


Meaning: TypeAlias = Fraction | DiceTerm | Joined | Totals | Chain | Call

_OPERATORS = {
    "+": "plus",
    "-": "minus",
    "*": "times",
    "/": "divided by",
    "//": "divided, rounding down, by",
    "%": "remainder after dividing by",
    "rem": "remainder, with its sign, after dividing by",
    "**": "to the power",
    "<": "is under",
    "<=": "is at most",
    ">": "is over",
    ">=": "is at least",
    "==": "equals",
    "!=": "is not",
}
_COMPARISONS = frozenset(["<", "<=", ">", ">=", "==", "!="])
_AS_TYPED = Context(prec=2000)  # A number has up to 1,000 digits on each side of its point.


def is_comparison(meaning: Meaning) -> bool:
    """Whether it compares two totals."""
    return isinstance(meaning, Chain) and meaning.rest[0][0] in _COMPARISONS


def is_count(meaning: Meaning) -> bool:
    """Whether it counts successes."""
    modifiers = meaning.modifiers if isinstance(meaning, DiceTerm | Joined | Totals) else ()
    return any(x.action == "count" and not x.failures for x in modifiers)


def words(meaning: Meaning) -> str:
    """A reading in plain words."""
    match meaning:
        case Fraction():
            return f"{_AS_TYPED.divide(meaning.numerator, meaning.denominator):f}"
        case DiceTerm(count, faces, modifiers):
            dice = "die" if count == 1 else "dice"
            if isinstance(faces, tuple):
                kind = f"faces {', '.join(map(str, faces))}"
            else:
                kind = f"{_amount(faces)} sides"
            return _modified(f"{_amount(count)} {dice} with {kind}", modifiers)
        case Joined(rolls, modifiers):
            return _modified("one pool of " + " and ".join(map(_part, rolls)), modifiers)
        case Totals(parts, modifiers):
            totals = "the total of " if len(parts) == 1 else "the totals of "
            return _modified(totals + " and ".join(map(_part, parts)), modifiers)
        case Chain(first, rest):
            text = " ".join([_part(first), *(f"{_OPERATORS[op]} {_part(x)}" for op, x in rest)])
            return f"whether {text}" if is_comparison(meaning) else text
        case Call(function, arguments):
            return function.value.format(" and ".join(map(_part, arguments)))


def _modified(roll: str, modifiers: tuple[Modifier, ...]) -> str:
    return f"{roll}: {'; '.join(map(str, modifiers))}" if modifiers else roll


def _amount(meaning: Meaning) -> str:
    return words(meaning) if isinstance(meaning, Fraction) else f"({words(meaning)})"


def _part(meaning: Meaning) -> str:
    bare_dice = isinstance(meaning, DiceTerm) and not meaning.modifiers
    return words(meaning) if bare_dice else _amount(meaning)
