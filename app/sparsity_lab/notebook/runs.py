"""Simulated runs as means with error bars, to lay over the theory."""

import itertools
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from sparsity_core.experiments import Runs, mean_and_error
from sparsity_core.model import shown
from sparsity_lab.drawing.declaration import Columns, Frame, Layer, Plot, pieces, xy
from sparsity_lab.drawing.palette import SERIES
from sparsity_lab.settings.methods import METHODS, SIMULATED
from sparsity_lab.settings.migrations import UNSTATED_IN_RUNS
from sparsity_lab.settings.numbers import read_count, read_number, read_teacher, write_teacher
from sparsity_lab.tabs.shared.layers import round_up
from sparsity_lab.wording import given, teacher_words

MEASURES = {"error": "generalization_error", "errors": "generalization_error", "kept": "n_eff"}
"""The plots that can show runs, and what each shows of them."""
_SHARED = ("sparsity", "noise", "teacher")
_ASSUMED = {"patterns": "gaussian", "outcome": "binary", "flips": 0, "cases": 0.5, "correlation": 0, "l1_ratio": 1}
"""What the theory's curves take for granted."""
_DEFAULTS = {"patterns": "gaussian", **UNSTATED_IN_RUNS, **dict.fromkeys(MEASURES.values(), np.nan)}
_NEEDED = ("method", "alpha", "size", *_SHARED, "seed", "instance", "generalization_error", "n_eff")
_WORDS, _COUNTS = ("method", "patterns", "outcome"), ("size", "seed", "instance", "group")
_MARKERS: tuple[Any, ...] = ("circle", "square", "diamond", "triangle")
_UNSOLVED = Layer("some unsolved", "points", "ink", "Some instances unsolved", width=17, hollow=True)
_CAP_REACH = 0.012
"""As a share of the α axis. Most bars are shorter than a marker, so their caps reach past it."""


def _cell(name: str, cell: object) -> object:
    """From a table in memory or from a file. An empty cell is like a column that is left out."""
    if cell != cell or not (text := str(cell).strip()):
        if name not in _DEFAULTS:
            raise ValueError(f"{name} is empty")
        return _DEFAULTS[name]
    if name == "teacher":
        return write_teacher(read_teacher(name, text))
    return text if name in _WORDS else (read_count if name in _COUNTS else read_number)(name, text)


def _cleaned(table: pd.DataFrame) -> pd.DataFrame:
    table = table.rename(columns=lambda name: str(name).strip().lower())
    if missing := [name for name in _NEEDED if name not in table]:
        raise ValueError(
            f"the runs have no column {missing[0]}: the first row must name the columns as `simulate` does, "
            f"with commas between them, but it begins {shown(next(iter(table), ''))}"
        )
    # Files that were joined end to end repeat their headers.
    table = table[(table != "").any(axis=1) & (table["alpha"] != "alpha")].reindex(columns=[*{*_NEEDED, *_DEFAULTS}])
    return pd.DataFrame({name: [_cell(name, cell) for cell in column] for name, column in table.items()})


def read_runs(path: Path) -> pd.DataFrame:
    """A file from `sparsity-lab simulate`, or from `Runs.to_frame().to_csv()`."""
    try:
        return _cleaned(pd.read_csv(path, dtype=str, keep_default_na=False, index_col=False, encoding="utf-8-sig"))
    except UnicodeDecodeError:
        raise ValueError(f"{path}: is not UTF-8 text: save it with that encoding") from None
    except OSError as error:
        raise ValueError(f"{path}: cannot be read: {error.strerror}") from None
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None


def table_of(plot: Plot, runs: object) -> pd.DataFrame:
    """One row for each instance. One that is given twice counts once, or the error bars would shrink."""
    if plot.name not in MEASURES:
        raise ValueError(f"runs cannot be laid over the plot {plot.name}, only over {', '.join(MEASURES)}")
    tables = []
    for each in runs if isinstance(runs, list | tuple) else [runs]:
        if not isinstance(table := each.to_frame() if isinstance(each, Runs) else each, pd.DataFrame):
            raise ValueError(f"runs must be results of sc.experiments.run, or tables of them, got {shown(each)}")
        tables.append(_cleaned(table))
    if not any(map(len, tables)):
        raise ValueError("the runs are empty")
    return pd.concat(tables, ignore_index=True).drop_duplicates()


