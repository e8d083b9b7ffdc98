"""Whole battles in Risk. Attackers are the armies that fight, without the one that stays home."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, cached_property
from statistics import NormalDist
from typing import Any

from oddsmith.budget import limits, metered, progress, require
from oddsmith.core import Dist, P, as_dist, least
from oddsmith.errors import OddsError
from oddsmith.games.risk.rules import Roll, Rules
from oddsmith.numbers import ChanceLike, as_chance, as_count, error_of
from oddsmith.report import percent
from oddsmith.solver import Attrition, Choice


@dataclass(frozen=True)
class Battle:
    """How a battle ends: the (attackers, defenders) left, and its mean number of rolls.

    >>> battle = War().battle(2, 1)
    >>> battle.win, battle.attackers_given_win.mean()
    (Fraction(1955, 2592), Fraction(691, 391))
    """

    survivors: Dist[tuple[int, int]]
    rounds: Fraction

    @cached_property
    def win(self) -> Fraction:
        """The chance that the attacker takes the territory."""
        return P(self.defenders.eq(0))

    @cached_property
    def attackers(self) -> Dist[int]:
        """The attackers left."""
        return self.survivors.marginal(0)

    @cached_property
    def defenders(self) -> Dist[int]:
        """The defenders left."""
        return self.survivors.marginal(1)

    @cached_property
    def moving_in(self) -> Dist[int]:
        """The attackers left if they take the territory, and otherwise 0."""
        if self.win in (0, 1):
            return self.attackers if self.win else as_dist(0)
        moving = self.survivors.map(lambda left: 0 if left[1] else left[0])
        return moving.within(0, self.attackers, whole=True)

    @cached_property
    def breaks_off(self) -> Fraction:
        """The chance that the battle stops with armies left on both sides."""
        rest = 1 - self.win - self.attackers[0]
        return P(self.survivors.map(all)) if error_of(rest) else rest

    @cached_property
    def attackers_given_win(self) -> Dist[int]:
        """The attackers left, if they take the territory."""
        return self.survivors.given(lambda left: left[1] == 0).marginal(0)

    @cached_property
    def defenders_given_hold(self) -> Dist[int]:
        """The defenders left, if they hold the territory."""
        return self.defenders.given(lambda left: left > 0)


class War:
    """Battles under one set of rules, in which the attacker always rolls the most dice allowed.

    The attacker breaks off with `stop_at` armies or fewer, or after so many `rounds`. A
    `best_defender` sees each attack, and then picks the number of dice that most often holds.

    >>> round(float(War().battle(10, 10).win), 4), War().needed(10, "50%")
    (0.5676, 10)
    >>> War().chance(1, 1), War().chances([1], [1]), War().march(2, [1, 1])[1][1]
    (Fraction(5, 12), [[Fraction(5, 12)]], Fraction(625, 2592))
    >>> War(best_defender=True).defense(10, 10)[6, 6]
    1
    """

    def __init__(
        self,
        rules: Rules = Rules(),  # noqa: B008 (Rules cannot change)
        *,
        stop_at: int = 0,
        rounds: int | None = None,
        best_defender: bool = False,
    ) -> None:
        self.rules, self.rounds, self.best_defender = rules, rounds, best_defender
        self.stop_at = as_count(stop_at, "The number of armies to stop at")
        self._attack_behind: dict[Choice, Roll] = {}  # The roll that each choice answers.
        self._attrition = Attrition(
            self._answered_roll if best_defender else rules.losses,
            fronts=(rules.attack.dice, rules.defense.dice),
            floors=(self.stop_at, 0),
            rounds=rounds,
        )

    def _answered_roll(self, attack_dice: int, most_dice: int) -> Dist[Any]:
        def answer(attack: Roll) -> Choice:
            moves = {n: self.rules.losses_after(attack, n) for n in range(most_dice, 0, -1)}
            self._attack_behind[choice := Choice(moves, player=1)] = attack
            return choice

        if most_dice == 1:
            return self.rules.losses(attack_dice, 1)
        return self.rules.attack.rolls(attack_dice, keep=most_dice).map(answer)

    def battle(self, attackers: int, defenders: int) -> Battle:
        """One battle, fought to its end."""
        return Battle(*self._attrition.fight(*_armies(attackers, defenders)))

    def chances(self, attackers: Sequence[int], defenders: Sequence[int]) -> list[list[Fraction]]:
        """The chance to win, in a row for each number of attackers, all from one pass."""
        plan = self._attrition.plan(*_armies(max(attackers), max(defenders)))
        _armies(min(attackers), min(defenders))  # Refuses too small an army.
        return [[plan.chance(ours, theirs) for theirs in defenders] for ours in attackers]

    def defense(self, attackers: int, defenders: int) -> dict[Roll, int]:
        """How many dice a best defender rolls against each first attack; empty with no choice."""
        attackers, defenders = _armies(attackers, defenders)
        if attackers <= self.stop_at:
            return {}
        moves = self._attrition.plan(attackers, defenders).moves(attackers, defenders)
        return {self._attack_behind[choice]: dice for choice, dice in moves.items()}

    @metered
    def march(self, attackers: int, territories: Sequence[int]) -> list[Dist[int]]:
        """The armies that move into each territory in turn, 0 if it is not taken.

        One army stays in each, and the rest attack the next.
        """
        if not territories:
            raise OddsError("A path needs the defenders of at least one territory.")
        fighting, arrivals = as_dist(_armies(attackers, min(territories))[0]), []
        for done, defenders in enumerate(territories):
            progress("Marching", done, len(territories))
            arrivals.append(Battle(*self._attrition.fight(fighting, defenders)).moving_in)
            fighting = (arrivals[-1] - 1).clip(low=0)
        return arrivals

    @metered
    def chance(self, attackers: int, defenders: int) -> Fraction:
        """The chance to win one battle."""
        return self._attrition.chance(*_armies(attackers, defenders))

    @metered
    def needed(self, defenders: int, chance: ChanceLike) -> int:
        """The fewest attackers who win with at least this chance."""
        target, defenders = as_chance(chance), _armies(1, defenders)[1]

        @cache
        def enough(attackers: int) -> bool:
            found = self.chance(attackers, defenders)
            if (doubt := error_of(found)) and abs(found - target) <= doubt:
                with limits(exact=True):
                    found = self.chance(attackers, defenders)
            return found >= target

        if not target:
            return 1
        require("seconds", defenders // 5000, "Trying several battles of this size")
        self._check_possible(defenders, target)
        guess = self._estimate(defenders, target)
        if enough(guess):
            spare = least(lambda n: n >= guess or not enough(guess - n), stays_true=True)
            return guess - spare + 1
        return least(enough, guess, stays_true=True)

    def _check_possible(self, defenders: int, target: Fraction) -> None:
        rules = self.rules
        rolls = [
            rules.losses(rules.attack.dice, n + 1)
            for n in range(min(defenders, rules.defense.dice))
        ]
        if any(all(felled == 0 for _, felled in roll.outcomes()) for roll in rolls):
            raise OddsError("With these dice the attacker can never take the territory.")
        if self.rounds is not None:
            # With this many, the attacker rolls every die in every round, so more cannot help.
            plenty = self.stop_at + rules.attack.dice + self.rounds * rules.defense.dice
            if (most := self.chance(plenty, defenders)) < target:
                raise OddsError(
                    f"With that round limit no army wins more than {percent(most)} of the time. "
                    "Allow more rounds, or ask for a lower chance."
                )
        elif target == 1 and any(felled == 0 for roll in rolls for _, felled in roll.outcomes()):
            raise OddsError("No army is certain to win. Ask for a chance below 100%, such as 99%.")

    def _estimate(self, defenders: int, target: Fraction) -> int:
        """Where to start looking: the attacker's losses in a long battle are close to normal."""
        rules = self.rules
        roll = rules.losses(rules.attack.dice, min(defenders, rules.defense.dice))
        lost, felled = roll.marginal(0), roll.marginal(1)
        price = float(lost.mean() / felled.mean())
        spread = (1 + price) * felled.deviation() * (defenders / float(felled.mean())) ** 0.5
        deviations = NormalDist().inv_cdf(min(max(float(target), 1e-15), 1 - 1e-15))
        return self.stop_at + max(1, round(defenders * price + deviations * spread) + 2)


def _armies(attackers: int, defenders: int) -> tuple[int, int]:
    return as_count(attackers, "The attackers", least=1), as_count(defenders, "The defenders", 1)
