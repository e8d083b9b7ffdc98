"""A deck and a want, put in the terms of the rules."""

from functools import cache

from oddsmith.games.cards import goals
from oddsmith.languages.decks import Cards, Condition, Want, alternatives, kind_name

_MOST_NAMED = 6  # More wants than this are counted, not spelled out.


class Question:
    """A want of a deck. Cards that count toward the same parts of it are one class."""

    def __init__(self, pile: Cards, condition: Condition, distinct: bool = False) -> None:
        self.pile, self.wants, self.size = pile, condition.wants(), sum(pile.values())
        ways = alternatives(condition)
        self.all_needed = len(ways) == 1 and {*ways[0]} == {*self.wants}  # There is no "or".
        self.words = str(condition)
        if len(self.wants) > _MOST_NAMED:
            many = f"all {len(self.wants):,} things wanted"
            self.words = many if self.all_needed else "what you want"
        if distinct:
            self.words += ", with distinct cards for each part,"
        self.rises = all(want.most >= self.size for want in self.wants)  # More cards never hurt.
        serves = {kinds: tuple(want.takes(kinds) for want in self.wants) for kinds in pile}
        # The cards that count toward nothing sort first, as UNWANTED, even if there are none.
        order = sorted({*serves.values(), (False,) * len(self.wants)})
        classes = {wants: 2**place for place, wants in enumerate(order)}
        self.class_of = {kinds: classes[wants] for kinds, wants in serves.items()}
        self.deck = dict.fromkeys(classes.values(), 0)
        for kinds, copies in pile.items():
            self.deck[self.class_of[kinds]] += copies

        @cache
        def need(want: Want) -> goals.Need:
            cards = {card for kinds, card in self.class_of.items() if want.takes(kinds)}
            return goals.Need(sum(cards), want.least, want.most)

        needs = [[*map(need, way)] for way in ways]
        self.goal = frozenset(
            frozenset(goals.with_distinct_cards(way) if distinct else way) for way in needs
        )
        self.chance = cache(lambda drawn: goals.chance(self.goal, self.deck, drawn))

    def class_name(self, card: int) -> str:
        """What the cards of a class have that is wanted."""
        wanted = dict.fromkeys(kinds for want in self.wants for kinds in want.either)
        names = (
            kind_name({kind for part in wanted if part <= kinds for kind in part})
            for kinds, each in self.class_of.items()
            if each == card
        )
        return "|".join(dict.fromkeys(names))

    def obstacle(self, hand: int) -> str:
        """Why no hand of this size meets the want."""
        for want in self.wants if self.all_needed else []:
            copies = sum(n for kinds, n in self.pile.items() if want.takes(kinds))
            if copies < want.least:
                return f"the deck has {f'only {copies:,}' if copies else 'no'} {want.name}"
            if hand - want.most > self.size - copies:
                return "the deck has too few other cards"
        if self.all_needed and hand < max(want.least for want in self.wants):
            return "the hand is too small"
        return "no hand of this size can meet them all at once"
