"""Finding every state of a game, and numbering its states and moves."""

import itertools
import reprlib
from array import array
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from fractions import Fraction
from typing import Any

from oddsmith import budget
from oddsmith.core import Dist
from oddsmith.errors import Misuse
from oddsmith.numbers import bounded
from oddsmith.solver.gains import pushed_in, separate
from oddsmith.solver.rules import EVERYTHING, WORDS, Choice, End, Gain, Phase, Rule, Simultaneous

_short = reprlib.Repr()
_short.maxtuple, _short.maxother, _short.maxstring = 12, 120, 60
shown = _short.repr
_HANDFUL = 32  # States.
CLIP_IT = (
    "Clip an endless roll at the lowest outcome past which the game goes the same way, as in "
    "damage.clip(high=life). If there is none, make each try or reroll a step of the game."
)


class Graph:
    """A game in flat lists. A node is a state's number, and node 0 is the start.

    A node owns the moves from `first_move[node]` up to the next node's first, and a move owns its
    edges in the same way. A roll is a node with one unnamed move; an end has no moves. A `Gain`
    is no node: its points belong to the move on which it stands.
    """

    def __init__(self) -> None:
        # Looking a state up numbers it.
        self.nodes = defaultdict[Any, int](itertools.count().__next__)
        self.states: list[Any] = []
        self.first_move = array("Q", [0])
        self.players = bytearray()
        self.names: list[Any] = []
        self.choices = bytearray()  # Whether each node is a Choice or a Simultaneous.
        self.sees: dict[int, Any] = {}  # Of the nodes whose Choice says what its player sees.
        self.simultaneous: set[int] = set()  # The nodes whose moves are named (mine, yours).
        self.phased = False  # Whether exploring stopped at a Phase, which needs another method.
        self.ends: dict[int, End] = {}
        self.first_edge = array("Q", [0])
        self.totals: list[int] = []
        self.errors: dict[int, float] = {}  # Of the moves whose Dist is inexact.
        self.cut: set[int] = set()  # The moves that have more outcomes than are listed.
        self.gains: dict[int, Fraction | int] = {}  # The mean points of the moves with a Gain.
        self.gain_errors: dict[int, float] = {}  # The errors of those means, where they have any.
        self.targets = array("I")
        self.weights: list[int] = []

    def list_new(self) -> list[Any]:
        """Add to `states` those that have been looked up for the first time, and give them."""
        new = [*itertools.islice(reversed(self.nodes), len(self.nodes) - len(self.states))]
        new.reverse()
        self.states += new
        return new

    def discovered(self) -> Iterator[list[Any]]:
        """The states in order, a wave at a time, for as long as looking up finds new ones."""
        yield from iter(self.list_new, [])
        self.nodes.default_factory = None

    def moves(self, node: int) -> range:
        """The numbers of a node's moves."""
        return range(self.first_move[node], self.first_move[node + 1])

    def leads_to(self, move: int) -> list[int]:
        """The nodes that a move can lead to."""
        return self.targets[self.first_edge[move] : self.first_edge[move + 1]].tolist()

    def edges(self, move: int) -> "zip[tuple[int, int]]":
        """Each node that a move can lead to, with its weight out of the move's total."""
        low, high = self.first_edge[move], self.first_edge[move + 1]
        return zip(self.targets[low:high], self.weights[low:high], strict=True)

    def successors(self, node: int) -> list[int]:
        """The nodes that any of a node's moves can lead to."""
        first_edge, first_move = self.first_edge, self.first_move
        return self.targets[
            first_edge[first_move[node]] : first_edge[first_move[node + 1]]
        ].tolist()

    def owner(self, move: int) -> int:
        """The node that a move belongs to."""
        return bisect_right(self.first_move, move) - 1

    def deciding(self) -> Iterator[Any]:
        """The states that have more than one move."""
        return (state for node, state in enumerate(self.states) if len(self.moves(node)) > 1)

    def choosers(self, node: int) -> Iterator[tuple[int, Any, list[Any]]]:
        """Each player who picks a move at a node, what they see, and their moves' names."""
        names = self.names[self.first_move[node] : self.first_move[node + 1]]
        if node in self.simultaneous:
            for player in (0, 1):
                yield player, self.states[node], [*dict.fromkeys(pair[player] for pair in names)]
        elif self.choices[node]:
            yield self.players[node], self.sees.get(node, self.states[node]), names

    def picked(self, node: int, move: int, player: int) -> Any:
        """One player's part in a move."""
        return self.names[move][player] if node in self.simultaneous else self.names[move]

    def add_move(self, targets: Iterable[int], weights: Iterable[int], total: int) -> None:
        """Give a move to the node that is being built."""
        self.targets.extend(targets)
        self.weights += weights
        self.totals.append(total)
        self.first_edge.append(len(self.targets))

    def describe_cut(self, move: int) -> str:
        """The start of a message about a move that has more outcomes than are listed."""
        state = shown(self.states[self.owner(move)])
        return f"A roll in the state {state} has outcomes that are too rare to be listed"

    def result(self, move: int) -> Any:
        """The state or the `Dist` of states that a move leads to, after a `Gain` if it has any."""
        cases = [(self.states[target], weight) for target, weight in self.edges(move)]
        if len(cases) == 1 and move not in self.errors:
            then = cases[0][0]
        else:
            then = Dist.mix(cases, error=self.errors.get(move, 0.0), complete=move not in self.cut)
        if move not in self.gains:
            return then
        return Gain(bounded(Fraction(self.gains[move]), self.gain_errors.get(move, 0.0)), then)

    def following(self, policy: Sequence[int]) -> "Graph":
        """The game without choices in which each node plays its move of `policy`."""
        if not any(self.choices):
            return self
        chain = Graph()
        renumber = chain.nodes.__getitem__
        renumber(0)
        for place, node in enumerate(itertools.chain.from_iterable(chain.discovered())):
            if not place % 4096:
                budget.tick()
            if node in self.ends:
                chain.ends[place] = self.ends[node]
            else:
                move = policy[node]
                low, high = self.first_edge[move], self.first_edge[move + 1]
                if move in self.errors:
                    chain.errors[len(chain.totals)] = self.errors[move]
                    if move in self.cut:
                        chain.cut.add(len(chain.totals))
                targets = map(renumber, self.targets[low:high])
                chain.add_move(targets, self.weights[low:high], self.totals[move])
            chain.first_move.append(len(chain.totals))
        chain.players = chain.choices = bytearray(len(chain.states))
        chain.states = [self.states[node] for node in chain.states]
        chain.nodes.clear()  # Nothing looks up a chain's states.
        return chain


