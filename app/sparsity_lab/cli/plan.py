"""`sparsity-lab plan`: how many samples a study needs."""

import argparse
import textwrap

from sparsity_core import Plan, plan

from .layouts import print_json
from .options import Commands, add_options, add_sizes_option, count, given, share

JSON_FORMAT = 1
_QUESTION = ("inputs", "relevant", "precision", "recall", "flips", "borderline", "teacher")
_ANSWER = ("samples", "alpha", "penalty", "C", "picks", "generalization_error")
_ASSUMPTIONS = (
    "This assumes independent inputs, balanced classes, and enough relevant inputs for a theory of large "
    "studies. It is for the typical study: yours may do better or worse."
)


def register(commands: Commands) -> None:
    parser = commands.add_parser("plan", help="find how many samples a study needs")
    parser.add_argument("--inputs", type=count, required=True, help="how many are measured, such as 20,000")
    parser.add_argument("--relevant", type=count, required=True, help="how many of them matter")
    parser.add_argument("--precision", type=share, help="the share of the picks that must be real (default 90%%)")
    parser.add_argument("--recall", type=share, help="the share of the relevant inputs to find (default 80%%)")
    add_options(parser, "flips")
    parser.add_argument("--borderline", type=share, help="the share of labels wrong as close calls (default 0)")
    add_sizes_option(parser)
    parser.add_argument("--json", action="store_true", help="print JSON instead of words")
    parser.set_defaults(run=run)


def _percent(fraction: float) -> str:
    return f"{100 * fraction:.10g}%"


def _in_words(found: Plan) -> str:
    effects = found.teacher.capitalize() if isinstance(found.teacher, str) else "of the sizes given"
    rows = {
        "Wrong labels": f"{_percent(found.flips)} flipped at random, {_percent(found.borderline)} borderline",
        "Effects": "all of one size" if found.teacher == "ternary" else effects,
        "Fit": f"L1-penalised logistic regression with no intercept, at a penalty of {found.penalty:.3g}",
        "In scikit-learn": f"C={found.C:.3g}, for standardised inputs",
        "Pick": f"the {max(1, round(found.picks)):,} largest of its weights, by size",
    }
    answer = (
        f"Samples needed: {found.samples:,}, to find {_percent(found.recall)} of the {found.relevant:,} relevant "
        f"among {found.inputs:,} inputs with at least {_percent(found.precision)} of the picks real."
    )
    table = "\n".join(f"{name:<17}{text}" for name, text in rows.items())
    return "\n\n".join([textwrap.fill(answer, 100), table, textwrap.fill(_ASSUMPTIONS, 100)])


def run(arguments: argparse.Namespace) -> int:
    found = plan(**given(arguments, _QUESTION))
    if arguments.json:
        print_json(JSON_FORMAT, {name: getattr(found, name) for name in (*_QUESTION, *_ANSWER)})
    else:
        print(_in_words(found))
    return 0
