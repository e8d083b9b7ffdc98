"""The `tries` command."""

from typing import Annotated

from oddsmith.analyses.catalog import Chance, Count, Flag, Positive, Range, analysis
from oddsmith.analyses.tries.answers import Answers
from oddsmith.analyses.tries.rules import Rules, read_banner
from oddsmith.analyses.tries.tables import by_tries, how_many
from oddsmith.errors import BadArgument
from oddsmith.report import Chart, Report, Table

_MOST_COMPARED = 24
_LATEST_FEATURED_TRY = 5_000


@analysis("tries", chances=["5%", "3%"], within=10)
def tries(
    chances: list[Chance],
    *,
    within: Count | None = None,
    confidence: Annotated[list[Chance] | None, Flag("--for")] = None,
    hits: Positive = 1,
    got: Count | None = None,
    on_try: Positive | None = None,
    pity: Positive | None = None,
    soft_pity: Positive | None = None,
    step: Chance | None = None,
    misses: Count = 0,
    featured: Chance | None = None,
    guaranteed: bool = False,
    max_losses: Annotated[int | None, Range(1, 20)] = None,
    losses: Count = 0,
    every: Annotated[int | None, Range(2, 1000)] = None,
    boost: Chance | None = None,
    then: str | None = None,
    in_turn: bool = False,
    wait: bool = False,
) -> Report:
    """The chance of a hit within some tries, and the tries needed to be fairly sure of one.

    >>> print(tries(["5%"], within=10).answer)
    The chance of at least 1 hit in 10 tries is 40.13%.

    Args:
        chances: The chance on each try, as 5%, 0.05, 1/20 or 1 in 20. Several are compared.
        within: Find the chance of success within this many tries.
        confidence: Find the tries needed for this chance of success.
        hits: How many hits count as success.
        got: How unlucky was I? The hits that you had in the tries of --within.
        on_try: Find the chance that this one try hits, whatever came before it.
        pity: Hard pity: the try since the last hit that is sure to hit.
        soft_pity: The try since the last hit from which the chance rises by --step each time.
        step: How much soft pity adds on each try.
        misses: The pity counter now: the misses since your last hit.
        featured: The share of hits that are the one you want, such as 50%. After losing this
            50/50, the next hit is the one you want. Only those then count as hits.
        guaranteed: You lost your last 50/50, so your next hit is the featured one.
        max_losses: After this many lost 50/50s in a row, the next one is won.
        losses: The 50/50s that you have lost in a row so far.
        every: Every this many tries, one has the chance of --boost.
        boost: The chance on the tries that --every picks, in place of the usual one.
        then: A second banner to win from the same tries, such as "0.7% pity=80 featured=75%".
        in_turn: Take the chances as those of the first try, the second and so on.
        wait: List the chance that each try is the one that brings success.
    """
    targets = [*dict.fromkeys(confidence or [])]
    rules = Rules(
        hits, pity, soft_pity, step, misses, featured, guaranteed, max_losses, losses, every, boost
    )
    rules.check_count("got", got or 0)
    if len(targets) > _MOST_COMPARED and (featured is not None or every or then):
        raise BadArgument(
            "confidence", f"On a banner, `confidence` takes up to {_MOST_COMPARED} chances."
        )
    if in_turn:
        rates = [rules.in_turn(chances)]
        within = len(chances) if within is None else within
    elif len(chances) > _MOST_COMPARED:
        raise BadArgument("chances", f"Compare up to {_MOST_COMPARED} chances, or add `in_turn`.")
    else:
        rates = [rules.rate(share, within or 0) for share in dict.fromkeys(chances)]
    assumptions = rules.described(chances, in_turn)
    second = None
    if then is not None:
        alone = {"got": got is not None, "on_try": on_try, "every": every, "in_turn": in_turn}
        if name := next(filter(alone.get, alone), None):
            cause = f"`{name}` is about the tries on one banner, and `then` shares them among two."
            raise BadArgument(name, cause)
        second, lines = read_banner(then)
        assumptions += [*lines, "You move to the other banner once you have all you want of one."]
        for rate in rates:
            rate.then = second
    if wait and every:
        raise BadArgument(
            "wait", "`wait` is not listed with `every`. The chart shows the chance by each try."
        )
    if featured is not None and (on_try or 0) > _LATEST_FEATURED_TRY:
        raise BadArgument(
            "on_try", f"With `featured`, `on_try` can be at most {_LATEST_FEATURED_TRY:,}."
        )
    if got is not None and within is None:
        raise BadArgument("within", "`got` needs the number of tries too: give `within`.")
    if got and got > (within or 0):
        raise BadArgument("got", "`got` cannot be more than `within`: each try hits once at most.")

    answers = Answers(rates)
    if within is not None:
        answers.within(within, got)
        if second:
            answers.either_first(within, second)
    for target in targets:
        answers.needed(target)
    if on_try is not None:
        answers.on_try(on_try)
    if not in_turn:
        answers.mean()
    parts: list[Table | Chart] = [answers.table(), *by_tries(rates, within, targets)]
    if within and not second:
        parts += how_many(rates, within)
    if wait:
        waits = {rate.name: rate.wait for rate in rates}
        title = f"The try that brings {rates[0].prize}"
        parts += [Table.distribution(title, waits, "Try"), Chart.distribution(title, waits, "Try")]
    return Report("Repeated tries", answers.sentence(), assumptions, parts, answers.figures())
