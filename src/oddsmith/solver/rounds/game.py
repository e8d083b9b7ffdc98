"""A game of rounds of turns, and the questions that it answers."""

from collections.abc import Callable, Hashable, Iterator
from contextlib import suppress
from fractions import Fraction
from functools import cached_property
from typing import Any, NamedTuple

from oddsmith.budget import current, metered
from oddsmith.core import Dist
from oddsmith.errors import Misuse
from oddsmith.numbers import Number
from oddsmith.solver.answers.solution import Solution
from oddsmith.solver.cycles import Endless
from oddsmith.solver.graph import shown
from oddsmith.solver.rounds import values
from oddsmith.solver.rounds.places import places_of
from oddsmith.solver.rounds.turns import Turns
from oddsmith.solver.rounds.unrolled import Unrolled
from oddsmith.solver.values.equations import Costly
from oddsmith.solver.values.scores import as_range
from oddsmith.solver.values.units import UNITS, Precision


class Decision(NamedTuple):
    """A choice that best play meets: how often, and the value that each move gives away.

    >>> Decision(0, "wounded", "AB", 0.5, {"fight": 0.0, "flee": 0.1}).turns
    'AB'
    """

    player: int
    state: Any
    turns: str  # Those left in the round, this one first.
    visits: float
    costs: dict[Any, float]


class _Solved(Solution):
    def float_costs(self, state: Hashable) -> dict[Any, float]:
        """As `costs`, without the work of making fractions and their bounds."""
        graph, one = self._graph, UNITS if self._values.rounded else 1
        costs = self._values.costs(graph, graph.nodes[state])
        return {graph.names[move]: float(cost / one) for move, cost in costs.items()}


class Rounds:
    """A game of rounds, in which a turn goes the same way wherever it comes in the round.

    `turn(letter, state)` is the rule of each kind of turn, and `order` spells out a round, or is a
    `Dist` of such words. `opening` is played first, and `renew` changes the position as each round
    begins. Here each shot hits one time in three, and A shoots first:

    >>> from oddsmith import End, d
    >>> def shoot(who, position):
    ...     return d(3).map(lambda roll: End(who == "A") if roll == 3 else position)
    >>> game = Rounds(shoot, "unhurt", "AB")
    >>> float(game.value), float(game.mean_turns), float(game.outcomes[False])
    (0.6, 3.0, 0.4)
    >>> len(game.ends), list(game.decisions())
    (2, [])
    """

    def __init__(
        self,
        turn: Callable[[str, Any], Any],
        start: Hashable,
        order: str | Dist[str],
        *,
        opening: str = "",
        renew: Callable[[Any], Any] | None = None,
        scores: tuple[Number, Number] | None = None,
    ) -> None:
        for word in order.weights if isinstance(order, Dist) else [order]:
            if not (isinstance(word, str) and word):
                raise Misuse(f'A round has a letter for each turn, as in "AB", not {shown(word)}.')
        if not isinstance(opening, str):
            raise Misuse(
                f'An opening has a letter for each turn, as in "AA", not {shown(opening)}.'
            )
        self._orders = order if isinstance(order, Dist) else Dist([order])
        self._rules = turn, start, places_of(tuple(self._orders.weights), opening), renew
        self._opening, self._scores = opening, None if scores is None else as_range(scores)
        self._solved: _Solved | None = None

    @cached_property
    @metered
    def _turns(self) -> Turns:
        turns = Turns(*self._rules)
        del self._rules  # Their owner may hold this game, and neither would be freed.
        return turns

    @cached_property
    def _unrolled(self) -> Unrolled:
        return Unrolled(self._turns, self._orders)

    @metered
    def _solution(self) -> _Solved:
        if self._solved is None:
            unrolled = self._unrolled
            precision: Precision = "exact" if current().exact else "rounded"
            try:
                self._solved = _Solved(unrolled.graph(self._opening), precision, self._scores)
            except Endless as error:
                raise Endless(unrolled.with_states(str(error))) from None
        return self._solved

    @cached_property
    @metered
    def value(self) -> Fraction:
        """The mean score with best play; alone, it is much quicker than the other answers."""
        quick = not (self._solved or self._opening or current().exact or self._orders.error)
        if quick and self._turns.are_exact() and self._scores_fit():
            with suppress(Costly, Endless):  # The general solver takes over, or shows the cycle.
                return values.value(self._turns, self._orders)
        return self._solution().value

    def _scores_fit(self) -> bool:
        """Whether every end is within `scores`; the general solver names one that is not."""
        known = self._scores
        return not known or all(known[0] <= e.score <= known[1] for e in self._turns.ends.values())

    @property
    def ends(self) -> list[Any]:
        """The outcome of every `End` that can be reached, with any play."""
        return [end.outcome for end in self._turns.ends.values()]

    @property
    @metered
    def outcomes(self) -> Dist[Any]:
        """The chance of each `End` outcome under best play."""
        return self._solution().outcomes

    @cached_property
    @metered
    def mean_turns(self) -> Fraction:
        """The mean number of turns that begin under best play."""
        return self._solution().mean_total(self._unrolled.turns_begun)

    def decisions(self, player: int | None = None) -> Iterator[Decision]:
        """Every choice that best play can meet, of one player or of both."""
        solution, turns = self._solution(), self._turns
        if not any(step.names for step in turns.steps.values()):
            return
        for (left, stop), visits in solution.visits.items():
            step = turns.steps.get((left[:1], stop))
            if step and step.names and player in (None, step.player):
                costs = solution.float_costs((left, stop))
                yield Decision(step.player, turns.states[stop], left, visits, costs)
