"""The first side's chance to win from every pair of sizes, and the best choices, in one pass.

States are settled from the smallest up, a diagonal at a time, or with limited rounds a whole table
for each round. The pass runs on whole numbers where that is cheap, and else on wide floats. There
each chance is an average of earlier ones, so its error is at most theirs plus its own rounding.
"""

from collections.abc import Iterator, Mapping
from fractions import Fraction
from math import lcm
from typing import Any

import numpy as np

from oddsmith.budget import current, progress, require
from oddsmith.core import Dist
from oddsmith.core.dist.rounding import too_costly
from oddsmith.errors import OddsError
from oddsmith.numbers import Bounded, as_figure, round_up
from oddsmith.solver.arrays import WIDE, WIDE_ROUNDING
from oddsmith.solver.attrition.rules import (
    FightRules,
    Pair,
    RoundSummary,
    checked_losses,
    heaviest,
)
from oddsmith.solver.rules import Choice

_FLOAT_TARGET = 4e-13
_ROUNDED_BITS = 512  # For platforms whose widest float cannot meet that target.


class _RoundMatrix:
    """One kind of round as matrices: a case is rolled, then one of its options is picked."""

    def __init__(self, result: Dist[Any], limited: bool) -> None:
        self.result = result
        self.choices = [case for case in result.weights if isinstance(case, Choice)]
        self.options = [list(map(checked_losses, case.moves.values())) for case in self.choices]
        self.shares = [result.weights[case] for case in self.choices]
        self.players = [case.player for case in self.choices]
        if plain := {x: w for x, w in result.weights.items() if not isinstance(x, Choice)}:
            self.options.append([checked_losses(Dist(plain))])
            self.shares.append(sum(plain.values()))
            self.players.append(0)
        flat = [option for options in self.options for option in options]
        self.pairs = sorted({pair for option in flat for pair in option.weights})
        scale = lcm(*(option.total for option in flat))
        self.total = scale * result.total
        self.error = result.error + max(option.error for option in flat)
        if not limited and self.pairs[0] == (0, 0):
            if self.choices or len(self.pairs) == 1:
                raise OddsError(
                    "Here each round must cost some side a unit. Limit the rounds, or use solve."
                )
            del self.pairs[0]
            self.error *= result.total / (result.total - plain[0, 0])
            self.total, self.shares = result.total - plain[0, 0], [1]
        width = max(map(len, self.options))
        if width > 256:
            raise OddsError("Here a Choice can have at most 256 moves. Use solve for more.")
        padded = [x for options in self.options for x in (options * width)[:width]]
        self.matrix: Any = np.array(
            [[x.weights.get(pair, 0) * (scale // x.total) for pair in self.pairs] for x in padded],
            object,
        )
        self.losses = np.array(self.pairs).T[:, :, None]
        self.signs = np.array([[[-1 if player else 1]] for player in self.players])
        self._mixed: dict[bytes, Dist[Pair]] = {}

    def after_picking(self, picks: bytes) -> Dist[Pair]:
        """The round's losses when each case takes the option with this place in its list."""
        picks = picks[: len(self.options)]
        if picks not in self._mixed:
            picked = (x[pick % len(x)] for x, pick in zip(self.options, picks, strict=True))
            cases = zip(picked, self.shares, strict=True)
            self._mixed[picks] = Dist.mix(
                cases, error=self.result.error, complete=self.result.complete
            )
        return self._mixed[picks]


class Plan:
    """Win chances and best moves for all sizes up to a pair; `error` bounds each chance."""

    def __init__(self, rules: FightRules, results: Mapping[Pair, Dist[Any]], size: Pair) -> None:
        self.rules, self.size = rules, size
        limited = rules.rounds is not None
        self.kinds = {units: _RoundMatrix(result, limited) for units, result in results.items()}
        kinds = self.kinds.values()
        base = lcm(*(kind.total for kind in kinds))
        rolls = (roll for kind in kinds for options in kind.options for roll in options)
        most = heaviest(rolls) if all(kind.result.complete for kind in kinds) else None
        self.every = RoundSummary(base, any((0, 0) in kind.pairs for kind in kinds), most)
        depth = rules.longest(size, self.every.idle)
        self.layers = depth if limited else 1
        states = (size[0] + 1) * (size[1] + 1) * self.layers
        require("states", states, "Solving every smaller fight too")
        bits = depth * base.bit_length()
        products = states * max((kind.matrix.size for kind in kinds), default=0)
        work = products * max(bits, 1000) // 3  # NumPy's loops are that much quicker than Python's.
        self.exact = current().exact or not too_costly(bits, work)
        roundings = max((len(kind.pairs) + len(kind.shares) + 8 for kind in kinds), default=0)
        rounding = roundings * WIDE_ROUNDING
        self.whole = self.exact or depth * rounding > _FLOAT_TARGET or base > 10**300
        if self.exact:
            require("megabytes", states // self.layers * bits // 2**22, "An exact answer")
        else:
            bits = _ROUNDED_BITS
        require("seconds", products * (max(bits, 1000) if self.whole else 30) // 10**10)
        self.one = base**depth if self.exact else 2**bits if self.whole else 1
        rounding = 0.0 if self.exact else 2.0**-bits if self.whole else rounding
        self.error = round_up(depth * (rounding + max((kind.error for kind in kinds), default=0)))
        cases = max((len(kind.options) for kind in kinds), default=0)
        self.picks = np.zeros((self.layers, size[0] + 1, size[1] + 1, cases), np.uint8)
        self._fill(object if self.whole else WIDE)

    def _fill(self, number: Any) -> None:
        # Chances to win and to fail are both kept, and a choice goes by the smaller, whose
        # relative precision lets it tell moves apart even in a hopeless fight.
        table = np.zeros((2, self.size[0] + 1, self.size[1] + 1), number)
        table[0, 1:, : self.rules.floors[1] + 1] = self.one
        table[1] = self.one - table[0]
        before = table
        for kind in self.kinds.values():
            kind.matrix = kind.matrix.astype(number)
        for layer in range(self.layers):
            if self.rules.rounds is not None:
                before = table.copy()
            for kind, firsts, seconds in self._groups(layer):
                left = tuple(np.maximum(np.array([[firsts], [seconds]]) - kind.losses, 0))
                wins, fails = before[0][left], before[1][left]
                likely = (wins.sum(0) > fails.sum(0)).astype(bool)
                worths = kind.matrix @ np.where(likely, -fails, wins)
                worths = worths.reshape(len(kind.shares), -1, len(firsts))
                if kind.choices:
                    picks = (worths * kind.signs).argmax(1)
                    self.picks[layer, firsts, seconds, : len(picks)] = picks.T
                    worths = np.take_along_axis(worths, picks[:, None], 1)
                summed = np.abs(np.array(kind.shares, number) @ worths[:, 0])
                smaller = summed // kind.total if self.whole else summed / number(kind.total)
                table[likely.astype(int), firsts, seconds] = smaller
                table[1 - likely, firsts, seconds] = self.one - smaller
        self.wins, self.fails = table

    def _groups(self, layer: int) -> Iterator[tuple[_RoundMatrix, Any, Any]]:
        """Sets of states of one kind, in an order in which each depends only on earlier ones."""
        (fronts, size), diagonals = (self.rules.fronts, self.size), sum(self.size)
        spans = {
            kind: [
                range(n, 1 + (n if n < front else most))
                for n, front, most in zip(units, fronts, size, strict=True)
            ]
            for units, kind in self.kinds.items()
        }
        if self.rules.rounds is not None:
            for kind, (down, across) in spans.items():
                for top in range(0, len(down), rows := 1 + 20_000 // (len(across) + 1)):
                    progress("Planning", layer, self.layers)
                    firsts, seconds = np.meshgrid(down[top : top + rows], across)
                    if firsts.size:
                        yield kind, firsts.ravel(), seconds.ravel()
            return
        for units in range(diagonals + 1):
            progress("Planning", units, diagonals)
            for kind, (down, across) in spans.items():
                low = max(down.start, units - across.stop + 1)
                high = min(down.stop, units - across.start + 1)
                if low < high:
                    yield kind, np.arange(low, high), units - np.arange(low, high)

    def chance(self, first: int, second: int) -> Fraction:
        """The chance that the first side wins from these sizes."""
        self._require_planned(first, second)
        won = self.wins[first, second]
        error = self.error and round_up(self.error + 2.0**-53)
        if not self.whole and 0 < (nearest := float(won)) < 1:
            return Bounded(nearest, error)
        if error and not (won and self.fails[first, second]):
            sure = self.rules.foregone((first, second), self.every)
            error = error if sure is None else 0.0
        top, bottom = (won, self.one) if self.whole else float(won).as_integer_ratio()
        return as_figure(top, bottom, error)

    def _require_planned(self, first: int, second: int) -> None:
        if not (0 <= first <= self.size[0] and 0 <= second <= self.size[1]):
            raise OddsError(
                f"This plan covers from (0, 0) to {self.size} units, not {first, second}."
            )

    def _picks(self, fought: int, first: int, second: int) -> tuple[_RoundMatrix, bytes]:
        rounds = self.rules.rounds
        layer = 0 if rounds is None else min(rounds - fought, self.layers) - 1
        kind = self.kinds[self.rules.engaged(first, second)]
        return kind, self.picks[layer, first, second].tobytes()

    def losses(self, fought: int, first: int, second: int) -> Dist[Pair]:
        """The losses of the next round with best play, after some rounds have been fought."""
        kind, picks = self._picks(fought, first, second)
        return kind.after_picking(picks) if kind.choices else kind.result

    def moves(self, first: int, second: int) -> dict[Choice, Any]:
        """A best move for each choice of the first round; of tied moves, the first listed."""
        self._require_planned(first, second)
        if not self.rules.goes_on(first, second):
            return {}
        kind, picks = self._picks(0, first, second)
        return {
            c: list(c.moves)[i % len(c.moves)] for c, i in zip(kind.choices, picks, strict=False)
        }
