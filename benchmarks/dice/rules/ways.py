"""The two ways to ask a question, and what Icepool needs for a fold or a die with symbols."""

from collections.abc import Callable
from typing import Any, NamedTuple


class Ways(NamedTuple):
    """For each tool, a function from its module to the distribution that is asked for."""

    oddsmith: Callable[[Any], Any]
    icepool: Callable[[Any], Any]


def evaluate(i, step, start, *pools, finish=lambda state: state, any_order=False):
    """Icepool's `MultisetEvaluator` for a rule. It picks its own order if the rule allows any."""

    class Rule(i.MultisetEvaluator):
        def initial_state(self, order, *_):
            if not any_order and order != i.Order.Descending:
                raise i.UnsupportedOrder
            return start

        def next_state(self, state, order, face, *counts):
            return step(state, face, *counts)

        def final_outcome(self, state, *_):
            return finish(state)

    return Rule().evaluate(*pools)


def symbol_die(i, faces):
    """Icepool's die of tuples that add place by place."""
    return i.Die([i.Vector(face) for face in faces])
