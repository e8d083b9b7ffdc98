"""The one schema of a question's arguments, for Python, commands, forms and endpoints alike."""

import inspect
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from fractions import Fraction
from numbers import Real
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, TypeAlias, Union, get_args, get_origin, get_type_hints

from oddsmith.analyses import commas
from oddsmith.errors import BadArgument, Misuse, OddsError
from oddsmith.numbers import as_chance, as_fraction
from oddsmith.report import label, number


@dataclass(frozen=True)
class Range:
    """Gives a number its least and its greatest allowed value; None sets no bound."""

    least: float | None = None
    most: float | None = None


@dataclass(frozen=True)
class FileText:
    """Marks a text parameter that the command line reads from a file, and the page from a box."""


@dataclass(frozen=True)
class Suggest:
    """Marks a text parameter with values to offer as the user types; others are allowed too."""

    values: Callable[[], Sequence[str]]


@dataclass(frozen=True)
class ItemEnd:
    """Marks a list whose items may hold commas.

    A comma parts them only where `pattern` matches the item and `before` matches what follows.
    """

    pattern: str = ""
    before: str = ""


@dataclass(frozen=True)
class Flag:
    """Gives a parameter another name on the command line, such as `--for`."""

    name: str


@dataclass(frozen=True)
class PythonOnly:
    """Marks a parameter that no command or request can set, such as an executor."""


Count: TypeAlias = Annotated[int, Range(0)]
Positive: TypeAlias = Annotated[int, Range(1)]
Chance: TypeAlias = Annotated[Fraction, "chance"]  # Typed as 5%, 0.05, 1/20 or 1 in 20.
# The chances that a table of tries needed lists, beside those that `--for` asks about.
USUAL_CONFIDENCES = [Fraction(share, 100) for share in (50, 75, 90, 95, 99)]

# Each kind of value by its name in JSON Schema, but for a chance, which is text or a number.
_KINDS = {"chance": "chance", str: "string", float: "number", int: "integer", bool: "boolean"}
_TRUTHS = dict.fromkeys(["true", "yes", "on", "1"], True)
_TRUTHS |= dict.fromkeys(["false", "no", "off", "0"], False)
_LONGEST_ECHO = 40


@dataclass(frozen=True)
class Parameter:
    """One thing to ask the user for: a value of some `kind`, or a list of them if `many`."""

    name: str
    kind: str
    help: str = ""
    default: Any = None
    flag: str = ""
    choices: tuple[Any, ...] = ()
    range: Range = Range()
    many: bool = False
    nullable: bool = False
    positional: bool = False
    required: bool = False
    file: FileText | None = None
    suggest: Suggest | None = None
    item_end: ItemEnd = ItemEnd()

    def read(self, given: object, files: str = "") -> Any:
        """The value that the function gets, from a value or its text; one item can be a list.

        Commas part a list, but not a name that is suggested or that the question's `files` hold.

        >>> Parameter("ships", "integer", many=True).read("1,000, 20")
        [1000, 20]
        """
        if given is None and self.nullable:
            return None
        several = isinstance(given, Iterable) and not isinstance(given, str | bytes | Mapping)
        items: list[Any] = list(given) if several else [given]  # type: ignore[call-overload]
        items = _rejoined(items) if self.kind == "chance" else items
        if self.many and not self.file:
            items = [item for typed in items for item in self._parted(typed, files)]
        if self.many and self.required and not items:
            raise self.missing()
        if not self.many and len(items) != 1:
            raise BadArgument(self.name, f"Give `{self.name}` one value, not a list.")
        return [*map(self._read_one, items)] if self.many else self._read_one(items[0])

    def missing(self) -> BadArgument:
        """The error for a required value that was not given."""
        return BadArgument(self.name, f"Give a value for `{self.name}`. {self.help}".strip())

    def json_schema(self) -> dict[str, Any]:
        """What `read` takes, as JSON Schema."""
        one: dict[str, Any] = {"type": ["string", "number"] if self.kind == "chance" else self.kind}
        bounds = {"minimum": self.range.least, "maximum": self.range.most}
        one |= {key: bound for key, bound in bounds.items() if bound is not None}
        one |= {"enum": list(self.choices)} if self.choices else {}
        whole = {"type": "array", "items": one} if self.many else one
        whole = {"anyOf": [whole, {"type": "null"}]} if self.nullable else whole
        default = {} if self.required else {"default": self.default}
        return whole | {"description": self.help} | default

    def _parted(self, typed: object, files: str) -> Sequence[object]:
        if not isinstance(typed, str) or "," not in typed or typed in self.choices:
            return [typed]
        if self.kind in ("string", "boolean"):
            names = "\n".join([*self.suggest.values(), files]) if self.suggest else files
            return commas.texts(typed, self.item_end.pattern, names.lower(), self.item_end.before)
        with blaming(self.name, f"Check `{self.name}`. "):
            return commas.numbers(typed, self.kind)

    def _read_one(self, given: object) -> Any:
        if self.choices or self.kind == "boolean":
            return self._read_choice(given)
        if self.kind == "string":
            if isinstance(given, bool) or not isinstance(given, str | Real):
                raise self._refusal("text", given)
            return given if isinstance(given, str) else label(given)
        if self.kind != "chance":
            return self._read_number(given)
        try:
            return as_chance(str(given) if isinstance(given, bool) else given)
        except OddsError as error:
            raise BadArgument(self.name, f"Check `{self.name}`. {error}") from None

    def _read_choice(self, given: object) -> Any:
        for choice in self.choices:  # Two choices may differ only in their case.
            if str(choice) == str(given):
                return choice
        known = {str(choice).lower(): choice for choice in self.choices} or _TRUTHS
        if (word := label(given).strip().lower()) in known:
            return known[word]
        needs = f"one of {', '.join(map(str, self.choices))}" if self.choices else "true or false"
        raise self._refusal(needs, given, suggestion(word, known) or ".")

    def _read_number(self, given: object) -> int | float | Fraction:
        whole = self.kind == "integer"
        needs = "a whole number" if whole else "a number"
        try:
            value = as_fraction(given)
            read = int(value) if whole else given if isinstance(given, Fraction) else float(value)
        except (OddsError, OverflowError):
            if label(given).strip("- ").isdecimal():
                raise BadArgument(self.name, f"`{self.name}` has too many digits.") from None
            raise self._refusal(needs, given) from None
        if isinstance(given, bool) or (whole and read != value):
            raise self._refusal(needs, given)
        least, most = self.range.least, self.range.most
        if least is not None and read < least:
            raise self._refusal(f"at least {least:,}", read)
        if most is not None and read > most:
            raise self._refusal(f"at most {most:,}", read)
        return read

    def _refusal(self, needs: str, given: object, end: str = ".") -> BadArgument:
        shown = number(given) if type(given) is int else label(given)
        shown = shown if len(shown) <= _LONGEST_ECHO else f"{shown[:_LONGEST_ECHO]}..."
        shown = f"'{shown}'" if isinstance(given, str) else shown
        return BadArgument(self.name, f"`{self.name}` must be {needs}, not {shown}{end}")


