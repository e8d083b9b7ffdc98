"""Chances as the coefficients of a polynomial, in whole units and always rounded down.

Whatever such chances lack of adding up to 1 bounds the error of all of them together. Those that
round to 0 cost nothing, which leaves a window round the mean.
"""

from itertools import count
from typing import NamedTuple

from flint import fmpz_poly

from oddsmith.budget import tick


class Window(NamedTuple):
    """The weights of the outcomes `low`, `low + 1`, ..., out of `total`."""

    low: int
    weights: fmpz_poly
    total: int

    def times(self, other: "Window") -> "Window":
        """The sum of two rolls, in this one's units."""
        tick()
        # Digits of the other's chances that are too fine to matter would only slow this down.
        if (spare := other.total.bit_length() - self.weights(1).bit_length()) > 8:
            other = trimmed(other.low, other.weights // 2**spare, -(-other.total >> spare))
        product = self.weights * other.weights // other.total
        return trimmed(self.low + other.low, product, self.total)

    def plus(self, other: "Window") -> "Window":
        """The chances of two cases in the same units, added."""
        if not (self.weights and other.weights):
            return self if self.weights else other
        first, last = (self, other) if self.low <= other.low else (other, self)
        return first._replace(weights=first.weights + last.weights.left_shift(last.low - first.low))

    def power(self, dice: int, total: int) -> "Window":
        """The sum of this many rolls, with weights out of `total`."""
        if not dice:
            return Window(0, fmpz_poly([total]), total)
        half = self.power(dice // 2, total)
        return half.times(half.times(self) if dice % 2 else half)


def trimmed(low: int, weights: fmpz_poly, total: int) -> Window:
    """The window that starts at the first of these weights that is not 0."""
    zeros = next(i for i in count() if weights[i]) if weights else 0
    return Window(low + zeros, weights.right_shift(zeros), total)


def joined(parts: list[Window], step: Window) -> Window:
    """The parts as cases of one roll, once each is given one more roll of `step` than the last."""
    while len(parts) > 1:
        pairs = zip(parts[::2], parts[1::2], strict=False)
        parts = [a.plus(b.times(step)) for a, b in pairs] + parts[len(parts) // 2 * 2 :]
        step = step.times(step) if len(parts) > 1 else step
    return parts[0]
