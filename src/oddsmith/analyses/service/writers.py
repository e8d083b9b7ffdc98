"""What is written for the browser: a report laid out for the page, and Vega itself."""

import json
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from oddsmith.report import Chart, Format, Report, Table, label
from oddsmith.report.layout.sheet import preamble, sheet

MEDIA_TYPES: dict[Format, str] = {
    "json": "application/json",
    "text": "text/plain",
    "csv": "text/csv",
    "markdown": "text/markdown",
    "html": "text/html",
    "svg": "image/svg+xml",
    "png": "image/png",
}

# Tables scroll on the page, so they can be this many times as long as in print.
_ROOM = 2
_MOST_TABLES = 300
# In pixels.
_AXES, _COLOUR_LEGEND, _BETWEEN_CHARTS, _NARROW = 62, 100, 50, 440


def write_page(labels: Mapping[str, str], dark: bool, width: int, report: Report) -> bytes:
    """The report in the words and charts that the page shows, as one line of JSON."""
    tables, notes = report.tables, preamble(report)[len(report.warnings) :]
    if len(tables) > _MOST_TABLES:
        notes.append(
            f"The first {_MOST_TABLES} of {len(tables):,} tables; downloads hold them all."
        )
    charts = zip(report.charts, _widths(report.charts, width), strict=True)
    shown = {
        "title": label(report.title),
        "answer": in_form_words(label(report.answer), labels),
        "warnings": [in_form_words(label(note), labels) for note in report.warnings],
        "assumptions": [in_form_words(note, labels) for note in notes],
        "charts": [_chart(chart, dark, wide) | {"half": wide < width} for chart, wide in charts],
        "tables": [_table(table, report.fractions, labels) for table in tables[:_MOST_TABLES]],
    }
    return json.dumps({"report": shown}, allow_nan=False).encode() + b"\n"


def in_form_words(text: str, labels: Mapping[str, str]) -> str:
    """Text that names parameters, options or commands, with the form's labels in their place.

    >>> in_form_words("Give `deck`, as --deck says.", {"deck": "Size", "--deck": "Size"})
    'Give “Size”, as “Size” says.'
    >>> in_form_words("See `oddsmith go on --far 2`.", {"oddsmith go on": "Go"})
    'See the “Go” tab.'
    """

    def reworded(hit: re.Match[str]) -> str:
        name = hit[1] or hit[2] or hit[3] or hit[4]
        if name not in labels:
            return hit[0]
        return f"the “{labels[name]}” tab" if hit[1] else f"“{labels[name]}”"

    command, flag = r"`(oddsmith(?: [a-z]\w*)+)[^`]*`", "(--[a-z-]+)"
    text = re.sub(rf"{command}|`{flag}`|{flag}|`(\w+)`", reworded, text)
    return re.sub(r"(^|[.?!] )the “", r"\1The “", text)


def _table(table: Table, fractions: bool, labels: Mapping[str, str]) -> dict[str, Any]:
    shown = sheet(table, fractions, room=_ROOM)
    columns = [vars(column) for column in shown.columns]
    for column in columns[1:]:  # The first holds the user's own labels.
        if not column["numeric"]:
            column["cells"] = [in_form_words(cell, labels) for cell in column["cells"]]
    return vars(shown) | {
        "columns": columns,
        "note": in_form_words(shown.note, labels),
        "totalled": columns[0]["cells"][-1:] == ["Total"],
    }


def _widths(charts: Sequence[Chart], width: int) -> list[int]:
    """Where there is room, two short bar charts stand side by side."""
    widths = [width] * len(charts)
    short = [chart.kind == "bars" and len(chart.table.rows) <= 24 for chart in charts]
    for left in range(len(charts) - 1):
        if widths[left] == width >= 2 * _NARROW and short[left] and short[left + 1]:
            widths[left] = widths[left + 1] = (width - _BETWEEN_CHARTS) // 2
    return widths


def _chart(chart: Chart, dark: bool, width: int) -> dict[str, Any]:
    legend_beside = chart.kind == "heatmap" and width > _NARROW
    spec = chart.spec(dark=dark, width=width - _AXES - _COLOUR_LEGEND * legend_beside)
    if chart.kind != "heatmap":
        _add_interaction(spec)
    elif not legend_beside:
        spec["config"]["legend"]["orient"] = "bottom"
    spec |= {"background": "transparent", "padding": 2}
    return {"title": label(chart.title), "spec": spec}


def _add_interaction(spec: dict[str, Any]) -> None:
    """Pointing reads every series at one place, and a click in the legend picks one out."""
    first = spec["layer"][0]
    picking = {"type": "point", "fields": ["series"]}
    first["params"] = [{"name": "picked", "select": picking, "bind": "legend"}]
    for layer in spec["layer"]:
        if "color" in layer["encoding"]:
            faded = {"condition": {"param": "picked", "value": 1}, "value": 0.15}
            layer["encoding"] = layer["encoding"] | {"opacity": faded}
    tips = defaultdict(list)
    for point in spec["data"]["values"]:
        tips[point["x"]].append(point["tip"])
    # A wide, unseen rule at each place takes the pointer. Vega-Lite's `nearest` loses tooltips.
    axis, size = ("x", "width") if first["encoding"]["x"]["field"] == "x" else ("y", "height")
    band = spec[size] / max(1, len(tips) - (first["mark"]["type"] == "line"))
    pointing = {"type": "point", "on": "pointerover", "clear": "pointerout"}
    shown = {"condition": {"param": "pointed", "value": 0.2, "empty": False}, "value": 0}
    spec["layer"].append(
        {
            "data": {"values": [{"x": x, "tip": "\n".join(each)} for x, each in tips.items()]},
            "params": [{"name": "pointed", "select": pointing}],
            "mark": {"type": "rule", "color": "gray", "strokeWidth": band, "clip": True},
            "encoding": {
                axis: first["encoding"][axis],
                "opacity": shown,
                "tooltip": {"field": "tip"},
            },
        }
    )


def vega_script() -> bytes:
    """Vega, Vega-Lite and Vega-Embed as one script, in the versions that draw the downloads."""
    import vl_convert

    return vl_convert.javascript_bundle().encode()  # type: ignore[call-arg]
