"""A game as sequences of each player's own moves, with a payoff for each pair of sequences.

This is the sequence form of Koller, Megiddo and von Stengel. The mean score is linear in the
weights that a strategy gives its sequences, so long as nobody forgets what they did or saw.
"""

from collections import defaultdict
from collections.abc import Mapping
from operator import mul
from typing import Any, NamedTuple, TypeAlias

from flint import fmpq

from oddsmith.budget import progress
from oddsmith.solver.graph import Graph
from oddsmith.solver.hidden.views import refuse_forgetting
from oddsmith.solver.mixes.matrices import solve_matrix
from oddsmith.solver.mixes.stages import Stages, stage
from oddsmith.solver.values.units import Amounts, to_fmpq

Sight: TypeAlias = tuple[int, Any]  # A player, and what they see.
NamedMix: TypeAlias = Mapping[Any, fmpq]  # The chance of each move, by name.
Weights: TypeAlias = dict[tuple[int, int], fmpq]  # By the sequences of player 0 and player 1.

ZERO, ONE = fmpq(0), fmpq(1)


class View(NamedTuple):
    """A decision, made alike in all the states that look the same; `node` is one of them."""

    seen: Any
    node: int
    parents: dict[int, fmpq]  # The sequences that lead here, each with the share that it brings.
    sequences: dict[Any, int]  # By the name of the move that each ends in.


class SequenceForm:
    """Each player's views, in order of play, and the payoffs. Sequence 0 is the empty one.

    `mixes` starts with the players' habits, which count as chance. It gains the best play in the
    states after which nothing is hidden: those are solved backwards, and then count as ends.
    """

    def __init__(
        self, graph: Graph, order: list[int], scores: Amounts, habits: Mapping[Sight, NamedMix]
    ) -> None:
        self.graph, self.mixes = graph, dict(habits)
        self.views: list[list[View]] = [[], []]
        self.sizes = [1, 1]
        self.payoffs: Weights = defaultdict(fmpq)
        self._by_sight: dict[Sight, View] = {}
        self._endings = Stages(graph)
        self._worth = worth = self._endings.values
        for node, score in scores.items():
            worth[node] = to_fmpq(score)
        for done, node in enumerate(reversed(order)):
            if not done % 256:
                progress("Solving the endings", done, len(order))
            open_play = node not in graph.sees and node not in scores
            if open_play and all(worth[target] is not None for target in graph.successors(node)):
                self._settle(node)
        if worth[0] is not None:
            self.payoffs[0, 0] = worth[0]
        self._reach = defaultdict[int, Weights](dict, {0: {(0, 0): ONE}})
        for done, node in enumerate(order):
            if not done % 256:
                progress("Listing sequences of moves", done, len(order))
            if worth[node] is None:
                self._pass_on(node)

    def _settle(self, node: int) -> None:
        """Solve a node that is seen in full, as are all after it."""
        seen, names = self.graph.states[node], stage(self.graph, node).names
        players = [player for player, *_ in self.graph.choosers(node)]
        matrix = self._endings.matrix(node)
        for player in players:
            if habit := self.mixes.get((player, seen)):  # It leaves them one move: its average.
                chances = [habit.get(name, ZERO) for name in names[player]]
                replies = matrix if player else zip(*matrix, strict=True)
                means = [sum(map(mul, chances, reply)) for reply in replies]
                matrix = [[mean] for mean in means] if player else [means]
        self._worth[node], best = solve_matrix(matrix)
        for player in players:
            if (player, seen) not in self.mixes:
                chances = [fmpq(weight, sum(best[player])) for weight in best[player]]
                self.mixes[player, seen] = dict(zip(names[player], chances, strict=True))

    def _pass_on(self, node: int) -> None:
        """Send the weights that reach a node along its moves."""
        graph, here = self.graph, self._reach.pop(node)
        picks: list[tuple[int, View | None, NamedMix]] = []
        for player, seen, names in graph.choosers(node):
            habit, view = self.mixes.get((player, seen)), None
            if habit is None:
                view, here = self._view(node, player, seen, names, here)
            elif len({pair[player] for pair in here}) > 1:  # Ways join here, habit or not.
                joint, here = self._view(node, player, seen, [None], here)
                here = _after(here, player, joint.sequences[None])
            picks.append((player, view, habit or {}))
        for move in graph.moves(node):
            weights = here
            for player, view, habit in picks:
                name = graph.picked(node, move, player)
                if view is None:
                    weights = {pair: w * habit.get(name, ZERO) for pair, w in weights.items()}
                else:
                    weights = _after(weights, player, view.sequences[name])
            self._send(move, weights)

    def _send(self, move: int, weights: Weights) -> None:
        graph = self.graph
        payoff = to_fmpq(graph.gains[move]) if move in graph.gains else ZERO
        total = graph.totals[move]
        for edge in range(graph.first_edge[move], graph.first_edge[move + 1]):
            target, chance = graph.targets[edge], ONE
            if total != 1:
                chance = fmpq(graph.weights[edge], total)
            if self._worth[target] is not None:
                payoff += chance * self._worth[target]
            else:
                there = self._reach[target]
                for pair, weight in weights.items():
                    there[pair] = there.get(pair, ZERO) + weight * chance
        if payoff:
            for pair, weight in weights.items():
                self.payoffs[pair] += weight * payoff

    def _view(
        self, node: int, player: int, seen: Any, names: list[Any], here: Weights
    ) -> tuple[View, Weights]:
        """A player's view at a node, and the weights with which play goes on from it."""
        first = next(iter(here))
        parents = {first[player]: ONE}
        if len(here) > 1 and any(pair[player] != first[player] for pair in here):
            # Whoever sees the whole state need not recall the way there, if the other player's
            # moves were the same on each way: the ways can then be added up.
            other = 1 - player
            if node in self.graph.sees or any(pair[other] != first[other] for pair in here):
                refuse_forgetting(self.graph, player, self._fork(node), seen)
            parents, here = {pair[player]: weight for pair, weight in here.items()}, {first: ONE}
        view = self._by_sight.get((player, seen))
        if view is None:
            sequences = {name: number for number, name in enumerate(names, self.sizes[player])}
            self.sizes[player] += len(names)
            view = self._by_sight[player, seen] = View(seen, node, parents, sequences)
            self.views[player].append(view)
        elif view.parents != parents:
            refuse_forgetting(self.graph, player, (view.node, node), seen)
        return view, here

    def _fork(self, node: int) -> tuple[int, int]:
        """Two nodes from which different ways come together, at or before this one."""
        graph = self.graph
        sources = defaultdict[int, list[int]](list)
        for source in range(len(graph.states)):
            for target in graph.successors(source):
                sources[target].append(source)
        while len(sources[node]) == 1:
            node = sources[node][0]
        return sources[node][0], sources[node][-1]


def _after(weights: Weights, player: int, sequence: int) -> Weights:
    """The same weights, once a player has come to a new sequence."""
    return {(a, sequence) if player else (sequence, b): w for (a, b), w in weights.items()}
