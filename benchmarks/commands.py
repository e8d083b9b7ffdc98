"""The commands through Python, the command line and a server, at a usual size and ten times it.

The command line's time includes start-up. The server is one that this suite starts on loopback.
"""

import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial
from http.client import HTTPConnection
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from benchmarks.command_cases import FAMILIES
from benchmarks.measure import duration, header, row
from benchmarks.startup import seconds
from benchmarks.web import get, serving


def fastest(work: Callable[[], object]) -> float:
    """The best of three runs, or of fewer once they have taken two seconds."""
    runs: list[float] = []
    while len(runs) < 3 and sum(runs) < 2:
        started = time.perf_counter()
        work()
        runs.append(time.perf_counter() - started)
    return min(runs)


def words(command: str, arguments: dict[str, Any], folder: str) -> Iterator[str]:
    """A question as it is typed; a file that it needs is written in the folder."""
    from oddsmith.analyses.catalog import find

    yield from command.split()
    for parameter in find(command).schema:
        value = arguments.get(parameter.name, [])
        if value and parameter.file:
            Path(folder, parameter.name).write_text(value)
            value = parameter.name
        for each in value if isinstance(value, list) else [value]:
            yield str(each) if parameter.positional else f"{parameter.flag}={each}"


def main() -> None:
    """Print each question's times, and how many times slower than usual a larger one is."""
    from oddsmith.analyses.service.requests import work_out

    header("Question", "Python", "Growth", "Command line", "Server")
    with (
        tempfile.TemporaryDirectory() as folder,
        serving() as port,
        closing(HTTPConnection("127.0.0.1", port)) as client,
    ):
        for name, (command, usual, larger) in FAMILIES.items():
            in_python = []
            for direction, changes in {"": {}, **larger}.items():
                arguments = usual | changes
                typed = ["-m", "oddsmith", *words(command, arguments, folder)]
                path = f"/api/{command.replace(' ', '/')}?{urlencode(arguments, True)}"
                in_python.append(fastest(partial(work_out, command, arguments)))
                in_terminal = fastest(partial(seconds, typed, folder))
                client.close()  # The server drops a connection that has been idle.
                served = fastest(partial(get, client, path))
                row(
                    f"{name}, 10x the {direction}" if direction else name,
                    duration(in_python[-1]),
                    f"{in_python[-1] / in_python[0]:.1f}x" if direction else "",
                    *map(duration, (in_terminal, served)),
                )
