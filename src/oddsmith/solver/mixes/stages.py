"""A game as a matrix of moves at each node, and the plain games left when mixes are fixed."""

from collections.abc import Collection, Sequence
from fractions import Fraction
from itertools import chain
from math import lcm
from typing import Any, NamedTuple

from oddsmith.budget import tick
from oddsmith.solver.graph import Graph
from oddsmith.solver.mixes.matrices import Matrix, Mix, Mixes
from oddsmith.solver.rules import End
from oddsmith.solver.values.units import to_fmpq, to_fraction

_ANYWHERE = -1  # Stands for a start that leads to every node, so that all of them get solved.


class Stage(NamedTuple):
    """The names of each player's moves at a node, and the graph's move for each pair of them."""

    names: tuple[list[Any], list[Any]]
    moves: list[list[int]]

    def lines(self, player: int) -> Sequence[Sequence[int]]:
        """For each move of a player's, the graph's moves that it can be a part of."""
        return list(zip(*self.moves, strict=True)) if player else self.moves


def stage(graph: Graph, node: int) -> Stage:
    """A node as a matrix, in which a player who has no say has one move."""
    moves = graph.moves(node)
    names = graph.names[moves.start : moves.stop]
    if node in graph.simultaneous:
        mine, yours = map(dict.fromkeys, zip(*names, strict=True))
        named = dict(zip(names, moves, strict=True))
        return Stage((list(mine), list(yours)), [[named[a, b] for b in yours] for a in mine])
    if graph.players[node]:
        return Stage(([None], names), [list(moves)])
    return Stage((names, [None]), [[move] for move in moves])


class Stages:
    """A game with each node's value and mixes, as far as they have been found."""

    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self.values: list[Any] = [None] * len(graph.states)
        self.mixes: dict[int, Mixes] = {}

    def matrix(self, node: int) -> Matrix:
        """What each pair of moves is worth."""
        return [list(map(self._worth, row)) for row in stage(self.graph, node).moves]

    def _worth(self, move: int) -> Any:
        graph, values = self.graph, self.values
        if (total := graph.totals[move]) == 1:
            worth = values[graph.targets[graph.first_edge[move]]]
        else:
            worth = sum([values[target] * weight for target, weight in graph.edges(move)]) / total
        if gain := graph.gains.get(move):
            return worth + to_fmpq(gain)
        return worth

    def fixing(
        self, players: Collection[int], cycle: Collection[int] = (), everywhere: bool = True
    ) -> Graph:
        """The plain game in which these players keep to their mixes; its `nodes` maps ours to its.

        Given a `cycle`, it ends on leaving those nodes, and takes their rolls to be exact.
        """
        graph, plain = self.graph, Graph()
        inside = cycle or range(len(graph.states))
        plain.nodes[_ANYWHERE if everywhere else 0]  # Looking the start up numbers it.
        for place, node in enumerate(chain.from_iterable(plain.discovered())):
            tick()
            chooser = None
            if node == _ANYWHERE:
                _add_move(plain, dict.fromkeys(inside, 1))
            elif node not in inside:
                plain.ends[place] = End(to_fraction(self.values[node]))
            elif node in graph.ends:
                plain.ends[place] = graph.ends[node]
            else:
                here, mixes = stage(graph, node), self.mixes[node]
                chooser = next((p for p in (0, 1) if p not in players and len(mixes[p]) > 1), None)
                if chooser is None:
                    both = [a * b for a in mixes[0] for b in mixes[1]]
                    self._blend(plain, list(chain(*here.moves)), both, bool(cycle))
                else:
                    for line in here.lines(chooser):
                        self._blend(plain, line, mixes[1 - chooser], bool(cycle))
            plain.players.append(chooser or 0)
            plain.choices.append(chooser is not None)
            plain.first_move.append(len(plain.totals))
        plain.states = [graph.states[max(node, 0)] for node in plain.states]
        return plain

    def _blend(self, plain: Graph, moves: Sequence[int], mix: Mix, ignore_errors: bool) -> None:
        """Add one move that plays several by weight."""
        graph, blend = self.graph, len(plain.totals)
        played = {move: weight for move, weight in zip(moves, mix, strict=True) if weight}
        scale = lcm(*(graph.totals[move] for move in played))
        onward: dict[int, int] = {}
        for move, share in played.items():
            factor = share * scale // graph.totals[move]
            for target, weight in graph.edges(move):
                onward[target] = onward.get(target, 0) + factor * weight
        _add_move(plain, onward)
        if gains := [graph.gains[move] * w for move, w in played.items() if move in graph.gains]:
            plain.gains[blend] = Fraction(sum(gains), sum(mix))
        if ignore_errors:
            return
        for ours, theirs in (graph.errors, plain.errors), (graph.gain_errors, plain.gain_errors):
            if error := max(ours.get(move, 0.0) for move in played):
                theirs[blend] = error
        if not graph.cut.isdisjoint(played):
            plain.cut.add(blend)


def _add_move(plain: Graph, onward: dict[int, int]) -> None:
    plain.names.append(None)
    plain.add_move(map(plain.nodes.__getitem__, onward), onward.values(), sum(onward.values()))
