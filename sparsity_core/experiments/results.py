"""What `instance` and `run` return."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from sparsity_core.model.arguments import Range
from sparsity_core.model.covariance import Covariance
from sparsity_core.model.options import PENALTY, Options
from sparsity_core.numerics.arrays import Array, frozen
from sparsity_core.numerics.descent import SQUARED, penalised_path
from sparsity_core.theory.problem import Model

from .groups import squared_error
from .instances import nearest_count
from .records import MEASURES, OCCASIONAL_MEASURES, SOLVED, STATUSES, ReadOnlyArrays, Record
from .summaries import mean_and_error
from .tasks import Task

if TYPE_CHECKING:
    import pandas as pd

PRINTED_ALPHAS = 10
_THRESHOLDS = Range("threshold", 0, math.inf)
_WEIGHTS = Range("weights", -math.inf, math.inf)


@dataclass(frozen=True, eq=False)
class Dataset(ReadOnlyArrays):
    """One problem, as `instance` gives it. Without noise, a continuous y is X @ teacher, and a binary one its sign.

    Example:
        >>> import sparsity_core as sc
        >>> sc.experiments.instance(0.8)
        Dataset(160 examples of 200 inputs, 10 relevant)
    """

    X: Array
    """A row for each example, divided by √N."""
    y: Array
    """The labels ±1, or a continuous outcome."""
    teacher: Array
    _covariance: Covariance

    def lasso_path(self, penalties: ArrayLike, l1_ratio: float = 1.0) -> Iterator[Array]:
        """Fit the Lasso, or the elastic net, at one penalty after another. Falling penalties are quickest.

        Args:
            penalties: A flat sequence of λ, as in `sc.solve`.
            l1_ratio: The share of L1 in the penalty, down to 0 for ridge.

        Returns:
            An iterator of weights. Each fit is made when it is asked for, and starts from the last.

        Example:
            >>> import sparsity_core as sc
            >>> data = sc.experiments.instance(0.8, outcome="continuous")
            >>> [int((weights != 0).sum()) for weights in data.lasso_path([10, 0.001])]
            [0, 10]
        """
        strengths, ratio = PENALTY.sequence(penalties).tolist(), Options.checked(l1_ratio=l1_ratio).l1_ratio
        return (frozen(fit.weights) for fit in penalised_path(self.X, self.y, SQUARED, strengths, ratio))

    def squared_error(self, weights: ArrayLike) -> Any:
        """How well weights would predict the noiseless signal on new examples.

        Args:
            weights: One for each input, or a row of them for each of several fits.

        Returns:
            The mean squared error over the signal's variance: a float, or an array with an entry for each row.

        Example:
            >>> import sparsity_core as sc
            >>> data = sc.experiments.instance(0.8, outcome="continuous")
            >>> data.squared_error(data.teacher / 2)
            0.25
        """
        array = _WEIGHTS.array(weights)
        if array.shape[-1:] != self.teacher.shape:
            raise ValueError(f"weights must have {self.teacher.size} columns, got the shape {array.shape}")
        errors = squared_error(array, self.teacher, self._covariance)
        return errors if errors.ndim else float(errors)

    def __repr__(self) -> str:
        examples, size = self.X.shape
        return f"Dataset({examples:,} examples of {size:,} inputs, {np.count_nonzero(self.teacher):,} relevant)"


@dataclass(frozen=True, eq=False, kw_only=True)
class Runs(ReadOnlyArrays):
    """What `run` was asked, and what came of it.

    Every array but `alpha` and `penalty` has a row for each α and a column for each instance. The measures are NaN
    wherever `status` is not "solved". The arguments of `run` that describe the problem are attributes too.

    Example:
        >>> import sparsity_core as sc
        >>> runs = sc.experiments.run("convex", [0.4, 0.8], size=40, instances=3)
        >>> runs.generalization_error.shape, runs.counts["solved"].tolist()
        ((2, 3), [3, 3])
    """

    task: Task
    """What its tasks share. An algorithm or a matrix of one's own is there by its name alone."""
    alpha: Array
    penalty: Array | None
    """For a penalised method: the λ used at each α."""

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
    squared_error: Array | None = None
    """With a continuous outcome: that of the prediction, over the signal's variance."""
    intercept: Array | None = None
    auc: Array | None = None
    """These two, unless `cases` is 1/2."""

    weights: Array | None = None
    teachers: Array | None = None
    """On request: the weights as fitted and the true ones, along a last axis."""
    _sizes: Array | None = None
    """Each |J|, counted as negative where the input is not relevant. Large sweeps keep them on request only."""

    def __getattr__(self, name: str) -> Any:
        if name == "task" or name not in self.task.settings():  # A copy is asked for its task before it has one.
            raise AttributeError(f"'Runs' object has no attribute {name!r}")
        return self.task.settings()[name]

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self.task.settings()]

    @property
    def method(self) -> str:
        return str(self.task.method)

    @property
    def model(self) -> Model | None:
        """The theory's, for a penalised method."""
        return self.task.model

    @property
    def counts(self) -> Mapping[str, Array]:
        """For each status, how many instances have it at each α."""
        return {status: frozen((self.status == status).sum(axis=1)) for status in STATUSES}

    @property
    def _measures(self) -> dict[str, Array]:
        names = (*MEASURES, *OCCASIONAL_MEASURES)
        return {name: values for name in names if (values := getattr(self, name)) is not None}

    def precision_recall(self, threshold: ArrayLike) -> tuple[Array, Array]:
        """Precision and recall when an input is picked if its |J| exceeds the threshold, as on a `Solution`.

        Args:
            threshold: A number or an array, on the scale |J|² = N.

        Returns:
            Two arrays with a row for each α and a column for each instance, and then the axes of `threshold`.
            The precision is NaN where nothing is picked.

        Example:
            >>> import sparsity_core as sc
            >>> runs = sc.experiments.run(lambda X, y: y @ X, [4], instances=1)
            >>> runs.precision.item(), [values.item() for values in runs.precision_recall(2.0)]
            (0.05, [1.0, 1.0])
        """
        thresholds = _THRESHOLDS.array(threshold)
        if self._sizes is None:
            raise ValueError("this sweep was too large to keep its weights unasked: run it with keep_weights=True")
        true, false = np.empty((2, *self.status.shape, *thresholds.shape))
        for place, cut in np.ndenumerate(thresholds):
            true[..., *place], false[..., *place] = (self._sizes > cut).sum(-1), (self._sizes < -cut).sum(-1)
        true[self.status != SOLVED] = math.nan
        with np.errstate(invalid="ignore"):  # 0/0 is the NaN that is wanted.
            return frozen(true / (true + false)), frozen(true / nearest_count(self.size * self.sparsity))

    def to_frame(self) -> "pd.DataFrame":
        """The results with all that made them, so that tables can be concatenated and grouped.

        Returns:
            A pandas table with a row for each α and instance, and the same columns for every method.

        Example:
            >>> import sparsity_core as sc
            >>> table = sc.experiments.run("amp", [0.8], size=40, instances=2, noise=0.1).to_frame()
            >>> table[["method", "instance", "size", "noise"]].values.tolist()
            [['amp', 0, 40, 0.1], ['amp', 1, 40, 0.1]]
        """
        import pandas as pd

        places, instances = np.indices(self.status.shape).reshape(2, -1)
        table = pd.DataFrame({"method": self.method, "alpha": self.alpha[places], "instance": instances})
        for name in ("status", *MEASURES, *OCCASIONAL_MEASURES):
            table[name] = math.nan if (values := getattr(self, name)) is None else values.ravel()
        table["penalty"] = math.nan if self.penalty is None else self.penalty[places]
        table["examples"] = [nearest_count(alpha * self.size) for alpha in table["alpha"]]
        return table.assign(**{name: [value] * places.size for name, value in self.task.settings().items()})

    @classmethod
    def table_of(cls, record: Record) -> "pd.DataFrame":
        """The row that `to_frame` has for one finished task."""
        results = {name: np.array([[getattr(record, name)]]) for name in ("status", *MEASURES, *OCCASIONAL_MEASURES)}
        alone = cls(
            task=record.task, alpha=np.array([record.task.alpha]), penalty=np.array([record.penalty]), **results
        )
        return alone.to_frame().assign(instance=record.task.instance.index)

    def __repr__(self) -> str:
        import pandas as pd

        means = {name: mean_and_error(values)[0] for name, values in self._measures.items()}
        columns = {"alpha": self.alpha, "solved": self.counts[SOLVED], **means}
        table = pd.DataFrame(columns).to_string(index=False, float_format="{:.4g}".format, max_rows=PRINTED_ALPHAS)
        count = self.status.shape[1]
        return f"Runs of {self.method}: means over the solved instances, of {count:,} at each alpha\n{table}"
