"""Carrying out a plan on data, with scikit-learn."""

import warnings
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sparsity_core.model.arguments import shown
from sparsity_core.numerics.arrays import Array

from .fits import fit_at
from .matrices import standardised
from .study import Study

_INTERCEPT_SCALING = 100
"""liblinear penalises the intercept like a weight, so its column is made so large that the penalty hardly acts."""
_MOST_ITERATIONS = 10_000
_RELAXATION = 0.8


def estimator(study: Study, strengths: tuple[float, float], samples: int) -> Any:
    """With these `Fit.strengths`."""
    from sklearn.linear_model import ElasticNet, LogisticRegression

    strength = sum(strengths)
    ratio = strengths[0] / strength
    if not study.is_binary:
        return ElasticNet(alpha=strength / samples, l1_ratio=ratio, max_iter=_MOST_ITERATIONS)
    model = LogisticRegression(
        C=1 / strength, fit_intercept=study.cases != 0.5, max_iter=_MOST_ITERATIONS, random_state=0
    )
    # scikit-learn 1.8 replaced `penalty` with `l1_ratio`, and each version warns of the other's spelling.
    named = model.get_params().get("penalty") == "l2"
    if study.l1_ratio < 1:
        return model.set_params(solver="saga", l1_ratio=ratio, **{"penalty": "elasticnet"} if named else {})
    spelling = {"penalty": "l1"} if named else {"l1_ratio": 1}
    return model.set_params(solver="liblinear", intercept_scaling=_INTERCEPT_SCALING, **spelling)


def _outcomes(study: Study, y: ArrayLike, rows: int) -> Array:
    """Standardised numbers, or 1 for the rarer label and 0 for the other."""
    import pandas as pd

    values = np.asarray(y, dtype=object)
    if values.shape not in ((rows,), (rows, 1)):
        raise ValueError(f"y must have one value for each of the {rows:,} rows of X, but its shape is {values.shape}")
    if not study.is_binary:
        return standardised("y", values.reshape(-1, 1))[:, 0]
    column = pd.Series(values.ravel())
    if column.isna().any():
        raise ValueError(f"y has a missing label in row {column.isna().argmax()}: leave out that sample")
    counts = column.value_counts()
    if len(counts) != 2:
        found = ", ".join(f"{shown(label)} ({count:,})" for label, count in counts.head(5).items())
        raise ValueError(f"y must have two labels for a binary outcome, but has {len(counts):,}: {found}")
    return np.asarray(column == counts.index[1], dtype=float)


def pick(study: Study, X: ArrayLike, y: ArrayLike) -> NDArray[np.intp]:
    inputs = standardised("X", X)
    rows, columns = inputs.shape
    if columns != study.inputs:
        raise ValueError(
            f"X has {columns:,} columns, but the plan is for {study.inputs:,} inputs. "
            f"Give a row for each sample, or plan again with inputs={columns}"
        )
    outcomes = _outcomes(study, y, rows)
    if study.is_binary and abs(outcomes.mean() - 0.5) > 1 / np.sqrt(rows):
        # Further from balance than chance explains, so the fit needs an intercept whatever was planned.
        rarer = max(float(outcomes.mean()), 0.01)
        study = replace(study, cases=rarer, auc=study.described()["auc"], borderline=None)
    l1, l2 = fit_at(study, min(rows, study.most_samples)).strengths
    # A penalty above the strongest pull on any weight at zero leaves nothing, which few samples can bring about.
    pull = abs((outcomes - outcomes.mean()) @ inputs).max()
    model = estimator(study, (min(l1, _RELAXATION * pull) or l1, l2), rows)
    sizes = abs(model.fit(inputs, outcomes).coef_.ravel())
    picks = np.argsort(-sizes, kind="stable")[: min(study.keep, np.count_nonzero(sizes))]
    if picks.size < study.hits:
        warnings.warn(
            f"these {rows:,} samples leave only {picks.size:,} of the weights non-zero, "
            f"and the recall takes {study.hits:,}: the list is too short to meet it",
            stacklevel=3,
        )
    return picks
