"""`sparsity-lab plan`: how many samples a study needs."""

import argparse
import inspect
import re
import textwrap

from sparsity_core import Plan, plan
from sparsity_core.analysis import discovery, plans
from sparsity_core.experiments import Check, check, study_calls
from sparsity_lab.pool import ProcessPool
from sparsity_lab.settings.numbers import read_teacher
from sparsity_lab.tabs.plan import phrases

from .layouts import print_json
from .options import JOBS, Commands, add_options, argument_type, count, given, share

JSON_FORMAT = 2
_QUESTION = tuple(inspect.signature(plan).parameters)
_STUDIES, _WIDTH, _INDENT = 100, 100, 10
_TYPICAL = "typical"
_DERIVED = (
    *("fdr", "hits", "case_samples", "control_samples", "noise"),
    *("penalty", "C", "lasso_alpha", "generalization_error", "fitted_auc", "fitted_r2"),
)
_NEEDS = {
    ("auc", "r2", "borderline"): "how far the inputs decide the outcome: give --auc 0.8, say, for the AUC that the "
    "relevant inputs would reach with their true weights, or --outcome continuous --r2 0.3",
    ("pilot", "correlation"): "how the inputs are correlated: give --pilot FILE, or a guess such as "
    "--correlation 0.5 --group 20, or --correlation 0 if they are independent",
}
"""A plan assumes no best case, so it takes one option of each of these sets."""


def _read_effects(name: str, text: str) -> str | tuple[float, ...]:
    return "ternary" if text.strip().lower() == "equal" else read_teacher(name, text)


def register(commands: Commands) -> None:
    parser = commands.add_parser("plan", help="find how many samples a study needs")
    add = parser.add_argument
    add("--inputs", type=count, required=True, help="how many are measured, such as 20,000 or 20k")
    add("--relevant", type=count, required=True, help="how many of them matter")
    add("--outcome", type=str.lower, choices=plans.OUTCOMES, help="what the inputs should explain (default binary)")
    add("--auc", type=share, help="the true model's AUC, which a binary outcome needs")
    add("--r2", type=share, help="the true model's R², which a continuous outcome needs")
    add("--borderline", type=share, help="the share of labels wrong as close calls, in place of --auc")
    add("--pilot", metavar="FILE", help="a CSV or TSV of the same inputs, with a row for each sample")
    add("--correlation", type=share, help="in place of --pilot: between the inputs of one group, from 0 to 0.95")
    add_options(parser, "group", "cases", "flips", "l1_ratio")
    add("--together", type=count, help="how many relevant inputs share a group and a sign (default 1)")
    add("--precision", type=share, help="100%% minus the false discovery rate (default 90%%)")
    add("--recall", type=share, help="the share of the relevant inputs to find (default 80%%)")
    add(
        "--power",
        type=lambda text: _TYPICAL if text.lower() == _TYPICAL else share(text),
        help=f"the chance wanted of finding that many, or {_TYPICAL} for the average study (default 80%%)",
    )
    add("--samples", type=count, help="turn the question round: what do this many samples give?")
    add(
        "--teacher",
        "--effects",
        type=argument_type(_read_effects, "teacher"),
        help="the sizes of the effects: equal, gaussian, laplace, or a list such as 1,1,1,4 (default equal)",
    )
    add(
        "--check",
        type=count,
        nargs="?",
        const=_STUDIES,
        metavar="STUDIES",
        help=f"simulate and test this many such studies, and count those that succeed (default {_STUDIES})",
    )
    add("--seed", type=count, default=0, help="of the check (default 0)")
    add("--jobs", type=count, default=1, help="worker processes for the check (default 1)")
    add("--json", action="store_true", help="print JSON instead of words")
    parser.set_defaults(run=run)


def _print_words(found: Plan) -> None:
    print(textwrap.fill(phrases.answer(found), _WIDTH), end="\n\n")
    rows = {
        "Inputs": f"{found.inputs:,}, {phrases.dependence(found)}",
        "Relevant": f"{found.relevant:,}, {phrases.effects(found)}",
        "Outcome": phrases.signal(found),
        "Expect": phrases.found(found),
    }
    for name, text in rows.items():
        print(textwrap.fill(f"{name:<{_INDENT}}{text}", _WIDTH, subsequent_indent=" " * _INDENT))
    print(f"\n{textwrap.fill(f'{phrases.alone(found)} {phrases.caution(found)}', _WIDTH)}\n")
    print("To find the inputs, from a table with a row for each sample and a column called outcome:")
    print(f"    sparsity-lab discover data.csv --outcome outcome --fdr {found.fdr:g} -o found.csv", flush=True)
    model = found.estimator()  # With large groups this takes seconds, so the plan is printed first.
    rounded = {name: float(f"{value:.3g}") for name, value in model.get_params().items() if isinstance(value, float)}
    score = f"an AUC of {found.recorded_aucs[1]:.2f}" if found.recorded_aucs else f"an R² of {found.fitted_r2:.2f}"
    print(f"To predict new samples, with {score}, fit this to standardised {'inputs' if found.auc else 'data'}:")
    print("   ", *repr(model.set_params(**rounded)).split(), flush=True)


def _checked(found: Plan, arguments: argparse.Namespace) -> Check:
    from tqdm import tqdm

    with (
        ProcessPool(arguments.jobs) as pool,
        tqdm(total=arguments.check, unit="study", disable=None, leave=False) as bar,
    ):
        return check(found, arguments.check, arguments.seed, executor=pool, progress=bar.update)


def _print_json(found: Plan, checked: Check | None) -> None:
    values = {name: getattr(found, name) for name in (*vars(found), *_DERIVED)}
    values["pilot"] = found.pilot and str(found.pilot)
    if checked:
        values["check"] = {name: getattr(checked, name) for name in ("studies", "successes", "met", "interval", "fdr")}
    print_json(JSON_FORMAT, values)


def _planned(arguments: argparse.Namespace) -> Plan:
    asked = given(arguments, _QUESTION)
    if missing := [need for names, need in _NEEDS.items() if asked.keys().isdisjoint(names)]:
        raise ValueError(f"a plan needs to know {'. It also needs to know '.join(missing)}")
    if asked.get("power") == _TYPICAL:
        asked["power"] = None
    if "pilot" in asked and not re.match(r"\d+x\d+:", asked["pilot"]):  # The Plan tab gives a summary for a file.
        asked["pilot"] = discovery.read_table(asked["pilot"])
    return plan(**asked)


def run(arguments: argparse.Namespace) -> int:
    found, is_checked = _planned(arguments), arguments.check is not None
    if is_checked:  # Refusals come before anything is printed.
        JOBS.integer(arguments.jobs)
        study_calls(found, arguments.check, arguments.seed)
    if arguments.json:
        _print_json(found, _checked(found, arguments) if is_checked else None)
        return 0
    _print_words(found)
    if is_checked:
        print(f"\n{textwrap.fill(phrases.verdict(_checked(found, arguments)), _WIDTH)}")
    return 0
