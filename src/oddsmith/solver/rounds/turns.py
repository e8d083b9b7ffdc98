"""The turns of a game of rounds, each asked of the rule once, and the states that they reach."""

from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, NamedTuple

from oddsmith import budget
from oddsmith.core import Dist
from oddsmith.errors import Misuse
from oddsmith.solver.graph import shown, too_many, unhashable
from oddsmith.solver.rules import EVERYTHING, WORDS, Choice, End


@dataclass(frozen=True, slots=True)
class Midturn:
    """In a game of `Rounds`, the same turn goes on from this state.

    >>> Midturn("second roll").state
    'second roll'
    """

    state: Any


class Move(NamedTuple):
    """The stops that a move can lead to, with their weights out of a total."""

    stops: list[int]
    weights: list[int]
    total: int
    error: float = 0.0
    complete: bool = True


class Step(NamedTuple):
    """What can happen at a stop: a player's named moves, or one roll and no `names`."""

    moves: list[Move]
    names: tuple[Any, ...] = ()
    player: int = 0


class Turns:
    """The states found so far. A stop is the number of a position, a `Midturn` or an `End`."""

    def __init__(self, rule: Callable[[str, Any], Any], renew: Callable[[Any], Any] | None) -> None:
        self._rule, self._renew = rule, renew
        self.states: list[Any] = []
        self.ends: dict[int, End] = {}
        self.within: dict[int, str] = {}  # The turn that each `Midturn` belongs to.
        self.steps: dict[tuple[str, int], Step] = {}
        self._stops: dict[Hashable, int] = {}
        self._midturns: dict[tuple[str, Any], int] = {}

    def stop(self, state: Any, turn: str = "") -> int:
        """The number of a state that a turn has reached."""
        fresh = len(self.states)
        try:
            if type(state) is Midturn:
                stop = self._midturns.setdefault((turn, state.state), fresh)
            else:
                stop = self._stops.setdefault(state, fresh)
        except TypeError:
            raise unhashable(state) from None
        if stop == fresh:
            if type(state) is Midturn:
                self.within[stop] = turn
            elif type(state) is End:
                self.ends[stop] = state
            elif state is None or type(state) in WORDS:
                raise Misuse(
                    f"A turn cannot lead to {shown(state)}. Lead to a position, a Midturn or an "
                    "End, or write the game for `solve`."
                )
            self.states.append(state)
        return stop

    def explore(self, letters: list[str], starts: Iterable[int]) -> dict[int, list[int]]:
        """Take these turns in any order from some stops; give the stops that each leads to."""
        onward: dict[int, list[int]] = {}
        pending = list(starts)
        while pending:
            if (stop := pending.pop()) in onward:
                continue
            if not len(onward) % 64:
                self._check_size()
            stops = onward[stop] = []
            if stop not in self.ends:
                for turn in self.within.get(stop) or letters:
                    for move in self.step(turn, stop).moves:
                        stops += move.stops
                if self._renew and stop not in self.within:
                    stops.append(self.renewed(stop))
                pending += stops
        return onward

    def are_exact(self) -> bool:
        """Whether every roll and every score found so far is an exact number."""
        scores = [end.score for end in self.ends.values()]
        return all(type(score) in (bool, int, Fraction) for score in scores) and not any(
            move.error for step in self.steps.values() for move in step.moves
        )

    def _check_size(self) -> None:
        if len(self.states) > budget.current().states:
            budget.refuse("states", too_many(self.states[-1]))
        budget.tick()

    def renewed(self, stop: int) -> int:
        """The position in which the next round begins."""
        if not self._renew or stop in self.ends:
            return stop
        return self.stop(self._renew(self.states[stop]))

    def step(self, turn: str, stop: int) -> Step:
        """What can happen when a turn begins in a position, or goes on from a `Midturn`."""
        step = self.steps.get((turn, stop))
        if step is None:
            result = self._rule(turn, self.states[stop])
            if type(result) is not Choice:
                step = Step([self._move(turn, result)])
            elif result.sees is EVERYTHING:
                moves = [self._move(turn, move) for move in result.moves.values()]
                step = Step(moves, tuple(result.moves), result.player)
            else:
                raise Misuse("Rounds hides nothing. For a Choice with `sees`, use `solve`.")
            self.steps[turn, stop] = step
        return step

    def _move(self, turn: str, result: Any) -> Move:
        if not isinstance(result, Dist):
            return Move([self.stop(result, turn)], [1], 1)
        weights = result.weights
        stops = [self.stop(state, turn) for state in weights]
        return Move(stops, list(weights.values()), result.total, result.error, result.complete)
