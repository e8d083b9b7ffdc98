"""One side set against another: the attacks that it can make, and its powers that are in play."""

from collections.abc import Iterable, Sequence
from typing import Literal, TypeVar

from oddsmith.errors import BadArgument, OddsError
from oddsmith.games.heroscape.cards.effects import gives_life_back
from oddsmith.games.heroscape.cards.mechanics import (
    IN_OWN_TURN,
    Attacks,
    Blinds,
    Bonus,
    Effect,
    Group,
    Hide,
    Hold,
    Idle,
    Lingers,
    Roll,
    Shared,
    Special,
    Steadfast,
    Unmodelled,
)
from oddsmith.games.heroscape.order_markers import EACH_ROUND, OrderMarkers
from oddsmith.games.heroscape.positions import effects_at, meets, unblinded
from oddsmith.games.heroscape.sides import EVERY, UNMODELLED, Side, SideState

Kind = TypeVar("Kind", bound=Effect)
NORMAL = "Normal attack"


class Fighter:
    """One side in one position, holding only the effects that can act there on this foe."""

    enemy: "Fighter"

    def __init__(self, side: Side, foe: Side, distance: int, caught: int) -> None:
        self.side, self.card, self.figures = side, side.stack.card, side.stack.figures
        self.distance, self.caught = distance, caught
        self.height = max(0, side.height - foe.height)
        theirs = effects_at(foe, side, distance)
        opposed = set(map(type, theirs))
        self.effects = effects_at(side, foe, distance, Hold in opposed)
        if Steadfast in opposed:
            self.effects = [e for e in self.effects if not (isinstance(e, Roll) and e.captures)]
        kinds = set(map(type, self.effects))
        if Blinds in kinds or Blinds in opposed:
            self.effects, theirs = (
                unblinded(self.effects, theirs),
                unblinded(theirs, self.effects),
            )
        self.lingers, self.shares_life = Lingers in kinds, Shared in kinds
        if self.lingers or self.shares_life:
            self._check_life()
        self.orders = OrderMarkers(self.effects, theirs)
        if self.orders.followed or any(isinstance(e, Roll) and e.discards for e in self.effects):
            self.effects += EACH_ROUND
        bonuses = [effect for effect in self.effects if isinstance(effect, Bonus)]
        self.initiative = sum(bonus.initiative for bonus in bonuses)
        self.d20 = sum(bonus.d20 for bonus in bonuses)
        self.d20 += sum(e.foe_d20 for e in theirs if isinstance(e, Bonus))
        self.normal = self.normal_attack([e for e in self.effects if type(e) is Attacks])
        self._timings = {e.timing for e in self.effects if isinstance(e, Roll)}
        self._acting: dict[tuple[type, frozenset[str]], list[Effect]] = {}
        self.reach = self.reach_when(frozenset(["charging" if side.closing else "standing"]))

    def _check_life(self) -> None:
        """Life that lingers is modelled for one figure, and shared life for one card.

        Neither is modelled beside a power that gives life back.
        """
        card, copies = self.side.stack
        if self.shares_life and self.side.wounds >= card.life:
            raise OddsError(
                f"{card.name} has {card.life} life, so {self.side.wounds} wounds would destroy it."
            )
        if (
            any(map(gives_life_back, self.effects))
            or (self.figures if self.lingers else copies) > 1
        ):
            self.lingers = self.shares_life = False
            self.effects = [
                Unmodelled(power=e.power) if isinstance(e, Lingers | Shared) else e
                for e in self.effects
                if not (isinstance(e, Lingers | Shared) and UNMODELLED in self.side.without)
            ]

    def faces(self, roll: int) -> int:
        """The faces of a d20 on which a power reaches a roll; a roll of 1 needs no die."""
        return 20 if roll == 1 else 21 - roll + self.d20

    def reach_when(self, posture: frozenset[str]) -> int:
        """The range of the normal attack, in a turn of charging or of standing."""
        return self.card.range + sum(bonus.reach for bonus in self.acting(Bonus, posture))

    def barred_by(self, weapon: Special) -> str:
        """The enemy's power that forbids this attack outright, if it has one."""
        occasion = frozenset(["targeted", "normal" if weapon.power == NORMAL else "special"])
        hides = self.enemy.acting(Hide, occasion)
        return next((h.power for h in hides if h.roll == 1 and not (h.after_loss or h.wounds)), "")

    def can_ready(self, weapon: Special) -> bool:
        """Whether the power that places the marker which an attack needs, if any, is in play."""
        return not weapon.marker or any(effect.power == weapon.marker for effect in self.effects)

    @property
    def weapons(self) -> list[Special | Roll]:
        """Each attack and power with which it can harm the enemy, turn after turn, from here."""
        standing = frozenset(["standing", "boosted", "unboosted"])
        attacks = [self.normal] if self.distance <= self.reach_when(standing) else []
        attacks += filter(self.can_ready, self.acting(Special, standing))
        tables = [t for when in IN_OWN_TURN for t in self.tables(when, standing)]
        return [
            *(attack for attack in attacks if not self.barred_by(attack)),
            *(table for table in tables if table.harms_foe),
        ]

    def forgo(self, effects: Sequence[Effect]) -> None:
        """Take some effects out of play."""
        self.effects = [effect for effect in self.effects if effect not in effects]
        self._acting.clear()

    def normal_attack(self, extras: Sequence[Attacks]) -> Special:
        """The normal attack, made as often as the most generous of these powers allows."""
        most = max(extras, key=attack_count, default=Attacks())
        return Special(
            power=NORMAL,
            dice=[self.card.attack],
            times=most.times,
            among=most.among,
            fewer_per_wound=most.fewer_per_wound,
            again=next((extra.again for extra in extras if extra.again), None),
        )

    @property
    def start(self) -> SideState:
        """The side as it begins, with any wounds already taken on as few figures as may be."""
        if self.shares_life:
            shared = (self.card.life - self.side.wounds,) + (0,) * (self.figures - 1)
            return SideState(shared, (), self.side.closing)
        whole, part = divmod(self.figures * self.card.life - self.side.wounds, self.card.life)
        lives = ((part,) if part else ()) + (self.card.life,) * whole
        return SideState(lives, (), self.side.closing)

    def acting(self, kind: type[Kind], occasion: frozenset[str]) -> list[Kind]:
        """The effects of one mechanic whose conditions an occasion meets."""
        if (kind, occasion) not in self._acting:
            self._acting[kind, occasion] = [
                effect
                for effect in self.effects
                if type(effect) is kind and meets(effect, occasion)
            ]
        return self._acting[kind, occasion]  # type: ignore[return-value]

    def tables(self, timing: str, occasion: frozenset[str]) -> list[Roll]:
        """The d20 tables that are rolled at one point of a turn."""
        if timing not in self._timings:
            return []
        return [table for table in self.acting(Roll, occasion) if table.timing == timing]

    def group(self, group: Group, foe: SideState) -> int:
        """How many of the enemy's figures are in a group."""
        sizes = {"any": EVERY, "cluster": self.caught, "engaged": self.enemy.card.figures}
        return min(sizes[group], len(foe.lives))

    def revived(self, state: SideState) -> SideState:
        """With one destroyed figure back, if there is one."""
        if len(state.lives) == self.figures:
            return state
        return state._replace(lives=(self.card.life, *state.lives))

    def in_play(self) -> list[Effect]:
        """The effects that can act at some point of the duel."""
        return [
            effect
            for effect in self.effects
            if not isinstance(effect, Idle)
            and (self.side.closing or "charging" not in effect.when)
            and (self.enemy.side.closing or getattr(effect, "timing", "") != "approach")
        ]

    @property
    def assumptions(self) -> list[str]:
        """What a duel takes for granted in order to play this side's powers."""
        lines = [f"{e.power}: {e.assumes}" for e in self.in_play() if e.assumes]
        if self.orders.at_stake:
            lines.append(
                f"All four order markers are on {self.card.name}, and both players know which "
                "of them are left."
            )
        return list(dict.fromkeys(lines))

    def refuse_unmodelled(
        self, *parts: Literal["turn", "attack", "defense"], switch: str = ""
    ) -> None:
        """Refuse a question in which a power that is not modelled would act.

        `switch` is the parameter that leaves out all such powers, if the question has one.
        """
        missing = {
            effect.power: None
            for effect in self.in_play()
            if isinstance(effect, Unmodelled) and set(parts).intersection(effect.affects)
        }
        if missing:
            names, are = " and ".join(missing), "are" if len(missing) > 1 else "is"
            cause = f"{self.card.name}'s {names} would act here, and {are} not modelled."
            raise not_modelled(cause, missing, switch)


class NotModelled(BadArgument):
    """A power that is not modelled would act in the question asked."""


def not_modelled(cause: str, powers: Iterable[str], switch: str = "") -> NotModelled:
    """A refusal that says how to leave the powers out: by a `switch`, or else one by one."""
    fix = f"`{switch}`" if switch else " ".join(f'`without` "{name}"' for name in powers)
    return NotModelled(
        switch or "without", f"{cause} To get an answer that leaves that out, add {fix}."
    )


def attack_count(attacks: Attacks | Roll) -> int:
    """The most attacks or rolls in a series: by default one, or one for each of a group."""
    return attacks.times or (EVERY if attacks.among else 1)


def face_off(first: Side, second: Side, distance: int, caught: int = 2) -> tuple[Fighter, Fighter]:
    """Two sides, `distance` spaces apart, where a blast catches up to `caught` figures."""
    first.check()
    second.check()
    one, other = Fighter(first, second, distance, caught), Fighter(second, first, distance, caught)
    one.enemy, other.enemy = other, one
    return one, other
