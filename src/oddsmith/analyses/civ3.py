"""Civilization III: how likely a Scientific Great Leader is."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Annotated

from oddsmith import budget
from oddsmith.analyses.catalog import Chance, Count, Positive, Suggest, analysis
from oddsmith.analyses.parameters import blaming
from oddsmith.core import Tries
from oddsmith.errors import BadArgument
from oddsmith.games import civ3
from oddsmith.games.civ3 import Tech
from oddsmith.numbers import as_chance
from oddsmith.report import Cell, Chart, Column, Report, Table, counted, how_often, percent

_TECHS = Column("Techs", "number")
_USUAL_TECHS = 10


@dataclass
class _Civ:
    """One civilization's rolls: along a `path`, or else `huts` and then techs without end."""

    name: str
    leader: Fraction
    first: Fraction
    huts: int
    path: list[Tech]

    @cached_property
    def tries(self) -> Tries:
        return civ3.research(self.path, self.leader) if self.path else Tries(self.each)

    @property
    def each(self) -> Fraction:
        return self.first * self.leader

    def within(self, techs: int, leaders: int = 1) -> Fraction:
        budget.tick()
        return self.tries.within(max(0, techs - self.huts), leaders)

    def myth(self, techs: int) -> Fraction:
        if self.path:
            return min(
                Fraction(1), self.leader * sum(as_chance(x.first) for x in self.path[:techs])
            )
        return civ3.adding_myth(max(0, techs - self.huts), self.each)

    def needed(self, sure: str) -> Cell:
        if self.path and self.within(len(self.path)) < as_chance(sure):
            return "not on this path"
        return self.huts + self.tries.needed(sure) if self.path or self.each else "never"


