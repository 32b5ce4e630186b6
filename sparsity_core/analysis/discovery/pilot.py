"""What a plan needs to know of a pilot study: how much of each input's variance is its own."""

import math
import re
from dataclasses import dataclass
from itertools import groupby
from typing import Any

import numpy as np

from sparsity_core.model.arguments import shown
from sparsity_core.numerics.arrays import Array

from .data import as_table, checked_inputs
from .samples import refuse_faulty_samples, some_of
from .structure import components, own_parts, project_out

QUANTILES = 20
_FEWEST_ROWS, _PROBES = 30, 1000
_NEGLIGIBLE = 0.15
"""A sum of squared correlations with all other inputs that a small pilot may leave unexplained."""
_TEXT = re.compile(r"(\d{1,9})x(\d{1,9}):((?:\d{1,3}(?:x\d\d?)?-){0,19}\d{1,3}(?:x\d\d?)?)")


def _without_components(inputs: Array) -> tuple[Array, int]:
    """Take them out. Returns the share of each input's variance that they leave, and the degrees of freedom."""
    rows, count = inputs.shape
    broad = components(inputs, rows - 1, rows // 3)
    freedom = rows - 1 - broad.shape[1]
    # The components were fitted to these very rows and columns, so they also explain some of the noise.
    left = project_out(inputs, broad) * (rows - 1) / freedom / (1 - broad.shape[1] / count) ** 2
    return left, freedom


def _as_equal_groups(inputs: Array, freedom: int) -> tuple[float, float]:
    """An input's sum of squared correlations, and its own share in the equal groups that have the same moments.

    Sums over all pairs and triangles of inputs show correlations that are too weak to be seen one by one.
    With B to a group they are (B − 1)ρ² and (B − 1)(B − 2)ρ³, after what chance adds.
    """
    rows, count = inputs.shape
    gram = (inputs @ inputs.T if rows < count else inputs.T @ inputs).astype(float)
    second, third = np.sum(gram**2) / count, np.sum(gram @ gram * gram) / count
    pairs = second - 1 - (count - 1) / freedom
    triangles = third - 3 * second + 2 - (count - 2) / freedom * ((count - 1) / freedom + 3 * pairs)
    if pairs < 4 / freedom:  # Twice its standard error.
        return pairs, 1.0
    # The neighbours would show any correlation above this.
    unseen = min(math.sqrt(2.5 * math.log(count) / freedom), 0.9)
    correlation = min((math.sqrt(triangles**2 + 4 * pairs**3) - triangles) / (2 * pairs), unseen)
    return pairs, 1 - pairs / (1 - correlation + pairs / correlation)


def _own_shares(inputs: Array) -> Array:
    rows, count = inputs.shape
    if count > rows:  # Samples that are noisier than others would make all inputs look correlated.
        _without_components(rest := inputs.copy(order="F"))
        inputs /= np.maximum(sizes := np.linalg.norm(rest, axis=1), np.median(sizes) / 2 + 1e-6)[:, None]
        project_out(inputs, np.full((rows, 1), rows**-0.5))
    left, freedom = _without_components(inputs)
    pairs, diffuse = _as_equal_groups(inputs, freedom)
    # With these rows a correlation of 0.5 stands out from those of chance.
    needed = max(math.ceil(10 * math.log(count)) + 1, _FEWEST_ROWS)
    if rows < _FEWEST_ROWS or (rows < needed and pairs > _NEGLIGIBLE):
        raise ValueError(
            f"the pilot is too small to tell how its {count:,} inputs are correlated: it has {rows} rows, one for "
            f"each sample, and needs {needed}. Use a larger or a public study, or give correlation and group"
        )
    probes = some_of(count, _PROBES)
    shares = np.array([own @ own * freedom / (freedom - used) for _, own, used in own_parts(inputs, probes, freedom)])
    logs = np.log(np.clip(left[probes] * shares, 0.01, 1))
    # Each logarithm has a sampling variance of 4(1 − share)/f, and that part of their spread is not real.
    real = math.sqrt(max(1 - 4 * np.mean(1 - np.exp(logs)) / freedom / max(logs.var(), 1e-9), 0))
    # The moments give the harmonic mean of the shares. The neighbours account for a part of it, or for all.
    unseen = min(diffuse * np.mean(1 / np.maximum(shares, 0.01)), 1)
    return np.asarray(np.exp(logs.mean() + real * (logs - logs.mean())) * unseen)


@dataclass(frozen=True)
class Pilot:
    """A summary of a pilot study, without its data. `str` gives it as a short text, which `parse` reads."""

    rows: int
    columns: int
    shares: tuple[float, ...]
    """Equally likely values of an input's own share: the part of its variance that no other input explains."""

    def __post_init__(self) -> None:
        if len(self.shares) != QUANTILES or not all(0.01 <= share <= 1 for share in self.shares):
            raise ValueError(f"a pilot's summary has {QUANTILES} shares from 1% to 100%, got {shown(self.shares)}")

    def __str__(self) -> str:
        runs = [(round(100 * share), len(list(run))) for share, run in groupby(self.shares)]
        return f"{self.rows}x{self.columns}:" + "-".join(f"{at}x{run}" if run > 1 else f"{at}" for at, run in runs)

    @classmethod
    def parse(cls, text: str) -> "Pilot":
        if not (match := _TEXT.fullmatch(text.strip())):
            raise ValueError(f"pilot must be a table, or a summary such as '80x2000:45x5-60x15', got {shown(text)}")
        runs = [run.partition("x") for run in match[3].split("-")]
        return cls(int(match[1]), int(match[2]), tuple(int(at) / 100 for at, _, n in runs for _ in range(int(n or 1))))

    @classmethod
    def of(cls, X: Any, inputs: int | None = None) -> "Pilot":
        """Summarise a pilot study, or a public one that measured the same inputs. No outcome is needed.

        Args:
            X: A row for each sample and a column for each input, in any units. Or a summary, or its text.
            inputs: How many the study will measure. It shows whether the table lies on its side.

        Returns:
            The summary, which `plan` takes as its `pilot`.

        Example:
            >>> import numpy as np
            >>> import sparsity_core as sc
            >>> print(sc.Pilot.of(np.random.default_rng(0).normal(size=(80, 500))))
            80x500:100x20
        """
        if isinstance(X, Pilot | str):
            return cls.parse(str(X))
        table = as_table("the pilot", X)
        rows, columns = table.shape
        is_named_so = re.match(r"(?i)gene|probe|feature|transcript", str(table.index.name))
        if inputs != columns and rows > columns and (is_named_so or rows == inputs or 2 * columns < (inputs or 0)):
            raise ValueError(
                f"the pilot seems to have its inputs in rows: it has {rows:,} rows and only {columns:,} columns. "
                "Transpose it, so that each sample has a row and each input a column"
            )
        distinct = checked_inputs("the pilot", table).columns
        refuse_faulty_samples("the pilot", table, distinct)
        shares = np.quantile(_own_shares(distinct), (np.arange(QUANTILES) + 0.5) / QUANTILES)
        return cls(rows, columns, tuple(np.clip(shares, 0.01, 1).round(2).tolist()))
