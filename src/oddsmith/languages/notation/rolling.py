"""What each modifier does to a tray of dice."""

import math
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import cache, partial
from typing import Any, NamedTuple

from oddsmith.budget import require, tick
from oddsmith.core import Dist, as_dist
from oddsmith.errors import OddsError
from oddsmith.languages.notation.extent import Extent, extent_of
from oddsmith.languages.notation.modifiers import SCORING, Modifier, Test
from oddsmith.languages.notation.tray import Tray


class Rolling(NamedTuple):
    """A roll part of the way through its modifiers. `fresh` is the die that a new roll uses."""

    trays: Dist[Tray]
    fresh: Dist[Any] | None
    extent: Extent

    @staticmethod
    def start(groups: Sequence[tuple[Dist[Any], int]], fresh: Dist[Any] | None) -> "Rolling":
        """Groups of dice that no modifier has touched."""
        tray = Tray.of(groups)
        require("outcomes", tray.size, "This many dice")
        return Rolling(as_dist(tray), fresh, extent_of(groups))

    def beside(self, other: "Rolling") -> "Rolling":
        """The kept dice of two rolls in one tray."""
        ours, theirs = self.trays.map(Tray.settled), other.trays.map(Tray.settled)
        trays = ours.combine(theirs, lambda a, b: a.plus(*b.groups))
        return Rolling(trays, None, self.extent.beside(other.extent))

    def modified(self, modifiers: Sequence[Modifier]) -> "Rolling":
        """The roll after each modifier that changes its dice."""
        rolling, scored = self, False
        for modifier in modifiers:
            if modifier.action in SCORING:
                scored = True
            elif scored and modifier.action not in ("keep", "drop"):
                raise OddsError("Dice cannot change once they are counted. Put the count last.")
            else:
                rolling = _ACTIONS[modifier.action](rolling, resolved(modifier, rolling.fresh))
        return rolling

    def total(self, modifiers: Sequence[Modifier]) -> Dist[Any]:
        """The result, once the modifiers are applied and the dice are summed or counted."""
        scores = any(modifier.action in SCORING for modifier in modifiers)
        if modifiers and not scores and _at_both_ends(last := modifiers[-1]):
            before = self.modified(modifiers[:-1])
            keep = last.action == "keep"
            sums: Dist[Any] = before.each_tray(lambda x: x.sum_by_ends(last.tests, keep)).trays
            return sums if sums.complete else before.extent.kept(last).bounding(sums)
        rolling = self.modified(modifiers)
        scoring = [resolved(x, self.fresh) for x in modifiers if x.action in SCORING]
        score = partial(_score, scoring)

        def result(tray: Tray) -> Dist[Any]:
            tick()
            if scoring and scoring[-1].action == "sets":
                size, counts = scoring[-1].cap or 0, passing(scoring[-1])
                return tray.roll().fold(lambda n, x, k: n + (k >= max(size, 1) and counts(x)), 0)
            return tray.roll().sum(score if scoring else None)

        total = rolling.trays.map(result)
        if total.complete:
            return total
        extent = rolling.extent.scored(scoring, score) if scoring else rolling.extent
        return extent.bounding(total)

    def bounded_by(self, extent: Extent) -> "Rolling":
        """The same trays, with new bounds."""
        return self._replace(extent=extent)

    def each_tray(self, rule: Callable[[Tray], Any]) -> "Rolling":
        """The roll after a rule for each settled tray."""

        def ticking(tray: Tray) -> Any:
            tick()
            return rule(tray)

        return self._replace(trays=self.trays.map(Tray.settled).map(ticking))

    def each_die(self, rule: Callable[[Dist[Any]], Dist[Any]]) -> "Rolling":
        """The roll after a rule for each kind of die."""
        changed = cache(rule)
        return self.each_tray(lambda tray: Tray.of((changed(die), n) for die, n in tray.groups))

    def each_split(self, modifier: Modifier, rule: Callable[[Tray, Tray], Any]) -> "Rolling":
        """The roll after `rule(the dice that the modifier picks, the others)`."""
        return self.each_tray(lambda tray: tray.split(modifier.tests).map(lambda two: rule(*two)))

    @property
    def die(self) -> Dist[Any]:
        """`fresh`, for a modifier that rolls new dice."""
        assert self.fresh is not None  # The reader lets no group roll new dice.
        return self.fresh


