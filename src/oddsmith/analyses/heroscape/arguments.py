"""The arguments that the Heroscape analyses share, and what they mean in the game's terms."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Annotated, Literal, TypeAlias

from oddsmith.analyses.catalog import FileText, Range, Suggest
from oddsmith.analyses.parameters import Parameter
from oddsmith.errors import BadArgument, OddsError
from oddsmith.games.heroscape import Card, Power, Roster, Side, Stack
from oddsmith.games.heroscape.cards.card import find, plain
from oddsmith.games.heroscape.cards.effects import counted_per, needs_marker
from oddsmith.games.heroscape.cards.mechanics import (
    Attacks,
    Bonus,
    Counter,
    Dice,
    Effect,
    Hide,
    Roll,
    Save,
    Shields,
    Skulls,
)
from oddsmith.games.heroscape.cards.official import official_cards, official_powers
from oddsmith.games.heroscape.cards.roster import Era
from oddsmith.games.heroscape.fighters import Fighter
from oddsmith.games.heroscape.positions import shooting_distance, usual_distance
from oddsmith.games.heroscape.sides import UNMODELLED
from oddsmith.games.heroscape.targets import USUAL_RANGE, bare

_NEEDS = {
    "adjacent": "an adjacent foe",
    "at range": "a foe that is not adjacent",
    "normal": "a normal attack",
    "special": "a special attack",
    "charging": "a figure that has just moved in",
    "standing": "a figure that has not moved",
    "stacked": "several figures",
}


def _card_names() -> list[str]:
    return [card.name for card in official_cards()]


def _ally_names() -> list[str]:
    return [card.name for card in official_cards() if card.auras]


def _dice_powers(own: Iterable[Card] = ()) -> list[Power]:
    """The powers that change a single roll of the dice, and so mean something without a card."""

    def on_dice(effect: Effect) -> bool:
        needs_a_card = counted_per(effect) or getattr(effect, "perfect", "") == "destroys"
        return isinstance(effect, Dice | Skulls | Shields | Counter | Save) and not needs_a_card

    powers = [*official_powers().values(), *(power for card in own for power in card.powers)]
    return [
        power
        for power in {plain(p.name): p for p in powers}.values()
        if all(map(on_dice, power.effects))
    ]


CardName: TypeAlias = Annotated[str, Suggest(_card_names)]
CardNames: TypeAlias = Annotated[list[str] | None, Suggest(_card_names)]
DiceOrCard: TypeAlias = Annotated[str, Suggest(_card_names)]
Allies: TypeAlias = Annotated[list[str] | None, Suggest(_ally_names)]
Powers: TypeAlias = Annotated[
    list[str] | None, Suggest(lambda: [plain(p.name).replace(" ", "-") for p in _dice_powers()])
]
CardFile: TypeAlias = Annotated[str | None, FileText()]
Position: TypeAlias = Literal["adjacent", "range"]


def powers_named(names: Iterable[str] | None, own: Sequence[Card] = ()) -> list[Power]:
    """The dice powers that names such as "one-shield" mean, as the user's own cards have them."""
    hint = "Try stealth-dodge, one-shield, shields-of-valor, tough or gift-of-the-empress."
    what = "power of a single roll"
    found = [find(name, _dice_powers(own), what, hint) for name in names or ()]
    return list({power.name: power for power in found}.values())


def defends(power: Power) -> bool:
    """Whether a power belongs with the defense dice rather than the attack dice."""
    return any(map(_defensive, power.effects))


def _defensive(effect: Effect) -> bool:
    return isinstance(effect, Shields | Counter | Save) or bool(getattr(effect, "defense", 0))


def bears_on(attacking: bool, effect: Effect) -> bool:
    """Whether an effect is part of a single attack, for the side that has it."""
    if needs_marker(effect):
        return False
    if getattr(effect, "foe_attack", 0):
        return not attacking or bool(getattr(effect, "foe_defense", 0))
    if isinstance(effect, Roll):
        return attacking and effect.timing == "wound"
    if type(effect) in (Attacks, Bonus):
        return attacking and bool(getattr(effect, "reach", 0))
    on_defense = _defensive(effect) or isinstance(effect, Hide)
    if attacking:
        return bool(getattr(effect, "attack", 0)) or not on_defense
    return on_defense


