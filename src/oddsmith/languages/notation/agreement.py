"""A roll with no dialect named: the one reading that every roller which accepts it agrees on."""

import re
from collections.abc import Iterator, Sequence
from typing import Any, TypeAlias

from oddsmith.core import Dist
from oddsmith.errors import BadArgument, OddsError, SourceError, TooLarge, Unknown
from oddsmith.languages.notation import reader
from oddsmith.languages.notation.dialects import AVRAE, DIALECTS, Dialect
from oddsmith.languages.notation.evaluate import evaluate
from oddsmith.languages.notation.meaning import Meaning, words
from oddsmith.languages.notation.text import Text
from oddsmith.report import number

Result: TypeAlias = Dist[Any] | OddsError

# Sums and products of whole numbers and up to 999 bare dice, which every dialect reads alike.
_TERM = r"(?:(?:[1-9]\d{0,2})?d)?\d+"
_PLAIN = re.compile(rf"{_TERM}(?:[+*-]{_TERM})*", re.ASCII)


def agreed(text: Text) -> tuple[Meaning, Dist[Any]]:
    """The meaning of the text and its distribution; refused if dialects give different odds."""
    readers = meanings(text)
    results = {meaning: _result(meaning) for meaning in readers}
    (meaning, first), *others = results.items()
    if isinstance(first, OddsError):
        if all(isinstance(result, OddsError) for _, result in others):
            raise first
    elif all(_same(first, result) for _, result in others):
        return meaning, first
    lines = [f"Dice rollers disagree about {text.packed[:80]}:"] + [
        f"  {', '.join(x.name for x in readers[each])}: {words(each)} ({_briefly(result)})"
        for each, result in results.items()
    ]
    if readers[meaning][0].borrowed:
        lines += ["It mixes their notations. Write it in one of them:", *_objections(text)]
        raise OddsError("\n".join(lines))
    if re.search(r"x\d", text.packed):
        lines.append("To multiply, write * for x.")
    lines.append("Choose one with `dialect` (in Python, dialect=...).")
    raise BadArgument("dialect", "\n".join(lines))


def meanings(text: Text) -> dict[Meaning, list[Dialect]]:
    """Each way to read the text that leaves no doubt, with the dialects that read it so."""
    mistakes: list[SourceError] = []
    doubts: list[SourceError] = []
    for dialects in _candidates(text):
        readers: dict[Meaning, list[Dialect]] = {}
        for dialect in dialects:
            try:
                meaning, its_doubts = reader.read(text, dialect)
            except SourceError as mistake:
                if dialect.borrowed:  # Any other may only lack a form that another roller has.
                    mistakes.append(mistake)
                continue
            doubts += its_doubts
            if not its_doubts:
                readers.setdefault(meaning, []).append(dialect)
        if readers:
            return readers
    raise doubts[0] if doubts else max(mistakes, key=lambda mistake: mistake.offset)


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


def _result(meaning: Meaning) -> Result:
    try:
        return evaluate(meaning)
    except TooLarge:
        raise
    except OddsError as error:
        return error


def _objections(text: Text) -> Iterator[str]:
    for dialect in DIALECTS.values():
        try:
            reader.read(text, dialect)
        except SourceError as mistake:
            yield f"  {dialect.name} cannot read {text.source[mistake.offset :][:20]!r}"


def _briefly(result: Result) -> str:
    try:
        return f"mean {number(result.mean(), 3)}" if isinstance(result, Dist) else str(result)
    except Unknown:
        return "mean unknown"


def _same(ours: Dist[Any], theirs: Result) -> bool:
    if isinstance(theirs, OddsError):
        return False
    if not (slack := ours.error + theirs.error):
        return ours == theirs
    return all(abs(ours[x] - theirs[x]) <= slack for x in {*ours.weights, *theirs.weights})
