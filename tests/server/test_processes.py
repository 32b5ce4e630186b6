"""A shared server's processes, started within the tests' own."""

import itertools
import os
import time
from concurrent.futures import CancelledError
from functools import partial
from queue import SimpleQueue

import pytest

from sparsity_lab import background
from sparsity_lab.server import processes, slots
from sparsity_lab.tabs.registry import TABS
from tests.app.visitor import Visit
from tests.waiting import wait_until

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def started():
    processes.start(1, [])
    wait_until(lambda: len(processes._idle) == 1 + processes.SPARE)
    everyone = list(processes._idle)
    yield everyone
    wait_until(lambda: len(processes._idle) == len(everyone))
    processes._idle.clear()
    for worker in everyone:
        worker.close()


class Owner:
    def __init__(self):
        self.ended = SimpleQueue()

    def submit(self, work, priority=background.QUICK):
        job = background.Job(partial(processes.elsewhere, work), priority, self, self.ended.put)
        return background.workers().submit(job)

    def ask(self, work):
        self.submit(work)
        return self.ended.get(timeout=60)


def endless():
    while True:
        time.sleep(0.001)
        background.checkpoint()


def test_a_page_keeps_its_process_and_heavy_work_takes_no_other_pages(started):
    light, heavy = Owner(), [Owner() for _ in started]
    (home,) = {light.ask(os.getpid).result for _ in range(3)}
    assert home != os.getpid()

    jobs = [owner.submit(endless, background.SLOW) for owner in heavy]
    wait_until(lambda: not processes._idle)
    assert light.ask(os.getpid).result == os.getpid()
    for owner, job in zip(heavy, jobs, strict=True):
        background.workers().withdraw(job)
        assert isinstance(owner.ended.get(timeout=60).error, CancelledError)
    assert light.ask(os.getpid).result == home


def test_a_process_that_dies_costs_one_job(started):
    owner = Owner()
    assert "died" in str(owner.ask(partial(os._exit, 1)).error)
    assert owner.ask(os.getpid).result not in (None, os.getpid())


@pytest.mark.parametrize("tab", TABS.values(), ids=TABS)
def test_each_view_reads_the_same_from_a_process(started, tab, monkeypatch):
    def seen(query):
        slots._shared.clear()
        visit = Visit(query).settle(extras=True)
        return visit.texts, visit.download(visit.session.tab.view.plots[0].name, "csv")

    for view in itertools.islice(tab.views, 4):
        query = f"tab={tab.name}" + (f"&{tab.selector}={view}" if view else "")
        there = seen(query)
        with monkeypatch.context() as patched:
            patched.setattr(processes, "_idle", [])
            assert there == seen(query)
        assert "could not be computed" not in str(there)
