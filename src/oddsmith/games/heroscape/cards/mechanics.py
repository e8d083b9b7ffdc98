"""The mechanics that powers are made of. These classes are also the schema of a card file."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar, Literal, TypeAlias


class Between:
    """The least and the most that a whole number in a card file may be."""

    def __init__(self, least: int, most: int) -> None:
        self.bounds = {"ge": least, "le": most}

    def __get_pydantic_core_schema__(self, source: Any, handler: Any) -> Any:
        from pydantic_core.core_schema import no_info_before_validator_function

        def not_a_truth_value(value: Any) -> Any:  # Python would take true for 1.
            return str(value).lower() if isinstance(value, bool) else value

        return no_info_before_validator_function(not_a_truth_value, handler(source) | self.bounds)


Count: TypeAlias = Annotated[int, Between(0, 99)]
Positive: TypeAlias = Annotated[int, Between(1, 99)]
Change: TypeAlias = Annotated[int, Between(-99, 99)]
Face: TypeAlias = Annotated[int, Between(1, 20)]

# What is so for a whole duel, and what changes from one attack to the next.
Place: TypeAlias = Literal[
    "adjacent", "at range", "out of range", "level", "higher", "lower", "stacked", "unheld"
]
Occasion: TypeAlias = Literal[
    "normal", "special", "this attack", "targeted", "charging", "standing", "boosted", "unboosted"
]
# Enemy figures: all of them, those that stand together, or one card's worth at close quarters.
Group: TypeAlias = Literal["any", "cluster", "engaged"]
Tally: TypeAlias = Literal[
    "wound",
    "foe wound",
    "marker",
    "squadmate",
    "fallen",
    "earlier attack",
    "earlier wound",
    "repeat",
    "lone foe",
    "isolated foe",
    "last order marker",
    "foe order marker",
]
Again: TypeAlias = Literal["wound", "kill", "symbol", "two skulls", "all skulls"]
Timing: TypeAlias = Literal[
    "before", "instead", "after", "wound", "kill", "death", "approach", "mishap", "block"
]
IN_OWN_TURN = ("before", "instead", "after")  # At the other timings, something sets a table off.


@dataclass(frozen=True, eq=False, kw_only=True)
class Effect:
    """One thing that a power does, and the conditions under which it does it.

    `against`, `army` and `helps` list traits: of the foe, of every card on one's own side, and of
    the friend that an aura helps. "small/medium" is either trait, and "not undead" is its lack.
    What a duel `assumes` in order to play the effect is said in its report.
    """

    __pydantic_config__: ClassVar[dict[str, str]] = {"extra": "forbid"}

    power: str = ""
    when: Sequence[Place | Occasion] = ()
    range: Positive | None = None
    beyond: Count = 0
    against: Sequence[str] = ()
    army: Sequence[str] = ()
    helps: Sequence[str] | None = None
    assumes: str = ""


@dataclass(frozen=True, eq=False, kw_only=True)
class Dice(Effect):
    """More or fewer dice: once, once `per` something up to `most`, or once it reaches `at`.

    The markers counted are those of the power that `marker` names, or else this power's own.
    With any other count, the dice need one marker of the power named.
    """

    attack: Change = 0
    defense: Change = 0
    foe_attack: Change = 0
    foe_defense: Change = 0
    defense_cap: Count | None = None
    per: Tally | None = None
    most: Positive = 99
    at: Positive | None = None
    marker: str = ""


@dataclass(frozen=True, eq=False, kw_only=True)
class Skulls(Effect):
    """What one's attack roll is worth; `perfect` is what a skull on every die does."""

    worth: Positive = 1
    automatic: Count = 0
    reroll_one: bool = False
    perfect: Literal["no defense", "destroys"] | None = None
    blunder: bool = False
    pierce: bool = False
    clash: bool = False
    foe_marker: str = ""  # A power of the foe's whose marker must be placed first.

    def __post_init__(self) -> None:
        if self.foe_marker and (self.blunder or self.clash):
            raise ValueError("cannot blunder or clash only on a foe's marker")


@dataclass(frozen=True, eq=False, kw_only=True)
class Shields(Effect):
    """What one's defense roll is worth; any shield holds the wounds to `cap`."""

    worth: Positive = 1
    automatic: Count = 0
    reroll: bool = False
    cap: Count | None = None


