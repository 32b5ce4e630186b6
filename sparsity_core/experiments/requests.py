"""The checks that turn a request into a list of tasks, before any work is done."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

from sparsity_core.model.arguments import ALPHAS, CONTINUOUS_NOISE, Range, choice, shown
from sparsity_core.model.options import Options
from sparsity_core.model.teacher import Teacher
from sparsity_core.theory.methods import METHODS
from sparsity_core.theory.problem import Model

from .algorithms import Algorithm
from .groups import Groups
from .instances import BINARY, CONTINUOUS, Instance, nearest_count
from .methods import TRAINERS
from .patterns import Matrix, checked_patterns
from .tasks import Task, is_penalised, name_of

SEED = Range("seed", 0, 2**32 - 1)
DEFAULT_SIZE = 200


@dataclass(frozen=True)
class Limits:
    """The most that one request may ask for. The defaults are the library's."""

    size: int = 1_000_000
    examples: int = 50_000
    matrix_entries: int = 25_000_000
    instances: int = 10_000
    tasks: int = 100_000


LIBRARY_LIMITS = Limits()


@dataclass(frozen=True)
class Schedule:
    """A checked request. Its tasks run through the instances of the first α, then those of the next."""

    method: str | Algorithm
    alphas: tuple[float, ...]
    instances: int
    template: Instance
    l1_ratio: float
    tasks: tuple[Task, ...]

    @property
    def is_penalised(self) -> bool:
        return is_penalised(self.method)


def _checked_size(size: object, sparsity: float, patterns: str | Matrix, limits: Limits) -> int:
    natural = patterns.values.shape[1] if isinstance(patterns, Matrix) else DEFAULT_SIZE
    count = Range("size", 2, limits.size).integer(natural if size is None else size)
    if isinstance(patterns, Matrix) and count != natural:
        raise ValueError(f"size={count} differs from the {natural:,} columns of patterns: leave size out")
    if nearest_count(count * sparsity) == 0:
        advice = (
            f"sparsity must be at least {0.5 / count:.10g}"
            if isinstance(patterns, Matrix)
            else f"size must be at least {math.ceil(0.5 / sparsity)}"
        )
        raise ValueError(f"sparsity={sparsity:.10g} at size={count} leaves the teacher no non-zero coupling: {advice}")
    return count


def checked_template(
    *,
    size: object,
    seed: object,
    sparsity: object,
    noise: object,
    teacher: object,
    patterns: object,
    outcome: object,
    limits: Limits = LIBRARY_LIMITS,
    **given: object,
) -> Instance:
    """What the instances of a run share. `given` may hold flips, cases, correlation and group."""
    rule, inputs = Teacher.checked(sparsity, noise, teacher), checked_patterns(patterns)
    options, kind = Options.checked(**given), choice("outcome", outcome, {BINARY: BINARY, CONTINUOUS: CONTINUOUS})
    if kind == CONTINUOUS:
        CONTINUOUS_NOISE.number(rule.noise)
        for name in ("flips", "cases"):
            if (value := getattr(options, name)) != getattr(Options(), name):
                raise ValueError(f"{name}={shown(value)} is for a binary outcome, and this one is continuous")
    groups = Groups(options.correlation, options.group)
    if groups.are_correlated and inputs != "gaussian":
        raise ValueError("correlation is for patterns='gaussian': ±1 patterns have none, and a matrix has its own")
    size = _checked_size(size, rule.sparsity, inputs, limits)
    return Instance(SEED.integer(seed), 0, size, 0, rule, inputs, options.flips, kind, options.cases, groups)


