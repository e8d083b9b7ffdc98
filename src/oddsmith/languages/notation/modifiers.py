"""What may follow a roll, as `kh3` does, in terms that no dialect can read two ways."""

import operator
from collections.abc import Callable
from typing import Any, Literal, NamedTuple, TypeAlias

_RELATIONS: dict[str, tuple[Callable[[Any, int], bool], str]] = {
    "=": (operator.eq, "{}"),
    "!=": (operator.ne, "anything but {}"),
    "<": (operator.lt, "under {}"),
    "<=": (operator.le, "{} or less"),
    ">": (operator.gt, "over {}"),
    ">=": (operator.ge, "{} or more"),
    "parity": (lambda face, odd: face % 2 == odd, ""),
}
_OTHER_WORDS = {
    "top": "the highest face",
    "bottom": "the lowest face",
    "highest": "the highest {}",
    "lowest": "the lowest {}",
}


class Test(NamedTuple):
    """A way to pick dice: by a relation to `value`, by the die's `top` or `bottom` face, or as the
    `highest` or `lowest` few of the roll."""

    relation: str
    value: int = 0

    @property
    def by_rank(self) -> bool:
        """Whether it depends on the other dice."""
        return self.relation in ("highest", "lowest")

    @property
    def by_number(self) -> bool:
        """Whether it compares a face with `value`."""
        return self.relation in _RELATIONS and self.relation != "parity"

    def holds(self, face: Any) -> bool:
        """Whether a face passes a test by relation."""
        return _RELATIONS[self.relation][0](face, self.value)

    def __str__(self) -> str:
        if self.relation == "parity":
            return "an odd number" if self.value else "an even number"
        words = _OTHER_WORDS.get(self.relation) or _RELATIONS[self.relation][1]
        return words.format(self.value)


Action: TypeAlias = Literal[
    "reroll",
    "explode",
    "compound",
    "raise",
    "lower",
    "unique",
    "keep",
    "drop",
    "count",
    "fail",
    "subtract",
    "sets",
    "margin",
    "highlight",
]
SCORING = ("count", "fail", "subtract", "sets")


class Modifier(NamedTuple):
    """An action on the dice that pass any of its tests."""

    action: Action
    tests: tuple[Test, ...] = ()
    once: bool = False  # New rolls are not tested again.
    cap: int | None = None  # The most new rolls over the whole pool, or the least size of a set.
    penetrate: bool = False  # New rolls count 1 less.
    lasting: bool = False  # A reroll covers later dice too; a keep or drop ranks dropped dice too.
    score_if_both: int = -1  # For a die that is a success and a failure at once.
    failures: bool = False  # A count is of failures, not of successes.
    as_rolled: bool = False  # After a raise or a lower, modifiers still see the face as rolled.

    @property
    def is_per_die(self) -> bool:
        """Whether it treats each die apart from the others."""
        by_rank = any(test.by_rank for test in self.tests)
        return not by_rank and self.cap is None and self.action != "unique"

    def __str__(self) -> str:
        which = " or ".join(map(str, self.tests))
        dice = " and ".join(
            str(test) if test.by_rank else f"dice that show {test}" for test in self.tests
        )
        limit = " once" if self.once else " again and again"
        if self.cap is not None:
            limit += f", at most {self.cap} in all"
        less = ", each extra roll counting 1 less" if self.penetrate else ""
        return {
            "reroll": f"reroll {dice}{limit}",
            "explode": f"add another die on {which},{limit}{less}",
            "compound": f"add another roll to the same die on {which},{limit}{less}",
            "raise": f"count any die under {which} as {which}",
            "lower": f"count any die over {which} as {which}",
            "unique": f"reroll duplicates{which and ' of ' + which}{limit}",
            "keep": f"keep {dice}",
            "drop": f"drop {dice}",
            "count": f"count {dice}",
            "fail": f"score -1 for {dice or 'each failure'}",
            "subtract": f"subtract {dice or 'each failure'}",
            "highlight": f"highlight {dice}",
            "sets": f"count the sets of {self.cap} or more alike{which and ' that show ' + which}",
            "margin": f"see by how much the total is {which}",
        }[self.action]