@dataclass(frozen=True, eq=False, kw_only=True)
class Counter(Effect):
    """Excess shields wound the attacker, `unless_both` figures have a trait."""

    unless_both: str = ""


@dataclass(frozen=True, eq=False, kw_only=True)
class Save(Effect):
    """A d20 of `roll` or more ignores an attack's wounds.

    One that is `instead_of_defense` is rolled when it loses less life on average than the dice.
    """

    roll: Face = 1
    plus_distance: bool = False
    before_defense: bool = False
    instead_of_defense: bool = False
    any_wound: bool = False
    revives: bool = False
    uses_per_figure: Positive | None = None


@dataclass(frozen=True, eq=False, kw_only=True)
class Hide(Effect):
    """A d20 of `roll` or more, when targeted or `after_loss`, ends the enemy's attacks.

    If it `wounds` the attacker, it ends that one attack alone.
    """

    roll: Face = 1
    after_loss: bool = False
    once_a_turn: bool = False
    wounds: Count = 0


@dataclass(frozen=True, eq=False, kw_only=True)
class Hold(Effect):
    """The foe cannot move, which stops its powers that act only when it is "unheld"."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Steadfast(Effect):
    """No power of the foe's can capture this card."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Blinds(Effect):
    """The foe has no clear sight, which stops the `powers` that need it."""

    powers: Sequence[str]


@dataclass(frozen=True, eq=False, kw_only=True)
class Lingers(Effect):
    """Wounds destroy the figure only as the round ends."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Shared(Effect):
    """The squad has one figure's life between all its figures, which fall together."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Attacks(Effect):
    """How often a figure attacks: `times`, each on another figure if chosen `among` a group."""

    times: Positive | None = None
    among: Group | None = None
    fewer_per_wound: bool = False
    again: Again | Annotated[int, Between(2, 20)] | None = None


@dataclass(frozen=True, eq=False, kw_only=True)
class Special(Attacks):
    """An attack in place of the normal one, with one of `dice` at a time out of any `budget`."""

    range: Positive = 1
    dice: Sequence[Positive]
    budget: Positive | None = None
    blast: Group | None = None
    most: Positive = 99
    backfire: bool = False
    together: Positive = 1
    each: bool = False
    uses: Positive | None = None
    or_die: bool = False
    hurt: Count = 0
    ignores_height: bool = False
    ignores_sight: bool = False
    spends: str = ""  # A power that loses one marker for each figure attacked.
    with_normal: Literal["after", "either order"] | None = None
    marker: str = ""  # A power whose marker must be placed first.

    def __post_init__(self) -> None:
        if not self.dice:
            raise ValueError("needs at least one number of dice")
        if self.budget and self.budget < min(self.dice):
            raise ValueError("has a budget too small for one attack")


@dataclass(frozen=True, eq=False, kw_only=True)
class Row:
    """What a d20 does from `roll` up to the next row."""

    __pydantic_config__: ClassVar[dict[str, str]] = {"extra": "forbid"}

    roll: Face = 1
    # To the enemy.
    wounds: Count = 0
    splash: Count = 0
    destroys: bool = False
    captures: bool = False
    snares: bool = False
    stuns: bool = False
    discards: bool = False  # One unrevealed order marker, at random.
    again: bool = False
    # To one's own side.
    hurt: Count = 0
    heal: Count = 0
    sacrifice: bool = False
    revive: bool = False
    defects: bool = False
    marker: bool = False
    veil: Literal["Unseen", "Darkness"] | None = None  # It lasts until the card's next turn.
    # To this turn.
    attack: Change = 0
    defense_cap: Count | None = None
    figures: Count = 0
    sweep: bool = False
    stop: bool = False
    turn: bool = False
    must_attack: bool = False
    bars: str = ""  # A special attack that cannot be used in this turn, or in the one it gives.

    def __post_init__(self) -> None:
        if self.again and not self.wounds:
            raise ValueError("can roll again only after a wound")

    @property
    def boosts(self) -> bool:
        """Whether the row changes the attacks that follow it in the turn."""
        changes = (self.attack, self.figures, self.sweep, self.must_attack, self.bars)
        return any(changes) or self.defense_cap is not None


