"""A p-value for each input, from the debiased Lasso with Bellec's adjustment for degrees of freedom."""

import math
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from scipy.special import ndtr, ndtri, stdtr

from sparsity_core.errors import ConvergenceError
from sparsity_core.model.arguments import Range
from sparsity_core.numerics.arrays import Array
from sparsity_core.numerics.descent import LOGISTIC, SQUARED, Descent, Loss

from .data import aligned, as_table, checked_inputs, checked_outcome, covariate_basis
from .samples import refuse_faulty_samples
from .structure import ROUNDING, components, own_parts, project_out

if TYPE_CHECKING:
    import pandas as pd

_PENALTIES = 3.6 * 0.8 ** np.arange(25)
"""In units of the residual's length before any input is fitted, which is the noise in an input's correlation."""
_AIM = 1e-3
_COST_OF_FREEDOM = 30
"""Each input in use takes a degree of freedom from Student's t, so a fit that is sparser than the best predictor tests
better. For least squares the loss is weighed by 1 + this/V, as measured in simulations."""
_WORTH_A_LOOK = 2
"""No input with a smaller score is picked at a usual rate, so its score is not refined."""
_TILTS = 1.15 ** np.arange(-20, 4)

Progress = Callable[[str], object]


class _Chosen(NamedTuple):
    left_out_loss: float
    weights: Array
    predictions: Array
    freedom: float
    """V = tr[D − DA(AᵀDA)⁻¹AᵀD], for the curvatures D and the columns A that are in use."""


def _loss(y: Array, unpenalised: Array) -> tuple[Loss, Array, float]:
    """The loss, the outcome as it takes it, and the length of the residual that the unpenalised columns leave."""
    if len(np.unique(y)) == 2:
        signs = np.where(y == y.max(), 1.0, -1.0)
        null = Descent(np.zeros((len(y), 1)), signs, LOGISTIC, 1, unpenalised)
        null.descend(1, _AIM)
        # Where these columns all but separate the classes, a logistic fit learns from too few samples, or has no end.
        if null.curvature.sum() > 2 * unpenalised.shape[1]:
            return LOGISTIC, signs, float(np.linalg.norm(null.residual))
    y = (y - y.mean()) / np.ptp(y)
    rest = y - unpenalised @ (y @ unpenalised) / len(y)
    if rest @ rest < ROUNDING * (y @ y):
        raise ValueError("the covariates decide y completely, so nothing is left for X to explain: is y among them?")
    return SQUARED, rest / np.linalg.norm(rest), 1.0


def _best_fit(inputs: Array, y: Array, loss: Loss, unpenalised: Array, unit: float, progress: Progress) -> _Chosen:
    """Lower the penalty until the loss on left-out samples, which one fit can estimate, has risen twice."""
    descent, fits = Descent(inputs, y, loss, 1, unpenalised), list[_Chosen]()
    for step, penalty in enumerate(unit * _PENALTIES):
        progress(f"fitting penalty {step + 1}")
        descent.descend(penalty, _AIM)
        if not descent.miss(penalty) < 10 * _AIM:
            raise ConvergenceError("the penalised fit did not reach its minimum")
        used = unpenalised.shape[1] + np.count_nonzero(descent.weights)
        if fits and used >= len(y) - 1:
            break
        freedom = float(len(y) - used)
        if loss is LOGISTIC:
            columns = np.hstack([unpenalised, inputs[:, descent.weights != 0]], dtype=np.float32)
            weighted = columns * descent.curvature.astype(np.float32)[:, None]
            inverse = np.linalg.pinv(columns.T @ weighted, 1e-6, hermitian=True)
            freedom = float(descent.curvature.sum() - np.sum(inverse * (weighted.T @ weighted)))
        left_out = loss.total(y, descent.predictions - descent.residual * used / max(freedom, ROUNDING))
        fits.append(_Chosen(left_out, descent.weights, descent.predictions, freedom))
        if len(fits) > 2 and fits[-1].left_out_loss > fits[-2].left_out_loss > 1.000001 * fits[-3].left_out_loss:
            break
    cost = _COST_OF_FREEDOM if loss is SQUARED else 0
    return min(fits, key=lambda fit: fit.left_out_loss * (1 + cost / max(fit.freedom, 1)))


def _resampled(z: float, own: Array, residual: Array) -> float:
    """The normal score of z, if each sample took its value of the input at random from those that were measured.

    It is √(2 max[tz − K(t)]) for the cumulants K of their sum with the residual, and z itself for a normal input.
    A skewed or sparse input, above all with few cases, reaches a large z far more easily.
    """
    values, weights = np.sign(z) * own / own.std(), (residual - residual.mean()) / residual.std() / len(own) ** 0.5
    z = max(abs(z), values @ weights)  # The debiasing is linear, and understates an effect on a few samples.
    tilts = np.outer(z * _TILTS, weights)
    grid = np.linspace(-1, 1, 24) * np.abs(tilts).max()
    # One value's cumulant function over its argument squared is smooth, so a coarse grid serves all samples.
    curve = np.log(np.exp(np.minimum(np.outer(grid, values), 600)).mean(axis=1)) / grid**2
    return math.sqrt(2 * np.max(z**2 * _TILTS - np.sum(np.interp(tilts, grid, curve) * tilts**2, axis=1), initial=0))


