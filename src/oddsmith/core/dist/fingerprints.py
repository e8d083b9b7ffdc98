"""Proof that a rule would answer as it did before: a snapshot of everything that it can read.

A function's results depend on its code and on the values that it names: its defaults, its closure
and its globals, with those of each function that it calls. If all of them are plain data, or parts
of Python or the engine that always answer alike, two equal fingerprints mean equal results.
Anything else, such as an object of the user's or `random`, has no fingerprint.
"""

import builtins
from collections.abc import Collection, Hashable
from enum import Enum, IntEnum
from fractions import Fraction
from functools import lru_cache, partial
from itertools import chain
from opcode import opmap
from types import BuiltinFunctionType, CodeType, FunctionType, ModuleType, NoneType
from typing import Any, NamedTuple

from oddsmith.core.dist.mixing import Sealed
from oddsmith.numbers import Figure

_ATOMS = frozenset({int, bool, str, bytes, NoneType, Fraction, Figure})
_NUMBERS = frozenset({int, bool, Fraction})
_STEADY_MODULES = frozenset(
    """oddsmith math fractions itertools operator _operator bisect _bisect heapq _heapq functools
    _functools collections""".split()  # noqa: SIM905
)
_STEADY_BUILTINS = frozenset(
    getattr(builtins, name)
    for name in """abs all any bin bool chr dict divmod enumerate filter float frozenset int
    isinstance iter len list map max min next ord pow range reversed round set slice sorted str sum
    tuple zip AssertionError ValueError""".split()  # noqa: SIM905
)
_UNSTEADY_CODES = frozenset(
    opmap[name] for name in ("IMPORT_NAME", "STORE_GLOBAL", "STORE_ATTR", "LOAD_BUILD_CLASS")
)
_CACHED = type(lru_cache(abs))
_MOST_VALUES = 5000


class Unproven(Exception):
    """A value could change, or be mistaken for another, without that being seen."""


def fingerprint(*values: Any) -> tuple[Hashable, list[Any]]:
    """A snapshot of these values and of all that they lead to, unless that is `Unproven`.

    With it come the counts of each `functools.cache` among them. Such a cache may hold old
    answers, so results last only while nobody else uses or clears it.
    """
    waiting, caches = list(values), []
    found: list[Any] = []
    first_met: dict[int, int] = {}
    for value in waiting:
        kind = type(value)
        if kind in _ATOMS:
            found.append((kind, value))
        elif first_met.setdefault(id(value), len(found)) < len(found):
            found.append(first_met[id(value)])  # `is` can tell the same value from an equal one.
        else:
            own, parts = _taken_apart(value)
            if kind is _CACHED:
                caches.append(value.cache_info())
            if len(waiting) + len(parts) > _MOST_VALUES:
                raise Unproven
            if _ATOMS.issuperset(kinds := tuple(map(type, parts))):
                found.append((kind, own, kinds, tuple(parts)))
            else:
                found.append((kind, own, len(parts)))
                waiting += parts
    return tuple(found), caches


def _taken_apart(value: Any) -> tuple[Hashable, Collection[Any]]:
    """What a value is in itself, and the other values that it holds."""
    kind = type(value)
    if kind is FunctionType:
        return _function(value)
    if kind in (tuple, list, set, frozenset) or _is_record(kind):
        return None, value
    if kind is dict:
        return None, [*value, *value.values()]
    if isinstance(value, Sealed):
        table = value._table
        return (table.error, table.tail), [*table.weights, *table.weights.values()]
    if kind in (float, range):
        return repr(value), ()
    if kind is _CACHED and value.cache_info().currsize != value.cache_info().maxsize:
        added = {name: part for name, part in vars(value).items() if not name.startswith("__")}
        return value, (value.__wrapped__, added)
    if kind is partial:
        return None, (value.func, value.args, value.keywords, vars(value))
    if kind is BuiltinFunctionType and type(value.__self__) in (dict, list, set, tuple, str):
        return value.__name__, (value.__self__,)
    if _is_bare_enum(kind) or _is_steady(value):
        return value, ()
    raise Unproven


def _function(function: FunctionType) -> tuple[Hashable, Collection[Any]]:
    scope = function.__globals__
    if _is_engine(scope.get("__name__")) and not function.__closure__:
        return function, ()
    names, built_in = _names(function.__code__), vars(builtins)
    read = tuple([name for name in names if name in scope or name in built_in])
    parts = [scope[name] if name in scope else built_in[name] for name in read]
    try:
        parts += [cell.cell_contents for cell in function.__closure__ or ()]
    except ValueError:  # A variable that has no value yet.
        raise Unproven from None
    parts += [
        {name: vars(module)[name] for name in names if name in vars(module)}
        for module in parts
        if type(module) is ModuleType
    ]
    parts += function.__defaults__, function.__kwdefaults__, vars(function) or None
    return (function.__code__, read), parts


