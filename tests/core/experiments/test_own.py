"""One's own algorithm, on one's own inputs."""

import copy
import functools
import inspect
import math
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.decomposition import PCA
from sklearn.feature_selection import SelectKBest
from sklearn.linear_model import Lasso, Perceptron, Ridge, RidgeClassifier
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from sparsity_core.experiments import algorithms, instance, run, runs
from sparsity_core.experiments.diluted import convex_l1
from sparsity_core.experiments.records import MEASURES

SMALL = {"alphas": [1.5], "size": 40, "instances": 2, "sparsity": 0.1}
TABLE = np.random.default_rng(0).gamma(2, size=(120, 20)) * np.geomspace(1e-3, 1e3, 20)


def hebb(X, y):
    return y @ X


def assert_same(first, second, tolerance=0):
    for name in MEASURES:
        np.testing.assert_allclose(getattr(first, name), getattr(second, name), rtol=tolerance)


@pytest.mark.parametrize("settings", [{}, {"noise": 0.2, "flips": 0.1, "seed": 3}, {"patterns": TABLE}])
def test_an_instance_is_the_problem_that_run_uses(settings):
    seen = []
    result = run(lambda X, y: seen.append((X, y)) or hebb(X, y), [2], instances=3, **settings)
    for index, (X, y) in enumerate(seen):
        data = instance(2, index=index, **settings)
        assert np.array_equal(data.X, X)
        assert np.array_equal(data.y, y)
        assert np.mean(X**2) == pytest.approx(1 / X.shape[1], rel=0.2)
        assert np.array_equal(y, np.sign(X @ data.teacher)) == ("flips" not in settings)
        cosine = hebb(X, y) @ data.teacher / np.linalg.norm(hebb(X, y)) / np.linalg.norm(data.teacher)
        assert result.generalization_error[0, index] == pytest.approx(math.acos(cosine) / math.pi)


def test_a_function_meets_the_problems_of_the_named_methods():
    assert_same(run(lambda X, y: convex_l1(X * y[:, None]), **SMALL), run("convex", **SMALL), 1e-12)


def test_flips_reverse_their_share_of_labels_and_change_nothing_else():
    clean, flipped = (instance(100, size=100, flips=flips) for flips in (0, 0.2))
    assert np.array_equal(clean.X, flipped.X)
    assert np.array_equal(clean.teacher, flipped.teacher)
    assert np.mean(clean.y != flipped.y) == pytest.approx(0.2, abs=0.012)


@pytest.mark.parametrize("scale", [1e-200, 1, 1e200])
def test_precision_and_recall_count_the_weights_that_are_not_zero(scale):
    teacher = instance(1, size=40, sparsity=0.1).teacher
    weights = np.zeros(40)
    weights[[*np.flatnonzero(teacher)[:3], *np.flatnonzero(teacher == 0)[:2]]] = scale
    result = run(lambda X, y: weights, [1], size=40, sparsity=0.1, instances=1)
    assert (result.precision.item(), result.recall.item(), result.n_eff.item()) == (3 / 5, 3 / 4, 5 / 40)


def test_a_student_with_no_weights_guesses():
    result = run(Lasso(alpha=100), **SMALL)
    assert (result.status == "solved").all()
    for name, value in zip(MEASURES, [0.5, 0, 0.5, math.nan, 0], strict=True):
        np.testing.assert_allclose(getattr(result, name), value)


def test_a_function_may_overwrite_its_arguments():
    def untidy(X, y):
        weights = hebb(X, y)
        X[:], y[:] = 0, 0
        return weights.tolist()

    assert_same(run(untidy, **SMALL), run(hebb, **SMALL))


def test_each_instance_gets_a_fresh_copy_of_the_estimator():
    class Accumulating:
        coef_ = 0

        def fit(self, X, y):
            self.coef_ += hebb(X, y)

    estimator = Accumulating()
    assert_same(run(estimator, **SMALL), run(hebb, **SMALL))
    assert estimator.coef_ == 0


def test_an_unseeded_estimator_is_seeded_and_a_seeded_one_is_left_alone():
    unseeded = Perceptron(random_state=None)
    assert_same(run(unseeded, **SMALL), run(unseeded, **SMALL))
    assert unseeded.random_state is None
    assert_same(
        run(Perceptron(random_state=5), **SMALL), run(lambda X, y: Perceptron(random_state=5).fit(X, y).coef_, **SMALL)
    )


