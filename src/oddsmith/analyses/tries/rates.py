"""One way of trying, and the chances that the report asks of it."""

import math
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, partial
from itertools import accumulate, pairwise

from oddsmith import budget
from oddsmith.core import Dist, P, Tries, least
from oddsmith.errors import BadArgument, Unknown
from oddsmith.games.banners import Banner, Boosted
from oddsmith.numbers import as_figure
from oddsmith.report import counted, number, percent


@dataclass
class Rate:
    """One way of trying for `hits` hits; `length` is the number of tries, if they run out.

    `then` is a second banner, which gets the tries that this one leaves.
    """

    name: str
    tries: Tries | Banner | Boosted
    hits: int
    length: float = math.inf
    pity: bool = False
    then: "Rate | None" = None

    @property
    def noun(self) -> str:
        return "featured hit" if isinstance(self.tries, Banner) else "hit"

    @property
    def prize(self) -> str:
        own = counted(self.hits, self.noun)
        return (
            f"{own} on the first banner and {self.then.prize} on the second" if self.then else own
        )

    @cached_property
    def wait(self) -> Dist[int]:
        own = self.tries.wait(self.hits)
        return own + self.then.wait if self.then else own

    @property
    def _by_wait(self) -> bool:
        """Whether every question starts from the whole wait, which is then worked out once."""
        return self.pity or self.then is not None

    @cached_property
    def _done_by(self) -> dict[int, int]:
        """For each try of the wait, the weight of the waits that end no later."""
        tries = self.wait.outcomes()
        return dict(zip(tries, accumulate(map(self.wait.weights.__getitem__, tries)), strict=True))

    def on_curve(self, tries: int) -> Fraction:
        """As `within`, but quicker when many numbers of tries are asked about."""
        if not self._by_wait:
            return self.tries.within(tries, self.hits)
        wait, done = self.wait, self._done_by.get(tries, 0)
        if 0 < done < wait.total and not budget.current().exact:
            return as_figure(done, wait.total, wait.error)
        return P(wait <= tries)

    def within(self, tries: int) -> Fraction:
        """The chance of success within so many tries."""
        if self.then or (self.pity and isinstance(self.tries, Banner)):
            return P(self.wait <= tries)
        return self.tries.within(tries, self.hits)

    def exactly(self, tries: int) -> Fraction:
        """As `within`, slowly, but with nothing cut or rounded."""
        with budget.limits(exact=True):
            own = partial(self.tries.within, hits=self.hits)
            if not self.then:
                return own(tries)
            ends_on = [after - before for before, after in pairwise(map(own, range(tries + 1)))]
            both = (p * self.then.exactly(tries - n) for n, p in enumerate(ends_on, 1))
            return Fraction(sum(both))

    def needed(self, confidence: Fraction) -> int:
        if self._by_wait and 0 < confidence < 1:
            try:
                return self.wait.quantile(confidence)
            except Unknown:  # The chance falls on a step, where only exact sums can tell.
                if self.then and 1 - confidence <= self.wait.error:
                    cause = "`confidence` is too close to 100% to work out for two banners."
                    raise BadArgument("confidence", cause) from None
                return least(lambda n: self.exactly(n) >= confidence, stays_true=True)
        with budget.limits(exact=False):  # The answer is a count, so fractions would add nothing.
            own = self.tries.needed(confidence, self.hits)
        return own + self.then.needed(confidence) if self.then else own

    def mean(self) -> Fraction:
        return self.tries.mean(self.hits) + (self.then.mean() if self.then else 0)

    def reaches(self, confidence: Fraction) -> bool:
        """Whether this chance is reached before the tries run out."""
        return self.length == math.inf or self.on_curve(int(self.length)) >= confidence


def chance_name(share: Fraction) -> str:
    """A given chance, shortly but without rounding, so that no two share a name."""
    top, bottom = share.numerator, share.denominator
    for digits in range(7):
        if 10 ** (digits + 2) % bottom == 0 and (top > 1 or bottom <= 1000 * top):
            return percent(share, digits)
    return f"{number(top)} in {number(bottom)}" if share else "0%"
