"""`experiments.run`: its arguments, its result, and its independence of how the work is spread."""

import dataclasses
import math
import multiprocessing
import pickle
import subprocess
import sys
import warnings
from concurrent.futures import Executor, Future, ProcessPoolExecutor, ThreadPoolExecutor

import numpy as np
import pytest
from sklearn.linear_model import SGDClassifier
from threadpoolctl import threadpool_info, threadpool_limits

from sparsity_core.experiments import amp, cone, diluted, run
from sparsity_core.experiments.instances import Instance
from sparsity_core.experiments.methods import TRAINERS
from sparsity_core.experiments.records import MEASURES, run_task
from sparsity_core.experiments.summaries import coupling_classes, coupling_histogram, mean_and_error
from sparsity_core.experiments.tasks import Task
from sparsity_core.experiments.threads import single_blas_thread
from sparsity_core.model.teacher import Teacher
from sparsity_core.numerics import descent

TEACHER = Teacher.checked(0.05, 0, "ternary")


def assert_identical(first, second):
    for name in (*MEASURES, "status"):
        np.testing.assert_array_equal(getattr(first, name), getattr(second, name))


@pytest.mark.parametrize("protocol", [None, 4, 5])
def test_the_result_is_read_only_even_after_pickling(protocol):
    runs = run("CONVEX", [0.4, 0.8], size=40, instances=3)
    if protocol:
        runs = pickle.loads(pickle.dumps(runs, protocol))
    assert runs.method == "convex"
    assert runs.alpha.tolist() == [0.4, 0.8]
    for name in (*MEASURES, "status"):
        assert getattr(runs, name).shape == (2, 3)
        with pytest.raises(ValueError, match="WRITEABLE"):
            getattr(runs, name).setflags(write=True)
    with pytest.raises(dataclasses.FrozenInstanceError):
        runs.n_eff = None


def test_no_alphas_give_an_empty_result():
    assert run("none", [], instances=3).n_eff.shape == (0, 3)


def test_an_instance_depends_on_the_seed_but_not_on_its_neighbours():
    errors = run("none", [0.5, 1.0], size=40, instances=3).generalization_error
    others = run("none", [1.0, 2.0, 0.501], size=40, instances=5).generalization_error
    assert np.array_equal(errors, others[[2, 0], :3])
    reseeded = run("none", [0.5, 1.0], size=40, instances=3, seed=1).generalization_error
    assert len(np.unique([errors, reseeded])) == 12


@pytest.mark.parametrize("method", ["none", "convex", "L1", "L0"])
def test_instances_beyond_capacity_are_counted(method):
    runs = run(method, [0.5, 2, 4], size=20, instances=12, noise=math.inf)
    low, middle, high = runs.counts["infeasible"]
    assert (low, high) == (0, 12)
    assert 0 < middle < 12
    assert sum(runs.counts.values()).tolist() == [12] * 3
    for name in MEASURES:
        assert np.array_equal(np.isnan(getattr(runs, name)), runs.status == "infeasible")


@pytest.mark.parametrize(
    ("method", "module", "budget"),
    [
        ("logistic", descent, "MOST_STEPS"),
        ("amp", amp, "MOST_ITERATIONS"),
        ("L1", diluted, "MOST_LINEARISATIONS"),
        ("none", cone, "MOST_BOUNCES"),
    ],
)
def test_a_run_out_of_budget_is_counted_and_gives_no_iterate(monkeypatch, method, module, budget):
    monkeypatch.setattr(module, budget, 1)
    runs = run(method, [0.5], instances=2)
    assert runs.counts["unconverged"].tolist() == [2]
    assert np.isnan(runs.generalization_error).all()


def test_ties_are_warned_of_once_in_the_calling_process():
    with ThreadPoolExecutor(2) as pool, pytest.warns(UserWarning, match="zero on 25% .* fair coin") as caught:
        run("convex", [0.4, 0.8], instances=2, patterns="binary", executor=pool)
    assert [warning.filename for warning in caught] == [__file__]


@pytest.mark.parametrize("change", [{"teacher": "gaussian"}, {"size": 100}, {"noise": 0.3}])
def test_no_warning_without_ties(change):
    with warnings.catch_warnings(action="error"):
        assert run("convex", [0.4], instances=1, patterns="binary", **change).status[0, 0] == "solved"