def check_in_play(powers: list[Power], attacker: Fighter, defender: Fighter) -> None:
    """Refuse a power that was asked for by name and that would do nothing."""
    for power in powers:
        owner = defender if defends(power) else attacker
        if power.name not in {effect.power for effect in owner.in_play()} | owner.side.without:
            effect = power.effects[0]
            needs = [_NEEDS.get(word, word) for word in effect.when]
            needs += [f"a foe that is {trait}" for trait in effect.against]
            needs += [f"a {trait} army" for trait in effect.army]
            if effect.range:
                needs.append(f"a foe within {effect.range} spaces")
            raise BadArgument(
                "power", f"{power.name} does not act here. It needs: {', '.join(needs)}."
            )


def dice_or_card(
    roster: Roster,
    parameter: str,
    typed: str,
    role: Literal["attack", "defense"],
    powers: Sequence[Power],
) -> Stack:
    """Bare dice or a named card, with those of some more powers that suit its role."""
    given = [power for power in powers if defends(power) == (role == "defense")]
    if re.fullmatch(r"[-+\d.,_ ]+", typed):
        dice = Parameter(parameter, "integer", range=Range(0)).read(typed)
        name = f"{dice:,} {role} {'die' if dice == 1 else 'dice'}"
        return Stack(bare(name, powers=given, **{role: dice}))
    card, copies = roster.stack(typed)
    more = [p for p in bare("", powers=given).powers if plain(p.name) not in card.traits]
    return Stack(replace(card, powers=[*card.powers, *more]) if more else card, copies)


def make_side(
    roster: Roster,
    stack: Stack,
    *,
    height: int = 0,
    allies: Iterable[str] | None = None,
    wounds: int = 0,
    closing: bool = False,
    without: Iterable[str] = (),
) -> Side:
    """One side, with its allies looked up and checked."""
    card = stack.card
    friends = tuple({ally.name: ally for ally in map(roster.ally, allies or ())}.values())
    for ally in friends:
        if ally.name == card.name:
            raise OddsError(f"{card.name} cannot be its own ally: an aura helps only others.")
        if not any(card.has(aura.helps or ()) for aura in ally.auras):
            raise OddsError(f"{ally.name}'s {ally.auras[0].power} does not help {card.name}.")
    return Side(stack, height, friends, wounds, closing, frozenset(without))


def heights(higher: str, extreme: bool, sides: tuple[str, str]) -> dict[str, int]:
    """The dice that height gives each of two sides."""
    if extreme and higher == "level":
        raise BadArgument("height", "Extreme height needs a higher side. Say which with `height`.")
    dice = 2 if extreme else 1
    return {side: dice if side == higher else 0 for side in sides}


def cards_named(roster: Roster, names: Iterable[str] | None, era: Era | None) -> list[Card]:
    """Each named card once, or with no names, the cards of an era."""
    return list(dict.fromkeys(map(roster.card, names or ()))) or roster.of_era(era)


def left_out(names: Iterable[str] | None, cards: Iterable[Card]) -> list[str]:
    """The full names of the powers that the user asks to leave out."""
    powers = list({power.name: power for card in cards for power in card.powers}.values())
    hint = f"They have: {'; '.join(power.name for power in powers[:12]) or 'none'}."
    return [
        UNMODELLED
        if plain(name) in (UNMODELLED, "unmodeled")
        else find(name, powers, "power on these cards", hint).name
        for name in names or ()
    ]


def distance_between(
    first: Side, second: Side, position: Position | None, distance: int | None
) -> int:
    """The spaces between two sides: as given, or as their ranges or a given power suggest."""
    if distance is not None:
        if position and (position == "adjacent") != (distance == 1):
            raise BadArgument(
                "distance", f"A distance of {distance} is not {position!r}. Give only one of them."
            )
        return distance
    if position is None:
        spaces = usual_distance(first, second)
        if not (first.stack.card.is_bare or second.stack.card.is_bare):
            return spaces
        # Bare dice stand wherever the powers given to them act.
        needs = {
            word
            for card in (first.stack.card, second.stack.card)
            for power in card.powers
            for effect in power.effects
            for word in effect.when
            if card.is_bare
        }
        both_bare = first.stack.card.is_bare and second.stack.card.is_bare
        ranged = "at range" in needs or not ("adjacent" in needs or both_bare or spaces == 1)
        position = "range" if ranged else "adjacent"
    if position == "adjacent":
        return 1
    spaces = shooting_distance(first, second)
    return min(spaces, USUAL_RANGE) if first.stack.card.is_bare else spaces
