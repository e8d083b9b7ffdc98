"""Heroscape: a solved duel against 10,000 simulated ones, and the matrix on one and two cores."""

import random
import statistics
import sys
import time

from benchmarks.measure import cold, duration, header, row, steady

DUELS = 40
SIMULATIONS = 10_000
MATRIX_CARDS = 55
IMPORTS = ["oddsmith.analyses.heroscape", "tests.heroscape.simulation", "benchmarks.heroscape"]


def _duel(first, second):
    from oddsmith.games.heroscape import Roster, Side
    from oddsmith.games.heroscape.duels import Duel

    roster = Roster()
    return Duel(Side(roster.stack(first)), Side(roster.stack(second)))


def solved(first, second):
    """Seconds for the chance to win under best play, and then for survivors and turns too."""
    _duel(first, second)  # Reads the roster, which the simulation is not charged for either.
    started = time.perf_counter()
    duel = _duel(first, second)
    duel.chance(0)
    middle = time.perf_counter()
    _ = duel.endings, duel.mean_turns
    return middle - started, time.perf_counter() - started


def reported(first, second):
    """Seconds for the whole report, with the best play put in words."""
    from oddsmith.analyses import heroscape

    _duel(first, second)
    started = time.perf_counter()
    heroscape.duel(first, second)
    return time.perf_counter() - started


def simulated(first, second):
    """Seconds for the simulation, its estimate, and the solver's figure for the same play."""
    from tests.heroscape.simulation import played_as_simulated, simulate

    duel = _duel(first, second)
    started = time.perf_counter()
    share, _ = simulate(*(side.stack for side in duel.sides), duel.distance, SIMULATIONS)
    return time.perf_counter() - started, share, float(played_as_simulated(*duel.sides).score)


def ranked(names, workers):
    """The mean chances of a matrix."""
    from oddsmith.analyses import heroscape

    return heroscape.matrix(names, workers=workers).tables[0].cells("Mean chance")


def _duels() -> None:
    from oddsmith.games.heroscape import Roster
    from oddsmith.games.heroscape.matchups import fair_stacks
    from tests.heroscape.simulation import can_play

    cards, draw = [c for c in Roster().of_era("classic") if can_play(c)], random.Random(0)
    pairs = []
    while len(pairs) < DUELS:
        if stacks := fair_stacks(*draw.sample(cards, 2)):
            pairs.append(tuple(map(str, stacks)))
    print(f"\n{DUELS} random duels at about equal points, of {len(cards)} cards; each is run cold.")
    header("Duel", "Simulation", "Chance", "With survivors and turns", "Whole report", "Ratio")
    times = []
    for pair in pairs:
        slow, share, truth = cold(simulated, *pair, imports=IMPORTS).answer
        if abs(share - truth) > 0.02:  # Four standard errors.
            sys.exit(f"The answers differ for {pair}: {share} and {truth}")
        ours = [*steady(solved, *pair, imports=IMPORTS).answer]
        ours.append(steady(reported, *pair, imports=IMPORTS).answer)
        times.append((slow, *ours))
        row(" v ".join(pair), *map(duration, times[-1]), f"{slow / ours[0]:.0f}x")
    row("Median", *(duration(statistics.median(column)) for column in zip(*times, strict=True)), "")
    ratios = (statistics.median(each[0] / each[n] for each in times) for n in (1, 2, 3))
    row("Median ratio", "", *(f"{ratio:.1f}x" for ratio in ratios), "")


def _matrix() -> None:
    from oddsmith.games.heroscape import Roster

    cards = [card.name for card in Roster().of_era("classic") if card.complete]
    names = random.Random(0).sample(cards, MATRIX_CARDS)
    one, two = (cold(ranked, names, count, imports=IMPORTS, timeout=200) for count in (1, 2))
    if one.answer != two.answer:
        sys.exit("The matrix differs between one core and two.")
    header("Matrix", "One core", "Two cores", "Gain")
    gain = f"{one.seconds / two.seconds:.2f}x"
    row(f"{MATRIX_CARDS} cards", duration(one.seconds), duration(two.seconds), gain)


def main() -> None:
    """Print both comparisons."""
    _duels()
    _matrix()
