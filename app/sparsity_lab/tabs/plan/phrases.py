"""A plan in words, for the tab and for the command."""

from sparsity_core import Pilot
from sparsity_core.analysis import plans
from sparsity_core.experiments import Check
from sparsity_lab.wording import given, listed

_DECISIVE = 0.945
"""An AUC or R² from which the inputs all but decide the outcome as it is recorded. It shows as 0.95."""
_LITTLE = 0.1
"""A saving below this share of the samples."""


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def effects_are(effects: str) -> str:
    return effects if effects == "equal" else effects.capitalize()


def odds(chance: float) -> str:
    """A chance, which the theory gives to a percent or two."""
    return "under 1%" if chance < 0.005 else "over 99%" if chance >= 0.995 else f"{chance:.0%}"


def found(plan: plans.Plan) -> str:
    """The average list."""
    true = round(plan.expected_recall * plan.relevant)
    false = round(plan.picks - plan.expected_recall * plan.relevant)
    if not true + false:
        return "less than one pick"
    return f"{true:,} real {'pick' if true == 1 else 'picks'} and {f'{false:,}' if false else 'less than one'} false"


def share(fraction: float) -> str:
    """One that was asked for."""
    return f"{given(100 * fraction)}%"


def recruits(plan: plans.Plan) -> str:
    if plan.case_samples is None or plan.control_samples is None:
        return ""
    recorded = ", as recorded" if plan.flips else ""
    return f" ({counted(plan.case_samples, 'case')} and {counted(plan.control_samples, 'control')}{recorded})"


def goal(study: plans.Study) -> str:
    if study.hits < study.relevant:
        wanted = f"at least {study.hits:,} of the {study.relevant:,} relevant inputs"
    else:
        wanted = {1: "the relevant input", 2: "both relevant inputs"}.get(
            study.hits, f"all {study.hits:,} relevant inputs"
        )
    return f"{wanted} at a false discovery rate of {share(study.fdr)}"


def answer(plan: plans.Plan, emphasis: str = "") -> str:
    samples = f"{emphasis}{plan.samples:,} samples{emphasis}{recruits(plan)}"
    return f"{samples} find {goal(plan)}, in {odds(plan.chance)} of studies."


def alone(plan: plans.Plan) -> str:
    """What the usual analysis would need."""
    saving = 1 - plan.samples / plan.samples_one_at_a_time
    worth = "nothing" if saving <= 0 else "little" if saving < _LITTLE else odds(saving)
    sentence = f"Testing one input at a time would take {plan.samples_one_at_a_time:,}, so the penalty saves {worth}."
    neighbours = " Unless adjusted for correlation, such tests also list the neighbours of relevant inputs."
    return sentence + (neighbours if plan.own_shares.min() < 1 else "")


def signal(study: plans.Study) -> str:
    """How far the inputs decide the outcome."""
    if study.auc is None or study.cases is None:
        return f"a continuous outcome, of whose variance the true model explains {share(study.r2 or 0)}"
    flipped = f", or {study.after_flips(study.auc):.3g} with {share(study.flips)} of the labels flipped at random"
    return f"a binary outcome with {share(study.cases)} cases, and a true model whose AUC is {given(study.auc)}" + (
        flipped if study.flips else ""
    )


def effects(study: plans.Study) -> str:
    place = f"in sets of {study.together:,} that share a group and a sign" if study.together > 1 else "at random"
    sizes = f"{study.teacher.title()} sizes" if isinstance(study.teacher, str) else "the sizes given"
    return f"placed {place}, with effects of {'equal size' if study.teacher == 'ternary' else sizes}"


def dependence(study: plans.Study) -> str:
    if isinstance(study.pilot, Pilot):
        return (
            f"correlated as in a pilot of {study.pilot.rows:,} samples and {study.pilot.columns:,} inputs, where on "
            f"average {study.own_shares.mean():.0%} of an input's variance is its own"
        )
    return (
        f"correlated by {given(study.correlation)} in groups of {study.group:,}" if study.correlation else "independent"
    )


def caution(study: plans.Study, emphasis: str = "") -> str:
    """Which of its assumptions are the kindest that there are."""
    decisive = (study.after_flips(study.auc) if study.auc else study.r2 or 0) >= _DECISIVE
    independent = not (study.correlation or study.pilot)
    hopes = {
        "inputs that all but decide the outcome": decisive,
        "no correlation": independent,
        "as many cases as controls": study.cases == 0.5,
        "equal effects": study.teacher == "ternary" and study.relevant > 1,
    }
    held = listed(hope for hope, holds in hopes.items() if holds)
    if decisive and independent:
        return f"{emphasis}This is a best case:{emphasis} {held}."
    return held and f"The plan assumes {held}, which may be optimistic."


def verdict(check: Check) -> str:
    low, high = check.interval
    return (
        f"{check.successes:,} of {check.studies:,} simulated {'study' if check.studies == 1 else 'studies'} of "
        f"{check.plan.samples:,} samples succeeded: {check.met:.0%}, with a 95% interval of {low:.0%} to {high:.0%}. "
        f"The plan says {odds(check.plan.chance)}. "
        f"Their false discovery rate was {check.fdr:.1%}, where {share(check.plan.fdr)} is allowed."
    )
