"""For the tests of finite field and temperature: the solver in short, and eq. (7) by plain quadrature."""

import math

import numpy as np
from scipy.integrate import quad
from scipy.special import log_ndtr, ndtr

from sparsity_core.model import Covariance
from sparsity_core.model.options import Options
from sparsity_core.model.teacher import Teacher, checked_shape
from sparsity_core.theory.gibbs import Gibbs
from sparsity_core.theory.shrinkage import Soft

INF = math.inf
ORDER_PARAMETERS = ("q", "r", "q_hat", "r_hat", "lambda")


def solve(alphas, field, beta=INF, sparsity=0.05, noise=0.0, teacher="ternary"):
    solver = Gibbs(Teacher.checked(sparsity, noise, teacher), Soft(), Covariance(), Options(field, beta))
    saddles = solver.saddles(np.array(alphas, float, ndmin=1))
    assert (saddles.residual <= 1e-9).all()
    return saddles


def parameters(saddles, index=0):
    return [saddles.order_parameters[key][index] for key in ORDER_PARAMETERS]


def normal_average(function, points=(0,)):
    def weighted(x):
        return function(x) * math.exp(-x * x / 2) / math.sqrt(2 * math.pi)

    return quad(weighted, -10, 10, points=[x for x in points if abs(x) < 10], epsabs=1e-12, epsrel=1e-11)[0]


def site_potential(q_hat, r_hat, lam, field, sparsity, teacher):
    """G_J of eq. (7)."""
    stiffness = q_hat - 2 * lam

    def log_partition(drive):
        sides = (np.array([drive, -drive]) - field) / math.sqrt(stiffness)
        return np.logaddexp(*(sides**2 / 2 + log_ndtr(sides))) + math.log(2 * math.pi / stiffness) / 2

    def average(mean, variance):
        width = math.sqrt(variance)
        kinks = [(field - mean) / width, (-field - mean) / width]
        return normal_average(lambda x: log_partition(mean + width * x), kinks)

    shape = checked_shape(teacher)
    relevant = shape.weights @ [*map(average, r_hat * shape.means, q_hat + r_hat**2 * shape.variances)]
    return sparsity * relevant + (1 - sparsity) * average(0, q_hat)


def pattern_potential(q, r, beta, total):
    """G_X of eq. (7), with `total` = t + γ²."""

    def integrand(x):
        correct = log_ndtr(-math.sqrt(q / (1 - q)) * x)
        weight = np.logaddexp(-beta, math.log(-math.expm1(-beta)) + correct)
        return 2 * ndtr(-x * r / math.sqrt(q * total - r * r)) * weight

    widths = math.sqrt(1 - q), math.sqrt(1 - r * r / (q * total))
    return normal_average(integrand, np.outer(widths, [-8, -1, 0, 1, 8]).ravel())


def free_entropy(values, alpha, field, beta, sparsity, noise, teacher):
    q, r, q_hat, r_hat, lam = values
    site = site_potential(q_hat, r_hat, lam, field, sparsity, teacher)
    return -r * r_hat + q * q_hat / 2 - lam + site + alpha * pattern_potential(q, r, beta, sparsity + noise**2)
