"""The pool of processes for all slow work, in the app and the commands alike. Cancelling a job kills its process.

Killing one process of a loky executor breaks them all, so each worker has an executor to itself. Unlike those of
`multiprocessing`, loky's processes neither fork their parent nor run its script again, and they can be sent closures.
"""

import math
import os
import signal
import sys
import threading
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, CancelledError, Executor, Future, wait
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from multiprocessing import resource_tracker
from typing import Any, TypeVar

import loky
import psutil
from loky.backend.context import LokyContext

T = TypeVar("T")

POLL_SECONDS = 0.1
LINGER_SECONDS = 0.5
"""How long a cancelled job may run on. If it ends by then, its process and that one's caches are saved."""
TURN_SECONDS = 3.0
"""How long a job may keep a client that has no worker waiting."""
IDLE_SECONDS = 60.0
"""After this long without a job, a worker that is not kept warm gives its memory back."""
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


def _enter(parent: int, niceness: int) -> None:
    """A process's first act. It leaves Ctrl-C to its parent, and ends when that does, even by SIGKILL."""

    def outlive_nobody() -> None:
        # Not by reading a pipe: on Windows a thread that is blocked on stdin can hang the loading of SciPy.
        with suppress(psutil.NoSuchProcess):
            watched = psutil.Process(parent)
            while watched.is_running() and watched.status() != psutil.STATUS_ZOMBIE:
                time.sleep(LINGER_SECONDS)
        os._exit(0)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    os.dup2(2, 1)  # Whatever a solver prints must stay out of a command's table.
    if sys.platform != "win32":
        os.nice(niceness)
    elif niceness:
        psutil.Process().nice(psutil.BELOW_NORMAL_PRIORITY_CLASS)
    threading.Thread(target=outlive_nobody, daemon=True).start()


class Job(Future[T]):
    """Unlike other futures, it can be cancelled while it runs."""

    def __init__(self, call: Callable[[], T], client: "Client") -> None:
        super().__init__()
        self.call, self.client, self.is_long = call, client, client.bulk
        self.submitted, self.started = time.monotonic(), math.inf
        self.expires = math.inf
        """The `time.monotonic()` at which it is cancelled, if it still runs."""

    def running(self) -> bool:
        return self.started < math.inf and not self.done()


@dataclass(eq=False)
class _Worker:
    number: int
    executor: Any = None
    pid: int = 0
    is_ready: bool = False
    job: Job[Any] | None = None

    def result(self, future: Future[T], must_stop: Callable[[], bool]) -> T:
        while not wait([future], POLL_SECONDS).done:
            if must_stop():
                self.stop()
                raise CancelledError
        if isinstance(error := future.exception(), BrokenExecutor):
            self.stop()
            raise BrokenExecutor("a worker process died, perhaps for lack of memory") from error
        return future.result()

    def stop(self) -> None:
        executor, self.executor, self.is_ready = self.executor, None, False
        if executor:
            executor.shutdown(kill_workers=True)


@dataclass(eq=False)
class Client:
    """One place in the pool's line, such as a page's. Its jobs start in order. `bulk` is for a run of many."""

    pool: "ProcessPool"
    bulk: bool = False
    patience: float = 0.5
    """For how many seconds a job waits for a busy process before another is started for it, which takes longer."""
    waiting: deque[Job[Any]] = field(default_factory=deque)
    seconds: float = 0
    """The workers' time that it has had since it last had nothing to do."""
    home: _Worker | None = None
    """The worker that it used last, whose caches hold the curves of its settings."""

    def submit(self, function: Callable[..., T], /, *arguments: Any, **keywords: Any) -> Job[T]:
        return self.pool.add(Job(partial(function, *arguments, **keywords), self))


