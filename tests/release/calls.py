"""Calls of everything that docs/api.md and docs/experiments.md named in commit 424d62d, and what they give."""

import math
import pickle
import warnings
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import sparsity_core as sc

_CURVE = (
    "alpha sparsity noise norm teacher field beta overlap generalization_error label_error training_error n_eff"
    " cost q order_parameters residual stable"
)
_DENSITIES = "density(2.5) density([-1,4],'relevant') density(J=[0.3,3],part='irrelevant')"
ATTRIBUTES = {
    "Curve": _CURVE,
    "Solution": f"{_CURVE} gap {_DENSITIES} precision_recall(2.0) precision_recall(threshold=[0,3])",
    "Transition": "alpha error_before error_after",
    "FixedPoint": "alpha generalization_error residual overlap",
    "ConstrainedMinimum": "w loss active",
    "CubicExample": "x[:5] y[:5] penalty lasso_coefficients ridge_coefficients converged lasso ridge path.at(0.01)",
    "Fit": "intercept coefficients error spurious_count",
    "Runs": "method alpha generalization_error n_eff training_error status counts",
}
ERRORS = (
    *(sc.CapacityError, sc.UnreachableError, sc.ConvergenceError),
    *(ValueError, TypeError, RuntimeError, AttributeError),
)
_NAMES = {"sc": sc, "np": np, "pd": pd, "inf": math.inf, "nan": math.nan, "Threads": ThreadPoolExecutor}
_NAMES |= {each.__name__: each for each in (pickle, Ridge, make_pipeline, StandardScaler)}
METHODS = ("none", "convex", "L1", "L0", "amp")

CALLS = [
    "sc.solve(0.8)",
    *(f"sc.solve(0.6, 0.1, 0.02, {norm!r}, 'gaussian')" for norm in ("NONE", "l1", "L0", "Convex", 0.5)),
    *(f"sc.solve(alpha=0.8, norm={norm!r})" for norm in ("none", "L0", "convex", 0, 0.3, 1)),
    "sc.solve(alpha=0.001, sparsity=1, noise=inf, teacher='ternary')",
    "sc.solve(100, 0.001)",
    "sc.solve(0.8, field=3)",
    "sc.solve(1.5, noise=0.3, field=2, beta=4)",
    "sc.solve(4, noise=0.3, norm='none', beta=2)",
    "sc.learning_curve([0.8, 0.4, 5.0], noise=0.1, norm='convex')",
    "sc.learning_curve([0.3, 1.2], 0.1, 0.02, 'L0', 'gaussian')",
    "sc.learning_curve(alphas=[0.5, 1], sparsity=0.1, teacher='ternary', field=1, beta=inf)",
    "sc.branches(0.75)",
    "sc.branches(0.3, 0.1, 0.02, 'L1', 'gaussian', field=inf, beta=inf)",
    "sc.branches(alpha=sc.transition().alpha, sparsity=0.05, noise=0, norm='L0', teacher='ternary')",
    "sc.transition()",
    "sc.transition(0.02, 0.01, 0.2, 'ternary', field=inf, beta=inf)",
    "sc.transition(sparsity=0.05, noise=0, norm='convex', teacher='gaussian')",
    "sc.capacity()",
    "sc.capacity(0.1, 0.3)",
    "sc.capacity(sparsity=0.2, noise=inf)",
    *(
        f"sc.{student}({arguments})"
        for student in ("message_passing", "bayes_optimal")
        for arguments in ("0.3", "[0.2, 0.5, 9], 0.1, 0.05, 'gaussian'", "alpha=1, sparsity=0.2, noise=0.1")
    ),
    *(f"sc.geometry.constrained_minimum([0.5, 0.2], [[1, -0.4], [-0.4, 1]], 0.25, {p})" for p in (0, 0.5, 1, 1.5, 2)),
    "sc.geometry.constrained_minimum(center=[0.5, 0.2], matrix=[[1, 0], [0, 2]], radius=3, p=1)",
    "sc.lasso.cubic_example(seed=697, samples=100, noise=0.01)",
    "sc.lasso.cubic_example(3, 60, 0.05)",
    *(f"sc.experiments.run({method!r}, [0.4, 0.9], size=40, instances=2)" for method in METHODS),
    *(
        f"sc.experiments.run({method.upper()!r}, [0.6], 30, 2, 7, 0.2, 0.05, 'Gaussian', 'Binary')"
        for method in METHODS
    ),
    "sc.experiments.run('L0', [0.6], size=60, instances=2)",
    "sc.experiments.run('convex', [1, 4], size=20, instances=3, noise=inf)",
    "sc.experiments.run('convex', [0.5], size=40, instances=2, patterns='binary')",
    "sc.experiments.run(method='convex', alphas=[0.3], seed=2**32 - 1, instances=1, executor=Threads(1))",
    "[issubclass(sc.CapacityError, ValueError), issubclass(sc.ConvergenceError, RuntimeError)]",
    "sc.solve(5, noise=0.1)",
    "sc.solve(0.8).__setattr__('n_eff', 0)",
    "sc.learning_curve([0.8]).n_eff.flags.writeable",
    "sc.experiments.run('convex', [0.5], 20, 1).n_eff.flags.writeable",
    "sc.solve(0.8, 0.05, 0, 'L1', 'ternary', 3)",
    "sc.solve('0.8')",
    *(
        f"sc.solve({arguments})"
        for arguments in (
            "0",
            "101",
            "nan",
            "1, sparsity=0",
            "1, noise=-1",
            "1, norm='L2'",
            "1, norm=1.5",
            "1, teacher='binary'",
            "1, field=1001",
            "1, norm='L0', field=3",
            "1, beta=2",
            "1, norm='none', beta=0.001",
        )
    ),
    "sc.geometry.constrained_minimum([0.5, 0.2], [[1, 2], [2, 1]], 0.25, 1)",
    "sc.lasso.cubic_example(samples=9)",
    *(
        f"sc.experiments.run('convex', {arguments})"
        for arguments in (
            "[1], size=1",
            "[1], size=6000",
            "[1], size=5",
            "[1], instances=0",
            "[1] * 11, instances=10_000",
            "[1], seed=2**32",
            "[1], patterns='uniform'",
        )
    ),
]


def plain(value, attributes=ATTRIBUTES):
    """Lists, dictionaries, numbers and text. JSON has no infinity or NaN, so they become text."""
    kind = next((kind.__name__ for kind in type(value).__mro__ if kind.__name__ in attributes), None)
    if kind:
        parts = {name: eval(f"value.{name}", {"value": value}) for name in attributes[kind].split()}
        return {"type": kind, **plain(parts, attributes)}
    if isinstance(value, pd.DataFrame):
        return plain(value.to_dict("list"))
    if isinstance(value, np.ndarray | np.generic):
        return plain(value.tolist())
    if isinstance(value, Mapping):
        return {key: plain(part, attributes) for key, part in value.items()}
    if isinstance(value, list | tuple):
        return [plain(part, attributes) for part in value]
    if isinstance(value, float):
        return float(f"{value:.10g}") if math.isfinite(value) else str(value)
    return value


def outcome(call, attributes):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", UserWarning)
        try:
            result = eval(call, dict(_NAMES))
        except ERRORS as error:
            kind = next(kind for kind in ERRORS if isinstance(error, kind))
            details = {name: plain(getattr(error, name)) for name in ("alpha", "capacity") if kind is sc.CapacityError}
            return {"raises": kind.__name__, **details}
    return {"returns": plain(result, attributes), "user warnings": sum(each.category is UserWarning for each in caught)}
