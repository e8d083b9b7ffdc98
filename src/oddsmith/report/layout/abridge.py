"""Tables cut down to what an eye can take in, with a note that says how.

Chances that can be added are added, in rows or columns that name their range. Other figures are
only ever picked, each under its own key.
"""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import groupby, pairwise
from typing import Any, TypeAlias

from oddsmith.budget import tick
from oddsmith.numbers import Bounded, as_figure, as_fraction, error_of
from oddsmith.report.columns import Chances, Rows
from oddsmith.report.contents import TableContents, as_float, is_number
from oddsmith.report.display import label, magnitude

Abridged: TypeAlias = tuple[TableContents, list[str]]  # The table, and sentences on how.

# A tail of a long distribution becomes one row where its chance is under one in this many.
_RARE = 100_000
_SHORT = 40  # A distribution of this many outcomes or fewer keeps its tails.
_ENDS = {"exactly": "", "at-least": " its first", "at-most": " its last"}


class Range(str):
    """The name of a range of outcomes, with the place that it takes on an axis."""

    middle: Fraction
    width: Fraction


def abridge(table: TableContents, most: int, *, plot: bool = False) -> TableContents:
    """The table in about `most` rows or fewer; `plot` is for drawing it as bars or lines.

    >>> from oddsmith import Table, d
    >>> abridge(Table.distribution("", {"d1000": d(1000)}), 10).cells(0)
    ['1 to 200', '201 to 400', '401 to 600', '601 to 800', '801 to 1000']
    """
    rows, grid = table.rows, table.across and not plot
    ordered = isinstance(rows, Rows) and _are_finite(rows.outcomes)
    fits = len(rows) <= most and not (grid and len(table.columns) > most + 1)
    # Far tails would squeeze a chart, and in a table with a bound they may have no end.
    if fits and not (ordered and len(rows) > _SHORT and (plot or table.bound)):
        return table
    if grid:
        short, how = _grid(table, most)
    elif not isinstance(rows, Rows):
        short, how = _outline(table, range(len(rows)), most) if plot else _ends(table, most)
    elif ordered:
        short, how = _distribution(table, rows, most, plot)
    else:
        short, how = _likeliest(table, rows, most, plot)
    note = " ".join([table.note, *how, "JSON and CSV hold every row."]).strip()
    return replace(short, note=note) if how else table


def _are_finite(outcomes: Sequence[Any]) -> bool:
    kinds = set(map(type, outcomes))
    floats = [x for x in outcomes if type(x) is float] if float in kinds else []
    return kinds <= {int, float, Fraction} and all(map(math.isfinite, floats))


def spaced(length: int, most: int) -> list[int]:
    """About `most` positions below `length`: the first, the last, and every round step.

    >>> [position + 1 for position in spaced(45, 5)]
    [1, 10, 20, 30, 40, 45]
    """
    step = _round_step(Fraction(length, most))
    return sorted({0, *range(step - 1, length, step), length - 1}) if length else []


def _round_step(least: Fraction) -> int:
    """The first of 1, 2, 5, 10, 20, 50... that is at least `least`."""
    power = 10 ** math.floor(math.log10(math.ceil(least) or 1))
    return int(next(power * first for first in (1, 2, 5, 10) if power * first >= least))


def _span(first: object, last: object) -> str:
    return label(first) if first == last else f"{label(first)} to {label(last)}"


