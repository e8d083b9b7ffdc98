"""One attack by one figure: its wounds, those that come back, and the powers that it sets off."""

from functools import lru_cache, partial, reduce
from typing import Any, NamedTuple

from oddsmith.core import Dist
from oddsmith.games.heroscape.attack_dice import AttackDice, Rolls, TurnState
from oddsmith.games.heroscape.cards.mechanics import (
    Counter,
    Hide,
    Roll,
    Save,
    Special,
)
from oddsmith.games.heroscape.d20 import (
    ANY_TIME,
    enemy_sets_off,
    roll_table,
    set_off,
    then,
    unblockable,
)
from oddsmith.games.heroscape.dice import Exchange, Hit, exchange, on_d20
from oddsmith.games.heroscape.fighters import Fighter
from oddsmith.games.heroscape.order_markers import LINGERING
from oddsmith.games.heroscape.sides import EVERY, SideState


class Blow(NamedTuple):
    """Both sides after an attack; `wounds` are the target's, even those past its life."""

    me: SideState
    foe: SideState
    wounds: int = 0
    counter: int = 0
    again: bool = False
    hidden: bool = False


class Attack(AttackDice):
    """One way for a fighter to attack.

    Without `overkill`, wounds past a figure's full life are not told apart, which is quicker.
    """

    def __init__(
        self, fighter: Fighter, weapon: Special, posture: frozenset[str], overkill: bool = True
    ) -> None:
        super().__init__(fighter, weapon, posture)
        self.on_wound = fighter.tables("wound", self.occasion)
        self.on_block = self.enemy.tables("block", self.splashed)
        self.hides = self.enemy.acting(Hide, self.targeted)
        everything = [*fighter.effects, *self.enemy.effects]
        self.sets_off = any(
            isinstance(e, Roll) and e.timing in ("wound", "kill", "death", "mishap", "block")
            for e in everything
        )
        # Without these, the attack does nothing but wound.
        self.only_wounds = not (
            self.sets_off
            or any([self.backfires, weapon.spends, weapon.or_die, weapon.hurt])
            or weapon.again in ("wound", "kill")
            or any(hide.after_loss for hide in self.hides)
            or any(effect.clash for effect in self.skulls)
            or any(
                e.any_wound or e.revives or e.uses_per_figure
                for e in everything
                if isinstance(e, Save)
            )
        )
        # The most wounds that are told apart, on the foe and on the attacker.
        mine, theirs = fighter.card.life, self.enemy.card.life
        struck_back = any(isinstance(e, Counter) or getattr(e, "blunder", 0) for e in everything)
        most = max(theirs, mine) if self.backfires else theirs, mine if struck_back else 0
        self._most = None if overkill else most
        self.impossible = bool(fighter.barred_by(weapon))

    def make(
        self,
        dice: int,
        me: SideState,
        foe: SideState,
        so_far: TurnState,
        actor: int = -1,
        target: int = 0,
    ) -> Dist[Blow]:
        """Attack with one figure, counted from the back, one of the enemy's, from the front."""
        rolls = self.dice(dice, me, foe, so_far, actor, target)
        if self.only_wounds:
            blows = _wounds_alone(rolls, self._most, me, foe, actor, target)
        else:
            results = _capped(rolls, self._most)
            blows = results.map(lambda result: self._land(result, me, foe, actor, target))
        for hide in self.hides:
            if not (hide.after_loss or (hide.once_a_turn and so_far.attacks)):
                stopped: Any = Blow(me, foe, hidden=True)
                if hide.wounds:
                    shot = unblockable(self.fighter, me, actor, hide.wounds)
                    stopped = then(shot, partial(Blow, foe=foe, counter=hide.wounds))
                blows = on_d20(self.enemy.faces(hide.roll), stopped, blows)
        return blows

    def _land(
        self, result: Exchange, me: SideState, foe: SideState, actor: int, target: int
    ) -> Any:
        """What one result of the dice does, in order: wounds, costs, counter-wounds, powers."""
        hits, again = result
        mine, hit = me, hits[0]
        if self.backfires:
            mine, hits = _take(self.fighter, me, hits[-1:], len(me.lives) + actor), hits[:-1]
        theirs = _take(self.enemy, foe, hits, target)
        life = foe.life(target)
        wounds = life if hit.slain else hit.wounds
        killed = hit.slain or (wounds >= life and LINGERING not in foe.marks)
        if spent := self.weapon.spends:  # One marker for each figure attacked.
            kept = (spent,) * (mine.marks.count(spent) - len(hits))
            mine = reduce(SideState.marked, kept, mine.unmarked({spent}))
        if self.weapon.or_die and not killed and len(mine.lives) == len(me.lives):
            mine = mine.destroyed(actor)
        if self.weapon.hurt and len(mine.lives) == len(me.lives):
            mine = mine.hurt(actor, self.weapon.hurt)
        blow: Any = Blow(mine, theirs, wounds, hit.counter, again)
        if hit.counter and len(mine.lives) == len(me.lives):
            struck = unblockable(self.fighter, mine, actor, hit.counter)
            blow = then(struck, lambda now: Blow(now, theirs, wounds, hit.counter, again))
        if hit.clash:
            blow = then(blow, lambda now: self._clash(now, actor, target))
        if self.sets_off:
            for table in self.on_wound:
                if wounds >= table.least_wounds:
                    blow = then(
                        blow, self._roll_on_wound(table, EVERY if killed else target, wounds)
                    )
            blow = then(blow, lambda now: self._roll_on_deaths(now, me, foe, hit))
        if self.on_block:
            blocks = sum(not (each.wounds or each.slain) for each in hits)
            blow = enemy_sets_off(self.fighter, "block", self.splashed, blow, blocks)
        if self.hides or self.weapon.again in ("wound", "kill"):
            blow = then(blow, lambda now: self._react(now, len(now.foe.lives) < len(foe.lives)))
        return blow

    def _clash(self, blow: Blow, actor: int, target: int) -> Any:
        """Both figures take a wound that is no part of the attack."""

        def struck(foe: SideState) -> Any:
            wounds = sum(blow.foe.lives) - sum(foe.lives)
            mine = unblockable(self.fighter, blow.me, actor, 1)
            return then(mine, lambda me: blow._replace(me=me, foe=foe, wounds=wounds, counter=1))

        return then(unblockable(self.enemy, blow.foe, target, 1), struck)

    def _roll_on_wound(self, table: Roll, target: int, wounds: int) -> Any:
        """The rule of a power that a wound sets off, such as a poison."""

        def rule(blow: Blow) -> Any:
            def added(after: Any) -> Blow:
                extra = sum(blow.foe.lives) - sum(after.foe.lives)
                on_target = 0 if any(row.splash for row in table.rows) else extra
                return blow._replace(me=after.me, foe=after.foe, wounds=blow.wounds + on_target)

            times = wounds if table.per_wound else 1
            return then(roll_table(self.fighter, table, blow.me, blow.foe, target, times), added)

        return rule

    def _roll_on_deaths(self, blow: Blow, me: SideState, foe: SideState, hit: Hit) -> Any:
        """Roll the powers that each figure destroyed sets off, on either side."""
        kills, losses = len(foe.lives) - len(blow.foe.lives), len(me.lives) - len(blow.me.lives)
        if not (kills or losses):
            return blow
        result = set_off(self.fighter, "kill", self.occasion, blow, kills)
        result = enemy_sets_off(self.fighter, "death", self.targeted, result, kills)
        # An attacker that falls to a counter-wound is the foe's kill.
        return enemy_sets_off(
            self.fighter, "kill" if hit.counter else "mishap", ANY_TIME, result, losses
        )

    def _react(self, blow: Blow, killed: bool) -> Any:
        """A wound or a kill may earn another attack, and a foe that lost a figure may hide."""
        if self.weapon.again in ("wound", "kill"):
            blow = blow._replace(again=killed if self.weapon.again == "kill" else blow.wounds > 0)
        result: Any = blow
        for hide in self.hides:
            if hide.after_loss and killed:
                result = on_d20(self.enemy.faces(hide.roll), blow._replace(hidden=True), result)
        return result


