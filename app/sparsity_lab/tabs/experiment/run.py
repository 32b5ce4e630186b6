"""One press of Run."""

from collections.abc import Callable
from functools import partial

from sparsity_core.experiments import run_task
from sparsity_lab.tabs.shared.batch import RUNNING, Batch

from .results import Series, arranged
from .setup import Setup


class Run:
    """It starts when made. `series`, `done` and `status` stand still until the next `catch_up`."""

    def __init__(self, setup: Setup, methods: tuple[str, ...], changed: Callable[[], None]) -> None:
        self.setup, self.methods = setup, methods
        self.batch = Batch((partial(run_task, task) for task in setup.tasks(methods)), changed)
        self.status, self.done, self.total = RUNNING, 0, self.batch.total
        self.series: dict[str, Series] = {}
        self._arranged = 0

    def catch_up(self) -> None:
        self.status = self.batch.status  # First, so that a run that has ended never lacks its last records.
        records = self.batch.results.copy()
        if len(records) > self._arranged:
            self.series, self._arranged = arranged(self.setup, self.methods, records), len(records)
            self.done = sum(len(row) for series in self.series.values() for row in series.records.values())

    def cancel(self) -> None:
        self.batch.cancel()
