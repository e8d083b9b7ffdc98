"""Foundry's min and max change what a die is worth, while later modifiers still see its face."""

from collections.abc import Sequence
from typing import Any

from oddsmith.budget import tick
from oddsmith.core import Dist, as_dist
from oddsmith.languages.notation.modifiers import Modifier
from oddsmith.languages.notation.rolling import passing, resolved


def worth(die: Dist[int], modifiers: Sequence[Modifier]) -> Dist[Any]:
    """What one die adds to the total, with any dice that it brings."""
    return _landed(die, die, [resolved(modifier, die) for modifier in modifiers])


def _landed(faces: Dist[int], die: Dist[int], modifiers: Sequence[Modifier]) -> Dist[Any]:
    if not modifiers:
        return faces
    return faces.map(lambda face: _worth(face, face, die, modifiers))


def _worth(face: int, value: int, die: Dist[int], modifiers: Sequence[Modifier]) -> Dist[Any]:
    """What a die that landed on `face`, and counts as `value` so far, adds after the modifiers."""
    tick()
    if not modifiers:
        return as_dist(value)
    modifier, *rest = modifiers
    if modifier.action in ("raise", "lower"):
        limit = modifier.tests[0].value
        past = face < limit if modifier.action == "raise" else face > limit
        return _worth(face, limit if past else value, die, rest)
    again = passing(modifier)
    if not again(face):
        return _worth(face, value, die, rest)
    if modifier.action in ("fail", "subtract"):
        return _worth(face, -1 if modifier.action == "fail" else -face, die, rest)
    new = _landed(die if modifier.once else die.reroll(again, times=None), die, rest)
    if modifier.action == "reroll":
        return new
    if not modifier.once:
        run = die.map(lambda x: int(again(x))).explode(1)
        new += run @ _landed(die.given(again), die, rest)
    return _worth(face, value, die, rest) + new
