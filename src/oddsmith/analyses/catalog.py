"""The list of analyses, from which commands, forms and endpoints derive."""

import inspect
import os
import pkgutil
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cache, cached_property, wraps
from importlib import import_module
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from typing import TYPE_CHECKING, Any

from oddsmith import analyses, budget
from oddsmith.analyses.parameters import (
    Chance,
    Count,
    FileText,
    Flag,
    ItemEnd,
    Parameter,
    Positive,
    PythonOnly,
    Range,
    Suggest,
    check,
    read_parameters,
)
from oddsmith.errors import Misuse, OddsError
from oddsmith.report import Report

if TYPE_CHECKING:
    from docstring_parser import Docstring

__all__ = ["Analysis", "Chance", "Count", "FileText", "Flag", "Positive", "PythonOnly", "Range"]
__all__ += ["ItemEnd", "Suggest", "analysis", "catalog", "find", "load"]

# Paths of Python files that add analyses. It lives in the environment so that workers inherit it.
LOAD_VARIABLE = "ODDSMITH_LOAD"
ENTRY_POINTS = "oddsmith.analyses"
# Every command has these options, so no analysis may take their names.
_RESERVED = ("exact", "format", "help", "limit", "load", "only", "output", "version")


@dataclass(frozen=True)
class Analysis:
    """One question: its command words, its function, and the arguments of a worked example.

    >>> find("civ3 leaders").parameters[0].name
    'techs'
    """

    command: str
    function: Callable[..., Report]
    example: Mapping[str, Any]

    @property
    def summary(self) -> str:
        """The first paragraph of the docstring."""
        return " ".join((inspect.getdoc(self.function) or "").split("\n\n")[0].split())

    @property
    def description(self) -> str:
        """The paragraphs between the summary and `Args:`, without Python examples."""
        paragraphs = (self._docstring.description or "").split("\n\n")[1:]
        prose = [" ".join(text.split()) for text in paragraphs if ">>>" not in text]
        return "\n\n".join(prose).strip()

    @cached_property
    def parameters(self) -> list[Parameter]:
        """What a user can set, in order, with the help for each."""
        helps = {arg.arg_name: arg.description or "" for arg in self._docstring.params}
        helps = {name: text.split(">>>")[0] for name, text in helps.items()}
        return [
            replace(each, help=" ".join(helps.get(each.name, "").split())) for each in self.schema
        ]

    @cached_property
    def schema(self) -> list[Parameter]:
        """The parameters without their help, which spares loading the docstring parser."""
        parameters = read_parameters(self.function)
        if name := next((each.name for each in parameters if each.name in _RESERVED), None):
            raise Misuse(f"Every command has --{name}: rename that in {self.function.__name__}().")
        return parameters

    @cached_property
    def _docstring(self) -> "Docstring":
        from docstring_parser.google import parse

        return parse(inspect.getdoc(self.function) or "")


_analyses: dict[str, Analysis] = {}


def analysis(
    command: str, /, **example: Any
) -> Callable[[Callable[..., Report]], Callable[..., Report]]:
    """Make a typed, documented function a command, a web form and an HTTP endpoint.

    The keywords are the worked example that its page opens on. Whoever calls the function, its
    arguments are first read and checked by their annotations. It runs under the work budget, and
    also takes `exact=True`. docs/add-a-game.md has a whole example.
    """

    def register(function: Callable[..., Report]) -> Callable[..., Report]:
        @wraps(function)
        def ask(*args: Any, exact: bool | None = None, **kwargs: Any) -> Report:
            call = inspect.signature(function).bind(*args, **kwargs)
            call.apply_defaults()
            given = {each.name: call.arguments[each.name] for each in found.schema}
            call.arguments.update(check(found.schema, given))
            with budget.limits(exact=budget.current().exact if exact is None else bool(exact)):
                report = budget.metered(function)(*call.args, **call.kwargs)
            if not isinstance(report, Report):
                raise Misuse(f"The {command} analysis must return a Report.")
            return report

        ask.__annotations__ = function.__annotations__  # From Python 3.14, `wraps` may lose them.
        found = _analyses[command] = Analysis(command, ask, example)
        return ask

    return register


def catalog(group: str | None = None) -> dict[str, Analysis]:
    """The analyses by command; only those of one first word, and quicker, if `group` is given.

    >>> list(catalog("civ3"))
    ['civ3 leaders']
    """
    own = [m.name for m in pkgutil.iter_modules(analyses.__path__) if group in (None, m.name)]
    for name in own:
        import_module(f"{analyses.__name__}.{name}")
    if group is None or not own:
        _load_packages()
    for path in _paths_to_load():
        _load_file(Path(path).resolve())
    return {name: found for name, found in _analyses.items() if group in (None, name.split()[0])}


def find(command: str) -> Analysis:
    """The analysis with these command words, loading no more than it takes.

    >>> find("tries").command
    'tries'
    """
    found = catalog(command.partition(" ")[0]).get(command) or catalog().get(command)
    if found is None:
        raise OddsError(f"There is no command {command!r}. Run `oddsmith --help` for the list.")
    return found


def load(path: str | os.PathLike[str]) -> None:
    """Add the analyses of a Python file, in this process and in any that it starts."""
    file = Path(path).resolve()
    _load_file(file)
    os.environ[LOAD_VARIABLE] = os.pathsep.join(dict.fromkeys([*_paths_to_load(), str(file)]))


def _paths_to_load() -> list[str]:
    return [path for path in os.environ.get(LOAD_VARIABLE, "").split(os.pathsep) if path]


@cache
def _load_file(file: Path) -> None:
    spec = spec_from_file_location(f"oddsmith_loaded_{file.stem}", file)
    if not (file.is_file() and spec and spec.loader):
        raise OddsError(f"Cannot load {str(file)!r}: it must be a Python file, ending in .py.")
    sys.modules[spec.name] = module = module_from_spec(spec)
    spec.loader.exec_module(module)


@cache
def _load_packages() -> None:
    from importlib.metadata import entry_points

    for entry in entry_points(group=ENTRY_POINTS):
        entry.load()
