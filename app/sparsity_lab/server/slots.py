"""One page's places for results that are computed in the background. The newest request wins."""

import logging
import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable, Mapping, Sequence
from concurrent.futures import CancelledError
from functools import partial
from typing import Any

from sparsity_lab.background import Job, Priority, workers
from sparsity_lab.settings.functions import arguments

from .processes import elsewhere

log = logging.getLogger(__name__)

_MOST_SHARED = 400
_shared: OrderedDict[Hashable, Any] = OrderedDict()
"""Recent results, for any page to take without waiting."""
_sharing = threading.Lock()
"""A notebook, or a program with several servers, has pages on more than one event loop."""

OnLoop = Callable[[Callable[[], None]], None]


def _outcomes(calls: Sequence[Callable[[], object]]) -> list[object]:
    """The result of each call, or the exception that it raised."""
    outcomes = []
    for call in calls:
        try:
            outcomes.append(call())
        except CancelledError:
            raise
        except Exception as error:
            log.exception("%s could not be computed", call)
            outcomes.append(error)
    return outcomes


class Slot:
    """Holds the last result of `function`, or the exception that it raised, until the next one is ready."""

    def __init__(
        self, function: Callable[..., Any], lane: "Lane", prepare: Callable[[], object] = lambda: None
    ) -> None:
        self.function, self.lane, self.prepare = function, lane, prepare
        self.result: Any = None
        self.wanted: dict[str, Any] | None = None
        self._result_for: dict[str, Any] | None = None
        lane.slots.append(self)

    @property
    def is_current(self) -> bool:
        return self.wanted is not None and self._result_for == self.wanted

    def want(self, values: Mapping[str, Any] | None) -> bool:
        """Ask for the result at these settings, or with None for none. Says whether that is a change."""
        former, self.wanted = self.wanted, None if values is None else arguments(self.function, values)
        return self.wanted != former

    def compute_now(self, values: Mapping[str, Any]) -> None:
        """On the caller's thread, for when no server runs yet."""
        wanted = arguments(self.function, values)
        self.prepare()
        self.keep(wanted, self.function(**wanted))

    def _key(self, wanted: Mapping[str, Any]) -> Hashable | None:
        """None if it depends on something that belongs to one page, such as a run of experiments."""
        key = self.function, *wanted.values()
        try:
            hash(key)
        except TypeError:
            return None
        return key

    def keep(self, wanted: dict[str, Any], result: Any) -> None:
        if not self.is_current:
            self.result, self._result_for = result, wanted
        if not isinstance(result, Exception) and (key := self._key(wanted)):
            with _sharing:
                _shared[key] = result
                _shared.move_to_end(key)
                if len(_shared) > _MOST_SHARED:
                    _shared.popitem(last=False)

    def missing(self) -> dict[str, Any] | None:
        """The arguments that are still to be computed, once any page's result for them has been taken."""
        if (
            self.wanted is not None
            and not self.is_current
            and (found := _shared.get(self._key(self.wanted))) is not None
        ):
            self.keep(self.wanted, found)
        return None if self.is_current else self.wanted


class Lane:
    """Computes what its slots lack in one job, since handing over a job costs as much as a quick plot does.

    At most one job runs for it. Whatever is asked for meanwhile is merged into one more.
    """

    def __init__(self, priority: Priority, owner: object, on_loop: OnLoop, on_result: Callable[[], None]) -> None:
        self.priority, self._owner, self._on_loop, self._on_result = priority, owner, on_loop, on_result
        self.slots: list[Slot] = []
        self._job: Job | None = None

    def restart(self) -> None:
        if self._job and workers().withdraw(self._job):
            self._job = None
        self._catch_up()

    def _catch_up(self) -> None:
        asked = {slot: wanted for slot in self.slots if (wanted := slot.missing()) is not None}

        def compute() -> list[object]:
            for slot in asked:
                slot.prepare()
            return elsewhere(partial(_outcomes, [partial(slot.function, **wanted) for slot, wanted in asked.items()]))

        def done(job: Job) -> None:
            self._on_loop(partial(self._finish, job, asked))

        if asked and not self._job:
            self._job = workers().submit(Job(compute, self.priority, self._owner, done))

    def _finish(self, job: Job, asked: dict[Slot, dict[str, Any]]) -> None:
        self._job = None
        if not isinstance(job.error, CancelledError):
            if job.error:
                log.error("A job failed", exc_info=job.error)
            # Even if they are out of date already, so that a slider that keeps moving still shows progress.
            for (slot, wanted), result in zip(asked.items(), job.result or [job.error] * len(asked), strict=True):
                slot.keep(wanted, result)
        self._catch_up()
        self._on_result()
