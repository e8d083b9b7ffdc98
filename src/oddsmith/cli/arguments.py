"""From an analysis's parameters to a parser of its words, and from the words to its arguments.

This is argparse because it loads in a tenth of the time of Cyclopts or Typer, and start-up is
most of the time that a small command takes.
"""

import argparse
import shlex
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from typing import Any, NoReturn, get_args

from oddsmith import budget
from oddsmith.analyses.catalog import Analysis
from oddsmith.analyses.parameters import Parameter, suggestion
from oddsmith.cli.inputs import text_of
from oddsmith.cli.wording import naming
from oddsmith.errors import OddsError
from oddsmith.report import Format

_SHORT_FLAGS = ("-h", "-f", "-o")
_LIMITS = get_args(budget.Limit)
_FORMAT = Parameter("format", "string", flag="--format", choices=get_args(Format))
_LIMIT = Parameter("limit", "number", flag="--limit")
_PLACEHOLDERS = {"chance": "CHANCE", "integer": "N", "number": "N"}


class Parser(argparse.ArgumentParser):
    """A parser that raises `OddsError`, and never takes `--for` to be short for `--format`."""

    def __init__(self, prog: str = "oddsmith", **options: Any) -> None:
        options |= {"add_help": False, "allow_abbrev": False}
        super().__init__(prog, formatter_class=argparse.RawDescriptionHelpFormatter, **options)
        self.register("type", None, _typed)

    def error(self, message: str) -> NoReturn:
        """Refuse the words."""
        message = message.removeprefix("argument ").rstrip(".")
        message = message.replace("the following arguments are required:", "This command needs")
        end = "" if message.endswith("?") else "."
        raise OddsError(f"{message}{end} See `{self.prog} --help`.")

    def read(self, words: Sequence[str]) -> dict[str, Any]:
        """The values that the words give, leaving out those not given."""
        values, extra = self.parse_known_intermixed_args(words)
        if flags := [word.split("=")[0] for word in extra if word.startswith("--")]:
            known = [word.strip("[]|") for word in self.format_usage().split()]
            known += [f"--{name}" for name in vars(common_options(Parser()).parse_args([]))]
            self.error(f"There is no option {flags[0]}{suggestion(flags[0], known)}")
        if extra:
            self.error(f"{_typed(extra[0])!r} is one word too many. Quote any text that has spaces")
        return {name: value for name, value in vars(values).items() if value not in (None, [])}


def protect(words: Iterable[str]) -> list[str]:
    """Hide from argparse, behind a space, the minus that starts a value such as `-d6` or `-2`.

    >>> protect(["dice", "-d6+7", "-o", "out.csv", "--", "--d4"])
    ['dice', ' -d6+7', '-o', 'out.csv', ' --d4']
    """
    protected, options_ended = [], False
    for word in words:
        option = word in _SHORT_FLAGS or (word.startswith("--") and word[2:3].isalpha())
        if word == "--" and not options_ended:
            options_ended = True
        elif word.startswith("-") and (options_ended or not option):
            protected.append(f" {word}")
        else:
            protected.append(word)
    return protected


def _typed(word: str) -> str:
    """A word as it was before `protect`."""
    return word[1:] if word.startswith(" -") else word


def split_options(words: Sequence[str]) -> tuple[argparse.Namespace, list[str]]:
    """The options that every command takes, and the other words, protected."""
    with naming([_FORMAT, _LIMIT]):
        return common_options(Parser()).parse_known_args(protect(words))


def common_options(parser: Parser) -> Parser:
    """Add the options that every command takes."""
    add = parser.add_argument_group("options of every command").add_argument
    formats = "text, json, csv, markdown, html, svg or png."
    add(
        "-f", "--format", type=_FORMAT.read, choices=_FORMAT.choices, metavar="FORMAT", help=formats
    )
    add("-o", "--output", metavar="FILE", help="Write a file; its suffix gives the format.")
    add("--only", metavar="WORDS", help="Keep the tables and charts with this in their title.")
    add("--exact", action="store_true", help="Insist on exact fractions, and show them.")
    limits = f"Change a limit: {', '.join(_LIMITS)}."
    add("--limit", type=_limit, action="append", default=[], metavar="NAME=N", help=limits)
    add("--load", action="append", default=[], metavar="FILE", help="Add a Python file's analyses.")
    add("--version", action="store_true", help="Show the version.")
    add("-h", "--help", action="store_true", help="Show help and an example.")
    return parser


