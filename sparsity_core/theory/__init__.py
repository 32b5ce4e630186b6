"""The solvers, one to a folder, and the functions that choose between them."""

from sparsity_core.model.options import FIELD

from . import solver
from .methods import METHODS
from .problem import Model

__all__ = ["FIELD", "METHODS", "Model", "solver"]
