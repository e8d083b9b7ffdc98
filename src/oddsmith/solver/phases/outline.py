"""The outline of a game: its states between phases, and a table of each move's scores."""

from collections import defaultdict
from collections.abc import Hashable
from dataclasses import dataclass
from functools import cache, cached_property, reduce
from operator import or_
from typing import Any, NamedTuple

from oddsmith import budget
from oddsmith.core import Dist
from oddsmith.errors import Misuse, OddsError
from oddsmith.numbers import as_count, error_of
from oddsmith.solver import cycles
from oddsmith.solver.gains import separate
from oddsmith.solver.graph import Graph, explore, shown
from oddsmith.solver.rules import Choice, End, Gain, Move, Phase, Rule, Tally


class DicePhase:
    """A phase, explored: its graph, and the rolls that it can end with."""

    def __init__(self, rule: Rule, start: Hashable) -> None:
        def step(state: Any) -> Any:
            result = rule(state)
            # A roll has no score for a gain to be folded into, so the gain takes a step.
            last = type(result) is Gain and isinstance(separate(result)[0], End)
            return Dist({result: 1}) if last else result

        self.graph = explore(step, start)
        if self.graph.phased:
            raise OddsError("A Phase cannot hold another. Make the second the next state's Phase.")
        _require_open(self.graph)
        self.rolls = list(dict.fromkeys(end.outcome for end in self.graph.ends.values()))


class Scoring:
    """What a move gives for each roll: its points and its addition to the tally, or None."""

    def __init__(self, results: list[tuple[Any, int] | None]) -> None:
        self.results = results
        self.allowed = sum(1 << roll for roll, result in enumerate(results) if result)
        self.distinct = list(dict.fromkeys(filter(None, results)))
        self.additions = frozenset(added for _, added in self.distinct)


class Menu(NamedTuple):
    """A state's phase, and a scoring for each of the state's moves in the outline's graph."""

    dice: DicePhase
    scorings: list[Scoring]


@dataclass(eq=False)
class _Then:
    """A state for a roll or a gain that follows a move, so that every move has one target."""

    result: Any


