"""`plan`, and the answer that it gives."""

import math
from dataclasses import dataclass, fields
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sparsity_core.errors import UnreachableError
from sparsity_core.model.arguments import Range
from sparsity_core.model.results import Result
from sparsity_core.model.teacher import TeacherLike

from . import picking
from .fits import Fit, fit_at
from .search import chance_of, sufficient_fit
from .study import MOST_SAMPLES_PER_INPUT, Study


@dataclass(frozen=True, eq=False, repr=False)
class Plan(Result):
    """What `plan` was asked, and its answer. What belongs to the other kind of outcome is None.

    A study fits `estimator()` to `samples` samples and keeps the `keep` largest of its non-zero weights. It succeeds,
    with the probability `chance`, if at least `hits` of those belong to relevant inputs.

    Example:
        >>> import sparsity_core as sc
        >>> plan = sc.plan(inputs=20000, relevant=50, flips=0.05)
        >>> plan.samples, plan.keep, plan.hits, round(plan.chance, 2)
        (1375, 44, 40, 0.58)
    """

    inputs: int
    relevant: int
    precision: float
    recall: float
    flips: float
    borderline: float
    teacher: str | tuple[float, ...]
    samples: int
    """α times the inputs, rounded up."""
    alpha: float
    penalty: float
    """The best λ at that α."""
    C: float | None
    """The same penalty as `LogisticRegression` takes it, for standardised inputs. For L1 alone it is 1/(λ√inputs)."""
    picks: float
    """How many of the largest weights it takes to reach the recall, on average, and never fewer than `hits`."""
    generalization_error: float
    outcome: str
    auc: float | None
    r2: float | None
    cases: float | None
    correlation: float
    group: int
    l1_ratio: float
    power: float | None
    noise: float
    """γ, for the sparsity relevant/inputs."""
    keep: int
    hits: int
    chance: float
    expected_precision: float
    expected_recall: float
    """Those of the list that is kept."""
    fitted_auc: float | None
    fitted_r2: float | None
    """The fitted model's own, on new samples."""
    case_samples: int | None
    control_samples: int | None
    lasso_alpha: float | None
    """The penalty as `ElasticNet` takes it, for standardised inputs and a standardised outcome."""
    _fit: Fit

    def _headline(self) -> list[str]:
        study = self._fit.study
        usual = Study.checked(inputs=study.inputs, relevant=study.relevant).described()
        asked = [field.name for field in fields(study) if getattr(study, field.name) is not None]
        names = ["teacher" if name == "shape" else name for name in asked[4:]]
        unusual = [name for name in names if getattr(self, name) not in (usual[name], None)]
        return [*asked[:4], *unusual, "samples", "keep", "chance"]

    @property
    def recorded_aucs(self) -> tuple[float, float] | None:
        """`auc` and `fitted_auc` against the labels as they are recorded, flips included."""
        if self.auc is None or self.fitted_auc is None:
            return None
        return self._fit.study.after_flips(self.auc), self._fit.study.after_flips(self.fitted_auc)

    def estimator(self) -> Any:
        """The model that the plan assumes, for `samples` rows of standardised inputs.

        Returns:
            An unfitted scikit-learn `LogisticRegression`, or for a continuous outcome an `ElasticNet`, which expects
            that outcome to be standardised too. Once fitted, its `coef_` holds the weights.

        Example:
            >>> import sparsity_core as sc
            >>> round(sc.plan(inputs=20000, relevant=50, flips=0.05).estimator().C, 4)
            0.0296
        """
        return picking.estimator(self._fit.study, self._fit.strengths, self.samples)

    def pick(self, X: ArrayLike, y: ArrayLike) -> NDArray[np.intp]:
        """Carry out the plan on real data: standardise it, fit it, and keep the largest weights.

        The penalty is the best for as many samples as there are, which need not be `samples`. If too few weights are
        left for the study to succeed, a warning says so.

        Args:
            X: A row for each sample and a column for each of the `inputs`, in any units.
            y: The outcome of each sample: numbers, or for a binary outcome any two labels.

        Returns:
            The positions of at most `keep` columns, the largest weight first.

        Example:
            >>> import numpy as np
            >>> import sparsity_core as sc
            >>> X = np.random.default_rng(0).normal(size=(200, 100))
            >>> y = np.where(X[:, 3] + X[:, 7] > 0, "case", "control")
            >>> sorted(sc.plan(inputs=100, relevant=2).pick(X, y).tolist())
            [3, 7]
        """
        return picking.pick(self._fit.study, X, y)


