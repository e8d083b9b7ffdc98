"""An army, and what the powers of its cards do only beside friends."""

import tomllib
from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from itertools import product
from typing import Any, Literal

from oddsmith.games.heroscape.cards.card import Card, Power
from oddsmith.games.heroscape.cards.mechanics import Effect, Idle, Roll
from oddsmith.games.heroscape.cards.official import DATA, read_effect
from oddsmith.games.heroscape.cards.roster import Stack
from oddsmith.games.heroscape.sides import Side

_NEEDS_A_BOARD = ("only moves figures", "needs terrain", "brings it onto the battlefield")


@dataclass(frozen=True, eq=False, kw_only=True)
class Link:
    """One thing that a power does in an army; `friends.toml` explains each field."""

    power: str
    friend: Sequence[str] | None = None
    foe: Sequence[str] | None = None
    count: int = 1
    chosen: bool = False
    engaged: bool = False
    stacked: bool = False
    bond: Literal["before", "instead", "after"] | None = None
    revealed: bool = False
    gains: Effect | None = None
    leaves: Effect | None = None
    tends: Roll | None = None
    unplayed: bool = False


@cache
def official_links() -> dict[str, list[Link]]:
    """What each official power does in an army, beyond what it does in a duel.

    >>> official_links()["Beast Bonding"][0].friend
    ['beast']
    """

    def link(power: str, fields: dict[str, Any]) -> Link:
        for name in fields.keys() & {"gains", "leaves", "tends"}:
            fields[name] = read_effect(power, **fields[name])
        return Link(power=power, **fields)

    return {
        power: [link(power, each) for each in (links if isinstance(links, list) else [links])]
        for power, links in tomllib.loads((DATA / "friends.toml").read_text("utf-8")).items()
    }


def _links_of(power: Power) -> list[Link]:
    """A power that sits out a duel for want of other cards is unplayed until it is written down."""
    if power.name in official_links():
        return official_links()[power.name]
    if any(isinstance(e, Idle) and not e.reason.startswith(_NEEDS_A_BOARD) for e in power.effects):
        return [Link(power=power.name, friend=(), unplayed=True)]
    return []


@dataclass(frozen=True)
class Army:
    """One player's cards, the places of those that are screened, and the powers left out.

    Where a card chooses one friend with some traits, `picks` says which of those that fit.
    """

    stacks: Sequence[Stack]
    screened: frozenset[int] = frozenset()
    without: frozenset[str] = frozenset()
    height: int = 0
    picks: Mapping[tuple[int, tuple[str, ...]], int] = field(default_factory=dict)

    def __str__(self) -> str:
        return " + ".join(map(str, self.stacks))

    @cached_property
    def links(self) -> list[list[Link]]:
        """The links of each card."""
        return [
            [link for p in stack.card.powers if p.name not in self.without for link in _links_of(p)]
            for stack in self.stacks
        ]

    def _fitting(self, card: int, traits: Sequence[str]) -> list[int]:
        return [n for n, stack in enumerate(self.stacks) if n != card and stack.card.has(traits)]

    def friends(self, card: int, link: Link) -> list[int]:
        """The other cards that a link names, or the one of them that is chosen."""
        traits = tuple(link.friend or ())
        fitting, pick = self._fitting(card, traits), self.picks.get((card, traits), 0)
        return fitting[pick : pick + 1] if link.chosen else fitting

    def chosen(self) -> Iterator[tuple[int, Link, int]]:
        """Each card that has chosen a friend, with the link and that friend."""
        for card, links in enumerate(self.links):
            for link in links:
                yield from ((card, link, n) for n in self.friends(card, link) if link.chosen)

    def ways_to_choose(self) -> list["Army"]:
        """This army, once for each way in which its cards can choose their friends."""
        asked = list({(card, tuple(link.friend or ())): 0 for card, link, _ in self.chosen()})
        ways = product(*(range(len(self._fitting(*each))) for each in asked))
        return [replace(self, picks=dict(zip(asked, way, strict=True))) for way in ways]

    def side(self, card: int, standing: Container[int], foe: Card) -> Side:
        """One card as a duel sees it, with all that it has from its friends, standing or fallen."""
        others = [n for n in range(len(self.stacks)) if n != card and n in standing]
        stack = self.stacks[card]._replace(card=self._card(card, standing, foe))
        allies = [self._card(friend, standing, foe) for friend in others]
        return Side(stack, self.height, allies, without=self.without)

    def _card(self, card: int, standing: Container[int], foe: Card) -> Card:
        def at_hand(friend: int, link: Link) -> bool:
            adjacent = min(self.stacks[friend].card.range, foe.range) == 1
            return friend in standing and (adjacent or not link.engaged)

        effects = [
            link.gains
            for link in self.links[card]
            if link.friend is None
            or sum(at_hand(friend, link) for friend in self.friends(card, link)) >= link.count
        ]
        effects += [
            link.leaves
            for giver, links in enumerate(self.links)
            for link in links
            if giver not in standing and card in self.friends(giver, link)
        ]
        printed = self.stacks[card].card
        more = [Power(effect.power, [effect]) for effect in effects if effect]
        return replace(printed, powers=[*printed.powers, *more]) if more else printed

    def unplayed(self, card: int, enemy: "Army") -> Iterator[str]:
        """The powers of a card that would act among these armies, in a way that is not played."""
        for link in self.links[card]:
            if link.foe is None:
                acts = bool(self.friends(card, link))
            else:
                acts = len(enemy.stacks) > 1 and any(s.card.has(link.foe) for s in enemy.stacks)
            if link.unplayed and acts and (self.stacks[card].copies > 1 or not link.stacked):
                yield link.power

    def less(self, card: int) -> "Army":
        """The army with one card left at home."""
        kept = [n for n in range(len(self.stacks)) if n != card]
        screened = frozenset(kept.index(n) for n in self.screened if n != card)
        return replace(self, stacks=[self.stacks[n] for n in kept], screened=screened, picks={})
