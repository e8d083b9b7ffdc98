"""Tables from a user's faces, weights and rules, where any result may be a further roll."""

from collections.abc import Callable, Iterable, Mapping
from fractions import Fraction
from math import inf
from time import monotonic
from typing import Any

from oddsmith.budget import require, watch
from oddsmith.core.dist.outcomes import (
    RATIONAL,
    Faces,
    Several,
    hashable,
    matching,
    named_faces,
    native,
    numerators,
    spellings,
)
from oddsmith.core.dist.table import Table, blend, settled
from oddsmith.core.dist.tails import UNKNOWN, Span, union
from oddsmith.core.dist.weights import Weights, relabelled
from oddsmith.errors import Misuse, OddsError, Unknown
from oddsmith.numbers import Figure, as_fraction, error_of, round_up

_USUAL = RATIONAL | {float, str, tuple}


class Sealed:
    """The base of `Dist`: a value that holds a table, which the engine reads as `_table`."""

    __slots__ = ("_table",)
    _table: Table


def _tallied(cases: Iterable[tuple[Any, int]]) -> Weights:
    """The weight of each case; a roll still to be made goes under its table."""
    tally: Weights = {}
    for case, weight in cases:
        if type(case) not in _USUAL:
            case = _key(case)
        try:
            tally[case] = tally.get(case, 0) + weight
        except TypeError:
            hashable(case)
            raise
    return tally


def _key(case: Any) -> Any:
    return case._table if isinstance(case, Sealed) else case


def _rolled(tally: Weights, total: int, error: float, tail: Span | None) -> Table:
    """Pick from a tally by weight, and roll what is picked if it is a table."""
    for case in tally:
        if type(case) not in _USUAL:
            break
    else:
        return settled(tally, total, error, tail)
    cases, others = [], {}
    for case, weight in tally.items():
        if type(case) is Table:
            cases.append((case, weight))
        else:
            others[case] = weight
    for kind in {*map(type, others)} - _USUAL if others else ():
        if issubclass(kind, Several):
            raise Misuse(Several.ADVICE)
        if kind is Figure or kind.__module__ == "numpy":
            others = relabelled(others, native)
    if not cases:
        return settled(others, total, error, tail)
    if others:
        cases.append((Table(others, rest := sum(others.values())), rest))
    return blend(cases, error, tail)


def weighted(faces: dict[Any, Any]) -> Table:
    """The roll with these faces and shares."""
    total = 0
    for face, share in faces.items():
        if type(share) is not int or share <= 0 or type(face) not in _USUAL:
            return mixed(faces.items())
        total += share
    return settled(faces.copy(), total) if total else mixed(())


def mixed(cases: Iterable[tuple[Any, Any]], error: float = 0.0, complete: bool = True) -> Table:
    """Pick one case by its share, which is any number or a chance as people type it."""
    cases, total = list(cases), 0
    for _, share in cases:
        if type(share) is not int or share <= 0:
            return mixed(*_in_integers(cases, error, complete))
        total += share
    if not total:
        raise OddsError("A die needs at least one face with a chance above 0.")
    if not (complete or error > 0) or error < 0:
        raise OddsError("Give the error, a bound above 0 on how far any chance may be off.")
    return _rolled(_tallied(cases), total, error, None if complete else UNKNOWN)


def _in_integers(
    cases: list[tuple[Any, Any]], error: float, complete: bool
) -> tuple[list[tuple[Any, int]], float, bool]:
    """The arguments of `mixed` with integer shares above 0, and their bounds in the error."""
    shares = [share if type(share) in RATIONAL else as_fraction(share) for _, share in cases]
    if not RATIONAL.issuperset(map(type, shares)) and (slack := sum(map(error_of, shares))):
        error += 2 * round_up(Fraction(min(slack, 1e300)) / (Fraction(sum(shares)) or 1))
        # A case whose share may be 0 is not known to be possible, so it goes unlisted.
        doubtful = [error_of(x) > 0 and error_of(x) >= abs(Fraction(x)) for x in shares]
        shares = [0 if doubt else share for share, doubt in zip(shares, doubtful, strict=True)]
        complete = complete and not any(doubtful)
    weights, _ = numerators(shares)
    if min(weights) < 0:
        raise OddsError("A weight cannot be negative.")
    pairs = zip(cases, weights, strict=True)
    return [(case, weight) for (case, _), weight in pairs if weight], error, complete


