"""Rolls in dice notation, alone or side by side."""

from fractions import Fraction
from typing import Annotated, Any

from oddsmith.analyses.catalog import ItemEnd, analysis
from oddsmith.analyses.views import ViewName, distinct, known, view_parts
from oddsmith.budget import require, tick
from oddsmith.core import Dist, P
from oddsmith.errors import BadArgument, OddsError, SourceError, TooLarge
from oddsmith.languages.notation import DialectName, Reading, interpret, needs_dialect
from oddsmith.numbers import as_figure
from oddsmith.report import Cell, Report, Table, how_often, number, percent

# Words with no number or die in them carry on a label, as in "1d20 Initiative, quickly".
_NEXT_ROLL = r"(?i)[^,]*?(?:\d|d%|\bdf\b)|\s*(?:,|$)"


@analysis("dice", expressions=["4d6kh3", "3d6"])
def dice(
    expressions: Annotated[list[str], ItemEnd(before=_NEXT_ROLL)],
    *,
    dialect: DialectName | None = None,
    view: ViewName = "table",
) -> Report:
    """The odds of one or more rolls in dice notation, side by side.

    Args:
        expressions: Rolls such as 4d6kh3, 2d20kl1+5 or "1d20+5>=15".
        dialect: Whose notation to follow; needed only where dice rollers disagree.
        view: How to show the results.
    """
    require("outcomes", 20 * len(expressions) ** 2, "Comparing this many rolls")
    labels = distinct([" ".join(text.split()) for text in expressions])
    readings = {label: _read(expressions, line, dialect) for line, label in enumerate(labels)}
    # Adding 0 turns True into 1, so that a test and a number can share a table.
    rolls = {label: x.dist + 0 if x.test else x.dist for label, x in readings.items()}
    tests = all(reading.test for reading in readings.values())
    assumptions = [line for label, x in readings.items() for line in _explained(label, x)]
    if any(reading.test for reading in readings.values()):
        assumptions.append("A result of 1 stands for a success, and 0 for a failure.")
    if dialect and any(needs_dialect(text, dialect) for text in expressions):
        assumptions.append(f"The notation is read as {dialect} reads it.")
    elif dialect:
        assumptions.append(
            f"Choosing {dialect} changes nothing here: the rollers that accept this notation "
            "read it alike."
        )
    parts = view_parts(list(rolls.items()), view, together=True)
    if len(rolls) == 1:
        describe = _one_test if tests else _one_roll
        answer, figures = describe(labels[0], rolls[labels[0]])
    else:
        answer, figures = _several_rolls(rolls, tests)
        if view != "export":
            parts.insert(1, _contests(rolls))
    warnings = [f"{label}: {doubt}" for label, x in readings.items() for doubt in x.doubts]
    return Report("Dice", answer, assumptions, parts, figures, warnings=warnings)


def _read(expressions: list[str], line: int, dialect: DialectName | None) -> Reading:
    """Read one of the rolls; among several, an error says which."""
    place = f"Line {line + 1}: " if len(expressions) > 1 else ""
    try:
        return interpret(expressions[line], dialect)
    except SourceError as error:
        source = "\n" * line + error.source
        raise SourceError(error.cause, source, line + error.offset, error.hint) from None
    except BadArgument as error:
        raise BadArgument(error.parameter, place + error.message) from None
    except TooLarge as error:
        raise TooLarge(place + error.reason, error.setting) from None
    except OddsError as error:
        raise type(error)(f"{place}{error}") from None


def _explained(label: str, reading: Reading) -> list[str]:
    verb = "asks" if reading.words.startswith("whether") else "is"
    return [f"{label} {verb} {reading.words}."] + [
        f'"{words}" is taken as a label, and does not change the odds.' for words in reading.labels
    ]


def _one_test(label: str, roll: Dist[Any]) -> tuple[str, dict[str, Cell]]:
    chance = P(roll > 0)
    return f"{label} succeeds {how_often(chance)}.", {"chance": chance, "mean": chance}


def _one_roll(label: str, roll: Dist[Any]) -> tuple[str, dict[str, Cell]]:
    mean = known(roll.mean)
    figures = {"mean": mean, "variance": known(roll.variance), "median": known(roll.median)}
    answer = f"{label} has no known average" if mean is None else f"{label} averages {number(mean)}"
    if ends := known(lambda: (roll.quantile(Fraction(1, 20)), roll.quantile(Fraction(19, 20)))):
        low, high = ends
        weight = sum([w for result, w in roll.weights.items() if low <= result <= high])
        sure = weight == roll.total and roll.complete
        figures["usual_chance"] = usual = as_figure(weight, roll.total, 0.0 if sure else roll.error)
        where = (
            f"exactly {number(low)}"
            if low == high
            else f"at least {number(low)} and at most {number(high)}"
        )
        answer += f", and {how_often(usual)} it rolls {where}"
    return f"{answer}.", figures


def _several_rolls(rolls: dict[str, Dist[Any]], tests: bool) -> tuple[str, dict[str, Cell]]:
    found = {label: P(roll > 0) if tests else known(roll.mean) for label, roll in rolls.items()}
    means = {label: mean for label, mean in found.items() if mean is not None}
    ranked = len(means) == len(rolls)
    best, rival, *others = sorted(rolls, key=means.__getitem__, reverse=True) if ranked else rolls
    wins, ties = P(rolls[best] > rolls[rival]), P(rolls[best].eq(rolls[rival]))
    contest = f"with chance {percent(wins)}, and they tie with chance {percent(ties)}."
    if not ranked:
        answer = f"Not every average is known; {best} rolls higher than {rival} {contest}"
        return answer, {"best": None, "mean": None, "beats_next": wins, "ties_next": ties}
    next_best = f"{rival}{', the next best' if others else ''}"
    if tests:
        answer = (
            f"{best} succeeds {how_often(means[best])}, "
            f"and {next_best}{',' if others else ''} succeeds {how_often(means[rival])}."
        )
    else:
        answer = (
            f"{best} averages {number(means[best])} against {number(means[rival])} for "
            f"{next_best}; it rolls higher {contest}"
        )
    return answer, {"best": best, "mean": means[best], "beats_next": wins, "ties_next": ties}


def _contests(rolls: dict[str, Dist[Any]]) -> Table:
    cells: list[list[Cell]] = []
    for label, roll in rolls.items():
        cells.append([None if name == label else P(roll > other) for name, other in rolls.items()])
        tick()
    return Table.grid("Chance that each beats the other", ("Roll", rolls), ("beats", rolls), cells)
