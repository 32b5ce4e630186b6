"""One press of “Check by simulation”."""

from collections.abc import Callable
from typing import Any

from markupsafe import Markup

from sparsity_core import Plan, plan
from sparsity_core.experiments import Check, study_calls
from sparsity_lab.background import QUICK, Job, workers
from sparsity_lab.tabs.shared.pool import CANCELLED, FAILED, RUNNING, Batch, shared_pool
from sparsity_lab.tabs.shared.progress import progress_bar

from .design import Design
from .phrases import verdict

STUDIES = 50


class Trial:
    """It starts when made: first the plan, off the event loop, and then its studies on the shared pool."""

    def __init__(self, design: Design, changed: Callable[[], None]) -> None:
        self.design, self._changed = design, changed
        self._started: tuple[Plan, Batch[Any]] | None = None
        self._refusal, self._cancelled = "", False
        workers().submit(Job(self._prepare, QUICK, self, self._start))

    def _prepare(self) -> tuple[Plan, Batch[Any]]:
        found = plan(**self.design.keywords())
        return found, Batch(study_calls(found, STUDIES, 0), changed=self._changed)

    def _start(self, job: Job) -> None:
        if job.error:
            self._refusal = f"This cannot be checked: {job.error}."
        else:
            shared_pool().start(job.result[1])
            self._started = job.result
            if self._cancelled:  # Cancel came while the plan was being worked out.
                self.cancel()
        self._changed()

    def cancel(self) -> None:
        self._cancelled = True
        if self._started:
            shared_pool().cancel(self._started[1])

    @property
    def is_running(self) -> bool:
        return self._started[1].status == RUNNING if self._started else not (self._refusal or self._cancelled)

    @property
    def progress(self) -> Markup:
        done = len(self._started[1].results) if self._started else 0
        return progress_bar(done, STUDIES, "Studies simulated") if self.is_running else Markup()

    @property
    def report(self) -> str:
        if not self._started:
            return self._refusal or ("Cancelled." if self._cancelled else "Simulating the study at its real size…")
        found, batch = self._started
        status, results = batch.status, batch.results.copy()
        start = {RUNNING: "So far, " if results else "Simulating the study at its real size…", CANCELLED: "Cancelled. "}
        start[FAILED] = f"The check stopped: {batch.failure}. "
        return start.get(status, "") + (verdict(Check.of(found, results)) if results else "")
