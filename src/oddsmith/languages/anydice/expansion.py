"""Running a function's body for every way that its dice can fall, and mixing the results."""

import math
from collections.abc import Callable, Hashable, Iterator, Mapping
from fractions import Fraction
from itertools import product
from typing import Any, TypeAlias

from flint import fmpz

from oddsmith.budget import current, limits, progress, refuse, require, tick
from oddsmith.core import Dist
from oddsmith.languages.anydice.integers import LONG_BITS
from oddsmith.languages.anydice.lazy_rolls import Case, Roll, Survey, Total, Unanswered
from oddsmith.languages.anydice.values import (
    EMPTY,
    DiceValue,
    Operand,
    Seq,
    Sequence,
    Value,
    dist_of,
    in_full,
    number_of,
)
from oddsmith.numbers import round_up

Run: TypeAlias = Callable[[list[Operand]], Operand]

FEW_CASES = 300  # Up to this many, running every case is quicker than asking which differ.
_EVERY_ROLL = "Trying every roll of these dice"
_TASK = "Running a function on every roll"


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
        self.error = source.error * self.count

    def cases(self, ordered: bool = False) -> list[Case]:
        """Every total or sorted roll; if `ordered`, in the order that the language visits them."""
        key = (self.kind, self.highest_first, ordered)
        if key not in self.dice.derived:
            require("states", self.size, _EVERY_ROLL)
            self.dice.derived[key] = self._list(ordered)
        cases: list[Case] = self.dice.derived[key]
        return cases

    def _list(self, ordered: bool) -> list[Case]:
        if self.count == 1:
            faces = sorted(self.source.weights.items())
            return [(x if self.kind == "n" else Seq((x,)), weight) for x, weight in faces]
        require("megabytes", self.size * (300 + 16 * self.count) >> 20, _EVERY_ROLL)
        with limits(exact=True):  # So that `error` needs no part of its own.
            rolls = self.source.pool(self.count).rolls().weights
        if not self.highest_first:
            rolls = {roll[::-1]: weight for roll, weight in rolls.items()}
        if ordered:
            rolls = dict(sorted(rolls.items(), reverse=self.highest_first))
        return list(zip(map(Seq, rolls), rolls.values(), strict=True))

    def unread(self, cases: int) -> Case:
        """The one case in which nothing is known yet, in a call that has so many in all."""
        if self.kind == "n":
            return Total(list(self.source.weights.items()), {}), self.source.total
        if "survey" not in self.dice.derived:
            self.dice.derived["survey"] = Survey(self.source, self.count)
        survey = self.dice.derived["survey"]
        survey.allow(cases)
        return Roll(survey, self.highest_first, {}), survey.total


