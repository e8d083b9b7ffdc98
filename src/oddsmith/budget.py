"""The one work budget: limits on size and time, the choice of exactness, and progress."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import wraps
from time import monotonic
from typing import Literal, NamedTuple, NoReturn, ParamSpec, TypeVar, get_args

from oddsmith import usage
from oddsmith.errors import OddsError, TooLarge
from oddsmith.numbers import Number

Args = ParamSpec("Args")
Result = TypeVar("Result")
Limit = Literal["states", "outcomes", "digits", "nesting", "characters", "seconds", "megabytes"]
Watcher = Callable[[str, int, int | None], None]


class Limits(NamedTuple):
    """How much one question may ask for, and whether its answer must be in fractions."""

    states: float = 3_000_000
    outcomes: float = 2_000_000
    digits: float = 1_000_000
    nesting: float = 200
    characters: float = 1_000_000
    seconds: float = 60
    megabytes: float = 1_500
    exact: bool = False


_limits = ContextVar("limits", default=Limits())  # noqa: B039 (a tuple cannot change)
_watcher: ContextVar[Watcher | None] = ContextVar("watcher", default=None)
_meter: ContextVar["_Meter | None"] = ContextVar("meter", default=None)

_PAUSE = 0.02  # Seconds between readings of a meter, at least.

current = _limits.get


@contextmanager
def limits(**changes: float) -> Iterator[Limits]:
    """Change limits, or insist on fractions with `exact=True`, inside a `with` block.

    >>> with limits(seconds=600, exact=True) as now:
    ...     now.seconds
    600
    """
    for name, value in changes.items():
        if name not in Limits._fields:
            known = ", ".join(get_args(Limit))
            raise OddsError(f"There is no limit called {name!r}. The limits are {known}.")
        if name != "exact" and not (isinstance(value, int | float) and value > 0):
            raise OddsError(f"The {name} limit must be a number above 0, not {value!r}.")
    token = _limits.set(current()._replace(**changes))  # type: ignore[arg-type]
    try:
        yield current()
    finally:
        _limits.reset(token)


def require(limit: Limit, amount: Number, what: str = "This") -> None:
    """Refuse, before it starts, work that is foreseen to need `amount` of a limit."""
    if amount > getattr(current(), limit):
        unit = "levels of nesting" if limit == "nesting" else limit
        refuse(limit, f"{what} needs about {_rough(amount)} {unit}")


def refuse(limit: Limit, reason: str) -> NoReturn:
    """Raise `TooLarge`, naming the limit and how to raise it."""
    allowed = getattr(current(), limit)
    more = math.ceil(allowed * (2 if limit in ("megabytes", "nesting") else 10))
    raise TooLarge(f"{reason}; the {limit} limit is {_rough(allowed)}.", f"{limit}={more}")


def _rough(amount: Number) -> str:
    if amount < 10**15:
        return f"{round(amount):,}" if amount >= 10 else f"{float(amount):.2g}"
    return "infinitely many" if amount == math.inf else f"10^{math.log10(int(amount)):.0f}"


class _Meter:
    """The processor time and memory that one question has used."""

    __slots__ = ("baseline", "due", "pause", "started")

    def __init__(self, started: float | None = None) -> None:
        self.started = started  # If None, the clock starts at the first reading.
        self.due = monotonic() + min(0.25, current().seconds)  # When to read it next.
        self.baseline: int | None = None  # The memory in use at the first reading.
        self.pause = _PAUSE

    def read(self) -> bool:
        """Refuse if the question is out of time or memory; else True."""
        now = usage.seconds()
        if self.started is None:
            self.started = now
        if now - self.started > current().seconds:
            refuse("seconds", "This ran out of time")
        resident = usage.memory()
        if self.baseline is None:
            self.baseline = resident
        else:  # A browser counts its memory block by block, so a large heap is read less often.
            self.pause = max(_PAUSE, 20 * (usage.seconds() - now))
        if resident - self.baseline > current().megabytes * 2**20:
            refuse("megabytes", "This ran out of memory")
        self.due = monotonic() + self.pause
        return True


def metered(work: Callable[Args, Result]) -> Callable[Args, Result]:
    """Make each call one question, whose time and memory `tick` checks; inner calls share it."""

    @wraps(work)
    def run(*args: Args.args, **kwargs: Args.kwargs) -> Result:
        if _meter.get() is not None:
            return work(*args, **kwargs)
        token = _meter.set(_Meter(usage.seconds()))
        try:
            return work(*args, **kwargs)
        finally:
            _meter.reset(token)

    return run


def tick() -> None:
    """Refuse if the running question is out of time or memory; cheap enough for outer loops."""
    meter = _meter.get()
    if meter is not None and monotonic() > meter.due:
        meter.read()


def watch() -> _Meter:
    """The running question's meter, or a new one, for a loop round a rule that may be slow.

    Before each call the loop tests `monotonic() < meter.due or meter.read()`, which costs less
    than calling `tick`.
    """
    return _meter.get() or _Meter()


def progress(task: str, done: int, total: int | None = None) -> None:
    """Tell whoever is watching how far a long task has come, and `tick`."""
    tick()
    if watcher := _watcher.get():
        watcher(task, done, total)


@contextmanager
def watching(watcher: Watcher) -> Iterator[None]:
    """Send `progress` to `watcher(task, done, total)` inside a `with` block."""
    token = _watcher.set(watcher)
    try:
        yield
    finally:
        _watcher.reset(token)
