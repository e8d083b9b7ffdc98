"""Rules that see a whole roll or hand at once. Each docstring is the name of its case."""

from collections import Counter
from functools import cache
from itertools import combinations

from benchmarks.dice.rules.ways import Ways, symbol_die

RANKS = dict.fromkeys(range(1, 14), 4)


def ask_five_rings():
    """Legend of the Five Rings, keep 6 of 6 ring and 6 skill dice."""
    # Successes, opportunities and strife, which counts down so that the best faces sort highest.
    ring = [(0, 0, 0), (0, 1, -1), (0, 1, 0), (1, 0, -1), (1, 0, 0), (1, 0, -1)]
    skill = {(0, 0, 0): 2, (0, 1, 0): 3, (1, 0, -1): 3, (1, 0, 0): 3, (1, 1, 0): 1}

    def result(kept):
        successes, opportunities, strife = map(sum, zip(*kept, strict=True))
        return (True, opportunities, -strife) if successes >= 4 else (False, opportunities, 0)

    return Ways(
        lambda o: o.Pool.of([(o.Dist(ring), 6), (o.Dist(skill), 6)]).highest(6).map(result),
        lambda i: i.map(result, i.Pool({i.Die(ring): 6, i.Die(skill): 6}).highest(6), star=False),
    )


def ask_genesys():
    """Genesys, the result of 10 symbol dice."""
    # Successes, advantages, triumphs and despairs; failures and threats count down.
    ability = [(0, 0), (1, 0), (1, 0), (2, 0), (0, 1), (0, 1), (1, 1), (0, 2)]
    difficulty = [(0, 0), (-1, 0), (-2, 0), (0, -1), (0, -1), (0, -1), (0, -2), (-1, -1)]
    proficiency = [(0, 0), (0, 1), (1, 1), (1, 0, 1), *[(1, 0), (2, 0), (1, 1), (0, 2)] * 2]
    challenge = [(0, 0), (-1, 0, 0, 1), *[(-1, 0), (-2, 0), (0, -1), (-1, -1), (0, -2)] * 2]
    boost = [(0, 0), (0, 0), (1, 0), (1, 1), (0, 2), (0, 1)]
    pool = [(2, ability), (3, proficiency), (2, difficulty), (2, challenge), (1, boost)]
    pool = [(n, [(*face, 0, 0)[:4] for face in faces]) for n, faces in pool]

    def result(net):
        successes, advantages, triumphs, despairs = net
        return successes > 0, successes > 0 and (advantages >= 3 or triumphs > 0), despairs > 0

    def theirs(i):
        first, *rest = (n @ symbol_die(i, faces) for n, faces in pool)
        return sum(rest, first).map(result, star=False)

    return Ways(lambda o: o.Pool.of([(o.Dist(f), n) for n, f in pool]).sum().map(result), theirs)


def ask_year_zero():
    """Year Zero, 5 base, 4 skill and 3 gear dice, pushed under two successes."""

    def ask(die, plain):  # A roll is its successes, its base banes and its gear banes.
        def roll(base, skill, gear):
            return base @ die(1, 0) + skill @ die(0, 0) + gear @ die(0, 1)

        def first(base, skill, gear):
            if base[0] + skill + gear[0] >= 2:
                return base[0] + skill + gear[0], 0, 0
            held = plain((base[0] + skill + gear[0], base[1], gear[2]))
            return roll(5 - sum(base), 4 - skill, 3 - sum(gear)) + held

        return first, 5 @ die(1, 0), 3 @ die(0, 1)

    def faces(base, gear):
        return [(1, 0, 0), (0, base, gear), *[(0, 0, 0)] * 4]

    def ours(o):
        first, base, gear = ask(lambda *banes: o.Dist(faces(*banes)), tuple)
        return o.joint(base=base, skill=4 @ o.d(6).eq(6), gear=gear).map(lambda r: first(*r))

    def theirs(i):
        first, base, gear = ask(lambda *banes: symbol_die(i, faces(*banes)), i.Vector)

        def pushed(*rolls):
            found = first(*rolls)
            return i.Vector(found) if isinstance(found, tuple) else found

        return i.map(pushed, base, 4 @ (i.d(6) == 6), gear).map(tuple, star=False)

    return Ways(ours, theirs)


def ask_vampire():
    """Vampire, 9 dice and 4 hunger dice, with messy criticals and bestial failures."""
    faces = [(0, 0, 1), *[(0, 0, 0)] * 4, *[(1, 0, 0)] * 4, (1, 1, 0)]  # Successes, 10s and 1s.
    regular = [(*face[:2], 0) for face in faces]

    def result(plain, hunger):
        tens = plain[1] + hunger[1]
        if plain[0] + hunger[0] + tens // 2 * 2 < 6:
            return "bestial" if hunger[2] else "failure"
        return "success" if tens < 2 else "messy" if hunger[1] else "critical"

    return Ways(
        lambda o: (9 @ o.Dist(regular)).combine(4 @ o.Dist(faces), result),
        lambda i: i.map(result, 9 @ symbol_die(i, regular), 4 @ symbol_die(i, faces), star=False),
    )


