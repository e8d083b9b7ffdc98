"""AnyDice's views of labelled distributions, as the parts of a report."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import islice
from typing import Any, Literal, TypeAlias, TypeVar

from oddsmith import report
from oddsmith.budget import current, require, tick
from oddsmith.core import Dist
from oddsmith.errors import Unknown
from oddsmith.numbers import round_up
from oddsmith.report import Cell, Chart, Column, Table, View, and_list, line_up

ViewName: TypeAlias = Literal[
    "table", "graph", "at-least", "at-most", "summary", "transposed", "export"
]
Outputs: TypeAlias = Sequence[tuple[str, Dist[Any] | None]]
T = TypeVar("T")

_TITLES: dict[View, str] = {
    "exactly": "Chance of each result",
    "at-least": "Chance of at least each result",
    "at-most": "Chance of at most each result",
}
_MOST_SIDE_BY_SIDE = 8
_MOST_DRAWN = 24
_MOST_FRACTIONS = 10_000  # Reducing more than this many would take most of the time.
_MOST_APART = 200  # Past this many outputs, one long table serves better than a table for each.


def view_parts(outputs: Outputs, view: ViewName, *, together: bool = False) -> list[Table | Chart]:
    """The tables and charts of one view; None stands for an output with no outcomes.

    A few outputs with similar results share a table, and with `together` any number do.

    >>> view_parts([("d4", d(4)), ("d4", None)], "summary")[0]
    Summary
      Output  Mean  Deviation  Lowest  Highest
      d4      2.50       1.12       1        4
      d4 (2)
      No outcomes: d4 (2).
    """
    named = dict(zip(distinct([name for name, _ in outputs]), (x for _, x in outputs), strict=True))
    dists = {name: dist for name, dist in named.items() if dist is not None}
    if view == "export":
        return [_listing(named, "exactly")]
    summary = _summary(named)
    if view == "summary" and len(dists) > 1:
        means: list[list[Cell]] = [[name, known(dist.mean)] for name, dist in dists.items()]
        return [summary, Chart("bars", Table("Means", summary.columns[:2], means), "Mean")]
    if view == "summary" or not dists:
        return [summary]
    if view == "transposed":
        return [summary, *_transposed(dists)]
    if view == "graph":
        table = Table.distribution(_TITLES["exactly"], dists, "Result")
        return [summary, Chart("lines", table)]
    measure: View = "exactly" if view == "table" else view
    if together or _fit_side_by_side(dists):
        chart = Chart.distribution(_TITLES[measure], dists, "Result", measure)
        return [summary, chart, chart.table]
    drawn, title = dict(islice(dists.items(), _MOST_DRAWN)), _TITLES[measure]
    if len(drawn) < len(dists):
        title += f", first {_MOST_DRAWN} outputs"
    parts: list[Table | Chart] = [summary]
    if len(_results(drawn)) * len(drawn) <= current().outcomes:
        parts.append(replace(Chart.distribution(title, drawn, "Result", measure), figures=False))
    if len(dists) > _MOST_APART:
        return [*parts, _listing(named, measure)]
    return parts + [
        Table.distribution(name, {"Chance": x}, "Result", [measure]) for name, x in dists.items()
    ]


def distinct(labels: Sequence[str]) -> list[str]:
    """The labels, with a number after each repeat and in place of each blank.

    >>> distinct(["hit", "hit", "", "hit (2)"])
    ['hit', 'hit (3)', 'output 3', 'hit (2)']
    """
    return report.distinct([x if x.strip() else f"output {n}" for n, x in enumerate(labels, 1)])


def known(read: Callable[[], T]) -> T | None:
    """A figure of a roll, or None if it has no proven bound."""
    try:
        return read()
    except Unknown:
        return None


def _results(dists: dict[str, Dist[Any]]) -> set[Any]:
    return {x for dist in dists.values() for x in dist.weights}


def _fit_side_by_side(dists: dict[str, Dist[Any]]) -> bool:
    """Whether one table of them all would be short, or at least a third full."""
    if not 1 < len(dists) <= _MOST_SIDE_BY_SIDE:
        return len(dists) == 1
    rows, filled = len(_results(dists)), sum(len(dist.weights) for dist in dists.values())
    return rows <= 12 or 3 * filled >= rows * len(dists)


def _summary(named: dict[str, Dist[Any] | None]) -> Table:
    headings = ("Mean", "Deviation", "Lowest", "Highest")
    rows: list[list[Cell]] = []
    blanks: dict[str, list[str]] = {}  # The outputs that each reason for a blank applies to.
    for name, dist in named.items():
        tick()
        rows.append([name, None, None, None, None])
        if dist is None:
            blanks.setdefault("No outcomes", []).append(name)
            continue
        readers: Sequence[Callable[[], Cell]] = (
            dist.mean,
            dist.deviation,
            dist.lowest,
            dist.highest,
        )
        unknown = []
        for place, (heading, read) in enumerate(zip(headings, readers, strict=True), 1):
            try:
                if (figure := read()) is None:
                    blanks.setdefault(f"No {heading.lower()} result", []).append(name)
                rows[-1][place] = int(figure) if isinstance(figure, bool) else figure
            except Unknown:
                unknown.append(heading)
        if unknown:
            blanks.setdefault(f"{and_list(unknown).capitalize()} not known", []).append(name)
    note = " ".join(f"{reason}: {_some(names)}." for reason, names in blanks.items())
    return Table(
        "Summary", [Column("Output"), *(Column(x, "number") for x in headings)], rows, note
    )


def _some(names: list[str]) -> str:
    return ", ".join(names[:5]) + (f" and {len(names) - 5:,} more" if len(names) > 5 else "")


def _transposed(dists: dict[str, Dist[Any]]) -> list[Table | Chart]:
    results = sorted(_results(dists))
    require("outcomes", len(results) * len(dists) * 4, "The transposed view")
    cells = [[dist[x] for x in results] for dist in dists.values()]
    title = "Chance of each result, by output"
    grid = Table.grid(title, ("Output", dists), ("Result", results), cells)
    return [Chart("lines" if len(results) <= 12 and len(dists) > 1 else "heatmap", grid), grid]


def _listing(named: dict[str, Dist[Any] | None], view: View) -> Table:
    """One long table, with a row for each result of each output."""
    dists = [dist for dist in named.values() if dist is not None]
    floats = sum(len(dist.weights) for dist in dists) > _MOST_FRACTIONS and not current().exact
    rows: list[list[Cell]] = []
    for name, dist in named.items():
        tick()
        if dist is None:
            rows.append([name, None, Fraction(0)])
            continue
        lined = line_up([dist], [view])
        chances: Sequence[Cell] = lined.chances[0].floats() if floats else lined.chances[0]
        rows += [[name, x, chance] for x, chance in zip(lined.outcomes, chances, strict=True)]
    columns = [Column("Output"), Column("Result", "number"), Column("Chance", "chance")]
    error = round_up(max(dist.error for dist in dists) + 2**-52) if floats else 0.0
    return Table(_TITLES[view], columns, rows, error=error)
