"""The operators of AnyDice for any two values."""

import operator

from oddsmith.languages.anydice import integers
from oddsmith.languages.anydice.dice import DiceValue, combine_dice
from oddsmith.languages.anydice.values import Operand, Rule, number_of


def for_values(rule: Rule) -> Rule:
    """A rule for two numbers as one for any values, where a sequence counts as its total."""

    def operate(a: Operand, b: Operand) -> object:
        if isinstance(a, int) and isinstance(b, int):
            return rule(a, b)
        if isinstance(a, DiceValue) or isinstance(b, DiceValue):
            return combine_dice(rule, a, b)
        return rule(number_of(a), number_of(b))

    operate.__name__ = f"{rule.__name__}_of_values"
    return operate


def negation(value: Operand) -> Operand:
    """`!value`."""
    return value == 0 if isinstance(value, int | DiceValue) else not value.total()


ON_NUMBERS: dict[str, Rule] = {
    "*": integers.product,
    "/": integers.quotient,
    "^": integers.raised,
    "&": integers.all_true,
    "|": integers.any_true,
}
# For the rest, values overload Python's own operators.
INFIX: dict[str, Rule] = {symbol: for_values(rule) for symbol, rule in ON_NUMBERS.items()} | {
    "+": operator.add,
    "-": operator.sub,
    "=": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
