"""Saddle points that lie on one curve: follow it by arc length, cut it at any α, and pick the winner across folds."""

from .branches import Branches
from .path import ALPHA_AXIS, LOG_ALPHA, Path, follow, project, settled
from .solver import Continued

__all__ = ["ALPHA_AXIS", "LOG_ALPHA", "Branches", "Continued", "Path", "follow", "project", "settled"]
