"""Any model of the core on the page's axes: least squares with any penalty, and the theories that belong to runs."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from sparsity_core import Penalty, learning_curve, solve
from sparsity_core.theory import METHODS
from sparsity_lab.drawing.declaration import Frame, Layer, Plot, xy
from sparsity_lab.settings.numbers import read_number
from sparsity_lab.tabs.shared.couplings import UNIT_RANGES, outline, precision_against_recall, ranges
from sparsity_lab.wording import NEXT_TO_NONE, percent

from .runs import MEASURES, measure_of

_REGRESSIONS = [key for key, method in METHODS.items() if method.is_regression]


def regression_in(settings: Mapping[str, Any]) -> dict[str, Any]:
    """The settings that are keywords of `sc.solve` and not of links, if `norm` is a fit by least squares."""
    if not (isinstance(norm := settings.get("norm"), Penalty) or (norm := str(norm).strip().lower()) in _REGRESSIONS):
        return {}
    given = {key: settings[key] for key in ("penalty", "reach", "l1_ratio", "correlation", "group") if key in settings}
    typed = {key: read_number(key, x) for key, x in given.items() if isinstance(x, str) and x.lower() != "best"}
    return {"norm": norm, **given, **typed}


def frame_of(plot: Plot, models: Mapping[Layer, Mapping[str, Any]], alpha: float, end: float) -> tuple[Plot, Frame]:
    """The plot with only these lines, each from keywords of `sc.solve`: at `alpha`, or against α up to `end`."""
    layers = {}
    if plot.name in MEASURES:
        for line, model in models.items():
            # With correlated inputs a point costs as much as a whole curve does otherwise.
            alphas = np.linspace(0.001, end, 25 if model.get("correlation") else 250)
            layers[line] = xy(alphas, getattr(learning_curve(alphas, **model), measure_of(plot)))
        top = np.nanmax([NEXT_TO_NONE, *(y for each in layers.values() for y in each["y"])])
        x_range, y_range = (0.0, end), (0.0, 1.05 * top)
        plot = replace(plot, draw=lambda sparsity, noise, teacher, rsb: frame)
    elif plot.name in ("density", "selection"):
        for line, model in models.items():
            if (found := solve(alpha, **model)).n_eff < NEXT_TO_NONE:
                raise ValueError(f"{line.label} keeps next to no weights: give a lower penalty or a higher alpha")
            x_range, y_range = ranges(found) if plot.y.log else UNIT_RANGES
            drawn = outline(found, 2 * x_range[1], 1e-30) if plot.y.log else precision_against_recall(found)
            layers[replace(line, label=f"{line.label}: keeps {percent(found.n_eff)}")] = drawn
        plot = replace(plot, draw=lambda alpha, sparsity, noise, teacher: frame)
    else:
        raise ValueError(f"least squares can be drawn only on {', '.join(MEASURES)}, density and selection")
    frame = Frame({layer.name: columns for layer, columns in layers.items()}, x_range, y_range)
    return replace(plot, layers=tuple(layers), backdrop=None, extra=None), frame
