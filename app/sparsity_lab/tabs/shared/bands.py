"""The shaded bands of a map of who wins, and by how much."""

from typing import Any

import numpy as np
from contourpy import contour_generator

from sparsity_core.numerics import Array
from sparsity_lab.drawing.declaration import Columns, pieces, through


def between(x: Array, y: Array, values: Array, low: float, high: float) -> Columns:
    """The polygons in which `values`, which has a row for each y, lies in this range."""
    filled: Any = contour_generator(x, y, values, fill_type="OuterOffset").filled(low, high)
    # Each hole is joined to its polygon's first point, there and back, which leaves it unfilled.
    return pieces(
        through(np.insert(points, starts[1:].astype(int), points[0], axis=0))
        for points, starts in zip(*filled, strict=True)
    )
