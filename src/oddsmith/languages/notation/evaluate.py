"""The distribution of a reading."""

import math
import operator
from collections.abc import Callable
from fractions import Fraction
from functools import reduce
from typing import Any

from oddsmith.budget import tick
from oddsmith.core import Dist, P, as_dist, d
from oddsmith.languages.notation.as_rolled import worth
from oddsmith.languages.notation.extent import either
from oddsmith.languages.notation.meaning import (
    Call,
    Chain,
    DiceTerm,
    Function,
    Joined,
    Meaning,
    Totals,
)
from oddsmith.languages.notation.rolling import Rolling
from oddsmith.numbers import as_count

Roll = Dist[Any]
_HALF = Fraction(1, 2)


def _rounded(roll: Roll) -> Roll:
    whole = all(type(x) is int for x in roll.weights)
    return roll if whole and roll.complete else math.floor(roll + _HALF)


def _signed(roll: Roll, size: Callable[[Any], Any]) -> Roll:
    """Apply a rule to the size of each outcome and keep its sign; the rule leaves 0 as it is."""
    if not P(roll < 0):
        return as_dist(size(roll))
    signed = roll.map(lambda x: size(x) if x >= 0 else -size(-x))
    if signed.complete:
        return signed
    return signed.within(-size(-roll.minimum(0)), size(roll.maximum(0)))


def _remainder(left: Roll, right: Roll) -> Roll:
    sizes = abs(right)
    return _signed(left, lambda x: x % sizes)


_OPERATORS: dict[str, Callable[[Roll, Roll], Roll]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "//": operator.floordiv,
    "%": operator.mod,
    "rem": _remainder,
    "**": operator.pow,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "==": Dist.eq,
    "!=": Dist.ne,
}
_FUNCTIONS: dict[Function, Callable[..., Any]] = {
    Function.NEGATE: operator.neg,
    Function.TRUNCATE: math.trunc,
    Function.ROUND: _rounded,
    Function.ROUND_OUTWARD: lambda x: _signed(x, lambda y: math.floor(y + _HALF)),
    Function.FLOOR: math.floor,
    Function.CEIL: math.ceil,
    Function.ABS: abs,
    Function.MIN: lambda *rolls: reduce(Dist.minimum, rolls),
    Function.MAX: lambda *rolls: reduce(Dist.maximum, rolls),
}


def evaluate(meaning: Meaning) -> Roll:
    """The chance of each result."""
    match meaning:
        case Fraction():
            return as_dist(meaning)
        case DiceTerm():
            counts = _counts(meaning)
            return _with_die(meaning, lambda die: _total(meaning, counts, die))
        case Joined(rolls, modifiers):
            empty = Rolling.start([(as_dist(0), 0)], None)
            return reduce(Rolling.beside, map(_rolled, rolls), empty).total(modifiers)
        case Totals(parts, modifiers):
            return Rolling.start([(evaluate(part), 1) for part in parts], None).total(modifiers)
        case Chain(first, rest):
            result = evaluate(first)
            for sign, operand in rest:
                result = _OPERATORS[sign](result, evaluate(operand))
                tick()
            return result
        case Call(function, arguments):
            return as_dist(_FUNCTIONS[function](*map(evaluate, arguments)))


def _counts(dice: DiceTerm) -> Dist[int]:
    counts = _rounded(evaluate(dice.count))
    as_count(min(counts.weights), "The number of dice")
    return counts


def _with_die(dice: DiceTerm, rule: Callable[[Dist[int]], Any]) -> Roll:
    """What a rule makes of the die, or of each die that it may be when its sides are rolled."""
    if isinstance(dice.faces, tuple):
        return as_dist(rule(Dist(dice.faces)))
    sides = _rounded(evaluate(dice.faces))
    if len(sides.weights) == 1 and sides.complete:
        return as_dist(rule(d(*sides.weights)))
    return sides.map(lambda count: rule(d(count)))


def _total(dice: DiceTerm, counts: Dist[int], die: Dist[int]) -> Roll:
    modifiers = dice.modifiers
    if not all(modifier.is_per_die for modifier in modifiers):
        return counts.map(lambda count: Rolling.start([(die, count)], die).total(modifiers))
    # No die affects another, so work out one and add up copies of it.
    if any(x.as_rolled for x in modifiers) and all(x.action != "count" for x in modifiers):
        one = worth(die, modifiers)
    else:
        if modifiers and modifiers[-1].action == "explode" and not modifiers[-1].once:
            # When dice are only summed, it makes no difference which die an extra roll joins.
            modifiers = (*modifiers[:-1], modifiers[-1]._replace(action="compound"))
        one = Rolling.start([(die, 1)], die).total(modifiers) if modifiers else die
    fixed = len(counts.weights) == 1 and counts.complete
    return counts.outcomes()[0] @ one if fixed else counts @ one


def _rolled(dice: DiceTerm) -> Rolling:
    """The dice of one roll, for a group to pool with others."""
    counts, extents = _counts(dice), []

    def trays(die: Dist[int], count: int) -> Roll:
        rolling = Rolling.start([(die, count)], die).modified(dice.modifiers)
        extents.append(rolling.extent)
        return rolling.trays

    mixed = _with_die(dice, lambda die: counts.map(lambda count: trays(die, count)))
    choice = _with_die(dice, lambda _: counts)
    return Rolling(mixed, None, either(extents, choice))
