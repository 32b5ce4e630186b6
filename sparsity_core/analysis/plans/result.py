"""`plan`, and the answer that it gives."""

import inspect
import math
from collections.abc import Callable
from dataclasses import dataclass, fields
from functools import lru_cache, wraps
from typing import Any, ParamSpec

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sparsity_core.analysis.discovery import discover
from sparsity_core.errors import UnreachableError

from . import fits
from .chance import chance_of, mean_precision, picks_of, shortfall
from .study import MOST_SAMPLES_PER_INPUT, ROUNDING, Study

Arguments = ParamSpec("Arguments")


@dataclass(frozen=True, kw_only=True, repr=False)
class Plan(Study):
    """What `plan` was asked, and its answer. What belongs to the other kind of outcome is None.

    A study of `samples` samples tests every input with `discover`, at the false discovery rate `fdr`. It succeeds,
    with the probability `chance`, if it picks at least `hits` of the relevant inputs.

    Example:
        >>> import sparsity_core as sc
        >>> plan = sc.plan(inputs=20000, relevant=50, auc=0.85, cases=0.2, correlation=0)
        >>> plan.samples, plan.hits, round(plan.chance, 2), plan.samples_one_at_a_time
        (3783, 40, 0.8, 4501)
    """

    samples: int
    alpha: float
    """The samples for each input, before they were rounded up."""
    chance: float
    picks: float
    """How many inputs a study picks, on average."""
    expected_recall: float
    expected_precision: float
    """One minus the false discovery rate that Benjamini–Hochberg gives, which is a little below `fdr`."""
    samples_one_at_a_time: int
    """What the same tests would need without the penalised fit, to do as well: for given samples, on average."""

    def _headline(self) -> list[str]:
        usual = {field.name: field.default for field in fields(Study)} | {"cases": 0.5}
        asked = [name for name in usual if getattr(self, name) not in (usual[name], None)]
        idle = ("borderline", "samples", *(["correlation"] if self.pilot else []))
        return [*(name for name in asked if name not in idle), "samples", "chance"]

    @property
    def case_samples(self) -> int | None:
        """How many samples to recruit that are recorded as cases, flips included. The rarer class is rounded up."""
        share = self.recorded_cases
        rarer = math.ceil(self.samples * min(share, 1 - share) - ROUNDING)
        return (rarer if share <= 0.5 else self.samples - rarer) if self.is_binary else None

    @property
    def control_samples(self) -> int | None:
        return None if self.case_samples is None else self.samples - self.case_samples

    @property
    def penalty(self) -> float:
        """The λ that predicts best. It and all that follows describe a predictor, and are computed when asked for."""
        return fits.predictor(self, self.alpha).penalty or 0.0

    @property
    def generalization_error(self) -> float:
        return fits.predictor(self, self.alpha).generalization_error

    @property
    def C(self) -> float | None:
        """The penalty as `LogisticRegression` takes it, for standardised inputs. For L1 alone it is 1/(λ√inputs)."""
        return 1 / sum(fits.strengths(self, self.penalty)) if self.is_binary else None

    @property
    def lasso_alpha(self) -> float | None:
        """The penalty as `ElasticNet` takes it, for standardised inputs and a standardised outcome."""
        return None if self.is_binary else sum(fits.strengths(self, self.penalty)) / self.samples

    @property
    def fitted_auc(self) -> float | None:
        """The predictor's own, on new samples and before any flips."""
        return fits.predictor(self, self.alpha).auc if self.is_binary else None

    @property
    def fitted_r2(self) -> float | None:
        return self.r2 * (1 - fits.predictor(self, self.alpha).squared_error) if self.r2 else None

    @property
    def recorded_aucs(self) -> tuple[float, float] | None:
        """`auc` and `fitted_auc` against the labels as they are recorded, flips included."""
        return (self.after_flips(self.auc), self.after_flips(self.fitted_auc or 0.5)) if self.auc else None

    def estimator(self) -> Any:
        """The model that predicts best from `samples` rows of standardised inputs. To find inputs, use `pick`.

        Returns:
            An unfitted scikit-learn `LogisticRegression`, or for a continuous outcome an `ElasticNet`, which expects
            that outcome to be standardised too. Once fitted, its `coef_` holds the weights.

        Example:
            >>> import sparsity_core as sc
            >>> round(sc.plan(inputs=20000, relevant=50, auc=0.85, correlation=0).estimator().C, 3)
            0.018
        """
        return fits.estimator(self, self.penalty, self.samples)

    def pick(self, X: ArrayLike, y: ArrayLike, covariates: ArrayLike | None = None) -> NDArray[np.intp]:
        """Carry out the plan on real data, with `discover`. Of the plan, only the `fdr` enters.

        Args:
            X: A row for each sample and a column for each input, in any units.
            y: The outcome of each sample: numbers, or for a binary outcome any two labels.
            covariates: What to adjust for, such as age and sex, with a row for each sample.

        Returns:
            The positions of the columns that are picked, the strongest evidence first. There may be none.

        Example:
            >>> import numpy as np
            >>> import sparsity_core as sc
            >>> X = np.random.default_rng(0).normal(size=(200, 100))
            >>> y = np.where(X[:, 3] + X[:, 7] + X[:, 9] > 0, "case", "control")
            >>> sorted(sc.plan(inputs=100, relevant=3, auc=0.95, correlation=0, precision=0.99).pick(X, y).tolist())
            [3, 7, 9]
        """
        found = discover(X, y, self.fdr, covariates)
        return np.argsort(-found["z"].abs().to_numpy(), kind="stable")[: found["picked"].sum()]


