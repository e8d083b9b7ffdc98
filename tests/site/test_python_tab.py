"""The Python tab: its runner and gallery natively, then the page and its sandbox in browsers."""

import json
from textwrap import dedent
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect
from selenium.webdriver.common.by import By

from oddsmith.web.site import gallery, python_tab, runner
from tests.site.hosting import hosting
from tests.web.steps import press

IDLE = ".answer.python:not([aria-busy])"


def said(source):
    messages = []
    runner.run(dedent(source), 600, messages.append)
    return [next(iter(json.loads(message).items())) for message in messages]


def test_text_tables_and_charts_come_in_order():
    shown = said("""
        "A docstring is not shown."
        from oddsmith import d
        print("a", end="")
        print(d(2).chart().table, "b")
        d(6)
        d(6).mean()
    """)
    assert [kind for kind, _ in shown] == ["text", "table", "text", "chart", "text", "end"]
    assert shown[1][1]["columns"][1]["cells"] == ["50.00%", "50.00%"]
    assert shown[4:] == [("text", "Fraction(7, 2)\n"), ("end", None)]


def test_a_table_that_is_not_exact_states_its_bound():
    (_, words), (kind, _), _ = said("""
        from oddsmith import Column, Table
        Table("Rough", [Column("Tries"), Column("Hit", "chance")], [[1, 0.5]], error=0.001)
    """)
    assert "within 0.001" in words
    assert kind == "table"


@pytest.mark.parametrize(
    ("source", "line", "column", "words"),
    [
        ("x = 1\nif x\n  pass", 2, 5, "SyntaxError"),
        ("def f():\n    return 'é', nothing\nf()", 2, 17, "NameError"),
        ("from oddsmith import d\nif d(6) > 3: pass", 2, 4, "P("),
        ("'\f'\nimport no_such_thing", 2, 1, "no_such_thing"),
        ("x = 1\rx / 0", 2, 1, "ZeroDivisionError"),
        ("def f(): f()\nf()", 1, 10, "RecursionError"),
        ("raise SystemExit('No dice')", 1, 1, "No dice"),
        ("name = input()", 1, 8, "cannot ask"),
    ],
)
def test_a_mistake_is_placed_in_the_visitors_own_code(source, line, column, words):
    _, mistake = said(source)[-1]
    assert (mistake["line"], mistake["column"]) == (line, column)
    assert words in mistake["cause"]


@pytest.mark.parametrize("entry", python_tab.programs(), ids=lambda entry: entry.title)
def test_every_program_of_the_gallery_stands_alone(entry):
    *shown, end = said(entry.text)
    assert end == ("end", None)
    assert {kind for kind, _ in shown} - {"progress"}


def test_markers_leave_out_or_lighten_an_example(tmp_path):
    main = 'if __name__ == "__main__":\n    main(100)\n'
    (tmp_path / "heavy.py").write_text(f"# gallery: no\n{main}")
    (tmp_path / "big_race.py").write_text(f'"""A race."""\n# gallery: main(3)\n{main}')
    assert [*gallery.from_examples(tmp_path)] == [
        ("Big race", "A race.", '"""A race."""\nmain(3)\n')
    ]


def test_a_section_brings_only_what_it_needs_from_those_before():
    page = dedent("""
        # Page
        ```
        >>> a = 1
        >>> b = 2
        ```
        ## Heavy
        <!-- gallery: no -->
        ```
        >>> b
        ```
        ## Light
        ```
        >>> a + 1
        ```
    """)
    assert [*gallery.from_page(page)] == [("Light", "Page", "a = 1\na + 1\n")]


def link(source):
    return f"#v1/python?{urlencode({'code': dedent(source)})}"


def write(page, source):
    page.locator(".cm-content").press("Control+a")
    page.keyboard.insert_text(dedent(source))


def run(page, source=None):
    if source is not None:
        write(page, source)
    press(page, "Run")
    page.locator(IDLE).wait_for(timeout=120_000)


def test_writing_running_stopping_and_keeping_a_program(visit):
    page = visit("#v1/python")
    expect(page.locator(".printed")).to_contain_text("14/3")  # Before anything has run.
    expect(page.locator(".plot svg")).to_be_visible()
    run(page, "import numpy\nprint('<b>', numpy.arange(4).sum())\nprint(oops)")
    expect(page.locator(".printed")).to_have_text("<b> 6")
    expect(page.locator(".mistake")).to_have_text("oops")
    run(page, "from oddsmith import d\nd(6).chart().save('d6.png')")
    expect(page.locator(".mistake-note")).to_contain_text("cannot save pictures")
    write(page, "print('started')\nwhile True: pass")
    page.keyboard.press("Control+Enter")
    expect(page.locator(".printed")).to_have_text("started")
    press(page, "Stop")
    run(page, "while True: print('more')")
    expect(page.locator(".status")).to_contain_text("printed more than")
    page.goto(page.url.partition("#")[0] + link("print(6 * 7)"))
    expect(page.locator(".status")).to_contain_text("Press Run")
    expect(page.locator(".printed")).to_have_count(0)
    run(page)
    expect(page.locator(".printed")).to_have_text("42")
    page.reload()
    press(page, "Back to your draft")
    expect(page.locator(".cm-content")).to_contain_text("more")


