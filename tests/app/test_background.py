"""Threads and the pool as a page uses them, through a tab whose work ends only when a test lets it."""

import itertools
import os
import threading
import time
from dataclasses import replace
from functools import partial

import cloudpickle
import psutil
import pytest

from sparsity_lab import background
from sparsity_lab.drawing import downloads
from sparsity_lab.drawing.declaration import Axis, Frame, Layer, Plot, xy
from sparsity_lab.pool import Client
from sparsity_lab.server import slots
from sparsity_lab.server.session import MOST_DOWNLOADS, Session
from sparsity_lab.settings import link
from sparsity_lab.settings.costs import is_costly
from sparsity_lab.settings.functions import call_with, names_read
from sparsity_lab.tabs.registry import TABS
from sparsity_lab.tabs.shared.tab import Texts, View
from tests.app.visitor import Visit
from tests.gated import Gate
from tests.waiting import is_alive, wait_until


def gated_view(gate):
    """A quick text, a slow plot and its extra layer. The plot waits at α = 2, and the layer at γ = 2."""

    def write(alpha):
        assert threading.current_thread() is not threading.main_thread()
        return {"sentence": f"{alpha:g}, so {1 / (alpha - 7):g}"}

    def draw(alpha):
        (gate.wait if alpha == 2 else gate.note)(f"{alpha:g}")
        return Frame({"main": xy(alpha, 0)}, (0, 1), (0, 1))

    def extra(noise):
        if noise == 2:
            gate.wait("extra")
        return {"extra": xy(noise, 0)}

    layers = tuple(Layer(name, "line", "ink", name) for name in ("main", "extra"))
    return View((Plot("plot", "", Axis(""), Axis(""), layers, draw, slow=True, extra=extra),), (Texts(write),))


@pytest.fixture
def work(monkeypatch, tmp_path):
    gate = Gate(tmp_path)
    monkeypatch.setattr(TABS["explore"], "views", {"": gated_view(gate)})
    monkeypatch.setattr(slots, "GRACE_SECONDS", 60)
    yield gate
    gate.open()


def held(work):
    """A visitor whose plot is stuck, and whose text has come."""
    visit = Visit()
    visit.ask({"set": {"alpha": "2"}})
    while visit.pending["texts"] or "2" not in work.entries:
        visit.ask()
    return visit


def test_the_quick_text_comes_first_and_the_old_plot_is_marked(work):
    visit = held(work)
    assert visit.words("sentence").startswith("2,")
    assert (visit.pending["plots"], visit.layer("plot", "main")["x"]) == (["plot"], pytest.approx([0.8]))
    work.open()
    assert visit.settle().layer("plot", "main")["x"] == [2]
    assert os.getpid() not in work.processes("2")


def test_the_newest_request_wins(work):
    visit = held(work)
    for alpha in "345":
        visit.ask({"set": {"alpha": alpha}})
    work.open()
    assert visit.settle().layer("plot", "main")["x"] == [5]
    assert work.entries == ["0.8", "2", "5"]


def test_nobody_waits_for_another_visitor(work):
    stuck = held(work)
    assert Visit("alpha=3").layer("plot", "main")["x"] == [3]
    stuck.ask()
    assert stuck.pending["plots"] == ["plot"]


def test_a_late_result_does_not_replace_a_newer_one(work):
    visit = held(work)
    visit.set(alpha=0.8)
    work.open()
    visit.wait(lambda: visit.news)
    assert visit.settle(extras=True).layer("plot", "main")["x"] == pytest.approx([0.8])


def test_an_outdated_extra_layer_is_left_out_and_holds_nothing_back(work):
    visit = Visit().settle(extras=True)
    assert visit.layer("plot", "extra")["x"] == [0]
    visit.set(noise=2, alpha=1)
    assert (visit.layer("plot", "main")["x"], visit.layer("plot", "extra")["x"].size) == ([1], 0)
    work.open()
    assert visit.settle(extras=True).layer("plot", "extra")["x"] == [2]


def test_a_marker_moves_over_its_backdrop_and_the_plot_is_marked_while_that_is_old(work, monkeypatch):
    def marker(alpha):
        return Frame({"main": xy(alpha, 0)}, (0, 1), (0, 1))

    [plot] = gated_view(work).plots
    plot = replace(plot, draw=marker, slow=False, backdrop=plot.extra, extra=None)
    monkeypatch.setattr(TABS["explore"], "views", {"": View((plot,))})
    visit = Visit()
    assert visit.set(alpha=3)["plots"]["plot"]["layers"].keys() == {"main"}
    visit.ask({"set": {"noise": "2", "alpha": "1"}})
    assert (visit.pending["plots"], visit.layer("plot", "extra")["x"]) == (["plot"], [0])
    work.open()
    assert (visit.settle().layer("plot", "main")["x"], visit.layer("plot", "extra")["x"]) == ([1], [2])


def test_news_is_announced_once_until_the_page_asks_for_it(work):
    visit = Visit().settle(extras=True)
    for _ in range(5):
        visit.session.refresh()
    visit.wait(lambda: visit.news)
    assert visit.news == 1


def test_a_failure_is_said_in_place_of_the_text_and_passes(work):
    visit = Visit()
    visit.set(alpha=7)
    assert visit.words("sentence").startswith("This could not be computed")
    visit.set(alpha=8)
    assert visit.words("sentence") == "8, so 1"


