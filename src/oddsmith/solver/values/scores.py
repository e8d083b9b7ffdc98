"""The scores of a game's ends, and how far inexact rolls and scores can move its values."""

from fractions import Fraction
from math import inf
from typing import Any, TypeAlias

from oddsmith.errors import Misuse, OddsError, Unknown
from oddsmith.numbers import error_of, round_up
from oddsmith.solver.gains import as_exact
from oddsmith.solver.graph import CLIP_IT, Graph, shown
from oddsmith.solver.values import methods
from oddsmith.solver.values.units import Precision, Values, whole_units

Range: TypeAlias = tuple[Fraction | int, Fraction | int]


def as_range(scores: Any) -> Range:
    """The `scores` argument of `solve`, checked."""
    if not isinstance(scores, tuple | list) or len(scores) != 2:
        raise Misuse(f"scores takes the lowest and highest score, as in (0, 10), not {scores!r}.")
    if inf in scores or -inf in scores:
        raise Unknown(f"scores needs two finite numbers, not {scores!r}. {CLIP_IT}")
    low, high = map(as_exact, scores)
    if low > high:
        raise OddsError(f"The lowest score comes first: write scores=({high}, {low}).")
    return low, high


class Scores:
    """Each end's score. A game whose scores have a `fault` has outcomes, but no values.

    `known` is a range that holds every score, listed or not, if there is one. Gains add up,
    so a game that has them has no such range.
    """

    def __init__(self, graph: Graph, known: Range | None) -> None:
        self.graph, ends = graph, graph.ends.values()
        self.win_or_lose = known in (None, (0, 1)) and all(type(e.score) is bool for e in ends)
        self.known = (0, 1) if self.win_or_lose else known
        if graph.gains:
            self.win_or_lose, self.known = False, None
        self.error = max((error_of(end.score) for end in ends), default=0.0)  # Of any one score.
        self.fault = self._fault()
        self.by_node = {n: 0 if self.fault else as_exact(e.score) for n, e in graph.ends.items()}
        if known and not self.fault and not graph.gains:
            for node, end in graph.ends.items():
                score = self.by_node[node]
                if max(known[0] - score, score - known[1]) > error_of(end.score):
                    raise OddsError(
                        f"The game can reach {shown(end)}, whose score is outside "
                        f"scores=({known[0]}, {known[1]}). Widen that range."
                    )

    def _fault(self) -> OddsError | None:
        for end in self.graph.ends.values():
            if not hasattr(end.score, "__float__"):
                return OddsError(
                    f"{shown(end)} has no score to play for or to average. "
                    f"Give it one, as in End({shown(end.outcome)}, score=1)."
                )
            if error_of(end.score) == inf:
                return Unknown(f"The score of {shown(end)} has no bound. Use a score that has one.")
        if self.graph.cut and self.graph.gains:
            return Unknown(
                f"{self.graph.describe_cut(min(self.graph.cut))}, and in a game with a Gain they "
                f"could lead to any number of points. {CLIP_IT}"
            )
        if self.graph.cut and not self.known:
            return Unknown(
                f"{self.graph.describe_cut(min(self.graph.cut))}, and they could lead to any "
                "score. If the scores have a range, give it, as in solve(rule, start, "
                f"scores=(0, 100)). {CLIP_IT}"
            )
        return None

    def require(self) -> None:
        """Refuse if the game has no values."""
        if self.fault:
            raise self.fault.with_traceback(None)

    def values(self, precision: Precision) -> Values:
        """The values under best play, with an `error` that allows for all that is inexact."""
        values = methods.evaluate(self.graph, self.by_node, self.graph.gains, precision)
        return values._replace(error=self._error(values, precision))

    def _error(self, values: Values, precision: Precision) -> float:
        """A bound on the error of the value of every state and move.

        Every true value, even of a state that is not listed, lies in the range of the scores. So a
        roll with error e misjudges its move by at most e times that range, and the truth lies
        between the games in which each such move costs that much, and pays that much.
        """
        graph, error = self.graph, values.error + self.error
        if self.fault or not (graph.errors or graph.gain_errors):
            return round_up(error)
        if graph.gains:
            return self._error_with_gains(values, precision, error)
        scores = self.known if graph.cut and self.known else self.by_node.values()
        spread = max(scores) - min(scores) + 2 * Fraction(error)
        return round_up(error + min(self._moved(values, precision, spread), round_up(spread)))

    def _error_with_gains(self, values: Values, precision: Precision, error: float) -> float:
        """No range is known beforehand, so guess one, and check that both games keep inside it."""
        listed = list(map(values.at, range(len(self.graph.states))))
        room = spread = max(listed) - min(listed)
        for _ in range(4):
            moved = round_up(error + self._moved(values, precision, spread + 2 * room))
            if moved <= room or not self.graph.errors:
                return moved
            room = 2 * Fraction(moved)
        raise Unknown(
            "No bound can be given for the value, as this game repeats an inexact roll so often "
            "that its error adds up. Build the roll inside `with limits(exact=True):`."
        )

    def _moved(self, values: Values, precision: Precision, spread: Fraction) -> float:
        """How far inexact moves can shift a value, if all the values lie within `spread`."""
        graph = self.graph
        stakes = {
            move: whole_units(
                Fraction(graph.errors.get(move, 0)) * spread
                + Fraction(graph.gain_errors.get(move, 0))
            )
            for move in graph.errors | graph.gain_errors
        }
        moved = 0.0
        for sign in (1, -1):
            rewards = graph.gains | {m: graph.gains.get(m, 0) + sign * x for m, x in stakes.items()}
            bound = methods.evaluate(graph, self.by_node, rewards, precision)
            gap = max(abs(bound.at(node) - values.at(node)) for node in range(len(graph.states)))
            moved = max(moved, round_up(gap) + bound.error)
        return moved + round_up(max(stakes.values()))
