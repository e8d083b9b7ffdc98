"""The one Vega-Lite specification of a chart, for the page, HTML, notebooks, SVG and PNG.

Users' words reach a specification only as data and titles, never as field names or expressions.
"""

import math
import textwrap
from dataclasses import dataclass
from itertools import accumulate, cycle, pairwise
from typing import Any, TypeAlias

from oddsmith.numbers import as_fraction
from oddsmith.report.columns import Rows
from oddsmith.report.contents import ChartContents, Column, TableContents, as_float
from oddsmith.report.display import bound, distinct, label, number, percent
from oddsmith.report.layout.abridge import Range, abridge
from oddsmith.report.layout.sheet import cell_text

Spec: TypeAlias = dict[str, Any]

_MOST_POINTS = {"bars": 240, "lines": 400, "heatmap": 60}
_MOST_SERIES = 24
_LONGEST_NAME = 80
_STEPS = {"at-least": "step-before", "at-most": "step-after"}
_DASHES = [[1, 0], [6, 3], [2, 2]]


@dataclass(frozen=True)
class _Theme:
    paper: str
    ink: str
    faint: str
    rule: str
    series: list[str]
    shades: list[str]


# Okabe and Ito's palette, which stays distinct under each kind of colour blindness.
_HUES = ["#D55E00", "#009E73", "#CC79A7", "#E69F00"]
_LIGHT = _Theme(
    paper="white",
    ink="#1f2430",
    faint="#5b6472",
    rule="#e5e8ec",
    series=["#0072B2", *_HUES, "#56B4E9", "#333333"],
    shades=["#f3f8fd", "#c6dbef", "#82badb", "#2f7fbc", "#083a7a"],
)
_DARK = _Theme(
    paper="#1b1e24",
    ink="#e8eaee",
    faint="#a5adba",
    rule="#353a44",
    series=["#56B4E9", *_HUES, "#F0E442", "#dddddd"],
    shades=["#222a36", "#1d4470", "#2569a8", "#62a8dc", "#c4e0f5"],
)
# A heatmap's thresholds differ in dash as well as in colour.
_BORDERS = [
    ("solid", "#E66100", [1, 0]),
    ("dashed", "#FFC20A", [6, 5]),
    ("dotted", "#E66100", [0.1, 5]),
]


