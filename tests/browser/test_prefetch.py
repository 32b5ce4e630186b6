"""The served page paints α from recordings, and never anything that the server would not have sent."""

import numpy as np
import pytest

import sparsity_core as sc
from tests.browser.harness import Visitor
from tests.proxy import Proxy

LAYERS = """() => Object.fromEntries(Object.entries(sparsityLab.cards)
  .filter(([, {element, view}]) => view && element.checkVisibility())
  .flatMap(([plot, {view}]) => view.model.renderers.map(({name, data_source}) =>
    [`${plot}/${name}`, [...data_source.get_column("x"), ...data_source.get_column("y")]])))"""
WATCH = """async () => {
  const {prototype} = (await import("lab/prefetch.js")).Prefetch, {add} = prototype
  window.pieces = []
  prototype.add = async function (message) { await add.call(this, message); window.pieces.push(message.piece) }
}"""


@pytest.fixture(scope="module")
def proxy(server):
    with Proxy(server.port) as running:
        yield running


@pytest.fixture(scope="module")
def watched(browser, proxy):
    visitor = Visitor(browser, proxy.url).open()
    visitor.page.evaluate(WATCH)
    yield visitor
    visitor.context.close()


@pytest.fixture
def page(watched, proxy):
    yield watched
    proxy.flowing.set()
    watched.page.mouse.move(0, 0)
    assert watched.problems == []


def with_recording(page, query):
    """A pointer on the slider first fetches α = 0.68, 0.72 and so on, to 1.12."""
    page.go(query).page.evaluate("window.pieces = []")
    page.slider("alpha").hover()
    page.page.wait_for_function("window.pieces.includes('0.68')")
    return page


def in_view(page):
    return page.page.evaluate(LAYERS), page.find("[data-text]").all_inner_texts()


def error_at(alpha, **model):
    return pytest.approx([sc.solve(alpha, norm="L0", **model).generalization_error])


@pytest.mark.parametrize("query", ["noise=0.03", "norm=logistic&noise=0.1", "tab=theory&norm=L1"])
def test_with_the_link_stalled_a_move_shows_what_the_server_would_send(page, proxy, query):
    layers, texts = in_view(page.go(f"{query}&alpha=0.92"))
    with_recording(page, query)
    proxy.flowing.clear()
    page.page.evaluate("sparsityLab.set({alpha: '0.92'})")
    recorded_layers, recorded_texts = in_view(page)
    assert recorded_texts == texts
    assert recorded_layers.keys() == layers.keys()
    for name, numbers in layers.items():
        np.testing.assert_allclose(recorded_layers[name], numbers, rtol=1e-6, err_msg=name)
    proxy.flowing.set()
    assert page.settle().link()["alpha"] == "0.92"


def test_after_a_recorded_state_a_typed_value_and_a_download_are_the_servers(page):
    with_recording(page, "noise=0.04&alpha=0.83").slider("alpha").press("ArrowRight")
    assert page.layer("error", "current")[1] == error_at(0.84, noise=0.04)
    with page.page.expect_download() as download:
        page.page.evaluate("sparsityLab.request({action: 'download', plot: 'error', format: 'csv'})")
    assert "0.84" in download.value.path().read_text(encoding="utf-8")
    assert page.type("alpha", 0.8123).layer("error", "current")[1] == error_at(0.8123, noise=0.04)


def test_what_a_recording_painted_over_comes_back_though_the_server_sees_no_change(page):
    before = in_view(with_recording(page, "noise=0.05&alpha=0.8123"))
    page.page.evaluate("sparsityLab.set({alpha: '1'}); sparsityLab.set({alpha: '0.8123'})")
    np.testing.assert_equal(in_view(page.settle()), before)


def test_a_recording_of_other_settings_is_never_shown(page, proxy):
    with_recording(page, "noise=0.06")
    proxy.flowing.clear()
    page.page.evaluate("sparsityLab.set({noise: '0.07'}); sparsityLab.set({alpha: '0.92'})")
    assert page.layer("error", "current")[0] == pytest.approx([0.8])
    proxy.flowing.set()
    assert page.settle().layer("error", "current")[1] == error_at(0.92, noise=0.07)
    page.page.evaluate("sparsityLab.set({alpha: '1'})")
    assert page.settle().layer("error", "current")[1] == error_at(1, noise=0.07)


def test_a_visitor_who_reads_or_moves_other_controls_fetches_nothing(page):
    page.go("noise=0.08").page.evaluate("window.pieces = []")
    page.slider("sparsity").press("ArrowRight")
    page.type("alpha", 0.9).type("noise", 0.09)
    assert page.page.evaluate("window.pieces") == []
