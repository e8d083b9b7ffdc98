"""Card against card, to the end."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from typing import Annotated, Literal

from oddsmith.analyses.catalog import Count, Positive, Range, analysis
from oddsmith.analyses.heroscape import wording
from oddsmith.analyses.heroscape.advice import advise, moves_table
from oddsmith.analyses.heroscape.arguments import (
    Allies,
    CardFile,
    CardName,
    CardNames,
    Position,
    distance_between,
    heights,
    left_out,
    make_side,
)
from oddsmith.analyses.heroscape.battles import (
    battle_report,
    make_armies,
    refuse_lone_options,
    stacks_named,
)
from oddsmith.analyses.heroscape.outcomes import POINTS, SURVIVORS, WINS, life_chart, who_wins
from oddsmith.analyses.heroscape.rules_of_thumb import advice_table
from oddsmith.analyses.heroscape.wording import ORDERS, STANDING
from oddsmith.errors import BadArgument
from oddsmith.games.heroscape import Roster, Side
from oddsmith.games.heroscape.armies.battles import best_battle
from oddsmith.games.heroscape.cards.effects import counted_per
from oddsmith.games.heroscape.cards.mechanics import Counter, Roll, Save, Special
from oddsmith.games.heroscape.duels import MOVER, Duel, Order
from oddsmith.games.heroscape.fighters import Fighter
from oddsmith.games.heroscape.positions import ranges
from oddsmith.games.heroscape.standoffs import why_unarmed
from oddsmith.report import Cell, Chart, Column, Report, Table, counted, number

USUALLY_CAUGHT = 2
MOST_CAUGHT = 8  # The longest line that any attack covers.


@analysis("heroscape duel", first="3x Marro Stingers", second="Major Q9")
def duel(
    first: CardName,
    second: CardName,
    *,
    order: Order = "initiative",
    position: Position | None = None,
    distance: Positive | None = None,
    height: Literal["level", "first", "second"] = "level",
    extreme_height: bool = False,
    free_turns: Count = 0,
    closing: Literal["first", "second"] | None = None,
    first_aura: Allies = None,
    second_aura: Allies = None,
    first_wounds: Count = 0,
    second_wounds: Count = 0,
    caught: Annotated[int, Range(1, MOST_CAUGHT)] = USUALLY_CAUGHT,
    hold_back: bool = False,
    screened: CardNames = None,
    without: list[str] | None = None,
    details: bool = False,
    repriced: bool = False,
    cards: CardFile = None,
) -> Report:
    """Who wins when two cards or two armies fight to the end, and how each should play.

    Args:
        first: A card; "3x Marro Stingers" fields three copies of a common one. Join the cards
            of an army with +.
        second: The card or army that it fights.
        order: Roll initiative each round, or alternate with the first card starting.
        position: Adjacent or at range. By default, at range if both cards have a range above 1.
        distance: The exact number of spaces between the two; 1 is adjacent.
        height: Which side stands higher, for one more die.
        extreme_height: The height is extreme, for two more dice.
        free_turns: Turns that one side takes at range while the other closes in.
        closing: The side that closes in, whose first turn is a charge. With free turns, it is by
            default the one with the shorter reach.
        first_aura: Cards whose auras help the first side, such as Raelin or Su-Bak-Na.
        second_aura: Cards whose auras help the second side.
        first_wounds: Wounds that the first side has already taken; one destroys a squad figure.
        second_wounds: Wounds that the second side has already taken.
        caught: How many figures stand close enough together for one blast to catch them.
        hold_back: Let a figure decline to attack when it risks counter-wounds.
        screened: Cards of an army that cannot be attacked until the rest of it has fallen.
        without: Powers to leave out; "unmodelled" leaves out all that are not modelled.
        details: List the best move in every situation.
        repriced: Use the publisher's later points.
        cards: Your own cards, as CSV or TOML.

    >>> round(float(duel("q9", "krav maga").figures["first_wins"]), 4)
    0.9291
    """
    height_dice = heights(height, extreme_height, ("first", "second"))
    roster = Roster(cards, repriced)
    armies = [stacks_named(roster, first), stacks_named(roster, second)]
    stacks = [*armies[0], *armies[1]]
    if len(stacks) > 2:
        refuse_lone_options(
            position=position,
            distance=distance,
            free_turns=free_turns,
            closing=closing,
            first_aura=first_aura,
            second_aura=second_aura,
            first_wounds=first_wounds,
            second_wounds=second_wounds,
            hold_back=hold_back,
            details=details,
        )
        both = make_armies(armies, screened, without, height_dice.values())
        battle = best_battle(*both, order, int(caught))
        notes = [
            ORDERS[order].replace("card", "army"),
            wording.pricing(repriced),
            *wording.file_notes(roster),
        ]
        return replace(battle_report(battle, notes), warnings=wording.file_warnings(roster))
    if screened:
        raise BadArgument("screened", "A lone card has no friend to screen it. Add one with +.")
    omitted = left_out(without, [stack.card for stack in stacks])
    if free_turns and not closing:
        closing = _shorter_reach(*map(Side, stacks))
    one, other = (
        make_side(
            roster,
            stack,
            height=height_dice[which],
            allies=allies,
            wounds=wounds,
            closing=closing == which,
            without=omitted,
        )
        for which, stack, allies, wounds in (
            ("first", stacks[0], first_aura, first_wounds),
            ("second", stacks[1], second_aura, second_wounds),
        )
    )
    fight = Duel(
        one,
        other,
        distance=distance_between(one, other, position, distance),
        order=order,
        free_turns=free_turns,
        caught=int(caught),
        may_hold=hold_back,
    )
    notes = [
        *_idle_options(fight, repriced),
        wording.pricing(repriced),
        *wording.file_notes(roster),
    ]
    return replace(
        _report(fight, hold_back, details, notes), warnings=wording.file_warnings(roster)
    )


def _shorter_reach(first: Side, second: Side) -> Literal["first", "second"] | None:
    gap = max(ranges(first, second), default=1) - max(ranges(second, first), default=1)
    if not gap:
        return None
    return "first" if gap < 0 else "second"


def _idle_options(fight: Duel, repriced: bool) -> Iterator[str]:
    """Why each option that was given, and that leaves the odds as they were, does so."""
    effects = [effect for fighter in fight.fighters for effect in fighter.in_play()]
    if fight.turns["A"].may_hold and not any(
        isinstance(effect, Counter)
        or any(getattr(effect, risk, 0) for risk in ("blunder", "clash", "wounds"))
        for effect in effects
    ):
        yield "Holding back changes nothing: no attack here can wound the figure that makes it."
    if fight.fighters[0].caught != USUALLY_CAUGHT and not any(
        _clustered(turn.fighter) or _isolating(turn.fighter) for turn in fight.turns.values()
    ):
        yield "The number of figures caught changes nothing: no attack here hits a group."
    for fighter in fight.fighters:
        side, foe = fighter.side, fighter.enemy
        charge_counts = any({"charging", "standing"} & {*e.when} for e in fighter.in_play())
        met = any(getattr(effect, "timing", "") == "approach" for effect in foe.effects)
        if side.closing and not (fight.free_turns or charge_counts or met):
            yield f"Closing in changes nothing: no power here depends on {side.stack} moving."
        if side.height and not any(
            weapon is fighter.normal or (isinstance(weapon, Special) and weapon in foe.weapons)
            for weapon in (*fighter.weapons, *foe.weapons)
        ):
            yield f"Height changes nothing: {side.stack} makes no normal attack or defense roll."
    if repriced:
        yield "Points do not change the odds of a duel."


def _isolating(fighter: Fighter) -> bool:
    """Whether a power needs its target to stand apart."""
    return any(counted_per(effect) == "isolated foe" for effect in fighter.in_play())


def _clustered(fighter: Fighter) -> list[str]:
    """The powers that hit several enemies who stand together."""
    return [
        effect.power
        for effect in fighter.in_play()
        if "cluster" in (getattr(effect, "blast", None), getattr(effect, "among", None))
        and fighter.enemy.figures > 1
    ]


def _report(fight: Duel, hold_back: bool, details: bool, notes: list[str]) -> Report:
    names = wording.side_names(*(side.stack for side in fight.sides))
    turns = fight.mean_turns  # First, as the work that it takes gives the chances too.
    chances, draw = [fight.chance(0), fight.chance(1)], fight.chance(None)
    figures: dict[str, Cell] = {"first_wins": chances[0], "second_wins": chances[1], "draw": draw}
    figures["mean_turns"] = turns
    rows: list[list[Cell]] = []
    for player, which in enumerate(("first", "second")):
        survivors, life = _given_a_win(fight, player)
        figures |= {f"{which}_survivors_if_wins": survivors, f"{which}_life_if_wins": life}
        rows.append(
            [names[player], fight.sides[player].stack.points, chances[player], survivors, life]
        )
    parts: list[Table | Chart] = [
        Table("The duel", [Column("Side"), POINTS, WINS, *SURVIVORS], rows)
    ]
    decisions = list(fight.decisions())
    if decisions:
        note = (
            "These are rules of thumb. The odds assume the very best moves, which `details` lists."
        )
        parts.append(advice_table(advise(fight, decisions), names, note))
    lives = [fight.endings.map(lambda end: end.life[0]), fight.endings.map(lambda end: end.life[1])]
    parts.append(life_chart(lives, names, "A squad's"))
    parts += wording.powers_table(fight.fighters, names)
    if details and decisions:
        parts.append(moves_table(fight, decisions, names))
    elif details:
        notes = ["There are no moves to list, as neither side has a choice.", *notes]
    unarmed = "".join(
        f" {name} {why}."
        for name, why in zip(names, map(why_unarmed, fight.fighters), strict=True)
        if why
    )
    headline = who_wins(fight.fighters, names, chances, draw)
    return Report(
        f"Heroscape: {names[0]} against {names[1]}",
        f"{headline}, in {number(turns, 1)} turns on average.{unarmed}",
        [*_assumptions(fight, names, hold_back, bool(decisions)), *notes],
        parts,
        figures,
    )


def _given_a_win(fight: Duel, player: int) -> tuple[Fraction | None, Fraction | None]:
    """A winner's mean figures and life; None if it never wins, or too seldom to tell."""
    endings = fight.endings
    chance = endings.map(lambda end: end.winner == player)[True]
    if chance <= 1e13 * endings.error:
        return None, None
    won, fighter = endings.given(lambda end: end.winner == player), fight.fighters[player]
    life = won.map(lambda end: end.life[player]).mean()
    if fighter.card.life == 1:
        return life, life
    if fighter.figures == 1:
        return Fraction(1), life
    return won.map(lambda end: end.figures[player]).mean(), life


