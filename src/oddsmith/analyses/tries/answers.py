"""The questions that were asked, answered in a sentence, a table and figures."""

import math
import re
from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction

from oddsmith.analyses.tries.rates import Rate, chance_name
from oddsmith.report import Cell, Column, Table, and_list, counted, number, percent


class Answers:
    """The questions that were asked, each with an answer for each rate."""

    def __init__(self, rates: list[Rate]) -> None:
        self.rates, self.noun, self.prize = rates, rates[0].noun, rates[0].prize
        self.goal = f"at least {self.prize}"
        self.columns: dict[str, tuple[Column, Sequence[Cell]]] = {}
        self.clauses: list[str] = []

    def within(self, tries: int, got: int | None) -> None:
        span = counted(tries, "try", "tries")
        if got is not None:
            better = [rate.tries.within(tries, got + 1) for rate in self.rates]
            worse = [1 - rate.tries.within(tries, got) for rate in self.rates]
            self.columns["luckier"] = Column("Players with more hits", "chance"), better
            self.columns["unluckier"] = Column("Players with fewer", "chance"), worse
            for share, rate in zip(better, self.rates, strict=True):
                players = f"{percent(share)} of players".replace("<", "fewer than ")
                players = re.sub(r"^(1 in \S+) of", r"\1", players).replace(">", "more than ")
                at = f"at {rate.name}, " if len(self.rates) > 1 else ""
                had = counted(got, self.noun)
                self.clauses.append(f"{at}{players} get more than {had} in {span}")
        chances = [rate.within(tries) for rate in self.rates]
        self.columns["within"] = Column(f"Within {span}", "chance"), chances
        if got is None or self.rates[0].hits > 1:
            shown = self._each([percent(chance) for chance in chances])
            self.clauses.append(f"the chance of {self.goal} in {span} is {shown}")

    def either_first(self, tries: int, second: Rate) -> None:
        """What each of two banners gives if it has the first call on the tries."""
        firsts = [replace(rate, then=None).within(tries) for rate in self.rates]
        other = second.within(tries)
        self.columns["first_alone"] = Column("First alone", "chance"), firsts
        self.columns["second_alone"] = Column("Second alone", "chance"), [other] * len(firsts)
        if min(*firsts, other) == 1:
            return
        self.clauses.append(
            "the order does not change that, so start with the one that you want more: the first "
            f"then comes with chance {self._each([*map(percent, firsts)])}, "
            f"or the second with {percent(other)}"
        )

    def needed(self, target: Fraction) -> None:
        counts = [rate.needed(target) for rate in self.rates]
        column = Column(f"Tries for {chance_name(target)}", "number")
        self.columns.setdefault("needed", (column, counts))
        shown = self._each([counted(count, "try", "tries") for count in counts])
        article = "an" if re.match(r"8|1[18]\b", chance_name(target)) else "a"
        self.clauses.append(f"{article} {chance_name(target)} chance of {self.goal} takes {shown}")

    def on_try(self, which: int) -> None:
        chances = [rate.tries.on_try(which) for rate in self.rates]
        does = "hits" if self.noun == "hit" else f"brings a {self.noun}"
        self.columns["on_try"] = Column(f"Try {which:,} {does}", "chance"), chances
        shown = self._each([percent(chance) for chance in chances])
        self.clauses.append(f"try {which:,} {does} with chance {shown}")

    def mean(self) -> None:
        means = [r.mean() if r.length == math.inf else math.inf for r in self.rates]
        self.columns["mean"] = Column("Tries on average", "number"), means
        if not self.clauses:
            shown = self._each(
                ["forever" if x == math.inf else f"{number(x)} tries" for x in means]
            )
            self.clauses.append(f"on average, getting {self.prize} takes {shown}")

    def _each(self, texts: list[str]) -> str:
        if len(texts) == 1:
            return texts[0]
        named = [f"{x} at {rate.name}" for x, rate in zip(texts, self.rates, strict=True)]
        return and_list(named, most=len(named))

    def sentence(self) -> str:
        text = "; ".join(self.clauses)
        return f"{text[0].upper()}{text[1:]}."

    def table(self) -> Table:
        columns, cells = zip(*self.columns.values(), strict=True)
        names = ["as listed" if rate.name == "Chance" else rate.name for rate in self.rates]
        rows = [list(row) for row in zip(names, *cells, strict=True)]
        return Table(self.goal.capitalize(), [Column("Chance per try"), *columns], rows)

    def figures(self) -> dict[str, Cell]:
        """The first rate's answers by plain names; the second's end in _2, and so on."""
        return {
            f"{name}_{place}" if place > 1 else name: cell
            for name, (_, cells) in self.columns.items()
            for place, cell in enumerate(cells, 1)
        }