@lru_cache(maxsize=256)
def plan_at(study: Study, samples: float) -> Plan:
    """What so many samples give, once rounded up."""
    count = math.ceil(samples)
    signals = fits.signals_at(study, count)
    true, false = map(float, picks_of(study, signals))
    # The one s that meets the targets or, for given samples, comes as close to them as these signals do.
    matched = shortfall(study, 1) / (shortfall(study, signals) if study.samples else 1)
    asked: dict[str, Any] = {**vars(study), "samples": count}
    return Plan(
        **asked,
        alpha=samples / study.inputs,
        chance=float(chance_of(study, signals)),
        picks=true + false,
        expected_recall=true / study.relevant,
        expected_precision=mean_precision(study),
        samples_one_at_a_time=max(math.ceil(matched**2 / fits.information_alone(study)), study.fewest_samples),
    )


def plan_of(study: Study) -> Plan | None:
    """With the fewest samples that meet the targets, or None if those are out of reach."""
    samples = fits.samples_needed(study)
    while samples <= study.most_samples:
        if (found := plan_at(study, samples)).chance >= (study.power or 0):
            return found
        samples = found.samples + 1  # The root was a rounding error short.
    return None


def _with_arguments_of(
    describe: Callable[Arguments, Study],
) -> Callable[[Callable[[Study], Plan]], Callable[Arguments, Plan]]:
    """Lets a function of a study take the study's own arguments, for callers, editors and `help` alike."""

    def decorate(function: Callable[[Study], Plan]) -> Callable[Arguments, Plan]:
        @wraps(function)
        def called(*positional: Arguments.args, **named: Arguments.kwargs) -> Plan:
            if named.get("samples") is not None and named.setdefault("power", None) is not None:
                raise ValueError("samples and power each fix the other: give samples to get the chance, or power")
            signature.bind(*positional, **named)  # So that a mistake is not reported as one in `Study`.
            return function(describe(*positional, **named).checked())

        signature = vars(called)["__signature__"] = inspect.signature(describe).replace(return_annotation=Plan)
        return called

    return decorate


@_with_arguments_of(Study)
def plan(study: Study) -> Plan:
    """The fewest samples with which `discover` finds the inputs that matter, or what a given number would find.

    It needs the strength of the signal, as `auc` or `r2`, and the inputs' correlation, as `pilot` or `correlation`.

    Args:
        inputs: How many things are measured on each sample, up to 1,000,000.
        relevant: How many of them affect the outcome.
        outcome: "binary", for logistic regression, or "continuous", for the Lasso.
        auc: For a binary outcome, the AUC of the true model before any flips.
        r2: For a continuous outcome, the share of its variance that the true model explains.
        cases: For a binary outcome, the share of the samples that are cases before any flips. The default is 0.5.
        flips: The share of binary labels that are reversed at random.
        borderline: The share of binary labels that are wrong as close calls. It is another way to give `auc`.
        teacher: The sizes of the effects: "equal" (or "ternary"), "gaussian", "laplace" or a list.
        correlation: Between any two inputs of one group, or 0 for independent inputs.
        group: How many inputs a group has.
        pilot: In place of those two, a table of the same inputs with a row for each sample, or its `Pilot`.
        together: How many relevant inputs share a group and a sign, as the genes of one pathway may.
        precision: One minus the false discovery rate at which the inputs are tested.
        recall: The share of the relevant inputs that must be picked.
        power: The chance wanted of picking that many. With None, the plan is for the typical study.
        samples: In place of `power`, turns the question round: what do this many samples give?
        l1_ratio: Below 1, `estimator()` is an elastic net. It is in the units of `solve`, and the tests ignore it.

    Returns:
        A `Plan`, with the `samples` and their `chance` of success.

    Raises:
        UnreachableError: If 100 samples for each input are too few. It says what they would give.

    Example:
        >>> import sparsity_core as sc
        >>> study = {"inputs": 20000, "relevant": 50, "auc": 0.85, "cases": 0.2, "correlation": 0.5, "group": 20}
        >>> sc.plan(**study).samples
        6795
        >>> round(sc.plan(**study, samples=4000).expected_recall, 2)
        0.34
    """
    if found := plan_at(study, study.samples) if study.samples else plan_of(study):
        return found
    most = plan_at(study, study.most_samples)
    power = f" in {100 * study.power:.10g}% of studies" if study.power else ""
    raise UnreachableError(
        f"a precision of {100 * study.precision:.10g}% at a recall of {100 * study.recall:.10g}%{power} is out of "
        f"reach: even {most.samples:,} samples, {MOST_SAMPLES_PER_INPUT} for each input, find "
        f"{most.expected_recall:.2%} on average, and enough in {most.chance:.1%} of studies. Ask for less"
    )
