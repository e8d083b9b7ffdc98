"""A whole battle of Risk, and a march through several territories."""

from collections.abc import Callable
from fractions import Fraction
from functools import partial
from operator import ge

from oddsmith.analyses.catalog import Positive, analysis
from oddsmith.analyses.risk.options import armies, check_attack, read_war, taking, war_in_words
from oddsmith.analyses.views import known
from oddsmith.core import Dist, P
from oddsmith.games.risk import War
from oddsmith.numbers import error_of
from oddsmith.report import Cell, Chart, Column, Report, Table, counted, how_often, number


@analysis("risk battle", attackers=10, defenders=10)
@taking("war", read_war)
def battle(attackers: Positive, defenders: Positive, *, war: War) -> Report:
    """The chance to win a whole battle in Risk, and who is left standing.

    >>> battle(2, 1).figures["win"]
    Fraction(1955, 2592)

    Args:
        attackers: The armies that fight, without the one that must stay at home.
        defenders: The armies on the defending territory.
    """
    check_attack(war, attackers)
    fought = war.battle(attackers, defenders)
    win = fought.win
    if_won = _if_known(win, lambda: fought.attackers_given_win, attackers)
    if_held = _if_known(1 - win, lambda: fought.defenders_given_hold, defenders)
    figures: dict[str, Cell] = {
        "win": win,
        "mean_rounds": fought.rounds,
        "mean_attackers_left": _mean(fought.attackers),
        "mean_defenders_left": _mean(fought.defenders),
        "mean_attackers_left_given_win": _mean(if_won),
        "mean_defenders_left_given_hold": _mean(if_held),
    }
    results: list[list[Cell]] = [
        ["The attacker takes the territory", win],
        ["The defender holds", 1 - win],
    ]
    if war.stop_at or war.rounds:
        figures["breaks_off"] = fought.breaks_off
        results[1:] = [
            ["The attacker breaks off", figures["breaks_off"]],
            ["The attacker is wiped out", fought.attackers[0]],
        ]
    parts: list[Table | Chart] = [
        Table("The battle", [Column("Result"), Column("Chance", "chance", bar=True)], results),
        Table(
            "On average",
            [Column("Measure"), Column("Average", "number")],
            [
                ["Rolls", fought.rounds],
                ["Attackers left", figures["mean_attackers_left"]],
                ["Attackers left, if the attack wins", _mean(if_won)],
                ["Defenders left", figures["mean_defenders_left"]],
                ["Defenders left, if the defender holds", _mean(if_held)],
            ],
        ),
    ]
    advice = ""
    if war.best_defender and (dice := war.defense(attackers, defenders)):
        parts.append(_defense_table(dice))
        advice = f" On the first roll, the defender should roll {_defense_in_words(dice)}."
    parts += _survivors("Attackers left", fought.attackers, "if the attack wins", if_won)
    parts += _survivors("Defenders left", fought.defenders, "if the defender holds", if_held)
    left = "" if if_won is None else f", with {number(if_won.mean())} left on average when it does"
    return Report(
        f"Risk: {armies(attackers)} against {defenders:,}",
        f"An attack with {armies(attackers)} beats {counted(defenders, 'defender')} "
        f"{how_often(win)}{left}.{advice}",
        war_in_words(war, attackers, defenders),
        parts,
        figures,
    )


def _if_known(chance: Fraction, given: Callable[[], Dist[int]], size: int) -> Dist[int] | None:
    """Armies given an event, unless it is too rare for the bound to say anything about them."""
    return given() if chance > Fraction(error_of(chance)) * size * 10**13 else None


def _mean(left: Dist[int] | None) -> Fraction | None:
    """The mean, unless the armies are unknown or too many for it to have a bound."""
    return None if left is None else known(left.mean)


def _survivors(
    title: str, left: Dist[int], condition: str, given: Dist[int] | None
) -> list[Table | Chart]:
    overall = Table.distribution(title, {"Chance": left}, "Armies", ["exactly", "at-least"])
    if given is None:
        return [overall]
    return [overall, Chart.distribution(f"{title}, {condition}", {"Chance": given}, "Armies")]


