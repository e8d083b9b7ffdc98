"""Rules that go through a roll face by face. Each docstring is the name of its case."""

from benchmarks.dice.rules.ways import Ways, evaluate


def ask_cortex_hitches():
    """Cortex, best two of 9 mixed dice, and hitches."""
    sizes = [4, 6, 6, 8, 8, 8, 10, 10, 12]

    def step(state, face, count):
        wanted, total, _ = state
        if face == 1:
            return 0, total, count
        taken = min(wanted, count)
        return wanted - taken, total + taken * face, 0

    def both(roll):
        return roll.drop_outcomes([1]).highest(2).sum(), roll.keep_outcomes([1]).size()

    return Ways(
        lambda o: o.Pool(*map(o.d, sizes)).fold(step, (2, 0, 0)).map(lambda s: s[1:]),
        lambda i: i.multiset_function(both)(i.d_pool(sizes)),
    )


def ask_cortex_effect():
    """Cortex, total and effect die of 6 mixed dice."""
    # Among equal numbers the smaller die sorts higher, which leaves the larger for the effect.
    dice = [[(n, -size) for n in range(1, size + 1)] for size in (6, 6, 8, 8, 10, 12)]

    def step(state, face, count):
        wanted, total, effect = state
        number, size = face[0], -face[1]
        if number == 1:
            return state
        taken = min(wanted, count)
        return wanted - taken, total + taken * number, max(effect, size if count > taken else 4)

    return Ways(
        lambda o: o.Pool(*map(o.Dist, dice)).fold(step, (2, 0, 4)).map(lambda s: s[1:]),
        lambda i: evaluate(
            i, step, (2, 0, 4), i.Pool([i.Die(die) for die in dice]), finish=lambda s: s[1:]
        ),
    )


def ask_cthulhutech():
    """Cthulhutech, best set or straight of 14d10."""

    def step(state, face, count):
        best, length, run = state
        length, run = (length + 1, run + face) if count else (0, 0)
        return max(best, face * count, run if length >= 3 else 0), length, run

    return Ways(
        lambda o: o.d(10).pool(14).fold(step, (0, 0, 0)).map(lambda s: s[0]),
        lambda i: evaluate(
            i, step, (0, 0, 0), i.d(10).pool(14), finish=lambda s: s[0], any_order=True
        ),
    )


def ask_wulin():
    """Legends of the Wulin, two best sets of 10d10."""

    def step(best, face, count):
        return tuple(sorted((*best, 10 * count + face - 1))[1:]) if count else best

    return Ways(
        lambda o: o.d(10).pool(10).fold(step, (0, 0)),
        lambda i: evaluate(i, step, (0, 0), i.d(10).pool(10), any_order=True),
    )


def ask_one_roll_contest():
    """One-Roll Engine, widest set of 10d10 against 9d10."""

    def winner(mine, yours):
        return 0 if max(mine, yours)[0] < 2 else (mine > yours) - (mine < yours)

    def ours(o):  # The pools do not touch, so each is folded alone.
        def widest(n):
            return o.d(10).pool(n).fold(lambda best, face, count: max(best, (count, face)), (0, 0))

        return widest(10).combine(widest(9), winner)

    return Ways(
        ours,
        lambda i: i.map(
            winner, *(i.d(10).pool(n).largest_count_and_outcome() for n in (10, 9)), star=False
        ),
    )


def ask_one_roll_gobble():
    """One-Roll Engine, sets of 7d10 left after 6d10 gobble."""

    def step(state, face, attack, defense):
        gobblers, hits = state
        gobblers += defense if defense >= 2 else 0
        if attack >= 2 and gobblers >= attack - 1:
            return gobblers - attack + 1, hits
        return gobblers, hits + (attack >= 2)

    return Ways(
        lambda o: o.d(10).pool(7).fold(step, (0, 0), beside=[o.d(10).pool(6)]).map(lambda s: s[1]),
        lambda i: evaluate(
            i, step, (0, 0), i.d(10).pool(7), i.d(10).pool(6), finish=lambda s: s[1]
        ),
    )


def ask_neon_city():
    """Neon City Overdrive, 10 action and 8 danger dice."""

    def step(best, face, count):
        return best or (count and (face + count - 1 if face == 6 else face))

    def result(face, count):
        return count and (face + count - 1 if face == 6 else face)

    return Ways(
        lambda o: (o.d(6).pool(10) - o.d(6).pool(8)).fold(step, 0),
        lambda i: (i.d(6).pool(10) - i.d(6).pool(8)).highest_outcome_and_count().map(result),
    )


