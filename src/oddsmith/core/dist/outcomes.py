"""Single outcomes: how they are matched, and how they are read as exact numbers."""

import math
import operator
import sys
from collections.abc import Callable, Collection, Hashable, Iterable
from fractions import Fraction
from itertools import islice
from typing import Any, TypeAlias, TypeVar

from oddsmith.budget import current, require
from oddsmith.errors import Misuse, OddsError
from oddsmith.numbers import Figure, as_fraction

Faces: TypeAlias = Hashable | Collection[Any] | Callable[[Any], object]
Rule = TypeVar("Rule")
WHOLE = frozenset({int, bool})
RATIONAL = WHOLE | {Fraction}


class Several:
    """The base of pools and hands, which are several values and so cannot be one outcome."""

    __slots__ = ()
    ADVICE = "A pool or a hand is several values. Make it one first, with .sum()."


def whole(outcomes: Iterable[Any]) -> bool:
    """Whether every outcome is an integer."""
    return WHOLE.issuperset(map(type, outcomes))


def native(outcome: Any) -> Any:
    """A number as Python's own: NumPy's integers overflow, and a `Figure` equals a near float."""
    if type(outcome) is Figure:
        return Fraction(outcome)
    if type(outcome).__module__ != "numpy" or outcome.shape:
        return outcome
    return float(str(outcome)) if outcome.dtype.kind == "f" else outcome.item()


def exact(outcome: Any) -> Any:
    """A float as the fraction that it stands for, so that 0.1 + 0.2 is 0.3; others as they are."""
    if type(outcome) is int:
        return outcome
    outcome = native(outcome)
    if type(outcome) in RATIONAL:
        return int(outcome) if type(outcome) is Fraction and outcome.denominator == 1 else outcome
    if isinstance(outcome, int | Fraction) or not hasattr(outcome, "as_integer_ratio"):
        return outcome
    return exact(as_fraction(outcome)) if math.isfinite(outcome) else outcome


def numerators(outcomes: Collection[Any]) -> tuple[list[int], int]:
    """Integers and fractions over their least common denominator."""
    ratios = [x.as_integer_ratio() for x in outcomes]
    scale = math.lcm(*[bottom for _, bottom in ratios])
    return [top * (scale // bottom) for top, bottom in ratios], scale


def over(numerator: int, denominator: int) -> int | Fraction:
    """A quotient of integers, as an integer if it is one."""
    return Fraction(numerator, denominator) if numerator % denominator else numerator // denominator


def plus(x: Any, y: Any) -> Any:
    """`x + y`. Tuples add place by place, and 0 adds nothing to one, so that `sum` works."""
    if type(x) is type(y) is tuple and len(x) == len(y) and whole(x + y):
        return tuple(map(operator.add, x, y))
    if isinstance(x, tuple) and isinstance(y, tuple):
        if len(x) != len(y):
            raise Misuse(f"Tuples add place by place, so {x!r} and {y!r} need the same length.")
        return like(named_tuple(x, y), map(plus, map(exact, x), map(exact, y)))
    if isinstance(x, tuple) or isinstance(y, tuple):
        if x == 0 or y == 0:
            return x or y
        raise Misuse(f"A tuple adds only to a tuple, so {x!r} and {y!r} cannot be added.")
    return _not_text(x) + _not_text(y)


def times(x: Any, y: Any) -> Any:
    """`x * y`; a number multiplies each place of a tuple."""
    if isinstance(x, tuple) == isinstance(y, tuple):
        return _not_text(x) * _not_text(y)
    places, factor = (x, y) if isinstance(x, tuple) else (y, x)
    return like(places, [times(exact(place), factor) for place in places])


def _not_text(outcome: Any) -> Any:
    if isinstance(outcome, str | bytes):
        raise Misuse(
            f"Text such as {outcome!r:.40} cannot be added up. Give each face a number, or a tuple "
            "of counts, with .map(...); or count faces with .pool(n).count(face)."
        )
    return outcome


def named_tuple(x: tuple[Any, ...], y: tuple[Any, ...]) -> tuple[Any, ...]:
    """Whichever of two tuples has the names that their sum keeps."""
    ours, theirs = getattr(x, "_fields", None), getattr(y, "_fields", None)
    if ours and theirs and ours != theirs:
        raise Misuse(f"These have different names, so they cannot be added: {x!r} and {y!r}.")
    return x if ours else y


def like(model: tuple[Any, ...], places: Iterable[Any]) -> tuple[Any, ...]:
    """A tuple of these places, with the model's names if it has any."""
    return tuple.__new__(type(model) if hasattr(model, "_fields") else tuple, places)


def quotient(x: Any, y: Any) -> Any:
    """`x / y`, never as a float."""
    return over(x, y) if type(x) is type(y) is int else exact(x / (y * Fraction(1)))


def raised(x: Any, y: Any) -> Any:
    """`x ** y`, where that is exact and not too long."""
    if not (isinstance(y, int) and isinstance(x, int | Fraction)):
        raise OddsError(f"{x} to the power {y} has no exact value. Use whole powers.")
    if abs(y) * (x.numerator.bit_length() + x.denominator.bit_length()) > 1000:
        require("digits", abs(y) * Fraction(math.log10(max(abs(x.numerator), x.denominator))))
    return x**y if y >= 0 else quotient(1, x**-y)


def matching(faces: Faces) -> Callable[[Any], object]:
    """A test for an outcome, from one outcome, several of them, or a test."""
    return faces if callable(faces) else named_faces(faces).__contains__


def named_faces(faces: Faces) -> Collection[Any]:
    """The outcomes that one outcome, or a collection of them, stands for."""
    if hasattr(faces, "unlisted"):
        raise Misuse("An event is a fresh roll. Test this roll's face, as in lambda x: x >= 5.")
    if isinstance(faces, range):
        return faces
    several = hasattr(faces, "__iter__") and not isinstance(faces, str | bytes)
    named = listed(faces, "This list of faces") if several else [faces]  # type: ignore[arg-type]
    if isinstance(faces, tuple | frozenset):  # It may be one outcome, or several.
        named.append(faces)
    return {same for face in named for same in spellings(hashable(face))}


def spellings(outcome: Any) -> Collection[Any]:
    """The keys that stand for one outcome: 0.1 and 1/10 are the same face, but unequal keys."""
    if type(outcome) in WHOLE or not isinstance(outcome := native(outcome), float | Fraction):
        return (outcome,)
    value = exact(outcome)
    if type(value) is Fraction and abs(value) < 1e300 and exact(float(value)) == value:
        return {outcome, value, float(value)}
    return {outcome, value}


def listed(things: Iterable[Any], what: str) -> list[Any]:
    """Faces or cards as a list, refused if there are too many or they never end."""
    if isinstance(things, range):
        require("outcomes", (things.stop - things.start) // things.step, what)
    found = list(islice(things, int(min(current().outcomes, sys.maxsize - 1)) + 1))
    require("outcomes", len(found), what)
    return found


def hashable(outcome: Any) -> Any:
    """The outcome itself, refused if a table cannot hold it."""
    try:
        hash(outcome)
    except TypeError:
        raise Misuse(
            f"An outcome or state must be hashable, and {outcome!r} is not. Use a tuple for a list."
        ) from None
    return outcome


def as_rule(rule: Rule) -> Rule:
    """The rule itself, refused if it is not a function."""
    if not callable(rule):
        raise Misuse(f"A rule is a function, such as lambda roll: roll + 1, not {rule!r}.")
    return rule