def mapped(table: Table, rule: Callable[[Any], Any]) -> Table:
    """A rule's result for each outcome. Nothing is known of what it makes of the tail."""
    tally: Weights = {}
    meter = watch()
    for x, weight in table.weights.items():
        if monotonic() > meter.due:
            meter.read()
        case = rule(x)
        if type(case) not in _USUAL:
            case = _key(case)
        try:
            tally[case] = tally.get(case, 0) + weight
        except TypeError:
            hashable(case)
            raise
    result = _rolled(tally, table.total, table.error, table.tail and UNKNOWN)
    return as_test(result) if table.tail else result


def as_test(table: Table) -> Table:
    """A rule that gives True and False, and nothing else, is a test: it has no other result."""
    if table.tail and len(table.weights) == 2 and {*map(type, table.weights)} == {bool}:
        return Table(table.weights, table.total, table.error)
    return table


def replaced(table: Table, changes: Mapping[Any, Any]) -> Table:
    """The roll with the faces that a mapping names changed, and the others as they are."""
    new = {same: value for face, value in changes.items() for same in spellings(face)}
    if table.tail is None or may_be_unlisted(table, new.keys() - table.weights.keys()):
        return mapped(table, lambda face: new.get(face, face))
    tally = _tallied([(new.get(x, x), weight) for x, weight in table.weights.items()])
    result = _rolled(tally, table.total, table.error, tail_without(table, new.keys()))
    if result.tail is None:
        return result
    # The new faces add their share of the 16th moment to that of the old ones.
    roll = union([Span.of(result.weights), result.tail]).grown(2)
    tail = result.tail._replace(size=roll.size, places=roll.places)
    return Table(result.weights, result.total, result.error, tail)


def combined(left: Table, right: Table, rule: Callable[[Any, Any], Any]) -> Table:
    """A rule's result for each pair of outcomes of two independent rolls."""
    require("seconds", len(left.weights) * len(right.weights) * 5e-8)
    tally: Weights = {}
    meter, others, slow = watch(), list(right.weights.items()), True
    for x, weight in left.weights.items():
        started = monotonic()
        for y, other in others:
            if slow and monotonic() > meter.due:
                meter.read()
            case = rule(x, y)
            if type(case) not in _USUAL:
                case = _key(case)
            try:
                tally[case] = tally.get(case, 0) + weight * other
            except TypeError:
                hashable(case)
                raise
        now = monotonic()
        slow = now > meter.due or now > started + 0.001  # Else the clock is read once a row.
        if len(tally) > 1000:
            require("outcomes", len(tally))
    tail = (left.tail or right.tail) and UNKNOWN
    return as_test(_rolled(tally, left.total * right.total, left.error + right.error, tail))


def may_be_unlisted(table: Table, faces: Faces) -> bool:
    """Whether these faces could take in an outcome of the tail. Any test could."""
    if (tail := table.tail) is None or callable(faces):
        return tail is not None
    named = named_faces(faces)
    if isinstance(named, range) and named:
        low, high = sorted((named[0], named[-1]))
        return bool(low <= tail.high and tail.low <= high)
    return any(map(tail.may_hold, named))


def thinned_tail(table: Table) -> Span | None:
    """The tail once any outcomes may be ruled out, with its ends moved past listed integers."""
    if (tail := table.tail) is None:
        return None
    low, high = tail.low, tail.high
    while tail.whole and low < high and low in table.weights:
        low += 1
    while tail.whole and low < high and high in table.weights:
        high -= 1
    return tail.thinned()._replace(low=low, high=high)


