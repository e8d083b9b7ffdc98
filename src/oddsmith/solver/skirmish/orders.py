"""The order of turns in a skirmish's rounds."""

from collections.abc import Callable, Sequence
from typing import TypeAlias

from oddsmith.core import Dist, as_dist
from oddsmith.errors import Misuse
from oddsmith.solver.skirmish.playbook import Standing

Order: TypeAlias = tuple[int, ...]  # The players who have a turn to come in this round.


class Orders:
    """The orders that a round can have, and each place in them at which a turn comes.

    A place is named by the turns that are left there. `places` has the shortest first, and
    `columns` numbers each player's own.
    """

    def __init__(
        self, rounds: Callable[[Standing], Dist[Order] | Order], standings: Sequence[Standing]
    ) -> None:
        rolls = [as_dist(rounds(standing)) for standing in standings]
        self.error = max((roll.error for roll in rolls), default=0.0)
        orders = {order: None for roll in rolls for order in roll.weights}
        for order in orders:
            if not (isinstance(order, tuple) and order and set(order) <= {0, 1}):
                raise Misuse(f"A round is a tuple of the players 0 and 1, not {order!r}.")
        # The chance of each order, for each set of pieces that may be standing.
        self.chances = {
            order: [roll.weights.get(order, 0) / roll.total for roll in rolls] for order in orders
        }
        places = {order[turn:]: None for order in orders for turn in range(len(order))}
        self.places = sorted(places, key=len)
        self.of_player = [[place for place in self.places if place[0] == p] for p in (0, 1)]
        self.columns = {place: own.index(place) for own in self.of_player for place in own}
