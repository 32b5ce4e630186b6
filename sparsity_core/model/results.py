"""What the public functions return. The cache shares these between callers, so nothing in them can change."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, Any, Generic, Protocol, TypeVar, cast

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit, logit

from sparsity_core.numerics.arrays import Array, frozen

from .arguments import Range, choice, shown
from .options import OPTIONS, STUDY_OPTIONS, Options
from .saddles import FEWEST, Couplings
from .teacher import Teacher

if TYPE_CHECKING:
    import pandas as pd

Number = TypeVar("Number", float, Array)
T = TypeVar("T")

MEASURES = ("overlap", "generalization_error", "label_error", "training_error", "n_eff", "cost", "q", "residual")
_SETTINGS = ("alpha", "sparsity", "noise", "norm", "teacher", "field", "beta", "flips", "rsb", "penalty")
_COLUMNS = (*_SETTINGS, *MEASURES, "stable", *STUDY_OPTIONS, "squared_error", "auc", "intercept", "reach")

_COUPLINGS = Range("J", -math.inf, math.inf)
_THRESHOLDS = Range("threshold", 0, math.inf)
_PARTS = {"all": (1, 1), "relevant": (1, 0), "irrelevant": (0, 1)}


def _like(values: Array, argument: Array) -> Any:
    """A float for a scalar argument, and otherwise a read-only array of the argument's shape."""
    return frozen(values.reshape(argument.shape)) if argument.ndim else float(values[0])


class Problem(Protocol):
    """What a result knows of its `theory.Model`."""

    @property
    def teacher(self) -> Teacher: ...

    @property
    def penalty(self) -> Any: ...

    @property
    def arguments(self) -> Mapping[str, Any]: ...


class _Argument(Generic[T]):
    """An attribute of a result that reads its model's argument of the same name."""

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, result: "_Observables[Any] | None", owner: type) -> T:
        return cast(T, result.model.arguments[self._name] if result else self)


def _shareable(value: Any) -> Any:
    return frozen(value) if isinstance(value, np.ndarray) else value


def _brief(value: object) -> str:
    if isinstance(value, np.ndarray) and value.size > 3:
        known = value[~np.isnan(value)]
        return f"<{value.size} from {known.min():.4g} to {known.max():.4g}>" if known.size else f"<{value.size} NaN>"
    if isinstance(value, tuple | np.ndarray):
        return f"<{len(value)} sizes>" if len(value) > 6 else f"[{', '.join(map(_brief, value))}]"
    return f"{value:.4g}" if isinstance(value, float) else shown(value)


def _same(one: Any, other: Any) -> bool:
    """Equality in which NaN, which marks what is undefined, equals NaN."""
    if isinstance(one, np.ndarray | float) and isinstance(other, np.ndarray | float):
        return np.array_equal(one, other, equal_nan=np.result_type(one, other).kind == "f")
    return type(one) is type(other) and one == other


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    """A base for frozen dataclasses. A copy equals its original and stays read-only, and they print in one line."""

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update({name: _shareable(value) for name, value in state.items()})

    def _values(self) -> list[Any]:
        return [getattr(self, field.name) for field in fields(self) if not field.name.startswith("_")]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, type(self)) and all(map(_same, self._values(), other._values()))

    def __hash__(self) -> int:
        return hash(tuple(value for value in vars(self).values() if isinstance(value, float) and not math.isnan(value)))

    def _headline(self) -> list[str]:
        return list(vars(self))

    def __repr__(self) -> str:
        values = ", ".join(f"{name}={_brief(getattr(self, name))}" for name in self._headline())
        return f"{type(self).__name__}({values})"


