import math
import pickle
from dataclasses import replace

import numpy as np
import pytest
from matplotlib.path import Path
from scipy.optimize import minimize

from sparsity_core.geometry import constrained_minimum, shapes
from sparsity_core.geometry.minimum import solve
from sparsity_core.geometry.path import solution_path
from sparsity_core.geometry.penalty import matching_penalty
from sparsity_core.geometry.problem import LESSON_CENTER, LESSON_MATRIX, LESSON_RADIUS, Problem, bowl_matrix
from sparsity_core.geometry.zero_region import zero_lines, zero_region

POWERS = [1e-300, 1e-3, 0.02, 0.1, 0.3, 0.5, 0.8, 0.99, 1 - 1e-9, 1, 1 + 1e-9, 1.01, 1.5, 2]


def lesson(radius=LESSON_RADIUS, p=1, center=LESSON_CENTER):
    return Problem.checked(center, LESSON_MATRIX, radius, p)


def random_problems(p, count, elongations=(0, 0.4, 0.9, 0.99, 0.999999)):
    rng = np.random.default_rng(1)
    for _ in range(count):
        center = rng.uniform(-1, 1, 2) * (rng.random(2) > 0.1)
        matrix = bowl_matrix(rng.choice([0, 45, *rng.uniform(-90, 90, 4)]), rng.choice(elongations))
        yield Problem.checked(center, matrix, 10 ** rng.uniform(-1.5, 0.5), p)


def losses(problem, points):
    offsets = points - problem.center
    return ((offsets @ problem.matrix) * offsets).sum(axis=-1)


def dense_boundary(p):
    x = np.linspace(0, 1, 10001)
    y = (1 - x**p) ** (1 / p)
    quarter = np.vstack([np.column_stack([x, y]), np.column_stack([y, x])])
    return np.vstack([quarter * signs for signs in [(1, 1), (1, -1), (-1, 1), (-1, -1)]])


def distance_to_line(point, line):
    starts, steps = line[:-1], np.diff(line, axis=0)
    share = np.clip(((point - starts) * steps).sum(axis=1) / ((steps**2).sum(axis=1) + 1e-300), 0, 1)
    return np.nanmin(np.hypot(*(starts + share[:, None] * steps - point).T))


def test_the_lesson():
    assert LESSON_MATRIX.tolist() == [[1, -0.4], [-0.4, 1]]
    minimum = constrained_minimum(LESSON_CENTER, LESSON_MATRIX, LESSON_RADIUS)
    assert minimum.w.tolist() == [0.25, 0]
    assert minimum.active
    assert minimum.loss == pytest.approx(0.0625)
    assert lesson().negative_gradient(minimum.w) == pytest.approx([0.34, 0.20])
    assert solve(lesson(0.3)).w.tolist() == [0.3, 0]
    assert solve(lesson(0.3 + 2e-9)).w == pytest.approx([0.3 + 1e-9, 1e-9], abs=1e-14)


@pytest.mark.parametrize("p", POWERS)
def test_no_point_of_the_set_is_better_and_the_kkt_conditions_hold(p):
    boundary = dense_boundary(p)
    for problem in random_problems(p, 25):
        minimum = solve(problem)
        w = minimum.w
        assert (np.abs(w / problem.radius) ** p).sum() <= 1 + 1e-13
        assert minimum.loss == pytest.approx(losses(problem, w), abs=1e-14)
        if not minimum.active:
            assert w.tolist() == problem.center.tolist()
            continue
        assert minimum.loss <= losses(problem, problem.radius * boundary).min() + 1e-14
        pull = problem.negative_gradient(w)
        if np.abs(w).min() > 1e-200:
            normal = np.sign(w) * np.abs(w) ** (p - 1)
            normal /= np.hypot(*normal)
            assert abs(pull[0] * normal[1] - pull[1] * normal[0]) < 1e-12
            assert pull @ normal > -1e-12
        elif p == 1:
            assert pull @ np.sign(w) >= np.abs(pull).max() - 1e-12


@pytest.mark.parametrize("p", [1, 1.001, 1.2, 2])
def test_a_planted_solution_is_recovered(p):
    rng = np.random.default_rng(2)
    for problem in random_problems(p, 40):
        w = rng.choice([-1, 1], 2) * 10 ** rng.uniform([-1, -10], 0)
        push = np.linalg.solve(problem.matrix, np.sign(w) * np.abs(w) ** (p - 1))
        center = w + push / np.hypot(*push) * 10 ** rng.uniform(-8, 0)
        found = constrained_minimum(center, problem.matrix, np.linalg.norm(w, p), p).w
        assert found == pytest.approx(w, abs=1e-9)


@pytest.mark.parametrize("gap", [1e-2, 1e-3, 1e-4])
def test_a_thin_bowl_that_grazes_an_arc_finds_the_nearer_crossing(gap):
    # The line x + y = 1/2 + 2·gap² crosses √x + √y = 1 at √x = 1/2 ± gap.
    height = 0.25 + gap**2
    matrix = np.ones((2, 2)) + 1e-14 * np.array([[1, -1], [-1, 1]])
    for side in (1, -1):
        w = constrained_minimum([height + side * gap / 3, height - side * gap / 3], matrix, 1, 0.5).w
        assert w == pytest.approx([height + side * gap, height - side * gap], abs=gap / 100)


