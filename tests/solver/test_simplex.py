"""Exact linear programs, against their own certificates and against SciPy."""

import random

import pytest
from scipy.optimize import linprog

from oddsmith.solver.mixes.simplex import maximise


@pytest.mark.parametrize("seed", range(4))
def test_an_optimum_is_certified_by_its_prices_and_a_refusal_is_true(seed):
    rng, solved = random.Random(seed), 0
    for _ in range(100):
        names = range(rng.randint(1, 5))
        goal, *sums = [{x: rng.randint(-2, 3) for x in names} for _ in range(rng.randint(3, 7))]
        rows = [(terms, rng.randint(-1, 3)) for terms in sums]
        split = len(rows) - rng.randint(0, 2)
        free = [x for x in names if rng.random() < 0.3]
        try:
            best = maximise(goal, rows[:split], rows[split:], free)
        except ArithmeticError:
            signed = rows + [({x: -a for x, a in row.items()}, -b) for row, b in rows[split:]]
            assert not linprog(
                [-a for a in goal.values()],
                [list(row.values()) for row, _ in signed],
                [bound for _, bound in signed],
                bounds=[(None if x in free else 0, None) for x in names],
            ).success
            continue
        solved += 1
        priced = list(zip(rows, best.at_most_prices + best.equal_prices, strict=True))
        for i, ((row, bound), price) in enumerate(priced):
            slack = bound - sum(a * best.point[x] for x, a in row.items())
            assert (slack >= 0 and price >= 0) if i < split else slack == 0
        for x in names:
            excess = sum(row[x] * price for (row, _), price in priced) - goal[x]
            assert excess == 0 if x in free else (excess >= 0 and best.point[x] >= 0)
        assert best.value == sum(a * best.point[x] for x, a in goal.items())
        assert best.value == sum(bound * price for (_, bound), price in priced)
    assert solved > 15
