"""What the Experiment tab says of a run."""

from markupsafe import Markup

from sparsity_core.experiments import INFEASIBLE, SOLVED, UNCONVERGED
from sparsity_lab.settings.kinds import settings_of
from sparsity_lab.settings.methods import SIMULATED
from sparsity_lab.tabs.shared.batch import CANCELLED, FAILED, RUNNING
from sparsity_lab.wording import given, listed, rich

from .run import Run, Series
from .settings import ExperimentSettings
from .setup import Setup, review

IF_LOST = (
    "Your run of experiments was dropped, because this page was reloaded or lost its connection. "
    "Press Run on the Experiment tab to repeat it: the same settings give the same points."
)
_GLUE = "\N{NO-BREAK SPACE}"
_UNSOLVED = {INFEASIBLE: "infeasible (no zero-error model)", UNCONVERGED: "unconverged"}
_SETTINGS = settings_of(ExperimentSettings)


def why_hidden(setup: Setup, methods: tuple[str, ...], run: Run) -> str:
    """What sets the run apart, if these settings show none of its points."""
    if run.setup != setup:
        changes = zip(Setup._fields, run.setup, setup, strict=True)
        differences = ((_SETTINGS[name], was) for name, was, now in changes if was not in (now, None))
        return listed(f"{getattr(each, 'symbol', '') or each.label} = {each.write(was)}" for each, was in differences)
    return "" if set(run.methods) & set(methods) else f"only {listed(SIMULATED[key].label for key in run.methods)}"


def _progress(run: Run, shown: list[Series]) -> str:
    share = f"{run.done:,} of {run.total:,} models"
    has_points = any(series.count(SOLVED).any() for series in shown)
    if run.status == RUNNING:
        return f"**Running:** {share} trained." if run.done else "**Running:** waiting for the first model."
    if run.status == CANCELLED:
        points = "Each point is the mean of those that it got." if has_points else "There is no point to show."
        return f"**Cancelled** after {share}. {points}"
    if run.status == FAILED:
        return f"**The run stopped** after {share}: {run.batch.failure}. Press Run to try again."
    if not has_points:
        return f"**No instance was solved** at N = {run.setup.size}, so there is no point to show."
    if run.setup.instances == 1:
        return f"Each point is **one instance** at **N = {run.setup.size}**, so it has no error bar."
    gaps = " (less any unsolved)" if any(series.unsolved.any() for series in shown) else ""
    return (
        f"Each point is the mean of **{run.setup.instances} instances**{gaps} at **N = {run.setup.size}**, "
        "with its standard error. The curves are for N → ∞."
    )


def sentence(setup: Setup, methods: tuple[str, ...], run: Run | None, refusal: str) -> str:
    if refusal:
        advice = f"**This cannot be run:** {refusal}."
    else:
        count = len(methods) * len(setup.alphas(methods)) * setup.instances
        advice = f"**Press Run** to train {count:,} models with N = {setup.size} inputs."
    if run is None:
        return advice if refusal else f"The curves are the theory for N → ∞. Do real models land on them? {advice}"
    if difference := why_hidden(setup, methods, run):
        which = "run in progress has" if run.status == RUNNING else "last run had"
        return f"The {which} {difference}, so **its points are hidden**. {advice}"
    return _progress(run, [run.series[key] for key in methods if key in run.series])


def _unsolved(series: Series) -> str:
    parts = []
    for status, words in _UNSOLVED.items():
        counts = series.count(status)
        places = [f"{n} at α = {given(alpha)}" for alpha, n in zip(series.alphas, counts, strict=True) if n]
        if places:
            parts.append(f" **{counts.sum()} {words}**: {', '.join(place.replace(' ', _GLUE) for place in places)}.")
    return "".join(parts)


def verdicts(setup: Setup, methods: tuple[str, ...], run: Run | None) -> Markup:
    """A line for each method: its algorithm, whether it should match its curve, and what it left unsolved.

    `run` is None unless it has this setup.
    """
    lines = []
    for key in methods:
        student = SIMULATED[key]
        if setup.obstacle(key):
            verdict = "**has no curve** at these settings."
        elif setup.lacks_theory(key):
            verdict = "**need not match**: its theory is for independent inputs only."
        elif student.correctable:
            verdict = f"**need not match** either approximate curve: {student.match}."
        elif review(setup).ties and not student.continuous:
            verdict = "**need not match** its curve, because of the ties."
        else:
            verdict = f"**should match** its curve as N grows: {student.match}."
        if run and key not in run.methods:
            verdict += " **Not in this run:** press Run."
        elif run and key in run.series:
            verdict += _unsolved(run.series[key])
        line = Markup('<li style="--tone: var(--{})"><b>{}</b> · {} {}</li>')
        lines.append(line.format(key, student.label, student.algorithm, rich(verdict)))
    return Markup().join(lines)
