"""What the command line says about itself: help pages and shell completion."""

import shutil
import textwrap
from typing import Any

from oddsmith.analyses.catalog import Analysis, catalog
from oddsmith.cli.arguments import Parser, add_parameters, command_line, common_options
from oddsmith.cli.own_commands import SUMMARIES, add_arguments

_MOST_EXAMPLES = 12


def overview(group: str | None) -> str:
    """The commands of one group or of all, with examples."""
    found = [each for name, each in sorted(catalog().items()) if group in (None, name.split()[0])]
    summaries = {each.command: each.summary for each in found} | ({} if group else SUMMARIES)
    margin = max(map(len, summaries)) + 4
    commands = [_fill(text, f"  {name}".ljust(margin)) for name, text in summaries.items()]
    # One example for each game is enough until the reader asks about that game.
    shown = found if group else {each.command.split()[0]: each for each in found[::-1]}.values()
    examples = sorted(command_line(each, each.example) for each in shown)[:_MOST_EXAMPLES]
    parser = Parser(
        usage=f"oddsmith {group + ' ' if group else ''}COMMAND [ARGUMENTS] [OPTIONS]",
        description="\n".join(
            [
                "Exact odds and best decisions for any game of chance.\n\ncommands:",
                *commands,
                "\nexamples:",
                *(f"  {example}" for example in examples),
            ]
        ).replace("%(", "%%("),
        epilog="Add --help to a command to see what it takes.",
    )
    return common_options(parser).format_help()


def command_help(found: Analysis) -> str:
    """What one command answers, what it takes, and an example."""
    name = f"oddsmith {found.command}"
    paragraphs = [found.summary, *found.description.split("\n\n")]
    description = "\n\n".join(_fill(text) for text in paragraphs if text)
    example = command_line(found, found.example)
    parser = Parser(name, description=f"{description}\n\nexample:\n  {example}")
    usage = add_parameters(parser, found.parameters).format_usage()
    parser.usage = usage.removeprefix("usage: ").rstrip().replace("%", "%%")
    return common_options(parser).format_help()


def _fill(text: str, lead: str = "") -> str:
    width = min(100, max(50, shutil.get_terminal_size().columns - 2))
    return textwrap.fill(text or "-", width, initial_indent=lead, subsequent_indent=" " * len(lead))


def complete() -> None:
    """Answer the shell's request for completions, and exit."""
    from argcomplete import autocomplete

    parsers = {"": Parser()}
    branches: dict[str, Any] = {}

    def parser_of(command: str, summary: str = "") -> Parser:
        if command not in parsers:
            parent, _, word = command.rpartition(" ")
            if parent not in branches:
                branches[parent] = parser_of(parent).add_subparsers()
            parsers[command] = branches[parent].add_parser(word, help=summary.replace("%", "%%"))
        return parsers[command]

    for command, found in catalog().items():
        common_options(add_parameters(parser_of(command, found.summary), found.parameters))
    for command, summary in SUMMARIES.items():
        add_arguments(command, parser_of(command, summary))
    autocomplete(common_options(parsers[""]), always_complete_options=False)
