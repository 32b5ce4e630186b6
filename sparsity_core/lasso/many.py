"""The Lasso with thousands of features, from the theory of penalised fits.

Features and response have variance 1, and the fit minimises mean((y − w·x)²) + λ(m‖w‖₁ + (1 − m)‖w‖²/2), with m the
`l1_ratio`. So λ is twice scikit-learn's alpha, as for the cubic. With a `reach` r the penalty is MCP, which
charges λ|w| − w²/r for a weight up to |w| = rλ/2, and no more beyond.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from scipy.interpolate import CubicSpline, PchipInterpolator

from sparsity_core.analysis.references import donoho_tanner
from sparsity_core.errors import UnsolvedError
from sparsity_core.model.arguments import Range
from sparsity_core.model.options import CORRELATION, GROUP, L1_RATIO, Options
from sparsity_core.model.penalties import MCP
from sparsity_core.model.results import Solution
from sparsity_core.model.teacher import SHAPES, Teacher
from sparsity_core.numerics.arrays import Array, frozen
from sparsity_core.theory.fits import fits, least_penalties, tails
from sparsity_core.theory.methods import METHODS
from sparsity_core.theory.problem import Model

from .ridge import ridge_errors

MANY_SAMPLES, FEATURES = Range("samples", 50, 20_000), Range("features", 100, 100_000)
R2, MANY_PENALTY = Range("r2", 0.05, 1), Range("penalty", 0.001, 1000)
_FINE, _COARSE = 48, 10
"""How many penalties each of a path's two spacings has. Correlated features cost more, so their path is filled in."""
_MOST_PARABOLAS, _CLOSE = 12, 1e-3
_STEPS, _NONE = 4, 1e-9


class Picks(NamedTuple):
    """What a fit comes to at one penalty."""

    penalty: float
    error: float
    """The mean squared error on new samples, as a share of the response's variance. Predicting the mean gives 1."""
    real: float
    false: float
    """How many relevant and irrelevant features get a weight."""


class Path(NamedTuple):
    """The same, by falling penalty."""

    penalty: Array
    error: Array
    real: Array
    false: Array

    @property
    def first_false(self) -> float | None:
        """The real picks that it has made when the false ones come to one, if they ever do."""
        after = int(np.argmax(self.false >= 1))
        pair = slice(after - 1, after + 1)
        return float(np.interp(0, np.log(self.false[pair]), self.real[pair])) if after else None


@dataclass(frozen=True)
class ManyFeatures:
    """A regression problem, as `many_features` gives it. Its results are averages over many such problems.

    Example:
        >>> import sparsity_core as sc
        >>> problem = sc.lasso.many_features(samples=1000, features=20000, relevant=50, r2=0.7)
        >>> problem.best.error < problem.ridge.best.error
        True
    """

    samples: int
    features: int
    relevant: int
    r2: float
    correlation: float
    group: int
    l1_ratio: float
    reach: float | None = None

    @property
    def lasso(self) -> "ManyFeatures":
        """The same problem with L1 alone as its penalty."""
        return replace(self, l1_ratio=1.0, reach=None)

    @property
    def ridge(self) -> "ManyFeatures":
        """The same problem with no L1 in its penalty."""
        return replace(self, l1_ratio=0.0, reach=None)

    @property
    def least_penalty(self) -> float:
        """Where MCP's stable path ends. It is 0.001 if the path gets that far, as a convex penalty's always does."""
        return _least_penalty(self) if self.reach else MANY_PENALTY.low

    @property
    def best(self) -> Picks:
        """At the penalty of least error, from `least_penalty` to 1,000."""
        return min(_points(self), key=lambda picks: picks.error)

    def at(self, penalty: float) -> Picks:
        """The fit at one penalty.

        Args:
            penalty: λ, from 0.001 to 1,000. It is twice the alpha of scikit-learn's `ElasticNet`.

        Returns:
            The `penalty`, the `error` on new samples as a share of their variance, and the `real` and `false` picks.

        Raises:
            UnsolvedError: Below `least_penalty`, or for correlated features with samples·r2/relevant in the thousands.

        Example:
            >>> import sparsity_core as sc
            >>> fit = sc.lasso.many_features(samples=1000, features=20000, relevant=50, r2=0.7).at(0.17)
            >>> round(fit.real), round(fit.false)
            (43, 15)
        """
        if MANY_PENALTY.number(penalty) < self.least_penalty:
            raise UnsolvedError(f"MCP is unstable at penalty={penalty:g}: its path ends at {self.least_penalty:.4g}")
        return _at(self, float(penalty))


