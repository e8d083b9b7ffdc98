"""Two cards set against each other: where they stand, and which of their powers are in play."""

from collections.abc import Container, Iterator, Sequence
from dataclasses import replace
from typing import Literal, NamedTuple, TypeVar, get_args

from oddsmith.errors import BadArgument, OddsError, TooLarge
from oddsmith.games.heroscape.cards.card import Card, plain
from oddsmith.games.heroscape.cards.mechanics import (
    Attacks,
    Blinds,
    Bonus,
    Effect,
    Group,
    Hide,
    Hold,
    Idle,
    Lingers,
    Place,
    Roll,
    Shared,
    Special,
    Steadfast,
    Unmodelled,
)
from oddsmith.games.heroscape.cards.roster import Stack
from oddsmith.games.heroscape.order_markers import EACH_ROUND, LINGERING, OrderMarkers

Kind = TypeVar("Kind", bound=Effect)
NORMAL = "Normal attack"
PLACES = frozenset(get_args(Place))
UNMODELLED = "unmodelled"  # In `without`, this stands for every power that is not modelled.
MOST_FIGURES = 200  # Eight times a usual army.
EVERY = 999  # More figures than any side fields, and more life than any figure has.
DOOMED = "Doomed"  # The mark of a figure that lingers with wounds enough to destroy it.


class Side(NamedTuple):
    """What one player brings; `height` is in dice, and `without` names powers to leave out."""

    stack: Stack
    height: int = 0
    allies: Sequence[Card] = ()
    wounds: int = 0
    closing: bool = False
    without: frozenset[str] = frozenset()


class SideState(NamedTuple):
    """What changes about a side: the life left in each figure, least first, and its markers.

    Where figures share their life, one of them holds it all and the others have 0.
    """

    lives: tuple[int, ...]
    marks: tuple[str, ...] = ()
    charging: bool = False

    def life(self, figure: int) -> int:
        """The wounds that would destroy one figure."""
        return self.lives[figure] or sum(self.lives)

    def hurt(self, figure: int, wounds: int) -> "SideState":
        """After one figure takes wounds; those past its life are lost."""
        lives = list(self.lives)
        if 0 in lives:
            shared = sum(lives) - (0 if wounds == EVERY else wounds)
            others = (0,) * (len(lives) - 1 - (wounds == EVERY))
            return self._replace(lives=(shared, *others) if shared > 0 else ())
        lives[figure] -= wounds
        if lives[figure] <= 0:
            if LINGERING in self.marks and wounds != EVERY:
                return self.unmarked({DOOMED}).marked(DOOMED)
            del lives[figure]
        return SideState(tuple(lives), self.marks, self.charging)

    def weakest_first(self) -> "SideState":
        """With the most wounded figure in front again, where attacks fall."""
        return SideState(tuple(sorted(self.lives)), self.marks, self.charging)

    def marked(self, power: str) -> "SideState":
        """With one more marker of a power."""
        return SideState(self.lives, tuple(sorted((*self.marks, power))), self.charging)

    def unmarked(self, powers: Container[str]) -> "SideState":
        """Without any marker of these powers."""
        return self._replace(marks=tuple(mark for mark in self.marks if mark not in powers))


