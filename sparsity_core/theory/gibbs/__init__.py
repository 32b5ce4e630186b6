"""The Gibbs measure of eq. (3) with the L1 penalty, at a finite field h and any inverse temperature β."""

from .solver import Gibbs

__all__ = ["Gibbs"]
