"""The `battle` command."""

from collections.abc import Iterator
from typing import Annotated, Literal

from oddsmith.analyses.battle.advice import first_losses, orders, retreats
from oddsmith.analyses.battle.tally import SIDES, Tally, named, survivors
from oddsmith.analyses.catalog import FileText, analysis
from oddsmith.analyses.parameters import blaming
from oddsmith.games.battle.armies import read_army
from oddsmith.games.battle.rules import ATTACKER, DEFENDER, Battle, ends_of
from oddsmith.games.battle.units import BUILT_IN, read_units
from oddsmith.report import Cell, Column, Report, Table, how_often, number

_PICKERS = {
    "listed": (),
    "best": (ATTACKER,),
    "defender": (DEFENDER,),
    "both": (ATTACKER, DEFENDER),
}


@analysis("battle", attacker="3 infantry, 1 artillery, 1 fighter", defender="4 infantry, 1 aa")
def battle(
    attacker: str,
    defender: str,
    *,
    losses: Literal["listed", "best", "defender", "both"] = "listed",
    retreat: Literal["never", "best"] = "never",
    units: Annotated[str | None, FileText()] = None,
) -> Report:
    """Who wins a battle of mixed armies, when to retreat, and which units to lose first.

    >>> battle("1 tank", "1 infantry").figures["win"]
    Fraction(1, 2)

    Args:
        attacker: The attacking units in their order of loss, such as "3 infantry, 1 tank". The
            built-in units are infantry, artillery, tank, fighter, bomber and aa.
        defender: The defending units, in their order of loss.
        losses: Who picks the best units to lose each round: nobody (listed), the attacker (best),
            the defender, or both. A side that does not pick loses units in the order listed.
        retreat: Whether the attacker never retreats, or does when that gives the best mean profit.
        units: A TOML or CSV file of your own kinds of unit.
    """
    with blaming("units", "`units`: "):
        kinds = BUILT_IN if units is None else read_units(units)
    with blaming("attacker", "`attacker`: "):
        mine = read_army(attacker, kinds, attacking=True)
    with blaming("defender", "`defender`: "):
        yours = read_army(defender, kinds, attacking=False)
    fight, pickers = Battle(mine, yours, retreat == "best"), _PICKERS[losses]
    game = fight.solved(pickers) if pickers else None
    tally = Tally(fight, ends_of(game) if game else fight.in_listed_order())
    figures = tally.figures()

    rows: list[list[Cell]] = [["The attacker wins", figures["win"]]]
    answer = f"The attacker wins {how_often(figures['win'])}."
    if "win without capture" in tally.results:
        planes = dict.fromkeys(unit.name for unit, _ in mine.groups if not unit.captures)
        rows.append(["The attacker wins, and can capture", figures["captures"]])
        often = "captures the territory " + how_often(figures["captures"])
        often = often if "capture" in tally.results else "never captures the territory"
        answer += f" It {often}, since {' and '.join(planes)} units alone cannot capture."
    rows += [["Draw", figures["draw"]], ["The defender wins", figures["loss"]]]
    answer += (
        f" On average it loses units that cost {number(figures['attacker_cost'])}, "
        f"and the defender {number(figures['defender_cost'])}."
    )
    advice: list[Table] = []
    if fight.may_retreat:
        rows.append(["The attacker retreats", figures["retreat"]])
        answer += (
            f" The attacker retreats {how_often(figures['retreat'])}, "
            f"and its mean profit is {number(figures['profit'])}."
        )
        advice += retreats(tally)
    order: dict[str, Cell] = {}
    if game:
        sentence, order, table = orders(tally, pickers)
        answer += sentence
        advice += [table, *first_losses(fight, game, pickers)]
    result = Table("The battle", [Column("Result"), Column("Chance", "chance", bar=True)], rows)
    parts = [result, *advice, *survivors(tally)]
    assumptions = list(_assumptions(fight, pickers))
    if units and all(unit == BUILT_IN.get(unit.name) for unit, _ in mine.groups + yours.groups):
        assumptions.append("The file of units changes nothing in this battle.")
    return Report("A battle", answer, assumptions, parts, {**figures, **order})


def _assumptions(fight: Battle, pickers: tuple[int, ...]) -> Iterator[str]:
    mine, yours = (named(army.groups) for army in fight.armies)
    yield f"The attacker has {mine}. The defender has {yours}. Both sides fire at once."
    goal = "mean profit" if fight.may_retreat else "chance to win"
    aims = (f"its highest {goal}", f"the attacker's lowest {goal}")
    for side in pickers:
        yield f"The {SIDES[side]} sees both sides' hits, and picks its losses for {aims[side]}."
    if len(pickers) == 1:
        yield f"The {SIDES[1 - pickers[0]]} loses units in the order listed, even if that is poor."
    else:
        yield (
            "The defender picks first." if pickers else "Each side loses units in the order listed."
        )
    yield "It is a draw if both sides are destroyed, or if neither can hit."
    yield (
        "After any round the attacker retreats if that raises its mean profit: the cost of the "
        "defender's losses less the cost of its own. The territory counts for nothing."
        if fight.may_retreat
        else "The attacker never retreats."
    )
