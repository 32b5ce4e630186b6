"""The pieces of a program for "Copy as Python". Programs use the public API only."""

import math

from sparsity_lab.settings.students import Students, solved

HEADER = "import sparsity_core as sc\n\n"


def _spelled(value: object) -> str:
    if value == math.inf:
        return 'float("inf")'
    return repr(list(value) if isinstance(value, tuple) else value).replace("'", '"')


def call(function: str, *positional: str, **arguments: object) -> str:
    named = (f"{name}={_spelled(value)}" for name, value in arguments.items())
    return f"{function}({', '.join([*positional, *named])})"


def printed(**expressions: str) -> str:
    return "".join(f'print("{name}", {expression})\n' for name, expression in expressions.items())


def solution(alpha: float, students: Students, then: str) -> str:
    """A program that prints the capacity and, if there is a `solution`, its errors and whatever comes `then`."""
    lines = HEADER + printed(capacity=call("sc.capacity", sparsity=students.sparsity, noise=students.noise))
    solve = call("sc.solve", alpha=alpha, **students.keywords(students.norm))
    if not solved(students.chosen, alpha):
        return f"{lines}# There is no solution at this alpha, and this would say why:\n# {solve}\n"
    lines += f"solution = {solve}\n"
    lines += printed(generalization_error="solution.generalization_error", n_eff="solution.n_eff")
    return lines + (printed(penalty="solution.penalty") if students.method.penalised else "") + then
