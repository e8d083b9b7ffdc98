"""Solving a game with phases, and answering questions about its positions."""

from collections.abc import Hashable
from fractions import Fraction
from functools import cached_property
from typing import Any

from oddsmith import budget
from oddsmith.budget import metered
from oddsmith.core import Dist
from oddsmith.errors import OddsError
from oddsmith.numbers import bounded
from oddsmith.report import number
from oddsmith.solver.answers.solution import Solution, no_choice
from oddsmith.solver.gains import as_exact
from oddsmith.solver.graph import explore, shown
from oddsmith.solver.phases.outline import Outline
from oddsmith.solver.phases.positions import PositionRule, as_position
from oddsmith.solver.rules import Choice, End, Gain, Rule
from oddsmith.solver.values.scores import Range, Scores
from oddsmith.solver.values.units import Precision

_FEW_POSITIONS = 5_000  # So few are quick to list, which can give fractions.


def solve_phases(
    rule: Rule, start: Hashable, precision: Precision, known: Range | None
) -> Solution:
    """Value a large game in blocks of floats; list every position of any other."""
    outline = Outline(rule, start)
    if precision != "exact" and outline.suits_floats:
        scores = Scores(outline.graph, known)
        scores.require()
        if not scores.error and (precision == "rounded" or outline.positions() > _FEW_POSITIONS):
            return Batched(outline, scores, known)
    return Listed(outline, precision, known)


class Listed(Solution):
    """A game with phases, solved as a plain game of all its positions."""

    def __init__(self, outline: Outline, precision: Precision, known: Range | None) -> None:
        budget.require("states", outline.positions(), "Listing every position of this game")
        self._positions = PositionRule(outline)
        super().__init__(explore(self._positions.rule, outline.start), precision, known)

    def _node(self, state: Hashable) -> int:
        return super()._node(self._positions.spelled(state) if _hashable(state) else state)

    def _best_if_reached(self, state: Hashable) -> list[Any]:
        return super()._best_if_reached(self._positions.spelled(state))


class Batched(Solution):
    """Values and best moves from the table of states; any other question lists the positions."""

    def __init__(self, outline: Outline, scores: Scores, known: Range | None) -> None:
        from oddsmith.solver.phases.values import ValueTable  # NumPy is slow to load.

        self._outline, self._known = outline, known
        self._positions = PositionRule(outline)
        try:
            self._table = ValueTable(outline, scores.by_node)
        except OverflowError:
            raise OddsError("These points are too large for floats. Use exact=True.") from None

    @cached_property
    @metered
    def _listed(self) -> Listed:
        return Listed(self._outline, "rounded", self._known)

    def __getattr__(self, name: str) -> Any:
        """What the inherited questions need comes from the listed game."""
        if name.startswith("__") or not name.startswith("_") or name == "_outline":
            raise AttributeError(f"'Solution' object has no attribute {name!r}")
        return getattr(self._listed, name)

    @property
    def value(self) -> Fraction:
        """The mean score with best play."""
        return self.value_at(self._outline.start)

    @property
    def error(self) -> float:
        """A proven bound on the error of every value."""
        return self._table.error

    def value_at(self, state: Hashable) -> Fraction:
        """The mean of the points still to come, with best play from a state or a position."""
        return bounded(self._value(state), self.error)

    def options(self, state: Hashable) -> dict[Any, Fraction]:
        """The value of each move, with best play after it; empty where there is no choice."""
        return {name: bounded(worth, self.error) for name, worth in self._moves(state)[1].items()}

    def costs(self, state: Hashable) -> dict[Any, Fraction]:
        """How much each move gives away, for the player who makes it, against the best."""
        player, worths = self._moves(state)
        best = (min if player else max)(worths.values(), default=0)
        return {name: bounded(abs(best - worth), 2 * self.error) for name, worth in worths.items()}

    def best(self, state: Hashable) -> list[Any]:
        """Every move that the bound cannot tell from the best; empty where there is no choice."""
        return [
            name for name, cost in self.costs(state).items() if Fraction(cost) <= 2 * self.error
        ]

    def mix(self, seen: Hashable, player: int = 0) -> Dist[Any]:
        """One best move, as nothing is hidden."""
        if self._moves(seen)[0] != player:
            raise no_choice(player, seen)
        return Dist({self.best(seen)[0]: 1})

    def _best_if_reached(self, state: Hashable) -> list[Any]:
        return self.best(state) if self._find(state) else []

    def _find(self, state: Hashable) -> tuple[int, int, int] | None:
        """A position's node in the outline, node in its phase, and tally, if it can be reached."""
        if not _hashable(state):
            return None
        outline, at = self._outline, as_position(self._positions.spelled(state))
        node, menu = outline.graph.nodes.get(at.state), outline.menus.get(at.state)
        step = 0 if at.step is ... else menu.dice.graph.nodes.get(at.step) if menu else None
        if node is None or step is None or not outline.tallies[node] >> at.tally & 1:
            return None
        return node, step, at.tally

    def _value(self, state: Hashable) -> Fraction:
        outline = self._outline
        if isinstance(state, End) and state in outline.graph.nodes:
            return Fraction(as_exact(state.score))
        if not (place := self._find(state)):
            raise OddsError(f"The state {state!r} cannot be reached from {shown(outline.start)}.")
        paid = as_exact(outline.bonus) if place[2] == outline.goal else 0
        return Fraction(self._table.at(*place)) - paid

    def _moves(self, state: Hashable) -> tuple[int | None, dict[Any, Fraction]]:
        """Who chooses, if anyone, and the worth of each move."""
        self._value(state)
        if isinstance(state, End):
            return None, {}
        result = self._positions.rule(self._positions.spelled(state))
        gained: Fraction | int = 0
        while isinstance(result, Gain):
            gained, result = gained + as_exact(result.points), result.then
        if not isinstance(result, Choice):
            return None, {}
        return result.player, {n: gained + self._worth(then) for n, then in result.moves.items()}

    def _worth(self, result: Any) -> Any:
        if isinstance(result, Dist):
            total = sum(weight * self._worth(then) for then, weight in result.weights.items())
            return total / result.total
        if isinstance(result, Gain):
            return as_exact(result.points) + self._worth(result.then)
        if isinstance(result, Choice):
            return (min if result.player else max)(map(self._worth, result.moves.values()))
        return as_exact(result.score) if isinstance(result, End) else self._value(result)

    def __repr__(self) -> str:
        worth = f"value {number(self.value, 6)} ± {self.error:.1e}"
        return f"<Solution of {self._outline.positions():,} positions, {worth}>"


def _hashable(state: object) -> bool:
    try:
        hash(state)
    except TypeError:
        return False
    return True
