"""One pick by both players: player 0 takes a row of a matrix, and player 1 a column."""

from fractions import Fraction
from math import gcd, lcm
from typing import Any, TypeAlias

from oddsmith.solver.mixes.simplex import maximise, pack
from oddsmith.solver.values.units import to_fraction

Matrix: TypeAlias = list[list[Any]]  # Of FLINT's fractions.
Mix: TypeAlias = list[int]  # A weight for each of a player's moves.
Mixes: TypeAlias = tuple[Mix, Mix]

_NOISE = Fraction(1, 2**24)  # A move that is not best may get this share from an inexact matrix.


def pure(move: int, size: int) -> Mix:
    """The mix that always plays one move."""
    return [0] * move + [1] + [0] * (size - move - 1)


def solve_matrix(matrix: Matrix) -> tuple[Any, Mixes]:
    """The value, and a mix for each player that makes sure of it."""
    floors, ceilings = list(map(min, matrix)), list(map(max, zip(*matrix, strict=True)))
    value, height, width = max(floors), len(floors), len(ceilings)
    if value in ceilings:
        return value, (pure(floors.index(value), height), pure(ceilings.index(value), width))
    # With every entry above 0, player 1 wants the most weight that no row takes past 1.
    scale = lcm(*{int(entry.q) for row in matrix for entry in row})
    shift = int((min(floors) * scale).p) - 1
    most, mine, yours = pack([[int((entry * scale).p) - shift for entry in row] for row in matrix])
    return (1 / most + shift) / scale, (_lowest(mine), _lowest(yours))


def _lowest(mix: Mix) -> Mix:
    unit = gcd(*mix)
    return [weight // unit for weight in mix]


def against(matrix: Matrix, player: int) -> Matrix:
    """A list for each of the other player's moves, of what each of a player's own moves gets."""
    if player:
        return [[-entry for entry in row] for row in matrix]
    return list(map(list, zip(*matrix, strict=True)))


def assured(replies: Matrix, mix: Mix) -> Any:
    """The least that a mix gets, whatever the reply."""
    return min(sum(x * w for x, w in zip(reply, mix, strict=True)) for reply in replies) / sum(mix)


def widened(replies: Matrix, mix: Mix, slack: Any) -> Mix:
    """A mix as good as a best one, to within `slack`, that plays every move that any such does."""
    least = to_fraction(assured(replies, mix) - slack)
    enough = [({i: -to_fraction(x) for i, x in enumerate(reply)}, -least) for reply in replies]
    moves, noise = range(len(mix)), _NOISE if slack else 0
    shares = [Fraction(weight, sum(mix)) for weight in mix]
    for move in moves:
        if not shares[move]:
            most = maximise({move: 1}, enough, [(dict.fromkeys(moves, 1), 1)]).point
            if most[move] > noise:
                shares = [x + most[i] if x or most[i] > noise else x for i, x in enumerate(shares)]
    scale = lcm(*(share.denominator for share in shares))
    return _lowest([int(share * scale) for share in shares])
