"""What the command line makes of commas in a label, and of parameters named in a report."""

import json

import pytest

from oddsmith.analyses.parameters import read_parameters
from oddsmith.cli import main
from oddsmith.cli.wording import reworded
from oddsmith.report import Column, Report, Table


@pytest.mark.parametrize(
    ("typed", "mean"),
    [
        ("1d20+5 Roll for Initiative, quickly", "averages 15.50, and"),
        ("1d20+5 Initiative, go, now", "averages 15.50, and"),
        ("1d20+5 to hit, quickly, d8", "15.50 against 4.50"),
        ("d20,dF", "10.50 against 0.00"),
        ("d%, 7,", "50.50 against 7.00"),
    ],
)
def test_a_comma_parts_rolls_but_not_a_label(typed, mean, capsys):
    assert main(["dice", typed, "-f", "json"]) == 0
    assert mean in json.loads(capsys.readouterr().out)["answer"]


def test_remarks_name_parameters_as_flags():
    def ships(*, most_ships: int = 1):
        """Count ships."""

    said = "Raise `most_ships`, not `other`."
    table = Table("Ships", [Column("Name")], [["Ark"]], said)
    report = Report("Fleet", "One.", [said], [table], warnings=[said])
    report = reworded(report, read_parameters(ships))
    remarks = {*report.assumptions, *report.warnings, report.tables[0].note}
    assert remarks == {"Raise --most-ships, not `other`."}
