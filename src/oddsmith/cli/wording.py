"""Errors and remarks, with each parameter named as it is typed: `--stop-at`, not `stop_at`."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial

from oddsmith.analyses.parameters import Parameter
from oddsmith.errors import BadArgument, OddsError, renamed
from oddsmith.report import Report, Table


@contextmanager
def naming(parameters: Iterable[Parameter]) -> Iterator[None]:
    """Word a bad argument in the names that the command line gives these parameters."""
    try:
        yield
    except BadArgument as error:
        told = error.naming(_names(parameters))  # Nobody types a positional argument's name.
        raise OddsError(re.sub(r"^Check [A-Z_]+\. ", "", told)) from None


def reworded(report: Report, parameters: Iterable[Parameter]) -> Report:
    """The report, with its remarks in the names that the command line gives these parameters."""
    word = partial(renamed, names=_names(parameters))
    return replace(
        report,
        assumptions=[*map(word, report.assumptions)],
        warnings=[*map(word, report.warnings)],
        parts=[
            replace(part, note=word(part.note))
            if isinstance(part, Table) and "`" in part.note
            else part
            for part in report.parts
        ],
    )


def _names(parameters: Iterable[Parameter]) -> dict[str, str]:
    return {x.name: x.name.upper() if x.positional else x.flag for x in parameters}