def _at_both_ends(modifier: Modifier) -> bool:
    ends = {test.relation for test in modifier.tests}
    return modifier.action in ("keep", "drop") and ends == {"highest", "lowest"}


def resolved(modifier: Modifier, die: Dist[Any] | None) -> Modifier:
    """The modifier, with numbers for the die's highest and lowest face."""

    def plain(test: Test) -> Test:
        if test.relation not in ("top", "bottom"):
            return test
        if die is None:
            raise OddsError("A group has no highest face. Give a number, as in cs>10.")
        return Test("=", die.outcomes()[-1 if test.relation == "top" else 0])

    return modifier._replace(tests=tuple(map(plain, modifier.tests)))


def passing(modifier: Modifier) -> Callable[[Any], bool]:
    """Whether a modifier acts on a face."""
    if any(test.by_rank for test in modifier.tests):
        raise OddsError(
            "The highest or lowest dice can be rerolled or exploded once only: use ro or ra."
        )
    return lambda face: not modifier.tests or any(test.holds(face) for test in modifier.tests)


def _score(scoring: Sequence[Modifier], face: Any) -> Any:
    """What one face adds. A bare `df` or `sf` acts on the failures of the count before it."""
    score, success, failure = face, False, False
    for modifier in scoring:
        passes = passing(modifier)(face) if modifier.tests else failure
        if modifier.action == "count":
            score, success, failure = int(passes), passes, passes == modifier.failures
        elif passes and modifier.action == "subtract":
            score = -face
        elif passes and modifier.action == "fail":
            score = modifier.score_if_both if success else -1
    return score


def _bound(rolling: Rolling, modifier: Modifier) -> Rolling:
    if modifier.as_rolled:
        raise OddsError(
            "In Foundry, modifiers after min or max see the face as rolled, which is not worked "
            "out here together with a keep, a drop or a cap. Put min and max last."
        )
    limit = modifier.tests[0].value
    low, high = (limit, None) if modifier.action == "raise" else (None, limit)
    extent = rolling.extent.clipped(limit, max if modifier.action == "raise" else min)
    return rolling.each_die(lambda die: die.clip(low, high)).bounded_by(extent)


def _keep(rolling: Rolling, modifier: Modifier) -> Rolling:
    keep = modifier.action == "keep"
    rolling = rolling.bounded_by(rolling.extent.kept(modifier))
    if {test.relation for test in modifier.tests} in ({"highest"}, {"lowest"}):
        trays = rolling.trays.map(lambda tray: tray.by_rank(modifier.tests, keep, modifier.lasting))
        return rolling._replace(trays=trays)
    return rolling.each_split(modifier, lambda picked, others: picked if keep else others)


def _reroll(rolling: Rolling, modifier: Modifier) -> Rolling:
    fresh, before = rolling.die, rolling.extent
    rolling = rolling.bounded_by(before.showing(fresh.weights))
    if modifier.cap is not None:
        return _capped(rolling, modifier)
    if modifier.once and not modifier.is_per_die:
        return rolling.each_split(modifier, lambda old, kept: kept.plus((fresh, old.size)))
    again = passing(modifier)
    new = fresh if modifier.once else fresh.reroll(again, times=None)

    def rerolled(die: Dist[Any]) -> Dist[Any]:
        return die.map(lambda face: new if again(face) else face)

    rolling = rolling.each_die(rerolled).bounded_by(before.changed(rerolled, new.weights))
    if modifier.lasting:
        rolling = rolling._replace(fresh=rerolled(fresh))
    return rolling


def _compound(rolling: Rolling, modifier: Modifier) -> Rolling:
    again, less = passing(modifier), int(modifier.penetrate)
    more = (rolling.die - less).explode(lambda face: again(face + less))

    def compounded(die: Dist[Any]) -> Dist[Any]:
        return die.map(again).map(
            lambda burst: die.given(again) + more if burst else die.given(lambda x: not again(x))
        )

    return rolling.each_die(compounded).bounded_by(rolling.extent.compounded(more))