def _rejoined(words: list[Any]) -> list[Any]:
    """Chances, with a `1 in 20` or a `5 %` that a shell took apart made one again."""
    joined: list[Any] = []
    for word in words:
        if joined and (word in ("in", "%") or label(joined[-1]).endswith(" in")):
            joined[-1] = f"{joined[-1]} {word}"
        else:
            joined.append(word)
    return joined


@contextmanager
def blaming(parameter: str, opening: str = "") -> Iterator[None]:
    """Lay a mistake in typed text at its field. Errors of a more particular kind pass through."""
    try:
        yield
    except OddsError as error:
        if type(error) is not OddsError:
            raise
        raise BadArgument(parameter, f"{opening}{error}") from None


def suggestion(typed: str, known: Iterable[str]) -> str:
    """The end of a sentence that offers the nearest known word, if any is near."""
    from difflib import get_close_matches

    nearest = get_close_matches(typed, list(known), 1)
    return f": did you mean {nearest[0]}?" if nearest else ""


def check(parameters: Sequence[Parameter], values: Mapping[str, Any]) -> dict[str, Any]:
    """The arguments that named values give, each read by its parameter.

    >>> check([Parameter("ships", "integer", range=Range(1))], {"ships": "0"})
    Traceback (most recent call last):
    oddsmith.errors.BadArgument: `ships` must be at least 1, not 0.
    """
    known = {parameter.name: parameter for parameter in parameters}
    if unknown := [name for name in values if name not in known]:
        name, listing = unknown[0][:_LONGEST_ECHO], ", ".join(known)
        raise BadArgument(name, f"There is no parameter {name!r}. The parameters are {listing}.")
    for parameter in parameters:
        if parameter.required and parameter.name not in values:
            raise parameter.missing()
    files = "\n".join(str(value) for name, value in values.items() if known[name].file)
    return {name: known[name].read(value, files) for name, value in values.items()}


def read_parameters(function: Callable[..., Any]) -> list[Parameter]:
    """The parameters of a function that a user can set, in order.

    >>> def raid(ships: int, *, luck: list[Chance] | None = None): ...
    >>> [(p.flag, p.kind, p.many) for p in read_parameters(raid)]
    [('--ships', 'integer', False), ('--luck', 'chance', True)]
    """
    hints = get_type_hints(function, include_extras=True)
    parameters = []
    for name, declared in inspect.signature(function).parameters.items():
        pieces = _pieces(hints.get(name))
        marks = {type(piece): piece for piece in pieces}
        if PythonOnly in marks or PythonOnly in pieces:
            continue
        choices = tuple(x for p in pieces if get_origin(p) is Literal for x in get_args(p))
        types = [type(choice) for choice in choices] or pieces
        kind = next((kind for hint, kind in _KINDS.items() if hint in types), None)
        if kind is None or declared.kind in (declared.VAR_POSITIONAL, declared.VAR_KEYWORD):
            raise Misuse(
                f"Annotate {name} in {function.__name__}() as int, float, bool, str, Chance, "
                "a Literal or a list of one of those, or mark it PythonOnly."
            )
        required = declared.default is declared.empty
        default = None if required else declared.default
        if kind == "chance" and isinstance(default, Fraction):  # Shown as people would type it.
            default = str(default) if default * 100 % 1 else f"{default * 100}%"
        flag = marks[Flag].name if Flag in marks else name.replace("_", "-")
        parameters.append(
            Parameter(
                name=name,
                kind=kind,
                default=default,
                flag="--" + flag.strip("-"),
                choices=choices,
                range=marks.get(Range, Range()),
                many=list in pieces,
                nullable=NoneType in pieces or declared.default is None,
                positional=declared.kind is not declared.KEYWORD_ONLY,
                required=required,
                file=marks.get(FileText),
                suggest=marks.get(Suggest),
                item_end=marks.get(ItemEnd, ItemEnd()),
            )
        )
    return parameters


def _pieces(hint: Any) -> list[Any]:
    """The types and markers in an annotation, however they are nested."""
    origin, inner = get_origin(hint), get_args(hint)
    if origin is Annotated:
        return [*_pieces(inner[0]), *inner[1:]]
    if origin in (Union, UnionType):
        return [piece for member in inner for piece in _pieces(member)]
    if origin in (list, Sequence, tuple):
        return [list, *_pieces(inner[0])]
    return [hint]
