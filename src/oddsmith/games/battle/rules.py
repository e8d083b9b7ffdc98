"""A battle: opening fire, then rounds in which both sides fire at once."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import cache, partial
from math import prod
from typing import Any, NamedTuple

from oddsmith import budget
from oddsmith.core import Dist, as_dist
from oddsmith.games.battle.armies import Army, Health, hits_of
from oddsmith.solver import Choice, End, Firefight, Solution, solve

ATTACKER, DEFENDER = 0, 1
# Up to this many pairs of sizes, a battle is solved in fractions.
_SMALL = 150


class Ends(NamedTuple):
    """The chance of each possible pair of final healths, and a bound on the error of any event."""

    chances: Mapping[tuple[Health, Health], Fraction | float]
    error: float


class Battle(NamedTuple):
    """Two armies. An attacker who may retreat plays for profit, and any other plays to win."""

    attacker: Army
    defender: Army
    may_retreat: bool = False

    @property
    def armies(self) -> tuple[Army, Army]:
        """The two armies, by side."""
        return self.attacker, self.defender

    def score(self, end: tuple[Health, Health]) -> int:
        """What the attacker wants the most of, and the defender the least."""
        if self.may_retreat:
            return self.defender.lost(end[1]) - self.attacker.lost(end[0])
        return any(end[0]) and not any(end[1])

    def in_listed_order(self) -> Ends:
        """How the battle ends when both sides lose their units in the order listed."""
        pairs = sum(self.attacker.fresh) * sum(self.defender.fresh)
        if pairs <= _SMALL or budget.current().exact:
            return ends_of(self.solved())
        return self.swept()

    def solved(self, pickers: tuple[int, ...] = ()) -> Solution:
        """The battle as a game, in which the sides in `pickers` pick their losses.

        A state is a step, then each side's health and the hits that it has yet to take. The step
        counts the volleys of opening fire so far, and is then "after" a round or "fighting" one.
        """
        attacker, defender = armies = self.armies
        sizes = [sum(army.fresh) for army in armies]
        healths = [
            prod(n + 1 for n in army.fresh) if side in pickers else sizes[side]
            for side, army in enumerate(armies)
        ]
        rolls = prod(healths) * prod(sizes) / 4
        budget.require("seconds", rolls / 50_000, "Solving this battle move by move")
        budget.require("megabytes", rolls / 1_500, "Solving this battle move by move")
        opening = [
            (side, hits, targets)
            for side in (DEFENDER, ATTACKER)
            for hits, targets in armies[1 - side].opening_fire(armies[side])
        ]
        roll = cache(lambda side, health: hits_of(armies[side].fire(health)))
        losses = cache(lambda side, *blow: list(armies[side].losses(*blow)))

        def struck(side: int, health: Health, hits: int, targets: tuple[str, ...] = ()) -> Any:
            """A side's part of the state after hits, which wait if it picks its losses."""
            if side in pickers:
                return health, min(hits, sum(health))
            return armies[side].after(health, hits, targets), 0

        @cache
        def under_fire(side: int, health: Health, enemy: Health) -> Dist[Any]:
            return roll(1 - side, enemy).map(lambda hits: struck(side, health, hits))

        def changed(state: Any, side: int, new: Any) -> Any:
            return (state[0], state[1], new) if side == DEFENDER else (state[0], new, state[2])

        def rule(state: Any) -> Any:
            step, *sides = state
            for side in (DEFENDER, ATTACKER):
                health, hits = sides[side]
                if hits:
                    targets = () if step == "after" else opening[step - 1][2]
                    ways = losses(side, health, hits, targets)
                    return Choice({way: changed(state, side, (way, 0)) for way in ways}, side)
            if step in range(len(opening)):
                side, shots, targets = opening[step]
                results = shots.map(lambda hits: struck(side, sides[side][0], hits, targets))
                return results.map(lambda new: changed((step + 1, *sides), side, new))
            (mine, _), (yours, _) = sides
            end = End((mine, yours), score=self.score((mine, yours)))
            if not (any(mine) and any(yours) and (attacker.fire(mine) or defender.fire(yours))):
                return end
            if step == "after" and self.may_retreat:
                return Choice({"fight": ("fighting", *sides), "retreat": end})
            taken, dealt = under_fire(ATTACKER, mine, yours), under_fire(DEFENDER, yours, mine)
            return taken.combine(dealt, lambda *both: ("after", *both))

        return solve(rule, (0, (attacker.fresh, 0), (defender.fresh, 0)))

    def swept(self) -> Ends:
        """The same as `in_listed_order`, in floats, which is far quicker for large armies."""
        attacker, defender = self.attacker, self.defender
        starts, others = (list(_opened(*pair).items()) for pair in (self.armies, self.armies[::-1]))
        pairs = (sum(attacker.fresh) + 1) * (sum(defender.fresh) + 1)
        work = len(starts) * len(others) * (pairs / 2e6 + pairs**2 / 1e10 + 1e-3)
        budget.require("seconds", work, "Fighting on from each result of the opening fire")
        lines = [attacker.line(start) for start, _ in starts]
        fire = _along(lines, attacker.fire)
        whole_cost = attacker.lost((0,) * len(attacker.groups))
        kept = _along(lines, lambda health: whole_cost - attacker.lost(health))
        chances: dict[tuple[Health, Health], float] = defaultdict(float)
        error = 0.0
        for start, share in others:
            # A side that the opening fire destroys fights no round, and so does no harm.
            theirs = defender.line(start)
            worth = (kept, [defender.lost(each) for each in theirs]) if self.may_retreat else None
            fight = Firefight(fire, [defender.fire(each) for each in theirs], worth)
            for line, (first, chance), ends in zip(lines, starts, fight.ends, strict=True):
                weight = float(share * chance)
                fought = ends if any(first) and any(start) else {(-1, -1): 1.0}
                for (mine, yours), each in fought.items():
                    chances[line[mine], theirs[yours]] += weight * each
            error = max(error, fight.error)
        return Ends(chances, error + (len(starts) * len(others) + 2) * 2.0**-52)


def ends_of(game: Solution) -> Ends:
    """How a solved battle ends."""
    return Ends(dict(game.outcomes.items()), game.outcomes.error)


def _along(lines: list[list[Health]], measure: Callable[[Health], Any]) -> list[list[Any]]:
    return [[measure(health) for health in line] for line in lines]


def _opened(army: Army, enemy: Army) -> Dist[Health]:
    """An army's health after the enemy's opening fire, with losses in the listed order."""
    health = as_dist(army.fresh)
    for hits, targets in enemy.opening_fire(army):
        seconds = len(health.outcomes()) * len(hits.outcomes()) / 5_000
        budget.require("seconds", seconds, "Fighting on from each result of the opening fire")
        health = health.combine(hits, partial(army.after, targets=targets))
    return health
