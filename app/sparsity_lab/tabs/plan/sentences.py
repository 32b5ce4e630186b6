"""The Plan tab's answer in words, as a paragraph to quote, and as a program."""

import sparsity_core
from sparsity_core.analysis import plans
from sparsity_core.experiments import most_checked
from sparsity_lab.tabs.shared.snippets import HEADER, call, printed
from sparsity_lab.tabs.shared.tab import Flag
from sparsity_lab.wording import NO_VALUE, given

from . import phrases
from .design import Design, start_of
from .phrases import odds

_EXAMPLE = "**An example, not measured data.** Put in your own field's values."
_FIT = """
# The scikit-learn model that the plan assumes, for plan.samples rows of standardised data.
model = plan.estimator()


def pick(X, y):
    \"\"\"The columns of X to report. It standardises, and fits at the best penalty for as many rows as X has.\"\"\"
    return plan.pick(X, y)
"""


def folded(design: Design) -> dict[str, str]:
    """What each closed group of settings holds, so that none of them acts unseen."""
    labels = [f"{given(design.plan_cases)}% cases", f"{given(design.plan_flips)}% flipped"]
    if design.plan_borderline and not design.plan_auc:
        labels.append(f"{given(design.plan_borderline)}% borderline")
    groups = f"correlation {given(design.plan_correlation)} in groups of {design.plan_group:,}"
    effects = f"{phrases.effects_are(design.plan_effects)} effects"
    return {
        "labels": ", ".join(labels),
        "inputs": f"{groups if design.plan_correlation else 'independent'}, {effects}",
        "targets": f"{given(design.plan_precision)}% precision, {given(design.plan_recall)}% recall",
    }


def _need(study: plans.Study, plan: plans.Plan | None) -> str:
    if plan:
        return (
            f"**{plan.samples:,} samples**{phrases.recruits(plan)} find {phrases.goal(study)}, "
            f"in {odds(plan.chance)} of studies."
        )
    most = plans.fit_at(study, study.most_samples)
    return (
        f"Finding {phrases.goal(study)} is **out of reach**: even {study.most_samples:,} samples, "
        f"{plans.MOST_SAMPLES_PER_INPUT} for each input, do it in {odds(plans.chance_of(most))} of studies."
    )


def _advice(plan: plans.Plan | None, at_hand: plans.Plan) -> str:
    if not plan:
        return "Ask for less precision, recall or power."
    start, used = (
        ("You have enough:", at_hand) if at_hand.samples >= plan.samples else (f"With {plan.samples:,},", plan)
    )
    return f"{start} {phrases.advice(used)}."


def methods(plan: plans.Plan) -> str:
    """For a grant application. The page adds its own link."""
    fitted = f"an AUC of {plan.recorded_aucs[1]:.2f}" if plan.recorded_aucs else f"an R² of {plan.fitted_r2:.2f}"
    aim = f"for a power of {phrases.share(plan.power)}" if plan.power else "for the typical study"
    within = ", with none between groups" if plan.correlation else ""
    return (
        f"The sample size was calculated with Sparsity Lab {sparsity_core.__version__}, from the asymptotic theory of "
        f"penalised regression. We assumed that {plan.relevant:,} of {plan.inputs:,} normally distributed inputs, "
        f"scattered at random, affect the outcome, with {phrases.effects(plan)}; "
        f"{phrases.dependence(plan.correlation, plan.group)}{within}; and {phrases.signal(plan)}. "
        f"We will {phrases.advice(plan)}; that penalty is the one expected to predict best. "
        f"The study succeeds if {phrases.success(plan)}, which is a recall of at least {phrases.share(plan.recall)} "
        f"at a false discovery proportion of at most {phrases.share(1 - plan.precision)}. Planning {aim} gives "
        f"{plan.samples:,} samples{phrases.recruits(plan)}, with which the chance of success is {odds(plan.chance)}, "
        f"and the fitted model is expected to reach {fitted} on new samples. The calculation can be repeated at"
    )


def answer(design: Design, plan_samples: int) -> dict[str, str]:
    blank = dict.fromkeys(("needed", "chance", "score"), NO_VALUE)
    blank |= dict.fromkeys(("advice", "caution", "methods", "unchecked"), "")
    if objection := design.objection(plan_samples):
        return blank | {"sentence": objection, "planned": Flag("")}
    study = design.study()
    plan, fit = plans.plan_of(study), plans.fit_at(study, plan_samples)
    at_hand = plans.plan_with(fit)
    best, fitted = (plan or at_hand).recorded_aucs or (design.plan_r2, (plan or at_hand).fitted_r2)
    texts = blank | {
        "sentence": f"{_need(study, plan)} With your {plan_samples:,}, expect **{phrases.found(fit.kept)}**.",
        "advice": _advice(plan, at_hand),
        "caution": _EXAMPLE if start_of(design) else phrases.caution(at_hand, emphasis="**"),
        "needed": "out of reach",
        "score": f"{best:.2f}",
        "planned": Flag("yes" if plan else ""),
        "plan_auc": Flag(f"{at_hand.auc or 1:.3g}"),
    }
    if not plan:
        return texts
    if plan.samples > (most := most_checked(plan.inputs)):
        texts |= {"planned": Flag("large"), "unchecked": f"Too large to simulate: the limit is {most:,} samples."}
    return texts | {
        "needed": f"{plan.samples:,}",
        "chance": odds(plan.chance),
        "score": f"{best:.2f} · {fitted:.2f}",
        "methods": methods(plan),
    }


def snippet(design: Design) -> str:
    if objection := design.objection():
        raise ValueError(objection.removesuffix("."))
    planning = call("sc.plan", **design.keywords())
    if not plans.plan_of(design.study()):
        return f"{HEADER}try:\n    {planning}\nexcept sc.UnreachableError as error:\n    print(error)\n"
    names = ("samples", "chance", "C" if design.is_binary else "lasso_alpha", "keep")
    return f"{HEADER}plan = {planning}\n{printed(**{name: f'plan.{name}' for name in names})}{_FIT}"
