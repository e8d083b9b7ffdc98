"""What `solve` costs beyond the rule itself: Pig, against calling its rule once on each state."""

import time

from benchmarks.measure import cold, duration, header, row


def race(goal: int) -> tuple[int, float, float, float, float]:
    """The states, the value and its bound, and the seconds for solving and for the rule alone."""
    from examples.pig import START, pig_to
    from oddsmith import solve

    rule, started = pig_to(goal), time.process_time()
    game = solve(rule, START)
    solving, states = time.process_time() - started, game.states
    started = time.process_time()
    for state in states:
        rule(state)
    return len(states), float(game.value), game.error, solving, time.process_time() - started


def main() -> None:
    """Print the ratio, whose target is at most 2, and memory, whose target is under 1 GiB."""
    header("Pig to", "States", "First player", "Bound", "Solve", "Rule alone", "Ratio", "Memory")
    for goal in (25, 50, 75, 100):
        run = cold(race, goal, imports=["oddsmith.solver.values.floating"], timeout=120)
        states, value, error, solving, calling = run.answer
        times = duration(solving), duration(calling), f"{solving / calling:.1f}x"
        row(goal, f"{states:,}", f"{value:.6f}", f"{error:.0e}", *times, f"+{run.megabytes:.0f} MB")
