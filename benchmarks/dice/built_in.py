"""Questions that each tool answers with its own operations, with no rule of the user's."""

from collections import Counter
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import partial
from typing import Any

STANDARD = (4, 6, 8, 10, 12)
CASES: dict[str, tuple[Any, ...]] = {
    "4d6": ("total", 4, 6),
    "20d10": ("total", 20, 10),
    "300d6": ("total", 300, 6),
    "50d100": ("total", 50, 100),
    "100 dice of uneven faces": ("uneven", 100),
    "(2d6)d6": ("rolled_count", 2, 6, 6),
    "(10d10)d10": ("rolled_count", 10, 10, 10),
    "d20 * d20": ("product", 1, 20),
    "10d20 * 10d20": ("product", 10, 20),
    "d500 * d500": ("product", 1, 500),
    "2d20, highest 1": ("highest", 2, 20, 1),
    "100d100, lowest 1": ("lowest", 100, 100, 1),
    "4d6, highest 3": ("highest", 4, 6, 3),
    "10d10, highest 5": ("highest", 10, 10, 5),
    "100d20, highest 20": ("highest", 100, 20, 20),
    "200d6, highest 100": ("highest", 200, 6, 100),
    "8d12, lowest 3": ("lowest", 8, 12, 3),
    "40d100, lowest 10": ("lowest", 40, 100, 10),
    "21d20, middle 7": ("middle", 21, 20, 7),
    "d4 to d12, highest 2": ("mixed", 1, 2),
    "6 each of d4 to d12, highest 10": ("mixed", 6, 10),
    "6d6, 5s and 6s": ("successes", 6, 6),
    "300d10, 9s and 10s": ("successes", 300, 10),
    "5d6, largest set": ("largest_set", 5, 6),
    "100d10, largest set": ("largest_set", 100, 10),
    "5d6, longest run": ("longest_run", 5, 6),
    "30d20, longest run": ("longest_run", 30, 20),
    "3d6 against 2d6, pairs won": ("opposed", 3, 2, 6),
    "12d10 against 10d10, pairs won": ("opposed", 12, 10, 10),
    "7 of 60 cards, 4 copies": ("copies", 60, 4, 7),
    "13 of 52 cards, total": ("hand_total", 13, 4, 13),
    "40 of 312 cards, largest set": ("hand_set", 13, 24, 40),
    "8d6 cancelled by 8d6, total": ("cancelled", 8, 6),
    "12d10 cancelled by 12d10, total": ("cancelled", 12, 10),
    "8d6 cancelled by 8d6, highest": ("best_left", 8, 6),
    "8d6 and 8d6, dice in common": ("common", 8, 6),
    "best 4 of 8d6 with best 4 of 8d8, largest set": ("joined", 8, 4),
    "(3d6)d10, highest 3": ("rolled_pool", 3, 10),
    "8d10 exploding 5 deep, highest 4": ("exploding", 8, 10, 5),
    "12d10, total, largest set and 1s": ("measures", 12, 10),
    "12 dice with two symbols": ("symbols", 12),
}
UNEVEN = [0, 0, 1, 1, 2, 3, 5, 8]
SYMBOLS = [(0, 0), (1, 0), (1, 0), (2, 0), (0, 1), (0, 1), (1, 1), (0, 2)]


def _cards(ranks: int, copies: int) -> dict[int, int]:
    return dict.fromkeys(range(1, ranks + 1), copies)


def _oddsmith(o: Any) -> dict[str, Callable[..., Any]]:
    d = o.d
    return {
        "total": lambda n, s: n @ d(s),
        "uneven": lambda n: n @ o.Dist(UNEVEN),
        "rolled_count": lambda n, s, t: (n @ d(s)) @ d(t),
        "product": lambda n, s: (n @ d(s)) * (n @ d(s)),
        "highest": lambda n, s, k: d(s).pool(n).highest(k).sum(),
        "lowest": lambda n, s, k: d(s).pool(n).lowest(k).sum(),
        "middle": lambda n, s, k: d(s).pool(n).middle(k).sum(),
        "mixed": lambda n, k: o.Pool(*[d(s) for s in STANDARD] * n).highest(k).sum(),
        "successes": lambda n, s: d(s).pool(n).count(lambda face: face >= s - 1),
        "largest_set": lambda n, s: d(s).pool(n).largest_set(),
        "longest_run": lambda n, s: d(s).pool(n).longest_run(),
        "opposed": lambda n, m, s: d(s).pool(n).versus(d(s).pool(m)).map(lambda score: score[0]),
        "copies": lambda size, c, n: o.Deck({1: c, 0: size - c}).draw(n).count(1),
        "hand_total": lambda r, c, n: o.Deck(_cards(r, c)).draw(n).sum(),
        "hand_set": lambda r, c, n: o.Deck(_cards(r, c)).draw(n).largest_set(),
        "cancelled": lambda n, s: (d(s).pool(n) - d(s).pool(n)).sum(),
        "best_left": lambda n, s: (d(s).pool(n) - d(s).pool(n)).highest().sum(),
        "common": lambda n, s: (d(s).pool(n) & d(s).pool(n)).size(),
        "joined": lambda n, k: (d(6).pool(n).highest(k) + d(8).pool(n).highest(k)).largest_set(),
        "rolled_pool": lambda n, s: d(s).pool(n @ d(6)).highest(3).sum(),
        "exploding": lambda n, s, depth: d(s).pool(n).explode(depth=depth).highest(4).sum(),
        "measures": lambda n, s: (
            d(s)
            .pool(n)
            .measure(
                total=lambda r: r.sum(), alike=lambda r: r.largest_set(), ones=lambda r: r.count(1)
            )
            .map(tuple)
        ),
        "symbols": lambda n: o.Dist(SYMBOLS).pool(n).sum(),
    }


