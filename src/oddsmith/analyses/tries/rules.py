"""The rules of one banner as the options give them: checked, built and put into words."""

import math
import re
from dataclasses import dataclass
from fractions import Fraction

from oddsmith.analyses.catalog import Chance, Count, Positive
from oddsmith.analyses.parameters import check, read_parameters
from oddsmith.analyses.tries.rates import Rate, chance_name
from oddsmith.core import Tries
from oddsmith.errors import BadArgument, OddsError
from oddsmith.games.banners import Banner, Boosted, FiftyFifty
from oddsmith.numbers import as_chance
from oddsmith.report import counted

_MOST_HITS = {"max_losses": 100, "every": 100, "featured": 500}  # With each of these options.
_RAREST = Fraction(1, 10**15)


@dataclass(frozen=True)
class Rules:
    """All that is said of a banner but its chance. The names are those of the options."""

    hits: Positive = 1
    pity: Positive | None = None
    soft_pity: Positive | None = None
    step: Chance | None = None
    misses: Count = 0
    featured: Chance | None = None
    guaranteed: bool = False
    max_losses: Positive | None = None
    losses: Count = 0
    every: int | None = None
    boost: Chance | None = None

    def __post_init__(self) -> None:
        self._together("Soft pity", "soft_pity", "step", "74 and 6%")
        self._together("A chance that repeats", "every", "boost", "10 and 20%")
        for name in ("guaranteed", "max_losses", "losses"):
            if getattr(self, name) and self.featured is None:
                raise BadArgument("featured", f"`{name}` needs `featured` too, such as 50%.")
        if self.losses and self.max_losses is None:
            raise BadArgument("losses", "`losses` changes nothing without `max_losses`.")
        if self.max_losses and self.losses > self.max_losses:
            raise BadArgument("losses", "`losses` cannot be more than `max_losses`.")
        if self.every and (self.pity or self.soft_pity):
            raise BadArgument(
                "every",
                "`every` counts from your first try and pity from your last hit, and the two "
                "are not worked out together. Leave out one of them.",
            )
        self.check_count("hits", self.hits)
        self._check_rarity("boost", self.boost)

    def check_count(self, field: str, hits: int) -> None:
        """Refuse more hits than these rules can follow."""
        for name, most in _MOST_HITS.items():
            if getattr(self, name) is not None and hits > most:
                raise BadArgument(field, f"With `{name}`, `{field}` can be at most {most}.")

    def _check_rarity(self, field: str, share: Fraction | None) -> None:
        for name in ("featured", "every"):
            if getattr(self, name) is not None and share and share < _RAREST:
                cause = f"With `{name}`, a chance must be 0 or at least 1 in {int(1 / _RAREST):,}."
                raise BadArgument(field, cause)

    def _together(self, rule: str, one: str, other: str, example: str) -> None:
        lacking = [name for name in (one, other) if getattr(self, name) is None]
        if len(lacking) == 1:
            raise BadArgument(
                lacking[0], f"{rule} needs both `{one}` and `{other}`, such as {example}."
            )

    @property
    def _lost(self) -> int:
        """A guarantee comes of a loss, so the counter has at least that one."""
        return max(self.losses, self.guaranteed) if self.max_losses else 0

    def _featured_only(
        self, tries: Tries | Boosted, resets: bool = False, last: int | None = None
    ) -> Tries | Boosted | Banner:
        if self.featured is None:
            return tries
        rule = FiftyFifty(self.featured, self.guaranteed, self.max_losses, self._lost)
        return Banner(tries, rule, resets, last)

    def in_turn(self, chances: list[Fraction]) -> Rate:
        if self.pity or self.soft_pity or self.misses or self.every:
            other = "`every`" if self.every else "pity"
            raise BadArgument(
                "in_turn", f"`in_turn` gives each try its own chance, so it takes no {other}."
            )
        last = len(chances)
        return Rate("Chance", self._featured_only(Tries(chances), last=last), self.hits, last)

    def rate(self, share: Fraction, within: int = 0) -> Rate:
        """Tries at this chance. Those that can never hit are followed for `within` tries."""
        resets = bool(self.pity or self.step)
        self._check_rarity("chances", share)
        if self.misses and not resets:
            raise BadArgument(
                "misses",
                "Without pity, earlier misses change nothing. Give `pity` or `soft_pity` too, "
                "or leave out `misses`.",
            )
        length = math.inf if share or resets or self.boost else within
        last = None if length == math.inf else within
        if self.every and self.boost is not None:
            tries = self._featured_only(Boosted(share, self.every, self.boost), last=last)
        else:
            start, rise = self.soft_pity or 1, self.step or 0
            plain = Tries.soft_pity(share, start, rise, self.pity, self.misses)
            tries = self._featured_only(plain, resets, last)
        return Rate(chance_name(share), tries, self.hits, length, resets)

    def described(self, chances: list[Fraction], in_turn: bool = False) -> list[str]:
        """The rules in sentences, and why any of them changes nothing."""
        lines = _pity_in_words(self, in_turn) + _idle_pity(self, min(chances))
        if self.every and self.boost is not None:
            lines.append(
                f"Tries {self.every:,}, {2 * self.every:,} and so on have a chance of "
                f"{chance_name(self.boost)} in place of the usual one."
            )
        if self.featured == 1:
            lines.append("Every hit is featured, so there is no 50/50 to lose.")
        elif self.featured is not None:
            lines.append(
                f"A hit is featured with chance {chance_name(self.featured)}; after one that is "
                f"not, the next is. Your next hit is {'' if self.guaranteed else 'not '}guaranteed."
            )
            if self.max_losses:
                lines.append(
                    f"After {counted(self.max_losses, 'lost 50/50')} in a row, the next is won. "
                    f"You start with {self._lost:,} lost; a win resets that count."
                )
        return lines


