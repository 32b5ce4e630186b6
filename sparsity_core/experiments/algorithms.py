"""A user's own algorithm: an estimator in the manner of scikit-learn, or a function (X, y) -> weights."""

import math
import pickle
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from sparsity_core.model.arguments import shown
from sparsity_core.numerics.arrays import Array
from sparsity_core.numerics.descent import Estimate

# Reading a pipeline's weights takes N² operations, in batches of this many entries.
MOST_PROBED_INPUTS = 50_000
PROBE_ENTRIES = 2_000_000


class WeightsError(ValueError):
    """What an algorithm gave cannot be read as one weight for each input."""


@dataclass(frozen=True, eq=False)
class Algorithm:
    name: str
    source: Any = field(repr=False)

    def __reduce__(self) -> tuple[Any, ...]:
        """By value, so that a lambda, or a function from a notebook, reaches any worker process."""
        import cloudpickle

        return _unpickled, (self.name, cloudpickle.dumps(self.source))

    def __str__(self) -> str:
        return self.name

    def fit(self, X: Array, y: Array, random: np.random.Generator, where: str) -> Estimate:
        """It works on copies, which it may overwrite. The intercept is NaN if the algorithm does not tell it."""
        X, y, source = X.copy(), y.copy(), self.source
        try:
            given, offset = _fitted(source, X, y, random) if hasattr(source, "fit") else (source(X, y), None)
            weights, offset = _checked_weights(given, X.shape[1]), np.asarray(offset)
        except WeightsError as error:
            raise ValueError(f"{where}: {error}") from None
        except Exception as error:
            raise RuntimeError(f"{where} raised {type(error).__name__}: {error}") from error
        return Estimate(weights, float(offset.item()) if offset.size == 1 and offset.dtype.kind in "iuf" else math.nan)


def _checked_weights(given: Any, size: int) -> Array:
    try:
        weights = np.asarray(given)
    except ValueError:
        weights = np.asarray(None)
    if weights.dtype.kind not in "biuf":
        raise WeightsError(f"the weights must be {size} real numbers, got {shown(given)}")
    if weights.shape not in ((size,), (1, size), (size, 1)):
        raise WeightsError(f"the weights must have the shape ({size},), one for each input, got {weights.shape}")
    if not np.isfinite(weights).all():
        raise WeightsError(f"{np.sum(~np.isfinite(weights))} of the {size} weights are NaN or infinite")
    return weights.astype(float).ravel()


def _unpickled(name: str, source: bytes) -> Algorithm:
    return Algorithm(name, pickle.loads(source))


def _fitted(template: Any, X: Array, y: Array, random: np.random.Generator) -> tuple[Any, Any]:
    """The weights and the intercept, as the estimator has them."""
    from sklearn.base import clone

    estimator = clone(template, safe=False)
    if hasattr(estimator, "get_params") and hasattr(estimator, "set_params"):
        settings = estimator.get_params().items()
        unseeded = [name for name, value in settings if name.endswith("random_state") and value is None]
        estimator.set_params(**{name: int(random.integers(2**31)) for name in unseeded})
    estimator.fit(X, y)
    estimator = getattr(estimator, "best_estimator_", estimator)
    if hasattr(estimator, "coef_"):
        return estimator.coef_, getattr(estimator, "intercept_", None)
    return _slopes(estimator, X.shape[1], random)


def _slopes(estimator: Any, size: int, random: np.random.Generator) -> tuple[Array, Array]:
    """The slope of the output along each input, and the output at the origin.

    The `coef_` of a pipeline's last step would not do: it weighs inputs that were scaled, dropped or mixed.
    """
    output = getattr(estimator, "decision_function", None) or getattr(estimator, "predict", None)
    if output is None:
        raise WeightsError("the fitted estimator has no coef_")
    if size > MOST_PROBED_INPUTS:
        raise WeightsError(
            f"above {MOST_PROBED_INPUTS:,} inputs an estimator needs a coef_: pass a function that returns its weights"
        )
    origin, batch = np.ravel(output(np.zeros((1, size)))), PROBE_ENTRIES // size
    units = (np.eye(min(batch, size - start), size, start) for start in range(0, size, batch))
    slopes = np.concatenate([np.ravel(output(rows)) - origin for rows in units])
    # On the scale of the examples and far above it, since a tree can be flat around the origin.
    points = random.standard_normal((32, size)) * np.geomspace(size**-0.5, 10, 32)[:, None]
    expected = points @ slopes
    rounding = 1e-6 * np.abs(expected).max() + 1e-9 * np.abs(origin).max()
    if np.abs(np.ravel(output(points)) - origin - expected).max() > rounding:
        raise WeightsError("the fitted estimator has no coef_, and its output is not linear in the inputs")
    return slopes, origin