def test_p_zero_keeps_the_best_single_coordinate_whatever_the_radius():
    for radius in (0, 0.1, 9):
        assert solve(lesson(radius, 0)).w == pytest.approx([0.42, 0], abs=1e-15)
    assert constrained_minimum([1, 0.5], np.diag([1, 9]), 1, 0).w.tolist() == [0, 0.5]
    assert not solve(lesson(0, 0, (0, 3))).active


@pytest.mark.parametrize("p", POWERS)
def test_zero_radius_and_a_center_on_an_axis(p):
    assert solve(lesson(0, p)).w.tolist() == [0, 0]
    assert constrained_minimum([0, -2], np.eye(2), 0.5, p).w.tolist() == [0, -0.5]
    assert not solve(lesson(0.5, p, (0.5, 0))).active


@pytest.mark.parametrize("p", [0.05, 0.13, 0.22, 0.4])
@pytest.mark.parametrize("signs", [(1, 1), (1, -1), (-1, 1), (-1, -1)])
def test_a_cusp_exactly_at_the_best_point_of_its_axis(p, signs):
    center = np.multiply((0.5, 0.25), signs)
    assert constrained_minimum(center, np.eye(2), 0.5, p).w.tolist() == [center[0], 0]
    assert constrained_minimum(center[::-1], np.eye(2), 0.5, p).w.tolist() == [0, center[0]]


@pytest.mark.parametrize("mixed", [0, 0.4, -0.4])
@pytest.mark.parametrize("spread", [1e-2, 1e-3, 1e-4])
def test_a_minimum_that_has_just_split_in_two(mixed, spread):
    # On √x + √y = 1, with x − y = d and x + y = (1 + d²)/2, these centers have minima at d = ±spread.
    height = (1 + spread**2) / 4 + (1 - mixed) / (1 + mixed) / 2
    for nudge in (0, spread**3 / 100, -(spread**3) / 100):
        x, y = constrained_minimum([height + nudge, height - nudge], [[1, mixed], [mixed, 1]], 1, 0.5).w
        roots = np.roots([1, 0, -(spread**2), -4 * nudge * (1 - mixed) / (1 + mixed)])
        assert x - y == pytest.approx(roots.max() if x > y else roots.min(), rel=1e-3)
        assert (x - y) * nudge >= 0 or spread**4 < 1e-13  # Below that, the two losses tie to rounding.


def test_a_smooth_ball_gives_no_zero_by_underflow():
    assert 0 < solve(lesson(p=1 + 1e-6)).w[1] < 1e-200


@pytest.mark.parametrize("scale", [1e-90, 1e90])
@pytest.mark.parametrize("p", [0, 0.7, 1, 2])
def test_units_do_not_matter(p, scale):
    scaled = constrained_minimum(np.multiply(LESSON_CENTER, scale), LESSON_MATRIX * scale, 0.7 * scale, p)
    assert scaled.w / scale == pytest.approx(solve(lesson(0.7, p)).w, abs=1e-12)


@pytest.mark.parametrize(
    ("change", "error", "message"),
    [
        ({"center": [1, 2, 3]}, ValueError, "center must be two numbers"),
        ({"center": [1, math.nan]}, ValueError, "center"),
        ({"center": "ab"}, TypeError, "center"),
        ({"matrix": np.eye(3)}, ValueError, "2 by 2"),
        ({"matrix": [[1, 0], [0, math.inf]]}, ValueError, "matrix"),
        ({"matrix": [[1, 0.1], [0, 1]]}, ValueError, "symmetric"),
        ({"matrix": [[1, 1], [1, 1]]}, ValueError, "positive definite"),
        ({"matrix": -np.eye(2)}, ValueError, "positive definite"),
        ({"radius": -1}, ValueError, "radius"),
        ({"radius": math.inf}, ValueError, "radius"),
        ({"p": 2.1}, ValueError, "p must"),
        ({"p": "1"}, TypeError, "p must"),
    ],
)
def test_bad_input_is_named(change, error, message):
    with pytest.raises(error, match=message):
        constrained_minimum(**{"center": [1, 1], "matrix": np.eye(2), "radius": 1} | change)


def test_the_result_is_frozen_and_picklable():
    minimum = solve(lesson())
    assert not minimum.w.flags.writeable
    assert pickle.loads(pickle.dumps(minimum)).w.tolist() == [0.25, 0]


@pytest.mark.parametrize("p", [0.05, 0.5, 1, 1.3, 2])
def test_outline_and_contours_lie_on_their_level_sets(p):
    problem = lesson(p=p)
    minimum = solve(problem)
    assert (np.abs(shapes.outline(problem, 1)) ** p).sum(axis=1) == pytest.approx(0.25**p)
    assert losses(problem, shapes.contours(problem, [0.03])[0]) == pytest.approx(0.03)
    touching = shapes.touching_contour(problem, minimum)
    assert losses(problem, touching) == pytest.approx(minimum.loss)
    assert touching[0] == pytest.approx(minimum.w)


