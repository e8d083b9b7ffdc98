"""How many armies a Risk battle takes, and tables of battles."""

from fractions import Fraction
from typing import Annotated

from oddsmith.analyses.catalog import Chance, Flag, Positive, analysis
from oddsmith.analyses.risk.options import armies, check_attack, read_war, taking, war_in_words
from oddsmith.budget import require
from oddsmith.games.risk import War
from oddsmith.report import Cell, Chart, Column, Report, Table, counted, how_often, percent

_WIDEST_GRID = 200
_LARGEST_CURVE = 250_000  # Battles; past this, only the answer's neighbours are shown.


@analysis("risk needed", defenders=10)
@taking("war", read_war)
def needed(
    defenders: Positive, *, confidence: Annotated[Chance, Flag("for")] = Fraction(9, 10), war: War
) -> Report:
    """The fewest armies that take a territory in Risk with a given chance.

    >>> needed(10, confidence="99%").figures["armies_on_territory"]
    24

    Args:
        defenders: The armies on the defending territory.
        confidence: The chance of winning to reach.
    """
    fewest = war.needed(defenders, confidence)
    win = war.chance(fewest, defenders)
    most = fewest + max(3, fewest // 4)
    rows: list[list[Cell]]
    if most * defenders * (war.rounds or 1) <= _LARGEST_CURVE:
        chances = war.chances(range(1, most + 1), [defenders])
        rows = [[attackers, *row] for attackers, row in enumerate(chances, 1)]
    else:
        rows = [[n, war.chance(n, defenders)] for n in range(max(1, fewest - 1), fewest + 1)]
    columns = [Column("Attackers"), Column("Win", "chance", bar=True)]
    curve = Table(f"Chance to beat {counted(defenders, 'defender')}", columns, rows)
    often = how_often(confidence)
    often = f"at least {often}" if often[0].isdigit() and confidence < 1 else often
    return Report(
        f"Risk: armies needed against {defenders:,}",
        f"To beat {counted(defenders, 'defender')} {often}, "
        f"attack with {armies(fewest)} ({fewest + 1:,} on the territory), "
        f"which wins {percent(win)}.",
        war_in_words(war, None, defenders),
        [Chart("lines", curve, "Chance to win", thresholds=[confidence])],
        {"attackers": fewest, "armies_on_territory": fewest + 1, "win": win},
    )


@analysis("risk grid", attackers=10, defenders=10)
@taking("war", read_war)
def grid(
    attackers: Positive = 10,
    defenders: Positive | None = None,
    *,
    step: Positive | None = None,
    confidence: Annotated[Chance, Flag("for")] = Fraction(1, 2),
    war: War,
) -> Report:
    """The attacker's chance to win every Risk battle up to a size.

    >>> grid(2, 1).tables[0].rows
    [[1, Fraction(5, 12)], [2, Fraction(1955, 2592)]]

    Args:
        attackers: The most armies that fight, without the one that must stay at home.
        defenders: The most defending armies; as many as the attackers if left out.
        step: Show every so many armies; 1 if left out, unless a side has over 200.
        confidence: The chance at which to draw a line through the heatmap.
    """
    check_attack(war, attackers)
    defenders = defenders or attackers
    down, across = _every(step, attackers), _every(step, defenders)
    chances = war.chances(down, across)
    table = Table.grid(
        "Chance that the attacker wins", ("Attackers", down), ("Defenders", across), chances
    )
    win = chances[-1][-1]
    enough = next((n for n, row in zip(down, chances, strict=True) if row[-1] >= confidence), None)
    first = f"no attack in this table wins {how_often(confidence)}"
    if enough is not None:
        first = (
            f"the smallest attack in this table to reach {percent(confidence)} is {armies(enough)}"
        )
    return Report(
        f"Risk: every battle up to {attackers:,} against {defenders:,}",
        f"Against {counted(defenders, 'defender')}, an attack with {armies(attackers)} wins "
        f"{how_often(win)}; {first}.",
        war_in_words(war, attackers, defenders),
        [Chart("heatmap", table, "Chance to win", thresholds=[confidence])],
        {"win": win},
    )


def _every(step: int | None, most: int) -> list[int]:
    """Multiples of the step, and the largest size."""
    if step is None:
        step = 1 if most <= _WIDEST_GRID else (most + 499) // 500 * 10  # At most 50 rows.
    require("states", most // step, "This table")
    return [*range(step, most, step), most]
