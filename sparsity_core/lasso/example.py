"""One draw of the noisy cubic, with its cross-validated Lasso and ridge fits."""

import math
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from sparsity_core.model.arguments import Range
from sparsity_core.model.results import Result
from sparsity_core.numerics.arrays import Array, frozen
from sparsity_core.numerics.convergence_warnings import without_convergence_warnings

from .cubic import LinearModel, features, true_curve
from .path import LassoPath, lasso_path

SEED = Range("seed", 0, math.inf)
SAMPLES = Range("samples", 10, 5000)
NOISE = Range("noise", 0, 1e50)

_TOLERANCE = 1e-8
_MAX_SWEEPS = 100_000


@dataclass(frozen=True, eq=False, repr=False)
class CrossValidation(Result):
    """The held-out mean squared error over five folds, and its standard error, by rising penalty.

    `unconverged` marks the penalties at which coordinate descent missed its tolerance in some fold.
    """

    penalties: Array
    errors: Array
    standard_errors: Array
    unconverged: Array


@dataclass(frozen=True, eq=False, repr=False)
class CubicExample(Result):
    """The data `x`, `y` and the fits to them.

    `penalty` is the cross-validated λ of mean((y − w₀ − w·φ)²) + λ‖w‖₁, twice scikit-learn's alpha.
    `ridge_penalty` is the λ of mean((y − w₀ − w·φ)²) + λ‖w‖₂², scikit-learn's alpha over the sample count.
    `converged` says whether `lasso` met scikit-learn's tolerance; `path.at(penalty)` does not depend on it.
    """

    x: Array
    y: Array
    penalty: float
    lasso: LinearModel
    converged: bool
    ridge_penalty: float
    ridge: LinearModel
    cross_validation: CrossValidation
    path: LassoPath

    def _headline(self) -> list[str]:
        return ["x", "y", "penalty", "converged", "lasso_coefficients", "ridge_coefficients"]

    @property
    def lasso_coefficients(self) -> Array:
        """Twenty coefficients: of x to x¹⁰, then of sin 2πx to sin 20πx."""
        return self.lasso.coefficients

    @property
    def ridge_coefficients(self) -> Array:
        """In the order of `lasso_coefficients`."""
        return self.ridge.coefficients


def cubic_example(seed: int = 697, samples: int = 100, noise: float = 0.01) -> CubicExample:
    """LinearModel y = 0.2x + 0.3x² + 0.4x³ + normal noise with twenty features, for x uniform on [−1, 1].

    Args:
        seed: The same seed draws the same data.
        samples: From 10 to 5,000.
        noise: The noise's standard deviation.

    Returns:
        The data, the whole path, and the fits of scikit-learn's `LassoCV(max_iter=100000, tol=1e-8)` and `RidgeCV()`.
        Where coordinate descent does not converge, `converged` says so and nothing warns.

    Example:
        >>> import sparsity_core as sc
        >>> sc.lasso.cubic_example().lasso_coefficients[:3].round(1).tolist()
        [0.2, 0.3, 0.4]
    """
    return _example(SEED.integer(seed), SAMPLES.integer(samples), NOISE.number(noise))


@lru_cache(maxsize=128)
def _example(seed: int, samples: int, noise: float) -> CubicExample:
    from sklearn import linear_model

    rng = np.random.default_rng(seed)
    x = rng.uniform(-1, 1, samples)
    y = true_curve(x) + rng.normal(0, noise, samples)
    design = features(x)
    unconverged = []

    def watched_path(fold_design: Array, fold_y: Array, **options: Any) -> Any:
        """LassoCV keeps no record of how its folds converged, so their duality gaps are read here."""
        alphas, coefficients, gaps = linear_model.lasso_path(fold_design, fold_y, **options)
        unconverged.append(gaps > _TOLERANCE * fold_y.var())
        return alphas, coefficients, gaps

    lasso = linear_model.LassoCV(max_iter=_MAX_SWEEPS, tol=_TOLERANCE)
    lasso.path = watched_path
    with without_convergence_warnings():
        lasso.fit(design, y)
        ridge = linear_model.RidgeCV().fit(design, y)

    fold_errors = lasso.mse_path_[::-1]
    return CubicExample(
        x=frozen(x),
        y=frozen(y),
        penalty=2 * float(lasso.alpha_),
        lasso=LinearModel(float(lasso.intercept_), frozen(lasso.coef_ + 0.0)),
        converged=bool(lasso.dual_gap_ <= _TOLERANCE * y.var()),
        ridge_penalty=float(ridge.alpha_) / samples,
        ridge=LinearModel(float(ridge.intercept_), frozen(ridge.coef_)),
        cross_validation=CrossValidation(
            penalties=frozen(2 * lasso.alphas_[::-1]),
            errors=frozen(fold_errors.mean(axis=1)),
            standard_errors=frozen(fold_errors.std(axis=1, ddof=1) / math.sqrt(fold_errors.shape[1])),
            unconverged=frozen(np.any(unconverged, axis=0)[::-1]),
        ),
        path=lasso_path(design, y),
    )
