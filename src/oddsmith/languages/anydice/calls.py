"""Calling functions: matching, coercing arguments, depth, and remembering results."""

from collections.abc import Hashable
from functools import partial
from typing import Any

from oddsmith.budget import current, tick
from oddsmith.languages.anydice.compiler import Compiled, Compiler, Routine
from oddsmith.languages.anydice.constructs import DiceCache
from oddsmith.languages.anydice.expansion import (
    Spread,
    coerce,
    expand_all,
    expand_as_needed,
    spreads_of,
)
from oddsmith.languages.anydice.flow import Usage, trace
from oddsmith.languages.anydice.interpreter import Interpreter, Scope, Unset
from oddsmith.languages.anydice.library import SIGNATURES, BuiltIns, Settings
from oddsmith.languages.anydice.nesting import SHALLOW, descend
from oddsmith.languages.anydice.syntax import (
    Definition,
    Loop,
    Output,
    Setting,
    Statement,
    Variable,
    definitions,
)
from oddsmith.languages.anydice.typed_code import ANY, KINDS, TUPLE
from oddsmith.languages.anydice.values import EMPTY, DiceValue, Operand, Rule, Seq, Value, boxed

MANY_RUNS = 50  # Compiling a body takes about as long as interpreting it this often.
_MOST_REMEMBERED = 500_000


