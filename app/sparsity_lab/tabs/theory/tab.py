"""Theory: why, and where does it change?"""

import math

from sparsity_lab.settings.methods import METHODS
from sparsity_lab.tabs.shared.sentences import COLD_AND_UNCORRECTED
from sparsity_lab.tabs.shared.tab import Tab, Texts, View

from . import coupling, curves, fold, maps, sentences, snippets


class Theory(Tab):
    name = "theory"
    selector = "topic"
    views = {
        "curves": View(
            (curves.KEPT, curves.ERRORS, curves.ORDER_PARAMETERS), (Texts(sentences.curves),), snippets.curves
        ),
        "coupling": View(
            (coupling.ENERGY, coupling.RULE), (Texts(sentences.coupling), COLD_AND_UNCORRECTED), snippets.coupling
        ),
        "fold": View((fold.BRANCHES, fold.COSTS), (Texts(sentences.fold), COLD_AND_UNCORRECTED), snippets.fold),
        "maps": View((maps.SPARSITY_MAP, maps.NOISE_MAP), (Texts(sentences.maps), COLD_AND_UNCORRECTED), snippets.maps),
    }

    def flags(self) -> dict[str, str]:
        """A control shows if it can act on the chosen method, or if it has been moved and acts on another's line."""
        topic, norm = self.settings.topic, self.settings.norm
        has_field, is_warm = math.isfinite(self.settings.field), math.isfinite(self.settings.beta)
        acts = {
            "p": topic == "coupling" or (topic != "maps" and norm == "Lp"),
            "compare": METHODS[norm].correctable and not (norm == "L1" and has_field),
            "field": norm == "L1" or has_field,
            "beta": norm == "none" or (norm == "L1" and has_field) or is_warm,
        }
        return {f"{name}_acts": "yes" if shown else "" for name, shown in acts.items()}
