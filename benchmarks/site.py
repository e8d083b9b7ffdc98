"""The site in Chromium: warm questions against their native time, and dice against Icepool.

It builds a site first, unless the command line names the folder of one.
"""

import shutil
import statistics
import sys
import threading
from collections.abc import Callable
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks import site_cases
from benchmarks.browser import python_in
from benchmarks.dice.cases import GROUPS
from benchmarks.dice.compare import Timing, print_summary
from benchmarks.measure import TOLERANCE, Run, duration, header, ratio, row


class _Handler(SimpleHTTPRequestHandler):
    def end_headers(self) -> None:
        # Without these, Chromium's clock ticks only every 0.1 ms.
        self.send_header("Cross-Origin-Opener-Policy", "same-origin")
        self.send_header("Cross-Origin-Embedder-Policy", "require-corp")
        super().end_headers()

    def log_message(self, *_: Any) -> None:
        pass


def _against_native(call: Callable[..., Any]) -> None:
    from oddsmith.analyses.catalog import catalog

    cases = {
        f"{name}, example": (site_cases.question, name, x.example)
        for name, x in sorted(catalog().items())
    }
    for work, *args in cases.values():  # Chromium optimizes WebAssembly only once it has run.
        call(work, *args)
    for name, (command, arguments) in (site_cases.QUICK | site_cases.LARGE).items():
        cases[name] = site_cases.question, command, arguments
    cases["solve, Pig to 40"] = site_cases.pig, 40
    header("Question", "Native", "Chromium", "Times as long")
    ratios = []
    for name, (work, *args) in cases.items():
        (native, expected), (there, found) = work(*args), call(work, *args)
        if not site_cases.alike(expected, found, TOLERANCE):
            sys.exit(f"The answers to {name} differ.")
        ratios.append(there / native)
        row(name, duration(native), duration(there), f"{ratios[-1]:.1f}x")
    print(f"\nGeometric mean {statistics.geometric_mean(ratios):.1f}x, worst {max(ratios):.1f}x")


def _against_icepool(call: Callable[..., Any]) -> None:
    header("Case", "Oddsmith", "Icepool")
    timings = []
    for group, names in GROUPS.items():
        for name in names:
            runs = (call(site_cases.dice, tool, name) for tool in ("oddsmith", "icepool"))
            ours, theirs = (Run(seconds, 0, table) for seconds, table in runs)
            timings.append(Timing(group, name, ours.seconds, theirs.seconds))
            row(name, duration(ours.seconds), ratio(ours, theirs))
    print_summary(timings)


def main() -> None:
    """Print both tables. The targets are at most 4x native, and 10x Icepool."""
    from playwright.sync_api import sync_playwright

    from oddsmith.web.site.build import build

    with TemporaryDirectory() as scratch, sync_playwright() as playwright:
        if not sys.argv[1:]:
            build(Path(scratch))
        handler = partial(_Handler, directory=sys.argv[1] if sys.argv[1:] else scratch)
        server = ThreadingHTTPServer(("127.0.0.1", 0), handler)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        address = f"http://127.0.0.1:{server.server_port}/"
        call = python_in(page, address, ["benchmarks", "examples", "icepool"])
        _against_native(call)
        _against_icepool(call)
        server.shutdown()
