"""Lasso: how does this look in regression?"""

from collections.abc import Mapping
from dataclasses import replace
from functools import cache

from sparsity_lab.tabs.shared.tab import Tab, Texts, View

from . import bayes, geometry, path, regression, sentences, snippets
from .many import maps, plots, shape
from .many.sentences import texts as many_texts
from .settings import LAST_SEED, LassoSettings


@cache
def _without_winners(view: View) -> View:
    return replace(view, plots=tuple(plot for plot in view.plots if plot is not maps.WINNERS))


class Lasso(Tab):
    name = "lasso"
    selector = "part"
    views = {
        "regression": View(
            (regression.FIT, regression.COEFFICIENTS, path.PATH, path.VALIDATION, regression.FEATURES),
            (Texts(sentences.regression),),
            snippets.regression,
        ),
        "geometry": View(
            (geometry.CONSTRAINT, geometry.ZEROS, geometry.MATCH),
            (Texts(sentences.geometry, headline="contact"),),
            snippets.geometry,
        ),
        "bayes": View(
            (bayes.PRIORS, bayes.PENALTIES, bayes.POSTERIOR, bayes.ESTIMATES),
            (Texts(sentences.bayes, headline="belief"),),
            snippets.bayes,
        ),
        "many": View(
            (plots.ERROR, plots.PICKS, shape.COST, shape.RULE, maps.RECOVERY, maps.WINNERS),
            (Texts(many_texts, headline="outcome", slow=True),),
            snippets.many,
        ),
    }

    @classmethod
    def view_at(cls, settings: LassoSettings) -> View:
        """The map of winners takes seconds, so it is left out while the other map has their card."""
        view = super().view_at(settings)
        return view if settings.many_map == "winners" else _without_winners(view)

    @classmethod
    def idle(cls, texts: Mapping[str, str]) -> tuple[str, ...]:
        return ("many_fit", "many_seed") if texts["many_fit"] == "0" else ()

    def flags(self) -> dict[str, str]:
        return {
            "cross_validated": "yes" if self.settings.penalty is None else "",
            "predicts_best": "yes" if self.settings.many_penalty is None else "",
        }

    def act(self, action: str) -> None:
        if action == "draw":
            seed = "many_seed" if self.settings.part == "many" else "data_seed"
            setattr(self.settings, seed, (getattr(self.settings, seed) + 1) % (LAST_SEED + 1))
        else:
            super().act(action)