def many_features(
    *,
    samples: int,
    features: int,
    relevant: int,
    r2: float,
    correlation: float = 0,
    group: int = 1,
    l1_ratio: float = 1,
    reach: float | None = None,
) -> ManyFeatures:
    """The Lasso, the elastic net or MCP on standardised data, in counts. It is `solve` in other units.

    Args:
        samples: From 50 to 20,000.
        features: From 100 to 100,000.
        relevant: How many features matter, all equally.
        r2: The share of the response's variance that they explain, from 0.05 to 1.
        correlation: Between any two features of one group, up to 0.95.
        group: The features in a group, up to 1,000.
        l1_ratio: As in scikit-learn's `ElasticNet`, from 0 for ridge to 1 for the Lasso.
        reach: Makes the penalty MCP, for independent features. It is the gamma of skglm's `MCPRegression`, often 3.

    Returns:
        A `ManyFeatures`, whose `best` and `at(penalty)` give the error and the numbers of real and false picks.

    Example:
        >>> import sparsity_core as sc
        >>> best = sc.lasso.many_features(samples=1000, features=20000, relevant=50, r2=0.7).best
        >>> round(best.error, 2), round(best.real), round(best.false)
        (0.5, 50, 353)
    """
    count = FEATURES.integer(features)
    sizes = MANY_SAMPLES.integer(samples), count, Range("relevant", 1, count).integer(relevant)
    rho, members = CORRELATION.number(correlation), GROUP.integer(group)
    grouping = (rho, members) if rho and members > 1 else (0.0, 1)
    problem = ManyFeatures(*sizes, R2.number(r2), *grouping, L1_RATIO.number(l1_ratio))
    if reach is not None and (problem.correlation or problem.l1_ratio != 1):
        raise ValueError("reach makes the penalty MCP, which is solved with correlation=0 and l1_ratio=1 only")
    return problem if reach is None else replace(problem, reach=float(MCP(reach).reach))


def in_theorys_units(problem: ManyFeatures) -> tuple[Model, float]:
    """The model, and its penalty for each unit of λ. There, a weight is √(NT) = √(k/R²) times as large."""
    sparsity, mix = problem.relevant / problem.features, problem.l1_ratio
    teacher = Teacher(sparsity, math.sqrt(sparsity * (1 / problem.r2 - 1)), SHAPES["ternary"])
    linear = mix * math.sqrt(problem.relevant / problem.r2)
    whole = linear + (1 - mix)
    options = Options(l1_ratio=linear / whole, correlation=problem.correlation, group=problem.group)
    model = Model(teacher, METHODS["mcp" if problem.reach else "lasso"], options._replace(reach=problem.reach))
    return model, whole * problem.samples / (2 * problem.features)


@lru_cache(maxsize=128)
def _least_penalty(problem: ManyFeatures) -> float:
    model, unit = in_theorys_units(problem)
    end = least_penalties(model, np.array([problem.samples / problem.features]), unit * MANY_PENALTY.low).item()
    # The margin keeps the end within the stable path through the change of units.
    return end / unit * (1 + 1e-9) if end > unit * MANY_PENALTY.low else MANY_PENALTY.low


def _picks(problem: ManyFeatures, penalty: float, solution: Solution) -> Picks:
    real, false = (float(share[0]) for share in tails(solution, np.zeros(1)))
    error = 1 - problem.r2 + problem.r2 * solution.squared_error
    return Picks(penalty, error, real * problem.relevant, false * (problem.features - problem.relevant))


def _ridge(problem: ManyFeatures, penalties: Sequence[float]) -> list[Picks]:
    shape = problem.features / problem.samples, problem.r2, problem.correlation, problem.group
    errors, others = ridge_errors(np.array(penalties), *shape).tolist(), problem.features - problem.relevant
    return [Picks(*pair, problem.relevant, others) for pair in zip(penalties, errors, strict=True)]