@pytest.mark.slow
@pytest.mark.parametrize("leave", [lambda visit: visit.session.close(), lambda visit: visit.set(alpha=3)])
def test_work_that_nobody_wants_is_killed(work, monkeypatch, leave):
    monkeypatch.setattr(slots, "GRACE_SECONDS", 0.05)
    visit = held(work)
    process = psutil.Process(*work.processes("2"))
    leave(visit)
    wait_until(lambda: not is_alive(process))


def test_a_quick_function_goes_to_the_pool_at_costly_settings(monkeypatch):
    def write(norm):
        return {"sentence": str(os.getpid())}

    monkeypatch.setattr(TABS["explore"], "views", {"": View((), (Texts(write),))})
    assert Visit("norm=L1").words("sentence") == str(os.getpid()) != Visit("norm=Lp").words("sentence")


def test_in_a_crowd_quick_work_takes_an_idle_process_while_the_threads_are_busy(work, monkeypatch):
    monkeypatch.setattr(background, "_is_crowded", True)
    submit = partial(background.submit, client=Client(background.shared_pool()))
    wait_until(lambda: not background._unfinished)
    assert submit(os.getpid, slow=True).result(60) != submit(os.getpid, slow=False).result(60) == os.getpid()
    wait_until(lambda: not background._unfinished)
    submit(partial(work.wait, "busy"), slow=False)
    wait_until(lambda: work.entries)
    assert submit(os.getpid, slow=False).result(60) != os.getpid()


SIZES = ",".join(str(size) for size in range(1, 1001))
EXTREMES = (
    "teacher=laplace&noise=0.3&sparsity=0.002&alpha=1.1&samples=1000",
    f"teacher={SIZES}&norm=Lp&compare=1&samples=5000",
    "rsb=1&field=10&beta=5&norm=L1",
)
QUERIES = [
    f"tab={tab.name}" + (f"&{tab.selector}={view}" if view else "")
    for tab in TABS.values()
    for view in itertools.islice(tab.views, 4)
]


@pytest.mark.slow
@pytest.mark.parametrize("extreme", EXTREMES, ids=["plain", "sizes", "corrected"])
def test_what_runs_on_a_thread_is_quick_at_extreme_settings(extreme):
    import sklearn.linear_model  # noqa: F401  A server has loaded it.

    for query in QUERIES:
        session = Session(link.parse(f"{query}&{extreme}"), print)
        view, values = session.tab.view, session.values()
        functions = [texts.write for texts in view.texts if not texts.slow]
        functions += [each for plot in view.plots if not plot.slow for each in (plot.draw, plot.backdrop) if each]
        for function in functions:
            if not is_costly(values, names_read(function)):
                began = time.thread_time()
                call_with(function, values)
                assert time.thread_time() - began < 1.5, (query, function)


@pytest.mark.parametrize("query", QUERIES)
def test_each_view_can_be_sent_to_a_process(query):
    session = Session(link.parse(query), print)
    view, values = cloudpickle.loads(cloudpickle.dumps((session.tab.view, session.values())))
    assert [plot.name for plot in view.plots] == [plot.name for plot in session.tab.view.plots]
    assert values.keys() == session.values().keys()


@pytest.mark.slow
@pytest.mark.parametrize("query", ["pin=1_0.1_0_ternary_L1_0.5_inf_inf_best_0", "tab=theory", "tab=lasso&part=bayes"])
def test_a_view_reads_the_same_from_a_process(query, monkeypatch):
    def seen(in_a_process):
        slots._shared.clear()
        with monkeypatch.context() as patched:
            submit = background.submit
            patched.setattr(background, "submit", lambda call, client, slow: submit(call, client, in_a_process))
            visit = Visit(query).settle(extras=True)
            return visit.texts, visit.download(visit.session.tab.view.plots[0].name, "csv")

    there = seen(True)
    assert there == seen(False)
    assert "could not be computed" not in str(there)


@pytest.fixture
def pictures(work, monkeypatch):
    """Each notes its α, and waits."""

    def download(plot, values, settings, file_format, *_, **__):
        (work.note if file_format == "csv" else work.wait)(f"{file_format}{values['alpha']:g}")
        return {"name": "", "content": ""}

    monkeypatch.setattr(downloads, "download", download)


PICTURE = {"action": "download", "plot": "plot", "format": "png"}


def test_downloads_are_bounded_and_hold_up_no_other_page(work, pictures):
    greedy, modest = Visit("alpha=3"), Visit("alpha=4")
    greedy.request(*[PICTURE] * (MOST_DOWNLOADS + 1))
    assert greedy.notices == [f"{MOST_DOWNLOADS} downloads are waiting already. Ask again when they have arrived."]
    wait_until(lambda: "png3" in work.entries)
    assert modest.download("plot", "csv") == b""
    assert work.entries.count("png3") == 1
    work.open()
    assert len(greedy.settle(extras=True).deliveries) == MOST_DOWNLOADS


def test_a_closed_pages_downloads_are_dropped(work, pictures):
    gone, other = Visit("alpha=3"), Visit("alpha=4")
    gone.request(*[PICTURE] * MOST_DOWNLOADS)
    wait_until(lambda: "png3" in work.entries)
    gone.session.close()
    work.open()
    other.download("plot", "png")
    assert work.entries == ["3", "4", "png3", "png4"]
