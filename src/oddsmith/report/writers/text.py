"""Reports as terminal text, with bars and shaded grids."""

import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import zip_longest

from oddsmith.report.contents import ChartContents, ReportContents, TableContents
from oddsmith.report.display import label
from oddsmith.report.layout.sheet import Sheet, SheetColumn, preamble, sheet

_EIGHTHS = " ▏▎▍▌▋▊▉"
_SHADES = " ░▒▓█"
_ASCII = str.maketrans(
    dict(zip("█▉▊▋▌▍▎▏░▒▓", "#####   .:+", strict=True))
    | {"±": "+/-", "∞": "inf", "≥": ">=", "≤": "<=", "→": "->", "\N{MULTIPLICATION SIGN}": "x"}
)
# Blues of the 256-colour palette, light to dark, each under black or white figures.
_BLUES = ["38;5;16;48;5;231", "38;5;16;48;5;195", "38;5;16;48;5;153", "38;5;16;48;5;117"]
_BLUES += ["38;5;16;48;5;75", "38;5;231;48;5;26", "38;5;231;48;5;25", "38;5;231;48;5;18"]
_BOLD, _DIM, _BAR = "1", "2", "38;5;32"
_GAP = "  "
# A longer cell sticks out of its column instead of widening every row.
_WIDEST = 120


def write_text(report: ReportContents, width: int, color: bool, ascii_only: bool) -> str:
    """The report as lines of at most `width` columns, wherever its cells allow."""
    page = _Page(max(width, 30), color)
    notes = [line for note in preamble(report) for line in page.wrap(note, "", "  - ", "    ")]
    blocks = [page.wrap(label(report.title), _BOLD), page.wrap(label(report.answer)), notes]
    for part in filter(report.adds_figures, report.parts):
        table = part if isinstance(part, TableContents) else _with_bars(part)
        blocks.append(list(page.table(sheet(table, report.fractions))))
    text = "\n\n".join("\n".join(block) for block in blocks if block) + "\n"
    return text.translate(_ASCII) if ascii_only else text


def _with_bars(chart: ChartContents) -> TableContents:
    """The nearest that text comes to a chart."""
    keys, *series = chart.table.columns
    if chart.kind == "heatmap":
        return chart.table
    return replace(chart.table, columns=[keys, *(replace(each, bar=True) for each in series)])


