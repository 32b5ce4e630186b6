"""The Lasso in regression: a noisy cubic with twenty features of which three matter, and then thousands of them."""

from . import bayes
from .bayes import Posterior, equivalent_penalty
from .comparison import margins, one_weight, rivals, winners_map
from .cubic import FEATURE_NAMES, GRID, GRID_FEATURES, GRID_TRUTH, TRUE_COEFFICIENTS, LinearModel
from .example import SAMPLES, CubicExample, cubic_example
from .many import (
    FEATURES,
    MANY_PENALTY,
    MANY_SAMPLES,
    R2,
    ManyFeatures,
    Picks,
    many_features,
    path_of,
    samples_for_recovery,
)
from .real_fit import MOST_OF_BOTH, MOST_VALUES, is_too_large, real_fits

__all__ = [
    "FEATURES",
    "FEATURE_NAMES",
    "GRID",
    "GRID_FEATURES",
    "GRID_TRUTH",
    "MANY_PENALTY",
    "MANY_SAMPLES",
    "MOST_OF_BOTH",
    "MOST_VALUES",
    "R2",
    "SAMPLES",
    "TRUE_COEFFICIENTS",
    "CubicExample",
    "LinearModel",
    "ManyFeatures",
    "Picks",
    "Posterior",
    "bayes",
    "cubic_example",
    "equivalent_penalty",
    "is_too_large",
    "many_features",
    "margins",
    "one_weight",
    "path_of",
    "real_fits",
    "rivals",
    "samples_for_recovery",
    "winners_map",
]
