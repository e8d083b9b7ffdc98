"""Which sums are possible at all, as stretches of neighbouring integers."""

from collections.abc import Collection, Iterable
from typing import TypeAlias

from oddsmith.budget import tick

Stretches: TypeAlias = list[range]

_MOST_PAIRS = 50_000


class _Scattered(Exception):
    """There are too many gaps for stretches to be a short way of listing the sums."""


def sums_of(counts: Collection[int], faces: Collection[int]) -> Stretches | None:
    """Every sum of one of these numbers of these faces; None if they leave too many gaps.

    >>> sums_of([2, 3], [0, 1, 10])
    [range(0, 4), range(10, 13), range(20, 22), range(30, 31)]
    """
    die = _stretches(faces)
    die_or_none = _merged([*die, range(1)])
    found, least, done = [], [range(1)], 0
    try:
        for numbers in _stretches(counts):
            tick()
            least, done = _added(least, _times(die, numbers.start - done)), numbers.start
            found += _added(least, _times(die_or_none, len(numbers) - 1))
    except _Scattered:
        return None
    return _merged(found)


def _stretches(numbers: Collection[int]) -> Stretches:
    low, high = min(numbers), max(numbers)
    if high - low < len(numbers):
        return [range(low, high + 1)]
    return _merged(range(x, x + 1) for x in numbers)


def _merged(stretches: Iterable[range]) -> Stretches:
    merged: Stretches = []
    for stretch in sorted(stretches, key=lambda stretch: stretch.start):
        if not merged or merged[-1].stop < stretch.start:
            merged.append(stretch)
        elif merged[-1].stop < stretch.stop:
            merged[-1] = range(merged[-1].start, stretch.stop)
    return merged


def _added(left: Stretches, right: Stretches) -> Stretches:
    if len(left) * len(right) > _MOST_PAIRS:
        raise _Scattered
    return _merged(range(a.start + b.start, a.stop + b.stop - 1) for a in left for b in right)


def _times(die: Stretches, count: int) -> Stretches:
    if not count:
        return [range(1)]
    half = _times(die, count // 2)
    return _added(half, _added(half, die) if count % 2 else half)