def _debiased(inputs: Array, y: Array, loss: Loss, fit: _Chosen, freedom: int) -> Array:
    """Each input's normal score, from t = (V·w + uᵀψ)/|ψ| with ψ the residual and |u|² = `freedom`."""
    residual, curvature = loss.derivatives(y, fit.predictions)
    length, root = np.linalg.norm(residual), math.sqrt(freedom)
    # A fitted input shortens the residual, as in Student's t. With few cases, few samples make up that residual.
    degrees = min(freedom - np.count_nonzero(fit.weights), 10 * length**4 / np.sum(residual**4))

    def normal(t: Any) -> Any:
        return -np.sign(t) * ndtri(np.maximum(stdtr(degrees, -np.abs(t)), 1e-300))

    z = normal((fit.freedom * fit.weights + root * (residual.astype(np.float32) @ inputs)) / length)
    for place, own, neighbours in own_parts(inputs, np.flatnonzero(np.abs(z) > _WORTH_A_LOOK), freedom):
        share, effect = own @ own, fit.freedom * fit.weights[place]
        field = (effect * share + root * own @ residual) * math.sqrt(1 - neighbours / freedom)
        z[place] = normal(field / length / math.sqrt(share)) if share > ROUNDING else 0
        if abs(z[place]) > _WORTH_A_LOOK:
            without = loss.derivatives(y, fit.predictions - own * root * effect / curvature.sum())[0]
            z[place] = math.copysign(min(abs(z[place]), _resampled(z[place], own, without)), z[place])
    return np.asarray(z)


def scores(inputs: Array, y: Array, basis: Array, progress: Progress = lambda _: None) -> tuple[Array, Array, Array]:
    """Each input's z, p and q, or NaN if nothing is left of it. It overwrites `inputs`, which are stored by column.

    The orthonormal `basis` spans a constant and the covariates.
    """
    from scipy.stats import false_discovery_control

    rows, count = inputs.shape
    progress("finding broad components")
    project_out(inputs, basis)
    broad = components(inputs, rows - basis.shape[1], rows // 10)
    basis = np.hstack([basis, broad])
    varies = project_out(inputs, broad) > ROUNDING
    freedom, unpenalised = rows - basis.shape[1], basis * math.sqrt(rows)
    loss, y, unit = _loss(y, unpenalised)
    inputs *= math.sqrt(freedom)
    fit = _best_fit(inputs, y, loss, unpenalised, unit, progress)
    inputs /= math.sqrt(freedom)
    progress("adjusting for neighbours")
    z, q = np.where(varies, _debiased(inputs, y, loss, fit, freedom), np.nan), np.full(count, np.nan)
    p = 2 * ndtr(-np.abs(z))
    q[varies] = false_discovery_control(p[varies])
    return z, p, q


def discover(
    X: Any, y: Any, fdr: float = 0.1, covariates: Any = None, *, progress: Progress | None = None
) -> "pd.DataFrame":
    """Test whether each input tells something about the outcome that the other inputs do not.

    Args:
        X: A row for each sample and a column for each input, in any units. A DataFrame gives the inputs their names.
        y: Two labels, or numbers. If it and `X` are pandas objects, their rows are matched by name.
        fdr: The share of false picks to allow, on average.
        covariates: Columns to adjust for, with no penalty and no test. Those of text or categories are categorical.
        progress: Called with a few words as each stage starts.

    Returns:
        A pandas table with a row for each input, in X's order: `z`, its two-sided `p`, Benjamini and Hochberg's `q`,
        and whether it is `picked`. A constant input has NaN, and copies of one input share one test.

    Example:
        >>> import numpy as np
        >>> import sparsity_core as sc
        >>> random = np.random.default_rng(0)
        >>> X = random.normal(size=(200, 500))
        >>> found = sc.discover(X, X[:, 3] - X[:, 7] + random.normal(size=200))
        >>> found.index[found["picked"]].tolist()
        [3, 7]
    """
    import pandas as pd

    rate, table = Range("fdr", 0, 1).number(fdr), as_table("X", X)
    progress = progress or (lambda _: None)
    progress("checking the data")
    labels = next((given.index for given in (X, y) if isinstance(given, pd.DataFrame | pd.Series)), None)
    outcome = checked_outcome(aligned("y", y, table, labels))
    others = table.iloc[:, :0] if covariates is None else aligned("covariates", covariates, table, labels)
    basis = covariate_basis(others)
    inputs = checked_inputs("X", table)
    refuse_faulty_samples("X", table, inputs.columns)
    z, p, q = (np.append(values, np.nan)[inputs.places] for values in scores(inputs.columns, outcome, basis, progress))
    return pd.DataFrame({"z": z * inputs.signs, "p": p, "q": q, "picked": q <= rate}, index=table.columns)
