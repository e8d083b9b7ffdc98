"""Reading the rules of a skirmish: its stages, its pieces' states, and what each action does.

An action is played once for each combination of states of its own few pieces, and not once for each
position of all the pieces. That is what lets a rule in plain Python serve millions of states.
"""

from collections.abc import Callable, Hashable, Mapping, Sequence
from itertools import product
from math import prod
from typing import Any, NamedTuple, TypeAlias

from oddsmith.budget import current, refuse, tick
from oddsmith.core import Dist
from oddsmith.errors import Misuse

START, END = 0, 1  # The numbers of the first and last stage of a turn.
OUT = 0  # The number of the state None.
_BYTES_A_STATE = 18  # A value, a best move and a chance of arriving.
_MOVES_A_SECOND = 55_000_000  # In one sweep, with a share of all the other work.
_FEW_SWEEPS = 5  # Where most rounds draw blood.


class Action(NamedTuple):
    """A move that reads and changes only some `pieces`, given by their numbers.

    `play(*given, *states)` returns the next stage of the turn and then those pieces' new states, or
    a `Dist` of such tuples, or None if the move is not open. A `last_resort` is open only where no
    other action is.

    >>> Action(lambda life: (None, life - 1 or None), pieces=(1,)).play(3)
    (None, 2)
    """

    play: Callable[..., Any]
    pieces: tuple[int, ...] = ()
    given: tuple[Any, ...] = ()
    last_resort: bool = False


Standing: TypeAlias = tuple[int, ...]
Moves: TypeAlias = Callable[[int, Any, Standing], Mapping[Any, Action]]
States: TypeAlias = tuple[int, ...]  # The number of each of some pieces' states.


class Numbering:
    """Values, numbered in the order in which they are first met."""

    def __init__(self, *values: Hashable) -> None:
        self.values: list[Any] = list(values)
        self.numbers = {value: number for number, value in enumerate(values)}

    def __len__(self) -> int:
        return len(self.values)

    def number(self, value: Hashable) -> int:
        """The number of a value, which is added if it is new."""
        number = self.numbers.setdefault(value, len(self.values))
        if number == len(self.values):
            self.values.append(value)
        return number


class Results:
    """What one action has done in each combination of states so far."""

    def __init__(self, action: Action) -> None:
        self.action = action
        # Each outcome is the next stage, the pieces' new states and the chance.
        self.outcomes: dict[States, list[tuple[int, States, float]]] = {}
        self.leads: set[tuple[int, frozenset[int]]] = set()  # A next stage, and the pieces lost.


