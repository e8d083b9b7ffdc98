"""Cards drawn without replacement."""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Mapping
from types import MappingProxyType
from typing import Any, Generic, TypeVar

from oddsmith.core.dist.dist import Dist
from oddsmith.core.dist.outcomes import hashable, listed, native
from oddsmith.core.dist.table import Table
from oddsmith.core.pools.bounds import ExactBounds
from oddsmith.core.pools.deal import Counts, Deal
from oddsmith.core.pools.handfuls import DrawnCards
from oddsmith.core.pools.pool import SortedRoll
from oddsmith.errors import Misuse, OddsError
from oddsmith.numbers import as_count

T = TypeVar("T", bound=Hashable)


class Hand(SortedRoll[T]):
    """Cards drawn from a deck, with every operation of a pool of dice."""

    __slots__ = ()


class Deck(Generic[T]):
    """A list of cards, or a mapping from each card to its number of copies. It never changes.

    >>> P(Deck({"ace": 4, "other": 48}).draw(5).count("ace") >= 1)
    Fraction(18472, 54145)
    """

    __slots__ = ("_copies", "_hash")

    def __init__(self, cards: Iterable[T] | Mapping[T, int]) -> None:
        if isinstance(cards, str | Dist) or not isinstance(cards, Iterable):
            raise Misuse(f"A deck is a list of cards or a dict of their copies, not {cards!r}.")
        if isinstance(cards, Deck):
            cards = cards.copies
        elif not isinstance(cards, Mapping):
            cards = Counter(map(hashable, listed(cards, "This deck")))
        copies = {native(x): as_count(n, f"The copies of {x!r}") for x, n in cards.items()}
        self._copies: dict[T, int] = {card: count for card, count in copies.items() if count}
        self._hash = hash(frozenset(self._copies.items()))

    @property
    def copies(self) -> Mapping[T, int]:
        """Each card with its number of copies."""
        return MappingProxyType(self._copies)

    @property
    def size(self) -> int:
        """The number of cards."""
        return sum(self._copies.values())

    def __len__(self) -> int:
        return self.size

    def __iter__(self) -> Iterator[T]:
        return Counter(self._copies).elements()

    def __contains__(self, card: object) -> bool:
        return hashable(card) in self._copies

    def __eq__(self, other: object) -> bool:
        return self._copies == other._copies if isinstance(other, Deck) else NotImplemented

    def __hash__(self) -> int:
        return self._hash

    def __reduce__(self) -> tuple[Any, ...]:
        return Deck, (self._copies,)  # Text hashes differently in another process.

    def __repr__(self) -> str:
        return f"Deck({self._copies})"

    def __add__(self, cards: Iterable[T] | Mapping[T, int]) -> "Deck[T]":
        """The deck with these cards shuffled in.

        >>> Deck(["ace"]) + ["ace", "king"]
        Deck({'ace': 2, 'king': 1})
        """
        return Deck(Counter(self._copies) + Counter(_several(cards).copies))

    def __sub__(self, cards: Iterable[T] | Mapping[T, int]) -> "Deck[T]":
        """The deck without these cards.

        >>> Deck({"ace": 4, "king": 4}) - ["ace", "ace"]
        Deck({'ace': 2, 'king': 4})
        """
        left = dict(self._copies)
        for card, count in _several(cards).copies.items():
            if count > (held := left.get(card, 0)):
                hint = (
                    " To take one card, put it in a list."
                    if type(cards) is tuple and cards in self
                    else ""
                )
                raise OddsError(
                    f"You cannot take {count} of {card!r} from a deck with {held}.{hint}"
                )
            left[card] -= count
        return Deck(left)

    def draw(self, count: int) -> Hand[T]:
        """One hand.

        >>> Deck(range(1, 5)).draw(2).sum()
        Dist({3: 1, 4: 1, 5: 2, 6: 1, 7: 1})
        """
        (size,) = self._checked([count])
        bounds = ExactBounds.of_hand(size, Table(self._copies, self.size))
        return Hand._made(DrawnCards(self._copies, size), bounds)

    def deal(self, *counts: int) -> Deal[T]:
        """Several hands from the same shuffle.

        >>> Deck({"ace": 4, "other": 48}).deal(13, 13).count("ace")[2, 2]
        Fraction(468, 20825)
        """
        return Deal(self._copies, self._checked(counts))

    def _checked(self, counts: Iterable[int]) -> Counts:
        sizes = tuple(as_count(count, "The number of cards to draw") for count in counts)
        if sum(sizes) > self.size:
            raise OddsError(f"You cannot draw {sum(sizes)} cards from a deck of {self.size}.")
        return sizes


def _several(cards: Iterable[T] | Mapping[T, int]) -> Deck[T]:
    if isinstance(cards, SortedRoll | Dist):
        raise Misuse(
            "Which cards those are is up to chance. Write hand.map(lambda cards: deck - cards)."
        )
    if isinstance(cards, str) or not isinstance(cards, Iterable):
        raise Misuse(f"Give the cards as a list, as in [{cards!r}].")
    return Deck(cards)
