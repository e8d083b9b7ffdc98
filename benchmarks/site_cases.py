"""The timed questions of the site's benchmark. This module runs natively and in the browser."""

import json
import sys
import time
from collections.abc import Callable
from importlib import import_module
from typing import Any
from urllib.parse import urlencode


def _fastest(once: Callable[[], tuple[float, Any]]) -> tuple[float, Any]:
    """The fastest of five runs, or the only run if it takes over half a second."""
    runs = [once()]
    if runs[0][0] < 0.5:
        runs += [once() for _ in range(4)]
    return min(runs, key=lambda run: run[0])


def _timed(work: Callable[..., Any], *args: Any) -> tuple[float, Any]:
    started = time.perf_counter()
    answer = work(*args)
    return time.perf_counter() - started, answer


def question(command: str, arguments: dict[str, Any]) -> tuple[float, Any]:
    """The seconds to work out and lay out an answer that was asked once before, and its JSON."""
    from oddsmith.analyses.service import respond

    form, options = urlencode(arguments, True).encode(), {"dark": "false", "width": "800"}
    report = json.loads(respond("write", command, form, {}))
    return _fastest(lambda: _timed(respond, "answer", command, form, options))[0], report


def pig(goal: int) -> tuple[float, float]:
    """The seconds to solve Pig, and the first player's chance."""
    from examples.pig import START, pig_to
    from oddsmith import solve

    solve(pig_to(20), START)  # Loads whatever the solver needs.
    return _fastest(lambda: _timed(lambda: float(solve(pig_to(goal), START).value)))


def dice(tool: str, name: str) -> tuple[float, Any]:
    """One case of the dice suite. The tool is imported anew for each run, to empty its caches."""
    from benchmarks.dice.cases import answer

    def once() -> tuple[float, Any]:
        for module in [each for each in sys.modules if each.partition(".")[0] == tool]:
            del sys.modules[module]
        import_module(tool)
        return _timed(answer, tool, name)

    sys.dont_write_bytecode = False
    seconds, table = _fastest(once)
    return seconds, {str(outcome): chance for outcome, chance in table.items()}
