"""One attack, with bare dice or named cards."""

from dataclasses import replace
from fractions import Fraction
from typing import Literal, NamedTuple

from oddsmith.analyses.catalog import Count, Positive, analysis
from oddsmith.analyses.heroscape import wording
from oddsmith.analyses.heroscape.arguments import (
    Allies,
    CardFile,
    DiceOrCard,
    Position,
    Powers,
    bears_on,
    check_in_play,
    dice_or_card,
    distance_between,
    heights,
    left_out,
    make_side,
    powers_named,
)
from oddsmith.core import Dist, P
from oddsmith.errors import BadArgument
from oddsmith.games.heroscape import Roster
from oddsmith.games.heroscape.attack_dice import TurnState, stance
from oddsmith.games.heroscape.attacks import Attack, Blow
from oddsmith.games.heroscape.cards.card import find
from oddsmith.games.heroscape.cards.mechanics import Special
from oddsmith.games.heroscape.dice import dice_named
from oddsmith.games.heroscape.fighters import Fighter, face_off
from oddsmith.games.heroscape.positions import meets
from oddsmith.games.heroscape.targets import one_attack
from oddsmith.report import Cell, Chart, Column, Report, Table, and_list, number, percent


class _Way(NamedTuple):
    """One attack that the attacker could make."""

    name: str
    attack: Attack
    dice: int


@analysis("heroscape attack", attacker="3", defender="3")
def attack(
    attacker: DiceOrCard,
    defender: DiceOrCard,
    *,
    power: Powers = None,
    using: str | None = None,
    height: Literal["level", "attacker", "defender"] = "level",
    extreme_height: bool = False,
    position: Position | None = None,
    distance: Positive | None = None,
    charging: bool = False,
    attacker_aura: Allies = None,
    defender_aura: Allies = None,
    attacker_wounds: Count = 0,
    defender_wounds: Count = 0,
    life: Positive | None = None,
    without: list[str] | None = None,
    cards: CardFile = None,
) -> Report:
    """The chance to wound, and the mean wounds, of one attack.

    Args:
        attacker: A number of attack dice, or a card.
        defender: A number of defense dice, or a card.
        power: Powers to add, such as stealth-dodge, one-shield, shields-of-valor, tough,
            gift-of-the-empress, counter-strike or deadly-strike.
        using: The special attack to make, in place of the normal one.
        height: Who stands higher, for one more die.
        extreme_height: The height is extreme, for two more dice.
        position: Adjacent or at range. By default, at range if both cards have a range above 1.
        distance: The exact number of spaces between the two; 1 is adjacent.
        charging: The attacker has just moved in, as First Assault needs and Wait Then Fire forbids.
        attacker_aura: Cards whose auras help the attacker, such as Taelord.
        defender_aura: Cards whose auras help the defender, such as Raelin.
        attacker_wounds: Wounds that the attacker has already taken.
        defender_wounds: Wounds that the defender has already taken.
        life: The life of a defender given as bare dice, for the chance to destroy it.
        without: Powers to leave out; "unmodelled" leaves out all that are not modelled.
        cards: Your own cards, as CSV or TOML.

    >>> attack(3, 3).figures["mean_wounds"]
    Fraction(3, 4)
    """
    height_dice = heights(height, extreme_height, ("attacker", "defender"))
    roster = Roster(cards)
    powers = powers_named(power, roster.own)
    striking = dice_or_card(roster, "attacker", attacker, "attack", powers)
    struck = dice_or_card(roster, "defender", defender, "defense", powers)
    mortal = life is not None or not struck.card.is_bare
    if life is not None:
        if not struck.card.is_bare:
            raise BadArgument(
                "life", f"{struck} has its own life. Use `defender_wounds` to lower it."
            )
        struck = struck._replace(card=replace(struck.card, life=life))
    omitted = left_out(without, [striking.card, struck.card])
    first = make_side(
        roster,
        striking,
        height=height_dice["attacker"],
        allies=attacker_aura,
        wounds=attacker_wounds,
        closing=charging,
        without=omitted,
    )
    second = make_side(
        roster,
        struck,
        height=height_dice["defender"],
        allies=defender_aura,
        wounds=defender_wounds,
        without=omitted,
    )
    fighters = face_off(first, second, distance_between(first, second, position, distance), 1)
    me, foe = fighters
    me.refuse_unmodelled("attack")
    foe.refuse_unmodelled("defense")
    check_in_play(powers, me, foe)
    ways = _ways(me)
    way = _picked(ways, using, me)
    if not mortal and _can_destroy(way):
        raise BadArgument(
            "life", f"{way.name} can destroy a figure outright. Give the defender a `life`."
        )
    ways = [each for each in ways if mortal or not _can_destroy(each)]
    blows = one_attack(me, way.attack.weapon, way.dice)
    figures = _figures(blows, foe.start.lives[0] if mortal else None)
    names = wording.side_names(first.stack, second.stack)
    has_card = not (striking.card.is_bare and struck.card.is_bare)
    assumptions = [wording.DICE]
    if has_card or powers or height != "level" or position or distance:
        assumptions.append(wording.position(fighters, names))
    if has_card or height != "level" or first.allies or second.allies:
        roll, (defense, *_) = way.attack.dice(way.dice, me.start, foe.start, TurnState())
        assumptions.append(
            f"This is one roll of {dice_named(roll.dice)} against {dice_named(defense.dice)}. "
            "Further attacks, and powers used before or after it, belong to a duel."
        )
    for side, name in zip((first, second), names, strict=True):
        assumptions += wording.circumstances(side, name)
    if charging:
        moving = any({"charging", "standing"} & set(effect.when) for effect in me.effects)
        if moving:
            assumptions.append(f"{names[0]} has just moved in.")
        assumptions += wording.unused("no power here depends on moving", charging=not moving)
    assumptions += [
        f"{each.name} changes nothing here, as it acts only in a normal attack."
        for each in powers
        if not way.attack.normal and all("normal" in effect.when for effect in each.effects)
    ]
    assumptions += dict.fromkeys(
        f"{weapon.power} needs {weapon.marker} first, which is taken as done."
        for weapon in (each.attack.weapon for each in ways)
        if weapon.marker
    )
    if life:
        assumptions.append(f"The defender has {life} life.")
    assumptions += wording.unused("it names the normal attack", using=using and way.attack.normal)
    assumptions += wording.omissions([first, second]) + wording.file_notes(roster)
    series = {"Wounds": blows.map(lambda blow: blow.wounds)}
    if figures["chance_of_counter_wound"]:
        series["Counter-wounds"] = blows.map(lambda blow: blow.counter)
    parts: list[Table | Chart] = [
        Table.distribution("Wounds", series, "Wounds", ("exactly", "at-least")),
        Chart.distribution("Wounds from one attack", series, "Wounds"),
    ]
    if len(ways) > 1:
        parts.append(_every_way(ways, mortal))
    if has_card:
        parts += wording.powers_table(fighters, names, lambda who, e: bears_on(who is me, e))
    helped = f",{wording.with_powers(powers)}" if powers else ""
    striker = names[0] if way.attack.normal else f"{names[0]}'s {way.name}"
    title = f"{striker} against {names[1]}{helped}"
    return Report(
        f"Heroscape: {title}",
        _answer(title, figures),
        assumptions,
        parts,
        figures,
        warnings=wording.file_warnings(roster),
    )


