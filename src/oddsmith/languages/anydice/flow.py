"""Which of its callers' variables a function can read, and which it can carry between cases."""

from collections.abc import Callable
from typing import NamedTuple

from oddsmith.languages.anydice import syntax
from oddsmith.languages.anydice.syntax import Definition, Expression, Statement


class Usage:
    """What one function's own body does with variables.

    `reads` are those it may read before it assigns them. `calls` maps each function that it
    calls to the variables that it has surely assigned by then.
    """

    def __init__(self, definition: Definition) -> None:
        self.reads: set[str] = set()
        self.parameters, self.mentions = definition.parameters, set[str]()
        self.assigns: set[str] = set()
        self.calls: dict[str, set[str]] = {}
        self.loops = False
        self._block(definition.body, set(definition.parameters))

    def _block(self, body: list[Statement], assigned: set[str]) -> set[str] | None:
        """The variables surely assigned after a block, or None if it always gives a result."""
        assigned = set(assigned)
        for statement in body:
            if isinstance(statement, syntax.Assign):
                self._read(statement.value, assigned)
                assigned.add(statement.name)
                self.assigns.add(statement.name)
            elif isinstance(statement, syntax.Result):
                self._read(statement.value, assigned)
                return None
            elif isinstance(statement, syntax.Loop):
                self.loops = True
                self._read(statement.over, assigned)
                self.assigns.add(statement.name)
                self._block(statement.body, assigned | {statement.name})
            elif isinstance(statement, syntax.Conditional):
                ends = [self._block(statement.otherwise, assigned)]
                for branch in statement.branches:
                    self._read(branch.condition, assigned)
                    ends.append(self._block(branch.body, assigned))
                onward = [end for end in ends if end is not None]
                if not onward:
                    return None
                assigned = set.intersection(*onward)
        return assigned

    def _read(self, expression: Expression, assigned: set[str]) -> None:
        waiting: list[Expression | None] = [expression]
        while waiting:
            node = waiting.pop()
            if isinstance(node, syntax.Variable):
                self.mentions.add(node.name)
                if node.name not in assigned:
                    self.reads.add(node.name)
            elif isinstance(node, syntax.Chain):
                waiting.append(node.first)
                waiting += [step[1] for step in node.steps]
            elif isinstance(node, syntax.Prefixed):
                waiting.append(node.operand)
            elif isinstance(node, syntax.Braces):
                for element in node.elements:
                    waiting += element[:3]
            elif isinstance(node, syntax.Call):
                self.calls[node.signature] = assigned & self.calls.get(node.signature, assigned)
                waiting += node.arguments


class Reach(NamedTuple):
    """What a call depends on, through every function that it may lead to."""

    reads: tuple[str, ...]  # The variables that may come from its callers.
    carries: tuple[str, ...]  # Those that it also assigns, so one case may leave them to the next.
    ignores: list[int]  # The places of the parameters that nothing reads.
    recursive: bool
    loops: bool
    simple: bool  # Whether it has no loop and calls only built-in functions.


def trace(signature: str, own: Usage, usage_of: Callable[[str], Usage | None]) -> Reach:
    """The reach of a function with this usage; a built-in or undefined one has none."""
    reads, mentions = set(own.reads), set(own.mentions)
    # For each function on the way, the variables that every path to it has surely assigned.
    covered: dict[str, set[str]] = {}
    waiting = list(own.calls.items())
    while waiting:
        callee, assigned = waiting.pop()
        usage = usage_of(callee)
        if usage is None or (callee in covered and covered[callee] <= assigned):
            continue
        assigned = covered[callee] = assigned & covered.get(callee, assigned)
        reads |= usage.reads - assigned
        mentions |= usage.reads
        waiting += [(further, assigned | more) for further, more in usage.calls.items()]
    carries, simple = tuple(reads & own.assigns), not (covered or own.loops)
    ignores = [place for place, name in enumerate(own.parameters) if name not in mentions]
    return Reach(tuple(reads), carries, ignores, signature in covered, own.loops, simple)
