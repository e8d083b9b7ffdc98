"""Running a body for all of its cases at once, a statement or a pass of a loop at a time.

Between stages only the variables that will still be read are kept, and cases that agree on those
are merged. A die joins the cases when it is first read, and a pool is dealt only as far as it is
read. So a loop over 13d12 takes thousands of runs, where there are 2,496,144 sorted rolls.
"""

import math
from collections.abc import Hashable, Iterator
from typing import Any, Protocol, TypeAlias

from oddsmith.budget import progress
from oddsmith.languages.anydice import constructs
from oddsmith.languages.anydice.compiler import Routine
from oddsmith.languages.anydice.dealt_rolls import Dealer, Dealt
from oddsmith.languages.anydice.dice import DiceValue
from oddsmith.languages.anydice.interpreter import Scope
from oddsmith.languages.anydice.lazy_rolls import Unanswered
from oddsmith.languages.anydice.spreads import TASK, Mixture, Spread
from oddsmith.languages.anydice.syntax import Assign, Braces, Chain, Loop, Statement, Variable
from oddsmith.languages.anydice.values import Operand, Sequence

Case: TypeAlias = tuple[Scope, int]
Merged: TypeAlias = dict[Hashable, Case]

_MOST_STATEMENTS = 100
_MOST_DICE = 100  # A larger pool has too many ways to deal even one face.
_OVER, _PASS = "over", "pass"  # No program can use these names, which are in lower case.


class Runner(Protocol):
    """What can run a part of a body."""

    def part(self, body: list[Statement], parameters: list[str]) -> Routine:
        """A routine for some statements, which leaves all that they assign in its scope."""

    def run(self, routine: Routine, scope: Scope, depth: int, arguments: list[Operand]) -> Any:
        """One run of a routine, and its result or None."""


class _NoGain(Exception):
    """The cases do not merge enough, or the body needs a whole roll."""


def expand_by_stages(
    runner: Runner, function: Routine, scope: Scope, depth: int, spreads: list[Spread], runs: float
) -> DiceValue | None:
    """The die of a call whose scope holds its arguments, unless it takes more than `runs`."""
    parameters = function.definition.parameters
    body = list(_unrolled(function, runner))
    alone = len(body) == 1 and not function.reach.loops
    if alone or len(body) > _MOST_STATEMENTS:
        return None
    stages = _Stages(runner, depth, {parameters[each.place]: each for each in spreads}, runs)
    try:
        stages.run(body, scope)
    except _NoGain:
        return None
    return stages.mixture.die(sum([spread.error for spread in spreads]))


def _unrolled(function: Routine, runner: Runner) -> Iterator[Statement]:
    """The body, with a loop over `{A, B}` written out so that it reads one die at a time."""
    _, parameters, kinds, body, _ = function.definition
    numbers = {name for name, kind in zip(parameters, kinds, strict=True) if kind == "n"}
    numbers -= set(runner.part(body, []).keeps)
    for statement in body:
        if isinstance(statement, Loop) and isinstance(statement.over, Braces):
            elements = statement.over.elements
            if all(
                isinstance(first, Variable) and first.name in numbers and last is repeats is None
                for first, last, repeats, _ in elements
            ):
                for element in elements:
                    yield from [Assign(statement.name, element.first), *statement.body]
                continue
        yield statement


