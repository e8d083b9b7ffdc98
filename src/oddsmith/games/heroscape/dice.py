"""The dice: one attack roll against the defense of each figure that it hits, and the d20."""

from fractions import Fraction
from functools import cache, lru_cache
from math import lcm
from typing import Any, NamedTuple, TypeAlias

from oddsmith.budget import require, tick
from oddsmith.core import Dist, d
from oddsmith.games.heroscape.cards.mechanics import Again, Save

# A combat die has three skulls, two shields and one other face.
SKULL = Dist({1: 3, 0: 3})
SHIELD = Dist({1: 2, 0: 4})
REROLLED_SHIELD = Dist({1: 5, 0: 4})  # 1/3 + 2/3 * 1/3


def wounds(attack: int, defense: int) -> Dist[int]:
    """Skulls that no shield blocks.

    >>> wounds(3, 3).mean()
    Fraction(3, 4)
    """
    return (attack @ SKULL - defense @ SHIELD).clip(low=0)


def dice_named(count: int) -> str:
    """A number of dice in words."""
    return "1 die" if count == 1 else f"{count} dice"


class AttackRoll(NamedTuple):
    """An attack roll, with every power already counted in."""

    dice: int
    worth: int = 1
    automatic: int = 0
    reroll_one: bool = False
    perfect: str | None = None
    again: Again | int | None = None
    pierce: bool = False

    def scores(self, skulls: int) -> tuple[int, str | None]:
        """The hits that some skulls make, and what they do if every die shows one."""
        return skulls * self.worth + self.automatic, self.perfect if skulls == self.dice else None

    def weakens(self, defense: "DefenseRoll", skulls: int) -> "DefenseRoll":
        """The defense that is left to roll against some skulls."""
        return defense._replace(dice=max(0, defense.dice - skulls)) if self.pierce else defense


class DefenseRoll(NamedTuple):
    """One figure's defense roll; each save comes with the faces of a d20 on which it works."""

    dice: int
    worth: int = 1
    automatic: int = 0
    reroll: bool = False
    cap: int | None = None
    counters: bool = False
    saves: tuple[tuple[Save, int], ...] = ()
    clashes: bool = False
    life: int = 0  # Given only if a save is rolled instead of the dice.


class Hit(NamedTuple):
    """What a roll does to one figure, and the wounds that it sends back."""

    wounds: int = 0
    counter: int = 0
    slain: bool = False
    saved_by: Save | None = None
    clash: bool = False


# The hit on each figure, the target first, and whether the roll earns another attack.
Exchange: TypeAlias = tuple[tuple[Hit, ...], bool]


def on_d20(faces: int, success: Any, failure: Any) -> Dist[Any]:
    """One result on so many faces of a d20, and another on the rest."""
    faces = max(0, min(20, faces))
    return Dist.mix([(success, faces), (failure, 20 - faces)])


@cache
def wins_initiative(edge: int) -> Dist[bool]:
    """Whether a d20 with a bonus of `edge` beats the other player's; a tie is rolled again."""
    return (d(20) + edge - d(20)).given(bool) > 0


@lru_cache(maxsize=4096)
def exchange(attack: AttackRoll, defenses: tuple[DefenseRoll, ...]) -> Dist[Exchange]:
    """One attack roll against one or more figures, each of which defends separately.

    >>> exchange(AttackRoll(1), (DefenseRoll(1),)).map(lambda result: result[0][0].wounds)
    Dist({0: 2, 1: 1})
    """
    if not attack.dice:
        return Dist([((Hit(),) * len(defenses), False)])
    require("outcomes", 100 * (attack.dice + defenses[0].dice), "This attack")
    skulls = _skulls(attack.dice, attack.reroll_one)
    defense, *others = defenses
    by_skulls = attack.perfect or attack.again or attack.pierce
    if not (others or by_skulls or defense.saves or defense.clashes or defense.cap is not None):
        # Only the margin matters, and that is one subtraction, however many dice there are.
        margins = skulls * attack.worth - _shields(defense.dice, defense.reroll) * defense.worth
        lead = attack.automatic - defense.automatic
        return margins.map(lambda margin: ((_by_margin(margin + lead, defense),), False))
    require(
        "outcomes", 4 * attack.dice * (max(defense.dice for defense in defenses) + 1), "This attack"
    )

    def defended(skulls: int) -> Dist[Any]:
        tick()
        hits, perfect = attack.scores(skulls)
        every = _defend(hits, perfect, attack.weakens(defenses[0], skulls)).map(lambda hit: (hit,))
        for defense in defenses[1:]:
            every = every.combine(_defend(hits, perfect, defense), lambda row, hit: (*row, hit))
        again = _again(attack, skulls)
        if isinstance(again, Dist):
            return every.combine(again, lambda row, again: (row, again))
        return every.map(lambda row: (row, again))

    return skulls.map(defended)


