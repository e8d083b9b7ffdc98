"""Civilization III: whoever is first to research a technology rolls once for a Great Leader."""

import math
from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import NamedTuple

from oddsmith.budget import limits, require
from oddsmith.core import Tries, least
from oddsmith.numbers import ChanceLike, as_chance, as_count

# The chance of a leader on each roll, for a scientific civilization and for any other.
SCIENTIFIC = Fraction(5, 100)
OTHER = Fraction(3, 100)


class Tech(NamedTuple):
    """A technology, and your chance of researching it before any rival; from a hut, that is 0.

    >>> Tech("Pottery", first=0).name
    'Pottery'
    """

    name: str
    first: ChanceLike = 1


# Greece is scientific and starts with Alphabet, so it can reach all of these first.
GREECE = (
    Tech("Writing"),
    Tech("Philosophy"),
    Tech("Map Making"),
    Tech("Literature"),
    Tech("Code of Laws"),
    Tech("The Republic"),
    Tech("Free tech of the new age"),
)


def research(path: Iterable[Tech], leader: ChanceLike = SCIENTIFIC) -> Tries:
    """The rolls along a path: a tech brings a leader only if you are first and the roll succeeds.

    >>> research([Tech("Writing"), Tech("Pottery", 0), Tech("Philosophy")]).within(3)
    Fraction(39, 400)
    """
    return Tries([as_chance(tech.first) * as_chance(leader) for tech in path])


def adding_myth(techs: int, leader: ChanceLike = SCIENTIFIC) -> Fraction:
    """What adding up the chances promises, wrongly: that sum is the mean number of leaders.

    >>> adding_myth(20), round(float(Tries(SCIENTIFIC).within(20)), 3)
    (Fraction(1, 1), 0.642)
    """
    return min(Fraction(1), techs * as_chance(leader))


def cases(
    techs: int, leader: ChanceLike = SCIENTIFIC, path: Sequence[Tech] = ()
) -> dict[str, Fraction]:
    """Each way that a few rolls can fall, with L for a leader and N for none.

    You are first to every tech, but for those of a `path`, which come first.

    >>> {case: float(chance) for case, chance in cases(2).items()}
    {'LL': 0.0025, 'LN': 0.0475, 'NL': 0.0475, 'NN': 0.9025}
    """
    require("outcomes", 2 ** min(as_count(techs, "The number of techs"), 999), "Listing every case")
    ways = {"": Fraction(1)}
    for place in range(techs):
        hit = as_chance(leader) * as_chance(path[place].first if place < len(path) else 1)
        rolls = {"L": hit, "N": 1 - hit}
        ways = {case + x: chance * rolls[x] for case, chance in ways.items() for x in rolls}
    return ways


def widest_gap(one: ChanceLike = SCIENTIFIC, other: ChanceLike = OTHER) -> int | None:
    """The number of techs at which two civilizations' odds of a leader differ most, if any.

    >>> widest_gap()
    25
    """
    low, high = sorted([as_chance(one), as_chance(other)])
    if low in (0, high):
        return None

    def narrows_after(techs: int) -> bool:
        # The next tech helps each side by its own chance, in the games where it has no leader yet.
        return high * (1 - Tries(high).within(techs)) <= low * (1 - Tries(low).within(techs))

    with limits(exact=False):  # The answer is a count, so long fractions would add nothing.
        return least(narrows_after, 1, math.ceil(1 / low), stays_true=True)
