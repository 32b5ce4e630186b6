"""Each algorithm on single instances, against a second solver or a certificate."""

import itertools
import math
import tracemalloc

import numpy as np
import pytest
from scipy import integrate, stats

from sparsity_core.experiments import amp, cone, diluted
from sparsity_core.experiments.instances import Instance
from sparsity_core.experiments.methods import FROM_MARGINS, PENALISED, TRAINERS
from sparsity_core.experiments.programs import Program
from sparsity_core.experiments.records import run_task
from sparsity_core.experiments.tasks import Task
from sparsity_core.model.options import Options
from sparsity_core.model.teacher import SHAPES, Teacher, checked_shape
from sparsity_core.theory import Model
from tests.benchmarks.experiments import full_program


def instance(size, alpha, index=0, sparsity=0.05, noise=0.0, teacher="ternary", patterns="gaussian"):
    return Instance(0, index, size, round(alpha * size), Teacher.checked(sparsity, noise, teacher), patterns)


def task_of(method, alpha, problem, penalty):
    norm = PENALISED.get(method)
    return Task(method, alpha, problem, norm and Model(problem.teacher, norm, Options(penalty=penalty)))


def draw(*args, **kwargs):
    problem = instance(*args, **kwargs)
    couplings, X, y, _ = problem.draw(problem.streams()[0])
    return couplings, X * y[:, None]


@pytest.mark.parametrize("teacher", SHAPES)
def test_an_instance_has_a_fixed_support_and_its_teacher_fits_it(teacher):
    couplings, rows = draw(200, 2, teacher=teacher)
    assert rows.shape == (400, 200)
    assert np.count_nonzero(couplings) == 10
    assert (set(np.abs(couplings)) == {0, 1}) == (teacher == "ternary")
    assert (rows @ couplings > 0).all()


@pytest.mark.parametrize("noise", [0.1, 0.5, 1e300, math.inf])
def test_noise_flips_the_expected_share_of_labels(noise):
    couplings, rows = draw(100, 100, noise=noise)
    assert np.mean(rows @ couplings < 0) == pytest.approx(math.atan2(noise, 0.05**0.5) / math.pi, abs=0.015)


@pytest.mark.parametrize("teacher", ["ternary", (1, 3)])
def test_ties_get_a_fair_coin(teacher):
    problem = instance(200, 50, patterns="binary", teacher=teacher)
    drawn = problem.draw(problem.streams()[0])
    couplings, inputs, labels = drawn.teacher, np.sign(drawn.X), drawn.y
    ties = np.abs(inputs @ couplings) < 1e-9
    assert teacher != "ternary" or ties.mean() == pytest.approx(252 / 1024, abs=0.015)
    assert abs(labels[ties] @ np.sign(inputs @ couplings)[ties]) < 4 * math.sqrt(ties.sum())
    assert labels[ties].mean() == pytest.approx(0, abs=2.9 / math.sqrt(ties.sum()))
    assert np.array_equal(labels[~ties], np.sign(inputs @ couplings)[~ties])


@pytest.mark.parametrize("patterns", ["gaussian", "binary"])
@pytest.mark.parametrize("teacher", ["ternary", "gaussian"])
@pytest.mark.parametrize(("alpha", "noise"), [(0.1, 0), (0.6, 0), (3, 0), (1.5, 0.1), (1.8, 9), (3, math.inf)])
def test_the_restricted_program_equals_the_full_one(alpha, noise, teacher, patterns):
    _, rows = draw(80, alpha, noise=noise, teacher=teacher, patterns=patterns)
    full = full_program(rows)
    if not full.success:
        assert alpha == 3 or noise == 9
        with pytest.raises(cone.NoStudentError):
            diluted.convex_l1(rows)
        return
    student = diluted.convex_l1(rows)
    student /= np.mean(rows @ student)
    assert (rows @ student).min() > -1e-7
    assert np.abs(student).sum() == pytest.approx(full.fun, rel=1e-7)
    if patterns == "gaussian":  # With ±1 patterns the optimum need not be unique.
        np.testing.assert_allclose(student, full.x[:80] - full.x[80:], atol=1e-6)


def test_a_weighted_program_equals_the_full_one_on_rescaled_inputs():
    _, rows = draw(100, 0.8)
    weights = np.random.default_rng(0).uniform(0.1, 1, 100)
    program = Program(rows)
    program.solve(program.summed_margin, np.ones(100))
    student = program.solve(program.summed_margin, weights)
    cost = weights @ np.abs(student) / np.mean(rows @ student)
    assert cost == pytest.approx(full_program(rows / weights).fun, rel=1e-7)


@pytest.mark.parametrize("index", range(3))
@pytest.mark.parametrize("noise", [0, 0.2])
def test_the_l1_objective_falls_to_a_local_minimum(index, noise):
    _, rows = draw(120, 0.6, index, noise=noise)
    students = list(diluted.sphere_descent(rows))
    costs = [np.abs(student).sum() / np.linalg.norm(student) for student in students]
    assert len(costs) > 1
    assert (np.diff(costs) < 0).all()
    assert min((rows @ student).min() for student in students) > -1e-8
    last = students[-1]
    assert last @ Program(rows).solve(last, np.ones(120)) == pytest.approx(last @ last, rel=1e-7)


