"""The setting of a fight, and the part that each power plays in it, in words."""

from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from functools import lru_cache

from oddsmith.games.heroscape import Card, Power, Roster, Side, Stack
from oddsmith.games.heroscape.armies.friends import Army
from oddsmith.games.heroscape.cards.mechanics import Effect, Idle
from oddsmith.games.heroscape.dice import dice_named
from oddsmith.games.heroscape.fighters import Fighter, face_off
from oddsmith.games.heroscape.sides import UNMODELLED, SideState
from oddsmith.report import Column, Table, and_list, counted

DICE = "An attack die shows a skull half of the time, and a defense die a shield a third."
ORDERS = {
    "initiative": "Each round has three turns a side, and a fresh d20 roll for who starts it.",
    "alternate": "The sides take turns in strict alternation, and the first card starts.",
}
STANDING = (
    "Nobody moves. A turn activates one card's worth of figures, and every one of them can attack."
)
_MOST_REMARKS = 5


def with_powers(powers: Sequence[Power]) -> str:
    """The words " with Tough and Stealth Dodge", or none if there are no powers."""
    return f" with {and_list([power.name for power in powers])}" if powers else ""


def side_names(first: Stack | Army, second: Stack | Army) -> tuple[str, str]:
    """A name for each side that tells it from the other."""
    one, other = str(first), str(second)
    return (f"{one} (first)", f"{other} (second)") if one == other else (one, other)


def apart(distance: int) -> str:
    """A distance in words."""
    return "adjacent" if distance == 1 else f"at range, {distance} spaces apart"


def position(fighters: Sequence[Fighter], names: Sequence[str]) -> str:
    """Where the two sides stand."""
    where = apart(fighters[0].distance)
    for fighter, name in zip(fighters, names, strict=True):
        if fighter.height:
            extra = dice_named(fighter.height)
            return f"Position: {where}, with {name} on height ({extra} more)."
    return f"Position: {where}, on level ground."


def circumstances(side: Side, name: str) -> list[str]:
    """The auras on a side and the wounds that it starts with."""
    lines = [
        f"{name} is always within {ally.name}'s {ally.auras[0].power}; the ally does nothing else."
        for ally in side.allies
    ]
    if side.wounds:
        lines.append(f"{name} starts with {counted(side.wounds, 'wound')}.")
    return lines


def standing(card: Card, side: SideState) -> str:
    """What is left of a side: "2 figures", "3 life" or both."""
    figures, life = counted(len(side.lives), "figure"), f"{sum(side.lives)} life"
    if card.life == 1:
        return figures
    return life if card.figures == len(side.lives) == 1 else f"{figures}, {life}"


def omissions(sides: Sequence[Side]) -> list[str]:
    """Say which powers were left out at the user's wish."""
    names = {
        power.name: None
        for side in sides
        for power in side.stack.card.powers
        if _left_out(power, side)
    }
    if names:
        return [f"Left out on request: {and_list(list(names), most=20)}."]
    asked = any(UNMODELLED in side.without for side in sides)
    return ["Every power of these cards is modelled, so none is left out."] if asked else []


def _left_out(power: Power, side: Side) -> bool:
    return power.name in side.without or (UNMODELLED in side.without and not power.modelled)


def why_idle(power: Power) -> str:
    """Why a power can do nothing in any duel, or nothing if it can act."""
    effect = power.effects[0]
    if all(each.helps is not None for each in power.effects):
        return "helps only a friend"
    return effect.reason if isinstance(effect, Idle) else ""


@lru_cache(maxsize=8)
def _foes_effects(fighter: Fighter, *left_out: str) -> set[Effect]:
    """The foe's effects that would act if a card lacked these powers."""
    side = fighter.side._replace(without=fighter.side.without.union(left_out))
    return set(face_off(side, fighter.enemy.side, fighter.distance)[1].in_play())


def _swayed(fighter: Fighter, power: Power) -> set[Effect]:
    """The foe's effects that act, or fail to, only because a card has this power."""
    return _foes_effects(fighter) ^ _foes_effects(fighter, power.name)


def powers_table(
    fighters: Sequence[Fighter],
    names: Sequence[str],
    counts: Callable[[Fighter, Effect], bool] = lambda fighter, effect: True,
) -> list[Table]:
    """Each power of the cards and whether it is in play; no table if they have none."""
    rows = []
    for fighter, name in zip(fighters, names, strict=True):
        live = {effect.power for effect in fighter.in_play() if counts(fighter, effect)}
        for power in fighter.card.powers:
            if _left_out(power, fighter.side):
                part = "partly left out" if power.name in live else "left out"
            elif power.name in live:
                part = "in play"
            elif swayed := [e.power for e in _swayed(fighter, power) if counts(fighter.enemy, e)]:
                part = f"in play: it matters to the foe's {and_list(sorted(set(swayed)))}"
            elif any(effect.power == power.name for effect in fighter.in_play()):
                part = "no part of this one roll"
            else:
                part = f"idle: {why_idle(power) or 'its conditions are not met here'}"
            rows.append([name, power.name, part])
    return (
        [Table("Powers", [Column("Card"), Column("Power"), Column("Here")], rows)] if rows else []
    )


def file_notes(roster: Roster) -> list[str]:
    """Say which of the user's own cards a question used."""
    if used := [card.name for card in roster.own if card in roster.looked_up]:
        return [f"From your card file: {and_list(used)}."]
    return ["No card from your card file takes part in this question."] if roster.own else []


def file_warnings(roster: Roster) -> list[str]:
    """Every row of a card file that was left out, then other messages, on the cards used first."""
    lost = [card.message for card in roster.unread]
    used = [f"({card.name[:60]})" for card in roster.own if card in roster.looked_up][:20]
    others = sorted(roster.problems[len(lost) :], key=lambda m: not any(n in m for n in used))
    lines = lost + others[:_MOST_REMARKS]
    if more := len(others[_MOST_REMARKS:]):
        lines.append(f"The Heroscape list of cards shows {counted(more, 'more message')}.")
    return [f"Card file: {line}" for line in lines]


def unused(reason: str, **given: object) -> list[str]:
    """Say that each of these parameters, if it was given, changes nothing.

    >>> unused("cards are named", era="classic", top=None)
    ['`era` changes nothing here, as cards are named.']
    """
    return [f"`{name}` changes nothing here, as {reason}." for name, on in given.items() if on]


def which_cards(names: Iterable[str] | None, era: str | None) -> list[str]:
    """Say what a chosen era did."""
    if names:
        return unused("the cards are named", era=era)
    words = {"all": "those of every era", "own": "your own"}.get(era or "", f"the {era} ones")
    return [f"The cards are {words}."] if era else []


def as_typed(share: Fraction) -> str:
    """A share that the user gave, without rounding it to another: 15% or 12.5%."""
    return f"{float(100 * share):g}%"


def pricing(repriced: bool) -> str:
    """Which points are used."""
    return "Points are as repriced by April 2026." if repriced else "Points are as first printed."


def number_columns(*names: str) -> list[Column]:
    """A column of plain numbers under each name."""
    return [Column(name, "number") for name in names]
