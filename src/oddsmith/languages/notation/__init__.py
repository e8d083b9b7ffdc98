"""Dice notation, as Roll20, Foundry, Avrae and rpg-dice-roller read it."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from oddsmith import budget
from oddsmith.core import Dist
from oddsmith.errors import BadArgument, OddsError, SourceError, TooLarge, Unknown
from oddsmith.languages.notation import reader
from oddsmith.languages.notation.dialects import AVRAE, DIALECTS, Dialect, DialectName
from oddsmith.languages.notation.evaluate import evaluate
from oddsmith.languages.notation.meaning import Meaning, is_comparison, is_count, words
from oddsmith.languages.notation.text import Text
from oddsmith.report import number

__all__ = ["DialectName", "Reading", "interpret", "needs_dialect", "parse"]

# Sums and products of whole numbers and up to 999 bare dice, which every dialect reads alike.
_TERM = r"(?:(?:[1-9]\d{0,2})?d)?\d+"
_PLAIN = re.compile(rf"{_TERM}(?:[+*-]{_TERM})*", re.ASCII)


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
            meaning, dist = _agreed(text, _meanings(text))
        else:
            meaning, doubts = reader.read(text, _named(dialect))
            dist = evaluate(meaning)
    except RecursionError:
        raise TooLarge("This expression is past the nesting limit. Use fewer levels.") from None
    yes_or_no = {*dist.weights, *(dist.unlisted or ())} <= {0, 1}
    test = is_comparison(meaning) or (is_count(meaning) and yes_or_no)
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
        return list(_meanings(text)) != [reader.read(text, _named(dialect)).meaning]
    return True


def _named(name: str) -> Dialect:
    for dialect in DIALECTS.values():
        if dialect.name == str(name).lower():
            return dialect
    raise BadArgument(
        "dialect", f"There is no dialect {name!r}. Choose from {', '.join(DIALECTS)}."
    )


def _candidates(text: Text) -> Iterator[Sequence[Dialect]]:
    """The dialects to try together, the likeliest first."""
    everyone = list(DIALECTS.values())
    if _PLAIN.fullmatch(text.packed):
        yield everyone[:1]
    # Avrae alone reads k3 as "keep the 3s" and d% as tens, so it is asked about those last.
    most = [x for x in everyone if x is not AVRAE or not re.search(r"k\d|d%", text.packed)]
    yield most
    yield [dialect.borrowing() for dialect in most]
    yield [dialect.borrowing().testing_totals() for dialect in most]
    yield [AVRAE]


def _meanings(text: Text) -> dict[Meaning, list[Dialect]]:
    """Each way to read the text that leaves no doubt, with the dialects that read it so."""
    mistakes: list[SourceError] = []
    doubts: list[SourceError] = []
    for dialects in _candidates(text):
        meanings: dict[Meaning, list[Dialect]] = {}
        for dialect in dialects:
            try:
                found = reader.read(text, dialect)
            except SourceError as mistake:
                mistakes += [mistake] if dialect.borrowed else []
            else:
                doubts += found.doubts
                if not found.doubts:
                    meanings.setdefault(found.meaning, []).append(dialect)
        if meanings:
            return meanings
    raise doubts[0] if doubts else max(mistakes, key=lambda mistake: mistake.offset)


def _agreed(text: Text, meanings: dict[Meaning, list[Dialect]]) -> tuple[Meaning, Dist[Any]]:
    results: list[Dist[Any] | OddsError] = []
    for meaning in meanings:
        try:
            results.append(evaluate(meaning))
        except TooLarge:
            raise
        except OddsError as error:
            results.append(error)
    first = results[0]
    if all(isinstance(result, OddsError) for result in results) and isinstance(first, OddsError):
        raise first
    if isinstance(first, Dist) and all(_same(first, result) for result in results[1:]):
        return next(iter(meanings)), first
    lines = [f"Dice rollers disagree about {text.packed[:80]}:"] + [
        f"  {', '.join(x.name for x in readers)}: {words(meaning)} ({_briefly(result)})"
        for (meaning, readers), result in zip(meanings.items(), results, strict=True)
    ]
    if next(iter(meanings.values()))[0].borrowed:
        lines += ["It mixes their notations. Write it in one of them:", *_objections(text)]
        raise OddsError("\n".join(lines))
    if re.search(r"x\d", text.packed):
        lines.append("To multiply, write * for x.")
    lines.append("Choose one with `dialect` (in Python, dialect=...).")
    raise BadArgument("dialect", "\n".join(lines))


def _objections(text: Text) -> Iterator[str]:
    for dialect in DIALECTS.values():
        try:
            reader.read(text, dialect)
        except SourceError as mistake:
            yield f"  {dialect.name} cannot read {text.source[mistake.offset :][:20]!r}"


def _briefly(result: Dist[Any] | OddsError) -> str:
    try:
        return f"mean {number(result.mean(), 3)}" if isinstance(result, Dist) else str(result)
    except Unknown:
        return "mean unknown"


def _same(ours: Dist[Any], theirs: Dist[Any] | OddsError) -> bool:
    if isinstance(theirs, OddsError):
        return False
    if not (slack := ours.error + theirs.error):
        return ours == theirs
    return all(abs(ours[x] - theirs[x]) <= slack for x in {*ours.weights, *theirs.weights})
