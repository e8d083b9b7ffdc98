"""Deck lists as games export them: Arena and MTGO text, MTGO's `.dek`, and `.ydk`."""

import re
from collections import Counter
from typing import NamedTuple
from xml.etree import ElementTree

from oddsmith.errors import OddsError
from oddsmith.languages.decks.kinds import Cards, tidy

_MAIN = (
    r"(?:main ?)?deck|main ?(?:board)?|(?:creature|land|spell|instant|artifact|enchantment"
    r"|planeswalker|battle|monster|trap|other)s?|sorcery|sorceries"
)
_ASIDE = r"side ?(?:board|deck)?|extra(?: deck)?|maybe ?(?:board)?|considering|tokens?"
_LEADING = r"commanders?|companion|about"  # These stand above the deck, and end at an empty line.
_HEADING = re.compile(
    rf"[#!/ ]*(?:(?P<main>{_MAIN})|{_ASIDE}|(?P<leading>{_LEADING})):?(?: \(?\d+\)?)?:?"
)
# The copies and the name, then notes: a printing such as "(ONE) 265", "*F*", "#tag" or "[Group]".
_CARD = re.compile(
    r"(?P<sideboard>sb: ?)?(?P<copies>\d{1,6})(?: ?x)? (?P<name>.+?)"
    r"(?P<notes>(?: \([a-z\d_]{2,6}\)(?: \S*\d.*)?)?(?: (?:\*\w+\*|#\D|[\[^]).*)?)"
)
_GROUP_ASIDE = re.compile(r"\[(?:sideboard|maybeboard|commander)[\]{,]|\{nodeck\}")
_SMALLEST_DECK, _USUAL_DECK, _LARGEST_SIDEBOARD = 40, 60, 15


class Entry(NamedTuple):
    """One line of a list."""

    name: str
    copies: int
    aside: bool


def read_list(text: str) -> tuple[Cards, int]:
    r"""The main deck, and how many cards of sideboards and extra decks were left out.

    >>> read_list("Deck\n4 Spark (ABC) 227\n\nSideboard\n3 Spark")
    ({frozenset({'spark'}): 4}, 3)
    """
    text = text.removeprefix("\ufeff")
    entries = _xml(text.strip()) if text.lstrip().startswith("<") else _lines(text)
    deck: Counter[frozenset[str]] = Counter()
    for name, copies, aside in entries:
        deck[frozenset([name])] += 0 if aside else copies
    if not deck.total():
        raise OddsError("The list has no cards in its main deck. Write lines such as 4 Mountain.")
    return dict(+deck), sum(entry.copies for entry in entries if entry.aside)


def _xml(text: str) -> list[Entry]:
    try:
        cards = ElementTree.fromstring(text).findall("{*}Cards")
    except ElementTree.ParseError as error:
        raise OddsError(f"The list is not a whole .dek file: {error}.") from None
    entries = []
    for place, card in enumerate(cards, 1):
        name, copies = tidy(card.get("Name", "")), card.get("Quantity", "")
        aside = card.get("Sideboard", "false").lower()
        if not (name and re.fullmatch(r"\d{1,6}", copies) and aside in ("true", "false")):
            raise OddsError(
                f"Card {place} of the .dek file needs a Name, a whole Quantity, and a Sideboard "
                "of true or false."
            )
        entries.append(Entry(name, int(copies), aside == "true"))
    return entries


def _lines(text: str) -> list[Entry]:
    entries: list[Entry] = []
    gaps: list[tuple[int, int]] = []  # The line and the entry after each gap with no heading.
    aside = leading = False  # What the last heading was.
    after_gap = after_heading = False  # What has come since the last card.
    for number, line in enumerate(map(tidy, text.splitlines()), 1):
        if not line:
            if leading:
                aside = leading = False
            after_gap = bool(entries) and not entries[-1].aside and not after_heading
        elif heading := _HEADING.fullmatch(line):
            aside, leading = not heading["main"], bool(heading["leading"])
            after_gap, after_heading = False, True
            if not leading:
                gaps.clear()
        elif line.startswith(("#", "//")) or (leading and line.startswith("name ")):
            continue
        elif re.fullmatch(r"\d{3,10}", line):  # A .ydk file has a line for each copy, by its code.
            entries.append(Entry(str(int(line)), 1, aside))
        elif len(line) < 300 and (card := _CARD.fullmatch(line)):
            marked_aside = bool(card["sideboard"] or _GROUP_ASIDE.search(card["notes"]))
            if marked_aside:
                gaps.clear()
            elif after_gap:
                gaps.append((number, len(entries)))
            entries.append(Entry(card["name"], int(card["copies"]), aside or marked_aside))
            after_gap = after_heading = False
        else:
            raise OddsError(
                f"Line {number} of the list, {line[:40]!r}, is not a card. Write its copies and "
                "then its name, as in 4 Mountain, or start the line with # to skip it."
            )
    return _without_last_block(entries, gaps) if gaps else entries


def _without_last_block(entries: list[Entry], gaps: list[tuple[int, int]]) -> list[Entry]:
    """MTGO marks its sideboard by an empty line alone, but people also part groups that way."""
    line, start = gaps[-1]
    above = sum(entry.copies for entry in entries[:start] if not entry.aside)
    below = sum(entry.copies for entry in entries[start:])
    if above < _SMALLEST_DECK or (len(gaps) > 1 and below > _LARGEST_SIDEBOARD):
        return entries
    if len(gaps) > 1 or (_SMALLEST_DECK < above < above + below == _USUAL_DECK):
        raise OddsError(
            f"It is unclear whether a sideboard starts at line {line} of the list. Put a line that "
            "says Sideboard or Deck above it."
        )
    return entries[:start] + [entry._replace(aside=True) for entry in entries[start:]]
