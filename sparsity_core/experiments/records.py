"""Running one task, and what comes of it."""

import math
from dataclasses import dataclass, fields

import numpy as np

from sparsity_core.errors import ConvergenceError
from sparsity_core.model.results import Result
from sparsity_core.numerics.arrays import Array, frozen
from sparsity_core.numerics.descent import Estimate
from sparsity_core.theory.penalised import auc

from .cone import NoStudentError
from .groups import loadings, on_sphere, squared_error
from .instances import CONTINUOUS, Draw, Instance
from .methods import train
from .patterns import Matrix
from .tasks import Task
from .threads import single_blas_thread

SOLVED, INFEASIBLE, UNCONVERGED = STATUSES = ("solved", "infeasible", "unconverged")
MEASURES = ("generalization_error", "n_eff", "training_error", "precision", "recall")
OCCASIONAL_MEASURES = ("held_out_error", "squared_error", "intercept", "auc")

# On the scale |J|² = N, where couplings and margins are of order one.
NEGLIGIBLE_COUPLING = 1e-9
MARGIN_TOLERANCE = 1e-6


@dataclass(frozen=True, eq=False, repr=False)
class ReadOnlyArrays(Result):
    """A result that keeps read-only copies of the arrays that it is given."""

    def __post_init__(self) -> None:
        for field in fields(self):
            if isinstance(value := getattr(self, field.name), np.ndarray):
                object.__setattr__(self, field.name, frozen(value))


@dataclass(frozen=True, eq=False)
class Record(ReadOnlyArrays):
    """Unless the status is "solved", there is no student and the measures are NaN."""

    task: Task
    status: str
    teacher: Array
    penalty: float
    weights: Array | None = None
    """As they were fitted."""
    student: Array | None = None
    """The same on the sphere, where the theory's P(J) and its thresholds are."""
    generalization_error: float = math.nan
    n_eff: float = math.nan
    training_error: float = math.nan
    precision: float = math.nan
    recall: float = math.nan
    held_out_error: float = math.nan
    squared_error: float = math.nan
    intercept: float = math.nan
    auc: float = math.nan

    @property
    def scaled_teacher(self) -> Array:
        """On the same sphere as `student`."""
        return on_sphere(self.teacher, self.task.instance.covariance)

    @property
    def signed_sizes(self) -> Array | None:
        """Each |J|, counted as negative where the input is not relevant."""
        return None if self.student is None else np.where(self.teacher != 0, 1, -1) * np.abs(self.student)

    def __repr__(self) -> str:
        return f"Record({self.task}: {self.status}, generalization_error={self.generalization_error:.4g})"


def measures_of(instance: Instance) -> tuple[str, ...]:
    """Those that have a meaning for such an instance."""
    return (
        *MEASURES,
        *(["held_out_error"] if isinstance(instance.patterns, Matrix) else []),
        *(["squared_error"] if instance.outcome == CONTINUOUS else []),
        *(["intercept", "auc"] if instance.cases != 0.5 else []),
    )


def _held_out_error(patterns: str | Matrix, draw: Draw, student: Array) -> float:
    """How often student and teacher disagree on the rows that were not drawn. A tie counts as half."""
    if not isinstance(patterns, Matrix) or draw.taken is None or len(draw.taken) == len(patterns.values):
        return math.nan
    agreement = np.sign(patterns.values @ student) * np.sign(patterns.values @ draw.teacher)
    return float(1 - np.delete(agreement, draw.taken).mean()) / 2


def _fit_to_outcomes(instance: Instance, draw: Draw, fit: Estimate, student: Array, angle: float) -> dict[str, float]:
    """The measures that depend on the kind of outcome. With balanced classes only the direction counts."""
    if instance.outcome == CONTINUOUS:
        return {"squared_error": float(squared_error(fit.weights, draw.teacher, instance.covariance))}
    if instance.cases == 0.5:
        wrong = draw.y * (draw.X @ student) < -MARGIN_TOLERANCE
        return {"training_error": float(wrong.mean()) if student.any() else 0.5}
    return {
        "training_error": float(np.mean(1 - np.sign(draw.y * (draw.X @ fit.weights + fit.intercept))) / 2),
        "intercept": fit.intercept,
        "auc": float(auc(math.cos(angle) * instance.teacher.signal_share, instance.cases)),
    }


def _measured(task: Task, draw: Draw, penalty: float, fit: Estimate) -> Record:
    instance, covariance = task.instance, task.instance.covariance
    student = on_sphere(fit.weights, covariance)
    student[np.abs(student) < NEGLIGIBLE_COUPLING] = 0
    learned, target = loadings(student, covariance), loadings(on_sphere(draw.teacher, covariance), covariance)
    # Unlike the arccosine of the overlap, this keeps its digits at small angles. A zero student gets π/2.
    angle = 2 * math.atan2(np.linalg.norm(learned - target), np.linalg.norm(learned + target))
    picked, found = int(np.count_nonzero(student)), int(np.count_nonzero(student[draw.teacher != 0]))
    return Record(
        task,
        SOLVED,
        draw.teacher,
        penalty,
        fit.weights,
        student,
        generalization_error=angle / math.pi,
        n_eff=picked / len(student),
        precision=found / picked if picked else math.nan,
        recall=found / instance.relevant,
        held_out_error=_held_out_error(instance.patterns, draw, student),
        **_fit_to_outcomes(instance, draw, fit, student, angle),
    )


def run_task(task: Task) -> Record:
    """Draw the task's instance and train on it. The record depends on the task alone."""
    for_problem, for_student = task.instance.streams()
    with single_blas_thread():
        draw, penalty = task.instance.draw(for_problem), task.penalty
        try:
            return _measured(task, draw, penalty, train(task, draw.X, draw.y, for_student))
        except NoStudentError:
            return Record(task, INFEASIBLE, draw.teacher, penalty)
        except ConvergenceError:
            return Record(task, UNCONVERGED, draw.teacher, penalty)
