"""Every card against every card, at about equal points."""

from concurrent.futures import Executor
from dataclasses import replace
from fractions import Fraction
from itertools import combinations
from math import fsum
from typing import Annotated, NamedTuple

from oddsmith.analyses.catalog import Chance, Positive, PythonOnly, analysis
from oddsmith.analyses.heroscape import wording
from oddsmith.analyses.heroscape.arguments import CardFile, CardNames, cards_named
from oddsmith.analyses.heroscape.wording import ORDERS, STANDING
from oddsmith.analyses.workers import on_every_core
from oddsmith.budget import current, require, tick
from oddsmith.errors import BadArgument, TooLarge
from oddsmith.games.heroscape import Card, NotModelled, Roster, Side, Stack
from oddsmith.games.heroscape.cards.roster import Era
from oddsmith.games.heroscape.duels import Duel
from oddsmith.games.heroscape.matchups import TOLERANCE, fair_stacks
from oddsmith.games.heroscape.sides import UNMODELLED
from oddsmith.games.heroscape.standoffs import Stalemate
from oddsmith.numbers import Number, error_of, round_up
from oddsmith.report import Cell, Chart, Column, Report, Table, and_list, counted, percent

_EXAMPLE = ["Knights of Weston", "Marro Warriors", "Krav Maga", "Sentinels", "Heavy Gruts"]
_EXAMPLE += ["4th Massachusetts", "Sgt. Drake RotV", "Syvarris", "Crixus", "Kozuke"]


class _Pairing(NamedTuple):
    first: Stack
    second: Stack
    without: frozenset[str]


def _score(pairing: _Pairing) -> Fraction | str:
    """The first side's chance, with a draw as half; or why the duel has no answer."""
    first, second = (Side(stack, without=pairing.without) for stack in pairing[:2])
    try:
        return Duel(first, second).score
    except NotModelled as error:
        return error.message.partition(" To get an answer")[0].removesuffix(".")
    except Stalemate:
        return "neither side can finish the other"
    except TooLarge:  # One duel must not cost the user all the others.
        return "it is past a limit, which the duel on its own names"


@analysis("heroscape matrix", names=_EXAMPLE, tolerance="30%")
def matrix(
    names: CardNames = None,
    *,
    tolerance: Chance = TOLERANCE,
    era: Era | None = None,
    leave_out_unmodelled: bool = False,
    repriced: bool = False,
    workers: Positive | None = None,
    cards: CardFile = None,
    executor: Annotated[Executor | None, PythonOnly()] = None,
) -> Report:
    """Duel every card against every other at about equal points, and rank them.

    The whole roster is many thousands of duels, and takes minutes.

    Args:
        names: The cards to play; by default, the whole roster.
        tolerance: How far two sides' points may differ; 100% plays every pair.
        era: The cards to play; by default, your own if you give any, or else all.
        leave_out_unmodelled: Also play duels in which an unmodelled power would act, without it.
        repriced: Use the publisher's later points.
        workers: How many cores to use; by default, all.
        cards: Your own cards, as CSV or TOML.
        executor: Any `concurrent.futures.Executor` to run the duels on, such as a Dask client's.

    >>> matrix(["Krav Maga", "Syvarris", "Deadeye Dan"]).figures["best_card"]
    'Krav Maga Agents'
    """
    roster = Roster(cards, repriced)
    chosen = cards_named(roster, names, era)
    if len(chosen) < 2:
        raise BadArgument("names", f"{chosen[0].name} has no foe. Give two or more in `names`.")
    require("outcomes", len(chosen) ** 2, "This matrix")
    without = frozenset([UNMODELLED] * leave_out_unmodelled)
    pairings = []
    for pair in combinations(chosen, 2):
        tick()
        if stacks := fair_stacks(*pair, tolerance):
            pairings.append(_Pairing(*stacks, without))
    if not pairings:
        raise BadArgument(
            "tolerance",
            f"No two of these cards come within {wording.as_typed(tolerance)} in points. "
            "Name more cards, or raise `tolerance`.",
        )
    results = on_every_core(_score, pairings, "Duelling", executor, workers)
    assumptions = [
        f"Common cards are stacked to come within {wording.as_typed(tolerance)} of the foe's "
        "points; a pair that cannot is not played, and its cell is empty.",
        "Each duel is on level ground, at range if both cards have a range above 1, or else "
        "adjacent. Both sides play their best, and a draw counts as half a win.",
        ORDERS["initiative"],
        STANDING,
        wording.pricing(repriced),
        *wording.omissions([Side(Stack(card), without=without) for card in chosen]),
        *wording.which_cards(names, era),
        *wording.unused("it sets only how fast the answer comes", workers=workers),
        *wording.file_notes(roster),
    ]
    played = [(p, r) for p, r in zip(pairings, results, strict=True) if not isinstance(r, str)]
    barred: list[list[Cell]] = [
        [f"{p.first} v {p.second}", why]
        for p, why in zip(pairings, results, strict=True)
        if isinstance(why, str)
    ]
    if barred:
        some = and_list([f"{duel} ({why})" for duel, why in barred], 3)
        way_on = " `leave_out_unmodelled` plays without such powers."
        unmodelled = any("not modelled" in str(why) for _, why in barred)
        assumptions.append(f"Not played: {some}.{way_on if unmodelled else ''}")
    if not played:
        raise BadArgument("names", f"None of these duels has an answer. {assumptions[-1]}")
    report = _report(played, chosen, assumptions)
    table = Table("Duels not played", [Column("Duel"), Column("Why")], barred)
    parts = [*report.parts, table] if barred else report.parts
    return replace(report, parts=parts, warnings=wording.file_warnings(roster))


