"""One roll in Risk: both sides sort their dice, and each pair costs its loser an army."""

from dataclasses import dataclass
from functools import lru_cache
from typing import TypeAlias

from oddsmith.budget import current, require
from oddsmith.core import Dist, Pool, d
from oddsmith.numbers import as_count

Roll: TypeAlias = tuple[int, ...]  # From the highest die down.
Losses: TypeAlias = tuple[int, int]  # The attacker's, then the defender's.


@dataclass(frozen=True)
class Side:
    """The most `dice` that a side rolls, their `sides`, and what it adds to each and to the top.

    >>> Side(dice=2, sides=2, top_bonus=1).rolls(2)
    Dist({(2, 1): 1, (3, 1): 2, (3, 2): 1})
    """

    dice: int
    sides: int = 6
    bonus: int = 0
    top_bonus: int = 0

    def __post_init__(self) -> None:
        as_count(self.dice, "A side's number of dice", least=1)
        as_count(self.sides, "A die's number of sides", least=1)
        as_count(self.bonus, "A bonus", least=None)
        as_count(self.top_bonus, "A bonus", least=None)

    def pool(self, dice: int) -> Pool[int]:
        """So many of this side's dice, each with its bonus."""
        # A roll's tables hold some hundreds of counts, each as long as the number of rolls.
        require(
            "digits", dice * self.sides.bit_length() * 100, "Counting the rolls of so many dice"
        )
        require("outcomes", self.sides * 100, "Pairing dice with so many sides")
        return (d(self.sides) + self.bonus).pool(dice)

    def die(self, dice: int, rank: int) -> Dist[int]:
        """The die at one rank of a roll, where 0 is the highest."""
        return self.pool(dice)[rank] + (0 if rank else self.top_bonus)

    def rolls(self, dice: int, keep: int | None = None) -> Dist[Roll]:
        """Every roll of so many dice, or of the highest few of them, with all bonuses."""
        return self.pool(dice)[:keep].map(lambda roll: (roll[0] + self.top_bonus, *roll[1:]))


@dataclass(frozen=True)
class Rules:
    """The dice of both sides, and who wins a tie; by default, those of the printed game.

    >>> Rules().losses(3, 2)
    Dist({(0, 2): 2890, (1, 1): 2611, (2, 0): 2275})
    """

    attack: Side = Side(dice=3)
    defense: Side = Side(dice=2)
    ties_to_attacker: bool = False

    def beats(self, attack: int, defense: int) -> bool:
        """Whether the attacker's die wins its pair."""
        return attack >= defense if self.ties_to_attacker else attack > defense

    def casualties(self, attack: Roll, defense: Roll) -> Losses:
        """Dice pair off from the highest, and each pair costs its loser one army."""
        won = sum(map(self.beats, attack, defense))
        return min(len(attack), len(defense)) - won, won

    def losses_after(self, attack: Roll, defense_dice: int) -> Dist[Losses]:
        """The losses when the attack is already on the table."""
        rolls = self.defense.rolls(defense_dice, keep=len(attack))
        return rolls.map(lambda defense: self.casualties(attack, defense))

    def losses(self, attack_dice: int, defense_dice: int) -> Dist[Losses]:
        """The losses when each side rolls so many dice."""
        return self._losses(attack_dice, defense_dice, current().exact)

    @lru_cache(maxsize=256)  # noqa: B019 (equal rules share a roll, and are small)
    def _losses(self, attack_dice: int, defense_dice: int, exact: bool) -> Dist[Losses]:
        pairs = min(attack_dice, defense_dice)
        if self.attack.top_bonus or self.defense.top_bonus:
            attacks = self.attack.rolls(attack_dice, pairs)
            return attacks.combine(self.defense.rolls(defense_dice, pairs), self.casualties)
        results = self.attack.pool(attack_dice).versus(self.defense.pool(defense_dice))
        won = results.map(lambda r: r[0] + r[1] if self.ties_to_attacker else r[0])  # Wins, ties.
        return won.map(lambda count: (pairs - count, count))
