"""Penalised fits: one solver for any pair of a loss and a law of the weights. The equations are in docs/model.md."""

from .logistic import auc
from .solver import Lasso, Logistic, Penalised

__all__ = ["Lasso", "Logistic", "Penalised", "auc"]
