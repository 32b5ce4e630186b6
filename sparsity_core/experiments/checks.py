"""Checking a plan: its study is simulated at full size, analysed by `discover`, and counted as a success or not."""

from collections.abc import Callable, Iterable
from concurrent.futures import Executor
from contextlib import closing
from dataclasses import dataclass, fields
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from sparsity_core.analysis.discovery import scores
from sparsity_core.analysis.plans import Plan, Study
from sparsity_core.model.arguments import Range, shown
from sparsity_core.numerics.arrays import Array

from .records import ReadOnlyArrays
from .requests import SEED
from .spreading import as_finished, checked_executor
from .studies import drawn_study
from .threads import single_blas_thread

if TYPE_CHECKING:
    import pandas as pd

STUDIES = Range("studies", 1, 10_000)
MOST_VALUES, MOST_SAMPLES = 140_000_000, 1_000_000
"""A value takes 4 bytes, and 8 more if its input is in the fit's working set. So a worker stays under 2 GB."""


class StudyResult(NamedTuple):
    seed: int
    study: int
    picked: int
    found: int


def _study(plan: Plan, seed: int, index: int) -> StudyResult:
    with single_blas_thread():
        X, y, effects = drawn_study(plan, np.random.default_rng([seed, index]))
        picked = scores(X, y, np.full((len(y), 1), len(y) ** -0.5))[2] <= plan.fdr
    return StudyResult(seed, index, int(picked.sum()), int(np.count_nonzero(effects[picked])))


def most_checked(inputs: int) -> int:
    """The most samples that a study of so many inputs may have."""
    return min(MOST_VALUES // inputs, MOST_SAMPLES)


def study_calls(plan: Plan, studies: int, seed: int) -> list[Callable[[], StudyResult]]:
    """Check the arguments of `check`, and give a call for each study, with no work done."""
    if not isinstance(plan, Plan):
        raise TypeError(f"plan must be a result of sparsity_core.plan, got {shown(plan)}")
    count, first = STUDIES.integer(studies), SEED.integer(seed)
    if plan.samples > (most := most_checked(plan.inputs)):
        raise ValueError(
            f"a study of {plan.samples:,} samples is too large to simulate: with {plan.inputs:,} inputs the limit is "
            f"{most:,} samples, which keeps a worker under 2 GB"
        )
    return [partial(_study, plan, first, index) for index in range(count)]


@dataclass(frozen=True, eq=False, repr=False)
class Check(ReadOnlyArrays):
    """How a plan fared in simulated studies. Each array has an entry for each study."""

    plan: Plan
    seed: int
    study: Array
    picked: Array
    """How many inputs the tests picked."""
    found: Array
    """How many of the picks are relevant."""

    @classmethod
    def of(cls, plan: Plan, results: Iterable[StudyResult]) -> "Check":
        """From one or more results of `study_calls`, in any order."""
        seeds, study, picked, found = np.transpose(sorted(results))
        return cls(plan, int(seeds[0]), study, picked, found)

    @property
    def studies(self) -> int:
        return len(self.study)

    @property
    def successes(self) -> int:
        """How many studies found as many relevant inputs as the recall asks for."""
        return int(np.sum(self.found >= self.plan.hits))

    @property
    def met(self) -> float:
        """The share of the studies that succeeded. The plan's `chance` is its promise of this."""
        return self.successes / self.studies

    @property
    def fdr(self) -> float:
        """The realised false discovery rate: the mean share of false picks, which is 0 in a study that has none."""
        return float(np.mean((self.picked - self.found) / np.maximum(self.picked, 1)))

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's 95% interval for the true chance of success."""
        from scipy.stats import binomtest

        low, high = binomtest(self.successes, self.studies).proportion_ci(method="wilson")
        return float(low), float(high)

    def to_frame(self) -> "pd.DataFrame":
        """The studies with the plan that made them.

        Returns:
            A pandas table with a row for each study.

        Example:
            >>> import sparsity_core as sc
            >>> plan = sc.plan(inputs=200, relevant=5, auc=0.99, correlation=0, samples=400)
            >>> table = sc.experiments.check(plan, studies=2).to_frame()
            >>> table[["study", "success", "samples"]].values.tolist()
            [[0, True, 400], [1, True, 400]]
        """
        import pandas as pd

        plan = self.plan
        table = pd.DataFrame({"study": self.study, "success": self.found >= plan.hits})
        table = table.assign(picked=self.picked, found=self.found, recall=self.found / plan.relevant, seed=self.seed)
        table.insert(4, "precision", table["found"] / table["picked"])
        for name in (*(field.name for field in fields(Study)), "hits", "chance"):
            table[f"target_{name}" if name in table else name] = [getattr(plan, name)] * self.studies
        return table

    def __repr__(self) -> str:
        low, high = self.interval
        return (
            f"Check({self.successes:,} of {self.studies:,} studies met the recall: {self.met:.0%}, "
            f"95% interval {low:.0%} to {high:.0%}; the plan promised {self.plan.chance:.0%}. "
            f"The false discovery rate was {self.fdr:.1%}, for {self.plan.fdr:.1%})"
        )


def check(
    plan: Plan,
    studies: int = 100,
    seed: int = 0,
    *,
    executor: Executor | None = None,
    progress: Callable[[int], object] | None = None,
) -> Check:
    """Simulate a plan's study at its real size, many times, and analyse each as `discover` does.

    Args:
        plan: A result of `sc.plan`, with samples × inputs up to 140,000,000.
        studies: How many to simulate, up to 10,000.
        seed: Picks the studies. More `studies` change no earlier one.
        executor: Any `concurrent.futures.Executor`, as in `run`. Each worker needs up to 2 GB.
        progress: Called with 1 after each study, as the `update` of a tqdm bar expects.

    Returns:
        A `Check`, with the share that `met` the recall, its `interval`, the realised `fdr`, and `to_frame()`.

    Example:
        >>> import sparsity_core as sc
        >>> plan = sc.plan(inputs=300, relevant=10, outcome="continuous", r2=0.5, correlation=0)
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
