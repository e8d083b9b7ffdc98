"""The official cards and powers, from the package's data files."""

import csv
import tomllib
from functools import cache
from pathlib import Path
from typing import Any

from oddsmith.games.heroscape.cards.card import Card, Power
from oddsmith.games.heroscape.cards.mechanics import MECHANICS, Effect, Idle, Row

DATA = Path(__file__).with_name("data")


# The tests put both data files through the checks that a user's file gets, so that a command
# need not pay for them.
@cache
def official_powers() -> dict[str, Power]:
    """Every official power by name.

    >>> official_powers()["Shields of Valor"].effects[0].worth
    2
    """
    data = tomllib.loads((DATA / "powers.toml").read_text("utf-8"))
    powers = {
        name: Power(name, [Idle(power=name, reason=reason)])
        for reason, names in data["idle"].items()
        for name in names
    }
    for name, effects in data["powers"].items():
        listed = effects if isinstance(effects, list) else [effects]
        powers[name] = Power(name, [read_effect(name, **fields) for fields in listed])
    return powers


def read_effect(name: str, mechanic: str, **fields: Any) -> Effect:
    """One mechanic of a power, from the fields that the package's data gives it."""
    if "rows" in fields:
        fields["rows"] = [Row(**row) for row in fields["rows"]]
    return MECHANICS[mechanic](power=name, **fields)


@cache
def official_cards() -> tuple[Card, ...]:
    """The official cards, with their points as first printed.

    >>> len(official_cards())
    333
    """
    cards = []
    for row in csv.DictReader((DATA / "cards.csv").read_text("utf-8").splitlines()):
        fields: dict[str, Any] = {k: int(v) if v.isdigit() else v for k, v in row.items() if v}
        fields["powers"] = [official_powers()[name] for name in row["powers"].split("; ")]
        cards.append(Card(**fields))
    return tuple(cards)
