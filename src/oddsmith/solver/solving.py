"""Solving a game: finding its states, and picking the method that fits its kind."""

from collections.abc import Hashable

from oddsmith import budget
from oddsmith.budget import metered
from oddsmith.errors import Misuse
from oddsmith.numbers import Number
from oddsmith.solver.answers.solution import Solution
from oddsmith.solver.graph import explore
from oddsmith.solver.hidden.solution import HiddenSolution
from oddsmith.solver.phases import solve_phases
from oddsmith.solver.rules import Rule
from oddsmith.solver.simultaneous.solution import SimultaneousSolution
from oddsmith.solver.values.scores import as_range
from oddsmith.solver.values.units import Precision


@metered
def solve(
    rule: Rule,
    start: Hashable,
    exact: bool = False,
    *,
    rounded: bool = False,
    scores: tuple[Number, Number] | None = None,
) -> Solution:
    """Find the states of a game, and the best play and its value in each.

    Answers are fractions where that is cheap, and otherwise carry a proven bound. `exact` insists
    on fractions; `rounded` does without them, which is quicker over many small games. `scores`
    gives the lowest and highest score, for a game in which an endless roll may hide some.

    >>> from oddsmith import Choice, End, d
    >>> def reroll_once(roll):
    ...     if roll == "start":
    ...         return d(6)
    ...     return Choice({"keep": End(roll), "reroll": d(6).map(End)})
    >>> game = solve(reroll_once, "start")
    >>> game.value, game.best(3)
    (Fraction(17, 4), ['reroll'])
    """
    if not callable(rule):
        raise Misuse("solve takes the rule, a function of a state, and then the starting state.")
    exact = exact or budget.current().exact
    precision: Precision = "exact" if exact else "rounded" if rounded else "cheap"
    known = None if scores is None else as_range(scores)
    graph = explore(rule, start)
    if graph.phased:
        return solve_phases(rule, start, precision, known)
    if graph.sees:
        return HiddenSolution(graph, precision, known)
    if graph.simultaneous:
        return SimultaneousSolution(graph, precision, known)
    return Solution(graph, precision, known)