def ask_infinity():
    """Infinity, face to face, 5 dice at 14 against 3 at 12."""

    def faces(target):  # A miss is 0 and a critical is 21.
        return [21 if n == target else n * (n < target) for n in range(1, 21)]

    def step(state, face, mine, yours):
        crits, hits, open_to_me, open_to_you = state
        if face:
            won = mine * (open_to_me and not yours) - yours * (open_to_you and not mine)
            crits, hits = (won, hits) if face == 21 else (crits, hits + won)
        return crits, hits, open_to_me and not yours, open_to_you and not mine

    start = 0, 0, True, True
    return Ways(
        lambda o: (
            o.Dist(faces(14))
            .pool(5)
            .fold(step, start, beside=[o.Dist(faces(12)).pool(3)])
            .map(lambda s: s[:2])
        ),
        lambda i: evaluate(
            i,
            step,
            start,
            i.Die(faces(14)).pool(5),
            i.Die(faces(12)).pool(3),
            finish=lambda s: s[:2],
        ),
    )


def ask_blocks():
    """Damage of 8d8 after 6d8 block dice no higher."""

    def step(state, face, attack, defense):
        shields, damage = state[0] + defense, state[1]
        blocked = min(shields, attack)
        return shields - blocked, damage + (attack - blocked) * face

    return Ways(
        lambda o: o.d(8).pool(8).fold(step, (0, 0), beside=[o.d(8).pool(6)]).map(lambda s: s[1]),
        lambda i: i.d(8).pool(8).max_pair_drop("<=", i.d(8).pool(6), "high").sum(),
    )


def ask_sorcerer():
    """Sorcerer, victories of 9d10 against 7d10."""

    def step(state, face, mine, yours):
        lead, done = state
        if done:
            return state
        if lead == 0:
            return mine - yours, bool(mine and yours and mine != yours)
        if yours if lead > 0 else mine:
            return lead, True
        return lead + mine - yours, False

    start = 0, False
    return Ways(
        lambda o: o.d(10).pool(9).fold(step, start, beside=[o.d(10).pool(7)]).map(lambda s: s[0]),
        lambda i: evaluate(i, step, start, i.d(10).pool(9), i.d(10).pool(7), finish=lambda s: s[0]),
    )


def ask_dominant_pool():
    """Don't Rest Your Head, which of three pools dominates, and successes."""

    def step(state, face, *counts):
        leaders, margin = state
        most = max(counts[pool] for pool in leaders)
        margin += counts[0] + counts[1] - counts[2] if face <= 3 else 0
        return tuple(pool for pool in leaders if counts[pool] == most), margin

    def finish(state):
        return state[0][0], state[1] >= 0

    start = (0, 1, 2), 0
    return Ways(
        lambda o: o.d(6).pool(3).fold(step, start, beside=map(o.d(6).pool, (4, 7))).map(finish),
        lambda i: evaluate(i, step, start, *map(i.d(6).pool, (3, 4, 7)), finish=finish),
    )


def ask_standard_array():
    """Ability scores, best 6 of 12, that match the standard array rank by rank."""
    array = 15, 14, 13, 12, 10, 8

    def step(state, score, count):
        rank, matched = state
        return rank + count, matched + sum(score >= x for x in array[rank : rank + count])

    return Ways(
        lambda o: (
            o.d(6)
            .pool(4)
            .highest(3)
            .sum()
            .pool(12)
            .highest(6)
            .fold(step, (0, 0))
            .map(lambda s: s[1])
        ),
        lambda i: i.d(6).highest(4, 3).pool(12).highest(6).sort_pair(">=", array).size(),
    )


def ask_matching_damage():
    """Total of 20d8 where matching dice count double."""

    def step(total, face, count):
        return total + face * count * (2 if count > 1 else 1)

    return Ways(
        lambda o: o.d(8).pool(20).fold(step, 0),
        lambda i: evaluate(i, step, 0, i.d(8).pool(20), any_order=True),
    )


def ask_kept_pairs():
    """Roll and keep, 10k6 with 5 more for each kept pair."""

    def step(total, face, count):
        return total + face * count + 5 * (count // 2)

    return Ways(
        lambda o: o.d(10).explode(depth=2).pool(10).highest(6).fold(step, 0),
        lambda i: evaluate(
            i, step, 0, i.d(10).explode(depth=2).pool(10).highest(6), any_order=True
        ),
    )


def ask_rummy():
    """Rummy, deadwood outside sets in 21 cards of three packs."""
    cards = dict.fromkeys(range(1, 14), 12)

    def step(deadwood, rank, count):
        return deadwood + (min(rank, 10) * count if count < 3 else 0)

    return Ways(
        lambda o: o.Deck(cards).draw(21).fold(step, 0),
        lambda i: evaluate(i, step, 0, i.Deck(cards).deal(21), any_order=True),
    )


def ask_bridge():
    """Bridge, points of two partners."""
    cards = {4: 4, 3: 4, 2: 4, 1: 4, 0: 36}

    def step(points, value, counts):
        return points[0] + value * counts[0], points[1] + value * counts[1]

    def both(hands):
        return hands[0].sum(), hands[1].sum()

    return Ways(
        lambda o: o.Deck(cards).deal(13, 13).fold(step, (0, 0)),
        lambda i: i.multiset_function(both)(i.Deck(cards).deal((13, 13))),
    )
