"""How many dice each side rolls in one attack, and what its skulls and shields are worth."""

from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

from oddsmith.games.heroscape.cards.mechanics import (
    Counter,
    Dice,
    Row,
    Save,
    Shields,
    Skulls,
    Special,
)
from oddsmith.games.heroscape.d20 import ANY_TIME, SNARED
from oddsmith.games.heroscape.dice import AttackRoll, DefenseRoll
from oddsmith.games.heroscape.fighters import NORMAL, Fighter
from oddsmith.games.heroscape.sides import SideState

Rolls: TypeAlias = tuple[AttackRoll, tuple[DefenseRoll, ...]]


class TurnState(NamedTuple):
    """What this turn has built up: its d20 boosts, and its attacks and wounds on this target.

    `repeats` counts the attacks that the acting figure has made in its series, on any target.
    """

    boosts: tuple[Row, ...] = ()
    attacks: int = 0
    wounds: int = 0
    repeats: int = 0


NEW_TURN = TurnState()


def stance(side: SideState, so_far: TurnState = NEW_TURN) -> frozenset[str]:
    """The conditions that a side meets at this point of its turn."""
    moved = "charging" if side.charging else "standing"
    return frozenset([moved, "boosted" if so_far.boosts else "unboosted"])


class _Figure(NamedTuple):
    """A figure that attacks or defends: its card, how its side stands, and its own life left."""

    fighter: Fighter
    side: SideState
    life: int

    @property
    def wounds(self) -> int:
        return self.fighter.card.life - self.life


