"""The files that the Python tab needs from a build: its section, its gallery and its sandbox."""

import json
from pathlib import Path
from typing import Any

from oddsmith.web.policy import meta_tag
from oddsmith.web.site import folder, gallery, runner
from oddsmith.web.site.manual import PROJECT

_WORKER = "static/tab/worker.js"
# The manual's questions come in this order, then by page. Pages of reference ask none.
_FIRST_PAGES = ["tutorial", "solver", "pools"]
_REFERENCE_PAGES = {"api", "engine", "limits", "reports"}
# The page takes the widest of these that fits.
_WIDTHS = (300, 480, 640, 780)

_STARTER = gallery.Entry(
    "Three rolls",
    "A chart, and a best strategy.",
    """\
from oddsmith import Choice, End, d, solve

# Roll a d6 up to three times, and score
# the roll that you stop on.
def roll(left):
    return d(6).map(lambda face: (left - 1, face))

def rule(state):
    if state == "start":
        return roll(3)
    left, face = state
    if left == 0:
        return End(face)
    return Choice({"stop": End(face), "roll": roll(left)})

game = solve(rule, "start")
print("Best play scores", game.value, "on average.")
print(game.table())
print(game.outcomes.chart(title="Final score"))
""",
)

# All that the frame ever does. Messages between the page and the worker do not pass through it.
_FRAME_SCRIPT = (
    "addEventListener('message', ({ data, ports }) => {"
    f"const script = new Blob([data.get('{_WORKER}')], {{ type: 'text/javascript' }});"
    "self.worker = new Worker(URL.createObjectURL(script));"
    "self.worker.postMessage(data, [...ports]);"
    "}, { once: true });"
)
_SCRIPTS = f"blob: 'wasm-unsafe-eval' '{folder.digest(_FRAME_SCRIPT.encode())}'"
_FRAME_POLICY = f"default-src 'none'; script-src {_SCRIPTS}; connect-src blob:"
# The frame is held to the page's policy as well as its own, so the page must allow these.
PAGE_POLICY = f"script-src 'self' {_SCRIPTS}; connect-src 'self' blob:"


def programs() -> list[gallery.Entry]:
    """The gallery: the worked example, then the examples, then the manual's questions."""
    pages = {path.stem: path for path in sorted((PROJECT / "docs").glob("*.md"))}
    names = [
        name for name in dict.fromkeys([*_FIRST_PAGES, *pages]) if name not in _REFERENCE_PAGES
    ]
    questions = [one for name in names for one in gallery.from_page(pages[name].read_text("utf-8"))]
    return [_STARTER, *gallery.from_examples(PROJECT / "examples"), *questions]


def write(site: Path) -> None:
    """Add the tab to a site whose manifest has been written."""
    manifest = json.loads((site / folder.MANIFEST).read_bytes())
    tab = {
        "command": "python",
        "title": "Python",
        "module": "./tab/tab.js",
        "workbench": {},
        "parameters": [{"name": "code"}],
        "example": {"code": [_STARTER.text]},
    }
    contents = {
        "python": {"title": "Python", "analyses": [tab]},
        "gallery": {
            "gallery": [entry._asdict() for entry in programs()],
            "worked": [*map(_worked, _WIDTHS)],
        },
        "sandbox": {
            "files": [folder.MANIFEST, "static/python.js", _WORKER, *manifest["sizes"]],
            "frame": f"<!doctype html>{meta_tag(_FRAME_POLICY)}<script>{_FRAME_SCRIPT}</script>",
        },
    }
    folder.write(
        site, {f"page/{name}.json": json.dumps(x).encode() for name, x in contents.items()}
    )


def _worked(width: int) -> dict[str, Any]:
    messages: list[str] = []
    runner.run(_STARTER.text, width, messages.append)
    return {"width": width, "messages": messages}
