"""Small linear programs, solved exactly by the simplex method."""

from collections.abc import Collection, Hashable, Mapping, Sequence
from fractions import Fraction
from typing import Any, NamedTuple, TypeAlias

from flint import fmpq

from oddsmith.budget import tick
from oddsmith.solver.values.units import to_fmpq, to_fraction

Terms: TypeAlias = Mapping[Any, Fraction | int]  # The factor of each variable in a sum.
Constraint: TypeAlias = tuple[Terms, Fraction | int]
_Row: TypeAlias = dict[int, Any]

_CONSTANT, _SHORTFALL = -1, -2  # Columns that belong to no variable of the program.
_PATIENCE = 30  # Steps without progress before Bland's rule, which is slow but cannot go round.


class Optimum(NamedTuple):
    """The best value, a point that has it, and what raising each constraint's bound is worth."""

    value: Fraction
    point: dict[Any, Fraction]
    at_most_prices: list[Fraction]
    equal_prices: list[Fraction]


def maximise(
    objective: Terms,
    at_most: Sequence[Constraint] = (),
    equal: Sequence[Constraint] = (),
    free: Collection[Hashable] = (),
) -> Optimum:
    """The highest value of a sum whose variables, unless `free`, are at least 0.

    Raises `ArithmeticError` if no point meets the constraints, or no value is highest.

    >>> best = maximise({"x": 1, "y": 1}, at_most=[({"x": 2, "y": 1}, 2), ({"y": 3}, 3)])
    >>> print(best.value, best.point["x"], *best.at_most_prices)
    3/2 1/2 1/2 1/6
    """
    constraints = [*at_most, *equal]
    size = len(constraints)  # Each has a slack variable, and those are numbered first.
    columns: dict[Any, int] = {}

    def row(terms: Terms, sign: int, constant: Fraction | int) -> _Row:
        entries = {columns.setdefault(x, size + len(columns)): sign * a for x, a in terms.items()}
        entries[_CONSTANT] = constant
        return {j: to_fmpq(a) for j, a in entries.items() if a}

    goal = row(objective, 1, 0)
    rows = {i: row(terms, -1, bound) for i, (terms, bound) in enumerate(constraints)}
    unsigned = {columns[name] for name in free if name in columns}
    tableau = _Tableau(rows, goal, unsigned, range(len(at_most), size))
    tableau.reach_constraints()
    tableau.climb(goal)

    def read(entries: _Row, column: int = _CONSTANT) -> Fraction:
        return to_fraction(entries.get(column, 0))

    point = {name: read(rows.get(column, {})) for name, column in columns.items()}
    prices = [-read(goal, slack) for slack in range(size)]
    return Optimum(read(goal), point, prices[: len(at_most)], prices[len(at_most) :])


def pack(matrix: list[list[int]]) -> tuple[fmpq, list[int], list[int]]:
    """The most weight that the columns of a positive matrix can hold, with no row's sum past 1.

    With it come the rows' prices and the columns' weights, in proportion. A small dense table of
    whole numbers makes this ten times as quick as `maximise`, and a game may ask it at every state.
    """
    height, width = len(matrix), len(matrix[0])
    rows = [*([*row, 1] for row in matrix), [-1] * width + [0]]
    # The variable of each column and of each row; every entry is over the divisor.
    across, down, divisor = list(range(width)), list(range(width, width + height)), 1
    idle = False
    while rising := [j for j in range(width) if rows[-1][j] < 0]:
        if height > 8:
            tick()
        # The steepest column is quickest; after an idle step, Bland's rule keeps from going round.
        j, i = min(rising, key=(across if idle else rows[-1]).__getitem__), -1
        for k, row in enumerate(rows):
            if row[j] > 0 and (
                i < 0 or (row[-1] * rows[i][j], down[k]) < (rows[i][-1] * row[j], down[i])
            ):
                i = k
        lead, pivot, idle = rows[i], rows[i][j], not rows[i][-1]
        for k, row in enumerate(rows):
            if k != i:
                factor = row[j]
                row[:] = [
                    (a * pivot - factor * b) // divisor for a, b in zip(row, lead, strict=True)
                ]
                row[j] = -factor
        lead[j], divisor, across[j], down[i] = divisor, pivot, down[i], across[j]
    prices = dict(zip(across, rows[-1], strict=False))
    amounts = {label: row[-1] for label, row in zip(down, rows, strict=False)}
    row_prices = [prices.get(width + i, 0) for i in range(height)]
    weights = [amounts.get(j, 0) for j in range(width)]
    return fmpq(rows[-1][-1], divisor), row_prices, weights


class _Tableau:
    """Some variables and the goals, each written as a sum of the other variables, which are 0."""

    def __init__(self, rows: dict[int, _Row], goal: _Row, free: set[int], zero: range) -> None:
        self.rows, self.goals, self.free, self.zero = rows, [goal], free, zero

    def _movable(self, row: _Row) -> list[int]:
        return [j for j in row if j != _CONSTANT and j not in self.zero]

    def _swap(self, leaving: int, entering: int) -> None:
        """Solve one variable's row for another, and put that in everywhere."""
        tick()
        old = self.rows.pop(leaving)
        scale = -1 / old.pop(entering)
        new = {j: a * scale for j, a in old.items()} | {leaving: -scale}
        for row in (*self.rows.values(), *self.goals):
            if entering in row:
                factor = row.pop(entering)
                for j, a in new.items():
                    if j not in row:
                        row[j] = factor * a
                    elif total := row[j] + factor * a:
                        row[j] = total
                    else:
                        del row[j]
        self.rows[entering] = new

    def reach_constraints(self) -> None:
        """Move to a point that meets every constraint."""
        rows = self.rows
        for slack in self.zero:
            if movable := self._movable(rows[slack]):
                self._swap(slack, max(movable, key=self.free.__contains__))
            elif _CONSTANT in rows[slack]:
                raise ArithmeticError("No point meets the constraints.")
        for column in sorted(self.free - rows.keys()):
            if holding := [i for i, row in rows.items() if column in row and i not in self.free]:
                self._swap(min(holding, key=lambda i: len(rows[i])), column)
        short = [i for i, row in rows.items() if i not in self.free and row.get(_CONSTANT, 0) < 0]
        if not short:
            return
        # Lend one amount to all the variables that are below 0, and then bring it down to nothing.
        for i in short:
            rows[i][_SHORTFALL] = fmpq(1)
        self.goals.append({_SHORTFALL: fmpq(-1)})
        self._swap(min(short, key=lambda i: rows[i][_CONSTANT]), _SHORTFALL)
        self.climb(self.goals[-1])
        if _CONSTANT in self.goals.pop():
            raise ArithmeticError("No point meets the constraints.")
        for row in (*rows.values(), *self.goals):
            row.pop(_SHORTFALL, None)

    def climb(self, goal: _Row) -> None:
        """Raise a goal as far as it goes."""
        idle = 0
        while rising := [j for j in self._movable(goal) if goal[j] > 0 or j in self.free]:
            entering = min(rising) if idle > _PATIENCE else max(rising, key=goal.__getitem__)
            room = [
                (row.get(_CONSTANT, 0) / -row[entering], i)
                for i, row in self.rows.items()
                if entering in row and row[entering] < 0 and i not in self.free
            ]
            if not room:
                raise ArithmeticError("No value is highest.")
            step, leaving = min(room)  # On a tie the shortfall leaves, as its number is lowest.
            idle = 0 if step else idle + 1
            self._swap(leaving, entering)