class _Stages:
    """One call under way; `waiting` holds the parameters whose dice no stage has used yet."""

    def __init__(self, runner: Runner, depth: int, waiting: dict[str, Spread], runs: float) -> None:
        self.runner, self.depth, self.waiting, self.allowed = runner, depth, waiting, runs
        self.dealers: list[Dealer] = []
        self.mixture, self.runs, self.deals = Mixture(), 0, 0

    def run(self, body: list[Statement], scope: Scope) -> None:
        """Mix the result of every case; a case that reaches the end has none."""
        cases = [(scope, math.prod([each.total for each in self.waiting.values()]))]
        for place, statement in enumerate(body):
            rest = body[place + 1 :]
            if isinstance(statement, Loop):
                cases = self._loop(statement, rest, cases)
            else:
                stage = self.runner.part([statement], [])
                cases = self._advance(stage, [], self._join(stage, cases), self._reads(rest))
        self.mixture.dropped += sum([weight for _, weight in cases])

    def _reads(self, body: list[Statement]) -> tuple[str, ...]:
        return self.runner.part(body, []).reach.reads

    def _loop(self, loop: Loop, rest: list[Statement], cases: list[Case]) -> list[Case]:
        """The cases after a loop, run a pass at a time; `rest` is the statements after it."""
        live = self._reads([loop._replace(over=Variable(_OVER, 0)), *rest])
        start = self.runner.part([Assign(_OVER, loop.over)], [])
        cases = self._advance(start, [], self._join(start, cases), live)
        for scope, _ in cases:  # Only to report a loop over what is not a sequence.
            constructs.loop(scope[_OVER], 1, loop.at)
        member = Chain(Variable(_PASS, 0), [("@", Variable(_OVER, 0), loop.at)])
        stage = self.runner.part([Assign(loop.name, member), *loop.body], [_PASS])
        cases, finished, passes = self._join(stage, cases), list[Case](), 0
        while cases:
            passes, going, ahead = passes + 1, list[Case](), 0
            for case in cases:
                over = case[0][_OVER]
                assert isinstance(over, Sequence)
                (going if over.size() >= passes else finished).append(case)
                ahead += over.size() + 1 - passes
            self._foresee(ahead)
            cases = self._advance(stage, [passes], going, live)
        return self._advance(self.runner.part([], []), [], finished, self._reads(rest))

    def _join(self, stage: Routine, cases: list[Case]) -> list[Case]:
        """The cases with each way that the dice first used by a stage can fall."""
        for name in (*stage.reach.reads, *stage.keeps):
            if (spread := self.waiting.pop(name, None)) is None:
                continue
            if spread.count > _MOST_DICE:
                raise _NoGain
            if spread.count > 1:
                self.dealers.append(Dealer(spread))
                ways: list[tuple[Operand, int]] = [(self.dealers[-1].unread, spread.total)]
            else:
                self._foresee(len(cases) * spread.size)
                ways = spread.cases()
            cases = [
                (scope | {name: value}, weight // spread.total * share)
                for scope, weight in cases
                for value, share in ways
            ]
        return cases

    def _advance(
        self, stage: Routine, passes: list[Operand], cases: list[Case], live: tuple[str, ...]
    ) -> list[Case]:
        """Run a stage for each case, and merge those that agree on the live variables."""
        merged: Merged = {}
        # Cases wait by how many faces are undealt, so that those which a deal makes alike meet.
        queues: dict[int, Merged] = {}
        for case in cases:
            rolls = [x for x in case[0].values() if type(x) is Dealt]
            _merge(queues.setdefault(sum([len(x.known.faces) for x in rolls]), {}), *case)
        while queues:
            undealt = max(queues)
            for before, weight in queues.pop(undealt).values():
                self._start_run()
                scope = before.copy()
                try:
                    result = self.runner.run(stage, scope, self.depth, passes)
                except Unanswered as asked:
                    self._deal(asked, before, weight, queues.setdefault(undealt - 1, {}))
                    continue
                if result is None:
                    _merge(merged, self._kept(scope, live, bool(passes)), weight)
                else:
                    self._mix(result, weight)
        return list(merged.values())

    def _kept(self, scope: Scope, live: tuple[str, ...], looping: bool) -> Scope:
        """The live variables. A loop is expected to read on from where it was in each roll."""
        kept = {}
        for name in live:
            if (value := scope.get(name)) is not None:
                if type(value) is Dealt and value.dealer in self.dealers:
                    value = value.forgetting(value.dealer.lowest_read if looping else 0)
                kept[name] = value
        return kept

    def _start_run(self) -> None:
        for dealer in self.dealers:
            dealer.lowest_read = 0
        self.runs += 1
        if not self.runs & 63:
            self._foresee(0)
            progress(TASK, self.runs)

    def _foresee(self, runs: int) -> None:
        """Give up if so many more runs would be too many; dealing costs part of a run."""
        if self.runs + runs + self.deals / 2 > self.allowed:
            raise _NoGain

    def _mix(self, result: Operand, weight: int) -> None:
        if type(result) is Dealt and result.dealer in self.dealers:
            raise _NoGain
        self.mixture.add(result, weight)

    def _deal(self, asked: Unanswered, scope: Scope, weight: int, into: Merged) -> None:
        roll, question = asked.args
        if type(roll) is not Dealt or roll.dealer not in self.dealers:
            raise asked  # The roll belongs to a call further out.
        if question is None:
            raise _NoGain
        names, unit = [name for name, value in scope.items() if value is roll], weight // roll.ways
        for dealt, ways in roll.split(question):
            self.deals += 1
            _merge(into, scope | dict.fromkeys(names, dealt), unit * ways)


def _merge(cases: Merged, scope: Scope, weight: int) -> None:
    key = (*scope, *[x if isinstance(x, int) else x.key for x in scope.values()])
    cases[key] = scope, weight + cases[key][1] if key in cases else weight
