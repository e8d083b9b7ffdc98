"""One attack by one figure: the dice that each side rolls, and all that follows from them."""

from collections.abc import Hashable
from functools import partial, reduce
from typing import Any, NamedTuple

from oddsmith.core import Dist
from oddsmith.games.heroscape.cards.mechanics import (
    Counter,
    Dice,
    Hide,
    Roll,
    Row,
    Save,
    Shields,
    Skulls,
    Special,
)
from oddsmith.games.heroscape.d20 import (
    SNARED,
    enemy_sets_off,
    roll_table,
    set_off,
    then,
    unblockable,
)
from oddsmith.games.heroscape.dice import AttackRoll, DefenseRoll, Exchange, Hit, exchange, on_d20
from oddsmith.games.heroscape.fighters import EVERY, NORMAL, Fighter, SideState
from oddsmith.games.heroscape.order_markers import LINGERING

# The fields of an effect that make its dice depend on how the duel stands.
_VARYING = ("per", "uses_per_figure", "foe_marker", "instead_of_defense")


class TurnState(NamedTuple):
    """What this turn has built up: its d20 boosts, and its attacks and wounds on this target.

    `repeats` counts the attacks that the acting figure has made in its series, on any target.
    """

    boosts: tuple[Row, ...] = ()
    attacks: int = 0
    wounds: int = 0
    repeats: int = 0


class Blow(NamedTuple):
    """Both sides after an attack; `wounds` are the target's, even those past its life."""

    me: SideState
    foe: SideState
    wounds: int = 0
    counter: int = 0
    again: bool = False
    hidden: bool = False


def stance(force: SideState, tempo: TurnState) -> frozenset[str]:
    """The conditions that a side meets at this point of its turn."""
    moved = "charging" if force.charging else "standing"
    return frozenset([moved, "boosted" if tempo.boosts else "unboosted"])


def _amount(
    effect: Dice,
    owner: Fighter,
    own: SideState,
    foe: SideState,
    life: int,
    foe_wounds: int,
    at: TurnState,
) -> int:
    """How many times a dice bonus counts, for a figure that has `life` left."""
    if effect.per is None:
        return 1
    if effect.marker and effect.marker not in own.marks:
        return 0
    if effect.per in ("lone foe", "isolated foe"):
        return int(owner.group("engaged" if effect.per == "lone foe" else "cluster", foe) == 1)
    if effect.per == "last order marker":
        return int(len(owner.orders.hidden(own.marks)) == 1)
    count = {
        "wound": owner.card.life - life,
        "foe wound": foe_wounds,
        "marker": own.marks.count(effect.marker or effect.power),
        "squadmate": len(own.lives) - 1,
        "fallen": owner.figures - len(own.lives),
        "earlier attack": at.attacks,
        "earlier wound": at.wounds,
        "repeat": at.repeats,
        "foe order marker": owner.enemy.orders.at_stake and owner.enemy.orders.revealed(foe.marks),
    }[effect.per]
    return int(count >= effect.at) if effect.at else min(count, effect.most)


