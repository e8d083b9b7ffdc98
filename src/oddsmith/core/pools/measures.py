"""What can be read from a roll, each as a rule for the walk, and several of them read at once."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache, reduce
from itertools import accumulate, repeat
from operator import call, or_
from typing import Any, TypeAlias

from oddsmith.budget import metered, require, tick
from oddsmith.core.dist.dist import Dist
from oddsmith.core.dist.outcomes import (
    Faces,
    as_rule,
    exact,
    hashable,
    matching,
    plus,
    times,
    whole,
)
from oddsmith.core.dist.weights import Weights, relabelled
from oddsmith.core.pools.derived import Pick, ranks_at, ready_for
from oddsmith.core.pools.handfuls import Handful, Move, Unplaced, Untouched
from oddsmith.core.pools.packing import Packing, Shifted
from oddsmith.core.pools.walk import Moves, Step, fold, on_ranks, walk
from oddsmith.errors import Misuse

Key: TypeAlias = Callable[[Any], Any] | None
Labels: TypeAlias = dict[Any, Any]  # A score or key for each face, in the order of the walk.


@dataclass(frozen=True)
class Measure:
    """A first state, a step for each face, and what the last state says."""

    start: Hashable
    step: Step
    finish: Callable[[Any], Hashable] = lambda state: state
    adds: Sequence[int] = ()  # Each face's score, if this is just a sum of whole scores.

    def of(self, handful: Handful) -> Weights:
        """The ways for each value of this measure."""
        return relabelled(fold(handful, self.step, self.start), self.finish)


@metered
def labelled(faces: Iterable[Any], key: Key) -> Labels:
    """Each face with its score or key, which is the face itself if there is no rule."""
    if key is None:
        return {face: exact(face) for face in faces}
    rule, labels = as_rule(key), {}
    for face in faces:
        label = labels[face] = hashable(exact(rule(face)))
        if isinstance(label, Dist):
            raise Misuse("A score here is one value, not a roll. To roll on, use .map(rule).")
        tick()
    return labels


def marked(faces: Iterable[Any], wanted: Faces) -> Labels:
    """Each face with 1 if it is wanted, and else 0."""
    matches = matching(wanted)
    return labelled(faces, lambda face: 1 if matches(face) else 0)


def by_key(handful: Handful, key: Key, measure: Callable[[Labels], Measure]) -> Weights:
    """A measure of the faces' keys. Where no ranks were chosen, faces with one key are one face."""
    labels = labelled(handful.faces, key)
    if isinstance(handful, Untouched):
        handful = handful.relabel(labels.__getitem__)
        labels = {label: label for label in handful.faces}
    return measure(labels).of(handful)


def total(scores: Labels) -> Measure:
    """The sum of the scores."""
    if whole(scores.values()):
        return Measure(
            0, lambda so_far, face, count: so_far + scores[face] * count, adds=[*scores.values()]
        )
    try:
        zero = times(reduce(plus, scores.values()), 0)
    except TypeError as error:
        if isinstance(error, Misuse):
            raise
        raise Misuse(
            f"These faces cannot be added up ({error}). Give each a number, as in "
            ".sum(lambda face: ...)."
        ) from None

    def step(so_far: Any, face: Any, count: int) -> Any:
        return exact(plus(so_far, times(scores[face], count))) if count else so_far

    return Measure(exact(zero), step)


def only(scores: Labels) -> Measure:
    """The score of a handful's one die, which need not be a number."""
    return Measure(None, lambda shown, face, count: scores[face] if count else shown)


def largest_set(keys: Labels) -> Measure:
    """How many share the commonest key."""
    return _of_sets(keys, 0, max)


def sets(keys: Labels) -> Measure:
    """The sizes of the sets that share a key, from the largest."""
    return _of_sets(keys, (), lambda sizes, size: tuple(sorted((*sizes, size), reverse=True)))


def _of_sets(keys: Labels, start: Hashable, note: Callable[[Any, int], Hashable]) -> Measure:
    """A set is held open until the last face with its key, and only then is its size noted."""
    last = {key: face for face, key in keys.items()}
    if len(last) == len(keys):
        return Measure(start, lambda noted, _, count: note(noted, count) if count else noted)

    def step(state: tuple[Any, frozenset[tuple[Any, int]]], face: Any, count: int) -> Hashable:
        noted, held, key = state[0], dict(state[1]), keys[face]
        size = held.pop(key, 0) + count
        if size and last[key] is face:
            noted = note(noted, size)
        elif size:
            held[key] = size
        return noted, frozenset(held.items())

    return Measure((start, frozenset()), step, lambda state: state[0])


