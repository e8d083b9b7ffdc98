"""Reports as HTML: a page that stands alone, or a fragment for a notebook."""

from html import escape

from oddsmith.report.contents import ReportContents, TableContents
from oddsmith.report.display import label
from oddsmith.report.layout.sheet import Sheet, SheetColumn, preamble, sheet
from oddsmith.report.writers import images

# Colours are translucent or inherited, so the same rules suit light and dark surroundings.
STYLE = """
.oddsmith { font-family: system-ui, sans-serif; line-height: 1.45 }
.oddsmith h1 { font-size: 1.5em; margin: 0 0 .4em }
.oddsmith .answer { font-size: 1.2em; overflow-wrap: anywhere }
.oddsmith ul, .oddsmith .note { opacity: .75; font-size: .9em; overflow-wrap: anywhere }
.oddsmith figure { margin: 1.6em 0; overflow-x: auto }
.oddsmith figcaption { font-weight: 600; margin-bottom: .4em }
.oddsmith svg { max-width: 100%; height: auto; border-radius: 6px }
.oddsmith table { border-collapse: collapse; font-variant-numeric: tabular-nums }
.oddsmith th, .oddsmith td { padding: .15em .6em; text-align: left }
.oddsmith thead th { font-weight: 600; border-bottom: 1px solid #8888; vertical-align: bottom }
.oddsmith td { border-bottom: 1px solid #8882 }
.oddsmith .n { text-align: right }
.oddsmith td.n { white-space: nowrap }
.oddsmith .bar { width: 9em; min-width: 3em; padding-left: 0 }
.oddsmith .bar div { height: .8em; background: #2b83c6; border-radius: 0 2px 2px 0 }
.oddsmith .grid td, .oddsmith .grid th { padding: .2em .45em; font-size: .9em }
"""

_PAGE = """<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{title}</title>
<style>body {{ max-width: 60em; margin: 2em auto; padding: 0 1em }}{style}</style>
</head>
<body>
{body}
</body>
</html>
"""


def write_html(report: ReportContents) -> str:
    """The report as a page that needs no other file, no script and no network."""
    title = report.title or next((part.title for part in report.parts), "Oddsmith")
    return _PAGE.format(title=escape(label(title)), style=STYLE, body=fragment(report))


def fragment(report: ReportContents) -> str:
    """The report as one element; without the images extra, each chart is shown as its table."""
    pieces = [
        _element("h1", label(report.title)),
        _element("p", label(report.answer), "answer"),
        f"<ul>{''.join(_element('li', line) for line in preamble(report))}</ul>",
    ]
    drawn = report.charts[: images.MOST_CHARTS] if images.available() else []
    for part in report.parts:
        if isinstance(part, TableContents):
            pieces.append(_table(part, report.fractions))
        elif any(part is chart for chart in drawn):
            pieces.append(
                f"<figure>{images.write_svg(ReportContents('', '', parts=[part]))}</figure>"
            )
        elif report.adds_figures(part):
            pieces.append(_table(part.table, report.fractions))
    if report.charts and not drawn:
        pieces.append(_element("p", "Charts are drawn once the images extra is installed.", "note"))
    body = "\n".join(filter(None, pieces))
    # The other two classes keep notebooks from reading text between dollar signs as TeX.
    return f'<div class="oddsmith tex2jax_ignore mathjax_ignore">\n{body}\n</div>'


def _table(table: TableContents, fractions: bool) -> str:
    shown = sheet(table, fractions)
    rows = zip(*(_cells(column, bool(shown.across)) for column in shown.columns), strict=True)
    body = "\n".join(f"<tr>{''.join(row)}</tr>" for row in rows)
    return (
        f"<figure>{_element('figcaption', shown.title)}"
        f'<table class="{"grid" if shown.across else "rows"}"><thead>{_headings(shown)}</thead>\n'
        f"<tbody>{body}</tbody></table>{_element('p', shown.note, 'note')}</figure>"
    )


def _headings(table: Sheet) -> str:
    cells = ""
    for column in table.columns:
        cells += f'<th scope="col"{_align(column)}>{escape(column.heading)}</th>'
        cells += "<th></th>" if column.levels and not table.across else ""
    above = f'<tr><th></th><th colspan="{len(table.columns) - 1}">{escape(table.across)}</th></tr>'
    return f"{above if table.across else ''}<tr>{cells}</tr>"


def _cells(column: SheetColumn, shaded: bool) -> list[str]:
    cells = []
    for row, text in enumerate(column.cells):
        shade = bar = ""
        if column.levels and shaded:
            shade = f' style="background:rgba(43,131,198,{0.7 * (column.levels[row] or 0):.2f})"'
        elif column.levels:
            bar = f'<td class="bar"><div style="width:{column.levels[row] or 0:.1%}"></div></td>'
        cells.append(f"<td{_align(column)}{shade}>{escape(text)}</td>{bar}")
    return cells


def _align(column: SheetColumn) -> str:
    return ' class="n"' if column.numeric else ""


def _element(tag: str, text: str, kind: str = "") -> str:
    attribute = f' class="{kind}"' if kind else ""
    return text and f"<{tag}{attribute}>{escape(text)}</{tag}>"
