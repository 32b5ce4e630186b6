"""The lines that students are measured against."""

import numpy as np

from sparsity_core.analysis import references
from sparsity_core.model import ALPHA
from sparsity_lab.drawing.declaration import Layer, xy

KNOWN_SUPPORT = Layer("known support", "line", "soft", "Told which inputs matter", width=1.5, minor=True)
BAYES = Layer("Bayes limit", "line", "ink", "Best possible (Bayes)", width=1.5, dash=(5, 3), minor=True)
TEACHER = Layer("teacher", "line", "relevant", "The truth", width=2)
RANDOM_SUPPORT = Layer("random support", "line", "soft", "α/2, at random", width=1.5)
COUNTING_BOUND = Layer("counting bound", "line", "ink", "Counting bound", width=1.5, dash=(5, 3))
_MEMORIZABLE = np.geomspace(ALPHA.low, 2, 200)
MEMORIZATION = {
    RANDOM_SUPPORT.name: xy(_MEMORIZABLE, references.random_support_n_eff(_MEMORIZABLE)),
    COUNTING_BOUND.name: xy(_MEMORIZABLE, references.counting_bound(_MEMORIZABLE)),
}
