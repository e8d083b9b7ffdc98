"""A battle of mixed armies: who wins, at what cost, when to retreat and what to lose first."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from fractions import Fraction
from functools import cache, partial
from itertools import groupby, permutations
from typing import Annotated, Any, Literal

from oddsmith.analyses.catalog import FileText, analysis
from oddsmith.errors import BadArgument, OddsError
from oddsmith.games.battle.armies import Army, Health, hits_of, read_army
from oddsmith.games.battle.rules import ATTACKER, DEFENDER, Battle, Ends, ends_of
from oddsmith.games.battle.units import BUILT_IN, Unit, read_units
from oddsmith.numbers import bounded, round_up
from oddsmith.report import Cell, Chart, Column, Report, Table, how_often, number, percent
from oddsmith.solver import Solution

_MOST_ORDERED, _MOST_RETREATS = 5, 20
_SIDES = ("attacker", "defender")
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
    with _blaming("units"):
        kinds = BUILT_IN if units is None else read_units(units)
    with _blaming("attacker"):
        mine = read_army(attacker, kinds, attacking=True)
    with _blaming("defender"):
        yours = read_army(defender, kinds, attacking=False)
    fight, pickers = Battle(mine, yours, retreat == "best"), _PICKERS[losses]
    game = fight.solved(pickers) if pickers else None
    tally = _Tally(fight, ends_of(game) if game else fight.in_listed_order())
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
        advice += _retreats(tally)
    order: dict[str, Cell] = {}
    if game:
        sentence, order, table = _orders(tally, pickers)
        answer += sentence
        advice += [table, *_first_losses(fight, game, pickers)]
    result = Table("The battle", [Column("Result"), Column("Chance", "chance", bar=True)], rows)
    parts = [result, *advice, *_survivors(tally)]
    assumptions = list(_assumptions(fight, pickers))
    if units and all(unit == BUILT_IN.get(unit.name) for unit, _ in mine.groups + yours.groups):
        assumptions.append("The file of units changes nothing in this battle.")
    return Report("A battle", answer, assumptions, parts, {**figures, **order})


def _assumptions(fight: Battle, pickers: tuple[int, ...]) -> Iterator[str]:
    mine, yours = (_named(army.groups) for army in fight.armies)
    yield f"The attacker has {mine}. The defender has {yours}. Both sides fire at once."
    goal = "mean profit" if fight.may_retreat else "chance to win"
    aims = (f"its highest {goal}", f"the attacker's lowest {goal}")
    for side in pickers:
        yield f"The {_SIDES[side]} sees both sides' hits, and picks its losses for {aims[side]}."
    if len(pickers) == 1:
        yield f"The {_SIDES[1 - pickers[0]]} loses units in the order listed, even if that is poor."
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


@contextmanager
def _blaming(parameter: str) -> Iterator[None]:
    try:
        yield
    except OddsError as error:
        raise BadArgument(parameter, f"`{parameter}`: {error}") from None


class _Tally:
    """A battle's ends, added up by result and by what is left of a side."""

    def __init__(self, fight: Battle, ends: Ends) -> None:
        self.fight = fight
        self.results: dict[str, Any] = defaultdict(int)
        self.healths: list[dict[Health, Any]] = [defaultdict(int) for _ in _SIDES]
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
        return self.mean(cases, lambda case: int(case in wanted))

    def mean(self, cases: Mapping[Any, Any], measure: Callable[[Any], int]) -> Fraction:
        """The mean of a measure from 0 up. It is exact if all possible cases agree."""
        values = [measure(case) for case in cases]
        low, high = min(values), max(values)
        total = sum(value * p for value, p in zip(values, cases.values(), strict=True) if value)
        error = round_up(self.error * high) if low < high else 0
        return bounded(min(max(Fraction(total), Fraction(low)), Fraction(high)), error)


def _named(groups: Iterable[tuple[Unit, int]]) -> str:
    return ", ".join(f"{count} {unit.name}" for unit, count in groups if count) or "nothing"


def _survivors(tally: _Tally) -> list[Table | Chart]:
    rows: list[list[Cell]] = []
    sizes: list[dict[int, Any]] = [defaultdict(int) for _ in _SIDES]
    for side, army in enumerate(tally.fight.armies):
        for place, (unit, count) in enumerate(army.groups):
            mean = tally.mean(tally.healths[side], partial(_standing, army, place))
            rows.append([_SIDES[side].title(), unit.name, count, mean])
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


