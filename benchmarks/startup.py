"""How long a small command takes from start to end, against `import flint, numpy`."""

import os
import shlex
import statistics
import subprocess
import sys
import tempfile
import time

from benchmarks.measure import duration, header, row

REPEATS = 9
TARGET = 2
BASELINE = ["-c", "import flint, numpy"]
PROGRAM = "output [highest 3 of 4d6]"
COMMANDS = [
    "dice 4d6kh3",
    "run -",
    "tries 5% --within 10",
    "draw 7 lands=24 --deck 60",
    "tries 0.6% --pity 90 --featured 50% --within 180",
    "collect '6x 1/6'",
    "d20 --bonus 7 --armor 16 --damage 2d6+4",
    "volley --attacks 2d6 --hit 3 --wound 4 --models 5",
    "battle '3 infantry, 1 tank' '4 infantry'",
    "civ3 leaders",
    "risk round",
    "risk battle 10 10",
    "heroscape attack 4 3",
    "heroscape grid",
    "heroscape duel 'Marro Warriors' 'Krav Maga Agents'",
    "dice 3d6 --format json",
    "--help",
]


def seconds(arguments: list[str], folder: str) -> float:
    # An installed package has its bytecode compiled, so both sides get a cache for theirs.
    cached = os.environ | {"PYTHONPYCACHEPREFIX": folder, "PYTHONDONTWRITEBYTECODE": ""}
    started = time.perf_counter()
    subprocess.run(
        [sys.executable, *arguments],
        input=PROGRAM.encode(),
        stdout=subprocess.DEVNULL,
        cwd=folder,
        env=cached,
        check=True,
    )
    return time.perf_counter() - started


def main() -> None:
    header("Command", "Time", "`import flint, numpy`", f"Ratio (target: under {TARGET})")
    with tempfile.TemporaryDirectory() as folder:
        seconds(BASELINE, folder)
        for command in COMMANDS:
            ours = ["-m", "oddsmith", *shlex.split(command)]
            seconds(ours, folder)
            # Taking turns lets a busy moment slow both sides alike.
            pairs = [[seconds(x, folder) for x in (ours, BASELINE)] for _ in range(REPEATS)]
            taken, baseline = map(statistics.median, zip(*pairs, strict=True))
            verdict = f"{taken / baseline:.2f}{'' if taken < TARGET * baseline else ', missed'}"
            row(f"`oddsmith {command}`", duration(taken), duration(baseline), verdict)