class ProcessPool(Executor):
    """Up to `size` processes, each started when it is needed. Shutting down ends them at once.

    A free worker goes to the client that holds the fewest, and then to the one that has had least time. Worker 0 is
    kept for short jobs: it takes no bulk, and no job that has once outlasted its turn.
    `niceness` lowers the priority of the others. Each process calls `prepare` before it takes a job.
    """

    def __init__(self, size: int, niceness: int = 0, prepare: Callable[[], object] = int) -> None:
        self._niceness, self._prepare = niceness, prepare
        self._changed = threading.Condition()
        self._clients: dict[Client, None] = {}
        self._own = Client(self)
        self._workers = [_Worker(number) for number in range(size)]
        self._warm, self._is_open = 0, True
        self._threads = [threading.Thread(target=self._serve, args=[each], daemon=True) for each in self._workers]
        for thread in self._threads:
            thread.start()

    def submit(self, function: Callable[..., T], /, *arguments: Any, **keywords: Any) -> Job[T]:
        return self._own.submit(function, *arguments, **keywords)

    def add(self, job: Job[T]) -> Job[T]:
        with self._changed:
            if not self._is_open:
                raise BrokenExecutor("the pool was stopped")
            job.client.waiting.append(job)
            self._clients[job.client] = None
            self._assign()
        return job

    def add_if_idle(self, job: Job[T]) -> Job[T] | None:
        """Only if it can start this instant."""
        with self._changed:
            is_free = not job.client.waiting and any(each.is_ready and not each.job for each in self._workers)
            return self.add(job) if is_free else None

    def keep_warm(self, count: int) -> None:
        """Start this many processes now, and each again at once if it is killed."""
        with self._changed:
            self._warm = max(count, self._warm)
            self._changed.notify_all()

    def kill(self) -> None:
        """Make every unfinished job fail with BrokenExecutor. This does not wait, so a signal's handler may call it."""
        with self._changed:
            self._is_open = False
            self._changed.notify_all()

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        self.kill()
        for thread in self._threads:
            thread.join()
        # Loky does not wait for these. If Python exits while one frees its semaphores, a leak is reported.
        for thread in threading.enumerate():
            if thread.name == "QueueFeederThread" and thread.is_alive():
                thread.join(POLL_SECONDS)

    def _held(self, client: Client) -> int:
        return sum(bool(worker.job and worker.job.client is client) for worker in self._workers)

    def _line(self) -> list[Client]:
        """The clients that have a job waiting, in the order of their claims."""
        for client in list(self._clients):
            while client.waiting and client.waiting[0].cancelled():
                client.waiting.popleft().set_running_or_notify_cancel()
            if not client.waiting and not self._held(client):
                client.seconds = 0
                del self._clients[client]
        hungry = (client for client in self._clients if client.waiting)
        return sorted(hungry, key=lambda client: (self._held(client), client.seconds))

    def _assign(self) -> None:
        for client in self._line() if self._is_open else []:
            job = client.waiting[0]
            workers = self._workers[job.is_long :]
            if time.monotonic() < job.submitted + client.patience:
                workers = [worker for worker in workers if worker.is_ready] or workers
            if free := [worker for worker in workers if not worker.job]:
                worker = max(free, key=lambda each: (each.is_ready, each is client.home))
                worker.job, client.home, job.started = client.waiting.popleft(), worker, time.monotonic()
                self._changed.notify_all()
                return self._assign()
        return None

    def _has_had_its_turn(self, worker: _Worker, job: Job[Any]) -> bool:
        """If so, the job is back in the line, to start again later, and the worker has another."""
        with self._changed:
            self._assign()
            rivals = (each for each in self._line() if each.waiting[0].is_long == (worker.number > 0))
            starved = next((each for each in rivals if not self._held(each)), None)
            # A turn grows with the time that the other has had, so that every job ends at last.
            if not starved or time.monotonic() - job.started < TURN_SECONDS + 2 * starved.seconds:
                return False
            job.is_long = True
            job.client.waiting.appendleft(job)
            self._release(worker, job)
            return True

    def _release(self, worker: _Worker, job: Job[Any]) -> None:
        with self._changed:
            job.client.seconds += time.monotonic() - job.started
            worker.job, job.started = None, math.inf
            self._assign()

    def _start(self, worker: _Worker) -> None:
        worker.stop()
        arguments = os.getpid(), self._niceness if worker.number else 0
        # The context that is registered as "loky" becomes joblib's copy once scikit-learn is imported.
        start = {"context": LokyContext(), "initializer": _enter, "initargs": arguments, "env": _ONE_THREAD}
        worker.executor = loky.ProcessPoolExecutor(1, **start)
        if sys.platform != "win32":
            # The process inherits this mask, which guards it until `_enter`. Starting the tracker would lift it.
            resource_tracker.ensure_running()
            signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
        prepared = worker.executor.submit(self._prepare)
        # As Python exits, loky waits for running jobs. Only a hook that is registered after its own runs before it.
        threading._register_atexit(self.shutdown)  # type: ignore[attr-defined]
        worker.result(prepared, lambda: not self._is_open)
        worker.pid, worker.is_ready = worker.result(worker.executor.submit(os.getpid), lambda: not self._is_open), True

    def _send(self, worker: _Worker, job: Job[T]) -> Any:
        if not self._is_open:
            raise CancelledError
        # It may have died while it was idle, which loky reports only a moment after the process has gone.
        if worker.is_ready and psutil.pid_exists(worker.pid):
            with suppress(BrokenExecutor):
                return worker.executor.submit(job.call)
        self._start(worker)
        job.started = time.monotonic()
        return worker.executor.submit(int if job.cancelled() else job.call)

    def _run(self, worker: _Worker, job: Job[Any]) -> None:
        def must_stop() -> bool:
            now = time.monotonic()
            if now > job.expires or job.cancelled():
                job.expires = min(job.expires, now)
                job.cancel()
                return now > job.expires + LINGER_SECONDS or not self._is_open
            return not self._is_open or self._has_had_its_turn(worker, job)

        try:
            settle = partial(job.set_result, worker.result(self._send(worker, job), must_stop))
        except BaseException as error:
            stopped = isinstance(error, CancelledError)
            settle = partial(job.set_exception, BrokenExecutor("the pool was stopped") if stopped else error)
        if worker.job is job:
            self._release(worker, job)
            if job.set_running_or_notify_cancel():
                settle()

    def _serve(self, worker: _Worker) -> None:
        def must_warm() -> bool:
            return self._is_open and worker.number < self._warm and not worker.is_ready

        while self._is_open or worker.job:
            with self._changed:
                self._changed.wait_for(lambda: worker.job or must_warm() or not self._is_open, IDLE_SECONDS)
            if worker.job:
                self._run(worker, worker.job)
            elif must_warm():
                try:
                    self._start(worker)
                except Exception:  # The next job tries again, and reports the cause.
                    self._warm = 0
            elif worker.number >= self._warm:
                worker.stop()
        worker.stop()
        with self._changed:
            left = [client.waiting.popleft() for client in self._line() for _ in range(len(client.waiting))]
        for job in filter(Job.set_running_or_notify_cancel, left):
            job.set_exception(BrokenExecutor("the pool was stopped"))
