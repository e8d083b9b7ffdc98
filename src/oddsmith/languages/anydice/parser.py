"""From a program's text to its statements, by recursive descent.

Most programs are a few lines that take less time to run than a table-driven parser takes to read
them, so this one is written by hand. Each method's docstring is its rule of the grammar.
"""

import re
from decimal import Decimal
from typing import NoReturn

from oddsmith.budget import current, require
from oddsmith.languages.anydice import syntax
from oddsmith.languages.anydice.nesting import SHALLOW, descend
from oddsmith.languages.anydice.syntax import Chain, Expression, Mistake, Prefixed, Statement
from oddsmith.languages.anydice.tokens import END, NAME_LETTERS, WORD_LETTERS, scan

_LOOSEST_FIRST = ["& |", "= != < <= > >=", "+ -", "* /", "^", "@", "d"]
_BINDING = {symbol: rank for rank, row in enumerate(_LOOSEST_FIRST, 1) for symbol in row.split()}
_SIGNS = frozenset("+-!#d")
_INTEGER = re.compile(r"-?\d+")
_PLACEHOLDER = re.compile(r"\[([A-Z][A-Z_]*)\]")


def parse(source: str) -> list[Statement]:
    """The statements of a program.

    >>> parse("X: 1 + 2")
    [Assign(name='X', value=Chain(first=1, steps=[('+', 2, 5)]))]
    """
    statements = _Parser(source).statements(END)
    _check_places(statements, in_function=False)
    return statements


