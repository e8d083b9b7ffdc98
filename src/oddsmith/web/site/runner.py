"""Runs a visitor's program in the Python tab's sandbox, and says what it shows as lines of JSON.

Nothing here is a guard: the program shares this interpreter, so the page checks every message.
"""

import ast
import io
import json
import traceback
from collections.abc import Callable
from contextlib import redirect_stderr, redirect_stdout
from time import monotonic
from typing import Any

from oddsmith import Chart, Dist, OddsError, Report, Table, budget
from oddsmith.analyses.service.writers import write_page
from oddsmith.web.site.in_browser import as_built

_Drawing = Table | Chart | Report
_FILE = "<program>"
_PROGRESS_PAUSE = 0.1
_LONGEST_LINE = 10_000
_NO_PICTURES = "A program here cannot save pictures. Print the chart to see it."
_PACKAGES = "A program here may import Oddsmith, NumPy and Python's standard library."


class _Screen(io.TextIOBase):
    """Where a program's text, tables, charts and progress go."""

    def __init__(self, send: Callable[[str], object], width: int) -> None:
        self._send, self._width = send, width
        self._line, self._due = "", 0.0

    def post(self, **message: object) -> None:
        self.flush()
        self._send(json.dumps(message))

    def write(self, text: str) -> int:
        self._line += text
        if "\n" in text or len(self._line) > _LONGEST_LINE:
            self.flush()
        return len(text)

    def flush(self) -> None:
        if self._line:
            self._send(json.dumps({"text": self._line}))
            self._line = ""

    def progress(self, task: str, done: int, total: int | None) -> None:
        if monotonic() > self._due:
            self._due = monotonic() + _PROGRESS_PAUSE
            self.post(progress={"task": task, "done": done, "total": total})

    def print(self, *values: object, **options: Any) -> None:
        """Python's `print`, except that a table, a chart or a report is drawn."""
        drawn = [value for value in values if isinstance(value, _Drawing)]
        if not drawn or options.get("file") not in (None, self):
            return print(*values, **options)
        for value in values:
            if isinstance(value, _Drawing):
                self._draw(value)
            else:
                print(value)
        return None

    def show(self, value: object) -> None:
        """Show the value of a line that stands alone, as Python's prompt or a notebook would."""
        if isinstance(value, Dist):
            value = value.chart()
        if value is not None:
            self.print(value if isinstance(value, _Drawing) else repr(value))

    def _draw(self, value: _Drawing) -> None:
        light, dark = (
            json.loads(write_page({}, dark, self._width, value.as_report()))["report"]
            for dark in (False, True)
        )
        words = [light["title"], light["answer"], *light["warnings"], *light["assumptions"]]
        for line in filter(None, words):
            print(line)
        for chart, darkened in zip(light["charts"], dark["charts"], strict=True):
            self.post(chart=chart | {"dark": darkened["spec"]})
        for table in [] if isinstance(value, Chart) else light["tables"]:
            self.post(table=table)


def run(source: str, width: int, send: Callable[[str], object]) -> None:
    """Run a program, whose charts may be `width` pixels wide. The last message is its `end`.

    >>> run("print('Two:')\\n1 + 1", 600, (messages := []).append)
    >>> [*map(json.loads, messages)]
    [{'text': 'Two:\\n'}, {'text': '2\\n'}, {'end': None}]
    """
    screen = _Screen(send, width)
    source = io.StringIO(source, newline=None).read()  # Every line then ends in "\n".
    names = {"__name__": "__main__", "__show__": screen.show, "print": screen.print}
    names["input"] = _refuse_input
    mistake = None
    try:
        with redirect_stdout(screen), redirect_stderr(screen), budget.watching(screen.progress):
            exec(compile(_showing(ast.parse(source, _FILE)), _FILE, "exec"), names)
    except SystemExit as ending:
        if ending.code:
            mistake = _mistake(ending, source)
    except BaseException as error:
        mistake = _mistake(error, source)
    screen.post(end=mistake)


def run_on_site(manifest: str, source: str, width: int, send: Callable[[str], object]) -> None:
    """Run a program with the games and the limits that the site was built with."""
    with as_built(manifest):
        run(source, width, send)


def _refuse_input(prompt: object = "") -> str:
    raise OddsError("A program here cannot ask for input. Write the value in the program.")


def _showing(program: ast.Module) -> ast.Module:
    """The program, changed to show each expression that stands alone, other than a docstring."""
    first = 0 if ast.get_docstring(program) is None else 1
    for statement in program.body[first:]:
        if isinstance(statement, ast.Expr):
            statement.value = ast.Call(ast.Name("__show__", ast.Load()), [statement.value], [])
    return ast.fix_missing_locations(program)


def _mistake(error: BaseException, source: str) -> dict[str, Any]:
    """What went wrong, at the last place in the visitor's own code that it passed through."""
    summary = traceback.TracebackException.from_exception(error)
    summary.__notes__ = None
    cause = str(error) if isinstance(error, OddsError) else [*summary.format_exception_only()][-1]
    own = [frame for frame in summary.stack if frame.filename == _FILE]
    line = column = None
    if isinstance(error, SyntaxError) and error.filename == _FILE:
        line, column = error.lineno, error.offset
    elif own and (line := own[-1].lineno):
        # A frame counts its columns in bytes.
        column = len(source.split("\n")[line - 1].encode()[: own[-1].colno or 0].decode()) + 1
    hint = _PACKAGES if isinstance(error, ModuleNotFoundError) else ""
    if any(frame.name == "require_renderer" for frame in summary.stack):
        cause, hint = _NO_PICTURES, ""
    return {"cause": cause.strip(), "hint": hint, "line": line, "column": column or 1}
