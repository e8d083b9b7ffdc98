"""Running a function's body for every way that its dice can fall, and mixing the results."""

import math
from collections.abc import Callable, Iterator, Mapping
from itertools import islice, product, repeat, starmap
from typing import Any, NamedTuple, TypeAlias

from flint import fmpz

from oddsmith.budget import current, progress, refuse, require
from oddsmith.languages.anydice.dice import DiceValue
from oddsmith.languages.anydice.integers import LONG_BITS
from oddsmith.languages.anydice.lazy_rolls import Roll, Survey, Total, Unanswered
from oddsmith.languages.anydice.spreads import EVERY_ROLL, TASK, Case, Mixture, Spread
from oddsmith.languages.anydice.values import Operand, Rule, bare, boxed

Run: TypeAlias = Callable[[list[Operand]], Operand]

FEW_CASES = 600  # Up to this many, running every case is quicker than asking which differ.
CASES_PER_ANSWER = 25  # An answer about an unread pool costs as much as this many whole cases.
_CASES_PER_RUN = 12  # And a run on unread dice as much as this many.
_BATCH = 64  # Runs between looks at the clock.


def cases_in(spreads: list[Spread]) -> int:
    """How many ways all of these dice can fall."""
    return math.prod([spread.size for spread in spreads])


def on_bare(run: Run) -> Rule:
    """A run that takes its arguments as compiled code does: apart, and sequences as tuples."""
    return lambda *case: run([*map(boxed, case)])


def expand_all(
    run: Rule, arguments: list[Operand], spreads: list[Spread], ordered: bool
) -> DiceValue:
    """The plain expansion: `run(*case)` for each combination, with sequences as bare tuples.

    If `ordered`, the first argument varies fastest.
    """
    size = cases_in(spreads)
    if size > FEW_CASES:
        require("states", size, EVERY_ROLL)
    columns: list[Mapping[Any, int] | list[Any]]
    columns = [[x] for x in bare(arguments)]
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
            progress(TASK, done, size)
        for result, weight in zip(islice(results, _BATCH), weights):  # noqa: B905
            if isinstance(result, int):
                numbers[result] += weight
            else:
                mixture.add(result, weight)
    return mixture.die(sum([spread.error for spread in spreads]))


def _products(shares: list[list[Any]]) -> Iterator[int]:
    """The weight of each combination, the last list varying fastest."""
    if len(shares) == 1:
        return iter(shares[0])
    if all(min(weights) == max(weights) for weights in shares):
        return repeat(math.prod([weights[0] for weights in shares]))
    *others, last = shares
    if last[0].bit_length() > LONG_BITS:  # FLINT multiplies very long weights far faster.
        last = [*map(fmpz, last)]
    return (outer * weight for outer in map(math.prod, product(*others)) for weight in last)


def expand_as_needed(run: Run, arguments: list[Operand], spreads: list[Spread]) -> DiceValue:
    """The same die for a rule of its arguments alone, by `explore` if that is quicker."""
    found = explore(run, arguments, spreads, cases_in(spreads))
    if found is not None:
        return found
    return expand_all(on_bare(run), arguments, spreads, ordered=False)


def explore(
    run: Run, arguments: list[Operand], spreads: list[Spread], effort: int
) -> DiceValue | None:
    """The die from the cases that a body can tell apart, if it carries nothing over.

    None, if that would cost more than running `effort` whole cases.
    """
    size = cases_in(spreads)
    if size <= FEW_CASES or (len(spreads) == 1 and spreads[0].kind == "n"):
        return None
    unread = [s for s in spreads if s.size > 2 and (s.kind == "n" or s.count > 1)]
    while unread:
        found = _explore(run, arguments, spreads, unread, effort)
        if isinstance(found, DiceValue):
            return found
        unread = found if effort == size else []
    return None


def _unread(spread: Spread, effort: int) -> Case:
    """The one case in which nothing is known yet."""
    if spread.kind == "n":
        return Total(list(spread.source.weights.items()), {}), spread.total
    if "survey" not in spread.dice.derived:
        spread.dice.derived["survey"] = Survey(spread.source, spread.count)
    survey = spread.dice.derived["survey"]
    survey.allowance = min(effort, 5 * current().states) / CASES_PER_ANSWER
    return Roll(survey, spread.highest_first, {}), spread.total


class _Level(NamedTuple):
    place: int  # Of the argument.
    cases: Iterator[Case]  # Those not tried yet.
    before: Case
    others: int  # The weights of the other arguments, multiplied.
    share: float  # How much of the whole search each case stands for.


def _explore(
    run: Run, arguments: list[Operand], spreads: list[Spread], unread: list[Spread], effort: int
) -> DiceValue | list[Spread]:
    """The die, or else the fewer arguments that are still worth leaving unread."""
    arguments, weights = list(arguments), [1] * len(arguments)
    last_hope = effort > current().states  # Running every case would be refused.
    for spread in unread:
        arguments[spread.place], weights[spread.place] = _unread(spread, effort)
    known = [spread for spread in spreads if spread not in unread]
    require("states", cases_in(known), EVERY_ROLL)
    whole = [(spread.place, spread.cases()) for spread in known]
    # Each level of the search tries the cases of one argument, and then puts back what it found.
    levels: list[_Level] = []

    def branch(place: int, cases: list[Case], share: float) -> None:
        others = math.prod(weights[:place] + weights[place + 1 :])
        before = arguments[place], weights[place]
        levels.append(_Level(place, iter(cases), before, others, share / len(cases)))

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
            if not runs & 31:
                _pace(runs, searched)
                # Give up early if the share searched so far foretells too many runs.
                if not last_hope and _CASES_PER_RUN * runs > effort * min(1, searched + 0.25):
                    return []
            try:
                result = run(arguments)
                if isinstance(result, int):
                    numbers[result] += others * weights[place]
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
    progress(TASK, runs)
    most = current().states
    if runs > most or (runs > most / 30 and runs > 30 * most * searched):
        refuse("states", "This function tells too many rolls of its dice apart")
