"""Pools made from pools, and every reader of them, against a list of every roll."""

import operator
import pickle
import time
from collections import Counter
from contextlib import suppress
from enum import Enum
from fractions import Fraction
from itertools import product
from math import prod

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from oddsmith import Deck, Dist, OddsError, P, Pool, TooLarge, Unknown, d, limits
from tests.core import oracle
from tests.core.oracle import chances, tally

d6 = d(6)
ex = d6.explode()
small = st.dictionaries(st.integers(-1, 4), st.integers(1, 2), min_size=1, max_size=3).map(Dist)
numbers = st.lists(st.integers(0, 3), min_size=1, max_size=2).map(Dist)
ends = st.one_of(st.none(), st.integers(-3, 3))
slices = st.builds(slice, ends, ends, st.sampled_from([None, None, 2, -1]))


# Each strategy gives a pool, and its twin: the chance of every roll, as a tuple from the highest.
def roll_of(faces):
    return tuple(sorted(faces, reverse=True))


def each(rule, *twins):
    cases = product(*[twin.items() for twin in twins])
    return tally((rule(*[x for x, _ in case]), prod(p for _, p in case)) for case in cases)


def chain(die, faces, depth):
    """One die and those that it adds."""
    return tally(
        ((x, *more), p * q)
        for x, p in die.items()
        for more, q in (chain(die, faces, depth - 1) if depth and x in faces else {(): 1}).items()
    )


def rolled_for(count, one):
    def several(n):
        return each(lambda *chains: roll_of(sum(chains, ())), *[one] * n)

    return tally((x, p * q) for n, p in count.items() for x, q in several(n).items())


def plain(dice):
    return Pool(*dice), oracle.sorted_rolls(dice, tuple)


def rolled(die, count):
    return die.pool(count), rolled_for(count, chain(die, (), 0))


def exploding(die, count, depth, many):
    faces = die.outcomes()[:many] or [max(die.outcomes())]
    pool = die.pool(count).explode(faces if many else None, depth)
    return pool, rolled_for(count, chain(die, faces, depth))


def drawn(cards, count):
    count = min(count, len(cards))
    return Deck(cards).draw(count), oracle.drawn(cards, count, tuple)


def sliced(pair, ranks):
    return pair[0][ranks], each(lambda roll: roll_of(roll[ranks]), pair[1])


