"""A plot as somebody wants it for a paper: with only some of its curves, without its cursor, or under their runs."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from sparsity_core.model import OPTIONS, shown
from sparsity_core.theory import METHODS, Model
from sparsity_lab.drawing.declaration import EMPTY, Columns, Frame, Layer, Plot, pieces
from sparsity_lab.drawing.marks import filled, is_cursor, method_of
from sparsity_lab.tabs.shared.layers import alpha_focus, round_up

from .models import frame_of
from .runs import PLAIN, SHARED, SQUARED_ERROR, line_for, series_of, table_of, with_runs

_KEYS = {key.lower(): key for key in METHODS}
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


def _theory_of(run: Mapping[str, Any], rsb: int) -> dict[str, Any]:
    """As keywords of `sc.solve`. Empty if the core has no theory of that method on that problem."""
    keywords = {name: run[name] for name in ("norm", *SHARED, *OPTIONS) if name in run}
    keywords |= {"rsb": rsb} if run["norm"] in METHODS and METHODS[run["norm"]].takes("rsb") else {}
    keywords |= {} if isinstance(run["norm"], str) else {"reach": None}  # An own penalty holds its reach itself.
    with suppress(ValueError):
        if Model.checked(**keywords).norm.is_regression == (run["outcome"] == "continuous"):
            return keywords
    return {}


def _asked_for(problem: dict[str, Any], fit: Mapping[str, Any], curves: Any, rsb: int) -> Iterator[dict[str, Any]]:
    """The theories that `curves` and `fit` name, on one problem."""
    norms = [
        _KEYS.get(str(each).strip().lower(), each)
        for each in (curves.split(",") if isinstance(curves, str) else curves)
    ]
    for more in [*({"norm": norm} for norm in norms if norm != fit.get("norm")), *([fit] if fit else [])]:
        if not (theory := _theory_of({**problem, **more}, rsb)):
            Model.checked(**{name: problem[name] for name in (*SHARED, *PLAIN)} | dict(more))  # It may say why not.
            raise ValueError(f"{more['norm']} is no theory of a {problem['outcome']} outcome")
        yield theory


def _of_the_page(plot: Plot, values: dict[str, Any], curves: Any, own: Mapping[str, Any]) -> Frame:
    """`values` gains the method that is chosen: that of the runs' `own` theory, or one among the `curves`."""
    if own:
        values |= {"norm": own["norm"], "logistic_penalty": None if own["penalty"] == "best" else own["penalty"]}
    if curves is None:
        return plot.frame(values)
    chosen = _curves_called(plot, curves)
    methods = [key for curve in chosen if (key := method_of(curve))]
    # The cursor, the fills and the capacity belong to the chosen method, so it has to be one that is drawn.
    values |= {"norm": methods[0]} if methods and values["norm"] not in methods else {}
    return _with_only(plot, chosen, values | {"compare": 1})


def compose(
    plot: Plot,
    values: Mapping[str, Any],
    given: Collection[str],
    fit: Mapping[str, Any],
    curves: Any = None,
    cursor: bool = True,
    runs: object = None,
) -> tuple[Plot, Frame, dict[str, Any]]:
    """The plot, its content, and the settings in force. The runs supply those that are not `given`.

    `fit` has the keywords of any fit by least squares that is asked for.
    """
    found = [] if runs is None else list(series_of(table_of(plot, runs)))
    first = found[0][0] if found else {**values, **PLAIN, "outcome": "continuous" if fit else "binary", **fit}
    if len({run["outcome"] for run, _ in found} | ({"continuous"} if fit else set())) > 1:
        raise ValueError("a theory or runs for labels cannot share a plot with those for a continuous outcome")
    if wrong := [name for name in SHARED if name in given and values[name] != first[name]]:
        raise ValueError(f"the runs have {wrong[0]}={first[wrong[0]]}, and are drawn beside no other problem's theory")
    problem = {name: first[name] for name in (*SHARED, *PLAIN)}
    values, series, models = {**values, **problem}, dict[Layer, Any](), dict[Layer, Any]()
    for run, rows in found:
        series[line := line_for(run, values, series)] = rows
        if (theory := _theory_of(run, values["rsb"])) and theory not in models.values():
            models[replace(line, label=line_for(theory, values, ()).label)] = theory
    is_plain = first["outcome"] == "binary" and all(run.items() >= (problem | PLAIN).items() for run, _ in found)
    own: dict[str, Any] = next(iter(models.values()), {})
    asked = [values["p"] if values["norm"] == "Lp" else values["norm"]] if "norm" in given else []
    # The page's plot has room for one method of the user's choice, with no ridge in its penalty.
    has_room = len(models) + len({*asked} - {own.get("norm")}) < 2 or curves is not None
    if is_plain and has_room and all(theory["l1_ratio"] == 1 for theory in models.values()):
        frame = _of_the_page(plot, values, curves, own)
    else:
        if curves is None:  # A regression that has no theory of its own gets the Lasso's.
            curves = asked or ["lasso"] * (first["outcome"] == "continuous" and not models)
        for theory in _asked_for(problem | {"outcome": first["outcome"]}, fit, curves, values["rsb"]):
            if not any(each.items() >= theory.items() for each in models.values()):
                models[line_for(theory, values, series | models)] = theory
        end = max((round_up(1.02 * rows["alpha"].max()) for _, rows in found), default=alpha_focus(first["sparsity"]))
        plot = replace(plot, y=SQUARED_ERROR) if first["outcome"] != "binary" and plot.name == "error" else plot
        plot, frame = frame_of(plot, models, values["alpha"], end)
    if series:
        plot, frame = with_runs(plot, frame, series)
    if not cursor:
        still = {layer.name: frame.layers[layer.name] for layer in filled(plot, frame) if not is_cursor(layer)}
        frame = replace(frame, layers=still)
    return plot, frame, values
