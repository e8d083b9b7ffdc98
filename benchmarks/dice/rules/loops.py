"""Rules that are applied round after round. Each docstring is the name of its case."""

from collections import Counter
from functools import cache

from benchmarks.dice.rules.ways import Ways


def with_roll(rule, start, roll, rounds):
    """`rule(state, outcome)` in each round, where `roll(tool)` is the round's roll."""

    def ours(o):
        state, die = o.Dist([start]), roll(o)
        for _ in range(rounds):
            state = state.combine(die, rule)
        return state

    return Ways(ours, lambda i: i.map(rule, i.Die([start]), roll(i), star=False, repeat=rounds))


def with_own_dice(rule_for, start, rounds):
    """`rule(state)` in each round, where the rule is `rule_for(tool)` and rolls its own dice."""

    def ours(o):
        state, rule = o.Dist([start]), rule_for(o)
        for _ in range(rounds):
            state = state.map(rule)
        return state

    return Ways(ours, lambda i: i.Die([start]).map(rule_for(i), star=False, repeat=rounds))


def ask_death_saves():
    """Hit points and death saves over 25 rounds."""

    def rule_for(tool):
        blow = (tool.d(20) >= 11).map(lambda hit: 2 @ tool.d(6) + 3 if hit else 0)

        def turn(state):
            life, saves, failures = state

            def save(roll):
                if roll == 20:
                    return 1, 0, 0
                return 0, saves + (roll >= 10), min(3, failures + (roll < 10) + (roll == 1))

            if life:
                return blow.map(lambda damage: (max(0, life - damage), 0, 0))
            return state if 3 in (saves, failures) else tool.d(20).map(save)

        return turn

    return with_own_dice(rule_for, (80, 0, 0), 25)


def ask_duel():
    """A duel of 30 against 35 hit points, 8 rounds."""

    def exchange(life, blows):
        if 0 in life:
            return life
        yours = max(0, life[1] - blows[0])
        return max(0, life[0] - blows[1]) if yours else life[0], yours

    def blows(tool):
        mine = (tool.d(20) >= 8).map(lambda hit: tool.d(8) + 4 if hit else 0)
        yours = (tool.d(20) >= 12).map(lambda hit: tool.d(6) + 3 if hit else 0)
        return mine.map(lambda a: yours.map(lambda b: (a, b)))

    return with_roll(exchange, (30, 35), blows, 8)


def ask_spilled_damage():
    """Warhammer, 60 attacks on 3-wound models, spare damage lost."""

    def strike(state, damage):
        slain, wounds = state
        return (slain + 1, 0) if wounds + damage >= 3 else (slain, wounds + damage)

    def attack(tool):
        through = (tool.d(6) >= 3) & (tool.d(6) >= 4) & (tool.d(6) < 5)
        return through.map(lambda hit: tool.d(3) if hit else 0)

    return with_roll(strike, (0, 0), attack, 60)


def ask_clocks():
    """Blades in the Dark, racing clocks and stress over 30 rolls."""

    def act(state, best):  # From 0, a failure, to 3, a critical.
        progress, danger, stress = state
        if progress == 24 or danger == 16:
            return state
        gain, cost = {3: (3, 0), 2: (2, 0), 1: (1, 1), 0: (0, 2)}[best]
        if cost == 2 and stress < 8:
            cost, stress = 1, stress + 2
        return min(24, progress + gain), min(16, danger + cost), stress

    def result(tool):
        die = tool.d(6).map(lambda face: 3 if face == 6 else int(face >= 4))
        return (
            die.pool(3).highest(2).sum().map(lambda n: 3 if n == 6 else 2 if n > 2 else min(n, 1))
        )

    return with_roll(act, (0, 0, 0), result, 30)


