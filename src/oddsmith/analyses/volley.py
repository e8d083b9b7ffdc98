"""A volley at a unit of several models, and the best order in which to fire its weapons."""

from collections.abc import Mapping
from typing import Annotated, Any

from oddsmith.analyses.attack_text import changed, inside, read_between
from oddsmith.analyses.catalog import ItemEnd, Range, analysis
from oddsmith.errors import BadArgument
from oddsmith.games.volley import Order, Reroll, Unit, Weapon, volleys
from oddsmith.numbers import error_of
from oddsmith.report import Cell, Chart, Column, Report, Table, counted, how_often, number

_MOST_WEAPONS = 6
_NO_COMMA_ENDS = ItemEnd("$^")  # Nothing matches this, as commas part the settings of one weapon.


@analysis("volley", attacks="2d6", hit=3, wound=4, save=5, damage="d3", models=5, wounds=2)
def volley(
    *,
    attacks: str,
    hit: Annotated[int, Range(1, 6)],
    wound: Annotated[int, Range(1, 6)],
    save: Annotated[int, Range(2, 7)] | None = None,
    damage: str = "1",
    models: Annotated[int, Range(1, 1000)] = 1,
    wounds: Annotated[int, Range(1, 1000)] = 1,
    reroll_hits: Reroll = "none",
    reroll_wounds: Reroll = "none",
    extra_hits: str | None = None,
    auto_wound: bool = False,
    ignore: Annotated[int, Range(2, 6)] | None = None,
    also: Annotated[list[str] | None, _NO_COMMA_ENDS] = None,
) -> Report:
    """The models that a volley of six-sided dice slays, and the best order for its weapons.

    >>> print(volley(attacks="2", hit=4, wound=4).answer)
    The volley deals 0.44 wounds on average, and slays the model 43.75% of the time.

    Args:
        attacks: The number of attacks, such as 10 or 2d6.
        hit: The roll needed to hit; 1 always hits.
        wound: The roll needed to wound.
        save: The roll that saves a wound, after any modifiers. Leave it out for no save.
        damage: The damage of each unsaved wound, such as 2 or d3.
        models: The models in the target unit.
        wounds: The wounds of each model.
        reroll_hits: Which rolls to hit are rerolled, once.
        reroll_wounds: Which rolls to wound are rerolled, once.
        extra_hits: The extra hits that a 6 to hit scores, such as 1 or d3.
        auto_wound: A 6 to hit wounds with no roll.
        ignore: The roll with which the target ignores each point of damage.
        also: More weapons, as what differs from the first, with semicolons between weapons:
            "attacks 2, damage d6; attacks 10, save 3".
    """
    first = {"attacks": attacks, "hit": hit, "wound": wound, "save": save, "damage": damage}
    first |= {"reroll_hits": reroll_hits, "reroll_wounds": reroll_wounds}
    first |= {"extra_hits": extra_hits, "auto_wound": auto_wound}
    others = [text for item in also or [] for text in item.split(";") if text.strip()]
    if len(others) >= _MOST_WEAPONS:
        raise BadArgument("also", f"`also` takes up to {_MOST_WEAPONS - 1} more weapons.")
    weapons, assumptions = [_weapon(first)], [f"Weapon 1: {_described(first)}."]
    for place, text in enumerate(others, 2):
        with inside("also", f", weapon {place}"):
            settings = changed("volley", first, text)
            weapons.append(_weapon(settings))
        assumptions.append(f"Weapon {place}: {_described(settings)}.")
    assumptions.append(
        f"The target is {counted(models, 'model')} with {counted(wounds, 'wound')} each. "
        "Damage goes to a wounded model first, and does not spill over to the next."
    )
    if ignore:
        assumptions.append(f"The target ignores each point of damage on {ignore}+.")

    lost = volleys(weapons, Unit(models, wounds, ignore))
    slain = {order: roll // wounds for order, roll in lost.items()}
    scores = {order: (slain[order].mean(), lost[order].mean()) for order in lost}
    ranked = sorted(scores, key=scores.__getitem__, reverse=True)
    best, listed, worst = ranked[0], next(iter(lost)), ranked[-1]
    (mean_slain, mean_lost), wiped = scores[best], slain[best][models]
    figures: dict[str, Cell] = {"mean_slain": mean_slain, "mean_wounds": mean_lost}
    figures["all_slain"] = wiped
    answer = f"The volley deals {number(mean_lost)} wounds on average, and slays the model"
    if models > 1:
        answer = (
            f"The volley slays {number(mean_slain)} of {models:,} models on average, "
            "and slays them all"
        )
    answer += f" {how_often(wiped)}."

    parts: list[Table | Chart] = []
    if others:
        gain, spread = (mean_slain - scores[order][0] for order in (listed, worst))
        figures |= {"order": _named(best), "order_gain": gain, "gain_over_worst": spread}
        if spread <= error_of(spread):
            answer += " The order of the weapons does not change the mean number slain."
            if best != listed:
                answer += f" Fire them in the order {_named(best)} to deal the most wounds."
        else:
            gained, rival = (gain, "the order given") if gain else (spread, "the worst order")
            answer += (
                f" Fire the weapons in the order {_named(best)}: that slays {number(gained, 3)} "
                f"more models on average than {rival}."
            )
    if len(ranked) > 1:
        assumptions.append(
            "The order is chosen before any roll. The best slays the most models on average, "
            "and wounds dealt break a tie."
        )
        columns = [Column("Order"), Column("Mean slain", "number"), Column("Mean wounds", "number")]
        shown = dict.fromkeys([*ranked[:6], *sorted({listed, worst}, key=ranked.index)])
        rows: list[list[Cell]] = [[_named(x), *scores[x], slain[x][models]] for x in shown]
        note = "" if len(rows) == len(ranked) else "The best six, the order given and the worst."
        parts.append(Table("Orders of fire", [*columns, Column("All slain", "chance")], rows, note))
    counts = {"Models slain": slain[best]} if models > 1 or wounds == 1 else {}
    counts |= {"Wounds dealt": lost[best]} if wounds > 1 else {}
    for title, roll in counts.items():
        table = Table.distribution(title, {"Chance": roll}, title, ["exactly", "at-least"])
        parts += [Chart.distribution(title, {"Chance": roll}, title), table]
    return Report("A volley", answer, assumptions, parts, figures)


def _named(order: Order) -> str:
    return ", ".join(str(place + 1) for place in order)


def _weapon(settings: Mapping[str, Any]) -> Weapon:
    for reroll, roll in (("reroll_hits", "hit"), ("reroll_wounds", "wound")):
        if settings[reroll] != "none" and settings[roll] == 1:
            raise BadArgument(
                reroll, f"`{reroll}` changes nothing, as a `{roll}` of 1 never fails."
            )
    if settings["auto_wound"] and settings["wound"] == 1:
        raise BadArgument("auto_wound", "`auto_wound` changes nothing with a `wound` of 1.")
    rolls: dict[str, Any] = {
        "attacks": read_between("attacks", settings["attacks"], 0, 2000),
        "damage": read_between("damage", settings["damage"], 0, 100),
        "extra_hits": read_between("extra_hits", settings["extra_hits"] or "0", 0, 20),
    }
    return Weapon(**{**settings, **rolls})


def _described(settings: Mapping[str, Any]) -> str:
    save = "no save" if settings["save"] in (None, 7) else f"saved on {settings['save']}+"
    clauses = ["attacks {attacks}, hits on {hit}+, wounds on {wound}+".format_map(settings), save]
    clauses.append(f"damage {settings['damage']}")
    for roll in ("hit", "wound"):
        if (which := settings[f"reroll_{roll}s"]) != "none":
            clauses.append(f"rerolls {'ones' if which == 'ones' else 'failures'} to {roll}")
    if settings["extra_hits"]:
        clauses.append(f"a 6 to hit scores {settings['extra_hits']} more")
    if settings["auto_wound"]:
        clauses.append("a 6 to hit wounds with no roll")
    return ", ".join(clauses)
