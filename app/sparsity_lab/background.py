"""Where the app's work runs, since none may run on the event loop: on threads if it is quick, or else in the pool.

A thread cannot be stopped, and shares its interpreter with every visitor. So only work that is quick at the
settings in hand may go to one.
"""

import importlib
import os
import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache, partial
from typing import Any, TypeVar

import psutil

from .pool import Client, Job, ProcessPool

T = TypeVar("T")

NICENESS = 5
"""Sliders come first: a worker gets a quarter of a core that they want too. With less, a busy machine starves it."""
MEMORY_FOR_A_WORKER = 4 * 2**30
"""Twice what the check of a plan may take."""
HEAD_START_SECONDS = 0.06
"""How long a thread's job runs alone. Threads share one core, so side by side none would be quicker."""
CORES = min(os.cpu_count() or 1, 4)

_threads = ThreadPoolExecutor(max(CORES, 2), thread_name_prefix="quick")
_interpreter = threading.Lock()
_unfinished: set[Future[Any]] = set()
"""The threads' jobs."""
_is_crowded = False


@cache
def shared_pool() -> ProcessPool:
    """Besides the worker for short jobs, it has one for each other core: from two, so that runs overlap, to four."""
    room = min((os.cpu_count() or 1) - 1, psutil.virtual_memory().total // MEMORY_FOR_A_WORKER)
    prepare = partial(importlib.import_module, "sparsity_lab.tabs.recording")
    return ProcessPool(1 + min(max(room, 2), 4), NICENESS, prepare)


def expect_a_crowd() -> None:
    """From now on each core has a process ready, which also takes quick work whenever that comes from several pages."""
    global _is_crowded
    _is_crowded = True
    shared_pool().keep_warm(CORES)


def has_a_queue() -> bool:
    return len(_unfinished) > CORES


def _quickly(call: Callable[[], T], client: Client, has_company: bool) -> T:
    if _is_crowded and has_company and (job := client.pool.add_if_idle(Job(call, client))):
        return job.result()
    is_alone = _interpreter.acquire(timeout=HEAD_START_SECONDS)
    try:
        return call()
    finally:
        if is_alone:
            _interpreter.release()


def submit(call: Callable[[], T], client: Client, slow: bool) -> Future[T]:
    """Either way it may run in a process, so the call and its result must pickle."""
    if slow:
        return client.submit(call)
    _unfinished.add(job := _threads.submit(_quickly, call, client, bool(_unfinished)))
    job.add_done_callback(_unfinished.discard)
    return job
