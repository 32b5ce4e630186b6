"""Each topic as a program for "Copy as Python"."""

from sparsity_lab.settings.students import ThermalStudents, solved
from sparsity_lab.tabs.shared.snippets import HEADER, call, printed, solution

from .fold import Subject
from .maps import Place


def curves(alpha: float, students: ThermalStudents) -> str:
    details = printed(label_error="solution.label_error", training_error="solution.training_error")
    details += "for name, value in solution.order_parameters.items():\n    print(name, value)\n"
    jump = printed(transition=call("sc.transition", **students.keywords(students.norm)))
    return solution(alpha, students, then=details) + ("" if students.method.penalised else jump)


def coupling(p: float, local_field: float) -> str:
    return (
        f"import numpy as np\n\np, u = {p!r}, {local_field!r}\n"
        "J = np.arange(-3_000_000, 3_000_001) / 1e6\n"
        "energy = J**2 / 2 + np.where(J == 0, 0, abs(J) ** p) - u * J\n"
        "first_value = (2 * (1 - p)) ** (1 / (2 - p))  # Where the second minimum ties with J = 0.\n"
    ) + printed(
        lowest="J[energy.argmin()]",
        threshold="first_value + p * first_value ** (p - 1)",
        first_value="first_value",
    )


def fold(alpha: float, subject: Subject) -> str:
    keywords = subject.students.keywords(subject.students.norm)
    lines = HEADER + printed(transition=call("sc.transition", **keywords))
    if not solved(subject.students.chosen, alpha):
        return lines
    loop = f"for branch in {call('sc.branches', alpha=alpha, **keywords)}:\n    "
    return lines + loop + printed(branch="branch.generalization_error, branch.cost")


def maps(place: Place) -> str:
    lines = HEADER + printed(capacity=call("sc.capacity", sparsity=place.sparsity, noise=place.noise))
    solves = {norm: call("sc.solve", **vars(place), norm=norm) for norm in place.solutions}
    return lines + printed(**{norm: f"{solve}.generalization_error" for norm, solve in solves.items()})
