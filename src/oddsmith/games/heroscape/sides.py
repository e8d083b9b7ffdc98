"""What one player brings to a fight, and what changes about it as the fight goes on."""

from collections.abc import Container, Sequence
from typing import NamedTuple

from oddsmith.errors import OddsError, TooLarge
from oddsmith.games.heroscape.cards.card import Card
from oddsmith.games.heroscape.cards.roster import Stack
from oddsmith.games.heroscape.order_markers import LINGERING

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

    def check(self) -> None:
        """Refuse a side that cannot be fielded."""
        card, figures = self.stack.card, self.stack.figures
        if self.stack.copies > 1 and card.rarity != "common":
            raise OddsError(
                f"{card.name} is {card.rarity}, and only common cards stack. Field one."
            )
        if self.wounds >= (life := figures * card.life):
            raise OddsError(
                f"{self.stack} has {life} life, so {self.wounds} wounds would destroy it."
            )
        if figures > MOST_FIGURES:
            raise TooLarge(f"A side can field at most {MOST_FIGURES} figures. Field fewer.")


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
        if 0 in lives:  # The figures share their life, and fall together.
            shared = sum(lives) - wounds
            return self._replace(lives=(shared, *[0] * (len(lives) - 1)) if shared > 0 else ())
        lives[figure] -= wounds
        if lives[figure] <= 0:
            if LINGERING in self.marks:
                return self.unmarked({DOOMED}).marked(DOOMED)
            del lives[figure]
        return SideState(tuple(lives), self.marks, self.charging)

    def healed(self, figure: int, wounds: int) -> "SideState":
        """After one figure loses some of the wounds that it has."""
        return self.hurt(figure, -wounds)

    def destroyed(self, figure: int) -> "SideState":
        """After a power destroys one figure outright; any shared life stays with the others."""
        lives = list(self.lives)
        del lives[lives.index(0) if 0 in lives else figure]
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