def ask_snakes():
    """Snakes and ladders, the square after 80 turns."""
    jumps = {1: 38, 4: 14, 9: 31, 21: 42, 28: 84, 36: 44, 51: 67, 71: 91, 80: 100}
    jumps |= {16: 6, 47: 26, 49: 11, 56: 53, 62: 19, 64: 60, 87: 24, 93: 73, 95: 75, 98: 78}

    def move(square, roll):
        return square if square + roll > 100 else jumps.get(square + roll, square + roll)

    return with_roll(move, 0, lambda tool: tool.d(6), 80)


def ask_monopoly():
    """Monopoly, the square after 30 rolls, with doubles and jail."""

    def move(state, roll):
        square, doubles = (state[0] + roll[0]) % 40, state[1] + 1 if roll[1] else 0
        return (10, 0) if square == 30 or doubles == 3 else (square, doubles)

    def roll(tool):
        return tool.d(6).map(lambda a: tool.d(6).map(lambda b: (a + b, a == b)))

    return with_roll(move, (0, 0), roll, 30)


def ask_land_battle():
    """Axis and Allies, 14 tanks against 18 infantry, 6 rounds."""

    def rule_for(tool):
        hits = cache(lambda units, at_most: units @ (tool.d(6) <= at_most))

        def battle(state):
            tanks, infantry = state
            if not tanks or not infantry:
                return state
            left = (infantry - hits(tanks, 3)).clip(0, infantry)
            losses = hits(infantry, 2)
            if tool.__name__ == "icepool":
                return tool.tupleize((tanks - losses).clip(0, tanks), left)
            return losses.combine(left, lambda lost, theirs: (max(0, tanks - lost), theirs))

        return battle

    return with_own_dice(rule_for, (14, 18), 6)


def ask_yahtzee():
    """Yahtzee, three rolls that keep the commonest face."""

    def keep(roll):
        count, face = max((n, face) for face, n in Counter(roll).items())
        return (face,) * count

    def ours(o):
        def again(kept):
            return o.d(6).pool(5 - len(kept)).map(lambda new: tuple(sorted(kept + new)))

        rolls = again(())
        for _ in range(2):
            rolls = rolls.map(keep).map(again)
        return rolls

    def theirs(i):
        def again(kept):
            return i.Pool([*kept, *[i.d(6)] * (5 - len(kept))]).expand()

        rolls = again(())
        for _ in range(2):
            rolls = rolls.map(keep, star=False).map(again, star=False)
        return rolls

    return Ways(ours, theirs)


def ask_shrinking_pool():
    """A pool of 30d6 that loses its 1s and scores its 6s, 5 rounds."""

    def rule_for(tool):
        @cache
        def roll(dice):  # The 1s, and then the 6s among the other dice.
            ones = dice @ (tool.d(6) <= 1)
            return ones.map(lambda n: ((dice - n) @ (tool.d(5) >= 5)).map(lambda m: (n, m)))

        def turn(state):
            dice, score = state
            if score == 10 or not dice:
                return state
            return roll(dice).map(lambda r: (dice - r[0], min(10, score + r[1])))

        return turn

    return with_own_dice(rule_for, (30, 0), 5)


def ask_blackjack():
    """Blackjack, the dealer's total from one deck."""

    def rule_for(tool):
        die = tool.Die if tool.__name__ == "icepool" else tool.Dist

        def draw(hand):  # The cards so far, or the total once the dealer stands.
            total = sum(hand) + 10 * (1 in hand and sum(hand) <= 11)
            if total >= 17:
                return (min(total, 22),)
            left = {card: (16 if card == 10 else 4) - hand.count(card) for card in range(1, 11)}
            return die({tuple(sorted((*hand, card))): n for card, n in left.items() if n})

        return draw

    return with_own_dice(rule_for, (), 11)


def ask_sanity():
    """Call of Cthulhu, sanity after 15 checks."""

    def rule_for(tool):
        def check(sanity):
            return (tool.d(100) <= sanity).map(
                lambda passed: (sanity - (tool.d(3) if passed else tool.d(10))).clip(0, 99)
            )

        return check

    return with_own_dice(rule_for, 70, 15)