def ask_savage_worlds():
    """Savage Worlds, hits and raises of 3d8 and a wild die."""

    def result(kept):
        return sum(roll >= 6 for roll in kept), sum(max(0, roll - 6) // 4 for roll in kept)

    def dice(tool):
        return [tool.d(size).explode(depth=2) for size in (8, 8, 8, 6)]

    return Ways(
        lambda o: o.Pool(*dice(o)).highest(3).map(result),
        lambda i: i.map(result, i.Pool(dice(i)).highest(3), star=False),
    )


def ask_best_scores():
    """Ability scores, the classes open to the best four of six."""
    needs = [(17, 13, 12, 9), (15, 15, 15, 11), (14, 14, 13, 13), (16, 15, 3, 3), (15, 12, 3, 3)]

    def classes(scores):
        scores = sorted(scores, reverse=True)
        return sum(all(a >= b for a, b in zip(scores, need, strict=True)) for need in needs)

    return Ways(
        lambda o: o.d(6).pool(4).highest(3).sum().pool(6).highest(4).map(classes),
        lambda i: i.map(classes, i.d(6).highest(4, 3).pool(6).highest(4), star=False),
    )


def ask_farkle():
    """Farkle, the score of 8 dice."""

    def score(roll):
        counts = Counter(roll)
        sets = sum(
            (1000 if face == 1 else 100 * face) * (n - 2)
            if n > 2
            else {1: 100, 5: 50}.get(face, 0) * n
            for face, n in counts.items()
        )
        special = len(counts) == 6 or sum(n // 2 for n in counts.values()) >= 3
        return max(sets, 1500 * special)

    return Ways(
        lambda o: o.d(6).pool(8).map(score), lambda i: i.map(score, i.d(6).pool(8), star=False)
    )


def ask_empowered_spell():
    """Empowered fireball, 10d6 with up to 4 low dice rerolled."""

    def ours(o):
        def empower(roll):
            again = [face for face in roll[-4:] if face <= 3]
            return sum(roll) - sum(again), len(again)

        return o.d(6).pool(10).map(empower).map(lambda s: s[0] + s[1] @ o.d(6))

    return Ways(
        ours, lambda i: i.d(6).reroll_to_pool(10, [1, 2, 3], max_rerolls=4, mode="low").sum()
    )


def ask_mixed_spread():
    """Middle die and spread of the best three, from two each of d6 to d20."""
    sizes = [6, 8, 10, 12, 20] * 2

    def result(kept):
        return kept[1], max(kept) - min(kept)

    return Ways(
        lambda o: o.Pool(*map(o.d, sizes)).highest(3).map(result),
        lambda i: i.map(result, i.d_pool(sizes).highest(3), star=False),
    )


def ask_raises():
    """7th Sea, raises made from 6d10, highest die with the lowest."""

    def raises(roll):
        left, made = sorted(roll), 0
        while left:
            total = left.pop()
            while left and total < 10:
                total += left.pop(0)
            made += total >= 10
        return made

    return Ways(
        lambda o: o.d(10).pool(6).map(raises), lambda i: i.map(raises, i.d(10).pool(6), star=False)
    )


def ask_cribbage():
    """Cribbage, fifteens and pairs in five cards."""

    def score(hand):
        ways = [1] + [0] * 15
        for rank in hand:
            for total in range(15, min(rank, 10) - 1, -1):
                ways[total] += ways[total - min(rank, 10)]
        return 2 * ways[15] + 2 * sum(a == b for a, b in combinations(hand, 2))

    return Ways(
        lambda o: o.Deck(RANKS).draw(5).map(score),
        lambda i: i.map(score, i.Deck(RANKS).deal(5), star=False),
    )


def ask_mana_curve():
    """Magic, turns on curve with 10 cards of 60."""
    deck = {"forest": 10, "island": 9, "dual": 5, "one": 8, "two": 10, "three": 10, "four": 8}

    def on_curve(hand):
        held = Counter(hand)
        if not held["dual"] and not (held["forest"] and held["island"]):
            return 0
        lands = held["forest"] + held["island"] + held["dual"]
        return sum(held[cost] > 0 for cost in ("one", "two", "three", "four")[:lands])

    return Ways(
        lambda o: o.Deck(deck).draw(10).map(on_curve),
        lambda i: i.map(on_curve, i.Deck(deck).deal(10), star=False),
    )


def ask_opposed_margins():
    """Best 3 of 5d8 against best 3 of 4d10, the margins of the pairs won."""

    def damage(mine, yours):
        return sum(max(0, a - b) for a, b in zip(mine, yours, strict=True))

    return Ways(
        lambda o: (
            o.d(8).pool(5).highest(3).rolls().combine(o.d(10).pool(4).highest(3).rolls(), damage)
        ),
        lambda i: i.map(damage, i.d(8).pool(5).highest(3), i.d(10).pool(4).highest(3), star=False),
    )


def ask_critical_damage():
    """Damage by attack roll, sneak attack and a save, against resistance."""

    def ask(tool):
        @cache
        def dice(critical):
            return (2 if critical else 1) @ (tool.d(8) + 7 @ tool.d(6)) + 5

        def damage(attack, poison):
            return 0 if attack < 9 else dice(attack >= 19) // 2 + poison

        poison = (tool.d(20) >= 12).map(lambda saved: 7 @ tool.d(6) // (2 if saved else 1))
        return damage, tool.d(20).pool(2).highest(1).sum(), poison

    def ours(o):
        damage, attack, poison = ask(o)
        return attack.combine(poison, damage)

    return Ways(ours, lambda i: i.map(*ask(i)))