class AttackMeasures(NamedTuple):
    """The two measures of an attack: its mean wounds, and its chance to wound."""

    wounds: Fraction
    chance: Fraction


def measures_of(attack: AttackRoll, defense: DefenseRoll) -> AttackMeasures:
    """The measures of an `exchange`, from sums that every attack on this defense shares.

    >>> measures_of(AttackRoll(3), DefenseRoll(3))
    AttackMeasures(wounds=Fraction(3, 4), chance=Fraction(55, 108))
    """
    if not attack.dice:
        return AttackMeasures(Fraction(0), Fraction(0))
    skulls = _skulls(attack.dice, attack.reroll_one)
    sums = [_wound_sums(*attack.scores(n), attack.weakens(defense, n)) for n in skulls.weights]
    scale = lcm(*{total for _, _, total in sums})
    wounds = wounding = 0
    for weight, (dealt, landed, total) in zip(skulls.weights.values(), sums, strict=True):
        share = weight * (scale // total)
        wounds, wounding = wounds + share * dealt, wounding + share * landed
    return AttackMeasures(
        Fraction(wounds, scale * skulls.total), Fraction(wounding, scale * skulls.total)
    )


@lru_cache(maxsize=16384)
def _wound_sums(hits: int, perfect: str | None, defense: DefenseRoll) -> tuple[int, int, int]:
    """Over all defense rolls: the wounds, the rolls that let any through, and the rolls."""
    rolls = _defend(hits, perfect, defense)
    wounding = [(hit.wounds, weight) for hit, weight in rolls.weights.items() if hit.wounds]
    return sum(n * w for n, w in wounding), sum(w for _, w in wounding), rolls.total


def _again(attack: AttackRoll, skulls: int) -> Dist[bool] | bool:
    if isinstance(attack.again, int):
        return on_d20(21 - attack.again, True, False)
    if attack.again == "symbol":  # On a Valkyrie die, one of the three faces without a skull.
        return (attack.dice - skulls) @ Dist([1, 0, 0]) >= 1
    if attack.again == "two skulls":
        return skulls >= 2
    return attack.again == "all skulls" and skulls == attack.dice


@lru_cache(maxsize=256)
def _skulls(dice: int, reroll_one: bool) -> Dist[int]:
    skulls = dice @ SKULL
    return skulls.map(lambda n: n + SKULL if n < dice else n) if reroll_one else skulls


@lru_cache(maxsize=256)
def _shields(dice: int, reroll: bool) -> Dist[int]:
    return dice @ (REROLLED_SHIELD if reroll else SHIELD)


def _by_margin(margin: int, defense: DefenseRoll) -> Hit:
    return Hit(margin) if margin > 0 else Hit(0, -margin if defense.counters else 0)


@lru_cache(maxsize=4096)
def _defend(hits: int, perfect: str | None, defense: DefenseRoll) -> Dist[Hit]:
    """What some hits do to one figure: first its shields, and then each of its saves."""

    def blocked(shields: int) -> Hit:
        margin = hits - shields * defense.worth - defense.automatic
        if defense.clashes and not margin:
            return Hit(clash=True)
        if shields and defense.cap is not None:  # As with Stealth Dodge.
            margin = min(margin, defense.cap)
        return _by_margin(margin, defense)

    if perfect:
        result = Dist([Hit(slain=True) if perfect == "destroys" else Hit(hits)])
    else:
        result = _shields(defense.dice, defense.reroll).map(blocked)
    for save, faces in defense.saves:
        if save.instead_of_defense:
            ways = (result, _saved(Dist([Hit(hits)]), save, faces, hits))
            result = min(
                ways, key=lambda way: way.map(lambda h: min(h.wounds, defense.life)).mean()
            )
        else:
            result = _saved(result, save, faces, hits)
    return result


def _saved(result: Dist[Hit], save: Save, faces: int, hits: int) -> Dist[Hit]:
    def attempt(hit: Hit) -> Dist[Hit] | Hit:
        needed = (hits and not hit.saved_by) if save.before_defense else hit.wounds
        return on_d20(faces, Hit(saved_by=save), hit) if needed else hit

    return result.map(attempt)
