"""A solved skirmish, as its users read it."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from fractions import Fraction
from functools import cached_property
from math import isnan
from typing import TYPE_CHECKING, Any, NamedTuple

from oddsmith.budget import current, metered
from oddsmith.core import Dist
from oddsmith.errors import Misuse, OddsError
from oddsmith.numbers import bounded, round_up
from oddsmith.solver.skirmish.orders import Order, Orders
from oddsmith.solver.skirmish.playbook import Moves, Playbook, Standing

if TYPE_CHECKING:
    from oddsmith.solver.skirmish.flow import Flow


class StageChoice(NamedTuple):
    """A choice that best play meets: about how often, and the chance that each move gives away."""

    player: int
    stage: Any
    states: tuple[Any, ...]
    visits: float
    costs: dict[Any, float]


class Skirmish:
    """Two sides of several pieces take turns, with best play, until a side has no piece left.

    `sides` holds each side's pieces, as the states that they start in; None is a piece that is out.
    The pieces are numbered from 0 through both sides. `moves(player, stage, standing)` gives the
    `Action`s, by name, at one stage of a turn. A turn starts and ends at the stage None, and
    `standing` has the numbers of the pieces that are not out. `rounds(standing)` rolls the order of
    a round's turns, and `renew(state)` gives a piece's state as a round begins. If you mean to
    solve several such `fights` in one time limit, say how many, to be refused before the first.

    >>> from oddsmith.solver import Action
    >>> def shoot(life):
    ...     return Dist([(None, life), (None, life - 1 or None)])
    >>> def moves(player, stage, standing):
    ...     return {foe: Action(shoot, (foe,)) for foe in standing if (foe == 2) != player}
    >>> round(float(Skirmish(moves, ([1, 1], [1]), lambda standing: (0, 1)).value), 6)
    0.888889
    """

    @metered
    def __init__(
        self,
        moves: Moves,
        sides: Sequence[Sequence[Hashable]],
        rounds: Callable[[Standing], Dist[Order] | Order],
        renew: Callable[[Any], Hashable] | None = None,
        fights: int = 1,
    ) -> None:
        if len(sides) != 2 or not all(any(s is not None for s in side) for side in sides):
            raise Misuse("A skirmish takes two sides, each a list with at least one piece in play.")
        if current().exact:
            raise OddsError(
                "This fight is solved to a proven bound only. Do not ask for exact figures."
            )
        pieces = [*sides[0], *sides[1]]
        everyone = tuple(n for n, state in enumerate(pieces) if state is not None)
        turns = max(map(len, Orders(rounds, [everyone]).of_player))
        self._book = Playbook(moves, sides, renew or (lambda state: state), turns, fights)
        from oddsmith.solver.skirmish.values import BestPlay  # NumPy is slow to load.

        self._solved = BestPlay(self._book, Orders(rounds, self._book.standings))
        self._start = self._number(pieces)
        self.error = self._solved.error
        self.value = self.value_at(pieces)

    def _number(self, states: Sequence[Hashable]) -> int:
        known = self._book.states
        if len(states) != len(known) or any(
            state not in each.numbers for state, each in zip(states, known, strict=True)
        ):
            raise Misuse(f"{states!r} is not a state that is met for each of {len(known)} pieces.")
        places = zip(states, known, self._solved.positions.strides, strict=True)
        return sum(each.numbers[state] * stride for state, each, stride in places)

    def _states(self, position: int) -> tuple[Any, ...]:
        places = zip(self._book.states, self._solved.positions.strides, strict=True)
        return tuple(each.values[position // stride % len(each)] for each, stride in places)

    def value_at(self, states: Sequence[Hashable]) -> Fraction:
        """Player 0's chance, with a draw as half, if a round begins with these states."""
        position = self._number(states)
        value = Fraction(min(max(float(self._solved.at_round[position]), 0), 1))
        return bounded(value, 0 if position in self._solved.positions.ends else self.error)

    @cached_property
    @metered
    def _flow(self) -> "Flow":
        from oddsmith.solver.skirmish.flow import Flow

        return Flow(self._solved, self._start, self._book.error + self._solved.orders.error)

    @cached_property
    def outcomes(self) -> Dist[tuple[Any, ...]]:
        """The states of all the pieces at the end. The very rarest ends may be left unlisted."""
        from oddsmith.solver.skirmish.flow import FLOW_UNITS

        ends = zip(self._solved.positions.ends.tolist(), self._flow.endings.tolist(), strict=True)
        cases = [(self._states(position), units) for position, units in ends if units]
        lacking = Fraction(FLOW_UNITS - sum(units for _, units in cases), FLOW_UNITS)
        return Dist.mix(cases, round_up(lacking), complete=False)

    def choices(self, most: int = 20_000) -> Iterator[StageChoice]:
        """The `most` choices that best play meets most often, each place in the round apart."""
        book, flow = self._book, self._flow
        often = flow.visits.argsort(kind="stable")[::-1][:most]  # The same ties on every machine.
        choices, visits = flow.choices[often], flow.visits[often]
        for player, stage in sorted(set(map(tuple, choices[:, :2].tolist()))):
            here = (choices[:, 0] == player) & (choices[:, 1] == stage)
            positions, columns = choices[here, 2], choices[here, 3]
            worths = self._solved.worth(player, stage, positions, columns).tolist()
            for position, times, worth in zip(
                positions.tolist(), visits[here], worths, strict=True
            ):
                standing = book.standings[self._solved.positions.standing[position]]
                named = zip(book.menus[player][stage, standing], worth, strict=False)
                gains = {name: -x if player else x for name, x in named if not isnan(x)}
                best = max(gains.values())
                # Moves that the bounds cannot tell apart are equally good.
                close = 2 * self.error
                costs = {name: best - x if best - x > close else 0.0 for name, x in gains.items()}
                stage_met = book.stages[player].values[stage]
                yield StageChoice(player, stage_met, self._states(position), float(times), costs)
