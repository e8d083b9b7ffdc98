"""A turn of d20 attacks: its damage, a second build beside it, and accuracy traded for damage."""

import re
from collections.abc import Mapping
from dataclasses import replace
from fractions import Fraction
from itertools import groupby, pairwise
from typing import Annotated, Any

from oddsmith.analyses.attack_text import changed, inside, modest, read_between, read_roll
from oddsmith.analyses.catalog import Range, analysis
from oddsmith.core import Dist, P
from oddsmith.errors import BadArgument
from oddsmith.games.d20 import NOTHING, Build, Damage
from oddsmith.numbers import error_of
from oddsmith.report import Cell, Chart, Column, Report, Table, counted, how_often, number

_MOST = 100  # Of a bonus, of its dice and of a penalty.
_HIGHEST_ARMOR = 21 + 2 * _MOST  # From here up only critical hits land, whatever the build.
# A sign, then a number, or else a count, a die and its modifiers.
_TERM = re.compile(r"([+-]?)(?:(\d{1,9})|(\d{0,9})(d(?:\d+|\{[^{}]*\}))([a-z!<>=][a-z!<>=\d]*)?)")
_ONE, _TRADED, _OTHER = "This build", "With the trade", "The other build"


@analysis("d20", bonus=7, armor=16, damage="2d6+4", attacks=2, trade="5 for 10")
def d20(
    *,
    bonus: Annotated[int, Range(-_MOST, _MOST)],
    armor: Annotated[int, Range(0, _HIGHEST_ARMOR)],
    damage: str,
    attacks: Annotated[int, Range(1, 100)] = 1,
    advantage: bool = False,
    disadvantage: bool = False,
    crit: Annotated[int, Range(2, 20)] = 20,
    bonus_dice: str | None = None,
    reroll: Annotated[int, Range(0, 100)] = 0,
    once: str | None = None,
    trade: str | None = None,
    versus: str | None = None,
) -> Report:
    """The damage of a turn of d20 attacks, and which way of attacking deals more.

    >>> print(d20(bonus=7, armor=16, damage="2d6+4").answer)
    Against armor 16, a turn deals 6.95 damage on average, and hits 60.00% of the time.

    Args:
        bonus: What you add to the d20.
        armor: The total that an attack needs to hit.
        damage: The damage of a hit, such as 2d6+4.
        attacks: The attacks in a turn.
        advantage: Roll two d20 and keep the higher.
        disadvantage: Roll two d20 and keep the lower.
        crit: The lowest face that is a critical hit, which always hits and rolls the dice twice.
        bonus_dice: Dice added to each roll to hit, such as 1d4 or -1d4.
        reroll: Reroll, once, each damage die that shows this or less.
        once: Damage added to the turn's first hit, such as 3d6.
        trade: Accuracy that you may give up for damage: "5 for 10" is -5 to hit and +10 damage.
        versus: A second build, as what differs: "damage 1d8+6, attacks 3, no advantage".
    """
    settings = {"bonus": bonus, "damage": damage, "attacks": attacks, "crit": crit, "once": once}
    settings |= {"advantage": advantage, "disadvantage": disadvantage}
    settings |= {"bonus_dice": bonus_dice, "reroll": reroll}
    builds = {_ONE: _build(settings)}
    assumptions = [f"{_ONE}: {_described(settings)}."]
    if trade is not None:
        builds[_TRADED], terms = _traded(builds[_ONE], trade)
        assumptions.append(f"The trade is {terms}, on every attack of this build's turn.")
    if versus is not None:
        with inside("versus"):
            other = changed("d20", settings, versus)
            builds[_OTHER] = _build(other)
        assumptions.append(f"{_OTHER}: {_described(other)}.")
    assumptions.append(
        "A natural 1 misses. A critical hit always hits, and rolls all its damage dice twice "
        "but adds the flat part once. A hit never deals less than 0."
    )

    turns = {name: build.turn(armor) for name, build in builds.items()}
    means = {name: build.mean(armor) for name, build in builds.items()}
    miss, _, critical = builds[_ONE].chances(armor)
    lands = 1 - miss**attacks
    figures: dict[str, Cell] = {"mean": means[_ONE], "hit": 1 - miss, "crit": critical}
    figures["any_hit"] = lands
    answer = (
        f"Against armor {armor}, a turn deals {number(means[_ONE])} damage on average, and hits "
        f"{'at least once ' if attacks > 1 else ''}{how_often(lands)}."
    )
    if trade is not None:
        leads = _leads(builds[_TRADED], builds[_ONE])
        advice = {1: "Take the trade", 0: "The trade makes no difference", -1: "Skip the trade"}
        answer += (
            f" {advice[leads[armor]]}: with it a turn deals {number(means[_TRADED])}. "
            f"It pays against {_where(leads)}."
        )
        figures["trade_mean"] = means[_TRADED]
        # The end of the first stretch of armor in which the trade pays, if that has an end.
        ends = (n for n, (here, above) in enumerate(pairwise(leads)) if here == 1 and above != 1)
        figures["trade_pays_up_to"] = next(ends, None)
    if versus is not None:
        leads = _leads(builds[_OTHER], builds[_ONE])
        advice = {1: "Choose the other build", 0: "The builds tie", -1: "Keep this build"}
        plain = "" if trade is None else "Leaving the trade aside, "
        verdict = f"{plain}{advice[leads[armor]]}".capitalize()
        answer += (
            f" {verdict}: the other deals {number(means[_OTHER])}. "
            f"It is ahead against {_where(leads)}."
        )
        figures["versus_mean"] = means[_OTHER]
        figures["versus_deals_more"] = P(turns[_OTHER] > turns[_ONE])
    return Report("A turn of attacks", answer, assumptions, _parts(builds, turns, armor), figures)


