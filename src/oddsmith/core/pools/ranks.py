"""Choosing ranks of a sorted roll. Rank 0 is the highest."""

from abc import abstractmethod
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import partial
from math import inf
from typing import NamedTuple, Self

from oddsmith.core.dist.tails import Span
from oddsmith.core.pools.derived import Pick
from oddsmith.core.pools.recall import recalled
from oddsmith.errors import Misuse, OddsError
from oddsmith.numbers import as_count


class Selection(NamedTuple):
    """Some ranks, and what holds of them however many dice there are."""

    pick: Pick
    most: float = inf  # No more are ever kept.
    depth: float = inf  # They all lie within this many ranks of one end.
    repeats: int = 1  # No rank counts more often.
    grows: bool = True  # More dice never mean that fewer are kept.


class Ranked:
    """Something whose ranks can be kept or dropped."""

    __slots__ = ()
    _small = False  # Whether its answers are worth keeping.

    @abstractmethod
    def _keeping(self, kept: Selection) -> Self:
        """Only these ranks."""

    @abstractmethod
    def _size_span(self) -> Span:
        """The span of the number of ranks."""

    @recalled
    def highest(self, count: int = 1) -> Self:
        """Keep the highest few.

        >>> d(20).pool(2).highest().sum().mean()
        Fraction(553, 40)
        """
        return self._sliced(slice(as_count(count, "The number to keep")))

    @recalled
    def lowest(self, count: int = 1) -> Self:
        """Keep the lowest few.

        >>> d(20).pool(2).lowest().sum().mean()
        Fraction(287, 40)
        """
        count = as_count(count, "The number to keep")
        return self._sliced(slice(-count, None) if count else slice(0))

    @recalled
    def middle(self, count: int = 1) -> Self:
        """Keep the middle few; when that is uneven, one more is dropped from the bottom.

        >>> d(6).pool(3).middle().sum()
        Dist({1: 4, 2: 10, 3: 13, 4: 13, 5: 10, 6: 4})
        """
        count = as_count(count, "The number to keep")
        return self._keeping(Selection(partial(_middle, count), count))

    def keep(self, ranks: Iterable[int]) -> Self:
        """Keep any ranks; a negative one counts from the lowest, and one named twice counts twice.

        >>> d(6).pool(3).keep([0, -1]).sum().mean()
        Fraction(7, 1)
        """
        named = ranks if isinstance(ranks, Iterable) else [ranks]
        wanted = [as_count(rank, "A rank", least=None) for rank in named]
        size, first, last = self._size_span().high, min(wanted, default=0), max(wanted, default=0)
        for rank in wanted:
            if not -size <= rank < size:
                raise OddsError(f"There is no rank {rank} among {size}; the highest is rank 0.")
        depth = last + 1 if first >= 0 else -first if last < 0 else inf
        # A rank from the top and one from the bottom may be the same die.
        repeats = max(Counter(wanted).values(), default=1) * (2 if depth == inf else 1)
        return self._keeping(Selection(partial(_named, wanted), len(wanted), depth, repeats))

    @recalled
    def _one_rank(self, rank: int) -> Self:
        kept, fewest = self.keep([rank]), self._size_span().low
        if not -fewest <= rank < fewest:
            raise OddsError(
                f"This pool may have too few dice for rank {rank}. Write .keep([{rank}]).sum(), "
                "which is 0 when it has."
            )
        return kept

    def _sliced(self, ranks: slice) -> Self:
        try:
            forwards = range(0)[ranks].step > 0
        except (TypeError, ValueError):
            raise Misuse(f"Ranks are sliced by whole numbers, not by {ranks!r}.") from None
        start, stop, pick = ranks.start or 0, ranks.stop, partial(_slice, ranks)
        if forwards and start >= 0:
            depth = inf if stop is None or stop < 0 else stop
            return self._keeping(Selection(pick, depth, depth))
        if forwards and (stop is None or stop < 0):
            return self._keeping(Selection(pick, -start, -start))
        return self._keeping(Selection(pick, grows=False))


def then(first: Pick, second: Pick) -> Pick:
    """The ranks that `second` keeps of those that `first` kept."""
    return partial(_in_turn, first, second)


def _in_turn(first: Pick, second: Pick, size: int) -> Sequence[int]:
    kept = first(size)
    ranks = second(len(kept))
    if isinstance(ranks, range):
        return kept[ranks.start : ranks.stop : ranks.step] if ranks else range(0)
    return _tidy([kept[rank] for rank in ranks])


def _slice(ranks: slice, size: int) -> range:
    kept = range(size)[ranks]
    return kept if kept.step > 0 else kept[::-1]


def _middle(count: int, size: int) -> range:
    return range(size)[max(0, size - count) // 2 :][:count]


def _named(ranks: list[int], size: int) -> Sequence[int]:
    return _tidy([rank % size for rank in ranks if -size <= rank < size])


def _tidy(ranks: list[int]) -> Sequence[int]:
    """Ranks in order, as a range if they are unbroken and none is named twice."""
    ranks = sorted(ranks)
    unbroken = range(ranks[0], ranks[0] + len(ranks)) if ranks else range(0)
    return unbroken if ranks == list(unbroken) else ranks
