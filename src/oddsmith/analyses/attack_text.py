"""What `d20` and `volley` read alike: a roll in one field, and a list of changed settings."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from oddsmith.analyses.catalog import find
from oddsmith.analyses.parameters import check
from oddsmith.budget import current, limits
from oddsmith.core import Dist, as_dist
from oddsmith.errors import BadArgument, OddsError, SourceError, TooLarge
from oddsmith.languages.notation import interpret

_LONGEST_ROLL, _WIDEST_ROLL = 200, 100_000  # In characters, and in outcomes.


@contextmanager
def modest(field: str, text: str, widest: int = _WIDEST_ROLL) -> Iterator[None]:
    """Refuse a huge roll in a field before much work goes into it."""
    if len(text) > _LONGEST_ROLL:
        raise BadArgument(field, f"`{field}` can be up to {_LONGEST_ROLL} characters long.")
    try:
        with limits(outcomes=min(widest, current().outcomes)):
            yield
    except TooLarge as error:
        raise BadArgument(field, f"`{field}` is too large. {error.reason}") from None


def read_roll(field: str, text: str) -> Dist[int]:
    """A whole number or a roll of whole numbers; a mistake in it names the field."""
    if re.fullmatch(r"[+-]?[0-9]{1,9}", text.strip()):
        return as_dist(int(text))
    try:
        reading = interpret(text)
    except TooLarge:
        raise
    except OddsError as error:
        cause = f"{error.cause} {error.hint}" if isinstance(error, SourceError) else str(error)
        cause = re.sub("Choose one with `dialect`.*", "Write it another way.", cause).strip()
        raise BadArgument(field, f"`{field}` must be a number or dice. {cause}") from None
    if reading.test or reading.labels or any(x != int(x) for x in reading.dist.outcomes()):
        raise BadArgument(field, f"`{field}` must be a whole number or dice alone, such as 2d6+1.")
    return reading.dist


def read_between(field: str, text: str, low: int, high: int) -> Dist[int]:
    """A roll that stays within bounds."""
    with modest(field, text, _WIDEST_ROLL // 10):
        roll = read_roll(field, text)
    lowest, highest = roll.lowest(), roll.highest()
    if lowest is None or highest is None or lowest < low or highest > high:
        raise BadArgument(field, f"`{field}` must always come to between {low:,} and {high:,}.")
    return roll


@contextmanager
def inside(field: str, place: str = "") -> Iterator[None]:
    """Blame `field` for a fault in any of the settings that it holds."""
    try:
        yield
    except BadArgument as error:
        cause = error.message.replace("`", "")
        raise BadArgument(field, f"In `{field}`{place}: {cause}") from None


def changed(command: str, settings: Mapping[str, Any], text: str) -> dict[str, Any]:
    """A command's settings after changes such as "damage 1d8+5, attacks 2, no advantage"."""
    schema = {each.name: each for each in find(command).schema if each.name in settings}
    names = "|".join(name.replace("_", "[-_ ]") for name in sorted(schema, key=len, reverse=True))
    pattern = rf"(?i)(?<![\w-])(?:--)?(no[- ])?({names})(?![\w-])"
    before, *found = re.split(pattern, " ".join(text.split()))
    if before or not found:
        known = ", ".join(name.replace("_", "-") for name in schema)
        raise BadArgument("", f"{text[:40]!r} does not start with a setting. There are {known}.")
    changes: dict[str, Any] = {}
    for off, written, rest in zip(found[::3], found[1::3], found[2::3], strict=True):
        each, value = schema[re.sub("[- ]", "_", written.lower())], rest.strip(" ,=:")
        if each.name in changes:
            raise BadArgument("", f"{written} is given twice.")
        if off and (value or each.required):
            raise BadArgument("", f"Write {written} with a value, and without 'no'.")
        if not (off or value or each.kind == "boolean"):
            raise BadArgument("", f"{written} needs a value after it.")
        changes[each.name] = each.default if off else value or True
    return check(list(schema.values()), {**settings, **changes})
