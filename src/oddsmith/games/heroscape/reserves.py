"""Playing a turn once for all the positions that differ only in life that it cannot reach.

Three Stingers shoot the same whether four or forty stand behind them. So a turn is played with
that reserve set aside, and the reserve is put back after it. If a side then comes so low that the
reserve could have mattered, less is set aside and the turn is played again. Order markers
are set aside too, where nothing in the rest of the turn looks at them.

A new mechanic that reads how much life a side has must be named at the foot of this file.
"""

from collections.abc import Callable
from functools import lru_cache
from typing import Any, NamedTuple

from oddsmith.core import Dist
from oddsmith.games.heroscape.cards.effects import counted_per, gives_life_back
from oddsmith.games.heroscape.cards.mechanics import (
    IN_OWN_TURN,
    Attacks,
    Dice,
    Effect,
    Lingers,
    Roll,
    Save,
)
from oddsmith.games.heroscape.fighters import Fighter
from oddsmith.games.heroscape.order_markers import LOST, TURN
from oddsmith.games.heroscape.sides import SideState
from oddsmith.games.heroscape.steps import Moment
from oddsmith.games.heroscape.turns import Turn

# What dice can be counted `per`: things other than life, and things about the foe's life.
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
        backfires = any(special.backfire for special in turn.specials)
        mine = [e for e in me.effects if backfires or not _only_defends(e)]
        theirs = list(filter(_acts_out_of_turn, foe.effects))
        # The life from which on more makes no difference, and the life that is kept in play.
        self._enough = _enough(me, mine, theirs, True), _enough(foe, theirs, mine, False)
        self._kept = list(self._enough)
        self._squads = me.figures > 1, foe.figures > 1
        followed = me.orders.followed or foe.orders.followed
        self._ignores_orders = followed and not any(map(_reads_orders, me.effects + foe.effects))
        self._played: dict[tuple[Any, ...], _Played] = {}

    def play(self, moment: Moment, then: Callable[..., Any]) -> Dist[Any] | dict[str, Dist[Any]]:
        """As `Turn.play`, with each moment that it reaches made into `then(*moment)`."""
        me, foe, todo, so_far = moment
        my_marks: tuple[str, ...] = ()
        their_marks: tuple[str, ...] = ()
        if self._ignores_orders and not any(getattr(step.power, "discards", 0) for step in todo):
            (me, my_marks), (foe, their_marks) = _without_orders(me), _without_orders(foe)
        (my_squad, their_squad), kept, enough = self._squads, self._kept, self._enough
        while True:  # `mine` and `theirs` are the life set aside.
            mine, theirs = max(0, sum(me.lives) - kept[0]), max(0, sum(foe.lives) - kept[1])
            less = _plus(me, -mine, my_squad), _plus(foe, -theirs, their_squad), todo, so_far
            result, least = self._played.get(less) or self._play(Moment(*less))
            if mine and least[0] < enough[0]:
                kept[0] += 1
            elif theirs and least[1] < enough[1]:
                kept[1] += 1
            else:
                break

        def restored(after: Moment) -> Any:
            me, foe, todo, so_far = after
            if mine or my_marks:
                me = _plus(me, mine, my_squad, my_marks)
            if theirs or their_marks:
                foe = _plus(foe, theirs, their_squad, their_marks)
            return then(me, foe, todo, so_far)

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
def _plus(side: SideState, life: int, squad: bool, marks: tuple[str, ...] = ()) -> SideState:
    """A side with more or less life, which a `squad` has as figures, and with more marks."""
    total = sum(side.lives) + life
    lives = (1,) * total if squad else (total,)
    return SideState(
        lives if life else side.lives, tuple(sorted(side.marks + marks)), side.charging
    )


@lru_cache(maxsize=4096)
def _without_orders(side: SideState) -> tuple[SideState, tuple[str, ...]]:
    orders = tuple(mark for mark in side.marks if mark == TURN or mark in LOST)
    return side.unmarked(orders), orders


def _reads_orders(effect: Effect) -> bool:
    """Whether an effect looks at order markers, other than to take one before the attack."""
    if isinstance(effect, Roll):
        return effect.reveals_x or (effect.discards and effect.timing != "before")
    return isinstance(effect, Lingers) or "order marker" in counted_per(effect)


def _enough(fighter: Fighter, own: list[Effect], others: list[Effect], moving: bool) -> int:
    """The life that a side needs for a turn to go as it would with any more."""
    if (
        (fighter.figures > 1 and fighter.card.life > 1)
        or fighter.lingers
        or fighter.shares_life
        or any(map(_counts_own_life, own))
        or any(_counts_foes(effect, fighter.figures > 1) for effect in others)
    ):
        return fighter.figures * fighter.card.life
    tables = [effect for effect in own if isinstance(effect, Roll)]
    if fighter.figures > 1 and (moving or any(t.each or t.least_figures for t in tables)):
        acting = [fighter.card.figures, *(row.figures for t in tables for row in t.rows)]
        return max(acting + [table.least_figures for table in tables])
    return 1


def _only_defends(effect: Effect) -> bool:
    if isinstance(effect, Dice):
        return not (effect.attack or effect.foe_defense)
    return isinstance(effect, Save)


def _acts_out_of_turn(effect: Effect) -> bool:
    if isinstance(effect, Dice):
        return bool(effect.defense or effect.foe_attack)
    if isinstance(effect, Roll):
        return effect.timing not in IN_OWN_TURN
    return not isinstance(effect, Attacks)


def _counts_own_life(effect: Effect) -> bool:
    if isinstance(effect, Dice):
        return effect.per not in _NOT_LIFE + _OF_THE_FOE
    if isinstance(effect, Roll):
        return gives_life_back(effect) or bool(effect.wounded or effect.takes)
    if isinstance(effect, Save):
        return effect.revives or effect.instead_of_defense
    return isinstance(effect, Attacks) and effect.fewer_per_wound


def _counts_foes(effect: Effect, squad: bool) -> bool:
    if isinstance(effect, Dice):
        return effect.per in _OF_THE_FOE
    if isinstance(effect, Roll) and (
        effect.takes or any(row.splash or row.sweep for row in effect.rows)
    ):
        return True
    return squad and any(getattr(effect, group, None) for group in ("among", "blast"))
