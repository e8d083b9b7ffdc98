"""A handful of dice or cards, told one face at a time.

No roll is ever listed. An algorithm walks the faces from the highest down, and at each asks the
handful how many of its dice (or cards) can show that face, and in how many ways.
"""

import math
from abc import abstractmethod
from collections.abc import Callable, Hashable, Iterable, Iterator
from fractions import Fraction
from functools import cached_property
from itertools import accumulate
from typing import Any, NamedTuple, Self, TypeAlias

from oddsmith.budget import require
from oddsmith.core.dist.outcomes import exact
from oddsmith.core.dist.weights import Weights, binomial_terms, foresee, relabelled
from oddsmith.order import ascending

Unplaced: TypeAlias = Any  # A handful's own note of the dice that have not yet shown a face.
Move: TypeAlias = tuple[Any, Unplaced, int]  # How many show a face, what is unplaced, and the ways.


class Handful:
    """Dice or cards that can be placed on their faces, from the highest face down."""

    faces: list[Any]  # From the highest.
    starts: dict[Unplaced, int]  # What there is to place at first, and in how many ways.
    size: int | None  # The number of dice, or None if that varies.
    most: int  # The number of dice is never above this.

    @abstractmethod
    def moves(self, index: int, unplaced: Unplaced) -> list[Move]:
        """Everything that can happen on the face at `index`."""

    def moves_under(self, index: int, unplaced: Unplaced, limit: int) -> list[Move]:
        """The moves in which fewer than `limit` show the face."""
        return [move for move in self.moves(index, unplaced) if move[0] < limit]

    @abstractmethod
    def ways(self, index: int, unplaced: Unplaced) -> int:
        """The ways to place the rest on the faces from `index` on."""

    @abstractmethod
    def over(self, faces: list[Any]) -> "Handful":
        """The same handful, told over a longer list of faces."""

    def sizes(self) -> Iterable[int]:
        """Every number of dice that there may be."""
        known = set(map(self.size_at, self.starts)) if self.size is None else {self.size}
        return range(self.most + 1) if None in known else known  # type: ignore[return-value]

    def size_at(self, start: Unplaced) -> int | None:
        """The number of dice, if it follows from the start."""
        return self.size

    @cached_property
    def total(self) -> int:
        """The ways for the whole handful to land."""
        return sum([ways * self.ways(0, start) for start, ways in self.starts.items()])


class Untouched(Handful):
    """Dice as they were rolled, or cards as they were drawn, so that faces can be renamed."""

    @abstractmethod
    def relabel(self, label: Callable[[Any], Hashable]) -> Self:
        """The same handful with its faces renamed."""

    def over(self, faces: list[Any]) -> Self:
        """The same handful, told over a longer list of faces."""
        same = self.relabel(exact if float in map(type, self.faces) else lambda face: face)
        same.faces = faces
        return same


class DieKind(NamedTuple):
    """The weight of each face of a die, and their sum."""

    weights: Weights
    total: int

    @classmethod
    def of(cls, weights: Weights) -> "DieKind":
        """The kind of die that has these weights."""
        return cls(weights, sum(weights.values()))


