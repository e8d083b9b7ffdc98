"""Names shared by the methods that work in floats. Import it late: NumPy is slow to load."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
WIDE = np.longdouble  # Where this is only a double, the bounds that use it widen to match.

# Twice the most that one rounding can change a number by, as a share of its size.
ROUNDING = 2.0**-52
WIDE_ROUNDING = float(np.finfo(WIDE).eps)