def explore(rule: Rule, start: Hashable) -> Graph:
    """Call the rule once on every state that can be reached from the start.

    States are taken a handful at a time, so that all they lead to is numbered in one go.
    """
    graph, like_ends = Graph(), dict[int, End]()
    _numbered(graph, [start])
    graph.list_new()
    done, handful, edges = 0, 1, 0
    next_check = 64  # Edges.
    while states := graph.states[done : done + handful]:
        moves = _add_nodes(graph, rule, states, like_ends)
        if graph.phased:
            return graph
        _add_moves(graph, moves)
        graph.list_new()
        done, before, edges = done + len(states), edges, len(graph.targets)
        if edges - before > 4096:  # Many such rolls at once could fill memory.
            handful = 1
        elif handful < _HANDFUL:
            handful += 1
        if edges > next_check:
            next_check = edges + min(next_check, 4096)
            check_size(graph)
    check_size(graph)
    graph.nodes.default_factory = None
    return graph


def _add_nodes(graph: Graph, rule: Rule, states: list[Any], like_ends: dict[int, End]) -> list[Any]:
    """Ask the rule about the next states, and give the result of each of their moves."""
    names, players, choices = graph.names, graph.players, graph.choices
    first_move = graph.first_move
    moves: list[Any] = []
    for state in states:
        result = state if type(state) in WORDS else rule(state)
        if type(result) is Gain:
            result = pushed_in(result)
        if isinstance(result, Choice):
            if result.sees is not EVERYTHING:
                graph.sees[len(players)] = result.sees
            players.append(1 if result.player else 0)
            choices.append(True)
            names += result.moves
            moves += result.moves.values()
        else:
            if isinstance(result, End):
                # With one object for like ends, the garbage collector has little to look through.
                like = like_ends.setdefault(id(result.outcome), result)
                graph.ends[len(players)] = like if like.score is result.score else result
            elif type(result) is Simultaneous:
                graph.simultaneous.add(len(players))
                names += result.moves
                moves += result.moves.values()
            elif type(result) is Phase:
                graph.phased = True
                break
            elif result is None:
                raise Misuse(
                    f"The rule returned nothing for the state {shown(state)}. "
                    "Return a Dist of next states, a Choice or an End."
                )
            else:
                names.append(None)
                moves.append(result)
            players.append(0)
            choices.append(type(result) is Simultaneous)
        first_move.append(len(names))
    return moves


def _add_moves(graph: Graph, moves: list[Any]) -> None:
    """Record where the next moves lead."""
    weights, totals, first_edge = graph.weights, graph.totals, graph.first_edge
    first = len(totals)
    onward: list[Any] = []
    for move in moves:
        if type(move) is Dist:
            roll = move._table
            if roll.error:
                graph.errors[len(totals)] = roll.error
                if not move.complete:
                    graph.cut.add(len(totals))
            onward += roll.weights
            weights += roll.weights.values()
            totals.append(roll.total)
        else:
            onward.append(move)
            weights.append(1)
            totals.append(1)
        first_edge.append(len(weights))
    if Gain in set(map(type, onward)):  # Take these moves back, and add them without their points.
        del weights[first_edge[first] :], totals[first:], first_edge[first + 1 :]
        _add_moves(graph, [_without_gains(graph, *move) for move in enumerate(moves, first)])
    else:
        graph.targets.fromlist(_numbered(graph, onward))


def _without_gains(graph: Graph, move: int, result: Any) -> Any:
    onward, points, error = separate(result)
    if onward is not result:
        graph.gains[move] = points
        if error:
            graph.gain_errors[move] = error
    return onward


def _numbered(graph: Graph, states: list[Any]) -> list[int]:
    try:
        return [*map(graph.nodes.__getitem__, states)]
    except TypeError:
        for state in states:
            try:
                hash(state)
            except TypeError:
                raise unhashable(state) from None
        raise


def check_size(graph: Graph) -> None:
    """Keep a game that is being explored to the limits, and report its progress."""
    if len(graph.nodes) > budget.current().states:
        budget.refuse("states", too_many(graph.states[-1]))
    if (done := len(graph.players)) > 4096:
        budget.progress("Finding states", done)
    else:
        budget.tick()


def too_many(state: object) -> str:
    """Why a game is past the limit on states."""
    return (
        f"This game has too many states, such as {shown(state)} "
        "(if a number in a state can grow for ever, cap it)"
    )


def unhashable(state: object) -> Misuse:
    """The error for a state that cannot be looked up."""
    return Misuse(
        f"A state must be hashable, and {shown(state)} is not. "
        "Use a tuple for a list, and Dist({...}) for a dict of chances."
    )
