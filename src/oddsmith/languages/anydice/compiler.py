"""From statements that run many times to Python functions, one for each mix of kinds of input.

The generated source holds only names chosen here and small integers. A variable is a local such
as `x2`, and every name and long number is a constant such as `k3`.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, NamedTuple

from oddsmith.languages.anydice import syntax, typed_code
from oddsmith.languages.anydice.constructs import SHORT
from oddsmith.languages.anydice.flow import Reach
from oddsmith.languages.anydice.library import LIBRARY
from oddsmith.languages.anydice.syntax import Definition, Expression, Statement
from oddsmith.languages.anydice.typed_code import ANY, NUMBER, TUPLE, UNSET, Code
from oddsmith.languages.anydice.values import Rule

# Python's compiler refuses deep code, so anything deeper is left to the interpreter.
_DEEPEST_BLOCK = 15
_DEEPEST_EXPRESSION = 60
_MOST_BRANCHES = 50
_HIGHEST_DIRECT = 3  # Longer chains of calls go through the memory of results and the clock.
_RESULT = "result"  # Its kind is worked out as a variable's is.


class Compiled(NamedTuple):
    """A function of a scope to keep variables in, a depth, the routine's reads and its arguments.

    It is right only where calls may go `height` levels deeper. It is `closed` if all of its calls
    go straight to other compiled code.
    """

    function: Rule
    kind: str
    height: int
    closed: bool


@dataclass(eq=False, slots=True)
class Routine:
    """A function, or with no signature a part of one; it leaves `keeps` in its scope."""

    definition: Definition
    reach: Reach
    keeps: tuple[str, ...] = ()
    inherits: bool = False  # Whether a case has been seen to read what another could leave.
    hopeless: int = 0  # Up to this many cases, no shortcut is expected to pay.
    runs: dict[str, int] = field(default_factory=dict)  # By the kinds of its inputs.
    versions: dict[str, Compiled | None] = field(default_factory=dict)


class _Unsuited(Exception):
    """The statements are too deep to compile, or do more than work out values."""


class Compiler:
    """Compiles the routines of one program; `names` is what their code may call."""

    def __init__(self, names: dict[str, Any], function: Callable[[str], Routine | None]) -> None:
        self.names, self.function = names, function

    def version(self, routine: Routine, kinds: str) -> Compiled | None:
        """The code for reads and arguments of these kinds, if the routine can be compiled."""
        if kinds not in routine.versions:
            try:
                routine.versions[kinds] = _Translation(self, routine, kinds).compiled()
            except _Unsuited:
                routine.versions[kinds] = None
        return routine.versions[kinds]


class _Translation:
    """One version of one routine. A variable has one kind throughout, `ANY` if it holds several."""

    def __init__(self, compiler: Compiler, routine: Routine, kinds: str) -> None:
        self.compiler, self.routine = compiler, routine
        names = [*routine.reach.reads, *routine.definition.parameters]
        self.locals: dict[str, str] = {}
        self.inputs = [self._local(name) for name in names]
        self.given = {name: kind for name, kind in zip(names, kinds, strict=True) if kind != UNSET}
        self.kinds = dict(self.given)
        self.constants: dict[str, Any] = {}
        self.height, self.closed, self.settled = 1, True, False
        self.risks = 0  # How many steps so far might fail or leave a note.

    def compiled(self) -> Compiled:
        definition, lines = self.routine.definition, list[str]()
        while not self.settled:  # A pass may find that a variable holds more than it assumed.
            self.settled, self.constants = True, {}
            lines, assigned = self._block(definition.body, set(self.given), 2, "1")
            if assigned is not None or not definition.signature:
                self._hold(_RESULT, Code("", ANY))
                lines.append(f"  return {'EMPTY' if definition.signature else None}")
        keeps = [(self._local(name), self._constant(name)) for name in self.routine.keeps]
        start = [f"{x} = None" for x in self.locals.values() if x not in self.inputs]
        for name, kind in self.given.items():
            if kind == TUPLE != self.kinds[name]:
                start.append(f"{self.locals[name]} = Seq({self.locals[name]})")
        start += ["tick()"] * (self.height > 1 and self.routine.reach.loops)
        if keeps:
            kept = [f"  if {x} is not None: v[{name}] = boxed({x})" for x, name in keeps]
            lines = [" try:", *lines, " finally:", *kept]
        else:
            lines = [line[1:] for line in lines]
        heading = f"def f({', '.join(['v', 'depth', *self.inputs])}):"
        names = typed_code.NAMES | self.compiler.names | self.constants
        exec("\n".join([heading, *[f" {line}" for line in start], *lines]), names)
        function, kind = names.pop("f"), self.kinds[_RESULT]
        return Compiled(function, kind, self.height, self.closed)

    def _local(self, name: str) -> str:
        return self.locals.setdefault(name, f"x{len(self.locals)}")

    def _constant(self, value: object) -> str:
        name = f"k{len(self.constants)}"
        self.constants[name] = value
        return name

    def _hold(self, name: str, code: Code) -> str:
        """The code for a value in the form that a variable holds."""
        if self.kinds.setdefault(name, code.kind) not in (code.kind, ANY):
            self.kinds[name], self.settled = ANY, False
        return code.value() if self.kinds[name] == ANY else code.text

    def _block(
        self, body: list[Statement], assigned: set[str], level: int, passes: str
    ) -> tuple[list[str], set[str] | None]:
        """The lines of a block, and what is surely assigned after it unless it gives a result."""
        if level > _DEEPEST_BLOCK:
            raise _Unsuited
        indent, lines, assigned = " " * level, list[str](), set(assigned)
        for statement in body:
            match statement:
                case syntax.Assign(name, value):
                    held = self._hold(name, self._expression(value, assigned))
                    lines.append(f"{indent}{self._local(name)} = {held}")
                    assigned.add(name)
                case syntax.Result(value):
                    held = self._hold(_RESULT, self._expression(value, assigned))
                    return [*lines, f"{indent}return {held}"], None
                case syntax.Loop():
                    lines += self._loop(statement, assigned, level, passes)
                case syntax.Conditional():
                    more, onward = self._conditional(statement, assigned, level)
                    lines += more
                    if not onward:
                        return lines, None
                    assigned = set.intersection(*onward)
                case _:
                    raise _Unsuited
        return lines or [f"{indent}pass"], assigned

    def _loop(self, loop: syntax.Loop, assigned: set[str], level: int, passes: str) -> list[str]:
        over, members, count = self._expression(loop.over, assigned), f"s{level}", f"n{level}"
        if over.kind == TUPLE:
            lines = [f"{members} = {over.text}", f"{count} = {passes} * len({members})"]
            lines.append(f"if {count} > {SHORT}: {members} = paced({members}, {count})")
        else:
            lines = [f"{members}, {count} = loop({over.text}, {passes}, {loop.at})"]
        self._hold(loop.name, Code("", NUMBER if over.kind == TUPLE else ANY))
        lines += ["tick()"] * (passes == "1" and level > 2 and syntax.has_loop(loop.body))
        lines.append(f"for {self._local(loop.name)} in {members}:")
        inner, _ = self._block(loop.body, assigned | {loop.name}, level + 1, count)
        return [" " * level + line for line in lines] + inner

    def _conditional(
        self, statement: syntax.Conditional, assigned: set[str], level: int
    ) -> tuple[list[str], list[set[str]]]:
        if len(statement.branches) > _MOST_BRANCHES:
            raise _Unsuited
        indent, lines, ends = " " * level, list[str](), []
        for condition, body, at in statement.branches:
            test = self._expression(condition, assigned)
            text = test.text
            if test.kind != NUMBER:
                text = f"(c := {test.value()}) is True or c is not False and truth(c, {at})"
            inner, end = self._block(body, assigned, level + 1, "1")
            lines += [f"{indent}{'elif' if lines else 'if'} {text}:", *inner]
            ends.append(end)
        inner, end = self._block(statement.otherwise, assigned, level + 1, "1")
        lines += [f"{indent}else:", *inner] if statement.otherwise else []
        return lines, [names for names in [*ends, end] if names is not None]

    def _expression(self, node: Expression, assigned: set[str], level: int = 0) -> Code:
        if level > _DEEPEST_EXPRESSION:
            raise _Unsuited
        if isinstance(node, int):
            return Code(str(node) if node.bit_length() < 64 else self._constant(node), NUMBER)
        if isinstance(node, syntax.Variable):
            return self._variable(node, assigned)
        if isinstance(node, syntax.Chain):
            level += len(node.steps)
            code = self._expression(node.first, assigned, level)
            for symbol, operand, at in node.steps:
                risks, right = self.risks, self._expression(operand, assigned, level)
                code = typed_code.infix(symbol, code, right, at, risks == self.risks)
                self.risks += code.kind == ANY or symbol in "^d"
            return code
        if isinstance(node, syntax.Call):
            given = [self._expression(each, assigned, level + 1) for each in node.arguments]
            return self._call(node, given, assigned)
        if isinstance(node, syntax.Prefixed):
            code = self._expression(node.operand, assigned, level + 1)
            return typed_code.prefix(node.symbol, code)
        if isinstance(node, syntax.Braces):
            return self._sequence(node, assigned, level + 2)
        if isinstance(node, syntax.Listed):
            return Code(self._constant(node.numbers), TUPLE)
        if node.sides > 0:  # Such dice take no work until they are read.
            return Code(self._constant(self.compiler.names["roll"](*node)), ANY)
        return Code(f"roll({node.number}, {self._constant(node.sides)})", ANY)

    def _variable(self, node: syntax.Variable, assigned: set[str]) -> Code:
        text = self._local(node.name)
        if node.name not in assigned:
            self.risks += 1
            text = f"(unset({self._constant(node)}) if {text} is None else {text})"
        return Code(text, self.kinds.setdefault(node.name, NUMBER))

    def _sequence(self, node: syntax.Braces, assigned: set[str], level: int) -> Code:
        parts = []
        for first, last, repeats, at in node.elements:
            part = self._expression(first, assigned, level)
            if type(first) is int and type(last) is int and last - first < SHORT:
                part = Code(self._constant(tuple(range(first, last + 1))), TUPLE)
            elif last is not None:
                end = self._expression(last, assigned, level)
                self.risks += ANY in (part.kind, end.kind)
                part = Code(f"span({part.value()}, {end.value()}, {at}).key", TUPLE)
            if repeats is not None:
                times = self._expression(repeats, assigned, level)
                self.risks += 1
                part = Code(f"repeated({part.value()}, {times.value()}, {at}).key", TUPLE)
            parts.append(part)
        kinds = [part.kind for part in parts]
        if ANY in kinds:
            text = f"joined([{', '.join([part.value() for part in parts])}])"
            return Code(text, ANY) if len(parts) == 1 else Code(f"{text}.key", TUPLE)
        if kinds == [TUPLE]:
            return parts[0]
        listed = "".join([f"{'*' * (part.kind == TUPLE)}{part.text}, " for part in parts])
        if TUPLE not in kinds:
            return Code(f"({listed})", TUPLE)
        return Code(f"(j if len(j := ({listed})) <= {SHORT} else checked(j))", TUPLE)

    def _call(self, node: syntax.Call, given: list[Code], assigned: set[str]) -> Code:
        signature, callee = node.signature, self.compiler.function(node.signature)
        if callee is None and signature in LIBRARY:
            if code := typed_code.built_in(signature, given):
                return code
            self.risks += 1
            listed = ", ".join([code.value() for code in given])
            return Code(f"built_in({self._constant(signature)}, [{listed}])", ANY)
        self.risks += 1
        if callee and (code := self._direct_call(callee, given, assigned)):
            return code
        self.closed = False
        reads = callee.reach.reads if callee else ()
        scope = ", ".join([f"{self._constant(x)}: boxed({self._local(x)})" for x in reads])
        listed = ", ".join([code.value() for code in given])
        name = self._constant(signature)
        return Code(f"call({name}, {node.at}, {{{scope}}}, depth, [{listed}])", ANY)

    def _direct_call(self, callee: Routine, given: list[Code], assigned: set[str]) -> Code | None:
        """A call straight to compiled code, where no dice need expanding and no result sharing."""
        reach = callee.reach
        if reach.recursive or not assigned.issuperset(reach.reads):
            return None
        inputs = [Code(self._local(name), self.kinds[name]) for name in reach.reads]
        for kind, code in zip(callee.definition.kinds, given, strict=True):
            if kind == "d" or (kind != "?" and code.kind == ANY):
                return None
            forms = {"n": Code(code.number(), NUMBER), "s": Code(code.members(), TUPLE)}
            inputs.append(forms.get(kind, code))
        kinds = "".join([code.kind for code in inputs])
        version = self.compiler.version(callee, kinds)
        if not (version and version.closed) or version.height > _HIGHEST_DIRECT:
            return None
        function = version.function
        if not reach.simple and set(kinds) <= {NUMBER}:
            function = lru_cache(maxsize=10_000)(function)
        elif not reach.simple and version.kind == ANY:
            return None
        self.height = max(self.height, version.height + 1)
        listed = "".join([f", {code.text}" for code in inputs])
        return Code(f"{self._constant(function)}(None, 0{listed})", version.kind)
