"""What a problem and its answer are: teachers, penalties, covariances, argument checks and results."""

from .arguments import ALPHA, ALPHAS, CONTINUOUS_NOISE, NOISE, SPARSITY, Range, choice, shown
from .covariance import Covariance
from .options import OPTIONS
from .penalties import MCP, SCAD, ElasticNet, Penalty
from .teacher import SHAPES, Teacher, TeacherLike, checked_shape

__all__ = [
    "ALPHA",
    "ALPHAS",
    "CONTINUOUS_NOISE",
    "MCP",
    "NOISE",
    "OPTIONS",
    "SCAD",
    "SHAPES",
    "SPARSITY",
    "Covariance",
    "ElasticNet",
    "Penalty",
    "Range",
    "Teacher",
    "TeacherLike",
    "checked_shape",
    "choice",
    "shown",
]
