"""A rule in a loop gives what asking it afresh at each step would, whatever changes meanwhile."""

import math
import sys
from collections import Counter, namedtuple
from enum import Enum
from fractions import Fraction
from functools import cache, partial
from types import SimpleNamespace
from typing import NamedTuple

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from oddsmith import Dist, P, TooLarge, d, limits
from oddsmith.errors import Misuse

BONUS = 0
TABLE = {"bonus": [0]}
Track = namedtuple("Track", "place turns")
Mood = Enum("Mood", "CALM ANGRY")


def stepped(state, die, rule):
    """One step, by enumeration."""
    after = Counter()
    for x, p in state.items():
        for face, q in die.items():
            result = rule(x, face)
            for y, r in result.items() if isinstance(result, Dist) else [(result, 1)]:
                after[y] += p * q * r
    return dict(after)


def spelled(outcome):
    return repr(sorted(outcome) if isinstance(outcome, frozenset) else outcome)


def check(rule, start=None, die=None, between=lambda turn: None, turns=9):
    """Hold `combine`, either way round, and `map` equal to enumeration, kinds of outcome too."""
    die = Dist(die or [1, 2, 2, 3, 4, 5])
    ways = (
        lambda state: state.combine(die, rule),
        lambda state: die.combine(state, lambda face, x: rule(x, face)),
        lambda state: state.map(lambda x: die.map(lambda face: rule(x, face))),
    )
    for way in ways:
        state = Dist(start or range(20))
        for turn in range(turns):
            between(turn)
            expected, state = stepped(state, die, rule), way(state)
            assert dict(state.items()) == expected
            assert set(map(spelled, state.outcomes())) == set(map(spelled, expected))


def calls_of(rule, work):
    calls = Counter()
    sys.setprofile(lambda frame, event, _: calls.update([(frame.f_code, event)]))
    try:
        work()
    finally:
        sys.setprofile(None)
    return calls[rule.__code__, "call"]


@settings(max_examples=25)
@given(
    st.lists(st.lists(st.integers(0, 19), min_size=1, max_size=3), min_size=23, max_size=23),
    st.lists(st.integers(0, 6), min_size=3, max_size=8),
)
def test_any_board_matches_enumeration(board, die):
    check(lambda x, face: board[(x * 7 + face) % 23][0], die=die, turns=4)
    check(lambda x, face: Dist(board[(x + face) % 23]) if x % 3 else x, die=die, turns=4)


def test_states_of_every_kind_match_enumeration():
    places = range(12)
    check(lambda s, face: ((s[0] + face) % 12, face > 3), [(x, False) for x in places])
    check(lambda s, face: s._replace(place=(s.place + face) % 12), [Track(x, 0) for x in places])
    check(lambda s, face: ((s[0] + face) % 12, Mood(1 + face % 2)), [(x, None) for x in places])
    check(lambda s, face: s ^ {face}, [frozenset([x]) for x in places])
    check(lambda s, face: (*s, face)[-face % 3 :][:2], [(x,) for x in places])
    check(lambda s, face: "out" if s == "out" or s + face > 30 else s + face)
    check(lambda s, face: (s[0] + 1, (s[1] + face) % 90), [(0, x) for x in range(90)])
    check(lambda x, face: (x + face / 2) % 16, [x / 2 for x in range(20)])


def test_each_state_is_asked_about_once_after_the_first_step():
    def rule(x, face):
        return math.floor(x + face + TABLE["bonus"][0] * 0) % 20

    def loop():
        state = d(20) - 1
        for _ in range(30):
            state = state.combine(d(6), rule)

    assert calls_of(rule, loop) <= 2 * 20 * 6


def test_named_tuples_and_enums_are_remembered_too():
    def rule(state, face):
        return Track((state.place + face) % 20, Mood.CALM)

    def loop():
        state = Dist([Track(x, Mood.CALM) for x in range(20)])
        for _ in range(30):
            state = state.combine(d(6), rule)

    assert calls_of(rule, loop) <= 2 * 20 * 6


def test_a_loop_variable_may_change():
    state, expected = d(20), d(20)
    for turn in [0, 0, 0, 0, 1, 1, 1, 0, 2, 2, 2, 2]:

        def rule(x, face):
            return (x + face * turn) % 23  # noqa: B023

        expected, state = stepped(state, d(6), rule), state.combine(d(6), rule)
        assert dict(state.items()) == expected


def bonus():
    return BONUS


