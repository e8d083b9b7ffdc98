"""Results on standard output and progress on standard error, fitted to what is there."""

import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from time import monotonic
from typing import TYPE_CHECKING

from oddsmith import budget
from oddsmith.errors import OddsError
from oddsmith.report import Format, Report, label

if TYPE_CHECKING:
    from rich.progress import Progress

_WIDEST = 160


def warn(*warnings: str) -> None:
    """Write warnings to standard error, since not every format has room for them."""
    for warning in warnings:
        print(f"Warning: {label(warning)}", file=sys.stderr)


def show(report: Report, format: Format) -> None:
    """Write a report to standard output: text as the terminal can take it, the rest as files."""
    if format != "text":
        contents = report.to_bytes(format)
        with _writing():
            sys.stdout.buffer.write(contents)
        return
    live = sys.stdout.isatty()
    if live and sys.stderr.isatty():
        report = replace(report, warnings=())  # They are on this screen already.
    width = shutil.get_terminal_size().columns if live or "COLUMNS" in os.environ else 80
    color = bool(os.environ.get("FORCE_COLOR")) or (live and _obeys_escapes())
    say(
        report.to_text(
            width=min(width, _WIDEST),
            color=color and not os.environ.get("NO_COLOR"),
            ascii_only=not _encoding().lower().startswith("utf"),
        )
    )


def say(text: str) -> None:
    """Write text to standard output, with `?` for any character that its encoding lacks."""
    with _writing():
        sys.stdout.write(text.encode(_encoding(), "replace").decode(_encoding()))


@contextmanager
def _writing() -> Iterator[None]:
    """A closed pipe is no failure, since its reader has what it wanted; a full disk is one."""
    try:
        yield
        sys.stdout.flush()
    except OSError as error:
        # Python flushes again as it exits, so give that somewhere to go.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if not isinstance(error, BrokenPipeError):
            raise OddsError(f"Cannot write the answer: {error.strerror}.") from None


def _encoding() -> str:
    return sys.stdout.encoding or "utf-8"


def _obeys_escapes() -> bool:
    # The old Windows console prints escape codes; Windows Terminal, which obeys them, says so.
    return "WT_SESSION" in os.environ if os.name == "nt" else os.environ.get("TERM") != "dumb"


@contextmanager
def showing_progress() -> Iterator[None]:
    """Report long work: as a bar that is wiped afterwards, or now and then into a log."""
    live = sys.stderr.isatty()
    due = monotonic() + (0.5 if live else 5)
    bar = None

    def watch(task: str, done: int, total: int | None) -> None:
        nonlocal due, bar
        if monotonic() < due:
            return
        due = monotonic() + (0.1 if live else 10)
        line = f"{label(task)}: {done:,}"
        line += f" of {total:,} ({100 * done // total}%)" if total else ""
        if live:
            bar = bar or shown.enter_context(_bar())
            bar.update(bar.task_ids[0], description=line, completed=done, total=total, refresh=True)
        else:
            print(line, file=sys.stderr, flush=True)

    with ExitStack() as shown, budget.watching(watch):
        yield


def _bar() -> "Progress":
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn

    columns = TextColumn("{task.description}", markup=False), BarColumn()
    # No thread redraws it, because some analyses fork.
    bar = Progress(
        *columns,
        console=Console(stderr=True),
        auto_refresh=False,
        transient=True,
        redirect_stdout=False,
    )
    bar.add_task("", total=None)
    return bar
