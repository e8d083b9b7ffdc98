"""The table of hands to keep, with hands that are played alike gathered into ranges."""

from collections import Counter
from collections.abc import Iterator, Mapping
from fractions import Fraction

from oddsmith.games.cards.goals import UNWANTED
from oddsmith.games.cards.mulligans import Held, Opening, Round
from oddsmith.report import Cell, Column, Table

_COLUMNS = [
    Column("Hand", "text"),
    Column("Best", "text"),
    Column("If kept", "chance"),
    Column("Dealt", "chance"),
]


def keep_table(title: str, dealt: Round, names: Mapping[int, str]) -> Table:
    """Which hands are worth at least a redraw, and what to put back."""
    openings, draws, enough, _ = dealt
    all_deals = sum(x.deals for x in openings)

    def best(opening: Opening) -> Held | None:
        return opening.back if opening.good_draws >= enough else None

    def advice(back: Held | None) -> str:
        if back is None:
            return "Redraw"
        cards = "; ".join(f"{n:,} {names[card]}" for card, n in Counter(back).items())
        return f"Keep; bottom {cards}" if cards else "Keep"

    def ranges(hands: list[Opening], classes: Held) -> Iterator[tuple[list[int], list[Opening]]]:
        """Part the hands by their count of each class in turn, where that changes the play.

        Each part comes with the classes whose counts set it apart.
        """
        if len({*map(best, hands)}) == 1:
            yield [], hands
            return
        card, rest = classes[0], classes[1:]
        # A run is some counts of this class, and their one play for each count of the others.
        runs: list[tuple[list[int], dict[Held, Held | None]]] = []
        for n in sorted({x.hand.count(card) for x in hands}):
            plays = {(*map(x.hand.count, rest),): best(x) for x in hands if x.hand.count(card) == n}
            if not runs or any(runs[-1][1].get(key, play) != play for key, play in plays.items()):
                runs.append(([], {}))
            runs[-1][0].append(n)
            runs[-1][1].update(plays)
        for counts, _ in runs:
            for telling, alike in ranges([x for x in hands if x.hand.count(card) in counts], rest):
                yield ([card, *telling] if len(runs) > 1 else telling), alike

    def span(card: int, hands: list[Opening]) -> str:
        low, high = (end(x.hand.count(card) for x in hands) for end in (min, max))
        return f"{low:,} {names[card]}" if low == high else f"{low:,} to {high:,} {names[card]}"

    def row(words: str, hands: list[Opening]) -> list[Cell]:
        deals, good = sum(x.deals for x in hands), sum(x.deals * x.good_draws for x in hands)
        share = Fraction(deals, all_deals)
        return [words, advice(best(hands[0])), Fraction(good, deals * draws), share]

    wanted = tuple(card for card in reversed([*names]) if card != UNWANTED)
    rows = [
        row("; ".join(span(card, hands) for card in telling) or "Any hand", hands)
        for telling, hands in ranges(openings, wanted)
        if hands[0].good_draws >= enough
    ]
    if redrawn := [x for x in openings if x.good_draws < enough]:
        rows.append(row("Any other hand", redrawn))
    return Table(title, _COLUMNS, rows, "The chance if kept is the average over a row's hands.")