def _explode(rolling: Rolling, modifier: Modifier) -> Rolling:
    fresh, less = rolling.die, int(modifier.penetrate)
    extra = fresh - less
    extent = rolling.extent.showing([*fresh.weights, *extra.weights])
    if (cap := modifier.cap) is not None:
        extent = extent._replace(most=extent.most + cap, number=extent.number + cap)
        return _capped(rolling.bounded_by(extent), modifier)
    again = passing(modifier)
    bursts = fresh.map(lambda face: int(again(face)))
    if modifier.once or 1 not in bursts:
        rolling = rolling.bounded_by(extent.multiplied(as_dist(2)))
        return rolling.each_split(modifier, lambda a, b: b.plus(*a.groups, (extra, a.size)))
    # Each exploding die starts a run of extra dice that explode, ended by one that does not.
    run = bursts.explode(1)
    burst = extra.given(lambda face: again(face + less))
    stop = extra.given(lambda face: not again(face + less))
    runs = cache(lambda count: count @ run)

    def grown(exploding: Tray, others: Tray) -> Dist[Tray]:
        tick()
        base = others.plus(*exploding.groups, (stop, exploding.size))
        lengths: Dist[int] = runs(exploding.size)
        return lengths.map(lambda count: base.plus((burst, count)))

    exploded, extent = rolling.each_split(modifier, grown), extent.multiplied(run + 2)
    if rolling.trays.complete and rolling.extent.listed and not exploded.trays.complete:
        extent = extent._replace(endless=frozenset(burst.weights))  # Only a run can have been cut.
    return exploded.bounded_by(extent)


def _capped(rolling: Rolling, modifier: Modifier) -> Rolling:
    """One new roll at a time, for the waiting dice in turn, until the cap is reached."""
    fresh, replaces = rolling.die, modifier.action == "reroll"
    new = Tray.of([(fresh, 1)])
    # A new die, as two trays: it is in the first if it must wait its own turn.
    results = as_dist((Tray(), new)) if modifier.once else new.split(modifier.tests)

    def step(state: tuple[Tray, Tray, Tray]) -> Any:
        first, later, done = state  # Dice of the first roll wait ahead of new ones.
        if not (queue := first if first.groups else later).groups:
            return state
        if replaces and len(queue.groups) > 1:
            raise OddsError("A capped reroll must come before other modifiers.")
        die, _ = next(iter(queue.groups))
        if first.groups:
            first = first.plus((die, -1))
        else:
            later = later.plus((die, -1))
        done = done if replaces else done.plus((die, 1))
        return results.map(lambda r: (first, later.plus(*r[0].groups), done.plus(*r[1].groups)))

    states: Dist[Any] = rolling.each_split(modifier, lambda due, done: (due, Tray(), done)).trays
    for _ in range(modifier.cap or 0):
        if not any(first.groups or later.groups for first, later, _ in states.weights):
            break
        states = states.map(step)
        tick()
    return rolling._replace(trays=states.map(lambda s: s[2].plus(*s[0].groups, *s[1].groups)))


def _unique(rolling: Rolling, modifier: Modifier) -> Rolling:
    fresh, counts = rolling.die, passing(modifier)

    def another(die: Dist[Any], seen: tuple[Any, ...]) -> Dist[tuple[Any, ...]]:
        """The sorted faces after one more die, which is rerolled if it repeats one of them."""

        def repeats(face: Any) -> bool:
            return face in seen and counts(face)

        tick()
        if not modifier.once and all(map(repeats, fresh.weights)):
            raise OddsError("There are more dice than faces, so the rolling would never end.")
        new = fresh if modifier.once else fresh.reroll(repeats, times=None)
        faces = die.map(lambda face: new if repeats(face) else face)
        return faces.map(lambda face: tuple(sorted((*seen, face))))

    def without_duplicates(tray: Tray) -> Any:
        if len(tray.groups) != 1:
            raise OddsError("Duplicates can be rerolled only among dice that have not exploded.")
        ((die, count),) = tray.groups
        fair = die == fresh and len(set(die.weights.values())) == 1
        if fair and not (modifier.once or modifier.tests) and count <= len(die.weights):
            return tray._replace(distinct=True)
        ways = math.comb(len(die.weights) + count - 1, min(count, len(die.weights) - 1, 64))
        require("seconds", Fraction(ways * len(die.weights), 10**5), "Rerolling these duplicates")
        rolls: Dist[Any] = as_dist(())
        for _ in range(count):
            rolls = rolls.map(lambda seen: another(die, seen))
        return rolls.map(Tray.showing)

    return rolling.each_tray(without_duplicates).bounded_by(rolling.extent.showing(fresh.weights))


_ACTIONS: dict[str, Callable[[Rolling, Modifier], Rolling]] = {
    "raise": _bound,
    "lower": _bound,
    "keep": _keep,
    "drop": _keep,
    "reroll": _reroll,
    "compound": _compound,
    "explode": _explode,
    "unique": _unique,
}
