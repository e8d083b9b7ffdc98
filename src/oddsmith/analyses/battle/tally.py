"""How a battle ends, added up by result and by survivors."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from fractions import Fraction
from functools import cache, partial
from typing import Any

from oddsmith.games.battle.armies import Army, Health
from oddsmith.games.battle.rules import ATTACKER, DEFENDER, Battle, Ends
from oddsmith.games.battle.units import Unit
from oddsmith.numbers import bounded, round_up
from oddsmith.report import Cell, Chart, Column, Table, how_often

SIDES = ("attacker", "defender")


class Tally:
    """A battle's ends, added up by result and by what is left of a side."""

    def __init__(self, fight: Battle, ends: Ends) -> None:
        self.fight = fight
        self.results: dict[str, Any] = defaultdict(int)
        self.healths: list[dict[Health, Any]] = [defaultdict(int) for _ in SIDES]
        self.retreats: dict[Health, dict[Health, Any]] = defaultdict(dict)
        fires = cache(fight.attacker.fire), cache(fight.defender.fire)
        for (mine, yours), chance in ends.chances.items():
            if any(mine) and any(yours) and (fires[0](mine) or fires[1](yours)):
                result = "retreat"
                self.retreats[mine][yours] = chance
            elif any(mine) == any(yours):
                result = "draw"
            elif any(yours):
                result = "loss"
            else:
                captures = any(unit.captures and n for unit, n in fight.attacker.left(mine))
                result = "capture" if captures else "win without capture"
            self.results[result] += chance
            self.healths[ATTACKER][mine] += chance
            self.healths[DEFENDER][yours] += chance
        # Inexact chances may be floats, and each passes through two sums and a product here.
        self.error = ends.error and round_up(ends.error + (len(ends.chances) + 1) * 2.0**-51)

    def figures(self) -> dict[str, Fraction]:
        results, armies = self.results, self.fight.armies
        costs = [
            self.mean(left, army.lost) for left, army in zip(self.healths, armies, strict=True)
        ]
        return {
            "win": self.chance(results, "capture", "win without capture"),
            "draw": self.chance(results, "draw"),
            "loss": self.chance(results, "loss"),
            "captures": self.chance(results, "capture"),
            "attacker_cost": costs[ATTACKER],
            "defender_cost": costs[DEFENDER],
            "profit": costs[DEFENDER] - costs[ATTACKER],
        } | ({"retreat": self.chance(results, "retreat")} if self.fight.may_retreat else {})

    def chance(self, cases: Mapping[Any, Any], *wanted: object) -> Fraction:
        """The chance of any of the wanted cases."""
        return self.mean(cases, lambda case: int(case in wanted))

    def mean(self, cases: Mapping[Any, Any], measure: Callable[[Any], int]) -> Fraction:
        """The mean of a measure from 0 up. It is exact if all possible cases agree."""
        values = [measure(case) for case in cases]
        low, high = min(values), max(values)
        total = sum(value * p for value, p in zip(values, cases.values(), strict=True) if value)
        error = round_up(self.error * high) if low < high else 0
        return bounded(min(max(Fraction(total), Fraction(low)), Fraction(high)), error)


def named(groups: Iterable[tuple[Unit, int]]) -> str:
    """Groups of units in words, as in "3 infantry, 1 tank"."""
    return ", ".join(f"{count} {unit.name}" for unit, count in groups if count) or "nothing"


def survivors(tally: Tally) -> list[Table | Chart]:
    """What is left of each group on average, and the chance of each number of units left."""
    rows: list[list[Cell]] = []
    sizes: list[dict[int, Any]] = [defaultdict(int) for _ in SIDES]
    for side, army in enumerate(tally.fight.armies):
        for place, (unit, count) in enumerate(army.groups):
            mean = tally.mean(tally.healths[side], partial(_standing, army, place))
            rows.append([SIDES[side].title(), unit.name, count, mean])
        for left, chance in tally.healths[side].items():
            sizes[side][army.size(left)] += chance
    columns = [Column("Side"), Column("Unit"), Column("Start", "number")]
    kinds = Table("Survivors by unit", [*columns, Column("Mean left", "number")], rows)
    # The chance to have nothing left goes in a note, as it would dwarf the rest of the chart.
    most = max(1, *(max(side) for side in sizes))
    rows = [[n, *(tally.chance(side, n) for side in sizes)] for n in range(1, most + 1)]
    mine, yours = (how_often(tally.chance(side, 0)) for side in sizes)
    note = f"The attacker has nothing left {mine}, and the defender {yours}."
    columns = [Column("Attacker", "chance"), Column("Defender", "chance")]
    table = Table("Survivors", [Column("Units left", "number"), *columns], rows, note)
    return [kinds, Chart("bars" if most <= 30 else "lines", table), table]


def _standing(army: Army, place: int, health: Health) -> int:
    return army.left(health)[place][1]
