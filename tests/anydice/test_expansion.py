"""Functions of dice with too many cases to run, against closed forms and enumeration."""

from fractions import Fraction
from math import comb, perm

import pytest

from oddsmith import TooLarge, limits, run_anydice
from tests.anydice.oracle import chances, rolls, uniform
from tests.anydice.test_twin import compare


@pytest.mark.parametrize(
    ("body", "rule"),
    [
        ("result: (R >= 5) - (R = 1)", lambda r: sum(x >= 5 for x in r) - r.count(1)),
        ("result: 10 * 1@R + (R = 1@R)", lambda r: 10 * r[0] + r.count(r[0])),
        ("result: {1, 2}@R - #R@R", lambda r: r[0] + r[1] - r[-1]),
        ("if R + 0 > 20 { result: 3@R }", lambda r: r[2] if sum(r) > 20 else None),
        ("result: R > {5, 5, 2}", lambda r: int(r > [5, 5, 2])),
    ],
)
def test_a_body_that_reads_part_of_a_roll(body, rule):
    assert chances(f"function: R:s {{ {body} }} output [5d6]") == uniform(map(rule, rolls(5, 6)))


@pytest.mark.parametrize(
    "body",
    [
        "result: R >= 4",
        "result: [count {4..12} in R]",
        "result: [hits R]",
        "N: 0 loop X over R { if X + 1 > 4 { N: N + 1 } } result: N",
        "N: 0 loop P over {1..#R} { N: N + (P@R >= 4) } result: N",
    ],
)
def test_a_count_over_a_huge_pool_is_binomial(body):
    program = (
        f"function: hits S:s {{ result: S > 3 }} function: f R:s {{ {body} }} output [f 100d12]"
    )
    assert chances(program) == {k: Fraction(comb(100, k) * 3**k, 4**100) for k in range(101)}


def test_the_lowest_of_a_huge_pool():
    lowest = chances("function: R:s { result: 1@[reverse R] } output [100d12]")
    assert lowest[1] == 1 - Fraction(11, 12) ** 100


def test_dice_that_are_only_compared_are_not_multiplied_out():
    names = "ABCDEFGHIJ"
    tests = " ".join(f"if {x} + 2 >= 18 {{ result: {n} }}" for n, x in enumerate(names, 1))
    program = f"function: {':n '.join(names)}:n {{ {tests} result: 0 }} output [{'(d20)' * 10}]"
    assert chances(program)[10] == Fraction(3, 4) ** 9 / 4


def test_a_deep_explosion_is_worked_out_once_for_each_depth():
    program = """function: f X:n { if X >= 5 { result: 1 + [f d6] } result: 0 }
        set "maximum function depth" to 150 output [f d6]"""
    assert chances(program)[150] == Fraction(1, 3**150)


def test_weights_that_double_go_over_to_a_proven_bound():
    chance = Fraction(2, 3)
    for _ in range(15):
        chance = chance**2 + (1 - chance) ** 2 / 3
    program = """function: f A:n B:n { if A != B { result: 0 } if A { result: 1 } result: d3 = 1 }
        X: d3 > 1 loop I over {1..15} { X: [f X X] } output X"""
    ((_, rounded),) = run_anydice(program)
    assert 0 < rounded.error < 1e-12
    assert abs(Fraction(rounded[1]) - chance) <= rounded.error
    ((_, exact),) = run_anydice(program, exact=True)
    assert (exact.error, exact[1]) == (0, chance)


def test_a_rare_condition_on_rounded_weights_keeps_its_bound():
    program = """function: same X:n { result: X } function: top X:n { if X >= 1499 { result: X } }
        output [top [same 1500d{0:99, 1}]]"""
    ((_, dist),) = run_anydice(program)
    truth = Fraction(1, 1 + 1500 * 99)
    assert dist.error < 1e-12
    assert abs(Fraction(dist[1500]) - truth) <= dist.error


def test_a_loop_over_neighbours_in_a_roll_too_large_to_list():
    program = """function: R:s { Z: 0 loop P over {2..#R} { Z: Z + (P@R != (P-1)@R) }
        result: Z + 1 } output [16d12]"""
    onto = {k: sum((-1) ** j * comb(k, j) * (k - j) ** 16 for j in range(k)) for k in range(1, 13)}
    assert chances(program) == {k: Fraction(comb(12, k) * n, 12**16) for k, n in onto.items()}


def test_a_loop_over_the_faces_of_a_roll_too_large_to_list():
    program = """function: R:s { M: 0 loop F over {1..20} { M: [highest of M and R = F] }
        result: M } output [12d20]"""
    assert chances(program)[1] == Fraction(perm(20, 12), 20**12)


def test_dice_join_the_cases_one_at_a_time():
    program = """function: A:n B:n C:n D:n E:n F:n { H: 0 loop X over {A, B, C, D, E, F} {
        H: [highest of H and X] } result: H } output [1d20 1d20 1d20 1d20 1d20 1d20]"""
    assert chances(program) == {k: Fraction(k**6 - (k - 1) ** 6, 20**6) for k in range(1, 21)}


@pytest.mark.parametrize("order", ["highest", "lowest"])
@pytest.mark.parametrize(
    "body",
    [
        "T: 0 loop X over A { T: 2 * T + X } loop X over B { T: T - X } result: T",
        "T: 0 loop P over {1..4} { T: T + (P@A > P@B) } result: T",
        "T: 0 loop F over {3, 0, 1} { T: T + (A = F) * (B = F) } if T { result: T + d2 }",
        "T: 1@A loop X over A { if X * 2 < T { result: B } } result: [count {1, 3} in B]",
        "T: 0 loop X over A { T: T + (A = X) } result: T",
        "C: A T: 2@C T: T + 1@A loop P over {3, 1} { T: T * P@B } result: T",
    ],
)
def test_stages_match_the_twin(body, order):
    compare(f"""set "position order" to "{order} first"
        function: A:s B:s {{ {body} }} output [4d{{0, 1, 1, 3}} 3d3]""")


def test_a_loop_over_an_absurd_pool_is_refused():
    with pytest.raises(TooLarge), limits(states=1000):
        run_anydice(
            "function: R:s { T: 0 loop X over R { T: 7 * T + X } result: T } output [20000d3]"
        )


def test_a_parameter_that_is_never_read_is_never_rolled():
    assert chances("function: A:n B:n { result: B } output [(d47d47d47d47d47) 1d2]") == uniform(
        [1, 2]
    )


def test_long_loops_keep_their_variables_with_or_without_outputs():
    program = """T: 0 loop A over {1..30} { loop B over {1..30} { T: T + A * B } }
        loop A over {1..30} { loop B over {1..30} { output T + A - 2 * B } }"""
    assert chances(program) == {465**2 - 30: 1}