def settings_of_runs(table: pd.DataFrame) -> dict[str, Any]:
    """The settings of the theory that goes with the first run."""
    first = table.iloc[0]
    teacher = {"sparsity": float(first["sparsity"]), "noise": float(first["noise"])}
    teacher["teacher"] = read_teacher("teacher", first["teacher"])  # type: ignore[assignment]
    if not (norm := next((method for method in table["method"] if method in METHODS), "")):
        return teacher
    penalties = table["penalty"][table["method"] == norm]
    is_fixed = METHODS[norm].penalised and penalties.nunique() == 1
    return {**teacher, "norm": norm} | ({"logistic_penalty": float(penalties.iloc[0])} if is_fixed else {})


def _phrase(name: str, value: Any) -> str:
    if name == "teacher":
        return teacher_words(read_teacher(name, value))
    return f"{name} {value if isinstance(value, str) else given(value)}"


def _series(table: pd.DataFrame, values: Mapping[str, Any]) -> Iterator[tuple[str, str, pd.DataFrame]]:
    """The method, label and rows of each. Only seeds are pooled. A label says how they differ from the theory."""
    assumed = {name: values[name] for name in _SHARED} | _ASSUMED | {"teacher": write_teacher(values["teacher"])}
    for _, rows in table.groupby(["method", "size", "group", *assumed], sort=False):
        first = rows.iloc[0]
        method = first["method"]
        differences = [_phrase(name, first[name]) for name, value in assumed.items() if first[name] != value]
        differences += [f"in groups of {first['group']:g}"] * bool(first["correlation"])
        label = ", ".join([SIMULATED[method].label if method in SIMULATED else method, f"N = {first['size']:,.0f}"])
        # The best λ differs from one α to the next, and makes one series. Any other is named.
        is_given = rows.groupby("penalty")["alpha"].transform("nunique") > 1
        others = rows[~is_given].groupby("alpha")["penalty"].nunique()
        is_given |= len(others) == 1 or others.max() > 1
        for penalty, own in rows.groupby(rows["penalty"].where(is_given), sort=False, dropna=False):
            yield method, ", ".join([label, *differences, *([f"λ = {given(penalty)}"] if penalty > 0 else [])]), own


def with_runs(plot: Plot, frame: Frame, table: pd.DataFrame, values: Mapping[str, Any]) -> tuple[Plot, Frame]:
    """Each mean has a bar of one standard error each way, and a ring if it leaves out unsolved instances."""
    last, measure = float(table["alpha"].max()), MEASURES[plot.name]
    x_range = frame.x_range[0], frame.x_range[1] if last < frame.x_range[1] else round_up(1.02 * last)
    (bottom, top), cap = frame.y_range, _CAP_REACH * x_range[1]
    layers: dict[Layer, Columns] = {}
    partial, spare = [], itertools.cycle(SERIES)
    for number, (method, label, rows) in enumerate(_series(table, values)):
        at_each = {alpha: each.to_numpy(float) for alpha, each in rows.groupby("alpha")[measure]}
        alphas = np.array(list(at_each))
        means, errors = np.array([mean_and_error(each) for each in at_each.values()]).T
        bars = np.column_stack([alphas, means - errors, means + errors])[~np.isnan(errors)]
        taken = {layer.color for layer in layers}
        color = method if method in SIMULATED and method not in taken else next(spare)
        layers[Layer(f"bars {number}", "line", color, width=1.3)] = pieces(
            line for x, *ends in bars for line in (xy(x, ends), *(xy([x - cap, x + cap], end) for end in ends))
        )
        marker = _MARKERS[number % len(_MARKERS)]
        layers[Layer(f"means {number}", "points", color, label, width=7, marker=marker)] = xy(alphas, means)
        leaves_out = np.array([np.isnan(each).any() for each in at_each.values()]) & ~np.isnan(means)
        partial.append(xy(alphas[leaves_out], means[leaves_out]))
        seen = means[means > 0]
        bottom, top = (0.8 * seen).min(initial=bottom), (1.05 * np.append(seen, bars[:, 2])).max(initial=top)
    layers[_UNSOLVED] = pieces(partial)
    frame = frame.with_layers({layer.name: columns for layer, columns in layers.items()})
    return replace(plot, layers=(*plot.layers, *layers)), replace(frame, x_range=x_range, y_range=(bottom, top))
