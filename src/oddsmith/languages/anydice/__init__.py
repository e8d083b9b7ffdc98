"""The language of AnyDice, compiled to Python and run on Oddsmith's engine."""

from contextlib import suppress
from typing import NamedTuple

from oddsmith.budget import current, limits, metered, refuse, require
from oddsmith.core import Dist, finer
from oddsmith.errors import Misuse, SourceError
from oddsmith.languages.anydice.machine import Machine, TooRough
from oddsmith.languages.anydice.nesting import borrowed_stack
from oddsmith.languages.anydice.parser import parse
from oddsmith.languages.anydice.syntax import Mistake, Statement

__all__ = ["Run", "execute", "run_anydice"]

_FINER_BITS = 960


class Run(NamedTuple):
    """A program's outputs, and a note for each depth setting that cut a result short."""

    outputs: list[tuple[str, Dist[int] | None]]
    notes: list[str]


def run_anydice(source: str, exact: bool = False) -> list[tuple[str, Dist[int] | None]]:
    """Each output of an AnyDice program with its label; None for one that has no outcomes.

    >>> run_anydice('output 2d2 named "two coins"')
    [('two coins', Dist({2: 1, 3: 2, 4: 1}))]
    """
    with limits(exact=exact or current().exact):
        return execute(source).outputs


@metered
@borrowed_stack()
def execute(source: str) -> Run:
    """Run a program for its outputs and notes.

    >>> execute("output [explode d6]").notes
    ['[explode] stops after 2 extra rolls, the "explode depth". ...']
    """
    if not isinstance(source, str):
        raise Misuse(
            f"An AnyDice program is text, not {type(source).__name__}. Read the file first."
        )
    require("characters", len(source), "This program")
    source = source.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    try:
        program = parse(source)
        with suppress(TooRough):
            return _run(source, program)
        with suppress(TooRough), finer(_FINER_BITS):
            return _run(source, program)
        with limits(exact=True):
            return _run(source, program)
    except Mistake as mistake:
        raise SourceError(mistake.cause, source, mistake.at, mistake.hint) from None
    except RecursionError:
        refuse("nesting", "This program nests its calls and brackets too deeply")


def _run(source: str, program: list[Statement]) -> Run:
    machine = Machine(source, program)
    machine.run_program()
    return Run(machine.outputs, list(machine.settings.notes))
