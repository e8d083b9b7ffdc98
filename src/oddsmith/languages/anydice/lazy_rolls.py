"""Rolls that stay unread until a function's body asks something about them.

A body runs on a roll of which only some answers are known, such as how many dice show 4 or more.
When it asks anything else it stops with `Unanswered`, the case splits by the possible answers,
and each part runs again. So only what the body can tell apart is ever enumerated.
"""

import math
import operator
from collections.abc import Iterable
from typing import Any, NamedTuple

from oddsmith.budget import limits, tick
from oddsmith.core import Dist
from oddsmith.languages.anydice.dice import DiceValue
from oddsmith.languages.anydice.spreads import Case
from oddsmith.languages.anydice.values import Operand, Rule, Sequence, Value, number_of, tally


class Unanswered(Exception):
    """Holds a roll and the body's question about it, or None if it must see the whole roll."""


class Unread(Value):
    """A number not known yet. Adding to it reads nothing, so `ROLL + 5 >= 15` is one test."""

    __slots__ = ()

    def __add__(self, other: Any) -> Any:
        if isinstance(other, DiceValue):
            return other + self.total()
        return Shifted(self, number_of(other))

    def __sub__(self, other: Any) -> Any:
        return self + -other

    __radd__ = __add__


class Shifted(Unread):
    """An unread number plus a known one."""

    __slots__ = ("number", "shift")

    def __init__(self, number: Unread, shift: int) -> None:
        self.number: Unread = number.number if isinstance(number, Shifted) else number
        self.shift: int = number.shift + shift if isinstance(number, Shifted) else shift
        self.key = (self.number.key, "+", self.shift)

    def total(self) -> int:
        return self.number.total() + self.shift

    def passing(self, rule: Rule, number: int) -> int:
        return self.number.passing(rule, number - self.shift)


class Total(Unread):
    """A die passed to `:n`, known only to show one of `outcomes`."""

    __slots__ = ("answers", "outcomes")

    def __init__(self, outcomes: list[tuple[int, int]], answers: dict[Any, bool]) -> None:
        self.key, self.outcomes, self.answers = object(), outcomes, answers

    def total(self) -> int:
        raise Unanswered(self, None)

    def passing(self, rule: Rule, number: int) -> int:
        answer = self.answers.get((rule, number))
        if answer is None:
            passed = [rule(x, number) for x, _ in self.outcomes]
            if any(passed) != all(passed):
                raise Unanswered(self, (rule, number))
            answer = self.answers[rule, number] = passed[0]
        return answer

    def split(self, question: tuple[Rule, int] | None) -> list[Case] | None:
        """The cases that each answer to a question leaves."""
        if question is None:
            return list(self.outcomes)
        rule, number = question
        cases: list[Case] = []
        for answer in (False, True):
            left = [case for case in self.outcomes if rule(case[0], number) == answer]
            rest = Total(left, {**self.answers, question: answer})
            cases.append(left[0] if len(left) == 1 else (rest, sum([w for _, w in left])))
        return cases


class Question(NamedTuple):
    """The sum of `score(face, operand)` over the dice at some ranks, or else over all of them."""

    score: Rule
    operand: Any
    ranks: tuple[int, ...] | None = None


def _face(face: int, _: None) -> int:
    return face


def _copies(face: int, wanted: tuple[int, ...]) -> int:
    return wanted.count(face)


