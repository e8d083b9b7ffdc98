"""A volley of six-sided dice: rolls to hit, to wound and to save, then damage to a unit."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import permutations
from math import ceil, factorial
from typing import Literal, NamedTuple, TypeAlias

from oddsmith.budget import require, tick
from oddsmith.core import Dist, P, as_dist, d

Reroll: TypeAlias = Literal["none", "ones", "failed"]
Order: TypeAlias = tuple[int, ...]
NOTHING: Dist[int] = as_dist(0)


class Unit(NamedTuple):
    """The target: like models, which ignore each point of damage on a roll of `ignore` or more."""

    models: int
    wounds: int
    ignore: int | None = None

    @property
    def size(self) -> int:
        """The wounds of all its models."""
        return self.models * self.wounds


@dataclass(frozen=True)
class Weapon:
    """A weapon against one target. A 6 to hit may add hits, and may itself wound with no roll."""

    attacks: Dist[int]
    hit: int
    wound: int
    save: int | None
    damage: Dist[int]
    reroll_hits: Reroll = "none"
    reroll_wounds: Reroll = "none"
    extra_hits: Dist[int] = NOTHING
    auto_wound: bool = False


def die(needed: int, reroll: Reroll) -> Dist[int]:
    """A die after its one reroll. A die that has succeeded is never rerolled."""
    return d(6).reroll(
        lambda face: face < needed and (reroll == "failed" or (reroll == "ones" and face == 1))
    )


def fails(needed: int | None) -> Dist[int]:
    """1 if the target fails a roll, or has none to make, and 0 if it passes."""
    return as_dist(1) if needed is None else (d(6) < needed).map(int)


def blows(weapon: Weapon, unit: Unit) -> tuple[Dist[int], Dist[int]]:
    """How many hits get through and do harm, and the damage of each."""
    damage = (weapon.damage @ fails(unit.ignore)).clip(high=unit.wounds)
    if not P(damage > 0):
        return NOTHING, damage
    after_wound = fails(weapon.save) * (damage > 0)
    after_hit = (die(weapon.wound, weapon.reroll_wounds) >= weapon.wound) * after_wound
    six = (after_wound if weapon.auto_wound else after_hit) + weapon.extra_hits @ after_hit
    attack = die(weapon.hit, weapon.reroll_hits).map(
        lambda face: six if face == 6 else after_hit if face >= weapon.hit else 0
    )
    # Each number of attacks has a table of its own, with weights as long as the table.
    tables, most = len(weapon.attacks.weights), weapon.attacks.outcomes()[-1]
    require("states", tables * most**2 * attack.total.bit_length() // 50_000, "This volley")
    damage = damage.given(lambda points: points > 0)
    enough = unit.models * ceil(unit.wounds / damage.outcomes()[0])
    return (weapon.attacks @ attack).clip(high=enough), damage


def volleys(weapons: Sequence[Weapon], unit: Unit) -> dict[Order, Dist[int]]:
    """The wounds that the unit loses, for each order of firing; the order given comes first.

    Where order cannot matter, that is the only one.

    >>> gun = Weapon(as_dist(3), hit=1, wound=1, save=None, damage=as_dist(2))
    >>> volleys([gun], Unit(models=5, wounds=3))
    {(0,): Dist({5: 1})}
    """
    shots = [blows(weapon, unit) for weapon in weapons]
    listed = tuple(range(len(weapons)))
    # Order matters only through the damage that is wasted on a model as it falls.
    matters = unit.models > 1 and unit.wounds > 1 and len({damage for _, damage in shots}) > 1
    most_lost = min(unit.size, sum(n.outcomes()[-1] * each.outcomes()[-1] for n, each in shots))
    work = most_lost * sum(n.outcomes()[-1] * len(each.weights) for n, each in shots)
    orders = factorial(len(weapons)) if matters else 1
    # With many orders, it is quicker to fire each weapon once at each state of the wounded model.
    by_model = orders > unit.wounds
    work = work * unit.wounds + orders * most_lost**2 if by_model else work * orders
    # Each blow lengthens the weights, which slows the work, and a table is kept for each number.
    bits = max(n.outcomes()[-1] * each.total.bit_length() for n, each in shots)
    require("states", work * (1 + bits // 2000) // 10, "This volley")
    tables = max(n.outcomes()[-1] for n, _ in shots)
    require("megabytes", tables * most_lost * bits // 8_000_000, "This volley")

    @cache
    def blow(weapon: int, lost: int) -> Dist[int]:
        """Damage goes to the wounded model, if there is one, and does not spill over."""
        falls_at = min(unit.size, lost - lost % unit.wounds + unit.wounds)
        return (lost + shots[weapon][1]).clip(high=falls_at)

    def fire(weapon: int, lost: Dist[int]) -> Dist[int]:
        count = shots[weapon][0]
        after = [lost]
        for _ in range(count.outcomes()[-1]):
            tick()
            after.append(after[-1].map(lambda so_far: blow(weapon, so_far)))
        return count.map(after.__getitem__)

    @cache
    def fire_from(weapon: int, lost: int) -> Dist[int]:
        """Models are alike, so those already slain only shift the result."""
        hurt = lost % unit.wounds
        if hurt == lost:
            return fire(weapon, as_dist(lost))
        return (fire_from(weapon, hurt) + (lost - hurt)).clip(high=unit.size)

    @cache
    def fire_in(order: Order) -> Dist[int]:
        if not order:
            return NOTHING
        tick()
        before, last = fire_in(order[:-1]), order[-1]
        return before.map(lambda lost: fire_from(last, lost)) if by_model else fire(last, before)

    return {order: fire_in(order) for order in (permutations(listed) if matters else [listed])}