def test_the_gallery_and_every_kind_of_chart_work_in_a_browser(visit):
    page = visit("#v1/python")
    texts = [entry.text for entry in python_tab.programs()]
    run(page, f"for text in {texts!r}: exec(text, {{'__name__': '__main__'}})")
    expect(page.locator(".problem")).to_have_count(0)
    expect(page.locator(".printed")).to_contain_text("39.23 turns")
    run(
        page,
        """
        from oddsmith import Chart, Dist, Table, d
        Dist(["a long name (of a thing) " * 2 + str(n) for n in range(9)])
        Chart.distribution("Few", {"a": d(4), "b": d(6)})
        Chart.distribution("Many", {str(n): 2 * d(n) for n in range(2, 12)}, view="at-least")
        grid = Table.grid("Grid", ("a", [1, 2]), ("b", [1, 2]), [[0.25, 0.5], [0.5, 1]])
        Chart("heatmap", grid, thresholds=[0.5])
        Chart("lines", grid, thresholds=[0.5])
        d(100)
        """,
    )
    expect(page.locator(".plot svg")).to_have_count(6)
    expect(page.locator(".problem")).to_have_count(0)


def reaching(target):
    """A program that tries each way out of a worker, and prints those that were open."""
    return f"""
        import js
        def request():
            asking = js.XMLHttpRequest.new()
            asking.open("GET", "{target}/request", False)
            asking.send()
        ways = [
            request,
            lambda: js.importScripts("{target}/script"),
            lambda: js.indexedDB.open("any"),
            lambda: js.localStorage.length,
            lambda: js.document.cookie,
        ]
        for number, way in enumerate(ways):
            try:
                way()
                print("open", number)
            except Exception:
                pass
        for later in (
            lambda: js.fetch("{target}/fetch", mode="no-cors"),
            lambda: js.EventSource.new("{target}/events"),
            lambda: js.WebSocket.new("{target.replace("http", "ws")}/socket"),
            lambda: js.caches.open("planted"),
        ):
            try:
                later()
            except Exception:
                pass
        print("origin", js.origin)
    """


def test_a_program_reaches_nothing_and_the_tab_works_offline(browser, site):
    with hosting(site) as host, browser.new_context() as context:
        page = context.new_page()
        page.goto(f"{host.address}/{link(reaching(f'{host.address}/out'))}")
        run(page)
        expect(page.locator(".printed")).to_have_text("origin null")
        page.evaluate("navigator.serviceWorker.ready.then(() => true)")
        assert not [path for path in host.asked if path.startswith("/out")]
        assert "planted" not in page.evaluate("caches.keys()")
        host.withheld = "/"
        page.reload()
        run(page, "from oddsmith import d\nd(6).mean()")
        expect(page.locator(".printed")).to_have_text("Fraction(7, 2)")


def test_forged_charts_and_tables_fetch_and_link_to_nothing(browser, site):
    with hosting(site) as host, browser.new_context() as context:
        out = f"{host.address}/out"
        page = context.new_page()
        page.goto(f"{host.address}/#v1/python")

        def forge(**message):
            run(page, f"print.__self__.post(**{message!r})")

        def chart(spec):
            forge(chart={"title": "Forged", "spec": spec, "dark": spec})

        rows = [{"x": f"url({out}#a)", "tip": out}]
        point = {"mark": "rect", "width": 200, "height": 200, "data": {"values": rows}}
        chart(
            point
            | {
                "encoding": {
                    "stroke": {"field": "x", "scale": None},
                    "tooltip": [{"field": "tip", "title": "image"}],
                },
            }
        )
        page.locator(".plot svg").hover()
        expect(page.locator("#vg-tooltip-element")).to_have_text(out)
        assert "url(" not in page.locator(".plot").inner_html()
        column = {"heading": "<img>", "cells": ["<a>"], "sizes": [1]}
        forge(table={"columns": [column | {"levels": [f"0; background: url({out})"]}]})
        expect(page.locator(".scroller tbody")).to_have_text("<a>")
        for spec in (
            out,
            point | {"background": f"url({out})"},
            point | {"data": {"url": out}},
            point | {"encoding": {"href": {"value": out}}},
            point | {"usermeta": {"embedOptions": {"config": out}}},
        ):
            chart(spec)
            expect(page.locator(".status")).to_contain_text("does not show")
        assert not [path for path in host.asked if path.startswith("/out")]


def test_firefox_runs_a_program_and_holds_it_in(firefox, site):
    with hosting(site) as host:
        source = dedent(reaching(f"{host.address}/out")) + "from oddsmith import d\nd(6)"
        firefox.get(f"{host.address}/{link(source)}")
        firefox.find_element(By.CSS_SELECTOR, ".running .primary").click()
        firefox.implicitly_wait(120)
        firefox.find_element(By.CSS_SELECTOR, f"{IDLE} .plot svg")
        assert firefox.find_element(By.CSS_SELECTOR, ".printed").text == "origin null"
        assert not [path for path in host.asked if path.startswith("/out")]
