import json
import os
import signal
import subprocess
import sys
from typing import Annotated, Literal

import pytest

from oddsmith import Report, analysis, budget
from oddsmith.analyses.catalog import FileText, Flag, PythonOnly
from oddsmith.cli import own_commands, terminal
from tests.cli.running import oddsmith, plain_session

PROGRAM = [sys.executable, "-m", "oddsmith"]


@pytest.fixture(autouse=True)
def asked():
    """Adds a command that takes every kind of parameter; gives what it was last called with."""
    calls = {}
    with plain_session():

        @analysis("toy echo")
        def echo(
            count: int,
            words: list[str] | None = None,
            *,
            share: float = 0.5,
            side: Literal["left", "right"] = "left",
            sizes: list[int] | None = None,
            loud: bool = False,
            fair: bool = True,
            source: Annotated[str | None, FileText(), Flag("--from")] = None,
            executor: Annotated[object, PythonOnly()] = None,
        ) -> Report:
            """Repeats 100% of it."""
            calls.update(locals(), limits=budget.current())
            budget.progress("Echoing", 1, 4)
            return Report("Écho", f"{6 // count} ± 1.")

        yield calls


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("1", {"count": 1, "words": None, "share": 0.5, "loud": False, "fair": True}),
        (
            "1,000 a --loud b --no-fair",
            {"count": 1000, "words": ["a", "b"], "loud": True, "fair": False},
        ),
        ("-3 -d6+1 -(2) -- --loud", {"count": -3, "words": ["-d6+1", "-(2)", "--loud"]}),
        ("1 --share 70% --side=RIGHT", {"share": 0.7, "side": "right"}),
        ("1 --sizes 2 -3 --sizes 4", {"sizes": [2, -3, 4]}),
        ("--sizes 2 1 a", {"sizes": [2], "count": 1, "words": ["a"]}),
    ],
)
def test_words_become_arguments(asked, words, expected):
    assert oddsmith("toy", "echo", *words.split()).status == 0
    assert {name: asked[name] for name in expected} == expected


def test_common_options_go_anywhere(asked):
    ran = oddsmith("--exact", "toy", "-f", "json", "echo", "2", "--limit", "seconds=1e3")
    assert json.loads(ran.text)["answer"] == "3 ± 1."
    assert (asked["limits"].exact, asked["limits"].seconds) == (True, 1000)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("toy echo", "needs COUNT"),
        ("toy echo 1.5", "COUNT must be a whole number, not '1.5'"),
        (f"toy echo {'9' * 5000}", "COUNT has too many digits"),
        ("toy echo 1 --side lft", "did you mean left?"),
        ("toy echo 1 --lod", "There is no option --lod"),
        ("toy echo 1 --executor x", "There is no option --executor"),
        ("toy echo 1 --format jsn", "did you mean json?"),
        ("toy echo 1 --limit time=3", "The limits are states"),
        ("toy echo 1 --limit seconds=0", "above 0"),
        ("toy echo 1 --from nowhere.txt", "Cannot read 'nowhere.txt'"),
        ("toy echo 1 --output odds.xlsx", "End it in .txt"),
        ("toy echo 1 --output no/folder.txt", "no such folder"),
        ("toy echo 1 --format svg", "nothing to draw"),
        ("toy eco", "did you mean toy echo?"),
        ("leaders", "did you mean civ3 leaders?"),
        ("\x1b[2J", "There is no command"),
        ("civ3 leaders 1 2", "one word too many"),
        ("serve --port 70000", "--port must be at most 65,535"),
        ("--load nowhere.py", "Cannot load"),
    ],
    ids=lambda text: text[:30],
)
def test_bad_input_gets_one_message(words, message):
    ran = oddsmith(*words.split())
    assert (ran.status, ran.text) == (2, "")
    assert message in ran.errors and ran.errors.count("\n") == 1 and "\x1b" not in ran.errors


def test_a_fault_gets_no_traceback(monkeypatch):
    monkeypatch.delenv("ODDSMITH_DEBUG")
    ran = oddsmith("toy", "echo", 0)
    assert ran.status == 1
    assert "ZeroDivisionError in test_commands.py" in ran.errors and "Traceback" not in ran.errors


