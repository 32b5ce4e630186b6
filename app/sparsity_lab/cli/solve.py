"""`sparsity-lab solve`: one solution, as a table or as JSON."""

import argparse
import math

from sparsity_core import solve
from sparsity_core.theory import Model
from sparsity_lab.settings.numbers import write_teacher

from .layouts import FORMAT, print_json
from .options import MODEL_OPTIONS, Commands, add_options, given, number

_STABILITY = {
    True: "yes",
    False: "no (the numbers are a replica-symmetric approximation)",
    None: "not known (one step of replica symmetry breaking may still be an approximation)",
}


def register(commands: Commands) -> None:
    parser = commands.add_parser("solve", help="solve the equations at one α")
    parser.add_argument("--alpha", type=number, default=0.8, help="examples per input (default 0.8)")
    add_options(parser, *MODEL_OPTIONS)
    parser.add_argument("--threshold", type=number, default=0.0, help="J_th, for precision and recall (default 0)")
    parser.add_argument("--json", action="store_true", help="print JSON instead of a table")
    parser.set_defaults(run=run)


def _for_table(value: object) -> str:
    if isinstance(value, float):
        return "undefined" if math.isnan(value) else f"{value:.9g}"
    return str(value)


def run(arguments: argparse.Namespace) -> int:
    solution = solve(arguments.alpha, **given(arguments))
    precision, recall = solution.precision_recall(arguments.threshold)
    (row,) = solution.to_frame().to_dict("records")
    row |= {"threshold": arguments.threshold, "precision": precision, "recall": recall}
    row["capacity"] = Model.checked(**given(arguments)).greatest_alpha
    if arguments.json:
        print_json(FORMAT, {**row, "order_parameters": solution.order_parameters})
    else:
        row |= {"teacher": write_teacher(solution.teacher), "stable": _STABILITY[solution.stable]}
        for name, value in {**row, **solution.order_parameters}.items():
            print(f"{name:<22}{_for_table(value)}")
    return 0
