"""Asking one question over many inputs, and finding the least input that gives a yes."""

import math
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from contextvars import Context
from functools import partial
from itertools import product
from typing import TYPE_CHECKING, Any, Literal, TypeVar

from oddsmith import budget
from oddsmith.core.dist.dist import Dist, P
from oddsmith.core.dist.outcomes import as_rule, listed, native
from oddsmith.errors import Misuse, OddsError
from oddsmith.numbers import Figure, as_count
from oddsmith.order import are_labels, ascending
from oddsmith.report import Cell, Column, Table

if TYPE_CHECKING:
    from concurrent.futures import Executor

Item = TypeVar("Item")
Result = TypeVar("Result")


def run_all(
    work: Callable[[Item], Result],
    items: Iterable[Item],
    executor: "Executor | None" = None,
    task: str = "Working",
) -> list[Result]:
    """Apply `work` to each item, in order, with progress and under the caller's limits.

    >>> run_all(abs, [-1, -2])
    [1, 2]
    """
    items = list(items)
    results: list[Result] = []
    if executor is None:
        for item in items:
            results.append(budget.metered(work)(item))
            budget.progress(task, len(results), len(items))
        return results
    size = min(100, 1 + len(items) // (32 * (os.cpu_count() or 1)))
    batches = [items[start : start + size] for start in range(0, len(items), size)]
    futures = [executor.submit(_run_batch, work, batch, budget.current()) for batch in batches]
    try:
        budget.progress(task, 0, len(items))
        for future in futures:
            results += future.result()
            budget.progress(task, len(results), len(items))
    finally:
        for future in futures:
            future.cancel()
    return results


def _run_batch(
    work: Callable[[Item], Result], batch: Sequence[Item], limits: budget.Limits
) -> list[Result]:
    def run() -> list[Result]:
        with budget.limits(**limits._asdict()):
            return [budget.metered(work)(item) for item in batch]

    return Context().run(run)  # A forked worker must not inherit its parent's clock or watcher.


def _call(question: Callable[..., Any], names: Sequence[str], values: Sequence[Any]) -> Any:
    return question(**dict(zip(names, values, strict=True)))


def sweep(
    question: Callable[..., Any], /, *, executor: "Executor | None" = None, **axes: Iterable[Any]
) -> Table:
    """A table of a function's answer for every combination of its named inputs.

    An answer is a number, an event (shown as its chance), or a dict of those. One answer over
    two inputs makes a grid.

    >>> sweep(lambda dice, need: dice @ d(6) >= need, dice=[1, 2], need=[6, 12]).rows
    [[1, Fraction(1, 6), Fraction(0, 1)], [2, Fraction(13, 18), Fraction(1, 36)]]
    """
    as_rule(question)
    for name, values in axes.items():
        if isinstance(values, str) or not isinstance(values, Iterable):
            raise Misuse(f"Give {name} a list or a range of values, such as {name}=[{values!r}].")
    _check_inputs(question, axes)
    keys = {name: list(map(native, listed(values, "This sweep"))) for name, values in axes.items()}
    budget.require("outcomes", math.prod(map(len, keys.values())), "This sweep")
    if not (keys and all(keys.values())):
        raise OddsError("A sweep needs values to try, such as attack=range(1, 9).")
    points = product(*keys.values())
    answers = run_all(partial(_call, question, list(keys)), points, executor, "Sweeping")
    title = getattr(question, "__name__", "<lambda>").replace("<lambda>", "Answer")
    return _table(title, keys, answers)


def _table(title: str, keys: Mapping[str, list[Any]], answers: list[Any]) -> Table:
    """A row for each combination of inputs, or a grid for one answer over two inputs."""
    named = [answer if isinstance(answer, Mapping) else {title: answer} for answer in answers]
    first = {name: x for answer in named[::-1] for name, x in answer.items() if x is not None}
    names = list(dict.fromkeys(name for answer in named for name in answer))
    names = names if are_labels(names) else ascending(names)
    columns = [Column(str(name), _kind(first.get(name)), 4) for name in names]
    cells = [[_cell(answer.get(name)) for name in names] for answer in named]
    if len(keys) == 2 and len(columns) == 1:
        down, across = ((name, list(map(_label, values))) for name, values in keys.items())
        flat, width = [row[0] for row in cells], len(across[1])
        grid = [flat[start : start + width] for start in range(0, len(flat), width)]
        digits = 4 if columns[0].kind == "number" else None
        return Table.grid(title, down, across, grid, columns[0].kind, digits=digits)
    points = product(*keys.values())
    rows = [[*map(_label, point), *row] for point, row in zip(points, cells, strict=True)]
    return Table(title, [*map(Column, keys), *columns], rows)


def _check_inputs(question: Callable[..., Any], axes: Mapping[str, Any]) -> None:
    from inspect import signature

    try:
        with suppress(ValueError):  # Some built-in functions have no signature.
            signature(question).bind(**axes)
    except TypeError as error:
        raise Misuse(f"Name the inputs as the function does: {error}.") from None


def _kind(answer: Any) -> Literal["text", "number", "chance"]:
    if isinstance(answer, Dist):
        return "chance"
    return "number" if hasattr(answer, "__float__") else "text"


def _label(value: Any) -> Cell:
    if isinstance(value, Figure):
        return value
    return native(value) if value is None or hasattr(value, "__float__") else str(value)


def _cell(answer: Any) -> Cell:
    if not isinstance(answer, Dist):
        return _label(answer)
    if answer.weights.keys() <= {False, True}:
        return P(answer)
    raise Misuse("A cell holds one number. Return an event (dist >= 5) or dist.mean().")


@budget.metered
def least(
    condition: Callable[[int], object],
    start: int = 0,
    stop: int | None = None,
    *,
    stays_true: bool = False,
) -> int:
    """The least n from `start` to `stop` for which a condition holds.

    Each n is tried in turn. If the condition `stays_true` once it holds, a few tries are enough.

    >>> least(lambda dice: P(dice @ d(6) >= 20) >= 0.9)
    8
    """
    as_rule(condition)
    low = high = start = as_count(start, "The start", least=None)
    stop = start + 10**18 if stop is None else as_count(stop, "The stop", least=None)
    while low <= stop:
        if condition(high):
            while low < high:  # Not `bisect`, which stops at 64 bits.
                middle = (low + high) // 2
                low, high = (low, middle) if condition(middle) else (middle + 1, high)
            return high
        budget.tick()
        if not stays_true and high - start > budget.current().states:
            budget.refuse("states", f"The condition holds for no number up to {high:,}")
        low, high = high + 1, min(stop, high + 1 + (high - start if stays_true else 0))
    raise OddsError(f"The condition holds for no number from {start:,} to {stop:,}.")
