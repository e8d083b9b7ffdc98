"""The best play of a duel, boiled down to a few rules in words."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from oddsmith.analyses.heroscape.wording import standing
from oddsmith.budget import tick
from oddsmith.games.heroscape.duels import Duel
from oddsmith.games.heroscape.fighters import NORMAL, Fighter
from oddsmith.games.heroscape.steps import Moment
from oddsmith.games.heroscape.turns import HOLD, SKIP, USE
from oddsmith.report import Cell, Column, Table
from oddsmith.solver import Decision

TIE = 1e-11
_MOST_EXCEPTIONS = 3


class _Case(NamedTuple):
    """One situation over all points of the round: its facts, and what each option gives away."""

    facts: dict[str, int]
    visits: float
    losses: dict[str, float]
    right: dict[str, float]  # The visits on which each option is a best one.
    always: frozenset[str]


class _Test(NamedTuple):
    """That a fact is at least, or at most, some amount."""

    fact: str
    at_least: bool
    amount: int

    def holds(self, case: _Case) -> bool:
        value = case.facts[self.fact]
        return value >= self.amount if self.at_least else value <= self.amount

    def __str__(self) -> str:
        if self.amount == 1 and not self.at_least:
            return self.fact.format("1").replace("figures", "figure").replace("dice", "die")
        return self.fact.format(f"{self.amount} or {'more' if self.at_least else 'fewer'}").replace(
            "fewer life", "less life"
        )


class Advice(NamedTuple):
    """A rule for one kind of choice, and about what share of those choices it gets right."""

    player: int
    words: str
    share: float | None  # None if it is always right.


def _question(moment: Moment) -> tuple[str, str]:
    step = moment.todo[0]
    return step.do, step.power.power.removesuffix(" Special Attack") if step.power else ""


def _facts(fighter: Fighter, moment: Moment) -> dict[str, int]:
    facts = {}
    for who, owner, force in (("it", fighter, moment.me), ("the foe", fighter.enemy, moment.foe)):
        unit = "figures" if owner.card.life == 1 else "life"
        facts[f"{who} has {{}} {unit} left"] = sum(force.lives)
    step = moment.todo[0]
    if step.do == "attack" and step.power.budget:
        facts["it has {} dice left"] = step.left
    if step.do == "act":
        facts["it has {} figures yet to act"] = step.actor
    return facts


def _cases(fighter: Fighter, decisions: Iterable[Decision]) -> list[_Case]:
    groups: dict[Moment, list[Decision]] = {}
    for decision in decisions:
        groups.setdefault(decision.state, []).append(decision)
    cases = []
    for moment, group in groups.items():
        options = group[0].costs
        cases.append(
            _Case(
                _facts(fighter, moment),
                sum(each.visits for each in group),
                {name: sum(d.visits * d.costs[name] for d in group) for name in options},
                {name: sum(d.visits for d in group if d.costs[name] <= TIE) for name in options},
                frozenset(name for name in options if all(d.costs[name] <= TIE for d in group)),
            )
        )
    return cases


def _nearest(option: str, case: _Case) -> str:
    """An option, or where it is not on offer, the last one that is: the most dice that are left."""
    return option if option in case.losses else list(case.losses)[-1]


def _exception(
    cases: Sequence[_Case], played: Sequence[str], options: Sequence[str]
) -> tuple[float, str, list[_Test]]:
    """The option and the one or two tests that win back the most of what a rule gives away."""
    best: tuple[float, str, list[_Test]] = (0.0, "", [])
    for option in options:
        gains = [
            (case, case.losses[move] - case.losses[option])
            for case, move in zip(cases, played, strict=True)
            if option in case.losses
        ]
        tests: list[_Test] = []
        for _ in range(2):
            tick()
            gain, test = max(_splits(gains), default=(0.0, None), key=lambda split: split[0])
            if test is None or gain <= max(0, sum(g for _, g in gains)) * 1.05:
                break
            tests.append(test)
            gains = [pair for pair in gains if test.holds(pair[0])]
            best = max(best, (gain, option, list(tests)), key=lambda found: found[0])
    return best


def _splits(gains: Sequence[tuple[_Case, float]]) -> Iterator[tuple[float, _Test]]:
    """Each test that divides some cases, with the total gain of those that pass it."""
    for fact in gains[0][0].facts if gains else ():
        totals: dict[int, float] = {}
        for case, gain in gains:
            totals[case.facts[fact]] = totals.get(case.facts[fact], 0.0) + gain
        for at_least in (False, True):
            running = 0.0
            for amount in sorted(totals, reverse=at_least)[:-1]:
                running += totals[amount]
                yield running, _Test(fact, at_least, amount)


def _phrase(question: tuple[str, str], option: str) -> str:
    do, power = question
    if do == "attack":
        return f"roll {option}"
    if do == "offer":
        return {USE: f"use {power}", SKIP: f"skip {power}"}[option]
    plain = {NORMAL: "attack normally", HOLD: "hold back"}
    return plain.get(option, f"use {option.removesuffix(' Special Attack')}")


def _rule(question: tuple[str, str], cases: Sequence[_Case]) -> tuple[str, float | None]:
    options = list({name: None for case in cases for name in case.losses})
    usual = min(options, key=lambda name: sum(c.losses[_nearest(name, c)] for c in cases))
    played = [_nearest(usual, case) for case in cases]
    at_stake = sum(case.losses[move] for case, move in zip(cases, played, strict=True))
    clauses: list[str] = []
    while len(clauses) < _MOST_EXCEPTIONS:
        gain, option, tests = _exception(cases, played, options)
        if gain <= max(TIE, at_stake / 20):
            break
        for index, case in enumerate(cases):
            if option in case.losses and all(test.holds(case) for test in tests):
                played[index] = option
        # A later exception overrides an earlier one, so it is read first.
        clauses.insert(0, f"{_phrase(question, option)} if {' and '.join(map(str, tests))}")
    moves = list(zip(cases, played, strict=True))
    perfect = all(move in case.always for case, move in moves)
    last = _phrase(question, usual)
    if any(usual not in case.losses for case in cases):
        last += " if it can"
    lead = "otherwise " if clauses else "always " if perfect else "as a rule, "
    words = "; ".join([*clauses, lead + last])
    words = f"with {question[1]}, {words}" if question[0] == "attack" else words
    right = sum(case.right[move] for case, move in moves)
    return words, None if perfect else right / (sum(case.visits for case in cases) or 1)


def advise(duel: Duel, decisions: Iterable[Decision]) -> list[Advice]:
    """A rule for each kind of choice that each side meets under best play.

    Free turns have rules of their own, as other attacks are on offer from afar.
    """
    kinds: dict[tuple[int, bool, tuple[str, str]], list[Decision]] = {}
    for decision in decisions:
        free = decision.turns[0] == duel.free
        kinds.setdefault((decision.player, free, _question(decision.state)), []).append(decision)
    advice = []
    for (player, free, question), group in sorted(kinds.items(), key=lambda kind: kind[0][0]):
        words, share = _rule(question, _cases(duel.fighters[player], group))
        advice.append(Advice(player, "in free turns, " * free + words, share))
    return advice


def advice_table(advice: Sequence[Advice], names: Sequence[str]) -> Table:
    """The rules, and how well each does."""
    rows = [
        [
            names[player],
            words[0].upper() + words[1:] + ".",
            "always" if share is None else f"about {min(99, round(100 * share))} times in 100",
        ]
        for player, words, share in advice
    ]
    note = "These are rules of thumb. The odds assume the very best moves, which `details` lists."
    imperfect = any(each.share is not None for each in advice)
    columns = [Column("Side"), Column("What to do"), Column("This is best")]
    return Table("Best play", columns, rows, note * imperfect)


def moves_table(duel: Duel, decisions: Iterable[Decision], names: Sequence[str]) -> Table:
    """The best move at every choice that best play can meet."""
    rows: list[list[Cell]] = []
    for player, moment, turns, _, costs in sorted(decisions, key=_reading_order):
        fighter, question, step = duel.fighters[player], _question(moment), moment.todo[0]
        notes = [f"{step.left} dice left"] if step.do == "attack" and step.power.budget else []
        notes += [f"{step.actor} to act"] if step.do == "act" and step.actor > 1 else []
        notes += [f"d20 gave {row.roll}+" for row in moment.so_far.boosts]
        notes += ["charging"] * moment.me.charging
        notes += [f"{mark} marker" for mark in moment.me.marks + moment.foe.marks]
        rows.append(
            [
                names[player],
                standing(fighter.card, moment.me),
                standing(fighter.enemy.card, moment.foe),
                ", ".join(notes),
                turns,
                " or ".join(_phrase(question, name) for name, x in costs.items() if x <= TIE),
                sorted(costs.values())[1],
            ]
        )
    columns = [*map(Column, ["Side", "It has", "Foe has", "Also", "Turns left", "Best move"])]
    return Table(
        "Every best move",
        [*columns, Column("Next best loses", "number", 5)],
        rows,
        "Turns left lists who is still to move this round: A is the first card, B the second, and "
        "a small letter a free turn. The last column is the chance to win that the next best move "
        "gives up, where 0.01 is one win in 100.",
        TIE,
    )


def _reading_order(decision: Decision) -> tuple[int, ...]:
    me, foe, (step, *_), _ = decision.state
    return decision.player, -sum(me.lives), -sum(foe.lives), step.do == "attack", -step.left