def coerce(kinds: str, arguments: list[Operand]) -> bool:
    """Give each argument its parameter's kind, and say whether any are dice to expand."""
    spread, place = False, -1
    for kind in kinds:
        place += 1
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
        self.numbers: dict[int, int] = {}
        self.weights: dict[Hashable, int] = {}
        self.dice: dict[Hashable, DiceValue] = {}

    def add(self, result: Operand, weight: int) -> None:
        """Count one case; a sequence counts as its total."""
        if isinstance(result, Value):
            if isinstance(result, DiceValue):
                self.dice[result.key] = result
                self.weights[result.key] = self.weights.get(result.key, 0) + int(weight)
                return
            result = result.total()
        self.numbers[result] = self.numbers.get(result, 0) + weight

    def die(self, error: float) -> DiceValue:
        """One die for all the cases, without those that gave the empty die."""
        cases: list[tuple[object, int]] = [(+x, int(w)) for x, w in self.numbers.items()]
        # Results such as `N + [explode d6]` differ by a number, so one addition mixes them all.
        shifted: dict[Hashable, tuple[DiceValue, dict[int, int]]] = {}
        dropped = 0
        for key, weight in self.weights.items():
            if self.dice[key].blank():
                dropped += weight
                continue
            base, offset = self.dice[key].unshifted()
            offsets = shifted.setdefault(base.key, (base, {}))[1]
            offsets[offset] = offsets.get(offset, 0) + weight
        for base, offsets in shifted.values():
            tick()
            total = base.sum() if offsets.keys() == {0} else base.sum() + _reduced(offsets)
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
    unit = math.gcd(*weights.values())
    return Dist({+x: weight // unit for x, weight in weights.items()})


def expand_all(
    run: Run, arguments: list[Operand], spreads: list[Spread], ordered: bool
) -> DiceValue:
    """The plain expansion: one run for each combination, the first argument varying fastest."""
    size = math.prod([spread.size for spread in spreads])
    if size > FEW_CASES:
        require("states", size, _EVERY_ROLL)
    first, *others = spreads
    place, cases = first.place, first.cases(ordered)
    arguments, mixture, done = list(arguments), Mixture(), 0
    others.reverse()
    numbers = mixture.numbers
    # A function fed its own result has very long weights, which FLINT multiplies far faster.
    one: Any = fmpz(1) if others and first.source.total.bit_length() > LONG_BITS else 1
    cases = cases if type(one) is int else [(value, one * weight) for value, weight in cases]
    for combination in product(*[spread.cases(ordered) for spread in others]):
        outer = one
        for spread, (value, weight) in zip(others, combination, strict=True):
            arguments[spread.place] = value
            outer *= weight
        for arguments[place], weight in cases:
            result = run(arguments)
            if isinstance(result, int):
                numbers[result] = numbers.get(result, 0) + outer * weight
            else:
                mixture.add(result, outer * weight)
            done += 1
            if not done & 255:
                progress(_TASK, done, size)
    return mixture.die(sum([spread.error for spread in spreads]))


def expand_as_needed(run: Run, arguments: list[Operand], spreads: list[Spread]) -> DiceValue:
    """The same die, for a body that carries nothing over, from the cases that it can tell apart."""
    unread = [s for s in spreads if s.size > 2 and (s.kind == "n" or s.count > 1)]
    if len(spreads) == 1 and spreads[0].kind == "n":
        unread = []
    while unread and math.prod([spread.size for spread in spreads]) > FEW_CASES:
        found = _explore(run, arguments, spreads, unread)
        if isinstance(found, DiceValue):
            return found
        unread = found
    return expand_all(run, arguments, spreads, ordered=False)


def _explore(
    run: Run, arguments: list[Operand], spreads: list[Spread], unread: list[Spread]
) -> DiceValue | list[Spread]:
    """The die, or else the fewer arguments that are still worth leaving unread."""
    arguments, weights = list(arguments), [1] * len(arguments)
    size = math.prod([spread.size for spread in spreads])
    for spread in unread:
        arguments[spread.place], weights[spread.place] = spread.unread(size)
    whole = [spread for spread in spreads if spread not in unread]
    require("states", math.prod([spread.size for spread in whole]), _EVERY_ROLL)
    # Each level of the search tries the cases of one argument, and then puts back what it found.
    levels: list[tuple[int, Iterator[Case], Case, int, float]] = []

    def branch(place: int, cases: list[Case], share: float) -> None:
        others = math.prod(weights[:place] + weights[place + 1 :])
        before = arguments[place], weights[place]
        levels.append((place, iter(cases), before, others, share / len(cases)))

    branch(0, [(arguments[0], weights[0])], 1.0)
    mixture, runs, searched = Mixture(), 0, 0.0
    numbers = mixture.numbers
    while levels:
        place, cases, before, others, share = levels[-1]
        listing = len(levels) <= len(whole)
        for arguments[place], weights[place] in cases:
            if listing:
                branch(whole[len(levels) - 1].place, whole[len(levels) - 1].cases(), share)
                break
            runs += 1
            if not runs & 127:
                _pace(runs, searched)
                # Questions are cheap beside a product of pools, but not if they part most cases.
                if (
                    len(spreads) > 1
                    and 8 * runs < size <= current().states
                    and runs > size * searched / 1.5
                ):
                    return []
            try:
                result = run(arguments)
                if isinstance(result, int):
                    numbers[result] = numbers.get(result, 0) + others * weights[place]
                else:
                    mixture.add(result, others * weights[place])
                searched += share
            except Unanswered as asked:
                roll, question = asked.args
                asked_of = [spread for spread in unread if arguments[spread.place] is roll]
                if not asked_of:  # The roll belongs to a call further out.
                    raise
                split = roll.split(question)
                if split is None:
                    return [spread for spread in unread if spread not in asked_of]
                branch(asked_of[0].place, split, share)
                break
        else:
            arguments[place], weights[place] = before
            levels.pop()
    return mixture.die(sum([spread.error for spread in spreads]))


def _pace(runs: int, searched: float) -> None:
    progress(_TASK, runs)
    most = current().states
    if runs > most or (runs > most / 30 and runs > 30 * most * searched):
        refuse("states", "This function tells too many rolls of its dice apart")
