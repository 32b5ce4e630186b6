"""The one table of methods: what `norm` may be, which options each takes, and which solver serves it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from sparsity_core.model.arguments import Range, shown
from sparsity_core.model.options import STUDY_OPTIONS, Options
from sparsity_core.model.penalties import MCP, SCAD, ElasticNet, Penalty

from .base import Solver
from .gibbs import Gibbs
from .penalised import Lasso, Logistic, Penalised
from .rsb import OneStep
from .shrinkage import Hard, Power, Shrinkage, Soft
from .zero_error.diluted import Convex, Diluted
from .zero_error.undiluted import Undiluted


@dataclass(frozen=True)
class Method:
    name: str | float
    penalty: Shrinkage | ElasticNet | Penalty | None
    """As it is while the options that shape it are at their defaults. None if there is no penalty."""
    solver: type[Solver[Any]] = field(compare=False)
    """What serves the method while every option is at its default."""
    options: Mapping[str, type[Solver[Any]]] = field(compare=False, default_factory=dict)
    """The options that may leave their default, each with the solver that then takes over."""
    refusals: Mapping[str, str] = field(compare=False, default_factory=dict)
    """Why an option has no meaning here, where there is more to say than that it is not solved."""
    defaults: Options = field(compare=False, default=Options())

    @property
    def is_penalised(self) -> bool:
        """It weighs a loss against a penalty of strength λ. It need not fit every example, so it has no capacity."""
        return issubclass(self.solver, Penalised)

    @property
    def is_regression(self) -> bool:
        """Its outcome is a number, and not a label."""
        return self.solver is Lasso

    def takes(self, option: str) -> bool:
        return option in self.options

    def solver_for(self, options: Options) -> type[Solver[Any]]:
        """Raises `ValueError` unless one solver serves all the options that are in use."""
        used = [name for name, value in options._asdict().items() if value != getattr(self.defaults, name)]
        for name in used:
            if not self.takes(name):
                raise ValueError(self.refusals.get(name) or self._unsupported(name, options))
        solvers = {self.options[name] for name in used} or {self.solver}
        if len(solvers) > 1:
            together = " with ".join(f"{name}={shown(getattr(options, name))}" for name in used)
            raise ValueError(f"{together} is not solved. Leave one of them at its default")
        return solvers.pop()

    def _unsupported(self, name: str, options: Options) -> str:
        takers = " or ".join(repr(key) for key, method in METHODS.items() if method.takes(name))
        return (
            f"{name}={shown(getattr(options, name))} is solved for norm={takers} only{_REASONS.get(name, '')}. "
            f"Leave {name} at {shown(getattr(self.defaults, name))} for norm={self.name!r}"
        )


_REASONS = {
    "penalty": ", since no other student has a loss to weigh it against",
    "cases": ", since no other student has both labels and an intercept",
    "flips": ", since the other students' equations know only the noise γ, which reverses borderline labels",
    "rsb": ", since the corrected equations have not been worked out for the exponents between them",
}
_NO_PENALTY = "field must be 0 with norm='none', which has no penalty to weigh"
_NO_VOLUME = (
    "L0 has no meaning at a finite field: exact zeros have no volume, so the penalty would change nothing. "
    "Leave field at inf, or use norm='L1'"
)
_CONVEX = (
    "rsb=1 is for norm='L1' and 'L0' at an infinite field. The convex problems ('none' at beta=inf, 'convex', "
    "'logistic' and 'lasso') need no correction: their replica-symmetric answer is exact. Leave rsb at 0"
)
_OF_FITS = ("penalty", "l1_ratio", "correlation", "group")
_OF_LABELS = (*_OF_FITS, "flips", "cases")
_BENT = {
    name: f"MCP, SCAD and own penalties are for least squares on independent inputs, with no ridge. Leave out {name}"
    for name in (*STUDY_OPTIONS, "flips", "field", "beta", "rsb")
}
_ROWS = (
    Method("none", None, Undiluted, {"beta": Gibbs}, {"field": _NO_PENALTY, "rsb": _CONVEX}, Options(field=0.0)),
    Method("L1", Soft(), Diluted, {"field": Gibbs, "beta": Gibbs, "rsb": OneStep}),
    Method("L0", Hard(), Diluted, {"rsb": OneStep}, {"field": _NO_VOLUME, "beta": Gibbs.NEEDS_FINITE_FIELD}),
    Method("convex", Soft(), Convex, {}, {"beta": Gibbs.NEEDS_FINITE_FIELD, "rsb": _CONVEX}),
    Method("logistic", ElasticNet(), Logistic, dict.fromkeys(_OF_LABELS, Logistic), {"rsb": _CONVEX}),
    Method("lasso", ElasticNet(), Lasso, dict.fromkeys(_OF_FITS, Lasso), {"rsb": _CONVEX}),
    Method("mcp", MCP(), Lasso, dict.fromkeys(("penalty", "reach"), Lasso), _BENT),
    Method("scad", SCAD(), Lasso, dict.fromkeys(("penalty", "reach"), Lasso), _BENT),
)
METHODS = {str(method.name): method for method in _ROWS}


def checked_method(norm: object) -> Method:
    """The row of that name. A `Penalty`, or an exponent p between L0 and L1, makes a row of its own."""
    if isinstance(norm, Penalty):
        return Method(norm.name, norm, Lasso, {"penalty": Lasso}, _BENT)
    if isinstance(norm, str) and (named := [row for key, row in METHODS.items() if key.lower() == norm.lower()]):
        return named[0]
    allowed = f"one of {', '.join(map(repr, METHODS))}, a number p in [0, 1] or a Penalty"
    if isinstance(norm, str):
        raise ValueError(f"norm must be {allowed}, got {shown(norm)}")
    p = Range("norm", 0, 1, allowed).number(norm)
    return METHODS[f"L{p:g}"] if p in (0, 1) else Method(p, Power(p), Diluted, {}, {"beta": Gibbs.NEEDS_FINITE_FIELD})
