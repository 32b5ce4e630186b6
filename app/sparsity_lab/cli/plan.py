"""`sparsity-lab plan`: how many samples a study needs."""

import argparse
import inspect
import textwrap
from dataclasses import fields

from sparsity_core import Plan, plan
from sparsity_core.analysis import plans
from sparsity_core.experiments import Check, ProcessPool, check, study_calls
from sparsity_lab.settings.numbers import read_teacher
from sparsity_lab.tabs.plan import phrases

from .layouts import print_json
from .options import JOBS, Commands, add_options, argument_type, count, given, share

JSON_FORMAT = 1
_QUESTION = tuple(inspect.signature(plan).parameters)
_STUDIES, _WIDTH, _INDENT = 100, 100, 17
_REMAINING = (
    "Relevant inputs are taken to lie at random, and any correlation to be equal within groups and zero between them. "
    "An input that is only correlated with a relevant one counts as a false pick."
)


def _read_effects(name: str, text: str) -> str | tuple[float, ...]:
    return "ternary" if text.strip().lower() == "equal" else read_teacher(name, text)


def register(commands: Commands) -> None:
    parser = commands.add_parser("plan", help="find how many samples a study needs")
    add = parser.add_argument
    add("--inputs", type=count, required=True, help="how many are measured, such as 20,000 or 20k")
    add("--relevant", type=count, required=True, help="how many of them matter")
    add("--precision", type=share, help="the share of the picks that must be real (default 90%%)")
    add("--recall", type=share, help="the share of the relevant inputs to find (default 80%%)")
    add("--power", type=share, help="the chance wanted of meeting both, such as 80%% (default: the typical study)")
    add("--samples", type=count, help="turn the question round: what do this many samples give?")
    add("--outcome", type=str.lower, choices=plans.OUTCOMES, help="what the inputs should explain (default binary)")
    add("--auc", type=share, help="the true model's AUC, for a binary outcome (default 1)")
    add("--r2", type=share, help="the true model's R², for a continuous outcome (default 1)")
    add("--borderline", type=share, help="the share of labels wrong as close calls, in place of --auc (default 0)")
    add_options(parser, "cases", "flips", "correlation", "group", "l1_ratio")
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
        help=f"simulate and fit this many such studies, and count those that succeed (default {_STUDIES})",
    )
    add("--seed", type=count, default=0, help="of the check (default 0)")
    add("--jobs", type=count, default=1, help="worker processes for the check (default 1)")
    add("--json", action="store_true", help="print JSON instead of words")
    parser.set_defaults(run=run)


def _answer(found: Plan, turned_round: bool) -> str:
    samples, chance = f"{found.samples:,}{phrases.recruits(found)}", phrases.odds(found.chance)
    if turned_round:
        return (
            f"Samples: {samples}. Expect a precision of {found.expected_precision:.0%} at a recall of "
            f"{found.expected_recall:.0%}. The chance of finding {phrases.goal(found)} is {chance}."
        )
    typical = "" if found.power else " That is the typical study: for a better chance, give --power."
    return f"Samples needed: {samples}, to find {phrases.goal(found)}, in {chance} of studies.{typical}"


def _fitting(found: Plan) -> str:
    """The arguments that make `Plan.estimator` in scikit-learn."""
    model = found.estimator()
    ratio = model.l1_ratio if found.l1_ratio < 1 else 1
    if not found.C:
        return f"ElasticNet(alpha={model.alpha:.3g}, l1_ratio={ratio:.3g}), for a standardised outcome too"
    intercept = "an unpenalised intercept" if model.fit_intercept else "no intercept"
    return f"LogisticRegression(C={found.C:.3g}, l1_ratio={ratio:.3g}), with {intercept}"


def _in_words(found: Plan, turned_round: bool) -> str:
    rows = {
        "Inputs": f"{found.inputs:,}, with {phrases.dependence(found.correlation, found.group)}"
        if found.correlation
        else f"{found.inputs:,} independent inputs",
        "Relevant": f"{found.relevant:,}, with {phrases.effects(found)}",
        "Outcome": phrases.signal(found),
        "Fit": f"{phrases.regression(found)}, on standardised inputs",
        "In scikit-learn": _fitting(found),
        "Pick": f"{phrases.largest(found)}; the study succeeds if {phrases.success(found)}",
        "On new samples": f"an AUC of {found.recorded_aucs[1]:.2f}"
        if found.recorded_aucs
        else f"an R² of {found.fitted_r2:.2f}",
    }
    table = "\n".join(
        textwrap.fill(f"{name:<{_INDENT}}{text}", _WIDTH, subsequent_indent=" " * _INDENT)
        for name, text in rows.items()
    )
    return "\n\n".join(
        [
            textwrap.fill(_answer(found, turned_round), _WIDTH),
            table,
            textwrap.fill(f"{phrases.caution(found)} {_REMAINING}".strip(), _WIDTH),
        ]
    )


def _checked(found: Plan, arguments: argparse.Namespace) -> Check:
    from tqdm import tqdm

    with (
        ProcessPool(arguments.jobs) as pool,
        tqdm(total=arguments.check, unit="study", disable=None, leave=False) as bar,
    ):
        return check(found, arguments.check, arguments.seed, executor=pool, progress=bar.update)


def _print_json(found: Plan, checked: Check | None) -> None:
    values = {field.name: getattr(found, field.name) for field in fields(found) if not field.name.startswith("_")}
    if checked:
        values["check"] = {name: getattr(checked, name) for name in ("studies", "successes", "met", "interval")}
    print_json(JSON_FORMAT, values)


def run(arguments: argparse.Namespace) -> int:
    found, is_checked = plan(**given(arguments, _QUESTION)), arguments.check is not None
    if is_checked:  # Refusals come before anything is printed.
        JOBS.integer(arguments.jobs)
        study_calls(found, arguments.check, arguments.seed)
    if arguments.json:
        _print_json(found, _checked(found, arguments) if is_checked else None)
        return 0
    print(_in_words(found, arguments.samples is not None), flush=True)
    if is_checked:
        print(f"\n{textwrap.fill(phrases.verdict(_checked(found, arguments)), _WIDTH)}")
    return 0
