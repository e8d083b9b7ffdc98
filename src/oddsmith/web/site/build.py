"""Building the site."""

import json
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from oddsmith import budget
from oddsmith.analyses.catalog import catalog
from oddsmith.errors import OddsError
from oddsmith.web.policy import POLICY, meta_tag
from oddsmith.web.site import folder, manual, python_tab, runtime
from oddsmith.web.site.downloads import Files, download, run, unzip

_HERE = Path(__file__).parent
_VEGA = ["vega", "vega-lite", "vega-embed"]
_CODEMIRROR = "nicegui/elements/codemirror/dist/"


def build(destination: Path) -> list[str]:
    """Write the site, with the loaded games and the current limits, into a folder.

    The result is the commands that it lacks: only a game that was loaded from a file goes along.
    """
    commands = sorted(catalog())
    try:
        with TemporaryDirectory() as scratch:
            files = _make(Path(scratch))
        folder.replace_site(destination, files)
    except OSError as error:
        raise OddsError(
            f"Cannot write {str(error.filename or destination)!r}: {error.strerror}."
        ) from None
    sections = json.loads(files["page/sections.json"])
    included = {form["command"] for section in sections for form in section["analyses"]}
    return [command for command in commands if command not in included]


def _make(scratch: Path) -> Files:
    """The site's files. Python is packed twice: a trial run of the first gives the bytecode."""
    site = scratch / "site"
    budget.progress("Fetching Python for the browser", 1, 3)
    parts = download(scratch)
    folder.write(site, _page(parts))
    manual.write(site)
    folder.write(scratch, {"stdlib.zip": parts["pyodide"]["python_stdlib.zip"]})
    parts["stdlib"] = unzip(scratch / "stdlib.zip")
    parts["oddsmith"], games = runtime.own_files()

    def write_python(bytecode: Files) -> dict[str, Any]:
        files, manifest = runtime.pack(parts, games, bytecode)
        folder.write(site, files | {folder.MANIFEST: json.dumps(manifest).encode()})
        return manifest

    budget.progress("Working out the examples", 2, 3)
    write_python({})
    rehearse = ["node", str(_HERE / "rehearse.mjs")]
    folder.write(scratch, {"package.json": b'{"type": "module"}'})
    run("run the analyses as a browser would", *rehearse, folder=scratch)
    budget.progress("Packing", 3, 3)
    folder.write(site, unzip(scratch / "page.zip"))
    manifest = write_python(unzip(scratch / "bytecode.zip"))
    python_tab.write(site)
    return sealed(folder.read(site), manifest)


def _page(parts: dict[str, Files]) -> Files:
    """The server's page, with the site's own files over it, and the libraries that it loads."""
    static = folder.read(_HERE.parent / "static") | folder.read(_HERE / "static")
    policy = meta_tag(f"{POLICY}; {python_tab.PAGE_POLICY}")
    index = static.pop("index.html").decode().replace("<title>", f"{policy}\n    <title>")
    index = index.replace('<a href="openapi.json">API</a>', '<a href="manual/">Manual</a>')
    files = {
        "index.html": index.encode(),
        "service-worker.js": static.pop("service-worker.js"),
        "page/vega.js": b"\n".join(parts[name][f"build/{name}.min.js"] for name in _VEGA),
        "page/vega-licenses.txt": b"\n".join(parts[name]["LICENSE"] for name in _VEGA),
    }
    for name, data in parts["nicegui"].items():
        if name.startswith(_CODEMIRROR) and name.endswith(".js"):
            files[f"codemirror/{name.removeprefix(_CODEMIRROR)}"] = data
    return files | {f"static/{name}": data for name, data in static.items()}


def sealed(files: Files, manifest: dict[str, Any]) -> Files:
    """Add every file's fingerprint to the manifest, and to the service worker.

    A browser notices a new release by a change in the service worker's text.
    """
    files = {name: data for name, data in files.items() if name != folder.MANIFEST}
    worker = files.pop("service-worker.js")
    digests = {name: folder.digest(data) for name, data in files.items()}
    name = folder.digest(json.dumps([digests, manifest]).encode() + worker)
    release = json.dumps({"name": name, "files": digests, "manifest": manifest})
    files["service-worker.js"] = f"const RELEASE = {release};\n\n".encode() + worker
    digests["service-worker.js"] = folder.digest(files["service-worker.js"])
    listing = json.dumps(manifest | {"oddsmith_files": digests}, indent=1)
    return files | {folder.MANIFEST: listing.encode()}
