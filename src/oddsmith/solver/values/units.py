"""The forms that the solver's numbers take: fractions, or whole numbers of tiny units."""

import operator
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from math import ceil
from typing import Any, Literal, NamedTuple, TypeAlias

from flint import fmpq

from oddsmith.budget import require
from oddsmith.numbers import ratio
from oddsmith.solver.graph import Graph

UNITS = 2**128  # In 1.
FINE = 2**384  # The fine units in one unit.
# "cheap" keeps to fractions until they grow long, and rounds from then on.
Precision: TypeAlias = Literal["exact", "cheap", "rounded"]
Amounts: TypeAlias = Mapping[int, Fraction | int]  # For some nodes, or for some moves.


class Values(NamedTuple):
    """Each node's value to within `error`, and a best move for each with which play ends.

    `entry` gives a value in the form that is quick to work with: a whole number of units if
    `rounded`, and otherwise one of FLINT's fractions.
    """

    entry: Callable[[int], Any]
    rounded: bool
    policy: Sequence[int]
    error: float

    def at(self, node: int) -> Fraction:
        """A node's value."""
        return self.read(self.entry(node))

    def read(self, entry: Any) -> Fraction:
        """The number that an entry stands for."""
        if self.rounded:
            return Fraction(entry, UNITS)
        return to_fraction(entry)

    def enter(self, bound: float) -> Any:
        """An entry that is at least a bound."""
        return ceil(bound * UNITS) if self.rounded else fmpq(*bound.as_integer_ratio())

    def worth(self, graph: Graph, move: int) -> Any:
        """The entry for a move's value; `error` allows for its rounding."""
        weighted = sum([self.entry(target) * weight for target, weight in graph.edges(move)])
        if move in graph.gains:
            weighted += reward_entry(graph.gains[move] * graph.totals[move], self.rounded)
        return (operator.floordiv if self.rounded else exact_quotient)(weighted, graph.totals[move])

    def costs(self, graph: Graph, node: int) -> dict[int, Any]:
        """The entry for what each of a node's moves gives away, against the best."""
        worths = {move: self.worth(graph, move) for move in graph.moves(node)}
        best = (min if graph.players[node] else max)(worths.values())
        return {move: abs(best - worth) for move, worth in worths.items()}


class Endings(NamedTuple):
    """A weight for each end, the error of any sum of their shares, and each node's mean visits.

    Any `fine_visits` are in fine units, and each is short by under one part in `UNITS` squared.
    """

    weights: dict[int, int]
    error: float
    visits: list[float]
    fine_visits: Sequence[int] = ()


def precision_for(graph: Graph, asked: Precision) -> Precision:
    """Once any roll is inexact, fractions are kept only if they were insisted on."""
    return "rounded" if graph.errors and asked == "cheap" else asked


def require_digits(bits: int) -> None:
    """Refuse an exact answer whose numbers are longer than the limit allows."""
    require("digits", bits * 0.302, "An exact answer")


def to_fmpq(number: Fraction | int) -> fmpq:
    """A number as one of FLINT's fractions, which are the quickest to work with."""
    return fmpq(number.numerator, number.denominator)


def to_fraction(number: Any) -> Fraction:
    """The reverse of `to_fmpq`."""
    return ratio(int(number.numerator), int(number.denominator))


def exact_quotient(top: Any, bottom: int) -> Any:
    """A division that gives one of FLINT's fractions, even for two whole numbers."""
    return fmpq(top) / bottom


def whole_units(amount: Fraction | float) -> Fraction:
    """An amount rounded up to whole units, which keeps it short."""
    return Fraction(ceil(amount * UNITS), UNITS)


def reward_entry(reward: Fraction | int, in_units: bool) -> Any:
    """A reward as an entry. A cycle can collect it many times, so it keeps any part of a unit."""
    return reward * UNITS if in_units else to_fmpq(reward)
