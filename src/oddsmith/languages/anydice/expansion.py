"""Running a function's body for every way that its dice can fall, and mixing the results."""

import math
from collections.abc import Callable, Hashable, Iterator, Mapping
from fractions import Fraction
from itertools import islice, product, repeat, starmap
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
    boxed,
    Rule,
    dist_of,
    in_full,
    number_of,
)
from oddsmith.numbers import round_up

Run: TypeAlias = Callable[[list[Operand]], Operand]

FEW_CASES = 300  # Up to this many, running every case is quicker than asking which differ.
_BATCH = 512  # Runs between looks at the clock.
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

    def listed(self, ordered: bool = False) -> Mapping[Any, int]:
        """Every total or sorted roll; if `ordered`, in the order that the language visits them."""
        key = (self.kind, self.highest_first, ordered)
        if key not in self.dice.derived:
            require("states", self.size, _EVERY_ROLL)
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
        require("megabytes", self.size * (300 + 16 * self.count) >> 20, _EVERY_ROLL)
        with limits(exact=True):  # So that `error` needs no part of its own.
            rolls = self.source.pool(self.count).rolls().weights
        if not self.highest_first:
            rolls = {roll[::-1]: weight for roll, weight in rolls.items()}
        return dict(sorted(rolls.items(), reverse=self.highest_first)) if ordered else rolls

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
    run: Rule, arguments: list[Operand], spreads: list[Spread], ordered: bool
) -> DiceValue:
    """The plain expansion: `run(*case)` for each combination, with sequences as bare tuples.

    If `ordered`, the first argument varies fastest.
    """
    size = math.prod([spread.size for spread in spreads])
    if size > FEW_CASES:
        require("states", size, _EVERY_ROLL)
    columns: list[Mapping[Any, int] | list[Any]]
    columns = [[x.key if type(x) is Seq else x] for x in arguments]
    shares: list[list[Any]] = []
    for spread in spreads:
        listed = columns[spread.place] = spread.listed(ordered)
        shares.append([*listed.values()])
    cases: Iterator[tuple[Any, ...]] = product(*columns)
    if ordered:
        cases = (case[::-1] for case in product(*columns[::-1]))
        shares.reverse()
    results, weights, mixture = starmap(run, cases), _products(shares), Mixture()
    numbers = mixture.numbers
    for done in range(0, size, _BATCH):
        if done:
            progress(_TASK, done, size)
        for result, weight in zip(islice(results, _BATCH), weights):  # noqa: B905
            if isinstance(result, int):
                numbers[result] = numbers.get(result, 0) + weight
            else:
                mixture.add(result, weight)
    return mixture.die(sum([spread.error for spread in spreads]))


def _products(shares: list[list[Any]]) -> Iterator[int]:
    """The weight of each combination, the last list varying fastest."""
    if len(shares) == 1:
        return iter(shares[0])
    if all([min(weights) == max(weights) for weights in shares]):
        return repeat(math.prod([weights[0] for weights in shares]))
    *others, last = shares
    if last[0].bit_length() > LONG_BITS:  # FLINT multiplies very long weights far faster.
        last = [*map(fmpz, last)]
    return (outer * weight for outer in map(math.prod, product(*others)) for weight in last)


def expand_as_needed(
    run: Run,
    arguments: list[Operand],
    spreads: list[Spread],
    for_all: Callable[[int], Rule] | None = None,
) -> DiceValue:
    """The same die, for a body that carries nothing over, from the cases that it can tell apart.

    `for_all` gives a quicker `run` for `expand_all`, given the number of cases.
    """
    size = math.prod([spread.size for spread in spreads])
    unread = [s for s in spreads if s.size > 2 and (s.kind == "n" or s.count > 1)]
    if len(spreads) == 1 and spreads[0].kind == "n":
        unread = []
    while unread and size > FEW_CASES:
        found = _explore(run, arguments, spreads, unread)
        if isinstance(found, DiceValue):
            return found
        unread = found
    each = for_all(size) if for_all else lambda *case: run([*map(boxed, case)])
    return expand_all(each, arguments, spreads, ordered=False)


def _explore(
    run: Run, arguments: list[Operand], spreads: list[Spread], unread: list[Spread]
) -> DiceValue | list[Spread]:
    """The die, or else the fewer arguments that are still worth leaving unread."""
    arguments, weights = list(arguments), [1] * len(arguments)
    size = math.prod([spread.size for spread in spreads])
    for spread in unread:
        arguments[spread.place], weights[spread.place] = spread.unread(size)
    known = [spread for spread in spreads if spread not in unread]
    require("states", math.prod([spread.size for spread in known]), _EVERY_ROLL)
    whole = [(spread.place, spread.cases()) for spread in known]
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
                branch(*whole[len(levels) - 1], share)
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
