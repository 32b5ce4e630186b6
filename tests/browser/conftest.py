import os

import pytest

from tests.browser import harness


@pytest.fixture(scope="session")
def chromium_installed():
    if harness.find_chromium() is None:
        reason = "browser tests need Chromium: put `chromium` on PATH, or name it in the CHROMIUM variable"
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


# While Playwright runs it owns the thread's event loop, which other modules' tests need.
@pytest.fixture(scope="module")
def browser(chromium_installed):
    with harness.chromium() as running:
        yield running


@pytest.fixture(scope="module")
def contexts(browser):
    """By their options."""
    return {}


@pytest.fixture(scope="session")
def server(chromium_installed):
    with harness.Server() as running:
        yield running


@pytest.fixture
def visit(browser, contexts, server):
    """Opens pages. Afterwards none may have had a script error or asked another host, and the log must be clean."""
    visitors, logged = [], len(server.log)

    def open_page(query="", **options):
        kind = repr(options)
        visitors.append(harness.Visitor(browser, server.url, context=contexts.get(kind), **options))
        contexts[kind] = visitors[-1].context
        return visitors[-1].open(query)

    yield open_page
    for visitor in visitors:
        visitor.page.close()
    assert [problem for visitor in visitors for problem in visitor.problems] == []
    assert not any(word in server.log[logged:] for word in ("Traceback", "Warning", "WARNING", "E-1", "W-1")), (
        server.log
    )
