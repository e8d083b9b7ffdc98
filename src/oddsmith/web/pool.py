"""Warm worker processes, shared so that no question can hold up or harm another.

Every task starts on one of a few quick workers. One that outlasts `QUICK_SECONDS` is heavy: its
worker drops to the lowest priority and leaves the quick ones for good, and a fresh one steps in.
When too many tasks are heavy already, it is stopped and waits its turn.
"""

import asyncio
import multiprocessing
import os
from collections.abc import Awaitable, Callable, Sequence
from concurrent.futures import BrokenExecutor
from contextlib import nullcontext, suppress
from typing import Any, Self, TypeVar

import psutil
from pebble import ProcessExpired

from oddsmith import budget
from oddsmith.web.worker import Crashed, Worker

Result = TypeVar("Result")

QUICK_SECONDS = 0.3
QUICK_WORKERS = 3
# One for each 2 GiB of memory, but from 2 to 8.
HEAVY_WORKERS = max(2, min(8, psutil.virtual_memory().total // 2**31))
# The budget refuses from inside with a better message, so the watchdog allows it time to.
SPARE_SECONDS = 2
SPARE_MEGABYTES = 100
_WARM = "oddsmith.web.warm"
_LOST = (ProcessExpired, BrokenExecutor, psutil.Error)


class _NoRoom(Exception):
    """A task turned out to be heavy while every place for one was taken."""


class Pool:
    """Runs picklable tasks under the current limits, in processes that have imported `modules`."""

    def __init__(self, modules: Sequence[str] = ()) -> None:
        self._limits, self._modules = budget.current(), [_WARM, *modules]
        self._idle: asyncio.LifoQueue[Worker] = asyncio.LifoQueue()
        self._heavy = asyncio.Semaphore(HEAVY_WORKERS)
        self._workers: set[Worker] = set()
        self._background: set[asyncio.Future[None]] = set()
        self._open = True

    async def __aenter__(self) -> Self:
        # Without this, a file such as random.py in the user's folder would be imported and run.
        os.environ["PYTHONSAFEPATH"] = "1"
        multiprocessing.set_forkserver_preload([_WARM])
        await asyncio.gather(*(self._add_worker() for _ in range(QUICK_WORKERS)))
        return self

    async def __aexit__(self, *error: object) -> None:
        self._open = False
        await asyncio.gather(*self._background)
        await asyncio.gather(*(worker.kill() for worker in self._workers))

    async def run(
        self, task: Callable[[], Result], watcher: budget.Watcher | None = None
    ) -> Result:
        """The result of `task()`; cancelling this kills the work and any process it started."""
        try:
            with suppress(_NoRoom):
                return await self._attempt(task, watcher, has_place=False)
            if watcher:
                watcher("Waiting for other questions to finish", 0, None)
            async with self._heavy:
                return await self._attempt(task, watcher, has_place=True)
        except _LOST:
            lost = "The process working on this question was stopped from outside. Ask again."
            raise Crashed(lost) from None

    async def _attempt(
        self, task: Callable[[], Result], watcher: budget.Watcher | None, has_place: bool
    ) -> Result:
        while not (worker := await self._idle.get()).alive():
            self._discard(worker, replace=True)
        reply, heavy = worker.start(task, self._limits), False
        try:
            await asyncio.wait([reply], timeout=QUICK_SECONDS)
            if heavy := not reply.done():
                self._later(self._replace())
                if not has_place and self._heavy.locked():
                    raise _NoRoom
                async with nullcontext() if has_place else self._heavy:
                    await self._watch(worker, reply, watcher)
            return reply.result()
        finally:
            unfinished = reply.cancel()
            if unfinished or heavy or not worker.alive():
                self._discard(worker, replace=not heavy)
            else:
                self._idle.put_nowait(worker)

    async def _watch(
        self, worker: Worker, reply: asyncio.Future[Any], watcher: budget.Watcher | None
    ) -> None:
        """Wait for heavy work, and refuse it if it runs past the budget without checking."""
        worker.lower_priority()
        started, _ = worker.usage()
        while not reply.done():
            worker.tell(watcher)
            seconds, megabytes = worker.usage()
            with budget.limits(**self._limits._asdict()):
                if seconds - started > self._limits.seconds + SPARE_SECONDS:
                    budget.refuse("seconds", "This ran out of time")
                if megabytes - worker.resting_megabytes > self._limits.megabytes + SPARE_MEGABYTES:
                    budget.refuse("megabytes", "This ran out of memory")
            await asyncio.wait([reply], timeout=0.05)

    def _discard(self, worker: Worker, replace: bool) -> None:
        self._workers.discard(worker)
        self._later(worker.kill())
        if replace:
            self._later(self._replace())

    def _later(self, work: Awaitable[None]) -> None:
        step = asyncio.ensure_future(work)
        self._background.add(step)
        step.add_done_callback(self._background.discard)

    async def _replace(self) -> None:
        while self._open:
            with suppress(OSError, *_LOST):  # A new worker can be killed too, or find no memory.
                await self._add_worker()
                return
            await asyncio.sleep(1)

    async def _add_worker(self) -> None:
        worker = await asyncio.to_thread(Worker, self._modules)
        self._workers.add(worker)
        self._idle.put_nowait(worker)