def specify(chart: ChartContents, *, dark: bool = False, width: int = 560) -> Spec:
    """The specification of a chart whose plot is about `width` pixels wide."""
    theme = _DARK if dark else _LIGHT
    table = abridge(chart.table, _MOST_POINTS[chart.kind], plot=chart.kind != "heatmap")
    notes = [table.note]
    if chart.kind == "heatmap":
        body = _heatmap(chart, table, theme, width)
        marks = [_threshold(value, table.columns[-1]) for value in chart.thresholds]
        if len(marks) > 1:
            marks = [f"{x} ({style})" for x, (style, *_) in zip(marks, cycle(_BORDERS))]
        notes += [f"A border runs where the figures cross {', '.join(marks)}."] if marks else []
    else:
        body = _series(chart, table, theme, width)
        if len(table.columns) - 1 > _MOST_SERIES:
            notes.append(f"Only the first {_MOST_SERIES} columns of the table are drawn.")
    if error := chart.table.bound:
        notes.append(f"Figures are proven to be within {bound(error)} of the truth.")
    title = {
        "text": textwrap.wrap(label(table.title[:999]), width // 8, max_lines=3),
        "subtitle": textwrap.wrap(label(" ".join(notes)).strip(), width // 6, max_lines=6),
    }
    return {
        "$schema": "https://vega.github.io/schema/vega-lite/v6.json",
        "title": {"text": ""} | {key: lines for key, lines in title.items() if lines},
        **body,
        "background": theme.paper,
        "padding": 14,
        "config": _config(theme),
    }


def _config(theme: _Theme) -> Spec:
    text: Spec = {"labelColor": theme.faint, "titleColor": theme.ink, "titleFontWeight": "normal"}
    text |= {"labelFontSize": 11, "titleFontSize": 12}
    lines = {"gridColor": theme.rule, "domainColor": theme.faint, "tickColor": theme.faint}
    return {
        "font": "Helvetica, Arial, Liberation Sans, DejaVu Sans, sans-serif",
        "view": {"stroke": None},
        # Vega-Lite builds its spoken descriptions as expressions, out of the titles.
        "aria": False,
        "axis": text | lines | {"titlePadding": 8, "labelPadding": 4},
        "legend": text | {"labelColor": theme.ink, "labelLimit": 260},
        "title": {
            "anchor": "start",
            "color": theme.ink,
            "subtitleColor": theme.faint,
            "fontSize": 15,
            "subtitleFontSize": 11,
            "offset": 12,
        },
    }


def _series(chart: ChartContents, table: TableContents, theme: _Theme, width: int) -> Spec:
    """Bars or lines: a series for each column of numbers after the first."""
    drawn = [i for i, column in enumerate(table.columns) if i and column.kind != "text"]
    # One axis can measure only one kind of thing.
    drawn = [i for i in drawn if table.columns[i].kind == table.columns[drawn[0]].kind]
    drawn = drawn[:_MOST_SERIES]
    columns = [table.columns[index] for index in drawn]
    names = distinct([_clipped(column.name) for column in columns])
    chances = all(column.kind == "chance" for column in columns)
    keys = [_clipped(cell_text(key, table.columns[0], table)) for key in table.cells(0)]
    places = _places(table, chart.kind == "bars", len(drawn))
    xs = places or distinct(keys)
    rows = chart.table.rows
    views = [each.view for each in rows.chances] if isinstance(rows, Rows) else []
    # A distribution has no chance between its outcomes: its running totals step, and the rest stop.
    gaps = _gaps(table, places) if views and places else [False] * len(keys)
    steps = _STEPS.get(views[0]) if any(gaps) and len(set(views)) == 1 else None
    values = []
    for index, column, name in zip(drawn, columns, names, strict=True):
        cells = table.cells(index)
        sizes = [*map(as_float, cells)]
        # A line breaks at a blank, and at a gap that it does not step across. Each piece is a run.
        stops = ((gap and not steps) or size is None for gap, size in zip(gaps, sizes, strict=True))
        cumulative = views and column.name.lower().endswith(("at least", "at most"))
        lead = name if cumulative else f"{name} at"
        for at, key, cell, size, run in zip(xs, keys, cells, sizes, accumulate(stops), strict=True):
            if size is not None:
                tip = f"{lead} {key}: {cell_text(cell, column, table)}"
                values.append({"x": at, "y": size, "series": name, "run": int(run), "tip": tip})
    x = _number_axis(places, table.columns[0], width) if places else _name_axis(keys, width)
    x["axis"] |= {"title": _clipped(table.columns[0].name), "grid": False}
    y_axis = {"title": label(chart.measure), "tickCount": 6, "domain": False, "ticks": False}
    y: Spec = {
        "field": "y",
        "type": "quantitative",
        "axis": y_axis | ({"format": "~%"} if chances else {}),
    }
    color = _colors(chart, names, theme, width)
    # Long names read best beside bars that lie on their side.
    lying = chart.kind == "bars" and bool(x["axis"].get("labelAngle")) and len(keys) <= 60
    along, up = ("y", "x") if lying else ("x", "y")
    encoding: Spec = {along: x, up: y, "color": color, "tooltip": {"field": "tip"}}
    height = 260
    if chart.kind == "lines":
        broken = any(value["run"] for value in values)
        layers = _lines(encoding, names, theme, steps, broken, few=len(keys) <= 30)
    else:
        layers = _bars(encoding, along, places, width)
    if lying:
        x["axis"] |= {"labelAngle": 0, "labelOverlap": False, "title": None, "ticks": False}
        width, height = max(120, width - 120), len(keys) * (12 + 8 * min(len(names), 4))
    if chart.thresholds and columns:
        layers += _rules(chart, columns[0], theme, up)
    return {"width": width, "height": height, "data": {"values": values}, "layer": layers}


def _colors(chart: ChartContents, names: list[str], theme: _Theme, width: int) -> Spec:
    """A colour for each series, and a legend if there are several."""
    longest = max(map(len, names), default=0)
    legend: Spec = {"title": label(chart.table.across) or None, "orient": "top"}
    legend |= {"columns": max(1, width // (40 + 7 * min(longest, 36)))}
    if chart.kind == "lines":
        legend |= {"symbolType": "stroke", "symbolStrokeWidth": 3, "symbolSize": 240}
    return {
        "field": "series",
        "type": "nominal",
        "scale": {"domain": names, "range": theme.series},
        "legend": legend if len(names) > 1 else None,
    }


def _gaps(table: TableContents, places: list[float]) -> list[bool]:
    """For each row, whether something that cannot be rolled lies between it and the last."""
    first = table.rows[0][0]
    step = first.width if isinstance(first, Range) else 1
    whole = isinstance(first, Range) or all(place.is_integer() for place in places)
    return [
        False,
        *(not whole or after - before > 1.5 * step for before, after in pairwise(places)),
    ]


def _lines(
    encoding: Spec, names: list[str], theme: _Theme, steps: str | None, broken: bool, few: bool
) -> list[Spec]:
    """A line for each unbroken run of a series, and dots where lines alone would not show it."""
    line = encoding | {"detail": {"field": "run"}}
    mark = {"type": "line", "strokeWidth": 2, "interpolate": steps or "linear"}
    layers = [{"mark": mark, "encoding": line}]
    if dashed := len(names) > len(theme.series):  # Colours repeat, so dashes tell them apart.
        dashes = [_DASHES[i // len(theme.series) % len(_DASHES)] for i in range(len(names))]
        line["strokeDash"] = encoding["color"] | {"scale": {"domain": names, "range": dashes}}
    if broken or (few and not dashed):
        dot = {"type": "circle", "size": 26 if few else 10, "opacity": 1}
        layers.append({"mark": dot, "encoding": encoding})
    return layers


def _bars(encoding: Spec, along: str, places: list[float], width: int) -> list[Spec]:
    mark: Spec = {"type": "bar"}
    encoding["y" if along == "x" else "x"]["stack"] = None
    if places:
        gap = _least_gap(places)
        mark["size"] = max(1, 0.85 * (width - 20) * gap / (max(places) - min(places) + gap))
        encoding[along]["scale"]["padding"] = mark["size"] / 2 + 4
    elif encoding["color"]["legend"]:
        encoding[f"{along}Offset"] = {"field": "series", "sort": None}
    return [{"mark": mark, "encoding": encoding}]


def _least_gap(places: list[float]) -> float:
    return min(after - before for before, after in pairwise(sorted(places)))


def _places(table: TableContents, bars: bool, series: int) -> list[float]:
    """Where the rows stand on an axis of numbers; nowhere if an axis of names suits them better."""
    keys = (key.middle if isinstance(key, Range) else key for key in table.cells(0))
    places = [place for key in keys if (place := as_float(key)) is not None]
    if len(set(places)) < max(2, len(table.rows)):
        return []
    if bars:
        slots = (max(places) - min(places)) / _least_gap(places) + 1
        if series > 1 or slots == len(places) <= 30 or (slots > 400 and len(places) <= 100):
            return []
    return places


def _number_axis(places: list[float], column: Column, width: int) -> Spec:
    axis: Spec = {"tickCount": width // 60, "labelOverlap": True}
    if column.kind == "chance":
        axis["format"] = "~%"
    elif all(place.is_integer() and abs(place) < 1e12 for place in places):
        axis |= {"tickCount": min(width // 60, max(places) - min(places)), "format": ",d"}
    scale = {"zero": False, "nice": False, "padding": 6}
    return {"field": "x", "type": "quantitative", "scale": scale, "axis": axis}


def _name_axis(names: list[str], width: int) -> Spec:
    longest = max(map(len, names), default=0)
    upright = longest <= 3 or longest * 6.5 * len(names) <= width
    # Vega tests slanted names for overlap as if they were level, and would hide most of them.
    thinned = upright or 13 * len(names) > width
    axis = {"labelAngle": 0 if upright else -40, "labelOverlap": thinned, "labelLimit": 200}
    return {"field": "x", "type": "ordinal", "sort": None, "axis": axis}


def _rules(chart: ChartContents, column: Column, theme: _Theme, axis: str) -> list[Spec]:
    """A dashed line across the plot at each threshold, with its value just past the end."""
    data = {"values": [{"y": float(x), "text": _threshold(x, column)} for x in chart.thresholds]}
    at = {axis: {"field": "y", "type": "quantitative"}}
    end: Spec = {"align": "left", "x": "width", "dx": 5} if axis == "y" else {"y": 0, "dy": -8}
    words = {"type": "text", "color": theme.faint, **end}
    line = {"type": "rule", "strokeDash": [4, 4], "color": theme.faint}
    return [
        {"data": data, "mark": line, "encoding": at},
        {"data": data, "mark": words, "encoding": at | {"text": {"field": "text"}}},
    ]


def _threshold(value: Any, column: Column) -> str:
    if column.kind == "chance":
        return percent(value).replace(".00%", "%")
    return number(value).removesuffix(".00")


def _heatmap(chart: ChartContents, table: TableContents, theme: _Theme, width: int) -> Spec:
    """Cells on named axes, with the borders on number axes laid over them."""
    down = distinct([_clipped(key) for key in table.cells(0)])
    across = distinct([_clipped(column.name) for column in table.columns[1:]])
    values = []
    for side, row in zip(down, table.rows, strict=True):
        for top, cell, column in zip(across, row[1:], table.columns[1:], strict=True):
            if (size := as_float(cell)) is not None:
                text = cell_text(cell, column, table)
                tip = f"{label(table.columns[0].name)} {side}, {label(table.across)} {top}: {text}"
                values.append({"x": top, "y": side, "size": size, "text": text, "tip": tip})
    sizes: list[Any] = [0, *(value["size"] for value in values)]
    chances = table.columns[-1].kind == "chance"
    low, high = min(sizes), 1 if chances and max(sizes) > 0.9 else max(sizes) or 1
    step = min(76, width / max(1, len(across)))
    tall = min(30, max(step, 14 if len(down) <= 40 else 9))
    x = _name_axis(across, round(step * len(across)))
    x["axis"] |= {"title": label(table.across), "orient": "top", "domain": False, "ticks": False}
    x["axis"] |= {"labelPadding": 5, "labelAngle": -x["axis"]["labelAngle"]}
    y_axis = x["axis"] | {"title": label(table.columns[0].name), "orient": "left", "labelAngle": 0}
    y_axis |= {"labelOverlap": tall < 12}
    place = {
        "x": x | {"scale": {"domain": across}},
        "y": x | {"field": "y", "axis": y_axis, "scale": {"domain": down}},
    }
    measure = "" if chart.measure == "Chance" and not chances else label(chart.measure)
    legend = {
        "title": measure,
        "tickCount": 4,
        "gradientLength": max(60, min(180, tall * len(down) - 20)),
    }
    color = {
        "field": "size",
        "type": "quantitative",
        "scale": {"domain": [low, high], "range": theme.shades, "interpolate": "rgb"},
        "legend": legend | ({"format": "~%"} if chances else {}),
    }
    fill = place | {"color": color, "tooltip": {"field": "tip"}}
    layers: list[Spec] = [{"mark": "rect", "encoding": fill}]
    longest = max((len(str(value["text"])) for value in values), default=1)
    if (font := min(11, math.floor((step - 2) / (0.58 * longest)))) >= 7:
        deep = {"test": {"field": "size", "gt": low + 0.62 * (high - low)}, "value": theme.paper}
        words = {"text": {"field": "text"}, "color": {"condition": deep, "value": theme.ink}}
        layers.append({"mark": {"type": "text", "fontSize": font}, "encoding": place | words})
    pixels = {
        end: {"field": end, "type": "quantitative", "scale": None, "axis": None} for end in "xy"
    }
    for threshold, (_, hue, dash) in zip(chart.thresholds, cycle(_BORDERS)):
        pen = {"color": hue, "strokeDash": dash, "strokeWidth": 2.5, "strokeCap": "round"}
        layers.append(
            {
                "data": {"values": _border(table, as_fraction(threshold), step, tall)},
                "mark": {"type": "rule", **pen},
                "encoding": pixels | {end: {"field": end} for end in ("x2", "y2")},
            }
        )
    size_of_plot = {"width": step * len(across), "height": tall * len(down)}
    return {**size_of_plot, "data": {"values": values}, "layer": layers}


def _border(table: TableContents, threshold: Any, wide: float, tall: float) -> list[Spec]:
    """In pixels, each edge between a cell that reaches a threshold and one that does not."""
    reaches = {
        (x, y): cell >= threshold
        for y, row in enumerate(table.rows)
        for x, cell in enumerate(row[1:])
        if as_float(cell) is not None
    }
    return [
        {"x": left * wide, "y": top * tall, "x2": (x + 1) * wide, "y2": (y + 1) * tall}
        for (x, y), reached in reaches.items()
        for left, top in ((x + 1, y), (x, y + 1))
        if reaches.get((left, top), reached) != reached
    ]


def _clipped(name: object) -> str:
    text = label(name)
    return text if len(text) <= _LONGEST_NAME else f"{text[: _LONGEST_NAME - 1]}…"
