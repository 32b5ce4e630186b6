"""A plot as somebody wants it for a paper: with only some of its curves, without its cursor, or under their runs."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from sparsity_core.model import shown
from sparsity_lab.drawing.declaration import EMPTY, Columns, Frame, Layer, Plot, pieces
from sparsity_lab.drawing.marks import filled, is_cursor, method_of

from .runs import settings_of_runs, table_of, with_runs

_OTHER_THEORY = {"corrected": {"rsb": 0}, "symmetric": {"rsb": 1}}
"""A method's second line is in the theory that is not chosen."""


def _curves_called(plot: Plot, names: str | Iterable[str]) -> list[Layer]:
    """By the name in a CSV's `series`, or by the words in the legend."""
    offered = [layer for layer in plot.layers if layer.label and not is_cursor(layer)]
    known = {text.lower(): layer for layer in offered for text in (layer.label, layer.words)}
    known |= {layer.name.lower(): layer for layer in offered}
    listing = f"the plot {plot.name} has {', '.join(layer.name for layer in offered)}"
    if not isinstance(names, Iterable):
        raise ValueError(f"curves must be a list of names, got {shown(names)}: {listing}")
    if isinstance(names, str):
        names = [names] if names.lower() in known else names.split(",")
    chosen = []
    for name in names:
        if (layer := known.get(str(name).strip().lower())) is None:
            raise ValueError(f"there is no curve called {shown(name)}: {listing}")
        chosen.append(layer)
    return chosen


def _on_curves(marks: Columns, curves: Iterable[Columns]) -> Columns:
    """The marks of those jumps that belong to these curves, which have a point at each."""
    keep = np.isnan(marks["x"]) | np.isin(marks["x"], np.concatenate([[], *(curve["x"] for curve in curves)]))
    kept = {name: column[keep] for name, column in marks.items()}
    return kept if np.isfinite(kept["x"]).any() else EMPTY


def _with_only(plot: Plot, curves: Sequence[Layer], values: Mapping[str, Any]) -> Frame:
    """The page draws a few methods beside the chosen one. Any other comes from the plot on which it is chosen."""
    frame = plot.frame(values)
    layers = dict(frame.layers)
    for curve in curves:
        if (key := method_of(curve)) and "pin" in plot.inputs:
            own = plot.frame({**values, "norm": key, **_OTHER_THEORY.get(curve.name.split()[-1], {})})
            layers[curve.name] = own.layers.get(curve.name, EMPTY)
            layers["jump"] = pieces(each.get("jump", EMPTY) for each in (layers, own.layers))
            frame = replace(frame, y_range=(frame.y_range[0], max(frame.y_range[1], own.y_range[1])))
        if not layers.get(curve.name, EMPTY)["x"].size:
            raise ValueError(f"the plot {plot.name} has no curve {shown(curve.name)} at these settings")
    dropped = {layer.name for layer in plot.layers if layer.label and not is_cursor(layer) and layer not in curves}
    dropped |= {"current"} if values["norm"] in dropped else set()
    lines = [layers[curve.name] for curve in curves]
    layers |= {name: _on_curves(marks, lines) for name, marks in layers.items() if name.startswith("jump")}
    return replace(frame, layers={name: layers[name] for name in layers.keys() - dropped}, muted=frozenset())


def compose(
    plot: Plot,
    values: Mapping[str, Any],
    given: Iterable[str],
    curves: str | Iterable[str] | None = None,
    cursor: bool = True,
    runs: object = None,
) -> tuple[Plot, Frame, dict[str, Any]]:
    """The plot, its content, and the settings in force. The runs supply those that are not `given`."""
    table = None if runs is None else table_of(plot, runs)
    implied = {} if table is None else settings_of_runs(table)
    values = {**values, **{name: value for name, value in implied.items() if name not in given}}
    if curves is None:
        frame = plot.frame(values)
    else:
        chosen = _curves_called(plot, curves)
        methods = [key for curve in chosen if (key := method_of(curve))]
        # The cursor, the fills and the capacity belong to the chosen method, so it has to be one that is drawn.
        values |= {"norm": methods[0]} if methods and values["norm"] not in methods else {}
        frame = _with_only(plot, chosen, values | {"compare": 1})
    if table is not None:
        plot, frame = with_runs(plot, frame, table, values)
    if not cursor:
        still = {layer.name: frame.layers[layer.name] for layer in filled(plot, frame) if not is_cursor(layer)}
        frame = replace(frame, layers=still)
    return plot, frame, values
