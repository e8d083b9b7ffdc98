"""The command line: a thin front end whose commands all derive from the catalog."""

import gc
import os
import sys
from collections.abc import Sequence

from oddsmith.errors import OddsError, TooLarge

__all__ = ["main"]


def main(arguments: Sequence[str] | None = None) -> int:
    """Run one command and return its exit status; a failure is one message, with no traceback.

    >>> main(["--version"])
    oddsmith ...
    0
    """
    if arguments is None:
        gc.set_threshold(50_000)  # Imports and big tables make many objects and few cycles.
    try:
        # Imported here, so that Ctrl-C during start-up ends as cleanly as at any other time.
        from oddsmith.cli.commands import run

        run(sys.argv[1:] if arguments is None else arguments)
    except KeyboardInterrupt:
        return _fail("Stopped.", 130)
    except TooLarge as error:
        way = "--limit {0}, or in Python with `with oddsmith.limits({0}):`"
        return _fail(error.advising(way), 2)
    except OddsError as error:
        return _fail(str(error), 2)
    except MemoryError:
        return _fail("This computer ran out of memory. Ask a smaller question.", 2)
    except Exception as error:
        if os.environ.get("ODDSMITH_DEBUG"):
            raise
        from traceback import extract_tb

        place = extract_tb(error.__traceback__)[-1]
        where = f"{os.path.basename(place.filename)}, line {place.lineno}"
        hint = "Set ODDSMITH_DEBUG=1 to see the calls that led there."
        return _fail(f"Unexpected {type(error).__name__} in {where}: {error}\n{hint}", 1)
    return 0


def _fail(message: str, status: int) -> int:
    from oddsmith.report import label

    print(*map(label, message.split("\n")), sep="\n", file=sys.stderr)
    return status
