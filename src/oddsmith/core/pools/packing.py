"""A polynomial held in one integer, with a fixed slot of bits for each coefficient.

Shifting such an integer adds to every outcome at once, and sums and products work slot by slot,
so a whole table moves in one step. Slots may overflow or go negative on the way, as long as the
final coefficients fit.
"""

from struct import iter_unpack

from flint import fmpz

from oddsmith.budget import require

_LONG_BITS = 8000  # From here FLINT multiplies faster than Python, despite the cost of each call.


class Shifted:
    """A number of ways that also moves up the packed polynomial that it multiplies."""

    __slots__ = ("bits", "ways")

    def __init__(self, ways: int, bits: int) -> None:
        self.ways, self.bits = ways, bits

    def __rmul__(self, packed: int) -> int:
        return packed * self.ways << self.bits


class Packing:
    """Room for `slots` weights of at most `total`, of which some `copies` are held at once."""

    def __init__(self, total: int, slots: float, copies: float) -> None:
        self._bytes = total.bit_length() // 8 + 1
        self.bits = 8 * self._bytes
        self._slots = slots
        self.one: int | fmpz = 1
        if self.bits * slots > _LONG_BITS:
            require("megabytes", self._bytes * slots * (copies + 4) / 2**20)
            self.one = fmpz(1)

    def foresee(self, steps: float) -> None:
        """Refuse if this many steps on such integers could not end in time."""
        require("seconds", steps * (1e-7 + self._bytes * self._slots * 5e-11))

    def unpack(self, packed: int | fmpz) -> list[int]:
        """The coefficients, from the lowest."""
        size = self._bytes
        data = int(packed).to_bytes((packed.bit_length() // self.bits + 1) * size, "little")
        slots = iter_unpack(f"{size}s", data)
        return [int.from_bytes(slot, "little") for (slot,) in slots]
