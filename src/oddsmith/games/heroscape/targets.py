"""A figure under fire with no turn of its own: single attacks, split dice and attrition."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cache
from typing import Any, Literal, NamedTuple, TypeAlias

from oddsmith.budget import require
from oddsmith.core import Dist, P
from oddsmith.games.heroscape.attack_dice import TurnState, stance
from oddsmith.games.heroscape.attacks import Attack, Blow
from oddsmith.games.heroscape.cards.card import Card, Power
from oddsmith.games.heroscape.cards.mechanics import Special
from oddsmith.games.heroscape.fighters import Fighter
from oddsmith.games.heroscape.sides import EVERY, SideState
from oddsmith.solver import Choice, End, Endless, Gain, Solution, solve

Goal: TypeAlias = Literal["wounds", "kills", "destroy"]
Plan: TypeAlias = int | tuple[int, ...]  # A budget of dice to spend best, or each attack's dice.
USUAL_RANGE = 5


def bare(name: str, attack: int = 0, defense: int = 0, powers: Sequence[Power] = ()) -> Card:
    """Dice with no card behind them: a medium hero who reaches any foe and has life to spare."""
    # A power that is an aura on a card is here the figure's own.
    own = [Power(p.name, [replace(effect, helps=None) for effect in p.effects]) for p in powers]
    stats = {"life": EVERY, "range": EVERY, "attack": attack, "defense": defense, "points": 1}
    return Card(name=name, powers=own, era="bare", **stats)  # type: ignore[arg-type]


def one_attack(
    fighter: Fighter, weapon: Special, dice: int, foe: SideState | None = None
) -> Dist[Blow]:
    """A first attack of the turn, on the enemy's most wounded figure."""
    attack = Attack(fighter, weapon, stance(fighter.start))
    return attack.make(dice, fighter.start, foe or fighter.enemy.start, TurnState())


class Splitter:
    """The mean wounds or kills, or the chance to destroy, from spending a budget of dice.

    With `endless` targets, a fresh figure steps up for each one that falls.
    """

    def __init__(self, fighter: Fighter, weapon: Special, goal: Goal, endless: bool) -> None:
        self.fighter, self.weapon, self.goal, self.endless = fighter, weapon, goal, endless
        self.start = fighter.enemy.start
        self._attack = cache(self._attack_once)

    def _attack_once(self, dice: int, foe: SideState) -> Gain:
        """The mean score of one attack, and what it leaves of the foe."""

        def score(blow: Blow) -> int:
            killed = len(foe.lives) - len(blow.foe.lives)
            scores = {"wounds": blow.wounds, "kills": killed, "destroy": not blow.foe.lives}
            return int(scores[self.goal])

        def left(blow: Blow) -> SideState:
            if self.endless and len(blow.foe.lives) < len(foe.lives):
                enemy = self.fighter.enemy
                others = (0 if enemy.shares_life else enemy.card.life,) * (len(foe.lives) - 1)
                return blow.foe._replace(lives=(*others, enemy.card.life))
            return blow.foe.weakest_first()

        blows = one_attack(self.fighter, self.weapon, dice, foe)
        return Gain(blows.map(score).mean(), blows.map(left))

    def _then(self, dice: int, foe: SideState, rest: Plan) -> Gain:
        attack = self._attack(dice, foe)
        return Gain(attack.points, attack.then.map(lambda left: (rest, left)))

    def rule(self, state: tuple[Plan, SideState]) -> Any:
        """Make the plan's next attack; with a budget for a plan, pick its dice."""
        plan, foe = state
        if not (plan and foe.lives):
            return End(0)
        if isinstance(plan, tuple):
            return self._then(plan[0], foe, plan[1:])
        moves = {n: self._then(n, foe, plan - n) for n in self.weapon.dice if n <= plan}
        return Choice(moves) if moves else End(0)

    def solve(self, plans: Iterable[Plan]) -> Solution:
        """The game whose first move picks one of these plans."""
        starts = Choice({plan: (plan, self.start) for plan in plans})
        return solve(lambda state: self.rule(state) if state else starts, (), exact=True)

    def policy(self, game: Solution, budget: int) -> dict[tuple[int, SideState], list[int]]:
        """Every best size, for each number of dice left and target that best play can meet."""
        policy: dict[tuple[int, SideState], list[int]] = {}
        pending = [(budget, self.start)]
        while pending:
            left, foe = state = pending.pop()
            if state not in policy and (sizes := game.best(state)):
                policy[state] = sizes
                for dice in sizes:
                    pending += [(left - dice, now) for now in self._attack(dice, foe).then.weights]
        return policy


def splits(budget: int, sizes: Sequence[int]) -> list[tuple[int, ...]]:
    """Every way to spend a budget until no attack fits, largest attacks first.

    >>> splits(4, [1, 2, 3])
    [(3, 1), (2, 2), (2, 1, 1), (1, 1, 1, 1)]
    """
    require("nesting", budget, "Splitting these dice")
    ways = [1] + [0] * budget
    for size in sizes:
        for total in range(size, budget + 1):
            ways[total] += ways[total - size]
    require("states", 20 * sum(ways), "Ranking every split")  # Each has fractions to keep.

    def spend(left: int, most: int) -> Iterator[tuple[int, ...]]:
        if left < min(sizes):
            yield ()
        for size in sorted(sizes, reverse=True):
            if size <= min(left, most):
                yield from ((size, *rest) for rest in spend(left - size, size))

    return list(spend(budget, budget))


class Economy(NamedTuple):
    """How a fresh card stands up to a mix of attacks, by the fans' formulas and in truth."""

    spe: Fraction
    true_spe: Fraction
    tbp: Fraction
    true_tbp: Fraction
    attacks_per_figure: Fraction | None
    attacks_per_card: Fraction | None


def economy(attacker: Fighter, mix: Dist[int]) -> Economy:
    """Points lost per attack (SPE), and the chance to outlast one (TBP), of the attacker's foe."""
    card, start = attacker.enemy.card, attacker.enemy.start
    attack = Attack(attacker, attacker.normal, stance(attacker.start))

    @cache
    def attacked(foe: SideState) -> Dist[Blow]:
        return mix.map(lambda dice: attack.make(dice, attacker.start, foe, TurnState()))

    def attacks_until(figures: int) -> Fraction | None:
        def rule(foe: SideState) -> Any:
            return End(0) if len(foe.lives) <= figures else attacked(foe).map(lambda b: b.foe)

        try:
            return solve(rule, start).length
        except Endless:
            return None

    # SPE and TBP are rates, which a save that can be used only a few times would flatter.
    spent = start
    for effect in attacker.enemy.effects:
        for _ in range((getattr(effect, "uses_per_figure", 0) or 0) * card.figures):
            spent = spent.marked(effect.power)
    wounds = attacked(spent).map(lambda blow: blow.wounds)
    # The fans count a squad's chance of a wound, but all of a hero's wounds, even past its life.
    counted = P(wounds >= 1) if card.kind == "squad" and card.life == 1 else wounds.mean()
    per_wound = Fraction(card.points, sum(start.lives))
    per_figure = attacks_until(card.figures - 1)
    return Economy(
        counted * per_wound,
        wounds.clip(high=card.life).mean() * per_wound,
        1 - counted / card.life,
        P(wounds < card.life),
        per_figure,
        attacks_until(0) if card.figures > 1 else per_figure,
    )