def _icepool(i: Any) -> dict[str, Callable[..., Any]]:
    d = i.d

    def measures(roll: Any) -> Any:
        return roll.sum(), roll.largest_count(), roll.keep_outcomes([1]).size()

    return {
        "total": lambda n, s: n @ d(s),
        "uneven": lambda n: n @ i.Die(UNEVEN),
        "rolled_count": lambda n, s, t: (n @ d(s)) @ d(t),
        "product": lambda n, s: (n @ d(s)) * (n @ d(s)),
        "highest": lambda n, s, k: d(s).highest(n, k),
        "lowest": lambda n, s, k: d(s).lowest(n, k),
        "middle": lambda n, s, k: d(s).middle(n, k),
        "mixed": lambda n, k: i.Pool([d(s) for s in STANDARD] * n).highest(k).sum(),
        "successes": lambda n, s: n @ (d(s) >= s - 1),
        "largest_set": lambda n, s: d(s).pool(n).largest_count(),
        "longest_run": lambda n, s: d(s).pool(n).largest_straight(),
        "opposed": lambda n, m, s: d(s).pool(n).sort_pair(">", d(s).pool(m)).size(),
        "copies": lambda size, c, n: i.Deck({1: c, 0: size - c}).deal(n).sum(),
        "hand_total": lambda r, c, n: i.Deck(_cards(r, c)).deal(n).sum(),
        "hand_set": lambda r, c, n: i.Deck(_cards(r, c)).deal(n).largest_count(),
        "cancelled": lambda n, s: (d(s).pool(n) - d(s).pool(n)).sum(),
        "best_left": lambda n, s: (d(s).pool(n) - d(s).pool(n)).highest(1).sum(),
        "common": lambda n, s: (d(s).pool(n) & d(s).pool(n)).size(),
        "joined": lambda n, k: (d(6).pool(n).highest(k) + d(8).pool(n).highest(k)).largest_count(),
        "rolled_pool": lambda n, s: (n @ d(6)).map(lambda count: d(s).highest(count, 3)),
        "exploding": lambda n, s, depth: d(s).explode_to_pool(n, depth=depth).highest(4).sum(),
        "measures": lambda n, s: i.multiset_function(measures)(d(s).pool(n)),
        "symbols": lambda n: (n @ i.Die([i.Vector(face) for face in SYMBOLS])).map(
            tuple, star=False
        ),
    }


def _dyce(y: Any) -> dict[str, Callable[..., Any]]:
    H, P = y.H, y.P

    expand = partial(y.expand, min_path_probability=Fraction(0))  # Else it drops rare branches.

    def over_rolls(rule: Callable[..., int], *pools: Any) -> Any:
        return expand(lambda *results: rule(*(result.roll for result in results)), *pools)

    def pairs_won(ours: Sequence[int], theirs: Sequence[int]) -> int:
        return sum(a > b for a, b in zip(ours[::-1], theirs[::-1], strict=False))

    return {
        "total": lambda n, s: n @ H(s),
        "uneven": lambda n: n @ H(UNEVEN),
        "rolled_count": lambda n, s, t: expand(lambda count: count.outcome @ H(t), n @ H(s)),
        "product": lambda n, s: (n @ H(s)) * (n @ H(s)),
        "highest": lambda n, s, k: (n @ P(s)).at(slice(-k, None)),
        "lowest": lambda n, s, k: (n @ P(s)).at(slice(k)),
        "middle": lambda n, s, k: (n @ P(s)).at(slice((n - k) // 2, (n + k) // 2)),
        "mixed": lambda n, k: P(*STANDARD * n).at(slice(-k, None)),
        "successes": lambda n, s: n @ H(s).ge(s - 1),
        "largest_set": lambda n, s: over_rolls(lambda r: max(Counter(r).values()), n @ P(s)),
        "longest_run": lambda n, s: over_rolls(_longest_run, n @ P(s)),
        "opposed": lambda n, m, s: over_rolls(pairs_won, n @ P(s), m @ P(s)),
    }


def _longest_run(roll: Sequence[int]) -> int:
    return max(Counter(face - i for i, face in enumerate(sorted(set(roll)))).values())


TOOLS = {"oddsmith": _oddsmith, "icepool": _icepool, "dyce": _dyce}


def ask(name: str, tool: Any) -> Any:
    """One case in one tool's module, as that tool's own kind of distribution."""
    operation, *sizes = CASES[name]
    return TOOLS[tool.__name__](tool)[operation](*sizes)


def can_ask(name: str, tool: Any) -> bool:
    """Whether a case is written for a tool."""
    return CASES[name][0] in TOOLS[tool.__name__](tool)
