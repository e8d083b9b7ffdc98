"""Banners, against a plain walk through every pull."""

from collections import Counter
from fractions import Fraction
from itertools import count
from math import comb

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from oddsmith import Dist, OddsError, Tries
from oddsmith.analyses.tries import tries
from oddsmith.errors import BadArgument, Unknown
from oddsmith.games.banners import Banner, FiftyFifty
from oddsmith.numbers import bounded

CHARACTER = {"soft_pity": 74, "step": "6%", "pity": 90, "featured": "50%"}
shares = st.sampled_from([Fraction(1, 4), Fraction(1, 2), Fraction(2, 3), Fraction(1)])


def walk(chances, pulls, rules):
    """The chances of each number of wanted hits, after 0, 1, ... `pulls` pulls."""
    get = rules.get
    lost = max(get("losses", 0), get("guaranteed", False))
    states = {(0, get("misses", 0), get("guaranteed", False), lost): Fraction(1)}
    found = [Counter({0: 1})]
    for pull in range(1, pulls + 1):
        after = Counter()
        for (got, misses, sure, lost), p in states.items():
            hit = chances[pull - 1] if get("in_turn") else chances[0]
            if get("every") and pull % rules["every"] == 0:
                hit = rules["boost"]
            if get("step"):
                hit = min(1, hit + rules["step"] * max(0, misses + 2 - rules["soft_pity"]))
            hit = 1 if misses + 1 == get("pity") else hit
            win = 1 if sure or lost == get("max_losses") else get("featured", 1)
            counter = misses + 1 if get("pity") else 0
            after[got, counter, sure, lost] += p * (1 - hit)
            after[got + 1, 0, False, lost if sure else 0] += p * hit * win
            after[got, 0, True, lost + 1 if get("max_losses") else 0] += p * hit * (1 - win)
        states = +after
        found.append(Counter())
        for (got, *_), p in states.items():
            found[-1][got] += p
    return found


def at_least(found, hits):
    return sum(p for got, p in found.items() if got >= hits)


def agrees(figure, truth):
    return abs(Fraction(figure) - truth) <= getattr(figure, "error", 0)


@st.composite
def banners(draw, kinds=("steady", "pity", "every", "in_turn")):
    kind, chances = draw(st.sampled_from(kinds)), [draw(shares)]
    rules = {"hits": draw(st.integers(1, 3))}
    if kind == "pity":
        rules |= {"pity": 4, "misses": draw(st.integers(0, 3))}
        rules |= draw(st.sampled_from([{}, {"soft_pity": 2, "step": Fraction(1, 8)}]))
    if kind == "every":
        rules |= {"every": draw(st.integers(2, 4)), "boost": draw(shares | st.just(Fraction(0)))}
    if kind == "in_turn":
        chances, rules["in_turn"] = draw(st.lists(shares, min_size=8, max_size=8)), True
    if kind != "every" or draw(st.booleans()):
        rules |= {"featured": draw(shares | st.just(0)), "guaranteed": draw(st.booleans())}
        if most := draw(st.integers(0, 2)):
            rules |= {"max_losses": most, "losses": draw(st.integers(0, most))}
    return chances, rules


@settings(max_examples=50, deadline=None, derandomize=True)
@given(banners(), st.integers(2, 8), st.integers(0, 2))
def test_every_question_agrees_with_the_walk(banner, pulls, got):
    chances, rules = banner
    figures = tries(chances, within=pulls, got=got, on_try=pulls, **rules).figures
    *_, before, found = walk(chances, pulls, rules)
    assert agrees(figures["within"], at_least(found, rules["hits"]))
    assert agrees(figures["luckier"], at_least(found, got + 1))
    assert agrees(figures["unluckier"], 1 - at_least(found, got))
    less, more = (sum(n * p for n, p in each.items()) for each in (before, found))
    assert agrees(figures["on_try"], more - less)


@settings(max_examples=12, deadline=None, derandomize=True)
@given(banners(["steady", "pity", "every"]))
def test_the_mean_and_the_tries_needed_agree_with_the_walk(banner):
    chances, rules = banner
    figures = tries(chances, confidence="70%", **rules).figures
    curve = [at_least(found, rules["hits"]) for found in walk([float(chances[0])], 300, rules)]
    assert figures["needed"] == next(n for n in count() if curve[n] >= 0.7)
    assert float(figures["mean"]) == pytest.approx(sum(1 - p for p in curve))


@settings(max_examples=12, deadline=None, derandomize=True)
@given(banners(["steady", "pity"]), banners(["steady", "pity"]))
def test_two_banners_share_the_tries(first, second):
    text = " ".join([str(second[0][0]), *(f"{name}={x}" for name, x in second[1].items())])
    figures = tries(first[0], within=12, then=text, **first[1]).figures
    a, b = ([at_least(x, r["hits"]) for x in walk(c, 12, r)] for c, r in (first, second))
    assert agrees(figures["within"], sum((a[n] - a[n - 1]) * b[12 - n] for n in range(1, 13)))
    assert agrees(figures["first_alone"], a[12])
    assert agrees(figures["second_alone"], b[12])


def test_published_figures():
    """The means and the weapon's chance are GGanalysis 0.5.0's; the other is by enumeration."""
    one = tries("0.6%", within=120, **CHARACTER).figures
    assert float(one["within"]) == pytest.approx(0.7049892989, abs=1e-10)
    assert float(one["mean"]) == pytest.approx(93.44599805944642, rel=1e-12)
    rules = {"soft_pity": 63, "step": "7%", "pity": 77, "featured": "37.5%"}
    five = tries("0.7%", hits=5, within=400, **rules).figures
    assert float(five["within"]) == pytest.approx(0.34611813960024546, rel=1e-12)
    assert float(five["mean"]) == pytest.approx(432.65942350628217, rel=1e-12)


