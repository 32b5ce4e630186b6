"""The live texts of each topic of the Theory tab."""

import math

from markupsafe import Markup

from sparsity_core import Solution, capacity
from sparsity_core.analysis import single_coupling
from sparsity_core.theory import solver
from sparsity_lab.settings.methods import METHODS, power_of
from sparsity_lab.settings.students import ThermalStudents, solved
from sparsity_lab.tabs.shared import sentences
from sparsity_lab.tabs.shared.tab import Flag
from sparsity_lab.wording import figures, given, percent, share

from .curves import SYMBOLS
from .fold import Subject, stops_across
from .maps import Place


def _unused_controls(students: ThermalStudents) -> str:
    """Why a finite h or β that the visitor has set does not act on the chosen method."""
    options, remarks = students.options(students.norm), []
    if math.isfinite(students.beta) and "beta" not in options:
        cure = "Give L1 a finite h." if students.norm == "L1" else "It acts with no penalty, and on L1 at a finite h."
        remarks.append(f" **β has no effect on {students.name}{' at h = ∞' * (students.norm == 'L1')}.** {cure}")
    if math.isfinite(students.field) and "field" not in options:
        remarks.append(f" h = {given(students.field)} acts on L1's line only.")
    return "".join(remarks)


def _way_on(students: ThermalStudents) -> str:
    """Beyond the capacity, what has a solution."""
    if students.norm == "none" or "field" in students.options(students.norm):
        return " A finite β carries on, and so does Logistic L1."
    return " L1 carries on if both h and β are finite, and so does Logistic L1."


def _equations(students: ThermalStudents) -> str:
    options = students.options(students.norm)
    if "field" in options:
        return "gibbs"
    return "rsb" if "rsb" in options else students.method.equations


def _parameters(students: ThermalStudents, solution: Solution | None) -> str:
    """The constants in the equations."""
    model = students.chosen
    match _equations(students):
        case "gibbs":
            return f"h = {given(model.options.field)}, β = {given(model.options.beta)}"
        case "penalised" if solution:
            return f"λ = {figures(solution.penalty)}"
    return f"p = {given(power_of(students.norm, students.p))}, h = β = ∞"


def _values(solution: Solution | None) -> str:
    if solution is None:
        return "There is no solution to show at this α."
    values = {SYMBOLS[name]: figures(value, 4) for name, value in solution.order_parameters.items()}
    values["residual"] = figures(solution.residual, 1)
    return Markup().join(Markup("<div><dt>{}</dt><dd>{}</dd></div>").format(*pair) for pair in values.items())


def _reading(students: ThermalStudents, solution: Solution) -> str:
    parts = [
        f"error ε = **{figures(solution.generalization_error)}**",
        f"share kept n_eff = **{share(solution.n_eff)}**",
    ]
    tolerant = students.method.penalised or math.isfinite(solution.beta)
    if students.noise:
        parts.append(f"label error **{figures(solution.label_error)}**")
    if tolerant:
        parts.append(f"training error **{figures(solution.training_error)}**")
    setting = ", ".join([f"α = {given(solution.alpha)}", *sentences.options_in_force(students)])
    sentence = f"{students.name} at {setting}: {', '.join(parts)}."
    if solution.alpha > capacity(students.sparsity, students.noise):
        sentence += " This is beyond the capacity, so it must get some labels wrong."
    return sentence


def curves(alpha: float, students: ThermalStudents) -> dict[str, str]:
    model = students.chosen
    if solution := solved(model, alpha):
        sentence = _reading(students, solution) + _unused_controls(students)
    else:
        sentence = sentences.no_solution(model, alpha) + (_way_on(students) if alpha > model.greatest_alpha else "")
    return {
        "sentence": sentence,
        **sentences.shared_texts(students, solution),
        "parameters": _parameters(students, solution),
        "values": _values(solution),
        "equations": Flag(_equations(students)),
    }


def coupling(p: float) -> dict[str, str]:
    edge = single_coupling.threshold(p)
    first = figures(single_coupling.minimiser(edge * (1 + 1e-12), p))
    then = "**grows from zero**" if p == 1 else f"**jumps to {first}**"
    zero = f"a weight stays at exactly zero until the pull exceeds {figures(edge)}"
    return {"sentence": f"With p = {given(p)}, {zero}, and then {then}.", "standing": "", "switchable": Flag("")}


def _symmetric_only(students: Subject | Place, exact: bool = False) -> dict[str, str]:
    return {
        "standing": sentences.EXACT if exact else sentences.SYMMETRIC,
        "switchable": Flag(""),
        "wrong_labels": sentences.wrong_labels(students.sparsity, students.noise),
    }


def fold(alpha: float, subject: Subject) -> dict[str, str]:
    students, found = subject.students, subject.fold
    name, limit = students.name, students.chosen.greatest_alpha
    sentence = ""
    if students.norm != subject.norm:
        sentence = f"{METHODS[subject.norm].label} is a convex problem, and never folds, so this is L0. "
    if found is None:
        sentence += f"{name} has **no fold** here: its error changes smoothly"
        sentence += f" up to the capacity, α_c = {figures(limit)}." if alpha > limit else "."
        sentence += " Folds need a sparse truth with few sizes and little noise, and L0 folds most readily."
    else:
        (low, high), (before, after) = found.span, found.winning
        sentence += (
            f"{name} has at least three solutions for "
            f"{figures(low, 5)} < α < {figures(high, 5)}. The cheapest changes at "
            f"**α = {figures(found.transition, 5)}**, where the error jumps from {figures(before.error[-1])} "
            f"to {figures(after.error[0])}."
        )
        if (jumps := len(solver.transitions_of(students.chosen))) > 1:
            sentence += f" This is the largest of its {jumps} jumps."
    return {
        "sentence": sentence,
        **_symmetric_only(subject, exact=students.method.convex),
        "fold_stops": Flag(stops_across(found) if found else ""),
    }


def maps(place: Place) -> dict[str, str]:
    errors = sorted((solution.generalization_error, norm) for norm, solution in place.solutions.items())
    if not errors:
        return {"sentence": sentences.no_solution(place.model("L0"), place.alpha), **_symmetric_only(place)}
    (least, winner), (most, loser) = errors
    verdict = f"**{winner} wins:** its error is {figures(least)}, and {percent(most / least - 1)} higher for {loser}"
    if most < 1.01 * least:
        verdict = f"L0 and L1 **tie within 1%**, with an error of {figures(least)}"
    return {"sentence": f"At your settings, {verdict}. Click a map to move there.", **_symmetric_only(place)}