def plan_with(fit: Fit) -> Plan:
    study, binary, strength = fit.study, fit.study.is_binary, sum(fit.strengths)
    count = math.ceil(round(fit.samples, 6))  # A whole number of samples comes back from α with a rounding error.
    kept, cases = fit.kept, round(count * study.cases)
    return Plan(
        **study.described(),
        samples=count,
        alpha=fit.solution.alpha,
        penalty=fit.penalty,
        C=1 / strength if binary else None,
        lasso_alpha=None if binary else strength / count,
        picks=max(fit.shortlist.total, float(study.hits)),
        generalization_error=fit.solution.generalization_error,
        chance=chance_of(fit),
        expected_precision=kept.precision,
        expected_recall=kept.true / study.relevant,
        fitted_auc=fit.score if binary else None,
        fitted_r2=None if binary else fit.score,
        case_samples=cases if binary else None,
        control_samples=count - cases if binary else None,
        _fit=fit,
    )


def plan_of(study: Study) -> Plan | None:
    """None if the targets are out of reach."""
    fit = sufficient_fit(study)
    return plan_with(fit) if fit else None


def _out_of_reach(study: Study) -> UnreachableError:
    fit = fit_at(study, study.most_samples)
    best, power = fit.shortlist, f" in {100 * study.power:.10g}% of studies" if study.power else ""
    return UnreachableError(
        f"a precision of {100 * study.precision:.10g}% at a recall of {100 * study.recall:.10g}%{power} is out of "
        f"reach: even {study.most_samples:,} samples, {MOST_SAMPLES_PER_INPUT} for each input, give "
        f"{best.precision:.2%} at {best.true / study.relevant:.2%}, and meet both targets in {chance_of(fit):.1%} of "
        "studies. Ask for less"
    )


def plan(
    *,
    inputs: int,
    relevant: int,
    precision: float = 0.9,
    recall: float = 0.8,
    flips: float = 0.0,
    borderline: float | None = None,
    teacher: TeacherLike = "ternary",
    outcome: str = "binary",
    auc: float | None = None,
    r2: float | None = None,
    cases: float | None = None,
    correlation: float = 0.0,
    group: int = 1,
    l1_ratio: float = 1.0,
    power: float | None = None,
    samples: int | None = None,
) -> Plan:
    """The fewest samples with which a study finds the inputs that matter, or what a given number would find.

    The defaults are a best case: independent inputs that decide the outcome entirely, and as many cases as controls.

    Args:
        inputs: How many things are measured on each sample, up to 1,000,000.
        relevant: How many of them affect the outcome.
        precision: The share of the picks that must be real, which is 1 minus the false discovery rate.
        recall: The share of the relevant inputs that must be picked.
        flips: The share of binary labels that are reversed at random.
        borderline: The share of binary labels that are wrong as close calls. It is another way to give `auc`.
        teacher: The sizes of the effects: "equal" (or "ternary"), "gaussian", "laplace" or a list.
        outcome: "binary", for logistic regression, or "continuous", for the Lasso.
        auc: For a binary outcome, the AUC of the true model before any flips. The default is 1.
        r2: For a continuous outcome, the share of its variance that the true model explains. The default is 1.
        cases: For a binary outcome, the share of the samples that are cases. The default is 0.5.
        correlation: Between any two inputs of one group.
        group: How many inputs a group has.
        l1_ratio: Below 1, the fit is an elastic net. It is in the units of `solve`, and `estimator()` converts it.
        power: The chance of success wanted. Without it, the plan is for the typical study.
        samples: Turns the question round: what do this many samples give?

    Returns:
        A `Plan`, with the `samples`, their `chance` of success and the `estimator()` to fit.

    Raises:
        UnreachableError: If 100 samples for each input are too few. It says what they would give.

    Example:
        >>> import sparsity_core as sc
        >>> plan = sc.plan(inputs=20000, relevant=50, flips=0.05, power=0.8)
        >>> plan.samples
        1445
        >>> round(sc.plan(inputs=20000, relevant=50, flips=0.05, samples=1000).expected_recall, 2)
        0.59
    """
    study = Study.checked(
        inputs=inputs,
        relevant=relevant,
        precision=precision,
        recall=recall,
        teacher=teacher,
        outcome=outcome,
        flips=flips,
        borderline=borderline,
        auc=auc,
        r2=r2,
        cases=cases,
        correlation=correlation,
        group=group,
        l1_ratio=l1_ratio,
        power=power,
    )
    if samples is None:
        if found := plan_of(study):
            return found
        raise _out_of_reach(study)
    if power is not None:
        raise ValueError("samples and power each fix the other: give samples to get the chance, or power to get them")
    return plan_with(fit_at(study, Range("samples", study.fewest_samples, study.most_samples).integer(samples)))
