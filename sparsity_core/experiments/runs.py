"""A sweep over α and instances, in this process or on an executor, and any one of its problems."""

import warnings
from collections.abc import Callable, Generator, Mapping
from concurrent.futures import Executor
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np
from numpy.typing import ArrayLike

from sparsity_core.model.arguments import ALPHA, Range
from sparsity_core.model.teacher import Teacher, TeacherLike
from sparsity_core.numerics.arrays import Array, frozen

from .patterns import Matrix, checked_patterns
from .records import MEASURES, SOLVED, STATUSES, ReadOnlyArrays, Record, run_task
from .spreading import MOST_WAITING, as_finished, checked_executor
from .summaries import mean_and_error
from .tasks import LIBRARY_LIMITS, Schedule, checked_options, first_instances, schedule
from .threads import single_blas_thread

if TYPE_CHECKING:
    import pandas as pd

INDEX = Range("index", 0, LIBRARY_LIMITS.instances - 1)
# Each task carries the user's matrix, and an executor may copy it at once. So few wait there at a time.
WAITING_BYTES, FEWEST_WAITING = 2**30, 4
PRINTED_ALPHAS = 10


class Estimator(Protocol):
    def fit(self, X: Any, y: Any, /) -> object: ...


@dataclass(frozen=True, eq=False)
class Dataset(ReadOnlyArrays):
    """One problem. Without noise or flips, y = sign(X @ teacher)."""

    X: Array
    """A row for each example, divided by √N."""
    y: Array
    """The labels, ±1."""
    teacher: Array

    def __repr__(self) -> str:
        examples, size = self.X.shape
        return f"Dataset({examples:,} examples of {size:,} inputs, {np.count_nonzero(self.teacher):,} relevant)"


@dataclass(frozen=True, eq=False)
class Runs(ReadOnlyArrays):
    """Every array but `alpha` and `penalty` has a row for each α and a column for each instance.

    The measures are NaN wherever `status` is not "solved".
    """

    method: str
    alpha: Array
    status: Array
    """One of "solved", "infeasible" (no zero-error student exists) and "unconverged"."""
    generalization_error: Array
    n_eff: Array
    training_error: Array
    precision: Array
    """The share of the non-zero weights that are relevant. NaN if there is no such weight."""
    recall: Array
    held_out_error: Array | None = None
    """With one's own patterns: how often student and teacher disagree on the rows that were not drawn."""
    penalty: Array | None = None
    """For "logistic": the λ used at each α."""

    @property
    def counts(self) -> Mapping[str, Array]:
        """For each status, how many instances have it at each α."""
        return {status: frozen((self.status == status).sum(axis=1)) for status in STATUSES}

    @property
    def _measures(self) -> dict[str, Array]:
        return {name: values for name in (*MEASURES, "held_out_error") if (values := getattr(self, name)) is not None}

    def to_frame(self) -> "pd.DataFrame":
        """A row for each α and instance."""
        import pandas as pd

        places, instances = np.indices(self.status.shape).reshape(2, -1)
        penalty = {} if self.penalty is None else {"penalty": self.penalty[places]}
        keys = {"method": self.method, "alpha": self.alpha[places], **penalty, "instance": instances}
        results = {"status": self.status, **self._measures}
        return pd.DataFrame({**keys, **{name: values.ravel() for name, values in results.items()}})

    def __repr__(self) -> str:
        means = {name: mean_and_error(values)[0] for name, values in self._measures.items()}
        columns = {"alpha": self.alpha, "solved": self.counts[SOLVED], **means}
        rows = [[f"{value:.4g}" for value in row[:PRINTED_ALPHAS]] for row in columns.values()]
        widths = [max(map(len, [name, *row])) for name, row in zip(columns, rows, strict=True)]
        lines = ["  ".join(map(str.rjust, cells, widths)) for cells in (columns, *zip(*rows, strict=True))]
        title = f"Runs of {self.method}: means over the solved instances, of {self.status.shape[1]:,} at each alpha"
        hidden = len(self.alpha) - PRINTED_ALPHAS
        return "\n".join([title, *lines, *([f"... and {hidden:,} more: see to_frame()"] if hidden > 0 else [])])


def records_of(work: Schedule, executor: Executor | None) -> Generator[tuple[int, Record], None, None]:
    """Each task's place and record, as it finishes. Closing this cancels the tasks that have not started."""
    room = MOST_WAITING
    if isinstance(work.patterns, Matrix):
        room = max(WAITING_BYTES // work.patterns.values.nbytes, FEWEST_WAITING)
    return as_finished([partial(run_task, task) for task in work.tasks], executor, room)


def instance(
    alpha: float,
    *,
    size: int | None = None,
    index: int = 0,
    seed: int = 0,
    sparsity: float = 0.05,
    noise: float = 0.0,
    teacher: TeacherLike = "ternary",
    patterns: str | ArrayLike = "gaussian",
    flips: float = 0.0,
) -> Dataset:
    """The very problem that `run`, given the same arguments, trains on in column `index` at this α."""
    rule, inputs = Teacher.checked(sparsity, noise, teacher), checked_patterns(patterns)
    (first,) = first_instances([ALPHA.number(alpha)], size, seed, rule, inputs, checked_options(flips).flips)
    chosen = replace(first, index=INDEX.integer(index))
    if warning := chosen.tie_warning():
        warnings.warn(warning, stacklevel=2)
    with single_blas_thread():
        draw = chosen.draw(chosen.streams()[0])
    return Dataset(draw.inputs, draw.labels, draw.teacher)


def run(
    method: str | Estimator | Callable[[Array, Array], ArrayLike],
    alphas: ArrayLike,
    size: int | None = None,
    instances: int = 20,
    seed: int = 0,
    sparsity: float = 0.05,
    noise: float = 0.0,
    teacher: TeacherLike = "ternary",
    patterns: str | ArrayLike = "gaussian",
    executor: Executor | None = None,
    *,
    flips: float = 0.0,
    penalty: float | str = "best",
) -> Runs:
    """Train students of `size` couplings on `instances` random problems at each α.

    `method` is "none", "convex", "L1", "L0", "logistic" or "amp", an estimator with fit(X, y) and coef_, or a
    function (X, y) -> weights. `patterns` is "gaussian", "binary" (±1) or a matrix to draw rows from, and `size`
    is by default its number of columns, or else 200. `penalty` is the λ of "logistic".
    A seed gives every method the same problems, and the results do not depend on `executor`.
    """
    executor = checked_executor(executor)
    work = schedule(
        method,
        alphas,
        size=size,
        instances=instances,
        seed=seed,
        sparsity=sparsity,
        noise=noise,
        teacher=teacher,
        patterns=patterns,
        flips=flips,
        penalty=penalty,
    )
    if work.warning:
        warnings.warn(work.warning, stacklevel=2)

    shape = (len(work.alphas), work.instances)
    measures = (*MEASURES, "held_out_error") if isinstance(work.patterns, Matrix) else MEASURES
    columns = {name: np.empty(shape) for name in (*measures, "penalty")}
    columns["status"] = np.empty(shape, dtype=np.array(STATUSES).dtype)
    with closing(records_of(work, executor)) as records:
        for place, record in records:
            for name, column in columns.items():
                column.flat[place] = getattr(record, name)
    penalties = columns.pop("penalty")[:, 0]
    has_penalty = isinstance(method, str) and work.method == "logistic"
    return Runs(work.method, np.array(work.alphas), **columns, penalty=penalties if has_penalty else None)
