"""The Python for each operator and built-in function, given the kinds of its operands.

A number is Python's own and a known sequence is a bare tuple, so most steps need no call at all.
Anything else is one of the values of values.py and dice.py, which overload Python's operators.
Where Python has no operator that fits, the code calls the function that the interpreter calls.
"""

from typing import Any, NamedTuple, NoReturn

from oddsmith.budget import tick
from oddsmith.languages.anydice import constructs, library, values
from oddsmith.languages.anydice.dice import EMPTY
from oddsmith.languages.anydice.interpreter import Unset
from oddsmith.languages.anydice.operators import INFIX, ON_NUMBERS, negation
from oddsmith.languages.anydice.syntax import Variable
from oddsmith.languages.anydice.values import MIRRORED, Rule, Seq, boxed

NUMBER, TUPLE, ANY, UNSET = "n", "s", "?", "-"
_KINDS = {int: NUMBER, bool: NUMBER, Seq: TUPLE, tuple: TUPLE, type(None): UNSET}


def kinds_of(inputs: list[Any]) -> str:
    """A letter for the kind of each value, where None is a variable that is not set."""
    kinds = ""
    for value in inputs:
        kinds += _KINDS.get(type(value), ANY)
    return kinds


class Code(NamedTuple):
    """A Python expression that needs no brackets round it, and the kind of its value."""

    text: str
    kind: str

    def number(self) -> str:
        """The code for a number, or for the sum of a tuple."""
        return f"sum({self.text})" if self.kind == TUPLE else self.text

    def members(self) -> str:
        """The code for a tuple, or for a tuple of one number."""
        return f"({self.text},)" if self.kind == NUMBER else self.text

    def value(self) -> str:
        """The code for the value as the rest of the interpreter holds it."""
        return f"Seq({self.text})" if self.kind == TUPLE else self.text


def prefix(symbol: str, a: Code) -> Code:
    """A sign before a value."""
    if symbol == "+":
        return a
    if symbol == "d":
        return Code(f"roll(1, {a.value()})", ANY)
    if symbol == "#":
        return Code(f"{'len' if a.kind == TUPLE else 'length'}({a.text})", NUMBER)
    if a.kind == ANY:
        return Code(f"(-{a.text})" if symbol == "-" else f"negation({a.text})", ANY)
    return Code(f"({'-' if symbol == '-' else 'not '}{a.number()})", NUMBER)


def infix(symbol: str, a: Code, b: Code, at: int, skippable: bool) -> Code:
    """An operator; `skippable` says that working out `b` can neither fail nor leave a note."""
    plain = ANY not in (a.kind, b.kind)
    if symbol == "d":
        return Code(f"roll({a.value()}, {b.value()})", ANY)
    if symbol == "@":
        return _position(a, b, at)
    if INFIX[symbol] in MIRRORED:
        return _comparison(symbol, a, b)
    x, y = (a.number(), b.number()) if plain else (a.value(), b.value())
    # With a small number written on one side, a product cannot blow up.
    if symbol in "+-" or (symbol == "*" and (x.isdigit() or y.isdigit())):
        text = f"({x} {symbol} {y})"
    elif plain and symbol in "&|" and skippable:
        text = f"(True if {x} {'and' if symbol == '&' else 'or'} {y} else False)"
    else:
        text = f"{(ON_NUMBERS if plain else INFIX)[symbol].__name__}({x}, {y})"
    return Code(text, NUMBER if plain else ANY)


def _comparison(symbol: str, a: Code, b: Code) -> Code:
    python = "==" if symbol == "=" else symbol
    if ANY in (a.kind, b.kind):
        return Code(f"({a.value()} {python} {b.value()})", ANY)
    if a.kind == b.kind:
        return Code(f"({a.text} {python} {b.text})", NUMBER)
    rule = INFIX[symbol]
    if a.kind == NUMBER:
        a, b, rule = b, a, MIRRORED[rule]
    if symbol == "=":
        return Code(f"{a.text}.count({b.text})", NUMBER)
    return Code(f"passing({a.text}, {rule.__name__}, {b.text})", NUMBER)


def _position(a: Code, b: Code, at: int) -> Code:
    if a.kind != ANY and b.kind == TUPLE:
        return Code(f"{'member' if a.kind == NUMBER else 'members'}_at({a.text}, {b.text})", NUMBER)
    look = "select" if a.text.isdigit() else "peek"
    text = f"{look}({a.value()}, {b.value()}, {at}, settings.highest_first)"
    return Code(text, ANY if ANY in (a.kind, b.kind) else NUMBER)


def built_in(signature: str, given: list[Code]) -> Code | None:
    """A built-in function of numbers and tuples, if it is one that needs no dice."""
    if any(code.kind == ANY for code in given):
        return None
    a, b = given[0], given[-1]
    match signature:
        case "count _ in _" if a.kind == NUMBER:
            return _comparison("=", a, b)
        case "count _ in _":
            return Code(f"matches({b.members()}, {a.text})", NUMBER)
        case "_ contains _":
            return Code(f"({b.number()} in {a.members()})", NUMBER)
        case "highest of _ and _":
            return Code(f"max({a.number()}, {b.number()})", NUMBER)
        case "lowest of _ and _":
            return Code(f"min({a.number()}, {b.number()})", NUMBER)
        case "absolute _":
            return Code(f"abs({a.number()})", NUMBER)
        case "reverse _":
            return Code(f"reverse({a.value()}).key", TUPLE)
        case "sort _":
            return Code(f"sort({a.value()}, settings).key", TUPLE)
    return None


def _unset(variable: Variable) -> NoReturn:
    raise Unset(variable)


_CALLED: list[Rule] = [
    *INFIX.values(),
    *ON_NUMBERS.values(),
    *(abs, len, max, min, sum, tick, library.reverse, library.sort),
    *(Seq, boxed, negation, values.matches, values.member_at, values.members_at, values.passing),
    *(constructs.span, constructs.repeated, constructs.joined, constructs.length),
    *(constructs.select, constructs.peek, constructs.truth, constructs.loop, constructs.paced),
    constructs.checked,
]
# All that the generated code may use, besides what belongs to one run.
NAMES: dict[str, Any] = {rule.__name__: rule for rule in _CALLED} | {
    "__builtins__": {},
    "EMPTY": EMPTY,
    "unset": _unset,
}
