"""Figures read from a table. Each is right, carries a bound, or is refused as `Unknown`."""

import math
import operator
from bisect import bisect_left
from fractions import Fraction
from itertools import accumulate
from typing import Any

from oddsmith.core.dist.outcomes import RATIONAL, hashable, spellings, whole
from oddsmith.core.dist.table import Table
from oddsmith.core.dist.tails import Span, moment_error
from oddsmith.errors import Misuse, Unknown
from oddsmith.numbers import (
    TINY,
    Bounded,
    BoundedFloat,
    as_figure,
    as_fraction,
    error_of,
    ratio,
    round_up,
    simplest_between,
)
from oddsmith.order import ascending

_TRY_EXACT = "Make the roll inside `with oddsmith.limits(exact=True):`, or add --exact."
_CAP_IT = "Cap the roll first, as in roll.clip(high=100), or the result, with .clip(low, high)."


def chance_of(table: Table, outcome: Any) -> Fraction:
    """The chance of one outcome, which is exactly 0 only if it is impossible."""
    weight = 0
    for same in spellings(hashable(outcome)):
        weight += table.weights.get(same, 0)
    if not table.error:
        return ratio(weight, table.total)
    in_doubt = (table.tail and table.tail.may_hold(outcome)) or (weight and not table.sharp)
    return as_figure(weight, table.total, table.error if in_doubt else 0.0)


def end(table: Table, highest: bool) -> Any:
    """The true lowest or highest outcome; None if they go on for ever."""
    outcomes, _ = table.ranked()
    listed = outcomes[-1] if highest else outcomes[0]
    if table.tail is None:
        return listed
    span = table.span()
    bound, reached = (span.high, span.high_reached) if highest else (span.low, span.low_reached)
    if not reached:
        word = "highest" if highest else "lowest"
        raise Unknown(f"The {word} outcome may be among those cut from this roll's tail. {_CAP_IT}")
    if abs(bound) == math.inf:
        return None
    return listed if listed == bound else bound  # The listed one keeps its kind, such as True.


def quantile(table: Table, share: Fraction) -> Any:
    """The least outcome that at least this share of rolls do not exceed."""
    if share in (0, 1) and not error_of(share):
        if (outcome := end(table, highest=bool(share))) is None:
            word = "highest" if share else "lowest"
            raise Unknown(f"This roll has no {word} outcome. Ask for a share between 0 and 100%.")
        return outcome
    outcomes, weights = table.ranked()
    running = list(accumulate(weights))

    def at(error: float) -> Any:
        """The answer, if every share within `error` of the one asked for gives it."""
        low, high = (Fraction(share) + sign * Fraction(error) for sign in (-1, 1))
        first, last = (bisect_left(running, math.ceil(x * table.total)) for x in (low, high))
        return [outcomes[first]] if first == last and 0 < low <= high <= 1 else []

    found = at(round_up(table.error + error_of(share)))
    if not found and table.tail and table.sharp:  # Outside the tail, the shares are exact.
        found = [x for x in at(error_of(share)) if x < table.tail.low or x > table.tail.high]
    if not found:
        raise Unknown(
            f"This roll's chances are known to within {table.error:.0e}, which is not enough to "
            f"tell where a share of {float(share):.10g} falls. "
            + ("Ask for a share further from its tail." if table.sharp else _how_to_be_exact(table))
        )
    return found[0]


def _how_to_be_exact(table: Table) -> str:
    return _TRY_EXACT + (
        " If it is endless, cap it first with .clip(high=...)." if table.tail else ""
    )


def modes(table: Table) -> list[Any]:
    """Every likeliest outcome; those too close for a very small bound to tell apart are tied."""
    top = max(table.weights.values())
    doubt = math.ceil(Fraction(table.error) * 2 * table.total)
    tied = ascending(x for x, weight in table.weights.items() if top - weight <= doubt)
    if top <= doubt or (len(tied) > 1 and top < doubt * 10**9):
        raise Unknown(
            f"This roll's chances are known to within {table.error:.0e}, which is not enough to "
            f"tell which is highest. {_how_to_be_exact(table)}"
        )
    if table.tail and table.sharp and not any(map(table.tail.may_hold, tied)):
        return [x for x in tied if table.weights[x] == top]
    return tied


