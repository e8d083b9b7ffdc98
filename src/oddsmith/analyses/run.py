"""Running an AnyDice program."""

from collections.abc import Sequence
from operator import itemgetter
from typing import Annotated, Any

from oddsmith.analyses.catalog import FileText, analysis
from oddsmith.analyses.views import Outputs, ViewName, view_parts
from oddsmith.errors import OddsError
from oddsmith.report import Cell, Report, Table, number, percent

_EXAMPLE = """\
output [highest 3 of 4d6] named "4d6, drop the lowest"
output 3d6 named "3d6"
"""
_LONGEST_LABEL = 60


@analysis("run", program=_EXAMPLE)
def run(program: Annotated[str, FileText()], *, view: ViewName = "table") -> Report:
    """Run an AnyDice program.

    Args:
        program: The program.
        view: How to show its outputs.

    >>> run("output 2d6 + 1").answer
    '"output 1" averages 8.00, and runs from 3 to 13.'
    """
    from oddsmith.languages.anydice import execute

    outputs, notes = execute(program)
    if not outputs:
        raise OddsError(
            "This program has no output. Add a line such as `output 3d6`, in lower case "
            "and outside any comment."
        )
    parts = view_parts(outputs, view)
    # A million outcomes are slow to read, so the answer takes its figures from the summary.
    summary = view_parts(outputs, "summary")[0] if view == "export" else parts[0]
    assert isinstance(summary, Table)
    figures: dict[str, Cell] = {"outputs": len(outputs)}
    if len(outputs) == 1 and outputs[0][1] is not None:
        figures["mean"] = summary.rows[0][1]
    return Report("AnyDice program", _answer(outputs, summary.rows), notes, parts, figures)


def _answer(outputs: Outputs, summary: Sequence[Sequence[Any]]) -> str:
    """The answer, from the summary's rows: a name, mean, deviation, lowest and highest."""
    filled = [(row, x) for row, (_, x) in zip(summary, outputs, strict=True) if x is not None]
    if not filled:
        return "No output has any outcomes: each is the empty die or an empty sequence."
    means = [(mean, name) for (name, mean, *_), _ in filled if mean is not None]
    if len(means) < len(filled):
        return "Some results are too large to average with rounded chances. Ask for exact ones."
    if len(filled) > 1:
        low, lowest = min(means, key=itemgetter(0))
        high, highest = max(means, key=itemgetter(0))
        if low == high:
            which = "Both outputs" if len(filled) == 2 else f"All {len(filled):,} outputs"
            which += " that have outcomes" if len(filled) < len(outputs) else ""
            return f"{which} average {number(low)}."
        return (
            f"Of {len(outputs):,} outputs, {_quoted(highest)} has the highest mean, {number(high)},"
            f" and {_quoted(lowest)} the lowest, {number(low)}."
        )
    (label, _, _, least, most), dist = filled[0]
    name = _quoted(label)
    average = f"{name} averages {number(means[0][0])}"
    if least is None or most is None:
        return f"{average}."
    if least == most:
        return f"{name} is always {number(least)}."
    if (least, most) == (0, 1):
        return f"{name} is 1 with a chance of {percent(dist[1])}, and otherwise 0."
    return f"{average}, and runs from {number(least)} to {number(most)}."


def _quoted(label: str) -> str:
    return f'"{label}"' if len(label) <= _LONGEST_LABEL else f'"{label[:_LONGEST_LABEL]}..."'
