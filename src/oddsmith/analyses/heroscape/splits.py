"""How to split a budget of attack dice, such as Major Q9's nine."""

from collections import Counter
from dataclasses import replace
from itertools import groupby

from oddsmith.analyses.catalog import Count, Positive, analysis
from oddsmith.analyses.heroscape import wording
from oddsmith.analyses.heroscape.arguments import (
    Allies,
    CardFile,
    CardName,
    DiceOrCard,
    Position,
    Powers,
    bears_on,
    check_in_play,
    defends,
    dice_or_card,
    distance_between,
    left_out,
    make_side,
    powers_named,
)
from oddsmith.budget import require
from oddsmith.errors import BadArgument
from oddsmith.games.heroscape import Roster, Stack
from oddsmith.games.heroscape.cards.mechanics import Special
from oddsmith.games.heroscape.dice import dice_named
from oddsmith.games.heroscape.fighters import face_off
from oddsmith.games.heroscape.sides import SideState
from oddsmith.games.heroscape.targets import Goal, Splitter, splits
from oddsmith.report import Cell, Chart, Column, Report, Table, and_list, counted, number, percent

GOALS: dict[Goal, Column] = {
    "wounds": Column("Mean wounds", "number", 4),
    "kills": Column("Mean kills", "number", 4),
    "destroy": Column("Chance to destroy", "chance"),
}
ADAPTIVE = "Best, adapting"


@analysis("heroscape split", target="Sentinels of Jandar", goal="kills")
def split(
    target: DiceOrCard = "3",
    *,
    goal: Goal | None = None,
    attacker: CardName = "Major Q9",
    dice: Positive | None = None,
    most: Positive | None = None,
    figures: Positive | None = None,
    life: Positive | None = None,
    wounds: Count = 0,
    power: Powers = None,
    height: bool = False,
    aura: Allies = None,
    position: Position | None = None,
    without: list[str] | None = None,
    cards: CardFile = None,
) -> Report:
    """How to split a budget of attack dice: every fixed split, and the best way to adapt.

    Args:
        target: A number of defense dice, or a card.
        goal: The most wounds, the most kills, or the best chance to destroy the whole card. By
            default, wounds against a figure with several life, or else kills.
        attacker: A card with a budget of dice, such as Major Q9 or Moriko.
        dice: The budget, in place of the attacker's own.
        most: The most dice in one attack, in place of the attacker's own.
        figures: How many targets there are. By default, wounds and a squad's kills never run out
            of targets, and destroying takes one card's worth.
        life: The life of each figure of a target given as bare dice; 1 by default.
        wounds: Wounds that the target has already taken.
        power: Powers for the target, such as stealth-dodge, one-shield or shields-of-valor.
        height: The target stands higher, for one more defense die.
        aura: Cards whose auras help the target, such as Raelin.
        position: Adjacent or at range; by default, at range if the attack reaches that far.
        without: Powers to leave out; "unmodelled" leaves out all that are not modelled.
        cards: Your own cards, as CSV or TOML.

    >>> split("Sentinels of Jandar", goal="wounds").figures["best_split"]
    '3x3'
    """
    roster = Roster(cards)
    powers = powers_named(power, roster.own)
    if offensive := [each.name for each in powers if not defends(each)]:
        raise BadArgument(
            "power", f"{offensive[0]} helps an attacker, and `power` is for the target."
        )
    shooter = roster.card(attacker)
    effects = [effect for each in shooter.powers for effect in each.effects]
    weapon = next((e for e in effects if isinstance(e, Special) and e.budget), None)
    if weapon is None or weapon.budget is None:
        raise BadArgument(
            "attacker",
            f"{shooter.name} has no budget of dice. Try Major Q9, with any number of `dice`.",
        )
    budget = dice or weapon.budget
    require("nesting", budget, "Splitting these dice")
    if most is not None:
        weapon = replace(weapon, dice=range(1, min(budget, most) + 1))
    if budget < min(weapon.dice):
        raise BadArgument("dice", f"{weapon.power} needs at least {min(weapon.dice)} `dice`.")
    card, copies = dice_or_card(roster, "target", target, "defense", powers)
    if card.is_bare:
        card = replace(card, life=life or 1)
    elif life is not None:
        raise BadArgument("life", f"{card.name} has its own life. Use `wounds` to lower it.")
    omitted = left_out(without, [shooter, card])
    if weapon.power in omitted:
        raise BadArgument("without", f"{weapon.power} is the attack to split, so it must stay in.")
    first = make_side(roster, Stack(shooter), without=omitted)
    second = make_side(
        roster, Stack(card, copies), height=height, allies=aura, wounds=wounds, without=omitted
    )
    if figures is not None:
        second = second._replace(stack=Stack(replace(card, figures=figures)))
    position = position or ("range" if weapon.range > 1 else "adjacent")
    if position == "range" and weapon.range == 1:
        raise BadArgument("position", f"{weapon.power} reaches only an adjacent figure.")
    spaces = min(weapon.range, distance_between(first, second, position, None))
    me, foe = face_off(first, second, spaces)
    me.refuse_unmodelled("attack")
    foe.refuse_unmodelled("defense")
    check_in_play(powers, me, foe)
    endless: dict[Goal, bool] = {
        "wounds": figures is None and copies == 1,
        "kills": figures is None and copies == 1 and (card.kind == "squad" or card.is_bare),
        "destroy": False,
    }
    goal = goal or ("wounds" if card.life > 1 else "kills")
    splitters = {each: Splitter(me, weapon, each, endless[each]) for each in GOALS}
    names = wording.side_names(first.stack, second.stack)
    sizes = " to ".join(map(str, sorted({min(weapon.dice), min(budget, max(weapon.dice))})))
    assumptions = [
        f"{shooter.name}'s {weapon.power} has {dice_named(budget)}, {sizes} at a time. "
        "It is a special attack, so height adds nothing to it, and Tough does not stop it.",
        *[f"`most` is {most}, but there are only {budget} to roll."] * ((most or 0) > budget),
        *[f"Each figure of the target has {card.life} life."] * card.is_bare,
        wording.position([me, foe], names),
        _supply(endless, foe.figures),
        "A fixed split is made largest attack first; 3x3 is three attacks of three dice.",
        *wording.circumstances(second, names[1]),
        *wording.omissions([first, second]),
        *wording.file_notes(roster),
    ]
    target = f"{Stack(card, copies)}{wording.with_powers(powers)}"
    report = _report(splitters, goal, budget, target, assumptions)
    if not card.is_bare:
        shown = wording.powers_table([foe], names[1:], lambda _, effect: bears_on(False, effect))
        report = replace(report, parts=[*report.parts, *shown])
    return replace(report, warnings=wording.file_warnings(roster))


