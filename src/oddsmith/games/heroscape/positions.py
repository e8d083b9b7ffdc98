"""Where two sides stand, and which of their powers can act on each other from there."""

from collections.abc import Iterator
from dataclasses import replace
from typing import get_args

from oddsmith.games.heroscape.cards.card import Card, plain
from oddsmith.games.heroscape.cards.mechanics import Blinds, Bonus, Effect, Place, Unmodelled
from oddsmith.games.heroscape.sides import UNMODELLED, Side

PLACES = frozenset(get_args(Place))


def meets(effect: Effect, occasion: frozenset[str]) -> bool:
    """Whether an occasion, which names the attack being made, meets an effect's conditions."""
    needed = (effect.power if word == "this attack" else word for word in effect.when)
    return all(word in occasion or word in PLACES for word in needed)


def effects_at(side: Side, foe: Side, distance: int, held: bool = False) -> list[Effect]:
    """The effects of a side that can act on this foe from where the two stand."""
    place = {"adjacent" if distance == 1 else "at range"}
    lead = side.height - foe.height
    place.add("higher" if lead > 0 else "lower" if lead else "level")
    if distance > side.stack.card.range:
        place.add("out of range")
    if side.stack.figures > 1:
        place.add("stacked")
    if not held:
        place.add("unheld")
    return [
        effect
        for effect in effects_against(side, foe)
        if PLACES.intersection(effect.when) <= place
        and effect.beyond < distance <= (effect.range or distance)
    ]


def unblinded(effects: list[Effect], theirs: list[Effect]) -> list[Effect]:
    """A side's own effects that the foe does not blind, and the auras on it."""
    blinded = {plain(name) for e in theirs if isinstance(e, Blinds) for name in e.powers}
    return [e for e in effects if e.helps is not None or plain(e.power) not in blinded]


def _as_played(side: Side) -> Card:
    """A side's card less the powers that are left out, which the foe's powers then cannot test."""
    card, left_out = side.stack.card, {plain(name) for name in side.without}
    if not left_out:
        return card
    kept = [power for power in card.powers if plain(power.name) not in left_out]
    return card if len(kept) == len(card.powers) else replace(card, powers=kept)


def effects_against(side: Side, foe: Side) -> Iterator[Effect]:
    """A side's own effects and the auras on it, less those that this foe is proof against."""
    card, left_out = side.stack.card, {plain(name) for name in side.without}
    target = _as_played(foe)
    for place, owner in enumerate([card, *side.allies]):
        for power in owner.powers:
            if left_out and plain(power.name) in left_out:
                continue
            for effect in power.effects:
                if (
                    not (isinstance(effect, Unmodelled) and UNMODELLED in left_out)
                    and (effect.helps is not None) == (place > 0)  # Allies lend only auras.
                    and card.has(effect.helps or ())
                    and target.has(effect.against)
                    and all(friend.has(effect.army) for friend in [card, *side.allies])
                ):
                    yield effect


def ranges(side: Side, foe: Side) -> list[int]:
    """The range of each attack and power of a side that reaches past an adjacent figure."""
    further = sum(e.reach for e in effects_at(side, foe, 2) if isinstance(e, Bonus))
    normal = side.stack.card.range + further
    reaches = [normal, *(effect.range or 1 for effect in effects_against(side, foe))]
    return [reach for reach in reaches if reach > 1]


def shooting_distance(first: Side, second: Side) -> int:
    """The furthest distance at which every ranged attack and power of both sides reaches."""
    return min(ranges(first, second) + ranges(second, first), default=2)


def usual_distance(first: Side, second: Side) -> int:
    """At range if both cards have a range above 1, and otherwise adjacent."""
    both_ranged = min(first.stack.card.range, second.stack.card.range) > 1
    return shooting_distance(first, second) if both_ranged else 1
