"""The files that a command reads: their text, and never writing the answer over one."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from oddsmith import budget
from oddsmith.errors import OddsError


def text_of(path: str) -> str:
    """The text of a file, or of standard input for `-`."""
    name = "standard input" if path == "-" else repr(path)
    most = budget.current().characters
    try:
        with open(0 if path == "-" else path, encoding="utf-8-sig", closefd=path != "-") as file:
            text = file.read(int(min(most, 2**30)) + 1)
    except OSError as error:
        raise OddsError(f"Cannot read {name}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise OddsError(
            f"Cannot read {name}: it is not UTF-8 text. Save it again as UTF-8 (from a "
            "spreadsheet, as CSV UTF-8)."
        ) from None
    if len(text) > most:
        budget.refuse("characters", f"The text of {name} is too long")
    return text


@contextmanager
def guarding(output: str | None) -> Iterator[Callable[[], None]]:
    """Gives a check that refuses if the file at `output` has been read, under any name.

    Python reports each file that is opened, which covers standard input and whatever the code of
    `--load` reads. Imported files are listed apart, since Python may open only their bytecode.
    """
    if output is None or not os.path.isfile(output):
        yield lambda: None
        return
    target, opened, watching = os.stat(output), list[Any](), True

    def watch(event: str, details: tuple[Any, ...]) -> None:
        if watching and event == "open" and not details[2] & os.O_WRONLY:
            opened.append(details[0])

    def is_target(path: Any) -> bool:
        return os.path.exists(path) and os.path.samestat(os.stat(path), target)

    def check() -> None:
        imported = [getattr(module, "__file__", None) for module in list(sys.modules.values())]
        if any(map(is_target, [*opened, *filter(None, imported)])):
            raise OddsError(
                f"Cannot write {output!r}: this command reads that file, and it would be lost. "
                "Give --output another name."
            )

    sys.addaudithook(watch)
    try:
        yield check
    finally:
        watching = False  # A hook cannot be removed.