@dataclass(frozen=True)
class _Page:
    width: int
    color: bool

    def paint(self, text: str, style: str) -> str:
        return f"\x1b[{style}m{text}\x1b[0m" if self.color and style and text.strip() else text

    def wrap(self, text: str, style: str = "", first: str = "", rest: str = "") -> list[str]:
        lines = _fold(text, self.width - len(first))
        return [(rest if n else first) + self.paint(line, style) for n, line in enumerate(lines)]

    def table(self, table: Sheet) -> Iterator[str]:
        """Columns that do not fit continue below, with the first column again."""
        yield from self.wrap(table.title, _BOLD)
        table = self._narrowed(table) if table.across else table
        widths = self._widths(table)
        gap = len(_GAP)
        if table.across:
            # A grid's cells stand one space apart if all of them then fit, and else touch.
            gap = int(len(_GAP) + sum(widths) + len(widths) - 1 <= self.width)
        for count, block in enumerate(self._blocks(widths, gap)):
            if count:
                yield ""
            columns = [(table.columns[index], widths[index]) for index in block]
            if table.across:
                yield from self._grid(columns, table.across, gap)
            else:
                yield from self._rows(columns)
        yield from self.wrap(table.note, _DIM, _GAP, _GAP)

    def _narrowed(self, grid: Sheet) -> Sheet:
        """A grid that is too wide, with shorter headings where they help."""

        def fits(each: Sheet) -> bool:
            return len(_GAP) + sum(self._widths(each)) <= self.width

        keys, *others = grid.columns
        if fits(grid):
            return grid
        if keys.cells == [column.heading for column in others] and not keys.numeric:
            # Everyone against everyone: a column can go by the number of its row.
            names = [f"{place:>2} {name}" for place, name in enumerate(keys.cells, 1)]
            others = [replace(each, heading=str(place)) for place, each in enumerate(others, 1)]
            return replace(grid, columns=[replace(keys, cells=names), *others])
        across = f"{keys.heading} down, {grid.across} across"
        cornerless = replace(grid, columns=[replace(keys, heading=""), *others], across=across)
        return cornerless if fits(cornerless) else grid

    def _widths(self, table: Sheet) -> list[int]:
        """Each column's width: headings fold first, then long text, until the table fits."""
        columns = table.columns
        cells = [min(_WIDEST, max(map(_length, column.cells), default=0)) for column in columns]
        widths = [max(size, _length(x.heading)) for size, x in zip(cells, columns, strict=True)]
        if table.across:
            # The keys end in a space, and each cell in its shade. Cells are alike if names allow.
            alike = max(cells[1:], default=0)
            return [widths[0] + 1, *(max(width, alike) + 1 for width in widths[1:])]
        words = [max(map(_length, column.heading.split()), default=1) for column in columns]
        folded = [max(size, min(word, 24)) for size, word in zip(cells, words, strict=True)]
        tight = [n if x.numeric else min(n, 24) for n, x in zip(folded, columns, strict=True)]
        bars = sum(column.levels is not None for column in columns)
        room = self.width - len(_GAP) * len(columns)
        for floors, goal in ((folded, room - 9 * bars), (tight, room)):
            while sum(widths) > goal:
                slack, index = max((widths[i] - floor, i) for i, floor in enumerate(floors))
                if slack <= 0:
                    break
                widths[index] -= max(1, slack // 8)
        return widths

    def _blocks(self, widths: list[int], gap: int) -> list[list[int]]:
        """The columns in groups that fit the page, each of which starts with the first column."""
        blocks = [[0]] if widths else []
        for index in range(1, len(widths)):
            needed = len(_GAP) - gap + sum(widths[each] + gap for each in [*blocks[-1], index])
            if needed > self.width and len(blocks[-1]) > 1:
                blocks.append([0])
            blocks[-1].append(index)
        return blocks

    def _rows(self, columns: list[tuple[SheetColumn, int]]) -> Iterator[str]:
        spare = self.width - sum(width + len(_GAP) for _, width in columns)
        bars = sum(column.levels is not None for column, _ in columns)
        bar_width = min(40, spare // bars - 1) if bars else 0
        bar_widths = [bar_width if bar_width >= 4 and column.levels else 0 for column, _ in columns]

        def line(texts: tuple[str, ...], row: int | None, style: str = "") -> str:
            pieces = [""]
            for text, (column, width), bar_width in zip(texts, columns, bar_widths, strict=True):
                piece = self.paint(_pad(text, width, column.numeric), style)
                if bar_width and column.levels:
                    bar = "" if row is None else _bar(column.levels[row] or 0, bar_width)
                    piece += f" {self.paint(bar, _BAR)}{' ' * (bar_width - len(bar))}"
                pieces.append(piece)
            return _GAP.join(pieces).rstrip()

        headings = [_fold(column.heading, width)[::-1] for column, width in columns]
        for texts in reversed(list(zip_longest(*headings, fillvalue=""))):
            yield line(texts, None, _DIM)
        for row in range(len(columns[0][0].cells)):
            cells = [[x.cells[row]] if x.numeric else _fold(x.cells[row], n) for x, n in columns]
            for count, texts in enumerate(zip_longest(*cells, fillvalue="")):
                yield line(texts, None if count else row)

    def _grid(self, columns: list[tuple[SheetColumn, int]], across: str, gap: int) -> Iterator[str]:
        (keys, margin), *others = columns
        yield self.paint(" " * (margin + 4) + across, _DIM)
        headings = "".join(_pad(x.heading, width + gap - 1, True) + " " for x, width in others)
        corner = _pad(f"{keys.heading} ", margin, keys.numeric)
        yield self.paint(f"{_GAP}{corner}{headings}".rstrip(), _DIM)
        for row, key in enumerate(keys.cells):
            cells = "".join(self._shaded(column, row, width + gap) for column, width in others)
            yield (_GAP + _pad(f"{key} ", margin, keys.numeric) + cells).rstrip()

    def _shaded(self, column: SheetColumn, row: int, width: int) -> str:
        """Colour behind the figure where the terminal has it, and a shade beside it elsewhere."""
        text = _pad(column.cells[row], width - 1, True)
        level = column.levels[row] if column.levels else None
        if self.color:
            return self.paint(f"{text} ", "" if level is None else _BLUES[round(level * 7)])
        return text + _SHADES[min(4, int((level or 0) * 5))]


def _bar(level: float, bar_width: int) -> str:
    whole, eighths = divmod(round(level * bar_width * 8), 8)
    return ("█" * whole + _EIGHTHS[eighths]).rstrip()


def _fold(text: str, width: int) -> list[str]:
    if _length(text) <= width:
        return [text] if text else []
    # Odds such as "1 in 216" stay on one line; labels have no NUL of their own.
    joined = re.sub(r"(?<=\d) in (?=\d)", "\0in\0", text)
    lines = textwrap.wrap(joined, width, break_long_words=False, break_on_hyphens=False)
    return [line.replace("\0", " ") for line in lines]


def _pad(text: str, width: int, right: bool) -> str:
    space = " " * (width - _length(text))
    return space + text if right else text + space


def _length(text: str) -> int:
    """The columns that text takes on a terminal."""
    if text.isascii() or max(text) < "\u0300":
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)
