"""Playing a turn once for all the positions that differ only in life that it cannot reach.

Three Stingers shoot the same whether four or forty stand behind them. So a turn is played with
that reserve set aside, and the reserve is put back after it. If a side then comes so low that the
reserve could have mattered, less is set aside and the turn is played again.
"""

from collections.abc import Callable
from functools import lru_cache
from typing import Any, NamedTuple

from oddsmith.core import Dist
from oddsmith.games.heroscape.cards.mechanics import Attacks, Dice, Effect, Roll, Save
from oddsmith.games.heroscape.fighters import Fighter, SideState
from oddsmith.games.heroscape.turns import Moment, Turn

_NOT_LIFE = (None, "marker", "earlier attack", "earlier wound", "repeat")
_OF_THE_FOE = ("foe wound", "lone foe", "isolated foe")


class _Played(NamedTuple):
    """The result of `Turn.play`, and the least life that it can leave each side."""

    result: Any
    least: tuple[int, int]


class Reserves:
    """One fighter's turns, played with no more life on either side than they need."""

    def __init__(self, turn: Turn) -> None:
        self.turn, me, foe = turn, turn.fighter, turn.fighter.enemy
        mine, theirs = me.effects, list(filter(_acts_out_of_turn, foe.effects))
        # The life from which on more makes no difference, and the life that is kept in play.
        self._enough = _enough(me, mine, theirs, True), _enough(foe, theirs, mine, False)
        self._kept = list(self._enough)
        self._played: dict[Moment, _Played] = {}

    def play(self, moment: Moment, then: Callable[..., Any]) -> Dist[Any] | dict[str, Dist[Any]]:
        """As `Turn.play`, with each moment that it reaches made into `then(*moment)`."""
        me, foe, todo, so_far = moment
        while True:
            mine, theirs = sum(me.lives) - self._kept[0], sum(foe.lives) - self._kept[1]
            mine, theirs = max(0, mine), max(0, theirs)
            my_life, their_life = self.turn.fighter.card.life, self.turn.fighter.enemy.card.life
            less = Moment(_plus(me, -mine, my_life), _plus(foe, -theirs, their_life), todo, so_far)
            result, least = self._played.get(less) or self._play(less)
            if mine and least[0] < self._enough[0]:
                self._kept[0] += 1
            elif theirs and least[1] < self._enough[1]:
                self._kept[1] += 1
            else:
                break

        def restored(after: Moment) -> Any:
            me, foe, todo, so_far = after
            me = _plus(me, mine, my_life) if mine else me
            return then(me, _plus(foe, theirs, their_life) if theirs else foe, todo, so_far)

        if isinstance(result, dict):
            return {name: roll.map(restored) for name, roll in result.items()}
        return result.map(restored)  # type: ignore[no-any-return]

    def _play(self, moment: Moment) -> _Played:
        result = self.turn.play(moment)
        rolls = result.values() if isinstance(result, dict) else [result]
        reached = [after for roll in rolls for after in roll.weights]
        mine = min([sum(after.me.lives) for after in reached])
        theirs = min([sum(after.foe.lives) for after in reached])
        played = self._played[moment] = _Played(result, (mine, theirs))
        return played


@lru_cache(maxsize=4096)
def _plus(side: SideState, life: int, each: int) -> SideState:
    """A hero with more or less life, or a squad with more or fewer figures of 1 life `each`."""
    if not life:
        return side
    total = sum(side.lives) + life
    return side._replace(lives=(1,) * total if each == 1 else (total,))


def _enough(fighter: Fighter, own: list[Effect], others: list[Effect], moving: bool) -> int:
    """The life that a side needs for a turn to go as it would with any more."""
    if (
        (fighter.figures > 1 and fighter.card.life > 1)
        or fighter.lingers
        or fighter.shares_life
        or any(map(_counts_own_life, own))
        or any(map(_counts_foes, others))
    ):
        return fighter.figures * fighter.card.life
    tables = [effect for effect in own if isinstance(effect, Roll)]
    if fighter.figures > 1 and (moving or any(table.each for table in tables)):
        return max([fighter.card.figures, *(row.figures for t in tables for row in t.rows)])
    return 1


def _acts_out_of_turn(effect: Effect) -> bool:
    if isinstance(effect, Dice):
        return bool(effect.defense or effect.foe_attack)
    if isinstance(effect, Roll):
        return effect.timing not in ("before", "instead", "after")
    return not isinstance(effect, Attacks)


def _counts_own_life(effect: Effect) -> bool:
    if isinstance(effect, Dice):
        return effect.per not in _NOT_LIFE + _OF_THE_FOE
    if isinstance(effect, Roll):
        return bool(effect.wounded or effect.least_figures or effect.takes) or any(
            row.heal or row.revive for row in effect.rows
        )
    if isinstance(effect, Save):
        return effect.revives or effect.instead_of_defense
    return isinstance(effect, Attacks) and effect.fewer_per_wound


def _counts_foes(effect: Effect) -> bool:
    if isinstance(effect, Dice):
        return effect.per in _OF_THE_FOE
    if isinstance(effect, Roll) and (effect.takes or any(row.splash for row in effect.rows)):
        return True
    return any(getattr(effect, group, None) for group in ("among", "blast"))