def checked_examples(alpha: float, template: Instance, limits: Limits = LIBRARY_LIMITS) -> int:
    size, patterns = template.size, template.patterns
    examples = nearest_count(alpha * size)
    asked = f"alpha={alpha:.10g} at size={size}"
    if examples == 0:
        raise ValueError(f"{asked} gives no examples: alphas × size must be at least 0.5")
    if isinstance(patterns, Matrix) and examples > (rows := len(patterns.values)):
        raise ValueError(
            f"{asked} needs {examples:,} rows, and patterns has only {rows:,}: alpha may be at most {rows / size:.10g}"
        )
    if examples > limits.examples:
        raise ValueError(f"{asked} gives {examples:,} examples: alphas × size may be at most {limits.examples:,}")
    if examples * size > limits.matrix_entries:
        raise ValueError(
            f"{asked} gives a pattern matrix of {examples * size:,} entries: "
            f"alphas × size² may be at most {limits.matrix_entries:,}"
        )
    return examples


def _checked_method(method: object) -> str | Algorithm:
    try:
        return choice("method", method, {name: name for name in TRAINERS})
    except TypeError:
        if algorithm := Algorithm.checked(method):
            return algorithm
    raise TypeError(
        f"method must be one of {', '.join(map(repr, TRAINERS))}, an estimator with fit(X, y) and coef_, "
        f"or a function (X, y) -> weights, got {shown(method)}"
    )


def _natural_outcome(method: str | Algorithm) -> str:
    return CONTINUOUS if is_penalised(method) and METHODS[name_of(method)].is_regression else BINARY


def _takes_cases(method: str) -> bool:
    return method in METHODS and METHODS[method].takes("cases")


def _those(that: Callable[[str], bool]) -> str:
    return "method=" + " or ".join(map(repr, filter(that, TRAINERS)))


def _refuse_misfits(task: Task) -> None:
    """What the method would ignore, or could not learn from."""
    method, template = task.method, task.instance
    if not is_penalised(method):
        idle = f"of {_those(is_penalised)}, and would change nothing in {name_of(method)}"
        if task.penalty != "best":
            raise ValueError(f"penalty is the λ {idle}")
        if task.l1_ratio != 1:
            raise ValueError(f"l1_ratio mixes the penalty {idle}")
    if isinstance(method, Algorithm):
        return
    if template.outcome != _natural_outcome(method):
        takers = _those(lambda name: _natural_outcome(name) == template.outcome)
        raise ValueError(f"outcome={template.outcome!r} is for {takers} or your own algorithm, and not for {method}")
    if template.cases != 0.5 and not _takes_cases(method):
        raise ValueError(f"cases needs an intercept, which {method} lacks: use {_those(_takes_cases)}, or your own")
    if is_penalised(method) and task.penalty == "best":
        _ = Model(template.teacher, METHODS[method], task.options).solver  # The theory may refuse to find it.


def schedule(
    method: object,
    alphas: object,
    *,
    instances: object,
    penalty: object = "best",
    l1_ratio: object = 1.0,
    outcome: object = None,
    limits: Limits = LIBRARY_LIMITS,
    **problem: object,
) -> Schedule:
    """Check the arguments of `run` and list its tasks. `problem` holds those of `checked_template`."""
    trainer = _checked_method(method)
    grid = tuple(ALPHAS.sequence(alphas).tolist())
    instances = Range("instances", 1, limits.instances).integer(instances)
    if len(grid) * instances > limits.tasks:
        raise ValueError(
            f"{len(grid):,} alphas with {instances:,} instances each are too many: "
            f"their product may be at most {limits.tasks:,}"
        )
    outcome = _natural_outcome(trainer) if outcome is None else outcome
    template = checked_template(**problem, outcome=outcome, limits=limits)
    options = Options.checked(penalty=penalty, l1_ratio=l1_ratio)
    model = Task(trainer, math.nan, template, options.penalty, options.l1_ratio)
    _refuse_misfits(model)
    counts = {alpha: checked_examples(alpha, template, limits) for alpha in grid}
    tasks = tuple(
        replace(model, alpha=alpha, instance=replace(template, examples=counts[alpha], index=index))
        for alpha in grid
        for index in range(instances)
    )
    return Schedule(trainer, grid, instances, template, options.l1_ratio, tasks)
