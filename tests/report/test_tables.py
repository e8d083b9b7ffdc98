import pickle
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from oddsmith import Bounded, Chart, Column, Dist, OddsError, Report, Table, d
from oddsmith.report.layout.abridge import abridge

VIEWS = ["exactly", "at-least", "at-most"]
OUTCOMES = st.integers(-5, 5) | st.fractions(-2, 2, max_denominator=3)
WEIGHTS = st.dictionaries(OUTCOMES, st.integers(1, 9), min_size=1)


def share(weights, holds):
    return Fraction(sum(w for x, w in weights.items() if holds(x)), sum(weights.values()))


@given(WEIGHTS, WEIGHTS)
def test_every_view_against_adding_up(a, b):
    table = Table.distribution("", {"a": Dist(a), "b": Dist(b)}, views=VIEWS)
    expected = [
        [x, *(share(w, holds) for w in (a, b) for holds in (x.__eq__, x.__le__, x.__ge__))]
        for x in map(Fraction, sorted({*a, *b}))
    ]
    assert list(table.rows) == expected
    assert table.cells(2).floats() == [float(row[2]) for row in expected]


def test_fractions_that_no_float_tells_apart_are_still_in_order():
    outcomes = [Fraction(1, 3) + Fraction(n, 10**30) for n in (2, 0, 1)]
    assert Table.distribution("", {"": Dist(outcomes)}).cells(0) == sorted(outcomes)


def test_outcomes_with_no_order():
    table = Table.distribution("", {"a": Dist(["hit", 1]), "b": Dist([None, (1, 2)])})
    assert set(table.cells(0)) == {"hit", 1, None, (1, 2)}
    assert "(1, 2)" in str(table) and "None" in str(table)


def test_a_bound_reaches_the_cells_and_the_report():
    table = Table.distribution("", {"a": Dist.mix([(0, 1), (1, 3)], 1e-9)})
    assert table.rows[0][1].error >= 1e-9
    assert 1e-9 <= Report("", "", parts=[table]).error < 2e-9
    assert Report("", "", figures={"x": Bounded(1, 1e-3)}).error == 1e-3
    assert "within 0.001 " in str(Report("", "A.", figures={"x": Bounded(1, 1e-3)}))


def test_a_tables_error_bounds_its_floats():
    table = Table("", [Column("p", "chance")], [[0.123456], [0.0], [1.0]], error=3e-4)
    assert str(table).split()[-3:] == ["12.3%", "<0.1%", ">99.9%"]


@given(st.integers(1, 12), st.integers(2, 60), st.sampled_from([1, 3, Fraction(1, 7), 10**400]))
def test_ranges_hold_what_their_names_say(count, sides, scale):
    dist = (count @ d(sides)) * scale
    table = abridge(Table.distribution("", {"": dist}, views=VIEWS), 12)
    assert len(table.rows) <= 14
    assert sum(table.cells(1)) == 1
    for name, *cells in table.rows:
        words = name.split() if isinstance(name, str) else [name]
        low = dist.outcomes()[0] if "less" in words else Fraction(words[0])
        high = (
            dist.outcomes()[-1] if "more" in words else Fraction(words[-1 if "to" in words else 0])
        )
        tests = [lambda x, a=low, b=high: a <= x <= b, Fraction(low).__le__, Fraction(high).__ge__]
        expected = [share(dist.weights, holds) for holds in tests]
        # A tail's row does not name its far end, so nothing is counted from there.
        expected[1:] = [
            None if word in words else x
            for word, x in zip(("less", "more"), expected[1:], strict=True)
        ]
        assert cells == expected


@pytest.mark.parametrize(
    "table",
    [
        Table.distribution("", {"": 100 @ d(100)}),
        Table.distribution("", {"": d(5000).map(str)}),
        Table("", [Column("n"), Column("m", "number")], [[n, n] for n in range(5000)]),
        Table.grid("", ("a", range(200)), ("b", range(200)), [[0.5] * 200] * 200),
    ],
    ids=["numbers", "names", "rows", "grid"],
)
def test_long_tables_are_abridged_for_eyes_alone(table):
    assert len(str(table).splitlines()) < 400
    assert "JSON and CSV hold every row" in " ".join(str(table).split())
    assert len(table.to_csv().splitlines()) == len(table.rows) + 1


def test_a_chart_is_a_table_only_where_it_adds_something():
    dists = {"d6": d(6)}
    table, chart = Table.distribution("t", dists, views=VIEWS), Chart.distribution("c", dists)
    other = Chart.distribution("other", {"d6": d(6) + 1})
    parts = [chart, table, other, Chart("lines", other.table)]
    assert [each.title for each in Report("", "", parts=parts).tables] == ["t", "other"]
    assert Report("", "", parts=[Chart("bars", table, figures=False)]).tables == []


def test_a_report_crosses_to_another_process():
    report = Report("", "A.", parts=[Chart.distribution("c", {"d6!": d(6).explode()})])
    assert pickle.loads(pickle.dumps(report)).to_json() == report.to_json()


def test_mistakes_are_named():
    with pytest.raises(OddsError, match="needs 1 cells"):
        Table("t", [Column("a")], [[1, 2]])
    with pytest.raises(OddsError, match="not 'most'"):
        Table.distribution("", {"": d(6)}, views=["most"])
    with pytest.raises(OddsError, match="Titles: t"):
        Report("", "", parts=[Table("t", [], [])]).only("x")
