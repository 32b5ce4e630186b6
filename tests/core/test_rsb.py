"""One step of replica symmetry breaking."""

import math
import pickle
import tracemalloc

import numpy as np
import pytest
from scipy.integrate import cumulative_simpson
from scipy.special import log_ndtr, logsumexp, ndtr

import sparsity_core as sc
from sparsity_core.analysis import profiles, references, sweeps
from sparsity_core.theory import Model
from tests.benchmarks.supports import fewest_inputs
from tests.tables import rows

INF = math.inf
NORMS = ("L1", "L0")
SETTINGS = ("alpha", "sparsity", "noise", "norm", "teacher")


@pytest.mark.parametrize("row", rows("rsb"), ids=lambda row: "-".join(str(row[name]) for name in SETTINGS))
def test_the_reference_table(row):
    solution = sc.solve(*(row[name] for name in SETTINGS), rsb=1)
    found = {name: getattr(solution, name) for name in ("generalization_error", "n_eff", "cost")}
    found |= {name: solution.order_parameters[name] for name in ("q0", "mu")}
    if row["threshold"]:
        found["precision"], found["recall"] = solution.precision_recall(row["threshold"])
    assert found == pytest.approx({name: row[name] for name in found}, rel=1e-5)


def normal(x):
    return np.exp(-x * x / 2) / math.sqrt(2 * math.pi)


def functional(solution, r, q0, mu, Q, Q0_hat, Q1_hat, R_hat, K):
    """The e of docs/model.md, with every integral taken by brute force."""
    z, step = np.linspace(-8, 8, 321, retstep=True)
    nodes, weights = np.polynomial.legendre.leggauss(160)

    def tilted(centres, width, start, log_weight):
        """log ∫ from `start` up of a normal density times exp(log_weight)."""
        half = (abs(centres)[:, None] + 6 * width) * 8
        u = start + half * (nodes + 1)
        exponents = log_weight(u) - ((u - centres[:, None]) / width) ** 2 / 2
        return logsumexp(exponents, b=half * weights / (width * math.sqrt(2 * math.pi)), axis=1)

    def log_z_j(fields):
        width, hard = math.sqrt(Q1_hat - Q0_hat), solution.norm == "L0"
        edge = math.sqrt(2 * K) if hard else 1
        gain = (lambda u: mu * (u * u / (2 * K) - 1)) if hard else (lambda u: mu * (u - 1) ** 2 / (2 * K))
        sizes = abs(fields)
        off = np.log(ndtr((edge - sizes) / width) - ndtr((-edge - sizes) / width) + 1e-300)
        sides = tilted(sizes, width, edge, gain), tilted(-sizes, width, edge, gain)
        return step * normal(z) @ np.logaddexp.reduce([off, *sides])

    t, shape = solution.sparsity, solution.model.teacher.shape
    parts = [(1 - t, 0, 0), *zip(t * shape.weights, shape.means, shape.variances, strict=True)]
    site = sum(w * log_z_j(R_hat * mean + math.sqrt(Q0_hat + R_hat**2 * variance) * z) for w, mean, variance in parts)
    margins, width = math.sqrt(q0) * z, math.sqrt(1 - q0)
    log_z_x = np.logaddexp(log_ndtr(margins / width), tilted(-margins, width, 0, lambda x: -mu * x * x / (2 * Q)))
    examples = step * 2 * normal(z) * ndtr(z * r / math.sqrt(q0 * (t + solution.noise**2) - r * r)) @ log_z_x
    return (
        -K / 2 + r * R_hat + Q * Q1_hat / 2 + mu * (Q1_hat - q0 * Q0_hat) / 2 - (site + solution.alpha * examples) / mu
    )


@pytest.mark.parametrize(
    "settings",
    [
        (0.55, 0.05, 0, "L0", "ternary"),
        (0.6, 0.05, 0.1, "L1", [1, 3]),
        (2.5, 0.3, 0.2, "L0", "gaussian"),
        (1.2, 0.05, INF, "L1", "ternary"),
    ],
    ids=str,
)
def test_the_functional_is_stationary_and_its_value_is_the_cost(settings):
    solution = sc.solve(*settings, rsb=1)
    at = dict(solution.order_parameters)
    assert functional(solution, **at) == pytest.approx(solution.cost, rel=1e-7)
    for name, value in at.items():
        above, below = (functional(solution, **at | {name: value * (1 + change)}) for change in (1e-6, -1e-6))
        assert abs(above - below) / 2e-6 < 1e-6, name


