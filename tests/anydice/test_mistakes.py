"""Mistakes are placed and explained, absurd programs are refused, and nothing else is raised."""

import re
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from oddsmith import OddsError, TooLarge, limits, run_anydice
from oddsmith.errors import SourceError
from tests.anydice.oracle import chances
from tests.anydice.programs import FAMILIES, write


@pytest.mark.parametrize(
    ("marked", "words"),
    [
        ("‸2d6 + 1", "Write: output 2d6 + 1"),
        ("output d6\n‸3d8", "Write: output 3d8"),
        ("function: f X { ‸X + 1 }", "needs `result:`"),
        ("output 2d8 ‸4d6", "side by side"),
        ("output {1 ‸2}", "comma is missing"),
        ("‸Output 3d6", "`output` must be in lower case"),
        ("‸OUTPUT 3d6", "`output` must be in lower case"),
        ("‸ouput 3d6", "Did you mean `output`?"),
        ("function: f { ‸return: 1 }", "Did you mean `result`?"),
        ("output 4d6 ‸drop lowest", "[highest 3 of 4d6]"),
        ("output 5d8 ‸drop highest 2", "[lowest 3 of 5d8]"),
        ("output 2d20‸kl1", "[lowest 1 of 2d20]"),
        ("output 3d6‸!", "[explode d6]"),
        ("output ‸highest 2 of 5d8", "Write [highest 2 of 5d8]."),
        ("output ‸max(d6, d8)", "[highest of d8 and d6]"),
        ("output ‸[higest 1 of 2d20]", "[highest 3 of 4d6]"),
        ("function: roll twice X { result: X } output ‸[roll twise 1]", "[roll twice _]"),
        ("output ‸[f] function: f { result: 1 }", "Move its definition"),
        ("output ‸[2d6 + 1]", "Group with ( )"),
        ("output ‸[highest 1 of 2d20\noutput d6", "[ is never closed"),
        ("output 2d6‸)", "closes nothing"),
        ("output 2d6 ‸+", "missing after `+`"),
        ("output 3‸d", "number of sides"),
        ("output 2D‸6", "lower-case d"),
        ("output [highest 1 of 2‸D20]", "lower-case d"),
        ("output 4d‸F", "d{-1, 0, 1}"),
        ("output d6 * 1‸.5", "whole"),
        ("output d6 =‸= 1", "single ="),
        ("X ‸= 3", "`X: ...`"),
        ("‸bonus: 3", "`BONUS: ...`"),
        ("output d6 named ‸\u201cx\u201d", "straight double quotes"),
        ('output d6 ‸"x"', "needs `named`"),
        ("output d6 ‸\\ remark", "comment is never closed"),
        ('output ‸legacy "4d6h3"', "legacy"),
        ("X: d6\n‸if X > 3 { output 1 }", ":n"),
        ("X: 1 if X = 0 { } else ‸if X + d6 { }", "is a die"),
        ("function: f R:s { ‸if R { result: 1 } } output [f 9d6]", "is a sequence"),
        ("if 1 ‸output 2", "needs { }"),
        ("loop N ‸over 3 { }", "{1..N}"),
        ("output {1‸..d6}", "not a die"),
        ("output d2‸@3d6", "not a die"),
        ("DAMAGE: 3 output DAMAGE + ‸DAMGE", "Did you mean DAMAGE?"),
        ("function: f X:n { if X > 1 { Y: 1 } result: X + ‸Y } output [f d4]", "Y has no value"),
        ('X: 1 output 1 named "[X] and [‸Y]"', "Y has no value"),
        ("function: f { ‸output 1 }", "cannot `output`"),
        ("function: f { ‸result: 1 X: 2 }", "last thing"),
        ("function: f X:‸x { }", ":n for a number"),
        ("‸result: 1", "inside a function"),
        ('set ‸"explode dept" to 3', 'Did you mean "explode depth"?'),
        ('set ‸"explode depth" to 0', "above 0"),
        ('set ‸"position order" to 1', "lowest first"),
    ],
)
def test_a_mistake_has_its_place_and_its_fix(marked, words):
    with pytest.raises(SourceError) as raised:
        run_anydice(marked.replace("‸", ""))
    assert raised.value.offset == marked.index("‸")
    assert words in f"{raised.value.cause} {raised.value.hint}"


def test_the_message_draws_a_caret():
    with pytest.raises(SourceError) as raised:
        run_anydice("X: 1\r\noutput X + Y")
    assert str(raised.value).splitlines()[:3] == [
        "Line 2, column 12: The variable Y has no value.",
        "  output X + Y",
        "             ^",
    ]


