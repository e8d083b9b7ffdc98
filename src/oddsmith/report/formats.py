"""The formats that a report can take, and saving one to a file."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal, TypeAlias, get_args

from oddsmith.budget import metered
from oddsmith.errors import OddsError
from oddsmith.report.contents import ReportContents

Format: TypeAlias = Literal["text", "json", "csv", "markdown", "html", "svg", "png"]

_SUFFIXES: dict[str, Format] = {
    ".txt": "text",
    ".json": "json",
    ".csv": "csv",
    ".md": "markdown",
    ".markdown": "markdown",
    ".html": "html",
    ".htm": "html",
    ".svg": "svg",
    ".png": "png",
}


def format_of(path: str | os.PathLike[str]) -> Format:
    """The format that a file's suffix stands for.

    >>> format_of("odds.md")
    'markdown'
    """
    if found := _SUFFIXES.get(Path(path).suffix.lower()):
        return found
    raise OddsError(
        f"The name {os.fspath(path)!r} gives no format. End it in .txt, .json, .csv, .md, .html, "
        ".svg or .png, or name the format too."
    )


class Writable:
    """What a Report, a Table and a Chart can all do: print, show in a notebook, and be saved.

    Each writer loads on first use, so that a small command starts quickly.
    """

    def as_report(self) -> ReportContents:
        """This, as a report."""
        raise NotImplementedError

    def to_text(self, *, width: int = 80, color: bool = False, ascii_only: bool = False) -> str:
        """Text for a terminal, with bars and shaded grids."""
        from oddsmith.report.writers.text import write_text

        return metered(write_text)(self.as_report(), width, color, ascii_only)

    def to_json(self) -> str:
        """JSON, with every row at full precision."""
        from oddsmith.report.writers.data import write_json

        return metered(write_json)(self.as_report())

    def to_csv(self) -> str:
        """CSV, with every row at full precision."""
        from oddsmith.report.writers.data import write_csv

        return metered(write_csv)(self.as_report())

    def to_markdown(self) -> str:
        """Markdown, with GitHub's tables."""
        from oddsmith.report.writers.markdown import write_markdown

        return metered(write_markdown)(self.as_report())

    def to_html(self) -> str:
        """A web page that needs no other file, no script and no network."""
        from oddsmith.report.writers.html import write_html

        return metered(write_html)(self.as_report())

    def to_svg(self) -> str:
        """The charts, as one SVG picture."""
        from oddsmith.report.writers.images import write_svg

        return metered(write_svg)(self.as_report())

    def to_png(self) -> bytes:
        """The charts, as one PNG picture."""
        from oddsmith.report.writers.images import write_png

        return metered(write_png)(self.as_report())

    def to_bytes(self, format: Format) -> bytes:
        """The contents of a file in any format; text is UTF-8."""
        if format not in get_args(Format):
            known = ", ".join(get_args(Format))
            raise OddsError(f"There is no format {format!r}. Choose from {known}.")
        written: str | bytes = getattr(self, f"to_{format}")()
        return written if isinstance(written, bytes) else written.encode()

    def save(self, path: str | os.PathLike[str], format: Format | None = None) -> None:
        """Write a file in the format of its suffix; a failure leaves an existing file as it was."""
        contents = self.to_bytes(format or format_of(path))
        try:
            with _replacing(Path(path)) as draft:
                draft.write_bytes(contents)
        except OSError as error:
            raise OddsError(f"Cannot write {os.fspath(path)!r}: {error.strerror}.") from None

    def __repr__(self) -> str:
        return self.to_text().rstrip("\n")

    def _repr_html_(self) -> str:
        from oddsmith.report.writers.html import STYLE, fragment

        return f"<style>{STYLE}</style>\n{fragment(self.as_report())}"


@contextmanager
def _replacing(path: Path) -> Iterator[Path]:
    """A draft beside `path` that takes its place, and its permissions, once it is whole."""
    if path.exists() and not path.is_file():
        yield path  # A device or a pipe is written to, not replaced.
        return
    target = path.resolve()
    draft = target.with_name(f".oddsmith-{os.urandom(8).hex()}")
    try:
        if target.exists():
            target.open("ab").close()  # Refuses a file that is read-only.
            draft.touch(target.stat().st_mode)
            draft.chmod(target.stat().st_mode)
        yield draft
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