def test_files_as_windows_saves_them(asked, tmp_path):
    file = tmp_path / "in.txt"
    file.write_bytes("\ufeffdé\r\ntwo\r\n".encode())
    oddsmith("toy", "echo", 1, "--from", file)
    assert asked["source"] == "dé\ntwo\n"
    assert (
        "too long" in oddsmith("toy", "echo", 1, "--from", file, "--limit", "characters=3").errors
    )
    file.write_text("dé", "utf-16")
    assert "not UTF-8" in oddsmith("toy", "echo", 1, "--from", file).errors


def test_output_takes_its_format_from_the_suffix(tmp_path):
    file = tmp_path / "out.JSON"
    assert oddsmith("toy", "echo", 1, "-o", file) == (0, b"", "")
    assert json.loads(file.read_text())["title"] == "Écho"
    assert oddsmith("toy", "echo", "x", "-o", file).status == 2
    assert json.loads(file.read_text())["title"] == "Écho"


def test_a_terminal_that_is_not_utf8():
    assert oddsmith("toy", "echo", 1, encoding="ascii").text.startswith("?cho\n\n6 +/- 1.")
    assert "###" in oddsmith("tries", "5%", encoding="cp1252").text
    assert "Écho" in oddsmith("toy", "echo", 1, "-f", "html", encoding="ascii").text


def test_progress_goes_to_standard_error(monkeypatch):
    monkeypatch.setattr(terminal, "monotonic", iter(range(0, 1000, 100)).__next__)
    ran = oddsmith("toy", "echo", 1)
    assert ran.errors == "Echoing: 1 of 4 (25%)\n" and "Echoing" not in ran.text


def test_help():
    assert "toy echo" in oddsmith().text and "oddsmith tries 5%" in oddsmith("--help").text
    assert "Repeats 100% of it." in oddsmith("toy").text and "tries" not in oddsmith("toy").text
    assert "Choose from left, right." in oddsmith("help", "toy", "echo").text
    assert "--no-browser" in oddsmith("serve", "--help").text


def test_serve_runs_under_the_limits(monkeypatch):
    import oddsmith.web as web

    calls = []
    monkeypatch.setattr(
        web, "serve", lambda **given: calls.append((given, budget.current().states))
    )
    oddsmith("serve", "--port", 0, "--no-browser", "--limit", "states=7")
    assert calls == [({"port": 0, "open_browser": False}, 7)]
    monkeypatch.setattr(own_commands, "find_spec", lambda name: None)
    assert 'install "' in oddsmith("serve").errors.replace(f"-p {sys.executable} ", "")
    assert "needs the web extra" in oddsmith("site", "public").errors


@pytest.mark.parametrize(
    ("typed", "offered"),
    [("oddsmith civ3 l", "leaders"), ("oddsmith draw --measure lon", "longest-run")],
)
def test_tab_completes_in_bash(typed, offered, tmp_path):
    assert "_ARGCOMPLETE" in oddsmith("completion", "bash").text
    asking = {"_ARGCOMPLETE": "1", "COMP_LINE": typed, "COMP_POINT": str(len(typed))}
    asking["_ARGCOMPLETE_STDOUT_FILENAME"] = str(tmp_path / "offers")
    subprocess.run(PROGRAM, env=os.environ | asking, check=True)
    assert (tmp_path / "offers").read_text().strip() == offered


def test_standard_input():
    ran = subprocess.run(
        [*PROGRAM, "run", "-"], input=b"\xef\xbb\xbfoutput d4\r\n", capture_output=True
    )
    assert (ran.returncode, ran.stderr) == (0, b"") and b"25.00%" in ran.stdout


def test_a_closed_pipe_is_quiet():
    words = [*PROGRAM, "dice", "d50000", "--format", "csv"]
    with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


def test_ctrl_c(monkeypatch):
    monkeypatch.setattr(budget, "progress", lambda *_: signal.default_int_handler(2, None))
    assert oddsmith("toy", "echo", 1) == (130, b"", "Stopped.\n")


def test_a_small_command_loads_nothing_heavy():
    script = "import sys, oddsmith.cli as c; c.main(['tries', '5%']); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script]).decode().split()
    heavy = {"numpy", "scipy", "pydantic", "lark", "rich", "vl_convert", "oddsmith.analyses.risk"}
    assert not heavy & set(loaded)


def test_a_list_option_is_never_split_by_guesswork():
    assert "45 tries" in oddsmith("tries", "--for", "90%", "5%").text
    assert "Put the options last" in oddsmith("tries", "--for", "90%", "99%", "5%").errors
