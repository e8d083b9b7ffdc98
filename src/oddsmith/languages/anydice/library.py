"""AnyDice's built-in functions.

A parameter of kind `?` takes its dice whole, and the engine's pools answer for every roll at once.
"""

from collections.abc import Hashable
from dataclasses import dataclass, field
from functools import partial

from oddsmith.budget import tick
from oddsmith.core import Pool, as_dist
from oddsmith.languages.anydice.constructs import kept_sum
from oddsmith.languages.anydice.dice import EMPTY, DiceValue, in_full
from oddsmith.languages.anydice.expansion import expand_as_needed
from oddsmith.languages.anydice.operators import for_values
from oddsmith.languages.anydice.spreads import coerce, spreads_of
from oddsmith.languages.anydice.values import Operand, Rule, Seq, Sequence, key_of, number_of, tally


@dataclass
class Settings:
    """What `set` can change, and a note for each limit that has cut a result short."""

    highest_first: bool = True
    explode_depth: int = 2
    function_depth: int = 10
    notes: dict[str, None] = field(default_factory=dict)

    def too_deep(self, signature: str) -> DiceValue:
        """What a call past the function depth gives."""
        name, depth = '"maximum function depth"', self.function_depth
        self.note(
            f"A call to [{signature}] went past the {name} of {depth:,}, and gave the empty die",
            name,
            depth,
        )
        return EMPTY

    def note(self, cut: str, name: str, depth: int) -> None:
        """Record that a depth cut a result short, with the line that raises it."""
        self.notes[f"{cut}. To follow it further, write: set {name} to {2 * depth}"] = None


def absolute(value: Operand) -> Operand:
    """`[absolute N]`."""
    return value.map(abs) if isinstance(value, DiceValue) else abs(number_of(value))


def count(wanted: Sequence, among: Operand) -> Operand:
    """`[count S in S]`; a number wanted twice counts twice."""
    if isinstance(among, Seq):  # Counting is symmetric, and `wanted` may be a roll not yet read.
        return wanted.matches(among.members())
    if isinstance(among, Sequence):
        return among.matches(wanted.members())
    if not isinstance(among, DiceValue):
        return wanted.matches((number_of(among),))
    if among.blank():
        return EMPTY
    score = tally(wanted.members())
    return DiceValue(among.count @ among.die().map(lambda face: score.get(face, 0)))


def contains(among: Operand, wanted: int) -> Operand:
    """`[S contains N]`."""
    return count(Seq((wanted,)), among) > 0


def explode(dice: DiceValue, settings: Settings) -> Operand:
    """`[explode D]`, where a pool explodes only on its highest total."""
    if dice.blank():
        return EMPTY
    total, depth = dice.sum(), settings.explode_depth
    exploded, name = total.explode(depth=depth), '"explode depth"'
    if max(total.weights):
        rolls = f"{depth:,} extra roll{'s' * (depth > 1)}"
        settings.note(f"[explode] stops after {rolls}, the {name}", name, depth)
    return DiceValue(exploded)


def highest(keep: int, dice: DiceValue) -> Operand:
    """`[highest N of D]`."""
    return kept_sum(dice, range(min(keep, max(1, dice.count))))


def lowest(keep: int, dice: DiceValue) -> Operand:
    """`[lowest N of D]`."""
    return kept_sum(dice, range(max(0, dice.count - keep), max(1, dice.count))[: max(0, keep)])


def middle(keep: int, dice: DiceValue) -> Operand:
    """`[middle N of D]`; where the rest do not split evenly, one more is dropped from below."""
    above = max(0, dice.count - keep) // 2
    return kept_sum(dice, range(above, min(above + keep, max(1, dice.count))))


def among_pools(high: bool, keep: int, *pools: DiceValue) -> Operand:
    """`highest N of A and B and C`, which AnyDice has but its manual leaves out."""
    if keep <= 0:
        return DiceValue(as_dist(0))
    dice = [(pool.die(), pool.count) for pool in pools if not pool.blank()]
    if not dice:
        return EMPTY
    pool, keep = Pool.of(dice), min(keep, sum(count for _, count in dice))
    return DiceValue((pool.highest(keep) if high else pool.lowest(keep)).sum())


def maximum(dice: DiceValue) -> Operand:
    """`[maximum of D]`."""
    return 0 if dice.blank() else dice.count * max(in_full(dice.die()).weights)


def reverse(value: Operand) -> Operand:
    """`[reverse S]`; dice give their total, as through any function that returns a sequence."""
    if isinstance(value, DiceValue):
        return value.map(int)
    return value.reversed() if isinstance(value, Sequence) else Seq((number_of(value),))


def sort(value: Operand, settings: Settings) -> Operand:
    """`[sort S]`; a number or dice give what they give in reverse."""
    return value.sorted(settings.highest_first) if isinstance(value, Sequence) else reverse(value)


# By its signature, the kinds of each function's parameters and its rule.
LIBRARY: dict[str, tuple[str, Rule]] = {
    "count _ in _": ("s?", count),
    "_ contains _": ("?n", contains),
    "highest of _ and _": ("??", for_values(max)),
    "lowest of _ and _": ("??", for_values(min)),
    "sort _": ("?", sort),
    "absolute _": ("?", absolute),
    "explode _": ("d", explode),
    "highest _ of _": ("nd", highest),
    "lowest _ of _": ("nd", lowest),
    "middle _ of _": ("nd", middle),
    "highest _ of _ and _": ("ndd", partial(among_pools, True)),
    "lowest _ of _ and _": ("ndd", partial(among_pools, False)),
    "highest _ of _ and _ and _": ("nddd", partial(among_pools, True)),
    "lowest _ of _ and _ and _": ("nddd", partial(among_pools, False)),
    "maximum of _": ("d", maximum),
    "reverse _": ("?", reverse),
}


class BuiltIns:
    """The library as one run calls it, with what it has returned for dice so far."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.memory: dict[Hashable, Operand] = {}

    def call(self, signature: str, arguments: list[Operand]) -> Operand:
        """A built-in function's result."""
        kinds, rule = LIBRARY[signature]
        if rule is explode or rule is sort:
            rule = partial(rule, settings=self.settings)
        if "d" in kinds:
            arguments = [x if isinstance(x, DiceValue) else number_of(x) for x in arguments]
        elif not any(isinstance(x, DiceValue) for x in arguments):
            coerce(kinds, arguments)
            result: Operand = rule(*arguments)
            return result
        key = (signature, *map(key_of, arguments))
        if key not in self.memory:
            tick()
            if len(self.memory) > 10_000:
                self.memory.clear()
            if not coerce(kinds, arguments):
                self.memory[key] = rule(*arguments)
            elif spreads := spreads_of(kinds, arguments, self.settings.highest_first):
                self.memory[key] = expand_as_needed(lambda case: rule(*case), arguments, spreads)
            else:
                return EMPTY
        return self.memory[key]
