"""The questions that can be asked of a fight, each passed to the sweep that suits it."""

from collections.abc import Callable, Sized
from fractions import Fraction
from itertools import product
from math import inf, lcm
from typing import TYPE_CHECKING, Any

from oddsmith.budget import current, metered, require, tick
from oddsmith.core import Dist, as_dist
from oddsmith.errors import Misuse, Unknown
from oddsmith.numbers import as_count, as_figure
from oddsmith.solver.attrition.forward import Fight, follow
from oddsmith.solver.attrition.rules import (
    FightRules,
    Pair,
    RoundSummary,
    checked_losses,
    heaviest,
)
from oddsmith.solver.rules import Choice

if TYPE_CHECKING:
    from oddsmith.solver.attrition.backward import Plan


class Attrition:
    """Two sides fight in rounds, and `losses(first, second)` is a `Dist` of what each loses.

    Only the units at the `fronts` affect a round, so `losses` is never asked about more. The fight
    stops when a side is down to its `floors`, or after so many `rounds`. The first side wins if it
    has units left and the second is down to its floor. A round may also be, or roll, a `Choice`
    between losses: player 0 then plays for that win, and player 1 against it.

    `losses` is called when a question first needs each pair of sizes, and its answer is kept. So
    it must not read a variable that changes later; bind that with `functools.partial`.

    >>> duel = Attrition(lambda first, second: Dist([(1, 0), (0, 1)]))
    >>> duel.chance(2, 1), duel.fight(2, 1).rounds
    (Fraction(3, 4), Fraction(3, 2))
    """

    def __init__(
        self,
        losses: Callable[[int, int], Any],
        fronts: Pair = (1, 1),
        *,
        floors: Pair = (0, 0),
        rounds: int | None = None,
    ) -> None:
        for name, pair in ("fronts", fronts), ("floors", floors):
            if not isinstance(pair, Sized) or len(pair) != 2:
                raise Misuse(f"{name} takes a number for each side, as in (3, 2), not {pair!r}.")
        low = [as_count(floor, "The number of units at which a side stops") for floor in floors]
        wide = [as_count(front, "The number of units at a front", least=1) for front in fronts]
        limit = None if rounds is None else as_count(rounds, "The number of rounds", least=1)
        self._losses, self._fronts = losses, (wide[0], wide[1])
        self._results: dict[Pair, Dist[Any]] = {}
        # A side's last round is fought with one unit more than its floor.
        fronts = max(wide[0], low[0] + 1), max(wide[1], low[1] + 1)
        self._rules = FightRules(fronts, (low[0], low[1]), limit)
        self._plans: dict[bool, Plan] = {}

    def _rounds(self, first: int, second: int) -> dict[Pair, Dist[Any]]:
        """Every kind of round in a fight of up to these sizes."""
        (first, second), floors = self._rules.engaged(first, second), self._rules.floors
        require("states", max(0, first - floors[0]) * max(0, second - floors[1]), "This fight")
        results = {}
        for units in product(range(floors[0] + 1, first + 1), range(floors[1] + 1, second + 1)):
            tick()
            engaged = min(units[0], self._fronts[0]), min(units[1], self._fronts[1])
            if engaged not in self._results:
                self._results.setdefault(engaged, as_dist(self._losses(*engaged)))
            results[units] = self._results[engaged]
        return results

    @metered
    def fight(self, first: int | Dist[int], second: int | Dist[int]) -> Fight:
        """The `survivors` and mean `rounds` of one fight; either side's size may be a `Dist`.

        >>> Attrition(lambda *_: Dist([(1, 0), (0, 1)])).fight(2, 1).survivors
        Dist({(0, 1): 1, (1, 0): 1, (2, 0): 2})
        """
        sides = as_dist(first), as_dist(second)
        start = sides[0].combine(sides[1], _sizes)
        fewest, most = zip(*map(_size_range, sides), strict=True)
        results = self._rounds(*most)
        plan = self.plan(*most) if _has_choices(results) else None
        every = plan.every if plan else self._summary(results)
        return follow(self._rules, start, (fewest, most), results, every, plan)

    def _summary(self, results: dict[Pair, Dist[Any]]) -> RoundSummary:
        kinds = list(map(checked_losses, results.values()))
        idle = [kind.weights.get((0, 0), 0) for kind in kinds]
        skipped = [0] * len(idle) if self._rules.rounds else idle
        totals = (kind.total - weight for kind, weight in zip(kinds, skipped, strict=True))
        return RoundSummary(lcm(*filter(None, totals)), any(idle), heaviest(kinds))

    @metered
    def chance(self, first: int, second: int) -> Fraction:
        """The chance that the first side wins one fight.

        >>> Attrition(lambda *_: Dist([(1, 0), (0, 1)]), rounds=1).chance(2, 1)
        Fraction(1, 2)
        """
        first, second = _sizes(first, second)
        if _has_choices(results := self._rounds(first, second)):
            return self.plan(first, second).chance(first, second)
        survivors, floor = self.fight(first, second).survivors, self._rules.floors[1]
        if (sure := self._rules.foregone((first, second), self._summary(results))) is not None:
            return as_figure(int(sure), 1)
        won = sum(
            weight for left, weight in survivors.weights.items() if left[0] > 0 and left[1] <= floor
        )
        return as_figure(won, survivors.total, survivors.error)

    @metered
    def plan(self, first: int, second: int) -> "Plan":
        """The `chance` and best `moves` in every fight up to these sizes, from one pass.

        >>> Attrition(lambda *_: Dist([(1, 0), (0, 1)])).plan(3, 3).chance(1, 2)
        Fraction(1, 4)
        """
        from oddsmith.solver.attrition.backward import Plan

        size, plan = _sizes(first, second), self._plans.get(current().exact)
        if plan is None or size[0] > plan.size[0] or size[1] > plan.size[1]:
            plan = self._plans[current().exact] = Plan(self._rules, self._rounds(*size), size)
        return plan


def _has_choices(results: dict[Pair, Dist[Any]]) -> bool:
    return any(isinstance(case, Choice) for result in results.values() for case in result.weights)


def _sizes(first: int, second: int) -> Pair:
    return as_count(first, "A side's units"), as_count(second, "A side's units")


def _size_range(size: Dist[int]) -> Pair:
    """Bounds on a side's units, including those of outcomes that are not listed."""
    ends = [*size.weights, *(size.unlisted or ())]
    if max(ends) == inf:
        raise Unknown("A side's size needs a ceiling. Give it one, as in roll.clip(high=100).")
    return int(max(0, min(ends))), int(max(ends))
