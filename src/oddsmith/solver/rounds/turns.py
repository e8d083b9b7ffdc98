"""The turns of a game of rounds, each asked of the rule once, and the states that they reach."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, NamedTuple

from oddsmith import budget
from oddsmith.core import Dist
from oddsmith.errors import Misuse
from oddsmith.solver.graph import shown, too_many, unhashable
from oddsmith.solver.rounds.places import Places, as_set
from oddsmith.solver.rules import EVERYTHING, WORDS, Choice, End


@dataclass(frozen=True, slots=True)
class Midturn:
    """In a game of `Rounds`, the same turn goes on from this state.

    >>> Midturn("second roll").state
    'second roll'
    """

    state: Any


class Roll(NamedTuple):
    """The stops that a move or a roll can lead to, with their weights out of a total."""

    stops: list[Any]
    weights: list[int]
    total: int
    error: float = 0.0
    complete: bool = True


class Step(NamedTuple):
    """What can happen at a stop: a player's named moves, or one roll and no `names`."""

    moves: list[Roll]
    names: tuple[Any, ...] = ()
    player: int = 0


class Turns:
    """Every state that play can reach. A stop is the number of a position, `Midturn` or `End`."""

    def __init__(
        self,
        rule: Callable[[str, Any], Any],
        start: Hashable,
        places: Places,
        renew: Callable[[Any], Any] | None,
    ) -> None:
        self._rule, self._renew, self.places = rule, renew, places
        self._stops: dict[Hashable, int] = {}
        self._midturns: dict[tuple[str, Any], int] = {}
        # For each stop: its state, the set of places at which it is met, and where it leads.
        self.states: list[Any] = []
        self.met: list[int] = []
        self.onward: list[list[int]] = []
        self.ends: dict[int, End] = {}
        self.within: dict[int, str] = {}  # The turn that each `Midturn` belongs to.
        self.renewed: dict[int, int] = {}  # Where the next round begins, if one ends at a stop.
        self.steps: dict[tuple[str, int], Step] = {}
        self.met[self._beginning(start)] = 1 << places.opening
        self._explore()
        del self._rule, self._renew

    def _explore(self) -> None:
        met, within, firsts = self.met, self.within, as_set(self.places.firsts)
        done: dict[int, int] = {}
        pending = [0]
        for count, stop in enumerate(pending):
            if not count % 64:
                if len(met) > budget.current().states:
                    budget.refuse("states", too_many(self.states[-1]))
                budget.tick()
            while stop not in self.ends and (new := met[stop] & ~done.get(stop, 0)):
                done[stop] = met[stop]
                arrivals = [([self._renewed(stop)], 0, firsts)] if new & 1 else []
                for turn, now, later in self.places.by_turn(new):
                    step = self.steps.get((turn, stop)) or self._step(turn, stop)
                    arrivals += [(move.stops, now, later) for move in step.moves]
                for stops, now, later in arrivals:
                    for other in stops:
                        if (more := now if other in within else later) & ~met[other]:
                            met[other] |= more
                            pending.append(other)

    def _stop(self, state: Any, turn: str = "") -> int:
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
            self.met.append(0)
            self.onward.append([])
        return stop

    def _beginning(self, state: Any) -> int:
        if isinstance(state, Midturn | Dist):
            raise Misuse(
                f"The start, and what `renew` returns, must be one position, not {shown(state)}. "
                "To roll for it, give the roll a turn of its own."
            )
        return self._stop(state)

    def _renewed(self, stop: int) -> int:
        fresh = self._beginning(self._renew(self.states[stop])) if self._renew else stop
        self.renewed[stop] = fresh
        self.onward[stop].append(fresh)
        return fresh

    def _step(self, turn: str, stop: int) -> Step:
        result = self._rule(turn, self.states[stop])
        if type(result) is not Choice:
            step = Step([self._move(turn, result)])
        elif result.sees is EVERYTHING:
            moves = [self._move(turn, move) for move in result.moves.values()]
            step = Step(moves, tuple(result.moves), result.player)
        else:
            raise Misuse("Rounds hides nothing. For a Choice with `sees`, use `solve`.")
        self.steps[turn, stop] = step
        for move in step.moves:
            self.onward[stop] += move.stops
        return step

    def _move(self, turn: str, result: Any) -> Roll:
        if not isinstance(result, Dist):
            return Roll([self._stop(result, turn)], [1], 1)
        weights = result.weights
        stops = [self._stop(state, turn) for state in weights]
        return Roll(stops, list(weights.values()), result.total, result.error, result.complete)

    def are_exact(self) -> bool:
        """Whether every roll and every score is an exact number."""
        if any(move.error for step in self.steps.values() for move in step.moves):
            return False
        return all(type(end.score) in (bool, int, Fraction) for end in self.ends.values())
