"""The energy of a single coupling, and the shrinkage rule that minimising it gives."""

import math

import numpy as np

from sparsity_core.analysis import single_coupling
from sparsity_lab.drawing.declaration import Axis, Frame, Handle, Plot, pieces, xy
from sparsity_lab.tabs.shared.couplings import COUPLING_AXIS
from sparsity_lab.tabs.shared.energy import ENERGY_AXIS, energy_line, lowest_point
from sparsity_lab.tabs.shared.layers import ALPHA_MARK, CURRENT, JUMPS, METHOD_LINES, others
from sparsity_lab.wording import figures

_REACH = 3.2
_LINES = tuple(layer for layer in METHOD_LINES if layer.name in ("L1", "L0", "Lp"))


def _powers(p: float) -> dict[str, float]:
    return {"L1": 1, "L0": 0, "Lp": p}


def draw_energy(p: float, local_field: float) -> Frame:
    layers = {key: energy_line(local_field, power) for key, power in _powers(p).items()}
    layers["current"] = lowest = lowest_point(local_field, p)
    bottom = min(math.floor(np.min(layers["L0"]["y"]) - 0.1), -1)
    where = f"J = {figures(lowest['x'][0])}" if lowest["x"][0] else "**exactly zero**"
    return Frame(layers, (-_REACH, _REACH), (bottom, 3), others("Lp"), f"lowest at {where}")


def draw_rule(p: float, local_field: float) -> Frame:
    layers = {key: xy(*single_coupling.rule(power, _REACH)) for key, power in _powers(p).items()}
    rule = layers["Lp"]
    layers["jump"] = pieces(
        xy(rule["x"][[i - 1, i + 1]], rule["y"][[i - 1, i + 1]]) for i in np.flatnonzero(np.isnan(rule["x"]))
    )
    layers["none"] = xy([-_REACH, _REACH], [-_REACH, _REACH])
    layers["alpha"] = xy(local_field, [-_REACH, _REACH])
    layers["current"] = xy(local_field, single_coupling.minimiser(local_field, p))
    caption = f"zero while |u| < {figures(single_coupling.threshold(p))}"
    return Frame(layers, (-_REACH, _REACH), (-_REACH, _REACH), others("Lp"), caption)


ENERGY = Plot("energy", "The energy Y_p(J) of one weight", COUPLING_AXIS, ENERGY_AXIS, (*_LINES, CURRENT), draw_energy)
RULE = Plot(
    "rule",
    "What is left of the weight?",
    Axis("the weight with no penalty (pull u)"),
    COUPLING_AXIS,
    (METHOD_LINES[0], *_LINES, JUMPS, ALPHA_MARK, CURRENT),
    draw_rule,
    (Handle("Pull on the weight", "local_field", symbol="u"),),
)
