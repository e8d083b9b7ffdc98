"""Everything that can be asked of a solved game."""

from collections.abc import Callable, Hashable, Iterable
from fractions import Fraction
from functools import cached_property
from typing import Any

from oddsmith import budget
from oddsmith.budget import metered
from oddsmith.core import Dist
from oddsmith.errors import OddsError
from oddsmith.numbers import Number, as_count, as_figure, bounded, error_of
from oddsmith.report import Table, number
from oddsmith.solver import cycles
from oddsmith.solver.answers import tables
from oddsmith.solver.answers.habits import Habit, keeping_to
from oddsmith.solver.answers.play import Play
from oddsmith.solver.graph import Graph, shown
from oddsmith.solver.rules import WORDS
from oddsmith.solver.values.scores import Range, Scores
from oddsmith.solver.values.units import Precision, precision_for


def no_choice(player: int, state: Hashable) -> OddsError:
    """The error for asking about the mix of a player who does not move."""
    return OddsError(f"Player {player!r} has no choice in the state {shown(state)}.")


class Solution:
    """A solved game; all but the values and best moves is worked out when first asked for.

    Here a d4 may be rerolled once, unless it shows a 4:

    >>> from oddsmith import Choice, End, d, solve
    >>> def rule(state):
    ...     rerolls, face = state
    ...     if not face:
    ...         return d(4).map(lambda rolled: (rerolls, rolled))
    ...     if face == 4 or not rerolls:
    ...         return End(face)
    ...     return Choice({"keep": End(face), "reroll": (0, 0)})
    >>> game = solve(rule, (1, 0))
    >>> game.value, game.error, game.value_at((1, 1)), len(game.states)
    (Fraction(3, 1), 0.0, Fraction(5, 2), 10)
    >>> game.best((1, 3)), game.options((1, 3))["reroll"], game.costs((1, 3))["reroll"]
    (['keep'], Fraction(5, 2), Fraction(1, 2))
    >>> game.outcomes, game.after(1)[1, 4], game.visits[0, 0]
    (Dist({1: 1, 2: 1, 3: 3, 4: 3}), Fraction(1, 4), 0.5)
    >>> game.length, game.mean_total(lambda state: state[1] == 0)
    (Fraction(9, 4), Fraction(3, 2))
    >>> game.duration
    Dist({1: 1, 2: 1, 3: 2})
    >>> game.following(lambda state: "keep").value
    Fraction(5, 2)
    >>> game.table().rows
    [['(1, 1 to 2)', 'reroll'], ['(1, 3)', 'keep']]
    >>> game.grid(lambda rerolls, face: (rerolls, face), rerolls=[1], face=[2, 3]).rows
    [[1, 'reroll', 'keep']]
    >>> game.threshold("keep", lambda a, b, face: (a, face), a=[1], b=[0], face=range(5)).rows
    [[1, 3]]
    """

    def __init__(self, graph: Graph, precision: Precision, scores: Range | None) -> None:
        self._graph = graph
        self._precision = precision_for(graph, precision)
        self._scores = Scores(graph, scores)
        if any(graph.choices):
            self._scores.require()
        self._values = self._scores.values(self._precision)
        self._error = self._values.error
        self._onward: dict[int, list[int]] = {}  # The tied moves that do not just stall.

    @property
    def value(self) -> Fraction:
        """The mean score with best play; the chance to win, if the ends are True and False.

        >>> from oddsmith import End, d, solve
        >>> solve(lambda _: d(6).map(End), "start").value
        Fraction(7, 2)
        """
        return self.value_at(self._graph.states[0])

    @property
    def error(self) -> float:
        """A proven bound on the error of every value; 0 when they are exact."""
        return self.outcomes.error if self._scores.fault else self._error

    @property
    def states(self) -> list[Any]:
        """Every state that can be reached, the start first."""
        return [state for state in self._graph.states if type(state) not in WORDS]

    def value_at(self, state: Hashable) -> Fraction:
        """The mean score with best play from any state."""
        self._scores.require()
        node = self._node(state)
        if node in self._graph.ends:
            return bounded(self._scores.by_node[node], error_of(self._graph.ends[node].score))
        return self._figure(self._values.entry(node))

    def _figure(self, entry: Any) -> Fraction:
        value = self._values.read(entry)
        if self._error and self._scores.win_or_lose:
            return as_figure(value.numerator, value.denominator, self._error)
        if self._error and (known := self._scores.known):  # Rounding may step outside the range.
            value = Fraction(min(max(value, known[0]), known[1]))
        return bounded(value, self._error)

    def options(self, state: Hashable) -> dict[Any, Fraction]:
        """The value of each move, with best play after it; empty where there is no choice."""
        graph, node = self._graph, self._node(state)
        moves = graph.moves(node) if graph.choices[node] else ()
        return {graph.names[move]: self._figure(self._values.worth(graph, move)) for move in moves}

    def costs(self, state: Hashable) -> dict[Any, Fraction]:
        """How much each move gives away, for the player who makes it, against the best."""
        graph, values, node = self._graph, self._values, self._node(state)
        costs = values.costs(graph, node) if graph.choices[node] else {}
        return {graph.names[m]: bounded(values.read(x), 2 * self._error) for m, x in costs.items()}

    def best(self, state: Hashable) -> list[Any]:
        """Every tied best move, leaving out any that only stalls; empty where there is no choice.

        Moves whose values are too close for the bound to tell apart count as tied.
        """
        node = self._node(state)
        if not self._graph.choices[node]:
            return []
        moves = self._tied(node)
        if len(moves) > 1:
            if node not in self._onward:
                self._drop_stalling(node)
            moves = self._onward[node]
        return [self._graph.names[move] for move in moves]

    def mix(self, seen: Hashable, player: int = 0) -> Dist[Any]:
        """How often a player makes each move; where nothing is hidden, one best move will do."""
        node = self._node(seen)
        if not self._graph.choices[node] or self._graph.players[node] != player:
            raise no_choice(player, seen)
        return Dist({self._graph.names[self._values.policy[node]]: 1})

    def _node(self, state: Hashable) -> int:
        try:
            return self._graph.nodes[state]
        except (KeyError, TypeError):
            start = shown(self._graph.states[0])
            raise OddsError(f"The state {shown(state)} cannot be reached from {start}.") from None

    def _tied(self, node: int) -> list[int]:
        if len(moves := self._graph.moves(node)) < 2:
            return list(moves)
        costs = self._values.costs(self._graph, node)
        return [move for move, cost in costs.items() if cost <= 2 * self._error_entry]

    @cached_property
    def _error_entry(self) -> Any:
        """The error as an entry of the values."""
        return self._values.enter(self._error)

    @metered
    def _drop_stalling(self, start: int) -> None:
        """Record the tied moves that make headway, for every node that could share a stall."""
        graph, at = self._graph, self._values.entry
        level, margin = at(start), 4 * self._error_entry
        tied: dict[int, list[int]] = {}
        pending = [start]
        while pending:
            budget.tick()
            node = pending.pop()
            if node not in tied and node not in self._onward:
                tied[node] = self._tied(node)
                for move in tied[node]:  # Without gains, all the nodes of a stall have one value.
                    onward = graph.leads_to(move)
                    if graph.gains or all(abs(at(target) - level) <= margin for target in onward):
                        pending += onward
        for stall in cycles.stalls(graph, tied):
            moves = {node: tied[node] for node in stall}
            # Prefer the moves by which one player forces the end, whatever the other does.
            tries = (cycles.ways_out(graph, moves, reluctant) for reluctant in (1, 0, None))
            tied |= next((ways for ways in tries if len(ways) == len(moves)), {})
        self._onward |= tied

    @cached_property
    def _play(self) -> Play:
        return Play(self._graph.following(self._values.policy), self._precision)

    @cached_property
    @metered
    def outcomes(self) -> Dist[Any]:
        """The chance of each `End` outcome under best play."""
        return self._play.outcomes()

    @cached_property
    @metered
    def visits(self) -> dict[Any, float]:
        """How often, on average, best play is in each state; each float carries an `error`."""
        return self._play.visits()

    @cached_property
    def length(self) -> Fraction:
        """The mean number of steps under best play; a step takes one state to the next."""
        return self.mean_total(lambda _: 1)

    @cached_property
    @metered
    def duration(self) -> Dist[int]:
        """The chance that best play takes each number of steps."""
        return self._play.duration()

    @metered
    def mean_total(self, amount: Callable[[Any], Number]) -> Fraction:
        """The mean sum of an amount over the states that best play steps from, such as turns."""
        return self._play.mean_total(amount)

    @metered
    def after(self, steps: int) -> Dist[Any]:
        """The state after this many steps of best play; a finished game stays where it ended."""
        return self._play.after(as_count(steps, "The number of steps"))

    @metered
    def following(self, strategy: Habit, player: int | None = 0) -> "Solution":
        """The game when a player (both, if None) keeps to a strategy against the best replies.

        The strategy gives each state's move, or a `Dist` of moves; a dict may leave states out,
        which are then played best.
        """
        habit = keeping_to(self._graph, strategy, player)
        return Solution(habit, self._precision, self._scores.known)

    @metered
    def table(self, where: Callable[[Any], object] = lambda _: True) -> Table:
        """The best moves wherever there is a choice, with like states gathered into one row."""
        return tables.runs(self.best, list(filter(where, self._graph.deciding())))

    @metered
    def grid(self, state: Callable[..., Hashable], /, **axes: Iterable[Any]) -> Table:
        """The best moves over two named axes, from which `state` builds each state."""
        return tables.grid(self._best_if_reached, state, axes)

    @metered
    def threshold(self, move: Any, state: Callable[..., Any], /, **axes: Iterable[Any]) -> Table:
        """Over two named axes, the first value on a third at which a move is best."""
        return tables.threshold(self._best_if_reached, move, state, axes)

    def _best_if_reached(self, state: Hashable) -> list[Any]:
        return self.best(state) if state in self._graph.nodes else []

    def __repr__(self) -> str:
        worth = "" if self._scores.fault else f", value {number(self.value, 6)}"
        bound = f" ± {self._error:.1e}" if worth and self._error else ""
        return f"<Solution of {len(self.states):,} states{worth}{bound}>"
