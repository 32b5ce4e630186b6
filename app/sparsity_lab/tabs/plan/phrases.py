"""A plan in words, for the tab and for the command."""

from sparsity_core.analysis import plans
from sparsity_core.experiments import Check
from sparsity_lab.wording import figures, given

FEW_RELEVANT = 20
_DECISIVE = 0.945
"""An AUC or R² from which the inputs all but decide the outcome as it is recorded. It shows as 0.95."""


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(items: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def effects_are(effects: str) -> str:
    return effects if effects == "equal" else effects.capitalize()


def odds(chance: float) -> str:
    """A chance, which the theory gives to a percent or two."""
    return "under 1%" if chance < 0.005 else "over 99%" if chance >= 0.995 else f"{chance:.0%}"


def found(picks: plans.Picks) -> str:
    total, true = round(picks.total), round(picks.true)
    if total <= 1:
        return f"1 pick, probably {'real' if picks.precision > 0.5 else 'false'}" if total else "no picks"
    return f"{total:,} picks, {'all' if true == total else f'{true:,}' if true else 'none'} of them real"


def share(fraction: float) -> str:
    """One that was asked for."""
    return f"{given(100 * fraction)}%"


def recruits(plan: plans.Plan) -> str:
    if plan.case_samples is None or plan.control_samples is None:
        return ""
    return f" ({counted(plan.case_samples, 'case')} and {counted(plan.control_samples, 'control')})"


def goal(study: plans.Study | plans.Plan) -> str:
    wanted = f"{share(study.recall)} of the {study.relevant:,} relevant inputs"
    return f"{wanted if study.relevant > 1 else 'the relevant input'} in a list that is {share(study.precision)} real"


def regression(plan: plans.Plan) -> str:
    if plan.l1_ratio < 1:
        return f"an elastic-net {'logistic' if plan.C else 'linear'} regression"
    return "an L1-penalised logistic regression" if plan.C else "a Lasso"


def largest(plan: plans.Plan) -> str:
    if plan.keep == 1:
        return "the largest weight"

    is_full = plan.expected_recall * plan.relevant > (plan.keep - 0.5) * plan.expected_precision
    return (
        f"the {plan.keep:,} largest weights" if is_full else f"every non-zero weight, up to the {plan.keep:,} largest"
    )


def success(plan: plans.Plan) -> str:
    if plan.hits == plan.keep:
        return {1: "it is real", 2: "both are real"}.get(plan.keep, f"all {plan.keep:,} are real")
    return f"at least {plan.hits:,} {'is' if plan.hits == 1 else 'are'} real"


def advice(plan: plans.Plan) -> str:
    """What to do with the samples, to follow “Then” or the like."""
    scaled, strength = (
        ("inputs", f"C = {figures(plan.C)}") if plan.C else ("data", f"alpha = {figures(plan.lasso_alpha or 0)}")
    )
    return f"standardise the {scaled}, fit {regression(plan)} with {strength}, and keep {largest(plan)}"


def signal(plan: plans.Plan) -> str:
    """How far the inputs decide the outcome."""
    if plan.auc is None or plan.cases is None or plan.recorded_aucs is None:
        return f"a continuous outcome, of whose variance the true model explains {share(plan.r2 or 0)}"
    flipped = f", or {plan.recorded_aucs[0]:.3g} with {share(plan.flips)} of the labels flipped at random"
    return f"a binary outcome with {share(plan.cases)} cases, and a true model whose AUC is {plan.auc:.3g}" + (
        flipped if plan.flips else ""
    )


def effects(plan: plans.Plan) -> str:
    if not isinstance(plan.teacher, str):
        return "effects of the sizes given"
    return "effects of equal size" if plan.teacher == "ternary" else f"effects of {plan.teacher.capitalize()} sizes"


def dependence(correlation: float, group: int) -> str:
    return f"a correlation of {given(correlation)} in groups of {group:,}" if correlation else "independent inputs"


def caution(plan: plans.Plan, emphasis: str = "") -> str:
    """Which of its assumptions are the kindest that there are."""
    score = plan.recorded_aucs[0] if plan.recorded_aucs else plan.r2 or 0
    decisive, independent = score >= _DECISIVE, not plan.correlation
    hopes = {
        "inputs that all but decide the outcome": decisive,
        "no correlation": independent,
        "as many cases as controls": plan.cases == 0.5,
        "equal effects": plan.teacher == "ternary",
    }
    held = listed([hope for hope, holds in hopes.items() if holds])
    if decisive and independent:
        kindness = f"{emphasis}This is a best case:{emphasis} {held}."
    else:
        kindness = held and f"The plan assumes {held}, which may be optimistic."
    few = "With so few relevant inputs, take it as a rough guide." if plan.relevant < FEW_RELEVANT else ""
    return f"{kindness} {few}".strip()


def verdict(check: Check) -> str:
    low, high = check.interval
    return (
        f"{check.successes:,} of {check.studies:,} simulated {'study' if check.studies == 1 else 'studies'} of "
        f"{check.plan.samples:,} samples succeeded: {check.met:.0%}, with a 95% interval of {low:.0%} to {high:.0%}. "
        f"The plan says {odds(check.plan.chance)}."
    )