def test_code_that_never_runs_is_never_refused():
    assert chances("if 0 { output 999999999d999999999 - d999999999 + [f X] } output 1") == {1: 1}


@pytest.mark.parametrize(
    ("program", "limit"),
    [
        ("output 9999999999d6", "outcomes"),
        ("output 9^(9^(9^9))", "digits"),
        ("X: 2 loop I over {1..99} { X: X * X }", "digits"),
        ("output {1..10^12}", "outcomes"),
        ("X: {1} loop I over {1..99} { X: {X, X} }", "outcomes"),
        ("loop A over {1..100000} { loop B over {1..100000} { X: 1 } }", "seconds"),
        ("loop A over {1..1000} { loop B over {1..1000} { output 1 } }", "outcomes"),
        ('function: f { result: [f] } set "maximum function depth" to 99999 output [f]', "nesting"),
        ('set "explode depth" to 10^9 output [explode d6]', "outcomes"),
        ("function: R:s { result: R = {1} } output [100d12]", "states"),
        ("function: A:n B:n C:n { result: A * B * C } output [d9999 (d9999) (d9999)]", "states"),
        ("output [highest 10^8 of (10^9)d6]", "digits"),
        pytest.param("output " + "(" * 9999 + "1" + ")" * 9999, "nesting", id="brackets"),
        pytest.param("output " + "!" * 9999 + "1", "nesting", id="signs"),
    ],
)
def test_an_absurd_program_is_refused_by_a_named_limit(program, limit):
    with pytest.raises(TooLarge, match=f"limits\\({limit}="):
        run_anydice(program)


def test_endless_work_runs_out_of_time():
    program = """function: f X { result: [f 2 * X] + [f 2 * X + 1] }
        set "maximum function depth" to 99 output [f 1]"""
    with limits(seconds=0.1), pytest.raises(TooLarge, match="seconds"):
        run_anydice(program)


@pytest.mark.parametrize(
    ("program", "number"),
    [
        ("X: 1 output " + "X + (" * 190 + "1" + ")" * 190, 191),
        ("X: 1 output X" + " + X" * 3000, 3001),
        (
            "function: f {"
            + "loop I over {1} { if 1 {" * 90
            + "result: 7"
            + "}}" * 90
            + "} output [f]",
            7,
        ),
        ("X: 900 " + " else ".join(f"if X <= {n} {{ output {n} }}" for n in range(999)), 900),
        ('function: f { result: 1 + [f] } set "maximum function depth" to 200 output [f]', 200),
        ("output #" + "9" * 5000, 5000),
    ],
    ids=["brackets", "terms", "blocks", "branches", "calls", "digits"],
)
def test_long_and_deep_programs_run(program, number):
    assert chances(program) == {number: 1}


def test_a_raised_nesting_limit_is_honoured():
    program = 'function: f { result: 1 + [f] } set "maximum function depth" to 2000 output [f]'
    with limits(nesting=2000):
        assert chances(program) == {2000: 1}


def test_deep_runs_leave_the_recursion_limit_as_it_was():
    program = 'function: f {{ result: 1 + [f] }} set "maximum function depth" to {} output [f]'
    before, depths = sys.getrecursionlimit(), [200, 30, 190, 120] * 10
    with ThreadPoolExecutor(4) as threads:
        results = list(threads.map(chances, map(program.format, depths)))
    assert results == [{depth: 1} for depth in depths]
    with pytest.raises(TooLarge):
        run_anydice(program.format(999))
    assert sys.getrecursionlimit() == before


_PIECES = re.findall(
    r"\S+|\n",
    """output named function: result: loop over if else set to d d highest of X Y :n :s
    0 1 2 2d6 4d6 {1,2} { } [ ] ( ) , .. : + - * / ^ @ # ! = < & | \\ " ? é""",
)


def answers_or_refuses(program):
    with limits(seconds=0.2), suppress(OddsError):
        assert all(isinstance(label, str) for label, _ in run_anydice(program))


@settings(max_examples=600)
@given(st.lists(st.sampled_from(_PIECES), max_size=10), st.sampled_from(["", " "]))
def test_any_run_of_tokens_answers_or_refuses(pieces, gap):
    answers_or_refuses(gap.join(pieces))
    answers_or_refuses("output " + gap.join(pieces))


@settings(max_examples=400)
@given(st.integers(0, 2**32), st.sampled_from(_PIECES) | st.text(max_size=3), st.integers(0, 4))
def test_a_damaged_program_answers_or_refuses(seed, piece, lost):
    random = Random(seed)
    program = " ".join(write(random.choice(FAMILIES), random).split())
    at = random.randrange(len(program))
    answers_or_refuses(program[:at] + piece + program[at + lost :])
