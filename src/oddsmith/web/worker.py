"""One of the server's worker processes, which runs one task at a time and tells its progress."""

import asyncio
import os
import sys
import traceback
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from importlib import import_module
from multiprocessing import Pipe
from multiprocessing.connection import Connection
from time import monotonic
from typing import TypeVar

import psutil

from oddsmith import budget
from oddsmith.analyses.workers import Workers, kill_family
from oddsmith.errors import OddsError

Result = TypeVar("Result")

# Forked from a process that is already warm, a new worker is ready in milliseconds.
START_METHOD = "spawn" if sys.platform == "win32" else "forkserver"
_SECONDS_BETWEEN_NEWS = 0.1

_news: Connection  # In a worker, where its progress goes.


class Crashed(Exception):
    """A task failed for a reason that is no fault of its input."""


class Worker:
    """The server's handle on a process. Making one blocks until it has imported `modules`."""

    def __init__(self, modules: Sequence[str]) -> None:
        self._news, theirs = Pipe(duplex=False)
        # An executor each: a pool's processes share a lock, which a killed one could take with it.
        self._executor = Workers(1, START_METHOD, partial(_prepare, theirs, modules))
        try:
            self._process = psutil.Process(self._executor.submit(os.getpid).result())
            _, self.resting_megabytes = self.usage()
        except BaseException:
            self._executor.shutdown()
            raise

    def start(self, task: Callable[[], Result], limits: budget.Limits) -> asyncio.Future[Result]:
        """Send a task to the process."""
        self.tell(None)
        return asyncio.wrap_future(self._executor.submit(_attempt, task, limits))

    def tell(self, watcher: budget.Watcher | None) -> None:
        """Pass on the progress that has not been heard yet."""
        while self._news.poll():
            step = self._news.recv()
            if watcher:
                watcher(*step)

    def alive(self) -> bool:
        """Whether the process is still there, and can take a task."""
        return self._process.is_running() and self._executor.active

    def usage(self) -> tuple[float, float]:
        """The processor seconds used so far, and the megabytes held now."""
        return sum(self._process.cpu_times()[:2]), self._process.memory_info().rss / 2**20

    def lower_priority(self) -> None:
        """Let every other process go first; an ordinary user cannot undo this."""
        with suppress(OSError):
            if sys.platform == "win32":
                self._process.nice(psutil.BELOW_NORMAL_PRIORITY_CLASS)
            else:
                os.setpriority(os.PRIO_PGRP, self._process.pid, 10)

    def kill(self) -> asyncio.Future[None]:
        """End the process and its children now; the result waits for the tidying up."""
        self._executor.shutdown(wait=False)
        kill_family(self._process.pid)
        return asyncio.ensure_future(asyncio.to_thread(self._executor.shutdown))


def _prepare(news: Connection, modules: Sequence[str]) -> None:
    global _news
    _news = news
    if sys.platform != "win32":
        os.setpgid(0, 0)
    for module in modules:
        import_module(module)


def _attempt(task: Callable[[], Result], limits: budget.Limits) -> Result:
    due = monotonic() + _SECONDS_BETWEEN_NEWS

    def tell(doing: str, done: int, total: int | None) -> None:
        nonlocal due
        if monotonic() > due:
            due = monotonic() + _SECONDS_BETWEEN_NEWS
            _news.send((doing, done, total))

    try:
        with budget.limits(**limits._asdict()), budget.watching(tell):
            return task()
    except OddsError:
        raise
    except BaseException as error:  # Even an analysis that calls `exit` must not stop the server.
        traceback.print_exc()
        raise Crashed(
            f"This is a fault in Oddsmith, not in the question ({type(error).__name__}). "
            "The terminal that runs Oddsmith has the details."
        ) from None
