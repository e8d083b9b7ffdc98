"""Reports as Markdown, with GitHub's tables."""

import re

from oddsmith.report.contents import ReportContents
from oddsmith.report.display import label
from oddsmith.report.layout.sheet import Sheet, preamble, sheet

# Markup anywhere in a line, and then what would open a list, a quote or a link to a bare address.
_MARKUP = re.compile(r"[\\`*_\[\]|~$#&@]|<(?!\d)|:(?=//)|(?<=www)\.")
_BLOCK = re.compile(r"^(\d*)([-+>=]|(?<=\d)[.)](?=\s|$))")


def write_markdown(report: ReportContents) -> str:
    """The report with each chart as its table."""
    blocks = [
        report.title and f"# {_inline(label(report.title))}",
        _line(label(report.answer)),
        "\n".join(f"- {_line(line)}" for line in preamble(report)),
    ]
    for table in report.tables:
        shown = sheet(table, report.fractions)
        blocks += [shown.title and f"## {_inline(shown.title)}", _table(shown), _line(shown.note)]
    return "\n\n".join(filter(None, blocks)) + "\n"


def _table(table: Sheet) -> str:
    headings = [column.heading for column in table.columns]
    if table.across:
        headings[0] += f" / {table.across}"
    rows = [
        [_inline(heading) for heading in headings],
        ["---:" if column.numeric else "---" for column in table.columns],
        *zip(*(map(_inline, column.cells) for column in table.columns), strict=True),
    ]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def _inline(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", text)


def _line(text: str) -> str:
    return _BLOCK.sub(r"\1\\\2", _inline(text.strip()))
