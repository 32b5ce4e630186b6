"""Simulated runs as means with error bars, to lay over the theory."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from sparsity_core.experiments import Runs, mean_and_error
from sparsity_core.model import shown
from sparsity_core.theory import METHODS
from sparsity_lab.drawing.declaration import Axis, Columns, Frame, Layer, Plot, pieces, xy
from sparsity_lab.drawing.palette import PALETTE, SERIES
from sparsity_lab.settings.methods import ALL_METHODS
from sparsity_lab.settings.migrations import UNSTATED_IN_RUNS
from sparsity_lab.settings.numbers import read_count, read_number, read_teacher
from sparsity_lab.tabs.shared.layers import round_up
from sparsity_lab.wording import given, teacher_words

MEASURES = {"error": "generalization_error", "errors": "generalization_error", "kept": "n_eff"}
"""The plots that can show runs, and what each shows of them."""
SQUARED_ERROR = Axis("squared error / variance")
SHARED, PLAIN = ("sparsity", "noise", "teacher"), {"flips": 0, "cases": 0.5, "correlation": 0, "group": 1}
"""A problem: the page's settings, and what its curves take for granted."""
_USUAL = {"patterns": "gaussian", **PLAIN, "l1_ratio": 1, "reach": None, "penalty": "best"}
"""What a label leaves unsaid."""
_DEFAULTS = _USUAL | UNSTATED_IN_RUNS | dict.fromkeys((*MEASURES.values(), "squared_error"), np.nan)
_NEEDED = ("method", "alpha", "size", *SHARED, "seed", "instance", "generalization_error", "n_eff")
_COLUMNS = list(dict.fromkeys((*_NEEDED, *_DEFAULTS)))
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
    read = read_teacher if name == "teacher" else read_count if name in _COUNTS else read_number
    return text if name in _WORDS else read(name, text)


def _cleaned(table: pd.DataFrame) -> pd.DataFrame:
    table = table.rename(columns=lambda name: str(name).strip().lower())
    if missing := [name for name in _NEEDED if name not in table]:
        raise ValueError(
            f"the runs have no column {missing[0]}: the first row must name the columns as `simulate` does, "
            f"with commas between them, but it begins {shown(next(iter(table), ''))}"
        )
    # Files that were joined end to end repeat their headers.
    table = table[(table != "").any(axis=1) & (table["alpha"] != "alpha")].reindex(columns=_COLUMNS)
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
        table = _cleaned(table)
        # The method as `sc.solve` takes it. Only a result knows its own penalty, and whether its λ was found.
        table["norm"] = [method if method in METHODS else "" for method in table["method"]]
        if isinstance(each, Runs) and (model := each.model):
            table["norm"] = model.norm.name if model.norm in METHODS.values() else model.norm.penalty
            table["penalty"] = np.nan if model.options.penalty == "best" else table["penalty"]
        tables.append(table)
    if not any(map(len, tables)):
        raise ValueError("the runs are empty")
    return pd.concat(tables, ignore_index=True).drop_duplicates()


def measure_of(plot: Plot) -> str:
    return "squared_error" if plot.y == SQUARED_ERROR else MEASURES[plot.name]


def series_of(table: pd.DataFrame) -> Iterator[tuple[dict[str, Any], pd.DataFrame]]:
    """The arguments of `run`, and the rows, of runs that differ in nothing but α and the seed."""
    keys = ["method", "norm", "size", "outcome", *SHARED, *_USUAL.keys() - {"penalty"}]
    for _, rows in table.groupby(keys, sort=False, dropna=False):
        arguments = {name: x for name, x in rows[keys][:1].to_dict("records")[0].items() if x == x}
        # The best λ differs from one α to the next, and makes one series. Any other is named.
        is_given = rows.groupby("penalty")["alpha"].transform("nunique") > 1
        others = rows[~is_given].groupby("alpha")["penalty"].nunique()
        is_given |= len(others) == 1 or others.max() > 1
        for penalty, own in rows.groupby(rows["penalty"].where(is_given), sort=False, dropna=False):
            yield arguments | {"penalty": float(penalty) if penalty > 0 else "best"}, own


def line_for(arguments: Mapping[str, Any], values: Mapping[str, Any], others: Collection[Layer]) -> Layer:
    """In a colour that the `others` leave free. Its label says how the arguments differ from the plot's settings."""
    key = str(arguments.get("method") or getattr(arguments["norm"], "name", arguments["norm"]))
    words = [ALL_METHODS[key].label if key in ALL_METHODS else key.upper() if key in METHODS else key]
    for name, usual in ({name: values[name] for name in SHARED} | _USUAL).items():
        if (value := arguments.get(name, usual)) != usual:
            phrase = (
                f"{'λ =' if name == 'penalty' else name} {value if isinstance(value, str | tuple) else given(value)}"
            )
            words.append(teacher_words(value) if name == "teacher" else phrase)
    free = PALETTE.keys() - {layer.color for layer in others}
    color = next((color for color in (key, *SERIES, "wrong") if color in free), "ink")
    dash = ALL_METHODS[key].dash if key in ALL_METHODS else ()
    return Layer(f"{key} {len(others)}", "line", color, ", ".join(words), width=2.5, dash=dash)


def with_runs(plot: Plot, frame: Frame, series: Mapping[Layer, pd.DataFrame]) -> tuple[Plot, Frame]:
    """Each mean has a bar of one standard error each way, and a ring if it leaves out unsolved instances."""
    last, measure = max(float(rows["alpha"].max()) for rows in series.values()), measure_of(plot)
    x_range = frame.x_range[0], frame.x_range[1] if last < frame.x_range[1] else round_up(1.02 * last)
    (bottom, top), cap = frame.y_range, _CAP_REACH * x_range[1]
    layers: dict[Layer, Columns] = {}
    partial = []
    for number, (line, rows) in enumerate(series.items()):
        color, label = line.color, f"{line.label}, N = {rows['size'].iloc[0]:,.0f}"
        at_each = {alpha: each.to_numpy(float) for alpha, each in rows.groupby("alpha")[measure]}
        alphas = np.array(list(at_each))
        means, errors = np.array([mean_and_error(each) for each in at_each.values()]).T
        bars = np.column_stack([alphas, means - errors, means + errors])[~np.isnan(errors)]
        layers[Layer(f"bars {number}", "line", color, width=1.3)] = pieces(
            part for x, *ends in bars for part in (xy(x, ends), *(xy([x - cap, x + cap], end) for end in ends))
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
