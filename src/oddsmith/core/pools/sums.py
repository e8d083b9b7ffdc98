"""The sum of a handful, or of some of its ranks."""

import math
import operator
from collections.abc import Iterator, Sequence
from functools import cache, reduce
from itertools import accumulate, repeat
from typing import Any, TypeGuard

from flint import fmpz_poly

from oddsmith.budget import metered, require, tick
from oddsmith.core.dist.outcomes import RATIONAL, numerators, times, whole
from oddsmith.core.dist.weights import (
    Weights,
    add,
    binomial_terms,
    coefficients,
    foresee,
    hypergeometric_terms,
    lattice,
    power,
    scaled_down,
    spread,
)
from oddsmith.core.pools import measures
from oddsmith.core.pools.derived import Combined, KeptRanks, NumberLater, Pick, uncancelled
from oddsmith.core.pools.handfuls import DrawnCards, Handful, RolledDice, Unplaced, Untouched
from oddsmith.core.pools.kept_sums import first_ranks, middle_ranks
from oddsmith.core.pools.matched_sums import matched_totals
from oddsmith.core.pools.packing import Packing
from oddsmith.core.pools.walk import Moves, packs_with_ranks


@metered
def total(handful: Handful, scores: Sequence[Any]) -> Weights:
    """The ways to reach each total, given a score for each face."""
    if not handful.most:
        return {times(scores[0], 0) if scores and isinstance(scores[0], tuple) else 0: 1}
    if handful.size == 1 and (kept := _kept_dice(handful)):
        return _one_rank(kept[0], kept[1][0], scores)
    if isinstance(handful, KeptRanks) and _is_rolled_number(dice := handful.whole):
        return _number_by_number(dice, handful.pick, scores)
    if not whole(scores) and RATIONAL.issuperset(map(type, scores)):
        tops, scale = numerators(scores)
        return scaled_down(total(handful, tops), scale)
    scored = dict(zip(handful.faces, scores, strict=True))
    if isinstance(handful, Combined) and handful.merge is operator.add and whole(scores):
        parts = map(_on_own_faces, (handful.first, handful.second))
        return add(*[total(part, [scored[face] for face in part.faces]) for part in parts])
    if isinstance(handful, Untouched):
        handful = handful.relabel(scored.__getitem__)
        scores, scored = handful.faces, {score: score for score in handful.faces}
    # A few dice kept from combined pools have so few totals that the fold below is the quicker.
    folds = isinstance(handful, KeptRanks) and handful.most <= 3 and packs_with_ranks(handful)
    if whole(scores) and not folds:
        # A varying number of dice has no common floor to take from each, so 0 joins the scores.
        low, high, stride = lattice([*scores, 0] if handful.size is None else scores)
        if (high - low) // stride <= 16 * len(scores):
            steps = [(score - low) // stride for score in scores]
            foresee(handful.most * max(steps) + 1, handful.total.bit_length())
            if handful.size is None:
                return spread(
                    _step_totals(handful, steps, -low // stride), low * handful.most, stride
                )
            return _of_fixed_size(handful, steps, low, stride)
    return (measures.only if handful.size == 1 else measures.total)(scored).of(handful)


def _on_own_faces(part: Handful) -> Handful:
    """One of two joined handfuls, without the faces that only the other has."""
    if isinstance(part, KeptRanks) and isinstance(part.whole, Untouched):
        return KeptRanks(part.whole.relabel(lambda face: face), part.pick)
    return part.dice if isinstance(part, NumberLater) else part


def _is_rolled_number(handful: Handful) -> TypeGuard[RolledDice]:
    return isinstance(handful, RolledDice) and handful.size is None and len(handful.kinds) == 1


def _number_by_number(dice: RolledDice, pick: Pick, scores: Sequence[Any]) -> Weights:
    """Kept ranks of a rolled number of like dice: each number has the shortcuts of a fixed pool."""
    weights: Weights = {}
    for start, ways in dice.starts.items():
        fixed = RolledDice(dice.kinds, {start: 1})
        totals = total(KeptRanks(fixed, pick), scores)
        scale = ways * fixed.total // sum(totals.values())
        for outcome, weight in totals.items():
            weights[outcome] = weights.get(outcome, 0) + weight * scale
        tick()
    return weights


def _kept_dice(handful: Handful) -> tuple[RolledDice, Sequence[int]] | None:
    """The dice and the ranks, if these are some ranks of a fixed number of dice."""
    if isinstance(handful, KeptRanks) and isinstance(dice := handful.whole, RolledDice):
        return (dice, handful.pick(dice.size)) if dice.size else None
    return None


def _of_fixed_size(handful: Handful, steps: list[int], low: int, stride: int) -> Weights:
    """The totals when each face scores `low` and some `steps` of `stride`."""
    kept, faces, base = handful.most, handful.faces, low * handful.most
    if isinstance(handful, DrawnCards) and steps == [1, 0]:
        drawn = hypergeometric_terms(kept, *map(handful.copies.__getitem__, faces))
        return {base + stride * hits: ways for hits, ways in drawn.items()}
    if found := _kept_dice(handful):
        dice, ranks = found
        if isinstance(ranks, range) and ranks.step == 1:
            if ranks.start == 0:
                return spread(first_ranks(dice, kept, faces, steps), base, stride)
            # The walk merges dice that nest into one kind, which pays once many are kept.
            if ranks.stop == dice.most and (kept < 7 or len(dice.nests) == len(dice.kinds)):
                # The lowest dice are the highest once the faces are turned upside down.
                top = max(steps)
                ways = first_ranks(dice, kept, faces[::-1], [top - step for step in steps[::-1]])
                return spread(ways, base + top * stride * kept, -stride)
            if len(dice.kinds) == 1:
                return spread(middle_ranks(dice, ranks.start, kept, steps), base, stride)
    return spread(_step_totals(handful, steps, 0), base, stride)


def _step_totals(handful: Handful, steps: Sequence[int], absent: int) -> list[int] | fmpz_poly:
    """The ways for each sum of steps, where each die short of the most counts `absent` steps."""
    if isinstance(handful, RolledDice):
        return _of_whole_dice(
            handful.relabel(dict(zip(handful.faces, steps, strict=True)).get), absent
        )
    if isinstance(handful, Combined) and handful.merge in (uncancelled, min) and not absent:
        found = matched_totals(handful, steps)
        if found is not None:
            return found
    packing = Packing(handful.total, handful.most * max(*steps, absent) + 1, handful.most + 1)
    packing.foresee(4 * len(steps) * (handful.most + 1))
    first = packing.one << handful.most * absent * packing.bits
    starts = {start: first * ways for start, ways in handful.starts.items()}
    return packed_totals(starts, handful.moves, [step - absent for step in steps], packing)


@metered
def packed_totals(
    layers: dict[Unplaced, Any], moves: Moves, steps: Sequence[int], packing: Packing
) -> list[int]:
    """The walk for a sum of `steps`, with each layer's totals packed into one integer."""
    for index, step in enumerate(steps):
        following: dict[Unplaced, Any] = {}
        shift, get = step * packing.bits, following.get
        for unplaced, totals in layers.items():
            for count, after, ways in moves(index, unplaced):
                moved = totals << count * shift if shift >= 0 else totals >> count * -shift
                following[after] = get(after, 0) + moved * ways
            tick()
        layers = following
    return packing.unpack(sum(layers.values()))


def _of_whole_dice(dice: RolledDice, absent: int) -> fmpz_poly:
    """With every die kept, the order does not matter, and each kind's sum is one power."""
    singles = [fmpz_poly(coefficients(kind.weights, 0, dice.faces[0])) for kind in dice.kinds]
    several, found = cache(lambda kind, count: power(singles[kind], count)), fmpz_poly()
    for start, ways in dice.starts.items():
        sums = math.prod(map(several, range(len(start)), start), start=fmpz_poly([ways]))
        found += sums.left_shift((dice.most - sum(start)) * absent)
        tick()
    return found


def _one_rank(dice: RolledDice, rank: int, scores: Sequence[Any]) -> Weights:
    """Rank r shows a face or a later one exactly when at most r dice show earlier faces."""
    faces = dice.faces
    if 2 * rank >= dice.most:
        rank, faces, scores = dice.most - 1 - rank, faces[::-1], scores[::-1]
    require("seconds", len(faces) * (rank + 1) * dice.total.bit_length() * 1e-10)
    weights: Weights = {}
    no_earlier = dice.total
    for value, later in zip(scores, _few_so_far(dice, faces, rank), strict=True):
        if no_earlier > later:
            weights[value] = weights.get(value, 0) + no_earlier - later
        no_earlier = later
        tick()
    return weights


def _few_so_far(dice: RolledDice, faces: Sequence[Any], most: int) -> Iterator[int]:
    """After each face, the ways for at most `most` dice to have shown it or an earlier one."""
    counts, totals = [n for _, n in dice.groups], [die.total for die in dice.kinds]
    shown = [accumulate(map(die.weights.get, faces, repeat(0))) for die in dice.kinds]
    for earlier in zip(*shown, strict=True):
        later = map(operator.sub, totals, earlier)
        if not most:
            yield math.prod(map(pow, later, counts))
            continue
        terms = list(map(binomial_terms, counts, earlier, later, repeat(most)))
        if len(terms) == 1:
            yield sum(terms[0])
        else:
            yield int(reduce(lambda a, b: a.mul_low(b, most + 1), map(fmpz_poly, terms))(1))
