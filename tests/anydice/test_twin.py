"""Programs give the answers, or make the mistakes, that an independent interpreter finds."""

import re
from random import Random

import pytest
from hypothesis import given, reject, settings
from hypothesis import strategies as st

from oddsmith import run_anydice
from oddsmith.errors import SourceError
from oddsmith.languages.anydice import calls, expansion, interpreter
from tests.anydice import twin
from tests.anydice.programs import FAMILIES, write
from tests.anydice.twin.values import TooBig

KINDS_OF_MISTAKE = {
    "variable": "The variable .* has no value",
    "function": "There is no function|is not defined yet",
    "condition": "`if` needs a number",
    "loop": "`loop` needs a sequence",
    "position": "The position before @",
    "range": "must be a number, not a die",
    "setting": "There is no setting|must be a number above 0|The position order is",
}
# Values of CASES_PER_ANSWER, MANY_CASES and MANY_RUNS that between them force every shortcut.
SHORTCUTS = [(0.001, 5000, 50), (0.2, 5000, 0), (3, 0, 3), (1000, 0, 0), (1000, 5000, 0)]


def expected(program):
    try:
        return twin.run(program)
    except twin.Mistake as mistake:
        return mistake.kind, mistake.line


def found(program):
    try:
        outputs = run_anydice(program, exact=True)
    except SourceError as error:
        for kind, words in KINDS_OF_MISTAKE.items():
            if re.search(words, error.cause):
                return kind, error.line
        return "syntax", None  # Two parsers need not give up at the same place.
    return [(label, {} if dist is None else dict(dist.items())) for label, dist in outputs]


def compare(program):
    answer = expected(program)
    assert found(program) == answer, program
    for answer_cost, many_cases, many_runs in SHORTCUTS:
        with pytest.MonkeyPatch.context() as patch:  # Small pools then take the path of large ones.
            patch.setattr(expansion, "FEW_CASES", 0)
            patch.setattr(expansion, "CASES_PER_ANSWER", answer_cost)
            patch.setattr(calls, "MANY_CASES", many_cases)
            patch.setattr(calls, "CASES_PER_STAGE", 0.01)
            patch.setattr(calls, "MANY_RUNS", many_runs)
            patch.setattr(interpreter, "MANY_PASSES", many_runs)
            assert found(program) == answer, program


@pytest.mark.parametrize("family", FAMILIES)
@settings(max_examples=100)
@given(seed=st.integers(0, 2**32))
def test_random_programs_match_the_twin(family, seed):
    try:
        compare(write(family, Random(seed)))
    except TooBig:
        reject()


@pytest.mark.parametrize(
    ("program", "kind", "line"),
    [
        ("output 1\noutput X", "variable", 2),
        ("function: f X:n {\nif X = 2 {\nresult: [g]\n}\n}\noutput [f d2]", "function", 3),
        ("if d2 { }", "condition", 1),
        ("\nloop X over 3 { }", "loop", 2),
        ("output d2@{1, 2}", "position", 1),
        ("output {1..d2}", "range", 1),
        ('set "position order" to 1', "setting", 1),
        ("output X\noutput (1", "syntax", None),
    ],
)
def test_each_kind_of_mistake_is_told_apart(program, kind, line):
    assert found(program) == expected(program) == (kind, line)
