"""Calling functions: matching, coercing arguments, depth, and remembering results."""

from collections.abc import Hashable
from functools import partial
from typing import Any

from oddsmith.budget import current, tick
from oddsmith.languages.anydice.compiler import Compiled, Compiler, Routine
from oddsmith.languages.anydice.constructs import DiceCache
from oddsmith.languages.anydice.dice import EMPTY, DiceValue
from oddsmith.languages.anydice.expansion import cases_in, expand_all, explore, on_bare
from oddsmith.languages.anydice.flow import Usage, trace
from oddsmith.languages.anydice.interpreter import Interpreter, Scope, Unset
from oddsmith.languages.anydice.library import LIBRARY, BuiltIns, Settings
from oddsmith.languages.anydice.nesting import SHALLOW, descend
from oddsmith.languages.anydice.spreads import Spread, coerce, spreads_of
from oddsmith.languages.anydice.stages import expand_by_stages
from oddsmith.languages.anydice.syntax import (
    Definition,
    Loop,
    Output,
    Setting,
    Statement,
    Variable,
    definitions,
)
from oddsmith.languages.anydice.typed_code import TUPLE, kinds_of
from oddsmith.languages.anydice.values import Operand, Rule, Seq, bare, key_of

MANY_RUNS = 50  # Compiling a body takes about as long as interpreting it this often.
MANY_CASES = 4000  # Beyond this many, it is worth trying to run a body by stages.
CASES_PER_STAGE = 12  # One run of a stage costs as much as this many whole cases.
_MOST_REMEMBERED = 500_000


