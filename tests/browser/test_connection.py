"""The page on a bad network, and what it sends over a good one."""

import re

import pytest

import sparsity_core as sc
from tests.browser.harness import Server, Visitor, own_command
from tests.proxy import Proxy

FADED = "selector => getComputedStyle(document.querySelector(selector)).opacity < 0.5"
READOUT, PLOT = "[data-text='explore/error']", "[data-plot=error] .stage"
OF_THE_LINK = ("ebSocket", "ebsocket", "Bokeh session", "Bokeh server", "not connected", "net::ERR")
"""What the browser and Bokeh log when a connection fails."""


@pytest.fixture(scope="module")
def server(browser):
    """The command for rooms, which compresses."""
    with own_command() as running:
        yield running


@pytest.fixture
def proxy(server):
    with Proxy(server.port) as running:
        yield running


@pytest.fixture
def page(browser, server, proxy):
    visitor = Visitor(browser, proxy.url)
    yield visitor
    visitor.context.close()
    assert [problem for problem in visitor.problems if not any(word in problem for word in OF_THE_LINK)] == []
    assert "Traceback" not in server.log


def enter(page, setting, text):
    field = page.find(f"[data-setting={setting}] [type=text]")
    field.fill(text)
    field.press("Enter")


def assert_says_it_is_out_of_date(page):
    page.find("#offline").wait_for()
    assert page.page.locator("main").get_attribute("aria-busy") == "true"
    for selector in (READOUT, PLOT):
        page.page.wait_for_function(FADED, arg=selector)


def assert_is_live(page, **settings):
    page.page.locator("#offline").wait_for(state="hidden")
    expected = sc.solve(**{"norm": "L0"} | settings).generalization_error
    assert float(page.settle().text("error")) == pytest.approx(expected, rel=5e-3)
    assert page.layer("error", "current")[1] == pytest.approx([expected])
    assert page.page.locator("[aria-busy]").count() == 0


def test_behind_a_proxy_that_drops_the_upgrade_the_page_says_so_and_recovers(page, proxy):
    proxy.drops_upgrade = True
    page.page.goto(proxy.url)
    enter(page, "alpha", "0.3")
    assert_says_it_is_out_of_date(page)
    assert "proxy" in page.find("#offline").inner_text()
    proxy.drops_upgrade = False
    assert_is_live(page, alpha=0.3)


def test_a_websocket_that_opens_after_its_session_has_gone_gets_a_new_one(browser):
    options = ["--unused-session-lifetime", "100", "--check-unused-sessions", "100"]
    with Server(options=options) as server, Proxy(server.port) as proxy:
        page = Visitor(browser, proxy.url)
        proxy.upgrading.clear()
        page.page.goto(f"{proxy.url}?norm=L1&sparsity=0.1")
        enter(page, "alpha", "0.3")
        page.find("#offline").wait_for()
        proxy.upgrading.set()
        assert_is_live(page, alpha=0.3, norm="L1", sparsity=0.1)
        assert [problem for problem in page.problems if "request to" in problem] == []


def test_after_a_restart_long_after_the_token_expired_the_page_comes_back_in_place(browser):
    with Server(options=["--session-token-expiration", "20"]) as server:
        page = Visitor(browser, server.url)
        page.page.clock.install()
        page.open("norm=L1").page.evaluate("window.sameDocument = true")
    assert_says_it_is_out_of_date(page)
    enter(page, "alpha", "0.3")
    page.page.clock.fast_forward("59:00")
    with Server(port=server.port):
        assert_is_live(page, alpha=0.3, norm="L1")
        assert page.page.evaluate("window.sameDocument")


