"""The wait for the first hit, when each try has a chance of its own."""

import math
from collections.abc import Callable, Iterator
from fractions import Fraction
from itertools import accumulate
from operator import mul

from oddsmith.budget import require, tick
from oddsmith.core.dist.dist import Dist, dist_of
from oddsmith.core.dist.rounding import TAIL, too_long
from oddsmith.core.dist.table import settled
from oddsmith.core.dist.tails import Span
from oddsmith.errors import Unknown
from oddsmith.numbers import error_of, ratio, round_up


def first_hit(
    chances: Iterator[Fraction], beyond: Callable[[int], Span] | None, horizon: float = math.inf
) -> Dist[int]:
    """The number of the try that hits; one past `horizon` stands for any longer wait.

    The wait may be cut only if `beyond(n)` gives the span of the waits from try n on.
    """
    hits: list[tuple[int, int]] = []  # Each try's weight, and how much it lengthened the total.
    alive = total = 1  # No try has hit yet with chance alive / total.
    error, rounded = 0.0, False
    for share in chances:
        hit, scale = share.numerator, share.denominator
        if slack := error_of(share):
            error += slack
            if min(share, 1 - share) <= slack:
                raise Unknown(f"A chance of {share} may be 0 or 1, so the wait has no known ends.")
        if not rounded and too_long(total.bit_length(), len(hits) * 64, 0.0):
            # From here on the weights are counted in units of 2^-192, and rounded down.
            totals = accumulate((scale for _, scale in hits), mul)
            hits = [
                ((w << 192) // t or min(w, 1), 1) for (w, _), t in zip(hits, totals, strict=True)
            ]
            alive, total, rounded = (alive << 192) // total or 1, 1 << 192, True
        if rounded:
            weight = alive if hit == scale else min(alive - 1, alive * hit // scale)
            hits.append((weight or min(hit, 1), 1))
            alive -= weight
        else:
            hits.append((alive * hit, scale))
            alive, total = alive * (scale - hit), total * scale
        if not alive or len(hits) >= horizon or (beyond and alive / total < TAIL):
            break
        if not len(hits) % 1024:
            require("outcomes", len(hits), "The wait for a hit")
            tick()
    last, weights, later, tail = len(hits), {}, 1, None
    for number in range(last, 0, -1):
        weight, scale = hits[number - 1]
        if weight:
            weights[number] = weight * later
        later *= scale
    if rounded:
        error += last**2 * 2.0**-189
    if alive and beyond and last < horizon:  # The last try stands for all that could follow.
        tail = beyond(last)._replace(sharp=not error)
        weights[last] = weights.get(last, 0) + alive
        error += round_up(ratio(alive, total))
    elif alive:
        weights[last + 1] = alive
    return dist_of(settled(weights, None, error, tail))
