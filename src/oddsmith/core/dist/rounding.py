"""The one policy on when exact weights give way to rounded ones.

A table's `error` bounds its total variation distance from the truth, so the true roll and ours can
be paired to differ with chance at most `error`. Errors therefore add up over independent rolls,
and no function of a roll makes them larger.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from oddsmith.budget import Limits, current
from oddsmith.core.dist.weights import Weights

TAIL = 1e-18  # An endless tail is cut here, so that a million such dice still err under 1e-12.
SHORT_BITS = 250  # Weights this short are never worth rounding.

_rounded_bits = ContextVar("rounded_bits", default=128)
rounded_bits = _rounded_bits.get


def settings() -> tuple[Limits, int]:
    """The limits and the rounding in force. A result that is kept holds only under the same."""
    return current(), rounded_bits()


@contextmanager
def finer(bits: int) -> Iterator[None]:
    """Round to more bits than the usual 128, up to 1,000, for work that magnifies errors.

    >>> with finer(500):
    ...     (100_000 @ d(2)).error < 1e-130
    True
    """
    token = _rounded_bits.set(bits)
    try:
        yield
    finally:
        _rounded_bits.reset(token)


def too_long(
    bits: float, outcomes: float, error: float, *, sharp: bool = False, times_bits: int = 0
) -> bool:
    """Whether a table of this many weights of this length should be rounded.

    An exact table stays exact until it is costly. One with an error has nothing to lose, unless it
    is `sharp`, that is, exact but for a cut tail. `times_bits` is the length of the weights that
    these are about to be multiplied by.
    """
    if bits <= SHORT_BITS or bits <= rounded_bits() or current().exact:
        return False
    if error:
        return not sharp or bits * outcomes > 2**18
    if min(bits, times_bits) > 2**12:  # A rule fed its own result doubles its weights each time.
        return True
    # Holding a weight costs its length, and reducing it to a fraction costs the square of that.
    return bits > 2**16 or bits * outcomes > 2**30 or bits * bits * outcomes > 2**43


def too_slow_to_mix(bits: float, outcomes: float) -> bool:
    """Whether the sum of a rolled number of dice should be rounded, though it is not `too_long`."""
    return bits > rounded_bits() and bits * outcomes > 2**26 and not current().exact


def bits_for_window(outcomes: float, dice: int) -> int:
    """The bits kept in a sum with this many likely outcomes. Its error grows with the dice."""
    return rounded_bits() - 40 * (outcomes > 100_000 > dice)


def shorten(weights: Weights, total: int, drop_negligible: bool) -> tuple[Weights, float]:
    """Weights rounded to `rounded_bits()`, and the error that this adds."""
    excess = max(0, total.bit_length() - rounded_bits())
    if drop_negligible:
        short = {x: kept for x, weight in weights.items() if (kept := weight >> excess)}
    else:
        short = {x: weight >> excess or 1 for x, weight in weights.items()}
    # Each weight moves by under one unit of 2^(bits - 1) or more; rescaling costs as much again.
    return short, len(weights) * 2.0 ** (2 - rounded_bits())


def too_costly(bits: float, work: float, *, reducing: bool = False) -> bool:
    """Whether a whole game, with numbers of this length and `work` bits in all, should be rounded.

    `reducing` every number to its lowest terms makes each bit about 25 times as dear.
    """
    return bits > 2**14 or work * (25 if reducing else 1) > 10**8
