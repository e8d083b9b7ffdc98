"""The value of a game of rounds, found for all the places of the round at once.

Stops that can reach each other are settled together, from the ends back, in whole units. An error
in the values that a group leads to passes through it no larger, so the groups' errors only add up.

Most groups are one position, to which play comes back if every turn misses. Given a guess x at its
value between rounds, playing the round backward gives f(x), and the truth has f(x) = x. If no way
of playing stays a whole round with more chance than s, then x is within |f(x) - x| / (1 - s) of it.
"""

from collections.abc import Callable
from fractions import Fraction
from operator import mul
from typing import TypeAlias

from oddsmith.budget import tick
from oddsmith.core import Dist
from oddsmith.numbers import bounded, round_up
from oddsmith.solver import cycles
from oddsmith.solver.gains import as_exact
from oddsmith.solver.graph import Graph
from oddsmith.solver.rounds.turns import Roll, Step, Turns
from oddsmith.solver.values import rational
from oddsmith.solver.values.equations import Costly

_BITS = 192
_ONE = 1 << _BITS
_CLOSE = 1 << 24  # The most units for |f(x) - x|.
_LEAST_LEAVING = _ONE >> 24  # For 1 - s.
_GROUP_ERROR = 1 << 64  # For scores up to 1: the above, and a rounding at every step of a round.
_GUESSES = 8
_LARGEST_CYCLE = 400  # With more states, the general solver is quicker.

# A move within a group: its weighted values outside at each place, its total, and its weight on
# each value within. A row is a stop's moves, and whether it takes the lowest.
_Option: TypeAlias = tuple[list[int], int, list[tuple[int, int]]]
_Row: TypeAlias = tuple[list[_Option], int]
_NEVER = Step([Roll([], [], 1)])  # A turn that is never taken at a stop may be worth anything.


def value(turns: Turns, orders: Dist[str]) -> Fraction:
    """The value of a game with no opening, unless a cycle is `Endless` or `Costly`."""
    values, groups = _Values(turns, orders), 0
    for groups, group in enumerate(cycles.components([0], turns.onward.__getitem__), 1):
        if not groups % 64:
            tick()
        values.settle(group)
    scores = {end.score for end in turns.ends.values()}
    low, high = Fraction(min(scores)), Fraction(max(scores))
    found = Fraction(values.begun[turns.renewed.get(0, 0)], _ONE)
    error = Fraction(groups * _GROUP_ERROR, _ONE) * max(Fraction(1), -low, high)
    return bounded(min(max(found, low), high), round_up(error))


