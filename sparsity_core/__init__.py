"""Sparse learning in the teacher–student perceptron, after Lage-Castellanos, Pagnani and Weigt (2009).

The public API is `__all__`, and the `__all__` of `geometry`, `lasso` and `experiments`. All else may change.
"""

from . import experiments, geometry, lasso
from .errors import CapacityError, ConvergenceError
from .results import Curve, Solution, Transition
from .solver import branches, capacity, learning_curve, solve, transition
from .state_evolution import FixedPoint, bayes_optimal, message_passing

__all__ = [
    "CapacityError",
    "ConvergenceError",
    "Curve",
    "FixedPoint",
    "Solution",
    "Transition",
    "bayes_optimal",
    "branches",
    "capacity",
    "experiments",
    "geometry",
    "lasso",
    "learning_curve",
    "message_passing",
    "solve",
    "transition",
]
