"""One schema reads arguments for Python, the command line and HTTP, each in its own words."""

import json
import pickle
from fractions import Fraction
from typing import Annotated, Literal

import pytest

from oddsmith import Report, TooLarge, analysis, d, limits
from oddsmith.analyses.catalog import Chance, Count, Flag, Positive, Range, catalog, find
from oddsmith.analyses.service import problems
from oddsmith.analyses.service.layout import labels
from oddsmith.analyses.service.reading import read_arguments
from oddsmith.analyses.service.writers import in_form_words
from oddsmith.errors import BadArgument
from tests.cli.running import oddsmith, plain_session


@pytest.fixture
def got():
    """Adds a command, and gives what it was last called with."""
    calls = {}
    with plain_session():

        @analysis("raid")
        def raid(
            *,
            ships: Positive = 1,
            stop_at: Annotated[Count, Flag("--until")] = 0,
            masts: Annotated[int, Range(1, 3)] = 1,
            luck: list[Chance] | None = None,
            wind: Chance = "5%",
            side: Literal["port", "starboard"] = "port",
        ) -> Report:
            """A raid."""
            calls.update(locals())
            if stop_at > ships:
                raise BadArgument("stop_at", "`stop_at` cannot pass `ships`, says `the captain`.")
            return Report("Raid", "Done.")

        yield calls


def over_http(values):
    return find("raid").function(**read_arguments(find("raid"), json.dumps(values).encode()))


@pytest.mark.parametrize(
    ("name", "typed", "meant"),
    [
        ("ships", "1,000", 1000),
        ("ships", "1e3", 1000),
        ("ships", "2.0", 2),
        ("luck", "1 in 1,000", [Fraction(1, 1000)]),
        ("wind", "12.5%", Fraction(1, 8)),
        ("side", "Starboard", "starboard"),
    ],
)
def test_text_reads_the_same_everywhere(got, name, typed, meant):
    for ask in (
        lambda: find("raid").function(**{name: typed}),
        lambda: oddsmith("raid", f"--{name}", typed),
        lambda: over_http({name: typed}),
    ):
        got.clear()
        ask()
        assert (got[name], type(got[name])) == (meant, type(meant))


def test_a_default_is_read_too(got):
    find("raid").function()
    assert got["wind"] == Fraction(1, 20)


@pytest.mark.parametrize(
    ("name", "flag", "typed", "message"),
    [
        ("ships", "--ships", "0", "{} must be at least 1, not 0."),
        ("masts", "--masts", "4", "{} must be at most 3, not 4."),
        ("stop_at", "--until", "1.5", "{} must be a whole number, not '1.5'."),
        ("wind", "--wind", "5", "Check {}. A chance runs from 0 to 1, not 5: did you mean 5%?"),
    ],
)
def test_each_front_end_has_its_own_name_for_a_parameter(got, name, flag, typed, message):
    with pytest.raises(BadArgument) as python:
        find("raid").function(**{name: typed})
    assert (python.value.parameter, str(python.value)) == (name, message.format(f"`{name}`"))
    assert oddsmith("raid", flag, typed).errors == message.format(flag) + "\n"
    with pytest.raises(BadArgument) as http:
        over_http({name: typed})
    account = {"kind": "invalid", "message": str(python.value), "parameter": name}
    assert problems.account(http.value) == account
    assert not got


def test_a_message_can_name_other_parameters(got):
    told = oddsmith("raid", "--until", 2).errors
    assert told == "--until cannot pass --ships, says `the captain`.\n"
    with pytest.raises(BadArgument) as raised:
        over_http({"stop_at": 2})
    account = problems.account(pickle.loads(pickle.dumps(raised.value)))  # As from a worker.
    assert account["parameter"] == "stop_at"
    shown = in_form_words(account["message"], labels(find("raid")))
    assert shown == "“Stop at” cannot pass “Ships”, says `the captain`."


@pytest.mark.parametrize(
    "value", [True, None, [1, 2], {}, 1.5, float("nan"), -(10**5000)], ids=type
)
def test_what_is_no_count(got, value):
    with pytest.raises(BadArgument, match="`ships`"):
        find("raid").function(ships=value)


def test_each_front_end_tells_its_own_way_past_a_limit():
    with limits(outcomes=100), pytest.raises(TooLarge) as raised:
        d(1000)
    error = pickle.loads(pickle.dumps(raised.value))
    assert str(error).endswith("with `with oddsmith.limits(outcomes=1000):`.")
    assert problems.account(error)["message"].endswith(
        "with `oddsmith serve --limit outcomes=1000`."
    )
    told = oddsmith("dice", "d1000", "--limit", "outcomes=100").errors
    assert "Raise it with --limit outcomes=1000, or in Python" in told


@pytest.mark.parametrize("command", sorted(catalog()))
def test_every_count_has_a_range_and_every_default_fits(command):
    for each in find(command).parameters:
        if each.kind == "integer" and "bonus" not in each.name:
            assert each.range.least is not None, each.name
        if not each.required:
            assert each.read(each.read(each.default)) == each.read(each.default)
