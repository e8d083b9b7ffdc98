"""Several hands dealt from one shuffle."""

import math
import operator
from collections.abc import Callable, Hashable, Iterator, Mapping
from functools import cache
from itertools import accumulate
from typing import Any, Generic, TypeVar

from oddsmith.budget import require
from oddsmith.core.dist.dist import Dist
from oddsmith.core.dist.outcomes import RATIONAL, Faces, as_rule, matching, over
from oddsmith.core.dist.weights import (
    Weights,
    foresee,
    hypergeometric_terms,
    lattice,
    relabelled,
    scaled_up,
    spread,
)
from oddsmith.core.pools.handfuls import DrawnCards, choices
from oddsmith.core.pools.measures import labelled
from oddsmith.core.pools.packing import Packing
from oddsmith.core.pools.sums import packed_totals
from oddsmith.core.pools.walk import Moves, walk
from oddsmith.errors import Misuse
from oddsmith.order import ascending

T = TypeVar("T", bound=Hashable)
Counts = tuple[int, ...]


class Deal(Generic[T]):
    """Several hands dealt from one deck; each answer has one entry for each hand."""

    def __init__(self, copies: Mapping[T, int], sizes: Counts) -> None:
        self._copies, self._sizes = dict(copies), sizes

    def fold(self, step: Callable[[Any, T, Counts], Hashable], start: Hashable = None) -> Dist[Any]:
        """Your own rule: `step(state, card, counts)` for every card from the highest.

        >>> from oddsmith import Deck
        >>> first = lambda who, card, counts: who or counts[0] - counts[1]
        >>> Deck([1, 2, 3]).deal(1, 1).fold(first, 0)
        Dist({-1: 1, 1: 1})
        """
        cards = ascending(self._copies)[::-1]
        return Dist(walk(cards, [(self._sizes, start, 1)], self._moves(cards), step))

    def _moves(self, cards: list[T]) -> Moves:
        copies = [self._copies[card] for card in cards]
        later = list(accumulate(copies[:0:-1], initial=0))[::-1]
        # With few copies of each card, the same ways to share them out come up again and again.
        few = (max(copies, default=0) + 1) ** len(self._sizes) < 5000
        shares = cache(lambda *case: list(_shares(*case))) if few else _shares

        def moves(index: int, wanted: Counts) -> Iterator[tuple[Counts, Counts, int]]:
            room = tuple([min(size, copies[index]) for size in wanted])
            for counts, ways in shares(copies[index], room, max(0, sum(wanted) - later[index])):
                yield counts, tuple(map(operator.sub, wanted, counts)), ways

        return moves

    def sum(self, score: Callable[[T], Any] | None = None) -> Dist[tuple[Any, ...]]:
        """Each hand's total, of its cards or of a score given to each.

        >>> from oddsmith import Deck
        >>> Deck([1, 2]).deal(1, 1).sum()
        Dist({(1, 2): 1, (2, 1): 1})
        """
        scores = labelled(self._copies, score)
        if not scores:
            return Dist([(0,) * len(self._sizes)])
        if not RATIONAL.issuperset(map(type, scores.values())):
            raise Misuse("Only numbers add up. Give each card one, as in .sum(lambda card: ...).")
        (copies,), scale = scaled_up(relabelled(self._copies, scores.__getitem__))
        sizes, (low, _, stride) = self._sizes, lattice(copies)
        steps = relabelled(copies, lambda card: (card - low) // stride)
        bases = [_greatest(steps, size) + 1 for size in sizes]
        places = list(accumulate(bases, operator.mul, initial=1))[:-1]
        coded = Deal(steps, sizes)._coded_totals(places, math.prod(bases))
        digits = list(zip(sizes, places, bases, strict=True))
        return Dist(
            {
                tuple(
                    [over(low * n + code // p % base * stride, scale) for n, p, base in digits]
                ): ways
                for code, ways in coded.items()
            }
        )

    def _coded_totals(self: "Deal[int]", places: list[int], slots: int) -> Weights:
        """The hands' totals as the digits of one integer below `slots`."""
        sizes, cards, deck = self._sizes, sorted(self._copies), sum(self._copies.values())
        shares, layers = self._moves(cards), math.prod(size + 1 for size in sizes)

        def moves(index: int, wanted: Counts) -> Iterator[tuple[int, Counts, int]]:
            for counts, after, ways in shares(index, wanted):
                yield sum(map(operator.mul, counts, places)), after, ways

        # When half of the deck stays undealt, the hands hardly limit each other's totals.
        if len(cards) > 2 and cards[-1] < 2 * len(cards) and 2 * sum(sizes) <= deck:
            require("outcomes", slots // 2 ** len(sizes), "Totalling these hands")
            if slots * layers <= 5 * 10**7:
                rests = accumulate(sizes, operator.sub, initial=deck)
                packing = Packing(math.prod(map(math.comb, rests, sizes)), slots, layers)
                packing.foresee(layers * len(cards) * len(sizes))
                return spread(packed_totals({sizes: packing.one}, moves, cards, packing), 0)
        return walk(cards, [(sizes, 0, 1)], moves, lambda code, card, count: code + card * count)

    def count(self, cards: Faces) -> Dist[Counts]:
        """How many of some cards each hand holds.

        >>> from oddsmith import Deck
        >>> Deck({"ace": 1, "other": 2}).deal(1, 2).count("ace")
        Dist({(0, 1): 2, (1, 0): 1})
        """
        matches = matching(cards)
        hits = sum(copies for card, copies in self._copies.items() if matches(card))
        left, terms = sum(self._copies.values()), cache(hypergeometric_terms)
        dealt: Weights = {(): 1}
        total = 1
        for size in self._sizes:  # Each hand is drawn from what the earlier ones left.
            total *= DrawnCards({"card": left}, size).total
            rests = {held: hits - sum(held) for held in dealt}
            found = sum(min(size, rest, left - rest, left - size) + 1 for rest in rests.values())
            foresee(found, total.bit_length())
            dealt = {
                (*held, count): dealt[held] * ways
                for held, rest in rests.items()
                for count, ways in terms(size, rest, left - rest).items()
            }
            left -= size
        return Dist(dealt)

    def map(self, rule: Callable[..., Any]) -> Dist[Any]:
        """Apply a rule to the hands, each a tuple from the highest card; `fold` is faster.

        >>> from oddsmith import Deck
        >>> P(Deck(range(6)).deal(2, 1).map(lambda mine, yours: mine[0] > yours[0]))
        Fraction(2, 3)
        """

        def step(hands: tuple[tuple[T, ...], ...], card: T, counts: Counts) -> Hashable:
            return tuple([hand + (card,) * n for hand, n in zip(hands, counts, strict=True)])

        as_rule(rule)
        return self.fold(step, ((),) * len(self._sizes)).map(lambda hands: rule(*hands))


def _greatest(copies: Weights, size: int) -> int:
    """The highest total that a hand can hold."""
    total = 0
    for card in sorted(copies, reverse=True):
        taken = min(size, copies[card])
        total, size = total + card * taken, size - taken
    return total


def _shares(copies: int, wanted: Counts, fewest: int) -> Iterator[tuple[Counts, int]]:
    """The ways to give at least `fewest` of one card's copies to hands that want this many."""
    if not wanted:
        yield (), 1
        return
    others = wanted[1:]
    for count, ways in choices(copies, max(0, fewest - sum(others)), min(copies, wanted[0])):
        for counts, more in _shares(copies - count, others, fewest - count):
            yield (count, *counts), ways * more
