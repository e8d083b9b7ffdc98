"""A strategy laid out for a player to read."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from math import prod
from operator import length_hint
from typing import Any, TypeAlias

from oddsmith.budget import require, tick
from oddsmith.core import Dist
from oddsmith.errors import Misuse
from oddsmith.order import ascending
from oddsmith.report import Cell, Column, Table, percent

Best: TypeAlias = Callable[[Any], Sequence[Any]]  # Empty for a state that has no choice.
Axes: TypeAlias = Mapping[str, Iterable[Any]]


def _either(moves: Sequence[Any]) -> str:
    return " or ".join(map(str, moves))


def shares(mix: Dist[Any]) -> str:
    """A mix of moves in words, the likeliest first."""
    names = sorted(mix.weights, key=mix.weights.__getitem__, reverse=True)
    return ", ".join(f"{n} {percent(mix[n])}" for n in names) if names[1:] else str(names[0])


def _label(value: Any) -> Cell:
    return value if type(value) is int else str(value)


def runs(best: Best, states: Sequence[Any]) -> Table:
    """Each state's best moves; a run of states that differ only in their last part is one row."""
    sizes = {len(state) if isinstance(state, tuple) else 0 for state in states}
    size = sizes.pop() if len(sizes) == 1 else 0
    fields = getattr(states[0], "_fields", None) if size else ["State"]
    lasts: dict[tuple[Any, ...], dict[Any, str]] = defaultdict(dict)
    for state in states:
        tick()
        parts = state if size else (state,)
        lasts[parts[:-1]][parts[-1]] = _either(best(state))
    rows = []
    for rest in ascending(lasts):
        for span, move in _spans(lasts[rest]):
            cells = [*map(_label, rest), span]
            rows.append([*cells, move] if fields else [f"({', '.join(map(str, cells))})", move])
    return Table("Best moves", [*map(Column, fields or ["State"]), Column("Best move")], rows)


def _spans(moves: Mapping[Any, str]) -> list[tuple[str, str]]:
    """The keys in order with their moves, joining whole numbers in a row that share a move."""
    groups: list[list[Any]] = []
    for key in ascending(moves):
        last = groups[-1][-1] if groups else None
        if type(key) is int and type(last) is int and key == last + 1 and moves[key] == moves[last]:
            groups[-1].append(key)
        else:
            groups.append([key])
    return [
        (f"{first} to {others[-1]}" if others else str(first), moves[first])
        for first, *others in groups
    ]


def grid(best: Best, state: Callable[..., Any], axes: Axes) -> Table:
    """The best moves over two axes."""
    down, across = _keys(axes, 2, "grid")
    cells = [
        [_either(best(state(**{down[0]: y, across[0]: x}))) or None for x in across[1]]
        for y in down[1]
    ]
    return Table.grid("Best move", (down[0], map(_label, down[1])), across, cells, "text")


def threshold(best: Best, move: Any, state: Callable[..., Any], axes: Axes) -> Table:
    """Over two axes, the first value on a third at which a move is best."""
    down, across, (name, values) = _keys(axes, 3, "threshold")

    def first(point: dict[str, Any]) -> Cell:
        tick()
        found = (value for value in values if move in best(state(**point, **{name: value})))
        return next(map(_label, found), None)

    cells = [[first({down[0]: y, across[0]: x}) for x in across[1]] for y in down[1]]
    title = f"The first {name} at which {move} is best"
    return Table.grid(title, (down[0], map(_label, down[1])), across, cells, "number", digits=0)


def _keys(axes: Axes, count: int, method: str) -> list[tuple[str, list[Any]]]:
    if len(axes) != count or not all(isinstance(keys, Iterable) for keys in axes.values()):
        raise Misuse(f"{method} takes {count} named ranges, such as mine=range(10).")
    require("states", prod(map(length_hint, axes.values())), "This table")
    return [(name, list(keys)) for name, keys in axes.items()]
