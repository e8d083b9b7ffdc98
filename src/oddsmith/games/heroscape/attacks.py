"""One attack by one figure: the dice that each side rolls, and all that follows from them."""

from functools import lru_cache, partial, reduce
from typing import Any, NamedTuple, TypeAlias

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

Rolls: TypeAlias = tuple[AttackRoll, tuple[DefenseRoll, ...]]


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


def stance(side: SideState, so_far: TurnState) -> frozenset[str]:
    """The conditions that a side meets at this point of its turn."""
    moved = "charging" if side.charging else "standing"
    return frozenset([moved, "boosted" if so_far.boosts else "unboosted"])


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
        self._most = None if overkill else (max(theirs, mine * self.backfires), mine * struck_back)
        self._rolls: dict[tuple[int, TurnState], Rolls] = {}
        self.impossible = bool(fighter.barred_by(weapon))

    def dice(
        self,
        dice: int,
        me: SideState,
        foe: SideState,
        so_far: TurnState,
        actor: int = -1,
        target: int = 0,
    ) -> Rolls:
        """The attack roll, and the defense roll of each figure that it hits, the target first."""
        fighter, enemy, weapon = self.fighter, self.enemy, self.weapon
        life, foe_wounds = me.life(actor), enemy.card.life - foe.life(target)
        fewer = 0
        for bonus in self.bonuses:
            count = _amount(bonus, fighter, me, foe, life, foe_wounds, so_far)
            fewer += count * bonus.foe_defense
            # A special attack takes no dice from height or from any other power.
            dice += count * bonus.attack if self.normal or bonus.power == weapon.power else 0
        if self.normal:
            dice += fighter.height + sum(row.attack for row in so_far.boosts)
            dice -= me.charging and me.marks.count(SNARED) >= -actor
            for curse in self.curses:
                counts = (foe.life(target), fighter.card.life - life, TurnState())
                dice += curse.foe_attack * _amount(curse, enemy, foe, me, *counts)
        skulls = [e for e in self.skulls if not e.foe_marker or e.foe_marker in foe.marks]
        attack_roll = AttackRoll(
            max(0, dice),
            max((effect.worth for effect in skulls), default=1),
            sum(effect.automatic for effect in skulls),
            any(effect.reroll_one for effect in skulls),
            next((effect.perfect for effect in skulls if effect.perfect), None),
            weapon.again - fighter.d20 if isinstance(weapon.again, int) else weapon.again,
            any(effect.pierce for effect in skulls),
        )
        capping: list[Row | Dice] = [*so_far.boosts, *self.bonuses]
        caps = [each.defense_cap for each in capping if each.defense_cap is not None]
        caught = min(fighter.group(weapon.blast, foe), weapon.most) if weapon.blast else 1
        defenses = [self._defense(enemy, foe, me, target, life, fewer, self.targeted, caps)]
        for figure in range(target + 1, min(target + caught, len(foe.lives))):
            defenses.append(self._defense(enemy, foe, me, figure, life, fewer, self.splashed, []))
        if self.backfires:
            defenses.append(self._defense(fighter, me, foe, actor, life, 0, self.splashed, []))
        return attack_roll, tuple(defenses)

    @property
    def backfires(self) -> bool:
        """Whether the attacker stands in its own blast."""
        return self.weapon.backfire and self.fighter.distance == 1

    def _defense(
        self,
        owner: Fighter,
        side: SideState,
        other: SideState,
        figure: int,
        attacker_life: int,
        change: int,
        occasion: frozenset[str],
        caps: list[int],
    ) -> DefenseRoll:
        life, foe_wounds = side.life(figure), self.fighter.card.life - attacker_life
        dice = owner.card.defense + (0 if self.weapon.ignores_height else owner.height) + change
        for bonus in owner.acting(Dice, occasion):
            count = _amount(bonus, owner, side, other, life, foe_wounds, TurnState())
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
            or side.marks.count(save.power) < save.uses_per_figure * owner.figures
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
        so_far: TurnState,
        actor: int = -1,
        target: int = 0,
    ) -> Dist[Blow]:
        """Attack with one figure, counted from the back, one of the enemy's, from the front."""
        rolls = None if self.varies else self._rolls.get((dice, so_far))
        if rolls is None:
            rolls = self._rolls[dice, so_far] = self.dice(dice, me, foe, so_far, actor, target)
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
            side = side.hurt(first + place, EVERY if hit.slain else hit.wounds)
    return side


def _take(owner: Fighter, side: SideState, hits: tuple[Hit, ...], first: int) -> SideState:
    """As `_wounded`, with what follows from any save."""
    side = _wounded(side, hits, first)
    for hit in hits:
        if save := hit.saved_by:
            side = owner.revived(side) if save.revives else side
            side = side.marked(save.power) if save.uses_per_figure else side
    return side
