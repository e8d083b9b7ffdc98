"""A phase as a short list of array operations, which value it for many states at once."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from graphlib import TopologicalSorter
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np

from oddsmith import budget
from oddsmith.solver.arrays import Array
from oddsmith.solver.phases.outline import DicePhase

BEST = (np.maximum, np.minimum)  # By player.
_MEAN = 2


class _Part(NamedTuple):
    """The best of some values for a player, or their mean plus a gain."""

    kind: int  # A player, or _MEAN.
    inputs: tuple[Hashable, ...]
    chances: tuple[float, ...] = ()
    gain: float = 0


class Operations:
    """Fills a table with a row for each part of a phase; its first rows are the final rolls.

    `roundings` and `gains` bound the roundings and the size of the points on any way through.
    """

    def __init__(self, dice: DicePhase) -> None:
        parts, names = _parts(dice)
        levels: dict[Hashable, int] = defaultdict(int)
        for name in TopologicalSorter({n: part.inputs for n, part in parts.items()}).static_order():
            if name in parts:
                levels[name] = 1 + max(levels[source] for source in parts[name].inputs)

        def shape(name: Hashable) -> tuple[int, int, int]:
            return levels[name], parts[name].kind, len(parts[name].inputs)

        order = sorted(parts, key=shape)
        rolls = [("roll", roll) for roll in dice.rolls]
        rows = {name: row for row, name in enumerate([*rolls, *order])}
        self.rows = [rows[name] for name in names]  # By node.
        self.size, self.roundings, self.gains = len(rows), 0, 0.0
        self._steps: list[tuple[int, slice, Any, Any, Any]] = []
        for (_, kind, count), alike in groupby(order, shape):
            group = list(alike)
            span = slice(rows[group[0]], rows[group[-1]] + 1)
            inputs = np.array([[rows[source] for source in parts[n].inputs] for n in group]).T
            chances = np.array([parts[name].chances for name in group]).T
            gains = np.array([[parts[name].gain] for name in group])
            self._steps.append((kind, span, inputs.copy(), chances, gains if gains.any() else None))
            self.roundings += count + 3 if kind == _MEAN else 0
            self.gains += float(abs(gains).max())

    def run(self, table: Array) -> None:
        """Fill in the rows after the rolls, in every column."""
        for kind, span, inputs, chances, gains in self._steps:
            if kind == _MEAN:
                np.einsum("kr,krc->rc", chances, table.take(inputs, axis=0), out=table[span])
                if gains is not None:
                    table[span] += gains
            else:
                BEST[kind].reduce(table.take(inputs, axis=0), axis=0, out=table[span])


def _parts(dice: DicePhase) -> tuple[dict[Hashable, _Part], list[Hashable]]:
    """Each part by its name, and the name of each node's value."""
    graph = dice.graph
    names: list[Hashable] = list(range(len(graph.states)))
    for node, end in graph.ends.items():
        names[node] = "roll", end.outcome
    parts: dict[Hashable, _Part] = {}
    alike: dict[_Part, Hashable] = {}

    def mean(move: int) -> _Part:
        chances = tuple(weight / graph.totals[move] for _, weight in graph.edges(move))
        inputs = tuple(names[target] for target in graph.leads_to(move))
        return _Part(_MEAN, inputs, chances, float(graph.gains.get(move, 0)))

    def named(move: int) -> Hashable:
        part = mean(move)
        if len(part.inputs) == 1 and not part.gain:
            return part.inputs[0]
        name = alike.setdefault(part, ("move", move))
        parts[name] = part
        return name

    choices: list[dict[int, list[Hashable]]] = [{}, {}]
    for node, player in enumerate(graph.players):
        budget.tick()
        if graph.choices[node]:
            choices[player][node] = list(dict.fromkeys(map(named, graph.moves(node))))
        elif node not in graph.ends:
            parts[node] = mean(graph.first_move[node])
    for player, offers in enumerate(choices):
        parts |= _shared(player, offers)
    return parts, names


def _shared(player: int, offers: dict[int, list[Hashable]]) -> dict[Hashable, _Part]:
    """A player's choices, with the comparisons that they have in common made once.

    Whoever may keep two sixes may also keep one, or none. So each option is compared once with
    those that are always offered beside it, and a choice needs only its widest options.
    """
    owners = defaultdict[Hashable, list[int]](list)
    for node, options in offers.items():
        for option in options:
            owners[option].append(node)
    common = [option for option in owners if len(owners[option]) > 1]
    common.sort(key=lambda option: -len(owners[option]))
    bits = {option: 1 << place for place, option in enumerate(common)}
    offered = {node: sum(bits.get(option, 0) for option in offers[node]) for node in offers}
    covered: list[int] = []  # For each common option, the bits of those that its part compares.
    names: list[Hashable] = []
    parts: dict[Hashable, _Part] = {}

    def best(own: Sequence[Hashable], rest: int) -> _Part:
        inputs = list(own)
        while rest:
            place = rest.bit_length() - 1
            inputs.append(names[place])
            rest &= ~covered[place]
        return _Part(player, tuple(inputs))

    for option in common:
        budget.tick()
        beside = bits[option] - 1
        for node in owners[option]:
            beside &= offered[node]
        names.append(("best", player, option) if beside else option)
        covered.append(beside | bits[option])
        if beside:
            parts[names[-1]] = best([option], beside)
    for node, options in offers.items():
        parts[node] = best([option for option in options if option not in bits], offered[node])
    return parts
