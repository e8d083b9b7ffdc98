"""Dice notation, as Roll20, Foundry, Avrae and rpg-dice-roller read it."""

import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from oddsmith import budget
from oddsmith.core import Dist
from oddsmith.errors import OddsError, SourceError, TooLarge
from oddsmith.languages.notation import reader
from oddsmith.languages.notation.agreement import agreed, meanings
from oddsmith.languages.notation.dialects import DialectName, dialect_named
from oddsmith.languages.notation.evaluate import evaluate
from oddsmith.languages.notation.meaning import is_comparison, is_count, words
from oddsmith.languages.notation.text import Text

__all__ = ["DialectName", "Reading", "interpret", "needs_dialect", "parse"]


class Reading(NamedTuple):
    """An expression in words, and its distribution.

    A `test` succeeds (1 or True) or fails. `labels` are the words that were passed over, and
    `doubts` are signs that the roll may not be read as it was meant.
    """

    words: str
    dist: Dist[Any]
    test: bool
    labels: Sequence[str]
    doubts: Sequence[str]


def parse(expression: str, dialect: str | None = None, *, exact: bool = False) -> Dist[Any]:
    """The distribution of a roll in dice notation.

    >>> parse("4d6kh3").mean()
    Fraction(15869, 1296)
    >>> parse("3d6>3", dialect="roll20").mean()
    Fraction(2, 1)
    """
    with budget.limits(exact=exact or budget.current().exact):
        return interpret(expression, dialect).dist


@budget.metered
def interpret(expression: str, dialect: str | None = None) -> Reading:
    """Read an expression in one dialect, or else in the one way that all who accept it agree on.

    >>> interpret("4d6k3").words
    '4 dice with 6 sides: keep the highest 3'
    """
    if not isinstance(expression, str):
        raise OddsError(f"Dice notation is text, such as '2d6', not {expression!r}.")
    text = Text(expression)
    doubts: list[SourceError] = []
    try:
        if dialect is None:
            meaning, dist = agreed(text)
        else:
            meaning, doubts = reader.read(text, dialect_named(dialect))
            dist = evaluate(meaning)
    except RecursionError:
        raise TooLarge("This expression is past the nesting limit. Use fewer levels.") from None
    test = is_comparison(meaning) or (
        is_count(meaning) and {*dist.weights, *(dist.unlisted or ())} <= {0, 1}
    )
    warnings = [f"{doubt.cause} {doubt.hint}" for doubt in doubts] + [
        f'"{x}" is taken as a label. If it should change the roll, write it in notation.'
        for x in text.unsure
    ]
    if dialect is None and not test and re.fullmatch(r"\d+d\d+=\d+", text.packed):
        warnings.append("This counts dice. To test their total, write ==, as in 2d6==6.")
    return Reading(words(meaning), dist, test, text.labels, warnings)


def needs_dialect(expression: str, dialect: str) -> bool:
    """Whether an expression that this dialect accepts might be read otherwise without it.

    >>> needs_dialect("3d6>3", "roll20"), needs_dialect("4d6kh3", "roll20")
    (True, False)
    """
    text = Text(expression)
    with suppress(SourceError):
        return list(meanings(text)) != [reader.read(text, dialect_named(dialect)).meaning]
    return True
