"""What the outputs of the commands have in common."""

import json
import math
from collections.abc import Mapping
from typing import Any

from sparsity_lab.settings.numbers import write_teacher

FORMAT = 4
"""The version of the layouts of `solve`, `curve` and `simulate`. Each has the same columns for every model."""


def as_csv(table: Any, header: bool = True) -> str:
    """A result's `to_frame()`, with the teacher as `--teacher` takes it."""
    written = table.assign(teacher=table["teacher"].map(write_teacher), format=FORMAT)
    return str(written.to_csv(index=False, header=header, lineterminator="\n"))


def _finite(value: object) -> object:
    """JSON has no infinity and no NaN."""
    if isinstance(value, Mapping):
        return {name: _finite(part) for name, part in value.items()}
    if isinstance(value, float) and not math.isfinite(value):
        return None if math.isnan(value) else str(value)
    return value


def print_json(layout: int, values: Mapping[str, object]) -> None:
    print(json.dumps(_finite({"format": layout, **values}), indent=2))
