"""The Plan tab's answer in words, as a paragraph to quote, and as a program."""

import sparsity_core
from sparsity_core.analysis import plans
from sparsity_core.experiments import most_checked
from sparsity_lab.settings.numbers import write_number
from sparsity_lab.tabs.shared.snippets import HEADER, call, printed
from sparsity_lab.tabs.shared.tab import Flag
from sparsity_lab.wording import NO_VALUE, given

from . import phrases
from .design import Design, at_hand, start_of
from .phrases import odds

_EXAMPLE = "**An example, not measured data.**"
_ANALYSIS = '''

def findings(X, y):
    """The analysis that was planned for: a table with each input's z, p and q, and whether it is picked."""
    return sc.discover(X, y, fdr={fdr})
'''


def folded(design: Design) -> dict[str, str]:
    """What each closed group of settings holds, so that none of them acts unseen."""
    pilot, together = design.plan_pilot, design.keywords().get("together")
    groups = f"correlation {given(design.plan_correlation)} in groups of {design.plan_group:,}"
    inputs = [
        f"pilot of {pilot.rows:,} × {pilot.columns:,}"
        if pilot
        else groups
        if design.plan_correlation
        else "independent",
        *([f"{together:,} relevant in one group"] if together else []),
        f"{phrases.effects_are(design.plan_effects)} effects",
    ]
    return {
        "labels": f"{given(design.plan_cases)}% cases, {given(design.plan_flips)}% flipped",
        "inputs": ", ".join(inputs),
        "targets": f"{given(design.plan_precision)}% precision, {given(design.plan_recall)}% recall",
    }


def _yours(study: plans.Study, samples: int) -> str:
    if not (yours := at_hand(study, samples)):
        return (
            f"Your {samples:,} lie outside the {study.fewest_samples:,} to {study.most_samples:,} that a plan covers."
        )
    enough = " You have enough." if study.power and yours.chance >= study.power else ""
    return f"With your {samples:,}, expect **{phrases.found(yours)}**.{enough}"


def command(design: Design) -> str:
    """The one that repeats the plan."""
    options = {name: "typical" if value is None else value for name, value in design.keywords().items()}
    spelled = (
        f"--{name} {value if isinstance(value, str) else write_number(value)}" for name, value in options.items()
    )
    return " ".join(["sparsity-lab plan", *spelled])


def methods(design: Design, plan: plans.Plan) -> str:
    """For a grant application."""
    aim = f"for a power of {phrases.share(plan.power)}" if plan.power else "for the typical study"
    return (
        f"Each input will be tested with a debiased {'L1-penalised logistic regression' if plan.auc else 'Lasso'}, and "
        "the false discovery rate controlled by the Benjamini–Hochberg procedure. The sample size was calculated with "
        f"Sparsity Lab {sparsity_core.__version__}, from the asymptotic theory of penalised regression. We assumed "
        f"{plan.inputs:,} normally distributed inputs, {phrases.dependence(plan)}; "
        f"{phrases.counted(plan.relevant, 'relevant input')}, {phrases.effects(plan)}; and {phrases.signal(plan)}. "
        f"The study succeeds if it finds {phrases.goal(plan)}. Planning {aim} gives {plan.samples:,} "
        f"samples{phrases.recruits(plan)}, with which the chance of success is {odds(plan.chance)}. "
        f"This command repeats the calculation: {command(design)}"
    )


def answer(design: Design, plan_samples: int) -> dict[str, str]:
    texts = dict.fromkeys(("needed", "chance", "alone"), NO_VALUE) | dict.fromkeys(
        ("advice", "caution", "methods", "unchecked"), ""
    )
    texts["planned"] = Flag("")
    if objection := design.objection():
        return texts | {"sentence": objection}
    study = design.study()
    if not (plan := plans.plan_of(study)):
        best = phrases.answer(plans.plan_at(study, study.most_samples))
        sentence = f"The targets are **out of reach**. Even {best} {_yours(study, plan_samples)}"
        advice = f"A plan stops at {plans.MOST_SAMPLES_PER_INPUT} samples for each input. Ask for less."
        return texts | {"sentence": sentence, "needed": "out of reach", "advice": advice}
    most = most_checked(plan.inputs)
    return texts | {
        "sentence": f"{phrases.answer(plan, emphasis='**')} {_yours(study, plan_samples)}",
        "needed": f"{plan.samples:,}",
        "chance": odds(plan.chance),
        "alone": f"{plan.samples_one_at_a_time:,}",
        "advice": phrases.alone(plan),
        "caution": _EXAMPLE if start_of(design) else phrases.caution(study, emphasis="**"),
        "methods": methods(design, plan),
        "planned": Flag("large" if plan.samples > most else "yes"),
        "unchecked": f"Too large to simulate: the limit is {most:,} samples.",
    }


def snippet(design: Design, plan_samples: int) -> str:
    if objection := design.objection():
        raise ValueError(objection.removesuffix("."))
    study, asked = design.study(), design.keywords()
    power = asked.pop("power")
    lines, planning = f"{HEADER}study = {call('dict', **asked)}\n", call("sc.plan", "**study", power=power)
    if plans.plan_of(study):
        names = ("samples", "chance", "samples_one_at_a_time", "fitted_auc" if design.is_binary else "fitted_r2")
        lines += f"plan = {planning}\n{printed(**{name: f'plan.{name}' for name in names})}"
    else:
        lines += f"try:\n    {planning}\nexcept sc.UnreachableError as error:\n    print(error)\n"
    if at_hand(study, plan_samples):
        lines += f"\nat_hand = {call('sc.plan', '**study', samples=plan_samples)}\n"
        lines += printed(**{f"{name} at hand": f"at_hand.{name}" for name in ("chance", "picks", "expected_recall")})
    return lines + _ANALYSIS.format(fdr=study.fdr)
