"""The table of hands to keep, with hands that are played alike gathered into ranges."""

from collections import Counter
from collections.abc import Iterator, Mapping
from fractions import Fraction

from oddsmith.games.cards import Held, Opening, Round
from oddsmith.report import Cell, Column, Table

_COLUMNS = [
    Column("Hand", "text"),
    Column("Best", "text"),
    Column("If kept", "chance"),
    Column("Dealt", "chance"),
]


def keep_table(title: str, dealt: Round, names: Mapping[int, str]) -> Table:
    """Which hands are worth at least a redraw, and what to put back. Class 1 is not wanted."""
    openings, draws, enough, _ = dealt
    all_deals = sum(x.deals for x in openings)

    def best(opening: Opening) -> Held | None:
        return opening.back if opening.good_draws >= enough else None

    def advice(back: Held | None) -> str:
        cards = "; ".join(f"{n:,} {names[card]}" for card, n in Counter(back).items())
        return "Redraw" if back is None else f"Keep; bottom {cards}" if cards else "Keep"

    def ranges(hands: list[Opening], classes: Held) -> Iterator[tuple[list[int], list[Opening]]]:
        """Part the hands by their count of each class in turn, where that changes the play."""
        if len({*map(best, hands)}) == 1:
            yield [], hands
            return
        card, rest = classes[0], classes[1:]
        runs: list[tuple[list[int], dict[Held, Held | None]]] = []
        for n in sorted({x.hand.count(card) for x in hands}):
            plays = {(*map(x.hand.count, rest),): best(x) for x in hands if x.hand.count(card) == n}
            if not runs or any(runs[-1][1].get(key, play) != play for key, play in plays.items()):
                runs.append(([], {}))
            runs[-1][0].append(n)
            runs[-1][1].update(plays)
        for counts, _ in runs:
            for told, alike in ranges([x for x in hands if x.hand.count(card) in counts], rest):
                yield [card] * (len(runs) > 1) + told, alike

    def span(card: int, hands: list[Opening]) -> str:
        low, high = (end(x.hand.count(card) for x in hands) for end in (min, max))
        return f"{low:,} {names[card]}" if low == high else f"{low:,} to {high:,} {names[card]}"

    def row(words: str, hands: list[Opening]) -> list[Cell]:
        deals, good = sum(x.deals for x in hands), sum(x.deals * x.good_draws for x in hands)
        share = Fraction(deals, all_deals)
        return [words, advice(best(hands[0])), Fraction(good, deals * draws), share]

    rows = [
        row("; ".join(span(card, hands) for card in told) or "Any hand", hands)
        for told, hands in ranges(openings, tuple(card for card in names if card != 1)[::-1])
        if hands[0].good_draws >= enough
    ]
    if redrawn := [x for x in openings if x.good_draws < enough]:
        rows.append(row("Any other hand", redrawn))
    return Table(title, _COLUMNS, rows, "The chance if kept is the average over a row's hands.")
