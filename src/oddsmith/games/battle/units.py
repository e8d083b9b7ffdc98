"""Kinds of unit: the built-in ones, and those of a user's TOML or CSV file."""

import csv
import io
import re
import tomllib
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from oddsmith.errors import OddsError

FORMAT = 1


class Unit(NamedTuple):
    """A kind of unit. Each of its six-sided dice hits on its attack or defense, or less."""

    name: str
    attack: int
    defense: int
    cost: int
    dice: int = 1
    hits: int = 1
    supports: str = ""  # In an attack, each adds 1 to the attack of one unit of this kind.
    opening_attack: int = 0  # These four are its fire before the battle.
    opening_defense: int = 0
    opening_shots: int = 1
    targets: tuple[str, ...] = ()
    captures: bool = True


BUILT_IN = {
    unit.name: unit
    for unit in (
        Unit("infantry", 1, 2, 3),
        Unit("artillery", 2, 2, 4, supports="infantry"),
        Unit("tank", 3, 3, 6),
        Unit("fighter", 3, 4, 10, captures=False),
        Unit("bomber", 4, 1, 12, captures=False),
        Unit("aa", 0, 0, 5, opening_defense=1, opening_shots=3, targets=("fighter", "bomber")),
    )
}
_NICKNAMES = {
    "infantry": "inf|infantrym[ae]n",
    "artillery": "art|arty",
    "tank": "arm|armou?r",
    "fighter": "fig|ftr",
    "bomber": "bom|bmb",
    "aa": "(aaa?|anti[- ]?air(craft)?)([- ](gun|artillery))?",
}
_PLURALS = (("", ""), ("s", ""), ("es", ""), ("ies", "y"), ("men", "man"), ("ves", "f"))
_RANGES = dict.fromkeys(("attack", "defense", "opening_attack", "opening_defense"), (0, 6))
_RANGES |= {"cost": (0, 10**6), "dice": (1, 10), "hits": (1, 20), "opening_shots": (1, 10)}
_SWITCH = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
_Rows = Iterator[tuple[str, Mapping[str, Any]]]


def plain(name: object) -> str:
    """A name in lower case, with single spaces."""
    return " ".join(str(name).lower().split())


def called(name: str, units: Mapping[str, Unit]) -> Unit | None:
    """The unit that a name means, in the plural too, or by a player's short name for it."""
    names = [name.removesuffix(end) + one for end, one in _PLURALS if name.endswith(end)]
    names += [unit for unit, nick in _NICKNAMES.items() for n in names if re.fullmatch(nick, n)]
    return next((units[each] for each in names if each in units), None)


def read_units(text: str) -> dict[str, Unit]:
    """The built-in units and those of a file, which replace any of the same name."""
    text = re.sub(r"\r\n?", "\n", text.removeprefix("\ufeff"))
    is_toml = re.search(r"^\s*(\[|format\s*=)", text, re.MULTILINE)
    own: dict[str, Unit] = {}
    for place, row in _toml_rows(text) if is_toml else _csv_rows(text):
        try:
            unit = _unit(row)
        except OddsError as error:
            raise OddsError(f"{place}: {error}") from None
        if unit.name in own:
            raise OddsError(f"{place}: there is already a unit called {unit.name!r}.")
        own[unit.name] = unit
    if not own:
        raise OddsError("The file has no units.")
    units = BUILT_IN | own
    for unit in own.values():
        for name in (unit.supports, *unit.targets):
            if name and name not in units:
                raise OddsError(f"Unit {unit.name!r} names {name!r}, but there is no such unit.")
    return units


def _toml_rows(text: str) -> _Rows:
    try:
        data = tomllib.loads(text)
    except ValueError as error:
        raise OddsError(f"The file is not valid TOML: {error}.") from None
    _check_format(data.pop("format", FORMAT), "The file")
    rows = data.pop("unit", [])
    if data or not isinstance(rows, list) or not all(isinstance(row, dict) for row in rows):
        raise OddsError("The file must hold only its format, and each unit under a line [[unit]].")
    for number, row in enumerate(rows, 1):
        yield f"Unit {row.get('name') or number!r}", {_key(key): row[key] for key in row}


def _csv_rows(text: str) -> _Rows:
    # The headings may stand below a title.
    top = re.search(r"^(?=.*\bname\b)(?=.*\battack\b).*", text, re.MULTILINE | re.IGNORECASE)
    if not top:
        raise OddsError(
            "A CSV file needs a line of headings, such as name,attack,defense,cost. "
            "A TOML file needs a line [[unit]] above each unit."
        )
    above, delimiter = text.count("\n", 0, top.start()), max(",;\t", key=top[0].count)
    lines = io.StringIO("\n" * above + text[top.start() :])
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    rows = ([cell.strip() for cell in row] for row in reader if "".join(row).strip())
    try:
        header = [_key(cell) for cell in next(rows, [])]
        if any(count > 1 for key, count in Counter(header).items() if key):
            raise OddsError(f"Line {above + 1} has the same heading twice.")
        for cells in rows:
            if any(cells[len(header) :]):
                raise OddsError(f"Line {reader.line_num} has more cells than there are columns.")
            row = {key: cell for key, cell in zip(header, cells, strict=False) if cell}
            _check_format(row.pop("format", FORMAT), f"Line {reader.line_num}")
            yield f"Line {reader.line_num}", row
    except csv.Error as error:
        raise OddsError(f"Line {reader.line_num} is not valid CSV: {error}.") from None


def _key(heading: str) -> str:
    return plain(heading).replace(" ", "_").replace("defence", "defense")


def _check_format(version: object, place: str) -> None:
    if str(version).removesuffix(".0") != str(FORMAT):
        raise OddsError(f"{place} has format {version!r}, and this Oddsmith reads {FORMAT}.")


def _unit(row: Mapping[str, Any]) -> Unit:
    unit = {key: _field(key, value) for key, value in row.items() if key != "notes"}
    for key in ("name", "attack", "defense", "cost"):
        if key not in unit:
            raise OddsError(f"it has no {key}.")
    if not re.fullmatch(r"[^\W\d][\w '.-]*", unit["name"]):
        raise OddsError("a name starts with a letter, and has no signs but - ' and a full stop.")
    if unit.get("supports") == unit["name"]:
        raise OddsError("it can only support another kind of unit.")
    opens = unit.get("opening_attack") or unit.get("opening_defense")
    if not opens and (unit.get("targets") or unit.get("opening_shots", 1) > 1):
        raise OddsError("targets and opening_shots need an opening_attack or an opening_defense.")
    return Unit(**unit)


def _field(key: str, value: object) -> Any:
    text = plain(value)
    if key in _RANGES:
        low, high = _RANGES[key]
        text = re.sub(r"(?<=\d)[, ](?=\d{3}\b)", "", text)
        if not re.fullmatch(r"\d{1,9}(\.0+)?", text) or not low <= float(text) <= high:
            raise OddsError(f"{key} must be a whole number from {low} to {high:,}, not {value!r}.")
        return int(float(text))
    if key == "captures":
        if text not in _SWITCH:
            raise OddsError(f"captures must be true or false, not {value!r}.")
        return _SWITCH[text]
    if key == "targets":
        names = value if isinstance(value, list) else re.split("[,;|]", text)
        return tuple(filter(None, map(plain, names)))
    if key not in Unit._fields:
        fields = ", ".join(Unit._fields)
        raise OddsError(f"there is no field {key!r}. The fields are {fields} and notes.")
    return text
