"""Errors, immutability and the cache."""

import copy
import inspect
import math
import pickle
import subprocess
import sys
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
from scipy.integrate import simpson

import sparsity_core as sc
from sparsity_core.model import OPTIONS, Covariance, ElasticNet, Teacher
from sparsity_core.model.options import Options
from sparsity_core.theory import METHODS, Model, solver
from sparsity_core.theory.shrinkage import Hard, Power
from sparsity_core.theory.zero_error import trace

BAD = {
    ValueError: {
        "alpha": [0, 100.1, math.nan, math.inf, 10**400],
        "sparsity": [0, 1.01, math.nan],
        "noise": [-1, math.nan],
        "norm": ["L2", 1.5, math.nan, "0.5"],
        "teacher": ["binary"],
        "field": [-1, 1001, math.nan],
        "beta": [0, math.nan],
        "penalty": [0, math.nan, "worst"],
        "flips": [-0.1, 0.5, math.nan],
        "rsb": [2, -1],
    },
    TypeError: {
        "alpha": ["0.8", None, True, [0.8], 1j],
        "sparsity": ["x"],
        "noise": [None],
        "norm": [None, True],
        "teacher": [3],
        "field": ["big"],
        "beta": [None],
        "penalty": [None, True],
        "flips": ["0.1"],
        "rsb": [0.5, True],
    },
}


