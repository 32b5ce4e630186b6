"""The settings at which a function that is otherwise quick can take a second or more, and so goes to the pool."""

import math
from collections.abc import Callable, Iterable, Mapping
from typing import Any

_COSTLY: dict[str, Callable[[Any], bool]] = {
    "norm": lambda norm: norm not in ("L0", "L1", "none", "convex"),
    "teacher": lambda teacher: isinstance(teacher, tuple) and len(teacher) > 8,
    "rsb": bool,
    "field": math.isfinite,
    "beta": math.isfinite,
    "compare": bool,
    "samples": lambda samples: samples > 1000,
    "pin": lambda pin: pin is not None and is_costly(vars(pin), vars(pin)),
}


def is_costly(values: Mapping[str, Any], names: Iterable[str]) -> bool:
    """For a function that reads these `names`."""
    return any(_COSTLY[name](values[name]) for name in names if name in _COSTLY)
