"""The chance that one study succeeds: that n of its L largest non-zero weights belong to relevant inputs.

The weights are taken as independent. Then the n-th largest relevant weight lies above a cut with the chance that
n of the k relevant ones do, and the study succeeds if at most L − n of the others lie above it.
"""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np
from scipy.special import bdtr, bdtrc

from sparsity_core.numerics.arrays import Array

from .study import Study

Tails: TypeAlias = Callable[[Array], tuple[Array, Array]]
"""Gives, of the relevant inputs and of the others, the share whose weights exceed each cut."""
CUTS = np.append(0, np.geomspace(1e-4, 1e5, 28))
"""They span the weights of any fit, whose mean square is 1."""
_NEGLIGIBLE = 1e-9
_ZOOMS = (33, 33, 129)


def chance_of_success(study: Study, tails: Tails) -> float:
    others = study.inputs - study.relevant

    def chances(cuts: Array) -> tuple[Array, Array]:
        """That enough relevant inputs exceed each cut, which falls, and that few enough others do, which rises."""
        relevant, irrelevant = np.clip(tails(cuts), 0, 1)
        return bdtrc(study.hits - 1, study.relevant, relevant), bdtr(
            min(study.keep - study.hits, others), others, irrelevant
        )

    cuts = CUTS
    enough, few = chances(cuts)
    for size in _ZOOMS:
        # Only the cuts at which both are in doubt need resolving.
        early = np.count_nonzero((few < _NEGLIGIBLE) | (enough > 1 - _NEGLIGIBLE))
        late = np.count_nonzero((few > 1 - _NEGLIGIBLE) | (enough < _NEGLIGIBLE))
        low, high = np.sort([early - 1, cuts.size - late]).clip(0, cuts.size - 1)
        cuts = np.linspace(cuts[low], cuts[high], size)
        enough, few = chances(cuts)
    return float(np.clip(enough[-1] * few[-1] - np.trapezoid(few, enough), 0, 1))
