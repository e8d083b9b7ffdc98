"""From an expression to a parse tree, with a dialect's own spelling of modifiers."""

import re
from collections.abc import Iterator
from functools import cache
from typing import Any, cast

from lark import Lark, Token, Tree, UnexpectedToken
from lark.lexer import Lexer

from oddsmith.budget import require
from oddsmith.errors import SourceError
from oddsmith.languages.notation.dialects import Dialect
from oddsmith.languages.notation.text import Text

_TOKEN = re.compile(
    r"(?P<NUMBER>\d+(?:\.\d+)?|\.\d+)|(?P<FUNCTION>(?:floor|ceil|round|abs|min|max)(?=\())|(?P<D>d)"
    r"|(?P<POWER>\*\*|\^)|(?P<TIMES>//|[*/%]|x(?=[\d.]+(?:$|[-+*/),}])))"
    r"|(?P<SIGN>[+-])|(?P<COMPARE>[<>=!]=|[<>=])"
    r"|(?P<OPEN>\()|(?P<_CLOSE>\))|(?P<BRACE>\{)|(?P<_UNBRACE>\})|(?P<_COMMA>,)",
    re.ASCII,
)
_FACES = re.compile(r"(?P<FACES>%|f(?:\.[12])?|\{[^{}]*+\}?)")
_KEEP = re.compile("k|d[hl]")


def _tokens(text: Text, dialect: Dialect) -> Iterator[Token]:
    packed, at, last = text.packed, 0, ""
    rolled = False  # Whether a modifier may come next.
    brackets: list[bool] = []  # For each open bracket, whether a modifier may follow it.
    stacked = 0  # Signs and powers in a row, which nest as brackets do.
    while at < len(packed):
        after_roll = rolled
        if rolled and packed[at] not in "+-*/)" and (found := dialect.modifier_at(packed, at)):
            token = Token("MODIFIER", packed[at : found[1]], at)
            token.value = found[0]
        elif match := (last == "D" and _FACES.match(packed, at)) or _TOKEN.match(packed, at):
            token = Token(str(match.lastgroup), match[0], at)
            rolled = last == "D" and token.type in ("NUMBER", "FACES")
            if token.type in ("OPEN", "BRACE"):
                brackets.append(last == "D" or token.type == "BRACE" or dialect.is_avrae_alone)
                require("nesting", len(brackets), "This expression")
            elif token.type in ("_CLOSE", "_UNBRACE") and brackets:
                rolled = brackets.pop() or bool(_KEEP.match(packed, at + 1))
        else:
            raise text.mistake(f"{packed[at]!r} has no meaning here.", at, text.hint())
        if token.type == "COMPARE" and "comparisons" not in dialect.features:
            raise _no_comparison(text, dialect, token, after_roll)
        if token.type == "POWER" or token.type == last == "SIGN":
            stacked += 1
            require("nesting", stacked, "This expression")
        elif token.type in ("SIGN", "TIMES", "_COMMA") and last != "POWER":
            stacked = 0
        at, last = at + len(token), token.type
        yield token


def _no_comparison(text: Text, dialect: Dialect, sign: Token, after_roll: bool) -> SourceError:
    """Straight after a roll, a comparison may have been meant for each die and not the total."""
    cause = f"The {dialect.name} dialect has no comparison of totals."
    hint = "Choose another dialect, or none."
    if after_roll and dialect.inclusive and sign in ("<=", ">="):
        cause = f"The {dialect.name} dialect has no {sign}."
        hint = f"Write {sign[0]}, which includes the number. To test a total, name no dialect."
    elif after_roll and dialect.name == "foundry":
        hint = "Count successes as in 5d10cs>=8. To test a total, name no dialect."
    return text.mistake(cause, sign.start_pos or 0, hint)


class _Given(Lexer):
    """Hands Lark tokens that were already made."""

    def __init__(self, _: object) -> None:
        pass

    def lex(self, tokens: Any) -> Iterator[Token]:  # type: ignore[override]
        yield from tokens


@cache
def _parser() -> Lark:
    return Lark.open("grammar.lark", rel_to=__file__, parser="lalr", lexer=_Given)


def tree(text: Text, dialect: Dialect) -> Tree[Token] | Token:
    """The parse tree of an expression in one dialect."""
    try:
        return _parser().parse(cast(Any, tuple(_tokens(text, dialect))))
    except UnexpectedToken as error:
        token = error.token
        at = len(text.packed) if token.type == "$END" else token.start_pos
        if "FACES" in error.expected:
            raise text.mistake(
                "A die needs a number of sides.", at, text.hint("Write it as d6.")
            ) from None
        if token.type != "$END":
            cause = f"{token[:20]!r} cannot come here."
        elif "NUMBER" in error.expected:
            cause = "A number or a roll is missing."
        else:
            cause = "A bracket is not closed."
        raise text.mistake(cause, at, text.hint()) from None
