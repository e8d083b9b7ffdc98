"""Arithmetic and comparisons of independent rolls, each with what it does to a tail."""

import math
import operator
from collections.abc import Callable
from itertools import accumulate, compress, repeat
from typing import Any, TypeAlias

from oddsmith.core.dist import quotients, tails
from oddsmith.core.dist import weights as bare
from oddsmith.core.dist.outcomes import RATIONAL, raised
from oddsmith.core.dist.table import Table, always, joined_tail, settled, within_roll
from oddsmith.core.dist.tails import EVENT, UNKNOWN, Span, at_corners
from oddsmith.core.dist.weights import Weights, pair_up, relabelled
from oddsmith.errors import Misuse, OddsError
from oddsmith.order import ordered

Binary: TypeAlias = Callable[[Any, Any], Any]
Operation: TypeAlias = Callable[[Table, Table], Table]
_ZEROS = repeat(0)
_INT = frozenset({int})


def _operation(
    on_weights: Binary,
    on_spans: Callable[[Span, Span], Span],
    narrowed: Callable[[Span, Table, Table], Span] | None = None,
) -> Operation:
    def operate(left: Table, right: Table) -> Table:
        left, right = left.as_exact(), right.as_exact()
        try:
            weights = on_weights(left.weights, right.weights)
        except ZeroDivisionError:
            raise OddsError("This can divide by zero. Rule that out first.") from None
        except Misuse:
            raise
        except TypeError as error:
            raise Misuse(f"These outcomes do not allow that arithmetic: {error}.") from None
        tail = (left.tail or right.tail) and joined_tail(on_spans, left, right)
        if tail and narrowed:
            tail = narrowed(tail, left, right)
        return settled(weights, left.total * right.total, left.error + right.error, tail)

    return operate


def _pair_by_pair(rule: Binary, on_spans: Callable[[Span, Span], Span]) -> Operation:
    return _operation(lambda left, right: pair_up(left, right, rule), on_spans)


def _logic(rule: Binary) -> Operation:
    def on_spans(a: Span, b: Span) -> Span:
        events = all(span.whole and span.low >= 0 and span.high <= 1 for span in (a, b))
        return at_corners(rule, a, b, 1.0) if events else UNKNOWN

    return _pair_by_pair(rule, on_spans)


def _lined_up(left: Weights, right: Weights) -> tuple[list[Any], list[int], list[int]]:
    """The outcomes of both rolls from the lowest, and each roll's weight on each."""
    outcomes = ordered({**right, **left})
    return outcomes, [*map(left.get, outcomes, _ZEROS)], [*map(right.get, outcomes, _ZEROS)]


def _extreme(pick: Binary) -> Operation:
    def on_weights(left: Weights, right: Weights) -> Weights:
        outcomes, ours, theirs = _lined_up(left, right)
        if pick is min:
            outcomes, ours, theirs = outcomes[::-1], ours[::-1], theirs[::-1]
        both = list(map(operator.mul, accumulate(ours), accumulate(theirs)))
        steps = map(operator.sub, both, [0, *both])
        return {x: weight for x, weight in zip(outcomes, steps, strict=True) if weight}

    def narrowed(tail: Span, *rolls: Table) -> Span:
        if not all(RATIONAL.issuperset(map(type, roll.weights)) for roll in rolls):
            return tail
        # A minimum that is below every tail is a listed outcome, whatever those tails hold.
        cut = [(roll.tail, roll.weights) for roll in rolls if roll.tail]
        if pick is min:
            low = min(tail.high, *(min(span.low, max(listed)) for span, listed in cut))
            return tail._replace(low=low, low_reached=False) if low > tail.low else tail
        high = max(tail.low, *(max(span.high, min(listed)) for span, listed in cut))
        return tail._replace(high=high, high_reached=False) if high < tail.high else tail

    return _operation(on_weights, lambda a, b: at_corners(pick, a, b, a.size + b.size), narrowed)


def _event_weights(weight: int, total: int) -> Weights:
    return {False: total - weight, True: weight} if 0 < weight < total else {weight > 0: total}


def event(weight: int, total: int, error: float = 0.0, tail: Span | None = None) -> Table:
    """True with this weight out of the total, else False."""
    weights = _event_weights(weight, total)
    if tail and len(weights) == 1:
        rare = not weight
        if (rare, True) in ((tail.low, tail.low_reached), (tail.high, tail.high_reached)):
            # It is possible, however unlikely, and listing it makes the event complete.
            weights = {x: 1 if x == rare else 2**240 for x in (False, True)}
            return settled(weights, None, error + 2.0**-240)
    return settled(weights, total, error, tail)


