"""What a visitor's settings ask for: the values of α, the tasks, and whether the app will take them on."""

import math
from collections.abc import Iterable
from functools import lru_cache
from typing import Any, NamedTuple

import sparsity_core as sc
from sparsity_core.experiments import Task, schedule
from sparsity_core.model import CONTINUOUS_NOISE
from sparsity_core.theory import Model
from sparsity_lab.settings.methods import SIMULATED
from sparsity_lab.tabs.shared.layers import alpha_focus, round_up
from sparsity_lab.wording import given

from .settings import CORRELATED, GROUP_SETTINGS, LIMITS, ExperimentSettings

_SHARES = (0.04, 0.08, 0.14, 0.2, 0.32, 0.48, 0.68, 0.96)
"""Where the simulated α lie in their range: closest together where the error falls fastest."""
_FURTHER = (1.2, 1.6, 2.4)
"""Multiples of that range. Noise slows learning, and students without a capacity can follow it further."""


def has_capacity(methods: Iterable[str]) -> bool:
    """Whether any of them must fit every label."""
    return any(SIMULATED[key].solvable and not SIMULATED[key].penalised for key in methods)


class Setup(NamedTuple):
    """The settings that a run's results depend on."""

    size: int
    instances: int
    seed: int
    sparsity: float
    noise: float
    teacher: str | tuple[float, ...]
    patterns: str
    correlation: float | None = None
    group: int | None = None
    """These two are None while their controls are hidden."""

    @classmethod
    def of(cls, settings: ExperimentSettings) -> "Setup":
        hidden = () if settings.patterns == CORRELATED else GROUP_SETTINGS
        return cls(**{name: getattr(settings, name) for name in cls._fields if name not in hidden})

    @property
    def settings(self) -> dict[str, Any]:
        return {name: value for name, value in self._asdict().items() if value is not None}

    @property
    def keywords(self) -> dict[str, Any]:
        """For `sc.experiments.run`."""
        return self.settings | ({"patterns": "gaussian"} if self.patterns == CORRELATED else {})

    @property
    def _learning_range(self) -> float:
        """The end of the range in which learning happens, or just past the capacity if that is sooner."""
        return min(alpha_focus(self.sparsity), round_up(1.1 * sc.capacity(self.sparsity, self.noise)))

    def alphas(self, methods: Iterable[str]) -> tuple[float, ...]:
        end = self._learning_range
        further = _FURTHER if self.noise and methods and not has_capacity(methods) else ()
        shares = (*_SHARES, *(share for share in further if share * end * self.size <= LIMITS.examples))
        return tuple(round(share * end, 6) for share in shares)

    def alpha_end(self, methods: Iterable[str]) -> float:
        """Of an axis that holds all the points."""
        return max(self._learning_range, round(self.alphas(methods)[-1] / _SHARES[-1], 6))

    def obstacle(self, method: str) -> str:
        """Why the method has neither a run nor a curve here. It is empty if it has."""
        student = SIMULATED[method]
        if student.continuous and self.noise > CONTINUOUS_NOISE.high:
            return (
                f"{student.label} fits the noisy sum itself, so its noise must be finite. "
                f"Lower Label noise γ to at most {CONTINUOUS_NOISE.high:g}"
            )
        if student.penalised and not student.convex and self.correlation:
            return f"{student.label} takes its λ from a theory for independent inputs. Choose other Patterns"
        return ""

    def lacks_theory(self, method: str) -> bool:
        """Whether the method's curves have to take these inputs as independent."""
        return bool(self.correlation) and not SIMULATED[method].penalised

    def is_grouped(self, method: str) -> bool:
        """Whether its curves are those for correlated inputs."""
        return bool(self.correlation) and SIMULATED[method].penalised

    def model(self, method: str, rsb: int = 0) -> Model:
        groups = {name: getattr(self, name) for name in GROUP_SETTINGS if self.is_grouped(method)}
        return Model.checked(self.sparsity, self.noise, method, self.teacher, rsb=rsb, **groups)

    def check(self, methods: tuple[str, ...]) -> None:
        if reason := refusal(self, methods):
            raise ValueError(f"This cannot be run: {reason}")

    def tasks(self, methods: tuple[str, ...]) -> list[Task]:
        """One instance of every point before the second of any, so that the whole picture comes early."""
        alphas = self.alphas(methods)
        tasks = (task for key in methods for task in schedule(key, alphas, **self.keywords, limits=LIMITS).tasks)
        return sorted(tasks, key=lambda task: (task.instance.index, task.alpha))


class Review(NamedTuple):
    """What to say of a setup before it is run. Each is empty if there is nothing to say."""

    refusal: str = ""
    ties: str = ""
    rounding: str = ""


def _wrong_size(setup: Setup) -> str:
    """Within the controls' own bounds, only N can be wrong: too small for the sparsity, or too large for α."""
    fewest, last = math.ceil(0.5 / setup.sparsity), setup.alphas(())[-1]
    if setup.size < fewest:
        return (
            f"with n⁰_eff = {given(setup.sparsity)}, none of {setup.size} inputs would be relevant. "
            f"Raise Inputs N to at least {fewest}"
        )
    return (
        f"the last point, at α = {given(last)}, would need more than the {LIMITS.examples:,} examples allowed here. "
        f"Lower Inputs N to at most {math.floor(LIMITS.examples / last)}"
    )


@lru_cache(maxsize=256)
def review(setup: Setup) -> Review:
    try:
        instance = setup._replace(instances=1).tasks(("none",))[0].instance
    except ValueError:
        return Review(refusal=_wrong_size(setup))
    relevant = instance.relevant
    rounding = (
        f"At N = {setup.size} the relevant inputs are rounded to {relevant}, so the points have "
        f"n⁰_eff = {relevant / setup.size:.3g} and the curves {given(setup.sparsity)}."
    )
    is_close = math.isclose(relevant / setup.size, setup.sparsity, rel_tol=0.02)
    left_over = setup.size % setup.group if setup.correlation and setup.group else 0
    groups = f" At N = {setup.size} the last group has only {left_over} of the {setup.group} inputs."
    return Review(ties=instance.tie_warning() or "", rounding=("" if is_close else rounding) + groups * bool(left_over))


def refusal(setup: Setup, methods: tuple[str, ...]) -> str:
    """Why Run would refuse. It is empty if it would not."""
    if not methods:
        return "choose at least one of the Methods"
    return next(filter(None, map(setup.obstacle, methods)), review(setup).refusal)
