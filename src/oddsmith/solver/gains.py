"""Taking the points out of what a rule returns. Only their mean matters to a move's value."""

from fractions import Fraction
from operator import mul
from typing import Any

from oddsmith.core import Dist
from oddsmith.numbers import as_fraction, bounded, error_of, round_up
from oddsmith.solver.rules import Choice, End, Gain, Simultaneous


def as_exact(amount: Any) -> Fraction | int:
    """A number as an integer or a plain fraction, without any bound that it carries."""
    return amount if isinstance(amount, int) else Fraction(as_fraction(amount))


def separate(result: Any) -> tuple[Any, Fraction | int, float]:
    """A move's result without its gains, the mean of their points, and a bound on its error.

    The bound leaves out the points of outcomes that are not listed.
    """
    points: Fraction | int = 0
    error = 0.0
    while type(result) is Gain:
        points += as_exact(result.points)
        if more := error_of(result.points):
            error = round_up(error + more)
        result = result.then
    if not isinstance(result, Dist) or Gain not in map(type, result.weights):
        return result, points, error
    onward, amounts, errors = zip(*map(separate, result.weights), strict=True)
    weights = result.weights.values()
    points = Fraction(points * result.total + sum(map(mul, amounts, weights)), result.total)
    if result.error or any(errors):
        misjudged = Fraction(result.error) * (max(amounts) - min(amounts))
        error = round_up(Fraction(error) + Fraction(max(errors)) + misjudged)
    cases = zip(onward, weights, strict=True)
    return Dist.mix(cases, error=result.error, complete=result.complete), points, error


def pushed_in(gain: Gain) -> Any:
    """A rule's own `Gain`, moved inside the `End` or decision after it, so as to take no step."""
    then, points, error = separate(gain)
    amount = bounded(Fraction(points), error)
    if isinstance(then, Choice | Simultaneous):
        moves = {name: Gain(amount, move) for name, move in then.moves.items()}
        return (
            Choice(moves, then.player, then.sees) if type(then) is Choice else Simultaneous(moves)
        )
    if isinstance(then, End):
        if not hasattr(then.score, "__float__"):
            return then
        error += error_of(then.score)
        return End(then.outcome, bounded(Fraction(points + as_exact(then.score)), round_up(error)))
    return gain
