"""Every case by name, and its answer in each tool. This module runs in the browser too."""

from importlib import import_module
from typing import Any

from benchmarks.dice import built_in
from benchmarks.dice.rules import QUESTIONS

GROUPS = {"With a rule": list(QUESTIONS), "Built-in": list(built_in.CASES)}


def answer(tool: str, name: str) -> dict[Any, float]:
    """One case in one tool: the chance of each outcome."""
    module = import_module(tool)
    if name in QUESTIONS:
        found = getattr(QUESTIONS[name](), tool)(module)
    else:
        found = built_in.ask(name, module)
    if tool == "oddsmith":
        return found.probabilities()
    weights = dict(found.items())
    total = sum(weights.values())
    return {outcome: weight / total for outcome, weight in weights.items()}
