"""A turn of attacks, each a twenty-sided roll against armor and then a roll for damage."""

from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Literal, NamedTuple

from oddsmith.budget import require
from oddsmith.core import Dist, P, as_dist, d

NOTHING: Dist[int] = as_dist(0)


class Damage(NamedTuple):
    """A damage roll: the dice, which a critical hit rolls twice, and the flat part."""

    dice: Dist[int] = NOTHING
    flat: int = 0

    def plus(self, other: "Damage") -> "Damage":
        """Both rolls together."""
        return Damage(self.dice + other.dice, self.flat + other.flat)

    def dealt(self) -> tuple[Dist[int], Dist[int]]:
        """What a plain hit deals, and what a critical hit does. Neither heals."""
        return (self.dice + self.flat).clip(low=0), (2 @ self.dice + self.flat).clip(low=0)


NO_DAMAGE = Damage()


@dataclass(frozen=True)
class Build:
    """One way to attack. `bonus` may be rolled, and `once` goes on the turn's first hit.

    >>> Build(bonus=as_dist(7), damage=Damage(2 @ d(6), 4)).mean(armor=16)
    Fraction(139, 20)
    """

    bonus: Dist[int]
    damage: Damage
    once: Damage = NO_DAMAGE
    attacks: int = 1
    crit: int = 20
    keep: Literal["only", "higher", "lower"] = "only"

    @cached_property
    def natural(self) -> Dist[int]:
        """The face that counts: of one d20, or the higher or lower of two."""
        if self.keep == "only":
            return d(20)
        return d(20).maximum(d(20)) if self.keep == "higher" else d(20).minimum(d(20))

    def chances(self, armor: int) -> tuple[Fraction, Fraction, Fraction]:
        """The chances that one attack is a miss, a plain hit and a critical hit."""
        critical = P(self.natural >= self.crit)
        hit = P(self._ordinary >= armor) * (1 - self.natural[1] - critical)
        return 1 - hit - critical, hit, critical

    @cached_property
    def _ordinary(self) -> Dist[int]:
        """The total of an attack that is neither a natural 1 nor critical, if there can be one."""
        faces = range(2, self.crit)
        return self.natural.given(faces) + self.bonus if faces else NOTHING

    @cached_property
    def _hits(self) -> tuple[Dist[int], ...]:
        """The damage of a plain and a critical hit: as the turn's first hit, then as later ones."""
        later = self.damage.dealt()
        first = later if self.once == NO_DAMAGE else self.damage.plus(self.once).dealt()
        return *first, *later

    @cached_property
    def _means(self) -> list[Fraction]:
        return [roll.mean() for roll in self._hits]

    def turn(self, armor: int) -> Dist[int]:
        """The damage of a whole turn."""
        # Each attack adds to the turn's table, which grows by the width of a critical hit.
        dice = 2 * self.attacks * len(self.damage.dice.weights)
        width = min(dice + self.attacks * abs(self.damage.flat), dice**2)
        require("outcomes", self.attacks * (width + 2 * len(self.once.dice.weights)), "This turn")
        miss, hit, critical = self.chances(armor)
        first_hit, first_critical, later_hit, later_critical = self._hits
        opening = Dist.mix([(first_hit, hit), (first_critical, critical)])
        if self.attacks > 1:
            later = Dist.mix([(0, miss), (later_hit, hit), (later_critical, critical)])
            after_first_hit = Dist({self.attacks - 1 - n: miss**n for n in range(self.attacks)})
            opening += after_first_hit @ later
        return Dist.mix([(0, miss**self.attacks), (opening, 1 - miss**self.attacks)])

    def mean(self, armor: int) -> Fraction:
        """The mean of `turn`, without its whole distribution."""
        miss, hit, critical = self.chances(armor)
        first_hit, first_critical, later_hit, later_critical = self._means
        # The mean number of attacks that are made before any has hit.
        early = (1 - miss**self.attacks) / (1 - miss)
        first = hit * first_hit + critical * first_critical
        later = hit * later_hit + critical * later_critical
        return early * first + (self.attacks - early) * later