def _retreats(tally: _Tally) -> list[Table]:
    """The likeliest retreats. A row is a run of defenses, each one hit weaker than the last."""
    attacker, defender = tally.fight.armies
    weaker = cache(partial(defender.after, hits=1))
    runs = []
    for mine, chances in tally.retreats.items():
        faced = dict(chances)
        for most in sorted(faced, key=sum, reverse=True):
            if most in faced:
                least, chance = most, faced.pop(most)
                while weaker(least) in faced:
                    least = weaker(least)
                    chance += faced.pop(least)
                runs.append((chance, mine, least, most))
    likeliest = sorted(runs, reverse=True)[:_MOST_RETREATS]
    rows: list[list[Cell]] = []
    for chance, mine, least, most in sorted(likeliest, key=lambda run: (-sum(run[1]), run[1:])):
        span = _state(defender, least)
        if least != most:
            top = "its whole army" if most == defender.fresh else _state(defender, most)
            span = f"from {span} up to {top}"
        rows.append([_state(attacker, mine), span, bounded(min(chance, 1), tally.error)])
    columns = [Column("Attacker has"), Column("Defender has")]
    note = f"The {len(rows)} likeliest of {len(runs):,} cases." if len(rows) < len(runs) else ""
    table = Table("When to retreat", [*columns, Column("Chance", "chance")], rows, note)
    return [table] if rows else []


def _state(army: Army, health: Health) -> str:
    spare = sum(health) - army.size(health)
    return _named(army.left(health)) + (f" ({sum(health)} hits left)" if spare else "")


def _orders(best: _Tally, pickers: tuple[int, ...]) -> tuple[str, dict[str, Cell], Table]:
    """How the best picks compare with the listed order, and with the best order of groups."""
    fight, side = best.fight, pickers[0]
    goal, shown = ("profit", number) if fight.may_retreat else ("win", percent)

    def reordered(groups: Any) -> Battle:
        army = Army(groups, attacking=side == ATTACKER)
        return fight._replace(attacker=army) if army.attacking else fight._replace(defender=army)

    def estimate(groups: Any) -> float:
        other = reordered(groups)
        mean = sum(float(p) * other.score(end) for end, p in other.swept().chances.items())
        return round(mean if side == ATTACKER else -mean, 11)

    def value(other: Battle) -> Fraction:
        return _Tally(other, other.in_listed_order()).figures()[goal]

    picked, listed = best.figures()[goal], value(fight)
    rows: list[list[Cell]] = [["The best pick each round", picked], ["As listed", listed]]
    measure = "Attacker's mean profit" if fight.may_retreat else "Attacker's chance to win"
    sentence = f" With losses as listed, the {measure.lower()} is {shown(listed)}."
    figures: dict[str, Cell] = {}
    groups = fight.armies[side].groups
    if len(pickers) == 1 and len(groups) <= _MOST_ORDERED:
        order = max(permutations(groups), key=estimate)
        figures["order"] = _named(order)
        if order != groups:
            rows.insert(1, [_named(order), value(reordered(order))])
        sentence += f" The best order of the {_SIDES[side]}'s groups is {_named(order)}."
    if len(pickers) == 1 and picked == listed and not best.error:
        sentence = f" The {_SIDES[side]} can do no better than the order listed."
    column = Column(measure, "number" if fight.may_retreat else "chance")
    return sentence, figures, Table("Orders of loss", [Column("Order"), column], rows)


def _first_losses(fight: Battle, game: Solution, pickers: tuple[int, ...]) -> Iterator[Table]:
    """Each picker's best losses in the first round, after an opening fire that missed."""
    armies, states = fight.armies, set(game.states)
    hits = [
        hits_of(enemy.fire(enemy.fresh)).clip(high=sum(army.fresh)).outcomes()
        for army, enemy in (armies, armies[::-1])
    ]

    def pick(side: int, taken: int, scored: int) -> Health | None:
        army, enemy = armies[side], armies[1 - side]
        mine, theirs = (army.fresh, taken), (enemy.fresh, scored)
        if 1 - side not in pickers:
            theirs = (enemy.after(*theirs), 0)
        elif side == ATTACKER and scored:  # The defender has picked already.
            theirs = (pick(DEFENDER, scored, taken) or (), 0)
        state = ("after", mine, theirs) if side == ATTACKER else ("after", theirs, mine)
        return game.best(state)[0] if state in states else None

    opens = [*armies[0].opening_fire(armies[1]), *armies[1].opening_fire(armies[0])]
    note = "For when the fire before the battle has missed." if opens else ""
    columns = [Column("Hits taken", "number"), Column("Hits scored"), Column("Lose")]
    for side in pickers:
        army = armies[side]
        rows: list[list[Cell]] = []
        for taken in (n for n in hits[side] if 0 < n < sum(army.fresh)):
            for after, (first, *others) in groupby(hits[1 - side], partial(pick, side, taken)):
                if after:
                    left = zip(army.groups, army.left(after), strict=True)
                    lost = _named((unit, count - now) for (unit, count), (_, now) in left)
                    rows.append([taken, f"{first} to {others[-1]}" if others else str(first), lost])
        if rows:
            yield Table(f"Best losses in the first round: {_SIDES[side]}", columns, rows, note)