def read_banner(text: str) -> tuple[Rate, list[str]]:
    """A banner and its rules in sentences, from text such as `0.7% pity=80 featured=75%`."""
    # An option starts at a word of four letters or more, other than "percent" or "per cent".
    chance, *options = re.split(r"[\s,]+-*(?=[a-z_-]{4,}\b(?<!cent))", text.strip().lower())
    known = [p for p in read_parameters(Rules) if p.name not in ("every", "boost")]
    values = {}
    try:
        share = as_chance(chance)
        for option in options:
            name, *value = re.split(r"[\s=]+", option, maxsplit=1)
            if (name := name.replace("-", "_")) in values:
                raise OddsError(f"It gives {name[:40]} twice.")
            values[name] = value[0] if value else "true"
        rules = Rules(**check(known, values))
        rate = rules.rate(share)
        if not rate.length:
            raise OddsError("A chance of 0 never hits.")
    except OddsError as error:
        cause = str(error).replace("`", "").replace("_", "-")
        raise BadArgument(
            "then", f"Check `then`, which is written like 0.7% pity=80 featured=75%. {cause}"
        ) from None
    lines = [f"The chance on each try is {rate.name}.", *rules.described([share])]
    return rate, [f"Second banner: {' '.join(lines)}"]


def _pity_in_words(rules: Rules, in_turn: bool) -> list[str]:
    pity, soft_pity, step, misses = rules.pity, rules.soft_pity, rules.step, rules.misses
    if in_turn:
        return ["Each try has its own chance, in the order given, and tries are independent."]
    if pity is None and soft_pity is None:
        return ["Tries are independent: earlier misses do not make a hit more likely."]
    lines = []
    if step is not None:
        rise = chance_name(step)
        lines.append(
            f"From try {soft_pity:,} after your last hit, each try adds {rise} to the chance."
        )
    if pity is not None:
        lines.append(f"Try {pity:,} after your last hit is sure to hit.")
    return [*lines, f"You start after {counted(misses, 'miss', 'misses')}; a hit resets the count."]


def _idle_pity(rules: Rules, lowest: Fraction) -> list[str]:
    """Why a pity that was given changes nothing at the lowest chance, if it does not."""
    pity, soft_pity, step = rules.pity, rules.soft_pity, rules.step
    if lowest == 1 and (pity or soft_pity):
        return ["Pity changes nothing here, as every try hits."]
    if step == 0:
        return ["Soft pity changes nothing here, as its step is 0%."]
    if pity and soft_pity and step:
        if soft_pity >= pity:
            return [f"Soft pity changes nothing here, as try {pity:,} is sure to hit anyway."]
        if (sure := soft_pity - 1 + math.ceil((1 - lowest) / step)) < pity:
            return [f"Hard pity changes nothing here, as soft pity makes try {sure:,} sure."]
    return []
