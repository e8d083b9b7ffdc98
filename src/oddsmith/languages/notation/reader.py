"""What a parse tree means in one dialect, or why that dialect rejects it."""

import re
from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from typing import Any, NamedTuple

from lark import Token

from oddsmith.errors import SourceError
from oddsmith.languages.notation.dialects import Dialect
from oddsmith.languages.notation.doubts import TOTAL_HINT, doubts_about
from oddsmith.languages.notation.meaning import (
    Call,
    Chain,
    DiceTerm,
    Function,
    Joined,
    Meaning,
    Totals,
    is_comparison,
)
from oddsmith.languages.notation.modifiers import SCORING, Modifier
from oddsmith.languages.notation.syntax import tree
from oddsmith.languages.notation.text import Text

_ON_GROUPS = ("keep", "drop", "margin", "highlight", *SCORING)


class DialectReading(NamedTuple):
    """An expression as one dialect reads it, and any signs that something else was meant."""

    meaning: Meaning
    doubts: list[SourceError]


def read(text: Text, dialect: Dialect) -> DialectReading:
    """Read an expression in one dialect."""
    reader = _Reader(text, dialect)
    meaning = reader.meaning(tree(text, dialect))
    fractional = "." in text.packed or "/" in text.packed.replace("//", "")
    if dialect.is_avrae_alone and fractional and not is_comparison(meaning):
        meaning = Call(Function.TRUNCATE, (meaning,))
    return DialectReading(meaning, reader.doubts)


