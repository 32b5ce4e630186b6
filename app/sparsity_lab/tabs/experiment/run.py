"""One press of Run, and its results so far, arranged for the plots."""

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import takewhile

import numpy as np

from sparsity_core.experiments import INFEASIBLE, SOLVED, UNCONVERGED, Record, mean_and_error, run_task
from sparsity_core.numerics import Array
from sparsity_lab.tabs.shared.batch import RUNNING, Batch
from sparsity_lab.tabs.shared.learning import ERROR

from .setup import Setup


@dataclass(frozen=True, eq=False)
class Means:
    """What the plots need of a series. They are drawn in a process, and to send it the records would slow each move."""

    alphas: Array
    solved: Array
    unsolved: Array
    with_errors: Mapping[str, tuple[Array, Array]]
    """By measure."""


@dataclass(frozen=True, eq=False)
class Series:
    """One method's records at each α. They are its first instances with none missing, whichever worker was
    quicker, so that `sc.experiments.run` can repeat even a run that was cut short."""

    records: Mapping[float, tuple[Record, ...]]

    @property
    def alphas(self) -> Array:
        return np.array(list(self.records))

    def count(self, status: str) -> Array:
        return np.array([sum(record.status == status for record in row) for row in self.records.values()])

    @property
    def unsolved(self) -> Array:
        return np.asarray(self.count(INFEASIBLE) + self.count(UNCONVERGED))

    @cached_property
    def means(self) -> Means:
        with_errors = {measure: self._mean_and_error(measure) for measure in (ERROR, "n_eff")}
        return Means(self.alphas, self.count(SOLVED), self.unsolved, with_errors)

    def _mean_and_error(self, measure: str) -> tuple[Array, Array]:
        table = np.full((len(self.records), max(map(len, self.records.values()))), math.nan)
        for values, row in zip(table, self.records.values(), strict=True):
            values[: len(row)] = [getattr(record, measure) for record in row]
        return mean_and_error(table)


def arranged(setup: Setup, methods: tuple[str, ...], records: Iterable[Record]) -> dict[str, Series]:
    """A series for each method that has a result."""
    found = {(record.task.method, record.task.alpha, record.task.instance.index): record for record in records}

    def unbroken(method: str, alpha: float) -> tuple[Record, ...]:
        keys = ((method, alpha, index) for index in range(setup.instances))
        return tuple(found[key] for key in takewhile(found.__contains__, keys))

    alphas = setup.alphas(methods)
    rows = {method: {alpha: unbroken(method, alpha) for alpha in alphas} for method in methods}
    return {method: Series(row) for method, row in rows.items() if any(row.values())}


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
