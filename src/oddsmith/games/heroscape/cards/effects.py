"""Questions about an effect that cut across the mechanics."""

from oddsmith.games.heroscape.cards.mechanics import Dice, Effect, Roll, Save, Skulls


def counted_per(effect: Effect) -> str:
    """What an effect counts to give its dice, such as "wound"; or nothing."""
    return (effect.per or "") if isinstance(effect, Dice) else ""


def needs_marker(effect: Effect) -> bool:
    """Whether an effect changes a roll only once a marker is placed, as a duel goes on."""
    if isinstance(effect, Dice):
        return bool(effect.marker) or counted_per(effect).endswith("marker")
    return isinstance(effect, Skulls) and bool(effect.foe_marker)


def revives(effect: Effect) -> bool:
    """Whether an effect can bring a destroyed figure back."""
    if isinstance(effect, Roll):
        return any(row.revive for row in effect.rows)
    return isinstance(effect, Save) and effect.revives


def gives_life_back(effect: Effect) -> bool:
    """Whether an effect can heal or revive a figure."""
    return revives(effect) or (isinstance(effect, Roll) and any(row.heal for row in effect.rows))
