"""Boiling many best moves down to one rule: the usual move, and a few exceptions to it."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from oddsmith.budget import tick
from oddsmith.games.heroscape import Card
from oddsmith.report import Column, Table

TIE = 1e-11  # Moves whose chances differ by less are equally good.
_MOST_TESTS = 2  # In one exception.
_WORTH_A_TEST = 1.05  # A further test must multiply an exception's gain by more than this.
_WORTH_AN_EXCEPTION = 1 / 20  # Of what the usual move gives away, it must win back more than this.
_SINGULAR = {"figures": "figure", "dice": "die", "life": "life"}


class Fact(NamedTuple):
    """Something that a player can count, worded as in "`who` has 3 `unit` `state`"."""

    who: str
    unit: str
    state: str


def life_left(who: str, card: Card) -> Fact:
    """How much is left of a card: its figures if they have one life each, or else its life."""
    return Fact(who, "figures" if card.life == 1 else "life", "left")


class Case(NamedTuple):
    """One situation, over all the times that best play meets it."""

    facts: dict[Fact, int]
    visits: float
    losses: dict[str, float]  # The chance to win that each option gives away, over those visits.
    right: dict[str, float]  # The visits on which each option is a best one.
    always: frozenset[str]  # The options that are best on every visit.

    @classmethod
    def of(cls, facts: dict[Fact, int], met: Sequence[tuple[float, Mapping[str, float]]]) -> "Case":
        """A case from its choices: how often each is met, and what each option costs there."""
        _, options = met[0]
        return cls(
            facts,
            sum(visits for visits, _ in met),
            {name: sum(visits * costs[name] for visits, costs in met) for name in options},
            {name: sum(visits for visits, costs in met if costs[name] <= TIE) for name in options},
            frozenset(name for name in options if all(costs[name] <= TIE for _, costs in met)),
        )

    def nearest(self, option: str) -> str:
        """An option, or where it is not on offer, the last one that is: the most dice left."""
        return option if option in self.losses else list(self.losses)[-1]


class _Test(NamedTuple):
    """That a fact is at least, or at most, some amount."""

    fact: Fact
    at_least: bool
    amount: int

    def holds(self, case: Case) -> bool:
        value = case.facts[self.fact]
        return value >= self.amount if self.at_least else value <= self.amount

    def words(self, cases: Sequence[Case]) -> str:
        who, unit, state = self.fact
        if self.at_least:
            if self.amount == 1:
                return f"{who} still stands"
            return f"{who} has {self.amount} or more {unit} {state}"
        if self.amount == 0:
            return f"{who} has fallen"
        if self.amount == 1:
            may_be_none = any(case.facts[self.fact] == 0 for case in cases)
            return f"{who} has {'at most 1' if may_be_none else 1} {_SINGULAR[unit]} {state}"
        return f"{who} has {self.amount} or {'less' if unit == 'life' else 'fewer'} {unit} {state}"


class _Exception(NamedTuple):
    """An option to take where some tests hold, and how much that wins back."""

    gain: float
    option: str
    tests: tuple[_Test, ...]


def rule_of_thumb(
    cases: Sequence[Case], phrase: Callable[[str], str], most_exceptions: int = 3
) -> tuple[str, float, bool]:
    """A rule in words, the share of visits on which it is best, and whether it always is."""
    options = list(dict.fromkeys(name for case in cases for name in case.losses))
    usual = min(options, key=lambda name: sum(case.losses[case.nearest(name)] for case in cases))
    moves = [(case, case.nearest(usual)) for case in cases]
    at_stake = sum(case.losses[move] for case, move in moves)
    clauses: list[str] = []
    while len(clauses) < most_exceptions:
        gain, option, tests = _best_exception(moves, options)
        if gain <= max(TIE, at_stake * _WORTH_AN_EXCEPTION):
            break
        for index, case in enumerate(cases):
            if option in case.losses and all(test.holds(case) for test in tests):
                moves[index] = case, option
        # A later exception overrides an earlier one, so it is read first.
        clauses.insert(0, f"{phrase(option)} if {' and '.join(t.words(cases) for t in tests)}")
    perfect = all(move in case.always for case, move in moves)
    lead = "otherwise" if clauses else "always" if perfect else "as a rule,"
    last = f"{lead} {phrase(usual)}"
    if any(usual not in case.losses for case in cases):
        last += " if it can"
    right = sum(case.right[move] for case, move in moves)
    return "; ".join([*clauses, last]), right / (sum(case.visits for case in cases) or 1), perfect


def _best_exception(moves: Sequence[tuple[Case, str]], options: Sequence[str]) -> _Exception:
    """The exception that wins back the most of what these moves give away."""
    best = _Exception(0.0, "", ())
    for option in options:
        gains = [
            (case, case.losses[move] - case.losses[option])
            for case, move in moves
            if option in case.losses
        ]
        tests: tuple[_Test, ...] = ()
        for _ in range(_MOST_TESTS):
            tick()
            gain, test = max(_tests(gains), default=(0.0, None), key=lambda found: found[0])
            if test is None or gain <= max(0, sum(each for _, each in gains)) * _WORTH_A_TEST:
                break
            tests += (test,)
            gains = [(case, each) for case, each in gains if test.holds(case)]
            if gain > best.gain:
                best = _Exception(gain, option, tests)
    return best


def _tests(gains: Sequence[tuple[Case, float]]) -> Iterator[tuple[float, _Test]]:
    """Each test that divides some cases, with the total gain of those that pass it."""
    for fact in gains[0][0].facts if gains else ():
        totals: dict[int, float] = {}
        for case, gain in gains:
            amount = case.facts[fact]
            totals[amount] = totals.get(amount, 0.0) + gain
        for at_least in (False, True):
            running = 0.0
            for amount in sorted(totals, reverse=at_least)[:-1]:
                running += totals[amount]
                yield running, _Test(fact, at_least, amount)


class Advice(NamedTuple):
    """A rule for one kind of choice, and about what share of those choices it gets right."""

    player: int
    words: str
    share: float | None  # None if it is always right.


def advice_table(advice: Sequence[Advice], names: Sequence[str], note: str) -> Table:
    """The rules and how well each does, with a note unless all of them are always right."""
    rows = [
        [
            names[player],
            words[0].upper() + words[1:] + ".",
            "always" if share is None else f"about {min(99, round(100 * share))} times in 100",
        ]
        for player, words, share in advice
    ]
    imperfect = any(each.share is not None for each in advice)
    columns = [Column("Side"), Column("What to do"), Column("This is best")]
    return Table("Best play", columns, rows, note if imperfect else "")
