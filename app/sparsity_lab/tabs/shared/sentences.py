"""What several tabs say of a student."""

import math
from dataclasses import replace

from sparsity_core import Solution
from sparsity_core.analysis import share_of_wrong_labels
from sparsity_core.model import Teacher
from sparsity_core.theory import Model
from sparsity_lab.settings.model import Pin
from sparsity_lab.settings.students import Students
from sparsity_lab.wording import figures, given, percent, teacher_words

from .tab import Flag, Texts

SYMMETRIC, EXACT = "The paper's theory: an approximation", "Exact for many inputs"
_SYMBOLS = {"field": "h", "beta": "β", "penalty": "λ"}


def _standing(students: Students, solution: Solution | None) -> str:
    """How far the numbers can be trusted."""
    if solution is None:
        return ""
    if solution.rsb:
        return "Corrected theory: an approximation, not peer reviewed"
    if not solution.stable:
        return SYMMETRIC
    # Stability proves nothing by itself. Convexity does.
    is_convex = students.method.convex and math.isinf(solution.beta)
    return EXACT if is_convex else "Replica-symmetric, locally stable"


def wrong_labels(sparsity: float, noise: float) -> str:
    share = share_of_wrong_labels(Teacher.checked(sparsity, noise, "ternary"))
    return f"**{percent(share)}** of the labels are wrong" if noise else "Every label is right"


def shared_texts(students: Students, solution: Solution | None) -> dict[str, str]:
    """For the controls that Explore and Theory share. The switch between theories stays while it acts on any line."""
    corrected = replace(students, rsb=1)
    following = [key for key in students.models if "rsb" in corrected.options(key)]
    follows = students.norm in following
    subject = students.name + " at a finite h" * students.method.correctable
    return {
        "standing": _standing(students, solution),
        "switchable": Flag("yes" if follows or students.rsb else ""),
        "uncorrected": "" if follows else f"It corrects only {' and '.join(following)}, not {subject}.",
        "wrong_labels": wrong_labels(students.sparsity, students.noise),
        "best_penalty": Flag("yes" if students.logistic_penalty is None else ""),
        "logistic_penalty": Flag(f"{solution.penalty:.3g}" if solution and students.method.penalised else "best"),
    }


def _cold(field: float, beta: float) -> dict[str, str]:
    named = [f"{symbol} = {given(value)}" for symbol, value in (("h", field), ("β", beta)) if value < math.inf]
    words = f"This view is at h = β = ∞. Only Theory's learning curves use your {' and '.join(named)}."
    return {"ignored": words if named else ""}


def _cold_and_uncorrected(field: float, beta: float, rsb: int) -> dict[str, str]:
    uncorrected = " Your choice of the corrected theory does not act here." if rsb else ""
    return {"ignored": (_cold(field, beta)["ignored"] + uncorrected).strip()}


COLD = Texts(_cold, headline="ignored")
"""For a view of the perceptron that has no field and no temperature."""
COLD_AND_UNCORRECTED = Texts(_cold_and_uncorrected, headline="ignored")
"""For one that also has only the paper's theory."""


def options_in_force(students: Students) -> list[str]:
    """Such as "h = 30", for each setting that acts on the chosen method and is not at its default."""
    options = students.options(students.norm)
    return [f"{symbol} = {given(options[name])}" for name, symbol in _SYMBOLS.items() if name in options]


def pinned(pin: Pin | None) -> str:
    if pin is None:
        return ""
    setting = f"α = {given(pin.alpha)}, n⁰_eff = {given(pin.sparsity)}, γ = {given(pin.noise)}"
    cold, warm = options_in_force(pin.cold), options_in_force(pin)
    theory = ", corrected," if "rsb" in pin.cold.options(pin.norm) else ""
    note = f"The grey ghost is {pin.name}{theory} at {', '.join([setting, *cold])}, {teacher_words(pin.teacher)}"
    note += f"; on Theory, with {' and '.join(warm)}." if warm != cold else "."
    if pin.alpha > pin.cold.chosen.greatest_alpha:
        return f"{note} That α is beyond the capacity, so only its curves against α are drawn."
    return note


def no_solution(model: Model, alpha: float) -> str:
    if alpha <= model.greatest_alpha:
        return (
            "**The corrected theory cannot be solved at this α:** it is too close to the paper's for rounding to tell "
            "them apart. Move α a little, or choose the paper's theory."
        )
    return (
        f"**No weights fit every label:** with noise γ = {given(model.teacher.noise)}, that is possible only up to "
        f"{figures(model.greatest_alpha)} examples per input (the capacity)."
    )