@pytest.mark.parametrize(
    ("change", "error", "message"),
    [
        ({"method": "L2"}, ValueError, "method must be one of"),
        ({"method": None}, TypeError, "method must be one of"),
        ({"alphas": [math.nan]}, ValueError, "alphas"),
        ({"alphas": 0.5}, ValueError, "alphas must be a flat sequence"),
        ({"alphas": [0.5, 0.002]}, ValueError, "no examples"),
        ({"alphas": [0.5, 100], "size": 501}, ValueError, "at most 50,000"),
        ({"alphas": [0.5, 2], "size": 4000}, ValueError, "at most 25,000,000"),
        ({"alphas": [0.5] * 11, "instances": 10_000}, ValueError, "at most 100,000"),
        ({"size": 1_000_001}, ValueError, "size"),
        ({"size": 200.0}, TypeError, "size"),
        ({"instances": 0}, ValueError, "instances"),
        ({"instances": True}, TypeError, "instances"),
        ({"seed": -1}, ValueError, "seed"),
        ({"seed": None}, TypeError, "seed"),
        ({"sparsity": 0.001}, ValueError, "size must be at least 500"),
        ({"noise": -1}, ValueError, "noise"),
        ({"teacher": "binary"}, ValueError, "teacher"),
        ({"patterns": "ternary"}, ValueError, "patterns"),
        ({"flips": 0.5}, ValueError, "flips must be a number from 0 to below 0.5"),
        ({"penalty": 1}, ValueError, "penalty is for method='logistic'"),
        ({"method": "logistic", "penalty": 0}, ValueError, "penalty must be 'best' or a number"),
        ({"l1_ratio": 0.5}, ValueError, "method='logistic' or 'lasso', and would change nothing in convex"),
        ({"cases": 0.2}, ValueError, "cases needs an intercept, which convex lacks: use method='logistic'"),
        ({"outcome": "continuous"}, ValueError, "is for method='lasso' or 'mcp' or 'scad' or your own"),
        ({"method": "lasso", "outcome": "binary"}, ValueError, "and not for lasso"),
        ({"method": "lasso", "flips": 0.1}, ValueError, "flips=0.1 is for a binary outcome"),
        ({"method": "lasso", "noise": math.inf}, ValueError, "noise"),
        ({"correlation": 0.96, "group": 5}, ValueError, "correlation"),
        ({"correlation": 0.5, "group": 5, "patterns": "binary"}, ValueError, "correlation is for patterns='gaussian'"),
        ({"keep_weights": "no"}, TypeError, "keep_weights"),
        ({"keep_weights": True, "size": 5000, "instances": 6000}, ValueError, "30,000,000 weights"),
        ({"name": 3}, TypeError, "name must be text"),
        ({"executor": 4}, TypeError, "executor"),
    ],
)
def test_bad_arguments_are_refused_before_any_work(change, error, message):
    # The base class raises NotImplementedError if anything is submitted.
    with pytest.raises(error, match=message):
        run(**{"method": "convex", "alphas": [0.5], "executor": Executor(), **change})


def test_half_a_coupling_and_half_an_example_round_up():
    assert run("convex", [0.001], size=500, sparsity=0.001, instances=1).n_eff[0, 0] == 1 / 500


def test_a_failure_cancels_the_tasks_still_waiting():
    class FailsFirst(Executor):
        def __init__(self):
            self.futures = []

        def submit(self, *_):
            self.futures.append(Future())
            if len(self.futures) == 1:
                self.futures[0].set_exception(MemoryError())
            return self.futures[-1]

    executor = FailsFirst()
    with pytest.raises(MemoryError):
        run("convex", [0.5], instances=3, executor=executor)
    assert [future.cancelled() for future in executor.futures] == [False, True, True]


@pytest.fixture(
    scope="module", params=["threads", *(pytest.param(kind, marks=pytest.mark.slow) for kind in ("processes", "dask"))]
)
def executor(request):
    if request.param == "threads":
        with ThreadPoolExecutor(3) as pool:
            yield pool
    elif request.param == "processes":
        with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as pool:
            yield pool
    else:
        distributed = pytest.importorskip("distributed", reason="needs the dask extra")
        options = {"host": "127.0.0.1", "dashboard_address": None, "n_workers": 2, "threads_per_worker": 1}
        with distributed.LocalCluster(**options) as cluster, distributed.Client(cluster) as client:
            yield client.get_executor()


