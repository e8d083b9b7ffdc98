"""What a build leaves in a folder, and how a new release reaches a browser."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from playwright.sync_api import expect

import oddsmith
from oddsmith import OddsError
from oddsmith.cli import main
from oddsmith.web.site import folder
from oddsmith.web.site.build import sealed
from oddsmith.web.site.downloads import unzip
from tests.cli.running import oddsmith as run_command
from tests.cli.running import plain_session
from tests.site.hosting import GAME, hosting
from tests.web.steps import press, says, write


def release(**texts):
    files = {name.replace("_", "/"): text.encode() for name, text in texts.items()}
    return sealed(files | {"service-worker.js": b""}, {})


def test_a_new_build_replaces_only_the_old_one(tmp_path):
    folder.write(tmp_path, {"CNAME": b"mine", "static/logo": b"mine"})
    folder.replace_site(tmp_path, release(index="1", static_old="1", gone_old="1", edited="1"))
    (tmp_path / "edited").write_text("mine")
    folder.replace_site(tmp_path, new := release(index="2"))
    assert folder.read(tmp_path) == new | dict.fromkeys(["CNAME", "static/logo", "edited"], b"mine")


@pytest.mark.parametrize("name", ["index", "site.json", "static", "index/notes"])
def test_a_file_in_the_way_stops_the_build_before_any_change(tmp_path, name):
    folder.write(tmp_path, {name: b"[]"})
    with pytest.raises(OddsError, match="would overwrite"):
        folder.replace_site(tmp_path, release(index="1", static_new="1"))
    assert folder.read(tmp_path) == {name: b"[]"}


def test_nothing_outside_the_folder_is_touched(tmp_path):
    listing = json.dumps({"oddsmith_files": {"../notes": folder.digest(b"mine")}})
    folder.write(tmp_path, {"notes": b"mine", "site/site.json": listing.encode()})
    folder.replace_site(tmp_path / "site", release(index="1"))
    (tmp_path / "site/static").symlink_to(tmp_path)
    with pytest.raises(OddsError, match="would overwrite"):
        folder.replace_site(tmp_path / "site", release(static_new="1"))
    assert sorted(path.name for path in tmp_path.iterdir()) == ["notes", "site"]


def test_a_missing_npm_is_named(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("PATH", str(tmp_path))
    assert main(["site", str(tmp_path / "site")]) == 2
    assert "needs npm" in capsys.readouterr().err
    assert not (tmp_path / "site").exists()


@pytest.mark.parametrize(
    ("line", "lacking"),
    [("import cards", "the module 'cards'"), ("open(__file__ + '.txt').close()", "'game.py.txt'")],
)
def test_what_a_game_needs_beside_its_file_is_named(tmp_path, line, lacking):
    folder.write(tmp_path, {"game.py": line.encode(), "cards.py": b"", "game.py.txt": b""})
    command = [sys.executable, "-m", "oddsmith", "site", "out", "--load", "game.py"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 2 and f"{lacking}, which is not" in " ".join(done.stderr.split())
    assert not (tmp_path / "out").exists()


def test_a_game_that_the_site_lacks_is_named(site, tmp_path, monkeypatch):
    monkeypatch.setattr("oddsmith.web.site.build._make", lambda _: folder.read(site))
    with plain_session():

        @oddsmith.analysis("installed game")
        def game() -> oddsmith.Report:
            """Stands for a game from an entry point."""

        ran = run_command("site", tmp_path)
    assert ran.status == 0 and "The site leaves out installed game, because" in ran.errors


def test_no_path_of_this_machine_is_in_the_site(site):
    files = folder.read(site) | unzip(site / "python/oddsmith.zip")
    paths = [Path(oddsmith.__file__).parent, GAME.parent, Path(sys.executable).parent, site]
    assert not [name for name in files for path in paths if bytes(path) in files[name]]


def test_a_new_release_takes_over_whole_and_keeps_drafts(browser, site, tmp_path):
    copy = shutil.copytree(site, tmp_path / "site")
    files = folder.read(copy)
    files["index.html"] = files["index.html"].replace(b"Oddsmith</a>", b"Second</a>")
    files["service-worker.js"] = files["service-worker.js"].partition(b"\n\n")[2]
    manifest = json.loads(files[folder.MANIFEST])
    manifest["limits"]["seconds"] = "77"
    with hosting(copy) as host, browser.new_context(permissions=["clipboard-write"]) as context:
        page = context.new_page()
        page.goto(f"{host.address}/#v1/run")
        write(page, "output 5d4")
        says(page, "12.50")
        page.evaluate(
            "navigator.serviceWorker.ready.then(() => caches.open('other')).then(Boolean)"
        )
        before = page.evaluate("caches.keys()")
        folder.replace_site(copy, sealed(files, manifest))
        folder.write(copy, {folder.MANIFEST: files[folder.MANIFEST]})  # The host lags on one file.
        page.goto(f"{host.address}/")
        expect(page.locator(".brand")).to_have_text("Oddsmith")
        press(page, "Reload")
        expect(page.locator(".brand")).to_have_text("Second")
        says(page, "12.50")
        assert page.evaluate("fetch('site.json').then((got) => got.json())") == manifest
        after = page.evaluate("caches.keys()")
    assert len(after) == 2 and set(before) & set(after) == {"other"}
