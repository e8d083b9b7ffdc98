"""The best pair of mixed strategies in a sequence form, and the proof of how good they are."""

import sys
from collections import defaultdict
from contextlib import suppress
from fractions import Fraction
from typing import Any, NamedTuple, TypeAlias

from flint import fmpq

from oddsmith import budget
from oddsmith.errors import TooLarge
from oddsmith.solver.hidden.linear_program import LinearProgram
from oddsmith.solver.hidden.sequences import ONE, ZERO, SequenceForm, View
from oddsmith.solver.values.units import Precision

Strategy: TypeAlias = list[Any]  # For each of a player's sequences, the chance of its last move.

_SMALL = 200  # Sequences, up to which solving in fractions is quicker than loading SciPy.
_BROWSER = 1_000  # Sequences, past which solving in fractions can take minutes.
_UNITS = 2**60


class Equilibrium(NamedTuple):
    """Both strategies, their mean score, and what best replies could make of that score."""

    strategies: list[Strategy]
    value: fmpq
    lowest: fmpq
    highest: fmpq


def equilibrium(form: SequenceForm, precision: Precision) -> Equilibrium:
    """Strategies that are best against each other, exactly so if `lowest` equals `highest`."""
    if not all(form.views):  # With nobody to outwit, a best reply is all that it takes.
        idle = [[ONE] * size for size in form.sizes]
        return _proven(form, [_best_reply(form, player, idle[1 - player])[1] for player in (0, 1)])
    program, size = LinearProgram(form), sum(form.sizes)
    if sys.platform == "emscripten":
        if size > _BROWSER:
            raise TooLarge(
                f"This game has {size - 2:,} moves to weigh, and a browser can solve hidden "
                f"information with about {_BROWSER:,}. A larger game needs SciPy: install Oddsmith "
                "and run the same program there."
            )
    elif size > _SMALL or len(form.payoffs) > 10 * _SMALL:
        corner = program.in_floats()
        found = _proven(form, [*map(_rounded, form.views, program.plans(corner))])
        if precision == "exact" and found.lowest != found.highest:
            with suppress(ArithmeticError):
                found = _proven(form, [*map(_strategy, form.views, program.sharpened(corner))])
        if precision != "exact" or found.lowest == found.highest:
            return found
    return _proven(form, [*map(_strategy, form.views, program.in_fractions())])


def plan(views: list[View], strategy: Strategy) -> list[fmpq]:
    """The weight with which a strategy plays each whole sequence."""
    weights = [ONE] * len(strategy)
    for view in views:
        arriving = sum(weights[parent] * share for parent, share in view.parents.items())
        for sequence in view.sequences.values():
            weights[sequence] = arriving * strategy[sequence]
    return weights


def _strategy(views: list[View], weights: list[Any]) -> Strategy:
    """The chance of each move in each view, from the weights of whole sequences."""
    strategy = [ONE] * len(weights)
    for view in views:
        shares = [fmpq(*max(weights[s], 0).as_integer_ratio()) for s in view.sequences.values()]
        total = sum(shares)
        for place, sequence in enumerate(view.sequences.values()):
            strategy[sequence] = shares[place] / total if total else fmpq(int(not place))
    return strategy


def _rounded(views: list[View], weights: list[float]) -> Strategy:
    """The strategy in the short fractions that it is close to, if any; otherwise in whole units."""
    strategy = _strategy(views, [weight if weight > 1e-13 else 0 for weight in weights])
    chances = [*map(float, strategy)]
    short = {chance: Fraction(chance).limit_denominator(10**6) for chance in set(chances)}
    if all(abs(chance - fraction) < 1e-12 for chance, fraction in short.items()):
        return _strategy(views, [short[chance] for chance in chances])
    strategy = [fmpq((chance * _UNITS).floor(), _UNITS) for chance in strategy]
    for view in views:
        likeliest = max(view.sequences.values(), key=strategy.__getitem__)
        strategy[likeliest] += 1 - sum(strategy[s] for s in view.sequences.values())
    return strategy


def _best_reply(form: SequenceForm, player: int, against: list[fmpq]) -> tuple[fmpq, Strategy]:
    """The best mean score that a player can reach against a known plan, and how."""
    budget.tick()
    worth = defaultdict[int, fmpq](fmpq)
    for pair, payoff in form.payoffs.items():
        if weight := against[pair[1 - player]]:
            worth[pair[player]] += weight * payoff
    strategy = [ONE] + [ZERO] * (form.sizes[player] - 1)
    for view in reversed(form.views[player]):
        best = (min if player else max)(view.sequences.values(), key=worth.__getitem__)
        strategy[best] = ONE
        for parent, share in view.parents.items():
            worth[parent] += share * worth[best]
    return worth[0], strategy


def _proven(form: SequenceForm, strategies: list[Strategy]) -> Equilibrium:
    """Measure each strategy, in fractions, against its best reply."""
    plans = [*map(plan, form.views, strategies)]
    reached = []
    for player, views in enumerate(form.views):
        score, reply = _best_reply(form, player, plans[1 - player])
        reached.append(score)
        for view in views:  # Where a plan never leads, it is free to give the best reply.
            if not any(plans[player][s] for s in view.sequences.values()):
                for sequence in view.sequences.values():
                    strategies[player][sequence] = reply[sequence]
    mine, yours = plans
    value = sum((mine[a] * yours[b] * payoff for (a, b), payoff in form.payoffs.items()), ZERO)
    return Equilibrium(strategies, value, reached[1], reached[0])
