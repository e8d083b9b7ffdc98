"""Decks as people type them: `lands=24`, `1..10=4`, `ace+heart=1`."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence

from oddsmith.budget import require, tick
from oddsmith.errors import OddsError

Kinds = frozenset[str]
Cards = Mapping[Kinds, int]

COUNT = r"(\d{1,3}(?:,\d{3}){1,4}|\d{1,15})"
# What a typed kind ends with, and so where a comma parts one from the next.
ENTRY_END = r"(?:^|[=:])\s*[\d,]+$"
# The plus of `ace+heart`, unlike those of `Strike+`, `Sword +1` and `+1/+1 counter`.
_JOINING_PLUS = r"(?<=[^\s/])\+(?=[^\s+])|\s\+\s"
_RANKS = ["ace", *map(str, range(2, 11)), "jack", "queen", "king"]
_SUITS = {"club": "black", "diamond": "red", "heart": "red", "spade": "black"}
NAMED_RANKS = {"ace": 1, "jack": 11, "queen": 12, "king": 13}


def kind_name(kinds: Iterable[str]) -> str:
    """What to call such cards after a count; a number is quoted, lest it read as another count.

    >>> kind_name(["red", "7"]), kind_name([])
    ("'7'+red", 'other')
    """
    return "+".join(f"'{x}'" if re.match(r"[+-]?\d", x) else x for x in sorted(kinds)) or "other"


def playing_cards() -> dict[Kinds, int]:
    """The usual 52 cards, each of a rank, a suit and a colour; court cards are also `face`.

    >>> sum(copies for kinds, copies in playing_cards().items() if {"red", "face"} <= kinds)
    6
    """
    return {
        frozenset([rank, suit, colour, *(["face"] if rank in ("jack", "queen", "king") else [])]): 1
        for rank in _RANKS
        for suit, colour in _SUITS.items()
    }


def read_deck(words: Sequence[str], size: int | None = None) -> dict[Kinds, int]:
    """How many cards are of each combination of kinds; the rest, up to `size`, are of none.

    `ace+heart=1` says that one of the aces is also one of the hearts.

    >>> deck = read_deck(["ace=4", "heart=13", "ace+heart=1"], 52)
    >>> {"+".join(sorted(kinds)): copies for kinds, copies in deck.items()}
    {'ace': 3, 'heart': 12, 'ace+heart': 1, '': 36}
    """
    entries = [*map(_entry, words)]
    listed_alone = {name for text, _ in entries for name in _names(text)}
    totals: dict[Kinds, int] = {}
    for text, copies in entries:
        for kinds in (joined_kinds(name, listed_alone) for name in _names(text)):
            if kinds in totals:
                raise OddsError(f"{'+'.join(sorted(kinds))} is listed twice. Name each kind once.")
            totals[kinds] = copies
    deck = dict(totals)
    # A kind's total includes its overlaps, so take those out, from the narrowest up.
    for overlap in sorted((kinds for kinds in totals if len(kinds) > 1), key=len, reverse=True):
        tick()
        for wider in (kinds for kinds in totals if kinds < overlap):
            deck[wider] -= deck[overlap]
            if deck[wider] < 0:
                name = "+".join(sorted(wider))
                raise OddsError(
                    f"More cards overlap with {name} than the {totals[wider]:,} listed for it. "
                    "Count them in its copies too."
                )
    listed = sum(deck.values())
    if size is not None and listed > size:
        raise OddsError(f"{listed:,} cards are listed, but the deck holds only {size:,}.")
    return deck | ({frozenset(): size - listed} if size and size > listed else {})


def tidy(text: str) -> str:
    """A name or a phrase in one spelling, whatever its case, spacing and apostrophes."""
    text = text.replace("\N{RIGHT SINGLE QUOTATION MARK}", "'")
    return " ".join(re.sub(r",(?!\d)", ", ", text).lower().split())


def _entry(word: str) -> tuple[str, int]:
    match = re.fullmatch(rf"(?:(.*?[^<>=\s]) ?[=:] ?)?{COUNT}", tidy(word))
    if not match:
        raise OddsError(f"{word[:40]!r} is not a kind and its copies. Write it as lands=24.")
    if re.search(r"= ?\d", match[1] or ""):
        raise OddsError(f"{word[:40]!r} lists several kinds. Put a comma between them.")
    return match[1] or "wanted", read_count(match[2])


def _names(text: str) -> list[str]:
    """The name, or each value of a range such as 1..10."""
    if span := re.fullmatch(r"(-?\d{1,15})\.\.(-?\d{1,15})", text):
        low, high = sorted(map(int, span.groups()))
        require("outcomes", (high - low) * 20, f"A deck of the values {text}")
        return [*map(str, range(low, high + 1))]
    return [text]


def joined_kinds(name: str, listed: Collection[str]) -> Kinds:
    """The kinds that plus signs join; any other plus is part of a name."""
    parts = [part.strip() for part in name.split("+")]
    if not all(part in listed for part in parts):
        card, _, upgrade = name.rpartition("+")
        if card in listed and upgrade.isdecimal():  # Strike+1, beside a Strike.
            return frozenset([name])
        parts = [part.strip() for part in re.split(_JOINING_PLUS, name)]
    return frozenset(parts)


def read_count(text: str) -> int:
    """The number in a match of `COUNT`."""
    return int(text.replace(",", ""))


def card_values(deck: Cards) -> Counter[int]:
    """The copies of each value: a card is worth the number that names it, and an ace is 1.

    >>> card_values(read_deck(["1..2=3", "king=1"]))
    Counter({1: 3, 2: 3, 13: 1})
    """
    values: Counter[int] = Counter()
    for kinds, copies in deck.items():
        worth = [int(kind) for kind in kinds if re.fullmatch(r"-?\d{1,15}", kind)]
        worth += [NAMED_RANKS[kind] for kind in kinds if kind in NAMED_RANKS]
        if len(worth) != 1:
            raise OddsError("To measure a hand, give every card one value, as in 1..10=4 or 0=6.")
        values[worth[0]] += copies
    return values