def test_a_stall_on_a_slow_link_is_shown_and_costs_nothing_afterwards(page, proxy):
    sent = []
    page.page.on("websocket", lambda socket: socket.on("framesent", lambda text: sent.append(text)))
    page.open()
    proxy.bits_a_second = 300_000
    proxy.flowing.clear()
    assert_says_it_is_out_of_date(page)
    assert "proxy" not in page.find("#offline").inner_text()
    before = proxy.bytes
    enter(page, "alpha", "0.3")
    page.page.wait_for_timeout(1000)
    proxy.flowing.set()
    assert_is_live(page, alpha=0.3)
    assert_is_live(page.type("alpha", 0.4), alpha=0.4)
    assert proxy.bytes - before < 2 * 10_000
    ids = [int(number) for number in re.findall(r'id\\":(\d+)', "".join(sent))]
    assert len(ids) >= 3
    assert (ids, proxy.websockets) == (sorted(set(ids)), 1)


def test_a_link_that_stays_silent_is_replaced_and_the_lost_move_is_made(page, proxy):
    page.page.clock.install()
    page.open("norm=L1")
    proxy.flowing.clear()
    enter(page, "alpha", "0.3")
    page.page.clock.run_for(30_000)
    assert_says_it_is_out_of_date(page)
    proxy.flowing.set()
    assert_is_live(page, alpha=0.3, norm="L1")
    assert proxy.websockets == 2


def test_the_first_load_and_each_move_are_small_and_every_shortcut_is_taken(page, proxy):
    page.open()
    assert proxy.bytes < 1_200_000
    for setting, value in (("alpha", 0.6), ("sparsity", 0.06), ("noise", 0.02)):
        before = proxy.bytes
        page.type(setting, value)
        assert 1000 < proxy.bytes - before < 10_000
    assert page.page.evaluate("import('lab/bokeh.js').then(bokeh => bokeh.missingShortcuts)") == []


def test_without_the_shortcuts_the_same_picture_is_painted(browser, server):
    def picture(has_shortcuts):
        visitor = Visitor(browser, server.url)
        if not has_shortcuts:
            visitor.page.add_init_script("""{
              const describe = Object.getOwnPropertyDescriptor
              Object.getOwnPropertyDescriptor = (...given) =>
                new Error().stack.includes("takeShortcuts") ? undefined : describe(...given)
            }""")
        visitor.open("norm=L1").type("alpha", 4).type("noise", 0.01)
        missing = visitor.page.evaluate("import('lab/bokeh.js').then(bokeh => bokeh.missingShortcuts)")
        assert (bool(missing), visitor.problems) == (not has_shortcuts, [])
        with visitor.context:
            return [canvas.evaluate("canvas => canvas.toDataURL()") for canvas in visitor.find("canvas").all()]

    with_them = picture(True)
    assert len(set(with_them)) >= 4
    assert with_them == picture(False)


def test_what_is_pending_looks_so_and_news_is_fetched_once_painted(visit):
    page = visit()
    shown = """pending => {
      sparsityLab.receive({values: {}, link: sparsityLab.link, texts: {}, plots: {}, pending})
      return [...document.querySelectorAll("[aria-busy=true]")].map(({dataset}) => dataset.plot ?? dataset.text)
    }"""
    assert page.page.evaluate(shown, {"plots": ["error"], "texts": ["explore/error"]}) == ["explore/error", "error"]
    for selector in (READOUT, PLOT):
        page.page.wait_for_function(FADED, arg=selector)
    assert not page.page.evaluate(FADED, "[data-plot=density] .stage")
    assert page.page.evaluate(shown, {}) == []

    paced = """async () => {
      const {Gate} = await import("lab/gate.js"), gate = new Gate(() => {}), events = []
      await new Promise(done => {
        gate.connect(({id, steps}) => { events.push([id, steps.length]); if (id == 2) done() })
        gate.askForNews()
        gate.acknowledge(1)
        requestAnimationFrame(() => events.push("frame"))
        gate.askForNews()
        gate.submit({action: "cancel"})
      })
      return events
    }"""
    assert page.page.evaluate(paced) == [[1, 0], "frame", [2, 1]]


def test_a_text_too_long_to_send_is_refused_in_the_page(visit):
    page = visit()
    page.page.evaluate("sparsityLab.set({teacher: '1,'.repeat(600_000)})")
    assert "too long" in page.find("#notices").inner_text()
    assert_is_live(page.type("alpha", 0.3), alpha=0.3)