def _build(settings: Mapping[str, Any]) -> Build:
    bonus = read_between("bonus_dice", settings["bonus_dice"] or "0", -_MOST, _MOST)
    damage = _damage("damage", settings["damage"], settings["reroll"])
    once = _damage("once", settings["once"] or "0")
    edge = settings["advantage"] - settings["disadvantage"]
    return Build(
        bonus + settings["bonus"],
        damage,
        once,
        settings["attacks"],
        settings["crit"],
        "higher" if edge > 0 else "lower" if edge else "only",
    )


def _damage(field: str, text: str, reroll: int = 0) -> Damage:
    """Read a sum term by term, so that its dice are told from its flat part."""
    with modest(field, text):
        return _summed(field, text, reroll)


def _summed(field: str, text: str, reroll: int) -> Damage:
    packed = re.sub(r" ?([+-]) ?", r"\1", " ".join(text.lower().replace("\u2212", "-").split()))
    dice, flat, rerolled = NOTHING, 0, False
    for term in re.split(r"(?<=.)(?=[+-])(?![^{]*\})", packed):  # At each sign outside braces.
        if not (found := _TERM.fullmatch(term)):
            raise BadArgument(
                field,
                f"`{field}` must be dice and whole numbers joined by + or -, such as 2d6+1d8+4, "
                f"so that a critical hit can double the dice. {term[:40]!r} is neither.",
            )
        sign, plain, count, die, modifiers = found.groups()
        if plain:
            flat += int(term)
            continue
        roll = read_roll(field, term.lstrip("+-"))
        if reroll and sign != "-":
            if modifiers:
                raise BadArgument("reroll", f"`reroll` needs plain dice, not {term[:40]!r}.")
            roll = int(count or 1) @ read_roll(field, die).reroll(lambda face: face <= reroll)
            rerolled = True
        dice += -roll if sign == "-" else roll
    if reroll and not rerolled:
        raise BadArgument("reroll", f"`reroll` changes nothing, as `{field}` adds no dice.")
    return Damage(dice, flat)


