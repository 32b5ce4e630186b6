"""On a shared server, the processes to which the background threads hand their work, so that it uses every core.

A process does one job at a time, so one visitor's heavy work holds up nobody else's interpreter.
"""

import io
import itertools
import pickle
import threading
from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

from threadpoolctl import threadpool_limits

from sparsity_core.experiments import Worker
from sparsity_lab.background import current_job, stopping_if, workers
from sparsity_lab.tabs.registry import TABS

T = TypeVar("T")

SPARE = 2
"""Processes besides one for each core, so that quick work finds one while slow work fills the cores."""
_NICENESS = 5
"""The event loop goes first, since every visitor waits for it."""

_idle: list[Worker] = []
_last_used: WeakKeyDictionary[Any, Worker] = WeakKeyDictionary()
"""By owner. That process's caches hold the curves of the owner's settings."""
_choosing = threading.Lock()
_numbers = itertools.count(1)
_given_up = 0
"""Within a process: the number of the last job that was withdrawn."""


@cache
def _declared() -> list[object]:
    """The tabs' plots and functions, which travel as their place in this list: pickle cannot name them all."""
    found: list[object] = []
    for tab in TABS.values():
        for view in tab.views.values():
            found += [view.snippet, *(texts.write for texts in view.texts)]
            found += [part for plot in view.plots for part in (plot, *plot.functions)]
    return found


@cache
def _places() -> dict[int, int]:
    return {id(declared): place for place, declared in enumerate(_declared())}


class _Pickler(pickle.Pickler):
    def persistent_id(self, value: object) -> int | None:
        return _places().get(id(value))


class _Unpickler(pickle.Unpickler):
    def persistent_load(self, place: int) -> object:
        return _declared()[place]


def _packed(work: Callable[[], object], number: int = 0) -> Callable[[], Any]:
    _Pickler(packed := io.BytesIO()).dump(work)
    return partial(_perform, packed.getvalue(), number)


def _perform(packed: bytes, number: int) -> object:
    with stopping_if(lambda: _given_up == number > 0):
        return _Unpickler(io.BytesIO(packed)).load()()


def _give_up(number: int) -> None:
    global _given_up
    _given_up = number


def _prepare(preparations: Sequence[Callable[[], object]]) -> None:
    for work in preparations:
        work()
    threadpool_limits(1)  # Last, since it reaches only the libraries that are loaded.


def start(cores: int, preparations: Sequence[Callable[[], object]]) -> None:
    """Each process is used once it has done the preparations. All end with this one."""

    def start_one() -> None:
        worker = Worker(_NICENESS)
        worker.run(_packed(partial(_prepare, preparations)))
        _idle.insert(0, worker)
        workers().widen(min(next(ready), cores))

    ready = itertools.count(1)
    for _ in range(cores + SPARE):
        threading.Thread(target=start_one, daemon=True).start()


def elsewhere(work: Callable[[], T]) -> T:
    """The result of a job's `work`, from a free process or, if there is none, from this thread."""
    job = current_job()
    with _choosing:
        if job and _idle:
            worker = _last_used[job.owner] = _last_used[job.owner] if _last_used.get(job.owner) in _idle else _idle[-1]
            _idle.remove(worker)
        else:
            job = None
    if not job:
        return work()
    number = next(_numbers)
    job.on_withdrawal = partial(worker.tell, partial(_give_up, number))
    try:
        result: T = worker.run(_packed(work, number))
        return result
    finally:
        job.on_withdrawal = None
        _idle.append(worker)
