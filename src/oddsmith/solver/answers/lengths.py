"""How many steps a game without choices can take, and their chances when it is large."""

from collections.abc import Container

from oddsmith.budget import progress
from oddsmith.numbers import round_up
from oddsmith.solver import cycles
from oddsmith.solver.graph import Graph
from oddsmith.solver.values.units import UNITS


def _fewest(chain: Graph, goals: Container[int]) -> int:
    """The fewest steps from the start to any of these nodes."""
    steps, wave, seen = 0, {0}, {0}
    while wave and not any(node in goals for node in wave):
        wave = {target for node in wave for target in chain.successors(node)} - seen
        seen |= wave
        steps += 1
    return steps


def extremes(chain: Graph) -> tuple[int, int | None]:
    """The fewest and the most steps by listed outcomes; a cycle leaves no most."""
    fewest, layers = _fewest(chain, chain.ends), cycles.layers(chain)
    return fewest, len(layers) - 1 if layers else None


def first_cut(chain: Graph) -> int:
    """The first step that can have an outcome which is not listed."""
    return 1 + _fewest(chain, {chain.owner(move) for move in chain.cut})


def in_floats(chain: Graph, steps: int) -> tuple[dict[int, int], float]:
    """The units of chance of ending at each step, and a bound on the error of any share of them.

    Nothing is subtracted, so a sum of n terms is off by at most n roundings of its own size.
    Play passes such an error on, but never enlarges it.
    """
    import numpy as np  # Slow to load.

    from oddsmith.solver.arrays import WIDE, WIDE_ROUNDING

    size = len(chain.states)
    widths = np.diff(np.array(chain.first_edge, int)[np.array(chain.first_move)])
    totals = (total for move, total in enumerate(chain.totals) for _ in chain.leads_to(move))
    shares = list(zip(chain.weights, totals, strict=True))
    as_float = {
        (w, total): WIDE(str((w << 128) // total)) / WIDE(2.0**128) for w, total in set(shares)
    }
    order = np.argsort(chain.targets, kind="stable")
    chances = np.array(list(map(as_float.__getitem__, shares)), WIDE)[order]
    sources = np.repeat(np.arange(size), widths)[order]
    targets, firsts, terms = np.unique(
        np.array(chain.targets)[order], return_index=True, return_counts=True
    )
    ends = np.array(list(chain.ends))
    roundings = (terms + 4 + len(ends) * np.isin(targets, ends)).astype(WIDE)
    mass = np.zeros(size, WIDE)
    mass[0] = 1
    ended, rounded, left = {}, 0.0, 1.0
    for step in range(1, steps + 1):
        progress("Playing on", step, steps)
        arrived = np.add.reduceat(mass[sources] * chances, firsts)
        mass[0] = 0  # Only the start may have no way in.
        mass[targets] = arrived
        rounded += float(arrived @ roundings)
        if units := int(mass[ends].sum() * 2.0**128):
            ended[step] = units
        mass[ends] = 0
        if (left := float(mass.sum())) < 1e-18:
            break
    floored = (len(shares) + 1) * steps / UNITS
    # Scaling the shares to add up to 1 can double the error.
    return ended, round_up(2.01 * (rounded * WIDE_ROUNDING + left + floored))
