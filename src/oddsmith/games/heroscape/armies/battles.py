"""A whole battle of two armies: rounds of turns, as a skirmish for the solver."""

from collections.abc import Iterator
from fractions import Fraction
from functools import cached_property, partial
from operator import attrgetter

from oddsmith.core import Dist
from oddsmith.errors import OddsError, TooLarge
from oddsmith.games.heroscape.armies.friends import Army
from oddsmith.games.heroscape.armies.pairs import Pairs, Standing
from oddsmith.games.heroscape.armies.turns import ArmyTurns
from oddsmith.games.heroscape.cards.mechanics import Roll
from oddsmith.games.heroscape.dice import wins_initiative
from oddsmith.games.heroscape.duels import Order
from oddsmith.games.heroscape.fighters import not_modelled
from oddsmith.games.heroscape.sides import SideState
from oddsmith.solver import Endless, Skirmish


class ArmyBattle:
    """Two armies fight to the end, each making the choices that give it the best chance.

    `fights` is the number of battles of this size that have to fit in the time limit.

    >>> from oddsmith.games.heroscape import Roster
    >>> q9, krav = (Army([Roster().stack(name)]) for name in ("Q9", "Krav Maga"))
    >>> round(float(ArmyBattle(q9, krav).game.value), 4)
    0.9291
    """

    def __init__(
        self,
        first: Army,
        second: Army,
        order: Order = "initiative",
        caught: int = 2,
        fights: int = 1,
    ) -> None:
        self.armies, self.order, self.fights = (first, second), order, fights
        self.pairs = pairs = Pairs(first, second, caught)
        for card, stack in enumerate(pairs.stacks):
            if missing := pairs.unplayed(card):
                cause = f"This battle cannot play {stack.card.name}'s {' and '.join(missing)}."
                raise not_modelled(cause, missing)
        self.moves = ArmyTurns(pairs).moves
        self.fighters = [
            [pairs.fighter(card, foe, pairs.everyone) for foe in pairs.foes(card)]
            for card in pairs.everyone
        ]
        self.start = tuple(fighters[0].start for fighters in self.fighters)
        effects = [e for stack in pairs.stacks for p in stack.card.powers for e in p.effects]
        self._round_markers = {e.round_marker for e in effects if isinstance(e, Roll)} - {""}

    def rounds(self, standing: Standing) -> Dist[tuple[int, ...]]:
        """The order of the turns in a round."""
        if self.order == "alternate":
            return Dist([(0, 1) * (3 if self._round_markers else 1)])
        first, second = (
            sum(self._initiative(card, standing) for card in cards if card in standing)
            for cards in self.pairs.cards
        )
        return wins_initiative(first - second).map(lambda won: (0, 1) * 3 if won else (1, 0) * 3)

    def _initiative(self, card: int, standing: Standing) -> int:
        turns = (self.pairs.turn(card, foe, standing) for foe in self.pairs.targets(card, standing))
        return max((turn.fighter.initiative for turn in turns), default=0)

    @cached_property
    def game(self) -> Skirmish:
        """The solved game; its value is the first army's chance, with a draw as half a win."""
        sides = [[self.start[card] for card in cards] for cards in self.pairs.cards]
        renew = partial(SideState.unmarked, powers=self._round_markers)
        try:
            return Skirmish(self.moves, sides, self.rounds, renew, self.fights)
        except TooLarge as error:
            steps = ["Field fewer cards or copies"]
            if self.order == "initiative":
                steps.append('choose the order "alternate"')
            if self.fights > 1:
                powers = {link.power for army in self.armies for _, link, _ in army.chosen()}
                steps.append(f"leave out {' and '.join(sorted(powers))}")
            raise TooLarge(f"{error.reason} {', or '.join(steps)}.", error.setting) from None
        except Endless:
            raise OddsError(
                "This battle can go on for ever: at some point neither army can, or will, finish "
                "the other. Try other cards."
            ) from None

    @cached_property
    def values_if_fallen(self) -> list[Fraction]:
        """For each card, the value of the battle if it begins with that card fallen."""
        return [
            self.game.value_at((*self.start[:card], None, *self.start[card + 1 :]))
            for card in self.pairs.everyone
        ]

    def value_without(self, card: int) -> Fraction:
        """The value of the battle if one card stays at home, and so leaves no spirit."""
        player, place = self.pairs.place(card)
        army, armies = self.armies[player], list(self.armies)
        if not any(link.leaves for giver, link, _ in army.chosen() if giver == place):
            return self.values_if_fallen[card]
        armies[player] = army.less(place)
        return best_battle(armies[0], armies[1], self.order, self.pairs.caught).game.value


def best_battle(
    first: Army, second: Army, order: Order = "initiative", caught: int = 2
) -> ArmyBattle:
    """The battle once the first army, and then the second, has chosen its best heirs and lieges."""
    ours, theirs = first.ways_to_choose(), second.ways_to_choose()
    fallen: list[list[list[Fraction]]] = [[] for _ in ours]  # By our way, their way and card.

    def replies(way: int) -> Iterator[ArmyBattle]:
        for other in theirs:
            battle = ArmyBattle(ours[way], other, order, caught, len(ours) * len(theirs))
            fallen[way].append(battle.values_if_fallen)
            yield battle

    value = attrgetter("game.value")
    best = max((min(replies(way), key=value) for way in range(len(ours))), key=value)
    # With a card fewer, both armies would choose afresh.
    best.values_if_fallen = [
        max(min(values[card] for values in row) for row in fallen) for card in best.pairs.everyone
    ]
    return best
