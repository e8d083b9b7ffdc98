"""A whole battle of two armies: rounds of turns, as a skirmish for the solver."""

from fractions import Fraction
from functools import cached_property

from oddsmith.core import Dist, d
from oddsmith.errors import OddsError
from oddsmith.games.heroscape.armies.friends import Army
from oddsmith.games.heroscape.armies.pairs import Pairs, Standing
from oddsmith.games.heroscape.armies.turns import ArmyTurns
from oddsmith.games.heroscape.cards.mechanics import Roll
from oddsmith.games.heroscape.duels import Order
from oddsmith.games.heroscape.fighters import NotModelled, SideState
from oddsmith.solver import Endless, Skirmish


class ArmyBattle:
    """Two armies fight to the end, each making the choices that give it the best chance.

    >>> from oddsmith.games.heroscape import Roster
    >>> q9, krav = (Army([Roster().stack(name)]) for name in ("Q9", "Krav Maga"))
    >>> round(float(ArmyBattle(q9, krav).game.value), 4)
    0.9291
    """

    def __init__(
        self, first: Army, second: Army, order: Order = "initiative", caught: int = 2
    ) -> None:
        self.armies, self.order = (first, second), order
        self.pairs = pairs = Pairs(first, second, caught)
        for card, stack in enumerate(pairs.stacks):
            if missing := pairs.unplayed(card):
                each = " ".join(f'`without` "{name}"' for name in missing)
                raise NotModelled(
                    "without",
                    f"This battle cannot play {stack.card.name}'s {' and '.join(missing)}. "
                    f"To get an answer that leaves that out, add {each}.",
                )
        self.moves = ArmyTurns(pairs).moves
        self.fighters = [
            [pairs.fighter(card, foe, pairs.everyone) for foe in pairs.foes(card)]
            for card in pairs.everyone
        ]
        self.start = tuple(fighters[0].start for fighters in self.fighters)
        effects = [e for stack in pairs.stacks for p in stack.card.powers for e in p.effects]
        self._renewed = {effect.round_marker for effect in effects if isinstance(effect, Roll)} - {
            ""
        }

    def rounds(self, standing: Standing) -> Dist[tuple[int, ...]]:
        """The order of the turns in a round."""
        if self.order == "alternate":
            return Dist([(0, 1) * (3 if self._renewed else 1)])
        first, second = (
            sum(self._initiative(card, standing) for card in cards if card in standing)
            for cards in self.pairs.cards
        )
        margin = (d(20) + first - second - d(20)).given(bool)  # A tie is rolled again.
        return margin.map(lambda lead: (0, 1) * 3 if lead > 0 else (1, 0) * 3)

    def _initiative(self, card: int, standing: Standing) -> int:
        turns = (self.pairs.turn(card, foe, standing) for foe in self.pairs.targets(card, standing))
        return max((turn.fighter.initiative for turn in turns), default=0)

    def renew(self, force: SideState) -> SideState:
        """A card as a round begins, less the markers that last for a round."""
        return force.unmarked(self._renewed)

    @cached_property
    def game(self) -> Skirmish:
        """The solved game; its value is the first army's chance, with a draw as half a win."""
        sides = [[self.start[card] for card in cards] for cards in self.pairs.cards]
        try:
            return Skirmish(self.moves, sides, self.rounds, self.renew)
        except Endless:
            raise OddsError(
                "This battle can go on for ever: at some point neither army can, or will, finish "
                "the other. Try other cards."
            ) from None

    def value_without(self, card: int) -> Fraction:
        """The value of the battle if one card stays at home."""
        player, place = self.pairs.place(card)
        army, armies = self.armies[player], list(self.armies)
        if len(army.stacks) == 1:
            return Fraction(player)
        chosen = any(
            link.chosen and (link.leaves if giver == place else place in army.friends(giver, link))
            for giver, links in enumerate(army.links)
            for link in links
        )
        if not chosen:
            return self.game.value_at((*self.start[:card], None, *self.start[card + 1 :]))
        # That differs from having fallen: it leaves no spirit, and another friend is chosen.
        armies[player] = army.less(place)
        return ArmyBattle(armies[0], armies[1], self.order, self.pairs.caught).game.value
