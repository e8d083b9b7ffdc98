"""The language's rules, against enumeration and its manual."""

import operator
from fractions import Fraction
from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from oddsmith import run_anydice
from oddsmith.languages.anydice import execute
from tests.anydice.oracle import chances, rolls, uniform


@pytest.mark.parametrize(
    ("expression", "number"),
    [
        ("1 + 2 * 3 - 4", 3), ("2 ^ 3 ^ 2", 64), ("-2 ^ 2", 4), ("3 > 2 > 1", 0), ("1 | 0 & 0", 0),
        ("2 * 3 @ 456", 12), ("10 - 3 - 2", 5), ("10 - (3 - 2)", 9), ("1 = 1 + 1 & 1", 0),
        ("-7 / 2", -3), ("7 / -2", -3), ("7 / 0", 0), ("2 ^ -1", 0), ("-1 ^ -3", -1), ("0 ^ 0", 1),
        ("2 ^ 70", 2**70), ("!5", 0), ("!0", 1), ("!{1, -1}", 1), ("-{1, 2}", -3), ("- -2", 2),
        ("{1, 2} * {3, 4}", 21), ("{1, 2, 3} >= 2", 2), ("2 < {1, 2, 3}", 1), ("{2} > {1, 5}", 1),
        ("{1} < {1, 0}", 1), ("{1, 2} = {2, 1}", 0), ("#{1, 3..5, 7:2, 1..3:2}", 12),
        ("#{2d6}", 11), ("#{4..1}", 0), ("#{1:-2}", 0), ("#-230", 3), ("#1000", 4), ("#0", 1),
        ("#(3d6)", 3), ("#(1d(3d6))", 3), ("#(-(3d6))", 3), ("#(d2d6)", 1), ("#(3d6 + 0)", 1),
        ("#(3d{})", 0), ("{1, 3} @ {10, 20, 30}", 40), ("4 @ {1, 2}", 0), ("0 @ {1, 2}", 0),
        ("2 @ -456", -5), ("9 @ 3d6", 0), ("d0", 0), ("0d6", 0), ("5d1", 5), ("d{} + 5", 5),
        ("d{} - 5", -5), ("d{} | 5", 1), ("{1, 2} + d{}", 3), ("[absolute {-1, -2}]", 3),
        ("[count {1, 1, 2} in {1, 2, 2}]", 4), ("[{1, 2} contains 2]", 1), ("[maximum of 3d6]", 18),
        ("1 @ [reverse {1, 2, 3}]", 3), ("1 @ [sort {1, 3, 2}]", 3),
        ("[highest of 2 and {1, 2}]", 3),
        ("[highest 0 of 3d6]", 0), ("[explode d1]", 3), ("007", 7), ("1 \\ a remark \\ + 1", 2),
    ],
)  # fmt: skip
def test_an_expression_has_one_value(expression, number):
    assert chances(f"output {expression}") == {number: 1}


@pytest.mark.parametrize(
    "expression",
    [
        "{}",
        "d{}",
        "0d{}",
        "d{} * 2",
        "d{} + d{}",
        "d6 > d{}",
        "1@d{}",
        "d2d{} + 1",
        "[explode d{}]",
    ],
)
def test_an_empty_output_is_none(expression):
    assert run_anydice(f"output {expression}") == [("output 1", None)]


@pytest.mark.parametrize(
    ("expression", "results"),
    [
        ("{1, 1, 2}", [1, 1, 2]),
        ("d-3", [-3, -2, -1]),
        ("(-2)d2", [-2, -3, -3, -4]),
        ("#22d2", [2, 3, 3, 4]),
        ("3 - 2d2", [1, 0, 0, -1]),
        ("d2d2", [1, 1, 2, 2, 2, 3, 3, 4]),
        ("d{2d2}", [2, 3, 4]),
        ("d4 <= {1, 2}", [1, 1, 1, 0]),
        ("d{-3, 3} / 2", [-1, 1]),
        ("d{0, 2} & d{0, 3}", [0, 0, 0, 1]),
        ("1@(-2d2)", [-1, -1, -1, -2]),
        ("[explode d2]", [1, 1, 1, 1, 3, 3, 5, 6]),
        ("[highest d2 of 2d1]", [1, 2]),
        ("[count d2 in {1, 1, 2}]", [2, 1]),
        (
            "[highest 2 of 2d2 and d3]",
            [sum(sorted(r)[1:]) for r in product([1, 2], [1, 2], [1, 2, 3])],
        ),
    ],
)
def test_dice_have_the_listed_results(expression, results):
    assert chances(f"output {expression}") == uniform(results)


