"""A pool of worker processes that can be stopped in the middle of a task."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from contextlib import contextmanager

from .records import Record, run_task
from .tasks import Task


@contextmanager
def _interrupts_blocked() -> Iterator[None]:
    """A process started here inherits the block, so Ctrl-C cannot break into its imports."""
    if not hasattr(signal, "pthread_sigmask"):  # Windows
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _prepare_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the whole group; the parent handles it.
    threading.Thread(target=_end_with_parent, daemon=True).start()


class Workers:
    """Up to `count` spawned processes. They ignore Ctrl-C, and end if their parent dies."""

    def __init__(self, count: int) -> None:
        self._pool = ProcessPoolExecutor(count, multiprocessing.get_context("spawn"), _prepare_worker)

    def submit(self, task: Task) -> Future[Record]:
        with _interrupts_blocked():
            return self._pool.submit(run_task, task)

    def stop(self) -> None:
        """End the workers at once and wait for them. Unfinished futures fail with BrokenProcessPool."""
        # The executor has no public way to do this before Python 3.14.
        for process in list((self._pool._processes or {}).values()):
            process.kill()
        if results := self._pool._result_queue:
            # Otherwise the executor waits for ever for the rest of a record that was half sent.
            results._writer.close()  # type: ignore[attr-defined]
        self._pool.shutdown()
