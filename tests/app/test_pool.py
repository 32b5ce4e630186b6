"""The pool and the batches in it, with real processes."""

import os
import signal
import subprocess
import sys
import time
from concurrent.futures import BrokenExecutor
from functools import partial
from operator import truediv

import numpy as np
import psutil
import pytest

from sparsity_lab import background
from sparsity_lab import pool as pools
from sparsity_lab.pool import Client, ProcessPool
from sparsity_lab.tabs.shared.batch import CANCELLED, FAILED, FINISHED, RUNNING, TICK_SECONDS, Batch
from tests.gated import Gate
from tests.waiting import is_alive, wait_until


@pytest.fixture
def gate(tmp_path):
    return Gate(tmp_path)


@pytest.fixture
def pool(monkeypatch):
    monkeypatch.setattr(pools, "TURN_SECONDS", 0.2)
    monkeypatch.setattr(pools, "LINGER_SECONDS", 0.05)
    with ProcessPool(3, niceness=2) as pool:
        monkeypatch.setattr(background, "shared_pool", lambda: pool)
        yield pool


def process_of(gate, entry):
    return psutil.Process(wait_until(lambda: gate.processes(entry))[-1])


def ended(batch):
    wait_until(lambda: batch.status != RUNNING)
    return batch.status


def test_cancelling_kills_one_process_in_mid_job_and_no_other(pool, gate):
    mine, theirs = (pool.submit(gate.wait, name) for name in ("mine", "theirs"))
    my_process, their_process = process_of(gate, "mine"), process_of(gate, "theirs")
    assert mine.running()
    assert mine.cancel()
    wait_until(lambda: not is_alive(my_process))
    gate.open()
    assert (theirs.result(60), gate.entries.count("theirs"), is_alive(their_process)) == ("theirs", 1, True)


def test_a_cancelled_job_that_soon_ends_saves_its_process(pool, gate, monkeypatch):
    monkeypatch.setattr(pools, "LINGER_SECONDS", 60)
    job = pool.submit(gate.wait, "job")
    process = process_of(gate, "job")
    job.cancel()
    gate.open()
    wait_until(lambda: not pool._clients)
    assert pool.submit(os.getpid).result(60) == process.pid


def test_a_client_returns_to_the_process_that_has_its_caches(pool, gate):
    blocker, page = Client(pool).submit(gate.wait, "blocker"), Client(pool)
    home = page.submit(os.getpid).result(60)
    gate.open()
    blocker.result(60)
    assert {page.submit(os.getpid).result(60) for _ in range(3)} == {home}


def test_shutting_down_fails_what_is_unfinished_and_leaves_no_process(pool, gate):
    jobs = [pool.submit(gate.wait, str(number)) for number in range(5)]
    processes = [process_of(gate, entry) for entry in "012"]
    pool.shutdown()
    assert all(isinstance(job.exception(0), BrokenExecutor) for job in jobs)
    assert not any(map(is_alive, processes))
    with pytest.raises(BrokenExecutor):
        pool.submit(int)


def test_a_process_that_dies_costs_one_job_or_if_it_was_idle_none(pool):
    with pytest.raises(BrokenExecutor, match="a worker process died"):
        pool.submit(os._exit, 1).result(60)
    idle = psutil.Process(pool.submit(os.getpid).result(60))
    idle.kill()
    wait_until(lambda: not idle.is_running())
    assert pool.submit(lambda: "a closure").result(60) == "a closure"


def test_a_process_that_is_not_kept_warm_ends_when_idle(monkeypatch, gate):
    monkeypatch.setattr(pools, "IDLE_SECONDS", 0.05)
    with ProcessPool(2) as pool:
        pool.keep_warm(1)
        for name in ("first", "second"):
            pool.submit(gate.wait, name)
        processes = [process_of(gate, name) for name in ("first", "second")]
        gate.open()
        wait_until(lambda: sum(map(is_alive, processes)) == 1)


