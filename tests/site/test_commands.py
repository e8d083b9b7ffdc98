"""The commands give the same figures in a browser, where NumPy's plain integers have 32 bits."""

import pytest

from benchmarks.browser import python_in
from benchmarks.site_cases import LARGE, QUICK, alike, report

CASES = QUICK | {
    name: LARGE[name] for name in ("collection, 10x the items", "mixed battle, 10x the units")
}


@pytest.fixture(scope="module")
def in_browser(browser, address):
    with browser.new_page() as page:
        yield python_in(page, f"{address}/", ["benchmarks"])


@pytest.mark.parametrize("name", CASES)
def test_the_figures_are_the_native_ones(in_browser, name):
    native, found = report(*CASES[name]), in_browser(report, *CASES[name])
    both_bounds = native["error"] + found["error"]
    assert found["answer"] == native["answer"]
    assert alike(found, native, both_bounds)