def _defense_in_words(dice: dict[tuple[int, ...], int]) -> str:
    """The choice of dice as a rule, where one count serves from some strength of attack up."""
    fewest, most = min(dice.values()), max(dice.values())
    if fewest == most:
        return f"{counted(most, 'die', 'dice')} against any attack"
    strong = [roll for roll in sorted(dice) if dice[roll] == fewest]
    weakest = [a for a in strong if not any(a != b and all(map(ge, a, b)) for b in strong)]
    if len(weakest) > 4 or any(
        count != (fewest if any(all(map(ge, roll, low)) for low in weakest) else most)
        for roll, count in dice.items()
    ):
        return f"from {fewest} to {most} dice, as the table of dice to roll shows for each attack"
    rolls = " or ".join("-".join(map(str, roll)) for roll in weakest)
    return (
        f"{counted(fewest, 'die', 'dice')} if the attacker's best dice match or beat {rolls}, "
        f"and otherwise {most}"
    )


def _defense_table(dice: dict[tuple[int, ...], int]) -> Table:
    title = "Dice for the defender to roll"
    note = "For the first roll of this battle; the best choice can change as armies are lost."
    if len(next(iter(dice))) != 2:
        ranked = sorted(dice.items(), reverse=True)
        rows = [(", ".join(map(str, roll)), count) for roll, count in ranked]
        return Table(title, [Column("Attack"), Column("Dice", "number")], rows, note)
    highs, seconds = (sorted({roll[rank] for roll in dice}) for rank in (0, 1))
    cells = [[dice.get((high, second)) for second in seconds] for high in highs]
    axes = ("Highest attack die", highs), ("Second attack die", seconds)
    return Table.grid(title, *axes, cells, "number", note=note)


@analysis("risk path", attackers=20, defenders=[3, 1, 5, 2])
@taking("war", read_war)
def path(attackers: Positive, defenders: list[Positive], *, war: War) -> Report:
    """The chance to take each of a line of territories in Risk, leaving one army in each.

    >>> round(float(path(20, [3, 1, 5, 2]).figures["win"]), 4)
    0.9371

    Args:
        attackers: The armies that set out, without the one that must stay at home.
        defenders: The armies on each territory, in the order of attack.
    """
    check_attack(war, attackers)
    arrivals = war.march(attackers, defenders)
    rows: list[list[Cell]] = []
    reached, if_won = Fraction(1), None
    for place, (theirs, arriving) in enumerate(zip(defenders, arrivals, strict=True), 1):
        taken = P(arriving > 0)
        if_won = _if_known(taken, partial(arriving.given, bool), attackers)
        rows.append([place, theirs, reached, taken, _mean(if_won)])
        reached = P(arriving > 1 + war.stop_at)
    columns = [
        Column("Territory"),
        Column("Defenders", "number"),
        Column("Attacked", "chance"),
        Column("Taken", "chance", bar=True),
        Column("Armies moving in, on average", "number"),
    ]
    bars = [[row[0], row[3]] for row in rows]
    chances = Table("Chance to take each territory", [columns[0], columns[3]], bars)
    parts: list[Table | Chart] = [Table("The path", columns, rows), Chart("bars", chances)]
    parts += _survivors("Armies in the last territory", arrivals[-1], "if the attack wins", if_won)
    territories = counted(len(defenders), "territory", "territories")
    left = (
        "" if if_won is None else f", ending with {number(if_won.mean())} on average when it does"
    )
    return Report(
        f"Risk: {armies(attackers)} through {territories}",
        f"An attack with {armies(attackers)} takes the whole path {how_often(taken)}{left}.",
        [
            *war_in_words(war, attackers, max(defenders)),
            "All survivors move in. One stays in each territory, and the rest attack the next.",
            *(["Each battle is fought for itself."] if war.best_defender or war.rounds else []),
        ],
        parts,
        {"win": taken, "mean_attackers_left_given_win": _mean(if_won)},
    )
