"""The dice that a call must expand, and the mixing of its results into one die."""

import math
from collections import defaultdict
from collections.abc import Hashable, Mapping
from fractions import Fraction
from functools import reduce
from typing import Any, TypeAlias

from flint import fmpz

from oddsmith.budget import limits, require, tick
from oddsmith.core import Dist
from oddsmith.languages.anydice.dice import EMPTY, DiceValue, dist_of, in_full
from oddsmith.languages.anydice.integers import LONG_BITS
from oddsmith.languages.anydice.values import Operand, Seq, Sequence, Value, boxed, number_of
from oddsmith.numbers import round_up

Case: TypeAlias = tuple[Operand, int]  # What a parameter holds, and its weight.

EVERY_ROLL = "Trying every roll of these dice"
TASK = "Running a function on every roll"


class Spread:
    """One argument that is dice, where the parameter takes a number (`n`) or a sequence (`s`)."""

    def __init__(self, place: int, kind: str, dice: DiceValue, highest_first: bool) -> None:
        self.place, self.kind, self.dice, self.highest_first = place, kind, dice, highest_first
        source = in_full(dice.sum() if kind == "n" else dice.die())
        self.source, self.count = source, 1 if kind == "n" else dice.count
        self.size = len(source.weights)
        if self.count > 1:
            require("outcomes", self.count, "A roll of this pool")
            require("digits", self.count * Fraction(math.log10(source.total)), "This pool")
            self.size = math.comb(self.size + self.count - 1, self.count)
        self.total: int = source.total**self.count
        self.error = source.error * self.count

    def listed(self, ordered: bool = False) -> Mapping[Any, int]:
        """Every total or sorted roll; if `ordered`, in the order that the language visits them."""
        key = (self.kind, self.highest_first, ordered)
        if key not in self.dice.derived:
            require("states", self.size, EVERY_ROLL)
            self.dice.derived[key] = self._list(ordered)
        listed: Mapping[Any, int] = self.dice.derived[key]
        return listed

    def cases(self) -> list[Case]:
        """The same, as the values that a parameter holds."""
        return [(boxed(x), weight) for x, weight in self.listed().items()]

    def _list(self, ordered: bool) -> Mapping[Any, int]:
        if self.count == 1:
            faces = sorted(self.source.weights.items())
            return dict(faces) if self.kind == "n" else {(x,): weight for x, weight in faces}
        require("megabytes", self.size * (300 + 16 * self.count) >> 20, EVERY_ROLL)
        with limits(exact=True):  # So that `error` needs no part of its own.
            rolls = self.source.pool(self.count).rolls().weights
        if not self.highest_first:
            rolls = {roll[::-1]: weight for roll, weight in rolls.items()}
        return dict(sorted(rolls.items(), reverse=self.highest_first)) if ordered else rolls


def coerce(kinds: str, arguments: list[Operand]) -> bool:
    """Give each argument its parameter's kind, and say whether any are dice to expand."""
    spread = False
    for place, kind in enumerate(kinds):
        value = arguments[place]
        if kind == "?" or (kind == "n" and type(value) is int):
            continue
        if isinstance(value, DiceValue):
            spread = spread or kind != "d"
        elif kind == "n":
            arguments[place] = number_of(value)
        elif kind == "d":
            arguments[place] = DiceValue(dist_of(value))
        elif not isinstance(value, Sequence):
            arguments[place] = Seq((number_of(value),))
    return spread


def spreads_of(kinds: str, arguments: list[Operand], highest_first: bool) -> list[Spread]:
    """The arguments to expand; none at all if one of them has no faces."""
    spreads = []
    for place, (kind, dice) in enumerate(zip(kinds, arguments, strict=True)):
        if kind in "ns" and isinstance(dice, DiceValue):
            if dice.blank():
                return []
            spreads.append(Spread(place, kind, dice, highest_first))
    return spreads


class Mixture:
    """The results of the cases so far, by weight."""

    def __init__(self) -> None:
        self.numbers: defaultdict[int, int] = defaultdict(int)
        self.weights: dict[Hashable, int] = {}
        self.dice: dict[Hashable, DiceValue] = {}
        self.dropped = 0  # The weight of the cases that gave no result.

    def add(self, result: Operand | tuple[int, ...], weight: int) -> None:
        """Count one case; a sequence counts as its total."""
        if isinstance(result, Value):
            if isinstance(result, DiceValue):
                self.dice[result.key] = result
                self.weights[result.key] = self.weights.get(result.key, 0) + int(weight)
                return
            result = result.total()
        elif isinstance(result, tuple):
            result = sum(result)
        self.numbers[result] += weight

    def die(self, error: float) -> DiceValue:
        """One die for all the cases, without those that gave the empty die."""
        cases: list[tuple[object, int]] = [(+x, int(w)) for x, w in self.numbers.items()]
        # Results such as `N + [explode d6]` differ by a number, so one addition mixes them all.
        shifted: dict[Hashable, tuple[DiceValue, dict[int, int]]] = {}
        dropped = self.dropped
        for key, weight in self.weights.items():
            if self.dice[key].blank():
                dropped += weight
                continue
            base, offset = self.dice[key].unshifted()
            offsets = shifted.setdefault(base.key, (base, {}))[1]
            offsets[offset] = offsets.get(offset, 0) + weight
        for base, offsets in shifted.values():
            tick()
            total = base.sum()
            if offsets.keys() != {0}:
                total += _reduced(offsets) if len(offsets) > 1 else next(iter(offsets))
            cases.append((total, sum(offsets.values())))
        if not cases:
            return EMPTY
        if error and dropped:  # Rescaling what is left scales its error too.
            kept = sum(weight for _, weight in cases)
            error = round_up(Fraction(error) * (kept + dropped) / kept)
        mixed = Dist.mix(cases, error)
        if dropped and not mixed.error:
            mixed = _reduced(mixed.weights)
        return DiceValue(mixed)


def _reduced(weights: Mapping[int, int]) -> Dist[int]:
    if max(weights.values()).bit_length() > LONG_BITS:  # FLINT divides these far faster.
        long = {+x: fmpz(weight) for x, weight in weights.items()}
        factor = reduce(fmpz.gcd, long.values())
        return Dist({x: int(weight // factor) for x, weight in long.items()})
    unit = math.gcd(*weights.values())
    return Dist({+x: weight // unit for x, weight in weights.items()})