class Calls:
    """The functions of a running program, and what they have returned so far."""

    def __init__(self, program: list[Statement]) -> None:
        self.program = program
        self.settings, self.dice = Settings(), DiceCache()
        self.built_in = BuiltIns(self.settings)
        self.interpreter = Interpreter(self)
        names = {"roll": self.dice.roll, "call": self.call, "settings": self.settings}
        self.compiler = Compiler(names | {"built_in": self.built_in.call}, self._function)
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
        if function is None and signature not in LIBRARY:
            from oddsmith.languages.anydice.near_misses import unknown_function

            known = [*self.definitions, *LIBRARY]
            raise unknown_function(signature, at, known, definitions(self.program))
        depth += 1
        if depth >= self.deepest:
            self.deepest = depth
        if depth > self.settings.function_depth:
            return self.settings.too_deep(signature)
        if function is None:
            return self.built_in.call(signature, arguments)
        if depth > self.shallow:
            descend(depth, "Functions call each other")
        spread = coerce(function.definition.kinds, arguments)
        return self._recall(function, scope, depth, arguments, spread)

    def compiled_loop(self, loop: Loop, over: Operand, scope: Scope, depth: int) -> Rule | None:
        """What runs a loop over a sequence as compiled code, if it can be compiled."""
        if loop.at not in self.routines:
            self.routines[loop.at] = self.part([loop._replace(over=Variable("over", 0))], ["over"])
        part = self.routines[loop.at]
        inputs = [*map(scope.get, part.reach.reads), over]
        version = self._version(part, kinds_of(inputs), depth, MANY_RUNS)
        return version and partial(version.function, scope, depth, *bare(inputs))

    def part(self, body: list[Statement], parameters: list[str]) -> Routine:
        """A routine for some statements, which leaves all that they assign in its scope."""
        definition = Definition("", parameters, "?" * len(parameters), body, 0)
        usage = Usage(definition)
        return Routine(definition, trace("", usage, self._usage), tuple(usage.assigns))

    def run(self, routine: Routine, scope: Scope, depth: int, arguments: list[Operand]) -> Any:
        """One run of a body, whose result is None if it is a part that gives none."""
        inputs = [*map(scope.get, routine.reach.reads), *arguments]
        kinds = kinds_of(inputs)
        if version := self._version(routine, kinds, depth, 1):
            result = version.function(scope, depth, *(bare(inputs) if TUPLE in kinds else inputs))
            return Seq(result) if version.kind == TUPLE else result
        return self._interpret(routine, scope, depth, arguments)

    def _interpret(
        self, routine: Routine, scope: Scope, depth: int, arguments: list[Operand]
    ) -> Any:
        own = _bound(routine, scope, arguments)
        result = self.interpreter.run(routine.definition.body, own, depth)
        for name in routine.keeps:
            if name in own:
                scope[name] = own[name]
        return EMPTY if result is None and routine.definition.signature else result

    def _version(self, routine: Routine, kinds: str, depth: int, runs: int) -> Compiled | None:
        """Compiled code for so many more runs, once there are enough to repay the compiling."""
        version = routine.versions.get(kinds)
        if version is None:
            routine.runs[kinds] = runs = runs + routine.runs.get(kinds, 0)
            if runs * (4 if routine.reach.loops else 1) < MANY_RUNS:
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
        """A call's result, remembered with its height: how much deeper the calls under it went.

        The result holds at any depth that leaves room for that height. If a call under it went
        past the limit, it is remembered for its own depth alone.
        """
        inputs = [*arguments, *map(scope.get, function.reach.reads)]
        key = (function, *map(key_of, inputs))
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
        if len(self.memory) > _MOST_REMEMBERED:
            self.memory.clear()
        self.memory[(depth, key) if depth + height > limit else key] = result, height
        return result

    def _expand(
        self, function: Routine, scope: Scope, depth: int, arguments: list[Operand]
    ) -> DiceValue:
        """The die of a call that runs its body once for each way that its dice can fall."""
        carries = function.reach.carries
        # Dice that nothing reads may as well be a d1, unless one case can affect the next.
        for place in () if carries else function.reach.ignores:
            if isinstance(dice := arguments[place], DiceValue) and not dice.blank():
                arguments[place] = self.dice.roll(1, 1)
        spreads = spreads_of(function.definition.kinds, arguments, self.settings.highest_first)
        if not spreads:
            return EMPTY
        if not function.inherits:
            # Variables that a case might inherit are taken away, to find out if one really does.
            own = {v: x for v, x in scope.items() if v not in carries} if carries else scope
            try:
                return self._expand_apart(function, own, depth, arguments, spreads)
            except Unset as unset:
                if unset.args[0].name not in carries:
                    raise
                function.inherits = True
        keeping = Routine(function.definition, function.reach, carries)
        run = partial(self.run, self.routines.setdefault(function, keeping), scope.copy(), depth)
        return expand_all(on_bare(run), arguments, spreads, ordered=True)

    def _expand_apart(
        self,
        function: Routine,
        scope: Scope,
        depth: int,
        arguments: list[Operand],
        spreads: list[Spread],
    ) -> DiceValue:
        """The die of a call whose cases leave each other nothing."""
        size = cases_in(spreads)
        if size > function.hopeless or size > current().states:
            found = self._shortcut(function, scope, depth, arguments, spreads)
            if found is not None:
                return found
        reads = [scope.get(name) for name in function.reach.reads]
        kinds = list(kinds_of([*reads, *arguments]))
        for spread in spreads:
            kinds[len(reads) + spread.place] = spread.kind
        if version := self._version(function, "".join(kinds), depth, size):
            run: Rule = partial(version.function, scope, depth, *bare(reads))
        else:
            run = on_bare(partial(self._interpret, function, scope, depth))
        return expand_all(run, arguments, spreads, ordered=False)

    def _shortcut(
        self,
        function: Routine,
        scope: Scope,
        depth: int,
        arguments: list[Operand],
        spreads: list[Spread],
    ) -> DiceValue | None:
        """The same from far fewer runs than cases, trying the ways that fail soonest first."""
        size, run = cases_in(spreads), partial(self.run, function, scope, depth)
        if function.reach.recursive:
            run = partial(self._recall, function, scope, depth, spread=False)
        found = explore(run, arguments, spreads, min(size, MANY_CASES))
        if found is None and size > MANY_CASES:
            bound = _bound(function, scope, arguments)
            runs = min(size, current().states) / CASES_PER_STAGE
            found = expand_by_stages(self, function, bound, depth, spreads, runs)
            if found is None:
                found = explore(run, arguments, spreads, size)
        if found is None:
            function.hopeless = 2 * size
        return found

    def _function(self, signature: str) -> Routine | None:
        if signature not in self.routines and (usage := self._usage(signature)):
            reach = trace(signature, usage, self._usage)
            self.routines[signature] = Routine(self.definitions[signature], reach)
        return self.routines.get(signature)

    def _usage(self, signature: str) -> Usage | None:
        if signature not in self.usages and signature in self.definitions:
            self.usages[signature] = Usage(self.definitions[signature])
        return self.usages.get(signature)


def _bound(routine: Routine, scope: Scope, arguments: list[Operand]) -> Scope:
    """The scope in which a body starts."""
    own = dict(zip(routine.definition.parameters, arguments, strict=True))
    for name in routine.reach.reads:
        if (value := scope.get(name)) is not None:  # Compiled code passes None for one not set.
            own[name] = value
    return own
