"""Searching the roster, and showing which powers are modelled."""

from collections.abc import Sequence

from oddsmith.analyses.catalog import analysis
from oddsmith.analyses.heroscape import wording
from oddsmith.analyses.heroscape.arguments import CardFile, CardNames
from oddsmith.analyses.heroscape.wording import number_columns
from oddsmith.games.heroscape import Card, Roster
from oddsmith.games.heroscape.cards.card import find, matches, plain
from oddsmith.games.heroscape.cards.roster import Era
from oddsmith.report import Cell, Column, Report, Table, counted


@analysis("heroscape cards", search=["marro"])
def cards(
    search: CardNames = None,
    *,
    era: Era | None = None,
    incomplete: bool = False,
    repriced: bool = False,
    cards: CardFile = None,
) -> Report:
    """Search the roster, and see which powers are modelled.

    Args:
        search: Words of a name, a power, a species, a class, a general or a size.
        era: The cards to search; by default, your own if you give any, or else all.
        incomplete: List only cards with a power that is not modelled, or a cell that was not read.
        repriced: Use the publisher's later points.
        cards: Your own cards, as CSV or TOML; anything not understood in it is listed.

    >>> cards(["q9"]).answer
    '1 card matches, and every power is modelled.'
    """
    roster, words = Roster(cards, repriced), " ".join(search or ())
    found = pool = roster.of_era(era)
    if plain(words):
        named, parts = matches(words, pool), plain(words).split()
        found = [
            card
            for card in pool
            if card in named or set(parts) <= {w for trait in card.traits for w in trait.split()}
        ] or [find(words, pool, "card", "Search by name, power, species, class or general.")]
    found = [card for card in found if not (incomplete and card.complete)]
    complete = sum(card.complete for card in found)
    columns = [
        Column("Card"),
        Column("Type"),
        *number_columns("Points", "Figures", "Life", "Range"),
    ]
    columns += [*number_columns("Attack", "Defense"), Column("Not modelled")]
    rows: list[list[Cell]] = [
        [
            *(card.name, f"{card.rarity} {card.kind}", card.points, card.figures, card.life),
            *(card.range, card.attack, card.defense),
            "; ".join([*(p.name for p in card.powers if not p.modelled), *card.doubts]),
        ]
        for card in found
    ]
    tables = [Table("Cards", columns, rows)] if rows else []
    if len(found) <= 25 and any(card.powers for card in found):
        tables.append(_powers(found))
    if roster.problems:
        messages = [[message] for message in roster.problems]
        tables.insert(0, Table("Reading the card file", [Column("Message")], messages))
    answer = f"{counted(len(found), 'card matches', 'cards match')}, and "
    if not found:
        answer = "None of these cards is incomplete."
    elif complete < len(found):
        answer += f"{counted(len(found) - complete, 'is', 'are')} not complete."
    else:
        answer += "every power is modelled."
    if roster.unread:
        answer = f"{counted(len(roster.unread), 'row')} of the file could not be read. {answer}"
    return Report(
        "Heroscape: cards",
        answer,
        [
            "A card is complete if all of it was read, and every power that can act in a duel is "
            "modelled.",
            *[f"The search is for {words[:60]!r}."] * bool(words),
            *["Only cards that are not complete are listed."] * incomplete,
            *wording.which_cards(None, era),
            wording.pricing(repriced),
        ],
        tables,
        {"cards": len(found), "complete": complete, "messages": len(roster.problems)},
        warnings=wording.file_warnings(roster),
    )


def _powers(found: Sequence[Card]) -> Table:
    rows = []
    for card in found:
        for power in card.powers:
            kinds = ", ".join(dict.fromkeys(type(e).__name__.lower() for e in power.effects))
            state = f"modelled ({kinds})" if power.modelled else "not modelled"
            state += f": needs {power.needs}" if power.needs else ""
            reason = wording.why_idle(power)
            rows.append([card.name, power.name, f"idle: {reason}" if reason else state])
    return Table("Powers", [Column("Card"), Column("Power"), Column("In a duel")], rows)
