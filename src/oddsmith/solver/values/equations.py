"""Exact answers to the linear equations of one cycle."""

from collections.abc import Iterable, Sequence
from heapq import heapify, heappop, heappush
from math import lcm
from operator import mul
from typing import Any, TypeAlias

from flint import fmpq, fmpq_mat, fmpz_mat

from oddsmith.budget import require, tick

# (total, columns, weights, constant) says: total * x[i] = sum(weight * x[column]) + constant.
Equation: TypeAlias = tuple[int, Sequence[int], Sequence[int], int]

_SHORT = 400  # Unknowns; in a longer cycle, numbers that are never reduced would grow too long.
_FEW_CUTS = 24  # Unknowns that, once known, give all the others one after another.
_CHEAP_CORE = 120  # Unknowns left for one dense matrix.
_CHEAP_WORK = 200_000  # Products of short fractions.


class Costly(Exception):
    """Fractions would be slow here, so floats should be tried."""


def solve_exactly(equations: Sequence[Equation], thrifty: bool) -> tuple[list[int], int]:
    """The unknowns as numerators over one denominator; ZeroDivisionError if play never leaves.

    If `thrifty`, this raises `Costly` sooner than run long.
    """
    if len(equations) <= _SHORT:
        closing = [(i, j) for i, equation in enumerate(equations) for j in equation[1] if j >= i]
        cut = min({i for i, _ in closing}, {j for _, j in closing}, key=len)
        if len(cut) <= _FEW_CUTS:
            return _substitute(equations, cut)
    return _whole(fmpq_mat(len(equations), 1, _eliminate(equations, thrifty)))


def _whole(column: Any) -> tuple[list[int], int]:
    numerators, denominator = column.numer_denom()
    return list(map(int, numerators.entries())), int(denominator)


def _substitute(equations: Sequence[Equation], cut: set[int]) -> tuple[list[int], int]:
    """Solve when each unknown outside a small `cut` depends only on the cut and on earlier ones."""
    rest = [(i, equation) for i, equation in enumerate(equations) if i not in cut]
    numbers = [1] * len(equations)
    number_of = numbers.__getitem__
    for i, (total, columns, _, _) in rest:
        numbers[i] = total * lcm(*map(number_of, columns))
    scale = lcm(*numbers)  # Times this, no division below leaves a remainder.

    def fill(known: Iterable[int], constant_factor: int) -> None:
        for i, value in zip(cut, known, strict=True):
            numbers[i] = value * scale
        for i, (total, columns, weights, constant) in rest:
            weighted = sum(map(mul, weights, map(number_of, columns)))
            numbers[i] = (weighted + constant * constant_factor) // total

    # One pass finds how all depend on the cut: each member of it gets its own field of bits.
    width = scale.bit_length() + max(equation[0] for equation in equations).bit_length() + 8
    shifts, top = range(0, width * len(cut), width), width * len(cut)
    fill((1 << shift for shift in shifts), scale << top)
    matrix, constants = [], []
    for place, i in enumerate(cut):
        total, columns, weights, constant = equations[i]
        fields = sum(map(mul, weights, map(number_of, columns)))
        matrix.append([-((fields >> shift) % (1 << width)) for shift in shifts])
        matrix[-1][place] += total * scale
        constants.append((fields >> top) + constant * scale)
    if len(cut) > 1:
        known, denominator = _whole(fmpz_mat(matrix).solve(fmpz_mat(len(cut), 1, constants)))
    else:
        known, denominator = constants, matrix[0][0] if cut else 1
    if not denominator:
        raise ZeroDivisionError
    fill(known, denominator * scale)
    return numbers, denominator * scale


def _eliminate(equations: Sequence[Equation], thrifty: bool) -> list[Any]:
    """Substitute away the least connected unknowns, and hand the dense rest to FLINT."""
    rows = {
        i: {j: fmpq(weight, total) for j, weight in zip(columns, weights, strict=True)}
        for i, (total, columns, weights, _) in enumerate(equations)
    }
    values = [fmpq(equation[3], equation[0]) for equation in equations]
    users: list[set[int]] = [set() for _ in equations]
    for i, row in rows.items():
        for j in row:
            users[j].add(i)
    queue = [(len(row) * len(users[i]), i) for i, row in rows.items()]
    heapify(queue)
    removed, work = [], 0
    while queue:
        foreseen, i = heappop(queue)
        row = rows[i]
        cost = len(row) * len(users[i])
        if cost > foreseen:
            heappush(queue, (cost, i))
            continue
        if cost > max(len(rows), 64):
            break
        tick()
        work += cost * (1 + values[i].height_bits() // 1024)
        if thrifty and work > _CHEAP_WORK:
            raise Costly
        if i in row:
            leaving = 1 - row.pop(i)
            users[i].remove(i)
            values[i] /= leaving
            for j in row:
                row[j] /= leaving
        for user in users[i]:
            other = rows[user]
            share = other.pop(i)
            values[user] += share * values[i]
            for j, weight in row.items():
                other[j] = other.get(j, 0) + share * weight
        for j in row:
            users[j].remove(i)
            users[j] |= users[i]
        removed.append((i, rows.pop(i)))
    if rows:
        if thrifty and len(rows) > _CHEAP_CORE:
            raise Costly
        _solve_core(rows, values)
    for i, row in reversed(removed):
        tick()
        values[i] += sum(weight * values[j] for j, weight in row.items())
    return values


def _solve_core(rows: dict[int, dict[int, Any]], values: list[Any]) -> None:
    size = len(rows)
    require("outcomes", size * size * 4, "Solving this game's largest cycle in fractions")
    place = {i: position for position, i in enumerate(rows)}
    matrix = fmpq_mat(size, size)
    for i, row in rows.items():
        matrix[place[i], place[i]] = 1
        for j, weight in row.items():
            matrix[place[i], place[j]] -= weight
    answer = matrix.solve(fmpq_mat(size, 1, [values[i] for i in rows]))
    for i, value in zip(rows, answer.entries(), strict=True):
        values[i] = value