def mean(table: Table) -> Fraction:
    """The average outcome."""
    value, error = _first_moment(table)
    if not error:
        return value
    # Only a roll with one outcome averages its lowest or its highest.
    simple, span = _simplest_near(value, error), table.span()
    nudge = (simple == span.low) - (simple == span.high)
    return simple + nudge * TINY if nudge else simple


def variance(table: Table) -> Fraction:
    """The average squared distance from the mean."""
    (mean, slack), (square, square_slack) = _first_moment(table), _moment(table, 2)
    if not (slack or square_slack):
        return square - mean * mean
    error = round_up(square_slack + slack * (2 * round_up(abs(mean)) + slack))
    return _simplest_near(square - mean * mean, error)


def deviation(table: Table) -> float:
    """The root of the variance."""
    square = variance(table)
    halvings = max(0, (square.numerator // square.denominator).bit_length() // 2 - 400)
    root = math.sqrt(Fraction(square) / 4**halvings)
    root = math.ldexp(root, halvings) if halvings < 600 else math.inf
    if not (slack := error_of(square)):
        return root
    # For variances within e of each other, the roots differ by at most e / root, and by root e.
    error = min(math.sqrt(slack), slack / root if root else math.inf)
    return BoundedFloat(root, round_up(error + math.ulp(root)))


def _first_moment(table: Table) -> tuple[Fraction, float]:
    if not hasattr(table, "first_moment"):
        table.first_moment = _moment(table, 1)
    return table.first_moment


def _moment(table: Table, power: int) -> tuple[Fraction, float]:
    outcomes: list[Any] = list(table.weights)
    blur = 0.0
    if integers := whole(outcomes):
        terms = outcomes if power == 1 else map(operator.mul, outcomes, outcomes)
        value = ratio(sum(map(operator.mul, terms, table.weights.values())), table.total)
    else:
        if not RATIONAL.issuperset(map(type, outcomes)):
            for x in outcomes:
                if not hasattr(x, "__float__"):
                    fix = ".marginal(place)" if isinstance(x, tuple) else ".map(...)"
                    raise Misuse(f"{x!r} is not a number. Make each outcome one first, with {fix}.")
            blur = max(map(error_of, outcomes))  # The outcomes may themselves be `Bounded`.
            outcomes = [Fraction(as_fraction(x)) for x in outcomes]
        sums: dict[int, int] = {}  # By denominator, since the common one may be very long.
        for x, weight in zip(outcomes, table.weights.values(), strict=True):
            top, bottom = x.as_integer_ratio()
            sums[bottom] = sums.get(bottom, 0) + top**power * weight
        scale = math.lcm(*sums)
        top = sum([part * (scale // bottom) ** power for bottom, part in sums.items()])
        value = ratio(top, table.total * scale**power)
    if not (table.error or blur):
        return value, 0.0
    largest = table.listed().magnitude if integers else round_up(max(map(abs, outcomes)))
    span = table.span() if table.tail else Span(-largest - blur, largest + blur)
    error = table.error and moment_error(power, table.error, largest, span)
    error = round_up(error + (blur if power == 1 or not blur else blur * (2 * largest + blur)))
    if error == math.inf:
        raise Unknown(
            "Nothing bounds how large the outcomes cut from this roll's tail are, so its mean and "
            f"spread are unknown. {_CAP_IT} For the chance of a test, write P(event)."
            if table.tail
            else f"These outcomes are too large to average with rounded chances. {_TRY_EXACT}"
        )
    return value, error


def _simplest_near(value: Fraction, error: float) -> Fraction:
    """The simplest fraction that a bound allows, so that an exploding d6 has mean 21/5."""
    if error < 1e-9:
        simple = simplest_between(Fraction(value) - Fraction(error), value + Fraction(error))
        if simple.denominator**2 * error < 1e-3:  # Too simple to be there by accident.
            return Bounded(simple, round_up(Fraction(error) + abs(simple - value)))
    return Bounded(value, error)
