"""A rule may ask for `d(6).pool(4).highest(3).sum()` again and again, so each step is kept."""

from collections.abc import Callable
from functools import lru_cache, wraps
from typing import Any, TypeVar, cast

from oddsmith.core.dist.outcomes import whole
from oddsmith.core.dist.rounding import settings
from oddsmith.core.dist.table import Table

Result = TypeVar("Result")
Method = TypeVar("Method", bound=Callable[..., Any])


def is_small(die: Table, count: object) -> bool:
    """Whether a pool of so many of this die, and its sums, take little room."""
    if not (type(count) is int and count <= 20 and die.total <= 10_000 and whole(die.weights)):
        return False
    return bool(max(die.weights) - min(die.weights) < 100)


@lru_cache(256)
def _once(work: Callable[..., Any], arguments: tuple[Any, ...], _settings: object) -> Any:
    return work(*arguments)


def recall(work: Callable[..., Result], *arguments: Any) -> Result:
    """`work(*arguments)`, which is not done again while the limits stay the same."""
    return cast(Result, _once(work, arguments, settings()))


def recalled(method: Method) -> Method:
    """Keep a small pool's answers to a method, when it is given only integers."""

    @wraps(method)
    def run(pool: Any, *arguments: Any, **named: Any) -> Any:
        if pool._small and not named and {int}.issuperset(map(type, arguments)):
            return recall(method, pool, *arguments)
        return method(pool, *arguments, **named)

    return cast(Method, run)
