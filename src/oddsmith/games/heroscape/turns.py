"""The rules of one side's turn, a step at a time. `steps.py` joins the steps together.

A turn offers the powers that come before the attack, activates a card's worth of figures, lets each
of them act, and offers the powers that come after. `attacks.py` has the rules of one attack.
"""

from collections.abc import Callable
from typing import Any, ClassVar

from oddsmith.core import Dist
from oddsmith.games.heroscape.attack_dice import TurnState, stance
from oddsmith.games.heroscape.attacks import Attack, Blow
from oddsmith.games.heroscape.cards.effects import counted_per
from oddsmith.games.heroscape.cards.mechanics import Attacks, Hide, Roll, Row, Special
from oddsmith.games.heroscape.d20 import ANY_TIME, Rolled, enemy_sets_off, roll_table, then
from oddsmith.games.heroscape.dice import dice_named
from oddsmith.games.heroscape.fighters import NORMAL, Fighter, attack_count
from oddsmith.games.heroscape.order_markers import LINGERING, LOST_X, TURN, TURNS_A_ROUND
from oddsmith.games.heroscape.positions import meets
from oddsmith.games.heroscape.sides import DOOMED, SideState
from oddsmith.games.heroscape.steps import (
    HIDDEN,
    OTHER_FOES,
    PAUSE,
    Moment,
    Options,
    Step,
    Stepper,
    moment_of,
    onward,
)

USE, SKIP, HOLD = "Use", "Skip", "Hold back"
_MOST_COUNTED = 12  # An attack that can repeat for ever must not count for ever.