class Survey:
    """The joint answers of a pool to lists of questions, each list worked out once."""

    def __init__(self, die: Dist[int], count: int) -> None:
        # The caller accounts for the die's error, so that these weights can be exact.
        self.die: Dist[int] = Dist(die.weights)
        self.count, self.total = count, die.total**count
        self.allowance = 0.0  # How many answers may yet be worked out.
        self.known: dict[tuple[Question, ...], dict[tuple[int, ...], list[tuple[int, int]]]] = {}

    def answers(
        self, questions: tuple[Question, ...], earlier: tuple[int, ...]
    ) -> list[tuple[int, int]] | None:
        """Each answer to the last question with its weight, given those to the others.

        None, once the questions have cost so much that whole rolls would be quicker.
        """
        if questions not in self.known:
            # Positions and counts together take a walk over the faces, which costs more.
            cost = 4 if len({question.ranks is None for question in questions}) > 1 else 1
            if self.allowance < 3 * cost * len(self.known.get(questions[:-1], ())):
                return None
            groups = self.known[questions] = {}
            for (*before, last), weight in self._joint(questions):
                groups.setdefault(tuple(before), []).append((last, weight))
                self.allowance -= cost
            self.allowance -= 20
        return self.known[questions][earlier]

    def _joint(self, questions: tuple[Question, ...]) -> Iterable[tuple[list[int], int]]:
        # Every answer is a sum over dice, so all of them add up at once, as digits of one number.
        digits, places, unit = [], [], 1
        for score, operand, ranks in questions:
            scores = {face: int(score(face, operand)) for face in self.die.weights}
            low, dice = min(scores.values()), self.count if ranks is None else len(ranks)
            base = dice * (max(scores.values()) - low) + 1
            digits.append({face: (worth - low) * unit for face, worth in scores.items()})
            places.append((unit, base, dice * low))
            unit *= base
        with limits(exact=True):
            packed = self._packed(digits, [question.ranks for question in questions])
        common = math.gcd(self.total, packed.total)
        up, down = self.total // common, packed.total // common
        for number, weight in packed.weights.items():
            tick()
            answers = [number // unit % base + low for unit, base, low in places]
            yield answers, weight * up // down

    def _packed(
        self, digits: list[dict[int, int]], ranks: list[tuple[int, ...] | None]
    ) -> Dist[int]:
        pairs = list(zip(digits, ranks, strict=True))
        anywhere = {x: sum(d[x] for d, where in pairs if where is None) for x in self.die.weights}
        ranked = [(d, tally(where)) for d, where in pairs if where is not None]
        if not ranked:
            return self.count @ self.die.map(anywhere.__getitem__)
        pool = self.die.pool(self.count)
        kept = sorted({rank for _, copies in ranked for rank in copies})
        worth = [
            {x: sum(d[x] * copies.get(rank, 0) for d, copies in ranked) for x in anywhere}
            for rank in kept
        ]
        if len(ranked) == len(ranks):
            if len(ranked) == 1:
                return pool.keep(ranks[0]).sum(digits[0].__getitem__)  # type: ignore[arg-type]
            return pool.keep(kept).map(lambda roll: sum(map(operator.getitem, worth, roll)))
        gains: dict[tuple[int, int, int], int] = {}

        def step(state: tuple[int, int], face: int, count: int) -> tuple[int, int]:
            dealt, number = state
            gain = gains.get((dealt, face, count))
            if gain is None:
                filled = zip(kept, worth, strict=True)
                gain = sum(w[face] for rank, w in filled if dealt <= rank < dealt + count)
                gain = gains[dealt, face, count] = gain + anywhere[face] * count
            return dealt + count, number + gain

        return pool.fold(step, (0, 0)).map(operator.itemgetter(1))


class Roll(Sequence):
    """A pool passed to `:s`, known only by its answers so far."""

    __slots__ = ("answers", "highest_first", "original", "survey")

    def __init__(self, survey: Survey, highest_first: bool, answers: dict[Any, int]) -> None:
        self.key = object()
        self.survey, self.highest_first, self.answers = survey, highest_first, answers
        self.original: Roll | None = None  # The parameter itself, if this is its reverse.

    def _ask(self, score: Rule, operand: Any, ranks: tuple[int, ...] | None = None) -> int:
        answer = self.answers.get((score, operand, ranks))
        if answer is None:
            raise Unanswered(self.forward(), Question(score, operand, ranks))
        return answer

    def rank(self, position: int) -> int:
        """How many dice sort above a position."""
        return position - 1 if self.highest_first else self.survey.count - position

    def forward(self) -> "Roll":
        """The roll in the order that it was passed in."""
        return self if self.original is None else self.original

    def members(self) -> tuple[int, ...]:
        raise Unanswered(self.forward(), None)

    def reversed(self) -> Sequence:
        reverse = Roll(self.survey, not self.highest_first, self.answers)
        reverse.original = self.forward()
        return reverse

    def sorted(self, highest_first: bool) -> Sequence:
        return self.forward()

    def size(self) -> int:
        return self.survey.count

    def total(self) -> int:
        return self._ask(_face, None)

    def passing(self, rule: Rule, number: int) -> int:
        answer = self.answers.get((rule, number, None))
        return self._ask(rule, number) if answer is None else answer

    def matches(self, wanted: tuple[int, ...]) -> int:
        return self._ask(_copies, wanted)

    def at(self, positions: tuple[int, ...]) -> int:
        ranks = tuple([self.rank(p) for p in positions if 0 < p <= self.survey.count])
        return self._ask(_face, None, ranks) if ranks else 0

    def member(self, position: int) -> Operand:
        if not 0 < position <= self.survey.count:
            return 0
        known = self.answers.get((_face, None, (self.rank(position),)))
        return Member(self, position) if known is None else known

    def walk(self) -> Iterable[Operand]:
        return map(self.member, range(1, self.survey.count + 1))

    def split(self, question: Question | None) -> list[Case] | None:
        """The cases that each answer to a question leaves, or None if whole rolls are better."""
        if question is None:
            return None
        found = self.survey.answers((*self.answers, question), tuple(self.answers.values()))
        if found is None:
            return None
        return [
            (Roll(self.survey, self.highest_first, {**self.answers, question: answer}), weight)
            for answer, weight in found
        ]


class Member(Unread):
    """One die of an unread roll; comparing it takes only a count, because the roll is sorted."""

    __slots__ = ("position", "roll")

    def __init__(self, roll: Roll, position: int) -> None:
        self.key, self.roll, self.position = (roll.key, position), roll, position

    def total(self) -> int:
        return self.roll.at((self.position,))

    def passing(self, rule: Rule, number: int) -> int:
        if rule in (operator.gt, operator.le):
            return self._reaches(number + 1) == (rule is operator.gt)
        if rule in (operator.ge, operator.lt):
            return self._reaches(number) == (rule is operator.ge)
        return (self._reaches(number) and not self._reaches(number + 1)) == (rule is operator.eq)

    def _reaches(self, number: int) -> bool:
        return self.roll.passing(operator.ge, number) > self.roll.rank(self.position)