def test_whatever_a_rule_reads_may_change(monkeypatch):
    box, module = SimpleNamespace(bonus=0), sys.modules[__name__]
    monkeypatch.setattr(module, "TABLE", {"bonus": [0]})
    cached, look_up = cache(bonus), TABLE.get

    def with_default(x, face, extra=0):
        return (x + face * extra) % 23

    def with_attribute(x, face):
        return (x + face * with_attribute.extra) % 23

    def with_import(x, face):
        import sys

        return (x + face * sys.modules[__name__].BONUS) % 23

    def change(turn):
        box.bonus = TABLE["bonus"][0] = with_attribute.extra = turn // 5
        with_default.__defaults__ = (turn // 5,)
        monkeypatch.setattr(module, "BONUS", turn // 5)
        if turn in (0, 7):
            cached.cache_clear()

    for rule in (
        lambda x, face: (x + face * BONUS) % 23,
        lambda x, face: (x + face * bonus()) % 23,
        lambda x, face: (x + face * cached()) % 23,
        lambda x, face: (x + sum(BONUS for _ in range(face))) % 23,
        lambda x, face: (x + face * TABLE["bonus"][0]) % 23,
        lambda x, face: (x + face * look_up("bonus")[0]) % 23,
        lambda x, face: (x + face * box.bonus) % 23,
        lambda x, face: (x + face * module.BONUS) % 23,
        lambda x, face: (x + face * globals()["BONUS"]) % 23,
        partial(lambda table, x, face: (x + face * table[0]) % 23, TABLE["bonus"]),
        with_default,
        with_attribute,
        with_import,
    ):
        check(rule, between=change)


def test_a_rule_may_tell_two_equal_values_apart():
    alice, bob, playing = {"life": 3}, {"life": 3}, [None]

    def change(turn):
        playing[0] = alice if turn < 6 else bob

    check(lambda x, face: (x + face * (playing[0] is alice)) % 23, between=change)


def test_what_a_user_adds_to_a_plain_value_may_change(monkeypatch):
    Side, Kind, helper = Enum("Side", "LEFT"), Enum("Kind", "ONE"), partial(abs)

    class Level(Enum):
        LOW, HIGH = 0, 1

        @classmethod
        def _missing_(cls, value):
            return cls(BONUS)

    class Mark(NamedTuple):
        place: int

        def __repr__(self):
            return "x" * BONUS

    def change(turn):
        Side.LEFT.bonus = Kind._bonus = helper.bonus = turn // 6
        monkeypatch.setattr(math, "bonus", turn // 6, raising=False)
        monkeypatch.setattr(sys.modules[__name__], "BONUS", turn // 6)

    for rule in (
        lambda x, face: (x + face * Side.LEFT.bonus) % 23,
        lambda x, face: (x + face * Kind._bonus) % 23,
        lambda x, face: (x + face * helper.bonus) % 23,
        lambda x, face: (x + face * math.bonus) % 23,
        lambda x, face: (x + face * Level(9).value) % 23,
        lambda x, face: (x + face * len(str(Mark(0)))) % 23,
    ):
        check(rule, between=change)


def test_a_method_of_a_state_may_change(monkeypatch):
    class Token(Track):
        def moved(self, face):
            return Token((self.place + face * BONUS) % 23, 0)

    def change(turn):
        monkeypatch.setattr(sys.modules[__name__], "BONUS", turn // 5)

    check(lambda s, face: s.moved(face), [Token(x, 0) for x in range(20)], between=change)


def test_equal_numbers_of_different_kinds_stay_apart():
    def name(state, face):
        return repr(state), face

    for one in 1, 1, 1, True, 1.0, Fraction(1), 1, 1, 1, True:
        names = Dist([(one, x) for x in range(20)]).combine(d(6), name)
        assert (repr((one, 0)), 1) in names

    def flip(state, face):
        return True if state[0] is not True else 1, (state[1] + face) % 20

    check(flip, [(1, x) for x in range(20)])


def test_a_rule_that_keeps_a_list_is_always_called():
    seen = []
    state = d(20)
    for _ in range(6):
        seen.clear()
        state = state.combine(d(6), lambda x, face: seen.append(x) or (x + face) % 20)
        assert len(seen) >= 120


def test_cut_tails_keep_their_bounds():
    def rule(x, face):
        return (x + face) % 20

    outside = inside = d(20)
    for turn in range(1, 6):
        outside = outside.combine(d(6).explode(), rule)
        inside = inside.map(lambda x: (x + d(6).explode()) % 20)
        assert not outside.complete
        for state in outside, inside:
            assert state.error >= turn * d(6).explode().error
            assert abs(P(state.eq(3)) - Fraction(1, 20)) <= state.error


def test_mistakes_and_limits_are_still_met_in_a_later_step():
    def loop(rule):
        state = d(20)
        for _ in range(20):
            state = state.combine(d(6), rule)

    with pytest.raises(Misuse, match="hashable"):
        loop(lambda x, face: x + face if x < 60 else [x])
    with limits(outcomes=70), pytest.raises(TooLarge):
        loop(lambda x, face: x + face)


def test_labels_keep_the_order_in_which_they_come_up():
    def parity(roll):
        return "odd" if roll % 2 else "even"

    for bonus in range(8):
        labels = list((d(100) + bonus).map(parity).weights)
        assert labels == [parity(1 + bonus), parity(2 + bonus)]
