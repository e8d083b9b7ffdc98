"""One roll of Risk, pair by pair."""

from collections.abc import Callable, Iterator
from fractions import Fraction

from oddsmith.analyses.catalog import Positive, analysis
from oddsmith.analyses.risk.options import dice_in_words, read_dice, taking
from oddsmith.budget import require, tick
from oddsmith.core import Dist, P
from oddsmith.errors import BadArgument
from oddsmith.games.risk import Rules, Side
from oddsmith.numbers import error_of
from oddsmith.report import Cell, Chart, Column, Report, Table, counted, how_often, number

_RESULTS = ("Attacker higher", "Tie", "Defender higher")
_MOST_DETAILED = 3


@analysis("risk round", attackers=3, defenders=2)
@taking("dice", read_dice)
def round(
    attackers: Positive = 3,
    defenders: Positive = 2,
    *,
    pair: Positive | None = None,
    dice: Callable[[int, int], Rules],
) -> Report:
    """The odds of one roll in Risk, for each pair of dice and for all together.

    >>> round().figures["attacker_wins_all"]
    Fraction(1445, 3888)

    Args:
        attackers: The dice that the attacker rolls.
        defenders: The dice that the defender rolls.
        pair: The one pair to show in detail, where 1 is the highest; else the first three.
    """
    rules = dice(attackers, defenders)
    attack, defense, pairs = rules.attack, rules.defense, min(attackers, defenders)
    if pair is not None and pair > pairs:
        raise BadArgument(
            "pair", f"There is no pair {pair}: this roll has {counted(pairs, 'pair')}."
        )
    ranks = range(min(pairs, _MOST_DETAILED)) if pair is None else [pair - 1]
    require("outcomes", attack.sides * defense.sides * len(ranks) * 10, "Tabling every two faces")
    require("outcomes", attackers * defenders * pairs // 10, "A roll of this many dice")
    losses = rules.losses(attackers, defenders)
    lost = losses.marginal(0).mean()
    felled = pairs - lost
    matched = [(attack.die(attackers, rank), defense.die(defenders, rank)) for rank in range(pairs)]
    rolls = attack.sides**attackers * defense.sides**defenders
    together = _together(losses, pairs, rolls)
    parts: list[Table | Chart] = [
        together,
        _bars(together, "Chance"),
        _pair_by_pair(matched, rolls),
        _faces("attacker", attack, {rank: matched[rank][0] for rank in ranks}),
        _faces("defender", defense, {rank: matched[rank][1] for rank in ranks}),
    ]
    for rank in ranks:
        parts += _one_pair(rank, *matched[rank], rolls)
    sweep, rout = losses[0, pairs], losses[pairs, 0]
    everything = {1: "", 2: " both pairs"}.get(pairs, f" all {pairs} pairs")
    split = f", and they share them {_as_often(1 - sweep - rout)}" if pairs > 1 else ""
    return Report(
        f"Risk: {counted(attackers, 'die', 'dice')} against {defenders:,}",
        f"The attacker wins{everything} {how_often(sweep)}, the defender {_as_often(rout)}"
        f"{split}; on average the attacker loses {number(lost)} armies and the defender "
        f"{number(felled)}.",
        dice_in_words(rules),
        parts,
        {
            "attacker_wins_all": sweep,
            "split": 1 - sweep - rout,
            "defender_wins_all": rout,
            "mean_attacker_losses": lost,
            "mean_defender_losses": felled,
        },
    )


def _as_often(chance: Fraction) -> str:
    """A later chance in a sentence that has already said "of the time"."""
    return how_often(chance).removesuffix(" of the time")


def _die_name(rank: int) -> str:
    if rank < 3:
        return ("highest", "second-highest", "third-highest")[rank]
    return f"rank {rank + 1}"


def _ways(chance: Fraction, rolls: int) -> Cell:
    ways = chance * rolls
    return None if error_of(ways) else int(ways)  # A rounded chance gives no exact count.


def _out_of(rolls: int) -> str:
    return f"Ways are out of {counted(rolls, 'possible roll')}."


def _bars(table: Table, *names: str, measure: str = "Chance") -> Chart:
    """A chart of some columns of a table."""
    columns = [table.columns[0], *(column for column in table.columns if column.name in names)]
    drawn = list(zip(*(table.cells(column.name) for column in columns), strict=True))
    return Chart(
        "bars" if len(drawn) <= 24 else "lines", Table(table.title, columns, drawn), measure
    )


def _together(losses: Dist[tuple[int, int]], pairs: int, rolls: int) -> Table:
    rows = []
    for lost in range(pairs + 1):
        chance = losses[lost, pairs - lost]
        result = f"Attacker loses {lost}, defender {pairs - lost}"
        rows.append([result, _ways(chance, rolls), chance])
    columns = [Column("Result"), Column("Ways", "number"), Column("Chance", "chance", bar=True)]
    return Table("All pairs together", columns, rows, _out_of(rolls))


def _compared(attack: Dist[int], defense: Dist[int] | int) -> list[Fraction]:
    tick()
    return [P(attack > defense), P(attack.eq(defense)), P(attack < defense)]


def _result_columns(first: str) -> list[Column]:
    return [
        Column(first),
        *(Column(name, "chance") for name in _RESULTS),
        *(Column(f"{name}, ways", "number") for name in _RESULTS),
    ]


def _with_ways(chances: list[Fraction], rolls: int) -> list[Cell]:
    return [*chances, *(_ways(chance, rolls) for chance in chances)]


def _pair_by_pair(matched: list[tuple[Dist[int], Dist[int]]], rolls: int) -> Table:
    rows = [
        [_die_name(rank).capitalize(), *_with_ways(_compared(*dice), rolls)]
        for rank, dice in enumerate(matched)
    ]
    return Table("Each pair by itself", _result_columns("Pair"), rows)


def _faces(who: str, side: Side, dice: dict[int, Dist[int]]) -> Table:
    rolls, columns = side.sides**side.dice, [Column("Face")]
    for name in (_die_name(rank).capitalize() for rank in dice):
        columns += [Column(name, "chance"), Column(f"{name}, ways", "number")]
    rows = [
        [face, *(cell for die in dice.values() for cell in _with_ways([die[face]], rolls))]
        for face in sorted({face for die in dice.values() for face in die.outcomes()})
    ]
    return Table(f"The {who}'s dice", columns, rows, _out_of(rolls))


def _one_pair(
    rank: int, attack: Dist[int], defense: Dist[int], rolls: int
) -> Iterator[Table | Chart]:
    name = f"{_die_name(rank).capitalize()} dice"
    yield Chart.distribution(
        f"{name}, side by side", {"Attacker": attack, "Defender": defense}, "Face"
    )
    given = {face: _compared(attack, face) for face in defense.outcomes()}
    columns = _result_columns("Defender's die")
    rows: list[list[Cell]] = [[face, *chances] for face, chances in given.items()]
    yield _bars(Table(f"{name}, given the defender's", columns[:4], rows), *_RESULTS)
    rows = [
        [face, *_with_ways([defense[face] * chance for chance in chances], rolls)]
        for face, chances in given.items()
    ]
    totals = Table(f"{name}, in total", columns, rows, _out_of(rolls))
    yield totals
    yield _bars(totals, *_RESULTS)
    cells = [[theirs * ours for _, ours in attack.items()] for _, theirs in defense.items()]
    axes = ("Defender's die", defense.outcomes()), ("Attacker's die", attack.outcomes())
    yield Chart("heatmap", Table.grid(f"{name}, joint chances", *axes, cells, digits=2))
