"""Finds the command that the words name, and runs it."""

import os
import sys
from argparse import Namespace
from collections.abc import Callable, Sequence

from oddsmith import budget
from oddsmith.analyses.catalog import Analysis, catalog, load
from oddsmith.analyses.parameters import suggestion
from oddsmith.cli import own_commands, terminal
from oddsmith.cli.arguments import read_arguments, split_options
from oddsmith.cli.inputs import guarding
from oddsmith.cli.wording import naming, reworded
from oddsmith.errors import OddsError
from oddsmith.report.formats import Format, format_of
from oddsmith.report.writers.images import require_renderer


def run(arguments: Sequence[str]) -> None:
    """Do what the words of a command line ask."""
    if "_ARGCOMPLETE" in os.environ:
        from oddsmith.cli.manual import complete

        complete()
    options, words = split_options(arguments)
    if words[:1] == ["help"]:
        options.help, words = True, words[1:]
    if options.output == "-":
        options.output = None
    with guarding(options.output) as check_output:
        for path in options.load:
            load(path)
        _dispatch(words, options, check_output)


def _dispatch(words: list[str], options: Namespace, check_output: Callable[[], None]) -> None:
    with budget.limits(exact=options.exact, **dict(options.limit)):
        if options.version:
            from importlib.metadata import version

            terminal.say(f"oddsmith {version('oddsmith')}\n")
        elif words and words[0] in own_commands.SUMMARIES:
            own_commands.run(words[0], words[1:], options.help)
        elif (found := _named(words)) and not options.help:
            _answer(found, words[len(found.command.split()) :], options, check_output)
        else:
            from oddsmith.cli.manual import command_help, overview

            terminal.say(command_help(found) if found else overview(_group(words)))


def _named(words: list[str]) -> Analysis | None:
    """The analysis whose command starts the words; the other groups load only if there is none."""
    for group in (words[0], None) if words else ():
        known = catalog(group)
        named = [name for name in known if name.split() == words[: len(name.split())]]
        if named:
            return known[max(named, key=len)]
    return None


def _group(words: list[str]) -> str | None:
    """The first word of several commands, if that is all there is; anything more is a mistake."""
    if not words:
        return None
    if words[0].startswith("--"):
        raise OddsError(f"Put the command before {words[0]}. `oddsmith --help` lists them.")
    commands = [*catalog(), *own_commands.SUMMARIES]
    inside = [command for command in commands if command.split()[0] == words[0]]
    if inside and len(words) == 1:
        return words[0]
    typed = " ".join(words[: 2 if inside else 1]).strip()
    groups = [command.split()[0] for command in commands]
    by_last_word = [command for command in commands if command.split()[-1] == typed]
    guess = f": did you mean {by_last_word[0]}?" if by_last_word else ""
    guess = guess or suggestion(typed, inside or commands + groups) or "."
    listing = f"oddsmith {words[0]}" if inside else "oddsmith"
    raise OddsError(f"There is no command {typed!r}{guess} `{listing} --help` lists them.")


def _answer(
    found: Analysis, words: list[str], options: Namespace, check_output: Callable[[], None]
) -> None:
    output = options.output
    arguments = read_arguments(found, words)
    check_output()
    format: Format = options.format or ("text" if output is None else format_of(output))
    # What can be known to fail is refused before the work, not after it.
    if format in ("svg", "png"):
        require_renderer()
    if format == "png" and output is None and sys.stdout.isatty():
        raise OddsError("A PNG picture cannot be shown here. Add --output FILE.png.")
    if output is not None and not os.path.isdir(os.path.dirname(output) or "."):
        raise OddsError(f"Cannot write {output!r}: there is no such folder.")
    with naming(found.schema), terminal.showing_progress():
        report = reworded(found.function(**arguments), found.schema)
    terminal.warn(*report.warnings)
    if options.only:
        report = report.only(options.only)
    if output is None:
        terminal.show(report, format)
    else:
        check_output()  # An analysis may read files of its own.
        report.save(output, format)