@pytest.mark.parametrize(
    ("error", "name", "value"),
    [(error, name, value) for error, cases in BAD.items() for name, values in cases.items() for value in values],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_argument_is_named(error, name, value):
    with pytest.raises(error, match=f"^{name} must be"):
        sc.solve(**{"alpha": 0.8, name: value})


@pytest.mark.parametrize("alphas", [[0.5, math.nan], [0, 1], [[0.5]], 0.5, ["a"], [0.5, True], [[1], [1, 2]], None])
def test_bad_alphas_are_named(alphas):
    with pytest.raises((ValueError, TypeError), match=r"^alphas must be"):
        sc.learning_curve(alphas)


@pytest.mark.parametrize(
    ("settings", "reason"),
    [
        ({"norm": "L0", "field": 10}, "no volume"),
        ({"norm": "L1", "beta": 2}, "outweigh"),
        ({"norm": 0.5, "field": 10}, "L1' only"),
        ({"norm": "convex", "field": 10}, "L1' only"),
        ({"norm": "none", "field": 10}, "no penalty"),
        ({"norm": "L1", "flips": 0.1}, "Leave flips at 0"),
        ({"norm": "L0", "penalty": 2}, "Leave penalty at 'best'"),
        ({"norm": "convex", "rsb": 1}, "Leave rsb at 0"),
    ],
)
def test_a_meaningless_combination_says_why(settings, reason):
    with pytest.raises(ValueError, match=reason):
        sc.solve(0.8, **settings)


@pytest.mark.parametrize("function", [sc.solve, sc.learning_curve, sc.branches, sc.transition])
def test_the_signature_shows_every_option_with_its_default(function):
    parameters = inspect.signature(function).parameters.values()
    defaults = {
        parameter.name: parameter.default for parameter in parameters if parameter.kind.name != "POSITIONAL_OR_KEYWORD"
    }
    assert defaults == Options(field=None)._asdict()
    assert set(OPTIONS) <= set(dir(sc.solve(0.8)))


@pytest.mark.parametrize(
    ("norm", "penalty", "options"),
    [
        ("lasso", Hard(), {}),
        ("logistic", Hard(), {}),
        ("convex", Hard(), {}),
        ("none", Hard(), {"field": 0}),
        ("L1", ElasticNet(), {}),
        ("L1", Hard(), {"field": 3}),
        ("L1", Power(0.5), {"rsb": 1}),
    ],
)
def test_a_solver_refuses_a_penalty_that_it_cannot_take(norm, penalty, options):
    model = Model(Teacher.checked(0.05, 0, "ternary"), replace(METHODS[norm], penalty=penalty), Options(**options))
    with pytest.raises(ValueError, match=f"solver takes a penalty of the kind .*, got {type(penalty).__name__}"):
        solver.solution(model, 0.8)


@pytest.mark.parametrize(
    ("kind", "name", "value"), [(ElasticNet, "l1_ratio", 2), (Covariance, "correlation", 1), (Covariance, "group", 0)]
)
def test_a_penalty_and_a_covariance_check_themselves(kind, name, value):
    with pytest.raises(ValueError, match=f"^{name} must be"):
        kind(**{name: value})


def test_beyond_capacity():
    with pytest.raises(sc.CapacityError, match="no zero-error student") as caught:
        sc.solve(5, noise=0.1)
    assert pickle.loads(pickle.dumps(caught.value)).capacity == sc.capacity(noise=0.1)


def test_a_missed_tolerance_raises(monkeypatch):
    monkeypatch.setattr(solver, "TOLERANCE", -1.0)
    with pytest.raises(sc.ConvergenceError, match="residual"):
        sc.solve(0.123456)


@pytest.mark.parametrize("norm", ["none", "L1", "L0", "convex", 0.5])
@pytest.mark.parametrize("alphas", [[], [50, 60], [3, 0.2, 50, 3]])
def test_a_curve_keeps_the_order_given_and_equals_solve(norm, alphas):
    expected = [sc.solve(alpha, noise=0.1, norm=norm).overlap if alpha < 4 else math.nan for alpha in alphas]
    assert sc.learning_curve(alphas, noise=0.1, norm=norm).overlap == pytest.approx(expected, nan_ok=True)


def test_a_long_curve_is_solved_in_batches():
    alphas = np.linspace(0.1, 6, 3000)
    whole, part = (sc.learning_curve(values, noise=0.1).n_eff for values in (alphas, alphas[::100]))
    assert whole[::100] == pytest.approx(part, nan_ok=True)


def test_results_cannot_be_changed():
    alphas = np.array([0.5, 0.8])
    solution, curve = sc.solve(0.8), sc.learning_curve(alphas)
    alphas[0] = 0.6
    assert curve.alpha[0] == 0.5
    with pytest.raises(AttributeError):
        solution.overlap = 0
    with pytest.raises(AttributeError):
        solution.sparsity = 1
    solution.order_parameters["K"] = 0
    assert solution.order_parameters["K"] > 0
    for array in (curve.alpha, curve.n_eff, curve.stable, curve.order_parameters["K"]):
        with pytest.raises(ValueError, match="WRITEABLE"):
            array.setflags(write=True)
    assert pickle.loads(pickle.dumps(solution)).density(3.0) == solution.density(3.0)


COPIERS = [copy.copy, copy.deepcopy, lambda value: pickle.loads(pickle.dumps(value))]


@pytest.mark.parametrize("copied", COPIERS)
def test_a_copy_is_as_immutable_as_its_original(copied):
    curve, fixed = sc.learning_curve([0.5, 0.8]), copied(sc.bayes_optimal([0.2, 0.3]))
    for array in (
        copied(curve).alpha,
        copied(curve).stable,
        copied(curve).order_parameters["K"],
        fixed.overlap,
    ):
        with pytest.raises(ValueError, match="WRITEABLE"):
            array.setflags(write=True)


@pytest.mark.parametrize("copied", COPIERS)
@pytest.mark.parametrize("settings", [{"norm": "none"}, {"norm": 0.5, "teacher": [1, 3]}, {"field": 3}], ids=str)
def test_a_copied_solution_equals_its_original(copied, settings):
    solution = sc.solve(0.8, **settings)
    assert {solution: "found"}[copied(solution)] == "found"
    assert copied(solution.order_parameters) == solution.order_parameters
    assert solution != sc.solve(0.81, **settings)
    assert len(set(sc.branches(0.789))) == 3


RESULTS = {
    "curve": lambda x: sc.learning_curve([x, 50], noise=0.1),
    "corrected curve": lambda x: sc.learning_curve([x], rsb=1),
    "logistic": lambda x: sc.solve(x, norm="logistic"),
    "fixed point": lambda x: sc.message_passing(x),
    "fixed points": lambda x: sc.message_passing([x]),
    "plan": lambda x: sc.plan(inputs=100, relevant=5, auc=0.9, correlation=0, recall=x),
    "runs": lambda x: sc.experiments.run("convex", [x, 9], size=20, instances=1, noise=1),
    "instance": lambda x: sc.experiments.instance(x),
    "minimum": lambda x: sc.geometry.constrained_minimum([1, 1], np.eye(2), x),
    "example": lambda x: sc.lasso.cubic_example(samples=round(200 * x)),
    "fit": lambda x: sc.lasso.cubic_example().path.at(x / 100),
}


@pytest.mark.parametrize("kind", RESULTS)
def test_every_kind_of_result_is_a_brief_and_immutable_value(kind):
    result = RESULTS[kind](0.5)
    assert result != RESULTS[kind](0.6)
    assert len(repr(result)) < 400
    for copied in COPIERS:
        assert copied(result) in {result}
        assert not any(value.flags.writeable for value in vars(copied(result)).values() if type(value) is np.ndarray)


def test_masked_values_are_not_used_and_a_whole_float_is_explained():
    masked = np.ma.masked_equal([1.0, 2.0], 2)
    with pytest.raises(TypeError, match="masked"):
        sc.solve(0.8, teacher=masked)
    with pytest.raises(TypeError, match="masked"):
        sc.learning_curve(masked)
    with pytest.raises(TypeError, match="write 20000, as an int"):
        sc.plan(inputs=2e4, relevant=50)


def test_results_print_in_one_short_line():
    assert repr(sc.solve(0.8, norm="L0")) == (
        "Solution(alpha=0.8, sparsity=0.05, noise=0, norm='L0', teacher='ternary', "
        "generalization_error=0.08613, n_eff=0.0483)"
    )
    assert "field=3, beta=2" in repr(sc.solve(0.8, field=3, beta=2))
    curves = (
        sc.learning_curve(alphas, noise=0.1, teacher=range(1, 30)) for alphas in ([], [50], np.linspace(1, 9, 99))
    )
    for result in (*curves, sc.transition(), sc.bayes_optimal(0.3), sc.bayes_optimal(np.linspace(1, 9, 99))):
        assert len(repr(result)) < 220
        assert "\n" not in repr(result)


def test_a_curve_as_a_table():
    curve = sc.learning_curve([0.8, 0.4, 50], noise=0.1, teacher=[1, 3])
    frame = curve.to_frame()
    assert frame.alpha.tolist() == [0.8, 0.4, 50]
    assert frame.teacher.tolist() == [(1, 3)] * 3
    assert frame.n_eff.to_numpy() == pytest.approx(curve.n_eff, nan_ok=True)
    frame.loc[0, "n_eff"] = 2
    assert curve.n_eff[0] < 1
    for other in (sc.learning_curve([]), sc.solve(0.8, norm="lasso"), sc.solve(0.8, field=3)):
        assert other.to_frame().columns.equals(frame.columns)
    assert sc.solve(0.8, teacher=[1, 3]).to_frame().teacher.tolist() == [(1, 3)]


@pytest.mark.slow
def test_a_long_density_at_a_finite_field_takes_little_memory():
    solution, couplings = sc.solve(0.8, field=10), np.linspace(0, 30, 15000)
    tracemalloc.start()
    density = solution.density(couplings)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert 2 * simpson(density, x=couplings) == pytest.approx(1)
    assert peak < 20e6


def test_spellings_share_one_cached_result():
    assert sc.solve(np.float64(0.8), norm="l1", teacher="Ternary") is sc.solve(0.8, norm=1)


def test_moving_alpha_reuses_the_traced_curve():
    sc.solve(0.5, sparsity=0.0123)
    traces = trace.traced.cache_info().misses
    sc.solve(0.6, sparsity=0.0123)
    sc.learning_curve([1, 2], sparsity=0.0123)
    assert trace.traced.cache_info().misses == traces
    assert trace.traced.cache_info().maxsize is not None


def test_threads_get_the_serial_answers():
    points = [(alpha, sparsity) for alpha in (0.31, 0.79, 2.1) for sparsity in (0.0401, 0.0502, 0.0603)] * 4
    with ThreadPoolExecutor(8) as pool:
        threaded = list(pool.map(lambda point: sc.solve(*point, norm="L0").overlap, points))
    solver.solution.cache_clear()
    trace.traced.cache_clear()
    assert threaded == [sc.solve(*point, norm="L0").overlap for point in points]


def test_importing_the_core_loads_no_gui_and_no_scikit_learn():
    script = "import sys, sparsity_core; print(*{name.split('.')[0] for name in sys.modules})"
    loaded = set(subprocess.check_output([sys.executable, "-c", script], text=True).split())
    assert "sparsity_core" in loaded
    assert not loaded & {"panel", "bokeh", "holoviews", "param", "matplotlib", "sklearn", "dask", "pandas"}


@pytest.mark.parametrize(
    "arguments",
    [
        {"field": 0},
        {"norm": "none", "beta": 2},
        {"rsb": 1},
        {"norm": "logistic", "penalty": 0.3, "flips": 0.1, "cases": 0.2},
        {"norm": "lasso", "penalty": 0.3, "l1_ratio": 0, "correlation": 0.5, "group": 4},
    ],
)
def test_a_result_and_a_failure_name_every_argument_that_acts(arguments, monkeypatch):
    printed = repr(sc.solve(0.8, **arguments))
    for name in ("TOLERANCE", "GROUP_TOLERANCE"):
        monkeypatch.setattr(f"sparsity_core.theory.solver.{name}", -1)
    with pytest.raises(sc.ConvergenceError) as failure:
        sc.solve(0.80123, **arguments)
    for name, value in arguments.items():
        assert f"{name}={value!r}" in printed
        assert f"{name}={value!r}" in str(failure.value)


@pytest.mark.parametrize("norm", ["none", "L1", "L0", "logistic"])
def test_a_recall_too_small_to_mean_anything_is_zero(norm):
    recall = sc.solve(0.8, norm=norm).precision_recall(np.geomspace(1, 500, 2000))[1]
    assert recall[-1] == 0
    assert recall[recall > 0].min() >= 1e-100