@pytest.mark.parametrize("p", [0, 1e-3, 0.1, 0.5, 1, 1.01, 2])
def test_the_negative_gradient_lies_in_the_normal_cone(p):
    for problem in [*random_problems(p, 20, (0, 0.9)), lesson(0, p)]:
        minimum = solve(problem)
        rays = shapes.normal_cone(problem, minimum, 1)[1:] - minimum.w
        arrow = shapes.descent_arrow(problem, minimum, 1)[1] - minimum.w
        if minimum.active:
            assert (rays @ arrow).max() > (1 - 1e-9 if len(rays) < 3 else math.cos(np.pi / 59))
        else:
            assert len(rays) == 0
            assert not arrow.any()


@pytest.mark.parametrize("p", [1e-300, 0.02, 0.1, 0.5, 0.9, 1, 1.1, 2])
def test_the_path_holds_the_solution_at_every_radius(p):
    for problem in random_problems(p, 6, (0, 0.4, 0.9)):
        path = solution_path(problem)
        assert path[[0, -1]].tolist() == [[0, 0], problem.center.tolist()]
        assert p < 1 or not np.isnan(path).any()
        for radius in np.geomspace(0.01, 100, 25):
            assert distance_to_line(solve(replace(problem, radius=radius)).w, path) < 5e-3


@pytest.mark.slow
def test_the_path_breaks_where_the_solution_jumps():
    def largest_step(problem):
        sweep = [solve(replace(problem, radius=radius)).w for radius in np.linspace(0, 3.8, 1500)]
        return np.hypot(*np.diff(sweep, axis=0).T).max()

    smooth = Problem.checked([1, 0.9], np.eye(2), 1, 0.5)
    assert largest_step(smooth) < 0.02
    assert not np.isnan(solution_path(smooth)).any()
    broken = replace(smooth, p=0.8)
    path = solution_path(broken)
    (row,) = np.flatnonzero(np.isnan(path[:, 0]))
    assert path[row - 1, 1] == 0
    assert math.dist(path[row - 1], path[row + 1]) == pytest.approx(largest_step(broken), rel=0.05)


@pytest.mark.parametrize("p", [0, 1e-5, 0.05, 0.3, 0.5, 0.9, 0.999, 1, 1.2, 2])
def test_the_zero_region_is_where_the_solution_has_a_zero(p):
    rng = np.random.default_rng(3)
    for problem in [*random_problems(p, 5, (0, 0.4, 0.95)), lesson(0, p)]:
        polygons = [np.vstack([polygon, polygon[:1]]) for polygon in zero_region(problem, 1)]
        assert all(np.abs(polygon).max() <= 1 + 1e-12 for polygon in polygons)
        for center in rng.uniform(-1, 1, (60, 2)):
            shaded = any(Path(polygon).contains_point(center) for polygon in polygons)
            if shaded == solve(replace(problem, center=center)).w.all():
                assert min(distance_to_line(center, polygon) for polygon in polygons) < 1e-3
        for line in zero_lines(problem, 1):
            assert np.abs(line).max() <= 1 + 1e-12
            assert np.abs(solve(replace(problem, center=(0.3, 0.7) @ line)).w).min() < 1e-12


def penalised_minimum(problem, penalty):
    def objective(parts):  # w = parts[:2] − parts[2:] with both non-negative, which is smooth for p = 1.
        w = parts[:2] - parts[2:]
        pull = problem.negative_gradient(w)
        slope = np.concatenate([-pull, pull]) + penalty * problem.p * parts ** (problem.p - 1)
        return losses(problem, w) + penalty * (parts**problem.p).sum(), slope

    options = {"ftol": 0, "gtol": 1e-12}
    parts = minimize(objective, np.full(4, 0.1), jac=True, bounds=[(0, None)] * 4, options=options).x
    return parts[:2] - parts[2:]


@pytest.mark.parametrize("p", [1, 1.5, 2])
def test_the_matching_penalty_gives_the_same_solution(p):
    for problem in random_problems(p, 15, (0, 0.4, 0.9)):
        minimum = solve(problem)
        penalty = matching_penalty(problem, minimum).penalties[0]
        assert penalised_minimum(problem, penalty) == pytest.approx(minimum.w, abs=1e-6)


def test_matches_that_are_not_one_to_one():
    def match(problem):
        return matching_penalty(problem, solve(problem))

    assert match(lesson()).penalties == pytest.approx((0.34, 0.34))
    assert match(lesson(0)).penalties == pytest.approx((0.84, math.inf))
    assert not penalised_minimum(lesson(0), 0.85).any()
    assert penalised_minimum(lesson(0), 0.83).any()
    assert match(lesson(0, 2)).penalties == (math.inf, math.inf)
    assert match(lesson(1)).penalties == (0, 0)
    assert match(lesson(1)).radii == pytest.approx((0.7, math.inf))
    assert match(lesson(1, center=(0, 0))).penalties == (0, math.inf)
    assert match(lesson(p=0.5)) is None
