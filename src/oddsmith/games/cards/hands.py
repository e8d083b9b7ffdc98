"""Several hands dealt from one deck."""

import operator
from collections.abc import Mapping
from fractions import Fraction
from functools import cache
from math import comb, factorial, lcm, perm, prod

from oddsmith.budget import limits, progress, require, tick
from oddsmith.core import Deck, Dist
from oddsmith.games.cards.goals import Goal, meets


def hands_that_meet(goal: Goal, cards: Mapping[int, int], hand: int, hands: int) -> Dist[int]:
    """How many hands meet the goal, from the chance that the first 1, 2, 3... all do."""
    # What some hands hold is one integer, with a digit for each class but the commonest.
    # Adding two such codes then puts the hands together.
    classes = sorted(cards, key=cards.__getitem__)
    copies = [cards[card] for card in classes]
    bases = [min(n + min(n, hand), hand * hands) + 1 for n in copies[:-1]]
    places = [prod(bases[:digit]) for digit in range(len(bases))] + [0]

    def held(code: int, drawn: int) -> list[int]:
        """The count of each class among the drawn cards that have this code."""
        counts = [code // place % base for place, base in zip(places, bases, strict=False)]
        return [*counts, drawn - sum(counts)]

    deck = Deck(dict(enumerate(copies)))
    draws = deck.draw(hand).sum(places.__getitem__).weights
    orders = {  # The orders in which each good hand can be drawn.
        code: factorial(hand) // prod(map(factorial, held(code, hand)))
        for code in draws
        if meets(goal, zip(classes, held(code, hand), strict=True))
    }
    all_meet = [Fraction(1)]  # The chance that the first 0, 1, 2... hands all meet the goal.
    so_far = {0: 1}  # By what the hands dealt hold, the orders in which each of them is good.
    in_order = cache(perm)
    while orders and so_far and (dealt := len(all_meet)) <= hands:
        progress("Dealing hands", dealt - 1, hands)
        with limits(exact=True):
            sums = (Dist(so_far) + Dist(orders)).weights
        require("seconds", len(sums) * (hands - dealt + 1) * 5e-6, "Dealing this many hands")
        ways = {code: prod(map(in_order, copies, held(code, dealt * hand))) for code in sums}
        so_far = {code: sums[code] for code in sums if ways[code]}
        good = sum(sums[code] * ways[code] for code in so_far)
        all_meet.append(Fraction(good, perm(deck.size, dealt * hand)))
    # Inclusion and exclusion: the chances are the coefficients of the sum of C(h, j) p_j (x - 1)^j.
    scale = lcm(*[share.denominator for share in all_meet])
    weights: list[int] = []
    for count, share in reversed(list(enumerate(all_meet))):
        term = comb(hands, count) * int(share * scale)
        weights = list(map(operator.sub, [term, *weights], [*weights, 0]))
        tick()
    return Dist(dict(enumerate(weights)))
