"""One turn of Farkle: when to bank, and which dice to set aside.

Roll six dice and set aside some that score: 100 for a 1, 50 for a 5, and 100 times the face for
three of a kind (1,000 for three 1s). Then bank, or roll the rest; if all six have scored, roll
them all again. A roll with nothing to set aside loses the whole turn's points.
"""

from functools import cache
from itertools import product

from oddsmith import Choice, End, Gain, d, solve

ENOUGH = 15_000  # Rolling on with this many points loses more than it wins, even with six dice.


def points(face, count):
    """What some dice of one face score, or None if any of them is idle."""
    triples, rest = divmod(count, 3)
    single = {1: 100, 5: 50}.get(face, 0)
    if rest and not single:
        return None
    return triples * (1000 if face == 1 else 100 * face) + rest * single


def offers(roll):
    """For each number of dice that can be set aside, the most that they score."""
    faces = (
        [(n, points(face, n)) for n in range(roll.count(face) + 1) if points(face, n) is not None]
        for face in set(roll)
    )
    picks = sorted(tuple(map(sum, zip(*pick, strict=True))) for pick in product(*faces))
    # The first pick is of no dice. Of those with the same number, a dict keeps the last and best.
    return tuple(dict(picks[1:]).items())


@cache
def rolled(dice):
    return d(6).pool(dice).rolls().map(offers)


def turn(state):
    """Points count as soon as they are set aside, and a farkle takes them all back."""
    pot, dice, offer = state
    if offer is None:
        roll = rolled(dice).map(lambda offer: (pot, dice, offer) if offer else Gain(-pot, End(0)))
        return Choice({"bank": End(0), "roll": roll}) if pot < ENOUGH else End(0)
    return Choice({used: Gain(won, (pot + won, dice - used or 6, None)) for used, won in offer})


def main():
    game = solve(turn, (0, 6, None))
    print(f"A turn is worth {float(game.value):.7f} points.")
    for dice in range(1, 7):
        pots = sorted(pot for pot, left, offer in game.states if (left, offer) == (dice, None))
        bank = next(pot for pot in pots if "bank" in game.best((pot, dice, None)))
        print(f"With {dice} to roll, bank {bank:,} or more.")
    return game


if __name__ == "__main__":
    main()
