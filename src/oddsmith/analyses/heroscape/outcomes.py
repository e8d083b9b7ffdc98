"""How a fight ends, in the words and tables that duels and army battles share."""

from collections.abc import Iterable, Sequence
from fractions import Fraction

from oddsmith.core import Dist
from oddsmith.games.heroscape.cards.mechanics import Save
from oddsmith.games.heroscape.fighters import Fighter
from oddsmith.report import Chart, Column, Table, and_list, how_often, percent

POINTS = Column("Points", "number")
WINS = Column("Wins", "chance", bar=True)
SURVIVORS = [Column(f"{what} left if it wins", "number", 2) for what in ("Figures", "Life")]


def who_wins(
    fighters: Iterable[Fighter],
    names: Sequence[str],
    wins: Sequence[Fraction],
    draw: Fraction | None,
) -> str:
    """The headline, less its full stop. A rule, not best play, picks a save over the dice."""
    saves = (e for fighter in fighters for e in fighter.effects if isinstance(e, Save))
    ruled = sorted({save.power for save in saves if save.instead_of_defense})
    unless = f" except for a fixed rule for {and_list(ruled)}" if ruled else ""
    drawn = f", and both fall together {percent(draw)}" if draw else ""
    return (
        f"With best play{unless}, {names[0]} wins {how_often(wins[0])} and {names[1]} "
        f"{percent(wins[1])}{drawn}"
    )


def life_chart(lives: Sequence[Dist[int]], names: Sequence[str], whose: str) -> Chart:
    """For each side, the chance that it wins with each amount of life left."""
    table = Table(
        "The chance to win with so much life left",
        [Column("Life left"), *(Column(name, "chance", bar=True) for name in names)],
        [
            [life, *(side[life] if life in side.weights else None for side in lives)]
            for life in sorted({life for side in lives for life in side.weights} - {0})
        ],
        f"{whose} life is that of all its figures added together.",
    )
    return Chart("bars", table)
