"""The fit of a study at some number of samples, and the lists of inputs that can be read off its weights."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from sparsity_core.model.results import Solution
from sparsity_core.numerics.arrays import Array
from sparsity_core.theory.fits import fits, tails

from .chance import CUTS, Tails, chance_of_success
from .study import Study

_ZOOMS, _STEPS = 2, 48
_NEXT_TO_NO_PICKS, _LONGEST_PATH = 0.01, 1e5


class Picks(NamedTuple):
    """Expected numbers of inputs that are picked: relevant ones, and others."""

    true: float
    false: float

    @property
    def total(self) -> float:
        return self.true + self.false

    @property
    def precision(self) -> float:
        return self.true / self.total if self.total else 0.0


def _probit(share: float) -> float:
    return float(ndtri(min(max(share, math.ulp(0)), math.nextafter(1, 0))))


@dataclass(frozen=True)
class Ranking:
    """A study's inputs in the order of their weights' sizes."""

    study: Study
    tails: Tails

    def _counts(self, cuts: Array) -> Array:
        """Of the relevant inputs and of the others, how many lie above each cut."""
        return np.multiply(self.tails(cuts), [[self.study.relevant], [self.study.inputs - self.study.relevant]])

    def _shortened(self, count: Callable[[Array], Array], most: float) -> Picks:
        """The longest list of non-zero weights whose `count` is within `most`."""
        cuts, counts = CUTS, self._counts(CUTS)
        if count(counts)[0] > most:
            for _ in range(_ZOOMS):
                first = np.clip(np.count_nonzero(count(counts) > most), 1, cuts.size - 1)
                cuts = np.linspace(cuts[first - 1], cuts[first], _STEPS)
                counts = self._counts(cuts)
            return Picks(*(float(np.interp(-most, -count(counts), row)) for row in counts))
        return Picks(*counts[:, 0].tolist())

    @property
    def picks(self) -> Picks:
        """Every input with a non-zero weight."""
        return Picks(*self._counts(np.zeros(1))[:, 0].tolist())

    @property
    def shortlist(self) -> Picks:
        """The largest weights, as many as it takes to reach the recall. If that takes more than there are, all."""
        return self._shortened(lambda counts: counts[0], self.study.recall * self.study.relevant)

    @property
    def kept(self) -> Picks:
        """The list that a study is told to keep."""
        return self._shortened(lambda counts: counts.sum(axis=0), self.study.keep)

    @property
    def falls_short(self) -> bool:
        """Whether even all the picks miss the recall."""
        return self.picks.true < (self.study.recall - 1e-9) * self.study.relevant

    @property
    def steady_lead(self) -> float:
        """The chance of success in normal deviations, if every study's weights followed this very law."""
        return _probit(chance_of_success(self.study, self.tails))

    @property
    def typical_lead(self) -> float:
        """How far the recall is ahead of its target, in normal deviations, with as many false picks as are allowed."""
        study = self.study
        allowed = study.relevant * study.recall * (1 - study.precision) / study.precision
        found = self._shortened(lambda counts: counts[1], allowed).true
        return _probit(found / study.relevant) - _probit(study.recall)


@dataclass(frozen=True)
class Fit(Ranking):
    solution: Solution

    @property
    def samples(self) -> float:
        return self.solution.alpha * self.study.inputs

    @property
    def penalty(self) -> float:
        assert self.solution.penalty is not None
        return self.solution.penalty

    @property
    def strengths(self) -> tuple[float, float]:
        """Of ‖β‖₁ and of ‖β‖²/2 beside the summed loss, for standardised data: β = w/√N, or w/√(NT) with y/√T."""
        study, teacher = self.study, self.study.teacher
        variance = 1 if study.is_binary else teacher.sparsity + teacher.noise**2
        return (
            self.penalty * study.l1_ratio * math.sqrt(study.inputs / variance),
            self.penalty * (1 - study.l1_ratio) * study.inputs,
        )

    @property
    def score(self) -> float:
        """On new samples: the AUC before any flips, or R²."""
        if self.study.is_binary:
            return self.solution.auc
        return (self.study.r2 or 1) * (1 - self.solution.squared_error)


def fits_at(study: Study, samples: Array, penalties: Array | None = None, near: Fit | None = None) -> list[Fit]:
    """For each number of samples, at its own penalty or else at the best. The solver starts from a fit `near` them."""
    solutions = fits(study.model, samples / study.inputs, penalties, near.solution if near else None)
    return [Fit(study, partial(tails, solution), solution) for solution in solutions]


@lru_cache(maxsize=256)
def fit_at(study: Study, samples: int) -> Fit:
    """At the best penalty."""
    return fits_at(study, np.array([samples], float))[0]


def fits_along_penalties(study: Study, samples: int) -> list[Fit]:
    """From a thirtieth of the best penalty up to those that leave next to nothing."""
    path = [fit_at(study, samples)]
    steps = np.arange(1, 5 if study.correlation else 17)
    ratios = 2 ** (steps / steps.size)

    def scaled(fit: Fit, factors: Array) -> list[Fit]:
        return fits_at(study, np.full_like(factors, samples), fit.penalty * factors, near=fit)

    weaker = scaled(path[0], ratios**-5)
    while path[-1].picks.total > _NEXT_TO_NO_PICKS and path[-1].penalty < _LONGEST_PATH * path[0].penalty:
        path += scaled(path[-1], ratios)
    return weaker[::-1] + path
