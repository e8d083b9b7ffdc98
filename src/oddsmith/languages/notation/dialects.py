"""How Roll20, Foundry, Avrae and rpg-dice-roller each spell and order things.

The rules follow Roll20's Dice Reference, Foundry's dice modifiers, Avrae's d20 1.1.2 and
rpg-dice-roller 5.5.1.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import Literal, NamedTuple, TypeAlias

from oddsmith.errors import BadArgument
from oddsmith.languages.notation.modifiers import Modifier, Test

DialectName: TypeAlias = Literal["roll20", "foundry", "avrae", "rpg-dice-roller"]
TOP, BOTTOM, ONE = (Test("top"),), (Test("bottom"),), (Test("=", 1),)
_BARE_COUNT = Modifier("count")


class Spelling(NamedTuple):
    """A pattern, and the modifier that it means (None if it changes no total).

    In a pattern, `@` is the dialect's comparison, `#` a number of dice, and `~` a cap.
    """

    pattern: str
    modifier: Modifier | None


def _keeps_and_drops(number: str) -> list[Spelling]:
    """Keep means the highest and drop the lowest, unless `h` or `l` says otherwise."""
    high, low = (Test("highest", 1),), (Test("lowest", 1),)
    return [
        Spelling(f"kl{number}", Modifier("keep", low)),
        Spelling(f"kh?{number}", Modifier("keep", high)),
        Spelling(f"dh{number}", Modifier("drop", high)),
        Spelling(f"dl?{number}", Modifier("drop", low)),
    ]


def _merged(
    modifiers: Sequence[Modifier], actions: Sequence[str], caps: Sequence[int | None] = (None,)
) -> list[Modifier]:
    """Neighbours of one kind become one modifier with all their tests."""
    merged: list[Modifier] = []
    for modifier in modifiers:
        alike = merged and merged[-1]._replace(tests=()) == modifier._replace(tests=())
        if alike and modifier.action in actions and modifier.cap in caps:
            merged[-1] = modifier._replace(tests=merged[-1].tests + modifier.tests)
        else:
            merged.append(modifier)
    return merged


def _in_stages(modifiers: Sequence[Modifier], *stages: str) -> list[Modifier]:
    """Sorted by the stage that names their action; those that no stage names come last."""
    place = {action: i for i, actions in enumerate(stages) for action in actions.split()}
    return sorted(modifiers, key=lambda modifier: place.get(modifier.action, len(stages)))


def _roll20_order(modifiers: Sequence[Modifier]) -> list[Modifier]:
    """In a fixed order. A reroll also covers the dice that explosions add."""
    staged = _in_stages(modifiers, "reroll", "explode compound", "raise lower unique", "keep drop")
    if any(modifier.action in ("explode", "compound") for modifier in staged):
        staged = [modifier._replace(lasting=modifier.action == "reroll") for modifier in staged]
    return _merged(staged, ["reroll", "explode", "compound"])


def _foundry_order(modifiers: Sequence[Modifier]) -> list[Modifier]:
    """As written. A min or a max leaves the face as it is, so a count takes no notice of it."""
    ordered: list[Modifier] = []
    for modifier in reversed(modifiers):
        if modifier.action in ("raise", "lower"):
            if any(later.action == "count" for later in ordered):
                continue
            modifier = modifier._replace(as_rolled=any(_sees(x, modifier) for x in ordered))
        ordered.insert(0, modifier)
    return ordered


def _sees(later: Modifier, bound: Modifier) -> bool:
    """Whether a later modifier might treat a die otherwise if the bound had changed its face."""
    if later.action in ("raise", "lower"):
        low, high = (bound, later) if bound.action == "raise" else (later, bound)
        return later.action == bound.action or low.tests[0].value > high.tests[0].value
    return later.action not in ("keep", "drop", "margin")


def _roller_order(modifiers: Sequence[Modifier]) -> list[Modifier]:
    """In a fixed order, and only the last of each kind. Keeps and drops rank all the dice."""

    def kind(modifier: Modifier) -> tuple[str, str]:
        end = modifier.tests[0].relation if modifier.action in ("keep", "drop") else ""
        return modifier.action.replace("compound", "explode"), end

    last_of_each = list({kind(modifier): modifier for modifier in modifiers}.values())
    stages = ("raise", "lower", "explode compound", "reroll", "unique", "keep", "drop")
    staged = _in_stages(last_of_each, *stages)
    ends = [modifier for modifier in staged if modifier.action in ("keep", "drop")]
    return [modifier._replace(lasting=modifier in ends[1:]) for modifier in staged]


@dataclass(frozen=True)
class Dialect:
    """One roller's notation.

    `features` are its forms beyond NdX and + - * /: more operators, "functions", "comparisons" of
    totals, groups in "{}" or "(,)", dice "joined" into one pool, counts and sides that are
    "computed" or even "rolled", and "any count" of dice rather than 1 to 999.
    """

    name: DialectName
    comparison: str  # The pattern of a test, such as >4.
    spellings: Sequence[Spelling]
    order: Callable[[Sequence[Modifier]], list[Modifier]]
    features: frozenset[str]
    dice: Mapping[str, Fraction | tuple[int, ...]]  # The sides or the faces of d% and dF.
    inclusive: bool = False  # Whether < and > include their number.
    borrowed: Sequence["Dialect"] = ()  # Others whose spellings it accepts too.

    @property
    def is_avrae_alone(self) -> bool:
        """Whether it is Avrae's own, with nothing borrowed."""
        return self.name == "avrae" and not self.borrowed

    @cached_property
    def patterns(self) -> list[tuple[re.Pattern[str], Modifier | None]]:
        """The spellings as regular expressions."""
        slots = {"@": f"(?P<test>{self.comparison})", "#": r"(?P<number>\d+)", "~": r"(?P<cap>\d+)"}
        return [
            (re.compile("".join(slots.get(char, char) for char in pattern)), modifier)
            for pattern, modifier in self.spellings
        ]

    def modifier_at(self, text: str, start: int) -> tuple[Modifier | None, int] | None:
        """The longest modifier that begins at `start`, and where it ends."""
        found = [
            (dialect.filled(modifier, match.groupdict()), match.end())
            for dialect in (self, *self.borrowed)
            for pattern, modifier in dialect.patterns
            if (match := pattern.match(text, start))
        ]
        return max(found, key=lambda reading: reading[1], default=None)

    def filled(self, modifier: Modifier | None, slots: Mapping[str, str]) -> Modifier | None:
        """A spelling's modifier, with the test, the number and the cap that were typed."""
        if modifier is None:
            return None
        if test := slots.get("test"):
            sign = test.rstrip("-0123456789")
            relation = {"": "=", "<>": "!=", "h": "highest", "l": "lowest"}.get(sign, sign)
            if self.inclusive and relation in ("<", ">"):
                relation += "="
            modifier = modifier._replace(tests=(Test(relation, int(test[len(sign) :])),))
        if number := slots.get("number"):
            modifier = modifier._replace(tests=(modifier.tests[0]._replace(value=int(number)),))
        return modifier._replace(cap=int(cap)) if (cap := slots.get("cap")) else modifier

    def borrowing(self) -> "Dialect":
        """This dialect, with whatever it lacks taken from the others."""
        others = [other for other in DIALECTS.values() if other is not self]
        dice = {
            name: faces for other in (*others[::-1], self) for name, faces in other.dice.items()
        }
        features = self.features.union(*(other.features for other in others))
        return replace(self, borrowed=others, features=features, dice=dice)

    def testing_totals(self) -> "Dialect":
        """This dialect, with a bare comparison testing the total and counting no dice."""
        return replace(
            self,
            spellings=[x for x in self.spellings if x.modifier != _BARE_COUNT],
            borrowed=[other.testing_totals() for other in self.borrowed],
        )