class Calls:
    """The functions of a running program, and what they have returned so far.

    With `plain`, nothing is remembered and every case is run: the twin that tests compare with.
    """

    def __init__(self, program: list[Statement], plain: bool) -> None:
        self.program, self.plain = program, plain
        self.settings, self.dice = Settings(), DiceCache()
        self.built_in = BuiltIns(self.settings)
        self.interpreter = Interpreter(self)
        names = {"roll": self.dice.roll, "call": self.call, "settings": self.settings}
        self.compiler = Compiler(names | {"library": self.built_in.functions}, self._function)
        self.definitions: dict[str, Definition] = {}
        self.usages: dict[str, Usage] = {}
        self.routines: dict[Hashable, Routine] = {}  # Functions by signature, and their parts.
        self.memory: dict[Hashable, tuple[Operand, int]] = {}
        self.deepest = 0  # The depth of the deepest call made by the one being worked out.
        self.shallow = min(SHALLOW, current().nesting)

    def obey(self, statement: Output | Setting | Definition, scope: Scope) -> None:
        """Add a function, or replace one."""
        assert isinstance(statement, Definition)
        if self.definitions.get(statement.signature) is not statement:
            self.definitions[statement.signature] = statement
            self.usages.pop(statement.signature, None)
            self.forget()

    def forget(self) -> None:
        """Drop all that rests on the functions and settings so far."""
        self.memory.clear()
        self.routines.clear()

    def call(
        self, signature: str, at: int, scope: Scope, depth: int, arguments: list[Operand]
    ) -> Operand:
        """`[words and arguments]`, made from inside `depth` other calls."""
        function = self.routines.get(signature) or self._function(signature)
        if function is None and signature not in SIGNATURES:
            from oddsmith.languages.anydice.near_misses import unknown_function

            known = [*self.definitions, *SIGNATURES]
            raise unknown_function(signature, at, known, definitions(self.program))
        depth += 1
        if depth >= self.deepest:
            self.deepest = depth
        if depth > self.settings.function_depth:
            return self.settings.too_deep(signature)
        if function is None:
            return self.built_in.functions[SIGNATURES[signature]](*arguments)
        if depth > self.shallow:
            descend(depth, "Functions call each other")
        spread = coerce(function.definition.kinds, arguments)
        return self._recall(function, scope, depth, arguments, spread)

    def compiled_loop(self, loop: Loop, scope: Scope, depth: int) -> Rule | None:
        """A quicker way to run a loop over any sequence, if there is one."""
        if loop.at not in self.routines:
            body: list[Statement] = [loop._replace(over=Variable("over", 0))]
            self.routines[loop.at] = self.part(body, ["over"])
        part = self.routines[loop.at]
        if None in part.versions.values():
            return None
        return lambda over: self.run(part, scope, depth, [over], MANY_RUNS)

    def part(self, body: list[Statement], parameters: list[str]) -> Routine:
        """A routine for some statements, which leaves all that they assign in its scope."""
        definition = Definition("", parameters, "?" * len(parameters), body, 0)
        usage = Usage(definition)
        return Routine(definition, trace("", usage, self._usage), tuple(usage.assigns))

    def run(
        self, routine: Routine, scope: Scope, depth: int, arguments: list[Operand], runs: int = 1
    ) -> Any:
        """One run of a body, whose result is None if it is a part that gives none."""
        inputs = [*map(scope.get, routine.reach.reads), *arguments]
        kinds = "".join([KINDS.get(type(x), ANY) for x in inputs])
        if version := self._version(routine, kinds, depth, runs):
            if TUPLE in kinds:
                inputs = [x.key if type(x) is Seq else x for x in inputs]  # type: ignore[misc]
            result = version.function(scope, depth, *inputs)
            return Seq(result) if version.kind == TUPLE else result
        return self._interpret(routine, scope, depth, arguments)

    def _interpret(
        self, routine: Routine, scope: Scope, depth: int, arguments: list[Operand]
    ) -> Operand | None:
        signature, parameters, _, body, _ = routine.definition
        # Where two parameters share a name, the first one holds.
        own = dict(zip(parameters[::-1], arguments[::-1], strict=True))
        for name in routine.reach.reads:
            if (value := scope.get(name)) is not None:
                own[name] = value
        result = self.interpreter.run(body, own, depth)
        for name in routine.keeps:
            if name in own:
                scope[name] = own[name]
        return EMPTY if result is None and signature else result

    def _version(self, routine: Routine, kinds: str, depth: int, runs: int) -> Compiled | None:
        """Compiled code for so many more runs, once there are enough to repay the compiling."""
        version = routine.versions.get(kinds)
        if version is None:
            routine.runs[kinds] = runs = runs + routine.runs.get(kinds, 0)
            if self.plain or runs * (4 if routine.reach.loops else 1) < MANY_RUNS:
                return None
            version = self.compiler.version(routine, kinds)
        if version is None or depth + version.height > self.settings.function_depth:
            return None
        if depth + version.height > self.shallow and version.height > 1:
            return None
        if depth + version.height > self.deepest:
            self.deepest = depth + version.height
        return version

    def _recall(
        self, function: Routine, scope: Scope, depth: int, arguments: list[Operand], spread: bool
    ) -> Operand:
        """A result depends on its depth only if some call under it went past the limit."""
        inputs = [*arguments, *map(scope.get, function.reach.reads)]
        key = (function, *[x.key if isinstance(x, Value) else x for x in inputs])
        limit = self.settings.function_depth
        known = self.memory.get(key)
        if known is None or depth + known[1] > limit:
            known = self.memory.get((depth, key))
        if known is not None:
            if depth + known[1] > self.deepest:
                self.deepest = depth + known[1]
            return known[0]
        tick()
        outer, self.deepest = self.deepest, depth
        try:
            if spread:
                result: Operand = self._expand(function, scope, depth, arguments)
            else:
                result = self.run(function, scope, depth, arguments)
            height = self.deepest - depth
        finally:
            if outer > self.deepest:
                self.deepest = outer
        if self.plain or len(self.memory) > _MOST_REMEMBERED:
            self.memory.clear()
        else:
            self.memory[(depth, key) if depth + height > limit else key] = result, height
        return result

    def _expand(
        self, function: Routine, scope: Scope, depth: int, arguments: list[Operand]
    ) -> DiceValue:
        spreads = spreads_of(function.definition.kinds, arguments, self.settings.highest_first)
        if not spreads:
            return EMPTY
        carries = function.reach.carries
        if not (self.plain or function.inherits):
            # Variables that a case might inherit are taken away, to find out if one really does.
            own = {name: x for name, x in scope.items() if name not in carries} if carries else scope
            try:
                return self._expand_apart(function, own, depth, arguments, spreads)
            except Unset as unset:
                if unset.args[0].name not in carries:
                    raise
                function.inherits = True
        keeping = Routine(function.definition, function.reach, carries)
        run = partial(self.run, self.routines.setdefault(function, keeping), scope.copy(), depth)
        return expand_all(lambda *case: run([*map(boxed, case)]), arguments, spreads, ordered=True)

    def _expand_apart(
        self,
        function: Routine,
        scope: Scope,
        depth: int,
        arguments: list[Operand],
        spreads: list[Spread],
    ) -> DiceValue:
        """The die of a call whose cases leave each other nothing."""
        run: Rule = partial(self.run, function, scope, depth)
        if function.reach.recursive:
            run = partial(self._recall, function, scope, depth, spread=False)

        def for_all(cases: int) -> Rule:
            reads = [scope.get(name) for name in function.reach.reads]
            kinds = [KINDS.get(type(x), ANY) for x in [*reads, *arguments]]
            for spread in spreads:
                kinds[len(reads) + spread.place] = spread.kind
            if version := self._version(function, "".join(kinds), depth, cases):
                bare = [x.key if type(x) is Seq else x for x in reads]
                return partial(version.function, scope, depth, *bare)
            return lambda *case: self._interpret(function, scope, depth, [*map(boxed, case)])

        return expand_as_needed(run, arguments, spreads, for_all)

    def _function(self, signature: str) -> Routine | None:
        if signature not in self.routines and (usage := self._usage(signature)):
            reach = trace(signature, usage, self._usage)
            self.routines[signature] = Routine(self.definitions[signature], reach)
        return self.routines.get(signature)

    def _usage(self, signature: str) -> Usage | None:
        if signature not in self.usages and signature in self.definitions:
            self.usages[signature] = Usage(self.definitions[signature])
        return self.usages.get(signature)
