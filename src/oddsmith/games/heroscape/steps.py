"""A turn as a list of steps, and how their rolls are joined up to the next real choice.

The rules of each step are in `turns.py`.
"""

from abc import ABC, abstractmethod
from typing import Any, NamedTuple

from oddsmith.core import Dist
from oddsmith.games.heroscape.attack_dice import TurnState
from oddsmith.games.heroscape.sides import SideState


class Step(NamedTuple):
    """One thing still to do in a turn.

    `do` names its rule, one of those at the foot of `turns.Turn`.
    """

    do: str
    power: Any = None
    actor: int = 0  # The figures that have yet to act, this one among them.
    # For a series of attacks:
    left: int = 0  # The attacks still to make, or the dice left in a budget.
    room: int = 0  # How many more figures it can reach; 0 if it may hit one figure again.
    target: int = 0  # How many figures it has hit, and must now spare.
    dice: int = 0  # The dice picked for the next attack, once they are picked.
    made: int = 0  # The attacks so far, counted only for a power that asks.
    # For a figure that picks its attack:
    first: bool = False  # No other has acted yet, so it may commit the whole squad.


class Moment(NamedTuple):
    """A point in a turn, seen by the side that is moving; the turn is over with nothing to do."""

    me: SideState
    foe: SideState
    todo: tuple[Step, ...]
    so_far: TurnState = TurnState()


PAUSE = Step("pause")  # Comes before whatever can repeat for ever, to leave cycles to the solver.
HIDDEN = Step("hidden")  # Comes after the foe has slipped out of sight for this turn.
OTHER_FOES = Step("other foes")  # Ends every list of steps in an army, which outlasts one foe.
Options = dict[str, Moment]


class Stepper(ABC):
    """Plays a turn from the rule for a single step, working out each moment only once."""

    def __init__(self) -> None:
        self._next: dict[Moment, Any] = {}
        self._stops: dict[Moment, Dist[Moment] | Moment] = {}

    @abstractmethod
    def step(self, moment: Moment) -> Moment | Dist[Moment] | Options:
        """Take the first step alone, which may roll dice or offer a choice."""

    def play(self, moment: Moment) -> Dist[Moment] | dict[str, Dist[Moment]]:
        """Where the turn next stops: for each option if there is a choice, or else by chance."""
        if moment.todo[0] is PAUSE:
            moment = onward(moment)
        result = self._advance(moment)
        if isinstance(result, dict):
            return {name: self._rolled_out(option) for name, option in result.items()}
        return self._rolled_out(moment)

    def question(self, moment: Moment) -> Moment:
        """The moment whose first step is the choice that `play` offers from this one."""
        if moment.todo[0] is PAUSE:
            moment = onward(moment)
        while type(result := self.step(moment)) is Moment:
            moment = result
        return moment

    def _advance(self, moment: Moment) -> Any:
        """Take steps until one rolls dice or offers a choice, or the turn stops."""
        result: Any = self._next.get(moment)
        if result is None:
            result = moment
            while type(result) is Moment and result.todo and result.todo[0] is not PAUSE:
                result = self.step(result)
            self._next[moment] = result
        return result

    def _rolled_out(self, start: Moment) -> Dist[Moment]:
        """Roll on until every line of play has reached a choice, a pause or the end of the turn."""
        stops, pending = self._stops, [start]  # A turn can have too many rolls for recursion.
        while pending:
            if (moment := pending.pop()) in stops:
                continue
            roll = self._advance(moment)
            if not isinstance(roll, Dist):
                stops[moment] = moment if type(roll) is dict else roll
            elif not (unfinished := [after for after in roll.weights if after.todo]):
                stops[moment] = roll
            elif unknown := [after for after in unfinished if after not in stops]:
                pending += [moment, *unknown]
            else:
                stops[moment] = roll.map(lambda after: stops[after] if after.todo else after)
        result = stops[start]
        return result if isinstance(result, Dist) else Dist([result])


def onward(moment: Moment, *steps: Step) -> Moment:
    """The moment with its first step done, and these steps next."""
    return moment_of(moment.me, moment.foe, steps + moment.todo[1:], moment.so_far)


def moment_of(me: SideState, foe: SideState, todo: tuple[Step, ...], so_far: TurnState) -> Moment:
    """A moment, with nothing left to do if the fight is over."""
    if todo and me.lives and (foe.lives or todo[-1] is OTHER_FOES):
        return Moment(me, foe, todo, so_far)
    return Moment(me, foe, ())