class _Reader:
    """`meaning` hands each node of the tree to the method named after its rule in the grammar."""

    def __init__(self, text: Text, dialect: Dialect) -> None:
        self.text, self.dialect = text, dialect
        self.doubts: list[SourceError] = []

    def mistake(self, cause: str, token: Token, hint: str = "") -> SourceError:
        return self.text.mistake(cause, token.start_pos or 0, hint)

    def needs(self, feature: str, token: Token, what: str) -> None:
        if feature not in self.dialect.features:
            hint = "Choose another dialect, or none."
            raise self.mistake(f"The {self.dialect.name} dialect has no {what}.", token, hint)

    def meaning(self, node: Any) -> Meaning:
        if isinstance(node, Token):
            return Fraction(str(node) if "." in node else int(node))
        found: Meaning = getattr(self, node.data)(*node.children)
        return found

    def bracket(self, _: Token, inner: Any) -> Meaning:
        return self.meaning(inner)

    def signed(self, sign: Token, operand: Any) -> Meaning:
        inner = self.meaning(operand)
        if sign == "+":
            return inner
        return -inner if isinstance(inner, Fraction) else Call(Function.NEGATE, (inner,))

    def chain(self, first: Any, *rest: Any) -> Meaning:
        if rest[0].type == "COMPARE" and len(rest) > 2:
            raise self.mistake("Only one comparison can be made at a time.", rest[2])
        links = zip(map(self.operator, rest[::2]), map(self.meaning, rest[1::2]), strict=True)
        return Chain(self.meaning(first), tuple(links))

    def operator(self, token: Token) -> str:
        if token.type == "COMPARE":
            if token == "=" and not self.dialect.borrowed:
                raise self.mistake("Totals are compared with ==.", token)
        elif token not in ("+", "-", "*", "x", "/"):
            self.needs(str(token), token, f"{token} operator")
        if token == "%" and self.dialect.name == "rpg-dice-roller":
            if self.text.packed.startswith(("%-", "%+"), token.start_pos):
                cause = "Before a sign, rpg-dice-roller takes % for a percentage."
                raise self.mistake(cause, token, "For a remainder, write %(0-3).")
        elif token == "%" and self.dialect.name != "avrae":
            return "rem"  # JavaScript's remainder takes the sign of the left side.
        return {"^": "**", "=": "==", "x": "*"}.get(token, str(token))

    def call(self, name: Token, _: Token, *arguments: Any) -> Meaning:
        self.needs("functions", name, f"{name} function")
        if len(arguments) > 1 and name not in ("min", "max"):
            raise self.mistake(f"{name} takes one value.", name)
        outward = name == "round" and self.dialect.name == "rpg-dice-roller"
        function = Function.ROUND_OUTWARD if outward else Function[name.upper()]
        return Call(function, tuple(map(self.meaning, arguments)))

    def dice(self, count: Any, d: Token, sides: Any, *tokens: Token) -> Meaning:
        number = Fraction(1) if count is None else self.amount(count, d)
        if isinstance(number, Fraction) and not 1 <= number <= 999:
            self.needs("any count", d, "rolls of fewer than 1 or more than 999 dice")
        for token in tokens:
            bare_drop = token[0] == "d" and token[1:].isdigit()
            if bare_drop and isinstance(number, Fraction) and int(token[1:]) >= number:
                raise self.mistake("This would drop every die.", token, "To add a die, write +.")
        faces: Meaning | tuple[int, ...]
        if isinstance(sides, Token) and sides.startswith("{"):
            faces = self.listed_faces(sides)
        elif isinstance(sides, Token) and sides.type == "FACES":
            if sides not in self.dialect.dice:
                raise self.mistake(f"The {self.dialect.name} dialect has no d{sides}.", sides)
            faces = self.dialect.dice[sides]
        else:
            faces = self.amount(sides, d)
        if faces == 0:
            raise self.mistake("A die needs at least 1 side.", d, "Write it as d6.")
        modifiers = self.modifiers(tokens)
        return _with_margin(self.checked(DiceTerm(number, faces, modifiers), d), modifiers)

    def listed_faces(self, faces: Token) -> tuple[int, ...]:
        """The faces of a die such as d{0,1,1,3}. Every dialect has it, to settle its modifiers."""
        if not re.fullmatch(r"\{[-+]?\d+(?:,[-+]?\d+)*\}", faces):
            cause = "A die's faces are whole numbers in braces, with commas between them."
            raise self.mistake(cause, faces, "Write it as d{0,1,1,3}.")
        return tuple(sorted(map(int, faces[1:-1].split(","))))

    def checked(self, dice: DiceTerm, token: Token) -> DiceTerm:
        """The dice with only the modifiers that act on them, once any doubts are noted."""
        self.doubts += [self.mistake(doubt, token, TOTAL_HINT) for doubt in doubts_about(dice)]
        return replace(dice, modifiers=_acting(dice.modifiers))

    def amount(self, node: Any, d: Token) -> Meaning:
        """A number of dice, or of sides."""
        if isinstance(node, Token):
            if "." in node:
                raise self.mistake("Dice and sides come in whole numbers.", node)
        else:
            self.needs("computed", d, "computed numbers of dice or sides")
            if any(node.find_data("dice")):
                self.needs("rolled", d, "rolled numbers of dice or sides")
            may_be_fractional = re.search("[./^]|[*]{2}", self.text.packed)
            if self.dialect.name == "rpg-dice-roller" and may_be_fractional:
                return Call(Function.FLOOR, (self.meaning(node),))
        return self.meaning(node)

    def modifiers(self, tokens: Sequence[Token]) -> tuple[Modifier, ...]:
        previous = None
        for token in tokens:
            action = token.value and token.value.action
            if token[0] == "f" and previous not in ("count", "fail"):
                raise self.mistake(
                    "Failures follow a count of successes.", token, "Write 5d10>7f1."
                )
            if token in ("df", "sf") and previous not in ("count", "fail", "subtract"):
                raise self.mistake("Nothing says which dice fail.", token, f"Write {token}<3.")
            previous = action
        return tuple(self.dialect.order([token.value for token in tokens if token.value]))

    def totals(self, opening: Token, *children: Any) -> Meaning:
        self.needs("{}" if opening == "{" else "(,)", opening, f"groups in {opening}")
        tokens = [child for child in children if getattr(child, "type", "") == "MODIFIER"]
        parts = tuple(map(self.meaning, children[: len(children) - len(tokens)]))
        for token in tokens:
            if token.value and token.value.action not in _ON_GROUPS:
                raise self.mistake("A group can only be kept, dropped or counted.", token)
        modifiers = self.modifiers(tokens)
        if len(parts) == 1 and opening == "(":
            return self.bracketed(children[0], parts[0], modifiers, tokens[0])
        keeps = any(modifier.action in ("keep", "drop") for modifier in modifiers)
        each_die = keeps or (self.dialect.name == "roll20" and bool(modifiers))
        if len(parts) == 1 and each_die:
            self.needs("joined", tokens[0], "keeping within a group of one")
            pool = self.joined(parts[0], _acting(modifiers), tokens[0])
            return _with_margin(pool, modifiers)
        return _with_margin(Totals(parts, _acting(modifiers)), modifiers)

    def bracketed(
        self, node: Any, part: Meaning, modifiers: tuple[Modifier, ...], token: Token
    ) -> Meaning:
        """A keep or a drop reaches through brackets to a lone roll or list, but not to a sum."""
        while getattr(node, "data", "") == "bracket":
            node = node.children[1]
        if getattr(node, "data", "") != "signed" and isinstance(part, DiceTerm | Totals):
            part = replace(part, modifiers=part.modifiers + _acting(modifiers))
            part = self.checked(part, token) if isinstance(part, DiceTerm) else part
            return _with_margin(part, modifiers)
        if any(test.by_rank for modifier in modifiers for test in modifier.tests):
            cause = "These brackets hold one total, so there is nothing to choose between."
            hint = "Write 2d20kh1+5 to choose among dice, or (1d6,1d8)kh1 among totals."
            self.doubts.append(self.mistake(cause, token, hint))
        return _with_margin(Totals((part,), _acting(modifiers)), modifiers)

    def joined(self, part: Meaning, modifiers: tuple[Modifier, ...], token: Token) -> Meaning:
        """A lone sum in braces: its dice make one pool."""
        terms = [("+", part.first), *part.rest] if isinstance(part, Chain) else [("+", part)]
        rolls, bonus = [], Fraction(0)
        for sign, term in terms:
            if isinstance(term, Fraction) and term.denominator == 1 and sign in ("+", "-"):
                bonus += term if sign == "+" else -term
            elif isinstance(term, DiceTerm) and sign == "+" and not _scores(term.modifiers):
                rolls.append(term)
            else:
                cause = "A group of one must be a sum of dice and whole numbers."
                raise self.mistake(cause, token, "To test its total, add a second part: {...,0}.")
        if self.dialect.name == "roll20" and _scores(modifiers):  # The bonus goes on each die.
            return Joined(tuple(rolls), tuple(_with_bonus(m, int(bonus)) for m in modifiers))
        pool: Meaning = Joined(tuple(rolls), tuple(m for m in modifiers if m.action not in SCORING))
        pool = Chain(pool, (("+", bonus),)) if bonus else pool
        scoring = tuple(modifier for modifier in modifiers if modifier.action in SCORING)
        return Totals((pool,), scoring) if scoring else pool


def _scores(modifiers: Sequence[Modifier]) -> bool:
    return any(modifier.action in SCORING for modifier in modifiers)


def _with_bonus(modifier: Modifier, bonus: int) -> Modifier:
    """Adding a bonus to each die counts the same dice as taking it off each test."""
    if modifier.action not in SCORING:
        return modifier
    return modifier._replace(tests=tuple(t._replace(value=t.value - bonus) for t in modifier.tests))


def _acting(modifiers: Sequence[Modifier]) -> tuple[Modifier, ...]:
    return tuple(
        modifier for modifier in modifiers if modifier.action not in ("margin", "highlight")
    )


def _with_margin(roll: Meaning, modifiers: Sequence[Modifier]) -> Meaning:
    for test in (modifier.tests[0] for modifier in modifiers if modifier.action == "margin"):
        target = Fraction(test.value)
        under = test.relation.startswith("<")
        roll = Chain(target, (("-", roll),)) if under else Chain(roll, (("-", target),))
    return roll
