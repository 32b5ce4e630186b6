"""The solver for any equations whose saddle points lie on one curve."""

from abc import abstractmethod
from functools import lru_cache

import numpy as np

from sparsity_core.model.saddles import Jump, Saddles
from sparsity_core.numerics.arrays import Array
from sparsity_core.theory.base import Solver
from sparsity_core.theory.shrinkage import Shrinkage

from .branches import Branches
from .path import LOG_ALPHA


class Continued(Solver[Shrinkage]):
    """Trial points may overflow. They are then rejected by their residual, so NumPy need not warn of them."""

    @abstractmethod
    def curve(self, is_whole: bool = False) -> Branches:
        """With every point that can win, or else whole: with the branches that never win too, and exact tips."""

    @abstractmethod
    def described(self, alphas: Array, points: Array) -> Saddles:
        """What these points of the curve come to."""

    @np.errstate(all="ignore")
    def saddles(self, alphas: Array) -> Saddles:
        return self.described(alphas, self.curve().lowest(alphas))

    @np.errstate(all="ignore")
    def branches(self, alpha: float) -> Saddles:
        winner = self.saddles(np.array([alpha]))
        if winner.refusals or len(points := self.curve(is_whole=True).all_at(alpha)) < 2:
            return winner
        return self.described(np.full(len(points), alpha), points)

    @lru_cache(maxsize=512)  # noqa: B019 (a solver is a small value)
    @np.errstate(all="ignore")
    def jumps(self) -> tuple[Jump, ...]:
        return tuple(Jump.between(self.described(np.exp(tie[:, LOG_ALPHA]), tie)) for tie in self.curve().ties())
