"""Answers as sentences, tables and charts, and their writers; nothing here knows a game."""

from oddsmith.report.columns import View, line_up
from oddsmith.report.contents import Cell, Column
from oddsmith.report.display import (
    and_list,
    counted,
    distinct,
    fraction,
    how_often,
    label,
    number,
    percent,
)
from oddsmith.report.formats import Format
from oddsmith.report.layout.abridge import spaced
from oddsmith.report.model import Chart, Report, Table

__all__ = [
    "Cell",
    "Chart",
    "Column",
    "Format",
    "Report",
    "Table",
    "View",
    "and_list",
    "counted",
    "distinct",
    "fraction",
    "how_often",
    "label",
    "line_up",
    "number",
    "percent",
    "spaced",
]
