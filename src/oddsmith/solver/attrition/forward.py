"""Following a fight of attrition forward, from its start to every way that it can end.

The states with one total of units form a diagonal, whose chances are the coefficients of a
polynomial. While both sides fill their fronts every round is alike, so a round is one
multiplication. States in which a side has fewer form a thin fringe, and are followed one by one.

Chances are whole numbers out of `one`, and every division rounds down. For an exact answer, `one`
is chosen so that nothing is ever left over. Otherwise it is 2^160, and the states whose chance
rounds to nothing drop out, which leaves a stretch about as wide as the square root of the fight's
length. Chance is then only ever lost, so what is missing at the end is a proven bound on the error.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from fractions import Fraction
from heapq import heappop, heappush
from math import gcd
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, TypeAlias, TypeVar

from flint import fmpz_poly

from oddsmith.budget import current, progress, require
from oddsmith.core import Dist
from oddsmith.core.dist.rounding import too_costly
from oddsmith.errors import Unknown
from oddsmith.numbers import bounded, ratio, round_up
from oddsmith.solver.attrition.rules import FightRules, Pair, RoundSummary
from oddsmith.solver.cycles import Endless
from oddsmith.solver.values.units import require_digits

if TYPE_CHECKING:
    from oddsmith.solver.attrition.backward import Plan

_ROUNDED_ONE = 2**160
_LEAST_LEAP = 8

Key: TypeAlias = tuple[int, int]  # The rounds fought, if they are limited, and minus the diagonal.
Item = TypeVar("Item")


class Fight(NamedTuple):
    """The units that each side has left when the fight stops, and its mean number of rounds."""

    survivors: Dist[Pair]
    rounds: Fraction


class _Diagonal(NamedTuple):
    """Part of a diagonal: coefficient i is the chance that the first side has `low + i` units."""

    low: int
    chances: Any

    def plus(self, other: "_Diagonal") -> "_Diagonal":
        lower, upper = (self, other) if self.low <= other.low else (other, self)
        return _Diagonal(lower.low, lower.chances + upper.chances.left_shift(upper.low - lower.low))

    def times(self, other: "_Diagonal") -> "_Diagonal":
        return _Diagonal(self.low + other.low, self.chances * other.chances)

    def over(self, divisor: int) -> "_Diagonal":
        chances, empty = self.chances // divisor, 0
        while chances and not chances[empty]:
            empty += 1
        return _Diagonal(self.low + empty, chances.right_shift(empty) if empty else chances)


class _Agenda(Generic[Item]):
    """Work by key, taken in order; a round never leads to an earlier key."""

    def __init__(self) -> None:
        self.items: dict[Key, Item] = {}
        self.order: list[Key] = []

    def put(self, key: Key, item: Item) -> Item:
        if key not in self.items:
            heappush(self.order, key)
        self.items[key] = item
        return item

    def take(self) -> tuple[Key, Item]:
        key = heappop(self.order)
        return key, self.items.pop(key)


class _Round:
    """One kind of round. Unless rounds are limited, it is repeated until somebody loses a unit."""

    def __init__(self, losses: Dist[Pair], limited: bool, units: Pair) -> None:
        self.weights = [(*pair, w) for pair, w in losses.weights.items() if limited or any(pair)]
        if not self.weights and losses.complete:
            raise Endless(
                f"This fight cannot end, as neither side can lose a unit: {units} -> {units}. "
                "Limit the rounds, or let a side lose."
            )
        if losses.error:
            _most_repeats([losses], limited)
        self.total = sum(weight for _, _, weight in self.weights)
        self.repeats = 1 if losses.total == self.total else Fraction(losses.total, self.total)
        self.error = losses.error
        self.played = 0  # The chance of meeting this kind, summed over the fight.


def _most_repeats(rolls: Iterable[Dist[Pair]], limited: bool) -> Fraction:
    """A bound on the mean number of rounds until somebody loses a unit; 1 if rounds are limited."""
    idle = (Fraction(x.weights.get((0, 0), 0), x.total) + Fraction(x.error) for x in rolls)
    moving = 1 - (0 if limited else max(idle, default=0))
    if moving <= 0:
        raise Unknown(
            "This fight may meet a round in which a loss is impossible or too rare to measure. "
            "Limit the rounds, or make losses likelier."
        )
    return 1 / Fraction(moving)


class _Sweep:
    def __init__(self, rules: FightRules, losses: Callable[[int, int, int], Dist[Pair]]) -> None:
        self.rules, self.losses = rules, losses
        self.round_time = 0 if rules.rounds is None else 1
        self.kinds: dict[int, tuple[_Round, Dist[Pair]]] = {}
        self.diagonals: _Agenda[_Diagonal] = _Agenda()
        self.fringe: _Agenda[defaultdict[int, int]] = _Agenda()
        self.ends = defaultdict[Pair, int](int)

    def kind(self, time: int, first: int, second: int) -> _Round:
        losses = self.losses(time, first, second)
        if id(losses) not in self.kinds:
            self.kinds[id(losses)] = _Round(losses, bool(self.round_time), (first, second)), losses
        return self.kinds[id(losses)][0]

    def arrive(self, time: int, first: int, second: int, chance: int) -> None:
        """Add to the chance of one state of the fringe."""
        if time == self.rules.rounds or not self.rules.goes_on(first, second):
            self.ends[max(first, 0), max(second, 0)] += chance
        else:
            key = (time, -first - second)
            (self.fringe.items.get(key) or self.fringe.put(key, defaultdict(int)))[first] += chance

    def join(self, key: Key, part: _Diagonal) -> None:
        there = self.diagonals.items.get(key)
        self.diagonals.put(key, part if there is None else there.plus(part))

    def run_diagonals(self, one: int, size: int, leaping: bool) -> None:
        full, limit = self.rules.fronts, self.rules.rounds
        kind = self.kind(0, *full)
        steps: dict[int, _Diagonal] = {}  # By the units that both sides lose together.
        for first, second, weight in kind.weights:
            step = _Diagonal(-first, fmpz_poly([weight]))
            steps[first + second] = step.plus(
                steps.get(first + second, _Diagonal(-first, fmpz_poly()))
            )
        # When each round costs the same in all, 2^i rounds are one multiplication too.
        leaps = [step.times(_Diagonal(0, one)).over(kind.total) for step in steps.values()]
        most = [max(1, max(weight[side] for weight in kind.weights)) for side in (0, 1)]
        while self.diagonals.order:
            (time, diagonal), part = self.diagonals.take()
            progress("Fighting", size + diagonal, size)
            part = self._shed(time, -diagonal, part)
            if not part.chances:
                continue
            rooms = [part.low - full[0], -diagonal - part.low - part.chances.degree() - full[1]]
            room = min(rooms[0] // most[0], rooms[1] // most[1], (limit or size) - time)
            if leaping and len(steps) == 1 and room >= _LEAST_LEAP:
                while len(leaps) < room.bit_length():
                    leaps.append(leaps[-1].times(leaps[-1]).over(one))
                count = 1 << room.bit_length() - 1
                kind.played += count * int(part.chances(1))
                key = (time + count * self.round_time, diagonal + count * next(iter(steps)))
                self.join(key, part.times(leaps[room.bit_length() - 1]).over(one))
            else:
                kind.played += int(part.chances(1))
                shares = part.over(kind.total)
                for lost, step in steps.items():
                    self.join((time + self.round_time, diagonal + lost), shares.times(step))

    def _shed(self, time: int, units: int, part: _Diagonal) -> _Diagonal:
        """Pass on the states at each end of a diagonal in which a side cannot fill its front."""
        size, (first_front, second_front) = len(part.chances), self.rules.fronts
        start = size if time == self.rules.rounds else min(size, max(0, first_front - part.low))
        stop = max(start, min(size, units - second_front - part.low + 1))
        for i in (*range(start), *range(stop, size)):
            if chance := int(part.chances[i]):
                self.arrive(time, part.low + i, units - part.low - i, chance)
        chances = part.chances.truncate(stop) if stop < size else part.chances
        return _Diagonal(part.low + start, chances.right_shift(start) if start else chances)

    def run_fringe(self, size: int) -> None:
        while self.fringe.order:
            (time, diagonal), chances = self.fringe.take()
            progress("Finishing", size + diagonal, size)
            for first, chance in chances.items():
                second = -diagonal - first
                kind = self.kind(time, first, second)
                kind.played += chance
                if share := chance // kind.total:
                    for lost, felled, weight in kind.weights:
                        self.arrive(
                            time + self.round_time, first - lost, second - felled, share * weight
                        )


def follow(
    rules: FightRules,
    start: Dist[Pair],
    sizes: tuple[Pair, Pair],
    rolls: Mapping[Pair, Dist[Pair]],
    every: RoundSummary,
    plan: "Plan | None",
) -> Fight:
    """Fight from each start, which lies between the two `sizes`.

    The losses are the `rolls` for the units engaged, or else those of a plan's best moves.
    """
    first, second = sizes[1]
    longest = rules.longest((first, second), every.idle)
    bits = longest * every.denominator.bit_length() + start.total.bit_length()
    work = min(first, 2 * longest) * min(second, 2 * longest) * bits
    inexact = start.error or (not plan.exact if plan else any(x.error for x in rolls.values()))
    if exact := current().exact or not (inexact or too_costly(bits, work)):
        require_digits(bits)
        require("seconds", work // 10**10, "An exact answer")
        one = start.total * every.denominator**longest
    else:
        require("seconds", min(first, second, longest) // 20_000, "A fight of this size")
        # A chance is divided by a round's total first, so long totals need more bits.
        one = _ROUNDED_ONE << max(0, every.denominator.bit_length() - 16)
    sweep = _Sweep(rules, plan.losses if plan else lambda _, *units: rolls[rules.engaged(*units)])
    alike = not plan and rules.fronts in rolls  # Rounds with full fronts all have one roll.
    for (ours, theirs), weight in start.weights.items():
        chance = one * weight // start.total
        if alike:
            sweep.join((0, -ours - theirs), _Diagonal(ours, fmpz_poly([chance])))
        elif chance:
            sweep.arrive(0, ours, theirs, chance)
    if alike:
        sweep.run_diagonals(one, first + second, leaping=not exact and len(start.weights) == 1)
    sweep.run_fringe(first + second)
    kinds = [kind for kind, _ in sweep.kinds.values()]
    ends = {pair: chance for pair, chance in sweep.ends.items() if chance}
    error = round_up(ratio(one - sum(ends.values()), one)) + start.error
    error += sum(round_up(Fraction(k.error) * k.played * k.repeats / one) for k in kinds if k.error)
    error += 2 * plan.error if plan else 0  # Its moves are best only as far as it could tell.
    rounds = Fraction(sum(kind.played * kind.repeats for kind in kinds), one)
    if not error:
        unit = gcd(*ends.values())
        return Fight(Dist({pair: n // unit for pair, n in ends.items()}), bounded(rounds, 0))
    # Chance that went missing or astray had at most this many rounds still to come, on average.
    remaining = longest * _most_repeats(rolls.values(), rules.rounds is not None)
    if rules.rounds is not None and every.heaviest is None:
        remaining = Fraction(rules.rounds)
    survivors = Dist.mix(ends.items(), error=error, complete=False)
    survivors = survivors.within(*rules.survivors_between(*sizes, every), whole=True)
    return Fight(survivors, bounded(rounds, round_up(Fraction(error) * remaining)))
