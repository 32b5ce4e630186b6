"""The app's one table of methods. Each has one name, colour, dash pattern and marker everywhere."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Method:
    key: str
    """Its name in links, in the palette and, except for "Lp", in the core."""
    label: str
    dash: tuple[int, ...]
    gist: str = ""
    """What it charges for, beside its name on Explore and Theory. Without one it appears in experiments only."""
    solvable: bool = True
    """The core has a `Solution` for it."""
    equations: Literal["sphere", "convex", "penalised", "gibbs"] = "sphere"
    """Those that the Theory tab shows for it, at h = β = ∞ and in the paper's theory."""
    convex: bool = False
    """Its problem has no false minima, so its theory is exact."""
    penalised: bool = False
    """It weighs its errors against a penalty of strength λ. It need not fit every label, so it has no capacity."""
    continuous: bool = False
    """It learns from the teacher's noisy sum itself, and not from its sign."""
    own_setting: str = ""
    """The setting that acts on it alone, and only while it is chosen."""
    stand_in: str = ""
    """The method that takes its place in an exported file, which has no room for its own setting."""
    power: float | None = None
    """The p of the constraint set that pictures it. None stands for the visitor's own p."""
    correctable: bool = False
    """It has a second theory, with one step of replica symmetry breaking."""
    dense: bool = False
    """It has no exact zeros, so it takes a threshold to select inputs."""
    marker: Literal["circle", "square", "diamond", "triangle"] = "circle"
    algorithm: str = ""
    """How it is simulated, if it can be."""
    match: str = ""
    """Why its simulated points should, or need not, land on its curve."""


ALL_METHODS = {
    method.key: method
    for method in (
        Method(
            "none",
            "No penalty",
            (2, 4),
            "weights cost nothing",
            equations="gibbs",
            convex=True,
            power=2,
            dense=True,
            algorithm="Hamiltonian Monte Carlo",
            match="it draws evenly from the weights that fit every label",
        ),
        Method(
            "L1",
            "L1",
            (9, 4),
            "charges for each weight's size",
            power=1,
            correctable=True,
            marker="triangle",
            algorithm="Repeated linear programs",
            match="it stops at a local minimum. At the defaults, expect its n_eff within about 0.015 of the corrected "
            "curve, and its ε up to 0.07 below it",
        ),
        Method(
            "L0",
            "L0",
            (),
            "charges for each input used",
            power=0,
            correctable=True,
            algorithm="Reweighted L1 and pruning",
            match="it is a heuristic. At the defaults, expect its ε within about 0.04 of the corrected curve",
        ),
        Method(
            "convex",
            "Convex L1",
            (10, 3, 2, 3),
            "size; easier to solve",
            equations="convex",
            convex=True,
            power=1,
            marker="square",
            algorithm="Linear program",
            match="it finds the one true minimum",
        ),
        Method(
            "logistic",
            "Logistic L1",
            (16, 4),
            "size, and wrong labels",
            equations="penalised",
            convex=True,
            penalised=True,
            own_setting="logistic_penalty",
            stand_in="convex",
            power=1,
            marker="triangle",
            algorithm="Coordinate descent",
            match="it finds the one true minimum, at the theory's best λ for each α",
        ),
        Method(
            "lasso",
            "Lasso",
            (7, 6),
            equations="penalised",
            convex=True,
            penalised=True,
            continuous=True,
            power=1,
            algorithm="Penalised least squares",
            match="it finds the one true minimum, at the theory's best λ. It sees the noisy sum, not just its sign",
        ),
        Method(
            "mcp",
            "MCP",
            (),
            equations="penalised",
            penalised=True,
            continuous=True,
            marker="square",
            algorithm="Reweighted Lasso",
            match="it bends the Lasso towards L0, at the best λ that is stable. Small N rounds off its steep drop",
        ),
        Method("Lp", "Lp", (14, 3, 2, 3, 2, 3), "charges for size to the power p", own_setting="p", stand_in="L1"),
        Method(
            "amp",
            "AMP",
            (5, 3),
            solvable=False,
            dense=True,
            marker="diamond",
            algorithm="Damped message passing",
            match="finite N only rounds off any jump",
        ),
    )
}
METHODS = {key: method for key, method in ALL_METHODS.items() if method.gist}
"""Those that Explore and Theory offer."""
ALWAYS_SHOWN = ("none", "L1", "L0")
TOLERANT = next(method for method in METHODS.values() if method.penalised)
"""The one to offer beyond the capacity."""
SIMULATED = {key: method for key, method in ALL_METHODS.items() if method.algorithm}


def shown_with(norm: str) -> list[str]:
    return [key for key in METHODS if key in ALWAYS_SHOWN or key == norm]


def power_of(norm: str, p: float) -> float:
    """The p of the constraint set that pictures the method."""
    power = METHODS[norm].power
    return p if power is None else power