@given(st.integers(1, 4), st.lists(st.integers(-2, 4), min_size=1, max_size=4), st.integers(0, 5))
def test_pools_match_every_roll(count, faces, n):
    pool, every = f"{count}d{{{', '.join(map(str, faces))}}}", rolls(count, faces)
    above = max(0, count - n) // 2
    for expression, rule in {
        f"[highest {n} of {pool}]": lambda r: sum(r[:n]),
        f"[lowest {n} of {pool}]": lambda r: sum(r[::-1][:n]),
        f"[middle {n} of {pool}]": lambda r: sum(r[above : above + n]),
        f"{{1, 1, {n + 1}}}@{pool}": lambda r: 2 * r[0] + sum(r[n : n + 1]),
        f"[count {{1, {n}}} in {pool}]": lambda r: r.count(1) + r.count(n),
        f"[{pool} contains {n}]": lambda r: int(n in r),
        f"[absolute {pool}]": lambda r: abs(sum(r)),
        f"[lowest of {pool} and {n}]": lambda r: min(sum(r), n),
        f"[sort {pool}]": sum,
    }.items():
        assert chances(f"output {expression}") == uniform(map(rule, every))


_TERMS = {"d2": [1, 2], "2d2": [2, 3, 3, 4], "X": [0, 1, 1], "Y": [2, 3], "3": [3], "{1,2}": [3]}


@given(st.lists(st.tuples(st.sampled_from("+-"), st.sampled_from(list(_TERMS))), max_size=6))
def test_long_sums_match_every_roll(terms):
    program = "X: d{0,1,1} Y: d2 + 1 output Y output 0" + "".join(map("".join, terms))
    signs = [1 if sign == "+" else -1 for sign, _ in terms]
    every = product(*[_TERMS[term] for _, term in terms])
    assert chances(program) == uniform(sum(map(operator.mul, signs, roll)) for roll in every)


def test_labels_show_variables():
    program = """N: 3 > 1 D: 2d6 E: d6 F: d6 + 1 S: {1, 2} output 1
        output 1 named "[N] [D] [E] [F] [S] [n] [2]" output 1 named "" output 1"""
    labels = [label for label, _ in run_anydice(program)]
    assert labels == ["output 1", "1 2d6 d6 d{?} {?} [n] [2]", "", "output 4"]


def test_outcomes_are_integers_and_never_booleans():
    program = (
        "function: f X:n { result: X > 1 } output 1 < 2 output d2 = 1 output [f d2] output {1=1}"
    )
    assert {type(x) for _, dist in run_anydice(program) for x in dist.weights} == {int}


def test_space_never_matters():
    program = "X:2loopNover{1,2}{ifN=1{outputdXdX}elseif1{output2ddX}}"
    spaced = "X: 2 output d X d X output 2 d (d X)"
    assert run_anydice(program) == run_anydice(spaced)


def test_a_file_from_windows_reads_as_a_clean_one():
    clean = 'output 2d6 named "dégâts\nx"\n\\ a remark \\\noutput d4'
    saved = "\ufeff" + clean.replace("\n", "\r\n").replace("output d4", "output\u00a0d4")
    assert run_anydice(saved) == run_anydice(clean)


def test_position_order_turns_dice_digits_and_sorting_but_not_sequences():
    first = 'set "position order" to "lowest first" output '
    assert chances(first + "1@3d4") == uniform(roll[-1] for roll in rolls(3, 4))
    assert chances(first + "1@246 * 100 + 1@{7, 5} * 10 + 1@[sort {7, 5}]") == {675: 1}


