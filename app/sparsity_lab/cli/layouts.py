"""What the outputs of the commands have in common."""

import argparse
import json
import math
from collections.abc import Mapping
from typing import Any, NamedTuple

from sparsity_core import Curve, Solution
from sparsity_core.model import MEASURES, MODEL_PARAMETERS, STUDY_MEASURES, STUDY_OPTIONS
from sparsity_core.theory import METHODS

from .options import given


class Layout(NamedTuple):
    """A layout never gains a column, so a result with more to say takes the next number."""

    number: int
    options: tuple[str, ...]
    measures: tuple[str, ...] = MEASURES

    @classmethod
    def of(cls, result: Solution | Curve, arguments: argparse.Namespace) -> "Layout":
        method = METHODS.get(str(result.norm))
        if given(arguments, STUDY_OPTIONS) or (method and method.is_regression):
            return cls(3, ("penalty", "flips", "rsb", *STUDY_OPTIONS), (*MEASURES, *STUDY_MEASURES))
        if is_penalised(result):
            return cls(2, ("penalty", "flips"))
        return cls(2, ("rsb",)) if result.rsb else cls(1, ())

    def columns(self, result: Solution | Curve) -> dict[str, Any]:
        """What was solved, and what was found."""
        return {name: getattr(result, name) for name in ("alpha", *MODEL_PARAMETERS, *self.options, *self.measures)}


def is_penalised(result: Solution | Curve) -> bool:
    return result.norm in METHODS and METHODS[str(result.norm)].is_penalised


def _finite(value: object) -> object:
    """JSON has no infinity and no NaN."""
    if isinstance(value, Mapping):
        return {name: _finite(part) for name, part in value.items()}
    if isinstance(value, float) and not math.isfinite(value):
        return None if math.isnan(value) else str(value)
    return value


def print_json(layout: int, values: Mapping[str, object]) -> None:
    print(json.dumps(_finite({"format": layout, **values}), indent=2))
