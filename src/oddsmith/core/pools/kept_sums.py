"""The sum of unbroken ranks of a sorted roll, by conditioning on where the cuts fall.

`faces` run from the end that is kept, and `steps` are their scores, as integers from 0.
"""

import math
from collections.abc import Sequence
from itertools import accumulate
from operator import add, floordiv, mul
from typing import Any

from flint import fmpz_poly

from oddsmith.budget import require, tick
from oddsmith.core.dist.weights import binomial_terms, power
from oddsmith.core.pools.handfuls import RolledDice, choices
from oddsmith.core.pools.packing import Packing


def first_ranks(
    dice: RolledDice, kept: int, faces: Sequence[Any], steps: Sequence[int]
) -> list[int] | fmpz_poly:
    """The ways for the first `kept` dice to reach each total from 0."""
    if len(dice.groups) > 1:
        nested = faces is dice.faces and len(dice.nests) == 1
        return _of_nested(dice, kept, steps) if nested else _of_mixed(dice, kept, faces, steps)
    ((die, count),) = dice.groups
    fair = die.total == len(faces) and steps == list(range(len(faces)))[::-1]
    weights = [die.weights[face] for face in faces]
    if (count - kept + 1) * (100 if fair else 12) < kept:
        return _of_nearly_all(count, kept, weights, steps)
    return _of_fair(count, kept, len(faces)) if fair else _of_alike(count, kept, weights, steps)


def middle_ranks(dice: RolledDice, first: int, kept: int, steps: Sequence[int]) -> list[int]:
    """The ways for `kept` like dice, from rank `first`, to reach each total from 0."""
    ((die, count),) = dice.groups
    packing = Packing(dice.total, kept * max(steps) + 1, 2 * kept)
    packing.foresee(len(steps) * kept * (kept + 8) / 2)
    one: Any = packing.one
    # begun[m - 1] holds the totals once m kept dice are down, as if the others showed this face
    # too. Dice that land on it then move no total, and dropped dice are never followed.
    downs = range(first + 1, first + kept)
    picks = [ways for _, ways in choices(count, first + 1, first + kept - 1)]
    result, begun = 0 * one, [0 * one] * len(downs)
    before, after, last = 0, die.total, 0
    for face, step in zip(dice.faces, steps, strict=True):
        weight, shift = die.weights[face], step * packing.bits
        after, rise, level = after - weight, shift - last, one << kept * shift
        for m, totals in enumerate(begun, 1):
            begun[m - 1] = totals << (kept - m) * rise if rise > 0 else totals >> (m - kept) * rise
        ending = _fillings(count, first + kept, weight, after)
        result += level * sum(ways * before**j for j, ways in enumerate(ending[: first + 1]))
        result += sum(map(mul, begun, map(floordiv, ending[first + 1 :], picks)))
        if after:
            starting = _fillings(count, count - first, weight, before)
            following, ways = [], [1] * len(downs)  # From each earlier number down to this one.
            for index, down in enumerate(downs):
                free = count - down + 1
                ways[:index] = [
                    w * (free * weight) // (index - i) for i, w in enumerate(ways[:index])
                ]
                moved = sum(map(mul, begun, ways[: index + 1]))
                following.append(moved + level * starting[count - down])
                tick()
            begun = following
        before, last = before + weight, shift
    return packing.unpack(result)


def _of_alike(count: int, kept: int, weights: Sequence[int], steps: Sequence[int]) -> fmpz_poly:
    """For each last kept face: j < kept dice come before it, and it fills the other places."""
    result = before = fmpz_poly()
    after, low = sum(weights), steps[0]
    for weight, step in zip(weights, steps, strict=True):
        after, low = after - weight, min(low, step)
        ways, earlier = _fillings(count, kept, weight, after), before.right_shift(low)
        if low == step:
            term = fmpz_poly(ways)(earlier)
        else:
            term = fmpz_poly()
            for j in reversed(range(kept)):
                term = term * earlier + fmpz_poly([ways[j]]).left_shift((kept - j) * (step - low))
        result += term.left_shift(kept * low)
        before += fmpz_poly([weight]).left_shift(step)
        tick()
    return result


def _fillings(count: int, kept: int, weight: int, after: int) -> list[int]:
    """For each j < kept: the ways to pick j earlier dice and land the others, with enough on this
    face that only dropped dice come after it."""
    dropped = count - kept
    # g(n), the ways for n dice to land on this face or after it, at most d = dropped after it,
    # obeys g(n + 1) = (weight + after) g(n) - C(n, d) after^(d + 1) weight^(n - d).
    g, excess = (weight + after) ** dropped, after ** (dropped + 1)
    picks, ways = math.comb(count, kept), []
    for n in range(dropped + 1, count + 1):
        g = (weight + after) * g - excess
        excess = excess * (n * weight) // (n - dropped)
        picks = picks * (count - n + 1) // n
        ways.append(picks * g)
    return ways[::-1]


