"""The kinds of setting. Each is a validated parameter that also knows its control, and its spelling in a link."""

import itertools
import math
from collections.abc import Iterable, Mapping
from functools import cache
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
import param

from sparsity_core.model import Range, choice, shown

from .numbers import read_count, read_number, read_share, write_number

T = TypeVar("T")


def stops(start: float, *stretches: tuple[float, float]) -> tuple[float, ...]:
    """The values that a slider visits: from `start`, each stretch goes up to its end in its own steps."""
    values = [start]
    for end, step in stretches:
        count = 1 if math.isinf(end) else round((end - values[-1]) / step)
        values += [*np.linspace(values[-1], end, count + 1)[1:]] if count > 1 else [end]
    # Rounding keeps 0.8999999999999999 out of links and caches.
    return tuple(round(float(value), 10) + 0.0 for value in values)


def decades(first: int, last: int) -> tuple[float, ...]:
    """Stops from 10^first to 10^last, about evenly spaced in the logarithm."""
    steps = (1, 1.2, 1.4, 1.7, 2, 2.3, 2.6, 3, 3.5, 4, 4.5, 5, 6, 7, 8, 9)
    return (*(float(f"{step}e{power}") for power in range(first, last) for step in steps), 10.0**last)


def _for_a_widget(stops: tuple[float, ...], default: float | None) -> dict[str, Any]:
    """A slider with even steps cannot follow the stops. It gets their step at the default, as far as that is apt."""
    finite = [stop for stop in stops if stop < math.inf]
    if len(finite) == 2:
        return {"softbounds": (finite[0], min(finite[1], 1000)), "step": 1}
    usual = default if default is not None and default < math.inf else finite[len(finite) // 2]
    gaps = {end: round(end - start, 10) for start, end in itertools.pairwise(finite)}
    step = gaps[min(gaps, key=lambda end: abs(end - usual))]
    start = round(usual - step * math.floor(round((usual - finite[0]) / step, 6)), 10)
    return {"softbounds": (start, max(end for end, gap in gaps.items() if gap <= 10 * step)), "step": step}


class Setting:
    """What every kind adds to its `param` class. `label` names the control, and `doc` is its help."""

    __slots__ = ()
    if TYPE_CHECKING:
        name: Any
        default: Any
        label: Any
        doc: Any

    def read(self, text: str, called: str = "") -> Any:
        """The value that `text` spells, or a ValueError that says what it may be, under its key or as `called`."""
        return self._read(called or self.name, text)

    def _read(self, name: str, text: str) -> Any:
        raise NotImplementedError

    def write(self, value: Any) -> str:
        return str(value)

    @property
    def title(self) -> str:
        """As the page names it."""
        return f"{self.label} {getattr(self, 'symbol', '')}".strip()


@cache
def settings_of(owner: type[param.Parameterized]) -> dict[str, Setting]:
    return {name: setting for name, setting in owner.param.objects().items() if isinstance(setting, Setting)}


class Dial(Setting, param.Number[Any]):
    """A number with a slider. Any value between the first and the last stop can be typed.

    `selects` is the method that moving it chooses. With `automatic`, it may also be None, which that word spells.
    A `share` may be typed as a percentage.
    """

    __slots__ = ["automatic", "finite_up_to", "selects", "share", "stops", "symbol"]

    def __init__(
        self,
        default: float | None,
        label: str,
        symbol: str,
        stops: Iterable[float],
        doc: str,
        *,
        selects: str = "",
        finite_up_to: float = math.inf,
        automatic: str = "",
        share: bool = False,
    ) -> None:
        self.symbol, self.stops, self.finite_up_to = symbol, tuple(stops), finite_up_to
        self.selects, self.automatic, self.share = selects, automatic, share
        super().__init__(
            None if default is None else float(default),
            bounds=(self.stops[0], self.stops[-1]),
            label=label,
            doc=doc,
            **_for_a_widget(self.stops, default),
        )
        self.allow_None = False  # Or Panel would start a slider at None, which breaks the page around it.

    def _validate(self, value: Any) -> None:
        if not (value is None and self.automatic):
            super()._validate(value)
            self._checked(self.name or self.label, value)

    def _checked(self, name: str, value: object) -> float:
        number = Range(name, self.stops[0], self.stops[-1]).number(value)
        if self.finite_up_to < number < math.inf:
            raise ValueError(f"{name} must be at most {self.finite_up_to:g}, or inf, got {shown(value)}")
        return number

    def _read(self, name: str, text: str) -> float | None:
        if self.automatic and text.strip().lower() == self.automatic:
            return None
        try:
            return self._checked(name, (read_share if self.share else read_number)(name, text))
        except ValueError as error:
            raise ValueError(f"{error}; write a number or {self.automatic}" if self.automatic else error) from None

    def write(self, value: float | None) -> str:
        return self.automatic if value is None else write_number(value)


class Count(Setting, param.Integer[int]):
    """A whole number, with a slider if it has more stops than its two ends."""

    __slots__ = ["stops", "symbol"]

    def __init__(self, default: int, label: str, symbol: str, stops: Iterable[float], doc: str) -> None:
        self.symbol, self.stops = symbol, tuple(int(stop) for stop in stops)
        bounds = self.stops[0], self.stops[-1]
        super().__init__(default, bounds=bounds, label=label, doc=doc, **_for_a_widget(self.stops, default))

    def _read(self, name: str, text: str) -> int:
        return Range(name, self.stops[0], self.stops[-1]).integer(read_count(name, text))


class Choice(Setting, param.Selector[T]):
    """One of `options`, which maps each value to its label."""

    __slots__ = ["options"]

    def __init__(self, default: T, label: str, options: Mapping[T, str], doc: str) -> None:
        self.options = dict(options)
        objects = {text: value for value, text in options.items()}
        super().__init__(default=default, objects=objects, label=label, doc=doc)

    def _read(self, name: str, text: str) -> T:
        return choice(name, text.strip(), {str(value): value for value in self.options})


class Choices(Setting, param.ListSelector):
    """Any number of `options`, kept in their order."""

    __slots__ = ["options"]

    def __init__(self, default: Iterable[str], label: str, options: Mapping[str, str], doc: str) -> None:
        self.options = dict(options)
        objects = {text: value for value, text in options.items()}
        super().__init__(default=list(default), objects=objects, label=label, doc=doc)

    def _read(self, name: str, text: str) -> list[str]:
        keys = {key: key for key in self.options}
        chosen = {choice(name, part.strip(), keys) for part in text.split(",") if part.strip()}
        return [key for key in keys if key in chosen]

    def write(self, value: Iterable[str]) -> str:
        return ",".join(value)


def values_of(settings: param.Parameterized) -> dict[str, Any]:
    """A copy that later changes leave alone, with every value hashable."""
    values = {name: getattr(settings, name) for name in settings_of(type(settings))}
    return {name: tuple(value) if isinstance(value, list) else value for name, value in values.items()}
