"""The weights and bounds behind a `Dist`. Only the engine sees them, and it never changes one."""

import math
import sys
from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import Any

from oddsmith.budget import current, require, tick
from oddsmith.core.dist.outcomes import exact
from oddsmith.core.dist.rounding import SHORT_BITS, rounded_bits, shorten, too_long
from oddsmith.core.dist.tails import UNKNOWN, Span, union
from oddsmith.core.dist.weights import Weights, foresee, relabelled
from oddsmith.numbers import round_up
from oddsmith.order import ordered


class Table:
    """Outcomes with positive integer `weights` out of `total`; `error` bounds any chance.

    Every listed outcome is possible. `tail` is None if no other is, and else bounds the others.
    Make one with `settled`, which applies the rounding policy and the limits.
    """

    __slots__ = ("_listed", "_ranked", "error", "first_moment", "tail", "total", "weights")
    first_moment: tuple[Fraction, float]  # With its error; set when first worked out.
    _listed: Span
    _ranked: tuple[list[Any], list[int]]

    def __init__(
        self, weights: Weights, total: int, error: float = 0.0, tail: Span | None = None
    ) -> None:
        self.weights, self.total, self.error, self.tail = weights, total, error, tail

    @property
    def sharp(self) -> bool:
        """Whether the chances are exact outside the tail."""
        return self.tail.sharp if self.tail else not self.error

    def listed(self) -> Span:
        """The span of the listed outcomes."""
        if not hasattr(self, "_listed"):
            self._listed = Span.of(self.weights)
        return self._listed

    def span(self) -> Span:
        """The span of every possible outcome."""
        listed, tail = self.listed(), self.tail
        if tail is None:
            return listed
        return tail if tail.places else union([listed._replace(size=0.0), tail])

    def ranked(self) -> tuple[list[Any], list[int]]:
        """The outcomes from the lowest, and their weights; refused if they have no order."""
        if not hasattr(self, "_ranked"):
            outcomes = ordered(self.weights)
            self._ranked = outcomes, self.weights_of(outcomes)
        return self._ranked

    def weights_of(self, outcomes: list[Any]) -> list[int]:
        """The weights of this table's own outcomes, in another order."""
        if type(outcomes[len(outcomes) // 2]) is not Fraction:
            return list(map(self.weights.__getitem__, outcomes))
        # A fraction is slow to hash, so it is found by its identity.
        by_identity = dict(zip(map(id, self.weights), self.weights.values(), strict=True))
        return list(map(by_identity.__getitem__, map(id, outcomes)))

    def as_exact(self) -> "Table":
        """The table ready for arithmetic: float outcomes become the fractions they stand for."""
        if float not in map(type, self.weights):
            return self
        return Table(relabelled(self.weights, exact), self.total, self.error, self.tail)


def settled(
    weights: Weights, total: int | None = None, error: float = 0.0, tail: Span | None = None
) -> Table:
    """Adopt a dict of weights: rounded if too long, and with no more doubt than is left."""
    if total is None:
        total = sum(weights.values())
    if len(weights) > current().outcomes:
        require("outcomes", len(weights))
    if tail and _all_listed(tail, weights):
        error, tail = 0.0 if tail.sharp and tail.low == tail.high else error, None
    if error:
        error = min(1.0, round_up(error)) if tail or len(weights) > 1 else 0.0
    table = Table(weights, total, error, tail)
    if (bits := total.bit_length()) > SHORT_BITS:
        tick()
        if too_long(bits, len(weights), error, sharp=table.sharp):
            table = rounded(table, drop_negligible=tail is not None)
        foresee(len(table.weights), table.total.bit_length())
    return table


def _all_listed(tail: Span, weights: Weights) -> bool:
    if tail.low == tail.high:
        return tail.low in weights
    if not tail.whole or math.inf in (-tail.low, tail.high) or tail.high - tail.low >= len(weights):
        return False
    return all(map(weights.__contains__, range(math.ceil(tail.low), math.floor(tail.high) + 1)))


def rounded(table: Table, *, drop_negligible: bool) -> Table:
    """The table with short weights; outcomes whose weight rounds to 0 may join the tail."""
    weights, slack = shorten(table.weights, table.total, drop_negligible)
    tail = table.tail and table.tail._replace(sharp=False)
    if len(weights) < len(table.weights) and tail != UNKNOWN:
        dropped = Span.of(table.weights.keys() - weights.keys())
        tail = within_roll(union([dropped, tail or dropped]), table.span())
    return Table(weights, sum(weights.values()), min(1.0, round_up(table.error + slack)), tail)


def within_roll(part: Span, roll: Span, sharp: bool = False) -> Span:
    """The tail that lies in `part`, of a roll whose span is `roll`."""
    return part._replace(size=roll.size, places=roll.places, sharp=sharp and not roll.places)


def joined_tail(rule: Callable[[Span, Span], Span], left: Table, right: Table) -> Span | None:
    """The tail of a rule of two rolls: an unlisted result takes an unlisted outcome of either."""
    if not (left.tail or right.tail):
        return None
    a, b = left.span(), right.span()
    parts = [rule(x, y) for x, y in ((left.tail, b), (a, right.tail)) if x and y]
    return within_roll(union(parts), rule(a, b), left.sharp and right.sharp)


def always(outcome: Any) -> Table:
    """The roll with one outcome."""
    return Table({outcome: 1}, 1)


def blend(
    cases: Sequence[tuple[Table, int]], error: float = 0.0, tail: Span | None = None
) -> Table:
    """Pick a table by weight and roll it. `error` and `tail` are those of the picking."""
    if any(case.error for case, _ in cases):
        tail = _blended_tail([case for case, _ in cases], error, tail)
        cases, error = _with_errors(cases, error, sharp=bool(tail and tail.sharp))
    scale, share_bits = 1, 0
    for total in {case.total for case, _ in cases}:
        scale = math.lcm(scale, total)
        if (bits := scale.bit_length()) <= SHORT_BITS:
            continue
        share_bits = share_bits or max([weight for _, weight in cases]).bit_length()
        sharp = bool(tail and tail.sharp)
        if too_long(bits, 64 if error else 1, error, sharp=sharp, times_bits=share_bits):
            # Flooring scale // total now moves each case's share by under 2^-spare of itself.
            spare = 64 + rounded_bits()
            scale = 1 << (spare + max(case.total for case, _ in cases).bit_length())
            error += 2.0 ** (1 - spare)
            tail = tail and tail._replace(sharp=False)
            break
    weights: Weights = {}
    get = weights.get
    for case, weight in cases:
        factor = weight * (scale // case.total)
        for x, inner in case.weights.items():
            weights[x] = get(x, 0) + factor * inner
        if len(weights) > 1000:
            require("outcomes", len(weights))
            tick()
    if (unit := math.gcd(scale, *weights.values())) > 1:
        weights = {x: weight // unit for x, weight in weights.items()}
    return settled(weights, None, error, tail)


def _with_errors(
    cases: Sequence[tuple[Table, int]], error: float, sharp: bool
) -> tuple[Sequence[tuple[Table, int]], float]:
    """The cases of an inexact blend, rounded now if they would be later, and the blend's error."""
    outer = sum(weight for _, weight in cases)
    if not (sharp or current().exact):
        long = 8 * rounded_bits()
        cases = [
            (
                rounded(case, drop_negligible=False) if case.total.bit_length() > long else case,
                weight,
            )
            for case, weight in cases
        ]
    terms = [case.error * (weight / outer) for case, weight in cases if case.error]
    error += math.fsum(terms) + len(terms) * sys.float_info.min  # Each term may underflow.
    if not sharp and too_long(outer.bit_length(), len(cases), error):
        shares, slack = shorten(dict(enumerate(weight for _, weight in cases)), outer, False)
        return [(case, shares[i]) for i, (case, _) in enumerate(cases)], error + slack
    return cases, error


def _blended_tail(cases: Sequence[Table], error: float, outer: Span | None) -> Span | None:
    tails = [case.tail for case in cases if case.tail]
    sharp = (outer.sharp if outer else not error) and all(case.sharp for case in cases)
    if not tails or outer == UNKNOWN:
        return outer and outer._replace(sharp=sharp)
    roll = union([case.span() for case in cases])
    if outer:  # Its share of the 16th moment adds to that of the cases, which is under a double.
        tails, roll = [*tails, outer], union([roll, outer]).grown(2)
    return within_roll(union(tails), roll, sharp)