def _assumptions(
    fight: Duel, names: tuple[str, str], hold_back: bool, has_choices: bool
) -> list[str]:
    lines = [wording.position(fight.fighters, names), ORDERS[fight.order], STANDING]
    if fight.free_turns:
        shooter = fight.turns[fight.free].fighter
        lines.append(
            f"Before that, {names[MOVER[fight.free]]} takes "
            f"{counted(fight.free_turns, 'free turn')} from {shooter.distance} spaces."
        )
    for fighter, name in zip(fight.fighters, names, strict=True):
        if fighter.side.closing:
            lines.append(f"{name} closes in, so its first turn is a charge.")
        lines += wording.circumstances(fighter.side, name)
        lines += [line for line in fighter.assumptions if line not in lines]
        if fighter.figures > 1 and fighter.card.life > 1:
            lines.append(f"Attacks on {name} go at its most wounded figure.")
        reach = counted(fighter.caught, "figure")
        lines += [
            f"{power} can reach up to {reach} at once (`caught`)." for power in _clustered(fighter)
        ]
        for effect in fighter.effects:
            if isinstance(effect, Roll) and effect.timing == "after" and effect.rows[0].marker:
                lines.append(f"{name} uses {effect.power} on its own space as its first turn ends.")
            if (isinstance(effect, Counter) or getattr(effect, "wounds", False)) and not hold_back:
                lines.append(
                    f"Figures attack even at the risk of {effect.power} (see `hold_back`)."
                )
            if isinstance(effect, Save) and effect.uses_per_figure:
                lines.append(f"{effect.power} is spent on the first wounds that it can stop.")
    for name, risks in zip(names, fight.forgone, strict=True):
        lines += [
            f"{name} never uses {risk.power}: it could only do itself harm." for risk in risks
        ]
    if not has_choices:
        lines.append("Neither side has a choice to make: each attacks whenever it can.")
    lines.append("The number of turns counts those of both sides.")
    return list(dict.fromkeys(lines + wording.omissions(fight.sides)))
