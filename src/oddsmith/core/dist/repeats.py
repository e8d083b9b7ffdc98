"""One die rolled many times: sums, rerolls and explosions."""

import math
from fractions import Fraction

from oddsmith.budget import metered, require, tick
from oddsmith.core.dist.arithmetic import add, divide, multiply, negate
from oddsmith.core.dist.digits import Digits
from oddsmith.core.dist.long_sums import long_sum
from oddsmith.core.dist.mixing import may_be_unlisted, restricted, split, tail_without
from oddsmith.core.dist.outcomes import RATIONAL, Faces, named_faces, numerators, times, whole
from oddsmith.core.dist.rounding import TAIL, rounded_bits, too_long, too_slow_to_mix
from oddsmith.core.dist.table import (
    Table,
    always,
    blend,
    joined_tail,
    rounded,
    settled,
    within_roll,
)
from oddsmith.core.dist.tails import Span, added, multiplied, repeats_size
from oddsmith.core.dist.weights import (
    dense_power,
    foresee,
    is_dense,
    mixes_densely,
    random_power,
    relabelled,
    strides,
)
from oddsmith.errors import OddsError
from oddsmith.numbers import as_count, round_up

_COUNTLESS = 10**15  # More dice than this are refused before their number can overflow a float.


def repeat(die: Table, count: int, *, shed: bool = False) -> Table:
    """The sum of `count` fresh rolls. With `shed`, a long sum leaves out negligible outcomes."""
    if count < 0:
        return repeat(negate(die), -count, shed=shed)
    die, faces = die.as_exact(), len(die.weights)
    if count == 0:
        face = next(iter(die.weights))
        return always(times(face, 0) if isinstance(face, tuple) else 0)
    if count == 1:
        return die
    if faces == 1 and not die.error:
        return multiply(die, always(count))
    if not whole(die.weights):
        if not die.error and (digits := Digits.for_sum((die.weights, count))):
            total = repeat(Table(digits.coded(die.weights), die.total), count)
            tail = total.tail and multiplied(Span.of([count]), die.span())
            return Table(digits.decoded(total.weights), total.total, total.error, tail)
        if RATIONAL.issuperset(map(type, die.weights)):
            scale = always(numerators(die.weights)[1])
            scaled = multiply(die, scale)
            tops = Table(relabelled(scaled.weights, int), scaled.total, scaled.error, scaled.tail)
            return divide(repeat(tops, count), scale)
    sums = count * max(1, faces - 1)
    if count > _COUNTLESS:
        require("outcomes", sums)
    bits = count * math.log2(die.total)
    dense = is_dense(die.weights, count)
    long = dense and too_long(bits, count * strides(die.weights), die.error, sharp=die.sharp)
    if long and not (shed or die.tail) and (rough := long_sum(always(count), die, None)):
        return rough
    # The outcomes that are not negligible grow only as a square root.
    require("outcomes", sums // math.isqrt(count) if shed or die.tail else sums)
    shed = shed and sums > 4096 and too_long(bits, sums // 64, TAIL, sharp=True)
    if not dense:
        return _one_by_one(die, count)
    if shed or long:
        return _by_halves(die, count, shed)
    tail = None
    if die.tail:
        others, roll = (multiplied(Span.of([n]), die.span()) for n in (count - 1, count))
        tail = within_roll(added(die.tail, others), roll, die.sharp)
    return settled(dense_power(die.weights, count), die.total**count, die.error * count, tail)


@metered
def _one_by_one(die: Table, count: int) -> Table:
    total = die
    for _ in range(count - 1):
        total = add(total, die)
        tick()
    return total


@metered
def _by_halves(die: Table, count: int, shed: bool) -> Table:
    total = die = rounded(die, drop_negligible=shed)
    for digit in bin(count)[3:]:
        total = add(add(total, total), die) if digit == "1" else add(total, total)
        if shed and not total.tail:
            total = rounded(total, drop_negligible=True)
    return total


@metered
def repeat_randomly(counts: Table, die: Table) -> Table:
    """The sum of a rolled number of fresh rolls."""
    numbers = counts.weights
    if not whole(numbers):
        numbers = relabelled(numbers, lambda n: as_count(n, "The number of dice", least=None))
        counts = Table(numbers, counts.total, counts.error, counts.tail)
    if len(die.weights) == 1 and whole(die.weights) and not die.error:
        return multiply(counts, die)
    most = max(map(abs, numbers))
    tail = joined_tail(multiplied, counts, die)
    if die.tail:  # One unlisted die among many can fall anywhere.
        tail = multiplied(counts.span(), die.span())
    if most <= _COUNTLESS and mixes_densely(numbers, die.weights):
        error = counts.error + most * die.error
        bits = most * math.log2(die.total) + counts.total.bit_length()
        sharp = counts.sharp and not die.error
        ends = [n * face(die.weights) for n in (min(numbers), most) for face in (min, max)]
        sums = (max(ends) - min(ends)) // math.gcd(*die.weights) + 1
        if not (too_long(bits, sums, error, sharp=sharp) or too_slow_to_mix(bits, sums)):
            foresee(sums, bits)
            return settled(random_power(numbers, die.weights), None, error, tail)
        # Count by count, more is known of where the tail of a cut die falls.
        if not die.tail and (rough := long_sum(counts, die, tail)):
            return rough
    require("outcomes", most * max(1, len(die.weights) - 1))
    cases, last, running = [], 0, always(0)
    for count in sorted(numbers):
        running = add(running, repeat(die, count - last)) if last > 0 else repeat(die, count)
        cases.append((running, numbers[count]))
        last = count
        tick()
    return blend(cases, counts.error, tail if counts.tail else None)


def reroll(die: Table, faces: Faces, times: int | None) -> Table:
    """The die once these faces were rolled anew, at most `times` times."""
    faces = faces if callable(faces) else named_faces(faces)
    redone, others = split(die, faces)
    if times is None:
        if not (others or die.tail):
            raise OddsError("Every face is rerolled, so the rolling would never end.")
        return restricted(die, others, tail_without(die, faces))
    times = as_count(times, "The number of rerolls")
    bad = sum(redone.values())
    if not times or (bad in (0, die.total) and not die.error):
        return die
    require("digits", times * Fraction(math.log10(die.total)))
    # A redone face stands only on the last roll; any other stands on whichever roll shows it.
    last = bad**times
    any_roll = (die.total ** (times + 1) - last * bad) // (die.total - bad or 1)
    weights = {x: w * (last if x in redone else any_roll) for x, w in die.weights.items()}
    tail = die.tail and die.tail.grown(times + 1, die.sharp and not may_be_unlisted(die, faces))
    return settled(weights, None, die.error * (times + 1), tail)


def depth_for(again: Fraction) -> int:
    """How many explosions leave a tail below `TAIL`, when each roll explodes with this chance."""
    if again == 1:
        raise OddsError("Every face explodes, so the rolling would never end.")
    if again < TAIL:
        return 0
    require("outcomes", 1 / (1 - again))
    return math.ceil(math.log(TAIL) / math.log(again))


@metered
def explode(die: Table, faces: Faces, depth: int | None) -> Table:
    """The die plus another roll for each of these faces, at most `depth` times."""
    faces = faces if callable(faces) else named_faces(faces)
    bursts, stops = split(die, faces)
    if not (bursts or may_be_unlisted(die, faces)):
        return die
    share = Fraction(sum(bursts.values()), die.total)
    endless = depth is None
    depth = depth_for(share) if depth is None else as_count(depth, "The depth")
    require("outcomes", depth * max(1, len(bursts) - 1))
    require("digits", depth * math.log10(share.denominator))
    error, listed = die.error * (depth + 1), Table(die.weights, die.total)
    if not bursts:
        roll = listed
    elif not stops:
        roll = repeat(listed, depth + 1)
    else:
        # The roll is a run of bursts and then a stop. After `depth` bursts any face ends it, or,
        # if the rolling is endless, a stop stands for all that could follow.
        hit, total, stop = share.numerator, share.denominator, settled(stops)
        bits = depth * math.log2(die.total)
        if endless:
            long = too_long(bits, depth * len(bursts), TAIL, sharp=True)
        else:
            long = too_long(bits, depth * len(stops), 0.0, times_bits=int(depth * math.log2(total)))
        slack = TAIL**2 if long and len(bursts) > 1 else 0.0  # An error lets long sums be rounded.
        burst = Table(bursts, sum(bursts.values()), slack)
        shorter = repeat_randomly(_run_lengths(hit, total, depth, long), burst)
        run = repeat(burst, depth)
        ends = add(shorter, stop), add(run, stop if endless else listed)
        roll = blend([(ends[0], total**depth - hit**depth), (ends[1], hit**depth)])
    size = repeats_size(share + Fraction(die.error)) if endless else depth + 1
    tail = None
    if die.tail:  # Which unlisted faces explode is not known.
        rolls = Span.counts(1, math.inf if endless else depth + 1, size)
        tail = multiplied(rolls, die.span()).thinned()
    elif endless:
        tail = _beyond(depth, Span.of(bursts), Span.of(stops), size)
        tail = tail._replace(sharp=not (error or roll.error or tail.places))
    error += roll.error + (round_up(share ** (depth + 1)) if endless else 0.0)
    return settled(roll.weights, roll.total, error, tail)


def _beyond(depth: int, burst: Span, stop: Span, size: float) -> Span:
    """The tail of an endless explosion: `depth` bursts or more, and then a stop."""
    late, any_run = (Span(n, math.inf, True, True, True, size) for n in (depth, 0))
    return within_roll(
        added(multiplied(late, burst), stop), added(multiplied(any_run, burst), stop)
    )


def _run_lengths(hit: int, total: int, depth: int, rough: bool) -> Table:
    """The length of a run of bursts that is known to be shorter than `depth`."""
    # If rough, each weight is off by under `depth` units, and the first alone has this many.
    weight = depth**2 << rounded_bits() if rough else total ** max(0, depth - 1)
    weights = {0: weight}
    for length in range(1, depth):
        weights[length] = weight = weight * hit // total or 1
    return settled(weights, None, 2.0 ** -rounded_bits() if rough else 0.0)
