"""What a table calls one's own algorithm. Its settings are part of its name, so that two of them do not pool."""

import functools
import inspect
import re
from collections.abc import Mapping, Sequence
from numbers import Number
from types import ModuleType
from typing import Any


def _is_setting(value: object) -> bool:
    return all(map(_is_setting, value)) if isinstance(value, tuple) else isinstance(value, Number | str)


def _is_estimator(value: object) -> bool:
    return hasattr(value, "fit") and not isinstance(value, type | ModuleType)


def _written(value: Any) -> str:
    """On one line, and without addresses, which change from run to run."""
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_written, value))}]"
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{key!r}: {_written(part)}" for key, part in value.items()) + "}"
    if _is_estimator(value) or callable(value):
        return described(value)
    return _written(value.tolist()) if hasattr(value, "tolist") else re.sub(r"\s+| at 0x\w+", " ", repr(value))


def _call(name: str, arguments: Sequence[object], keywords: Mapping[str, object]) -> str:
    parts = [*map(_written, arguments), *(f"{key}={_written(value)}" for key, value in keywords.items())]
    return f"{name}({', '.join(parts)})" if parts else name


def _changed_parameters(estimator: Any) -> dict[str, object]:
    usual = {name: value.default for name, value in inspect.signature(type(estimator)).parameters.items()}
    given = estimator.get_params(deep=False).items()
    return {name: value for name, value in given if name not in usual or _written(value) != _written(usual[name])}


def _captured(function: Any) -> dict[str, object]:
    """The plain values and estimators that a function takes from around it, as from a loop over a setting."""
    around = inspect.getclosurevars(function)
    defaults = {name: value.default for name, value in inspect.signature(function).parameters.items()}
    values = {**around.globals, **around.nonlocals, **defaults}
    return {name: value for name, value in sorted(values.items()) if _is_setting(value) or _is_estimator(value)}


def described(algorithm: Any) -> str:
    """Its name, with the settings that it was given: "Lasso(alpha=0.01)", "screening(keep=20)"."""
    if isinstance(algorithm, functools.partial):
        return _call(described(algorithm.func), algorithm.args, algorithm.keywords)
    if inspect.isfunction(algorithm):
        return _call(algorithm.__name__, (), _captured(algorithm))
    if hasattr(algorithm, "__name__"):
        return str(algorithm.__name__)
    if hasattr(algorithm, "get_params"):
        return _call(type(algorithm).__name__, (), _changed_parameters(algorithm))
    own = getattr(algorithm, "__dict__", {}).items()
    settings = {name: value for name, value in own if _is_setting(value) and "_" not in (name[0], name[-1])}
    return _call(type(algorithm).__name__, (), settings)
