"""The commands that are no analysis: `serve`, `site` and `completion`."""

from importlib.util import find_spec
from pathlib import Path

from oddsmith.analyses.parameters import Parameter, Range
from oddsmith.cli import terminal
from oddsmith.cli.arguments import Parser
from oddsmith.cli.wording import naming
from oddsmith.report.extras import missing_extra

SUMMARIES = {
    "serve": "Open the web page and its HTTP API on this computer.",
    "site": "Write the web page as a folder that any static host can serve.",
    "completion": "Print the script that makes Tab complete commands in your shell.",
}
_PORT = Parameter("port", "integer", flag="--port", range=Range(0, 65535))


def add_arguments(command: str, parser: Parser) -> Parser:
    """Add one of these commands' arguments to a parser."""
    parser.description = SUMMARIES[command]
    if command == "serve":
        port = "Default: 8765; 0 picks a free one."
        parser.add_argument("--port", default=8765, metavar="N", help=port)
        parser.add_argument("--no-browser", action="store_true", help="Do not open a browser.")
        parser.epilog = "--limit and --load apply to the page too."
    elif command == "site":
        parser.add_argument("folder", metavar="DIR", help="Your other files in it are kept.")
        parser.epilog = "It needs npm. --limit and --load apply to the site too."
    else:
        parser.add_argument("shell", choices=["bash", "zsh", "fish", "powershell"])
        parser.epilog = 'For bash, put this in ~/.bashrc:  eval "$(oddsmith completion bash)"'
    return parser


def run(command: str, words: list[str], help: bool) -> None:
    """Run one of these commands, or show its help."""
    parser = add_arguments(command, Parser(f"oddsmith {command}"))
    if help:
        terminal.say(parser.format_help())
    elif command == "serve":
        _serve(**parser.read(words))
    elif command == "site":
        _site(**parser.read(words))
    else:
        _completion(**parser.read(words))


def _serve(port: str | int, no_browser: bool) -> None:
    with naming([_PORT]):
        number = _PORT.read(port)
    if not all(map(find_spec, ("nicegui", "fastapi", "uvicorn"))):
        raise missing_extra("web", "The web page")
    from oddsmith.web import serve

    serve(port=number, open_browser=not no_browser)


def _site(folder: str) -> None:
    if not find_spec("mdit_py_plugins"):
        raise missing_extra("web", "Building the site")
    from oddsmith.web.site.build import build

    with terminal.showing_progress():
        left_out = build(Path(folder))
    if left_out:
        terminal.warn(
            f"The site leaves out {', '.join(left_out)}, because installed packages are not "
            "copied into it. To include a game, name its file with --load."
        )
    terminal.say(f"The site is in {folder}. Any static host can serve that folder.\n")


def _completion(shell: str) -> None:
    """The script asks `oddsmith` itself for completions, so it never goes stale."""
    from argcomplete.shell_integration import shellcode

    terminal.say(shellcode(["oddsmith"], shell=shell))
