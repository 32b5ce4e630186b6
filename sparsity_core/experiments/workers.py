"""Worker processes that can be stopped in the middle of a task.

They are plain subprocesses. Those of `multiprocessing` would each fork the parent or run its main script again,
which may be all of Panel or a user's own app, and would hold up the parent's exit until their tasks were done.
"""

import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Executor, Future, ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from queue import SimpleQueue
from typing import Any, TypeVar

T = TypeVar("T")

_PROGRAM = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import serve; serve()"


def serve() -> None:
    """A worker's life: answer each call on standard input with its result, or with its error."""
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # Whatever a solver prints must stay out of the replies.
    calls: SimpleQueue[Callable[[], object]] = SimpleQueue()

    def listen() -> None:
        try:
            while True:
                call, at_once = pickle.load(sys.stdin.buffer)
                if at_once:
                    call()
                else:
                    calls.put(call)
        finally:  # The input ends when the parent does, however that came about.
            os._exit(0)

    threading.Thread(target=listen, daemon=True).start()
    while True:
        try:
            reply = calls.get()()
        except Exception as error:
            reply = error
        try:
            pickle.dump(reply, replies)
            replies.flush()
        except OSError:
            os._exit(0)


class Worker:
    """One process, started when it is needed. It is out of reach of Ctrl-C, and ends if its parent does.

    `niceness` lowers its priority below that of its parent, by up to 19.
    One thread at a time may call `run` and `close`. Any thread may call `tell` and `kill`.
    """

    def __init__(self, niceness: int = 0) -> None:
        self._niceness = niceness
        self._process: subprocess.Popen[bytes] | None = None
        self._lock = threading.RLock()  # A signal's handler may kill in the middle of `close`.
        self._writing = threading.Lock()
        self._killed = False

    def _started(self) -> subprocess.Popen[bytes]:
        """The priority is set from here, so that the worker's imports run at it too."""
        windows_flags = ["CREATE_NEW_PROCESS_GROUP", *(["BELOW_NORMAL_PRIORITY_CLASS"] if self._niceness else [])]
        process = subprocess.Popen(
            [sys.executable, "-c", _PROGRAM, *map(str, sys.path)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            process_group=0,
            creationflags=sum(getattr(subprocess, flag, 0) for flag in windows_flags),
        )
        if self._niceness and hasattr(os, "setpriority"):
            os.setpriority(os.PRIO_PROCESS, process.pid, os.getpriority(os.PRIO_PROCESS, 0) + self._niceness)
        return process

    def run(self, call: Callable[[], T]) -> T:
        """Raises BrokenExecutor if the process dies first. One that died while idle is replaced."""
        if self._process and self._process.poll() is not None:
            self.close()
        with self._lock:
            if self._killed:
                raise BrokenExecutor("the worker was stopped")
            process = self._process = self._process or self._started()
        assert process.stdout
        try:
            self._write(process, call, at_once=False)
            reply: T | Exception = pickle.load(process.stdout)
        except (OSError, EOFError, pickle.UnpicklingError):
            self.close()
            raise BrokenExecutor("a worker process died, perhaps for lack of memory") from None
        if isinstance(reply, Exception):
            raise reply
        return reply

    def tell(self, call: Callable[[], object]) -> None:
        """Have the process, if there is one, make a short call beside the task in hand. This does not wait."""
        if process := self._process:
            with suppress(OSError, ValueError):  # It has died, or been closed.
                self._write(process, call, at_once=True)

    def _write(self, process: subprocess.Popen[bytes], call: Callable[[], object], at_once: bool) -> None:
        assert process.stdin
        with self._writing:
            pickle.dump((call, at_once), process.stdin)
            process.stdin.flush()

    def kill(self) -> None:
        """End the task in hand at once, and refuse any other. This does not wait."""
        with self._lock:
            self._killed = True
            if self._process:
                self._process.kill()

    def close(self) -> None:
        """End the process, wait for it and release its pipes."""
        with self._lock:
            process, self._process = self._process, None
        if process:
            with suppress(OSError), process:  # Part of a task may be left in the broken pipe.
                process.kill()


class ProcessPool(Executor):
    """Up to `count` workers, which take calls in the order of their submission. Shutting down ends them at once."""

    def __init__(self, count: int) -> None:
        self._workers = [Worker() for _ in range(count)]
        self._threads = ThreadPoolExecutor(count)
        self._idle: SimpleQueue[Worker] = SimpleQueue()
        for worker in self._workers:
            self._idle.put(worker)

    def _run(self, call: Callable[[], T]) -> T:
        worker = self._idle.get()
        try:
            return worker.run(call)
        finally:
            self._idle.put(worker)

    def submit(self, function: Callable[..., T], /, *arguments: Any, **keywords: Any) -> Future[T]:
        return self._threads.submit(self._run, partial(function, *arguments, **keywords))

    def kill(self) -> None:
        """Make every unfinished future fail with BrokenExecutor. This does not wait."""
        for worker in self._workers:
            worker.kill()

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        self.kill()
        self._threads.shutdown()
        for worker in self._workers:
            worker.close()