def _supply(endless: dict[Goal, bool], figures: int) -> str:
    targets = counted(figures, "figure")
    if unlimited := [goal for goal in GOALS if endless[goal]]:
        return (
            f"When {' and '.join(unlimited)} are counted, a fresh figure replaces each one "
            f"destroyed; otherwise the target is {targets}. "
            "Wounds past a figure's life are counted."
        )
    return f"The target is {targets}. Wounds past a figure's life are counted."


def _named(sizes: tuple[int, ...]) -> str:
    return " + ".join(f"{count}x{size}" for size, count in Counter(sizes).items())


def _report(
    splitters: dict[Goal, Splitter], goal: Goal, budget: int, target: str, assumptions: list[str]
) -> Report:
    chosen = splitters[goal]
    ways = splits(budget, chosen.weapon.dice)
    games = {by: each.solve([budget, *ways]) for by, each in splitters.items()}
    worth = {by: game.options(()) for by, game in games.items()}
    scores = {_named(sizes): {by: worth[by][sizes] for by in games} for sizes in ways}
    ranked = sorted(scores, key=lambda name: -scores[name][goal])
    top = scores[ranked[0]][goal]
    best = {by: worth[by][budget] for by in games}
    order = [goal, *(other for other in GOALS if other != goal)]
    columns = [Column("Split"), replace(GOALS[goal], bar=True), *(GOALS[by] for by in order[1:])]
    rows: list[list[Cell]] = [[ADAPTIVE, *(best[by] for by in order)]]
    rows += [[name, *(scores[name][by] for by in order)] for name in ranked]
    show = percent if goal == "destroy" else lambda value: number(value, 4)
    aim = "to destroy the target" if goal == "destroy" else f"{goal} on average"
    winners = and_list([name for name in ranked if scores[name][goal] == top], most=3)
    adapting = "does no better" if best[goal] == top else f"gives {show(best[goal])}"
    chart = Table(f"{GOALS[goal].name} by split", columns[:2], [row[:2] for row in rows[:25]])
    return Report(
        f"Heroscape: splitting {dice_named(budget)} against {target}",
        f"Against {target}, the best fixed split is {winners}, with {show(top)} {aim}; "
        f"choosing after each roll {adapting}.",
        assumptions,
        [
            Table(
                "Splits",
                columns,
                rows,
                "The first row chooses after each roll, with each column's own goal.",
            ),
            _policy(chosen, chosen.policy(games[goal], budget)),
            Chart("bars", chart, GOALS[goal].name, figures=False),
        ],
        {"best_split": ranked[0], "best_fixed": top, "best_adaptive": best[goal]},
    )


def _policy(splitter: Splitter, policy: dict[tuple[int, SideState], list[int]]) -> Table:
    """One row for each target, with each run of dice left that calls for the same attack."""
    card = splitter.fighter.enemy.card
    rows = []
    for foe in sorted({foe for _, foe in policy}, key=lambda foe: -sum(foe.lives)):
        lefts = sorted((left for left, each in policy if each == foe), reverse=True)
        life = next(filter(None, foe.lives))  # Twins keep all their life on one figure.
        facing = f"{life} life" if splitter.endless else wording.standing(card, foe)
        for sizes, run in groupby(lefts, key=lambda left: policy[left, foe]):
            rows.append([facing, ", ".join(map(str, run)), " or ".join(map(str, sizes))])
    columns = [Column("Target has"), Column("Dice left"), Column("Dice to roll")]
    return Table(f"How to adapt, for {GOALS[splitter.goal].name.lower()}", columns, rows)
