"""What a report says of a want: each finding adds a clause, its figures and its tables."""

from collections.abc import Callable
from fractions import Fraction
from functools import cache
from math import comb

from oddsmith.analyses.catalog import Chance
from oddsmith.analyses.draw.keeps import keep_table
from oddsmith.analyses.draw.question import Question
from oddsmith.budget import require
from oddsmith.core import Deck, P, least
from oddsmith.errors import BadArgument, OddsError
from oddsmith.games.cards import goals
from oddsmith.games.cards.goals import UNWANTED
from oddsmith.games.cards.hands import hands_that_meet
from oddsmith.games.cards.mulligans import best_mulligans
from oddsmith.languages.decks import Kinds, kind_name
from oddsmith.report import Cell, Chart, Column, Table, counted, how_often, percent, spaced

# Each point of the curve is a question of its own, so large hands go without it.
_MOST_FOR_A_CURVE = 2_500
_LONGEST_WHOLE_CURVE = 120
_QUICKLY_TRIED = 300  # A search that must try each number says here how long the rest would take.


class Findings:
    """A report in the making, about the `seen` cards of an opening `hand` and later draws."""

    def __init__(self, question: Question, hand: int, seen: int, opening: str) -> None:
        self.question, self.hand, self.seen = question, hand, seen
        chance = question.chance(seen)
        self.answer = f"{opening} {question.words} with chance {percent(chance)}"
        self.answer += "" if chance else f", as {question.obstacle(seen)}"
        self.figures: dict[str, Cell] = {"chance": chance}
        self.parts: list[Table | Chart] = []
        self.assumptions: list[str] = []

    def several_hands(self, hands: int) -> None:
        """How many of several hands meet the want."""
        meeting = hands_that_meet(self.question.goal, self.question.deck, self.hand, hands)
        self.figures |= {"any_hand": (some := P(meeting >= 1)), "every_hand": meeting[hands]}
        self.answer += f"; at least one of {hands:,} hands does with chance {percent(some)}"
        title = "Hands that hold what you want"
        self.parts.append(
            Table.distribution(title, {"Chance": meeting}, "Hands", ["exactly", "at-least"])
        )

    def mulligans(self, most: int) -> None:
        """Which hands to keep, and what that gains."""
        question = self.question
        draws = self.seen - self.hand
        rounds = best_mulligans(question.goal, question.deck, self.hand, draws, most)
        best, gain = rounds[0].value, rounds[0].value - question.chance(self.seen)
        self.figures |= {"with_mulligans": best, "mulligan_gain": gain}
        self.answer += (
            f"; the best use of up to {counted(most, 'mulligan')} makes it {percent(best)}, so "
            f"redraw a first hand whose chance is under {percent(rounds[1].value)}"
            if gain
            else "; no mulligan improves on that, so keep every hand"
        )
        self.assumptions.append(
            "A mulligan shuffles and deals a full hand. On keeping, you put one card on the bottom "
            "for each mulligan taken. Only the want counts: a smaller hand costs nothing else."
        )
        names = {card: question.class_name(card) for card in question.deck}
        for taken, dealt in enumerate(rounds):
            when = f"after {counted(taken, 'mulligan')}" if taken else "the first hand"
            self.parts.append(keep_table(f"Keep or redraw: {when}", dealt, names))

    def copies(self, kind: Kinds, target: Chance | None, mulligans: int) -> None:
        """The chance by the copies of a kind, which take the place of cards that are not wanted."""
        question, name = self.question, kind_name(kind)
        having = {kinds: n for kinds, n in question.pile.items() if kind <= kinds}
        classes = [question.class_of[kinds] for kinds in having]
        if not classes or UNWANTED in classes:
            raise BadArgument("copies", f"`copies` must name wanted cards, and not all {name} are.")
        # Of the classes that have this kind, the one that serves the fewest needs is varied.
        needs = [need for way in question.goal for need in way]
        card = min(classes, key=lambda card: sum(bool(need.classes & card) for need in needs))
        now = sum(having.values())
        low = now - sum(n for kinds, n in having.items() if question.class_of[kinds] == card)
        high = now + question.deck[UNWANTED]

        @cache
        def chance(copies: int) -> Fraction:
            deck = question.deck | {card: question.deck[card] + copies - now}
            deck[UNWANTED] = high - copies
            if not mulligans:
                return goals.chance(question.goal, deck, self.seen)
            draws = self.seen - self.hand
            return best_mulligans(question.goal, deck, self.hand, draws, mulligans)[0].value

        middle, reach = now, 2 if mulligans else 8
        if target is not None:
            refusal = f"No number of {name} up to {high:,} gives a chance of {percent(target)}."
            middle = self._fewest(lambda n: chance(n) >= target, low, high, refusal)
            self.figures["copies_needed"] = middle
            copies = counted(middle, "copy", "copies")
            self.answer += f"; a chance of {percent(target)} takes {copies} of {name}"
        self.assumptions.append(
            f"The deck keeps its size: copies of {question.class_name(card)} trade places with "
            "cards that count toward nothing."
        )
        counts = range(max(low, middle - reach), min(high, middle + reach) + 1)
        columns = [Column("Copies", "number"), Column("Chance", "chance", bar=True)]
        table = Table(f"By the copies of {name}", columns, [[n, chance(n)] for n in counts])
        self.parts += [table, Chart("lines", table, thresholds=[] if target is None else [target])]

    def cards_needed(self, target: Chance) -> int:
        """The fewest cards to draw for a chance."""
        question = self.question
        refusal = f"No size of hand holds {question.words} {how_often(target)}."
        needed = self._fewest(lambda n: question.chance(n) >= target, 0, question.size, refusal)
        self.figures["cards_needed"] = needed
        self.answer += f"; a chance of {percent(target)} takes {counted(needed, 'card')}"
        return needed

    def _fewest(self, enough: Callable[[int], bool], low: int, high: int, refusal: str) -> int:
        def checked(number: int) -> bool:
            if number == low + _QUICKLY_TRIED and not self.question.rises:
                require("seconds", (high - number) // 100, "Trying each number in turn")
            return enough(number)

        try:
            return least(checked, low, high, stays_true=self.question.rises)
        except OddsError as error:
            if type(error) is not OddsError:
                raise
            raise BadArgument("confidence", f"{refusal} Ask for a lower chance.") from None

    def each_card(self) -> None:
        """The chance of at least one of each card of a list."""
        size = self.question.size
        chance = cache(lambda n: 1 - Fraction(comb(size - n, self.seen), comb(size, self.seen)))
        columns = [Column("Card", "text"), Column("Copies"), Column("At least one", "chance")]
        rows: list[list[Cell]] = [
            [kind_name(kinds), n, chance(n)] for kinds, n in self.question.pile.items()
        ]
        self.parts.append(Table("Each card", columns, rows))

    def counts(self) -> None:
        """How many of each wanted kind are drawn."""
        hand = Deck(self.question.pile).draw(self.seen)
        for want in list({want.either: want for want in self.question.wants}.values())[:12]:
            counts = {"Chance": hand.count(want.takes)}
            title = f"Cards in the hand: {'|'.join('+'.join(sorted(x)) for x in want.either)}"
            self.parts += [
                Table.distribution(title, counts, "Cards", ["exactly", "at-least", "at-most"]),
                Chart.distribution(title, counts, "Cards"),
            ]

    def by_turn(self, turn: int, thresholds: list[Chance], title: str) -> None:
        """The curve over turns, on the play and on the draw."""
        size, chance = self.question.size, self.question.chance
        last = max(turn, min(10, size - self.hand))
        rows: list[list[Cell]] = [
            [n, chance(self.hand + n - 1), chance(self.hand + n) if self.hand + n <= size else None]
            for n in range(max(1, last - _LONGEST_WHOLE_CURVE + 1), last + 1)
        ]
        columns = [Column("Turn"), Column("On the play", "chance"), Column("On the draw", "chance")]
        table = Table(title, columns, rows)
        self.parts += [table, Chart("lines", table, thresholds=thresholds)]

    def by_size(self, sizes: set[int], thresholds: list[Chance]) -> None:
        """The curve over the size of the hand, which takes in these sizes."""
        question = self.question
        if max(sizes) ** min(len(question.wants), 2) <= _MOST_FOR_A_CURVE:
            last = min(question.size, max(20, 2 * self.hand, *sizes))
            sizes |= {n + 1 for n in spaced(last, last if last <= _LONGEST_WHOLE_CURVE else 20)}
        columns = [Column("Cards drawn", "number"), Column("Chance", "chance", bar=True)]
        rows: list[list[Cell]] = [[n, question.chance(n)] for n in sorted(sizes)]
        curve = Table("By the size of the hand", columns, rows)
        unbroken = len(sizes) > max(sizes) - min(sizes)  # A line across a gap would invent chances.
        chart = Chart("lines" if unbroken else "bars", curve, thresholds=thresholds)
        self.parts += [curve, chart] if len(sizes) > 2 else []