def test_results_do_not_depend_on_the_executor(executor):
    for method in TRAINERS:
        request = {"alphas": [0.6, 6], "size": 60, "instances": 3, "noise": 0.3, "seed": 7}
        assert_identical(run(method, **request, executor=executor), run(method, **request))


def test_own_algorithms_and_inputs_run_on_any_executor(executor):
    def fussy(X, y):
        class Local(Exception):
            def __init__(self, what, why):
                super().__init__(f"{what} {why}")

        raise Local("no", "luck")

    request = {"alphas": [1, 2], "instances": 3, "patterns": np.random.default_rng(0).normal(size=(90, 30))}
    for method in (lambda X, y: y @ X, SGDClassifier(penalty="l1")):
        assert_identical(run(method, **request, executor=executor), run(method, **request))
    with pytest.raises(RuntimeError, match=r"fussy on instance \d \(alpha=.*\) raised Local: no luck"):
        run(fussy, **request, executor=executor)


def test_an_error_is_not_replayed_once_its_cause_is_gone(executor, tmp_path):
    path = tmp_path / "weights.txt"

    def from_file(X, y):
        return np.loadtxt(path)

    with pytest.raises(RuntimeError, match="FileNotFoundError") as kept:  # As a notebook keeps its last traceback.
        run(from_file, [1], size=20, instances=1, executor=executor)
    np.savetxt(path, np.ones(20))
    assert run(from_file, [1], size=20, instances=1, executor=executor).n_eff.item() == 1, kept


def test_results_do_not_depend_on_blas_threads():
    results = []
    for threads in (1, 2):
        with threadpool_limits(threads):
            results.append(run("none", [2], size=500, instances=1))
    assert_identical(*results)


def test_the_blas_limit_lasts_until_its_last_user_leaves():
    def threads():
        return {library["num_threads"] for library in threadpool_info() if library["user_api"] == "blas"}

    with threadpool_limits(2):
        before, first, second = threads(), single_blas_thread(), single_blas_thread()
        first.__enter__()
        second.__enter__()
        first.__exit__(None, None, None)
        assert threads() == {1}
        second.__exit__(None, None, None)
        assert threads() == before


def test_a_record_is_read_only_after_its_journey_from_a_worker():
    record = run_task(Task("L0", 1, Instance(0, 0, 60, 60, TEACHER, "gaussian")))
    arrived = pickle.loads(pickle.dumps(record, pickle.HIGHEST_PROTOCOL))
    assert np.array_equal(arrived.student, record.student)
    assert not arrived.student.flags.writeable


def test_a_worker_imports_nothing_heavy():
    heavy = {"sklearn", "matplotlib", "panel", "tqdm", "dask", "pandas", "scipy.stats"}
    code = f"import sys, sparsity_core.experiments; print(*{heavy} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == ""


def test_means_leave_out_instances_without_a_result():
    nan = math.nan
    mean, error = mean_and_error([[1, 2, 6, nan], [nan, 5, nan, nan], [nan] * 4])
    np.testing.assert_allclose(mean, [3, 5, nan])
    np.testing.assert_allclose(error, [math.sqrt(7 / 3), nan, nan])
    assert mean_and_error([1, 3]) == (2, 1)


def test_coupling_classes():
    teacher, student = np.array([1, 0, -1, 0, 0]), np.array([-2, 0.8, 0.5, 0.1, 0])
    places = {name: mask.nonzero()[0].tolist() for name, mask in coupling_classes(teacher, student, 0.5).items()}
    assert places == {
        "true positive": [0],
        "false positive": [1],
        "false negative": [2],
        "true negative": [3, 4],
    }
    assert coupling_classes(teacher, student)["true negative"].nonzero()[0].tolist() == [4]


def test_the_histogram_has_the_area_n_eff():
    edges = np.array([-3, -1, 0.2, 4])
    heights = coupling_histogram(np.array([0, 0, 0, 0, 0, -2, 0.5, 1]), edges)
    assert heights @ np.diff(edges) == pytest.approx(3 / 8)
