"""Reports for programs and spreadsheets: every row, at full precision."""

import csv
import io
import json
import math
import re
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

from oddsmith.budget import require, tick
from oddsmith.numbers import Bounded, nearest_float
from oddsmith.report.columns import Chances, Rows
from oddsmith.report.contents import Column, ReportContents, TableContents
from oddsmith.report.display import fraction, label, number

# How many times over the text is in memory, on its way from cells to bytes.
_COPIES = 4


def write_json(report: ReportContents) -> str:
    """The report as one line of JSON."""
    error = report.error
    data = {
        "title": report.title,
        "answer": report.answer,
        **({"warnings": list(report.warnings)} if report.warnings else {}),
        "assumptions": list(report.assumptions),
        "exact": not error,
        "error": _value(error, False),
        "figures": {name: _value(x, report.fractions) for name, x in report.figures.items()},
        "tables": [
            {
                "title": table.title,
                "note": table.note,
                "error": _value(table.bound, False),
                "across": table.across or None,
                "columns": [{"name": each.name, "kind": each.kind} for each in table.columns],
                "rows": list(zip(*_columns(table, report.fractions), strict=True)),
            }
            for table in report.tables
        ],
    }
    return json.dumps(data, allow_nan=False) + "\n"


def write_csv(report: ReportContents) -> str:
    """One table as a plain CSV file; several, each under its title and apart by an empty row."""
    figures = [[name, figure] for name, figure in report.figures.items()]
    tables = report.tables or [
        TableContents("", [Column("Figure"), Column("Value", "number")], figures)
    ]
    out = io.StringIO()
    writer = csv.writer(out, lineterminator="\n")
    for count, table in enumerate(tables):
        if count:
            writer.writerow([])
        if len(tables) > 1:
            writer.writerow([_inert(table.title)])
        names = [column.name for column in table.columns]
        if table.across:
            names[1:] = [f"{table.across} {name}" for name in names[1:]]
        columns = _columns(table, report.fractions)
        columns = [[*map(_inert, cells)] if str in map(type, cells) else cells for cells in columns]
        if table.bound:
            names.append("Error bound")
            columns.append([table.bound] * len(table.rows))
        writer.writerow(map(_inert, names))
        writer.writerows(zip(*columns, strict=True))
    return out.getvalue()


def _columns(table: TableContents, fractions: bool) -> list[list[Any]]:
    if fractions and isinstance(table.rows, Rows):
        exact = [each.weights for each in table.rows.chances if not each.weights.error]
        digits = len(table.rows) * sum(2 * math.log10(weights.total) for weights in exact)
        require("megabytes", _COPIES * digits / 2**20, "Writing every row as a fraction")
    return [_column(table.cells(i), c, fractions) for i, c in enumerate(table.columns)]


def _column(cells: Sequence[Any], column: Column, fractions: bool) -> list[Any]:
    tick()
    if type(cells) is Chances and (cells.weights.error or not fractions):
        return cells.floats()
    if column.kind == "chance":
        cells = [Fraction(cell) if type(cell) is int else cell for cell in cells]
    return [_value(cell, fractions) for cell in cells]


def _value(cell: Any, fractions: bool) -> Any:
    """A JSON number wherever a float or an int can hold the cell, and otherwise its text."""
    if type(cell) is int and cell.bit_length() < 1024:
        return cell
    if cell is None or type(cell) in (str, bool):
        return cell
    if isinstance(cell, str):
        return str(cell)
    if isinstance(cell, float):
        return float(cell) if math.isfinite(cell) else str(cell)
    if not isinstance(cell, Fraction):
        return label(cell)
    if fractions and not isinstance(cell, Bounded):
        tick()
        return fraction(cell)
    try:
        return nearest_float(cell.numerator, cell.denominator)
    except OverflowError:
        return number(cell)


def _inert(value: Any) -> Any:
    """Text that a spreadsheet would run as a formula gets an apostrophe, which marks it as text."""
    if not isinstance(value, str):
        return value
    text = label(value)
    formula = text.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{text}" if formula and not re.fullmatch(r"-\d+([./]\d+)?", text) else text