def _penalties_along(problem: ManyFeatures, count: int) -> list[float]:
    """Falling. Even steps follow the picks as they come in, and steps in the logarithm follow the error."""
    if not problem.l1_ratio:
        return list(map(float, np.geomspace(MANY_PENALTY.high, MANY_PENALTY.low, 2 * count)))
    # A feature is picked when its correlation with y exceeds mλ/2. Chance adds a normal of deviation 1/√M to that.
    alone, chance = math.sqrt(problem.r2 / problem.relevant), 5 / math.sqrt(problem.samples)
    helped = min(alone * (1 + problem.correlation * (problem.group - 1)), 1)
    usual, top = (min(2 * (signal + chance) / problem.l1_ratio, MANY_PENALTY.high) for signal in (alone, helped))
    least = problem.least_penalty
    penalties = np.append(np.linspace(0, usual, count + 1), np.geomspace(least, top, count))
    return sorted({max(float(f"{penalty:.2g}"), least) for penalty in penalties} | {least}, reverse=True)


def _solved(problem: ManyFeatures, penalties: Sequence[float], near: Solution | None) -> dict[Picks, Solution]:
    model, unit = in_theorys_units(problem)
    found = fits(model, np.full(len(penalties), problem.samples / problem.features), unit * np.array(penalties), near)
    return {_picks(problem, *pair): pair[1] for pair in zip(penalties, found, strict=True)}


@lru_cache(maxsize=16)
def _solved_path(problem: ManyFeatures) -> dict[Picks, Solution]:
    if not problem.correlation:
        return _solved(problem, _penalties_along(problem, _FINE), None)
    solved: dict[Picks, Solution] = {}
    for penalty in _penalties_along(problem, _COARSE):  # These are costly, so each starts from the last.
        solved |= _solved(problem, [penalty], next(reversed(solved.values()), None))
    return solved


@lru_cache(maxsize=512)
def _at(problem: ManyFeatures, penalty: float) -> Picks:
    if not problem.l1_ratio:
        return _ridge(problem, [penalty])[0]
    solved = _solved_path(problem)
    if penalty > 2 * max(solved).penalty:  # That is ten deviations of chance, or more.
        return Picks(penalty, 1.0, 0.0, 0.0)
    nearest = min(solved, key=lambda picks: abs(math.log(picks.penalty / penalty)))
    [picks] = [nearest] if nearest.penalty == penalty else _solved(problem, [penalty], solved[nearest])
    return picks


@lru_cache(maxsize=128)
def _points(problem: ManyFeatures) -> tuple[Picks, ...]:
    """By rising penalty. It closes in on the lowest, with a parabola through that and its neighbours."""
    along = _solved_path(problem) if problem.l1_ratio else _ridge(problem, _penalties_along(problem, _FINE))
    points = {picks.penalty: picks for picks in (*along, _at(problem, MANY_PENALTY.high))}
    for _ in range(_MOST_PARABOLAS):
        table = np.array(sorted(points.values()))
        around = table[np.clip(table[:, 1].argmin() - 1, 0, len(table) - 3) :][:3]
        logs = np.log(around[:, 0])
        turns = CubicSpline(logs, around[:, 1]).derivative().roots(extrapolate=False)
        if not (turns.size and abs(turns[0] - logs).min() > _CLOSE):
            break
        points[math.exp(turns[0])] = _at(problem, math.exp(turns[0]))
    return tuple(sorted(points.values()))


@lru_cache(maxsize=128)
def path_of(problem: ManyFeatures) -> Path:
    """With monotone pieces between the points. Counts rise from next to nothing, so their logarithms are smoother."""
    penalty, error, *counts = np.array(_points(problem)).T
    logs = np.log(penalty)
    dense = np.interp(np.arange(_STEPS * (logs.size - 1) + 1) / _STEPS, np.arange(logs.size), logs)[::-1]
    columns = np.round([error, *np.log(np.maximum(counts, _NONE))], 12)  # Rounding errors would be taken for slopes.
    error, real, false = PchipInterpolator(logs, columns, axis=1)(dense)
    return Path(*map(frozen, (np.exp(dense), error, np.exp(real), np.exp(false))))


def samples_for_recovery(features: int, relevant: Array) -> Array:
    """The Donoho–Tanner line in counts: with more noiseless samples than this, the Lasso finds the exact weights."""
    return features * donoho_tanner(relevant / features)
