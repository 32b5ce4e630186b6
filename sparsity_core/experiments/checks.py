"""Checking a plan: its study is simulated at full size, fitted as the plan advises, and counted as a success or not."""

import math
from collections.abc import Callable, Iterable
from concurrent.futures import Executor
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from scipy.special import ndtri

from sparsity_core.analysis.plans import Plan
from sparsity_core.model.arguments import Range, shown
from sparsity_core.model.teacher import Teacher, checked_shape
from sparsity_core.numerics.arrays import Array, frozen
from sparsity_core.numerics.descent import LOGISTIC, SQUARED, penalised_fit

from .groups import Groups
from .instances import CONTINUOUS, Draw, Instance
from .records import ReadOnlyArrays
from .requests import SEED
from .spreading import as_finished, checked_executor
from .threads import single_blas_thread

if TYPE_CHECKING:
    import pandas as pd

STUDIES = Range("studies", 1, 10_000)
MOST_VALUES, MOST_SAMPLES = 140_000_000, 1_000_000
"""A value takes 4 bytes, and 8 more if its input is in the fit's working set. So a worker stays under 2 GB."""
_PLAN_COLUMNS = (
    *(
        "samples",
        "inputs",
        "relevant",
        "teacher",
        "outcome",
        "auc",
        "r2",
        "noise",
        "flips",
        "cases",
        "correlation",
        "group",
    ),
    *("l1_ratio", "power", "penalty", "keep", "hits", "chance"),
)


class StudyResult(NamedTuple):
    seed: int
    study: int
    picked: int
    found: int


def _instance(plan: Plan, seed: int) -> Instance:
    teacher = Teacher(plan.relevant / plan.inputs, plan.noise, checked_shape(plan.teacher))
    problem = Instance(seed, 0, plan.inputs, plan.samples, teacher, "gaussian", plan.flips, plan.outcome)
    return replace(problem, cases=plan.cases or 0.5, groups=Groups(plan.correlation, plan.group), is_compact=True)


def _standardise(X: Array) -> None:
    """In place and by the sample's own moments, as a real study must. The scale stays that of x/√N."""
    for first in range(0, X.shape[1], 64):
        columns = X[:, first : first + 64]
        columns -= columns.mean(axis=0)
        spreads = np.sqrt(np.einsum("ij,ij->j", columns, columns) * (X.shape[1] / len(X)))
        columns /= np.where(spreads > 0, spreads, 1)


def _weights(draw: Draw, instance: Instance, penalty: float, l1_ratio: float) -> Array:
    _standardise(draw.X)
    if instance.outcome != CONTINUOUS:
        return penalised_fit(draw.X, draw.y, LOGISTIC, penalty, l1_ratio, instance.cases != 0.5).weights
    spread = math.hypot(math.sqrt(instance.teacher.sparsity), instance.teacher.noise)  # √T, for which λ was chosen.
    y = (draw.y - draw.y.mean()) * spread / (draw.y.std() or 1.0)
    return penalised_fit(draw.X, y, SQUARED, penalty, l1_ratio).weights


def _study(instance: Instance, penalty: float, l1_ratio: float, keep: int) -> StudyResult:
    with single_blas_thread():
        draw = instance.draw(instance.streams()[0])
        sizes = np.abs(_weights(draw, instance, penalty, l1_ratio))
    picks = np.argsort(-sizes, kind="stable")[: min(keep, int(np.count_nonzero(sizes)))]
    return StudyResult(instance.seed, instance.index, len(picks), int(np.count_nonzero(draw.teacher[picks])))


