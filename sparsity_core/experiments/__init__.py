"""Finite perceptrons, trained on seeded random problems, to set beside the theory."""

from .methods import TRAINERS
from .patterns import PATTERNS
from .records import INFEASIBLE, MEASURES, SOLVED, UNCONVERGED, Record, on_sphere, run_task
from .runs import Dataset, Runs, instance, records_of, run
from .summaries import coupling_classes, coupling_histogram, mean_and_error
from .tasks import SEED, Limits, Schedule, Task, schedule
from .workers import ProcessPool, Worker

__all__ = [
    "INFEASIBLE",
    "MEASURES",
    "PATTERNS",
    "SEED",
    "SOLVED",
    "TRAINERS",
    "UNCONVERGED",
    "Dataset",
    "Limits",
    "ProcessPool",
    "Record",
    "Runs",
    "Schedule",
    "Task",
    "Worker",
    "coupling_classes",
    "coupling_histogram",
    "instance",
    "mean_and_error",
    "on_sphere",
    "records_of",
    "run",
    "run_task",
    "schedule",
]
