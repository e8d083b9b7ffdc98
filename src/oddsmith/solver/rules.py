"""The words in which a game's rule is written, besides a state and a `Dist` of states."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass
from math import inf
from typing import Any, NamedTuple, TypeAlias

from oddsmith.core import Dist
from oddsmith.errors import Misuse, OddsError, Unknown
from oddsmith.numbers import Number, as_count, as_fraction, error_of

Rule: TypeAlias = Callable[[Any], Any]
EVERYTHING: Any = object()  # What a player sees, unless a Choice says otherwise.


class End:
    """The game is over with this outcome, which is also its score unless one is given.

    >>> End(True), End("draw", score=0.5)
    (End(True), End('draw', score=0.5))
    """

    __slots__ = ("outcome", "score")

    def __init__(self, outcome: Hashable, score: Number | None = None) -> None:
        try:
            hash((outcome, score))
        except TypeError:
            raise Misuse(f"An End must be hashable, and {outcome!r} is not. Use a tuple.") from None
        self.outcome = outcome
        self.score: Any = outcome if score is None else score

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, End)
            and (self.outcome, self.score) == (other.outcome, other.score)
            and error_of(self.score) == error_of(other.score)
        )

    def __hash__(self) -> int:
        return hash((self.outcome, self.score))

    def __repr__(self) -> str:
        score = "" if self.score is self.outcome else f", score={self.score!r}"
        return f"End({self.outcome!r}{score})"


class Gain:
    """Player 0 scores these points on the way to `then`; a cost is a negative gain.

    It stands wherever a state can, but is neither a state nor a step.

    >>> Gain(-1, "next turn")
    Gain(-1, 'next turn')
    """

    __slots__ = ("_key", "points", "then")

    def __init__(self, points: Number, then: Any) -> None:
        if not hasattr(points, "__float__") or points != points or points in (inf, -inf):
            raise Misuse(
                f"Gain takes a finite number and then what comes next, not {points!r} first. "
                "For points that are rolled, write roll.map(lambda points: Gain(points, state))."
            )
        if (error := error_of(points)) == inf:
            raise Unknown(f"The gain of {points!r} has no bound. Use points that have one.")
        if then is None:
            raise Misuse("A Gain needs what comes next: a state, a Dist of states or an End.")
        self.points, self.then = points, then
        self._key = points, error, then, isinstance(then, Dist) and (then.error, then.complete)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Gain) and self._key == other._key

    def __hash__(self) -> int:
        return hash((self.points, self.then))

    def __repr__(self) -> str:
        return f"Gain({self.points!r}, {self.then!r})"


class Choice:
    """A player picks a named move, which leads to a state, a `Dist` of states or an `End`.

    Player 0 wants the highest mean score, and player 1 the lowest. The player cannot tell apart
    states with an equal `sees`.

    >>> Choice({"keep": End(4), "reroll": "last roll"})
    Choice({'keep': End(4), 'reroll': 'last roll'}, player=0)
    """

    __slots__ = ("moves", "player", "sees")

    def __init__(
        self, moves: Mapping[Any, Any], player: int = 0, sees: Hashable = EVERYTHING
    ) -> None:
        if type(moves) is not dict and not isinstance(moves, Mapping):
            raise Misuse('Choice takes a dict of moves, such as {"roll": roll, "hold": hold}.')
        if not moves:
            raise OddsError("A Choice needs at least one move. With none left, return an End.")
        if player not in (0, 1):
            raise OddsError(f"A Choice belongs to player 0 or player 1, not {player!r}.")
        if sees is not EVERYTHING:
            try:
                hash(sees)
            except TypeError:
                raise Misuse(f"sees must be hashable, and {sees!r} is not. Use a tuple.") from None
        self.moves, self.player, self.sees = moves, player, sees

    def __repr__(self) -> str:
        sees = "" if self.sees is EVERYTHING else f", sees={self.sees!r}"
        return f"Choice({self.moves!r}, player={self.player}{sees})"


class Simultaneous:
    """Both players pick a move at once; each key is player 0's move and then player 1's.

    >>> Simultaneous({("hide", "left"): End(1), ("hide", "right"): End(0)})
    Simultaneous({('hide', 'left'): End(1), ('hide', 'right'): End(0)})
    """

    __slots__ = ("moves",)

    def __init__(self, moves: Mapping[Any, Any]) -> None:
        if not isinstance(moves, Mapping) or not all(
            isinstance(pair, tuple) and len(pair) == 2 for pair in moves
        ):
            raise Misuse(
                "Simultaneous takes a dict with a pair of moves for each key, "
                'such as {("rock", "paper"): End(-1), ...}.'
            )
        if not moves:
            raise OddsError("A Simultaneous needs a pair of moves. With none left, return an End.")
        mine, yours = map(dict.fromkeys, zip(*moves, strict=True))
        if len(moves) < len(mine) * len(yours):
            missing = next((a, b) for a in mine for b in yours if (a, b) not in moves)
            raise OddsError(f"A Simultaneous needs every pair of moves, and lacks {missing!r}.")
        self.moves = moves

    def __repr__(self) -> str:
        return f"Simultaneous({self.moves!r})"


class Move(NamedTuple):
    """One way to use the roll that a `Phase` ends with.

    `score(roll)` gives the points, or None where the move is not allowed, and `adds(roll)` what it
    adds to the `Tally`. `then` is what comes next, or a function from the points to that.

    >>> Move(sum, then="next turn").then
    'next turn'
    """

    score: Callable[[Any], Number | None]
    then: Any
    adds: Callable[[Any], int] | None = None


@dataclass(frozen=True)
class Tally:
    """A running total that starts at 0, and pays a bonus once, on reaching its goal.

    >>> Tally(63, 35)
    Tally(goal=63, bonus=35)
    """

    goal: int
    bonus: Number

    def __post_init__(self) -> None:
        object.__setattr__(self, "goal", as_count(self.goal, "The goal of a Tally", least=1))
        if isinstance(self.bonus, str):
            raise Misuse(f"The bonus of a Tally is a number, not {self.bonus!r}.")
        as_fraction(self.bonus)


@dataclass
class Phase:
    """A little game of its own that ends in `End(roll)`, after which a player picks a `Move`.

    >>> from oddsmith import End, solve
    >>> def throw(step):
    ...     return d(6).map(End)
    >>> solve(lambda _: Phase(throw, "cup", {"double": Move(lambda n: 2 * n, End(0))}), "go").value
    Fraction(7, 1)
    """

    rule: Rule
    start: Hashable
    moves: Mapping[Any, Move]
    tally: Tally | None = None
    player: int = 0

    def __post_init__(self) -> None:
        if not callable(self.rule) or not isinstance(self.moves, Mapping):
            raise Misuse("Phase takes a rule, the step that it starts at, and a dict of moves.")
        if not self.moves:
            raise OddsError("A Phase needs at least one move. With none left, return an End.")
        if self.player not in (0, 1):
            raise OddsError(f"A Phase belongs to player 0 or player 1, not {self.player!r}.")
        if not isinstance(self.tally, Tally | None):
            raise Misuse(f"tally takes a Tally, such as Tally(63, 35), not {self.tally!r}.")
        for name, move in self.moves.items():
            if type(move) is not Move or not callable(move.score) or move.then is None:
                raise Misuse(
                    f"The move {name!r} of a Phase must be Move(score, then), "
                    "where score is a function of the roll."
                )
            if move.adds is not None and not (callable(move.adds) and self.tally):
                raise Misuse(
                    f"For the move {name!r}, adds must be a function of the roll, "
                    "and its Phase needs a tally, such as tally=Tally(63, 35)."
                )


@dataclass(frozen=True)
class Position:
    """A state, with the step that its phase has come to (`...` is the first) and the tally so far.

    >>> Position("card", (6, 6), tally=12)
    Position(state='card', step=(6, 6), tally=12)
    """

    state: Any
    step: Any = ...
    tally: int = 0


# As the start or the result of a move, these stand for themselves, and the rule is not asked.
WORDS = frozenset([End, Gain, Choice, Simultaneous])