def _report(
    played: list[tuple[_Pairing, Fraction]], chosen: list[Card], assumptions: list[str]
) -> Report:
    exact = current().exact
    # A float is within 2^-53 of its fraction, and each addition in a mean can lose as much again.
    error = 0 if exact else max(error_of(c) for _, c in played) + (len(chosen) + 2) * 2.0**-53
    wins: dict[Card, dict[Card, Number]] = {}
    for (first, second, _), chance in played:
        for one, other, share in ((first, second, chance), (second, first, 1 - chance)):
            wins.setdefault(one.card, {})[other.card] = share if exact else float(share)
    add = sum if exact else fsum  # How `sum` rounds floats differs between versions of Python.
    means = {card: add(row.values()) / len(row) for card, row in wins.items()}
    order = sorted(means, key=lambda card: -means[card])
    if unmatched := [card.name for card in chosen if card not in wins]:
        assumptions.append(f"Not ranked, for want of a duel: {and_list(unmatched)}.")
    rows: list[list[Cell]] = [
        [
            *(card.name, place, card.points, means[card], len(wins[card])),
            min(wins[card], key=wins[card].__getitem__).name,
        ]
        for place, card in enumerate(order, 1)
    ]
    columns = [Column("Card"), Column("Rank", "number"), Column("Points", "number")]
    columns += [Column("Mean chance", "chance", bar=True), Column("Duels", "number")]
    names, error = [card.name for card in order], round_up(error)
    grid = Table.grid(
        "The chance that each card beats each other",
        ("Card", names),
        ("Against", names),
        [[wins[card].get(foe) for foe in order] for card in order],
        digits=0,
        error=error,
    )
    sides = [Column("Side"), Column("Points", "number"), Column("Against")]
    sides += [Column("Its points", "number"), Column("Side wins", "chance")]
    duels: list[list[Cell]] = [
        [str(one), one.points, str(other), other.points, wins[one.card][other.card]]
        for (one, other, _), _ in played
    ]
    best = order[0]
    return Report(
        "Heroscape: every card against every card",
        f"Over {counted(len(played), 'duel')} among {len(order):,} cards, {best.name} does best, "
        f"with an average chance to win of {percent(means[best], error=error)}.",
        assumptions,
        [
            Table("Ranking", [*columns, Column("Worst foe")], rows, error=error),
            Chart("heatmap", grid, "Chance to win"),
            Table("Duels played", sides, duels, error=error),
        ],
        {"best_card": best.name, "best_mean": means[best], "duels": len(played)},
    )
