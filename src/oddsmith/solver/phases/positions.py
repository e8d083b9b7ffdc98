"""What a game with phases means: the plain rule over its positions."""

from collections.abc import Callable
from functools import cache
from typing import Any

from oddsmith.core import Dist
from oddsmith.numbers import as_count
from oddsmith.solver.phases.outline import Outline, scored
from oddsmith.solver.rules import Choice, End, Gain, Move, Phase, Position


class PositionRule:
    """A plain rule. Each position has one spelling, and is a bare state where that says it all."""

    def __init__(self, outline: Outline) -> None:
        self._outline = outline
        self._rule = cache(outline.rule)

    def spelled(self, state: Any) -> Any:
        """The one spelling of a state or a position."""
        at = as_position(state)
        tally = as_count(at.tally, "The tally")
        tally = min(tally, self._outline.goal) if self._outline.tally else tally
        first = at.state in self._outline.menus and at.step == self._rule(at.state).start
        step = ... if first else at.step
        return at.state if step is ... and not tally else Position(at.state, step, tally)

    def rule(self, state: Any) -> Any:
        """What happens next in a position."""
        at = as_position(state)
        phase = self._rule(at.state)
        if type(phase) is not Phase:
            return self._between(phase, at.tally)
        step = phase.start if at.step is ... else at.step
        result = step if isinstance(step, End | Choice) else phase.rule(step)
        if isinstance(result, End):
            moves = {
                name: self._play(m, result.outcome, at.tally) for name, m in phase.moves.items()
            }
            return Choice({n: then for n, then in moves.items() if then is not None}, phase.player)
        return _renamed(result, lambda step: self.spelled(Position(at.state, step, at.tally)))

    def _play(self, move: Move, roll: Any, tally: int) -> Gain | None:
        if not (result := scored(move.score, move.adds, roll)):
            return None
        (points, added), goal = result, self._outline.goal
        then = move.then(points) if callable(move.then) else move.then
        gain = Gain(points, self._between(then, tally + added))
        return Gain(self._outline.bonus, gain) if tally < goal <= tally + added else gain

    def _between(self, result: Any, tally: int) -> Any:
        def place(state: Any) -> Any:
            return state if isinstance(state, End) else self.spelled(Position(state, tally=tally))

        return _renamed(result, place)


def as_position(state: Any) -> Position:
    """A position, or a bare state as the position at its first step with nothing tallied."""
    return state if type(state) is Position else Position(state)


def _renamed(result: Any, rename: Callable[[Any], Any]) -> Any:
    """What a rule returned, with each state in it renamed."""
    if isinstance(result, Dist):
        return result.map(lambda outcome: _renamed(outcome, rename))
    if isinstance(result, Gain):
        return Gain(result.points, _renamed(result.then, rename))
    if isinstance(result, Choice):
        moves = {name: _renamed(then, rename) for name, then in result.moves.items()}
        return Choice(moves, result.player)
    return rename(result)
