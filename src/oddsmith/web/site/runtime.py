"""Python for the browser: Pyodide, an archive for each package, and the manifest of them."""

import os
from io import BytesIO
from pathlib import Path, PurePosixPath
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

import oddsmith
from oddsmith import budget
from oddsmith.analyses.catalog import LOAD_VARIABLE
from oddsmith.web.site import folder
from oddsmith.web.site.downloads import Files

RUNTIME = {
    "loader": "python/pyodide.mjs",
    "glue": "python/pyodide.asm.mjs",
    "wasm": "python/pyodide.asm.wasm",
    "lock": "python/pyodide-lock.json",
    "stdlib": "python/python_stdlib.zip",
}
# Each archive, and the wheels in it.
_ARCHIVES = {
    "FLINT": ["python_flint"],
    "Oddsmith": ["oddsmith", "docstring_parser", "lark"],
    "NumPy": ["numpy"],
    "pydantic": [
        "pydantic",
        "pydantic_core",
        "annotated_types",
        "typing_extensions",
        "typing_inspection",
    ],
    "Rich": ["rich"],
}
_AT_START = {"FLINT", "Oddsmith"}
_UNUSED_FOLDERS = {"__pycache__", "project", "static", "test", "tests", "include", "f2py"}


def own_files() -> tuple[Files, list[str]]:
    """Oddsmith's files and the loaded games, and the names that the games have among them."""
    source = folder.read(Path(oddsmith.__file__).parent)
    paths = map(Path, filter(None, os.environ.get(LOAD_VARIABLE, "").split(os.pathsep)))
    games = {f"games/{n}/{path.name}": path.read_bytes() for n, path in enumerate(paths)}
    return {f"oddsmith/{name}": data for name, data in source.items()} | games, list(games)


def pack(
    parts: dict[str, Files], games: list[str], bytecode: Files
) -> tuple[Files, dict[str, Any]]:
    """The files under python/, and their manifest. `bytecode` is by the name of its source."""
    files = {path: parts["pyodide"][PurePosixPath(path).name] for path in RUNTIME.values()}
    # Python finds bytecode in its source's place in a zip, and under __pycache__ elsewhere.
    stdlib = dict(parts["stdlib"])
    for name in stdlib.keys() & bytecode.keys():
        del stdlib[name]
        stdlib[f"{name}c"] = bytecode[name]
    files[RUNTIME["stdlib"]] = _zip(stdlib)
    packages = []
    for title, wheels in _ARCHIVES.items():
        inside = {n: data for wheel in wheels for n, data in parts[wheel].items() if _used(n)}
        roots = {name.partition("/")[0].removesuffix(".py") for name in inside}
        for name in sorted(inside.keys() & bytecode.keys()):
            source = PurePosixPath(name)
            inside[f"{source.parent}/__pycache__/{source.stem}.cpython-314.pyc"] = bytecode[name]
        path = f"python/{title.lower()}.zip"
        files[path] = _zip(inside)
        modules = sorted(filter(str.isidentifier, roots - {"games"}))
        packages.append(
            {"title": title, "path": path, "modules": modules, "at_start": title in _AT_START}
        )
    limits = {name: str(value) for name, value in budget.current()._asdict().items()}
    del limits["exact"]
    sizes = {path: len(data) for path, data in files.items()}
    manifest = {"runtime": RUNTIME, "packages": packages, "sizes": sizes}
    return files, manifest | {"games": games, "limits": limits}


def _used(name: str) -> bool:
    path = PurePosixPath(name)
    return path.suffix not in (".pyi", ".pxd", ".a") and _UNUSED_FOLDERS.isdisjoint(path.parts)


def _zip(files: Files) -> bytes:
    """An archive with no dates in it, so that the same files always give the same bytes."""
    written = BytesIO()
    with ZipFile(written, "w") as archive:
        folders = {f"{above}/" for name in files for above in PurePosixPath(name).parents[:-1]}
        for name in sorted({*folders, *files}):
            archive.writestr(ZipInfo(name), files.get(name, b""), ZIP_DEFLATED)
    return written.getvalue()
