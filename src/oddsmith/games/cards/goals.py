"""What a hand of cards must hold, and the chance that it does.

Cards that count toward the same needs are one class. Each class is named by a power of two, so
that a set of classes is their sum. A deck maps each class to its copies.
"""

import math
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from oddsmith.budget import require
from oddsmith.core import Deck, P

UNWANTED = 1  # The class of the cards that count toward nothing.


class Need(NamedTuple):
    """From `least` to `most` cards of these classes."""

    classes: int
    least: int
    most: float = math.inf


Goal = frozenset[frozenset[Need]]  # It is met if all the needs of any one way are.
MET: Goal = frozenset([frozenset()])


def with_distinct_cards(needs: Sequence[Need]) -> list[Need]:
    """The needs that hold when no card may serve two of those that have no upper limit.

    By Hall's marriage theorem, every group of needs must find enough cards among all its classes.
    """
    parts = [need for need in needs if need.most == math.inf]
    groups = {part.classes for part in parts}
    for _ in parts:  # Groups that share no card add nothing to what each asks alone.
        require("states", len(groups) * 3000, "Finding distinct cards for so many parts")
        groups |= {g | part.classes for g in groups for part in parts if g & part.classes}
    joint = [Need(g, sum(part.least for part in parts if not part.classes & ~g)) for g in groups]
    return joint + [need for need in needs if need.most < math.inf]


@lru_cache(2**14)
def still_wanted(goal: Goal, card: int, count: int) -> Goal:
    """What the other classes must supply, given that the hand has `count` of this one."""
    ways = set()
    for way in goal:
        left: dict[int, Need] = {}
        for classes, least, most in way:
            if classes & card:
                classes, least, most = classes - card, max(0, least - count), most - count
            if same := left.get(classes):
                least, most = max(least, same.least), min(most, same.most)
            if least > most or (least and not classes):
                break
            if classes and (least or most < math.inf):
                left[classes] = Need(classes, least, most)
        else:
            if not left:
                return MET
            ways.add(frozenset(left.values()))
    return frozenset(ways)


def meets(goal: Goal, counts: Iterable[tuple[int, int]]) -> bool:
    """Whether a hand with so many of each class meets the goal."""
    for card, count in counts:
        goal = still_wanted(goal, card, count)
    return goal == MET


def chance(goal: Goal, deck: Mapping[int, int], drawn: int) -> Fraction:
    """The chance that so many cards meet the goal."""
    for card in (card for card, copies in deck.items() if not copies):
        goal = still_wanted(goal, card, 0)
    hand = Deck(deck).draw(drawn)
    if len(needs := [need for way in goal for need in way]) == len(goal) == 1:
        classes, least, most = needs[0]
        return P(hand.count(lambda card: bool(card & classes)).map(lambda n: least <= n <= most))
    return P(hand.fold(still_wanted, goal).map(lambda left: left == MET))