def test_memorization_obeys_the_counting_bound_that_the_symmetric_curve_breaks():
    alphas = np.geomspace(0.001, 1.999, 100)
    symmetric, corrected = (sc.learning_curve(alphas, noise=INF, norm="L0", rsb=rsb).n_eff for rsb in (0, 1))
    assert (corrected > references.counting_bound(alphas)).all()
    assert (symmetric < references.counting_bound(alphas)).any()


@pytest.mark.parametrize("norm", NORMS)
@pytest.mark.parametrize(
    ("alpha", "sparsity", "noise", "teacher"),
    [
        (0.001, 0.05, 0, "ternary"),
        (0.6, 0.05, 0, "ternary"),
        (8, 0.05, 0, "gaussian"),
        (0.5, 0.05, 0.1, "laplace"),
        (2, 0.2, 0, [1, 1, 4]),
        (1.99, 1, INF, "ternary"),
    ],
    ids=str,
)
def test_the_couplings_have_the_right_mass_moments_and_tails(alpha, sparsity, noise, teacher, norm):
    solution = sc.solve(alpha, sparsity, noise, norm, teacher, rsb=1)
    sizes = solution.gap + 4 * profiles.reach(solution) * np.linspace(0, 1, 4001) ** 3
    density, relevant = solution.density(sizes), solution.density(-sizes, "relevant")

    def running(values):
        return 2 * cumulative_simpson(values, x=sizes, initial=0)

    assert running(density)[-1] == pytest.approx(solution.n_eff, rel=1e-6)
    assert running(density * sizes**2)[-1] == pytest.approx(1, rel=1e-6)
    assert running(density * sizes ** (norm == "L1"))[-1] == pytest.approx(solution.cost, rel=1e-6)
    precision, recall = solution.precision_recall(sizes[::100])
    assert recall == pytest.approx((running(relevant)[-1] - running(relevant)[::100]) / sparsity, abs=1e-6)
    assert sparsity * recall[0] / precision[0] == pytest.approx(solution.n_eff, rel=1e-8)
    assert (solution.gap > 0) == (solution.density(0.999 * solution.gap) == 0) == (norm == "L0")
    assert solution.precision_recall(INF)[1] == solution.density(INF) == 0


def models(count):
    random = np.random.default_rng(12)
    for index in range(count):
        sparsity = float(10 ** random.uniform(-3, 0))
        noise = [0, INF, *math.sqrt(sparsity) * 10 ** random.uniform(-4, 1, 3)][random.integers(5)]
        teacher = ["ternary", "ternary", "gaussian", "laplace", [*10 ** random.uniform(0, 2, 3)]][random.integers(5)]
        yield sparsity, float(noise), NORMS[index % 2], teacher


CORNERS = [(sparsity, noise, norm, "ternary") for sparsity in (0.001, 1) for noise in (0, 1e-4) for norm in NORMS]


@pytest.mark.parametrize("settings", [*CORNERS, *models(24)])
def test_the_whole_domain_is_solved_and_never_costs_less_than_the_symmetric_answer(settings):
    end = min(100, 0.9999 * sc.capacity(*settings[:2]))
    alphas = np.geomspace(0.001, end, 40)
    symmetric, corrected = (sc.learning_curve(alphas, *settings, rsb=rsb) for rsb in (0, 1))
    assert (corrected.residual <= 1e-9).all()
    assert (corrected.cost >= symmetric.cost * (1 - 1e-9)).all()
    assert (np.diff(corrected.cost) > -1e-9).all()
    assert (corrected.order_parameters["q0"] < 1).all()
    assert (corrected.generalization_error <= 0.5).all()


def test_the_papers_teacher_has_no_jump():
    assert sc.transition(rsb=1) is None
    assert sc.branches(0.58, rsb=1) == (sc.solve(0.58, norm="L0", rsb=1),)


def test_a_sparser_teacher_jumps_where_two_branches_cost_the_same():
    jump = sc.transition(0.005, rsb=1)
    assert jump.alpha == pytest.approx(0.072388, abs=5e-7)
    assert (jump.error_before, jump.error_after) == pytest.approx((0.2397, 0.0984), abs=5e-5)
    before, middle, after = sc.branches(jump.alpha, 0.005, rsb=1)
    assert before.cost == pytest.approx(after.cost, rel=1e-9)
    assert middle.cost > before.cost
    drawn = sweeps.line(Model.checked(0.005, 0, "L0", "ternary", rsb=1), 0.6, "generalization_error")
    assert drawn.jumps.values[:2] == pytest.approx([jump.error_before, jump.error_after], rel=1e-5)


