"""Every card of two armies set against every foe, each pair as in its own duel."""

from collections.abc import Hashable, Iterator
from functools import cache

from oddsmith.games.heroscape.armies.friends import Army
from oddsmith.games.heroscape.cards.effects import counted_per
from oddsmith.games.heroscape.cards.mechanics import Effect, Lingers, Roll, Unmodelled
from oddsmith.games.heroscape.fighters import Fighter, face_off
from oddsmith.games.heroscape.positions import usual_distance
from oddsmith.games.heroscape.sides import Side
from oddsmith.games.heroscape.steps import OTHER_FOES, Step
from oddsmith.games.heroscape.turns import Turn

Standing = tuple[int, ...]  # The cards that have a figure left.


class Pairs:
    """Two armies, whose cards are numbered from 0 through the first and on through the second."""

    def __init__(self, first: Army, second: Army, caught: int = 2) -> None:
        self.armies, self.caught = (first, second), caught
        self.stacks = [*first.stacks, *second.stacks]
        self.everyone = tuple(range(len(self.stacks)))
        self.cards = (self.everyone[: len(first.stacks)], self.everyone[len(first.stacks) :])
        self._turns: dict[Hashable, Turn] = {}
        self.turn, self.agenda = cache(self._turn), cache(self._agenda)

    def place(self, card: int) -> tuple[int, int]:
        """The player who has a card, and its place in that army."""
        player = int(card in self.cards[1])
        return player, self.cards[player].index(card)

    def foes(self, card: int) -> Standing:
        """The cards of the other army."""
        return self.cards[1] if card in self.cards[0] else self.cards[0]

    def targets(self, card: int, standing: Standing) -> list[int]:
        """The foes that a card can attack: a screened one only when the rest have fallen."""
        foes = [foe for foe in self.foes(card) if foe in standing]
        player, _ = self.place(card)
        screened = self.armies[1 - player].screened
        return [foe for foe in foes if self.place(foe)[1] not in screened] or foes

    def fighter(self, card: int, foe: int, standing: Standing) -> Fighter:
        """A card against one foe, each under the auras of the friends that it has left."""
        distance = usual_distance(self._alone(card), self._alone(foe))
        sides = self._side(card, foe, standing), self._side(foe, card, standing)
        return face_off(*sides, distance, self.caught)[0]

    def _alone(self, card: int) -> Side:
        player, _ = self.place(card)
        return Side(self.stacks[card], without=self.armies[player].without)

    def _side(self, card: int, foe: int, standing: Standing) -> Side:
        player, place = self.place(card)
        left = [n for n, each in enumerate(self.cards[player]) if each in standing]
        return self.armies[player].side(place, left, self.stacks[foe].card)

    def _turn(self, card: int, foe: int, standing: Standing) -> Turn:
        """The rules of a card's turn against one foe; the same object while the same powers act."""
        fighter = self.fighter(card, foe, standing)
        key = (card, foe, tuple(fighter.effects), tuple(fighter.enemy.effects))
        if key not in self._turns:
            self._turns[key] = Turn(fighter)
            self._turns[key].agenda = self.agenda(card)
        return self._turns[key]

    def _agenda(self, card: int) -> tuple[Step, ...]:
        """The steps of a card's turn against any of its foes, in the order that it prints them."""
        turns = [Turn(self.fighter(card, foe, self.everyone)) for foe in self.foes(card)]
        player, place = self.place(card)
        links = self.armies[player].links[place]
        printed = [effect for power in self.stacks[card].card.powers for effect in power.effects]
        printed += [link.gains for link in links if link.gains]

        def position(step: Step) -> tuple[int, int]:
            if step.do == "activate":
                return 1, 0
            return 2 if step.power.timing == "after" else 0, printed.index(step.power)

        tending = [Step("tend", link) for link in links if link.tends]
        steps = sorted({step for turn in turns for step in turn.agenda}, key=position)
        return (*tending, *steps, OTHER_FOES)

    def unplayed(self, card: int) -> list[str]:
        """The powers of a card that would act in this battle, in a way that is not played."""
        return list(dict.fromkeys(self._unplayed(card)))

    def _unplayed(self, card: int) -> Iterator[str]:
        player, place = self.place(card)
        army, enemy = self.armies[player], self.armies[1 - player]
        yield from army.unplayed(place, enemy)
        for foe in self.foes(card):
            for effect in self.fighter(card, foe, self.everyone).in_play():
                # A card that changes sides ends a duel, but here it would have to fight on.
                changes_sides = isinstance(effect, Roll) and (
                    (effect.captures and len(enemy.stacks) > 1)
                    or (any(row.defects for row in effect.rows) and len(army.stacks) > 1)
                )
                if (
                    changes_sides
                    or _follows_order_markers(effect)
                    or isinstance(effect, Unmodelled)
                ):
                    yield effect.power


def _follows_order_markers(effect: Effect) -> bool:
    """Whether an effect needs each marker on the card and each turn counted, as in a duel."""
    if isinstance(effect, Roll):
        return effect.discards
    return isinstance(effect, Lingers) or "order marker" in counted_per(effect)