class Fighter:
    """One side in one position, holding only the effects that can act there on this foe."""

    enemy: "Fighter"

    def __init__(self, side: Side, foe: Side, distance: int, caught: int) -> None:
        self.side, self.card, self.figures = side, side.stack.card, side.stack.figures
        self.distance, self.caught = distance, caught
        self.height = max(0, side.height - foe.height)
        theirs = _effects_at(foe, side, distance)
        opposed = set(map(type, theirs))
        self.effects = _effects_at(side, foe, distance, Hold in opposed)
        if Steadfast in opposed:
            self.effects = [e for e in self.effects if not (isinstance(e, Roll) and e.captures)]
        kinds = set(map(type, self.effects))
        if Blinds in kinds or Blinds in opposed:
            self.effects, theirs = (
                _unblinded(self.effects, theirs),
                _unblinded(theirs, self.effects),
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
        rows = [row for e in self.effects if isinstance(e, Roll) for row in e.rows]
        recovers = any(row.heal or row.revive for row in rows)
        recovers |= any(getattr(e, "revives", False) for e in self.effects)
        if recovers or (self.figures if self.lingers else copies) > 1:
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
        attacks = [self.normal] * (self.distance <= self.reach_when(standing))
        attacks += filter(self.can_ready, self.acting(Special, standing))
        tables = [t for when in ("before", "instead", "after") for t in self.tables(when, standing)]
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
        lines = {f"{e.power}: {e.assumes}": None for e in self.in_play() if e.assumes}
        if self.orders.at_stake:
            lines[
                f"All four order markers are on {self.card.name}, and both players know which "
                "of them are left."
            ] = None
        return list(lines)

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
            each = " ".join(f'`without` "{name}"' for name in missing)
            raise NotModelled(
                switch or "without",
                f"{self.card.name}'s {names} would act here, and {are} not modelled. "
                f"To get an answer that leaves that out, add {f'`{switch}`' if switch else each}.",
            )


class NotModelled(BadArgument):
    """A power that is not modelled would act in the question asked."""


def attack_count(attacks: Attacks | Roll) -> int:
    """The most attacks or rolls in a series: by default one, or one for each of a group."""
    return attacks.times or (EVERY if attacks.among else 1)


def meets(effect: Effect, occasion: frozenset[str]) -> bool:
    """Whether an occasion, which names the attack being made, meets an effect's conditions."""
    needed = (effect.power if word == "this attack" else word for word in effect.when)
    return all(word in occasion or word in PLACES for word in needed)


def _effects_at(side: Side, foe: Side, distance: int, held: bool = False) -> list[Effect]:
    """The effects of a side that can act on this foe from where the two stand."""
    place = {"adjacent" if distance == 1 else "at range"}
    lead = side.height - foe.height
    place.add("higher" if lead > 0 else "lower" if lead else "level")
    place.update(["out of range"] if distance > side.stack.card.range else [])
    place.update(["stacked"] if side.stack.figures > 1 else [])
    place.update([] if held else ["unheld"])
    return [
        effect
        for effect in effects_against(side, foe)
        if PLACES.intersection(effect.when) <= place
        and effect.beyond < distance <= (effect.range or distance)
    ]


def _unblinded(effects: list[Effect], theirs: list[Effect]) -> list[Effect]:
    """A side's own effects that the foe does not blind, and the auras on it."""
    blinded = {plain(name) for e in theirs if isinstance(e, Blinds) for name in e.powers}
    return [e for e in effects if e.helps is not None or plain(e.power) not in blinded]


def _as_played(side: Side) -> Card:
    """A side's card less the powers that are left out, which the foe's powers then cannot test."""
    card, left_out = side.stack.card, {plain(name) for name in side.without}
    kept = [power for power in card.powers if plain(power.name) not in left_out]
    return card if len(kept) == len(card.powers) else replace(card, powers=kept)


def effects_against(side: Side, foe: Side) -> Iterator[Effect]:
    """A side's own effects and the auras on it, less those that this foe is proof against."""
    card, left_out = side.stack.card, {plain(name) for name in side.without}
    target = _as_played(foe)
    for lent, owner in enumerate([card, *side.allies]):
        for power in owner.powers:
            if left_out and plain(power.name) in left_out:
                continue
            for effect in power.effects:
                if (
                    not (isinstance(effect, Unmodelled) and UNMODELLED in left_out)
                    and (effect.helps is not None) == bool(lent)
                    and card.has(effect.helps or ())
                    and target.has(effect.against)
                    and all(friend.has(effect.army) for friend in [card, *side.allies])
                ):
                    yield effect


def ranges(side: Side, foe: Side) -> list[int]:
    """The range of each attack and power of a side that reaches past an adjacent figure."""
    further = sum(e.reach for e in _effects_at(side, foe, 2) if isinstance(e, Bonus))
    normal = side.stack.card.range + further
    reaches = [normal, *(effect.range or 1 for effect in effects_against(side, foe))]
    return [reach for reach in reaches if reach > 1]


def shooting_distance(first: Side, second: Side) -> int:
    """The furthest distance at which every ranged attack and power of both sides reaches."""
    return min(ranges(first, second) + ranges(second, first), default=2)


def usual_distance(first: Side, second: Side) -> int:
    """At range if both cards have a range above 1, and otherwise adjacent."""
    both_ranged = min(first.stack.card.range, second.stack.card.range) > 1
    return shooting_distance(first, second) if both_ranged else 1


def face_off(first: Side, second: Side, distance: int, caught: int = 2) -> tuple[Fighter, Fighter]:
    """Two sides, `distance` spaces apart, where a blast catches up to `caught` figures."""
    _check(first)
    _check(second)
    one, other = Fighter(first, second, distance, caught), Fighter(second, first, distance, caught)
    one.enemy, other.enemy = other, one
    return one, other


def _check(side: Side) -> None:
    card, copies = side.stack
    if copies > 1 and card.rarity != "common":
        raise OddsError(f"{card.name} is {card.rarity}, and only common cards stack. Field one.")
    if side.wounds >= (life := side.stack.figures * card.life):
        raise OddsError(f"{side.stack} has {life} life, so {side.wounds} wounds would destroy it.")
    if side.stack.figures > MOST_FIGURES:
        raise TooLarge(f"A side can field at most {MOST_FIGURES} figures. Field fewer.")
