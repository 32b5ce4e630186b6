"""The shared pool, with real worker processes."""

import os
import subprocess
import sys
import time
from functools import partial

import numpy as np
import psutil
import pytest

from sparsity_core.experiments.instances import Instance
from sparsity_core.experiments.records import run_task
from sparsity_core.experiments.tasks import Task
from sparsity_core.model.teacher import Teacher
from sparsity_lab.tabs.shared.pool import CANCELLED, FAILED, FINISHED, NICENESS, RUNNING, TICK_SECONDS, Batch, Pool
from tests.waiting import wait_until

NOISY = Teacher.checked(0.05, 0.3, "ternary")
QUICK = [Task("convex", 0.5, Instance(0, index, 40, 20, NOISY, "gaussian")) for index in range(6)]
ENDLESS = Task("L1", 1.5, Instance(0, 0, 1500, 2250, NOISY, "gaussian"))


@pytest.fixture
def workers():
    before = set(psutil.Process().children())
    return lambda: set(psutil.Process().children()) - before


@pytest.fixture
def pool(workers):
    pool = Pool(2)
    yield pool
    pool.close()
    assert not workers()


def started(pool, tasks, changed=lambda: None):
    batch = Batch([partial(run_task, task) for task in tasks], changed)
    pool.start(batch)
    return batch


def ended(batch):
    wait_until(lambda: batch.status != RUNNING)
    return batch.status


@pytest.mark.slow
def test_results_are_those_of_the_core_and_news_is_throttled(pool, workers):
    assert not workers()
    calls = []
    batch = started(pool, QUICK * 20, changed=lambda: calls.append((time.monotonic(), batch.status)))
    wait_until(lambda: calls and calls[-1][1] == FINISHED)
    assert (len(batch.results), len(workers())) == (120, 2)
    assert all(np.diff([moment for moment, _ in calls]) >= TICK_SECONDS * 0.9)
    for record in batch.results[:6]:
        assert np.array_equal(record.student, run_task(record.task).student)


def test_cancel_kills_its_own_worker_in_mid_task_and_no_other(pool, workers):
    mine = started(pool, [ENDLESS])
    [my_worker] = wait_until(workers)
    theirs = started(pool, [ENDLESS])
    [their_worker] = wait_until(lambda: workers() - {my_worker})
    pool.cancel(mine)
    wait_until(lambda: workers() == {their_worker})
    assert (mine.status, theirs.status) == (CANCELLED, RUNNING)


@pytest.mark.slow
@pytest.mark.parametrize("tasks_of_each", [[3], [1, 1]])
def test_long_runs_starve_nobody_and_lose_no_task(pool, workers, tasks_of_each):
    long_batches = [started(pool, [ENDLESS] * count) for count in tasks_of_each]
    wait_until(lambda: len(workers()) == 2)
    assert ended(started(pool, QUICK)) == FINISHED
    assert len(workers()) <= 2
    wait_until(lambda: sum(len(batch.waiting) for batch in long_batches) == sum(tasks_of_each) - 2)
    assert all(batch.status == RUNNING for batch in long_batches)


@pytest.mark.slow
def test_a_dead_worker_is_reported_and_replaced(pool, workers):
    batch = started(pool, [ENDLESS] * 3)
    wait_until(lambda: len(workers()) == 2)
    workers().pop().kill()
    assert ended(batch) == FAILED
    assert "a worker process died" in batch.failure
    wait_until(lambda: not workers())
    assert ended(started(pool, QUICK)) == FINISHED
    for idle in workers():
        idle.kill()
    wait_until(lambda: all(idle.status() == psutil.STATUS_ZOMBIE and idle.num_threads() == 1 for idle in workers()))
    assert ended(started(pool, QUICK)) == FINISHED


@pytest.mark.skipif(sys.platform == "win32", reason="reads a POSIX priority")
def test_a_worker_has_a_low_priority_in_all_its_threads(pool, workers):
    assert ended(started(pool, QUICK[:1])) == FINISHED
    [worker] = workers()
    threads = [thread.id for thread in worker.threads()] if sys.platform == "linux" else [worker.pid]
    assert {os.getpriority(os.PRIO_PROCESS, thread) for thread in threads} == {min(os.nice(0) + NICENESS, 19)}


def test_an_error_in_a_task_fails_its_batch_alone(pool, caplog):
    broken, sound = started(pool, [Task("unknown", 1, QUICK[0].instance)]), started(pool, QUICK)
    assert (ended(broken), ended(sound)) == (FAILED, FINISHED)
    assert "KeyError" in broken.failure
    assert "An experiment failed" in caplog.text


@pytest.mark.slow
def test_workers_neither_fork_a_host_nor_run_its_script_again(tmp_path):
    script = tmp_path / "host.py"
    script.write_text(
        "import os, threading\n"
        "from sparsity_lab.tabs.shared.pool import Batch, shared_pool\n"
        "vars(os).pop('fork', None)\n"
        "print('script', flush=True)\n"
        "news = threading.Event()\n"
        "shared_pool().start(batch := Batch([os.getpid], news.set))\n"
        "news.wait(60)\n"
        "print(batch.status, batch.results != [os.getpid()])\n"
    )
    ran = subprocess.run([sys.executable, script], capture_output=True, text=True, timeout=90)
    assert (ran.stdout, ran.stderr) == ("script\nfinished True\n", "")


def test_a_batch_can_leave_a_core_free(pool, monkeypatch):
    monkeypatch.setattr(os, "cpu_count", lambda: 2)
    batch = Batch([partial(run_task, task) for task in QUICK], lambda: None, leaves_a_core=True)
    pool.start(batch)
    most = 0
    while batch.status == RUNNING:
        with pool._lock:
            most = max(most, len(pool._held(batch)))
        time.sleep(0.01)
    assert (batch.status, len(batch.results), most) == (FINISHED, len(QUICK), 1)
