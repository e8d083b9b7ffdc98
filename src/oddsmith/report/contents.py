"""What tables, charts and reports hold: all that a writer sees of them."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from itertools import chain, zip_longest
from typing import Any, Literal, TypeAlias

from oddsmith import budget
from oddsmith.errors import Misuse, OddsError
from oddsmith.numbers import Number, error_of, nearest_float
from oddsmith.report.columns import Rows
from oddsmith.report.display import bound

Cell: TypeAlias = str | Number | None
Kind: TypeAlias = Literal["text", "number", "chance"]


def is_number(cell: object) -> bool:
    """Whether a cell is a number, which True and False are not."""
    return isinstance(cell, int | float | Fraction) and not isinstance(cell, bool)


def as_float(cell: Any) -> float | None:
    """A cell's size for drawing, or None if it has none that a float can hold."""
    try:
        if isinstance(cell, Fraction):
            return nearest_float(cell.numerator, cell.denominator)
        return float(cell) if is_number(cell) and math.isfinite(cell) else None
    except OverflowError:
        return None


@dataclass(frozen=True)
class Column:
    """A heading and how its cells read; `bar` draws each cell as a bar too.

    >>> Column("Mean wounds", "number", digits=3).kind
    'number'
    """

    name: str
    kind: Kind = "text"
    digits: int | None = None
    bar: bool = False


@dataclass(frozen=True, repr=False)
class TableContents:
    """Rows under headings."""

    title: str
    columns: Sequence[Column]
    rows: Sequence[Sequence[Cell]]
    note: str = ""
    error: float = 0.0
    across: str = ""

    def __post_init__(self) -> None:
        if not isinstance(self.rows, Rows) and {*map(len, self.rows)} - {len(self.columns)}:
            raise Misuse(f"Each row of {self.title!r} needs {len(self.columns)} cells.")

    def cells(self, column: int | str) -> Sequence[Any]:
        """One column's cells, by its position or its heading."""
        names = [each.name for each in self.columns]
        if isinstance(column, str) and column not in names:
            raise OddsError(f"There is no column {column!r}. The columns are {names}.")
        index = names.index(column) if isinstance(column, str) else column
        if isinstance(self.rows, Rows):
            return [self.rows.outcomes, *self.rows.chances][index]
        return [row[index] for row in self.rows]

    @cached_property
    def bound(self) -> float:
        """The largest error of any cell; 0 when all are exact."""
        if isinstance(self.rows, Rows):
            return max((column.weights.error for column in self.rows.chances), default=self.error)
        return max(self.error, max((error_of(x) for row in self.rows for x in row), default=0.0))


@dataclass(frozen=True, repr=False)
class ChartContents:
    """A table, and how to draw it."""

    kind: Literal["bars", "lines", "heatmap"]
    table: TableContents
    measure: str = "Chance"
    thresholds: Sequence[Number] = ()
    figures: bool = True

    @property
    def title(self) -> str:
        """The title of the chart's table."""
        return self.table.title

    def repeats(self, table: TableContents) -> bool:
        """Whether `table` already holds every column that this chart draws."""
        if table is self.table:
            return True
        if len(table.rows) != len(self.table.rows):
            return False
        held = [table.cells(index) for index in range(len(table.columns))]
        return all(self.table.cells(index) in held for index in range(len(self.table.columns)))


@dataclass(frozen=True, repr=False)
class ReportContents:
    """An answer, its assumptions, its key figures, and its tables and charts."""

    title: str
    answer: str
    assumptions: Sequence[str] = ()
    parts: Sequence[TableContents | ChartContents] = ()
    figures: Mapping[str, Cell] = field(default_factory=dict)
    fractions: bool = field(default_factory=lambda: budget.current().exact)
    warnings: Sequence[str] = ()

    @property
    def charts(self) -> Sequence[ChartContents]:
        """The charts, in order."""
        return [part for part in self.parts if isinstance(part, ChartContents)]

    @property
    def tables(self) -> Sequence[TableContents]:
        """The tables in order, with the table of each chart that shows something more."""
        return [_table_of(part) for part in self.parts if self.adds_figures(part)]

    def adds_figures(self, part: TableContents | ChartContents) -> bool:
        """False for a chart that only pictures what a table, or an earlier chart, holds."""
        if isinstance(part, TableContents):
            return True
        if not part.figures:
            return False
        place = next(index for index, each in enumerate(self.parts) if each is part)
        # The table that a chart pictures is nearly always next to it, so look outward from there.
        before = (x for x in self.parts[:place][::-1] if isinstance(x, TableContents) or x.figures)
        after = (x for x in self.parts[place:] if isinstance(x, TableContents))
        others = filter(None, chain.from_iterable(zip_longest(before, after)))
        return not any(part.repeats(_table_of(other)) for other in others)

    @property
    def error(self) -> float:
        """A proven bound on the error of every figure and cell; 0 when all are exact."""
        bounds = [_table_of(part).bound for part in self.parts]
        return max([0.0, *bounds, *map(error_of, self.figures.values())])

    @property
    def accuracy(self) -> str:
        """One sentence that says whether the report is exact, or else how close it is."""
        if error := self.error:
            return f"Figures are not exact, but proven to be within {bound(error)} of the truth."
        return "Figures are exact, and rounded only for display."


def _table_of(part: TableContents | ChartContents) -> TableContents:
    return part.table if isinstance(part, ChartContents) else part