class _Parser:
    """Reads `texts` from `place` on; each starts at the same place's offset in `starts`."""

    def __init__(self, source: str) -> None:
        self.source = source
        self.texts, self.starts = scan(source)
        self.place = self.brackets = 0
        self.shallow = min(SHALLOW, current().nesting)

    def _fail(self, wanted: str) -> NoReturn:
        from oddsmith.languages.anydice.syntax_hints import explain

        raise explain(self.source, self.starts[self.place], wanted)

    def _skip(self, text: str) -> bool:
        found = self.texts[self.place] == text
        self.place += found
        return found

    def _expect(self, text: str, wanted: str = "") -> None:
        if self.texts[self.place] != text:
            self._fail(wanted)
        self.place += 1

    def _open(self) -> None:
        self.brackets += 1
        if self.brackets >= self.shallow:
            descend(self.brackets, "This program has brackets")

    def _at_text(self) -> bool:
        text = self.texts[self.place]
        return text[0] == '"' and text != '"'

    def _text(self) -> str:
        if not self._at_text():
            self._fail("")
        self.place += 1
        return self.texts[self.place - 1][1:-1]

    def statements(self, closer: str) -> list[Statement]:
        """statement... closer"""
        body = []
        while self.texts[self.place] != closer:
            body.append(self._statement())
        self.place += 1
        return body

    def _block(self) -> list[Statement]:
        """{ statement... }"""
        self._expect("{")
        self._open()
        body = self.statements("}")
        self.brackets -= 1
        for statement in body[:-1]:
            if type(statement) is syntax.Result:
                hint = "Move it below the rest, or end its block here with a }."
                raise Mistake("`result:` must be the last thing in its block.", statement.at, hint)
        return body

    def _statement(self) -> Statement:
        """NAME: value | result: value | output value [named TEXT] | loop NAME over value block
        | set TEXT to (TEXT | value) | if conditional | function definition
        """
        word, at = self.texts[self.place], self.starts[self.place]
        self.place += 1
        if word == "output":
            value = self._expression()
            if not self._skip("named"):
                return syntax.Output(value, None, at)
            return syntax.Output(value, _label(self.starts[self.place], self._text()), at)
        if word[0] in NAME_LETTERS or word == "result":
            self._expect(":", "colon")
            value = self._expression()
            return syntax.Result(value, at) if word == "result" else syntax.Assign(word, value)
        if word == "if":
            return self._conditional(at)
        if word == "function":
            return self._definition(at)
        if word == "loop":
            if (name := self.texts[self.place])[0] not in NAME_LETTERS:
                self._fail("")
            self.place += 1
            self._expect("over")
            at = self.starts[self.place - 1]
            return syntax.Loop(name, self._expression(), self._block(), at)
        if word == "set":
            at, name = self.starts[self.place], self._text()
            self._expect("to")
            return syntax.Setting(name, self._text() if self._at_text() else self._expression(), at)
        self.place -= 1
        return self._fail("statement")

    def _conditional(self, at: int) -> Statement:
        """value block [else if value block]... [else block]"""
        branches = [syntax.Branch(self._expression(), self._block(), at)]
        while self._skip("else"):
            at = self.starts[self.place]
            if not self._skip("if"):
                return syntax.Conditional(branches, self._block())
            branches.append(syntax.Branch(self._expression(), self._block(), at))
        return syntax.Conditional(branches, [])

    def _definition(self, at: int) -> Statement:
        """: (word | NAME [:kind])... block"""
        self._expect(":", "colon")
        words, names, kinds = [], [], ""
        while (text := self.texts[self.place]) != "{":
            if text[0] in WORD_LETTERS:
                words.append(text)
                self.place += 1
            elif text[0] in NAME_LETTERS:
                words.append("_")
                names.append(text)
                self.place += 1
                kinds += self._kind() if self._skip(":") else "?"
            else:
                self._fail("heading")
        body = self._block()
        _check_places(body, in_function=True)
        return syntax.Definition(" ".join(words), names, kinds, body, at)

    def _kind(self) -> str:
        """n | s | d | ?, which a word may follow with no space between."""
        text = self.texts[self.place]
        if text[0] not in "nsd?":
            self._fail("kind")
        self.texts[self.place] = text[1:]
        self.place += len(text) == 1
        return text[0]

    def _expression(self, loosest: int = 1, after_d: bool = False) -> Expression:
        """operand [operator operand]..., while the operators bind at least this tightly."""
        first, texts = self._operand(after_d), self.texts
        if _BINDING.get(texts[self.place], 0) < loosest:
            return first
        steps = []
        while (binding := _BINDING.get(symbol := texts[self.place], 0)) >= loosest:
            at = self.starts[self.place]
            self.place += 1
            steps.append((symbol, self._expression(binding + 1, symbol == "d"), at))
        return Chain(first, steps)

    def _operand(self, after_sign: bool) -> Expression:
        """NAME | number | dice | sign... operand | ( value ) | [ call | { sequence"""
        place = self.place
        text = self.texts[place]
        self.place = place + 1
        if text[0] in NAME_LETTERS:
            return syntax.Variable(text, self.starts[place])
        if text[0].isdecimal():
            if "d" not in text:
                return int(text) if len(text) < 600 else _long_number(text)
            count, sides = text.split("d")
            if not after_sign:
                return syntax.PlainDice(int(count), int(sides))
            # A sign takes only the first number, as in `(#2)d6`, and the rest is read again.
            self.place = place - 1
            self.texts[place - 1 : place + 1] = "d", sides
            return int(count)
        if text in _SIGNS:
            return self._signed(text)
        if text[0] == "{" and text != "{":
            return syntax.Listed(tuple(map(int, _INTEGER.findall(text))))
        if text not in ("(", "[", "{"):
            self.place = place
            self._fail("value")
        self._open()
        if text == "(":
            inside = self._expression()
            self._expect(")")
        else:
            inside = self._call() if text == "[" else self._sequence()
        self.brackets -= 1
        return inside

    def _signed(self, first: str) -> Expression:
        signs = [first]
        while self.texts[self.place] in _SIGNS:
            signs.append(self.texts[self.place])
            self.place += 1
        node, levels = self._operand(after_sign=True), 0
        for sign in signs[::-1]:
            if sign in "-d" and isinstance(node, int):
                node = -node if sign == "-" else syntax.PlainDice(1, node)
            else:
                node, levels = Prefixed(sign, node), levels + 1
        if levels > SHALLOW:
            descend(levels, "This program has signs")
        return node

    def _call(self) -> Expression:
        """(word | value)... ]"""
        at, words, arguments = self.starts[self.place - 1], [], []
        while (text := self.texts[self.place]) != "]":
            if text[0] in WORD_LETTERS and text != "d":
                words.append(text)
                self.place += 1
            else:
                words.append("_")
                arguments.append(self._expression())
        self.place += 1
        return syntax.Call(" ".join(words), arguments, at)

    def _sequence(self) -> Expression:
        """[element [, element]...] }, where an element is value [.. value] [: value]"""
        elements: list[syntax.Element] = []
        while not self._skip("}"):
            if elements:
                self._expect(",")
            first, last = self._expression(), None
            text, at = self.texts[self.place], self.starts[self.place]
            if text[0] == "." and text != ".":
                self.place += 1
                last = self._expression()
            repeats = self._expression() if self._skip(":") else None
            elements.append(syntax.Element(first, last, repeats, at))
        return syntax.Braces(elements)


def _long_number(digits: str) -> int:
    require("digits", len(digits), "A number in this program")
    require("seconds", len(digits) ** 2 * 1e-10, "A number in this program")
    return int(Decimal(digits))  # `int` refuses text of thousands of digits.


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


def _label(at: int, text: str) -> list[str | syntax.Variable]:
    if "[" not in text:
        return [text]
    pieces = _PLACEHOLDER.split(text)
    for place in range(1, len(pieces), 2):
        at += len(pieces[place - 1]) + 2
        pieces[place] = syntax.Variable(name := pieces[place], at)
        at += len(name)
    return pieces