def _traded(build: Build, trade: str) -> tuple[Build, str]:
    """The build once it takes the trade, and the trade in words."""
    found = re.fullmatch(r"[-\u2212]?(\d{1,3}) ?(?:for|/) ?\+?(.+)", " ".join(trade.split()))
    if not found or int(found[1]) > _MOST:
        raise BadArgument(
            "trade",
            f'`trade` is the accuracy lost, up to {_MOST}, and the damage gained: "5 for 10".',
        )
    damage = build.damage.plus(_damage("trade", found[2]))
    traded = replace(build, bonus=build.bonus - int(found[1]), damage=damage)
    return traded, f"-{found[1]} to hit for +{found[2]} damage"


def _described(settings: Mapping[str, Any]) -> str:
    words = {
        "bonus_dice": "{} added to each roll to hit",
        "advantage": "advantage",
        "disadvantage": "disadvantage" + (", which cancels it" if settings["advantage"] else ""),
        "reroll": "one reroll of each of that damage's dice on {} or less",
        "once": "{} more on the first hit",
    }
    attacks = counted(settings["attacks"], "attack")
    clauses = [f"{attacks} at {settings['bonus']:+} for {settings['damage']}"]
    clauses += [text.format(settings[name]) for name, text in words.items() if settings[name]]
    faces = "20" if settings["crit"] == 20 else f"{settings['crit']} or more"
    return ", ".join([*clauses, f"critical on {faces}"])


def _leads(build: Build, rival: Build) -> list[int]:
    """For each armor from 0: 1 if the build has the higher mean, -1 if the rival has, else 0."""
    last = max(0, 20 + max(each.bonus.outcomes()[-1] for each in (build, rival)))
    gaps: list[Fraction] = [build.mean(armor) - rival.mean(armor) for armor in range(last + 1)]
    leads = [0 if abs(gap) <= error_of(gap) else 1 if gap > 0 else -1 for gap in gaps]
    return leads + leads[-1:] * (_HIGHEST_ARMOR - last)


def _where(leads: list[int]) -> str:
    """The stretches of armor that have a lead, in words."""
    stretches = []
    for lead, run in groupby(range(len(leads)), leads.__getitem__):
        armors = list(run)
        low, high = armors[0], armors[-1]
        if lead != 1:
            continue
        if high == _HIGHEST_ARMOR:
            stretches.append(f"armor {low} or more" if low else "any armor")
        elif low == high:
            stretches.append(f"armor {low}")
        else:
            stretches.append(f"armor {low} to {high}" if low else f"armor {high} or less")
    return ", and ".join(stretches) or "no armor"


def _parts(
    builds: dict[str, Build], turns: dict[str, Dist[int]], armor: int
) -> list[Table | Chart]:
    columns = [Column("Build"), Column("Mean damage", "number")]
    columns += [Column(name, "chance") for name in ("An attack hits", "Critical", "No damage")]
    rows: list[list[Cell]] = []
    for name, build in builds.items():
        miss, _, critical = build.chances(armor)
        rows.append([name, build.mean(armor), 1 - miss, critical, P(turns[name] <= 0)])
    curve = Table(
        "Mean damage by armor",
        [Column("Armor", "number"), *(Column(name, "number") for name in builds)],
        [
            [each, *(build.mean(each) for build in builds.values())]
            for each in range(max(0, min(10, armor - 5)), max(30, armor + 5) + 1)
        ],
    )
    title = f"Damage in a turn against armor {armor}"
    alone = len(builds) == 1
    return [
        Table(f"Against armor {armor}", columns, rows),
        Chart("lines", curve, "Mean damage"),
        Chart.distribution(title, turns, "Damage", "exactly" if alone else "at-least"),
        Table.distribution(
            title, turns, "Damage", ["exactly", "at-least"] if alone else ["at-least"]
        ),
    ]
