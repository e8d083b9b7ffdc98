"""Bounds and limits hold in a browser, whose words have 32 bits and whose stack is short."""

from decimal import Context
from fractions import Fraction
from math import comb

import pytest

from benchmarks.browser import python_in
from tests.site.questions import ask

BIG = 2**32 + 3


def at_most(heads, coins):
    return Fraction(sum(comb(coins, n) for n in range(heads + 1)), 2**coins)


def never(tries):
    """The chance that no try of 1 in `tries` hits, to far more digits than any bound."""
    decimals = Context(200)
    return Fraction(decimals.power(decimals.divide(tries - 1, tries), tries))


KNOWN = {
    "coin_fight().fight(1200, 1180).survivors.map(lambda left: left[0] > 0).mean()": lambda: (
        at_most(1199, 2379)
    ),
    "coin_fight().plan(900, 880).chance(900, 880)": lambda: at_most(899, 1779),
    "ruin(6000, 1000).value": lambda: Fraction(1, 6),
    "ruin(6000, 1000).length": lambda: 1000 * 5000,
    "P(ruin(6000, 1000).outcomes)": lambda: Fraction(1, 6),
    f"Tries('1 in {BIG}').within({BIG})": lambda: 1 - never(BIG),
    f"Tries('1 in {BIG}').hits({BIG})[0]": lambda: never(BIG),
    "Tries('1/2').within(200_001, 100_001)": lambda: Fraction(1, 2),
    "P(100_001 @ d(2) <= 150_001)": lambda: Fraction(1, 2),
    "(20_000 @ d(6)).mean()": lambda: 70_000,
    "(50 @ d(6).explode()).mean()": lambda: 210,
}
RECURSION = (
    'set "maximum function depth" to 1000 function: f N:n with D:%s { if N = 0 { result: 0 } %s }'
)
DEEP = {
    RECURSION % ("n", "result: 1 + [f N - 1 with d1]") + " output [f 195 with d1]": 195,
    RECURSION % ("s", "result: 1 + [f N - 1 with 2d1]") + " output [f 195 with 2d1]": 195,
    "output " + "(" * 190 + "1" + " + 1)" * 190: 191,
    "output " + "[absolute " * 190 + "d1" + "]" * 190: 1,
    "output " + " + ".join(["d1"] * 3000): 3000,
}


@pytest.fixture(scope="module")
def in_browser(browser, address):
    page = browser.new_page()
    call = python_in(page, f"{address}/", ["examples", "tests"])
    yield lambda expression, **limits: call(ask, expression, limits)
    page.close()


def read(answer):
    assert not isinstance(answer, str), answer
    return Fraction(int(answer[0], 16), int(answer[1], 16)), Fraction(answer[2])


@pytest.mark.parametrize("expression", KNOWN)
def test_a_bound_holds_a_closed_form(in_browser, expression):
    (value, error), truth = read(in_browser(expression)), KNOWN[expression]()
    assert 0 < error <= 1e-12 * max(1, truth)
    assert abs(value - truth) <= error


@pytest.mark.parametrize(
    "expression",
    [
        "risk.battle(300, 300).win",
        "risk.battle(300, 300).attackers.mean()",
        "capital.chances([200], [150])[0][0]",
        "pig(20).value",
    ],
)
def test_a_bound_holds_the_exact_native_answer(in_browser, expression):
    value, error = read(in_browser(expression))
    truth, none = read(ask(expression, {"exact": True}))
    assert none == 0 < error < 1e-12
    assert abs(value - truth) <= error


@pytest.mark.parametrize(
    "expression",
    [
        "risk.battle(10_000, 11_700).win",
        f"risk.battle({BIG}, 3).win",
        f"Tries('1/2').within({BIG}, 5)",  # The first term underflows a browser's decimals.
        f"Deck({{1: 4, 0: {BIG}}}).draw(7).count(1)[1]",
        f"(d(6) * {BIG}).pool(4).highest(3).sum().mean()",
        "d(20).pool(100).highest(20).sum().mean()",
    ],
)
def test_large_numbers_give_the_native_answer(in_browser, expression):
    assert read(in_browser(expression)) == read(ask(expression, {}))


@pytest.mark.parametrize("program", DEEP, ids=range(len(DEEP)))
def test_the_stack_holds_the_deepest_programs(in_browser, program):
    assert read(in_browser(f"anydice({program!r}).mean()")) == (DEEP[program], 0)


def test_limits_stop_a_question(in_browser):
    assert "ran out of time" in in_browser("hoard()", seconds=0.3)
    assert "ran out of memory" in in_browser("hoard()", megabytes=20)
    assert "seconds limit" in in_browser("Tries('1/2').within(2 * 10**9, 10**9)")
    assert read(in_browser("Dist(iter([1, 3])).mean()", outcomes=BIG)) == (2, 0)
