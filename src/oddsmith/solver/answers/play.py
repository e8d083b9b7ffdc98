"""What happens when every move is fixed: how the game ends, how long it takes, where it stands.

An inexact roll and the true one can be paired so that they differ with no more chance than its
error. Until they do, play is the same as in the listed game; after that it has gone astray.
"""

from collections import defaultdict
from collections.abc import Callable
from fractions import Fraction
from functools import cached_property
from math import ceil, gcd, lcm
from operator import mul
from typing import Any

from oddsmith.budget import progress, require
from oddsmith.core import Dist, d
from oddsmith.core.dist.rounding import too_costly
from oddsmith.errors import Unknown
from oddsmith.numbers import BoundedFloat, Number, bounded, error_of, round_up
from oddsmith.solver.answers import lengths
from oddsmith.solver.gains import as_exact
from oddsmith.solver.graph import CLIP_IT, Graph
from oddsmith.solver.values import methods
from oddsmith.solver.values.units import (
    FINE,
    UNITS,
    Amounts,
    Endings,
    Precision,
    Values,
    require_digits,
    whole_units,
)

_WALKED_EDGES = 5_000_000  # Past this many, floats are worth the wait for NumPy.


class Play:
    """A game without choices."""

    def __init__(self, chain: Graph, precision: Precision) -> None:
        self.chain, self.precision = chain, precision

    def _totals(self, rewards: Amounts) -> Values:
        scores = dict.fromkeys(self.chain.ends, 0)
        return methods.evaluate(self.chain, scores, rewards, self.precision)

    def _largest(self, totals: Values) -> float:
        nodes = range(len(self.chain.states))
        return round_up(totals.read(max(abs(totals.entry(node)) for node in nodes))) + totals.error

    @cached_property
    def _astray(self) -> float:
        """The most chance, from any state, that an inexact roll sends play astray."""
        errors = {move: whole_units(error) for move, error in self.chain.errors.items()}
        return self._largest(self._totals(errors)) if errors else 0.0

    @cached_property
    def _longest(self) -> float:
        """The most steps, on average, that play takes from any state; at least 1."""
        steps = self._largest(self._totals(dict.fromkeys(range(len(self.chain.totals)), 1)))
        return max(1, steps)

    @cached_property
    def _endings(self) -> Endings:
        return methods.endings(self.chain, self.precision)

    def _magnified(self, factor: float, what: str) -> float:
        """The sum of e + e^2 + ..., where e is `factor` times the chance of going astray."""
        if (share := factor * self._astray) > 0.5:
            raise Unknown(
                f"No bound can be given for {what}, as this game repeats an inexact roll so often "
                f"that its error adds up. {CLIP_IT}"
            )
        return share / (1 - share)

    def outcomes(self) -> Dist[Any]:
        """The chance of each `End` outcome."""
        chain, (weights, error, *_) = self.chain, self._endings
        cases = ((chain.ends[node].outcome, weight) for node, weight in weights.items())
        return Dist.mix(cases, error=error + self._astray, complete=not chain.cut)

    def visits(self) -> dict[Any, float]:
        """The mean number of visits to each state.

        That is the chance to get there over the chance never to come back. Going astray changes
        each of these by no more than its own chance, wherever it leads.
        """
        _, lost, means, fine_visits = self._endings
        lost = lost * self._longest if lost and not fine_visits else 0.0
        share = self._magnified(self._longest, "the visits") if self._astray else 0.0
        errors = (round_up(lost + share * (1 + x + lost) + x * 2.0**-52 + 1e-300) for x in means)
        visits = map(BoundedFloat, means, errors)
        return dict(zip(self.chain.states, visits, strict=True))

    def mean_total(self, amount: Callable[[Any], Number]) -> Fraction:
        """The mean sum of an amount over the states that play steps from."""
        chain = self.chain
        if chain.cut:
            raise Unknown(
                f"{chain.describe_cut(min(chain.cut))}, and play could go on for any number of "
                f"steps after them. {CLIP_IT}"
            )
        given = [amount(state) for node, state in enumerate(chain.states) if node not in chain.ends]
        amounts = list(map(as_exact, given))
        scale = lcm(*{x.denominator for x in amounts})
        wholes = [x.numerator * (scale // x.denominator) for x in amounts]
        doubt = max(map(error_of, given), default=0)
        plain = self.precision == "rounded" and not (doubt or chain.errors)
        if plain and (visits := self._endings.fine_visits):
            terms = [*map(mul, wholes, (x for n, x in enumerate(visits) if n not in chain.ends))]
            one, tiny = FINE * UNITS * scale, UNITS**2
            total = Fraction(sum(terms) * tiny // one, tiny)
            return bounded(total, round_up(Fraction(3 + sum(map(abs, terms)) // one, tiny)))
        totals = self._totals({move: x for move, x in enumerate(wholes) if x})
        error = round_up(Fraction(totals.error) / scale)
        if doubt:
            error += doubt * self._longest * (1 + self._magnified(2, "the total"))
        if chain.errors:  # Going astray can trade the total from one state for that from another.
            largest = round_up(Fraction(self._largest(totals)) / scale)
            error += largest * self._magnified(2, "the total")
        return bounded(totals.at(0) / scale, round_up(error))

    def after(self, steps: int) -> Dist[Any]:
        """The chance of each state."""
        chain = self.chain
        masses, error, complete = self._walk(steps, lambda node, _: node)
        cases = [(chain.states[node], mass) for node, mass in masses.items()]
        position = Dist.mix(cases, error=error, complete=complete)
        if complete or chain.cut or not all(isinstance(x, int) for x in chain.states):
            return position
        return position.within(min(chain.states), max(chain.states), whole=True)

    def duration(self) -> Dist[int]:
        """The chance of each number of steps."""
        chain = self.chain
        fewest, most = lengths.extremes(chain)
        if (steps := most) is None:
            require("outcomes", 90 * self._longest, "The duration of this game")
            steps = 300 * ceil(self._longest)  # By then, less than a unit of chance is left.
        # Without a cycle, or in a tiny game, a step in whole numbers touches only a few edges.
        busy = most is None and len(chain.targets) > 50
        large = len(chain.targets) * (steps if busy else min(steps, 1000)) > _WALKED_EDGES
        if large and not (most and self.precision == "exact"):
            masses, error = lengths.in_floats(chain, steps)
            error, complete = error + self._astray, False
        else:
            masses, error, complete = self._walk(steps + 1, lambda _, step: step, most is None)
        if complete and most is not None:
            return Dist.mix(masses.items(), error=error)
        for sure in {fewest, most or fewest} - masses.keys():  # Possible, however rare.
            masses[sure] = 1
        listed = Dist.mix(masses.items(), error=round_up(error + 4 / UNITS), complete=False)
        if chain.cut:
            return listed.within(min(fewest, lengths.first_cut(chain)), None, whole=True)
        if most is not None:
            return listed.within(fewest, most, whole=True)
        # From any state, play ends within twice its longest mean at least half the time (Markov).
        stretch = ceil(2 * self._longest * (1 + self._magnified(2, "the duration"))) + 1
        return listed.within(fewest, d(2).explode() * stretch, whole=True, endless=True)

    def _walk(
        self, steps: int, label: Callable[[int, int], int], endless: bool = False
    ) -> tuple[dict[int, int], float, bool]:
        """Play on, in fractions while they are short and then in whole units.

        This gives a weight for each label of a node and the step at which play stopped there, their
        error, and whether they are complete. An `endless` walk is in units from the start.
        """
        chain = self.chain
        total = UNITS * max(chain.totals) if endless else 1
        playing, finished = {0: total}, defaultdict[int, int](int)
        rounded, astray, complete = endless, 0.0, True
        for step in range(steps):
            progress("Playing on", step, steps)
            for node in playing.keys() & chain.ends.keys():
                finished[label(node, step)] += playing.pop(node)
            if not playing:
                break
            moves = [chain.first_move[node] for node in playing]
            scale = 1 if rounded else lcm(*{chain.totals[move] for move in moves})
            onward = defaultdict[int, int](int)
            for move, mass in zip(moves, playing.values(), strict=True):
                if move in chain.errors:
                    astray += max(chain.errors[move] * (mass / total), 1e-300)
                if share := mass * scale // chain.totals[move]:
                    for target, weight in chain.edges(move):
                        onward[target] += share * weight
                if not share or move in chain.cut:
                    complete = False
            playing, total = onward, total * scale
            if rounded:
                continue
            unit = gcd(total, *playing.values(), *(mass * scale for mass in finished.values()))
            up, down, total = 1, unit, total // unit
            bits = total.bit_length()
            require_digits(bits)
            if self.precision != "exact" and too_costly(bits, bits * len(playing), reducing=True):
                # Each step floors a mass to a multiple of its move's total, so units must be finer.
                up = UNITS * max(chain.totals)
                down, total, rounded = unit * total, up, True
            playing = {node: mass * up // down for node, mass in playing.items()}
            for node in finished:
                finished[node] = finished[node] * scale * up // down
        for node, mass in playing.items():
            finished[label(node, steps)] += mass
        missing = total - sum(finished.values()) + len(finished) if rounded else 0
        lost = round_up(Fraction(missing, total))
        # The chance of going astray was summed in floats, and over only the mass that was kept.
        error = lost + astray * (1 + 1e-6) + (lost if astray else 0)
        return {key: mass or 1 for key, mass in finished.items()}, error, complete