def _limit(word: str) -> tuple[str, float]:
    name, equals, value = word.partition("=")
    if not equals or name not in _LIMITS:
        raise argparse.ArgumentTypeError(
            f"write it as seconds=600, not {_typed(word)!r}. The limits are {', '.join(_LIMITS)}"
        )
    return name, float("inf") if value in ("inf", "none") else _LIMIT.read(value)


def add_parameters(parser: Parser, parameters: list[Parameter], *, greedy: bool = True) -> Parser:
    """Add an analysis's parameters; a list option takes every word after it if `greedy`."""
    for parameter in parameters:
        options: dict[str, Any] = {"help": _help(parameter).replace("%", "%%")}
        if parameter.kind == "boolean" and not parameter.positional:
            action = "store_true" if parameter.default is False else argparse.BooleanOptionalAction
            options |= {"action": action, "default": None}
        else:
            options["metavar"] = _placeholder(parameter)
        if parameter.positional:
            required, optional = ("+", "*") if parameter.many else (None, "?")
            count = required if parameter.required else optional
            added = parser.add_argument(parameter.name, nargs=count, default=None, **options)
        else:
            if parameter.many:
                options |= {"action": "extend", "nargs": "+" if greedy else 1}
            added = parser.add_argument(
                parameter.flag, dest=parameter.name, required=parameter.required, **options
            )
        if not parameter.file:
            added.completer = partial(_offers, parameter)  # type: ignore[attr-defined]
    return parser


def read_arguments(found: Analysis, words: Sequence[str]) -> dict[str, Any]:
    """The texts that protected words give an analysis, with each file's text in place.

    >>> from oddsmith.analyses.catalog import find
    >>> read_arguments(find("tries"), ["5%", "--within", "1,000"])
    {'within': '1,000', 'chances': ['5%']}
    """
    name = f"oddsmith {found.command}"
    parameters = found.schema
    try:
        given = add_parameters(Parser(name), parameters).read(words)
    except OddsError as first:
        # A list option that stands before the positional words has swallowed them.
        try:
            given = add_parameters(Parser(name), parameters, greedy=False).read(words)
        except OddsError:
            raise first from None
        if any(p.positional and p.many and len(given.get(p.name, ())) > 1 for p in parameters):
            raise OddsError(
                "It is unclear where the values of a list option end. Put the options last, as "
                f"in `{command_line(found, found.example)}`."
            ) from None
    for parameter in parameters:
        if parameter.file and (paths := given.get(parameter.name)) is not None:
            given[parameter.name] = [*map(text_of, paths)] if parameter.many else text_of(paths)
    return given


def command_line(found: Analysis, arguments: Mapping[str, Any]) -> str:
    """The command that asks an analysis with these arguments; FILE stands for a file's text.

    >>> from oddsmith.analyses.catalog import find
    >>> command_line(find("tries"), {"chances": ["1 in 20"], "within": 10})
    "oddsmith tries '1 in 20' --within 10"
    """
    words = ["oddsmith", *found.command.split()]
    places = [i for i, p in enumerate(found.parameters) if p.positional and p.name in arguments]
    for index, parameter in enumerate(found.parameters):
        value = arguments.get(parameter.name, parameter.default)
        values = value if isinstance(value, list | tuple) else [] if value is None else [value]
        typed = ["FILE" if parameter.file else str(each) for each in values]
        if index <= max(places, default=-1):
            words += typed
        elif isinstance(value, bool) and value != parameter.default:
            words.append(parameter.flag if value else f"--no-{parameter.flag[2:]}")
        elif typed and value != parameter.default:
            words += [parameter.flag, *typed]
    return shlex.join(words)


def _placeholder(parameter: Parameter) -> str:
    if parameter.file:
        return "FILE"
    if parameter.positional:
        return parameter.name.upper()
    return _PLACEHOLDERS.get(parameter.kind, parameter.flag[2:].split("-")[-1].upper())


def _help(parameter: Parameter) -> str:
    sentences = [parameter.help]
    if parameter.file:
        sentences.append("A file's name, or - for standard input.")
    if parameter.choices:
        sentences.append(f"Choose from {', '.join(map(str, parameter.choices))}.")
    default = parameter.default
    if default not in (None, "", (), []) and default is not False and not parameter.file:
        shown = " ".join(map(str, default)) if isinstance(default, list | tuple) else default
        sentences.append(f"Default: {'on' if default is True else shown}.")
    return " ".join(sentences)


def _offers(parameter: Parameter, **_context: Any) -> list[str]:
    return [*map(str, parameter.suggest.values() if parameter.suggest else parameter.choices)]
