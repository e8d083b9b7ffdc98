"""What each player sees when choosing, and the checks that a game of hidden information needs."""

from typing import Any, NoReturn

from oddsmith.budget import tick
from oddsmith.errors import OddsError
from oddsmith.solver.cycles import Endless, components, is_cycle, layers, shortest_cycle
from oddsmith.solver.graph import Graph, shown


def offers(graph: Graph) -> dict[tuple[int, Any], list[Any]]:
    """The moves of each player on each sight, which must agree in all states that look alike."""
    found: dict[tuple[int, Any], tuple[int, list[Any]]] = {}
    for node in range(len(graph.states)):
        if not node % 4096:
            tick()
        for player, seen, names in graph.choosers(node):
            first, known = found.setdefault((player, seen), (node, names))
            if first == node:
                continue
            if first not in graph.sees or node not in graph.sees:
                raise OddsError(
                    f"Player {player} sees {shown(seen)} in both {_both(graph, first, node)}, "
                    "since a player sees the whole state where there is no `sees`. "
                    "Give a `sees` that is not equal to a state."
                )
            if names != known and set(names) != set(known):
                raise OddsError(
                    f"Player {player} cannot tell apart {_both(graph, first, node)}, but has the "
                    f"moves {shown(known)} in one and {shown(names)} in the other. Offer the same "
                    "moves in both, or add what sets them apart to `sees`."
                )
    return {sight: names for sight, (_, names) in found.items()}


def in_order(graph: Graph) -> list[int]:
    """The nodes, each before all that it leads to."""
    order = [node for layer in layers(graph) for node in layer]
    if not order:
        start = next(min(g) for g in components([0], graph.successors) if is_cycle(graph, g))
        every_move = {node: graph.moves(node) for node in range(len(graph.states))}
        cycle = shortest_cycle(graph, start, every_move)
        raise Endless(
            f"A game that uses `sees` must not come back to a state, as in this cycle: {cycle}. "
            "Count the rounds in the state, and end the game after the last."
        )
    return order


def refuse_forgetting(graph: Graph, player: int, nodes: tuple[int, int], seen: Any) -> NoReturn:
    """Refuse a game in which a player sees the same after two different pasts."""
    raise OddsError(
        f"Player {player} forgets something: {_both(graph, *nodes)} follow different moves or "
        f"sights of theirs, yet both come to the sight {shown(seen)}. Keep everything that the "
        "player has done and seen so far in the state, and in `sees`."
    )


def _both(graph: Graph, first: int, second: int) -> str:
    if first == second:
        return f"two ways on from the state {shown(graph.states[first])}"
    return f"the states {shown(graph.states[first])} and {shown(graph.states[second])}"
