"""Every distinct roll of a handful, listed."""

import math
from collections.abc import Callable
from functools import cache, partial
from operator import add
from typing import Any, TypeAlias

from oddsmith.budget import metered, require, tick
from oddsmith.core.dist.weights import Weights
from oddsmith.core.pools.derived import DONE, KeptRanks, upside_down
from oddsmith.core.pools.handfuls import Handful, Move, RolledDice, Unplaced

Roll: TypeAlias = tuple[Any, ...]
Columns: TypeAlias = dict[Unplaced, list[int]]  # For what is unplaced, the ways of each roll.
Group: TypeAlias = tuple[list[Roll], Columns]
_LISTING = "Listing every roll"


@metered
def every_roll(handful: Handful) -> Weights:
    """The ways for each distinct tuple of faces.

    Rolls that are begun go in groups, by all that may be unplaced after them, so that each is
    built once. Finished rolls are never visited again.
    """
    kept = handful if isinstance(handful, KeptRanks) else KeptRanks(handful, range)
    _refuse_too_many(kept)
    turned = upside_down(kept)
    kept = turned or kept
    groups: list[Group] = [([()], {start: [ways] for start, ways in kept.starts.items()})]
    finished: Weights = {}
    for index, face in enumerate(kept.faces):
        following: dict[frozenset[Unplaced], Group] = {}
        moves, listed = cache(partial(kept.moves, index)), 0
        for begun, weights in groups:
            for count, moved in _by_count(weights, moves).items():
                if not (more := (face,) * count):
                    rolls = begun
                elif turned:
                    rolls = [more + roll for roll in begun]
                else:
                    rolls = [roll + more for roll in begun]
                if DONE in moved and len(moved) == 1:
                    finished.update(zip(rolls, moved[DONE], strict=True))
                else:
                    _join(following, rolls, moved)
                    listed += len(rolls)
                if len(finished) + listed > 10_000:
                    require("outcomes", len(finished) + listed, _LISTING)
            tick()
        groups = list(following.values())
    for begun, weights in groups:
        finished.update(zip(begun, map(sum, zip(*weights.values(), strict=True)), strict=True))
    return finished


def _by_count(weights: Columns, moves: Callable[[Unplaced], list[Move]]) -> dict[int, Columns]:
    """A group's weights after each count of one face."""
    found: dict[int, Columns] = {}
    for unplaced, column in weights.items():
        for count, after, ways in moves(unplaced):
            moved = found.setdefault(count, {})
            scaled = column if ways == 1 else [weight * ways for weight in column]
            moved[after] = list(map(add, moved[after], scaled)) if after in moved else scaled
    return found


def _join(groups: dict[frozenset[Unplaced], Group], rolls: list[Roll], weights: Columns) -> None:
    if (group := groups.get(key := frozenset(weights))) is None:
        groups[key] = rolls[:], {unplaced: column[:] for unplaced, column in weights.items()}
        return
    group[0].extend(rolls)
    for unplaced, column in weights.items():
        group[1][unplaced] += column


def _refuse_too_many(kept: KeptRanks) -> None:
    if isinstance(dice := kept.whole, RolledDice) and dice.kinds:
        # Even the die with the fewest faces makes this many different rolls.
        fewest = min(len(kind.weights) for kind in dice.kinds)
        ranks = len(set(kept.pick(dice.most))) if kept.most < 1000 else kept.most
        count = math.comb(fewest + ranks - 1, min(ranks, fewest - 1, 64))
        require("outcomes", count, _LISTING)
        require("megabytes", count * (ranks + 20) // 2**17, _LISTING)
