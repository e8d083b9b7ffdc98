"""The side tables and the chart of a report on tries."""

import math
from collections.abc import Callable
from fractions import Fraction
from functools import cache

from oddsmith.analyses.parameters import USUAL_CONFIDENCES
from oddsmith.analyses.tries.rates import Rate, chance_name
from oddsmith.core import Tries
from oddsmith.games.banners import Banner
from oddsmith.report import Cell, Chart, Column, Table, counted, spaced

# Each cell of a table costs work for each hit, so past this many only the answer is given.
_MOST_HITS_TABLED, _MOST_HITS_TABLED_WITH_RULES = 5_000, 20
# A curve this short has every try. A longer one has a point for each rise of this much.
_LONGEST_WHOLE_CURVE, _STEEPEST_GAP = 200, 0.01
_NEGLIGIBLE = Fraction(1, 10_000)


def by_tries(rates: list[Rate], within: int | None, targets: list[Fraction]) -> list[Table | Chart]:
    """The tries needed for each confidence, and the chance of success as the tries go by."""
    if rates[0].hits > _MOST_HITS_TABLED:
        return []
    needed = {
        sure: [rate.needed(sure) if rate.reaches(sure) else None for rate in rates]
        for sure in sorted({*targets, *USUAL_CONFIDENCES})
    }
    names = [f"Tries at {rate.name}" if len(rates) > 1 else "Tries" for rate in rates]
    table = Table(
        "Tries needed",
        [Column("For a chance of"), *(Column(name, "number") for name in names)],
        [
            [chance_name(sure), *("never" if n is None else n for n in ns)]
            for sure, ns in needed.items()
        ],
    )
    ends = [int(rate.length) for rate in rates if rate.length < math.inf]
    last = max([*ends, *(count or 0 for counts in needed.values() for count in counts)])
    last = max(last, within or 0, 1)
    success = cache(lambda count: [rate.on_curve(count) for rate in rates])
    listed = sorted({index + 1 for index in spaced(last, 20)} | {within or last})
    title = f"Chance of at least {rates[0].prize}, by tries"
    columns = [Column("Tries", "number"), *(Column(r.name, "chance", bar=True) for r in rates)]
    short, curve = (
        Table(title, columns, [[count, *success(count)] for count in counts])
        for counts in (listed, _filled_in(listed, success))
    )
    return [table, short, Chart("lines", curve, thresholds=targets, figures=False)]


def _filled_in(counts: list[int], success: Callable[[int], list[Fraction]]) -> list[int]:
    """Enough counts that a line through them is true: chances only rise, so gaps hide no jump."""
    if counts[-1] <= _LONGEST_WHOLE_CURVE:
        return [*range(1, counts[-1] + 1)]
    done, ahead = counts[:1], counts[:0:-1]
    while ahead:
        low, high = done[-1], ahead[-1]
        rise = max(float(b) - float(a) for a, b in zip(success(low), success(high), strict=True))
        if high - low > 1 and rise > _STEEPEST_GAP:
            ahead.append((low + high) // 2)
        else:
            done.append(ahead.pop())
    return done


def how_many(rates: list[Rate], tries: int) -> list[Table | Chart]:
    """The chances of the likely numbers of hits: those within four deviations of the mean."""
    means = [_rough_mean(rate, tries) for rate in rates]
    plain = isinstance(rates[0].tries, Tries) and not rates[0].pity
    if max(means) > (_MOST_HITS_TABLED if plain else _MOST_HITS_TABLED_WITH_RULES):
        return []
    low = max(0, math.floor(min(mean - 4 * math.sqrt(mean) for mean in means)))
    high = min(tries, math.ceil(max(mean + 4 * math.sqrt(mean) for mean in means)) + 1)
    at_least = cache(lambda hits: [rate.tries.within(tries, hits) for rate in rates])
    rows: list[list[Cell]] = []
    for hits in (low + index for index in spaced(high - low + 1, 40)):
        pairs = [
            (this - more, this)
            for this, more in zip(at_least(hits), at_least(hits + 1), strict=True)
        ]
        if any(exactly for exactly, _ in pairs):
            rows.append([hits, *(chance for pair in pairs for chance in pair)])
        if max(at_least(hits + 1)) < _NEGLIGIBLE:
            break
    columns = [Column("Hits", "number")]
    for rate in rates:
        at = f" at {rate.name}" if len(rates) > 1 else ""
        columns += [Column(f"Exactly{at}", "chance", bar=True), Column(f"At least{at}", "chance")]
    note = "" if len(rows) > tries else "Not every number of hits is listed."
    title = f"{rates[0].noun.capitalize()}s in {counted(tries, 'try', 'tries')}"
    return [Table(title, columns, rows, note)]


def _rough_mean(rate: Rate, tries: int) -> float:
    """Roughly the mean number of hits, to choose which rows are worth showing."""
    if rate.length == math.inf:
        return float(min(tries / Fraction(rate.tries.mean()), Fraction(10**9)))
    any_hit = rate.tries.tries if isinstance(rate.tries, Banner) else rate.tries
    return float(sum(map(any_hit.on_try, range(1, min(tries, 10**5) + 1))))