def middle(pair, n):
    return pair[0].middle(n), each(lambda roll: roll[max(0, len(roll) - n) // 2 :][:n], pair[1])


def combined(op, a, b):
    twin = each(lambda x, y: roll_of(op(Counter(x), Counter(y)).elements()), a[1], b[1])
    return op(a[0], b[0]), twin


simple = st.one_of(
    st.builds(plain, st.lists(small, max_size=3)),
    st.builds(rolled, small, numbers),
    st.builds(exploding, small, numbers.map(lambda n: n % 3), st.integers(0, 2), st.integers(0, 2)),
    st.builds(drawn, st.lists(st.integers(-1, 4), max_size=5), st.integers(0, 3)),
)
operators = st.sampled_from([operator.sub, operator.and_, operator.add])


def kept(pairs):
    return st.one_of(
        pairs, st.builds(sliced, pairs, slices), st.builds(middle, pairs, st.integers(0, 3))
    )


two = kept(st.builds(combined, operators, kept(simple), kept(simple)))
pools = st.one_of(kept(kept(simple)), two, st.builds(combined, operators, two, simple))


def sizes(faces):
    return roll_of(Counter(faces).values())


def both_ends(x):
    return (x, 5) if x == -1 else x


READERS = {
    "total": (lambda p: p.sum(), sum),
    "halves": (lambda p: p.sum(lambda x: x / 2), lambda r: Fraction(sum(r), 2)),
    "sparse": (lambda p: p.sum(lambda x: 99 ** abs(x)), lambda r: sum(99 ** abs(x) for x in r)),
    "ones": (lambda p: p.count([1, 2]), lambda r: r.count(1) + r.count(2)),
    "dice": (lambda p: p.size(), len),
    "alike": (lambda p: p.largest_set(), oracle.largest_set),
    "parity": (
        lambda p: p.largest_set(key=lambda x: x % 2),
        lambda r: oracle.largest_set(x % 2 for x in r),
    ),
    "sets": (lambda p: p.sets(), sizes),
    "keyed": (lambda p: p.sets(key=lambda x: "abc"[x % 3]), lambda r: sizes(x % 3 for x in r)),
    "run": (lambda p: p.longest_run(), oracle.longest_run),
    "mixed_run": (
        lambda p: p.longest_run(key=lambda x: x * 3 % 5),
        lambda r: oracle.longest_run([x * 3 % 5 for x in r]),
    ),
    "ace": (
        lambda p: p.longest_run(key=both_ends),
        lambda r: oracle.longest_run([*r, *[5] * (-1 in r)]),
    ),
    "seen": (lambda p: p.fold(lambda seen, _, n: seen + (n > 0), 0), lambda r: len(set(r))),
    "top": (lambda p: p.highest(2).sum(), lambda r: sum(r[:2])),
    "bottom": (lambda p: p.lowest(2).largest_set(), lambda r: oracle.largest_set(r[-2:])),
}


@settings(max_examples=150)
@given(pools)
def test_every_reader_of_every_pool(pair):
    pool, twin = pair
    assert chances(pool.rolls()) == twin
    for name, (fast, slow) in READERS.items():
        assert chances(fast(pool)) == each(slow, twin), name
    counts = pool.counts(odd=lambda x: x % 2, two=2)
    assert chances(counts) == each(lambda r: (sum(x % 2 for x in r), r.count(2)), twin)
    if all(twin):
        twice = each(lambda r: 2 * r[0] + r[-1], twin)
        assert chances(pool.keep([0, 0, -1]).sum()) == twice


@given(pools, st.lists(st.sampled_from(sorted(READERS)), min_size=1, max_size=4, unique=True))
def test_measures_of_one_roll(pair, names):
    found = pair[0].measure(**{name: READERS[name][0] for name in names})
    assert chances(found) == each(lambda r: tuple(READERS[n][1](r) for n in names), pair[1])
    assert found.outcomes()[0]._fields == tuple(names)


@given(pools, kept(simple))
def test_pairing_any_pools(a, b):
    assert chances(a[0].versus(b[0])) == each(oracle.paired, a[1], b[1])


@given(pools, st.lists(kept(simple), min_size=1, max_size=2))
def test_folding_over_several_pools(first, others):
    def step(state, face, *counts):
        return state + face * prod(n + i for i, n in enumerate(counts))

    def slow(*rolls):
        return sum(step(0, x, *[roll.count(x) for roll in rolls]) for x in set(rolls[0]))

    found = first[0].fold(step, 0, beside=[pool for pool, _ in others])
    assert chances(found) == each(slow, first[1], *[twin for _, twin in others])


@given(pools.filter(lambda pair: all(pair[1])))
def test_symbols_add_place_by_place(pair):
    assert chances(pair[0].sum(lambda x: (1, x))) == each(lambda r: (len(r), sum(r)), pair[1])


def test_mixed_dice_explode_on_their_own_top_faces():
    twin = each(lambda a, b: roll_of(a + b), chain(d(2), [2], 2), chain(d(3), [3], 2))
    assert chances(Pool(d(2), d(3)).explode(depth=2).rolls()) == twin


ENDLESS = {
    "exploding": lambda depth: d(3).pool(2).explode(depth=depth),
    "rolled and exploding": lambda depth: (d(3) - 2).pool(d(2) - 1).explode(-1, depth),
    "endless dice": lambda depth: Pool(d(4).explode(depth=depth), d(3)),
    "endless number": lambda depth: d(2).pool(d(2).explode(1, depth=depth)),
}
SHAPES = {
    "whole": lambda pool: pool,
    "highest": lambda pool: pool.highest(2),
    "lowest": lambda pool: pool.lowest(),
    "dropped": lambda pool: pool[1:],
    "cancelled": lambda pool: pool - d(3).pool(1),
    "joined": lambda pool: pool.highest() + d(2).pool(1),
}


@pytest.mark.parametrize("shape", SHAPES.values(), ids=SHAPES)
@pytest.mark.parametrize("build", ENDLESS.values(), ids=ENDLESS)
def test_cut_pools_hold_a_far_deeper_cut(build, shape):
    for read in (
        lambda p: p.sum(),
        lambda p: p.size(),
        lambda p: p.counts(one=1, two=2).marginal("two"),
        lambda p: p.versus(d(3).pool(2)).marginal(0),
        lambda p: p.highest(3).largest_set(),
        lambda p: p.longest_run(),
    ):
        with limits(exact=True):
            truth = read(shape(build(75)))
        found = read(shape(build(None)))
        assert found.error < 1e-15
        assert oracle.distance(found, chances(truth)) <= found.error + 1e-20
        assert set(found.outcomes()) <= set(truth.outcomes())
        mean = found.mean()
        slack = getattr(mean, "error", 0)
        assert slack < 1e-9
        assert abs(Fraction(mean) - truth.mean()) <= slack + 1e-19


@pytest.mark.parametrize(
    ("roll", "lowest", "highest"),
    [
        (lambda: d6.pool(3).explode().sum(), 3, None),
        (lambda: d6.pool(3).explode(1).sum(), 6, None),
        (lambda: d6.pool(3).explode().count(1), 0, 3),
        (lambda: d6.pool(3).explode().highest(4).sum(), 3, 24),
        (lambda: d6.pool(3).explode().lowest(2).sum(), 2, 10),
        (lambda: d6.pool(ex).sum(), 1, None),
        (lambda: d6.pool(ex).highest(2).sum(), 1, 12),
        (lambda: ex.pool(3).highest(2).sum(), 2, None),
        (lambda: Pool(ex, d(4))[-1], 1, 4),
        (lambda: Pool(-ex, d(4), ex)[1:].sum(), None, 3),
        (lambda: ex.pool(2).measure(a=lambda r: r.sum(), b=lambda r: r[0]).marginal("a"), 2, None),
    ],
)
def test_true_ends(roll, lowest, highest):
    assert (roll().lowest(), roll().highest()) == (lowest, highest)


@pytest.mark.parametrize(
    ("end", "truth"),
    [
        (lambda hand: (hand + ex.pool(1)).sum().lowest(), 7),
        (lambda hand: (hand + (-ex).pool(1)).sum().highest(), 8),
        (lambda hand: (hand + (-ex).pool(1))[0].lowest(), 3),
        (lambda hand: (hand + d6.pool(1).explode()).count(1).highest(), 2),
    ],
)
def test_a_card_is_drawn_only_once_beside_endless_dice(end, truth):
    with suppress(Unknown):
        assert end(Deck([1, 2, 3, 4]).draw(3)) == truth


def test_an_exploding_pool_adds_up_as_exploding_dice_do():
    total = d6.pool(4).explode().sum()
    assert total.mean() == 4 * Fraction(21, 5)
    assert P(total > 10**4) != 0
    assert d6.pool(4).explode(depth=3).sum() == 4 @ d6.explode(depth=3)
    assert d6.pool(4).explode().largest_set().mean().error < 1e-9


def test_a_rank_named_twice_counts_twice():
    twice = Deck([1, 2]).draw(2).keep([0, 0])
    assert (twice.sum()[4], twice.count(2)[2], twice.largest_set()[2]) == (1, 1, 1)
    assert d6.pool(2).keep([0, 0]).sum() == d6.pool(2)[0] * 2


def test_counts_add_place_by_place():
    def counts(n):
        return d6.pool(n).counts(low=1, high=[5, 6])

    assert counts(2) + counts(3) == counts(5)
    assert (counts(2) + counts(3)).marginal("high") == d6.pool(5).count([5, 6])


def test_enums_rank_in_the_order_of_their_definition():
    result = Enum("Result", {"miss": "m", "hit": "h", "crit": "c"})
    die = Dist(result)
    assert die.pool(2)[0][result.crit] == Fraction(5, 9)
    assert Deck(result).draw(2)[-1][result.miss] == Fraction(2, 3)
    assert die.pool(1).versus(Dist([result.miss]))[1, 0, 0] == Fraction(2, 3)


def test_floats_meet_the_fractions_that_they_stand_for():
    assert (Dist([0.1]).pool(2) - Dist([Fraction(1, 10)]).pool(1)).size()[1] == 1


def test_decks_are_values():
    deck = Deck({"ace": 2, "king": 1})
    assert {deck: 1}[Deck(["king", "ace", "ace"])] == 1
    assert deck - ["ace", "ace"] == Deck(["king"]) != deck
    assert deck - deck == Deck([]) == Deck({"a": 0})
    assert (deck - ["king"]) + ["king"] == deck == pickle.loads(pickle.dumps(deck))
    assert chances(Deck({"a": 0}).draw(0).count("a")) == {0: 1}
    assert chances(Deck([]).draw(0).rolls()) == {(): 1}
    assert deck.draw(2).map(lambda hand: deck - hand)[Deck(["king"])] == Fraction(1, 3)
    with pytest.raises(TypeError):
        deck.copies["ace"] = 9


@pytest.mark.parametrize(
    "read",
    [
        lambda pool, slow: pool.fold(slow, 0),
        lambda pool, slow: pool.fold(slow, 0, beside=[pool]),
        lambda pool, slow: pool.map(slow),
        lambda pool, slow: pool.highest(2).sum(slow),
        lambda pool, slow: pool.measure(a=lambda r: r.fold(slow, 0)),
    ],
)
def test_a_slow_rule_keeps_to_the_time_limit(read):
    calls = []

    def slow(*_):
        calls.append(until := time.thread_time() + 0.02)
        while time.thread_time() < until:
            pass
        return 0

    with limits(seconds=0.05), pytest.raises(TooLarge):
        read(d(30).pool(3), slow)
    assert len(calls) < 15


text = Dist(["miss", "hit", "crit"])


@pytest.mark.parametrize(
    ("mistake", "words"),
    [
        (lambda: d6.pool(2).highest().mean(), r"\.sum\(\)\.mean"),
        (lambda: Deck([1]).draw(1).chart(), r"\.sum\(\)\.chart"),
        (lambda: d6.pool(2) + 1, r"\.sum\(\)"),
        (lambda: d6.pool(2) - d6, r"pool\(1\)"),
        (lambda: text.pool(2).highest(), "no order"),
        (lambda: text.pool(2)[0], "no order"),
        (lambda: text.pool(2).versus(text), "no order"),
        (lambda: text.pool(2).measure(a=lambda r: r[0]), "no order"),
        (lambda: text.pool(2).sum(), "cannot be added"),
        (lambda: Deck(["a", "b"]).draw(2).sum(), "cannot be added"),
        (lambda: d6.pool(d6 - 2), "at least 0"),
        (lambda: d6.pool(2).explode(7), "No die"),
        (lambda: d(1).pool(2).explode(), "never end"),
        (lambda: d6.pool(3).highest().explode(), "before"),
        (lambda: ex.pool(2).explode(), "endless"),
        (lambda: len(d6.pool(d6)), r"\.size\(\)"),
        (lambda: (d6.pool(2) - d6.pool(2))[0], "too few"),
        (lambda: d6.pool(2).fold(max, 0, beside=d6.pool(2)), "as a list"),
        (lambda: d6.pool(2).measure(a=d6.pool(2).sum()), "lambda roll"),
        (lambda: d6.pool(2).measure(a=lambda r: r.sum() >= 7), "afterwards"),
        (lambda: Deck(["ace"]) - ["ace", "ace"], "2 of 'ace' from a deck with 1"),
        (lambda: Deck(["ace"]) - "ace", r"\['ace'\]"),
        (lambda: Deck([(1, "S")]) - (1, "S"), "in a list"),
    ],
)
def test_mistakes_name_their_cause(mistake, words):
    with pytest.raises(OddsError, match=words):
        mistake()


def test_many_kinds_of_exploding_dice():
    dice = [d(sides) for sides in (4, 6, 8, 10, 12)]
    pool = Pool(*dice).explode()
    assert pool.sum().mean() == sum(die.explode().mean() for die in dice)
    assert oracle.distance(pool[0], chances(Pool(*dice)[0])) <= pool[0].error < 1e-17


def test_pools_past_a_limit_are_refused_at_once():
    for work in lambda: d6.pool(d(10**5)), lambda: d6.pool(10**6).middle(2).rolls():
        with pytest.raises(TooLarge, match="megabytes"):
            work()


@pytest.mark.parametrize("combine", [operator.add, operator.sub, operator.and_])
def test_combined_pools_survive_pickling(combine):
    pool = combine(Pool.of([(d(2), d(2)), (d(3), d(2))]), d6.pool(2).highest()).lowest(2)
    rolls = pool.rolls()
    assert pickle.loads(pickle.dumps(pool)).rolls() == rolls


def test_hands_from_an_empty_deck_total_nothing():
    assert Deck([]).deal(0, 0).sum() == Dist([(0, 0)])


@pytest.mark.parametrize(
    ("slip", "advice"),
    [
        (lambda pool: pool.measure(), "one reading"),
        (lambda pool: pool.counts(), "Name each count"),
        (lambda pool: 3 in pool, r"count\(3\)"),
        (lambda pool: Pool.of(3), "each die with its number"),
        (lambda pool: pool.measure(half=lambda roll: roll.sum() / 2), "afterwards"),
        (lambda pool: pool.measure(left=lambda roll: (roll - pool).sum()), "before measuring"),
    ],
)
def test_a_slip_gets_advice_about_pools(slip, advice):
    with pytest.raises(OddsError, match=advice):
        slip(d6.pool(3))