class _Values:
    """For each turn and stop, the value of arriving there at each place where that turn comes."""

    def __init__(self, turns: Turns, orders: Dist[str]) -> None:
        self.turns, self.places, size = turns, turns.places, len(turns.states)
        self.shares, self.total = list(orders.weights.values()), orders.total
        # A stop counts as 0 until it is settled, so a sum over a move takes in only the way out.
        self.arriving = {turn: [[0] * len(own)] * size for turn, own in self.places.own.items()}
        self.begun = [0] * size  # The value of a round that begins at each stop.

    def settle(self, group: list[int]) -> None:
        """Fill in the values of stops that can reach each other, and lead only to settled ones."""
        turns, stop = self.turns, group[0]
        if stop in turns.ends:
            score = as_exact(turns.ends[stop].score)
            units = (score.numerator << _BITS) // score.denominator
            self._record(stop, [units] * len(self.places.left))
        elif len(group) == 1 and stop in turns.within and stop not in turns.onward[stop]:
            turn = turns.within[stop]
            moves, _, player = turns.steps[turn, stop]
            worths = [[x // move.total for x in self._outside(turn, move)] for move in moves]
            best = map(min if player else max, zip(*worths, strict=True))
            self.arriving[turn][stop] = list(best)
        elif not (self._settle_rolls(group) or self._settle_position(group)):
            self._settle_cycle(group)

    def _outside(self, turn: str, move: Roll) -> list[int]:
        if not move.stops:
            return [0] * len(self.places.own[turn])
        places = zip(*map(self.arriving[turn].__getitem__, move.stops), strict=True)
        return [sum(map(mul, move.weights, values)) for values in places]

    def _record(self, stop: int, by_place: list[int]) -> None:
        self.begun[stop] = self._mean(by_place)
        for turn, after in self.places.after.items():
            self.arriving[turn][stop] = [by_place[place] for place in after]

    def _settle_rolls(self, group: list[int]) -> bool:
        """Settle a lone position in which every turn is one roll, where f is a straight line."""
        here, rolls = group[0], {}
        if len(group) > 1 or self.turns.renewed.get(here) != here:
            return False
        for turn in self.places.own:
            move, *others = self.turns.steps.get((turn, here), _NEVER).moves
            if others:
                return False
            stay = move.weights[move.stops.index(here)] if here in move.stops else 0
            rolls[turn] = self._outside(turn, move), stay, move.total
        gone, stays = [0], [_ONE]  # At each place: the value of leaving, and the chance to stay.
        for turn, column, after in self.places.schedule:
            outside, stay, total = rolls[turn]
            gone.append((outside[column] + stay * gone[after]) // total)
            stays.append(stay * stays[after] // total)
        if (leaving := _ONE - self._mean(stays)) < _LEAST_LEAVING:
            return False
        last = (self._mean(gone) << _BITS) // leaving
        self._record(here, [x + (s * last >> _BITS) for x, s in zip(gone, stays, strict=True)])
        return True

    def _settle_position(self, group: list[int]) -> bool:
        """Settle a group with one position, by the secant method; False if that does not do."""
        within, onward = self.turns.within, self.turns.onward
        positions = [stop for stop in group if stop not in within]
        if len(positions) != 1:
            return False
        here = positions[0]
        chains: dict[str, list[int]] = {turn: [here] for turn in self.places.after}
        if inside := set(group) - {here}:
            for stop, *loop in cycles.components(inside, lambda s: inside.intersection(onward[s])):
                if loop:
                    return False
                chains[within[stop]].append(stop)
        rows = {turn: self._rows(turn, chain) for turn, chain in chains.items()}
        if not all(total for turn in rows.values() for row, _ in turn for _, total, _ in row):
            return False
        play = self._backward(rows)
        if (fresh := self.turns.renewed.get(here)) != here:
            by_place, midturns = play(0 if fresh is None else self.begun[fresh])
        else:
            if (leaving := _ONE - self._staying(rows)) < _LEAST_LEAVING:
                return False
            guess, rise, run = 0, leaving, _ONE  # The gap f(x) - x falls by `rise` over `run`.
            gap = self._mean(play(guess)[0])
            for _ in range(_GUESSES):
                run = gap * run // (rise or 1)
                guess += run
                by_place, midturns = play(guess)
                rise, gap = gap, self._mean(by_place) - guess
                rise -= gap
                if abs(gap) <= _CLOSE:
                    break
            else:
                return False
        self._record(here, by_place)
        for turn, chain in chains.items():
            for n in range(1, len(chain)):
                self.arriving[turn][chain[n]] = [known[n] for known in midturns[turn]]
        return True

    def _rows(self, turn: str, chain: list[int]) -> list[_Row]:
        """A turn's steps within a group, last first. `chain` is its position and its midturns."""
        rows = []
        for stop in (*chain[1:], chain[0]):
            moves, _, player = self.turns.steps.get((turn, stop), _NEVER)
            options = []
            for move in moves:
                total, inside = move.total, []
                for n, other in enumerate(chain):
                    if other in move.stops:
                        weight = move.weights[move.stops.index(other)]
                        if n and other == stop:  # The move is repeated until it leaves.
                            total -= weight
                        else:
                            inside.append((n, weight))
                options.append((self._outside(turn, move), total, inside))
            rows.append((options, player))
        return rows

    def _backward(
        self, rows: dict[str, list[_Row]]
    ) -> Callable[[int], tuple[list[int], dict[str, list[list[int]]]]]:
        """From a position's value as the round ends, its values and its midturns' at each place."""

        def play(last: int) -> tuple[list[int], dict[str, list[list[int]]]]:
            by_place = [last]
            midturns: dict[str, list[list[int]]] = {turn: [] for turn in rows}
            for turn, column, after in self.places.schedule:
                known = [by_place[after]]
                for options, lowest in rows[turn]:
                    best = None
                    for outside, total, inside in options:
                        worth = outside[column]
                        for n, weight in inside:
                            worth += weight * known[n]
                        worth //= total
                        if best is None or (worth < best if lowest else worth > best):
                            best = worth
                    known.append(best)  # type: ignore[arg-type]
                by_place.append(known[-1])
                midturns[turn].append(known)
            return by_place, midturns

        return play

    def _staying(self, rows: dict[str, list[_Row]]) -> int:
        """The most chance, however both play, that a round leaves the position as it was."""
        stays = {}
        for turn, steps in rows.items():
            known = [_ONE]
            for options, _ in steps:
                most = 0
                for _, total, inside in options:
                    most = max(most, sum([weight * known[n] for n, weight in inside]) // total)
                known.append(most)
            stays[turn] = known[-1]
        by_place = [_ONE]
        for turn, _, after in self.places.schedule:
            by_place.append(by_place[after] * stays[turn] >> _BITS)
        return self._mean(by_place)

    def _mean(self, by_place: list[int]) -> int:
        """The value before the order of the round is rolled."""
        firsts = map(by_place.__getitem__, self.places.firsts)
        return int(sum(map(mul, self.shares, firsts)) // self.total)

    def _settle_cycle(self, group: list[int]) -> None:
        """Settle any group, as a game of its own with a node for each stop at each place."""
        turns, within = self.turns, self.turns.within
        places = range(len(self.places.left))
        states = [(n, stop) for n in places for stop in group if turns.met[stop] >> n & 1]
        if len(states) > _LARGEST_CYCLE:
            raise Costly
        nodes = {state: node for node, state in enumerate(states)}
        graph, exits = Graph(), list[int]()
        members = set(group)

        def add(edges: list[tuple[int, int]], total: int, way_out: int) -> None:
            if leaving := total - sum([weight for _, weight in edges]):
                edges.append((len(states) + len(exits), leaving))
                exits.append(way_out // leaving)
            graph.add_move([to for to, _ in edges], [weight for _, weight in edges], total)

        for place, stop in states:
            if place:
                turn, column, after = self.places.schedule[place - 1]
                moves, _, player = turns.steps[turn, stop]
                arriving = self.arriving[turn]
                for move in moves:
                    edges, way_out = [], 0
                    for to, weight in zip(move.stops, move.weights, strict=True):
                        if to in members:
                            edges.append((nodes[place if to in within else after, to], weight))
                        else:
                            way_out += weight * arriving[to][column]
                    add(edges, move.total, way_out)
            elif (fresh := turns.renewed[stop]) in members:
                firsts = [nodes[first, fresh] for first in self.places.firsts]
                add(list(zip(firsts, self.shares, strict=True)), self.total, 0)
            else:
                add([], 1, self.begun[fresh])
            graph.players.append(player if place else 0)
            graph.first_move.append(len(graph.totals))
        graph.states = [*states, *exits]
        found = dict(zip(states, rational.settle(graph, exits), strict=True))
        for stop in group:
            if turn := within.get(stop, ""):
                own = self.places.own[turn]
                self.arriving[turn][stop] = [found.get((place, stop), 0) for place in own]
            else:
                self._record(stop, [found.get((n, stop), 0) for n in range(len(self.places.left))])