def tail_without(table: Table, faces: Faces) -> Span | None:
    """The tail once these faces, or those that pass this test, are ruled out."""
    if not may_be_unlisted(table, faces):
        return table.tail
    tail, thinned = table.tail, thinned_tail(table)
    if callable(faces) or not (tail and thinned):
        return thinned
    # Naming some faces cannot put an end to outcomes that go on for ever.
    return thinned._replace(
        low_reached=tail.low_reached and tail.low == -inf,
        high_reached=tail.high_reached and tail.high == inf,
    )


def split(table: Table, faces: Faces) -> tuple[Weights, Weights]:
    """The weights of the listed outcomes that match, and of the others."""
    matched: Weights = {}
    others: Weights = {}
    matches, meter = matching(faces), watch()
    for x, weight in table.weights.items():
        if monotonic() > meter.due:
            meter.read()
        (matched if matches(x) else others)[x] = weight
    return matched, others


def given(table: Table, faces: Faces) -> Table:
    """The roll, once it is known to match."""
    faces = faces if callable(faces) else named_faces(faces)
    weights = split(table, faces)[0]
    if not may_be_unlisted(table, faces):
        return restricted(table, weights, None)
    if callable(faces) or not all(map(table.weights.__contains__, named_faces(faces))):
        return restricted(table, weights, thinned_tail(table))
    # These faces are all listed, so no tail is left, though their chances may be off.
    return restricted(Table(table.weights, table.total, table.error), weights, None)


def restricted(table: Table, weights: Weights, tail: Span | None) -> Table:
    """The roll, once it is known to be one of these outcomes, or an unlisted one in this tail."""
    if not (total := sum(weights.values())):
        if tail:
            raise Unknown(
                f"That condition has a chance under {table.error:.0e}, too small to work from."
            )
        raise OddsError("That condition can never hold, so nothing can be given it.")
    if table.sharp and not tail:
        return settled(weights, total)
    share = Fraction(total, table.total)
    error = round_up(Fraction(table.error) / share)
    if tail:  # The true share is at least half of ours while the error is under 1/2.
        tail = tail.grown((float(share) / 3) ** (-1 / 16) if error < 0.5 else inf, tail.sharp)
    return settled(weights, total, error, tail)


def bounded(table: Table, low: Any, high: Any, whole: bool, endless: bool = False) -> Table:
    """The roll, once its author says that every outcome lies between two bounds."""
    tail = _narrowed(table.tail or UNKNOWN, Span.of(table.weights), low, high, whole)
    if endless:
        if table.tail is None or tail.high < inf:
            raise OddsError("This roll has a highest outcome, so it is not endless.")
        tail = tail._replace(high_reached=True)
    return settled(table.weights, table.total, table.error, table.tail and tail)


def _narrowed(tail: Span, listed: Span, low: Any, high: Any, whole: bool) -> Span:
    if listed.places:
        width = len(listed.places)
        lows, highs = (x if isinstance(x, tuple) else (x,) * width for x in (low, high))
        if not len(lows) == len(highs) == width:
            raise Misuse(f"These outcomes have {width} places, so give {width} bounds or one.")
        parts = zip(tail.places or (UNKNOWN,) * width, listed.places, lows, highs, strict=True)
        return Span(places=tuple([_narrowed(*part, whole) for part in parts]))
    under, over = (x._table.span() if isinstance(x, Sealed) else Span.of([x]) for x in (low, high))
    if listed.low < under.low or listed.high > over.high or (whole and not listed.whole):
        raise OddsError("This roll has outcomes that break the bounds given for it.")
    floor, ceiling = max(tail.low, under.low), min(tail.high, over.high)
    return tail._replace(
        low=floor,
        high=ceiling,
        low_reached=tail.low_reached and floor == tail.low,
        high_reached=tail.high_reached and ceiling == tail.high,
        whole=tail.whole or whole,
        size=min(tail.size, round_up(under.size + over.size)),
    )