class AttackDice:
    """The dice of one way for a fighter to attack, with the powers that bear on it looked up."""

    def __init__(self, fighter: Fighter, weapon: Special, posture: frozenset[str]) -> None:
        self.fighter, self.enemy, self.weapon = fighter, fighter.enemy, weapon
        self.normal = weapon.power == NORMAL
        self.backfires = weapon.backfire and fighter.distance == 1  # It stands in its own blast.
        kind = "normal" if self.normal else "special"
        # The conditions met by the attacker, by any figure that is hit, and by the target.
        self.occasion = posture | {kind, weapon.power}
        self.splashed = frozenset([kind])
        self.targeted = self.splashed | {"targeted"}
        self.bonuses = fighter.acting(Dice, self.occasion)
        self.penalties = [e for e in self.enemy.acting(Dice, self.targeted) if e.foe_attack]
        self.skulls = fighter.acting(Skulls, self.occasion)
        self._varies = self._depends_on_the_sides(posture)
        self._known: dict[tuple[int, TurnState], Rolls] = {}

    def _depends_on_the_sides(self, posture: frozenset[str]) -> bool:
        """Whether the dice can change with wounds or markers. If not, they are counted once."""
        enemy = self.enemy
        defending = [bonus for bonus in enemy.acting(Dice, self.targeted) if bonus.defense]
        return bool(
            self.weapon.blast
            or self.backfires
            or ("charging" in posture and enemy.tables("approach", ANY_TIME))
            or any(effect.per for effect in (*self.bonuses, *self.penalties, *defending))
            or any(effect.foe_marker for effect in self.skulls)
            or any(
                s.uses_per_figure or s.instead_of_defense for s in enemy.acting(Save, self.targeted)
            )
        )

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
        if self._varies or (dice, so_far) not in self._known:
            self._known[dice, so_far] = self._count(dice, me, foe, so_far, actor, target)
        return self._known[dice, so_far]

    def _count(
        self, dice: int, me: SideState, foe: SideState, so_far: TurnState, actor: int, target: int
    ) -> Rolls:
        """The printed attack dice, with height and both sides' powers; then each defense."""
        fighter, enemy, weapon = self.fighter, self.enemy, self.weapon
        attacker = _Figure(fighter, me, me.life(actor))
        defender = _Figure(enemy, foe, foe.life(target))
        defense_change = 0
        for bonus in self.bonuses:
            times = _times(bonus, attacker, defender, so_far)
            defense_change += times * bonus.foe_defense
            # A special attack takes no dice from height or from any other power.
            if self.normal or bonus.power == weapon.power:
                dice += times * bonus.attack
        if self.normal:
            dice += fighter.height + sum(row.attack for row in so_far.boosts)
            if me.charging and me.marks.count(SNARED) >= -actor:
                dice -= 1
            for penalty in self.penalties:
                dice += penalty.foe_attack * _times(penalty, defender, attacker)
        capping: list[Row | Dice] = [*so_far.boosts, *self.bonuses]
        caps = [each.defense_cap for each in capping if each.defense_cap is not None]
        defenses = [self._defense_roll(defender, attacker, self.targeted, defense_change, caps)]
        if weapon.blast:
            caught = min(fighter.group(weapon.blast, foe), weapon.most)
            for figure in range(target + 1, min(target + caught, len(foe.lives))):
                beside = _Figure(enemy, foe, foe.life(figure))
                defenses.append(self._defense_roll(beside, attacker, self.splashed, defense_change))
        if self.backfires:
            defenses.append(self._defense_roll(attacker, defender, self.splashed))
        return self._attack_roll(dice, foe), tuple(defenses)

    def _attack_roll(self, dice: int, foe: SideState) -> AttackRoll:
        skulls = [e for e in self.skulls if not e.foe_marker or e.foe_marker in foe.marks]
        again = self.weapon.again
        return AttackRoll(
            dice=max(0, dice),
            worth=max([1] + [effect.worth for effect in skulls]),
            automatic=sum([effect.automatic for effect in skulls]),
            reroll_one=any(effect.reroll_one for effect in skulls),
            perfect=next((effect.perfect for effect in skulls if effect.perfect), None),
            again=again - self.fighter.d20 if isinstance(again, int) else again,
            pierce=any(effect.pierce for effect in skulls),
        )

    def _defense_roll(
        self,
        figure: _Figure,
        foe: _Figure,
        occasion: frozenset[str],
        change: int = 0,
        caps: Sequence[int] = (),
    ) -> DefenseRoll:
        """A figure's printed defense, with height, its powers and the attacker's `change`."""
        owner = figure.fighter
        dice = owner.card.defense + (0 if self.weapon.ignores_height else owner.height) + change
        for bonus in owner.acting(Dice, occasion):
            dice += bonus.defense * _times(bonus, figure, foe)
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
            or figure.side.marks.count(save.power) < save.uses_per_figure * owner.figures
        ]
        return DefenseRoll(
            dice=max(0, min([dice, *caps])),
            worth=max([1] + [effect.worth for effect in shields]),
            automatic=sum([effect.automatic for effect in shields]),
            reroll=any(effect.reroll for effect in shields),
            cap=min((effect.cap for effect in shields if effect.cap is not None), default=None),
            counters=counters,
            saves=tuple(saves),
            clashes=any(effect.clash for effect in self.skulls),
            life=figure.life if any(save.instead_of_defense for save, _ in saves) else 0,
        )


def _times(effect: Dice, own: _Figure, foe: _Figure, so_far: TurnState = NEW_TURN) -> int:
    """How many times a figure gets the dice of one of its powers."""
    if effect.per is None:
        return 1
    fighter, marks = own.fighter, own.side.marks
    if effect.marker and effect.marker not in marks:
        return 0
    match effect.per:
        case "lone foe":
            return int(fighter.group("engaged", foe.side) == 1)
        case "isolated foe":
            return int(fighter.group("cluster", foe.side) == 1)
        case "last order marker":
            return int(len(fighter.orders.hidden(marks)) == 1)
        case "wound":
            count = own.wounds
        case "foe wound":
            count = foe.wounds
        case "marker":
            count = marks.count(effect.marker or effect.power)
        case "squadmate":
            count = len(own.side.lives) - 1
        case "fallen":
            count = fighter.figures - len(own.side.lives)
        case "earlier attack":
            count = so_far.attacks
        case "earlier wound":
            count = so_far.wounds
        case "repeat":
            count = so_far.repeats
        case "foe order marker":
            orders = foe.fighter.orders
            count = orders.revealed(foe.side.marks) if orders.at_stake else 0
    return int(count >= effect.at) if effect.at else min(count, effect.most)