@lru_cache(256)
def _names(code: CodeType) -> tuple[str, ...]:
    """Every global or attribute that some code names, in its inner functions too.

    Code is `Unproven` if it imports, sets a global or an attribute, rolls real dice with `sample`,
    or uses a name such as `__dict__`, which can lead anywhere.
    """
    hidden = any(name.startswith("__") for name in code.co_names)
    if hidden or "sample" in code.co_names or not _UNSTEADY_CODES.isdisjoint(code.co_code[::2]):
        raise Unproven
    inner = [_names(constant) for constant in code.co_consts if type(constant) is CodeType]
    return tuple(dict.fromkeys(chain(code.co_names, *inner)))


def _is_engine(module: object) -> bool:
    return isinstance(module, str) and module.startswith("oddsmith.core.")


def _is_steady(value: Any) -> bool:
    """Whether this is a module, a built-in function or a class that never changes."""
    if type(value) is ModuleType:
        return value.__name__ in _STEADY_MODULES
    if not isinstance(value, BuiltinFunctionType | type):
        return False
    if value in _STEADY_BUILTINS or value.__module__ in _STEADY_MODULES:
        return True
    return isinstance(value, type) and (
        _is_record(value) or _is_bare_enum(value) or _is_engine(value.__module__)
    )


# What Python itself puts in such classes. Anything more is the user's, and could change unseen.
class _Record(NamedTuple):
    place: int


class _Enum(Enum):
    MEMBER = 1


class _IntEnum(IntEnum):
    MEMBER = 1


_ENUMS: dict[tuple[type, ...], Any] = {(Enum,): _Enum, (IntEnum,): _IntEnum}


def _is_record(kind: type) -> bool:
    """Whether this is a named tuple with nothing but its places."""
    if kind.__bases__ != (tuple,) or not hasattr(kind, "_fields"):
        return False
    return _adds_only(kind, _Record, [*kind._fields, "__reduce__"])


def _is_bare_enum(kind: Any) -> bool:
    """Whether this is an `Enum` with nothing but members, which hold nothing but plain values."""
    if (model := _ENUMS.get(kind.__bases__)) is None:
        return False
    return _adds_only(kind, model, kind.__members__) and all(
        type(member.value) in _ATOMS and vars(member).keys() == vars(model.MEMBER).keys()
        for member in kind
    )


def _adds_only(kind: type, model: type, names: Collection[str]) -> bool:
    """Whether a class has only these names beyond those of a model, and no method of its own."""
    usual = vars(model)
    for name, part in vars(kind).items():
        if name not in names and name not in usual:
            return False
        method = type(part) is FunctionType and name not in ("__new__", "__reduce__")
        if method and part.__code__ is not getattr(usual.get(name), "__code__", None):
            return False
    return True


def check_kinds(outcomes: Collection[Any], seen: dict[Any, Any], place: Any = ()) -> None:
    """Refuse outcomes that could change, or that could equal a different one, as 1 equals True.

    `seen` holds the one kind of number, and of tuple, that each place has held so far.
    """
    kinds = set(map(type, outcomes))
    for kind in kinds:
        family = _family(kind)
        if seen.setdefault((place, family), kind) is not kind:
            raise Unproven
        if family is tuple or family is frozenset:
            alike = outcomes if len(kinds) == 1 else [x for x in outcomes if type(x) is kind]
            if family is tuple:
                _check_places(alike, seen, place)
            else:
                check_kinds(list(chain.from_iterable(alike)), seen, (place, frozenset))


def _check_places(tuples: Collection[Any], seen: dict[Any, Any], place: Any) -> None:
    widths = set(map(len, tuples))
    for width in widths:
        alike = tuples if len(widths) == 1 else [x for x in tuples if len(x) == width]
        parts = list(chain.from_iterable(alike))
        for index in range(width):
            check_kinds(parts[index::width], seen, (place, width, index))


def _family(kind: type) -> type:
    """The one name of all kinds of outcome whose values can equal those of this kind."""
    if kind in _NUMBERS:
        return int
    if kind in (str, NoneType, frozenset):
        return kind
    if kind is tuple or _is_record(kind):
        return tuple
    if _is_bare_enum(kind):
        return int if issubclass(kind, int) else kind
    raise Unproven
