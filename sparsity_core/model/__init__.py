"""What a problem and its answer are: teachers, penalties, covariances, argument checks and results."""

from .arguments import ALPHA, ALPHAS, CONTINUOUS_NOISE, NOISE, SPARSITY, Range, choice, shown
from .covariance import Covariance
from .options import OPTIONS, STUDY_OPTIONS
from .penalties import MCP, SCAD, ElasticNet, Penalty
from .results import MEASURES, MODEL_PARAMETERS, STUDY_MEASURES
from .teacher import SHAPES, Teacher, TeacherLike, checked_shape

__all__ = [
    "ALPHA",
    "ALPHAS",
    "CONTINUOUS_NOISE",
    "MCP",
    "MEASURES",
    "MODEL_PARAMETERS",
    "NOISE",
    "OPTIONS",
    "SCAD",
    "SHAPES",
    "SPARSITY",
    "STUDY_MEASURES",
    "STUDY_OPTIONS",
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
