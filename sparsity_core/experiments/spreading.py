"""The one loop that hands calls to an executor and collects their results."""

import uuid
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import Executor, Future
from contextlib import suppress
from itertools import islice
from queue import Empty, SimpleQueue
from typing import TypeVar

from sparsity_core.model.arguments import shown

T = TypeVar("T")

MOST_WAITING = 10_000


def checked_executor(executor: object) -> Executor | None:
    if executor is None or isinstance(executor, Executor):
        return executor
    raise TypeError(
        "executor must be None or a concurrent.futures.Executor (for Dask, client.get_executor()), "
        f"got {shown(executor)}"
    )


def _afresh(call: Callable[[], T], ticket: str) -> T:
    """Dask answers arguments that it has seen with its old result, or its old error. No two tickets are the same."""
    return call()


def _next(queue: SimpleQueue[T]) -> T:
    """On Windows, a wait with no timeout ignores Ctrl-C."""
    while True:
        with suppress(Empty):
            return queue.get(timeout=0.2)


def as_finished(
    calls: Sequence[Callable[[], T]], executor: Executor | None, most_waiting: int = MOST_WAITING
) -> Generator[tuple[int, T], None, None]:
    """Each call's place and result, as it finishes. Closing this cancels the calls that have not started."""
    if executor is None:
        yield from enumerate(call() for call in calls)
        return
    unsent = enumerate(calls)
    places: dict[Future[T], int] = {}
    finished: SimpleQueue[Future[T]] = SimpleQueue()
    try:
        for _ in calls:
            for place, call in islice(unsent, most_waiting - len(places)):
                future = executor.submit(_afresh, call, uuid.uuid4().hex)
                places[future] = place
                future.add_done_callback(finished.put)
            future = _next(finished)
            yield places.pop(future), future.result()
    finally:
        for future in places:
            future.cancel()