@dataclass(frozen=True, eq=False, kw_only=True)
class Roll(Effect):
    """A d20 table, rolled at some `timing`; a row from 1 up needs no die.

    A `recoil` is the price of attacking, so a figure that cannot attack does not roll it.
    """

    timing: Timing
    rows: Sequence[Row]
    first: Face = 1
    optional: bool = False
    uses: Positive | None = None
    each_round: bool = False
    times: Positive | None = None
    among: Group | None = None
    blast: Group | None = None
    each: bool = False
    while_killing: bool = False
    least_wounds: Positive = 1
    per_wound: bool = False
    recoil: bool = False
    once_a_round: bool = False
    once_a_turn: bool = False
    reveals_x: bool = False
    least_figures: Count = 0
    takes: Count = 0  # The most wounds to take over from the foe, for a roll per wound of its own.
    first_kill: bool = False
    combat_die: bool = False  # It stands for an attack die, so nothing adds to it.
    wounded: Count = 0
    marker: str = ""  # A power whose marker must be placed first.

    def __post_init__(self) -> None:
        rolls = [row.roll for row in self.rows]
        if not rolls or rolls != sorted(set(rolls)):
            raise ValueError("needs rows in rising order of roll")
        if self.timing not in IN_OWN_TURN and (
            self.optional
            or self.uses
            or self.once_a_round
            or self.wounded
            or self.least_figures
            or self.marker
            or any(r.boosts or r.stop or r.turn for r in self.rows)
        ):
            raise ValueError("can be optional, limited or change the turn only as part of a turn")
        if self.takes and self.timing != "before":
            raise ValueError("can take wounds over only before the attack")
        if self.reveals_x and not (self.uses == 1 and self.each_round):
            raise ValueError("can reveal the X only with `uses = 1` and `each_round = true`")

    @property
    def harms_foe(self) -> bool:
        """Whether some row wounds, destroys or captures an enemy."""
        return any(row.wounds or row.splash or row.destroys or row.captures for row in self.rows)

    @property
    def round_marker(self) -> str:
        """The marker that comes off as each round begins, if there is one."""
        if self.once_a_round or self.stuns:
            return f"{self.power} this round"
        return self.power if self.each_round else ""

    @property
    def turn_marker(self) -> str:
        """The marker that a table which is rolled `once_a_turn` leaves until the next turn."""
        return f"{self.power} this turn"

    @property
    def stuns(self) -> bool:
        """Whether some row costs the enemy its turns for the rest of the round."""
        return any(row.stuns for row in self.rows)

    @property
    def discards(self) -> bool:
        """Whether some row takes an order marker from the enemy."""
        return any(row.discards for row in self.rows)

    @property
    def captures(self) -> bool:
        """Whether some row takes control of the enemy's card."""
        return any(row.captures for row in self.rows)

    @property
    def harms_self(self) -> bool:
        """Whether some row costs the roller a wound or a figure."""
        return any(row.hurt or row.sacrifice or row.defects for row in self.rows)


@dataclass(frozen=True, eq=False, kw_only=True)
class Bonus(Effect):
    """Adds to the initiative roll, to the d20 of other powers, the foe's too, or to the range."""

    initiative: Count = 0
    d20: Count = 0
    foe_d20: Change = 0
    reach: Count = 0


@dataclass(frozen=True, eq=False, kw_only=True)
class Idle(Effect):
    """A power that can do nothing when one card fights one card in a fixed position."""

    reason: str = "does nothing in a duel"


@dataclass(frozen=True, eq=False, kw_only=True)
class Unmodelled(Effect):
    """A power that acts in a duel, in a way that these mechanics cannot express.

    It `needs` something that a duel lacks.
    """

    affects: Sequence[Literal["turn", "attack", "defense"]] = ("turn", "attack", "defense")
    needs: str = ""


MECHANICS: dict[str, type[Effect]] = {
    kind.__name__.lower(): kind
    for kind in (
        *(Dice, Skulls, Shields, Counter, Save, Hide, Hold, Steadfast, Blinds, Lingers, Shared),
        *(Attacks, Special, Roll, Bonus, Idle, Unmodelled),
    )
}
