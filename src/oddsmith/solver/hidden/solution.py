"""What can be asked of a solved game of hidden information."""

from collections.abc import Callable, Hashable, Mapping
from fractions import Fraction
from functools import cached_property
from typing import Any, NoReturn

from oddsmith.budget import metered, tick
from oddsmith.core import Dist
from oddsmith.errors import OddsError
from oddsmith.numbers import bounded, round_up
from oddsmith.order import ascending
from oddsmith.report import Column, Table
from oddsmith.solver.answers.habits import Habit, check_habit, covers, pick_of
from oddsmith.solver.answers.play import Play
from oddsmith.solver.answers.solution import Solution
from oddsmith.solver.answers.tables import shares
from oddsmith.solver.graph import Graph, explore, shown
from oddsmith.solver.hidden.equilibrium import equilibrium, plan
from oddsmith.solver.hidden.sequences import SequenceForm, Sight
from oddsmith.solver.hidden.views import in_order, offers
from oddsmith.solver.values.scores import Range, Scores
from oddsmith.solver.values.units import Precision, to_fmpq, to_fraction


class HiddenSolution(Solution):
    """A solved game in which some `Choice` has `sees`; `habits` are the mixes fixed beforehand."""

    def __init__(
        self,
        graph: Graph,
        precision: Precision,
        scores: Range | None,
        habits: Mapping[Sight, Dist[Any]] | None = None,
    ) -> None:
        self._graph, self._precision, self._habits = graph, precision, habits or {}
        self._scores = Scores(graph, scores)
        self._scores.require()
        order = in_order(graph)
        self._offers = offers(graph)
        drift = self._drift(order)
        fixed = {
            sight: {name: to_fmpq(habit[name]) for name in habit.weights}
            for sight, habit in self._habits.items()
        }
        # Floats would lose small differences between scores that are all far from 0.
        ends = self._scores.by_node
        base = min(max(0, min(ends.values())), max(ends.values()))
        form = SequenceForm(graph, order, {node: ends[node] - base for node in ends}, fixed)
        found = equilibrium(form, precision)
        self._value = to_fraction(found.value) + base
        self._error = round_up(to_fraction(found.highest - found.lowest) + 2 * drift)
        self._mixes, self._avoided = form.mixes, set[Sight]()
        for player, strategy in enumerate(found.strategies):
            weights = plan(form.views[player], strategy)
            for seen, _, _, sequences in form.views[player]:
                mix = {name: strategy[s] for name, s in sequences.items()}
                self._mixes.setdefault((player, seen), mix)  # A habit stays.
                if not any(weights[s] for s in sequences.values()):
                    self._avoided.add((player, seen))

    def _drift(self, order: list[int]) -> Fraction:
        """How far inexact rolls, habits and points can move the mean score of any strategies.

        Play goes astray with at most the sum of the errors that it meets, and can then trade the
        highest score still to come for the lowest.
        """
        graph, scores = self._graph, self._scores
        slips = {sight: habit.error for sight, habit in self._habits.items() if habit.error}
        if not (graph.errors or graph.gain_errors or slips):
            return Fraction(scores.error)
        low, high = dict(scores.by_node), dict(scores.by_node)
        astray, doubt = dict.fromkeys(low, Fraction()), dict.fromkeys(low, Fraction(scores.error))
        for node in reversed(order):
            tick()
            if not (moves := graph.moves(node)):
                continue
            ways = [(move, target) for move in moves for target in graph.leads_to(move)]
            low[node] = min(graph.gains.get(move, 0) + low[target] for move, target in ways)
            high[node] = max(graph.gains.get(move, 0) + high[target] for move, target in ways)
            doubt[node] = max(Fraction(graph.gain_errors.get(m, 0)) + doubt[t] for m, t in ways)
            astray[node] = max(Fraction(graph.errors.get(m, 0)) + astray[t] for m, t in ways)
            astray[node] += sum(Fraction(slips.get(who[:2], 0)) for who in graph.choosers(node))
        ends = scores.known if graph.cut and scores.known else [*low.values(), *high.values()]
        return doubt[0] + astray[0] * (max(ends) - min(ends) + 2 * doubt[0])

    @property
    def value(self) -> Fraction:
        """The mean score when both players keep to `mix`."""
        return bounded(self._value, self._error)

    def value_at(self, state: Hashable) -> Fraction:
        """The value of the start; that of another state depends on what the players believe."""
        return self._refuse() if self._node(state) else self.value

    def _refuse(self, *_: Any, **__: Any) -> NoReturn:
        raise OddsError(
            "Where a Choice has `sees`, a single state has no value or best move of its own, since "
            "a player may not know that they are in it. Use mix(seen, player) or table() for the "
            "best play, and following(habit) for what other play costs."
        )

    options = costs = best = grid = threshold = _refuse

    def mix(self, seen: Hashable, player: int = 0) -> Dist[Any]:
        """How often a player makes each move on seeing this."""
        try:
            mix = self._mixes[player, seen]
        except (KeyError, TypeError):
            sights = [sight for who, sight in self._offers if who == player]
            hint = f" They do on seeing {shown(sights[0])}, for one." if sights else ""
            raise OddsError(
                f"Player {player!r} never chooses on seeing {shown(seen)}.{hint}"
            ) from None
        return Dist({name: to_fraction(chance) for name, chance in mix.items() if chance})

    @cached_property
    def _play(self) -> Play:
        graph, mixes = self._graph, self._mixes

        def rule(node: int) -> Any:
            if node in graph.ends:
                return graph.ends[node]
            sights = [who[:2] for who in graph.choosers(node)]
            error = sum(self._habits[sight].error for sight in sights if sight in self._habits)
            cases, complete = [], True
            for move in graph.moves(node):
                chance: Any = to_fmpq(1) / graph.totals[move]
                for player, seen in sights:
                    chance *= mixes[player, seen].get(graph.picked(node, move, player), 0)
                if chance:
                    cases += [(to, to_fraction(chance * w)) for to, w in graph.edges(move)]
                    error += graph.errors.get(move, 0.0)
                    complete = complete and move not in graph.cut
            return Dist.mix(cases, error=round_up(error), complete=complete)

        chain = explore(rule, 0)
        chain.states = [graph.states[node] for node in chain.states]
        return Play(chain, self._precision)

    @metered
    def following(self, strategy: Habit, player: int | None = 0) -> Solution:
        """The game when a player (both, if None) keeps to a habit against its best counter.

        The habit gives a move, or a `Dist` of moves, for what the player sees; a dict may leave
        sights out, which are then played best.
        """
        check_habit(strategy, player)
        habits = dict(self._habits)
        for (mover, seen), names in self._offers.items():
            tick()
            if player not in (None, mover) or len(names) == 1 or not covers(strategy, seen):
                continue
            pick = pick_of(strategy, seen)
            for name in pick.weights if isinstance(pick, Dist) else [pick]:
                if name not in names:
                    raise OddsError(
                        f"The strategy plays {shown(name)} on seeing {shown(seen)}, "
                        f"where the moves are {shown(names)}."
                    )
            habits[mover, seen] = pick if isinstance(pick, Dist) else Dist({pick: 1})
        if isinstance(strategy, Mapping):
            sights = {seen for mover, seen in self._offers if player in (None, mover)}
            if strays := [seen for seen in strategy if seen not in sights]:
                raise OddsError(
                    f"The strategy has a move for {shown(strays[0])}, which the player never sees. "
                    "Its keys are what `sees` gives."
                )
        return HiddenSolution(self._graph, self._precision, self._scores.known, habits)

    @metered
    def table(self, where: Callable[[Any], object] = lambda _: True) -> Table:
        """The mix for each sight, but for those that a player's own mixes never lead to."""
        rows: list[list[Any]] = []
        for player in (0, 1):
            sights = [
                seen
                for (who, seen), names in self._offers.items()
                if who == player and len(names) > 1 and (who, seen) not in self._avoided
            ]
            for seen in ascending([*filter(where, sights)]):
                tick()
                rows.append([player, str(seen), shares(self.mix(seen, player))])
        return Table("Best moves", [Column("Player"), Column("Sees"), Column("Plays")], rows)
