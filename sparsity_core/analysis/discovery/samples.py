"""Faults of whole samples, which would pass for correlations between the inputs or for more evidence than there is."""

from typing import TYPE_CHECKING

import numpy as np

from sparsity_core.model.arguments import shown
from sparsity_core.numerics.arrays import Array

from .data import numbers
from .structure import components, project_out

if TYPE_CHECKING:
    import pandas as pd

_FEWEST_INPUTS = 15
"""With fewer, chance alone makes two samples alike or one extreme."""


def some_of(count: int, most: int) -> Array:
    """Places in order. They are drawn at random, as even steps could fall in with a pattern of the columns."""
    return np.sort(np.random.default_rng(0).permutation(count)[:most])


def _refuse_outliers(name: str, deviations: Array, names: "pd.Index") -> None:
    sizes = np.median(deviations, axis=1)
    if sizes.max() > 3 * (usual := np.quantile(sizes, 0.9, method="lower")) > 0:
        raise ValueError(
            f"{name} has an outlier in row {shown(names[sizes.argmax()])}, whose values lie {sizes.max() / usual:.0f} "
            "times as far out as most samples': put it on the scale of the others, or leave it out"
        )


def _refuse_raw_counts(name: str, values: Array, names: "pd.Index") -> None:
    if values.min() < 0 or values.max() <= 10:
        return
    relative = values[:, values.any(axis=0)] / values.mean(axis=0)[values.any(axis=0)]
    sizes, by_chance = relative.mean(axis=1), relative.var(axis=0).mean() / relative.shape[1]
    low, high = np.quantile(sizes, [0.1, 0.9])
    if sizes.var() > 10 * by_chance and high > low * (2 if (values % 1).any() else 1.2):
        raise ValueError(
            f"{name} looks like raw counts with unequal library sizes: row {shown(names[sizes.argmax()])} has "
            f"{sizes.max():.2g} times the usual amount, and row {shown(names[sizes.argmin()])} {sizes.min():.2g}. "
            "Divide each sample by its total and take logarithms, as in log counts per million"
        )


def _refuse_replicates(name: str, inputs: Array, deviations: Array, names: "pd.Index") -> None:
    """Samples of one kind are alike through the broad components. Replicates are alike in the rest too."""
    project_out(inputs, components(inputs, len(inputs) - 1, len(inputs) // 10))
    inputs /= np.maximum(np.linalg.norm(inputs, axis=1), 1e-6)[:, None]
    probes = some_of(len(inputs), 2**22 // len(inputs) + 1)
    alike = inputs[probes] @ inputs.T
    alike[np.arange(probes.size), probes] = 0
    # A sparse sample rests on a few inputs, and agrees with another by chance.
    squares = deviations[probes] ** 2
    closest = alike.max(axis=1) * (squares.sum(axis=1) ** 2 > _FEWEST_INPUTS * np.sum(squares**2, axis=1))
    chance = min(9 * np.median(np.abs(alike)), 0.999)  # Six standard deviations.
    # Public data often hold a pair or two, which do no harm.
    if np.mean(closest > max(chance, 0.8)) > 0.1 or np.mean(closest > max(chance, 0.3)) > 1 / 3:
        pair = sorted([probes[closest.argmax()], alike[closest.argmax()].argmax()])
        raise ValueError(
            f"{name} has samples that were measured twice, such as rows {shown(names[pair[0]])} and "
            f"{shown(names[pair[1]])}, with a correlation of {closest.max():.2f}: average each sample's replicates"
        )


def refuse_faulty_samples(name: str, table: "pd.DataFrame", inputs: Array) -> None:
    """`inputs` are the table's standardised columns. A part of them is enough to tell."""
    if inputs.shape[1] >= _FEWEST_INPUTS:
        most = min(2000, max(2**22 // len(inputs), 50))
        part = inputs[:, some_of(inputs.shape[1], most)]
        _refuse_raw_counts(name, numbers(name, table.iloc[:, some_of(table.shape[1], most)]), table.index)
        deviations = np.abs(part - np.median(part, axis=0))
        _refuse_outliers(name, deviations, table.index)
        _refuse_replicates(name, part, deviations, table.index)
