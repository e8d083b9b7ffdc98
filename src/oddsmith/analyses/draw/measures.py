"""Readings of the values in a hand: its sum, its sets, its longest run."""

from typing import Any, Literal, TypeAlias

from oddsmith.core import Deck, Dist
from oddsmith.errors import BadArgument
from oddsmith.languages.decks import Cards, card_values
from oddsmith.report import Cell, Chart, Report, Table, how_often, number

Measure: TypeAlias = Literal["sum", "highest", "lowest", "largest-set", "sets", "longest-run"]


def measured(
    pile: Cards, hand: int, measure: Measure, keep: int | None, assumptions: list[str]
) -> Report:
    """The distribution of one measure of the highest `keep` cards."""
    if not hand:
        raise BadArgument("hand", "`hand` must be at least 1 for a `measure`.")
    keep = keep or hand
    if keep > hand:
        raise BadArgument("keep", f"You cannot keep {keep:,} cards from a hand of {hand:,}.")
    kept = Deck(card_values(pile)).draw(hand).highest(keep)
    ways: dict[str, Any] = {
        "sum": kept.sum,
        "highest": lambda: kept[0],
        "lowest": lambda: kept[keep - 1],
        "largest-set": kept.largest_set,
        "sets": kept.sets,
        "longest-run": kept.longest_run,
    }
    result: Dist[Any] = ways[measure]()
    name = f"{measure} card" if measure in ("highest", "lowest") else measure.replace("-", " ")
    place = "of" if measure == "sum" else "in"
    whose = f"a hand of {hand:,}" if keep == hand else f"the highest {keep:,} of {hand:,} cards"
    likeliest, assumptions = result.modes()[0], [*assumptions]
    figures: dict[str, Cell] = {"likeliest_chance": result[likeliest]}
    if measure == "sets":
        sets = [f"{size:,} of a kind" for size in likeliest if size > 1]
        shape = " and ".join(sets) if len(sets) < 4 else f"{len(sets):,} sets of matching cards"
        answer = (
            f"The likeliest result for {whose} is {shape or 'no two cards alike'}, "
            f"which comes {how_often(result[likeliest])}."
        )
        assumptions.append("Sets are listed by size: (2, 1) is a pair and one other card.")
    else:
        figures["mean"] = result.mean()
        answer = f"The {name} {place} {whose} is {number(result.mean())} on average."
    title, dists = f"The {name} {place} {whose}", {"Chance": result}
    parts: list[Table | Chart] = [
        Table.distribution(title, dists, name.capitalize(), ["exactly", "at-least"]),
        Chart.distribution(title, dists, name.capitalize()),
    ]
    if measure == "highest" and keep < hand:
        assumptions.append("The highest card is always kept, so keeping fewer changes nothing.")
    if any(kinds & {"ace", "jack", "queen", "king"} for kinds in pile):
        assumptions.append("An ace is worth 1, a jack 11, a queen 12 and a king 13.")
    return Report("Drawing cards", answer, assumptions, parts, figures)