@pytest.mark.parametrize(
    ("estimator", "weights"),
    [
        (make_pipeline(StandardScaler(), Lasso(0.1)), lambda fit: fit[1].coef_ / fit[0].scale_),
        (make_pipeline(PCA(), RidgeClassifier()), lambda fit: fit[1].coef_ @ fit[0].components_),
        (make_pipeline(SelectKBest(k=5), Ridge()), lambda fit: fit[0].inverse_transform(fit[1].coef_[None])),
        (GridSearchCV(Lasso(), {"alpha": [0.01, 0.03]}, cv=2), lambda fit: fit.best_estimator_.coef_),
    ],
)
def test_pipelines_and_searches_give_weights_on_the_original_inputs(monkeypatch, estimator, weights):
    monkeypatch.setattr(algorithms, "PROBE_ENTRIES", 40 * 15)
    by_hand = run(lambda X, y: weights(copy.deepcopy(estimator).fit(X, y)), **SMALL)
    assert_same(run(estimator, **SMALL), by_hand, 1e-9)


@pytest.mark.parametrize(
    ("method", "error", "cause"),
    [
        (lambda X, y: 1 / 0, RuntimeError, "ZeroDivisionError: division by zero"),
        (Lasso(alpha=-1), RuntimeError, "'alpha' parameter of Lasso"),
        (lambda X, y: y, ValueError, r"shape \(40,\), one for each input, got \(60,\)"),
        (lambda X, y: np.ones((2, 20)), ValueError, r"got \(2, 20\)"),
        (lambda X, y: None, ValueError, "40 real numbers, got None"),
        (lambda X, y: (X[0], 0.5), ValueError, "40 real numbers"),
        (lambda X, y: X[0] * math.nan, ValueError, "40 of the 40 weights are NaN"),
        (SVC(), ValueError, "no coef_, and its output is not linear"),
        (DecisionTreeClassifier(), ValueError, "no coef_, and its output is not linear"),
        (StandardScaler(), ValueError, "has no coef_"),
    ],
)
def test_a_failure_names_the_instance_and_the_cause(method, error, cause):
    with pytest.raises(error, match=rf"on instance 0 \(alpha=1.5, size=40, seed=0\).*{cause}"):
        run(method, **SMALL)


def test_a_class_in_place_of_an_estimator_is_refused():
    with pytest.raises(TypeError, match=r"write Lasso\(\)"):
        run(Lasso, **SMALL)


def test_runs_go_by_the_name_and_settings_of_the_algorithm():
    methods = (hebb, functools.partial(hebb), Ridge(), Ridge(alpha=2))
    assert [run(method, **SMALL).method for method in methods] == ["hebb", "hebb", "Ridge", "Ridge(alpha=2)"]
    assert run(Ridge(alpha=2), **SMALL, name="mine").to_frame()["method"].tolist() == ["mine"] * 2


def cut_hebb(X, y, cut):
    return hebb(X, y) * (np.abs(hebb(X, y)) > cut)


def in_a_notebook(setting):
    names = {"cut": setting, "cut_hebb": cut_hebb}
    exec("def mine(X, y): return cut_hebb(X, y, cut)", names)
    return names["mine"]


def around(model):
    return lambda X, y: model.fit(X, y).coef_


@pytest.mark.parametrize(
    "make",
    [
        Ridge,
        lambda setting: make_pipeline(StandardScaler(), Ridge(setting)),
        lambda setting: GridSearchCV(Ridge(), {"alpha": np.array([setting, 9])}),
        lambda setting: functools.partial(cut_hebb, cut=setting),
        lambda setting: lambda X, y: cut_hebb(X, y, setting),
        lambda setting: lambda X, y, cut=setting: cut_hebb(X, y, cut),
        lambda setting: around(Ridge(setting)),
        in_a_notebook,
    ],
)
def test_two_settings_never_share_a_name_and_one_setting_keeps_its_own(make):
    first, again, second = (run(make(setting), []).method for setting in (0.1, 0.1, 0.2))
    assert first == again != second
    assert "\n" not in first


def test_an_own_regressor_meets_the_problems_of_the_lasso():
    problem = {**SMALL, "noise": 0.1, "correlation": 0.5, "group": 4}
    own = run(Lasso(0.2 / 60, fit_intercept=False, tol=1e-12), **problem, outcome="continuous")
    named = run("lasso", **problem, penalty=0.2)
    assert_same(own, named, 1e-5)
    np.testing.assert_allclose(own.squared_error, named.squared_error, rtol=1e-5)