def most_checked(inputs: int) -> int:
    """The most samples that a study of so many inputs may have."""
    return min(MOST_VALUES // inputs, MOST_SAMPLES)


def study_calls(plan: Plan, studies: int, seed: int) -> list[Callable[[], StudyResult]]:
    """Check the arguments of `check`, and give a call for each study, with no work done."""
    if not isinstance(plan, Plan):
        raise TypeError(f"plan must be a result of sparsity_core.plan, got {shown(plan)}")
    count, first = STUDIES.integer(studies), _instance(plan, SEED.integer(seed))
    if plan.samples > (most := most_checked(plan.inputs)):
        raise ValueError(
            f"a study of {plan.samples:,} samples is too large to simulate: with {plan.inputs:,} inputs the limit is "
            f"{most:,} samples, which keeps a worker under 2 GB"
        )
    fit = partial(_study, penalty=plan.penalty, l1_ratio=plan.l1_ratio, keep=plan.keep)
    return [partial(fit, replace(first, index=index)) for index in range(count)]


@dataclass(frozen=True, eq=False, repr=False)
class Check(ReadOnlyArrays):
    """How a plan fared in simulated studies. Each array has an entry for each study.

    Example:
        >>> import sparsity_core as sc
        >>> check = sc.experiments.check(sc.plan(inputs=200, relevant=5, samples=400), studies=10)
        >>> check.studies, check.successes, round(check.interval[0], 2)
        (10, 10, 0.72)
    """

    plan: Plan
    seed: int
    study: Array
    picked: Array
    """The plan's `keep`, unless the fit left fewer weights than that."""
    found: Array
    """How many of the picks are relevant."""

    @classmethod
    def of(cls, plan: Plan, results: Iterable[StudyResult]) -> "Check":
        """From one or more results of `study_calls`, in any order."""
        seeds, study, picked, found = np.transpose(sorted(results))
        return cls(plan, int(seeds[0]), study, picked, found)

    @property
    def precision(self) -> Array:
        """NaN for a study that picked nothing."""
        return frozen(self.found / np.where(self.picked > 0, self.picked, math.nan))

    @property
    def recall(self) -> Array:
        return frozen(self.found / self.plan.relevant)

    @property
    def success(self) -> Array:
        """Whether the study reached both targets."""
        return frozen(self.found >= self.plan.hits)

    @property
    def studies(self) -> int:
        return len(self.study)

    @property
    def successes(self) -> int:
        return int(self.success.sum())

    @property
    def met(self) -> float:
        """The share of the studies that reached both targets. The plan's `chance` is its promise of this."""
        return self.successes / self.studies

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's 95% interval for the true chance of success."""
        pull = float(ndtri(0.975)) ** 2 / self.studies
        middle, reach = self.met + pull / 2, math.sqrt(pull * self.met * (1 - self.met) + pull**2 / 4)
        return max((middle - reach) / (1 + pull), 0.0), min((middle + reach) / (1 + pull), 1.0)

    def to_frame(self) -> "pd.DataFrame":
        """The studies with the plan that made them.

        Returns:
            A pandas table with a row for each study.

        Example:
            >>> import sparsity_core as sc
            >>> table = sc.experiments.check(sc.plan(inputs=200, relevant=5, samples=400), studies=2).to_frame()
            >>> table[["study", "success", "samples"]].values.tolist()
            [[0, True, 400], [1, True, 400]]
        """
        import pandas as pd

        results = {name: getattr(self, name) for name in ("study", "success", "picked", "found", "precision", "recall")}
        targets = {"seed": self.seed, "target_precision": self.plan.precision, "target_recall": self.plan.recall}
        settings = {name: [getattr(self.plan, name)] * self.studies for name in _PLAN_COLUMNS}
        return pd.DataFrame({**results, **targets, **settings})

    def __repr__(self) -> str:
        low, high = self.interval
        return (
            f"Check({self.successes:,} of {self.studies:,} studies met both targets: {self.met:.0%}, "
            f"95% interval {low:.0%} to {high:.0%}; the plan promised {self.plan.chance:.0%})"
        )


def check(
    plan: Plan,
    studies: int = 100,
    seed: int = 0,
    *,
    executor: Executor | None = None,
    progress: Callable[[int], object] | None = None,
) -> Check:
    """Simulate a plan's study at its real size, many times, and count how often it reaches both targets.

    Args:
        plan: A result of `sc.plan`, with samples × inputs up to 140,000,000.
        studies: How many to simulate, up to 10,000.
        seed: Picks the studies. More `studies` change no earlier one.
        executor: Any `concurrent.futures.Executor`, as in `run`. Each worker needs up to 2 GB.
        progress: Called with 1 after each study, as the `update` of a tqdm bar expects.

    Returns:
        A `Check`, with the share that `met` the targets, its `interval`, and `to_frame()`.

    Example:
        >>> import sparsity_core as sc
        >>> plan = sc.plan(inputs=300, relevant=10, outcome="continuous", r2=0.5, power=0.8)
        >>> low, high = sc.experiments.check(plan, studies=50).interval
        >>> low < plan.chance < high
        True
    """
    if not (progress is None or callable(progress)):
        raise TypeError(f"progress must be a function, such as the update of a tqdm bar, got {shown(progress)}")
    results = []
    with closing(as_finished(study_calls(plan, studies, seed), checked_executor(executor))) as finished:
        for _, result in finished:
            results.append(result)
            if progress:
                progress(1)
    return Check.of(plan, results)
