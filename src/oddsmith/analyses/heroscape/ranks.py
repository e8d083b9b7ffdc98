"""Ranking cards by how well they stand up to attacks."""

import re
from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction

from oddsmith.analyses.catalog import Positive, analysis
from oddsmith.analyses.heroscape import wording
from oddsmith.analyses.heroscape.arguments import (
    Allies,
    CardFile,
    CardNames,
    Position,
    bears_on,
    cards_named,
)
from oddsmith.budget import progress
from oddsmith.core import Dist
from oddsmith.errors import BadArgument
from oddsmith.games.heroscape import Card, NotModelled, Roster, Side, Stack
from oddsmith.games.heroscape.cards.effects import needs_marker
from oddsmith.games.heroscape.cards.roster import Era
from oddsmith.games.heroscape.dice import dice_named
from oddsmith.games.heroscape.fighters import face_off
from oddsmith.games.heroscape.sides import UNMODELLED
from oddsmith.games.heroscape.targets import USUAL_RANGE, Economy, bare, economy
from oddsmith.numbers import as_fraction
from oddsmith.report import Cell, Chart, Column, Report, Table, and_list, number

_CHARTED = 20


@analysis("heroscape rank", era="classic", top=20)
def rank(
    names: CardNames = None,
    *,
    mix: str = "65/25/10",
    top: Positive | None = None,
    position: Position = "adjacent",
    height: bool = False,
    aura: Allies = None,
    powers: bool = True,
    leave_out_unmodelled: bool = False,
    era: Era | None = None,
    repriced: bool = False,
    cards: CardFile = None,
) -> Report:
    """Rank cards by points lost per attack (SPE) and by the chance to survive one (TBP).

    Args:
        names: The cards to rank; by default, the whole roster.
        mix: The shares of attacks with 3, 4, 5 and more dice, or pairs such as "2:50, 6:50".
        top: List only this many cards of each ranking.
        position: Whether the attacks come from an adjacent figure or from range.
        height: The cards stand higher, for one more defense die.
        aura: Cards whose auras help those that they can, such as Raelin.
        powers: Count defensive powers; turn this off for the printed dice alone.
        leave_out_unmodelled: Also rank cards whose defense is not fully modelled, without it.
        era: The cards to rank; by default, your own if you give any, or else all.
        repriced: Use the publisher's later points.
        cards: Your own cards, as CSV or TOML.

    >>> rank(["Deathreavers", "Major Q9"]).figures["best_spe_card"]
    'Deathreavers'
    """
    roster, attacks = Roster(cards, repriced), _read_mix(mix)
    chosen = cards_named(roster, names, era)
    allies = list(dict.fromkeys(map(roster.ally, aura or ())))
    results: dict[Card, Economy] = {}
    counted: dict[Card, list[str]] = {}
    skipped: list[str] = []
    later: list[str] = []
    for done, card in enumerate(chosen):
        progress("Ranking", done, len(chosen))
        without = [UNMODELLED] * leave_out_unmodelled + [p.name for p in card.powers if not powers]
        friends = [ally for ally in allies if ally is not card]
        side = Side(Stack(card), int(height), friends, without=frozenset(without))
        spaces = 1 if position == "adjacent" else USUAL_RANGE
        attacker, defender = face_off(Side(Stack(bare(""))), side, spaces)
        try:
            defender.refuse_unmodelled("defense", switch="leave_out_unmodelled")
            results[card] = economy(attacker, attacks)
            counted[card] = [e.power for e in defender.in_play() if bears_on(False, e)]
            if any(needs_marker(e) and getattr(e, "defense", 0) for e in defender.in_play()):
                later.append(card.name)
        except NotModelled:
            if names or len(skipped) + 1 == len(chosen):
                raise
            skipped.append(card.name)
    shares = [
        f"{wording.as_typed(share)} with {dice_named(dice)}" for dice, share in attacks.items()
    ]
    source = "next to the card" if position == "adjacent" else f"{USUAL_RANGE} spaces away"
    every = [Side(Stack(card), without=frozenset([UNMODELLED])) for card in results]
    assumptions = [
        f"The attacks are {and_list(shares)}. They are normal attacks, by a medium hero {source}.",
        "SPE is the points lost per attack, so lower is better. The fans' formula counts a hero's "
        "wounds even past its life; the true figure does not.",
        "TBP is the fans' score for surviving one attack, so higher is better. For a hero it is "
        "1 - average wounds / life, which can fall below 0; Survives is the true chance.",
        "Defensive powers are counted. One that can be used only a few times counts only in the "
        "attacks needed to destroy a figure or the card."
        if powers
        else "The cards' own powers are left out on request.",
        *(["Every card is on height."] if height else []),
        *(_aura_note(ally, counted) for ally in allies),
        *(wording.omissions(every) if leave_out_unmodelled else []),
        *wording.which_cards(names, era),
        *wording.unused("there are no more cards than that", top=top and top >= len(results)),
        wording.pricing(repriced),
        *wording.file_notes(roster),
    ]
    if later:
        assumptions.append(
            f"Ranked without defense that takes a turn to gain: {and_list(later, 20)}."
        )
    if skipped:
        assumptions.append(
            f"Not ranked, as a defensive power is not modelled: {and_list(skipped, 20)}."
        )
    report = _report(results, counted, top, assumptions)
    return replace(report, warnings=wording.file_warnings(roster))