def test_the_worst_case_is_sure_and_one_try_less_is_not():
    figures = tries("0.6%", hits=7, confidence="100%", within=1259, **CHARACTER).figures
    assert figures["needed"] == 7 * 2 * 90
    assert figures["within"] < 1
    assert tries("0.6%", hits=7, within=1260, **CHARACTER).figures["within"] == 1


def test_each_of_several_chances_is_a_banner():
    figures = tries(["50%", "25%"], featured="50%", within=1).figures
    assert (figures["within"], figures["within_2"]) == (Fraction(1, 4), Fraction(1, 8))


def test_the_wait_for_a_rolled_number_of_hits():
    assert Tries("50%", pity=2).wait(Dist([1, 2])) == Dist({1: 2, 2: 3, 3: 2, 4: 1})
    with pytest.raises(OddsError, match="at least 1"):
        Tries("50%", pity=2).wait(Dist([0, 1]))


@pytest.mark.parametrize(
    ("options", "blamed"),
    [
        ({"guaranteed": True}, "featured"),
        ({"featured": "50%", "losses": 1}, "losses"),
        ({"featured": "50%", "max_losses": 2, "losses": 3}, "losses"),
        ({"featured": "50%", "hits": 10**9}, "hits"),
        ({"every": 10}, "boost"),
        ({"every": 10, "boost": "9%", "pity": 50}, "every"),
        ({"every": 10, "boost": "9%", "wait": True}, "wait"),
        ({"then": "1%", "within": 9, "got": 1}, "got"),
        ({"then": "1% pitty=3"}, "then"),
        ({"then": "1% pity=3 pity=4"}, "then"),
        ({"then": "0%"}, "then"),
        ({"then": ""}, "then"),
    ],
)
def test_options_that_do_not_fit_are_named(options, blamed):
    with pytest.raises(BadArgument) as caught:
        tries("1%", **options)
    assert caught.value.parameter == blamed


def test_many_copies_without_pity():
    rules = {"featured": Fraction(1, 2), "hits": 13}
    truth = at_least(walk([Fraction(1, 2)], 40, rules)[-1], 13)
    assert agrees(tries("50%", within=40, **rules).figures["within"], truth)


def test_luck_in_very_many_tries_under_pity():
    assert tries("0.6%", within=10**6, got=3, **CHARACTER).figures["luckier"] == 1


def test_a_late_try_under_pity_agrees_with_the_chain_of_counters():
    hit, counters = Fraction(1, 10**30 + 1), [0, 1, 0]  # Weights of the misses since a hit.
    scale = hit.denominator
    for _ in range(3002):
        a, b, c = counters
        counters = [a + b + c * scale, a * (scale - 1), b * (scale - 1)]
    figure = Tries(hit, pity=3, misses=1).on_try(3002)
    assert agrees(figure, Fraction(counters[0], scale**3002))
    assert figure.error < 1e-25


@pytest.mark.parametrize("rules", [{}, {"featured": Fraction(1, 2), "guaranteed": True}])
def test_many_hits_under_a_chance_that_repeats(rules):
    chances, rules = [Fraction(1, 2)], {"every": 3, "boost": Fraction(3, 4), **rules}
    figures = tries(chances, hits=14, within=30, confidence="60%", **rules).figures
    curve = [at_least(found, 14) for found in walk(chances, 50, rules)]
    assert agrees(figures["within"], curve[30])
    assert figures["needed"] == next(n for n in count() if curve[n] >= 0.6)


@pytest.mark.parametrize("share", [Fraction(1, 100), Fraction(1, 2), Fraction(999, 1000)])
@pytest.mark.parametrize(("pulls", "most"), [(0, 3), (5, 0), (5, 9), (40, 7), (2500, 30)])
def test_hits_that_are_counted_only_so_far_are_binomial(share, pulls, most):
    top = min(most, pulls)
    truth = [comb(pulls, n) * share**n * (1 - share) ** (pulls - n) for n in range(top)]
    hits = Tries(share).hits(pulls, most)
    assert [*hits.outcomes()] == [*range(top + 1)]
    off = sum(abs(Fraction(hits[n]) - p) for n, p in enumerate([*truth, 1 - sum(truth)]))
    assert off / 2 <= hits.error < 1e-30


def test_a_tiny_chance_of_many_copies_keeps_its_digits():
    rare, all_hits = Fraction(1, 10**6), {20 + n: Fraction(comb(20, n), 2**20) for n in range(21)}
    exactly = [comb(300, n) * rare**n * (1 - rare) ** (300 - n) for n in range(40)]
    truth = sum(share * (1 - sum(exactly[:hits])) for hits, share in all_hits.items())
    found = tries([rare], featured="50%", hits=20, within=300).figures["within"]
    assert abs(Fraction(found) - truth) <= found.error < truth / 10**20


def test_a_rolled_number_of_hits_under_pity_mixes_their_waits():
    pulls, hits = Tries("1/3", pity=4, misses=1), Dist({3: 2, 4: 1, 8: 5, 13: 1})
    assert dict(pulls.wait(hits).items()) == dict(hits.map(pulls.wait).items())


def test_a_target_whose_bound_straddles_a_step_is_refused():
    half = Fraction(1, 2)
    with pytest.raises(Unknown, match="too close"):
        Banner(Tries(half), FiftyFifty(half)).needed(bounded(half, 1e-9))
