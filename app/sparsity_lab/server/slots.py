"""One page's place for a result that is computed in the background. The newest request wins."""

import logging
import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable, Mapping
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


class Slot:
    """Holds the last result of `function`, or the exception that it raised, until the next one is ready.

    At most one job runs for it. Whatever is asked for meanwhile is merged into one more.
    """

    def __init__(
        self,
        function: Callable[..., Any],
        priority: Priority,
        owner: object,
        on_loop: OnLoop,
        on_result: Callable[[], None],
        prepare: Callable[[], object] = lambda: None,
    ) -> None:
        self.function, self.priority, self._prepare = function, priority, prepare
        self._owner, self._on_loop, self._on_result = owner, on_loop, on_result
        self.result: Any = None
        self._result_for: dict[str, Any] | None = None
        self._wanted: dict[str, Any] | None = None
        self._job: Job | None = None

    @property
    def is_current(self) -> bool:
        return self._wanted is not None and self._result_for == self._wanted

    def want(self, values: Mapping[str, Any] | None) -> None:
        """Ask for the result at these settings, or with None for none."""
        wanted = None if values is None else arguments(self.function, values)
        if wanted != self._wanted:
            self._wanted = wanted
            if self._job and workers().withdraw(self._job):
                self._job = None
            self._catch_up()

    def compute_now(self, values: Mapping[str, Any]) -> None:
        """On the caller's thread, for when no server runs yet."""
        wanted = arguments(self.function, values)
        self._keep(wanted, self._compute(wanted))

    def _key(self, wanted: Mapping[str, Any]) -> Hashable | None:
        """None if it depends on something that belongs to one page, such as a run of experiments."""
        key = self.function, *wanted.values()
        try:
            hash(key)
        except TypeError:
            return None
        return key

    def _compute(self, wanted: Mapping[str, Any]) -> Any:
        self._prepare()
        return elsewhere(partial(self.function, **wanted))

    def _keep(self, wanted: dict[str, Any], result: Any) -> None:
        if not self.is_current:
            self.result, self._result_for = result, wanted
        if not isinstance(result, Exception) and (key := self._key(wanted)):
            with _sharing:
                _shared[key] = result
                _shared.move_to_end(key)
                if len(_shared) > _MOST_SHARED:
                    _shared.popitem(last=False)

    def _catch_up(self) -> None:
        wanted = self._wanted
        if wanted is None or self.is_current:
            return
        if (result := _shared.get(self._key(wanted))) is not None:
            self._keep(wanted, result)
        elif not self._job:

            def done(job: Job) -> None:
                self._on_loop(partial(self._finish, job, wanted))

            self._job = workers().submit(Job(partial(self._compute, wanted), self.priority, self._owner, done))

    def _finish(self, job: Job, wanted: dict[str, Any]) -> None:
        self._job = None
        if not isinstance(job.error, CancelledError):
            if job.error:
                log.error("%s could not be computed for %s", self.function, wanted, exc_info=job.error)
            # Even if it is out of date already, so that a slider that keeps moving still shows progress.
            self._keep(wanted, job.error or job.result)
        self._catch_up()
        self._on_result()
