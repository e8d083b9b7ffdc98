"""A number is an int, a sequence is a tuple, and dice are a `Pool`."""

import operator
from collections import Counter
from dataclasses import dataclass
from fractions import Fraction
from itertools import product
from math import prod

from tests.anydice.twin.parser import Mistake


class TooBig(Exception):
    """The program is more than can be listed one roll at a time."""


def small(size, most=5000):
    if size > most:
        raise TooBig
    return size


@dataclass
class Pool:
    """`count` dice, each with the chances in `faces`; `name` is what a label shows."""

    faces: dict
    count: int = 1
    name: str = "d{?}"


EMPTY = Pool({})
# AnyDice counts `d2d{}` as one die, though it has no faces, and never takes it for 0.
FACELESS = Pool({})


def is_empty(value):
    return isinstance(value, Pool) and not value.faces and value is not FACELESS


def mix(weighted):
    """The chances of (outcome, weight) pairs, scaled to add up to 1, lowest outcome first."""
    weights = Counter()
    for outcome, weight in weighted:
        weights[outcome] += weight
    whole = Fraction(weights.total())
    small(whole.denominator.bit_length())
    return {outcome: weights[outcome] / whole for outcome in sorted(weights)}


def combine(rule, left, right):
    small(len(left) * len(right))
    return mix((rule(x, y), p * q) for x, p in left.items() for y, q in right.items())


def number(value):
    return sum(value) if isinstance(value, tuple) else value


def totals(value):
    """The chance of each sum."""
    if not isinstance(value, Pool):
        return {number(value): Fraction(1)}
    chances = value.faces
    for _ in range(small(value.count, 100) - 1):
        chances = combine(operator.add, chances, value.faces)
    return chances


def rolls(pool, highest_first):
    """The chance of each sorted roll, in the order in which a function meets them."""
    small(len(pool.faces) ** small(pool.count, 100))
    chances = mix(
        (tuple(sorted(roll, reverse=highest_first)), prod(pool.faces[face] for face in roll))
        for roll in product(pool.faces, repeat=pool.count)
    )
    return dict(reversed(chances.items())) if highest_first and pool.count > 1 else chances


def members(value):
    if isinstance(value, Pool):
        return tuple(totals(value))
    return value if isinstance(value, tuple) else (value,)


def faces(value):
    """The chances of a value that is used as one die."""
    return mix((x, 1) for x in value) if isinstance(value, tuple) else totals(value)


def power(x, y):
    small(abs(y) * abs(x).bit_length(), 500)
    return -(2**63) if x == 0 and y < 0 else int(Fraction(x) ** y)


COMPARISONS = {
    "=": operator.eq, "!=": operator.ne, "<": operator.lt,
    "<=": operator.le, ">": operator.gt, ">=": operator.ge,
}  # fmt: skip
RULES = {
    **COMPARISONS,
    "+": operator.add, "-": operator.sub, "*": operator.mul, "^": power,
    "/": lambda x, y: Fraction(x, y) if y else 0,
    "&": lambda x, y: x != 0 and y != 0,
    "|": lambda x, y: x != 0 or y != 0,
}  # fmt: skip


def arithmetic(symbol, left, right):
    def rule(x, y):
        result = int(RULES[symbol](x, y))
        small(result.bit_length(), 500)
        return result

    if symbol in "+-|" and is_empty(left) != is_empty(right):
        left, right = (0, right) if is_empty(left) else (left, 0)
    if isinstance(left, Pool) or isinstance(right, Pool):
        return Pool(combine(rule, totals(left), totals(right)))
    if symbol not in COMPARISONS:
        return rule(number(left), number(right))
    if isinstance(left, tuple) and isinstance(right, tuple):
        return rule(left, right)
    return sum(rule(x, y) for x in members(left) for y in members(right))


def negated(value):
    if isinstance(value, Pool):
        return Pool(mix((-x, p) for x, p in value.faces.items()), value.count)
    return -number(value)


def dice(count, sides):
    count = number(count)
    if isinstance(count, Pool):
        every = [(totals(dice(n, sides)), p) for n, p in totals(count).items()]
        mixed = mix((x, p * q) for chances, p in every for x, q in chances.items())
        return Pool(mixed) if mixed else FACELESS
    if count < 0:  # Only a count of 1 keeps a pool, so -1 gives one die of its total.
        return negated(dice(-count, Pool(faces(sides)) if isinstance(sides, Pool) else sides))
    name = "d{?}"
    if isinstance(sides, int):
        name = f"{'' if count == 1 else count}d{sides}"
        small(abs(sides))
        sides = tuple(range(1, sides + 1) if sides > 0 else range(sides, 0)) or (0,)
    if isinstance(sides, Pool) and count == 1:
        return sides
    if not faces(sides):
        return EMPTY
    return Pool(faces(sides), count, name) if count else Pool({0: Fraction(1)})


def unary(symbol, value):
    match symbol, value:
        case "+", _:
            return value
        case "-", _:
            return negated(value)
        case "d", _:
            return dice(1, value)
        case "!", _:
            return arithmetic("=", number(value), 0)
        case "#", Pool():
            return 0 if is_empty(value) else value.count
        case "#", _:
            return len(value if isinstance(value, tuple) else str(abs(value)))


def at(positions, value, highest_first):
    def picked(row):
        return sum(row[n - 1] for n in members(positions) if 1 <= n <= len(row))

    if isinstance(positions, Pool):
        raise Mistake("position")
    if value is FACELESS and 1 not in members(positions):
        return Pool({0: 1})
    if isinstance(value, Pool):
        return Pool(mix((picked(roll), p) for roll, p in rolls(value, highest_first).items()))
    if isinstance(value, tuple):
        return picked(value)
    digits = [int(digit) for digit in str(abs(value))]
    return picked(digits if highest_first else digits[::-1]) * (-1 if value < 0 else 1)