@pytest.mark.parametrize("norm", NORMS)
def test_the_last_sliver_below_the_capacity_is_refused(norm):
    capacity = sc.capacity(noise=0.1)
    with pytest.raises(sc.UnsolvedError, match=r"not solved with rsb=1: above 4\.\d+") as raised:
        sc.solve(capacity, noise=0.1, norm=norm, rsb=1)
    limit = pickle.loads(pickle.dumps(raised.value)).limit
    assert 0.9999 * capacity < limit < capacity
    errors = sc.learning_curve([limit, capacity], noise=0.1, norm=norm, rsb=1).generalization_error
    assert np.isnan(errors).tolist() == [False, True]
    assert sweeps.line(Model.checked(0.05, 0.1, norm, "ternary", rsb=1), 2.5, "n_eff").alpha[-1] == limit
    with pytest.raises(sc.CapacityError):
        sc.solve(1.01 * capacity, noise=0.1, norm=norm, rsb=1)


def test_with_faint_noise_l0_goes_on_past_a_thin_band_where_the_known_support_is_full():
    full = 0.05 * sc.capacity(noise=0.005)
    with pytest.raises(sc.UnsolvedError, match="between") as raised:
        sc.branches(full, noise=0.005, rsb=1)
    low, high = raised.value.limit, raised.value.resumes
    assert low < full < high < 1.0002 * low
    curve = sc.learning_curve([low, full, high, 2 * full], noise=0.005, norm="L0", rsb=1)
    assert np.isnan(curve.n_eff).tolist() == [False, True, False, False]
    assert curve.n_eff[0] < 0.05 < curve.n_eff[2]


def test_rounding_stays_far_below_the_tolerance_on_the_way_to_that_band():
    full = 0.001 * sc.capacity(0.001, 7e-7)
    curve = sc.learning_curve(full * (1 - np.geomspace(1e-4, 1e-2, 50)), 0.001, 7e-7, "L0", rsb=1)
    assert curve.residual.max() < 1e-10


def test_a_result_says_which_theory_it_is_and_claims_no_stability():
    solution, curve = sc.solve(0.6, rsb=1), sc.learning_curve([0.6], rsb=1)
    assert (solution.rsb, solution.stable, curve.rsb, curve.stable.tolist()) == (1, None, 1, [None])
    assert solution != sc.solve(0.6)
    assert pickle.loads(pickle.dumps(solution)).density(1.0) == solution.density(1.0)
    assert sc.learning_curve([], rsb=1).n_eff.size == 0


@pytest.mark.parametrize(
    ("settings", "reason"),
    [
        *(({"norm": norm}, "need no correction") for norm in ("none", "convex", "logistic")),
        ({"norm": 0.5}, "solved for norm='L1' or 'L0' only"),
        ({"field": 10}, "field=10.0 with rsb=1 is not solved"),
        ({"rsb": 2}, r"rsb must be a whole number in \[0, 1\]"),
    ],
)
def test_other_problems_are_refused_with_the_reason(settings, reason):
    with pytest.raises(ValueError, match=reason):
        sc.solve(0.6, **{"rsb": 1} | settings)


@pytest.mark.slow
def test_a_thousand_sizes_take_little_memory_and_act_as_their_law():
    sizes = 1 + 1e-6 * np.linspace(-1, 1, 1000)
    sc.solve(1, noise=0.5, teacher=sizes, rsb=1)
    tracemalloc.start()
    curve = sc.learning_curve(np.linspace(0.1, 2, 40), noise=0.5, teacher=sizes, rsb=1)
    sc.solve(1, noise=0.5, teacher=sizes, rsb=1).density(np.linspace(0, 9, 5000))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 30e6
    assert curve.n_eff == pytest.approx(sc.learning_curve(curve.alpha, noise=0.5, rsb=1).n_eff, rel=1e-8)


def test_the_exhaustive_search_finds_the_fewest_inputs():
    assert fewest_inputs(np.array([[1.0, -2], [-1, -1]])) == 1
    assert fewest_inputs(np.array([[2.0, -1, 1], [-1, 2, 1], [1, 1, -1]])) == 2
    assert fewest_inputs(4 * np.eye(3) - 1) == 3
