"""Worker processes that can be stopped in the middle of a task.

They are plain subprocesses. Those of `multiprocessing` would each import the parent's main script, which
under `panel serve` is all of Panel, and would hold up the parent's exit until their tasks were done.
"""

import os
import pickle
import subprocess
import sys
import threading
from concurrent.futures import BrokenExecutor, Future, ThreadPoolExecutor
from contextlib import suppress
from queue import SimpleQueue

from .records import Record, run_task
from .tasks import Task

_PROGRAM = f"import sys; sys.path[:] = sys.argv[2:]; from {__name__} import serve; serve(int(sys.argv[1]))"


def serve(niceness: int) -> None:
    """A worker's life: answer each task on standard input with its record, or with its error."""
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # Whatever a solver prints must stay out of the replies.
    if hasattr(os, "nice"):
        os.nice(niceness)
    tasks: SimpleQueue[Task] = SimpleQueue()

    def listen() -> None:
        try:
            while True:
                tasks.put(pickle.load(sys.stdin.buffer))
        finally:  # The input ends when the parent does, however that came about.
            os._exit(0)

    threading.Thread(target=listen, daemon=True).start()
    while True:
        reply: Record | Exception
        try:
            reply = run_task(tasks.get())
        except Exception as error:
            reply = error
        try:
            pickle.dump(reply, replies)
            replies.flush()
        except OSError:
            os._exit(0)


class Worker:
    """One process, started when it is needed. It is out of reach of Ctrl-C, and ends if its parent does.

    One thread at a time may call `run` and `close`. Any thread may call `kill`.
    """

    def __init__(self, niceness: int = 0) -> None:
        self._command = [sys.executable, "-c", _PROGRAM, str(niceness), *map(str, sys.path)]
        self._process: subprocess.Popen[bytes] | None = None
        self._lock = threading.Lock()
        self._killed = False

    def run(self, task: Task) -> Record:
        """Raises BrokenExecutor if the process dies first. One that died while idle is replaced."""
        if self._process and self._process.poll() is not None:
            self.close()
        with self._lock:
            if self._killed:
                raise BrokenExecutor("the worker was stopped")
            process = self._process = self._process or subprocess.Popen(
                self._command,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                process_group=0,
                creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
            )
        assert process.stdin
        assert process.stdout
        try:
            pickle.dump(task, process.stdin)
            process.stdin.flush()
            reply: Record | Exception = pickle.load(process.stdout)
        except (OSError, EOFError, pickle.UnpicklingError):
            self.close()
            raise BrokenExecutor("a worker process died, perhaps for lack of memory") from None
        if isinstance(reply, Exception):
            raise reply
        return reply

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


class Workers:
    """Up to `count` workers, which take tasks in the order of their submission."""

    def __init__(self, count: int) -> None:
        self._workers = [Worker() for _ in range(count)]
        self._threads = ThreadPoolExecutor(count)
        self._idle: SimpleQueue[Worker] = SimpleQueue()
        for worker in self._workers:
            self._idle.put(worker)

    def _run(self, task: Task) -> Record:
        worker = self._idle.get()
        try:
            return worker.run(task)
        finally:
            self._idle.put(worker)

    def submit(self, task: Task) -> Future[Record]:
        return self._threads.submit(self._run, task)

    def stop(self) -> None:
        """End the workers at once and wait for them. Unfinished futures fail with BrokenExecutor."""
        for worker in self._workers:
            worker.kill()
        self._threads.shutdown()
        for worker in self._workers:
            worker.close()
