"""How the inputs vary together."""

from dataclasses import dataclass

from .options import CORRELATION, GROUP


@dataclass(frozen=True)
class Covariance:
    """Inputs of variance 1 in groups of `group`, with `correlation` within a group and none between groups."""

    correlation: float = 0.0
    group: int = 1

    def __post_init__(self) -> None:
        CORRELATION.number(self.correlation)
        GROUP.integer(self.group)

    @property
    def is_independent(self) -> bool:
        return self.correlation == 0 or self.group == 1
