"""Finite perceptrons and regressions, trained on seeded random problems, to set beside the theory."""

from .checks import Check, StudyResult, check, most_checked, study_calls
from .instances import CONTINUOUS
from .methods import TRAINERS
from .patterns import PATTERNS
from .records import INFEASIBLE, SOLVED, UNCONVERGED, Record, run_task
from .requests import SEED, Limits, Schedule, schedule
from .results import Dataset, Runs
from .runs import instance, records_of, run
from .summaries import coupling_classes, coupling_histogram, mean_and_error
from .tasks import Task

__all__ = [
    "CONTINUOUS",
    "INFEASIBLE",
    "PATTERNS",
    "SEED",
    "SOLVED",
    "TRAINERS",
    "UNCONVERGED",
    "Check",
    "Dataset",
    "Limits",
    "Record",
    "Runs",
    "Schedule",
    "StudyResult",
    "Task",
    "check",
    "coupling_classes",
    "coupling_histogram",
    "instance",
    "mean_and_error",
    "most_checked",
    "records_of",
    "run",
    "run_task",
    "schedule",
    "study_calls",
]