def _aura_note(ally: Card, counted: dict[Card, list[str]]) -> str:
    if any(aura.power in powers for aura in ally.auras for powers in counted.values()):
        return f"Every card that it can help is within {ally.name}'s aura."
    return wording.unused(f"{ally.name} helps none of these cards to defend", aura=True)[0]


def _read_mix(mix: str) -> Dist[int]:
    """The number of dice in an attack, from "65/25/10" or "3:65, 4:25, 5:10"."""
    text = re.sub(r"\s*([:=])\s*|\s+(%)", r"\1\2", mix.strip())
    weights: dict[int, Fraction] = {}
    for dice, entry in enumerate(re.split(r"[\s,;/]+", text), 3):
        found = re.fullmatch(r"(?:(\d{1,6})[aA]?[:=])?(\d{0,9}\.?\d{1,9})%?", entry)
        if not found or bool(found[1]) != bool(re.search("[:=]", text)):
            raise BadArgument(
                "mix",
                f"{mix[:40]!r} is not a mix of attacks. Write the shares of 3, 4 and 5 dice "
                'as 65/25/10, or name the dice as in "2:50, 6:50".',
            )
        size = int(found[1] or dice)
        weights[size] = weights.get(size, Fraction(0)) + as_fraction(found[2])
    if not any(weights.values()):
        raise BadArgument("mix", "A mix of attacks needs a share above 0.")
    return Dist(weights)


def _places(results: dict[Card, Economy], score: Callable[[Economy], Fraction]) -> dict[Card, int]:
    """Each card's place, lowest score first; cards that tie share a place."""
    places: dict[Fraction, int] = {}
    order = sorted(results, key=lambda card: score(results[card]))
    return {card: places.setdefault(score(results[card]), n) for n, card in enumerate(order, 1)}


def _report(
    results: dict[Card, Economy],
    counted: dict[Card, list[str]],
    top: int | None,
    assumptions: list[str],
) -> Report:
    by_spe, by_true_spe = _places(results, lambda e: e.spe), _places(results, lambda e: e.true_spe)
    by_tbp = _places(results, lambda e: -e.tbp)
    by_true_tbp = _places(results, lambda e: -e.true_tbp)
    place, true_place = Column("Rank", "number"), Column("True rank", "number")
    spe = [Column("SPE", "number", 3), Column("True SPE", "number", 3)]
    spe_rows: list[list[Cell]] = [
        [
            *(card.name, n, card.points, results[card].spe, results[card].true_spe),
            *(by_true_spe[card], "; ".join(dict.fromkeys(counted[card]))),
        ]
        for card, n in by_spe.items()
    ]
    tbp_rows: list[list[Cell]] = [
        [
            card.name,
            n,
            e.tbp,
            e.true_tbp,
            by_true_tbp[card],
            e.attacks_per_figure,
            e.attacks_per_card,
        ]
        for card, n in by_tbp.items()
        for e in [results[card]]
    ]
    cheapest, hardest = next(iter(by_spe)), next(iter(by_tbp))
    lasting = max(results, key=lambda card: results[card].attacks_per_card or float("inf"))
    lasts = results[lasting].attacks_per_card
    shown = [[row[0], *row[3:5]] for row in spe_rows[: min(top or _CHARTED, _CHARTED)]]
    spe_said, tbp_said = number(results[cheapest].spe), number(results[hardest].tbp, 3)
    lasts_said = f"{number(lasts, 1)} attacks on average" if lasts else "for ever"
    return Report(
        "Heroscape: survival rankings",
        f"{cheapest.name} loses the fewest points per attack (SPE {spe_said}), {hardest.name} "
        f"stands up best to one attack (TBP {tbp_said}), and {lasting.name} lasts longest: "
        f"{lasts_said}."
        if len(results) > 1
        else f"{cheapest.name} loses {spe_said} points per attack (SPE), scores {tbp_said} for "
        f"surviving one (TBP), and lasts {lasts_said}.",
        assumptions,
        [
            Table(
                "Survival point economy (SPE)",
                [
                    Column("Card"),
                    place,
                    Column("Points", "number"),
                    *spe,
                    true_place,
                    Column("Powers counted"),
                ],
                spe_rows[:top],
            ),
            Table(
                "Tactical battlefield positioning (TBP)",
                [
                    *(Column("Card"), place, Column("TBP", "number", 3)),
                    *(Column("Survives", "chance"), true_place),
                    Column("Attacks to destroy a figure", "number", 2),
                    Column("To destroy the card", "number", 2),
                ],
                tbp_rows[:top],
                "Attacks to destroy are averages; an empty cell means never.",
            ),
            Chart(
                "bars",
                Table("The best cards by SPE", [Column("Card"), *spe], shown),
                "Points lost per attack",
                figures=False,
            ),
        ],
        {
            "best_spe_card": cheapest.name,
            "best_spe": results[cheapest].spe,
            "best_tbp_card": hardest.name,
            "best_tbp": results[hardest].tbp,
            "cards": len(results),
        },
    )
