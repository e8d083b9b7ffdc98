"""Solving states that can recur, given the values of those that they lead to.

Newton's method takes the best mixes for the values so far, and then the values of those mixes. It
is quick but may go in circles, so between its runs one player's mixes are improved against the
other's best replies (Hoffman and Karp), which is slow but steady. None of that is trusted: the
truth lies between what each player's mixes get against the best replies to them.
"""

from collections.abc import Iterable
from contextlib import suppress
from fractions import Fraction
from math import inf
from typing import Any

from flint import fmpq

from oddsmith.budget import tick
from oddsmith.errors import Unknown
from oddsmith.numbers import round_up
from oddsmith.solver import cycles
from oddsmith.solver.cycles import Endless
from oddsmith.solver.graph import Graph, shown
from oddsmith.solver.mixes.matrices import (
    Mix,
    against,
    assured,
    pure,
    solve_matrix,
    widened,
)
from oddsmith.solver.mixes.stages import Stages, stage
from oddsmith.solver.values.scores import Scores
from oddsmith.solver.values.units import Precision, Values, to_fmpq, to_fraction

_TARGET = 1e-9  # The widest bound that is accepted, as a share of the largest value.
_NEAR = 2.0**-36  # A misfit this small is worth trying to prove,
_SETTLED = 2.0**-100  # and one this small is not worth improving.
_MIX_BITS = 112  # The weights of a mix are cut to this length.
_SHORT_BITS = 64  # With longer weights than this, values are rounded.
_NEWTON_STEPS, _STEADY_STEPS = 120, 60
_END_IT = "Add a rule that ends it, such as a draw or a limit on the rounds."


