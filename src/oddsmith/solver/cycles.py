"""The cycles of a game: which states can recur, and where play can go round for ever.

A stall is a set of states, with some moves of each, that those moves never leave and within which
each state can reach every other. (The literature calls it an end component.) Nobody may stall for
ever, so a move is worth only what it leads to in play that ends.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import NoReturn, TypeAlias

from oddsmith.budget import tick
from oddsmith.errors import OddsError, Unknown
from oddsmith.solver.graph import Graph, shown

Moves: TypeAlias = Mapping[int, Sequence[int]]  # Some moves for each of some nodes.
_PLACED = 1 << 62  # Later than any turn in a search, for a node whose group has been given.


class Endless(OddsError):
    """The game can go on for ever; the message shows the cycle.

    >>> from oddsmith import solve
    >>> solve(lambda light: not light, True)
    Traceback (most recent call last):
    oddsmith.solver.cycles.Endless: This game cannot end once ...: True -> False -> True. Give ...
    """


def components(
    roots: Iterable[int], successors: Callable[[int], Iterable[int]]
) -> Iterator[list[int]]:
    """The groups of nodes that can reach each other, each after all that it leads to (Tarjan).

    Within a group, a node comes after those it leads to, except by the edges that close cycles.
    """
    low: dict[int, int] = {}  # The earliest turn in the search that a node is known to reach.
    lowest = low.get
    finished: list[int] = []
    for root in roots:
        if root in low:
            continue
        low[root] = len(low)
        path = [(root, low[root], 0, iter(successors(root)))]
        while path:
            node, turn, place, rest = path[-1]
            least = low[node]
            for target in rest:
                reached = lowest(target)
                if reached is None:
                    low[node] = least
                    low[target] = reached = len(low)
                    path.append((target, reached, len(finished), iter(successors(target))))
                    break
                if reached < least:
                    least = reached
            else:
                path.pop()
                finished.append(node)
                if least == turn:
                    group = finished[place:]
                    del finished[place:]
                    for member in group:
                        low[member] = _PLACED
                    yield group
                else:
                    low[node] = least
                    parent = path[-1][0]
                    if least < low[parent]:
                        low[parent] = least


def is_cycle(graph: Graph, component: list[int]) -> bool:
    """Whether play can come back to the nodes of a component."""
    return len(component) > 1 or component[0] in graph.successors(component[0])


def layers(graph: Graph) -> list[list[int]]:
    """The nodes from the start onward, each after all that lead to it; empty given a cycle."""
    waiting = [0] * len(graph.states)
    for target in graph.targets:
        waiting[target] += 1
    found = [[] if waiting[0] else [0]]
    for layer in found:
        ready = []
        for node in layer:
            for target in graph.successors(node):
                waiting[target] -= 1
                if not waiting[target]:
                    ready.append(target)
        if ready:
            found.append(ready)
    return [] if any(waiting) else found


def stalls(graph: Graph, allowed: Moves, stubborn: int | None = None) -> list[Moves]:
    """The largest stalls of the allowed moves; a `stubborn` player plays all of theirs or none."""
    found: list[Moves] = []
    pending = [allowed]
    while pending:
        tick()
        part = _closed(graph, pending.pop(), stubborn, found)
        onward = {
            n: [t for move in moves for t in graph.leads_to(move)] for n, moves in part.items()
        }
        groups = list(components(part, onward.__getitem__))
        if len(groups) == 1:
            found.append(part)
        else:
            pending += ({node: part[node] for node in group} for group in groups)
    return found


def _closed(graph: Graph, allowed: Moves, stubborn: int | None, found: list[Moves]) -> Moves:
    """What is left once every move that can lead outside what is left has been dropped.

    A node that is left only with staying put goes to `found`, as a stall by itself.
    """
    kept = {node: list(moves) for node, moves in allowed.items() if moves}
    into = _arrivals(graph, kept)
    outside = [target for target in into if target not in kept]
    for target in outside:
        for node, move in into[target]:
            if move in kept.get(node, ()):
                kept[node].remove(move)
                broken = graph.players[node] == stubborn
                if broken or all(graph.leads_to(other) == [node] for other in kept[node]):
                    if (staying := kept.pop(node)) and not broken:
                        found.append({node: staying})
                    outside.append(node)
    return kept


def _arrivals(graph: Graph, allowed: Moves) -> dict[int, list[tuple[int, int]]]:
    into = defaultdict(list)
    for node, moves in allowed.items():
        for move in moves:
            for target in graph.leads_to(move):
                into[target].append((node, move))
    return into


def ways_out(graph: Graph, allowed: Moves, reluctant: int | None = None) -> dict[int, list[int]]:
    """For each node that has any, the allowed moves that can bring it nearer to leaving the set.

    A `reluctant` player's node counts as on the way out only once all its moves are.
    """
    into = _arrivals(graph, allowed)
    ways: dict[int, list[int]] = {}
    onward: dict[int, set[int]] = defaultdict(set)
    nearer = [target for target in into if target not in allowed]
    while nearer:
        arrivals = [pair for target in nearer for pair in into[target] if pair[0] not in ways]
        for node, move in arrivals:
            onward[node].add(move)
        nearer = [
            node
            for node in dict(arrivals)
            if graph.players[node] != reluctant or len(onward[node]) == len(allowed[node])
        ]
        ways.update((node, sorted(onward[node])) for node in nearer)
    return ways


def standoffs(graph: Graph, tied: Moves) -> Iterator[tuple[int, int, Moves]]:
    """Where one player can wait at no cost: a node of the other, a worse move of it, and the stall.

    If that move would end the wait, the value depends on who has to give in.
    """
    for player in (0, 1):
        for stall in stalls(graph, tied, stubborn=player):
            for node in stall:
                if graph.players[node] == player:
                    yield from ((node, m, stall) for m in graph.moves(node) if m not in tied[node])


def refuse_standoff(graph: Graph, node: int, stall: Moves) -> NoReturn:
    """Refuse a game whose rules do not say who has to give in."""
    cause = "Best play never ends, as neither player gains by leaving this cycle"
    if graph.errors:
        cause += ", as far as its inexact rolls can tell"
    fix = "Add a rule that ends it, such as a draw or a limit on passing."
    _refuse(graph, node, stall, cause, fix)


def refuse_endless(graph: Graph, nodes: Sequence[int]) -> NoReturn:
    """Refuse a game that can reach these nodes, which lead only to each other."""
    _refuse(
        graph,
        min(nodes),
        {node: graph.moves(node) for node in nodes},
        "This game cannot end once it enters this cycle",
        "Give one of these states a way to reach an End.",
    )


def refuse_gaining(graph: Graph, moves: Moves, or_waiting: bool) -> NoReturn:
    """Refuse a game in which some of these moves go round a cycle that pays a player."""
    found = stalls(graph, moves)
    paying = ((n, s) for s in found for n in s if any(map(graph.gains.get, s[n])))
    node, stall = next(paying, (min(found[0]), found[0]))
    waiting = ", or wait at no cost," if or_waiting else ""
    fix = "Limit the repeats; or, if the points are a cost, make them negative for player 0."
    _refuse(graph, node, stall, f"A player can gain for ever{waiting} in this cycle", fix)


def _refuse(graph: Graph, start: int, stall: Moves, cause: str, fix: str) -> NoReturn:
    if cut := graph.cut.intersection(move for moves in stall.values() for move in moves):
        raise Unknown(
            f"{graph.describe_cut(min(cut))}, and only they could take play out of a cycle. "
            "Use a roll that lists them, such as d(6).explode(depth=50), or give the rare "
            "event's chance directly."
        ) from None
    raise Endless(f"{cause}: {shortest_cycle(graph, start, stall)}. {fix}") from None


def shortest_cycle(graph: Graph, start: int, stall: Moves) -> str:
    """The states on the shortest way from a node back to itself by these moves, for a message."""
    came_from: dict[int, int] = {}
    queue = [start]
    for node in queue:
        for target in (target for move in stall[node] for target in graph.leads_to(move)):
            if target not in came_from:
                came_from[target] = node
                queue.append(target)
    cycle = [start, came_from[start]]
    while cycle[-1] != start:
        cycle.append(came_from[cycle[-1]])
    steps = [shown(graph.states[node]) for node in reversed(cycle)]
    if len(steps) > 8:
        steps[5:-2] = [f"({len(steps) - 7:,} more)"]
    return " -> ".join(steps)
