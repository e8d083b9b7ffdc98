"""A table with its cells put into words: what the text, Markdown and HTML writers lay out."""

from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

from oddsmith.budget import tick
from oddsmith.numbers import Bounded
from oddsmith.report.columns import Chances, Rows
from oddsmith.report.contents import Column, ReportContents, TableContents, as_float, is_number
from oddsmith.report.display import fraction, label, number, percent
from oddsmith.report.layout.abridge import Range, abridge

_MOST_ROWS, _MOST_OUTCOMES, _MOST_GRID_ROWS = 400, 160, 60


@dataclass(frozen=True)
class SheetColumn:
    """One column in words. `sizes` are its numbers, and `levels` (0 to 1) its bars or shades."""

    heading: str
    cells: list[str]
    numeric: bool
    sizes: list[float | None]
    levels: list[float | None] | None = None


@dataclass(frozen=True)
class Sheet:
    """A table that is ready to read: abridged, rounded and safe to print."""

    title: str
    columns: list[SheetColumn]
    note: str
    across: str


def sheet(table: TableContents, fractions: bool = False, room: int = 1) -> Sheet:
    """Put a table into words, with exact fractions beside the decimals if asked.

    `room` multiplies the number of rows past which a table is abridged.

    >>> table = TableContents("", [Column("Chance", "chance")], [[Fraction(1, 3)]])
    >>> sheet(table, fractions=True).columns[0].cells
    ['1/3 = 33.33%']
    """
    most = _MOST_OUTCOMES if isinstance(table.rows, Rows) else _MOST_ROWS
    table = abridge(table, room * (_MOST_GRID_ROWS if table.across else most))
    columns = [_in_words(table, index, fractions) for index in range(len(table.columns))]
    # Columns of one kind share a scale, so that their bars and shades can be compared.
    scaled = [i for i, column in enumerate(table.columns) if column.bar or (table.across and i)]
    for kind in {table.columns[index].kind for index in scaled}:
        alike = [index for index in scaled if table.columns[index].kind == kind]
        known = [0.0, *(x for index in alike for x in columns[index].sizes if x is not None)]
        low, high = min(known) if table.across else 0.0, max(known)
        for index in alike:
            sizes = columns[index].sizes
            levels = [x if x is None else max(0, x - low) / (high - low or 1) for x in sizes]
            columns[index] = replace(columns[index], levels=levels)
    return Sheet(label(table.title), columns, label(table.note), label(table.across))


def _in_words(table: TableContents, index: int, fractions: bool) -> SheetColumn:
    tick()
    column, held = table.columns[index], table.cells(index)
    cells = list(held)
    if isinstance(held, Chances) and held.weights.error and held.view == "exactly":
        # An outcome that a bounded distribution lacks may be impossible, or only very rare.
        cells = [cell or "-" for cell in cells]
    words = [cell_text(cell, column, table, fractions) for cell in cells]
    numeric = column.kind != "text" or any(is_number(x) or isinstance(x, Range) for x in cells)
    return SheetColumn(label(column.name), words, numeric, list(map(as_float, cells)))


def cell_text(cell: Any, column: Column, table: TableContents, fractions: bool = False) -> str:
    """One cell in words, to the digits that its error bound supports."""
    if cell is None and not isinstance(table.rows, Rows):  # There, None is an outcome.
        return ""
    if column.kind == "text" or not is_number(cell):
        return label(cell)
    error = table.error if isinstance(cell, float) else 0.0
    digits = column.digits
    if digits is None:
        digits = 1 if table.across and column.kind == "chance" else 2
    if column.kind == "chance" and as_float(cell) is not None:
        rounded = percent(cell, digits, error, short=bool(table.across))
    else:
        rounded = number(cell, digits, error)
    if fractions and isinstance(cell, Fraction) and not isinstance(cell, Bounded):
        tick()
        whole = fraction(cell)
        return whole if table.across or cell.denominator == 1 else f"{whole} = {rounded}"
    return rounded


def preamble(report: ReportContents) -> list[str]:
    """The lines under the answer: warnings, assumptions, exact figures if asked, and accuracy."""
    lines = [label(line) for line in (*report.warnings, *report.assumptions)]
    if report.fractions:
        for name, figure in report.figures.items():
            if isinstance(figure, Fraction) and not isinstance(figure, Bounded):
                lines.append(f"{label(name).replace('_', ' ').capitalize()}: {fraction(figure)}")
    # A table shown alone speaks up only if it is not exact.
    return [*lines, report.accuracy] if report.answer or report.error else lines
