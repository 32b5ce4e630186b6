import os

import pytest

from tests.browser import harness


@pytest.fixture(scope="module")
def browser():
    if harness.find_chromium() is None:
        reason = "browser tests need Chromium: put `chromium` on PATH, or name it in the CHROMIUM variable"
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)
    with harness.chromium() as running:
        yield running


@pytest.fixture(scope="module")
def server(browser):
    with harness.Server() as running:
        yield running


@pytest.fixture
def visit(browser, server):
    """Opens pages. Afterwards none may have had a script error or asked another host, and the log must be clean."""
    visitors, logged = [], len(server.log)

    def open_page(query="", **options):
        visitors.append(harness.Visitor(browser, server.url, **options))
        return visitors[-1].open(query)

    yield open_page
    for visitor in visitors:
        visitor.context.close()
    assert [problem for visitor in visitors for problem in visitor.problems] == []
    assert not any(word in server.log[logged:] for word in ("Traceback", "Warning", "WARNING", "E-1", "W-1")), (
        server.log
    )