def test_a_dense_student_has_precision_and_recall_at_a_threshold():
    result = run(hebb, [1, 3], size=40, instances=2, sparsity=0.1, keep_weights=True)
    data = instance(3, size=40, index=1, sparsity=0.1)
    weights = hebb(data.X, data.y)
    assert np.array_equal(result.weights[1, 1], weights)
    assert np.array_equal(result.teachers[1, 1], data.teacher)
    picked = np.abs(weights) > 1.2 * math.sqrt(np.mean(weights**2))
    found = np.count_nonzero(data.teacher[picked])
    precision, recall = result.precision_recall([0, 1.2, 99])
    np.testing.assert_allclose(precision[1, 1], [0.1, found / picked.sum(), math.nan])
    np.testing.assert_allclose(recall[1, 1], [1, found / 4, 0])


def test_precision_and_recall_need_no_request_unless_the_sweep_is_large(monkeypatch):
    result = run("convex", [0.5, 4], size=20, instances=3, noise=math.inf)
    assert result.weights is None
    np.testing.assert_array_equal(result.precision_recall(0), [result.precision, result.recall])
    monkeypatch.setattr(runs, "WEIGHTS_UNASKED", 10)
    with pytest.raises(ValueError, match="keep_weights=True"):
        run(hebb, **SMALL).precision_recall(1)


def test_rows_are_drawn_once_each_from_the_standardised_matrix():
    before = TABLE.copy()
    data = instance(6, patterns=TABLE)
    standardised = (TABLE - TABLE.mean(axis=0)) / TABLE.std(axis=0) / math.sqrt(20)
    np.testing.assert_allclose(data.X[data.X[:, 0].argsort()], standardised[TABLE[:, 0].argsort()], atol=1e-12)
    assert np.array_equal(TABLE, before)


@pytest.mark.parametrize(
    "convert",
    [
        pd.DataFrame,
        np.asfortranarray,
        np.ndarray.tolist,
        lambda table: table.astype(object),
        lambda table: pd.DataFrame(table, dtype="Float64"),
        lambda table: table * 2.0**900,
    ],
)
def test_any_form_of_a_table_gives_the_same_instance(convert):
    assert np.array_equal(instance(2, patterns=convert(TABLE)).X, instance(2, patterns=TABLE).X)


def test_the_held_out_error_is_measured_on_the_rows_left_over():
    result = run(hebb, [2, 6], instances=1, patterns=TABLE, sparsity=0.2)
    data, everything = instance(2, patterns=TABLE, sparsity=0.2), instance(6, patterns=TABLE).X
    left = everything[~np.isin(everything[:, 0], data.X[:, 0])]
    assert len(left) == 80
    mistakes = np.sign(left @ hebb(data.X, data.y)) != np.sign(left @ data.teacher)
    np.testing.assert_allclose(result.held_out_error[:, 0], [mistakes.mean(), math.nan])


SINGLE = np.random.default_rng(0).standard_normal(120, dtype=np.float32)
ROUNDED = (SINGLE + np.float32(0.1)) - SINGLE


def test_a_float32_column_that_varies_a_little_is_kept():
    assert instance(2, sparsity=0.5, patterns=np.column_stack([SINGLE, 1000 + SINGLE / 10])).X.shape == (4, 2)


def with_column(values):
    return pd.DataFrame(TABLE).assign(age=values)


@pytest.mark.parametrize(
    ("change", "error", "message"),
    [
        ({"patterns": with_column(0.1)}, ValueError, "constant columns.*'age'"),
        ({"patterns": with_column([0.3, 0.1 + 0.2] * 60)}, ValueError, "constant columns.*'age'"),
        ({"patterns": with_column(ROUNDED)}, ValueError, "constant columns.*'age'"),
        ({"patterns": with_column(pd.array(ROUNDED))}, ValueError, "constant columns.*'age'"),
        ({"patterns": np.column_stack([SINGLE, ROUNDED])}, ValueError, r"constant columns.*\[1]"),
        ({"patterns": np.zeros((9, 7))}, ValueError, "0, 1, 2, 3, 4, 5, 6"),
        ({"patterns": with_column([1, math.nan] * 60)}, ValueError, "missing or masked value in column 'age'"),
        ({"patterns": with_column(pd.array([1, None] * 60))}, ValueError, "missing or masked value in column 'age'"),
        ({"patterns": np.ma.masked_equal(TABLE, TABLE[5, 3])}, ValueError, "missing or masked value in column 3"),
        ({"patterns": with_column([1, math.inf] * 60)}, ValueError, "inf where .* column 'age'"),
        ({"patterns": with_column(["old", "young"] * 60)}, ValueError, "'old' where .* column 'age'"),
        ({"patterns": TABLE[:39]}, ValueError, "needs 40 rows, and patterns has only 39: alpha may be at most 1.95"),
        ({"patterns": TABLE[0]}, ValueError, "at least 2 rows and 2 columns"),
        ({"patterns": [[1, 2], [3]]}, (TypeError, ValueError), "patterns .* row"),
        ({"patterns": sparse.csr_array(TABLE)}, TypeError, "toarray"),
        ({"patterns": None}, ValueError, "'binary' or a matrix"),
        ({"size": 200}, ValueError, "differs from the 20 columns"),
        ({"sparsity": 0.01}, ValueError, "sparsity must be at least 0.025"),
    ],
)
def test_an_unusable_matrix_is_refused(change, error, message):
    with pytest.raises(error, match=message):
        run("convex", [2], **{"patterns": TABLE, **change})


