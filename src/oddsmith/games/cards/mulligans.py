"""Which opening hands to keep, and which cards to put back, for the best chance of a goal."""

import math
from collections.abc import Mapping
from fractions import Fraction
from functools import cache
from operator import sub
from typing import NamedTuple

from oddsmith.budget import require, tick
from oddsmith.core import Deck
from oddsmith.games.cards.goals import MET, Goal, still_wanted

Held = tuple[int, ...]  # Some cards, from the highest class.
Counts = tuple[int, ...]  # How many cards of each class, from the highest.


class Opening(NamedTuple):
    """A hand, the ways to deal it, the best cards to put back, and the draws that then succeed."""

    hand: Held
    deals: int
    back: Held
    good_draws: int


class Round(NamedTuple):
    """The hands after some mulligans, and the goal's chance with best play before one is seen.

    Each hand can be followed by as many `draws`, and is kept if `enough` of them are good.
    """

    openings: list[Opening]
    draws: int
    enough: int
    value: Fraction


def best_mulligans(
    goal: Goal, deck: Mapping[int, int], hand: int, draws: int, mulligans: int
) -> list[Round]:
    """The rounds of London mulligans: keep a hand if it is worth at least the next round's value.

    Each mulligan shuffles and deals a full hand. Whoever keeps it puts one card on the bottom for
    each mulligan taken, and then `draws` more.
    """
    classes = sorted(deck, reverse=True)
    copies = [deck[card] for card in classes]
    # If more cards never hurt and the lowest class counts toward nothing, it is the first to go.
    needs = [need for way in goal for need in way]
    idle_cards_go_first = all(x.most >= sum(copies) and not x.classes & classes[-1] for x in needs)
    kinds_of_hand = math.prod(min(n, hand) + 1 for n in sorted(deck.values())[:-1])
    kinds_of_hand = min(kinds_of_hand, math.comb(hand + len(deck) - 1, hand))
    choices = math.comb(mulligans + len(deck), mulligans)
    work = kinds_of_hand * (choices + hand) * max(1, draws**2 // 100)
    require("states", work, "Weighing mulligans for this want")

    @cache
    def good_draws(goal: Goal, kept: Counts, left: Counts, draws: int) -> int:
        """The ways to draw that meet the goal, with so many of the last classes kept and left."""
        if goal == MET or not goal:
            return math.comb(sum(left), draws) if goal else 0
        card, total = classes[-len(left)], 0
        for n in range(max(0, draws - sum(left[1:])), min(left[0], draws) + 1):
            rest = still_wanted(goal, card, kept[0] + n)
            total += math.comb(left[0], n) * good_draws(rest, kept[1:], left[1:], draws - n)
        return total

    @cache
    def ways_to_put_back(held: Counts, taken: int) -> list[tuple[Held, Counts]]:
        """Each choice of cards, from the lowest class, and how many of each class it keeps."""
        if not taken or not held:
            return [] if taken else [((), held)]
        card = classes[len(held) - 1]
        return [
            ((card,) * n + back, (*kept, held[-1] - n))
            for n in range(min(held[-1], taken), -1, -1)
            for back, kept in ways_to_put_back(held[:-1], taken - n)
        ]

    def opening(cards: Held, deals: int, taken: int) -> Opening:
        tick()
        held = tuple(map(cards.count, classes))
        left = tuple(map(sub, copies, held))
        idle = min(taken, held[-1]) if idle_cards_go_first else 0
        choices = ways_to_put_back((*held[:-1], 0) if idle else held, taken - idle)
        ways = {back: good_draws(goal, kept, left, draws) for back, kept in choices}
        best = max(ways, key=ways.__getitem__)
        return Opening(cards, deals, (classes[-1],) * idle + best, ways[best])

    hands, later = Deck(deck).draw(hand).rolls(), math.comb(sum(copies) - hand, draws)
    rounds: list[Round] = []
    redraw = Fraction(0)  # The value of one more mulligan. Rounds are solved from the last.
    for taken in range(mulligans, -1, -1):
        openings = [opening(cards, hands.weights[cards], taken) for cards in hands.outcomes()]
        enough = math.ceil(redraw * later)
        kept = sum(x.deals * x.good_draws for x in openings if x.good_draws >= enough)
        redrawn = sum(x.deals for x in openings if x.good_draws < enough)
        redraw = (Fraction(kept, later) + redrawn * redraw) / hands.total
        rounds.insert(0, Round(openings, later, enough, redraw))
    return rounds
