"""The curves that the core prepares for plots."""

import math

import numpy as np
import pytest
from scipy.special import entr

import sparsity_core as sc
from sparsity_core.analysis import phase_map, profiles, references, single_coupling, sweeps
from sparsity_core.model.teacher import Teacher
from sparsity_core.theory import solver
from sparsity_core.theory.problem import Model


@pytest.mark.parametrize("p", [0, 0.1, 0.5, 0.9, 1])
def test_the_shrinkage_rule_minimises_the_energy(p):
    couplings = np.linspace(-4, 4, 80001).round(6)
    for field in np.linspace(-3, 3, 24):
        lowest = couplings[np.argmin(single_coupling.energy(couplings, field, p))]
        assert single_coupling.minimiser(field, p) == pytest.approx(lowest, abs=1e-4)


def test_a_line_breaks_at_the_jump_and_ends_at_the_capacity():
    line = sweeps.line(Model.checked(0.05, 0.02, "L0", "ternary"), 2.5, "generalization_error")
    jump = sc.transition(0.05, 0.02)
    assert line.jumps.values[:2] == pytest.approx([jump.error_before, jump.error_after])
    assert np.isnan(line.values).sum() == 1
    assert line.alpha[-1] == sc.capacity(0.05, 0.02)


@pytest.mark.parametrize("noise", [0, 0.05])
def test_known_support_is_the_dense_problem_rescaled(noise):
    found = references.known_support_error(Teacher.checked(0.04, noise, "ternary"), np.array([0.2, 100]))
    assert found[0] == pytest.approx(sc.solve(5, 1, noise / 0.2, "none").generalization_error)
    assert math.isnan(found[1]) if noise else found[1] * 2500 == pytest.approx(0.625, abs=1e-3)


def test_the_counting_bound_is_where_the_count_vanishes():
    alphas = np.array([0.001, 0.5, 2])
    n = references.counting_bound(alphas)
    count = entr(n) + entr(1 - n) + alphas * (entr(n / alphas) + entr(1 - n / alphas) - math.log(2))
    assert count == pytest.approx(0, abs=1e-12)
    assert (n < alphas / 4).all()


@pytest.mark.parametrize("norm", ["none", "L1", "L0", 0.5])
@pytest.mark.parametrize("teacher", ["ternary", "gaussian"])
@pytest.mark.parametrize("alpha", [0.01, 0.8, 100])
def test_the_sampled_density_misses_no_peak(alpha, norm, teacher):
    solution = sc.solve(alpha, norm=norm, teacher=teacher)
    sampled = profiles.densities(solution, 1.5 * profiles.reach(solution))
    assert 2 * np.trapezoid(sampled.total, sampled.magnitude) == pytest.approx(solution.n_eff, rel=0.03)


@pytest.mark.parametrize("norm", ["L0", 0.5])
def test_the_sampled_edge_of_the_gap_is_outside_it_however_the_solution_was_found(norm):
    model = Model.checked(0.04, 0.01, norm, "ternary")
    alphas = np.arange(1, 120, 3) / 100
    together = model.solver.saddles(alphas)
    for index, alpha in enumerate(alphas):
        found, alone = solver.solution_at(model, together, index), sc.solve(alpha, 0.04, 0.01, norm)
        sampled = profiles.densities(found, profiles.reach(found))
        edge = sampled.magnitude[0]
        assert (edge, sampled.total[0]) == pytest.approx((alone.gap, alone.density(edge)), rel=1e-9)


def test_a_phase_map_agrees_with_single_solutions():
    found = phase_map.map_along(phase_map.Slice.through(Teacher.checked(0.05, 0, "ternary"), "noise"))
    for row, column in ((0, 60), (5, 49), (5, 50), (30, 100)):
        errors = [
            sc.solve(found.alpha[row, column], 0.05, found.values[row], n).generalization_error for n in ("L1", "L0")
        ]
        assert found.error_ratio[row, column] == pytest.approx(errors[0] / errors[1])
    ((alpha, noise),) = found.end_points
    assert sc.transition(0.05, noise).alpha == pytest.approx(alpha)
    assert sc.transition(0.05, noise * 1.001) is None
