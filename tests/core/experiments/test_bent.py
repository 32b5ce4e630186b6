"""Penalties that bend towards L0: their fits are local minima, and land on the theory."""

import pickle

import numpy as np
import pytest

import sparsity_core as sc
from sparsity_core.experiments import instance, mean_and_error, run, run_task, schedule

LOG = sc.Penalty(lambda x: 1 / (1 + x / 3), name="log")
SLOPES = [
    ("mcp", {"reach": 2}, lambda x: np.maximum(1 - x / 2, 0)),
    ("scad", {}, lambda x: np.clip((3.7 - x) / 2.7, 0, 1)),
    (LOG, {}, lambda x: 1 / (1 + x / 3)),
]


@pytest.mark.parametrize(("method", "shape", "slope"), SLOPES)
def test_a_fit_is_a_stationary_point_of_its_own_penalty(method, shape, slope):
    weights = run(method, [0.8], instances=1, noise=0.1, penalty=0.15, keep_weights=True, **shape).weights[0, 0]
    data, used = instance(0.8, noise=0.1, outcome="continuous"), weights != 0
    correlations = (data.y - data.X @ weights) @ data.X / 0.15
    assert used.sum() >= 10
    assert correlations[used] == pytest.approx((np.sign(weights) * slope(0.8 * abs(weights) / 0.15))[used], abs=1e-3)
    assert abs(correlations[~used]).max() <= 1.001


def test_a_flat_slope_is_the_lasso():
    flat, lasso = (
        run(method, [0.5], instances=2, noise=0.1, penalty=0.1) for method in (sc.Penalty(np.ones_like), "lasso")
    )
    assert flat.squared_error == pytest.approx(lasso.squared_error, rel=1e-3)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("method", "alpha", "problem"),
    [
        ("mcp", 0.4, {"noise": 0.05, "penalty": 0.1}),
        ("mcp", 0.8, {"noise": 0.1, "sparsity": 0.1, "teacher": "gaussian", "reach": 5}),
        ("scad", 0.6, {"noise": 0.15, "penalty": 0.18}),
        (LOG, 0.6, {"noise": 0.15, "penalty": 0.2}),
    ],
)
def test_means_land_on_the_theory(method, alpha, problem):
    runs, theory = run(method, [alpha], size=800, instances=12, **problem), sc.solve(alpha, norm=method, **problem)
    assert (runs.status == "solved").all()
    for measure in ("squared_error", "n_eff"):
        mean, error = mean_and_error(getattr(runs, measure))
        assert abs(mean - getattr(theory, measure)) <= 3 * error < 0.4 * mean


def test_a_table_records_the_reach_and_an_own_penalty_its_name():
    asked = [("mcp", None), ("mcp", 5), ("scad", None), (LOG, None), ("lasso", None)]
    rows = [
        run(method, [1], size=20, instances=1, penalty=1, reach=reach).to_frame().iloc[0] for method, reach in asked
    ]
    assert [row["method"] for row in rows] == ["mcp", "mcp", "scad", "log", "lasso"]
    np.testing.assert_equal([row["reach"] for row in rows], [3, 5, 3.7, np.nan, np.nan])


def test_an_own_penalty_reaches_a_worker_whatever_it_is_called():
    problem = {"size": 60, "seed": 0, "sparsity": 0.1, "noise": 0.1, "teacher": "ternary", "patterns": "gaussian"}
    namesake = sc.Penalty(lambda x: 1 / (1 + x / 3), name="amp")
    [task] = schedule(namesake, [1], instances=1, penalty=0.2, **problem).tasks
    expected = run(LOG, [1], instances=1, penalty=0.2, **problem)
    assert run_task(pickle.loads(pickle.dumps(task))).squared_error == expected.squared_error.item()
    assert pickle.loads(pickle.dumps(expected)) == expected


@pytest.mark.parametrize(
    ("method", "arguments", "cause"),
    [
        ("lasso", {"reach": 3}, "reach is for method='mcp' or 'scad'"),
        (LOG, {"reach": 3}, "would change nothing in log"),
        ("mcp", {"reach": 1, "penalty": 1}, "reach must be"),
        ("mcp", {"l1_ratio": 0.5}, "would change nothing in mcp"),
        ("mcp", {"outcome": "binary"}, "not for mcp"),
        ("scad", {"correlation": 0.5, "group": 5, "penalty": 1}, "correlation"),
    ],
)
def test_what_they_are_not_for_is_refused(method, arguments, cause):
    with pytest.raises(ValueError, match=cause):
        run(method, [1], **arguments)