class Turn(Stepper):
    """The rules of one fighter's turns; with `may_hold`, a figure may decline a risky attack."""

    def __init__(self, fighter: Fighter, may_hold: bool = False) -> None:
        super().__init__()
        self.fighter, self.may_hold = fighter, may_hold
        tables = [effect for effect in fighter.effects if isinstance(effect, Roll)]
        before, after = (
            [Step("offer", table) for table in tables if table.timing == timing]
            for timing in ("before", "after")
        )
        self._closing = (Step("close"),) if fighter.lingers or fighter.enemy.lingers else ()
        if any(step.power.discards for step in before):
            before.append(PAUSE)  # The attacks go the same way whichever marker is lost.
        self.agenda = (*before, Step("activate"), *after, *self._closing)
        self.instead = [table for table in tables if table.timing == "instead"]
        self.specials = [effect for effect in fighter.effects if isinstance(effect, Special)]
        self.sweep = fighter.normal_attack([Attacks(among="engaged")])
        self.keeps_count = any(
            counted_per(effect) in ("earlier attack", "earlier wound") for effect in fighter.effects
        ) or any(isinstance(each, Hide) and each.once_a_turn for each in fighter.enemy.effects)
        self.counts_repeats = any(counted_per(e) == "repeat" for e in fighter.effects)
        theirs = [effect for effect in fighter.enemy.effects if isinstance(effect, Roll)]
        self._turn_markers = {t.turn_marker for t in (*tables, *theirs) if t.once_a_turn}
        self._veils = {row.veil for table in tables for row in table.rows if row.veil}
        self._attacks: dict[tuple[Special, bool, bool], Attack] = {}
        self._weapons: dict[tuple[bool, tuple[Row, ...]], list[Special]] = {}

    def is_stunned(self, me: SideState) -> bool:
        """Whether the side has lost its order marker for the turn that has begun."""
        return bool(me.marks) and self.fighter.orders.turn_lost(me.marks)

    def begin(self, me: SideState, foe: SideState) -> Moment:
        """The start of a turn."""
        if self._turn_markers:
            me, foe = me.unmarked(self._turn_markers), foe.unmarked(self._turn_markers)
        if self.fighter.orders.followed:
            me, foe = self._count_turn(me, foe)
        if self.is_stunned(me) or not (me.lives and foe.lives):
            return Moment(me, foe, (Step("wait"), *self._closing))
        if self._veils:
            me = me.unmarked(self._veils)
        return Moment(me, foe, (Step("approach"), *self.agenda) if me.charging else self.agenda)

    def step(self, moment: Moment) -> Moment | Dist[Moment] | Options:
        """Take the first step alone, which may roll dice or offer a choice."""
        return self._STEPS[moment.todo[0].do](self, moment, moment.todo[0])  # type: ignore[no-any-return]

    def weapons(self, moment: Moment) -> list[Special]:
        """The attacks that reach the foe and that it does not forbid, whether spent or not."""
        key = moment.me.charging, moment.so_far.boosts
        if key not in self._weapons:
            fighter, posture = self.fighter, stance(moment.me, moment.so_far)
            sweeping = any(row.sweep for row in moment.so_far.boosts)
            attacks = self.specials
            if fighter.distance <= fighter.reach_when(posture):
                attacks = [self.sweep if sweeping else fighter.normal, *attacks]
            self._weapons[key] = [w for w in attacks if not self._attack_with(w, moment).impossible]
        return [weapon for weapon in self._weapons[key] if not self._is_barred(weapon, moment)]

    def _count_turn(self, me: SideState, foe: SideState) -> tuple[SideState, SideState]:
        """Both sides as the next order marker comes up. Free turns all count as one round."""
        taken = me.marks.count(TURN)
        if taken < TURNS_A_ROUND:
            me = me.marked(TURN)
            if self.fighter.enemy.orders.followed and foe.marks.count(TURN) < taken:
                foe = foe.marked(TURN)  # It has spent a turn on closing in.
        return _lingering(self.fighter, me), _lingering(self.fighter.enemy, foe)

    def _close(self, moment: Moment, _: Step) -> Moment:
        """After the last turn of a round, a figure that has lingered falls."""
        me, foe = moment.me, moment.foe
        if me.marks.count(TURN) == foe.marks.count(TURN) == TURNS_A_ROUND:
            me, foe = _unless_doomed(me), _unless_doomed(foe)
        return onward(moment._replace(me=me, foe=foe))

    def _approach(self, moment: Moment, _: Step) -> Any:
        """A side that closes in sets off the powers that wait for it."""
        struck = enemy_sets_off(self.fighter, "approach", ANY_TIME, moment, 1)
        return then(struck, onward)

    def _offer(self, moment: Moment, step: Step) -> Any:
        """Use a d20 power that is ready, or skip it if the player may."""
        table: Roll = step.power
        if not self._ready(table, moment) or (table.recoil and not self.fighter.weapons):
            return onward(moment)
        if table.takes and not self._most_taken(table, moment):
            return onward(moment)
        use = onward(moment, Step("take" if table.takes else "roll", table))
        return {USE: use, SKIP: onward(moment)} if self._may_skip(table) else use

    def _may_skip(self, table: Roll) -> bool:
        """An X that the foe can remove or count may be better left hidden."""
        risky = table.reveals_x and self.fighter.orders.at_stake
        return table.optional or risky or bool(table.takes)

    def _most_taken(self, table: Roll, moment: Moment) -> int:
        """How many of the foe's wounds a figure can take over and live."""
        foe_wounds = self.fighter.enemy.card.life - moment.foe.life(0)
        return min(table.takes, foe_wounds, moment.me.life(-1) - 1)

    def _take(self, moment: Moment, step: Step) -> Any:
        """Pick how many of the foe's wounds to take over, and then roll."""
        options: Options = {}
        for wounds in range(1, self._most_taken(step.power, moment) + 1):
            me, foe = moment.me.hurt(-1, wounds), moment.foe.healed(0, wounds)
            name = f"{step.power.power} for {wounds} wound{'s' * (wounds > 1)}"
            options[name] = onward(moment._replace(me=me, foe=foe), Step("roll", step.power))
        return options if len(options) > 1 else options.popitem()[1]

    def _ready(self, power: Roll | Special, moment: Moment) -> bool:
        """Whether a power has uses left, and its conditions are met."""
        if power.uses and moment.me.marks.count(power.power) >= power.uses:
            return False
        if power.marker and power.marker not in moment.me.marks:
            return False
        if isinstance(power, Roll):
            if power.round_marker in moment.foe.marks and power.stuns:
                return False
            if power.once_a_round and power.round_marker in moment.me.marks:
                return False
            if power.wounded > self.fighter.card.life - moment.me.life(-1):
                return False
            if power.least_figures > len(moment.me.lives):
                return False
            if power.reveals_x and LOST_X in moment.me.marks:
                return False
        return not power.when or meets(power, stance(moment.me, moment.so_far))

    def _is_barred(self, weapon: Special, moment: Moment) -> bool:
        """Whether a d20 of this turn forbids an attack, or a veil keeps it from a distant foe."""
        me, foe, _, so_far = moment
        if self.fighter.distance > 1 and (me.marks or foe.marks):
            unseen = "Unseen" in foe.marks and not weapon.ignores_sight
            if unseen or "Darkness" in me.marks + foe.marks:
                return True
        return bool(so_far.boosts) and any(row.bars == weapon.power for row in so_far.boosts)

    def _roll(self, moment: Moment, step: Step) -> Any:
        """Roll a power's d20, which may end the attacks, boost them or give another turn."""
        table: Roll = step.power
        me = moment.me.marked(table.power) if table.uses else moment.me
        me = me.marked(table.round_marker) if table.once_a_round else me

        def carry_on(rolled: Rolled) -> Moment:
            todo, so_far = moment.todo[1:], moment.so_far
            if any(row.stop for row in rolled.rows):
                todo = _without_attacks(todo)
            if boosts := tuple(row for row in rolled.rows if row.boosts):
                so_far = so_far._replace(boosts=so_far.boosts + boosts)
            if any(row.turn for row in rolled.rows):
                fresh = rolled.me._replace(charging=False)
                barred = tuple(row for row in rolled.rows if row.bars)
                return moment_of(fresh, rolled.foe, (PAUSE, *self.agenda), TurnState(barred))
            return moment_of(rolled.me, rolled.foe, todo, so_far)

        def after_mishaps(rolled: Rolled) -> Any:
            lost = len(me.lives) - len(rolled.me.lives)
            return enemy_sets_off(self.fighter, "mishap", ANY_TIME, rolled, lost)

        times = self.fighter.card.life - me.life(-1) if table.takes else 1
        result = roll_table(self.fighter, table, me, moment.foe.weakest_first(), times=times)
        if self.fighter.enemy.tables("mishap", ANY_TIME):
            result = then(result, after_mishaps)
        return then(result, carry_on)

    def _activate(self, moment: Moment, _: Step) -> Any:
        """One turn activates at most one card's worth of figures."""
        most = max([self.fighter.card.figures, *(row.figures for row in moment.so_far.boosts)])
        return onward(moment, Step("act", None, min(most, len(moment.me.lives)), first=True))

    def _act(self, moment: Moment, step: Step) -> Any:
        """One figure picks its attack; the first may instead commit the whole squad."""
        fighter, me, foe = self.fighter, moment.me, moment.foe
        actor, first = min(step.actor, len(me.lives)), step.first
        others = [Step("act", None, actor - 1)] if actor > 1 else []
        options: Options = {}
        weapons = self.weapons(moment)
        for weapon in weapons:
            if not self._ready(weapon, moment):
                continue
            spent = moment._replace(me=me.marked(weapon.power)) if weapon.uses else moment
            if weapon.each:  # Every figure makes this attack, or none does.
                if first:
                    volley = [self._series(weapon, who, moment) for who in range(actor, 0, -1)]
                    options[weapon.power] = onward(spent, *volley)
            elif weapon.with_normal and NORMAL in options:
                # It adds to the normal attack, so alone it is of use only to one who holds back.
                both = [self._series(each, actor, moment) for each in (weapons[0], weapon)]
                orders = {f"{weapon.power} last": both}
                if weapon.with_normal == "either order":
                    orders[f"{weapon.power} first"] = both[::-1]
                if self.may_hold:
                    orders[weapon.power] = both[1:]
                else:
                    del options[NORMAL]
                options |= {name: onward(spent, *steps, *others) for name, steps in orders.items()}
            elif weapon.together == 1:
                options[weapon.power] = onward(spent, self._series(weapon, actor, moment), *others)
            elif first and actor >= weapon.together:  # One attack by the whole squad.
                options[weapon.power] = onward(spent, self._series(weapon, actor, moment))
        for table in self.instead:
            futile = all(row.revive for row in table.rows) and len(me.lives) == fighter.figures
            if self._ready(table, moment) and (first or not table.each) and not futile:
                rest = [] if table.each else others
                options[table.power] = onward(moment, Step("roll", table), *rest)
        if not options or (self.may_hold and self._risky(me, foe, moment)):
            options[HOLD] = onward(moment, *others)
        return options if len(options) > 1 else options.popitem()[1]

    def _risky(self, me: SideState, foe: SideState, moment: Moment) -> bool:
        """Whether a normal attack could wound the attacker, who is free not to make it."""
        if any(row.must_attack for row in moment.so_far.boosts):
            return False
        attack = self._attack_with(self.fighter.normal, moment)
        if any(hide.wounds for hide in attack.hides) or any(s.clash for s in attack.skulls):
            return True
        _, (defense, *_) = attack.dice(self.fighter.card.attack, me, foe, moment.so_far)
        return defense.counters

    def _series(self, weapon: Special, actor: int, moment: Moment) -> Step:
        """The step in which one figure makes all its attacks with a weapon."""
        count = weapon.budget or attack_count(weapon)
        if weapon.fewer_per_wound:
            count = max(1, count - (self.fighter.card.life - moment.me.life(-actor)))
        room = self.fighter.group(weapon.among, moment.foe) if weapon.among else 0
        return Step("attack", weapon, actor, count, room)

    def _attack_with(self, weapon: Special, moment: Moment) -> Attack:
        key = (weapon, moment.me.charging, bool(moment.so_far.boosts))
        if key not in self._attacks:
            posture = stance(moment.me, moment.so_far)
            self._attacks[key] = Attack(self.fighter, weapon, posture, overkill=False)
        return self._attacks[key]

    def _attack(self, moment: Moment, step: Step) -> Any:
        """Make one attack of a series, which goes on while it has attacks and targets left."""
        weapon: Special = step.power
        me, foe, todo, so_far = moment
        if step.actor > len(me.lives) or step.target >= len(foe.lives):
            return onward(moment)
        sizes = [n for n in weapon.dice if n <= step.left] if weapon.budget else weapon.dice
        if not step.dice and len(sizes) > 1:
            return {dice_named(n): onward(moment, step._replace(dice=n)) for n in sizes}
        if not step.target:  # Else the figures that this series has hit stay in front, spared.
            foe = foe.weakest_first()
        dice, rest = step.dice or sizes[0], todo[1:]
        left = step.left - (dice if weapon.budget else 1)
        can_go_on = left >= (min(weapon.dice) if weapon.budget else 1)
        afresh = TurnState(so_far.boosts)

        def carry_on(blow: Blow) -> Moment:
            killed, todo = len(blow.foe.lives) < len(foe.lives), rest
            attacker_fell = len(blow.me.lives) < len(me.lives)
            if self.is_stunned(blow.me):
                return moment_of(blow.me._replace(charging=False), blow.foe, _ending(rest), so_far)
            if blow.hidden and not killed:  # No attack was made, so another foe may be picked.
                todo = (step._replace(dice=0), *todo)
            elif (can_go_on or blow.again) and step.room != 1 and not attacker_fell:
                more = step._replace(
                    left=step.left if blow.again else left,
                    room=max(0, step.room - 1),
                    target=step.target + 1 if step.room and not killed else step.target,
                    dice=0,
                    made=min(step.made + 1, _MOST_COUNTED) if self.counts_repeats else 0,
                )
                todo = (PAUSE, more, *todo) if blow.again else (more, *todo)
            if blow.hidden:
                return moment_of(blow.me, blow.foe, (HIDDEN, *todo), afresh)
            if not self.keeps_count or killed:
                return moment_of(blow.me, blow.foe, todo, afresh)
            attacks = min(so_far.attacks + 1, _MOST_COUNTED)
            count = TurnState(so_far.boosts, attacks, so_far.wounds + blow.wounds)
            return moment_of(blow.me, blow.foe, todo, count)

        attack = self._attack_with(weapon, moment)
        counted = so_far._replace(repeats=step.made) if step.made else so_far
        return attack.make(dice, me, foe, counted, -step.actor, step.target).map(carry_on)

    _STEPS: ClassVar[dict[str, Callable[..., Any]]] = {
        "approach": _approach,
        "wait": lambda _turn, now, _: onward(now),
        "hidden": lambda _turn, now, _: moment_of(
            now.me, now.foe, _without_attacks(now.todo), now.so_far
        ),
        "offer": _offer,
        "take": _take,
        "roll": _roll,
        "close": _close,
        "activate": _activate,
        "act": _act,
        "attack": _attack,
    }


def _without_attacks(todo: tuple[Step, ...]) -> tuple[Step, ...]:
    after = (step for step in todo if step.do == "offer" and step.power.timing == "after")
    return (*after, *_ending(todo))


def _ending(todo: tuple[Step, ...]) -> tuple[Step, ...]:
    """The steps that end a turn, however it is cut short."""
    return tuple(step for step in todo if step is OTHER_FOES or step.do == "close")


def _lingering(fighter: Fighter, side: SideState) -> SideState:
    """A figure lingers anew in each round, unless the free turns before it have doomed it."""
    if fighter.lingers and LINGERING not in side.marks:
        return _unless_doomed(side).marked(LINGERING)
    return side


def _unless_doomed(side: SideState) -> SideState:
    return side._replace(lives=()) if DOOMED in side.marks else side
