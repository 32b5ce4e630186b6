"""The worker processes that all visitors share."""

import logging
import math
import os
import threading
import time
from collections import Counter, deque
from collections.abc import Callable, Iterable
from concurrent.futures import BrokenExecutor
from dataclasses import dataclass, field
from functools import cache, partial
from operator import attrgetter
from typing import Any, Generic, TypeVar

import psutil

from sparsity_core.experiments import Worker

T = TypeVar("T")

log = logging.getLogger(__name__)

RUNNING, FINISHED, CANCELLED, FAILED = "running", "finished", "cancelled", "failed"

NICENESS = 5
"""Sliders come first: a worker gets a quarter of a core that they want too. With less, a busy machine starves it."""
MEMORY_FOR_A_WORKER = 4 * 2**30
"""Twice what the check of a plan may take."""
TICK_SECONDS = 0.25
"""How often a page hears of new results."""
SPARE_WORKER_SECONDS, ONLY_WORKER_SECONDS = 0.5, 3.0
"""How long a task may keep another batch waiting, if its own batch has several workers, or just the one."""


class Batch(Generic[T]):
    """One visitor's tasks, as calls that can be pickled. The pool alone writes to it.

    It calls `changed` from its own thread. Read `status` before `results`: a batch that has ended has them all.
    """

    def __init__(
        self, tasks: Iterable[Callable[[], T]], changed: Callable[[], None], leaves_a_core: bool = False
    ) -> None:
        self.waiting, self.changed = deque(tasks), changed
        self.most_workers = max((os.cpu_count() or 1) - 1, 1) if leaves_a_core else math.inf
        self.total = len(self.waiting)
        self.results: list[T] = []
        self.status, self.failure = RUNNING, ""
        self.seconds = 0.0
        """The workers' time that it has had."""
        self.has_news = False


@dataclass(eq=False)
class _Seat:
    worker: Worker = field(default_factory=partial(Worker, NICENESS))
    batch: Batch[Any] | None = None
    since: float = 0


class Pool:
    """A free worker goes to the batch that holds the fewest, and then to the one that has had least time."""

    def __init__(self, size: int) -> None:
        self._lock = threading.Condition()
        self._batches: list[Batch[Any]] = []
        self._seats = [_Seat() for _ in range(size)]
        self._open = True
        loops: list[Callable[[], None]] = [self._supervise, *(partial(self._work, seat) for seat in self._seats)]
        self._threads = [threading.Thread(target=loop, name="experiments", daemon=True) for loop in loops]
        for thread in self._threads:
            thread.start()

    def start(self, batch: Batch[Any]) -> None:
        with self._lock:
            self._batches.append(batch)
            self._lock.notify_all()

    def cancel(self, batch: Batch[Any]) -> None:
        """Kill the workers that are busy with this batch, and no others."""
        with self._lock:
            self._end(batch, CANCELLED)

    def close(self) -> None:
        with self._lock:
            for batch in self._batches:
                self._end(batch, CANCELLED)
            self._open = False
            self._lock.notify_all()
        for thread in self._threads:
            thread.join()

    def _held(self, batch: Batch[Any]) -> list[_Seat]:
        return [seat for seat in self._seats if seat.batch is batch]

    def _neediest(self) -> Batch[Any] | None:
        running = (batch for batch in self._batches if batch.waiting and batch.status == RUNNING)
        hungry = (batch for batch in running if len(self._held(batch)) < batch.most_workers)
        return min(hungry, key=lambda batch: (len(self._held(batch)), batch.seconds), default=None)

    def _evict(self, seat: _Seat) -> None:
        seat.batch = None
        seat.worker.kill()

    def _end(self, batch: Batch[Any], status: str, failure: str = "") -> None:
        if batch.status == RUNNING:
            batch.failure, batch.status, batch.has_news = failure, status, True
            for seat in self._held(batch):
                self._evict(seat)

    def _work(self, seat: _Seat) -> None:
        while self._open:
            self._take_turn(seat)
        seat.worker.close()

    def _take_turn(self, seat: _Seat) -> None:
        with self._lock:
            self._lock.wait_for(lambda: self._neediest() or not self._open)
            if (batch := self._neediest()) is None:
                return
            task = batch.waiting.popleft()
            seat.batch, seat.since = batch, time.monotonic()
        result, failure = None, ""
        try:
            result = seat.worker.run(task)
        except BrokenExecutor as error:
            failure = str(error)
        except Exception as error:
            log.exception("An experiment failed")
            failure = f"the server met an error ({type(error).__name__})"
        with self._lock:
            evicted, seat.batch = seat.batch is None, None
            batch.seconds += time.monotonic() - seat.since
            if evicted:  # A result depends on its task alone, so starting again loses only time.
                batch.waiting.appendleft(task)
                self._lock.notify_all()
            elif failure:
                self._end(batch, FAILED, failure)
            else:
                batch.results.append(result)
                batch.has_news = True
                if not batch.waiting and not self._held(batch):
                    self._end(batch, FINISHED)
        if evicted:
            seat.worker.close()
            seat.worker = Worker(NICENESS)

    def _make_room(self) -> None:
        """If a batch has no worker, interrupt a long task of another for it."""
        starved = self._neediest()
        holders = Counter(seat.batch for seat in self._seats)
        if starved is None or holders[starved] or holders[None]:
            return
        greediest, count = holders.most_common(1)[0]
        if count > 1:
            victim = max((seat for seat in self._seats if seat.batch is greediest), key=attrgetter("since"))
            patience = SPARE_WORKER_SECONDS
        else:
            # Patience grows with the time that the starved batch has had, so that every task ends at last.
            victim = min(self._seats, key=attrgetter("since"))
            patience = ONLY_WORKER_SECONDS + 2 * starved.seconds
        if time.monotonic() - victim.since > patience:
            self._evict(victim)

    def _supervise(self) -> None:
        while self._open:
            with self._lock:
                self._lock.wait_for(lambda: self._batches or not self._open)
            time.sleep(TICK_SECONDS)
            self._tick()

    def _tick(self) -> None:
        with self._lock:
            self._make_room()
            batches, self._batches = self._batches, [batch for batch in self._batches if batch.status == RUNNING]
        for batch in batches:
            try:
                if batch.has_news:
                    batch.has_news = False
                    batch.changed()
            except Exception:
                log.exception("A page could not be told of its experiment")
                self.cancel(batch)


@cache
def shared_pool() -> Pool:
    """Made when first needed. It leaves a core to the server, but has two workers so that runs overlap."""
    room = min((os.cpu_count() or 1) - 1, psutil.virtual_memory().total // MEMORY_FOR_A_WORKER)
    return Pool(min(max(room, 2), 4))
