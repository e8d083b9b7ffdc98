"""From tokens to statements, by the grammar in grammar.lark."""

import re
from collections.abc import Iterator
from decimal import Decimal
from functools import cache
from pathlib import Path
from typing import Any

from lark import Lark, Token, Transformer, UnexpectedToken
from lark.lexer import Lexer

from oddsmith.budget import require
from oddsmith.languages.anydice import syntax
from oddsmith.languages.anydice.nesting import SHALLOW, descend
from oddsmith.languages.anydice.syntax import Chain, Expression, Mistake, Prefixed, Statement
from oddsmith.languages.anydice.tokens import tokenize

_LOOSEST_FIRST = ["& |", "= != < <= > >=", "+ -", "* /", "^", "@", "d"]
_BINDING = {symbol: rank for rank, row in enumerate(_LOOSEST_FIRST) for symbol in row.split()}
_INTEGER = re.compile(r"-?\d+")
_PLACEHOLDER = re.compile(r"\[([A-Z][A-Z_]*)\]")

Parts = list[Any]


def parse(source: str) -> list[Statement]:
    """The statements of a program.

    >>> parse("X: 1 + 2")
    [Assign(name='X', value=Chain(first=1, steps=[('+', 2, 5)]))]
    """
    try:
        return _parser().parse(source)  # type: ignore[return-value]
    except UnexpectedToken as error:
        from oddsmith.languages.anydice.syntax_hints import explain

        raise explain(source, error.token, set(error.expected)) from None


@cache
def _parser() -> Lark:
    grammar = Path(__file__).with_name("grammar.lark").read_text(encoding="utf-8")
    return Lark(grammar, parser="lalr", lexer=_Tokens, transformer=_Build())


class _Tokens(Lexer):
    def __init__(self, _: object) -> None: ...

    def lex(self, source: str) -> Iterator[Token]:  # type: ignore[override]
        return tokenize(source)