class RolledDice(Untouched):
    """Dice of several kinds. Each start is a number of dice of each kind."""

    def __init__(self, kinds: list[DieKind], starts: dict[tuple[int, ...], int]) -> None:
        self.kinds, self.starts = kinds, starts if len(starts) > 1 else dict.fromkeys(starts, 1)
        self.most = max(map(sum, starts))
        self.size = self.most if len(starts) == 1 else None
        self.faces = ascending({face: 0 for kind in kinds for face in kind.weights})[::-1]

    @classmethod
    def of(cls, die: DieKind, counts: Weights) -> "RolledDice":
        """Like dice, given the weight of each number of them."""
        most, fewest = max(counts), min(counts)
        foresee(len(counts), (most - fewest) * math.log2(die.total))
        if not most:
            return cls([], {(): 1})
        return cls([die], {(n,): ways * die.total ** (most - n) for n, ways in counts.items()})

    @classmethod
    def joined(cls, parts: Iterable["RolledDice"]) -> "RolledDice":
        """All the dice of several handfuls, with like dice counted as one kind."""
        places: dict[Hashable, int] = {}
        kinds: list[DieKind] = []
        starts: dict[tuple[int, ...], int] = {(): 1}
        for part in parts:
            own = []
            for kind in part.kinds:
                own.append(places.setdefault(frozenset(kind.weights.items()), len(kinds)))
                kinds += [kind] * (len(places) - len(kinds))
            before, starts = starts, {}
            for start, ways in before.items():
                for added, more in part.starts.items():
                    counts = [*start] + [0] * (len(kinds) - len(start))
                    for place, count in zip(own, added, strict=True):
                        counts[place] += count
                    starts[tuple(counts)] = starts.get(tuple(counts), 0) + ways * more
        return cls(kinds, starts)

    @cached_property
    def groups(self) -> list[tuple[DieKind, int]]:
        """Each kind with its number of dice, for a handful with only one start."""
        (counts,) = self.starts
        return list(zip(self.kinds, counts, strict=True))

    @cached_property
    def nests(self) -> list[dict[int, int]]:
        """Kinds that can count as one, from the widest, each with the index of its highest face.

        A d6 is the lower end of a d8, so it joins the d8s that are still unplaced at 6.
        """
        nests: list[tuple[list[int], dict[int, int]]] = []
        for kind, die in sorted(enumerate(self.kinds), key=lambda pair: -len(pair[1].weights)):
            weights = [die.weights.get(face, 0) for face in self.faces]
            top = weights.index(next(filter(None, weights)))
            nest = next((nest for wider, nest in nests if wider[top:] == weights[top:]), None)
            if nest is None:
                nests.append((weights, nest := {}))
            nest[kind] = top
        return [nest for _, nest in nests]

    def relabel(self, label: Callable[[Any], Hashable]) -> Self:
        """The same dice with their faces renamed."""
        kinds = [DieKind(relabelled(kind.weights, label), kind.total) for kind in self.kinds]
        return type(self)(kinds, self.starts)

    def size_at(self, start: tuple[int, ...]) -> int:
        """The number of dice."""
        return sum(start)

    @cached_property
    def total(self) -> int:
        """The ways for all the dice to land."""
        counts = max(self.starts, key=sum)
        digits = [n * math.log10(k.total) for k, n in zip(self.kinds, counts, strict=True) if n]
        require("digits", sum(digits))
        totals = [kind.total for kind in self.kinds]
        return sum([w * math.prod(map(pow, totals, start)) for start, w in self.starts.items()])

    @cached_property
    def _columns(self) -> list[list[tuple[int, int, int]]]:
        # For each face and kind: the face's weight, the weight below it, and the kind to merge
        # into. Below 7 a d8 is a d6, so from there on the two are counted as one kind.
        columns, below = [], [0] * len(self.kinds)
        twins = [0] * len(self.kinds)
        for face in reversed(self.faces):
            weights = [kind.weights.get(face, 0) for kind in self.kinds]
            columns.append(list(zip(weights, below, twins, strict=True)))
            below = [under + weight for under, weight in zip(below, weights, strict=True)]
            histories = list(zip(twins, weights, strict=True))
            twins = [histories.index(history) for history in histories]
        return columns[::-1]

    @cached_property
    def _weights_from(self) -> list[list[int]]:
        below = [[under for _, under, _ in column] for column in self._columns]
        return [[kind.total for kind in self.kinds], *below]

    def moves(self, index: int, unplaced: tuple[int, ...]) -> list[Move]:
        """The ways for any of the unplaced dice to show the face at `index`."""
        return self.moves_under(index, unplaced, self.most + 1)

    def moves_under(self, index: int, unplaced: tuple[int, ...], limit: int) -> list[Move]:
        """The ways for fewer than `limit` of the unplaced dice to show the face at `index`."""
        column, dice = self._columns[index], sum(unplaced)
        if dice > 1000:
            foresee(min(dice, limit), self.total.bit_length())
        if len(column) == 1 and column[0][0] and column[0][1]:
            terms = binomial_terms(dice, column[0][0], 1, limit - 1)
            return [(count, (dice - count,), ways) for count, ways in enumerate(terms)]
        staying, forced, free = [0] * len(unplaced), 1, []
        for count, (weight, below, twin) in zip(unplaced, column, strict=True):
            if count and not below:
                forced *= weight**count
            elif count:
                staying[twin] += count
                if weight:
                    free.append((twin, binomial_terms(count, weight, 1, limit - 1)))
        splits = {tuple(staying): forced}
        for twin, terms in free:
            earlier, splits = splits, {}
            for before, ways in earlier.items():
                after = list(before)
                for more in terms[: max(0, limit - dice + sum(before))]:
                    key = tuple(after)
                    splits[key] = splits.get(key, 0) + ways * more
                    after[twin] -= 1
        return [(n, rest, ways) for rest, ways in splits.items() if (n := dice - sum(rest)) < limit]

    def ways(self, index: int, unplaced: tuple[int, ...]) -> int:
        """The ways for the unplaced dice to land on the faces from `index` on."""
        return math.prod(map(pow, self._weights_from[index], unplaced))


class DrawnCards(Untouched):
    """Cards drawn without replacement. What is unplaced is the number still to draw."""

    size: int

    def __init__(self, copies: Weights, size: int) -> None:
        self.copies, self.size, self.most, self.starts = copies, size, size, {size: 1}
        self.faces = ascending(copies)[::-1]

    def relabel(self, label: Callable[[Any], Hashable]) -> Self:
        """The same draw with the cards renamed."""
        return type(self)(relabelled(self.copies, label), self.size)

    @cached_property
    def total(self) -> int:
        """The number of possible hands."""
        cards = sum(self.copies.values())
        fewer = min(self.size, cards - self.size)
        require("digits", fewer and fewer * Fraction(math.log10(cards) - math.log10(fewer) + 0.3))
        return math.comb(cards, self.size)

    @cached_property
    def cards_from(self) -> list[int]:
        """The number of cards at each index or after it."""
        copies = [self.copies.get(card, 0) for card in reversed(self.faces)]
        return list(accumulate(copies, initial=0))[::-1]

    def moves(self, index: int, unplaced: int) -> list[Move]:
        """The ways for any of the cards still to draw to be the card at `index`."""
        below = self.cards_from[index + 1]
        copies = self.cards_from[index] - below
        counts = choices(copies, max(0, unplaced - below), min(copies, unplaced))
        return [(count, unplaced - count, ways) for count, ways in counts]

    def ways(self, index: int, unplaced: int) -> int:
        """The ways to draw the rest among the cards from `index` on."""
        return math.comb(self.cards_from[index], unplaced)


def choices(among: int, fewest: int, most: int) -> Iterator[tuple[int, int]]:
    """Each count from `fewest` to `most`, with the ways to choose that many."""
    ways = math.comb(among, fewest)
    for count in range(fewest, most + 1):
        yield count, ways
        ways = ways * (among - count) // (count + 1)
