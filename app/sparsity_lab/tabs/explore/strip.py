"""The task itself: a few hundred inputs, coloured by what becomes of them in the theory's proportions."""

import numpy as np
from markupsafe import Markup

from sparsity_core.analysis import Outcomes

ROWS, COLUMNS = 4, 75
_NAMES = ("found", "missed", "wrongly_picked", "rightly_ignored")
INPUTS = ROWS * COLUMNS
_CELLS = [f"M{place // ROWS} {place % ROWS}.5h1" for place in np.random.default_rng(3).permutation(INPUTS)]
"""In a fixed, scattered order, so that an input keeps its place as the sliders move."""


def texts(shares: Outcomes | None) -> dict[str, str]:
    """The drawing, and the count of each outcome."""
    if shares is None:
        return {"strip": "", **dict.fromkeys(_NAMES, "–")}
    counts = shares.counts(INPUTS)
    found, missed, wrong, _ = counts
    # Wrong picks start from the far end, so that they stay put when the relevant inputs change.
    cells = (_CELLS[:found], _CELLS[found : found + missed], _CELLS[INPUTS - wrong :])
    path = Markup('<path class="{}" d="{}"/>')
    drawing = Markup().join(path.format(name, "".join(own)) for name, own in zip(_NAMES, cells, strict=False))
    words = [str(count) if count or not share else "almost none" for count, share in zip(counts, shares, strict=True)]
    return {"strip": drawing, **dict(zip(_NAMES, words, strict=True))}
