"""The one mechanism for slow work, through a tab whose work ends only when a test lets it."""

import itertools
import threading
from dataclasses import replace

import pytest

from sparsity_lab import background
from sparsity_lab.drawing import downloads
from sparsity_lab.drawing.declaration import Axis, Frame, Layer, Plot, xy
from sparsity_lab.server.session import MOST_DOWNLOADS
from sparsity_lab.tabs.registry import TABS
from sparsity_lab.tabs.shared.tab import Texts, View
from tests.app.visitor import Visit
from tests.waiting import wait_until


class Work:
    """A quick text, a slow plot and its extra layer. At α = 2 the plot waits for `release`."""

    def __init__(self):
        self.drawn, self.threads, self.release = [], set(), threading.Event()
        layers = tuple(Layer(name, "line", "ink", name) for name in ("main", "extra"))
        plot = Plot("plot", "", Axis(""), Axis(""), layers, self.draw, slow=True, extra=self.extra)
        self.view = View((plot,), (Texts(self.write),))

    def write(self, alpha):
        self.threads.add(threading.current_thread())
        return {"sentence": f"{alpha:g}, so {1 / (alpha - 7):g}"}

    def draw(self, alpha):
        self.drawn.append(alpha)
        self.threads.add(threading.current_thread())
        assert alpha != 2 or self.release.wait(120)
        return Frame({"main": xy(alpha, 0)}, (0, 1), (0, 1))

    def extra(self, noise):
        assert noise != 2 or self.release.wait(120)
        return {"extra": xy(noise, 0)}


@pytest.fixture
def work(monkeypatch):
    work = Work()
    monkeypatch.setattr(TABS["explore"], "views", {"": work.view})
    yield work
    work.release.set()


def held(work):
    """A visitor whose plot is stuck, and whose text has come."""
    visit = Visit()
    visit.ask({"set": {"alpha": "2"}})
    wait_until(lambda: 2 in work.drawn)
    while visit.pending["texts"]:
        visit.ask()
    return visit


def test_the_quick_text_comes_first_and_the_old_plot_is_marked(work):
    visit = held(work)
    assert visit.words("sentence").startswith("2,")
    assert (visit.pending["plots"], visit.layer("plot", "main")["x"]) == (["plot"], pytest.approx([0.8]))
    work.release.set()
    assert visit.settle().layer("plot", "main")["x"] == [2]
    assert threading.current_thread() not in work.threads


def test_the_newest_request_wins(work):
    visit = held(work)
    for alpha in "345":
        visit.ask({"set": {"alpha": alpha}})
    work.release.set()
    assert visit.settle().layer("plot", "main")["x"] == [5]
    assert work.drawn == [0.8, 2, 5]


def test_nobody_waits_for_another_visitor(work):
    stuck = held(work)
    assert Visit("alpha=3").layer("plot", "main")["x"] == [3]
    stuck.ask()
    assert stuck.pending["plots"] == ["plot"]


def test_a_late_result_does_not_replace_a_newer_one(work):
    visit = held(work)
    visit.set(alpha=0.8)
    work.release.set()
    visit.wait(lambda: visit.news)
    assert visit.settle(extras=True).layer("plot", "main")["x"] == pytest.approx([0.8])


def test_an_outdated_extra_layer_is_left_out_and_holds_nothing_back(work):
    visit = Visit().settle(extras=True)
    assert visit.layer("plot", "extra")["x"] == [0]
    visit.set(noise=2, alpha=1)
    assert (visit.layer("plot", "main")["x"], visit.layer("plot", "extra")["x"].size) == ([1], 0)
    work.release.set()
    assert visit.settle(extras=True).layer("plot", "extra")["x"] == [2]


def test_a_marker_moves_over_its_backdrop_and_the_plot_is_marked_while_that_is_old(work, monkeypatch):
    def marker(alpha):
        return Frame({"main": xy(alpha, 0)}, (0, 1), (0, 1))

    plot = replace(work.view.plots[0], draw=marker, slow=False, backdrop=work.extra, extra=None)
    monkeypatch.setattr(TABS["explore"], "views", {"": View((plot,))})
    visit = Visit()
    assert visit.set(alpha=3)["plots"]["plot"]["layers"].keys() == {"main"}
    visit.ask({"set": {"noise": "2", "alpha": "1"}})
    assert (visit.pending["plots"], visit.layer("plot", "extra")["x"]) == (["plot"], [0])
    work.release.set()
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


def test_long_work_stops_at_a_checkpoint_when_its_page_closes(monkeypatch):
    steps, ended = itertools.count(), threading.Event()

    def endless():
        try:
            while not ended.wait(0.001):
                next(steps)
                background.checkpoint()
        finally:
            ended.set()

    monkeypatch.setattr(TABS["explore"], "views", {"": View((), (Texts(endless),))})
    visit = Visit(settle=False)
    wait_until(lambda: next(steps) > 500)
    visit.session.close()
    assert ended.wait(60)


@pytest.fixture
def made(work, monkeypatch):
    """The α of each download that has started. Pictures wait for `release`."""
    made = []

    def download(plot, values, settings, file_format, *_, **__):
        made.append(values["alpha"])
        assert file_format == "csv" or work.release.wait(120)
        return {"name": "", "content": ""}

    monkeypatch.setattr(downloads, "download", download)
    return made


PICTURE = {"action": "download", "plot": "plot", "format": "png"}


def test_downloads_are_bounded_and_pages_take_turns(work, made):
    greedy, modest = Visit("alpha=3"), Visit("alpha=4")
    greedy.request(*[PICTURE] * (MOST_DOWNLOADS + 1))
    assert greedy.notices == [f"{MOST_DOWNLOADS} downloads are waiting already. Ask again when they have arrived."]
    assert modest.download("plot", "csv") == b""
    modest.request(PICTURE)
    made.clear()
    work.release.set()
    assert len(greedy.settle(extras=True).deliveries) == MOST_DOWNLOADS
    assert made.index(4) <= 1


def test_a_closed_pages_downloads_are_dropped(work, made):
    gone, other = Visit("alpha=3"), Visit("alpha=4")
    gone.request(*[PICTURE] * MOST_DOWNLOADS)
    wait_until(lambda: made)
    gone.session.close()
    work.release.set()
    other.download("plot", "png")
    assert made == [3, 4]
