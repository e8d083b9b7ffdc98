"""The game that is left when a player keeps to a strategy."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping
from typing import Any, TypeAlias

from oddsmith.core import Dist
from oddsmith.errors import Misuse, OddsError
from oddsmith.solver.graph import Graph, explore, shown
from oddsmith.solver.rules import Choice, Simultaneous

Habit: TypeAlias = Callable[[Any], Any] | Mapping[Any, Any]


def check_habit(strategy: Habit, player: int | None) -> None:
    """Refuse arguments that `following` cannot use."""
    if player not in (0, 1, None):
        raise OddsError(f"The player is 0, 1, or None for both, not {player!r}.")
    if not callable(strategy) and not isinstance(strategy, Mapping):
        raise Misuse(f"A strategy is a function or a dict that gives moves, not {shown(strategy)}.")


def covers(strategy: Habit, seen: Any) -> bool:
    """Whether a strategy has a move for this; a dict may leave some out."""
    return not isinstance(strategy, Mapping) or seen in strategy


def pick_of(strategy: Habit, seen: Any) -> Any:
    """The move that a strategy gives, or its `Dist` of moves."""
    return strategy[seen] if isinstance(strategy, Mapping) else strategy(seen)


def keeping_to(graph: Graph, strategy: Habit, player: int | None) -> Graph:
    """A game with nothing hidden, less the choices that the strategy makes."""
    check_habit(strategy, player)

    def rule(state: Any) -> Any:
        node = graph.nodes[state]
        if not graph.choices[node]:
            # Even a sure roll is a step, which a bare End would not be.
            return graph.ends.get(node) or Dist.mix([(graph.result(graph.first_move[node]), 1)])
        moves, mover = {graph.names[m]: m for m in graph.moves(node)}, graph.players[node]
        at_once = node in graph.simultaneous
        ours = at_once or player in (None, mover)
        if not (ours and len(moves) > 1 and covers(strategy, state)):
            results = {name: graph.result(move) for name, move in moves.items()}
            return Simultaneous(results) if at_once else Choice(results, mover)

        def play(pick: Any, moves: dict[Any, int]) -> Any:
            if isinstance(pick, Dist):
                return pick.map(lambda name: play(name, moves))
            if not isinstance(pick, Hashable) or pick not in moves:
                raise OddsError(
                    f"The strategy plays {shown(pick)} in the state {shown(state)}, "
                    f"where the moves are {shown(list(moves))}."
                )
            return graph.result(moves[pick])

        pick = pick_of(strategy, state)
        if at_once and player is not None:
            by_reply = defaultdict[Any, dict[Any, int]](dict)
            for pair, move in moves.items():
                by_reply[pair[1 - player]][pair[player]] = move
            return Choice({reply: play(pick, own) for reply, own in by_reply.items()}, 1 - player)
        result = play(pick, moves)
        if at_once or isinstance(pick, Dist):
            return Dist.mix([(result, 1)])
        return Choice({pick: result}, mover)

    return explore(rule, graph.states[0])
