"""Two sides that fire at once, each with dice that depend on all that it has left.

The two sides' hits are independent, so all the states of one size of the first side move on in one
product of matrices. The sweep only adds, multiplies and divides floats that are not negative. A
result that has passed through k roundings is therefore within a factor (1 + 2^-53)^k of the truth.
"""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import cache
from math import comb
from typing import Any, TypeAlias

from oddsmith import budget

# For each size of a side from 0 up, the number of its dice that hit with each chance.
Line: TypeAlias = Sequence[Mapping[Fraction, int]]
# What each size of each first line is worth, and each size of the second.
Worth: TypeAlias = tuple[Sequence[Sequence[int]], Sequence[int]]
# Added to chances above 0, so that no product of three underflows and 0 always means impossible.
_LIFT = 2.0**-300


class Firefight:
    """Fights of each line in `firsts` against `second`, in which a hit takes 1 from a side's size.

    `ends[line]` maps each possible pair of final sizes to its chance, as a float. A fight ends when
    a side is gone or neither can hit. Given `worth`, whole numbers from 0 whose sum scores an end,
    the first side also stops after any round if that raises its mean score. `error` bounds the sum
    of the errors of one line's chances, under the stops that were chosen. No other stops would
    raise the mean score by more than `error` times the highest score.

    >>> line = [{}, {Fraction(1, 2): 1}]
    >>> round(Firefight([line], line).ends[0][1, 0], 9)
    0.333333333
    """

    def __init__(self, firsts: Sequence[Line], second: Line, worth: Worth | None = None) -> None:
        import numpy as np

        lines, rows, columns = len(firsts), max(map(len, firsts)), len(second)
        budget.require("seconds", lines * (rows * columns) ** 2 / 1e10, "This fight")
        budget.require("megabytes", lines * max(rows, columns) ** 2 / 1e4, "This fight")
        self._first = np.stack([_hits(line, rows, columns) for line in firsts])
        self._second = _hits(second, columns, rows)
        # The chance that a round changes anything, found with no subtraction.
        self._moves = self._first[:, :, 1:].sum(2)[:, :, None] + (
            self._first[:, :, :1] * self._second[:, 1:].sum(1)
        )
        self._stops = self._moves == 0
        self._moves[self._stops] = 1
        self._stops[:, 0, :] = self._stops[:, :, 0] = True
        if worth:
            self._choose_stops(worth)
        self.ends: list[dict[tuple[int, int], float]] = [
            {(a, b): p for a, row in enumerate(table) for b, p in enumerate(row) if p}
            for table in self._sweep([len(line) - 1 for line in firsts]).tolist()
        ]
        dice = sum(
            max(sum(fire.values()) + 2 * len(fire) for line in side for fire in line)
            for side in (firsts, [second])
        )
        # A step reads each side's hits twice, each behind at most 2 roundings a die, and its sums
        # have at most rows + 2 * columns terms. A fight has under rows + columns steps. Counting
        # 2^-52 a rounding covers the higher powers and _LIFT, and the first 2 covers the stops.
        self.error = 2 * (rows + columns) * (4 * dice + rows + 2 * columns + 12) * 2.0**-52

    def _round(self, size: int) -> tuple[Any, Any]:
        """Where a round leads: the first side by the second's size, and the second by line."""
        import numpy as np

        columns = len(self._second)
        taken = self._second[:, size::-1].copy()
        taken[:, 0] = self._second[:, size:].sum(1)
        fire = self._first[:, size]
        padded = np.concatenate([fire[:, columns - 1 :: -1], np.zeros_like(fire[:, 1:])], axis=1)
        dealt = np.lib.stride_tricks.sliding_window_view(padded, columns, axis=1)[:, ::-1].copy()
        dealt[:, :, 0] = fire[:, ::-1].cumsum(1)[:, ::-1]
        return taken, dealt

    def _choose_stops(self, worth: Worth) -> None:
        """Settle the mean score of each state, from the smallest up."""
        import numpy as np

        value = np.zeros(self._stops.shape) + np.array(worth[1], float)
        for table, own in zip(value, worth[0], strict=True):
            table[: len(own)] += np.array(own, float)[:, None]
        for size in range(1, value.shape[1]):
            budget.progress("Finding when to stop", size, value.shape[1])
            taken, dealt = self._round(size)
            hurt = (_product(dealt, value[:, :size].transpose(0, 2, 1)) * taken[:, :size]).sum(2)
            row, stops = value[:, size], self._stops[:, size]
            for other in range(1, value.shape[2]):
                unhurt = taken[other, size] * (dealt[:, other, :other] * row[:, :other]).sum(1)
                onward = (hurt[:, other] + unhurt) / self._moves[:, size, other]
                stops[:, other] |= onward < row[:, other]
                row[:, other] = np.where(stops[:, other], row[:, other], onward)

    def _sweep(self, starts: Sequence[int]) -> Any:
        """The chance to end in each state, found from the largest down."""
        import numpy as np

        reached = np.zeros(self._stops.shape)
        rounds_here = ~self._stops / self._moves
        for size in range(max(starts), -1, -1):
            budget.progress("Fighting", max(starts) - size, max(starts))
            taken, dealt = self._round(size)
            for line in (line for line, start in enumerate(starts) if start == size):
                # The first round is fought even from a state at which the side would stop.
                reached[line, : size + 1] = np.outer(taken[-1], dealt[line, -1])
            row = reached[:, size]
            unhurt = (rounds_here[:, size] * taken[:, size])[:, :, None] * dealt
            for other in range(reached.shape[2] - 1, 0, -1):
                row[:, :other] += _lifted(row[:, other, None]) * unhurt[:, other, :other]
            rounds = _lifted(row) * rounds_here[:, size]
            reached[:, :size] += _product(taken[:, :size].T * rounds[:, None, :], dealt)
        return reached * self._stops


def _product(left: Any, right: Any) -> Any:
    """`left @ right` for each line, a few rows at a time.

    NumPy shares a larger product among threads, which wait long for each other on a busy machine.
    """
    import numpy as np

    rows = max(2, 2**18 // right[0].size)
    starts = range(0, max(1, left.shape[1]), rows)
    return np.concatenate([left[:, start : start + rows] @ right for start in starts], axis=1)


def _hits(line: Line, sizes: int, counts: int) -> Any:
    """[size, hits]: the chance of each number of hits, where the last is that many or more."""
    import numpy as np

    table = np.zeros((sizes, counts))
    binomial = cache(_binomial)
    for size in range(sizes):
        budget.tick()
        hits = np.ones(1)
        for chance, dice in line[size].items() if 0 < size < len(line) else ():
            hits = _lifted(np.convolve(hits, binomial(dice, chance.numerator, chance.denominator)))
        table[size, : len(hits)] = hits[:counts]
        table[size, -1] += hits[counts:].sum()
    return table


def _binomial(dice: int, faces: int, sides: int) -> list[float]:
    """The chance of each number of hits, rounded once."""
    ways = (comb(dice, k) * faces**k * (sides - faces) ** (dice - k) for k in range(dice + 1))
    total = sides**dice
    return [max(count / total, _LIFT) if count else 0.0 for count in ways]


def _lifted(chances: Any) -> Any:
    return chances + (chances > 0) * _LIFT