@lru_cache(maxsize=4096)
def _capped(rolls: Rolls, most: tuple[int, int] | None) -> Dist[Exchange]:
    """The results of some rolls, with no more than `most` wounds on the foe and on the attacker."""
    if most is None:
        return exchange(*rolls)

    def capped(hit: Hit) -> Hit:
        return Hit(min(hit.wounds, most[0]), min(hit.counter, most[1]), *hit[2:])

    return exchange(*rolls).map(lambda result: (tuple(map(capped, result[0])), result[1]))


@lru_cache(maxsize=16384)
def _wounds_alone(
    rolls: Rolls,
    most: tuple[int, int] | None,
    me: SideState,
    foe: SideState,
    actor: int,
    target: int,
) -> Dist[Blow]:
    """An attack that sets off no power goes the same way whichever cards roll these dice."""

    def landed(result: Exchange) -> Blow:
        hits, again = result
        wounds, counter = foe.life(target) if hits[0].slain else hits[0].wounds, hits[0].counter
        mine = me.hurt(actor, counter) if counter else me
        return Blow(mine, _wounded(foe, hits, target), wounds, counter, again)

    return _capped(rolls, most).map(landed)


def _wounded(side: SideState, hits: tuple[Hit, ...], first: int) -> SideState:
    """A side after hits on its figures from `first` on."""
    # From the back, so that a figure's death does not renumber those still to be hit.
    for place in range(len(hits) - 1, -1, -1):
        hit = hits[place]
        if (hit.wounds or hit.slain) and side.lives:  # Shared life may have run out.
            figure = first + place
            side = side.destroyed(figure) if hit.slain else side.hurt(figure, hit.wounds)
    return side


def _take(owner: Fighter, side: SideState, hits: tuple[Hit, ...], first: int) -> SideState:
    """As `_wounded`, with what follows from any save."""
    side = _wounded(side, hits, first)
    for hit in hits:
        if save := hit.saved_by:
            side = owner.revived(side) if save.revives else side
            side = side.marked(save.power) if save.uses_per_figure else side
    return side
