"""The places of a round. Each is known by the turns that are still to come."""

from functools import cache, lru_cache


class Places:
    """Place 0 is between rounds, and the rest are numbered from the end of the round back.

    A set of places is an integer with one bit for each.
    """

    def __init__(self, orders: tuple[str, ...], opening: str) -> None:
        lefts = {word[n:] for word in (*orders, opening) for n in range(len(word))}
        self.left = ["", *sorted(lefts, key=lambda left: (len(left), left))]
        self.firsts = [self.left.index(order) for order in orders]
        self.opening = self.left.index(opening)
        self.own: dict[str, list[int]] = {}  # The places of each kind of turn,
        self.after: dict[str, list[int]] = {}  # and those that follow them.
        # For each place but 0: its turn, which of that turn's places it is, and the next place.
        self.schedule: list[tuple[str, int, int]] = []
        for place, left in enumerate(self.left[1:], 1):
            turn, after = left[0], self.left.index(left[1:])
            self.schedule.append((turn, len(self.own.setdefault(turn, [])), after))
            self.own[turn].append(place)
            self.after.setdefault(turn, []).append(after)
        self.by_turn = cache(self._by_turn)

    def _by_turn(self, places: int) -> list[tuple[str, int, int]]:
        """Each turn that is taken at some of these places, those places, and the next ones."""
        found = []
        for turn, own in self.own.items():
            pairs = [
                pair for pair in zip(own, self.after[turn], strict=True) if places >> pair[0] & 1
            ]
            if pairs:
                found.append((turn, as_set([a for a, _ in pairs]), as_set([b for _, b in pairs])))
        return found


def as_set(places: list[int]) -> int:
    """Some places as one integer."""
    return sum({1 << place for place in places})


places_of = lru_cache(maxsize=64)(Places)
