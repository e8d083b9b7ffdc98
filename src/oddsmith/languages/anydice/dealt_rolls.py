"""Rolls that are dealt face by face as a body reads them, and then forgotten.

Two runs that have dealt as many dice from the same faces have the same future, whatever those dice
showed, so `stages.py` can merge them. If the body goes back to what was forgotten, or asks about
the roll as a whole, `Unanswered` holds no question and the roll must be expanded some other way.
"""

import math
import operator
from collections.abc import Iterable
from typing import NamedTuple

from oddsmith.languages.anydice.lazy_rolls import Unanswered
from oddsmith.languages.anydice.spreads import Spread
from oddsmith.languages.anydice.values import Operand, Rule, Sequence


class Known(NamedTuple):
    """What is known of a roll that is partly dealt."""

    left: int  # How many dice are not dealt yet.
    faces: tuple[int, ...]  # What those dice may show, in position order.
    counts: tuple[tuple[int, int], ...] = ()  # Faces that were only counted, with their counts.
    first: int = 1  # The position of the first die in `shown`.
    shown: tuple[int, ...] = ()  # The dice that were dealt by position and not yet forgotten.


class Dealer:
    """One pool, with a single `Dealt` for each state of knowledge about it."""

    def __init__(self, spread: Spread) -> None:
        self.weights, self.size = spread.source.weights, spread.count
        self.rolls: dict[Known, Dealt] = {}
        self.lowest_read = 0  # The lowest position that the current run has read, if any.
        faces = tuple(sorted(self.weights, reverse=spread.highest_first))
        self.unread = self.roll(Known(self.size, faces))

    def roll(self, known: Known) -> "Dealt":
        """The roll of which this is known."""
        if known not in self.rolls:
            self.rolls[known] = Dealt(self, known)
        return self.rolls[known]


class Dealt(Sequence):
    """A pool passed to `:s`; `ways` is the weight of all that its undealt dice could show."""

    __slots__ = ("counts", "dealer", "known", "later", "splits", "ways")

    def __init__(self, dealer: Dealer, known: Known) -> None:
        self.key, self.dealer, self.known, self.counts = object(), dealer, known, dict(known.counts)
        self.ways: int = sum(map(dealer.weights.__getitem__, known.faces)) ** known.left
        self.splits: dict[tuple[int, bool], list[tuple[Dealt, int]]] = {}
        self.later: dict[int, Dealt] = {}

    def members(self) -> tuple[int, ...]:
        raise Unanswered(self, None)

    def total(self) -> int:
        raise Unanswered(self, None)

    def size(self) -> int:
        return self.dealer.size

    def sorted(self, highest_first: bool) -> Sequence:
        return self

    def passing(self, rule: Rule, number: int) -> int:
        if rule is not operator.eq:
            raise Unanswered(self, None)
        if number in self.counts or number not in self.dealer.weights:
            return self.counts.get(number, 0)
        raise Unanswered(self, (number, False) if number in self.known.faces else None)

    def matches(self, wanted: tuple[int, ...]) -> int:
        return sum([self.passing(operator.eq, face) for face in wanted])

    def member(self, position: int) -> int:
        dealer, (_, faces, _, first, shown) = self.dealer, self.known
        if not 0 < position <= dealer.size:
            return 0
        if not first <= position < first + len(shown):
            raise Unanswered(self, (faces[0], True) if position >= first else None)
        if not 0 < dealer.lowest_read <= position:
            dealer.lowest_read = position
        return shown[position - first]

    def at(self, positions: tuple[int, ...]) -> int:
        return sum(map(self.member, positions))

    def walk(self) -> Iterable[Operand]:
        return map(self.member, range(1, self.dealer.size + 1))

    def split(self, question: tuple[int, bool]) -> list[tuple["Dealt", int]]:
        """For each number of dice that might show a face, the roll and its share of `ways`.

        The question is the face, and whether its dice are wanted by position or only counted.
        """
        if question not in self.splits:
            (face, placed), (left, faces, counts, first, shown) = question, self.known
            others, weight = tuple([x for x in faces if x != face]), self.dealer.weights[face]
            cases = self.splits[question] = []
            for count in range(0 if others else left, left + 1):
                if placed:
                    known = Known(left - count, others, counts, first, shown + (face,) * count)
                else:  # Positions are now out of reach.
                    known = Known(left - count, others, (*counts, (face, count)), self.size() + 1)
                roll = self.dealer.roll(known)
                cases.append((roll, math.comb(left, count) * weight**count * roll.ways))
        return self.splits[question]

    def forgetting(self, position: int) -> "Dealt":
        """The roll without its counts, or its dice up to a position."""
        if position not in self.later:
            left, faces, _, first, shown = self.known
            gone = max(0, position + 1 - first)
            self.later[position] = self.dealer.roll(
                Known(left, faces, (), first + gone, shown[gone:])
            )
        return self.later[position]
