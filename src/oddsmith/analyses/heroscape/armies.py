"""Measuring an army against the roster and the fans' marks."""

from collections.abc import Sequence
from fractions import Fraction
from statistics import median_high
from typing import NamedTuple

from oddsmith.analyses.catalog import Positive, analysis
from oddsmith.analyses.heroscape import wording
from oddsmith.analyses.heroscape.arguments import CardFile, CardNames
from oddsmith.analyses.heroscape.wording import number_columns
from oddsmith.errors import BadArgument
from oddsmith.games.heroscape import Card, Roster, Stack
from oddsmith.games.heroscape.cards.roster import Era
from oddsmith.games.heroscape.dice import SHIELD, SKULL
from oddsmith.report import Cell, Column, Report, Table, and_list, counted, number

# The fans' marks: 25 figures or life in 500 points, and at most 3 melee attacks in a turn.
USUAL_POINTS = 500
BODIES_PER_POINT = Fraction(25, USUAL_POINTS)
MELEE_ATTACKS = 3


class Median(NamedTuple):
    """The middle attack and defense of some cards; of two in the middle, the higher."""

    reach: str
    kind: str
    cards: int
    attack: int
    defense: int


def medians(roster: Sequence[Card]) -> list[Median]:
    """The medians of melee and of ranged cards: all of them, the squads and the heroes."""
    return [
        Median(
            reach,
            kind,
            len(group),
            median_high(card.attack for card in group),
            median_high(card.defense for card in group),
        )
        for reach in ("melee", "ranged")
        for kind in ("all", "squad", "hero")
        if (
            group := [
                card
                for card in roster
                if (card.range > 1) == (reach == "ranged") and kind in ("all", card.kind)
            ]
        )
    ]


@analysis("heroscape army", army=["3x Marro Stingers", "Major Q9", "Raelin RotV", "Isamu"])
def army(
    army: CardNames = None,
    *,
    points: Positive = USUAL_POINTS,
    era: Era | None = None,
    repriced: bool = False,
    cards: CardFile = None,
) -> Report:
    """An army's points, figures and life against the fans' marks, and the roster's medians.

    Args:
        army: The army's cards, such as "3x Marro Stingers"; with none, only the medians.
        points: The points that the army may cost.
        era: The cards whose medians are given.
        repriced: Use the publisher's later points.
        cards: Your own cards, as CSV or TOML.

    >>> army(["2x Knights of Weston", "Sir Gilbert"]).figures["points"]
    245
    """
    roster = Roster(cards, repriced)
    stacks, middle = _gathered(roster, army or []), medians(roster.of_era(era))
    skull, shield = SKULL.mean(), SHIELD.mean()
    table = Table(
        "The median card",
        [
            Column("Cards"),
            *number_columns("Count", "Attack", "Mean skulls", "On height"),
            *number_columns("Defense", "Mean shields", "On height "),
        ],
        [
            [
                f"{m.reach}, {m.kind}",
                m.cards,
                *(m.attack, m.attack * skull, (m.attack + 1) * skull),
                *(m.defense, m.defense * shield, (m.defense + 1) * shield),
            ]
            for m in middle
        ],
        "Among tournament cards only, the fans find attack 3 and defense 4 in melee, and attack 2 "
        "and defense 3 at range.",
    )
    overall = [m for m in middle if m.kind == "all"]
    figures: dict[str, Cell] = {f"{m.reach}_attack": m.attack for m in overall}
    figures |= {f"{m.reach}_defense": m.defense for m in overall}
    assumptions = [
        "The median is the middle card, in order of printed dice and without powers. A card with "
        "a range above 1 is ranged.",
        *wording.which_cards(None, era),
        *wording.file_notes(roster),
    ]
    warnings = wording.file_warnings(roster)
    if not stacks:
        assumptions += wording.unused(
            "no army is given", points=points != USUAL_POINTS, repriced=repriced
        )
        said = [f"{m.reach} card has attack {m.attack} and defense {m.defense}" for m in overall]
        answer = f"The median {', and the median '.join(said)}."
        return Report(
            "Heroscape: the median card", answer, assumptions, [table], figures, warnings=warnings
        )
    rows: list[list[Cell]] = [
        [str(s), s.points, s.figures, s.figures * s.card.life, s.card.attack, s.card.defense]
        for s in stacks
    ]
    cost, bodies = sum(s.points for s in stacks), sum(s.figures for s in stacks)
    life, mark = sum(s.figures * s.card.life for s in stacks), points * BODIES_PER_POINT
    columns = [Column("Card"), *number_columns("Points", "Figures", "Life", "Attack", "Defense")]
    return Report(
        "Heroscape: an army",
        f"The army costs {number(cost)} of {number(points)} points, and has "
        f"{counted(bodies, 'figure')} with {number(life)} life, against the fans' mark of "
        f"about {number(mark, 0)}.",
        [wording.pricing(repriced), *assumptions],
        [
            Table("The army", columns, [*rows, ["Total", cost, bodies, life, None, None]]),
            _marks(stacks, points, cost, bodies, life),
            table,
        ],
        {"points": cost, "figures": bodies, "life": life, **figures},
        warnings=warnings,
    )


def _gathered(roster: Roster, names: list[str]) -> list[Stack]:
    """One stack for each card, however often it is named."""
    copies: dict[Card, int] = {}
    for card, count in map(roster.stack, names):
        copies[card] = copies.get(card, 0) + count
        if copies[card] > 1 and card.rarity == "unique":
            raise BadArgument("army", f"{card.name} is unique, so an army can hold only one.")
    return [Stack(*pair) for pair in copies.items()]


def _marks(stacks: list[Stack], points: int, cost: int, bodies: int, life: int) -> Table:
    mark = points * BODIES_PER_POINT

    def near(count: int) -> str:
        if abs(count - mark) <= mark / 5:
            return f"{count:,}: near the mark"
        return f"{count:,}: {'over' if count > mark else 'under'} the mark"

    squads = [stack for stack in stacks if stack.card.kind == "squad"]
    lone = [str(s) for s in squads if s.card.rarity == "common" and s.copies == 1]
    crowded = [s.card.name for s in squads if s.card.range == 1 and s.card.figures > MELEE_ATTACKS]
    spare = f"{points - cost:,} to spare" if cost <= points else f"{cost - points:,} too many"
    return Table(
        "Against the fans' marks",
        [Column("Mark"), Column("This army")],
        [
            [f"{points:,} points", f"{cost:,}: {spare}"],
            [f"About {number(mark, 0)} figures", near(bodies)],
            [f"About {number(mark, 0)} life", near(life)],
            [
                "Two or more of each common squad",
                f"only one of {and_list(lone)}" if lone else "met",
            ],
            [
                f"Melee squads get about {MELEE_ATTACKS} attacks a turn",
                f"more figures than that in {and_list(crowded)}" if crowded else "met",
            ],
        ],
        "Near the mark is within a fifth of it.",
    )
