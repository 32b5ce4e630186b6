"""One visitor's run of simulations, in the pool that all share."""

import logging
import threading
from collections.abc import Callable, Iterable
from concurrent.futures import BrokenExecutor, Future
from contextlib import nullcontext
from typing import Generic, TypeVar

from markupsafe import Markup

from sparsity_lab import background
from sparsity_lab.pool import Client

T = TypeVar("T")

log = logging.getLogger(__name__)

RUNNING, FINISHED, CANCELLED, FAILED = "running", "finished", "cancelled", "failed"
TICK_SECONDS = 0.25
"""How often a page hears of new results."""


def progress_bar(done: int, total: int, label: str) -> Markup:
    return Markup('<progress aria-label="{}" value="{}" max="{}"></progress>').format(label, done, total)


class Batch(Generic[T]):
    """It starts when made, and calls `changed` from another thread.

    Read `status` before `results`: a batch that has ended has them all. A task's ValueError becomes its `failure`.
    """

    def __init__(self, tasks: Iterable[Callable[[], T]], changed: Callable[[], None]) -> None:
        self.results: list[T] = []
        self.status, self.failure = RUNNING, ""
        self._changed, self._has_news, self._lock = changed, False, threading.RLock()
        self._jobs = list(map(Client(background.shared_pool(), bulk=True).submit, tasks))
        self.total = len(self._jobs)
        for job in self._jobs:
            job.add_done_callback(self._collect)

    def __getstate__(self) -> dict[str, object]:
        """A copy has the results, and no jobs."""
        return vars(self) | {"_jobs": [], "_changed": int, "_lock": nullcontext()}

    def cancel(self) -> None:
        self._end(CANCELLED)

    def _end(self, status: str, failure: str = "") -> None:
        with self._lock:
            if self.status == RUNNING:
                self.failure, self.status = failure, status
                for job in self._jobs:
                    job.cancel()
                self._note_news()

    def _collect(self, job: Future[T]) -> None:
        with self._lock:
            if self.status != RUNNING:
                return
            if isinstance(error := job.exception(), BrokenExecutor | ValueError):
                self._end(FAILED, str(error))
            elif error:
                log.error("An experiment failed", exc_info=error)
                self._end(FAILED, f"the server met an error ({type(error).__name__})")
            else:
                self.results.append(job.result())
                self.status = FINISHED if len(self.results) == self.total else RUNNING
                self._note_news()

    def _note_news(self) -> None:
        if not self._has_news:
            self._has_news = True
            threading.Timer(TICK_SECONDS, self._tell).start()

    def _tell(self) -> None:
        self._has_news = False
        self._changed()
