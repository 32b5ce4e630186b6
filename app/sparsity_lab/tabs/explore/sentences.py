"""The readout, and one sentence in plain words on what its numbers mean."""

import math

from sparsity_core import Solution, capacity
from sparsity_core.analysis import outcomes
from sparsity_core.theory import solver
from sparsity_lab.settings.methods import TOLERANT
from sparsity_lab.settings.students import Students, solved
from sparsity_lab.tabs.shared import sentences
from sparsity_lab.tabs.shared.couplings import NEXT_TO_NONE
from sparsity_lab.tabs.shared.tab import Flag
from sparsity_lab.wording import NO_VALUE, figures, percent

from . import strip


def _what_works(alpha: float, students: Students) -> str:
    if math.isinf(students.noise):
        return "Logistic L1 need not fit them all, but with coin flips for labels it too can only guess."
    error = solver.solution(students.model(TOLERANT.key), alpha).generalization_error
    return f"Logistic L1 need not fit them all, and gets **{percent(error)}** of new examples wrong."


def _stage(students: Students, solution: Solution, threshold: float) -> str:
    jump = solver.transition_of(students.chosen)
    if jump and solution.alpha < jump.alpha:
        return f". In this approximation the error jumps at α = {figures(jump.alpha)}"
    kept, cut = solution.precision_recall(0), solution.precision_recall(threshold)
    if cut[1] < kept[1] / 2:
        return ". J_th cuts off most of what it found"
    return ": **near-perfect model selection**" if min(*kept, *cut) > 0.9 and solution.sparsity < 1 else ""


def _sentence(students: Students, solution: Solution, threshold: float) -> str:
    name, kept, dense = students.name, percent(solution.n_eff), students.method.dense
    wrong = f"gets **{percent(solution.generalization_error)}** of new examples wrong"
    if solution.n_eff < NEXT_TO_NONE:
        return f"At this penalty {name} keeps **next to no input**, and {wrong}."
    if math.isinf(students.noise):
        deed = "fits what it can" if students.method.penalised else "memorizes them"
        who = f"the student {deed}" if dense else f"{name} {deed} with **{kept}** of the inputs"
        return f"The labels are coin flips, so there is no rule to find: {who}, and can only guess at new examples."
    if dense:
        precision, recall = solution.precision_recall(threshold)
        cut = f"finds {percent(recall)} of the relevant inputs, and {percent(precision)} of its picks are right"
        if outcomes(solution, threshold).picked < NEXT_TO_NONE:
            cut = "leaves next to none"
        return f"With no dilution the student uses every input and {wrong}; cutting at J_th {cut}."
    rightly, stage = percent(solution.precision_recall(0)[0]), _stage(students, solution, threshold)
    return (
        f"{name} keeps **{kept}** of the inputs (the teacher uses {percent(students.sparsity)}), "
        f"{rightly} of them rightly, and {wrong}{stage}."
    )


def texts_of_one_method(alpha: float, students: Students, threshold: float) -> dict[str, str]:
    model = students.chosen
    solution = solved(model, alpha)
    shares = outcomes(solution, threshold) if solution else None
    readout = dict.fromkeys(("error", "n_eff", "precision", "recall"), NO_VALUE)
    if solution and shares:
        precision, recall = solution.precision_recall(threshold)
        sentence = _sentence(students, solution, threshold)
        readout |= {"error": figures(solution.generalization_error), "n_eff": figures(solution.n_eff)}
        readout |= {"recall": figures(recall)} | (
            {"precision": figures(precision)} if shares.picked >= NEXT_TO_NONE else {}
        )
    else:
        sentence = sentences.no_solution(model, alpha)
    return {
        "sentence": sentence,
        **readout,
        **strip.texts(shares),
        **sentences.shared_texts(students, solution),
        "capacity": figures(capacity(students.sparsity, students.noise)),
    }


def texts(alpha: float, students: Students, threshold: float) -> dict[str, str]:
    """Beyond the capacity, these also offer the method that carries on."""
    written, beyond = texts_of_one_method(alpha, students, threshold), alpha > students.chosen.greatest_alpha
    if beyond:
        written["sentence"] += f" {_what_works(alpha, students)}"
    return written | {"beyond_capacity": Flag("yes" if beyond else "")}