@pytest.mark.parametrize("index", range(4))
def test_l0_is_sparser_than_convex_and_needs_all_it_keeps(index):
    _, rows = draw(200, 0.5, index)
    student = diluted.pruned_l0(rows)
    support = np.flatnonzero(student)
    assert (rows @ student).min() > 0
    assert len(support) < np.count_nonzero(diluted.convex_l1(rows))
    for place in range(len(support)):
        assert full_program(rows[:, np.delete(support, place)]).status == 2


def test_the_widest_margin_of_a_wedge_is_its_bisector():
    student = cone.widest_margin(np.array([[1.0, 0.0], [0.0, 1.0], [3.0, 1.0]]))
    np.testing.assert_allclose(student / np.linalg.norm(student), [0.5**0.5] * 2)


@pytest.mark.parametrize("walls", [2, 12])  # The second is too many for a stored Gram matrix.
def test_samples_are_uniform_in_a_wedge(walls):
    normals = np.linspace(-1.2, 1.0, walls)
    rows = np.column_stack([np.cos(normals), np.sin(normals)])
    random = np.random.default_rng(0)
    x, y = np.transpose([cone.uniform_sample(rows, random) for _ in range(300)])
    assert stats.kstest(np.arctan2(y, x), stats.uniform(1.0 - np.pi / 2, np.pi - 2.2).cdf).pvalue > 0.01


@pytest.mark.parametrize(("field", "precision"), [(0.3, 0.5), (-6.0, 4.0), (12.0, 20.0)])
@pytest.mark.parametrize("teacher", [*SHAPES, (1, 1, 4)])
def test_the_posterior_of_a_coupling_matches_direct_summation(field, precision, teacher):
    def moment(power):
        def weighted(x):
            return x**power * math.exp(field * x - precision * x * x / 2)

        if law := {"gaussian": stats.norm(), "laplace": stats.laplace(scale=0.5**0.5)}.get(teacher):
            relevant = integrate.quad(lambda x: weighted(x) * law.pdf(x), -20, 20, points=[0])[0]
        else:
            sizes = [1] if teacher == "ternary" else np.divide(teacher, 6**0.5)
            relevant = np.mean([weighted(sign * size) for size in sizes for sign in (1, -1)])
        return 0.9 * weighted(0) + 0.1 * relevant

    mean, variance = amp._posterior(np.array([field]), precision, 0.1, checked_shape(teacher))
    assert mean[0] == pytest.approx(moment(1) / moment(0))
    assert variance[0] == pytest.approx(moment(2) / moment(0) - mean[0] ** 2)


def test_message_passing_tends_to_the_hebb_vector_as_noise_grows():
    _, rows = draw(100, 1, noise=math.inf)
    hebb = rows.sum(axis=0) / np.linalg.norm(rows.sum(axis=0))
    for noise in (1e6, 1e9, 1e300, math.inf):
        student = amp.posterior_mean(rows, Teacher.checked(0.05, noise, "ternary"))
        np.testing.assert_allclose(student / np.linalg.norm(student), hebb, atol=1e-5)


@pytest.mark.parametrize("method", ["none", "convex", "L1", "L0"])
def test_only_message_passing_reads_the_prior(method):
    _, rows = draw(60, 1)
    assert (rows @ FROM_MARGINS[method](rows, None, np.random.default_rng(0))).min() > -1e-8


@pytest.mark.slow
def test_corners_give_a_sound_record():
    random = np.random.default_rng(0)
    for size, alpha, noise in itertools.product([2, 5, 24], [0.4, 2, 12], [0, 1e-300, 0.3, math.inf]):
        sparsity, teacher = random.choice([0.3, 1]), str(random.choice(list(SHAPES)))
        patterns = str(random.choice(["gaussian", "binary"]))
        problem = instance(size, alpha, int(random.integers(99)), sparsity, noise, teacher, patterns)
        records = {method: run_task(task_of(method, alpha, problem, 0.01)) for method in TRAINERS}
        assert records["convex"].status == records["L1"].status == records["L0"].status != "unconverged"
        assert patterns == "binary" or records["none"].status == records["convex"].status
        for method, record in records.items():
            assert np.array_equal(record.teacher, records["none"].teacher)
            if record.status != "solved":
                assert record.student is None
                assert math.isnan(record.generalization_error)
                continue
            cosine = record.student @ record.teacher / np.linalg.norm(record.teacher) / math.sqrt(size)
            assert record.student @ record.student == pytest.approx(size if record.n_eff else 0)
            assert math.cos(math.pi * record.generalization_error) == pytest.approx(cosine)
            assert record.n_eff == np.count_nonzero(record.student) / size
            assert method in ("amp", *PENALISED) or record.training_error == 0


@pytest.mark.parametrize(("size", "alpha"), [(400, 1.5), (60, 40)])
@pytest.mark.parametrize("method", TRAINERS)
def test_memory_is_in_proportion_to_the_pattern_matrix(method, size, alpha):
    task = task_of(method, alpha, instance(size, alpha), 0.3)
    run_task(task_of(method, 1, instance(20, 1), 0.3))  # Imports do not count.
    tracemalloc.start()
    try:
        run_task(task)
        assert tracemalloc.get_traced_memory()[1] < 5 * 8 * alpha * size**2
    finally:
        tracemalloc.stop()