class Attack:
    """One way for a fighter to attack, with the powers that bear on it looked up once.

    Without `overkill`, wounds past a figure's full life are not told apart, which is quicker.
    """

    def __init__(
        self, fighter: Fighter, weapon: Special, posture: frozenset[str], overkill: bool = True
    ) -> None:
        self.overkill = overkill
        self.fighter, self.enemy, self.weapon = fighter, fighter.enemy, weapon
        self.normal = weapon.power == NORMAL
        kind = "normal" if self.normal else "special"
        self.occasion = posture | {kind, weapon.power}
        self.splashed = frozenset([kind])
        self.targeted = self.splashed | {"targeted"}
        self.bonuses = fighter.acting(Dice, self.occasion)
        self.curses = [e for e in self.enemy.acting(Dice, self.targeted) if e.foe_attack]
        self.skulls = fighter.acting(Skulls, self.occasion)
        self.on_wound = fighter.tables("wound", self.occasion)
        self.hides = self.enemy.acting(Hide, self.targeted)
        everything = [*fighter.effects, *self.enemy.effects]
        self.sets_off = any(
            isinstance(e, Roll) and e.timing in ("wound", "kill", "death", "mishap", "block")
            for e in everything
        )
        # Without these, the dice are the same in every position.
        met = "charging" in posture and self.enemy.tables("approach", frozenset())
        self.varies = bool(weapon.blast or met) or any(
            getattr(e, field, None) for e in everything for field in _VARYING
        )
        self._rolls: dict[Hashable, Dist[Exchange]] = {}
        self.impossible = bool(fighter.barred_by(weapon))

    def dice(
        self,
        dice: int,
        me: SideState,
        foe: SideState,
        tempo: TurnState,
        actor: int = -1,
        target: int = 0,
    ) -> tuple[AttackRoll, tuple[DefenseRoll, ...]]:
        """The attack roll, and the defense roll of each figure that it hits, the target first."""
        fighter, enemy, weapon = self.fighter, self.enemy, self.weapon
        life, foe_wounds = me.life(actor), enemy.card.life - foe.life(target)
        fewer = 0
        for bonus in self.bonuses:
            count = _amount(bonus, fighter, me, foe, life, foe_wounds, tempo)
            fewer += count * bonus.foe_defense
            # A special attack takes no dice from height or from any other power.
            dice += count * bonus.attack if self.normal or bonus.power == weapon.power else 0
        if self.normal:
            dice += fighter.height + sum(row.attack for row in tempo.boosts)
            dice -= me.charging and me.marks.count(SNARED) >= -actor
            for curse in self.curses:
                counts = (foe.life(target), fighter.card.life - life, TurnState())
                dice += curse.foe_attack * _amount(curse, enemy, foe, me, *counts)
        skulls = [e for e in self.skulls if not e.foe_marker or e.foe_marker in foe.marks]
        swing = AttackRoll(
            max(0, dice),
            max((effect.worth for effect in skulls), default=1),
            sum(effect.automatic for effect in skulls),
            any(effect.reroll_one for effect in skulls),
            next((effect.perfect for effect in skulls if effect.perfect), None),
            weapon.again - fighter.d20 if isinstance(weapon.again, int) else weapon.again,
            any(effect.pierce for effect in skulls),
        )
        capping: list[Row | Dice] = [*tempo.boosts, *self.bonuses]
        caps = [each.defense_cap for each in capping if each.defense_cap is not None]
        caught = min(fighter.group(weapon.blast, foe), weapon.most) if weapon.blast else 1
        guards = [self._guard(enemy, foe, me, target, life, fewer, self.targeted, caps)]
        for figure in range(target + 1, min(target + caught, len(foe.lives))):
            guards.append(self._guard(enemy, foe, me, figure, life, fewer, self.splashed, []))
        if self.backfires:
            guards.append(self._guard(fighter, me, foe, actor, life, 0, self.splashed, []))
        return swing, tuple(guards)

    @property
    def backfires(self) -> bool:
        """Whether the attacker stands in its own blast."""
        return self.weapon.backfire and self.fighter.distance == 1

    def _guard(
        self,
        owner: Fighter,
        force: SideState,
        other: SideState,
        figure: int,
        attacker_life: int,
        change: int,
        occasion: frozenset[str],
        caps: list[int],
    ) -> DefenseRoll:
        life, foe_wounds = force.life(figure), self.fighter.card.life - attacker_life
        dice = owner.card.defense + (0 if self.weapon.ignores_height else owner.height) + change
        for bonus in owner.acting(Dice, occasion):
            count = _amount(bonus, owner, force, other, life, foe_wounds, TurnState())
            dice += bonus.defense * count
        # A figure that is forbidden to roll gets no automatic shield, which is added to a roll.
        shields = [] if 0 in caps else owner.acting(Shields, occasion)
        counters = any(effect.blunder for effect in self.skulls) or any(
            not (owner.card.has([c.unless_both]) and self.fighter.card.has([c.unless_both]))
            for c in owner.acting(Counter, occasion)
        )
        saves = [
            (save, owner.faces(save.roll) + (owner.distance if save.plus_distance else 0))
            for save in owner.acting(Save, occasion)
            if not save.uses_per_figure
            or force.marks.count(save.power) < save.uses_per_figure * owner.figures
        ]
        return DefenseRoll(
            max(0, min([dice, *caps])),
            max((effect.worth for effect in shields), default=1),
            sum(effect.automatic for effect in shields),
            any(effect.reroll for effect in shields),
            min((effect.cap for effect in shields if effect.cap is not None), default=None),
            counters,
            tuple(saves),
            any(effect.clash for effect in self.skulls),
            life if any(save.instead_of_defense for save, _ in saves) else 0,
        )

    def make(
        self,
        dice: int,
        me: SideState,
        foe: SideState,
        tempo: TurnState,
        actor: int = -1,
        target: int = 0,
    ) -> Dist[Blow]:
        """Attack with one figure, counted from the back, one of the enemy's, from the front."""
        key: Hashable = (dice, tempo)
        if self.varies or key not in self._rolls:
            rolled = self.dice(dice, me, foe, tempo, actor, target)
            key = rolled if self.varies else key
            if key not in self._rolls:
                roll = exchange(*rolled)
                self._rolls[key] = roll if self.overkill else roll.map(self._without_overkill)
        blows = self._rolls[key].map(lambda result: self._land(result, me, foe, actor, target))
        for hide in self.hides:
            if not (hide.after_loss or (hide.once_a_turn and tempo.attacks)):
                stopped: Any = Blow(me, foe, hidden=True)
                if hide.wounds:
                    shot = unblockable(self.fighter, me, actor, hide.wounds)
                    stopped = then(shot, partial(Blow, foe=foe, counter=hide.wounds))
                blows = on_d20(self.enemy.faces(hide.roll), stopped, blows)
        return blows

    def _without_overkill(self, result: Exchange) -> Exchange:
        mine, most = self.fighter.card.life, self.enemy.card.life
        most = max(most, mine) if self.backfires else most
        hits = (Hit(min(hit.wounds, most), min(hit.counter, mine), *hit[2:]) for hit in result[0])
        return tuple(hits), result[1]

    def _land(
        self, result: Exchange, me: SideState, foe: SideState, actor: int, target: int
    ) -> Any:
        hits, again = result
        mine, theirs, hit = me, foe, hits[0]
        if self.backfires:
            mine, hits = _take(self.fighter, me, hits[-1:], len(me.lives) + actor), hits[:-1]
        theirs = _take(self.enemy, foe, hits, target)
        life = foe.life(target)
        wounds = life if hit.slain else hit.wounds
        killed = hit.slain or (wounds >= life and LINGERING not in foe.marks)
        if spent := self.weapon.spends:
            kept = (spent,) * (mine.marks.count(spent) - len(hits))
            mine = reduce(SideState.marked, kept, mine.unmarked({spent}))
        if self.weapon.or_die and not killed and len(mine.lives) == len(me.lives):
            mine = mine.hurt(actor, EVERY)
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
                    blow = then(blow, self._deepen(table, EVERY if killed else target, wounds))
            blow = then(blow, lambda now: self._count_the_dead(now, me, foe, hit))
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

    def _deepen(self, table: Roll, target: int, wounds: int) -> Any:
        def rule(blow: Blow) -> Any:
            def deeper(after: Any) -> Blow:
                extra = sum(blow.foe.lives) - sum(after.foe.lives)
                on_target = 0 if any(row.splash for row in table.rows) else extra
                return blow._replace(me=after.me, foe=after.foe, wounds=blow.wounds + on_target)

            times = wounds if table.per_wound else 1
            return then(roll_table(self.fighter, table, blow.me, blow.foe, target, times), deeper)

        return rule

    def _count_the_dead(self, blow: Blow, me: SideState, foe: SideState, hit: Hit) -> Any:
        kills, losses = len(foe.lives) - len(blow.foe.lives), len(me.lives) - len(blow.me.lives)
        result = set_off(self.fighter, "kill", self.occasion, blow, kills)
        result = enemy_sets_off(self.fighter, "death", self.targeted, result, kills)
        countered = losses if hit.counter else 0
        result = enemy_sets_off(self.fighter, "mishap", frozenset(), result, losses - countered)
        return enemy_sets_off(self.fighter, "kill", frozenset(), result, countered)

    def _react(self, blow: Blow, killed: bool) -> Any:
        if self.weapon.again in ("wound", "kill"):
            blow = blow._replace(again=killed if self.weapon.again == "kill" else blow.wounds > 0)
        result: Any = blow
        for hide in self.hides:
            if hide.after_loss and killed:
                result = on_d20(self.enemy.faces(hide.roll), blow._replace(hidden=True), result)
        return result


def _take(owner: Fighter, force: SideState, hits: tuple[Hit, ...], first: int) -> SideState:
    """A side after hits on its figures from `first` on."""
    # From the back, so that a figure's death does not renumber those still to be hit.
    for place in range(len(hits) - 1, -1, -1):
        hit = hits[place]
        if (hit.wounds or hit.slain) and force.lives:  # Shared life may have run out.
            force = force.hurt(first + place, EVERY if hit.slain else hit.wounds)
    for hit in hits:
        if save := hit.saved_by:
            force = owner.revived(force) if save.revives else force
            force = force.marked(save.power) if save.uses_per_figure else force
    return force