def test_few_copies_of_a_large_matrix_wait_on_the_executor(monkeypatch):
    monkeypatch.setattr(runs, "WAITING_BYTES", 1)
    waiting = []

    class Counting(ThreadPoolExecutor):
        def submit(self, *arguments):
            waiting.append(super().submit(*arguments))
            assert sum(not future.done() for future in waiting) <= runs.FEWEST_WAITING
            return waiting[-1]

    with Counting(1) as pool:
        assert_same(run("convex", [2], patterns=TABLE, executor=pool), run("convex", [2], patterns=TABLE))


def test_the_limit_on_inputs_follows_the_size_of_the_matrix():
    assert run(hebb, [0.01], size=20_000, sparsity=0.0025, instances=1).recall.item() == 1
    with pytest.raises(ValueError, match="40,000,000 entries"):
        instance(0.1, size=20_000)


def test_the_table_has_a_row_for_each_instance():
    result = run("convex", [0.5, 4], size=20, instances=3, noise=math.inf)
    frame = result.to_frame()
    assert list(frame)[:9] == ["method", "alpha", "instance", "status", *MEASURES]
    assert frame.iloc[4, :4].tolist() == ["convex", 4, 1, "infeasible"]
    np.testing.assert_array_equal(frame.pivot(index="alpha", columns="instance", values="n_eff"), result.n_eff)
    assert list(run("convex", []).to_frame()) == list(frame)


def test_every_argument_that_can_change_a_result_has_a_column():
    arguments = {"size": 30, "seed": 4, "sparsity": 0.1, "noise": 0.2, "teacher": (1, 3), "patterns": "gaussian"}
    arguments |= {"flips": 0.1, "penalty": 0.3, "l1_ratio": 0.5, "outcome": "binary", "cases": 0.3}
    arguments |= {"correlation": 0.4, "group": 3}
    others = {"method", "alphas", "instances", "executor", "keep_weights", "name", "reach"}  # test_bent.py has that.
    assert set(inspect.signature(run).parameters) == set(arguments) | others
    frame = run("logistic", [2], instances=2, **arguments).to_frame()
    assert frame.groupby(list(arguments)).size().to_dict() == {tuple(arguments.values()): 2}
    matrices = [run(hebb, [2], patterns=table, instances=1).to_frame() for table in (TABLE, TABLE**2)]
    assert pd.concat(matrices)["patterns"].nunique() == 2


def test_results_print_briefly():
    result = run(hebb, np.linspace(1, 3, 30), size=20, instances=2)
    title, header, first, *rest = repr(result).splitlines()
    assert "hebb" in title
    assert header.split() == ["alpha", "solved", *MEASURES]
    assert first.split()[:3] == ["1", "2", f"{result.generalization_error[0].mean():.4g}"]
    assert (len(rest), rest[4].split()[0]) == (10, "...")
    assert repr(instance(0.8)) == "Dataset(160 examples of 200 inputs, 10 relevant)"


@pytest.mark.parametrize("clone", [copy.copy, copy.deepcopy, lambda result: pickle.loads(pickle.dumps(result))])
def test_copies_stay_read_only(clone):
    data, result = clone(instance(1)), clone(run(lambda X, y: hebb(X, y), [2], patterns=TABLE, instances=1))
    for array in (data.X, data.y, data.teacher, result.precision, result.held_out_error):
        with pytest.raises(ValueError, match="WRITEABLE"):
            array.setflags(write=True)
