"""Tables of attack dice against defense dice, and the magic numbers that they give."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cache
from typing import Literal, TypeAlias

from oddsmith.analyses.catalog import Chance, Count, Positive, analysis
from oddsmith.analyses.heroscape import wording
from oddsmith.analyses.heroscape.arguments import (
    CardFile,
    Powers,
    check_in_play,
    defends,
    distance_between,
    powers_named,
)
from oddsmith.analyses.heroscape.armies import medians
from oddsmith.budget import require, tick
from oddsmith.errors import BadArgument
from oddsmith.games.heroscape import Power, Roster, Side, Stack
from oddsmith.games.heroscape.attack_dice import TurnState, stance
from oddsmith.games.heroscape.attacks import Attack
from oddsmith.games.heroscape.cards.roster import Era
from oddsmith.games.heroscape.dice import AttackMeasures, measures_of
from oddsmith.games.heroscape.fighters import face_off
from oddsmith.games.heroscape.targets import bare
from oddsmith.numbers import as_fraction
from oddsmith.report import Cell, Chart, Column, Report, Table, and_list, how_often, number

Measure: TypeAlias = Literal["wounds", "chance"]
Measures: TypeAlias = Callable[[int, int], AttackMeasures]
MOST_DICE = 30  # The search for a magic number stops here.
# The defensive powers that Kroc's rules cover, each with the defense of its best-known card.
KROCS_POWERS = {
    "Stealth Dodge": 3,
    "One Shield Defense": 3,
    "Shields of Valor": 4,
    "Gift of the Empress Aura": 3,
    "Tough": 1,
}


def _measures_under(powers: Sequence[Power]) -> Measures:
    """The measures of so many attack dice against so many defense dice, with some powers."""

    @cache
    def against(defense: int) -> Attack:
        first = Side(Stack(bare("", powers=[p for p in powers if not defends(p)])))
        second = Side(Stack(bare("", 0, defense, [p for p in powers if defends(p)])))
        me, foe = face_off(first, second, distance_between(first, second, None, None))
        check_in_play(list(powers), me, foe)
        return Attack(me, me.normal, stance(me.start))

    @cache
    def measures_at(dice: int, defense: int) -> AttackMeasures:
        tick()
        attack = against(defense)
        roll, (defense_roll,) = attack.dice(
            dice, attack.fighter.start, attack.enemy.start, TurnState()
        )
        return measures_of(roll, defense_roll)

    return measures_at


def _measured(result: AttackMeasures, measure: Measure) -> Fraction:
    return result.wounds if measure == "wounds" else result.chance


def _refuse_if_large(attack: int, defense: int, what: str) -> None:
    """Refuse a grid that is too large: a cell sums over half of the most dice, on average."""
    dice = attack + defense
    require("outcomes", attack * (defense + 1) * dice // 2 + 4 * dice**2, what)


def _axes(attack: int, defense: int) -> tuple[range, range]:
    _refuse_if_large(attack, defense, "This grid")
    return range(1, attack + 1), range(defense + 1)


def _grid(measures_at: Measures, measure: Measure, attacks: range, defenses: range) -> Table:
    return Table.grid(
        "Mean wounds" if measure == "wounds" else "Chance to wound",
        ("Attack dice", attacks),
        ("Defense dice", defenses),
        [[_measured(measures_at(a, d), measure) for d in defenses] for a in attacks],
        "number" if measure == "wounds" else "chance",
    )


def _setting(powers: Sequence[Power]) -> list[str]:
    lines = [wording.DICE, "Height and auras are already counted in the numbers of dice."]
    names = and_list([power.name for power in powers])
    where = f"The attack is a normal one, made from a place where {names} can act."
    return [*lines, where] if powers else lines


@analysis("heroscape grid")
def grid(attack: Positive = 10, defense: Count = 9, *, power: Powers = None) -> Report:
    """The chance to wound, and the mean wounds, for every number of attack and defense dice.

    Args:
        attack: The most attack dice.
        defense: The most defense dice.
        power: Powers in play, such as stealth-dodge, one-shield, shields-of-valor, tough or
            gift-of-the-empress.

    >>> grid(3, 3).tables[1].rows[-1][-1]
    Fraction(3, 4)
    """
    attacks, defenses = _axes(attack, defense)
    powers = powers_named(power)
    measures_at = _measures_under(powers)
    chances, means = (_grid(measures_at, by, attacks, defenses) for by in ("chance", "wounds"))
    even = min(3, attacks[-1]), min(3, defenses[-1])
    under = wording.with_powers(powers)
    figures = {
        "chance_to_wound": measures_at(*even).chance,
        "mean_wounds": measures_at(*even).wounds,
    }
    half = [Fraction(1, 2)]
    return Report(
        f"Heroscape: attack dice against defense dice{under}",
        f"Attack {even[0]} against defense {even[1]}{under} wounds "
        f"{how_often(figures['chance_to_wound'])}, for "
        f"{number(figures['mean_wounds'], 3)} wounds on average; the tables give every other pair.",
        [
            *_setting(powers),
            "The chance to wound is the chance to destroy a squad figure. Mean wounds are the "
            "measure against a hero, and count even those past its life.",
        ],
        [
            chances,
            means,
            Chart("heatmap", chances, "Chance to wound", half),
            Chart("heatmap", means, "Mean wounds", half),
            *(
                Chart(
                    "lines",
                    replace(table, title=f"{table.title}: a curve for each defense"),
                    table.title,
                    half,
                    figures=False,
                )
                for table in (chances, means)
            ),
        ],
        figures,
    )


def _least(holds: Callable[[int], bool], start: int, most: int) -> int | None:
    return next((dice for dice in range(start, most + 1) if holds(dice)), None)


@analysis("heroscape magic")
def magic(
    *,
    measure: Measure = "wounds",
    threshold: float = 0.5,
    cutoff: Chance = Fraction(7, 10),
    power: Powers = None,
    attack: Positive = 10,
    defense: Count = 9,
    era: Era | None = None,
    cards: CardFile = None,
) -> Report:
    """The magic numbers: the least attack to pass a threshold, and the least defense to hold it.

    Args:
        measure: What the threshold measures: mean wounds, or the chance to wound.
        threshold: The mean wounds, or the chance to wound, that an attack must pass.
        cutoff: The chance to wound that Kroc's rules ask of an attack on a squad figure.
        power: Powers in play, such as stealth-dodge, one-shield, shields-of-valor, tough or
            gift-of-the-empress.
        attack: The most attack dice to list.
        defense: The most defense dice to list.
        era: The cards whose median attack and defense are used.
        cards: Your own cards, as CSV or TOML.

    >>> magic().figures["attack_against_defense_7"]
    5
    """
    attacks, defenses = _axes(attack, defense)
    bar = as_fraction(threshold)
    if bar <= 0:
        raise BadArgument("threshold", f"`threshold` must be above 0, not {float(bar):g}.")
    if bar > 1 and measure == "chance":
        raise BadArgument("threshold", "For a chance, `threshold` runs up to 100%, such as 50%.")
    roster = Roster(cards)
    powers = powers_named(power, roster.own)
    measures_at = _measures_under(powers)
    most = max(MOST_DICE, attacks[-1], defenses[-1])
    _refuse_if_large(most, most, "The search for these magic numbers")

    def attack_for(defense: int, by: Measure = measure, line: Fraction = bar) -> int | None:
        return _least(lambda dice: _measured(measures_at(dice, defense), by) > line, 1, most)

    def defense_for(attack: int) -> int | None:
        return _least(lambda dice: _measured(measures_at(attack, dice), measure) <= bar, 0, most)

    def both(attack: int | None, defense: int | None) -> list[Cell]:
        return (
            [None, None] if attack is None or defense is None else [*measures_at(attack, defense)]
        )

    goal = f"a {wording.as_typed(bar)} chance to wound"
    if measure == "wounds":
        goal = f"{float(bar):g} {'wound' if bar == 1 else 'wounds'} on average"
    under = wording.with_powers(powers)
    measures = [Column("Mean wounds", "number", 3), Column("Chance to wound", "chance")]
    kroc = Column(f"Least attack over {wording.as_typed(cutoff)} to wound", "number")
    by_defense = Table(
        f"The least attack that passes {goal}{under}",
        [Column("Defense dice"), Column("Attack dice", "number"), *measures, kroc],
        [
            [d, attack_for(d), *both(attack_for(d), d), attack_for(d, "chance", cutoff)]
            for d in defenses
        ],
    )
    by_attack = Table(
        f"The least defense that holds an attack to {goal}{under}",
        [Column("Attack dice"), Column("Defense dice", "number"), *measures],
        [[a, defense_for(a), *both(a, defense_for(a))] for a in attacks],
    )
    equal = Table(
        "Kroc's rule: attack a squad figure with as many dice as it defends with",
        [Column("Dice each"), *measures, Column("Wounds wasted on one life", "number", 3)],
        [[n, *both(n, n), measures_at(n, n).wounds - measures_at(n, n).chance] for n in attacks],
    )
    typical = [row for row in medians(roster.of_era(era)) if row.kind == "all"]
    against_medians = Table(
        "Magic numbers against the median card",
        [
            Column("Cards"),
            *wording.number_columns(
                "Median defense", "Magic attack", "Median attack", "Magic defense"
            ),
        ],
        [
            [m.reach, m.defense, attack_for(m.defense), m.attack, defense_for(m.attack)]
            for m in typical
        ],
        "The median card is the middle one, when the cards are put in order of their dice.",
    )
    figures: dict[str, Cell] = {f"attack_against_defense_{d}": attack_for(d) for d in defenses}
    figures |= {f"defense_against_attack_{a}": defense_for(a) for a in attacks}

    def said(dice: int | None) -> str:
        return f"more than {most}" if dice is None else str(dice)

    usual, strong, blow = min(3, defense), min(7, defense), min(3, attack)
    also = f", and {said(attack_for(strong))} against defense {strong}" if strong > usual else ""

    table = _grid(measures_at, measure, attacks, defenses)
    return Report(
        f"Heroscape: magic numbers{under}",
        f"To pass {goal}{under} takes attack {said(attack_for(usual))} against defense {usual}"
        f"{also}. It takes defense {said(defense_for(blow))} to keep attack {blow} from passing.",
        [
            *_setting(powers),
            "Half a wound on average is not an even chance to wound, so each table gives both.",
            f"An empty cell means that no number of dice up to {most} is enough.",
            *wording.which_cards(None, era),
            *wording.file_notes(roster),
        ],
        [
            by_defense,
            by_attack,
            against_medians,
            equal,
            _against_powers(cutoff),
            Chart(
                "heatmap",
                replace(table, title=table.title + under),
                table.title,
                [bar],
                figures=False,
            ),
        ],
        figures,
        warnings=wording.file_warnings(roster),
    )


def _against_powers(cutoff: Fraction) -> Table:
    rows: list[list[Cell]] = []
    for name, defense in KROCS_POWERS.items():
        measures_at = _measures_under(powers_named([name]))
        chances = ((dice, measures_at(dice, defense).chance) for dice in range(1, MOST_DICE + 1))
        least, chance = next((pair for pair in chances if pair[1] > cutoff), (None, None))
        best = [
            max((1, 3), key=lambda dice: _measured(measures_at(dice, defense), by) / dice)
            for by in ("chance", "wounds")
        ]
        tied = measures_at(3, defense).wounds == 3 * measures_at(1, defense).wounds
        kills, total = (f"{9 // dice}x{dice}" for dice in best)
        rows.append([name, defense, least, chance, kills, "either" if tied else total])
    return Table(
        "Kroc's rules against defensive powers",
        [
            Column("Power"),
            Column("Defense", "number"),
            Column(f"Least attack over {wording.as_typed(cutoff)}", "number"),
            Column("Its chance", "chance"),
            Column("Nine dice, for kills"),
            Column("For wounds"),
        ],
        rows,
        "Each row has its own power and no other. The last two columns say which is better: nine "
        "normal attacks of 1 die (9x1), or three of 3 dice (3x3).",
    )
