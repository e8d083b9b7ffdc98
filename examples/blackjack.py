"""Blackjack from an endless shoe: the best play, and the house's edge against it.

The dealer checks for blackjack first and stands on every 17. Blackjack pays 3 to 2. Any two cards
may be doubled, also after a split. Pairs may be split again and again, but aces only once, for one
card each. There is no surrender.
"""

from fractions import Fraction
from functools import cache

from oddsmith import Choice, End, Gain, d, solve

CARD = d(13).clip(high=10)  # An ace is 1.
MOST_WAITING = 12  # Hands left waiting by splits. Allowing more changes no digit that is shown.


def add(hand, card):
    """A hand is its total, and whether that counts an ace as 11."""
    total, soft = hand
    hard = total - 10 * soft + card
    return (hard + 10, True) if (soft or card == 1) and hard <= 11 else (hard, False)


def hand_of(first, second):
    return add(add((0, False), first), second)


@cache
def dealer_draws(hand):
    return hand[0] if hand[0] >= 17 else CARD.map(lambda card: dealer_draws(add(hand, card)))


@cache
def dealer(up):
    """The dealer's last total, once it is known not to be a blackjack."""
    hole = CARD.given(lambda card: {up, card} != {1, 10})
    return hole.map(lambda card: dealer_draws(hand_of(up, card)))


def showdown(mine, theirs):
    if theirs > 21 or mine > theirs:
        return 1
    return 0 if mine == theirs else -1


@cache
def stand(up, hand, waiting, bet=1):
    """Settle a hand, and go on to the next that a split has left waiting."""
    total = hand[0]
    pair, count = waiting
    then = ("deal", up, pair, count - 1) if count else End(0)
    if total > 21:
        return Gain(-bet, then)
    return dealer(up).map(lambda theirs: Gain(bet * showdown(total, theirs), then))


def rule(state):
    match state:
        case "start":
            return CARD.map(lambda up: CARD.combine(CARD, lambda a, b: peek(up, a, b)))
        case "deal", up, 1, count:  # A split ace gets one card.
            return CARD.map(lambda card: stand(up, hand_of(1, card), (1, count)))
        case "deal", up, pair, count:
            return CARD.map(lambda card: two_cards(up, pair, card, count))
        case kind, up, hand, waiting:
            pair, count = waiting
            moves = {"stand": stand(up, hand, waiting)}
            if hand[0] < 21:
                moves["hit"] = CARD.map(lambda card: ("more", up, add(hand, card), waiting))
            if kind != "more":
                moves["double"] = CARD.map(lambda card: stand(up, add(hand, card), waiting, 2))
            if kind == "pair" and count < MOST_WAITING:
                moves["split"] = ("deal", up, pair, count + 1)
            return Choice(moves)


def two_cards(up, first, second, count=0):
    waiting = (first if count or first == second else None, count)
    return "pair" if first == second else "two", up, hand_of(first, second), waiting


def peek(up, first, second):
    """Blackjacks are settled before anyone plays."""
    theirs = CARD.map(lambda hole: {up, hole} == {1, 10})
    if {first, second} == {1, 10}:
        return theirs.map(lambda tie: Gain(0 if tie else Fraction(3, 2), End(0)))
    return theirs.map(lambda lost: Gain(-1, End(0)) if lost else two_cards(up, first, second))


def hard_hand(total, up):
    return "two", up, (total, False), (None, 0)


def main():
    game = solve(rule, "start")
    print(f"Best play wins {float(game.value):.9f} of a bet.")
    print(game.grid(hard_hand, total=range(8, 18), up=[*range(2, 11), 1]))
    return game


# gallery: no
if __name__ == "__main__":
    main()