def _of_fair(count: int, kept: int, sides: int) -> list[int]:
    # With r faces above the last kept one, j earlier dice add (x (1 - x^r) / (1 - x))^j. The
    # numerators have j + 1 terms, and the division is one running sum shared by every face.
    length = kept * (sides - 1) + 1
    require("seconds", kept * (length + kept * sides) * (4e-8 + count * 1e-10))
    fillings = [_fillings(count, kept, 1, below) for below in range(sides)]
    ways = [0] * length
    for j in reversed(range(1, kept)):
        signs = [-term if i % 2 else term for i, term in choices(j, 0, j)]
        for below in range(sides - 1):
            above, filling = sides - 1 - below, fillings[below][j]
            at = slice(kept * below + j, kept * below + j + j * above + 1, above)
            ways[at] = map(add, ways[at], map(filling.__mul__, signs))
        ways = list(accumulate(ways))
        tick()
    for below in range(sides):
        ways[kept * below] += fillings[below][0]
    return ways


def _of_nearly_all(
    count: int, kept: int, weights: Sequence[int], steps: Sequence[int]
) -> fmpz_poly:
    # The first dropped face is f when fewer than `dropped` dice come after f, but not fewer after
    # the face before it. The total is then that of the other dice, less the copies of f dropped.
    dropped, top, after = count - kept, max(steps), sum(weights)
    result = before = fmpz_poly()
    ahead = [result] * dropped  # The totals when i dice come after the last face, from the most i.
    for weight, step in zip(weights, steps, strict=True):
        before, after = before + fmpz_poly([weight]).left_shift(step), after - weight
        through, totals = [], power(before, kept)
        for ways in reversed(binomial_terms(count, after, 1, dropped - 1)):
            totals *= before
            through.append(totals * ways)
            tick()
        for copies, (now, then) in enumerate(zip(through, ahead, strict=True), 1):
            result += (now - then).left_shift(dropped * top - copies * step)
        ahead = through
    return result.right_shift(dropped * top)


def _of_nested(dice: RolledDice, kept: int, steps: Sequence[int]) -> list[int]:
    # Each kind joins the others at its highest face, so all that matters is how many are down.
    # begun[j] holds the totals with j dice down, each less the lowest step so far.
    packing = Packing(dice.total, kept * max(steps) + 1, 2 * kept)
    packing.foresee(len(steps) * kept * (kept + 8) / 2)
    one: Any = packing.one
    (nest,), groups = dice.nests, dice.groups
    widest = groups[next(iter(nest))][0]
    result, begun = 0 * one, [one] + [0] * (kept - 1)
    rolling, waiting, here, low = 0, dice.total, widest.total, steps[0]
    for index, (face, step) in enumerate(zip(dice.faces, steps, strict=True)):
        for die, count in [groups[kind] for kind, top in nest.items() if top == index]:
            rolling, waiting = rolling + count, waiting // die.total**count
        fall, low = max(0, low - step) * packing.bits, min(low, step)
        weight, above = widest.weights[face], (step - low) * packing.bits
        below, ended, following = here - weight, 0, [0] * kept
        powers = [below ** (rolling - down) for down in range(min(kept, rolling + 1))]
        for down, earlier in enumerate(begun):
            if not earlier:
                continue
            totals = earlier << down * fall
            terms = binomial_terms(rolling - down, weight, 1, kept - down - 1)
            ending = here ** (rolling - down) - sum(map(mul, terms, powers[down:]))
            ended += totals * ending << (kept - down) * above
            for count, ways in enumerate(terms if below else ()):
                moved = totals * ways
                following[down + count] += moved << count * above if above else moved
            tick()
        result += ended * waiting << kept * low * packing.bits
        begun, here = following, below
    return packing.unpack(result)


def _of_mixed(dice: RolledDice, kept: int, faces: Sequence[Any], steps: Sequence[int]) -> list[int]:
    # ahead[j] sums the scores of exactly j dice that come before some point. Fewer than `kept`
    # come before the last kept face, but not fewer than `kept` before the face that follows it.
    packing = Packing(dice.total, kept * max(steps) + 1, 2 * kept)
    one: Any = packing.one
    result, shifts = 0 * one, [step * packing.bits for step in steps]
    before, after = [result] * len(dice.groups), [die.total for die, _ in dice.groups]
    ahead = [dice.total] + [0] * (kept - 1)
    for face, shift in zip(faces, shifts, strict=True):
        kinds: dict[tuple[Any, int], int] = {}
        for kind, (die, count) in enumerate(dice.groups):
            if weight := die.weights.get(face):
                before[kind] += weight * one << shift
                after[kind] -= weight
            kinds[before[kind], after[kind]] = kinds.get((before[kind], after[kind]), 0) + count
        through = [one] + [0] * (kept - 1)
        for (earlier, later), count in kinds.items():
            through = _with_kind(through, earlier, later, count)
        for j in range(kept):
            result += ahead[j] - through[j] << (kept - j) * shift
        ahead = through
    return packing.unpack(result)


def _with_kind(ahead: list[Any], before: Any, after: int, count: int) -> list[Any]:
    """Multiply a series in y by (after + y * before)^count, keeping its length."""
    if not before:
        ways = after**count
        return [term * ways for term in ahead]
    product: list[Any] = [0] * len(ahead)
    # A factor at a time multiplies long by short, which is far cheaper than long by long.
    for taken, ways in enumerate(binomial_terms(count, 1, after, len(ahead) - 1)):
        if taken:
            ahead = [term * before for term in ahead[:-1]]
        for j, term in enumerate(ahead, taken):
            product[j] += term * ways
        tick()
    return product