@pytest.mark.skipif(sys.platform == "win32", reason="reads a POSIX priority, and sends a POSIX signal")
def test_a_process_for_runs_has_a_low_priority_in_all_its_threads_and_leaves_ctrl_c_to_its_parent(pool):
    client = Client(pool, bulk=True)
    worker = psutil.Process(client.submit(os.getpid).result(60))
    threads = [thread.id for thread in worker.threads()] if sys.platform == "linux" else [worker.pid]
    assert {os.getpriority(os.PRIO_PROCESS, thread) for thread in threads} == {min(os.nice(0) + 2, 19)}
    worker.send_signal(signal.SIGINT)
    assert client.submit(os.getpid).result(60) == worker.pid


@pytest.mark.slow
@pytest.mark.parametrize("ending", ["", "psutil.Process().kill()"])
def test_a_host_is_not_forked_or_run_again_and_its_end_is_that_of_a_busy_process(gate, ending):
    script = gate.folder / "host.py"
    script.write_text(
        "import os, pathlib, psutil\n"
        "from sparsity_lab.pool import ProcessPool\n"
        "from tests.gated import Gate\n"
        "from tests.waiting import wait_until\n"
        "vars(os).pop('fork', None)\n"
        "print('script', flush=True)\n"
        "gate, pool = Gate(pathlib.Path(__file__).parent), ProcessPool(1)\n"
        "pool.submit(print, 'noise', flush=True), pool.submit(gate.wait, 'busy')\n"
        f"wait_until(lambda: gate.entries)\n{ending}\n"
    )
    path = {"PYTHONPATH": os.pathsep.join(sys.path)}
    with subprocess.Popen(
        [sys.executable, script], stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, env=os.environ | path
    ) as host:
        host.wait(60)
        output, errors = host.communicate(timeout=60)  # The pipes close only when the worker has ended too.
    assert (output, gate.entries) == ("script\n", ["busy"])
    assert ending or errors == "noise\n"


def test_runs_leave_a_process_to_short_jobs_and_take_turns_without_losing_a_task(pool, gate):
    long = Batch([partial(gate.wait, name) for name in "abc"], lambda: None)
    wait_until(lambda: len(gate.entries) == 2)
    assert Client(pool).submit(abs, -1).result(60) == 1
    assert sorted(gate.entries) == ["a", "b"]
    assert ended(Batch([int] * 3, lambda: None)) == FINISHED
    gate.open()
    assert (ended(long), sorted(long.results)) == (FINISHED, ["a", "b", "c"])


def test_heavy_pages_that_fill_the_pool_give_way_to_a_light_one_and_still_end(pool, gate):
    heavy = [Client(pool).submit(gate.wait, name) for name in "abcd"]
    light = Client(pool)
    assert [light.submit(abs, -number).result(60) for number in range(3)] == [0, 1, 2]
    gate.open()
    assert [job.result(60) for job in heavy] == list("abcd")


def test_a_batch_tells_its_news_in_ticks_and_last_of_its_end(pool):
    calls = []
    batch = Batch([partial(time.sleep, 0.02)] * 60, lambda: calls.append((time.monotonic(), batch.status)))
    wait_until(lambda: calls and calls[-1][1] == FINISHED)
    assert len(batch.results) == 60
    assert min(np.diff([moment for moment, _ in calls])) >= TICK_SECONDS * 0.9


def test_a_batch_that_is_cancelled_or_fails_stops_its_other_tasks_and_no_other_batch(pool, gate, caplog):
    cancelled = Batch([partial(gate.wait, "cancelled")], lambda: None)
    process = process_of(gate, "cancelled")
    broken, sound = Batch([partial(truediv, 1, 0), partial(gate.wait, "broken")], int), Batch([int] * 3, int)
    cancelled.cancel()
    assert (cancelled.status, ended(broken), ended(sound)) == (CANCELLED, FAILED, FINISHED)
    assert "ZeroDivisionError" in broken.failure
    assert "An experiment failed" in caplog.text
    wait_until(lambda: not is_alive(process) and not pool._clients)
    dead = Batch([partial(os._exit, 1)], int)
    assert (ended(dead), dead.failure) == (FAILED, "a worker process died, perhaps for lack of memory")


def test_a_process_is_not_started_by_joblibs_copy_of_loky(pool):
    import joblib  # noqa: F401

    assert not pool.submit(lambda: "joblib" in sys.modules).result(60)
