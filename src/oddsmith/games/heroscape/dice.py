"""One roll of attack dice against the defense dice of the figures that it hits."""

from fractions import Fraction
from functools import lru_cache
from math import lcm
from typing import Any, NamedTuple, TypeAlias

from oddsmith.budget import require, tick
from oddsmith.core import Dist
from oddsmith.games.heroscape.cards.mechanics import Again, Save

SKULL = Dist({1: 3, 0: 3})
SHIELD = Dist({1: 2, 0: 4})
REROLLED_SHIELD = Dist({1: 5, 0: 4})  # 1/3 + 2/3 * 1/3


def wounds(attack: int, defense: int) -> Dist[int]:
    """Skulls that no shield blocks.

    >>> wounds(3, 3).mean()
    Fraction(3, 4)
    """
    return (attack @ SKULL - defense @ SHIELD).clip(low=0)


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

    def weakens(self, guard: "DefenseRoll", skulls: int) -> "DefenseRoll":
        """The defense that is left to roll against some skulls."""
        return guard._replace(dice=max(0, guard.dice - skulls)) if self.pierce else guard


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


@lru_cache(maxsize=4096)
def exchange(swing: AttackRoll, guards: tuple[DefenseRoll, ...]) -> Dist[Exchange]:
    """One attack roll against one or more figures, each of which defends separately.

    >>> exchange(AttackRoll(1), (DefenseRoll(1),)).map(lambda result: result[0][0].wounds)
    Dist({0: 2, 1: 1})
    """
    if not swing.dice:
        return Dist([((Hit(),) * len(guards), False)])
    require("outcomes", 100 * (swing.dice + guards[0].dice), "This attack")
    skulls = _skulls(swing.dice, swing.reroll_one)
    guard, *others = guards
    by_skulls = swing.perfect or swing.again or swing.pierce
    if not (others or by_skulls or guard.saves or guard.clashes or guard.cap is not None):
        # Only the margin matters, and that is one subtraction, however many dice there are.
        margins = skulls * swing.worth - _shields(guard.dice, guard.reroll) * guard.worth
        lead = swing.automatic - guard.automatic
        return margins.map(lambda margin: ((_by_margin(margin + lead, guard),), False))
    require("outcomes", 4 * swing.dice * (max(guard.dice for guard in guards) + 1), "This attack")

    def defended(skulls: int) -> Dist[Any]:
        tick()
        hits, perfect = swing.scores(skulls)
        every = _defend(hits, perfect, swing.weakens(guards[0], skulls)).map(lambda hit: (hit,))
        for guard in guards[1:]:
            every = every.combine(_defend(hits, perfect, guard), lambda row, hit: (*row, hit))
        again = _again(swing, skulls)
        if isinstance(again, Dist):
            return every.combine(again, lambda row, again: (row, again))
        return every.map(lambda row: (row, again))

    return skulls.map(defended)


class AttackMeasures(NamedTuple):
    """The two measures of an attack: its mean wounds, and its chance to wound."""

    wounds: Fraction
    chance: Fraction


def toll(swing: AttackRoll, guard: DefenseRoll) -> AttackMeasures:
    """The measures of an `exchange`, from sums that every attack on this defense shares.

    >>> toll(AttackRoll(3), DefenseRoll(3))
    AttackMeasures(wounds=Fraction(3, 4), chance=Fraction(55, 108))
    """
    if not swing.dice:
        return AttackMeasures(Fraction(0), Fraction(0))
    skulls = _skulls(swing.dice, swing.reroll_one)
    sums = [_wound_sums(*swing.scores(n), swing.weakens(guard, n)) for n in skulls.weights]
    scale = lcm(*{total for _, _, total in sums})
    wounds = wounding = 0
    for weight, (dealt, landed, total) in zip(skulls.weights.values(), sums, strict=True):
        share = weight * (scale // total)
        wounds, wounding = wounds + share * dealt, wounding + share * landed
    return AttackMeasures(
        Fraction(wounds, scale * skulls.total), Fraction(wounding, scale * skulls.total)
    )


@lru_cache(maxsize=16384)
def _wound_sums(hits: int, perfect: str | None, guard: DefenseRoll) -> tuple[int, int, int]:
    """Over all defense rolls: the wounds, the rolls that let any through, and the rolls."""
    rolls = _defend(hits, perfect, guard)
    wounding = [(hit.wounds, weight) for hit, weight in rolls.weights.items() if hit.wounds]
    return sum(n * w for n, w in wounding), sum(w for _, w in wounding), rolls.total


def _again(swing: AttackRoll, skulls: int) -> Dist[bool] | bool:
    if isinstance(swing.again, int):
        return on_d20(21 - swing.again, True, False)
    if swing.again == "symbol":  # On a Valkyrie die, one of the three faces without a skull.
        return (swing.dice - skulls) @ Dist([1, 0, 0]) >= 1
    if swing.again == "two skulls":
        return skulls >= 2
    return swing.again == "all skulls" and skulls == swing.dice


@lru_cache(maxsize=256)
def _skulls(dice: int, reroll_one: bool) -> Dist[int]:
    skulls = dice @ SKULL
    return skulls.map(lambda n: n + SKULL if n < dice else n) if reroll_one else skulls


@lru_cache(maxsize=256)
def _shields(dice: int, reroll: bool) -> Dist[int]:
    return dice @ (REROLLED_SHIELD if reroll else SHIELD)


def _by_margin(margin: int, guard: DefenseRoll) -> Hit:
    return Hit(margin) if margin > 0 else Hit(0, -margin if guard.counters else 0)


@lru_cache(maxsize=4096)
def _defend(hits: int, perfect: str | None, guard: DefenseRoll) -> Dist[Hit]:
    def blocked(shields: int) -> Hit:
        margin = hits - shields * guard.worth - guard.automatic
        if guard.clashes and not margin:
            return Hit(clash=True)
        capped = shields and guard.cap is not None
        return _by_margin(min(margin, guard.cap or 0) if capped else margin, guard)

    if perfect:
        result = Dist([Hit(slain=True) if perfect == "destroys" else Hit(hits)])
    else:
        result = _shields(guard.dice, guard.reroll).map(blocked)
    for save, faces in guard.saves:
        if save.instead_of_defense:
            ways = (result, _saved(Dist([Hit(hits)]), save, faces, hits))
            result = min(ways, key=lambda way: way.map(lambda h: min(h.wounds, guard.life)).mean())
        else:
            result = _saved(result, save, faces, hits)
    return result


def _saved(result: Dist[Hit], save: Save, faces: int, hits: int) -> Dist[Hit]:
    def attempt(hit: Hit) -> Dist[Hit] | Hit:
        needed = hits and not hit.saved_by if save.before_defense else hit.wounds
        return on_d20(faces, Hit(saved_by=save), hit) if needed else hit

    return result.map(attempt)
