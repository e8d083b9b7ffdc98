"""The shape of a parsed program; `at` is always an offset into its text."""

from collections.abc import Iterator
from typing import NamedTuple, TypeAlias


class Mistake(Exception):
    """A mistake in the program, raised where its text is not at hand."""

    def __init__(self, cause: str, at: int, hint: str = "") -> None:
        self.cause, self.at, self.hint = cause, at, hint


class Variable(NamedTuple):
    name: str
    at: int


class PlainDice(NamedTuple):
    number: int
    sides: int


class Prefixed(NamedTuple):
    symbol: str
    operand: "Expression"


class Chain(NamedTuple):
    """Operators applied from the left: each step is a symbol, its right side and its place."""

    first: "Expression"
    steps: list[tuple[str, "Expression", int]]


class Element(NamedTuple):
    """`first..last:repeats` between the braces of a sequence."""

    first: "Expression"
    last: "Expression | None"
    repeats: "Expression | None"
    at: int


class Braces(NamedTuple):
    elements: list[Element]


class Listed(NamedTuple):
    numbers: tuple[int, ...]


class Call(NamedTuple):
    """The signature is the function's words, with `_` for each argument: `highest _ of _`."""

    signature: str
    arguments: list["Expression"]
    at: int


Expression: TypeAlias = int | PlainDice | Variable | Prefixed | Chain | Braces | Listed | Call


class Assign(NamedTuple):
    name: str
    value: Expression


class Output(NamedTuple):
    value: Expression
    label: list[str | Variable] | None
    at: int


class Result(NamedTuple):
    value: Expression
    at: int


class Setting(NamedTuple):
    name: str
    value: Expression | str
    at: int


class Loop(NamedTuple):
    name: str
    over: Expression
    body: list["Statement"]
    at: int


class Branch(NamedTuple):
    condition: Expression
    body: list["Statement"]
    at: int


class Conditional(NamedTuple):
    branches: list[Branch]
    otherwise: list["Statement"]


class Definition(NamedTuple):
    """`kinds` has a letter for each parameter: `n`, `s`, `d` or `?`."""

    signature: str
    parameters: list[str]
    kinds: str
    body: list["Statement"]
    at: int


Statement: TypeAlias = Assign | Output | Result | Setting | Loop | Conditional | Definition


def unnested(body: list[Statement]) -> Iterator[Statement]:
    """Each statement in order, from within loops and conditions but not from within functions."""
    waiting = body[::-1]
    while waiting:
        statement = waiting.pop()
        if isinstance(statement, Loop):
            waiting += statement.body[::-1]
        elif isinstance(statement, Conditional):
            waiting += statement.otherwise[::-1]
            for branch in statement.branches[::-1]:
                waiting += branch.body[::-1]
        else:
            yield statement


def definitions(program: list[Statement]) -> set[str]:
    """The signatures of all the functions that a program defines."""
    return {each.signature for each in unnested(program) if isinstance(each, Definition)}


def has_loop(body: list[Statement]) -> bool:
    """Whether a block holds a loop, at any depth."""
    for statement in body:
        if isinstance(statement, Loop):
            return True
        if isinstance(statement, Conditional):
            blocks = [statement.otherwise, *[branch.body for branch in statement.branches]]
            if any(map(has_loop, blocks)):
                return True
    return False
