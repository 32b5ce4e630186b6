"""The settings of this part, as the core's problem."""

from dataclasses import dataclass

from sparsity_core.lasso import ManyFeatures, Picks, many_features
from sparsity_lab.settings.functions import SettingGroup
from sparsity_lab.tabs.lasso.settings import GROUP

NOTICEABLE = 0.99
"""A best error above this is within 1% of predicting the mean, and its curve looks flat."""


def reach_of(mix: float) -> float | None:
    """Past the Lasso, MCP takes off the term (1 − m)w²/2 that the elastic net adds. So its reach is 1/(m − 1)."""
    return min(round(1 / (mix - 1), 1), 1e6) if mix > 1 else None


@dataclass(frozen=True)
class Regression(SettingGroup):
    many_samples: int
    many_features: int
    many_relevant: int
    many_r2: float
    many_correlation: float
    many_mix: float

    @property
    def problem(self) -> ManyFeatures:
        """MCP's theory is for independent features, so with correlated ones the Lasso takes its place."""
        return many_features(
            samples=self.many_samples,
            features=self.many_features,
            relevant=min(self.many_relevant, self.many_features),
            r2=self.many_r2,
            correlation=self.many_correlation,
            group=GROUP,
            l1_ratio=min(self.many_mix, 1),
            reach=None if self.many_correlation else reach_of(self.many_mix),
        )

    @property
    def shown(self) -> dict[str, ManyFeatures]:
        """By name: the Lasso and ridge are always there to compare with."""
        return {name_of(each): each for each in (self.problem.lasso, self.problem.ridge, self.problem)}

    @property
    def muted(self) -> frozenset[str]:
        return frozenset({"Lasso"} - {name_of(self.problem)})

    def at(self, penalty: float | None) -> Picks | None:
        """At the best penalty for None. There is no fit past the end of the stable path."""
        if penalty is None:
            return self.problem.best
        return self.problem.at(penalty) if penalty >= self.problem.least_penalty else None


def name_of(problem: ManyFeatures) -> str:
    if problem.reach:
        return "MCP"
    return "Lasso" if problem.l1_ratio == 1 else "Elastic net" if problem.l1_ratio else "Ridge"