def _outline(table: TableContents, rows: range, most: int) -> Abridged:
    """The rows that give each curve its shape.

    The axis is cut into strips a few pixels wide. Each keeps its ends, and for each curve its
    highest and lowest points, both sides of its largest jump, and the edges of any blank.
    """
    kept = set(rows)
    if len(rows) > most:
        keys, *columns = map(table.cells, range(len(table.columns)))
        places: list[Any] = [as_float(keys[row]) for row in rows]
        places = list(rows) if None in places else places
        left, wide = min(places), (max(places) - min(places)) / (most // 2) or 1
        by_strip = groupby(rows, lambda row: (places[row - rows.start] - left) // wide)
        strips = [list(strip) for _, strip in by_strip]
        kept = {strip[end] for strip in strips for end in (0, -1)}
        for cells in columns:
            tick()
            sizes = cells.floats() if isinstance(cells, Chances) else [*map(as_float, cells)]
            kept |= _turns(sizes, strips)
    short = replace(table, rows=[table.rows[row] for row in sorted(kept)])
    how = f"Drawn from {len(kept):,} of {len(rows):,} rows, keeping the peaks and jumps."
    return short, [how] if len(kept) < len(rows) else []


def _turns(sizes: Sequence[Any], strips: list[list[int]]) -> set[int]:
    """The rows of one curve's peaks, visible jumps and blanks, in each strip."""
    known = [size for size in sizes if size is not None] or [0]
    visible = (max(known) - min(known)) / 100
    kept: set[int] = set()
    for strip in strips:
        blanks = [row for row in strip if sizes[row] is None]
        if filled := [row for row in strip if sizes[row] is not None]:
            kept |= {min(filled, key=sizes.__getitem__), max(filled, key=sizes.__getitem__)}
        jumps = ((abs(sizes[b] - sizes[a]), a, b) for a, b in pairwise(filled))
        jump, *sides = max(jumps, default=(0,))
        kept |= {*blanks[:1], *blanks[-1:], *(sides if jump > visible else ())}
    return kept


def _grid(table: TableContents, most: int) -> Abridged:
    """A grid adds up across if each row makes 100%, and both ways if all its cells do."""
    keys, *columns = table.columns
    totals = [sum(as_float(cell) or 0 for cell in row[1:]) for row in table.rows]
    chances = all(column.kind == "chance" for column in columns)
    each_row = chances and all(math.isclose(total, 1, abs_tol=1e-6) for total in totals)
    whole = chances and math.isclose(sum(totals), 1, abs_tol=1e-6)
    down = _groups(len(table.rows), most, whole)
    across = _groups(len(columns), most, whole or each_row)
    rows = []
    for group in down:
        tick()
        block = table.rows[group]
        key = block[0][0] if len(block) == 1 else _span(block[0][0], block[-1][0])
        cells = [row[1:] for row in block]
        rows.append([key, *(_sum([x for row in cells for x in row[part]]) for part in across)])
    parts = [columns[part] for part in across]
    headings = [replace(part[0], name=_span(part[0].name, part[-1].name)) for part in parts]
    how = [
        f"Neighbouring {what} are added together, as ranges."
        if added
        else f"Shows {len(groups):,} of {count:,} {what}."
        for what, groups, count, added in (
            ("rows", down, len(table.rows), whole),
            ("columns", across, len(columns), whole or each_row),
        )
        if len(groups) < count
    ]
    error = table.error * down[0].stop * across[0].stop if rows else table.error
    return replace(table, columns=[keys, *headings], rows=rows, error=error), how


def _groups(length: int, most: int, added: bool) -> list[slice]:
    """Runs of rows or columns to add together, or else single ones to show."""
    if not added or length <= most:
        return [slice(index, index + 1) for index in spaced(length, most)]
    step = _round_step(Fraction(length, most // 2))  # A range's name needs twice the room.
    return [slice(first, first + step) for first in range(0, length, step)]


def _sum(chances: list[Any]) -> Any:
    if len(chances) == 1:
        return chances[0]
    total = sum(filter(is_number, chances))
    return Bounded(1, error_of(total)) if total > 1 else total


def _ends(table: TableContents, most: int) -> Abridged:
    end = most // 4
    rows = [*table.rows[:end], ["..."] * len(table.columns), *table.rows[-end:]]
    how = f"Shows the first and last {end} of {len(table.rows):,} rows."
    return replace(table, rows=rows), [how]


def _likeliest(table: TableContents, rows: Rows, most: int, plot: bool) -> Abridged:
    weights = [column.weights for column in rows.chances]
    ranked = sorted(range(len(rows)), key=lambda row: -max(w.each[row] / w.total for w in weights))
    kept, rest = [rows[row] for row in sorted(ranked[: most // 2])], ranked[most // 2 :]
    how = f"Shows the likeliest {len(kept)} of {len(rows):,} results."
    if not plot and all(column.view == "exactly" for column in rows.chances):
        others = [as_figure(sum(w.each[row] for row in rest), w.total, w.error) for w in weights]
        kept.append(["All others", *others])
    return replace(table, rows=kept), [how]


def _distribution(table: TableContents, rows: Rows, most: int, plot: bool) -> Abridged:
    weights = [column.weights for column in rows.chances]
    start = min(bisect_right(w.before, w.total // _RARE) - 1 for w in weights)
    stop = max(bisect_left(w.before, w.before[-1] - w.total // _RARE) for w in weights)
    views = {column.view for column in rows.chances}
    if plot and "exactly" not in views:
        short, how = _outline(table, range(start, stop), most)
    else:
        edges, ranges = _ranges(rows.outcomes, start, stop, most)
        if "exactly" not in views:
            # "At least 2 to 6" is no question, so each range is stood for by one true row.
            picked = {edge - (views == {"at-most"}) for edge in edges}
            picked |= set() if table.bound else {0, len(rows) - 1}  # A cut roll has no true ends.
            kept = [rows[row] for row in sorted(picked) if 0 <= row < len(rows)]
            how = [f"Shows {len(kept):,} of {len(rows):,} results."]
            return replace(table, rows=kept), how if len(kept) < len(rows) else []
        start, stop = edges[0], edges[-1]
        short, how = _binned(table, rows, edges, ranges, plot)
    if (start, stop) != (0, len(rows)):
        fate = "are not drawn" if plot else "share one row"
        how.append(f"The rarest results at each end (under 1 in {_RARE:,} in all) {fate}.")
    return short, how


def _binned(
    table: TableContents, rows: Rows, edges: list[int], ranges: list[Range], plot: bool
) -> Abridged:
    """A row from each edge to the next, and in a table one more for each tail."""
    outcomes, start, stop = rows.outcomes, edges[0], edges[-1]

    def row(key: Any, first: int, past: int, blank: str = "") -> list[Any]:
        return [key, *(None if c.view == blank else c.over(first, past) for c in rows.chances)]

    keys = ranges or outcomes[start:stop]
    binned = [row(key, *ends) for key, ends in zip(keys, pairwise(edges), strict=True)]
    if start and not plot:
        binned.insert(0, row(f"{label(outcomes[start - 1])} or less", 0, start, "at-least"))
    if stop < len(rows) and not plot:
        binned.append(row(f"{label(outcomes[stop])} or more", stop, len(rows), "at-most"))
    if not ranges:
        return replace(table, rows=binned), []
    columns = [
        replace(column, name=column.name + _ENDS[chances.view])
        for column, chances in zip(table.columns[1:], rows.chances, strict=True)
    ]
    how = f"Results are added together in ranges {label(ranges[0].width)} wide."
    return replace(table, columns=[table.columns[0], *columns], rows=binned), [how]


def _ranges(
    outcomes: Sequence[Any], start: int, stop: int, most: int
) -> tuple[list[int], list[Range]]:
    """The rows at which ranges of one round width begin and end, and the ranges if any are due."""
    if stop - start <= most:
        return list(range(start, stop + 1)), []
    low, high = Fraction(outcomes[start]), Fraction(outcomes[stop - 1])
    # A width that is no multiple of the outcomes' own spacing would make the ranges ripple.
    unit = Fraction(0)
    for before, after in pairwise(map(as_fraction, outcomes[start : start + most])):
        gap = after - before
        scale = unit.denominator * gap.denominator
        unit = Fraction(math.gcd(int(unit * scale), int(gap * scale)), scale)
    if unit.denominator > 1000:
        unit = Fraction(10) ** (magnitude(high - low) - 6)
    width = unit * _round_step((high - low) / unit / (most // 2))
    origin = low - low % width if start else low
    edges, ranges = [bisect_left(outcomes, origin)], []
    for step in range(1, (high - origin) // width + 2):
        end = origin + step * width
        if (past := bisect_left(outcomes, end)) > edges[-1]:
            ranges.append(Range(_span(outcomes[edges[-1]], outcomes[past - 1])))
            ranges[-1].middle, ranges[-1].width = end - (width + unit) / 2, width
            edges.append(past)
    return edges, ranges