class _Build(Transformer[Token, Any]):
    """Builds the node of each rule as the parser completes it."""

    def start(self, statements: Parts) -> Parts:
        _check_places(statements, in_function=False)
        return statements

    def block(self, statements: Parts) -> Parts:
        for statement in statements[:-1]:
            if isinstance(statement, syntax.Result):
                hint = "Move it below the rest, or end its block here with a }."
                raise Mistake("`result:` must be the last thing in its block.", statement.at, hint)
        return statements

    def begin(self, parts: Parts) -> Parts:
        return parts

    def assign(self, parts: Parts) -> Statement:
        return syntax.Assign(parts[0].value, parts[1])

    def output(self, parts: Parts) -> Statement:
        keyword, value, text = parts
        return syntax.Output(value, text and _label(text), keyword.start_pos)

    def result(self, parts: Parts) -> Statement:
        return syntax.Result(parts[1], parts[0].start_pos)

    def setting(self, parts: Parts) -> Statement:
        _, name, value = parts
        value = value[1:-1] if isinstance(value, Token) else value
        return syntax.Setting(name[1:-1], value, name.start_pos)

    def loop(self, parts: Parts) -> Statement:
        name, keyword, over, body = parts
        return syntax.Loop(name.value, over, body, keyword.start_pos)

    def function(self, parts: Parts) -> Statement:
        keyword, *heading, body = parts
        _check_places(body, in_function=True)
        parameters = [part for part in heading if not isinstance(part, Token)]
        kinds: dict[str, str] = {}
        for place, (name, kind) in enumerate(parameters):
            # Where two share a name the first holds, so the other gets one that nothing can read.
            kinds[str(place) if name in kinds else name] = kind
        names, letters = list(kinds), "".join(kinds.values())
        return syntax.Definition(_signature(heading), names, letters, body, keyword.start_pos)

    def parameter(self, parts: Parts) -> tuple[str, str]:
        return parts[0].value, parts[1] or "?"

    def conditional(self, parts: Parts) -> Statement:
        return syntax.Conditional(parts[:-1], parts[-1] or [])

    def branch(self, parts: Parts) -> syntax.Branch:
        return syntax.Branch(parts[1], parts[2], parts[0].start_pos)

    def extend(self, parts: Parts) -> Parts:
        run: Parts = parts[0]
        run += parts[1:]
        return run

    def grouped(self, parts: Parts) -> Expression:
        run = parts[0]
        run.reverse()
        return _group(run, 0)

    def enclosed(self, parts: Parts) -> Any:
        return parts[0]

    def number(self, parts: Parts) -> int:
        digits = parts[0]
        if len(digits) < 600:
            return int(digits)
        require("digits", len(digits), "A number in this program")
        require("seconds", len(digits) ** 2 * 1e-10, "A number in this program")
        return int(Decimal(digits.value))  # `int` refuses text of thousands of digits.

    def dice(self, parts: Parts) -> Expression:
        number, sides = parts[0].split("d")
        return syntax.PlainDice(int(number), int(sides))

    def listed(self, parts: Parts) -> Expression:
        return syntax.Listed(tuple(map(int, _INTEGER.findall(parts[0]))))

    def variable(self, parts: Parts) -> Expression:
        return syntax.Variable(parts[0].value, parts[0].start_pos)

    def prefixed(self, parts: Parts) -> Expression:
        symbol, operand = parts
        if symbol.value == "-" and isinstance(operand, int):
            return -operand
        levels, inner = 1, operand
        while isinstance(inner, Prefixed):
            levels, inner = levels + 1, inner.operand
        if levels > SHALLOW:
            descend(levels, "This program has signs")
        if symbol.value == "d" and isinstance(operand, int):
            return syntax.PlainDice(1, operand)
        return Prefixed(symbol.value, operand)

    def sequence(self, elements: Parts) -> Expression:
        return syntax.Braces(elements)

    def element(self, parts: Parts) -> syntax.Element:
        first, dots, last, colon, repeats = parts
        mark = dots or colon
        return syntax.Element(first, last, repeats, mark.start_pos if mark else 0)

    def call(self, parts: Parts) -> Expression:
        bracket, *words = parts
        arguments = [part for part in words if not isinstance(part, Token)]
        return syntax.Call(_signature(words), arguments, bracket.start_pos)


def _group(run: Parts, loosest: int) -> Expression:
    """Take operands and operators off the end of `run`, while they bind at least this tightly."""
    first: Expression = run.pop()
    steps = []
    while run and (binding := _BINDING[run[-1].value]) >= loosest:
        operator = run.pop()
        steps.append((operator.value, _group(run, binding + 1), operator.start_pos))
    return Chain(first, steps) if steps else first


def _check_places(body: list[Statement], in_function: bool) -> None:
    """Only a function gives a result, and it does nothing but work that out."""
    for statement in syntax.unnested(body):
        match statement:
            case syntax.Result(at=at) if not in_function:
                hint = "To show a value, write `output` in place of `result:`."
                raise Mistake("`result:` belongs inside a function.", at, hint)
            case syntax.Output(at=at) if in_function:
                hint = "Write `result:` here, then `output [your function]` after the closing }."
                raise Mistake("A function cannot `output`.", at, hint)
            case syntax.Setting(at=at) | syntax.Definition(at=at) if in_function:
                hint = "Move this above the function, or add a missing } before it."
                raise Mistake("A function cannot hold a setting or another function.", at, hint)


def _signature(parts: Parts) -> str:
    return " ".join([part if isinstance(part, Token) else "_" for part in parts])


def _label(text: Any) -> list[str | syntax.Variable]:
    pieces: list[Any] = _PLACEHOLDER.split(text[1:-1])
    at = text.start_pos
    for place in range(1, len(pieces), 2):
        at += len(pieces[place - 1]) + 2
        pieces[place] = syntax.Variable(name := pieces[place], at)
        at += len(name)
    return pieces
