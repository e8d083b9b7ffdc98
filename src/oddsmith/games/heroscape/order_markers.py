"""A lone card's order markers: 1, 2, 3 and X. They are followed only where a power asks."""

from collections.abc import Sequence
from typing import cast

from oddsmith.games.heroscape.cards.effects import counted_per, revives
from oddsmith.games.heroscape.cards.mechanics import Effect, Lingers, Roll, Row, Timing

TURN = "Turn"  # A side has one of these marks for each of its turns that has come up this round.
TURNS_A_ROUND = 3
LOST_X = "Lost X"
LOST = ("Lost 1", "Lost 2", "Lost 3", LOST_X)  # The marks of markers that the foe has removed.
LINGERING = "Lingering"  # Wounds do not destroy a figure while its side has this mark.
# A duel takes a table's marks off as each round begins. These tables are never rolled.
EACH_ROUND = [
    Roll(power=mark, timing=cast(Timing, "round"), each_round=True, rows=[Row()])
    for mark in (TURN, LINGERING, *LOST)
]


class OrderMarkers:
    """Reads a side's order markers from its marks, given its own effects and the foe's."""

    def __init__(self, own: Sequence[Effect], theirs: Sequence[Effect]) -> None:
        self._reveal_x = {e.power for e in own if isinstance(e, Roll) and e.reveals_x}
        self._stuns = {e.round_marker for e in theirs if isinstance(e, Roll) and e.stuns}
        self._counted = any(counted_per(e) == "foe order marker" for e in theirs)
        thefts = [e for e in theirs if isinstance(e, Roll) and e.discards]
        self.at_stake = self._counted or bool(thefts)  # The foe counts or removes them.
        looked_at = Lingers in map(type, (*own, *theirs)) or any(
            "order marker" in counted_per(e) for e in own
        )
        self.followed = self.at_stake or looked_at
        # Whether its markers matter only for the turns that their loss costs it.
        self._only_lost = not (
            looked_at or self._reveal_x or any(isinstance(e, Roll) and e.discards for e in own)
        )
        # A foe with fewer figures than this can never take a marker again.
        self._least_foes = 0
        if thefts and self._only_lost and not any(map(revives, theirs)):
            self._least_foes = min(table.least_figures for table in thefts)

    def hidden(self, marks: tuple[str, ...]) -> list[str]:
        """The unrevealed markers on the card, each as the mark that its loss would leave."""
        if not self._stuns.isdisjoint(marks):
            return []
        unrevealed = LOST[marks.count(TURN) :]  # Each turn so far has revealed its number.
        if not self._reveal_x.isdisjoint(marks):
            unrevealed = unrevealed[:-1]
        return [marker for marker in unrevealed if marker not in marks]

    def revealed(self, marks: tuple[str, ...]) -> int:
        """How many revealed markers are on the card."""
        if not self._stuns.isdisjoint(marks):
            return 0
        return sum(marker not in marks for marker in LOST) - len(self.hidden(marks))

    def past(self, marks: tuple[str, ...], foes: int) -> tuple[str, ...]:
        """The marks that can be forgotten after a turn, with so many of the foe's figures left."""
        if self._counted:
            return ()
        taken = marks.count(TURN)
        if self._only_lost and taken == TURNS_A_ROUND:
            return LOST
        if foes < self._least_foes:  # No more can be lost, so only a turn yet to be missed counts.
            missed = any(marker in marks for marker in LOST[taken:-1])
            return (*LOST[:taken], LOST_X) if missed else (TURN, *LOST)
        return LOST[: min(taken, TURNS_A_ROUND - 1)]

    def turn_lost(self, marks: tuple[str, ...]) -> bool:
        """Whether the marker for the turn that has come up is gone."""
        if not self._stuns.isdisjoint(marks):
            return True
        return TURN in marks and LOST[marks.count(TURN) - 1] in marks
