"""The energy of a single coupling."""

import numpy as np

from sparsity_core.analysis import single_coupling
from sparsity_lab.drawing.declaration import Axis, Columns, xy

ENERGY_AXIS = Axis("energy Y")
# Crowded towards the cusp, which for small p is narrower than any even grid.
_SIDE = 5 * np.linspace(0, 1, 120) ** 4


def energy_line(field: float, p: float) -> Columns:
    """For p = 0 the point at J = 0 hangs below the parabola, and the line drops to it."""
    couplings = np.concatenate([-_SIDE[:0:-1], _SIDE])
    return xy(couplings, single_coupling.energy(couplings, field, p))


def lowest_point(field: float, p: float) -> Columns:
    coupling = np.array([single_coupling.minimiser(field, p)])
    return xy(coupling, single_coupling.energy(coupling, field, p))