def _comparison(weigh: Callable[[Weights, Weights], int], on_spans: Binary) -> Operation:
    def compare(left: Table, right: Table) -> Table:
        left, right = left.as_exact(), right.as_exact()
        weight, total = weigh(left.weights, right.weights), left.total * right.total
        return event(weight, total, left.error + right.error, joined_tail(on_spans, left, right))

    return compare


def _below(rule: Binary) -> Operation:
    def weigh(left: Weights, right: Weights) -> int:
        _, ours, theirs = _lined_up(left, right)
        below = accumulate(ours, initial=0) if rule is operator.lt else accumulate(ours)
        return sum(map(operator.mul, below, theirs))

    return _comparison(weigh, lambda a, b: at_corners(rule, a, b, 1.0)._replace(whole=True))


def _equal_weight(left: Weights, right: Weights) -> int:
    return sum(weight * left.get(y, 0) for y, weight in right.items())


def _equal_span(a: Span, b: Span) -> Span:
    return EVENT if a.low <= b.high and b.low <= a.high else Span.of([False])


def _unary(table: Table, rule: Callable[[Any], Any], on_span: Callable[[Span], Span]) -> Table:
    table = table.as_exact()
    try:
        weights = relabelled(table.weights, rule)
    except (TypeError, OverflowError) as error:
        raise Misuse(f"These outcomes do not allow that arithmetic: {error}.") from None
    tail = table.tail and within_roll(on_span(table.tail), on_span(table.span()), table.sharp)
    return settled(weights, table.total, table.error, tail)


def absolute(table: Table) -> Table:
    """`abs` of a roll."""
    return _unary(table, abs, tails.absolute)


def rounded(table: Table, rule: Callable[[Any], Any], whole: bool = True) -> Table:
    """A roll rounded by `rule`; `whole` if that is to an integer."""
    return _unary(table, rule, lambda span: tails.rounded(span, rule, whole))


def truth(table: Table, test: Callable[[Any], object]) -> Table:
    """The event that an outcome passes a quick test."""
    weight = sum([weight for x, weight in table.weights.items() if test(x)])
    return event(weight, table.total, table.error, table.tail and EVENT)


def with_integer(operate: Operation, table: Table, number: int, reflected: bool) -> Table:
    """An operation on a roll and an integer, which comes first if it is `reflected`."""
    shortcut = _SHORTCUTS.get((operate, reflected))
    if shortcut and not table.error and _INT.issuperset(map(type, table.weights)):
        return settled(shortcut(table.weights, number), table.total)
    return operate(always(number), table) if reflected else operate(table, always(number))


def _passing(test: Binary) -> Callable[[Weights, int], Weights]:
    def weigh(weights: Weights, number: int) -> Weights:
        hits = sum(compress(weights.values(), map(test, weights, repeat(number))))
        return _event_weights(hits, sum(weights.values()))

    return weigh


def _at_least(weights: Weights, low: int) -> Weights:
    kept = {x: weight for x, weight in weights.items() if x > low}
    rest = sum(weights.values()) - sum(kept.values())
    return {low: rest, **kept} if rest else kept


def _at_most(weights: Weights, high: int) -> Weights:
    kept = {x: weight for x, weight in weights.items() if x < high}
    if rest := sum(weights.values()) - sum(kept.values()):
        kept[high] = rest
    return kept


def negate(table: Table) -> Table:
    """A roll with its sign changed."""
    return multiply(table, always(-1))


def subtract(left: Table, right: Table) -> Table:
    """The difference of two independent rolls."""
    return add(left, negate(right))


add = _operation(bare.add, tails.added)
multiply = _operation(bare.multiply, tails.multiplied)
divide = _operation(quotients.divide, tails.divided)
floor_divide = _operation(
    quotients.floor_divide, lambda a, b: tails.rounded(tails.divided(a, b), math.floor, True)
)
modulo = _operation(quotients.modulo, tails.remainder)
power = _pair_by_pair(raised, tails.to_power)
both, either, just_one = map(_logic, (operator.and_, operator.or_, operator.xor))
maximum, minimum = _extreme(max), _extreme(min)
less, at_most = _below(operator.lt), _below(operator.le)
equal = _comparison(_equal_weight, _equal_span)

# Rules do these to a small roll of integers again and again, so each takes one pass.
_SHORTCUTS: dict[tuple[Operation, bool], Callable[[Weights, int], Weights]] = {
    (add, False): lambda weights, n: {x + n: weight for x, weight in weights.items()},
    (add, True): lambda weights, n: {n + x: weight for x, weight in weights.items()},
    (subtract, False): lambda weights, n: {x - n: weight for x, weight in weights.items()},
    (subtract, True): lambda weights, n: {n - x: weight for x, weight in weights.items()},
    (less, False): _passing(operator.lt),
    (less, True): _passing(operator.gt),
    (at_most, False): _passing(operator.le),
    (at_most, True): _passing(operator.ge),
    (maximum, False): _at_least,
    (minimum, False): _at_most,
}
