"""The tables of best play: when to retreat, and which units to lose first."""

from collections.abc import Iterator
from fractions import Fraction
from functools import cache, partial
from itertools import groupby, permutations
from typing import Any

from oddsmith.analyses.battle.tally import SIDES, Tally, named
from oddsmith.games.battle.armies import Army, Health, hits_of
from oddsmith.games.battle.rules import ATTACKER, DEFENDER, Battle
from oddsmith.numbers import bounded
from oddsmith.report import Cell, Column, Table, number, percent
from oddsmith.solver import Solution

_MOST_ORDERED, _MOST_RETREATS = 5, 20


def retreats(tally: Tally) -> list[Table]:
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
    return named(army.left(health)) + (f" ({sum(health)} hits left)" if spare else "")


def orders(best: Tally, pickers: tuple[int, ...]) -> tuple[str, dict[str, Cell], Table]:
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
        return Tally(other, other.in_listed_order()).figures()[goal]

    picked, listed = best.figures()[goal], value(fight)
    rows: list[list[Cell]] = [["The best pick each round", picked], ["As listed", listed]]
    measure = "Attacker's mean profit" if fight.may_retreat else "Attacker's chance to win"
    sentence = f" With losses as listed, the {measure.lower()} is {shown(listed)}."
    figures: dict[str, Cell] = {}
    groups = fight.armies[side].groups
    if len(pickers) == 1 and len(groups) <= _MOST_ORDERED:
        order = max(permutations(groups), key=estimate)
        figures["order"] = named(order)
        if order != groups:
            rows.insert(1, [named(order), value(reordered(order))])
        sentence += f" The best order of the {SIDES[side]}'s groups is {named(order)}."
    if len(pickers) == 1 and picked == listed and not best.error:
        sentence = f" The {SIDES[side]} can do no better than the order listed."
    column = Column(measure, "number" if fight.may_retreat else "chance")
    return sentence, figures, Table("Orders of loss", [Column("Order"), column], rows)


def first_losses(fight: Battle, game: Solution, pickers: tuple[int, ...]) -> Iterator[Table]:
    """Each picker's best losses in the first round, after an opening fire that missed."""
    armies, states = fight.armies, set(game.states)
    hits = [
        hits_of(enemy.fire(enemy.fresh)).clip(high=sum(army.fresh)).outcomes()
        for army, enemy in (armies, armies[::-1])
    ]

    def pick(side: int, taken: int, scored: int) -> Health | None:
        """A side's best health after so many hits each way, if the battle can come to that."""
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
                    lost = named((unit, count - now) for (unit, count), (_, now) in left)
                    rows.append([taken, f"{first} to {others[-1]}" if others else str(first), lost])
        if rows:
            yield Table(f"Best losses in the first round: {SIDES[side]}", columns, rows, note)
