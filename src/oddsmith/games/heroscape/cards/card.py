"""Army cards, and names as people type them."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Annotated, ClassVar, Literal, NamedTuple, Protocol, TypeVar

from oddsmith.errors import OddsError
from oddsmith.games.heroscape.cards.mechanics import Between, Count, Effect, Positive, Unmodelled


class Power(NamedTuple):
    """A name on a card, and what it does."""

    name: str
    effects: Sequence[Effect]

    @property
    def modelled(self) -> bool:
        """Whether everything that the power can do in a duel is modelled."""
        return not any(isinstance(effect, Unmodelled) for effect in self.effects)

    @property
    def needs(self) -> str:
        """What a duel lacks to model the power, if that is known."""
        return next((effect.needs for effect in self.effects if isinstance(effect, Unmodelled)), "")


@dataclass(frozen=True, eq=False, kw_only=True)
class Stats:
    """What an army card prints, apart from its powers; `life` is that of one figure."""

    __pydantic_config__: ClassVar[dict[str, str]] = {"extra": "forbid"}

    name: str
    life: Positive
    range: Positive
    attack: Count
    defense: Count
    points: Annotated[int, Between(1, 9999)]
    repriced: Annotated[int, Between(1, 9999)] | None = None
    figures: Annotated[int, Between(1, 12)] = 1
    move: Count | None = None
    kind: Literal["hero", "squad"] = "hero"
    rarity: Literal["unique", "uncommon", "common"] = "unique"
    size: Literal["small", "medium", "large", "huge"] = "medium"
    general: str = ""
    species: str = ""
    classes: str = ""
    personality: str = ""


@dataclass(frozen=True, eq=False, kw_only=True)
class Card(Stats):
    """An army card; its `era` is "classic" (2004-2010), "newer", "own" or "bare".

    `doubts` says what a card file held for this card that was not understood.
    """

    powers: Sequence[Power] = ()
    era: str = "own"
    doubts: Sequence[str] = ()

    @cached_property
    def traits(self) -> frozenset[str]:
        """Every word by which a power may pick this card out."""
        # On the battlefield an uncommon hero counts as a unique one.
        rarity = "common" if self.rarity == "common" else "unique"
        words = [self.kind, rarity, self.size, self.general, self.species, self.personality]
        words += [*self.classes.split(";"), "ranged" if self.range > 1 else "melee"]
        return frozenset(map(plain, [*words, *(power.name for power in self.powers)])) - {""}

    def has(self, traits: Iterable[str]) -> bool:
        """Whether the card meets every test, such as "small/medium" or "not undead"."""
        return all(
            self.traits.isdisjoint(alternatives(test)) == test.startswith("not ") for test in traits
        )

    @property
    def is_bare(self) -> bool:
        """Whether this stands in for a number of dice, and is no real card."""
        return self.era == "bare"

    @property
    def auras(self) -> list[Effect]:
        """The effects that the card lends to a friend."""
        return [e for power in self.powers for e in power.effects if e.helps is not None]

    @property
    def complete(self) -> bool:
        """Whether all of the card was read, and every power is modelled in any duel."""
        return not self.doubts and all(power.modelled for power in self.powers)


class Unread(NamedTuple):
    """A card that a file names but that could not be read, and why."""

    name: str
    message: str


def alternatives(test: str) -> list[str]:
    """The traits that a test names."""
    return [plain(trait) for trait in test.removeprefix("not ").split("/")]


@lru_cache(maxsize=4096)
def plain(name: str) -> str:
    """A name without its case, accents and punctuation.

    >>> plain("Dünd"), plain("Su-Bak-Na"), plain("Ullar's Bolt")
    ('dund', 'su bak na', 'ullars bolt')
    """
    letters = unicodedata.normalize("NFKD", name.casefold())
    return " ".join(re.findall(r"[^\W_]+", re.sub("[\u0300-\u036f'\u2019]", "", letters)))


class Named(Protocol):
    """Anything that is looked up by name."""

    @property
    def name(self) -> str: ...


Item = TypeVar("Item", bound=Named)


def matches(typed: str, items: Sequence[Item]) -> list[Item]:
    """The items that a typed name fits best: whole, by words, by their starts, or by any part."""
    words, joined = plain(typed).split(), plain(typed).replace(" ", "")
    # People write "3x Fire Elementals" and "the Hulk".
    stems = [word.removesuffix("s") or word for word in words if word != "the"] or words
    tests: list[Callable[[str], bool]] = [
        lambda name: joined == name.replace(" ", ""),
        lambda name: all(f" {word} " in f" {name} " for word in words),
        lambda name: all(f" {word}" in f" {name}" for word in words),
        lambda name: all(f" {stem}" in f" {name}" for stem in stems),
        lambda name: joined in name.replace(" ", ""),
    ]
    # Whatever passes a test holds the first stem, and few names do.
    names = [(item, plain(item.name)) for item in items] if joined else []
    near = [(item, name) for item, name in names if stems[0] in name.replace(" ", "")]
    for fits in tests:
        if found := [item for item, name in near if fits(name)]:
            return found
    return []


def find(typed: str, items: Sequence[Item], what: str, hint: str) -> Item:
    """The one item that a typed name means, or an error that lists the candidates."""
    found = matches(typed, items)
    if len(found) == 1:
        return found[0]
    shown = repr(typed.strip()[:60])
    if found:
        more = f"; and {len(found) - 12} more" if len(found) > 12 else ""
        names = "; ".join(item.name for item in found[:12])
        raise OddsError(f"{shown} could be more than one {what}: {names}{more}. Type more of it.")
    if near := _similar(typed, items):
        hint = f"Did you mean {' or '.join(item.name for item in near)}?"
    raise OddsError(f"There is no {what} called {shown}. {hint}")


def _similar(typed: str, items: Sequence[Item]) -> list[Item]:
    """Up to three items with as many words of their name spelled nearly as typed."""
    from difflib import get_close_matches

    length = len(plain(typed).split())
    spellings = {
        " ".join(words[start : start + length]): item
        for item in items
        for words in [plain(item.name).split()]
        for start in range(max(1, len(words) - length + 1))
    }
    close = get_close_matches(plain(typed[:100]), spellings, cutoff=0.75)
    return list({spellings[name].name: spellings[name] for name in close}.values())