class Playbook:
    """Every stage of both players' turns, and each action in it, for any pieces left standing.

    `turns` is the number of places in a round at which a player's turn can come, and `fights` the
    number of like fights that share the time limit.
    """

    def __init__(
        self,
        moves: Moves,
        sides: Sequence[Sequence[Hashable]],
        renew: Callable[[Any], Hashable],
        turns: int,
        fights: int,
    ) -> None:
        self._moves, self._renew, self._turns, self._fights = moves, renew, turns, fights
        self.first_side = len(sides[0])
        self.states = [Numbering(None) for side in sides for _ in side]
        self.renewed = [[OUT] for _ in self.states]
        start = tuple(map(self._state, range(len(self.states)), [*sides[0], *sides[1]]))
        self.stages = [Numbering(None, object()), Numbering(None, object())]
        self.results: list[dict[Action, Results]] = [{}, {}]
        self.menus: list[dict[tuple[int, Standing], dict[Any, Results]]] = [{}, {}]
        self.widths: list[dict[int, int]] = [{}, {}]  # The most moves that each stage offers.
        self.error = 0.0  # The most that the chances of one action are off.
        everyone = tuple(piece for piece, state in enumerate(start) if state != OUT)
        # With everyone standing the rules show nearly their whole size, so a refusal comes early.
        self.standings = [everyone]
        self._explore()
        subsets = (sum(kept, ()) for kept in product(*(((piece,), ()) for piece in everyone)))
        self.standings = list(filter(self.goes_on, subsets))
        self._explore()

    def goes_on(self, standing: Standing) -> bool:
        """Whether both sides have a piece left."""
        return bool(standing) and standing[0] < self.first_side <= standing[-1]

    def _explore(self) -> None:
        """Go through all that is known, until that turns up no new state or stage."""
        before = None
        while (size := sum(map(len, self.states)) + sum(map(len, self.menus))) != before:
            before = size
            self._check_size()
            for player in (0, 1):
                pending = [(START, standing) for standing in self.standings]
                met = set(pending)
                for stage, standing in pending:
                    for later in self._after(player, stage, standing) - met:
                        met.add(later)
                        pending.append(later)

    def _after(self, player: int, stage: int, standing: Standing) -> set[tuple[int, Standing]]:
        """The stages of the same turn that can come next, each with the pieces then standing."""
        leads: set[tuple[int, frozenset[int]]] = set()
        for results in self._menu(player, stage, standing).values():
            self._play(player, results)
            leads |= results.leads
        later = {
            (to, tuple(piece for piece in standing if piece not in lost) if lost else standing)
            for to, lost in leads
            if to != END
        }
        return {(to, left) for to, left in later if self.goes_on(left)}

    def _menu(self, player: int, stage: int, standing: Standing) -> dict[Any, Results]:
        if (menu := self.menus[player].get((stage, standing))) is not None:
            return menu
        tick()
        menu, known = {}, self.results[player]
        actions = self._moves(player, self.stages[player].values[stage], standing)
        for name, action in actions.items():
            pieces = set(action.pieces)
            if len(pieces) < len(action.pieces) or not pieces.issubset(standing):
                raise Misuse(
                    f"The move {name!r} acts on the pieces {action.pieces}. "
                    f"Name each once, and only those that are standing: {standing}."
                )
            menu[name] = known.get(action) or known.setdefault(action, Results(action))
        self.menus[player][stage, standing] = menu
        if len(menu) > self.widths[player].get(stage, 0):
            self.widths[player][stage] = len(menu)
            self._check_size()
        return menu

    def _play(self, player: int, results: Results) -> None:
        """Play an action in each combination of states that it has not met yet."""
        play, pieces, given, _ = results.action
        numbers = [range(1, len(self.states[piece])) for piece in pieces]
        if prod(map(len, numbers)) == len(results.outcomes):
            return
        values, stages = [self.states[piece].values for piece in pieces], self.stages[player]
        for states in product(*numbers):
            if states in results.outcomes:
                continue
            roll = play(*given, *map(list.__getitem__, values, states))
            if isinstance(roll, Dist):
                weights, total, self.error = roll.weights, roll.total, max(self.error, roll.error)
            else:
                weights, total = {} if roll is None else {roll: 1}, 1
            outcomes = results.outcomes[states] = []
            for outcome, weight in weights.items():
                if not isinstance(outcome, tuple) or len(outcome) != 1 + len(pieces):
                    raise Misuse(
                        f"An action on the pieces {pieces} must give the next stage and then the "
                        f"state of each, as one tuple, not {outcome!r}."
                    )
                stage = END if outcome[0] is None else stages.number(outcome[0])
                after = tuple(map(self._state, pieces, outcome[1:]))
                outcomes.append((stage, after, weight / total))
                lost = (piece for piece, state in zip(pieces, after, strict=True) if state == OUT)
                results.leads.add((stage, frozenset(lost if OUT in after else ())))
            tick()

    def _state(self, piece: int, state: Hashable) -> int:
        number, renewed = self.states[piece].number(state), self.renewed[piece]
        if number == len(renewed):
            renewed.append(number)
            if (fresh := self._renew(state)) is None:
                raise Misuse(f"renew cannot take a piece out, but it gave None for {state!r}.")
            renewed[number] = self._state(piece, fresh)
        return number

    def seconds(self, sweeps: float) -> int:
        """About how long solving takes, if a position is swept so many times on average."""
        moves = sum(sum(widths.values()) for widths in self.widths)
        return self._each_stage() * moves * self._fights * round(sweeps) // _MOVES_A_SECOND

    def _each_stage(self) -> int:
        return prod(map(len, self.states)) * self._turns

    def _check_size(self) -> None:
        """Refuse a fight that is too large already, though more of it may be left to find."""
        megabytes = self._each_stage() * sum(map(len, self.stages)) * _BYTES_A_STATE >> 20
        if megabytes > current().megabytes:
            refuse("megabytes", f"This fight needs at least {megabytes:,} megabytes")
        if (seconds := self.seconds(_FEW_SWEEPS)) > current().seconds:
            refuse("seconds", f"This fight needs at least {seconds:,} seconds")
