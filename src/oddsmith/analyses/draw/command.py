"""The `draw` command: its arguments, and which findings they ask for."""

from typing import Annotated

from oddsmith.analyses.catalog import Chance, Count, FileText, Flag, ItemEnd, Positive, analysis
from oddsmith.analyses.draw.findings import Findings
from oddsmith.analyses.draw.measures import Measure, measured
from oddsmith.analyses.draw.question import Question
from oddsmith.analyses.parameters import blaming
from oddsmith.budget import require
from oddsmith.errors import BadArgument
from oddsmith.languages.decks import (
    ENTRY_END,
    Cards,
    Condition,
    Want,
    kind_name,
    playing_cards,
    read_deck,
    read_kind,
    read_list,
    read_tags,
    read_wants,
)
from oddsmith.report import Report, counted, percent

_SHUFFLED = "The deck is well shuffled, and drawn cards are not put back."


@analysis("draw", hand=7, cards=["lands=24", "combo=4"], deck=60, want=["lands=2-4", "combo"])
def draw(
    hand: Count = 5,
    cards: Annotated[list[str] | None, ItemEnd(ENTRY_END)] = None,
    *,
    deck: Positive | None = None,
    decklist: Annotated[str | None, FileText(), Flag("--list")] = None,
    tag: Annotated[list[str] | None, ItemEnd("", "[^=,]*=")] = None,
    want: list[str] | None = None,
    distinct: bool = False,
    turn: Positive | None = None,
    on_draw: bool = False,
    mulligans: Count = 0,
    copies: str | None = None,
    hands: Positive = 1,
    confidence: Annotated[Chance | None, Flag("--for")] = None,
    measure: Measure | None = None,
    keep: Positive | None = None,
) -> Report:
    """The chance that a hand drawn from a deck holds the cards you want.

    >>> print(draw(7, ["combo=4"], deck=60).answer)
    A hand of 7 holds at least 1 combo with chance 39.95%.

    Args:
        hand: How many cards are drawn.
        cards: Each kind of card and its copies, such as lands=24. ace+heart=1 says that one card
            is of both kinds, and 1..10=4 is four of each number. Without any, the usual 52 cards.
        deck: How many cards the deck holds in all, if more than those listed.
        decklist: A deck list in place of the kinds: Arena or MTGO text, a .dek or a .ydk file.
            Sideboards and extra decks are left out.
        tag: Kinds to give to cards, such as land=Mountain|Forest.
        want: What the hand must hold, all at once: ace (at least one), ace=2, ace=2+ or ace=1-3.
            Join them with and, or and brackets; ace|king>=2 counts both kinds together. Without
            any, at least one of each listed kind, or an ace.
        distinct: Let no card pay for two parts of the want, as a dual land would for two colours.
        turn: Count the cards drawn by this turn too, at one a turn.
        on_draw: Draw a card on the first turn as well.
        mulligans: Find which hands to keep, when you may redraw up to this many times.
        copies: A wanted kind, to see the chance with more or fewer copies of it.
        hands: How many such hands are dealt from the one deck.
        confidence: Find the fewest cards to draw, or the fewest copies, for this chance.
        measure: Report on the cards' values instead of their kinds.
        keep: Measure only this many of the highest cards.
    """
    pile, assumptions = _pile(cards, deck, decklist)
    with blaming("tag"):
        pile, tags = read_tags(tag or [], pile)
    assumptions += [
        f"The tag {name} is on {counted(sum(n for x, n in pile.items() if name in x), 'card')}."
        for name in tags
    ]
    if on_draw and not turn:
        raise BadArgument("on_draw", "`on_draw` needs a `turn`.")
    size, seen = sum(pile.values()), hand + (turn - 1 + on_draw if turn else 0)
    if max(seen, 1) * hands > size:
        fix = "Draw fewer, or give the whole deck's size with `deck`." if cards else "Draw fewer."
        raise BadArgument(
            "turn" if hand <= size < seen else "hand",
            f"You cannot draw {counted(max(seen, 1) * hands, 'card')} from a deck of {size:,}. "
            + fix,
        )
    # Each count of a kind has a weight of about this many bits, and a few tables hold them.
    bits = min(seen, size - seen) * size.bit_length()
    require("megabytes", min(seen, size - seen) * bits // 2**21, f"A hand of {seen:,}")
    for name, given in {"turn": turn, "mulligans": mulligans, "copies": copies}.items():
        if given and (measure or hands > 1):
            raise BadArgument(name, f"`{name}` goes with neither `hands` nor `measure`.")
    if measure:
        if want or distinct or hands > 1 or confidence is not None:
            raise BadArgument(
                "measure",
                "`measure` describes one hand, so it takes no `want`, `hands` or `confidence`.",
            )
        return measured(pile, hand, measure, keep, assumptions)
    if keep is not None:
        raise BadArgument("keep", "`keep` needs a `measure`, such as sum.")
    if mulligans > hand:
        raise BadArgument("mulligans", f"`mulligans` cannot be more than the hand of {hand:,}.")
    listed = [kind for kinds in pile for kind in sorted(kinds)]
    # With no want given, the hand needs one each of these kinds.
    usual = [*dict.fromkeys(listed)] if cards else tags or (listed[:1] if decklist else ["ace"])
    question = Question(pile, _condition(pile, seen, want, usual), distinct)
    side = "draw" if on_draw else "play"
    opening = f"By turn {turn:,} on the {side}, your {counted(seen, 'card')} hold" if turn else ""
    found = Findings(question, hand, seen, opening or f"A hand of {hand:,} holds")
    if hands > 1:
        found.several_hands(hands)
    if mulligans:
        found.mulligans(mulligans)
    sizes, thresholds = {hand}, [] if confidence is None else [confidence]
    unaided = ", with no mulligan" if mulligans else ""
    if copies:
        with blaming("copies"):
            kind = read_kind(copies, pile)
        found.copies(kind, confidence, mulligans)
    elif confidence is not None:
        sizes.add(found.cards_needed(confidence))
        found.answer += " in one hand" if hands > 1 else unaided
    if decklist and not (want or tags):
        found.each_card()
    if turn:
        found.by_turn(turn, thresholds, f"By turn{unaided}")
        assumptions.append(
            "You draw one card a turn, but none on the first turn on the play. The want counts "
            "every card that you have had by then, played or not."
        )
    found.counts()
    if not turn:
        found.by_size(sizes, thresholds)
    assumptions += found.assumptions
    return Report("Drawing cards", f"{found.answer}.", assumptions, found.parts, found.figures)


def _condition(pile: Cards, hand: int, want: list[str] | None, usual: list[str]) -> Condition:
    words = want or usual
    require("states", len(words) ** 2 * len(pile), f"Wanting {len(words):,} things at once")
    with blaming("want"):
        condition = read_wants(want, pile) if want else _one_of_each(usual)
    parts = len(condition.wants())
    require("states", parts**2 * len(pile), f"Wanting {parts:,} things at once")
    for kinds in (kinds for each in condition.wants() for kinds in each.either):
        if not any(kinds <= card for card in pile):
            raise _no_such_card(pile, hand, sorted(kinds))
    return condition


def _one_of_each(names: list[str]) -> Condition:
    return Condition("and", tuple(Want((frozenset([name]),)) for name in names))


def _no_such_card(pile: Cards, hand: int, names: list[str]) -> BadArgument:
    """The refusal of kinds that no one card has together, with what may have been meant."""
    chance = percent(Question(pile, _one_of_each(names)).chance(hand))
    every, any_one = ("both", "either") if len(names) == 2 else ("all", "any of them")
    return BadArgument(
        "want",
        f"{'+'.join(names)} asks for one card that is {' and '.join(names)} at once, and the deck "
        f"has none. For {every} of them in the hand ({chance}), give `want` {', '.join(names)}. "
        f"For {any_one}, give {'|'.join(names)}.",
    )


def _pile(cards: list[str] | None, size: int | None, text: str | None) -> tuple[Cards, list[str]]:
    """The deck, and the assumptions that describe it."""
    if text is not None:
        if cards:
            raise BadArgument("cards", "Give `cards` or `decklist`, not both. `tag` adds kinds.")
        with blaming("decklist"):
            pile, aside = read_list(text)
        if size not in (None, listed := sum(pile.values())):
            raise BadArgument("deck", f"The list has {listed:,} cards, so leave `deck` out.")
        left_out = f"Left out: {counted(aside, 'card')} listed outside the main deck."
        return pile, [_contents(pile), *([left_out] if aside else []), _SHUFFLED]
    if cards:
        pile = read_deck(cards, size)
        return pile, [_contents(pile), _SHUFFLED]
    if size not in (None, 52):
        raise BadArgument("cards", f"Say what is in the deck of {size:,}, as in lands=24.")
    return playing_cards(), ["The deck is the usual 52 cards.", _SHUFFLED]


def _contents(pile: Cards) -> str:
    groups = [f"{n:,} {kind_name(kinds)}" for kinds, n in pile.items()]
    listed = ", ".join(groups if len(groups) <= 12 else [*groups[:10], "...", groups[-1]])
    return f"The deck holds {counted(sum(pile.values()), 'card')}: {listed}."
