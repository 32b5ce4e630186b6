"""One page's places for results that are computed in the background. The newest request wins."""

import itertools
import logging
import math
import threading
import time
from collections import OrderedDict
from collections.abc import Callable, Hashable, Mapping, Sequence
from concurrent.futures import Future
from functools import partial
from typing import Any

from sparsity_lab import background
from sparsity_lab.pool import Client, Job
from sparsity_lab.settings.costs import is_costly
from sparsity_lab.settings.functions import arguments, names_read

log = logging.getLogger(__name__)

GRACE_SECONDS = 1.0
"""How long a process may go on with a result that is out of date, so that a moving slider still shows progress."""
_MOST_SHARED = 400
_shared: OrderedDict[Hashable, Any] = OrderedDict()
"""Recent results, for any page to take without waiting."""
_sharing = threading.Lock()
"""A notebook, or a program with several servers, has pages on more than one event loop."""
_turns = itertools.count(1)

OnLoop = Callable[[Callable[[], None]], None]


def _outcomes(calls: Sequence[Callable[[], object]]) -> list[object]:
    """The result of each call, or the exception that it raised."""
    outcomes = []
    for call in calls:
        try:
            outcomes.append(call())
        except Exception as error:
            log.exception("%s could not be computed", call)
            outcomes.append(error)
    return outcomes


class Slot:
    """Holds the last result of `function`, or the exception that it raised, until the next one is ready."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self.function = function
        self.result: Any = None
        self.wanted: dict[str, Any] | None = None
        self.is_costly = False
        self.turn = 0
        """When it was last computed, compared with the others."""
        self._result_for: dict[str, Any] | None = None

    @property
    def is_current(self) -> bool:
        return self.wanted is not None and self._result_for == self.wanted

    def want(self, values: Mapping[str, Any] | None) -> bool:
        """Ask for the result at these settings, or with None for none. Says whether that is a change."""
        former, self.wanted = self.wanted, None if values is None else arguments(self.function, values)
        self.is_costly = values is not None and is_costly(values, names_read(self.function))
        return self.wanted != former

    def compute_now(self, values: Mapping[str, Any]) -> None:
        """On the caller's thread, for when no server runs yet."""
        wanted = arguments(self.function, values)
        self.store(wanted, self.function(**wanted))

    def _key(self, wanted: Mapping[str, Any]) -> Hashable | None:
        """None if it depends on something that belongs to one page, such as a run of experiments."""
        key = self.function, *wanted.values()
        try:
            hash(key)
        except TypeError:
            return None
        return key

    def store(self, wanted: dict[str, Any], result: Any) -> None:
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
            self.store(self.wanted, found)
        return None if self.is_current else self.wanted


class Lane:
    """Runs one job at a time for its slots. Whatever is asked for meanwhile is merged into the next.

    A quick lane's job computes all that the slots lack, since handing one over costs as much as a quick plot does.
    In any other they take turns in the pool, and each result is shown as it comes.
    """

    def __init__(self, client: Client, on_loop: OnLoop, on_result: Callable[[], None], is_quick: bool = False) -> None:
        self._client, self._on_loop, self._on_result, self._is_quick = client, on_loop, on_result, is_quick
        self.slots: list[Slot] = []
        self._job: Future[list[object]] | None = None
        self._asked: dict[Slot, dict[str, Any]] = {}

    def lacks(self) -> dict[Slot, dict[str, Any]]:
        return {slot: wanted for slot in self.slots if (wanted := slot.missing()) is not None}

    def drop_outdated(self) -> None:
        if not (job := self._job):
            return
        is_wanted = all(slot.wanted == wanted for slot, wanted in self._asked.items())
        if isinstance(job, Job) and job.running():
            job.expires = math.inf if is_wanted else min(job.expires, time.monotonic() + GRACE_SECONDS)
        elif not is_wanted and job.cancel():
            self._job = None

    def start(self) -> None:
        if self._job or not (asked := self.lacks()):
            return
        if not self._is_quick:
            first = min(asked, key=lambda slot: slot.turn)
            asked, first.turn = {first: asked[first]}, next(_turns)
        work = partial(_outcomes, [partial(slot.function, **wanted) for slot, wanted in asked.items()])
        is_slow = not self._is_quick or any(slot.is_costly for slot in asked)
        self._asked, self._job = asked, background.submit(work, self._client, is_slow)
        self._job.add_done_callback(lambda job: self._on_loop(partial(self._finish, job)))

    def _finish(self, job: Future[list[object]]) -> None:
        if job is not self._job:
            return
        self._job = None
        if not job.cancelled():
            if error := job.exception():
                log.error("A job failed", exc_info=error)
            results = [error] * len(self._asked) if error else job.result()
            for (slot, wanted), result in zip(self._asked.items(), results, strict=True):
                slot.store(wanted, result)
        self._on_result()
