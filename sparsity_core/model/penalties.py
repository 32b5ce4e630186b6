"""The penalties that a fit weighs against its loss. The paper's |J|^p are in `theory/shrinkage`."""

from dataclasses import dataclass

from .options import L1_RATIO


@dataclass(frozen=True)
class ElasticNet:
    """P(w) = λ(a|w| + (1 − a)w²/2), with a = `l1_ratio`: the Lasso at 1, and ridge at 0."""

    l1_ratio: float = 1.0

    def __post_init__(self) -> None:
        L1_RATIO.number(self.l1_ratio)
