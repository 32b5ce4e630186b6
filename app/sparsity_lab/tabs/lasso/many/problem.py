"""The settings of this part, as the core's problem."""

from dataclasses import dataclass
from functools import lru_cache

from sparsity_core.lasso import ManyFeatures, Picks, is_too_large, many_features, real_fits
from sparsity_lab.settings.functions import SettingGroup
from sparsity_lab.tabs.lasso.settings import GROUP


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
        return many_features(
            samples=self.many_samples,
            features=self.many_features,
            relevant=min(self.many_relevant, self.many_features),
            r2=self.many_r2,
            correlation=self.many_correlation,
            group=GROUP,
            l1_ratio=self.many_mix,
        )

    def at(self, penalty: float | None) -> Picks:
        """None is the best penalty."""
        return self.problem.best if penalty is None else self.problem.at(penalty)


def name_of(problem: ManyFeatures) -> str:
    return "Lasso" if problem.l1_ratio == 1 else "Elastic net" if problem.l1_ratio else "Ridge"


@lru_cache(maxsize=32)
def real_fit(problem: ManyFeatures, seed: int) -> tuple[Picks, ...]:
    return () if is_too_large(problem) else tuple(real_fits(problem, seed))
