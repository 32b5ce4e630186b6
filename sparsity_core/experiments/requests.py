"""The checks that turn a request into a list of tasks, before any work is done."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

from sparsity_core.model.arguments import ALPHAS, CONTINUOUS_NOISE, Range, choice, shown
from sparsity_core.model.covariance import Covariance
from sparsity_core.model.options import OPTIONS, Options
from sparsity_core.model.penalties import Penalty
from sparsity_core.model.teacher import Teacher
from sparsity_core.theory.methods import Method, checked_method
from sparsity_core.theory.problem import Model

from .algorithms import Algorithm
from .instances import BINARY, CONTINUOUS, Instance, nearest_count
from .methods import PENALISED, TRAINERS
from .names import described
from .patterns import Matrix, checked_patterns
from .tasks import Task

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

    template: Task
    alphas: tuple[float, ...]
    instances: int
    tasks: tuple[Task, ...]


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


def checked_instance(options: Options, outcome: object, limits: Limits, **given: object) -> Instance:
    """What the instances of a run share. `given` holds size, seed, sparsity, noise, teacher and patterns."""
    rule = Teacher.checked(given["sparsity"], given["noise"], given["teacher"])
    inputs = checked_patterns(given["patterns"])
    kind = choice("outcome", outcome, {BINARY: BINARY, CONTINUOUS: CONTINUOUS})
    if kind == CONTINUOUS:
        CONTINUOUS_NOISE.number(rule.noise)
        for name in ("flips", "cases"):
            if (value := getattr(options, name)) != getattr(Options(), name):
                raise ValueError(f"{name}={shown(value)} is for a binary outcome, and this one is continuous")
    covariance = Covariance(options.correlation, options.group)
    if not covariance.is_independent and inputs != "gaussian":
        raise ValueError("correlation is for patterns='gaussian': ±1 patterns have none, and a matrix has its own")
    size, seed = _checked_size(given["size"], rule.sparsity, inputs, limits), SEED.integer(given["seed"])
    return Instance(seed, 0, size, 0, rule, inputs, options.flips, kind, options.cases, covariance)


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


def _checked_method(method: object) -> tuple[str | Algorithm, Method | None]:
    """With its row in the theory, if it is penalised."""
    if isinstance(method, str):
        return choice("method", method, {name: (name, PENALISED.get(name)) for name in TRAINERS})
    if isinstance(method, Penalty):
        return method.name, checked_method(method)
    if isinstance(method, type) and hasattr(method, "fit"):
        raise TypeError(f"method must be an estimator and not its class: write {method.__name__}()")
    if hasattr(method, "fit") or callable(method):
        return Algorithm(described(method), method), None
    raise TypeError(
        f"method must be one of {', '.join(map(repr, TRAINERS))}, a Penalty, an estimator with fit(X, y) and coef_, "
        f"or a function (X, y) -> weights, got {shown(method)}"
    )


def _outcome_of(norm: Method | None) -> str:
    return CONTINUOUS if norm and norm.is_regression else BINARY


def _those(that: Callable[[Method | None], object]) -> str:
    return "method=" + " or ".join(repr(name) for name in TRAINERS if that(PENALISED.get(name)))


def _refuse_misfits(method: str | Algorithm, norm: Method | None, instance: Instance, options: Options) -> None:
    """What the method would ignore, or could not learn from."""

    def takes(option: str) -> Callable[[Method | None], object]:
        return lambda norm: norm and norm.takes(option)

    for name in ("penalty", "l1_ratio", "reach"):
        if getattr(options, name) != getattr(Options(), name) and not takes(name)(norm):
            raise ValueError(f"{name} is for {_those(takes(name))}, and would change nothing in {method}")
    if isinstance(method, Algorithm):
        return
    if instance.outcome != _outcome_of(norm):
        takers = _those(lambda norm: _outcome_of(norm) == instance.outcome)
        raise ValueError(f"outcome={instance.outcome!r} is for {takers} or your own algorithm, and not for {method}")
    if instance.cases != 0.5 and not takes("cases")(norm):
        raise ValueError(f"cases needs an intercept, which {method} lacks: use {_those(takes('cases'))}, or your own")


def schedule(
    method: object,
    alphas: object,
    *,
    instances: object,
    outcome: object = None,
    limits: Limits = LIBRARY_LIMITS,
    **given: object,
) -> Schedule:
    """Check the arguments of `run` and list its tasks. `given` holds the options, and those of `checked_instance`."""
    trainer, norm = _checked_method(method)
    grid = tuple(ALPHAS.sequence(alphas).tolist())
    instances = Range("instances", 1, limits.instances).integer(instances)
    if len(grid) * instances > limits.tasks:
        raise ValueError(
            f"{len(grid):,} alphas with {instances:,} instances each are too many: "
            f"their product may be at most {limits.tasks:,}"
        )
    options = Options.checked(**{name: given.pop(name) for name in OPTIONS if name in given})
    first = checked_instance(options, _outcome_of(norm) if outcome is None else outcome, limits, **given)
    _refuse_misfits(trainer, norm, first, options)
    template = Task(trainer, 0.0, first, Model(first.teacher, norm, options) if norm else None)
    if template.model and (options.penalty == "best" or isinstance(template.model.penalty, Penalty)):
        _ = template.model.solver  # It refuses a problem that it has no best λ for, or a bent penalty is not meant for.
    counts = {alpha: checked_examples(alpha, first, limits) for alpha in grid}
    tasks = tuple(
        replace(template, alpha=alpha, instance=replace(first, examples=counts[alpha], index=index))
        for alpha in grid
        for index in range(instances)
    )
    return Schedule(template, grid, instances, tasks)
