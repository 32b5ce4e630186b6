"""MCP, SCAD and own penalties, against the reference table, the Lasso, and state evolution iterated by brute force."""

import math
import pickle

import numpy as np
import pytest
from scipy.integrate import simpson

import sparsity_core as sc
from sparsity_core.model import MCP, SCAD
from tests.core.test_penalised import TEACHERS, anywhere
from tests.tables import matching, rows

LOG = sc.Penalty(lambda x: 1 / (1 + x / 3), name="log")


@pytest.mark.parametrize("row", rows("bent"))
def test_the_reference(row):
    own = {"norm": sc.Penalty(lambda x: 1 / (1 + x / row["reach"]))}
    settings = own if row["shape"] == "log" else {"norm": row["shape"], "reach": row["reach"]}
    settings |= {name: row[name] for name in ("alpha", "sparsity", "noise", "teacher", "penalty")}
    if not row["stable"]:
        with pytest.raises(sc.UnsolvedError):
            sc.solve(**settings)
        return
    solution = sc.solve(**settings)
    expected = [row[name] for name in ("squared_error", "n_eff", "precision", "recall")]
    assert [solution.squared_error, solution.n_eff, *solution.precision_recall(0)] == pytest.approx(expected, rel=1e-4)
    assert solution.stable


def measured(solution):
    return [solution.squared_error, solution.n_eff, solution.cost, solution.overlap, *solution.precision_recall(1)]


@pytest.mark.parametrize("teacher", [*TEACHERS, np.linspace(0.1, 3, 200)], ids=lambda teacher: str(teacher)[:10])
def test_the_lasso_is_the_flat_slope(teacher):
    flat, lasso = (sc.solve(0.6, 0.05, 0.15, norm, teacher, penalty=0.2) for norm in (sc.Penalty(lambda x: 1), "lasso"))
    assert measured(flat) == matching(measured(lasso))


@pytest.mark.parametrize("built_in", [MCP(), SCAD()], ids=str)
@pytest.mark.parametrize("teacher", ["ternary", "gaussian"])
def test_an_own_slope_with_corners_equals_the_built_in_one(built_in, teacher):
    own, named = (
        sc.solve(0.6, 0.05, 0.15, norm, teacher, penalty=0.2) for norm in (sc.Penalty(built_in.slope), built_in.name)
    )
    assert measured(own) == pytest.approx(measured(named), rel=1e-5)


def test_a_long_list_of_sizes_acts_as_its_repeated_few():
    few = np.linspace(0.2, 2, 40)
    many = np.outer(few, 1 + 1e-9 * np.arange(5)).ravel()
    short, long = (sc.solve(3, noise=0.02, norm="mcp", teacher=sizes, penalty=0.9) for sizes in (few, many))
    assert measured(long) == matching(measured(short))


@pytest.mark.parametrize("penalty", [MCP(2), SCAD(), LOG], ids=str)
def test_the_rule_for_one_weight_minimises_its_energy(penalty):
    x, fields = np.linspace(-8, 8, 16001), np.linspace(-7, 7, 29)
    energies = (x - fields[:, None]) ** 2 / 2 + 1.3 * penalty.value(x)
    assert penalty.prox(fields, 1.3) == pytest.approx(x[energies.argmin(axis=1)], abs=1e-3)
    assert penalty.value(x[-1]) == pytest.approx(simpson(penalty.slope(x[8000:]), x=x[8000:]), rel=1e-6)


def iterated(alpha, noise, penalties, t=0.05, reach=3):
    """State evolution of MCP on a grid of z as λ falls: the squared error at each λ, until it turns unstable."""
    z = np.linspace(-7, 7, 4001)
    weights, truth = np.outer([1 - t, t], np.exp(-z * z / 2) / np.exp(-z * z / 2).sum()), np.array([[0], [1]])
    error, step, errors = t, 1.0, []
    for penalty in penalties:
        for _ in range(80):
            field = alpha / penalty * (truth + z * math.sqrt((noise**2 + error) / alpha))
            gain = np.where(abs(field) > reach, 1, (abs(field) > step) / (1 - step / reach))
            x = np.where(abs(field) > reach, field, gain * (field - step * np.sign(field)))
            error += ((weights * (x * penalty / alpha - truth) ** 2).sum() - error) / 2
            step += (1 + step * (weights * gain).sum() / alpha - step) / 2
            if not 0 < step < reach:
                return errors
        if (weights * gain**2).sum() > alpha:
            break
        errors.append(error / t)
    return errors


@pytest.mark.parametrize(("alpha", "noise"), [(0.6, 0.15), (0.22, 0.02)])
def test_the_path_ends_where_state_evolution_turns_unstable(alpha, noise):
    """In the second case a weaker penalty has a stable fit again, which lowering λ does not reach."""
    with pytest.raises(sc.UnsolvedError, match=r"least penalty that works is 0\.\d+") as raised:
        sc.solve(alpha, noise=noise, norm="mcp", penalty=0.05)
    least = pickle.loads(pickle.dumps(raised.value)).penalty
    errors = iterated(alpha, noise, least * np.array([3, 2, 1.5, 1.2, 1.1, 1.02, 0.98]))
    assert len(errors) == 6
    found = sc.solve(alpha, noise=noise, norm="mcp", penalty=1.1 * least)
    assert found.squared_error == pytest.approx(errors[4], rel=2e-3)
    for penalty in (least, float(str(raised.value).partition("works is ")[2].partition(". ")[0])):
        assert sc.solve(alpha, noise=noise, norm="mcp", penalty=penalty).stable
    curve = sc.learning_curve([alpha, 1], noise=noise, norm="mcp", penalty=0.999 * least)
    assert (math.isnan(curve.squared_error[0]), curve.stable[0]) == (True, False)