def test_names_and_text_never_become_python():
    program = 'function: import os X { result: X } __: 4 output [import os __] named "{0}\'); #"'
    assert [(label, dist[4]) for label, dist in run_anydice(program)] == [("{0}'); #", 1)]


class TestFunctions:
    def test_parameters_take_their_kinds(self):
        program = """function: A:n and B:s and C:d and E {
            result: A * 1000 + #B * 100 + #C * 10 + #E }
            output [{1, 2} and 55 and {7, 7} and {1..4}]"""
        assert chances(program) == {3114: 1}

    def test_words_may_be_keywords(self):
        assert chances("function: set X to if { result: X } output [set 2 to if]") == {2: 1}

    def test_a_later_definition_replaces_an_earlier_one(self):
        program = """function: f { result: [absolute -1] } X: [f]
            function: absolute X { result: 20 } output X + [f]"""
        assert chances(program) == {21: 1}

    def test_cases_with_no_result_are_dropped(self):
        program = (
            "function: f X:n { if X > 5 { result: d{} } if X > 2 { result: X } } output [f 2d4]"
        )
        assert chances(program) == uniform(x for x in map(sum, rolls(2, 4)) if 2 < x <= 5)

    def test_scope_is_dynamic_and_ends_with_the_call(self):
        program = """function: inner { result: X } function: outer { X: 5 result: [inner] }
            X: 1 output [inner] * 100 + [outer] * 10 + X"""
        assert chances(program) == {151: 1}

    def test_variables_carry_over_with_the_first_parameter_fastest(self):
        program = """function: A:n B:n { I: I + 1 result: 100 * I + 10 * A + B }
            I: 0 output [d2 (d2)]"""
        assert chances(program) == uniform([111, 221, 312, 422])

    def test_rolls_are_visited_in_descending_order(self):
        program = "function: R:s { I: I + 1 result: 100 * I + 10 * 1@R + 2@R } I: 0 output [2d2]"
        assert chances(program) == uniform([122, 221, 221, 311])

    def test_carrying_over_holds_in_a_large_expansion(self):
        program = "function: R:s { if R = 6 { N: N + 1 } result: N } N: 0 output [6d6]"
        # The 252 rolls that hold a six come first, and the others inherit that count.
        assert max(chances(program)) == 252
        assert chances(program)[252] == Fraction(5**6 + 6, 6**6)

    def test_an_assignment_to_a_parameter_does_not_leak(self):
        program = "function: A:n B:n { B: B + A result: B } output [d3 10]"
        assert chances(program) == uniform([11, 12, 13])

    def test_a_remembered_call_is_not_reused_nearer_the_depth_limit(self):
        program = """function: down N:n { if N = 0 { result: 0 } result: 1 + [down N - 1] }
            function: later { result: [down 2] * 10 + [deeper] }
            function: deeper { result: [down 3] }
            set "maximum function depth" to 4 X: [down 3] output X * 100 + [later]"""
        assert chances(program) == {322: 1}

    def test_built_in_functions_count_as_calls(self):
        program = (
            'function: f { result: [absolute 1] } set "maximum function depth" to 1 output [f]'
        )
        assert chances(program) == {}


@pytest.mark.parametrize(
    ("program", "setting"),
    [
        ("output [explode d6]", "explode depth"),
        ("function: f { result: 1 + [f] } output [f]", "maximum function depth"),
    ],
)
def test_a_depth_that_changed_a_result_is_named(program, setting):
    (note,) = execute(program).notes
    assert f'set "{setting}" to' in note


def test_a_depth_that_changed_nothing_is_not_named():
    assert (
        execute("function: f N:n { if N { result: [f N - 1] } result: 0 } output [f 9]").notes == []
    )


def test_a_sum_and_a_choice_of_positions_of_one_pool_stay_apart():
    expected = uniform(2 * roll[1] + roll[2] for roll in rolls(3, 4))
    assert chances("output 3d4 + 2 output {2, 2, 3}@3d4") == expected
