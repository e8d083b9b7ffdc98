"""The tries that it takes to collect a set: drops, stickers, blind boxes and cards."""

import re
from collections import Counter
from fractions import Fraction
from typing import Annotated

from oddsmith import budget
from oddsmith.analyses import commas
from oddsmith.analyses.catalog import Chance, Flag, ItemEnd, Positive, Range, analysis
from oddsmith.analyses.parameters import USUAL_CONFIDENCES
from oddsmith.errors import BadArgument, OddsError
from oddsmith.games.collection import Collection
from oddsmith.numbers import as_chance, error_of
from oddsmith.report import Cell, Chart, Column, Report, Table, counted, number, percent, spaced

_MOST_ITEMS, _MOST_TARGETS, _RAREST = 1_000, 24, Fraction(1, 10**12)
_SUREST = 1 - Fraction(1, 10**6)
_COPIES = re.compile(r"(?:(\d{1,9}|\d,\d{3})\s*[x\u00d7]\s*)?(.*)", re.IGNORECASE | re.DOTALL)
# A comma between two digits may be part of a chance, so `_items` decides about those.
_Items = Annotated[list[str], ItemEnd(before=r"\D|\d+\s*[xX\u00d7]")]


@analysis("collect", chances=["2x 1/500", "2x 1/750"], within=1000)
def collect(
    chances: _Items,
    *,
    need: Positive | None = None,
    owned: _Items | None = None,
    within: Annotated[int, Range(0, 10**15)] | None = None,
    confidence: Annotated[list[Chance] | None, Flag("--for")] = None,
) -> Report:
    """The tries that it takes to collect a set of items, when a try gives at most one.

    >>> print(collect(["6x 1/6"]).answer)
    Getting all 6 items takes 14.70 tries on average.

    Args:
        chances: Each item's chance on one try, as 5% or 1/20. "50x 2%" is 50 items at 2% each.
        need: Any this many different items will do, counting those owned. Otherwise all.
        owned: The chances of the listed items that you have already, such as "20x 2%".
        within: Find the chance of being done within this many tries.
        confidence: Find the tries needed for this chance of being done.
    """
    items, had = _items("chances", chances), _items("owned", owned or [])
    collection = _still_wanted(items, had, need)
    targets = [*dict.fromkeys(confidence or [])]
    if len(targets) > _MOST_TARGETS:
        raise BadArgument("confidence", f"`confidence` takes up to {_MOST_TARGETS} chances.")
    if any(target > _SUREST for target in targets):
        cause = "`confidence` can be at most 99.9999%, as duplicates can go on for any time."
        raise BadArgument("confidence", cause)
    needed = {sure: collection.needed(sure) for sure in sorted({*targets, *USUAL_CONFIDENCES})}

    goal, mean = _goal(collection, bool(had)), collection.mean()
    figures: dict[str, Cell] = {"mean": mean}
    clauses = [f"Getting {goal} takes {number(mean)} tries on average"]
    if within is not None:
        figures["within"] = chance = collection.within(within)
        clauses.append(f"the chance within {counted(within, 'try', 'tries')} is {percent(chance)}")
    for target in targets:
        figures.setdefault("needed", needed[target])
        about = "about " if error_of(needed[target]) else ""
        tries = counted(int(needed[target]), "try", "tries")
        clauses.append(f"being {_share(target)} sure takes {about}{tries}")

    assumptions = ["A try gives at most one item, and may repeat one. Tries are independent."]
    if had:
        assumptions.append(f"You start with {had.total():,} of the {items.total():,} items.")
    if useless := 1 - sum(collection.chances):
        assumptions.append(f"The chance that a try gives none that you lack is {percent(useless)}.")
    table = Table(
        "Tries needed",
        [Column("For a chance of"), Column("Tries", "number")],
        [[_share(sure), count] for sure, count in needed.items()],
    )
    parts = [table, *_by_tries(collection, int(max(needed.values())), within, targets)]
    return Report("Collecting a set", "; ".join(clauses) + ".", assumptions, parts, figures)


def _items(parameter: str, texts: list[str]) -> Counter[Fraction]:
    """How many items have each chance."""
    items: Counter[Fraction] = Counter()
    for item in (part for text in texts for part in commas.numbers(text, "chance")):
        copies, typed = _COPIES.findall(item)[0]
        try:
            chance = as_chance(typed)
        except OddsError as error:
            cause = f'In `{parameter}`: {error} For several items, write "50x 2%", in quotes.'
            raise BadArgument(parameter, cause) from None
        if chance < _RAREST:
            cause = f"Each chance in `{parameter}` must be at least 1 in {1 / _RAREST}."
            raise BadArgument(parameter, f"{cause} Leave out an item that never comes.")
        items[chance] += int(copies.replace(",", "") or 1)
        if items.total() > _MOST_ITEMS:
            raise BadArgument(parameter, f"`{parameter}` can hold up to {_MOST_ITEMS:,} items.")
    return +items  # Without the chances that have no copies.


def _still_wanted(items: Counter[Fraction], had: Counter[Fraction], need: int | None) -> Collection:
    """What is left to collect, if the question makes sense."""
    if not items:
        raise BadArgument("chances", "`chances` needs at least one item.")
    if (total := sum(items.elements(), Fraction(0))) > 1:
        cause = f"A try gives at most one item, but `chances` add up to {_share(total)}."
        raise BadArgument("chances", f"{cause} If they were rounded, write fractions such as 1/6.")
    if unlisted := [*(had - items)]:
        cause = f"`owned` has more items at {_share(unlisted[0])} than `chances` lists."
        raise BadArgument("owned", cause)
    need = need or items.total()
    if need > items.total():
        raise BadArgument("need", f"`need` cannot be more than the {items.total():,} listed.")
    if need <= had.total():
        raise BadArgument("owned", "`owned` already holds as many items as you need.")
    return Collection([*(items - had).elements()], need - had.total())


def _share(chance: Fraction) -> str:
    return f"{float(100 * chance):.12g}%"


def _goal(collection: Collection, started: bool) -> str:
    count, kind = len(collection.chances), "missing item" if started else "item"
    if collection.need < count:
        return f"any {collection.need:,} of the {counted(count, kind)}"
    return {1: f"the {kind}", 2: f"both {kind}s"}.get(count, f"all {counted(count, kind)}")


def _by_tries(
    collection: Collection, last: int, within: int | None, targets: list[Fraction]
) -> list[Table | Chart]:
    """The chance of being done as the tries go by: a short table, and a finer curve."""
    done = collection.within if budget.current().exact else collection.roughly_within
    columns = [Column("Tries", "number"), Column("Done", "chance", bar=True)]
    short, curve = (
        Table("Chance of being done, by tries", columns, [[n, done(n)] for n in sorted(counts)])
        for counts in (
            {index + 1 for index in spaced(last, 20)} | {within or last},
            {index + 1 for index in spaced(last, 80)},
        )
    )
    return [short, Chart("lines", curve, thresholds=targets, figures=False)]