@analysis("civ3 leaders")
def leaders(
    techs: Count | None = None,
    *,
    huts: Count = 0,
    first: Chance = Fraction(1),
    path: Annotated[list[str] | None, Suggest(lambda: ["greece"])] = None,
    scientific: Chance = civ3.SCIENTIFIC,
    other: Chance = civ3.OTHER,
    rows: Positive = 50,
    cases: Positive = 2,
) -> Report:
    """The chance of a Scientific Great Leader, for a scientific civilization and for any other.

    >>> print(leaders(7).answer)
    Over 7 techs, a scientific civilization gets a leader with chance 30.2%, and any other 19.2%.

    Args:
        techs: How many technologies you gain; 10 if you give neither this nor a path.
        huts: How many of them come from huts, and so give no roll.
        first: Your chance of finishing each tech before every rival.
        path: Named techs, in place of a number of them: Writing, Philosophy=60% (your chance of
            being first), Pottery=hut, or greece for Greece's usual opening.
        scientific: A scientific civilization's chance of a leader on each roll.
        other: Any other civilization's chance of a leader on each roll.
        rows: How many techs the long tables run to.
        cases: For how many techs every case is listed.
    """
    steps = _read_path(path or [], first)
    if huts and steps:
        raise BadArgument(
            "huts", "On a path, mark each tech that comes from a hut, as in Pottery=hut."
        )
    if steps and techs not in (None, len(steps)):
        raise BadArgument(
            "techs",
            f"The path has {counted(len(steps), 'tech')}, not {techs:,}. "
            "Leave out `techs` or `path`.",
        )
    if path and first < 1 and all("=" in word for word in path):
        raise BadArgument(
            "first", "Every tech on the path has its own chance, so `first` changes nothing."
        )
    techs = (len(steps) or _USUAL_TECHS) if techs is None else techs
    if huts > techs:
        raise BadArgument("huts", f"Of {counted(techs, 'tech')}, {huts:,} cannot come from huts.")
    # Row n holds a dozen fractions of 2n digits each.
    budget.require("digits", rows * rows // 4, f"A table of {rows:,} rows")
    chances = {"Scientific": scientific, "Other": other}
    civs = [_Civ(name, chance, first, huts, steps) for name, chance in chances.items()]
    ahead, behind = (civ.within(techs) for civ in civs)
    if steps:
        rows, cases = min(rows, techs), min(cases, techs)
    peak = _widest_gap(*civs)
    comparison = _comparison(civs, rows, peak)
    curves = Table(
        "Chance of at least one leader",
        comparison.columns[:3],
        [row[:3] for row in comparison.rows],
    )
    assumptions = [
        f"Each tech that you are first to research brings a leader with chance "
        f"{percent(scientific)} if you are scientific, else {percent(other)}.",
        "Rolls are independent. A tech from a hut, or one that a rival has first, gives no roll.",
    ]
    if huts:
        assumptions.append(f"Huts give {counted(huts, 'tech')}, which the tables put first.")
    if first < 1:
        which = " with no chance of its own" if steps else ""
        assumptions.append(f"You beat every rival to a tech{which} {how_often(first, 1)}.")
    if steps:
        assumptions.append(
            "The tables end where your path does, however many rows or cases you ask for."
        )
    # Greece's opening has no huts, so it is no example of a game that has.
    route = steps or ([] if huts else _read_path(["greece"], first))
    return Report(
        "Civilization III: Scientific Great Leaders",
        f"Over {counted(techs, 'tech')}, a scientific civilization gets a leader with chance "
        f"{percent(ahead, 1)}, and any other {percent(behind, 1)}.",
        assumptions,
        [
            _how_many(civs, techs),
            *([_path(route, civs)] if route else []),
            Chart("lines", curves, thresholds=[Fraction(1, 2)]),
            _first_arrival(civs),
            _cases(civs, cases),
            *(part for civ in civs for part in _truth_and_myth(civ, rows)),
            comparison,
        ],
        {
            "scientific": ahead,
            "other": behind,
            "gap": ahead - behind,
            "ratio": ahead / behind if behind else None,
            "scientific_two_or_more": civs[0].within(techs, 2),
            "other_two_or_more": civs[1].within(techs, 2),
            "widest_gap_techs": peak,
        },
    )


def _read_path(words: Sequence[str], first: Fraction) -> list[Tech]:
    path = []
    for word in filter(str.strip, words):
        name, marked, mark = (text.strip() for text in word.partition("="))
        if mark.lower() in ("hut", "rival"):
            mark = "0"
        with blaming("path"):
            lead = as_chance(mark) if marked else first
        names = [tech.name for tech in civ3.GREECE] if name.lower() == "greece" else [name]
        path += [Tech(each, lead) for each in names]
    budget.require("digits", len(path) ** 2, f"A path of {len(path):,} techs")
    return path


def _chances(civs: list[_Civ], digits: int = 1) -> list[Column]:
    return [Column(civ.name, "chance", digits) for civ in civs]


def _how_many(civs: list[_Civ], techs: int) -> Table:
    rows: list[list[Cell]] = [["None", *(1 - civ.within(techs) for civ in civs)]]
    for count in range(1, min(techs - civs[0].huts, 4) + 1):
        rows.append([f"{count} or more", *(civ.within(techs, count) for civ in civs)])
    columns = [Column(name, "chance", 1, bar=True) for name in ("Scientific", "Other")]
    return Table(
        f"How many leaders in {counted(techs, 'tech')}", [Column("Leaders"), *columns], rows
    )


def _path(path: list[Tech], civs: list[_Civ]) -> Table:
    title = "Along your path" if civs[0].path else "Along Greece's path"
    games = [civ3.research(path, civ.leader) for civ in civs]
    rows: list[list[Cell]] = []
    for done, tech in enumerate(path, 1):
        budget.tick()
        rows.append([tech.name, as_chance(tech.first), *(game.within(done) for game in games)])
    columns = [Column("Tech"), Column("You are first", "chance", 0), *_chances(civs)]
    return Table(f"{title}: a leader by each tech", columns, rows)


def _first_arrival(civs: list[_Civ]) -> Table:
    with budget.limits(exact=False):  # The answers are counts.
        rows: list[list[Cell]] = [
            [f"In {sure} of games", *(civ.needed(sure) for civ in civs)]
            for sure in ("25%", "50%", "75%", "90%", "99%")
        ]
    if not civs[0].path:  # A path may end with no leader, and then there is no wait to average.
        rows.append(["On average", *(c.huts + 1 / c.each if c.each else "never" for c in civs)])
    columns = [Column("A leader comes"), *(Column(civ.name, "number", 1) for civ in civs)]
    return Table("Techs until the first leader", columns, rows)


def _cases(civs: list[_Civ], techs: int) -> Table:
    one, other = (civ3.cases(techs, civ.leader if civ.path else civ.each, civ.path) for civ in civs)
    which = (
        ", the first that you gain" if civs[0].path else ", after the huts" if civs[0].huts else ""
    )
    return Table(
        f"Every case of {counted(techs, 'tech')}{which}",
        [Column("Case"), *_chances(civs, 2)],
        [[case, one[case], other[case]] for case in one],
        "L is a leader, and N is none.",
    )


def _truth_and_myth(civ: _Civ, most: int) -> tuple[Table, Chart]:
    title = f"{civ.name} civilization"
    rows: list[list[Cell]] = []
    for techs in range(1, most + 1):
        truth = civ.within(techs)
        first_here = truth - civ.within(techs - 1)
        rows.append([techs, 1 - truth, truth, civ.myth(techs), civ.within(techs, 2), first_here])
    names = ["No leader", "At least one", "Adding myth", "Two or more", "First one here"]
    columns = [_TECHS, *(Column(name, "chance", 1) for name in names)]
    note = "The myth adds up each tech's chance, and so counts games with two leaders twice."
    curves = Table(
        f"{title}: the myth and the truth",
        [_TECHS, *columns[2:4]],
        [[row[0], *row[2:4]] for row in rows],
    )
    return Table(title, columns, rows, note), Chart("lines", curves)


def _widest_gap(one: _Civ, other: _Civ) -> int | None:
    if one.path:
        gaps = [abs(one.within(n) - other.within(n)) for n in range(len(one.path) + 1)]
        return gaps.index(max(gaps)) or None
    rolls = civ3.widest_gap(one.each, other.each)
    return one.huts + rolls if rolls else None


def _comparison(civs: list[_Civ], most: int, peak: int | None) -> Table:
    def compared(techs: int) -> list[Fraction]:
        ahead, behind = (civ.within(techs) for civ in civs)
        return [ahead, behind, ahead - behind]

    rows: list[list[Cell]] = []
    for techs in range(1, most + 1):
        ahead, behind, gap = compared(techs)
        rows.append([techs, ahead, behind, gap, ahead / behind if behind else None])
    columns = [
        _TECHS,
        *_chances(civs),
        Column("Gap", "chance", 1, bar=True),
        Column("Ratio", "number"),
    ]
    note = ""
    if peak:
        widest = percent(abs(compared(peak)[2]), 1)
        note = f"The gap is widest at {counted(peak, 'tech')}, where it is {widest}."
    return Table("Scientific against other: gap and ratio", columns, rows, note)