def longest_run(keys: Labels) -> Measure:
    """The longest run of consecutive keys. A face whose key is a tuple stands for all of them."""
    numbers = {face: key if isinstance(key, tuple) else (key,) for face, key in keys.items()}
    every = {number for several in numbers.values() for number in several}
    if not whole(every):
        raise Misuse(
            "A run needs faces that are whole numbers. Give each face its number, as in "
            ".longest_run(key=lambda card: card[0])."
        )
    # Each number is a bit, and a gap between two numbers is one bit that is never set.
    bits, bit = {}, 1
    for number in sorted(every):
        bit = bits[number] = bit << (1 if number - 1 in every else 2)
    marks = {face: sum({bits[number] for number in numbers[face]}) for face in keys}
    later = list(accumulate(reversed(marks.values()), or_, initial=0))[-2::-1]
    growing = {face: b | b << 1 | b >> 1 for face, b in zip(keys, later, strict=True)}

    def step(state: tuple[int, int], face: Any, count: int) -> tuple[int, int]:
        best, present = state
        unread = present = present | marks[face] if count else present
        while unread:
            run = unread & ~(unread + (unread & -unread))  # The lowest run of set bits.
            unread, best = unread ^ run, max(best, run.bit_count())
            if not run & growing[face]:  # No later face can lengthen it, so it is forgotten.
                present ^= run
        return best, present

    return Measure((0, 0), step, lambda state: state[0])


@metered
def together(handful: Handful, measures: Sequence[Measure], picks: Sequence[Pick]) -> Weights:
    """The ways for each tuple of values, when each measure reads its own ranks of one roll."""
    for pick in picks:
        handful = ready_for(handful, pick)
    sums = [i for i, m in enumerate(measures) if picks[i] is range and _packs(m.adds)]
    if not sums:
        return _walk_together(handful, measures, picks)
    # The widest sum rides in the weights, packed into one integer, so it multiplies no states.
    place = max(sums, key=lambda i: max(measures[i].adds))
    scores = measures[place].adds
    packing = Packing(handful.total, handful.most * max(scores) + 1, handful.most)

    def moves(index: int, unplaced: Unplaced) -> list[Move]:
        point = scores[index] * packing.bits
        found = handful.moves(index, unplaced)
        return [(count, after, Shifted(ways, count * point)) for count, after, ways in found]  # type: ignore[misc]

    others = [*measures[:place], *measures[place + 1 :]], [*picks[:place], *picks[place + 1 :]]
    weights: Weights = {}
    for values, packed in _walk_together(handful, *others, moves).items():
        before, after, totals = values[:place], values[place:], enumerate(packing.unpack(packed))
        weights |= {(*before, total, *after): ways for total, ways in totals if ways}
        require("outcomes", len(weights))
    return weights


def _packs(scores: Sequence[int]) -> bool:
    """Whether sums of these scores are few enough to have a slot each."""
    return bool(scores) and min(scores) >= 0 and max(scores) <= 4 * len(scores)


def _walk_together(
    handful: Handful, measures: Sequence[Measure], picks: Sequence[Pick], moves: Moves | None = None
) -> Weights:
    steps = [
        cache(m.step) if pick is range else cache(on_ranks(m.step))
        for m, pick in zip(measures, picks, strict=True)
    ]

    def first(unplaced: Unplaced) -> Hashable:
        return tuple(
            [
                m.start if pick is range else (ranks_at(handful, unplaced, pick), m.start)
                for m, pick in zip(measures, picks, strict=True)
            ]
        )

    def step(states: tuple[Any, ...], face: Any, count: int) -> Hashable:
        return tuple(map(call, steps, states, repeat(face), repeat(count)))

    def finish(states: tuple[Any, ...]) -> Hashable:
        parts = zip(measures, picks, states, strict=True)
        return tuple([m.finish(state if pick is range else state[1]) for m, pick, state in parts])

    starts = [(unplaced, first(unplaced), ways) for unplaced, ways in handful.starts.items()]
    if moves is None and len(starts) == 1:
        return relabelled(fold(handful, step, starts[0][1]), finish)
    return relabelled(walk(handful.faces, starts, moves or handful.moves, step), finish)
