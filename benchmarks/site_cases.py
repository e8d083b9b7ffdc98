"""The timed questions of the site's benchmark. This module runs natively and in the browser."""

import json
import math
import sys
import time
from collections.abc import Callable
from importlib import import_module
from typing import Any
from urllib.parse import urlencode

from benchmarks.command_cases import FAMILIES, USUAL

_BATTLE = FAMILIES["mixed battle"].usual
# Commands and their arguments, by name. The quick ones are a test too.
QUICK = USUAL | {
    "lone duel": ("heroscape duel", {"first": "q9", "second": "krav"}),
    "mixed battle, best losses": ("battle", _BATTLE | {"losses": "best"}),
    "collection of rare items": ("collect", {"chances": ["50x 1 in 5000000000"], "need": 30}),
    "dice 100000d6": ("dice", {"expressions": "100000d6"}),
    "dice 1000d6": ("dice", {"expressions": "1000d6"}),
    "dice 100d20kh20": ("dice", {"expressions": "100d20kh20"}),
    "risk battle 1000 1000": ("risk battle", {"attackers": 1000, "defenders": 1000}),
}
LARGE = {
    f"{name}, 10x the {direction}": (command, usual | changes)
    for name, (command, usual, larger) in FAMILIES.items()
    for direction, changes in larger.items()
} | {
    "dice 1000d1000": ("dice", {"expressions": "1000d1000"}),
    "risk battle 10000 10000": ("risk battle", {"attackers": 10_000, "defenders": 10_000}),
}


def alike(ours: Any, theirs: Any, bound: float) -> bool:
    """Whether two JSON values differ only in their floats, by no more than a bound."""
    if isinstance(ours, dict):
        return ours.keys() == theirs.keys() and all(alike(ours[x], theirs[x], bound) for x in ours)
    if isinstance(ours, list):
        pairs = zip(ours, theirs, strict=True)
        return len(ours) == len(theirs) and all(alike(a, b, bound) for a, b in pairs)
    if isinstance(ours, float):
        return math.isclose(ours, theirs, rel_tol=1e-15, abs_tol=bound)
    return bool(ours == theirs)


def report(command: str, arguments: dict[str, Any]) -> Any:
    """The answer to a question as JSON, without the sentence that quotes its bound."""
    from oddsmith.analyses.service import respond

    answer = json.loads(respond("write", command, urlencode(arguments, True).encode(), {}))
    answer["assumptions"] = [line for line in answer["assumptions"] if "proven" not in line]
    return answer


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
    answer = report(command, arguments)
    return _fastest(lambda: _timed(respond, "answer", command, form, options))[0], answer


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
