"""Mixed battles: the whole report beside a plain NumPy sweep that finds only the chance to win."""

from typing import Any

from benchmarks.measure import cold, duration, header, ratio, row, steady

IMPORTS = ["numpy", "oddsmith.analyses.battle"]
STRENGTHS = {  # Attack and defense.
    "infantry": (1, 2),
    "artillery": (2, 2),
    "tank": (3, 3),
    "fighter": (3, 4),
    "bomber": (4, 1),
    "aa": (0, 0),
}
ATTACKER = "50 infantry, 20 artillery, 15 tank, 10 fighter, 5 bomber"
DEFENDER = "70 infantry, 10 artillery, 10 tank, 10 fighter"
GUARDED = "3 aa, 67 infantry, 10 artillery, 10 tank, 10 fighter"
TEN = (
    "4 infantry, 2 artillery, 2 tank, 1 fighter, 1 bomber",
    "1 aa, 5 infantry, 1 artillery, 2 tank, 1 fighter",
)


def ours(attacker: str, defender: str, losses: Any = "listed", retreat: Any = "never") -> float:
    """The whole report, with its survivors and costs."""
    from oddsmith.analyses.battle import battle

    return float(battle(attacker, defender, losses=losses, retreat=retreat).figures["win"])


def hits(dice: list[int]) -> Any:
    """The chance of each number of hits."""
    import numpy as np

    chances = np.ones(1)
    for die in dice:
        chances = np.convolve(chances, [1 - die / 6, die / 6])
    return chances


def fire(army: list[str], side: int) -> Any:
    """An army's hits in one round."""
    dice = [STRENGTHS[name][side] for name in army]
    for _ in range(0 if side else min(army.count("infantry"), army.count("artillery"))):
        dice[dice.index(1)] = 2
    return hits(dice)


def sweep(mine: list[str], yours: list[str]) -> float:
    """The chance to win from each pair of sizes, from the smallest up."""
    import numpy as np

    wins = np.zeros((len(mine) + 1, len(yours) + 1))
    wins[1:, 0] = 1
    defense = [fire(yours[len(yours) - size :], 1) for size in range(len(yours) + 1)]
    for a in range(1, len(mine) + 1):
        dealt = fire(mine[-a:], 0)
        for b in range(1, len(yours) + 1):
            taken, scored = defense[b][:a], dealt[:b]  # More hits than these end the battle.
            onward = wins[a::-1, b::-1][: len(taken), : len(scored)]
            total = taken @ onward @ scored + taken.sum() * (1 - scored.sum())
            wins[a, b] = total / (1 - taken[0] * scored[0])
    return float(wins[-1, -1])


def plain(attacker: str, defender: str) -> float:
    """One sweep for each number of planes that the aa shoots down."""
    mine, yours = (
        [name for count, name in map(str.split, army.split(",")) for _ in range(int(count))]
        for army in (attacker, defender)
    )
    planes = [place for place, name in enumerate(mine) if name in ("fighter", "bomber")]
    return sum(
        chance * sweep([name for i, name in enumerate(mine) if i not in planes[:downed]], yours)
        for downed, chance in enumerate(hits([1] * min(len(planes), 3 * yours.count("aa"))))
    )


def main() -> None:
    """Print the ratios, whose target is 1, and then the times for best play."""
    header("100 a side", "Oddsmith", "Plain sweep", "Ratio")
    for case, defender in (("No aa", DEFENDER), ("3 aa", GUARDED)):
        mine, theirs = (steady(work, ATTACKER, defender, imports=IMPORTS) for work in (ours, plain))
        row(case, duration(mine.seconds), duration(theirs.seconds), ratio(mine, theirs))
    header("Best play", "Time", "Peak memory added")
    cases = {"100 a side, `--retreat best`": (ATTACKER, GUARDED, "listed", "best")}
    cases |= {
        f"10 a side, `--losses {x}`": (*TEN, x, "never") for x in ("best", "defender", "both")
    }
    for case, question in cases.items():
        run = cold(ours, *question, imports=IMPORTS)
        row(case, duration(run.seconds), f"{run.megabytes:.0f} MB")
