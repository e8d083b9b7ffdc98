"""Run contenders cold, each in a process of its own, and print ratios with answers compared."""

import multiprocessing
import statistics
import sys
import time
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from importlib import import_module
from multiprocessing.connection import Connection
from typing import Any, NamedTuple

TOLERANCE = 1e-9


class Run(NamedTuple):
    """One cold run; `megabytes` is the growth of peak memory."""

    seconds: float
    megabytes: float
    answer: Any
    finished: bool = True


def _peak_megabytes() -> float:
    import resource  # A browser has none, and imports this module for its cases.

    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak / (2**20 if sys.platform == "darwin" else 2**10)


def _child(
    pipe: Connection,
    work: Callable[..., Any],
    args: Sequence[Any],
    imports: Iterable[str],
    clock: Callable[[], float],
) -> None:
    warnings.simplefilter("ignore")
    for module in imports:
        import_module(module)
    pipe.send("ready")
    before, started = _peak_megabytes(), clock()
    answer = work(*args)
    seconds = clock() - started
    pipe.send(Run(seconds, _peak_megabytes() - before, answer))


def cold(
    work: Callable[..., Any],
    *args: Any,
    imports: Iterable[str] = (),
    timeout: float = 60,
    clock: Callable[[], float] = time.perf_counter,
) -> Run:
    """Time `work(*args)` once in a new process, after `imports`; `work` must be module-level."""
    # A fork server, because a child inherits the peak memory of whichever process starts it.
    context = multiprocessing.get_context("forkserver")
    ours, theirs = context.Pipe()
    process = context.Process(target=_child, args=(theirs, work, args, list(imports), clock))
    process.start()
    theirs.close()
    try:
        ours.recv()
        return ours.recv() if ours.poll(timeout) else Run(timeout, 0, None, finished=False)
    finally:
        process.kill()
        process.join()


def steady(work: Callable[..., Any], *args: Any, under: float = 1, **options: Any) -> Run:
    """`cold`, and for anything `under` so many seconds, the median of three such runs."""
    runs = [cold(work, *args, **options)]
    if runs[0].seconds < under:
        runs += [cold(work, *args, **options) for _ in range(2)]
    return sorted(runs, key=lambda run: run.seconds)[len(runs) // 2]


def agree(ours: Any, theirs: Any, tolerance: float = TOLERANCE) -> bool:
    """Whether two numbers, or two tables of outcome to chance, match."""
    if isinstance(ours, Mapping):
        return all(agree(ours.get(x, 0), theirs.get(x, 0), tolerance) for x in {*ours, *theirs})
    return abs(ours - theirs) <= tolerance


def duration(seconds: float) -> str:
    """A time to three figures."""
    return f"{seconds:.3g} s" if seconds >= 1 else f"{seconds * 1000:.3g} ms"


def ratio(ours: Run, theirs: Run, tolerance: float = TOLERANCE) -> str:
    """How many times faster we were; exits if the answers differ."""
    if theirs.finished and not (ours.finished and agree(ours.answer, theirs.answer, tolerance)):
        sys.exit(f"The answers differ: {str(ours.answer)[:200]} and {str(theirs.answer)[:200]}")
    times = theirs.seconds / ours.seconds
    return f"{'' if theirs.finished else '> '}{times:,.{1 if times < 10 else 0}f}x"


def summary(ratios: Sequence[float]) -> str:
    """The geometric mean and the worst of some ratios."""
    return f"geometric mean {statistics.geometric_mean(ratios):,.1f}x, worst {min(ratios):.1f}x"


def row(*cells: object) -> None:
    """Print one row of a Markdown table."""
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def header(*names: str) -> None:
    """Start a Markdown table."""
    print()
    row(*names)
    row(*["---"] * len(names))
