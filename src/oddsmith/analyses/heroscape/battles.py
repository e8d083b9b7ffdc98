"""Army against army: the report of a duel with several cards on a side."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import partial
from itertools import pairwise

from oddsmith.analyses.heroscape import wording
from oddsmith.analyses.heroscape.arguments import left_out
from oddsmith.analyses.heroscape.battle_advice import advise_armies
from oddsmith.analyses.heroscape.outcomes import POINTS, SURVIVORS, WINS, life_chart, who_wins
from oddsmith.analyses.heroscape.rules_of_thumb import advice_table
from oddsmith.errors import BadArgument, OddsError, TooLarge
from oddsmith.games.heroscape import Roster, Stack
from oddsmith.games.heroscape.armies.battles import ArmyBattle
from oddsmith.games.heroscape.armies.friends import Army
from oddsmith.games.heroscape.armies.pairs import Pairs
from oddsmith.games.heroscape.cards.card import find
from oddsmith.games.heroscape.dice import dice_named
from oddsmith.games.heroscape.sides import UNMODELLED, SideState
from oddsmith.numbers import bounded
from oddsmith.report import Cell, Chart, Column, Report, Table, and_list

WHICH = ("first", "second")
MOST_CARDS = 8
RULES = [
    "There is no board. Nobody moves, and each pair of cards stands where their own duel would. "
    "Powers that only move figures or need terrain do nothing.",
    "A blast, or a power that strikes several figures at once, catches only figures of one card.",
    "Order markers are not hidden: each turn a player activates any one card, and each attack "
    "picks its target, seeing the results so far.",
    "An aura reaches every friend that it can help, until its giver falls.",
    "A figure that can attack does, and hits the most wounded figure of the card that it picks.",
]
Ending = tuple[SideState | None, ...]  # What is left of each card, through both armies.


def stacks_named(roster: Roster, typed: str) -> list[Stack]:
    """The cards of an army such as "2x stingers + raelin rotv"; a name may hold a + too."""
    joins = {n for n, letter in enumerate(typed) if letter == "+"}
    for card in roster.own:
        if "+" in card.name:
            name = r"\s*\+\s*".join(re.escape(part.strip()) for part in card.name.split("+"))
            for found in re.finditer(name, typed, re.I):
                joins -= set(range(*found.span()))
    cuts = pairwise([-1, *sorted(joins), len(typed)])
    names = [typed[start + 1 : end].strip() for start, end in cuts]
    if len(names) > 1 and not all(names):
        raise OddsError(f"{typed!r} needs a card on each side of every +.")
    return [roster.stack(name) for name in names]


def make_armies(
    sides: Sequence[Sequence[Stack]],
    screened: list[str] | None,
    without: list[str] | None,
    heights: Iterable[int] = (0, 0),
) -> tuple[Army, Army]:
    """Two armies; a screened card that both field is screened in each that has another card."""
    omitted = frozenset(left_out(without, [stack.card for stacks in sides for stack in stacks]))
    friends = list(dict.fromkeys(s.card for stacks in sides if len(stacks) > 1 for s in stacks))
    hint = f"These can be screened: {'; '.join(card.name for card in friends)}."
    behind = [
        find(name, friends, "card with a friend to screen it", hint) for name in screened or ()
    ]
    first, second = (
        Army(
            stacks,
            frozenset(n for n, s in enumerate(stacks) if s.card in behind and len(stacks) > 1),
            omitted - {UNMODELLED},
            height,
        )
        for stacks, height in zip(sides, heights, strict=True)
    )
    for army in first, second:
        _check(army)
    if UNMODELLED in omitted:
        pairs = Pairs(first, second)
        omitted = first.without.union(*map(pairs.unplayed, pairs.everyone))
        return replace(first, without=omitted), replace(second, without=omitted)
    return first, second


def _check(army: Army) -> None:
    if len(army.stacks) > MOST_CARDS:
        raise TooLarge(f"An army can have at most {MOST_CARDS} different cards. Field fewer.")
    for name, count in Counter(stack.card.name for stack in army.stacks).items():
        if count > 1:
            raise OddsError(
                f"{name} is in one army twice. Name it once, with 2x before it for two copies."
            )
    if len(army.screened) == len(army.stacks):
        raise BadArgument("screened", f"{army} has no card left to be the screen. Screen fewer.")


def refuse_lone_options(**given: object) -> None:
    """Refuse the first of these parameters that was given."""
    for name, value in given.items():
        if value:
            raise BadArgument(name, f"`{name}` is only for one card against one. Leave it out.")


def battle_report(battle: ArmyBattle, notes: list[str]) -> Report:
    """Who wins, what is left, how to play, and what each card adds."""
    names = wording.side_names(*battle.armies)
    winners = battle.game.outcomes.map(partial(_winner, battle))
    # The moves that were followed are the best only as far as the bounds can tell.
    off = winners.error + 2 * battle.game.error
    *wins, draw = (bounded(Fraction(winners[each]), off) for each in range(3))
    figures: dict[str, Cell] = {"first_wins": wins[0], "second_wins": wins[1], "draw": draw}
    sides: list[list[Cell]] = []
    cards: list[list[Cell]] = []
    for player, (which, army) in enumerate(zip(WHICH, battle.armies, strict=True)):
        everyone = battle.pairs.cards[player]
        survivors, life = _left_if_wins(battle, player, everyone)
        figures |= {f"{which}_survivors_if_wins": survivors, f"{which}_life_if_wins": life}
        points = sum(stack.points for stack in army.stacks)
        sides.append([names[player], points, wins[player], survivors, life])
        for place, (card, stack) in enumerate(zip(everyone, army.stacks, strict=True), 1):
            gain = battle.game.value - battle.value_without(card)
            adds = figures[f"{which}_card_{place}_adds"] = -gain if player else gain
            left = _left_if_wins(battle, player, [card])
            cards.append([f"{stack} ({which})", stack.points, adds, *left])
    lives = [battle.game.outcomes.map(partial(_lives, own)).map(sum) for own in battle.pairs.cards]
    parts: list[Table | Chart] = [
        Table("The battle", [Column("Army"), POINTS, WINS, *SURVIVORS], sides),
        advice_table(
            advise_armies(battle),
            [which.title() for which in WHICH],
            "These are rules of thumb, drawn from the choices that come up most. The odds assume "
            "the very best moves.",
        ),
        Table(
            "What each card adds",
            [Column("Card"), POINTS, Column("Adds", "chance"), *SURVIVORS],
            cards,
            "Without the card, its army's chance to win falls by so much. A draw is half a win.",
        ),
        life_chart(lives, names, "An army's"),
    ]
    fighters = [each for against_each_foe in battle.fighters for each in against_each_foe]
    return Report(
        f"Heroscape: {names[0]} against {names[1]}",
        who_wins(fighters, names, wins, draw if draw > off else None) + ".",
        [*RULES, *_circumstances(battle), *notes],
        parts,
        figures,
    )


def _winner(battle: ArmyBattle, end: Ending) -> int:
    """0 or 1; 2 if both armies fell together."""
    first, second = (any(end[card] for card in cards) for cards in battle.pairs.cards)
    return 0 if first else 1 if second else 2


def _lives(cards: Sequence[int], end: Ending) -> tuple[int, ...]:
    return tuple(life for card in cards if (side := end[card]) for life in side.lives)


def _left_if_wins(
    battle: ArmyBattle, player: int, cards: Sequence[int]
) -> tuple[Fraction | None, Fraction | None]:
    """The mean figures and life of some of a winner's cards; None if it wins too seldom to tell."""
    endings, winner = battle.game.outcomes, partial(_winner, battle)
    if endings.map(winner)[player] <= 1e6 * endings.error:
        return None, None
    left = endings.given(lambda end: winner(end) == player).map(partial(_lives, cards))
    whole = _lives(cards, battle.start)
    return left.map(len).clip(0, len(whole)).mean(), left.map(sum).clip(0, sum(whole)).mean()


def _circumstances(battle: ArmyBattle) -> Iterator[str]:
    for which, army in zip(WHICH, battle.armies, strict=True):
        if army.height:
            dice = dice_named(army.height)
            yield f"The {which} army stands higher, which adds {dice} to its attack and defense."
        for _, link, friend in army.chosen():
            yield (
                f"For {link.power}, the {which} army does best to choose "
                f"{army.stacks[friend].card.name}. That is fixed before the battle."
            )
        for card in sorted(army.screened):
            name = f"The {which} army's {army.stacks[card]}"
            yield f"{name} cannot be attacked while an unscreened friend stands."
    yield from dict.fromkeys(
        line for fighters in battle.fighters for each in fighters for line in each.assumptions
    )
    if omitted := sorted(battle.armies[0].without):
        yield f"Left out on request: {and_list(omitted, most=20)}."
