"""Time the cases by processor time, each tool cold, and sum up each group apart."""

import argparse
import time
from collections.abc import Sequence
from importlib import import_module
from typing import NamedTuple

from benchmarks.dice import built_in
from benchmarks.dice.cases import GROUPS, answer
from benchmarks.measure import Run, duration, header, ratio, row, steady, summary

NOTICED = 0.01  # Seconds. A case that Icepool answers sooner is left out of the means.


class Timing(NamedTuple):
    """The seconds that one case took us and Icepool."""

    group: str
    name: str
    ours: float
    theirs: float

    @property
    def lead(self) -> float:
        """How many times faster we were."""
        return self.theirs / self.ours


def print_summary(timings: Sequence[Timing]) -> None:
    """The mean and the worst of each group's larger cases, and the worst of the smaller ones."""
    print()
    for group in GROUPS:
        if leads := [t.lead for t in timings if t.group == group and t.theirs > NOTICED]:
            print(f"{group}, over {duration(NOTICED)} for Icepool ({len(leads)}): {summary(leads)}")
    if smaller := [t for t in timings if t.theirs <= NOTICED]:
        worst = min(smaller, key=lambda t: t.lead)
        print(f"Smaller cases ({len(smaller)}): worst {worst.lead:.1f}x ({worst.name})")


def _run(tool: str, name: str, timeout: float = 60) -> Run:
    return steady(
        answer, tool, name, under=0.1, imports=[tool], timeout=timeout, clock=time.process_time
    )


def _against_icepool(chosen: Sequence[tuple[str, str]]) -> None:
    header("Case", "Oddsmith", "Icepool", "Times faster", "Memory: ours / Icepool's")
    timings = []
    for group, name in chosen:
        ours, theirs = _run("oddsmith", name), _run("icepool", name)
        timings.append(Timing(group, name, ours.seconds, theirs.seconds))
        memory = f"{ours.megabytes:.1f} / {theirs.megabytes:.1f} MB"
        row(
            name,
            duration(ours.seconds),
            duration(theirs.seconds),
            ratio(ours, theirs),
            memory if max(ours.megabytes, theirs.megabytes) > 2 else "",
        )
    print_summary(timings)


def _against_dyce(names: Sequence[str]) -> None:
    header("Case", "Oddsmith", "Times faster than dyce")
    leads = []
    for name in names:
        if name in built_in.CASES and built_in.can_ask(name, import_module("dyce")):
            ours, theirs = _run("oddsmith", name), _run("dyce", name, timeout=5)
            leads.append(theirs.seconds / ours.seconds)
            row(name, duration(ours.seconds), ratio(ours, theirs))
    if leads:
        print(f"\nAgainst dyce: {summary(leads)}")


def main() -> None:
    """Time every case, or those whose name or group holds the text on the command line."""
    parser = argparse.ArgumentParser(prog="python -m benchmarks dice")
    parser.add_argument("text", nargs="*", help="part of the name of a case or of a group")
    parser.add_argument("--dyce", action="store_true", help="time dyce too, on built-in cases")
    options = parser.parse_args()
    text = " ".join(options.text).lower()
    cases = [(group, name) for group, names in GROUPS.items() for name in names]
    chosen = [(group, name) for group, name in cases if text in f"{group} {name}".lower()]
    if not chosen:
        parser.error(f"no case has {text!r} in its name")
    _against_icepool(chosen)
    if options.dyce:
        _against_dyce([name for _, name in chosen])
