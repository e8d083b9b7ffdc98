"""Rolls whose outcomes are tuples: named rolls seen together, and each place of one alone."""

import math
import operator
from collections import namedtuple
from collections.abc import Callable, Iterable, Mapping
from functools import cache
from itertools import islice, product, repeat, starmap
from time import monotonic
from typing import Any

from oddsmith.budget import watch
from oddsmith.core.dist.mixing import restricted, thinned_tail
from oddsmith.core.dist.table import Table, settled
from oddsmith.core.dist.tails import UNKNOWN, Span
from oddsmith.core.dist.weights import Weights, foresee
from oddsmith.errors import Misuse, OddsError


def record_type(names: Iterable[str]) -> Callable[..., tuple[Any, ...]]:
    """The named tuple whose fields are these names."""
    return _record_type(tuple(names))


@cache
def _record_type(names: tuple[str, ...]) -> Callable[..., tuple[Any, ...]]:
    if not names:
        raise Misuse("Name each part, as in joint(red=d6, blue=d6).")
    try:
        record = namedtuple("Roll", names)  # type: ignore[misc]
    except ValueError as error:
        raise Misuse(f"{error}.") from None
    # The class is made here and has no module to be found in, so it pickles by its names.
    setattr(record, "__reduce__", lambda roll: (_record, (names, tuple(roll))))  # noqa: B010
    return record


def _record(names: tuple[str, ...], values: tuple[Any, ...]) -> Any:
    return _record_type(names)(*values)


def together(parts: Mapping[str, Table]) -> Table:
    """Independent rolls as one roll of named tuples."""
    record: Any = record_type(parts)
    tables, meter = list(parts.values()), watch()
    total = math.prod(table.total for table in tables)
    foresee(math.prod(len(table.weights) for table in tables), total.bit_length())
    rolls = map(tuple.__new__, repeat(record), product(*(table.weights for table in tables)))
    ways = [1]
    for table in tables:
        ways = list(starmap(operator.mul, product(ways, table.weights.values())))
    pairs = zip(rolls, ways, strict=True)
    weights: Weights = {}
    while len(weights) < len(ways) and (monotonic() < meter.due or meter.read()):
        weights.update(islice(pairs, 10_000))
    cut = any(table.tail for table in tables)
    tail = Span(places=tuple([table.span() for table in tables])) if cut else None
    return settled(weights, total, sum(table.error for table in tables), tail)


def index_of(table: Table, place: int | str) -> int:
    """The position of a place that is given by its position or its name."""
    if not all(issubclass(kind, tuple) for kind in {*map(type, table.weights)}):
        raise Misuse("Only tuples have places. To name several rolls, write joint(a=..., b=...).")
    width, names = min(map(len, table.weights)), getattr(next(iter(table.weights)), "_fields", ())
    if place in names:
        return names.index(place)
    if isinstance(place, int) and 0 <= (place if place >= 0 else -place - 1) < width:
        return place
    known = ", ".join(names) or f"numbered 0 to {width - 1}"
    raise OddsError(f"No part is called {place!r}. The parts are {known}.")


def marginal(table: Table, index: int) -> Table:
    """One place alone."""
    tail = table.tail and (table.tail.places[index] if table.tail.places else UNKNOWN)
    weights: Weights = {}
    for roll, weight in table.weights.items():
        place = roll[index]
        weights[place] = weights.get(place, 0) + weight
    return settled(weights, table.total, table.error, tail)


def conditional(table: Table, index: int, known: int) -> dict[Any, Table]:
    """One place alone, for each listed value of another."""
    groups: dict[Any, Weights] = {}
    meter, tail = watch(), thinned_tail(table)
    for roll, weight in table.weights.items():
        if monotonic() < meter.due or meter.read():
            groups.setdefault(roll[known], {})[roll] = weight
    return {
        value: marginal(restricted(table, group, tail), index)
        for value, group in groups.items()
        if monotonic() < meter.due or meter.read()
    }
