"""The one mechanism for work that must stay off the server's event loop: threads that all visitors share.

Threads share the core's caches, and also one interpreter, so running jobs side by side makes none of them quicker.
A job therefore starts alone, and others join it only if it turns out to be slow. Where the threads hand their work
to other processes (server/processes.py), as many start together as there are cores.
"""

import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache
from operator import attrgetter
from typing import Any, NamedTuple

HEAD_START_SECONDS = 0.06
"""How long a job keeps others that are no more urgent from starting."""


class Priority(NamedTuple):
    patience: float
    """For how many seconds it lets the most urgent jobs go first. The least patient is the most urgent."""
    threads: int
    """How many may run at once, with one core."""
    pause: float = 0
    """How long it waits before it starts at all, in case a moving slider replaces it."""


QUICK = Priority(0, threads=3)
SLOW = Priority(1.5, threads=3)
PICTURE = Priority(2, threads=1)
EXTRA = Priority(4, threads=2, pause=0.3)


@dataclass(eq=False)
class Job:
    """`done` is called on the worker's thread, once `result` or `error` is set or the job has stopped early."""

    work: Callable[[], Any]
    priority: Priority
    owner: object
    done: Callable[["Job"], None]
    submitted: float = field(default_factory=time.monotonic)
    started: float = 0
    unwanted: bool = False
    on_withdrawal: Callable[[], None] | None = None
    result: Any = None
    error: Exception | None = None

    @property
    def due(self) -> float:
        return self.submitted + self.priority.patience


_thread = threading.local()


def checkpoint() -> None:
    """Long work calls this between its steps, to stop there if nobody wants its result any more."""
    if getattr(_thread, "is_unwanted", bool)():
        raise CancelledError


@contextmanager
def stopping_if(is_unwanted: Callable[[], bool]) -> Iterator[None]:
    _thread.is_unwanted = is_unwanted
    try:
        yield
    finally:
        del _thread.is_unwanted


def current_job() -> Job | None:
    return getattr(_thread, "job", None)


class Workers:
    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._waiting: dict[Priority, list[Job]] = {priority: [] for priority in (QUICK, SLOW, PICTURE, EXTRA)}
        self._running: list[Job] = []
        self._cores = 1
        self._add_threads(sum(priority.threads for priority in self._waiting))

    def _add_threads(self, count: int) -> None:
        """Daemons, so that no job can keep the server from stopping."""
        for _ in range(count):
            threading.Thread(target=self._serve, name="background", daemon=True).start()

    def widen(self, cores: int) -> None:
        """Each core lets one more job of each priority run."""
        with self._changed:
            self._add_threads(len(self._waiting) * (cores - self._cores))
            self._cores = max(cores, self._cores)

    def submit(self, job: Job) -> Job:
        with self._changed:
            queue = self._waiting[job.priority]
            # A job behind one of the same owner is taken by the thread that ends that one. Waking another costs CPU.
            if not queue or queue[-1].owner is not job.owner:
                self._changed.notify()
            queue.append(job)
        return job

    def withdraw(self, job: Job) -> bool:
        """Whether the job had not started, and now never will. If it has, it stops at its next checkpoint."""
        with self._changed:
            job.unwanted = True
            if waiting := job in self._waiting[job.priority]:
                self._waiting[job.priority].remove(job)
        if on_withdrawal := job.on_withdrawal:
            on_withdrawal()
        return waiting

    def _next_in_line(self, priority: Priority) -> tuple[Job, float] | None:
        """With the time from which it may start. An owner's jobs take turns, the more urgent first."""
        ahead = [other for other in self._running if other.priority <= priority]
        busy = {id(other.owner) for other in ahead}
        job = next((job for job in self._waiting[priority] if id(job.owner) not in busy), None)
        if not job or sum(other.priority == priority for other in ahead) >= priority.threads + self._cores - 1:
            return None
        head_starts = sorted((other.started + HEAD_START_SECONDS for other in ahead), reverse=True)
        return job, max([job.submitted + priority.pause, *head_starts[self._cores - 1 :]])

    def _start_next(self) -> Job | float | None:
        """The job that has now started, or else the seconds until one may, if that is known."""
        now, starts = time.monotonic(), dict(filter(None, map(self._next_in_line, self._waiting)))
        job = min((job for job, start in starts.items() if start <= now), key=attrgetter("due"), default=None)
        if not job:
            return min(starts.values()) - now if starts else None
        job.started = now
        self._waiting[job.priority].remove(job)
        self._running.append(job)
        if any(map(self._next_in_line, self._waiting)):  # Another thread must start it, or watch the clock for it.
            self._changed.notify()
        return job

    def _take(self) -> Job:
        """While it waits it holds no job, which would keep a closed page in memory."""
        with self._changed:
            while not isinstance(found := self._start_next(), Job):
                self._changed.wait(found)
            return found

    def _serve(self) -> None:
        while True:
            self._run(self._take())

    def _run(self, job: Job) -> None:
        _thread.job = job
        try:
            with stopping_if(lambda: job.unwanted):
                job.result = job.work()
        except Exception as error:
            job.error = error
        _thread.job = None
        with self._changed:
            self._running.remove(job)
        job.done(job)


@cache
def workers() -> Workers:
    return Workers()
