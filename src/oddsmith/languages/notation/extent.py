"""What can be said of a tray's total without listing it, for when dice explode without end.

The engine cuts such a roll short, and cannot see what our rules would make of the part it cut.
These bounds tell it, so that the mean keeps a proven error and the lowest and highest are true.
"""

import math
from collections.abc import Callable, Sequence
from functools import reduce
from typing import Any, NamedTuple

from oddsmith.core import Dist, as_dist
from oddsmith.languages.notation.modifiers import Modifier


class Extent(NamedTuple):
    """Bounds on the dice in a tray.

    From `fewest` to `most` dice are kept. Each shows one of `faces`, or, unless those are `listed`,
    anything between them. `number` is a roll that the number of dice never passes, and `size` is
    one, rolled afresh for each die, that its distance from zero never passes. Any number of
    dice can show one of the `endless` faces; leaving that empty claims nothing.
    """

    fewest: int
    most: float
    faces: frozenset[Any]
    listed: bool
    number: Dist[int]
    size: Dist[int]
    dropped: bool = False  # Whether a keep or a drop has already been applied.
    endless: frozenset[Any] = frozenset()

    @staticmethod
    def of(die: Dist[Any], count: int) -> "Extent":
        """Some like dice that no modifier has touched."""
        faces = frozenset([*die.weights, *(die.unlisted or ())])
        size = as_dist(math.ceil(max(map(abs, faces)))) if die.complete else math.ceil(abs(die))
        return Extent(count, count, faces, die.complete, as_dist(count), size)

    def beside(self, other: "Extent") -> "Extent":
        """The kept dice of two trays."""
        if not self.most:
            return other._replace(dropped=False)
        return Extent(
            self.fewest + other.fewest,
            self.most + other.most,
            self.faces | other.faces,
            self.listed and other.listed,
            self.number + other.number,
            self.size.maximum(other.size),
        )

    def showing(self, faces: Any) -> "Extent":
        """The same dice, any of which may now show one of these faces instead."""
        size = self.size.maximum(math.ceil(max(map(abs, faces))))
        return self._replace(faces=self.faces.union(faces), size=size, endless=frozenset())

    def changed(self, rule: Callable[[Dist[Any]], Dist[Any]], new: Any) -> "Extent":
        """The same dice after a rule for each, which keeps its face or gives one of the `new`."""
        grown = self.showing(new)
        if not self.listed:
            return grown
        return grown._replace(faces=frozenset(rule(Dist(self.faces)).weights))

    def clipped(self, limit: int, choose: Callable[[Any, Any], Any]) -> "Extent":
        """The same dice, each raised or lowered to a limit."""
        return self.showing([limit])._replace(faces=frozenset(choose(x, limit) for x in self.faces))

    def compounded(self, more: Dist[Any]) -> "Extent":
        """The same dice, any of which may have had this roll added."""
        added, ends = Extent.of(more, 1), (min(self.faces), max(self.faces))
        faces = {ends[0] + min(0, *added.faces), ends[1] + max(0, *added.faces)}
        size = self.size + added.size
        return self._replace(faces=frozenset(faces), listed=False, size=size, endless=frozenset())

    def multiplied(self, each: Dist[int]) -> "Extent":
        """Each die may have become this many."""
        most = self.most and self.most * (each.highest() or math.inf)
        return self._replace(most=most, number=self.number @ each)

    def kept(self, modifier: Modifier) -> "Extent":
        """The dice that a keep or a drop leaves."""
        ranks = [test.value for test in modifier.tests]
        fewest, most, endless = self.fewest, self.most, self.endless
        if not all(test.by_rank for test in modifier.tests):
            fewest, endless = 0, frozenset()
        else:
            # A lasting keep or drop may spend its picks on dice that are already dropped.
            picked = 0 if modifier.lasting and self.dropped else max(ranks, default=0)
            if modifier.action == "keep":
                fewest, most = min(fewest, picked), min(most, sum(ranks))
                endless = frozenset()
            else:
                fewest, most = max(0, fewest - sum(ranks)), max(0, most - picked)
        return self._replace(fewest=fewest, most=most, dropped=True, endless=endless)

    def scored(self, scoring: Sequence[Modifier], score: Callable[[Any], Any]) -> "Extent":
        """The dice, each taken as its score."""
        actions = {modifier.action for modifier in scoring}
        endless: frozenset[Any] = frozenset()
        if scoring[-1].action == "sets":
            scores = {0, 1}
        elif self.listed:
            scores, endless = set(map(score, self.faces)), frozenset(map(score, self.endless))
        else:
            scores = {
                0,
                1,
                *(x for m in scoring if m.action == "fail" for x in (-1, m.score_if_both)),
            }
            if "subtract" in actions or "count" not in actions:
                return self.showing(scores)._replace(
                    faces=self.faces.union(scores, [-x for x in self.faces])
                )
        one = Extent.of(Dist(scores), 1)
        return self._replace(faces=one.faces, listed=True, size=one.size, endless=endless)

    def bounding(self, total: Dist[Any]) -> Dist[Any]:
        """The total of these dice, with the engine told where its unlisted outcomes lie."""
        ends = (min(self.faces), max(self.faces))
        # Either factor may be infinite, and 0 times infinity must be 0.
        corners = [n and face and n * face for n in (self.fewest, self.most) for face in ends]
        low, high = min(corners), max(corners)
        if math.inf in (-low, high):
            reach = self.number @ self.size
            low, high = -reach if low == -math.inf else low, reach if high == math.inf else high
        whole = self.listed and all(isinstance(face, int) for face in self.faces)
        return total.within(low, high, whole=whole, endless=any(x > 0 for x in self.endless))


def either(extents: Sequence[Extent], choice: Dist[Any]) -> Extent:
    """One of these trays, or any at all if the choice between them was cut short."""
    if not choice.complete:
        unknown = choice.map(lambda _: 1)
        return Extent.of(unknown, 0)._replace(most=math.inf, number=unknown)
    fewest, most = min(x.fewest for x in extents), max(x.most for x in extents)
    return reduce(Extent.beside, extents)._replace(fewest=fewest, most=most)


def extent_of(groups: Sequence[tuple[Dist[Any], int]]) -> Extent:
    """Groups of like dice that no modifier has touched."""
    return reduce(Extent.beside, [Extent.of(die, count) for die, count in groups])