def test_mcp_wins_suddenly_and_the_lasso_with_few_examples_or_much_noise():
    def errors(alpha, noise):
        return [sc.solve(alpha, noise=noise, norm=norm).squared_error for norm in ("lasso", "mcp")]

    found = [*errors(0.2, 0.05), *errors(0.3, 0.05), *errors(0.6, 0.15), *errors(1, 0.4)]
    assert found == pytest.approx([0.56, 0.81, 0.106, 0.010, 0.23, 0.13, 0.66, 0.72], rel=0.04)


@pytest.mark.parametrize("penalty", ["best", 0.1, 0.05])
def test_with_no_noise_mcp_finds_the_teacher_exactly(penalty):
    """At λ = α/reach the weights have only just stopped being shrunk."""
    solution = sc.solve(0.3, norm="mcp", penalty=penalty)
    assert [solution.squared_error, solution.n_eff, *solution.precision_recall(0)] == matching([0, 0.05, 1, 1])


@pytest.mark.parametrize("norm", ["mcp", "scad", LOG], ids=str)
def test_the_density_holds_the_weights_that_are_left(norm):
    solution, J = sc.solve(0.6, noise=0.15, norm=norm, teacher="laplace"), np.linspace(1e-9, 60, 60001)
    density = 2 * solution.density(J)
    assert [simpson(density * J**power, x=J) for power in range(3)] == pytest.approx(
        [solution.n_eff, solution.cost, 1], rel=1e-3
    )


def test_a_result_names_its_penalty_and_survives_pickling():
    scad, own = sc.solve(0.6, noise=0.15, norm="scad"), sc.solve(0.6, noise=0.15, norm=LOG)
    assert (scad.norm, scad.reach, scad.to_frame().reach[0], own.to_frame().norm[0]) == ("scad", 3.7, 3.7, "log")
    assert pickle.loads(pickle.dumps(own)) == own
    assert own != sc.solve(0.6, noise=0.15, norm=sc.Penalty(lambda x: 1 / (1 + x / 4), name="log"))


@pytest.mark.parametrize(
    ("slope", "error", "reason"),
    [
        (lambda x: 2 / (1 + x), ValueError, "be 1 at x = 0, but it is 2"),
        (lambda x: 1 + x, ValueError, "never rise"),
        (lambda x: (1 + np.cos(x)) / 2, ValueError, r"never rise, but it is .* at x = 3\.14"),
        (lambda x: np.tanh(x) / x, ValueError, "be finite, but it is nan at x = 0"),
        (lambda x: 1 - x / 3, ValueError, "not be negative"),
        (lambda x: x < 2, ValueError, "fall more slowly"),
        (lambda x: max(1 - x / 3, 0), TypeError, "be a function from an array"),
        (3, TypeError, "be a function from an array"),
    ],
)
def test_a_bad_slope_says_what_is_wrong(slope, error, reason):
    with pytest.raises(error, match=f"^slope must {reason}"):
        sc.Penalty(slope)


@pytest.mark.parametrize(
    ("settings", "reason"),
    [
        ({"norm": "mcp", "correlation": 0.5, "group": 5}, "least squares on independent inputs"),
        ({"norm": "scad", "cases": 0.2}, "least squares on independent inputs"),
        ({"norm": LOG, "l1_ratio": 0.5}, "least squares on independent inputs"),
        ({"norm": LOG, "reach": 3}, "'mcp' or 'scad' only"),
        ({"norm": "logistic", "reach": 3}, "'mcp' or 'scad' only"),
        ({"norm": "mcp", "reach": 1}, r"reach must be a number in \[1\.01"),
        ({"norm": "scad", "reach": 2}, r"reach must be a number in \[2\.01"),
        ({"norm": "mcp", "noise": math.inf}, "continuous outcome"),
    ],
)
def test_what_is_not_solved_says_so(settings, reason):
    with pytest.raises(ValueError, match=reason):
        sc.solve(0.6, **settings)


@pytest.mark.slow
@pytest.mark.filterwarnings("error")
def test_every_fit_is_solved_or_past_the_end_and_none_beats_the_best():
    rng = np.random.default_rng(0)
    for _ in range(20):
        t, bend = anywhere(rng, 0.001, 1), anywhere(rng, 0.02, 100)
        shapes = {"norm": "mcp", "reach": 1 + bend}, {"norm": "scad", "reach": 2 + bend}, {"norm": LOG}
        noise = math.sqrt(t) * anywhere(rng, 0.01, 10) if rng.integers(3) else 0
        settings = {"sparsity": t, "noise": noise, "teacher": TEACHERS[rng.integers(4)], **shapes[rng.integers(3)]}
        alphas = [anywhere(rng, 0.001, 100), min(t * anywhere(rng, 1, 40), 100)]
        best, given = (sc.learning_curve(alphas, **settings, penalty=x) for x in ("best", anywhere(rng, 0.001, 10)))
        assert (given.stable == np.isfinite(given.n_eff)).all(), settings
        assert not (best.squared_error > given.squared_error * (1 + 1e-4) + 1e-8).any(), settings
        assert not (given.n_eff > given.alpha).any(), settings


def test_at_a_fold_the_fit_jumps_to_the_next_branch_as_state_evolution_does():
    penalties = np.geomspace(0.3, 0.02, 20)
    found = [sc.solve(0.206, noise=0.0225, norm="mcp", reach=10, penalty=x).squared_error for x in penalties[[0, -1]]]
    assert found == pytest.approx(np.take(iterated(0.206, 0.0225, penalties, reach=10), [0, -1]), rel=5e-3)
