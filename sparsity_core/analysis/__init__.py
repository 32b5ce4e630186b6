"""What is read off solutions: sweeps, plans, profiles, folds and maps."""

from . import discovery, fold, profiles, references, single_coupling, sweeps
from .outcomes import Outcomes, outcomes, share_of_wrong_labels
from .phase_map import ALPHA_RANGE, PhaseMap, Slice, map_along
from .sweeps import Line

__all__ = [
    "ALPHA_RANGE",
    "Line",
    "Outcomes",
    "PhaseMap",
    "Slice",
    "discovery",
    "fold",
    "map_along",
    "outcomes",
    "plans",
    "profiles",
    "references",
    "share_of_wrong_labels",
    "single_coupling",
    "sweeps",
]
