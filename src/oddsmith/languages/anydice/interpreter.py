"""Running statements straight from their tree, which is quickest for those that run only once."""

from collections.abc import Callable
from typing import Protocol, TypeAlias

from oddsmith.languages.anydice import constructs
from oddsmith.languages.anydice.library import BuiltIns
from oddsmith.languages.anydice.operators import INFIX, negation
from oddsmith.languages.anydice.syntax import (
    Assign,
    Braces,
    Call,
    Chain,
    Conditional,
    Definition,
    Expression,
    Listed,
    Loop,
    Output,
    PlainDice,
    Prefixed,
    Result,
    Setting,
    Statement,
    Variable,
)
from oddsmith.languages.anydice.values import Operand, Seq

Scope: TypeAlias = dict[str, Operand]

_PREFIX: dict[str, Callable[[Operand], Operand]] = {
    "+": lambda value: value,
    "-": lambda value: -value,
    "!": negation,
    "#": constructs.length,
}
MANY_PASSES = 100  # A loop whose body will run more often than this is worth compiling.


class Unset(Exception):
    """Holds a `Variable` that was read before anything was assigned to it."""


class Host(Protocol):
    """What running statements need of the program round them."""

    built_in: BuiltIns
    dice: constructs.DiceCache

    def call(
        self, signature: str, at: int, scope: Scope, depth: int, arguments: list[Operand]
    ) -> Operand:
        """`[words and arguments]`, made from inside `depth` other calls."""

    def obey(self, statement: Output | Setting | Definition, scope: Scope) -> None:
        """Carry out a statement that only the top of a program may hold."""

    def compiled_loop(
        self, loop: Loop, over: Operand, scope: Scope, depth: int
    ) -> Callable[[], Operand | None] | None:
        """What runs a loop over a sequence as compiled code, if it can be compiled."""


class Interpreter:
    """Runs statements in a scope, from inside `depth` calls."""

    def __init__(self, host: Host) -> None:
        self.host, self.roll, self.settings = host, host.dice.roll, host.built_in.settings

    def run(
        self, body: list[Statement], scope: Scope, depth: int, passes: int = 1
    ) -> Operand | None:
        """The result of a block, if it gives one; loops round it will run it `passes` times."""
        for statement in body:
            result = None
            if type(statement) is Assign:
                scope[statement.name] = self.value(statement.value, scope, depth)
            elif type(statement) is Conditional:
                chosen = statement.otherwise
                for condition, branch, at in statement.branches:
                    if constructs.truth(self.value(condition, scope, depth), at):
                        chosen = branch
                        break
                if chosen:
                    result = self.run(chosen, scope, depth)
            elif type(statement) is Result:
                return self.value(statement.value, scope, depth)
            elif type(statement) is Loop:
                result = self._loop(statement, scope, depth, passes)
            else:
                self.host.obey(statement, scope)  # type: ignore[arg-type]
            if result is not None:
                return result
        return None

    def _loop(self, loop: Loop, scope: Scope, depth: int, passes: int) -> Operand | None:
        over = self.value(loop.over, scope, depth)
        members, passes = constructs.loop(over, passes, loop.at)
        if passes > MANY_PASSES and (compiled := self.host.compiled_loop(loop, over, scope, depth)):
            return compiled()
        for scope[loop.name] in members:
            if (result := self.run(loop.body, scope, depth, passes)) is not None:
                return result
        return None

    def value(self, node: Expression, scope: Scope, depth: int) -> Operand:
        """What an expression comes to."""
        if type(node) is Variable:
            try:
                return scope[node.name]
            except KeyError:
                raise Unset(node) from None
        if isinstance(node, int):
            return node
        if type(node) is Chain:
            left = self.value(node.first, scope, depth)
            for symbol, operand, at in node.steps:
                right = operand if type(operand) is int else self.value(operand, scope, depth)
                if symbol in INFIX:
                    left = INFIX[symbol](left, right)
                elif symbol == "d":
                    left = self.roll(left, right)
                else:
                    look = constructs.select if type(node.first) is int else constructs.peek
                    left = look(left, right, at, self.settings.highest_first)
            return left
        if type(node) is PlainDice:
            return self.roll(node.number, node.sides)
        if type(node) is Call:
            arguments = [self.value(argument, scope, depth) for argument in node.arguments]
            return self.host.call(node.signature, node.at, scope, depth, arguments)
        if type(node) is Listed:
            return Seq(node.numbers)
        if type(node) is Braces:
            return self._sequence(node, scope, depth)
        assert type(node) is Prefixed
        value = self.value(node.operand, scope, depth)
        return self.roll(1, value) if node.symbol == "d" else _PREFIX[node.symbol](value)

    def _sequence(self, node: Braces, scope: Scope, depth: int) -> Operand:
        parts = []
        for first, last, repeats, at in node.elements:
            part = self.value(first, scope, depth)
            if last is not None:
                part = constructs.span(part, self.value(last, scope, depth), at)
            if repeats is not None:
                part = constructs.repeated(part, self.value(repeats, scope, depth), at)
            parts.append(part)
        return constructs.joined(parts)
