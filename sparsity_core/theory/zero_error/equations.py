"""Eqs. (16) to (20), reduced to one equation between the signal s and the threshold τ.

The student is J = η(sJ⁰ + z; τ)/√E[η²]. The unknown used here is the drive a = s√(T/t), which equals s without
noise and stays finite in the memorization limit, where s = 0.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from sparsity_core.model.teacher import Teacher
from sparsity_core.numerics.arrays import Array
from sparsity_core.theory.margins import Load, sphere, summed_margin
from sparsity_core.theory.shrinkage import Shrinkage


class Point(NamedTuple):
    """Everything that follows from one (a, τ). It is a saddle point at `alpha` when `mismatch` is 0."""

    mismatch: Array
    alpha: Array
    signal: Array
    threshold: Array
    length: Array
    """The student's length before it is normalised, √E[η²]."""
    overlap: Array
    misalignment: Array
    """The sine of the angle between student and teacher."""
    sine: Array
    cosine: Array
    """Of θ, the angle between the student and the noisy labels."""
    noise_response: Array
    """The overlap with the noise, b = E[zJ]."""
    n_eff: Array
    raw_cost: Array
    """The cost before the student is normalised, E|η|^p."""
    load: Load


@dataclass(frozen=True)
class Equations:
    teacher: Teacher
    shrinkage: Shrinkage
    fixes_summed_margin: bool = False
    """The convex program's normalisation, in place of the sphere."""

    def point(self, drive: Array, threshold: Array) -> Point:
        """Far from the curve no coupling survives the threshold, and the entries are NaN."""
        teacher, t = self.teacher, self.teacher.sparsity
        signal = teacher.signal_share * drive
        with np.errstate(all="ignore"):
            aligned, noise, scatter, n_eff, raw_cost = self.shrinkage.response(teacher.shape, signal, threshold, t)
            along = math.sqrt(t) * aligned
            length = np.sqrt(along * along + scatter)
            alignment, misalignment, b = along / length, np.sqrt(scatter) / length, noise / length
            sine = np.sqrt(misalignment**2 + (teacher.noise_share * alignment) ** 2)
            cosine = teacher.signal_share * alignment
            load = summed_margin(sine, cosine, b * b / n_eff) if self.fixes_summed_margin else sphere(sine, cosine)
            demanded = b * load.pull / (load.lift * math.sqrt(t))
            return Point(
                mismatch=np.log(demanded / drive),
                alpha=b * b / load.lift,
                signal=signal,
                threshold=threshold,
                length=length,
                overlap=math.sqrt(t) * alignment,
                misalignment=misalignment,
                sine=sine,
                cosine=cosine,
                noise_response=b,
                n_eff=n_eff,
                raw_cost=raw_cost,
                load=load,
            )
