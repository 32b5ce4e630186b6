"""A sweep over α and instances, in this process or on an executor, and any one of its problems."""

import math
import warnings
from collections.abc import Callable, Generator
from concurrent.futures import Executor
from contextlib import closing
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from sparsity_core.model.arguments import ALPHA, Range, shown
from sparsity_core.model.options import Options
from sparsity_core.model.penalties import Penalty
from sparsity_core.model.teacher import TeacherLike
from sparsity_core.numerics.arrays import Array

from .patterns import Matrix
from .records import STATUSES, Record, measures_of, run_task
from .requests import LIBRARY_LIMITS, Schedule, checked_examples, checked_instance, schedule
from .results import Dataset, Runs
from .spreading import MOST_WAITING, as_finished, checked_executor
from .threads import single_blas_thread

INDEX = Range("index", 0, LIBRARY_LIMITS.instances - 1)
# Each task carries the user's matrix, and an executor may copy it at once. So few wait there at a time.
WAITING_BYTES, FEWEST_WAITING = 2**30, 4
# Over all α and instances: how many weights a sweep remembers for `precision_recall` unasked, and on request.
WEIGHTS_UNASKED, MOST_WEIGHTS = 5_000_000, 25_000_000


def records_of(work: Schedule, executor: Executor | None) -> Generator[tuple[int, Record], None, None]:
    """Each task's place and record, as it finishes. Closing this cancels the tasks that have not started."""
    room = MOST_WAITING
    if isinstance(patterns := work.template.instance.patterns, Matrix):
        room = max(WAITING_BYTES // patterns.values.nbytes, FEWEST_WAITING)
    return as_finished([partial(run_task, task) for task in work.tasks], executor, room)


def _collected(work: Schedule, executor: Executor | None, keep_weights: object) -> dict[str, Array]:
    """The arrays of `Runs`, each from the attribute of that name on the records."""
    problem, shape = work.template.instance, (len(work.alphas), work.instances)
    if not isinstance(keep_weights, bool | np.bool_):
        raise TypeError(f"keep_weights must be True or False, got {shown(keep_weights)}")
    if (count := len(work.tasks) * problem.size) > MOST_WEIGHTS and keep_weights:
        raise ValueError(
            f"keep_weights would keep {count:,} weights: len(alphas) × instances × size may be at most {MOST_WEIGHTS:,}"
        )
    vectors = ["signed_sizes", "weights", "teacher"] if keep_weights else ["signed_sizes"] * (count <= WEIGHTS_UNASKED)
    arrays = {name: np.full((*shape, problem.size), math.nan) for name in vectors}
    arrays |= {name: np.empty(shape) for name in (*measures_of(problem), "penalty")}
    arrays["status"] = np.empty(shape, dtype=np.array(STATUSES).dtype)
    with closing(records_of(work, executor)) as records:
        for place, record in records:
            for name, array in arrays.items():
                array[divmod(place, work.instances)] = getattr(record, name)  # None, for no student, becomes NaN.
    return {{"teacher": "teachers", "signed_sizes": "_sizes"}.get(name, name): array for name, array in arrays.items()}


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
    outcome: str = "binary",
    cases: float = 0.5,
    correlation: float = 0.0,
    group: int = 1,
) -> Dataset:
    """The very problem that `run` trains on at one α, given the same arguments.

    Args:
        alpha: Examples per input.
        index: Which instance, from 0: its column in the arrays of `Runs`.
        outcome: "binary", or "continuous" for the problems of the Lasso.
        size, seed, sparsity, noise, teacher, patterns, flips, cases, correlation, group: As in `run`.

    Returns:
        A `Dataset`, with the read-only arrays `X`, `y` and `teacher`.

    Example:
        >>> import sparsity_core as sc
        >>> data = sc.experiments.instance(0.8, outcome="continuous")
        >>> data.X.shape, bool(abs(data.y - data.X @ data.teacher).max() < 1e-12)
        ((160, 200), True)
    """
    options = Options.checked(flips=flips, cases=cases, correlation=correlation, group=group)
    rule = {"sparsity": sparsity, "noise": noise, "teacher": teacher}
    template = checked_instance(options, outcome, LIBRARY_LIMITS, size=size, seed=seed, patterns=patterns, **rule)
    chosen = replace(template, examples=checked_examples(ALPHA.number(alpha), template), index=INDEX.integer(index))
    if warning := chosen.tie_warning():
        warnings.warn(warning, stacklevel=2)
    with single_blas_thread():
        draw = chosen.draw(chosen.streams()[0])
    return Dataset(draw.X, draw.y, draw.teacher, chosen.covariance)


def run(
    method: str | Penalty | Callable[[Array, Array], ArrayLike] | Any,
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
    l1_ratio: float = 1.0,
    reach: float | None = None,
    outcome: str | None = None,
    cases: float = 0.5,
    correlation: float = 0.0,
    group: int = 1,
    keep_weights: bool = False,
    name: str | None = None,
) -> Runs:
    """Train students on seeded random problems at each α. A seed gives every method the same ones.

    Args:
        method: "none", "convex", "L1", "L0", "amp", "logistic", "lasso", "mcp" or "scad", a `sc.Penalty`,
            an estimator with fit(X, y) and coef_, or a function (X, y) -> weights.
        alphas: Examples per input, as a flat sequence.
        size: The number of inputs N. By default 200, or the columns of `patterns`.
        instances: How many problems each α gets.
        seed: Picks the problems.
        sparsity, noise, teacher, flips, cases, correlation, group: The problem, as in `sc.solve`.
        patterns: "gaussian", "binary" (±1), or a matrix to draw rows from.
        executor: Any `concurrent.futures.Executor`. The results do not depend on it.
        penalty, l1_ratio, reach: The strength and shape of a penalty, as in `sc.solve`.
        outcome: "binary" or "continuous". By default it is continuous for "lasso", "mcp", "scad" and a `Penalty`.
        keep_weights: Whether the result is to have `weights` and `teachers`.
        name: The result's `method`, in place of the algorithm's own name and settings.

    Returns:
        A `Runs`, whose measures have a row for each α and a column for each instance.

    Example:
        >>> import sparsity_core as sc
        >>> runs = sc.experiments.run("lasso", [0.6], size=400, noise=0.15, penalty=0.2)
        >>> theory = sc.solve(0.6, norm="lasso", noise=0.15, penalty=0.2)
        >>> bool(abs(runs.squared_error.mean() - theory.squared_error) < 0.03)
        True
    """
    executor = checked_executor(executor)
    if not isinstance(name, str | None):
        raise TypeError(f"name must be text, got {shown(name)}")
    rule = {"sparsity": sparsity, "noise": noise, "teacher": teacher, "flips": flips, "cases": cases}
    inputs = {"size": size, "seed": seed, "patterns": patterns, "correlation": correlation, "group": group}
    given: dict[str, Any] = {**rule, **inputs, "penalty": penalty, "l1_ratio": l1_ratio, "reach": reach}
    work = schedule(method, alphas, instances=instances, outcome=outcome, **given)
    task, problem = work.template, work.template.instance
    if work.tasks and (warning := problem.tie_warning()):
        warnings.warn(warning, stacklevel=2)
    arrays = _collected(work, executor, keep_weights)
    penalties = arrays.pop("penalty")[:, 0]
    task = replace(task, method=name or str(task.method), instance=replace(problem, patterns=str(problem.patterns)))
    return Runs(task=task, alpha=np.array(work.alphas), penalty=penalties if task.model else None, **arrays)
