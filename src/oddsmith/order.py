"""The order of outcomes: which have one of their own, and how the others are listed."""

import operator
from collections.abc import Collection, Iterable
from contextlib import suppress
from enum import Enum
from fractions import Fraction
from typing import Any

from oddsmith.errors import Misuse

_WHOLE = frozenset({int, bool})
_NUMBERS = _WHOLE | {float, Fraction}


def ascending(outcomes: Iterable[Any]) -> list[Any]:
    """Outcomes as a table lists them; those that cannot be compared go by kind, then by text."""
    outcomes = list(outcomes)
    try:
        return _sorted(outcomes)
    except TypeError:
        return sorted(
            outcomes,
            key=lambda x: (0, x) if isinstance(x, int | float | Fraction) else (1, repr(x)),
        )


def ordered(outcomes: Collection[Any]) -> list[Any]:
    """Outcomes from the lowest, for a question that needs to know which is higher.

    >>> ordered(["miss", "hit"])
    Traceback (most recent call last):
    oddsmith.errors.Misuse: Outcomes such as 'miss' and 'hit' have no order. ...
    """
    if _WHOLE.issuperset(map(type, outcomes)):
        return sorted(outcomes)
    if len(outcomes) < 2 or not are_labels(outcomes):
        with suppress(TypeError):
            return _sorted(list(outcomes))
    first, *_, last = outcomes
    raise Misuse(
        f"Outcomes such as {first!r:.40} and {last!r:.40} have no order. Give each a number with "
        '.map({"miss": 0, "hit": 1}), or use an Enum that lists them from the lowest.'
    )


def are_labels(outcomes: Collection[Any]) -> bool:
    """Whether Python's own sorting would say nothing about which outcome is higher."""
    return not _NUMBERS.issuperset(map(type, outcomes)) and any(map(_is_label, outcomes))


def _is_label(outcome: Any) -> bool:
    if isinstance(outcome, tuple):
        return bool(outcome) and _is_label(outcome[0])
    return isinstance(outcome, str | bytes | frozenset) and not isinstance(outcome, Enum)


def _sorted(outcomes: list[Any]) -> list[Any]:
    """As `sorted`, except that the members of an Enum go in the order in which it lists them."""
    kinds = set(map(type, outcomes[:3]))
    if Fraction in kinds:  # Floats compare far faster, and seldom tie.
        with suppress(OverflowError, AttributeError):
            outcomes = sorted(outcomes, key=_size)
            sizes = list(map(_size, outcomes))
            if all(map(operator.lt, sizes, sizes[1:])):
                return outcomes
    elif len(kinds) == 1 and issubclass(kind := kinds.pop(), Enum) and not issubclass(kind, int):
        with suppress(ValueError):
            return sorted(outcomes, key=list(kind).index)
    return sorted(outcomes)


def _size(outcome: Fraction) -> float:
    return outcome.numerator / outcome.denominator
