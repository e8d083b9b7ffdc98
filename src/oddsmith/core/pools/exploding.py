"""Dice that add more dice to their pool.

However they are rolled, the pool ends as some dice known to show a face that explodes, and some
known not to. So an exploding pool is a pool of those two kinds, with a rolled number of each.
"""

import math
from collections.abc import Iterator
from fractions import Fraction
from typing import TypeAlias

from flint import fmpz_poly

from oddsmith.budget import metered, require, tick
from oddsmith.core.dist.rounding import TAIL
from oddsmith.core.dist.table import Table
from oddsmith.core.dist.tails import Span, repeats_size
from oddsmith.core.dist.weights import Weights
from oddsmith.core.pools.bounds import Bounds, SomeDice
from oddsmith.core.pools.handfuls import DieKind, RolledDice
from oddsmith.errors import OddsError
from oddsmith.numbers import round_up

Ending: TypeAlias = tuple[tuple[int, int], int]  # So many (stopping, exploding) dice, and the ways.
_EXPLODING = "Exploding these dice"


@metered
def exploded(
    die: Table, counts: Table, faces: Weights, depth: int | None
) -> tuple[RolledDice, Bounds]:
    """A rolled number of one die, where each of `faces` adds another."""
    exploding = DieKind.of(faces)
    stopping = DieKind.of({face: w for face, w in die.weights.items() if face not in faces})
    most, number = max(counts.weights), counts.span()
    if depth is not None:
        extra, lost = most * depth, 0.0
        require(
            "megabytes", (most + 1) ** 3 * depth**2 // 2**24 * die.total.bit_length(), _EXPLODING
        )
        added = Span.counts(0, number.high * (depth + 1), number.size * (depth + 1))
        parts = [SomeDice.of(added._replace(low=number.low), die)]
    elif stopping.total:
        extra, lost = _enough_extra(most, exploding.total, die.total)
        size = number.size * repeats_size(
            Fraction(exploding.total, die.total) + Fraction(die.error)
        )
        added = Span(0, math.inf, True, True, True, size)
        parts = [SomeDice.of(number, Table(*stopping)), SomeDice.of(added, Table(*exploding))]
    else:
        raise OddsError("Every face explodes, so the rolling would never end. Give a depth.")
    starts: dict[tuple[int, ...], int] = {}
    for count, weight in counts.weights.items():
        if depth is None:
            endings = _endless(count, die.total, most + extra - count, extra)
        else:
            endings = _to_depth(count, die.total, bool(stopping.total), depth, most)
        for start, ways in endings:
            starts[start] = starts.get(start, 0) + weight * ways
        require("states", len(starts), _EXPLODING)
        tick()
    error = counts.error + die.error * (most + extra) + lost
    listed_ranks = 0 if counts.tail else extra if depth is None else math.inf
    if not stopping.total:
        starts = {start[1:]: ways for start, ways in starts.items()}
    dice = RolledDice([stopping, exploding] if stopping.total else [exploding], starts)
    return dice, Bounds(tuple(parts), error, listed_ranks)


def _enough_extra(count: int, exploding: int, total: int) -> tuple[int, float]:
    """A number of added dice that `count` dice all but never pass, and the chance that they do."""
    require("digits", (count + 42) * total // (total - exploding) * total.bit_length(), _EXPLODING)
    extra, out_of, term = 0, total**count, (total - exploding) ** count
    missing = out_of - term
    while missing / out_of > TAIL:
        extra += 1
        term = term * exploding * (count + extra - 1) // extra
        missing, out_of = missing * total - term, out_of * total
        tick()
    return extra, round_up(Fraction(missing, out_of))


def _endless(count: int, total: int, unrolled: int, extra: int) -> Iterator[Ending]:
    """Each die ends on one face that stops it, and the explosions are shared out among the dice.

    So that all endings are out of one total, the dice that are never rolled count in every way.
    """
    ways = total**unrolled
    for explosions in range(extra + 1 if count else 1):
        yield (count, explosions), ways
        ways = ways * (count + explosions) // ((explosions + 1) * total)


def _to_depth(count: int, total: int, can_stop: bool, depth: int, most: int) -> Iterator[Ending]:
    """A die explodes up to `depth` times and then stops, or shows depth + 1 exploding faces."""
    one = fmpz_poly([total ** (depth - explosions) for explosions in range(depth + 1)])
    unrolled = total ** ((most - count) * (depth + 1))
    for ended in range(count + 1 if can_stop else 1):
        for explosions, ways in enumerate((one**ended * math.comb(count, ended)).coeffs()):
            yield (ended, explosions + (count - ended) * (depth + 1)), int(ways) * unrolled
        tick()