_FATE = (-1, 0, 1)
_BOUNDS = [Spelling("min#", Modifier("raise", ONE)), Spelling("max#", Modifier("lower", ONE))]
_EXCLAMATIONS = [
    Spelling("!(?!!)@?", Modifier("explode", TOP)),
    Spelling("!p@?", Modifier("explode", TOP, penetrate=True)),
    Spelling("!!@?", Modifier("compound", TOP)),
]
_DISPLAY_ONLY = [Spelling("s[ad]?", None), Spelling("c[sf]@?", Modifier("highlight"))]

ROLL20 = Dialect(
    "roll20",
    comparison=r"[<>=]-?\d+|\d+",
    inclusive=True,
    spellings=[
        *_keeps_and_drops("#?"),
        *_EXCLAMATIONS,
        *_DISPLAY_ONLY,
        Spelling("r@?", Modifier("reroll", ONE)),
        Spelling("ro@?", Modifier("reroll", ONE, once=True)),
        Spelling("(?=[<>=])@", _BARE_COUNT),
        Spelling("f@", Modifier("fail", score_if_both=0)),
        Spelling("m(?!s)~?@?", None),
        Spelling("mt~?@?", Modifier("sets", cap=2)),
    ],
    order=_roll20_order,
    features=frozenset(["{}", "joined", "computed", "rolled", "functions", "**", "%", "any count"]),
    dice={"f": _FATE},
)

