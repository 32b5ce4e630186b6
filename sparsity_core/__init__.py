"""Sparse learning in the teacher–student perceptron, after Lage-Castellanos, Pagnani and Weigt (2009).

What the docs name is public. The `__all__` of each subpackage also declares what the app may use, which may change.
"""

from . import experiments, geometry, lasso
from .analysis.discovery import Pilot, discover
from .analysis.plans import Plan, plan
from .errors import CapacityError, ConvergenceError, UnreachableError, UnsolvedError
from .model.penalties import Penalty
from .model.results import Curve, Solution, Transition
from .theory.bayes import FixedPoint, bayes_optimal, message_passing
from .theory.solver import branches, capacity, learning_curve, solve, transition

__version__ = "0.3.0"

__all__ = [
    "CapacityError",
    "ConvergenceError",
    "Curve",
    "FixedPoint",
    "Penalty",
    "Pilot",
    "Plan",
    "Solution",
    "Transition",
    "UnreachableError",
    "UnsolvedError",
    "__version__",
    "bayes_optimal",
    "branches",
    "capacity",
    "discover",
    "experiments",
    "geometry",
    "lasso",
    "learning_curve",
    "message_passing",
    "plan",
    "solve",
    "transition",
]