@dataclass(frozen=True, eq=False, repr=False)
class _Observables(Result, Generic[Number]):
    model: Problem
    sparsity, noise = _Argument[float](), _Argument[float]()
    norm, teacher = _Argument[str | float](), _Argument[str | tuple[float, ...]]()
    field, beta, rsb = _Argument[float](), _Argument[float](), _Argument[int]()
    flips, cases, l1_ratio = _Argument[float](), _Argument[float](), _Argument[float]()
    correlation, group = _Argument[float](), _Argument[int]()

    alpha: Number
    penalty: Number
    """The λ in force, given or found. NaN for a method that has none."""
    overlap: Number
    """r = E[J⁰J]"""
    generalization_error: Number
    """ε of eq. (10), against the noiseless teacher."""
    label_error: Number
    """The error on new examples with noisy labels. NaN for regression, as are the next two."""
    training_error: Number
    auc: Number
    """On new examples, against their noisy labels before any flips."""
    squared_error: Number
    """Of the prediction against the noiseless outcome, over that outcome's variance. NaN for a classifier."""
    intercept: Number
    """The b of a logistic fit. No other student has one, so theirs is 0."""
    n_eff: Number
    """The fraction of non-zero couplings."""
    cost: Number
    """E|J|^p. NaN for norm="none", which has no p."""
    q: Number
    """The overlap between two students."""
    residual: Number
    """The largest relative mismatch left in the saddle-point equations."""
    _order_parameters: tuple[tuple[str, Number], ...]

    @property
    def reach(self) -> float:
        """Of MCP or SCAD. NaN for any other penalty."""
        return getattr(self.model.penalty, "reach", math.nan)

    @property
    def order_parameters(self) -> dict[str, Number]:
        """The unknowns of the equations that were solved, by name, in a new dict. Each solver has its own."""
        return {name: _shareable(value) for name, value in self._order_parameters}

    def to_frame(self) -> "pd.DataFrame":
        """The result with all that made it. Every model has the same columns, so tables can be concatenated.

        Returns:
            A pandas table with a row for each α, and a column for each setting and measure.

        Example:
            >>> import sparsity_core as sc
            >>> sc.learning_curve([0.4, 0.8]).to_frame()[["alpha", "norm"]].values.tolist()
            [[0.4, 'L1'], [0.8, 'L1']]
        """
        import pandas as pd

        values, rows = {name: getattr(self, name) for name in _COLUMNS}, np.size(self.alpha)
        return pd.DataFrame({name: x if isinstance(x, np.ndarray) else [x] * rows for name, x in values.items()})

    def _headline(self) -> list[str]:
        # With no penalty the field can only be 0, and a λ that was found is as much an argument as one that was given.
        usual = Options(field=0.0 if self.norm == "none" else math.inf, reach=math.nan)._asdict()
        usual["penalty"] = np.full(np.shape(self.penalty), math.nan) if np.ndim(self.penalty) else math.nan
        options: list[str] = [name for name in OPTIONS if not _same(getattr(self, name), usual[name])]
        return ["alpha", "sparsity", "noise", "norm", "teacher", *options, "generalization_error", "n_eff"]


@dataclass(frozen=True, eq=False, repr=False)
class Solution(_Observables[float]):
    """The saddle point at one α."""

    stable: bool | None
    """Whether the de Almeida–Thouless condition holds, or None if unknown. Unless it does, all here is approximate."""
    _couplings: Couplings

    @property
    def gap(self) -> float:
        """The smallest |J| of a non-zero coupling. It is positive for p < 1."""
        return self._couplings.gap

    def density(self, J: ArrayLike, part: str = "all") -> Any:
        """The continuous part of P(J). The mass at zero is 1 − n_eff.

        Args:
            J: A coupling, or an array of them.
            part: "all", or the share with J⁰ ≠ 0 ("relevant") or J⁰ = 0 ("irrelevant").

        Returns:
            The density, in the shape of `J`.

        Example:
            >>> import sparsity_core as sc
            >>> sc.solve(0.8, norm="L0").density([0.1, 4.5]).round(3).tolist()
            [0.0, 0.012]
        """
        couplings, shares = _COUPLINGS.array(J), choice("part", part, _PARTS)
        relevant, irrelevant = self._couplings.densities(couplings.ravel())
        return _like(shares[0] * relevant + shares[1] * irrelevant, couplings)

    def precision_recall(self, threshold: ArrayLike) -> tuple[Any, Any]:
        """Eq. (11): how well the largest couplings point to the relevant inputs.

        Args:
            threshold: An input is picked if its |J| exceeds this. A number or an array.

        Returns:
            The share of the picks that are relevant, and the share of the relevant inputs that are picked.

        Example:
            >>> import sparsity_core as sc
            >>> [round(share, 2) for share in sc.solve(0.8).precision_recall(2.0)]
            [0.87, 0.67]
        """
        thresholds = _THRESHOLDS.array(threshold)
        relevant, irrelevant = self._couplings.log_tails(thresholds.ravel())
        # Log odds keep the precision defined at thresholds that almost nothing exceeds.
        with np.errstate(invalid="ignore"):  # Correlated inputs have none where nothing is left.
            precision = expit(logit(self.sparsity) + (relevant - irrelevant))
        recall = np.exp(np.minimum(relevant, 0))
        return _like(precision, thresholds), _like(np.where(recall < FEWEST, 0, recall), thresholds)


@dataclass(frozen=True, eq=False, repr=False)
class Curve(_Observables[Array]):
    """The numbers of `Solution` as arrays over α. Where `solve` has no answer they are NaN, and `stable` is False."""

    stable: Array


@dataclass(frozen=True, eq=False, repr=False)
class Transition(Result):
    """A first-order jump of the generalization error, as α rises through `alpha`."""

    alpha: float
    error_before: float
    error_after: float