class Outline:
    """A graph in which each phase is only a choice of the next state, and the menus of those."""

    def __init__(self, rule: Rule, start: Hashable) -> None:
        self.rule, self.start = rule, start
        self.tally: Tally | None = None
        self.inexact = False  # Whether any points carry an error.
        self.menus: dict[Any, Menu] = {}
        self._phases: dict[Any, DicePhase] = {}
        self._steps = 0
        self._scoring, self._part = cache(self._tabulate), cache(_part)
        self.graph = explore(self._outline, start)
        _require_open(self.graph)
        self.goal, self.bonus = (self.tally.goal, self.tally.bonus) if self.tally else (0, 0)
        budget.require("megabytes", len(self.graph.states) * self.goal / 2**17, "This tally")

    def _outline(self, state: Any) -> Any:
        phase = state.result if type(state) is _Then else self.rule(state)
        if type(phase) is not Phase:
            return phase
        self.tally = self.tally or phase.tally
        if phase.tally not in (None, self.tally):
            raise OddsError(
                f"A game has one Tally, and this has both {self.tally} and {phase.tally}. "
                "Keep the second total in the state."
            )
        dice = self._dice(phase)
        lines = [line for move in phase.moves.values() for line in self._lines(dice, move)]
        scorings = [scoring for scoring, _ in lines]
        allowed = reduce(or_, (scoring.allowed for scoring in scorings), 0)
        if stuck := (1 << len(dice.rolls)) - 1 - allowed:  # A bit for each roll with no move.
            roll = shown(dice.rolls[stuck.bit_length() - 1])
            raise OddsError(
                f"In the state {shown(state)}, no move is allowed for the roll {roll}. "
                "Add a move for it, even one that scores 0."
            )
        self.menus[state] = Menu(dice, scorings)
        thens = (_Then(then) if isinstance(then, Dist | Gain) else then for _, then in lines)
        return Choice(dict(enumerate(thens)), phase.player)

    def _dice(self, phase: Phase) -> DicePhase:
        try:
            dice = self._phases.get((phase.rule, phase.start))
        except TypeError:
            raise Misuse(f"A Phase starts at a hashable step, not {shown(phase.start)}.") from None
        if dice is None:
            dice = self._phases[phase.rule, phase.start] = DicePhase(phase.rule, phase.start)
            self._steps += len(dice.graph.states)
            if self._steps > budget.current().states:
                budget.refuse("states", "This game has too many phases (define their rule once)")
            if not dice.rolls:
                cycles.refuse_endless(dice.graph, range(len(dice.graph.states)))
        return dice

    def _lines(self, dice: DicePhase, move: Move) -> list[tuple[Scoring, Any]]:
        """A move as one scoring for each thing that can follow it."""
        scoring = self._scoring(dice, move.score, move.adds)
        if not callable(move.then):
            return [(scoring, move.then)] if scoring.allowed else []
        parts = defaultdict[Any, list[Any]](list)
        for result in scoring.distinct:
            then = move.then(result[0])
            if then is None or not isinstance(then, Hashable):
                raise Misuse(f"After {result[0]} points comes {shown(then)}, which is no state.")
            parts[_Then(then) if isinstance(then, Dist) else then].append(result)
        return [(self._part(scoring, frozenset(part)), then) for then, part in parts.items()]

    def _tabulate(self, dice: DicePhase, score: Any, adds: Any) -> Scoring:
        budget.tick()
        results = [scored(score, adds, roll) for roll in dice.rolls]
        self.inexact |= any(error_of(result[0]) for result in results if result)
        return Scoring(results)

    @cached_property
    def suits_floats(self) -> bool:
        """Whether the game has no cycles, and all its chances and points are exact."""
        graphs = [self.graph, *(dice.graph for dice in self._phases.values())]
        if self.inexact or error_of(self.bonus) or any(g.errors or g.gain_errors for g in graphs):
            return False
        return bool(self.layers) and all(map(cycles.layers, graphs[1:]))

    @cached_property
    def layers(self) -> list[list[int]]:
        """The outline's nodes in layers, from the start onward; empty if it has a cycle."""
        return cycles.layers(self.graph)

    @cached_property
    def tallies(self) -> list[int]:
        """For each node, a bit for each tally with which it can be reached."""
        graph, full = self.graph, 1 << self.goal

        @cache
        def raised(bits: int, additions: frozenset[int]) -> int:
            bits = reduce(or_, (bits << min(added, self.goal) for added in additions))
            return bits if bits < full else bits & (full - 1) | full

        tallies = [1] + [0] * (len(graph.states) - 1)
        for layer in self.layers:
            budget.tick()
            for node in layer:
                menu, bits = self.menus.get(graph.states[node]), tallies[node]
                for line, target in enumerate(graph.successors(node)):
                    tallies[target] |= raised(bits, menu.scorings[line].additions) if menu else bits
        return tallies

    def positions(self) -> int:
        """About how many states the game would have with every step and tally listed."""
        menus = map(self.menus.get, self.graph.states)
        steps = (len(menu.dice.graph.states) if menu else 1 for menu in menus)
        return sum(n * bits.bit_count() for n, bits in zip(steps, self.tallies, strict=True))


def scored(score: Any, adds: Any, roll: Any) -> tuple[Any, int] | None:
    """A move's points for a roll and its addition to the tally; None if it is not allowed."""
    points = score(roll)
    if points is None:
        return None
    if type(points) is not int and not (hasattr(points, "__float__") and points - points == 0):
        raise Misuse(
            f"A move scores {shown(points)} for the roll {shown(roll)}. "
            "Give a finite number, or None where the move is not allowed."
        )
    return points, as_count(adds(roll), "What a move adds to the tally") if adds else 0


def _part(scoring: Scoring, kept: frozenset[Any]) -> Scoring:
    return Scoring([result if result in kept else None for result in scoring.results])


def _require_open(graph: Graph) -> None:
    if graph.sees or graph.simultaneous:
        raise OddsError(
            "A game with a Phase cannot use sees or Simultaneous. Write the phase as plain states."
        )
