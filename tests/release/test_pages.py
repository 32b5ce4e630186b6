import pytest

from sparsity_lab.settings import link
from tests.app.visitor import Visit
from tests.release import second
from tests.release.pages import LINKS, RUN_FIRST, VIEWS, layout
from tests.release.recorded import cases, close_to, recorded


@pytest.fixture
def visit():
    visits = []

    def open_page(query):
        visits.append(Visit(query, settle=False))
        return visits[-1]

    yield open_page
    for each in visits:
        each.session.close()


@pytest.mark.parametrize(("release", "query"), cases(LINKS, second.LINKS), ids=lambda query: query[:40])
def test_a_link_opens_with_the_settings_that_it_had_in_the_release(release, query, visit):
    page, released = visit(query), recorded(release, "links")
    expected, found = released[""] | released[query], link.texts_of(page.settings)
    assert {name: found[name] for name in expected} == expected
    assert len(page.notices) == (2 if "banana" in query else 0)


def _begins_with(found, released):
    """More settings may come before `format` and `series_label`, which the docs find by name."""
    leading = released[: released.index("format")] if "format" in released else released
    return found[: len(leading)] == leading and set(released) <= set(found)


def _marked(release, query):
    is_slow = query == RUN_FIRST or any(
        word in query for word in ("maps", "paper", "regression", "field", "rsb", "plan")
    )
    return pytest.param(release, query, marks=[pytest.mark.slow] * is_slow, id=query[:50])


@pytest.mark.parametrize(("release", "query"), [_marked(*case) for case in cases(VIEWS, second.VIEWS)])
def test_a_download_keeps_the_columns_series_and_values_that_it_had_in_the_release(release, query, visit):
    """It may have more series, and more settings."""
    page = visit(query).settle()
    if query == RUN_FIRST:
        page.request({"action": "run"})
        while page.values["running"] == "yes":
            page.wait(lambda: page.news)
            page.request()
    for name, released in recorded(release, "downloads")[query].items():
        found = layout(page.download(name.removeprefix("sparsity-lab-").removesuffix(".csv"), "csv"))
        assert _begins_with(found["columns"], released["columns"]), name
        assert set(released["series"]) <= set(found["series"]), name
        for part in ("repeated", "markers"):
            assert {key: found[part].get(key) for key in released[part]} == close_to(released[part]), name
