"""The dice on the table between one modifier and the next.

A `Tray` is not one roll but a whole family of them: so many of this die, so many of that. A
modifier turns a tray into a distribution of trays, so exploding 6s in 4d6 gives "four dice that
show 1 to 5, and b sixes" for each b. Single rolls are listed only when a modifier needs to know
which dice a keep has left.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple, TypeAlias

from oddsmith.budget import require
from oddsmith.core import Deck, Dist, Pool, SortedRoll, as_dist
from oddsmith.languages.notation.modifiers import Test

Group: TypeAlias = tuple[Dist[Any], int]


class Tray(NamedTuple):
    """Groups of like dice.

    `ranks` are the dice that are kept, where 0 is the highest; None keeps all. `distinct` dice
    never repeat a face.
    """

    groups: frozenset[Group] = frozenset()
    ranks: tuple[int, ...] | None = None
    distinct: bool = False

    @staticmethod
    def of(groups: Iterable[Group]) -> "Tray":
        """A tray of these groups, with like dice counted together."""
        counts: Counter[Dist[Any]] = Counter()
        for die, count in groups:
            counts[die] += count
        return Tray(frozenset((+counts).items()))

    @staticmethod
    def showing(faces: Iterable[Any]) -> "Tray":
        """A tray whose dice have all landed."""
        return Tray.of((as_dist(face), count) for face, count in Counter(faces).items())

    @property
    def size(self) -> int:
        """The number of dice, kept or not."""
        return sum(count for _, count in self.groups)

    def plus(self, *groups: Group) -> "Tray":
        """These dice and some more."""
        return Tray.of([*self.groups, *groups])

    def roll(self) -> SortedRoll[Any]:
        """The kept dice, for the engine to read."""
        roll: SortedRoll[Any] = Pool.of(self.groups)
        if self.distinct:
            ((die, count),) = self.groups
            roll = Deck(die.outcomes()).draw(count)
        return roll if self.ranks is None else roll.keep(self.ranks)

    def settled(self) -> "Dist[Tray] | Tray":
        """Trays of independent dice only, so that a modifier can treat each group apart."""
        if self.ranks is None and not self.distinct:
            return self
        return self.roll().map(Tray.showing)

    def by_rank(self, tests: Sequence[Test], keep: bool, lasting: bool) -> "Tray":
        """Keep or drop the highest or lowest few."""
        require("outcomes", self.size, "Sorting this many dice")
        kept = range(self.size) if self.ranks is None else self.ranks
        picked = _ends(range(self.size) if lasting else kept, tests)
        return self._replace(ranks=tuple(rank for rank in kept if (rank in picked) == keep))

    def sum_by_ends(self, tests: Sequence[Test], keep: bool) -> Dist[Any]:
        """The total of a settled tray after a keep or a drop at both ends, with no roll listed."""
        high, low = (
            max(test.value for test in tests if test.relation == end)
            for end in ("highest", "lowest")
        )
        above_low = self.size - low

        def step(state: tuple[int, Any], face: Any, count: int) -> tuple[int, Any]:
            seen, total = state
            picked = min(count, max(0, high - seen, seen + count - above_low))  # Ties as in split.
            return seen + count, total + face * (picked if keep else count - picked)

        return self.roll().fold(step, (0, 0)).map(lambda state: state[1])

    def split(self, tests: Sequence[Test]) -> "Dist[tuple[Tray, Tray]]":
        """The dice of a settled tray that pass any test, and the others."""

        def passes(face: Any) -> bool:
            return any(test.holds(face) for test in tests if not test.by_rank)

        def parts(roll: Sequence[Any]) -> tuple[Tray, Tray]:
            # Among equal dice each test picks the first rolled, so two tests pick the same ones.
            picked = Counter(filter(passes, roll))
            for test in tests:
                picked |= Counter(roll[rank] for rank in _ends(range(len(roll)), [test]))
            others = Counter(roll) - picked
            return Tray.showing(picked.elements()), Tray.showing(others.elements())

        if any(test.by_rank for test in tests):
            return self.roll().map(parts)
        halves: Dist[tuple[Tray, Tray]] = as_dist((Tray(), Tray()))
        for die, count in self.groups:
            halves = halves.combine(
                _split_group(die, count, passes),
                lambda trays, groups: (trays[0].plus(groups[0]), trays[1].plus(groups[1])),
            )
        return halves


def _split_group(
    die: Dist[Any], count: int, passes: Callable[[Any], bool]
) -> Dist[tuple[Group, Group]]:
    found = set(map(passes, die.weights))
    yes = die.given(passes) if True in found else die
    no = die.given(lambda face: not passes(face)) if False in found else die
    return die.pool(count).count(passes).map(lambda n: ((yes, n), (no, count - n)))


def _ends(ranks: Sequence[int], tests: Sequence[Test]) -> set[int]:
    """The ranks that the tests for the highest or lowest few pick."""
    picked: set[int] = set()
    for test in tests:
        if test.by_rank:
            picked.update((ranks if test.relation == "highest" else ranks[::-1])[: test.value])
    return picked
