"""A game of rounds as a graph for the general solver. A state is the turns left and a stop."""

import re
from fractions import Fraction
from itertools import chain
from math import gcd, lcm
from operator import mul
from typing import NamedTuple, TypeAlias

from oddsmith.budget import tick
from oddsmith.core import Dist
from oddsmith.solver.graph import Graph, check_size, shown
from oddsmith.solver.rounds.turns import Roll, Step, Turns

State: TypeAlias = tuple[str, int]
_FEW_STOPS = 300  # With more, a round has so many outcomes that single turns are quicker.
_MOST_BITS = 2**29  # For working out whole rounds.


class _Round(NamedTuple):
    """The weight of each state after a round, and the mean number of turns taken in it."""

    weights: dict[State, int]
    turns: Fraction | int


class Unrolled:
    """Where turns are single rolls, a whole round is one step, which leaves far fewer states."""

    def __init__(self, turns: Turns, orders: Dist[str]) -> None:
        self.turns, self.orders = turns, orders
        few = len(turns.states) <= _FEW_STOPS and not turns.within
        rolls = few and not any(step.names or step.moves[0].error for step in turns.steps.values())
        self._rounds = (rolls and self._whole_rounds()) or {
            stop: _Round({(left, fresh): w for left, w in orders.weights.items()}, 0)
            for stop, fresh in turns.renewed.items()
        }

    def graph(self, opening: str) -> Graph:
        """Every state that play can reach from the start."""
        graph, within, ends = Graph(), self.turns.within, self.turns.ends
        number = graph.nodes.__getitem__
        number((opening, 0))
        for node, (left, stop) in enumerate(chain.from_iterable(graph.discovered())):
            if not node % 64:
                check_size(graph)
            moves, names, player = self._step(left, stop)
            if stop in ends:
                graph.ends[node] = ends[stop]
            later = left[1:]
            for states, weights, total, error, complete in moves:
                if left:
                    states = [
                        (left if s in within else "" if s in ends else later, s) for s in states
                    ]
                if error:
                    graph.errors[len(graph.totals)] = error
                    if not complete:
                        graph.cut.add(len(graph.totals))
                graph.add_move(map(number, states), weights, total)
            graph.names += names or [None] * len(moves)
            graph.players.append(1 if player else 0)
            graph.choices.append(bool(names))
            graph.first_move.append(len(graph.totals))
        check_size(graph)
        return graph

    def turns_begun(self, state: State) -> Fraction | int:
        """The mean number of turns that begin in the step from a state."""
        left, stop = state
        if left:
            return int(stop not in self.turns.within)
        return self._rounds[stop].turns

    def with_states(self, message: str) -> str:
        """A message of `solve`, with the rule's own states in place of the numbers of stops."""
        return re.sub(
            r"\(('[^']*'), (\d+)\)",
            lambda hit: f"({hit[1]}, {shown(self.turns.states[int(hit[2])])})",
            message,
        )

    def _step(self, left: str, stop: int) -> Step:
        """What can happen next. Between rounds, the roll leads to states and not to stops."""
        if stop in self.turns.ends:
            return Step([])
        if left:
            return self.turns.steps[left[0], stop]
        weights, orders = self._rounds[stop].weights, self.orders
        unit = gcd(*weights.values())
        shares = [weight // unit for weight in weights.values()]
        return Step([Roll([*weights], shares, sum(shares), orders.error, orders.complete)])

    def _whole_rounds(self) -> dict[int, _Round]:
        """The round that follows each stop, played backward; nothing if the numbers are too long.

        All that the rest of a round can lead to is one integer. Its lowest field of bits weighs the
        turns taken, and each further field a stop, so one sum of products mixes them all.
        """
        turns, places, size = self.turns, self.turns.places, len(self.turns.states)
        scales = dict.fromkeys(places.own, 1)  # A total that suits every roll of a turn.
        for (turn, _), step in turns.steps.items():
            scales[turn] = lcm(scales[turn], step.moves[0].total)
        totals = {0: 1}  # For each place of a round, and not those of the opening alone.
        for place, (turn, _, after) in enumerate(places.schedule, 1):
            if any(word.endswith(places.left[place]) for word in self.orders.weights):
                totals[place] = scales[turn] * totals[after]
        common = lcm(*totals.values())
        total = common * self.orders.total
        width = (total * len(totals)).bit_length()
        if len(totals) * size * size * width > _MOST_BITS:
            return {}
        packed = {0: [1 << width * (stop + 1) for stop in range(size)]}
        for place in list(totals)[1:]:
            tick()
            turn, _, after = places.schedule[place - 1]
            later, row = packed[after].__getitem__, [0] * size
            for stop, met in enumerate(turns.met):
                if stop in turns.ends:
                    row[stop] = later(stop) * scales[turn]
                elif met >> place & 1:
                    move = turns.steps[turn, stop].moves[0]
                    mixed = sum(map(mul, move.weights, map(later, move.stops)))
                    row[stop] = mixed * (scales[turn] // move.total) + totals[place]
            packed[place] = row
        firsts = list(zip(places.firsts, self.orders.weights.values(), strict=True))
        rounds = {}
        for stop, fresh in turns.renewed.items():
            fields = sum([packed[n][fresh] * (w * common // totals[n]) for n, w in firsts])
            weights = {}
            while (field := (fields.bit_length() - 1) // width) > 0:
                weights["", field - 1] = weight = fields >> field * width
                fields -= weight << field * width
            rounds[stop] = _Round(weights, Fraction(fields, total))
        return rounds