class Loop:
    """Nodes that can all reach each other."""

    def __init__(self, stages: Stages, nodes: list[int], precision: Precision) -> None:
        self.stages, self.precision = stages, precision
        self.at = {node: stage(stages.graph, node) for node in nodes}
        self.noise = 0.0  # The rounding in the latest values.
        self.scale = 1.0  # The size of the largest value, and at least 1.
        for node, (names, _) in self.at.items():
            stages.mixes[node] = [1] * len(names[0]), [1] * len(names[1])

    def settle(self) -> float:
        """Enter each node's value and mixes, and give a bound on the error that this adds."""
        stages = self.stages
        if all(min(map(len, here.names)) == 1 for here in self.at.values()):
            return self._settle_turns()
        steady = [{node: stages.mixes[node] for node in self.at} for _ in (0, 1)]
        self._adopt(0, 1)  # If playing every move cannot end the game, nothing can.
        for step in range(_STEADY_STEPS):
            gap = self._prove() if self._newton() <= _NEAR * self.scale else inf
            if gap <= _TARGET * self.scale:
                return gap
            with suppress(Endless):
                self._improve(step % 2, steady[step % 2])
        raise Unknown(
            f"No mixes were found for the state {self._name()} that are provably best and sure to "
            f"end the game. A player may gain by making it last ever longer. {_END_IT}"
        )

    def _name(self) -> str:
        return shown(self.stages.graph.states[min(self.at)])

    def _solved(self, *fixed: int, precision: Precision | None = None) -> tuple[Graph, Values]:
        """The game in which these players keep to their mixes; rounded if those are long."""
        plain = self.stages.fixing(fixed, self.at)
        precision = precision or ("rounded" if max(plain.totals) >> _SHORT_BITS else "cheap")
        return plain, Scores(plain, None).values(precision)

    def _adopt(self, *fixed: int, precision: Precision | None = None) -> tuple[Graph, Values]:
        """Take the values of the game in which these players keep to their mixes."""
        plain, solved = self._solved(*fixed, precision=precision)
        values = [solved.at(plain.nodes[node]) for node in self.at]
        self._enter(values)
        self.noise, self.scale = solved.error, max(1.0, round_up(max(map(abs, values))))
        return plain, solved

    def _enter(self, values: list[Fraction]) -> None:
        for node, value in zip(self.at, values, strict=True):
            self.stages.values[node] = to_fmpq(value)

    def _settle_turns(self) -> float:
        """Nobody picks at once here, so no mixing is needed."""
        plain, solved = self._adopt(precision=self.precision)
        for node, here in self.at.items():
            move = solved.policy[plain.nodes[node]] - plain.first_move[plain.nodes[node]]
            mine, yours = (pure(min(move, len(names) - 1), len(names)) for names in here.names)
            self.stages.mixes[node] = mine, yours
        return solved.error

    def _respond(self) -> float:
        """Take the best mixes for the values, and say how far the values are from fitting them."""
        stages, misfit = self.stages, fmpq(0)
        for node in self.at:
            tick()
            value, stages.mixes[node] = solve_matrix(stages.matrix(node))
            misfit = max(misfit, abs(value - stages.values[node]))
        return round_up(to_fraction(misfit))

    def _shorten(self) -> None:
        for node in self.at:
            mine, yours = map(_shortened, self.stages.mixes[node])
            self.stages.mixes[node] = mine, yours

    def _slack(self, doubt: float) -> Any:
        """How close two values must be to count as tied."""
        slack = 8 * doubt + self.scale * 2.0**-80 if doubt else 0.0
        return fmpq(*slack.as_integer_ratio())

    def _widen(self, doubt: float) -> None:
        """Play every move that is as good as the best, which ends the game if anything does."""
        stages, slack = self.stages, self._slack(doubt)
        for node in self.at:
            matrix, mixes = stages.matrix(node), stages.mixes[node]
            mine, yours = (widened(against(matrix, p), mixes[p], slack) for p in (0, 1))
            stages.mixes[node] = self._not_idle(node, 0, mine), self._not_idle(node, 1, yours)
        if doubt:
            self._shorten()

    def _not_idle(self, node: int, player: int, mix: Mix) -> Mix:
        """A mix without the moves that change nothing, whatever the other player does."""
        graph = self.stages.graph
        busy = [
            weight * any(graph.leads_to(m) != [node] or bool(graph.gains.get(m)) for m in line)
            for weight, line in zip(mix, self.at[node].lines(player), strict=True)
        ]
        return busy if any(busy) else mix

    def _newton(self) -> float:
        """Go on for as long as that helps, and give the misfit that is left."""
        least, setbacks = inf, 0
        with suppress(Endless):
            for _ in range(_NEWTON_STEPS):
                misfit = self._respond()
                setbacks += misfit > least * 0.75
                least = min(least, misfit)
                if misfit <= max(_SETTLED * self.scale, self.noise) or setbacks > 3:
                    break
                self._shorten()
                try:
                    self._adopt(0, 1)
                except Endless:
                    self._widen(self.noise + _SETTLED)
                    self._adopt(0, 1)
        return misfit

    def _improve(self, player: int, mixes: dict[int, Any]) -> None:
        """Take the values of a player's mixes, and change those that can strictly be bettered."""
        stages = self.stages
        stages.mixes |= mixes
        self._adopt(player)
        for node in self.at:
            matrix = stages.matrix(node)
            replies, better = against(matrix, player), solve_matrix(matrix)[1]
            gain = assured(replies, better[player]) - assured(replies, mixes[node][player])
            if gain > self._slack(self.noise + _SETTLED):
                mixes[node] = tuple(map(_shortened, better))

    def _snap(self) -> float:
        """Go over to simple fractions near the values if those fit exactly; give the misfit."""
        if not self._respond():
            return 0.0
        found = [to_fraction(self.stages.values[node]) for node in self.at]
        for largest in 2**16, 2**44:
            simple = [value.limit_denominator(largest) for value in found]
            if all(abs(a - b) < _NEAR * self.scale for a, b in zip(found, simple, strict=True)):
                self._enter(simple)
                if not self._respond():
                    return 0.0
        self._enter(found)
        misfit = self._respond()
        self._shorten()
        return misfit

    def _prove(self) -> float:
        """The most by which either player's mixes can fall short of the values."""
        misfit = self._snap()
        doubt = misfit + self.noise if misfit else 0.0
        with suppress(Endless):
            gap, staller = self._check(doubt)
            if staller is None:
                return gap
        self._widen(doubt)
        try:
            gap, staller = self._check(doubt)
        except Endless:
            return inf
        if staller is not None and gap <= _TARGET * self.scale:
            raise Endless(
                f"Player {staller} can keep the game from ending at no cost once it reaches the "
                f"state {self._name()}, and player {1 - staller} can force an end only by giving "
                f"something away. {_END_IT}"
            )
        return gap

    def _check(self, doubt: float) -> tuple[float, int | None]:
        """The gap that best replies leave, and a player who can wait for the other to give in."""
        self._solved(0, 1)  # The mixes must end the game.
        gap, staller = 0.0, None
        for player in (0, 1):
            plain, solved = self._solved(player, precision=None if doubt else self.precision)
            gap = max(gap, distance(self.stages, plain, solved, self.at))
            if self._is_held(player, plain, solved, to_fraction(self._slack(doubt + solved.error))):
                staller = 1 - player
        return gap, staller

    def _is_held(self, player: int, plain: Graph, solved: Values, slack: Fraction) -> bool:
        """Whether best replies can stall where the player has a way out, but does not take it."""
        graph, ours = self.stages.graph, {plain.nodes[node]: node for node in self.at}
        tied = {
            place: [
                m for m, cost in solved.costs(plain, place).items() if solved.read(cost) <= slack
            ]
            for place in ours
        }
        for stall in cycles.stalls(plain, tied):
            members = {ours[place] for place in stall}
            for place, replies in stall.items():
                lines = self.at[ours[place]].lines(1 - player)
                met = (move for reply in replies for move in lines[reply - plain.first_move[place]])
                if not all(members.issuperset(graph.leads_to(move)) for move in met):
                    return True
        return False


def distance(stages: Stages, plain: Graph, solved: Values, nodes: Iterable[int]) -> float:
    """The farthest that the true values of a plain game can be from ours, at these nodes."""
    gaps = (solved.at(plain.nodes[node]) - to_fraction(stages.values[node]) for node in nodes)
    return round_up(max(map(abs, gaps)) + Fraction(solved.error))


def _shortened(mix: Mix) -> Mix:
    excess = max(0, sum(mix).bit_length() - _MIX_BITS)
    return [weight >> excess for weight in mix]
