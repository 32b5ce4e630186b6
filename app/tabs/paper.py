"""Paper: does it match the publication?"""

from collections.abc import Callable
from functools import cache
from types import MappingProxyType

from sparsity_core.claims import CLAIMS

from .. import snippets
from ..drawing.declaration import Plot
from ..plots.paper import FIGURES
from ..resources import table
from ..state import State
from .base import Tab

_FINDINGS = {claim["key"]: claim["finding"] for claim in table("paper")["claim"]}


@cache
def finding(key: str) -> str:
    return str(_FINDINGS[key].format(**CLAIMS[key]()))


class Paper(Tab):
    """It fills in one panel and one claim with each redraw, so that other visitors' requests get a turn between."""

    name = "paper"
    plots = tuple(plot for panels in FIGURES.values() for plot in panels)
    context = MappingProxyType({"panels": FIGURES, **table("paper")})

    def __init__(self, state: State, refresh: Callable[[], None]) -> None:
        super().__init__(state, refresh)
        self._ready = 0

    def inputs(self) -> dict[str, object]:
        if self._ready < max(len(self.plots), len(_FINDINGS)):
            self._ready += 1
            self.refresh()
        return {}

    def visible_plots(self) -> tuple[Plot, ...]:
        return self.plots[: self._ready]

    def texts(self) -> dict[str, str]:
        return {key: finding(key) for key in list(_FINDINGS)[: self._ready]}

    def snippet(self) -> str:
        return snippets.paper()
