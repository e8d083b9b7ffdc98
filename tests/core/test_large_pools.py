"""Pools too large to list, against one plain walk that tries every count of every face."""

from collections import Counter
from fractions import Fraction
from itertools import product
from math import comb, prod
from unittest.mock import patch

import pytest
from hypothesis import given
from hypothesis import strategies as st

from oddsmith import Deck, Dist, OddsError, P, Pool, TooLarge, d, limits
from oddsmith.core.pools import pairing
from tests.core import oracle
from tests.core.oracle import chances, tally

LOADED = Dist({1: 3, 2: 1, 4: 2, 5: 7})


def plain_fold(groups, step, start):
    """Each group is a die and how many of it, and adds its own count to the rule's arguments."""
    dice = [chances(die) for die, _ in groups]
    reached = {(start, tuple(n for _, n in groups)): Fraction(1)}
    for face in sorted({face for die in dice for face in die}, reverse=True):
        # The chance that a die shows this face, given that it shows no higher one.
        hits = [
            die.get(face, 0) and die[face] / sum(p for x, p in die.items() if x <= face)
            for die in dice
        ]
        following = Counter()
        for (state, left), chance in reached.items():
            each = [
                [(c, comb(n, c) * p**c * (1 - p) ** (n - c)) for c in range(n + 1)]
                for n, p in zip(left, hits, strict=True)
            ]
            for shown in product(*[[case for case in cases if case[1]] for cases in each]):
                counts = [c for c, _ in shown]
                rest = tuple(n - c for n, c in zip(left, counts, strict=True))
                following[step(state, face, *counts), rest] += chance * prod(p for _, p in shown)
        reached = following
    return tally((state, chance) for (state, _), chance in reached.items())


RULES = {
    "few states": lambda odd, face, count: (odd + count * face) % 3,
    "the state tells the dice": lambda seen, face, count: seen + count,
    "the largest set": lambda best, face, count: max(best, count),
}


@pytest.mark.parametrize("step", RULES.values(), ids=RULES)
@pytest.mark.parametrize("count", [14, 55])
def test_a_fold_of_many_dice(step, count):
    assert chances(LOADED.pool(count).fold(step, 0)) == plain_fold([(LOADED, count)], step, 0)


@pytest.mark.parametrize("count", [5, 13])
def test_a_fold_beside_another_pool(count):
    def step(lead, face, mine, yours):
        return lead or (mine > yours) - (mine < yours)

    found = LOADED.pool(count).fold(step, 0, beside=[d(4).pool(count - 1)])
    assert chances(found) == plain_fold([(LOADED, count), (d(4), count - 1)], step, 0)


@pytest.mark.parametrize(("ours", "theirs"), [(9, 7), (2, 20)])
def test_sums_of_cancelled_and_common_dice(ours, theirs):
    a, b, groups = LOADED.pool(ours), d(4).pool(theirs), [(LOADED, ours), (d(4), theirs)]
    left = plain_fold(groups, lambda total, face, m, n: total + face * max(0, m - n), 0)
    common = plain_fold(groups, lambda total, face, m, n: total + face * min(m, n), 0)
    assert (chances((a - b).sum()), chances((a & b).sum())) == (left, common)


def test_a_large_hand_shares_out_its_cards_as_the_deck_does():
    hand = Deck({1: 90, 2: 3, 3: 60, 4: 70}).draw(200)
    threes = hand.fold(lambda held, card, count: count if card == 3 else held, 0)
    expected = {
        k: Fraction(comb(60, k) * comb(163, 200 - k), comb(223, 200)) for k in range(37, 61)
    }
    assert chances(threes) == expected


@given(
    st.lists(st.integers(1, 5), min_size=2, max_size=5),
    st.integers(1, 4),
    st.lists(st.integers(-2, 3), min_size=5, max_size=5),
)
def test_the_highest_of_standard_dice_with_any_scores(sizes, kept, scores):
    dice = [d(size) for size in sizes]
    found = Pool(*dice).highest(kept).sum(lambda face: scores[face - 1])
    slow = oracle.sorted_rolls(dice, lambda roll: sum(scores[face - 1] for face in roll[:kept]))
    assert chances(found) == slow


@pytest.mark.parametrize(
    "pool",
    [
        Pool(d(2), d(4), d(4), LOADED),
        d(4).pool(d(3)),
        d(4).pool(3) - d(3).pool(2),
        (d(4).pool(3) - d(3).pool(2)).highest(2),
        d(4).pool(4).lowest(2),
        Deck({1: 1, 2: 3, 3: 2}).draw(4),
    ],
)
def test_a_rule_is_asked_once_about_each_case_that_can_happen(pool):
    asked = []

    def step(roll, face, count):
        asked.append((roll, face, count))
        return roll + (face,) * count

    pool.fold(step, ())
    faces, rolls = {face for _, face, _ in asked}, pool.rolls().outcomes()
    possible = {(tuple(x for x in r if x > f), f, r.count(f)) for r in rolls for f in faces}
    assert sorted(asked) == sorted(possible)


@pytest.mark.parametrize("beside", [[], [d(6).pool(2)], [d(6).pool(2).highest()]])
def test_a_list_is_no_state(beside):
    with pytest.raises(OddsError, match="hashable"):
        d(6).pool(3).fold(lambda *_: [], 0, beside=beside)


def test_many_dice_are_listed_from_the_end_that_is_kept():
    pairs = d(2).pool(1000).lowest(2).rolls()
    assert chances(pairs)[2, 1] == Fraction(1000, 2**1000)


@pytest.mark.parametrize("ours", [LOADED.pool(5), d(5).pool(d(6)), d(4).pool(4) - d(3).pool(2)])
@pytest.mark.parametrize("theirs", [Pool(d(2), d(4), LOADED), Deck([1, 2, 2, 3, 4, 5]).draw(5)])
def test_pairs_scored_in_floats_keep_their_bound(ours, theirs):
    cases = product(ours.rolls().items(), theirs.rolls().items())
    truth = tally((oracle.paired(a, b), p * q) for (a, p), (b, q) in cases)
    with patch.object(pairing, "_tables_for", lambda *_: pairing._Rounded()):
        found = ours.versus(theirs)
    assert set(found.outcomes()) == set(truth)
    assert oracle.distance(found, truth) <= found.error < 1e-13


def test_many_pairs_are_rounded_unless_fractions_are_asked_for():
    ours, theirs = d(6).pool(36), d(6).pool(33)
    found = ours.versus(theirs)
    with limits(exact=True):
        exact = ours.versus(theirs)
    # The chance of winning a pair is that of two independent ranks.
    assert exact.marginal(0).mean() == sum(P(ours[i] > theirs[i]) for i in range(33))
    assert found.complete and found.outcomes() == exact.outcomes()
    assert 0 < oracle.distance(found, chances(exact)) <= found.error < 1e-12


@pytest.mark.parametrize("pool", [d(6).pool(10**4), d(6).pool(d(300)), d(1000).pool(100)])
def test_too_many_pairs_are_refused(pool):
    with pytest.raises(TooLarge, match="Pairing"):
        pool.versus(pool)


def test_a_small_sum_is_worked_out_once_for_the_same_limits():
    assert d(6).pool(4).highest(3).sum() is d(6).pool(4).highest(3).sum()
    assert d(6).pool(4).lowest(3).sum().mean() == 21 - Fraction(15869, 1296)
    with limits(outcomes=10), pytest.raises(TooLarge):
        d(6).pool(4).highest(3).sum()