def _ways(fighter: Fighter) -> list[_Way]:
    posture = stance(fighter.start)
    weapons = [fighter.normal] if fighter.distance <= fighter.reach else []
    weapons += [e for e in fighter.effects if isinstance(e, Special) and meets(e, posture)]
    attacks = [Attack(fighter, weapon, posture) for weapon in weapons]
    return [
        _Way(each.weapon.power + f", {dice_named(dice)}" * (len(each.weapon.dice) > 1), each, dice)
        for each in attacks
        for dice in sorted(each.weapon.dice, reverse=True)
        if not each.impossible and fighter.can_ready(each.weapon)
    ]


def _picked(ways: list[_Way], using: str | None, fighter: Fighter) -> _Way:
    if not ways:
        too_far = fighter.distance > fighter.reach
        cause = "its short range" if too_far else fighter.barred_by(fighter.normal)
        raise BadArgument(
            "position",
            f"{fighter.card.name} cannot attack {fighter.enemy.card.name} from "
            f"{fighter.distance} spaces, because of {cause}. Set `position` to adjacent, "
            "with no `distance`.",
        )
    if using is None:
        return ways[0]
    if not any(map(str.isdigit, using)):  # With no size given, the most dice.
        ways = list({way.attack.weapon: way for way in reversed(ways)}.values())
    hint = f"These can be made: {'; '.join(way.name for way in ways)}."
    return find(using, ways, "modelled attack in this position", hint)


def _can_destroy(way: _Way) -> bool:
    rows = [row for table in way.attack.on_wound for row in table.rows]
    perfect = [effect.perfect for effect in way.attack.skulls]
    return "destroys" in perfect or any(row.destroys or row.again for row in rows)


def _figures(blows: Dist[Blow], life: int | None) -> dict[str, Fraction]:
    wounds, counter = blows.map(lambda b: b.wounds), blows.map(lambda b: b.counter)
    figures = {"chance_to_wound": P(wounds >= 1), "mean_wounds": wounds.mean()}
    if life is not None:
        figures["chance_to_destroy"] = P(wounds >= life)
        figures["mean_life_lost"] = wounds.clip(high=life).mean()
    return figures | {
        "chance_of_counter_wound": P(counter >= 1),
        "mean_counter_wounds": counter.mean(),
    }


def _answer(opening: str, figures: dict[str, Fraction]) -> str:
    clauses = [
        f"{percent(figures['chance_to_wound'])} to wound",
        f"{number(figures['mean_wounds'], 3)} wounds on average",
    ]
    if "chance_to_destroy" in figures:
        clauses.append(f"{percent(figures['chance_to_destroy'])} to destroy the figure")
    if figures["chance_of_counter_wound"]:
        clauses.append(f"{percent(figures['chance_of_counter_wound'])} to be wounded in return")
    return f"{opening}: {and_list(clauses)}."


def _every_way(ways: list[_Way], mortal: bool) -> Table:
    columns = {
        "chance_to_wound": Column("Chance to wound", "chance", bar=True),
        "mean_wounds": Column("Mean wounds", "number", 3),
        **({"chance_to_destroy": Column("Chance to destroy", "chance")} if mortal else {}),
        "mean_counter_wounds": Column("Mean counter-wounds", "number", 3),
    }
    rows: list[list[Cell]] = []
    for name, each, dice in ways:
        blows = one_attack(each.fighter, each.weapon, dice)
        figures = _figures(blows, each.enemy.start.lives[0])
        rows.append([name, *(figures[key] for key in columns)])
    return Table("One roll of each attack", [Column("Attack"), *columns.values()], rows)
