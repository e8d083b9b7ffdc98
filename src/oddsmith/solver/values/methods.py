"""Picking a method: whole numbers where they are quick, else floats, else whole numbers anyway."""

import sys
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from types import ModuleType
from typing import TypeVar

from oddsmith.solver.graph import Graph
from oddsmith.solver.values import rational
from oddsmith.solver.values.equations import Costly
from oddsmith.solver.values.units import Amounts, Endings, Precision, Values

Answer = TypeVar("Answer")


def evaluate(graph: Graph, scores: Amounts, rewards: Amounts, precision: Precision) -> Values:
    """The mean of the final score plus the `rewards` of the moves played, under best play."""
    return _by_cheapest(
        partial(rational.evaluate, graph, scores, rewards),
        lambda floating: floating.evaluate(graph, scores, rewards),
        precision,
    )


def endings(chain: Graph, precision: Precision) -> Endings:
    """Where play goes in a game without choices."""
    return _by_cheapest(
        partial(rational.endings, chain), lambda floating: floating.endings(chain), precision
    )


def _by_cheapest(
    in_whole_numbers: Callable[..., Answer],
    in_floats: Callable[[ModuleType], Answer],
    precision: Precision,
) -> Answer:
    with suppress(Costly):
        return in_whole_numbers(precision, thrifty=precision != "exact")
    if sys.platform != "emscripten":  # A browser has no SciPy.
        from oddsmith.solver.values import batches, floating  # SciPy is slow to load.

        with suppress(batches.Unproven):
            return in_floats(floating)
    return in_whole_numbers("rounded", thrifty=False)
