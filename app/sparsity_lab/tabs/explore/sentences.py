"""The readout, and two sentences in plain words on what its numbers mean."""

import math

from markupsafe import Markup

from sparsity_core import Solution
from sparsity_core.analysis import Outcomes, outcomes
from sparsity_core.theory import solver
from sparsity_lab.settings.methods import TOLERANT
from sparsity_lab.settings.students import Students, solved
from sparsity_lab.tabs.shared import sentences
from sparsity_lab.tabs.shared.tab import Flag
from sparsity_lab.wording import NEXT_TO_NONE, NO_VALUE, figures, given, percent, rich, share

from . import strip

_NEAR_PERFECT = 0.9


def _wrong(solution: Solution) -> str:
    """ε is judged by the true rule's own answers, so it can be below the share of wrong labels."""
    examples = "new, noise-free examples" if solution.noise else "new examples"
    return f"gets **{percent(solution.generalization_error)}** of {examples} wrong"


def _precision(shares: Outcomes) -> float:
    return shares.found / shares.picked if shares.picked >= NEXT_TO_NONE else math.nan


def _recall(shares: Outcomes) -> float:
    return shares.found / (shares.found + shares.missed)


def _what_works(alpha: float, students: Students) -> str:
    start = f"{TOLERANT.label} need not fit them all"
    if math.isinf(students.noise):
        return f"{start}, but with coin flips for labels it too can only guess."
    return f"{start}, and {_wrong(solver.solution(students.model(TOLERANT.key), alpha))}."


def _relevance(students: Students, solution: Solution, cut: Outcomes) -> str:
    """Of all the non-zero weights, and of the fewer that pass the threshold."""
    kept = outcomes(solution, 0)
    of_kept, of_cut = percent(_precision(kept)), percent(_precision(cut))
    words = f"Of those kept, {of_kept} are relevant"
    if cut.picked >= NEXT_TO_NONE and of_cut != of_kept:
        words += f"; of those above the threshold, {of_cut}"
    jump = solver.transition_of(students.chosen)
    if jump and solution.alpha < jump.alpha:
        return f"{words}. In this approximation the error jumps at α = {figures(jump.alpha)}."
    if cut.found < kept.found / 2:
        return f"{words}. The threshold cuts off most of what it found."
    is_near_perfect = min(_precision(kept), _recall(cut), _precision(cut)) > _NEAR_PERFECT and solution.sparsity < 1
    return f"{words}: **a near-perfect selection**." if is_near_perfect else f"{words}."


def _sentences(students: Students, solution: Solution, cut: Outcomes) -> tuple[str, str]:
    """What matters most, and the detail."""
    name, kept, method = students.name, percent(solution.n_eff), students.method
    if solution.n_eff < NEXT_TO_NONE:
        return f"At this penalty {name} keeps **next to no input**, and {_wrong(solution)}.", ""
    if math.isinf(students.noise):
        deed = "fits what it can" if method.penalised else "memorizes them"
        who = f"The model {deed}" if method.dense else f"{name} {deed} with **{kept}** of the inputs"
        return "The labels are coin flips, so there is no rule to find.", f"{who}, and can only guess at new examples."
    if method.dense:
        recall, precision = percent(_recall(cut)), percent(_precision(cut))
        finds = f"finds {recall} of the relevant inputs, and {precision} of its picks are right"
        return (
            f"With no penalty the model uses **every input** and {_wrong(solution)}.",
            f"Cutting at the threshold {finds if cut.picked >= NEXT_TO_NONE else 'leaves next to none'}.",
        )
    return (
        f"{name} keeps **{kept}** of the inputs ({percent(students.sparsity)} truly matter) and {_wrong(solution)}.",
        _relevance(students, solution, cut),
    )


def texts(alpha: float, students: Students, threshold: float) -> dict[str, str]:
    model = students.chosen
    solution, cut = solved(model, alpha), None
    gap, beyond = solution.gap if solution else 0, alpha > model.greatest_alpha
    readout = dict.fromkeys(("error", "n_eff", "precision", "recall"), NO_VALUE)
    if solution:
        cut = outcomes(solution, threshold)
        headline, detail = _sentences(students, solution, cut)
        readout |= {"error": figures(solution.generalization_error), "n_eff": share(solution.n_eff)}
        readout |= {"precision": share(_precision(cut)), "recall": share(_recall(cut))}
    else:
        headline, detail = sentences.no_solution(model, alpha), _what_works(alpha, students) if beyond else ""
    return {
        "sentence": Markup("<span>{}</span> <small>{}</small>").format(rich(headline), rich(detail)),
        **readout,
        **strip.texts(cut),
        **sentences.shared_texts(students, solution),
        "cut": f"any threshold below {figures(gap)}" if threshold < gap else f"a threshold of {given(threshold)}",
        "beyond_capacity": Flag("yes" if beyond else ""),
        "capacity": figures(model.greatest_alpha) if students.noise and not students.method.penalised else "",
    }