FOUNDRY = Dialect(
    "foundry",
    comparison=r"(?:[<>]=?|=)-?\d+|\d+",
    spellings=[
        *_keeps_and_drops("#?"),
        *_BOUNDS,
        *(
            Spelling(letters + cap, modifier)
            for cap in ("@?", "~(?=[<>=])@")
            for letters, modifier in [
                ("r", Modifier("reroll", ONE, once=True)),
                ("rr", Modifier("reroll", ONE)),
                ("x", Modifier("explode", TOP)),
                ("xo", Modifier("explode", TOP, once=True)),
            ]
        ),
        Spelling("cs@?", Modifier("count", TOP)),
        Spelling("cf@?", Modifier("count", ONE, failures=True)),
        Spelling("df@?", Modifier("fail")),
        Spelling("sf@?", Modifier("subtract")),
        Spelling("ms@", Modifier("margin")),
        Spelling("even", Modifier("count", (Test("parity", 0),))),
        Spelling("odd", Modifier("count", (Test("parity", 1),))),
    ],
    order=_foundry_order,
    features=frozenset(["{}", "computed", "rolled", "functions", "any count"]),
    dice={"f": _FATE},
)

AVRAE = Dialect(
    "avrae",
    comparison=r"[<>hl]?\d+",
    spellings=[
        Spelling("k@", Modifier("keep")),
        Spelling("p@", Modifier("drop")),
        Spelling("rr@", Modifier("reroll")),
        Spelling("ro@", Modifier("reroll", once=True)),
        Spelling("e@", Modifier("explode")),
        Spelling("ra@", Modifier("explode", once=True, cap=1)),
        Spelling("mi#", Modifier("raise", ONE)),
        Spelling("ma#", Modifier("lower", ONE)),
    ],
    order=lambda modifiers: _merged(modifiers, ["keep", "drop", "reroll", "explode"], (None, 1)),
    features=frozenset(["(,)", "comparisons", "//", "%", "any count"]),
    dice={"%": tuple(range(0, 100, 10))},
)

ROLLER = Dialect(
    "rpg-dice-roller",
    comparison=r"(?:<>|[<>!]=|[<>=])-?\d+",
    spellings=[
        *_keeps_and_drops("#"),
        *_BOUNDS,
        *_EXCLAMATIONS,
        *_DISPLAY_ONLY,
        Spelling("!!p@?", Modifier("compound", TOP, penetrate=True)),
        Spelling("r@?", Modifier("reroll", BOTTOM)),
        Spelling("ro@?", Modifier("reroll", BOTTOM, once=True)),
        Spelling("u@?", Modifier("unique")),
        Spelling("uo@?", Modifier("unique", once=True)),
        Spelling("(?!!)@", _BARE_COUNT),
        Spelling("f@", Modifier("fail", score_if_both=1)),
    ],
    order=_roller_order,
    features=frozenset(["{}", "joined", "computed", "functions", "**", "^", "%"]),
    dice={"%": Fraction(100), "f": _FATE, "f.2": _FATE, "f.1": (-1, 0, 0, 0, 0, 1)},
)

DIALECTS = {dialect.name: dialect for dialect in (ROLL20, FOUNDRY, AVRAE, ROLLER)}


def dialect_named(name: str) -> Dialect:
    """The dialect of this name, in any letter case."""
    for dialect in DIALECTS.values():
        if dialect.name == str(name).lower():
            return dialect
    raise BadArgument(
        "dialect", f"There is no dialect {name!r}. Choose from {', '.join(DIALECTS)}."
    )
