"""exp, sin and log of NumPy arrays, with proven errors.

No standard says how accurate NumPy's own are. These use only operations whose rounding IEEE 754
fixes, and tables from FLINT's ball arithmetic. Below, u is 2**-53, the share of one rounding.
"""

import math
from collections.abc import Sequence
from functools import cache
from typing import Any

from flint import acb, arb, ctx

_LN2 = 0.6931471805599453
_STEPS = 256  # The tables part a doubling, and a full turn, into this many steps.
_BLOCK = 8_000  # So many numbers stay in the processor's cache from one operation to the next.
# Taylor series, from the highest power down.
_EXP = [1 / math.factorial(k) for k in range(6, -1, -1)]
_SINE = [(-1) ** k / math.factorial(2 * k + 1) for k in range(16, 0, -1)]


def exp(z: Any) -> Any:
    """exp(z), off by a share of at most (10 + 2 |z|) u, and by 2**-1070 more if it is tiny.

    Whole steps of the tables come off z, at a cost of 2 |z| u, and leave under 0.013 for the
    series. That and the two tables cost 2 u each, and the products 4 u.
    """
    import numpy as np

    if z.size > _BLOCK:
        blocks = np.array_split(z.ravel(), z.size // _BLOCK + 1)
        return np.concatenate([*map(exp, blocks)]).reshape(z.shape)
    roots_of_two, roots_of_one = _tables()
    real = np.maximum(z.real, -800.0)
    steps = np.rint(real * (_STEPS / _LN2))
    rest = real - steps * (_LN2 / _STEPS)
    steps = steps.astype(np.int32)
    tabled = np.ldexp(roots_of_two.take(steps & (_STEPS - 1)), steps // _STEPS)
    if np.iscomplexobj(z):
        steps = np.rint(z.imag * (_STEPS / math.tau))
        rest = rest + 1j * (z.imag - steps * (math.tau / _STEPS))
        tabled = tabled * roots_of_one[steps.astype(np.int64) & (_STEPS - 1)]
    return tabled * _series(_EXP, rest)


def sine_less_angle(angle: Any) -> Any:
    """sin(a) - a for a from 0 to pi, off by at most 2.1 a**3 u, so that small angles lose nothing.

    Term k of the series, a**(2 k + 1) / (2 k + 1)!, goes through at most 3 k + 3 roundings.
    """
    square = angle * angle
    return angle * square * _series(_SINE, square)


def rough_log(x: Any) -> Any:
    """log(x), off by at most 0.0002: three terms of the series of 2 artanh(s), for |s| <= 1/3."""
    import numpy as np

    mantissa, doublings = np.frexp(x)
    s = (mantissa - 1) / (mantissa + 1)
    return doublings * _LN2 + s * _series([2 / 5, 2 / 3, 2], s * s)


def size(z: Any) -> Any:
    """|z|, but never 0: off by a share of at most 4 u, and raised by up to 1e-150."""
    import numpy as np

    return np.sqrt(z.real * z.real + z.imag * z.imag + 1e-300)


def _series(coefficients: Sequence[float], x: Any) -> Any:
    total = x * coefficients[0]
    for coefficient in coefficients[1:-1]:
        total += coefficient
        total *= x
    return total + coefficients[-1]


@cache
def _tables() -> tuple[Any, Any]:
    import numpy as np

    with ctx.workprec(100):
        shares = [arb(step) / _STEPS for step in range(_STEPS)]
        return (
            np.array([float(2**share) for share in shares]),
            np.array([complex(acb(2 * share).exp_pi_i()) for share in shares]),
        )
