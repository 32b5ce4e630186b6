"""The paper's equations as printed, integrated by plain quadrature. Nothing here comes from the core."""

import math

from scipy.integrate import quad
from scipy.special import log_ndtr, ndtr

TIGHT = {"epsabs": 1e-13, "epsrel": 1e-11, "limit": 200}


def normal(x):
    return math.exp(-x * x / 2) / math.sqrt(2 * math.pi)


def teacher_average(function, sparsity, teacher):
    """∫dJ⁰ ρ(J⁰) f(J⁰), for a function that is even in J⁰."""
    relevant = function(1.0) if teacher == "ternary" else 2 * quad(lambda j: normal(j) * function(j), 0, 9, **TIGHT)[0]
    return (1 - sparsity) * function(0.0) + sparsity * relevant


def hatted(alpha, Q, r, total):
    """Eq. (16): Q̂ and R̂, where total = γ² + t."""
    rest = math.sqrt(total - r * r)
    return (
        alpha / (math.pi * Q * Q) * (math.atan2(rest, r) - r * rest / total),
        alpha * rest / (Q * math.pi * total),
    )


def outside(J0, Q_hat, R_hat, edge, **accuracy):
    """∫Dx of 1, x, S and xS over |R̂J⁰ − √Q̂x| > edge, where S is the sign of that field."""
    low, high = ((R_hat * J0 + side * edge) / math.sqrt(Q_hat) for side in (-1, 1))
    below, above, x_below, x_above = (
        quad(function, *limits, **accuracy)[0]
        for function in (normal, lambda x: x * normal(x))
        for limits in ((-12, max(low, -12)), (min(high, 12), 12))
    )
    return below + above, x_below + x_above, below - above, x_below - x_above


def l1_terms(J0, Q_hat, R_hat, **accuracy):
    """The three integrands of eq. (18)."""
    one, x, sign, x_sign = outside(J0, Q_hat, R_hat, 1, **accuracy)
    root = math.sqrt(Q_hat)
    return one, R_hat * J0 * J0 * one - root * J0 * x - J0 * sign, root * x_sign - R_hat * J0 * sign


def l1_sides(alpha, sparsity, noise, teacher, Q, r, K, Q_hat, R_hat):
    """The right sides of eqs. (16) and (18)."""
    first, second, third = (
        teacher_average(lambda j, k=k: l1_terms(j, Q_hat, R_hat, **TIGHT)[k], sparsity, teacher) for k in range(3)
    )
    new_Q_hat, new_R_hat = hatted(alpha, Q, r, sparsity + noise**2)
    new_K = (Q_hat + 1) * Q + r * R_hat + third / K
    return {"Q": first / K, "r": second / K, "K": new_K, "Q_hat": new_Q_hat, "R_hat": new_R_hat}


def l0_sides(alpha, sparsity, noise, teacher, Q, r, K, Q_hat, R_hat):
    """The right sides of eqs. (16) and (20)."""
    root, edge = math.sqrt(Q_hat), math.sqrt(2 * K)

    def terms(J0):
        one, x, _, _ = outside(J0, Q_hat, R_hat, edge, **TIGHT)
        exponent, tilt = -((R_hat * J0) ** 2 + 2 * K) / (2 * Q_hat), R_hat * J0 * edge / Q_hat
        boundary = -edge / math.sqrt(2 * math.pi) * (math.exp(exponent + tilt) + math.exp(exponent - tilt))
        return one - boundary / root, R_hat * J0 * J0 * one - root * J0 * x

    first, second = (teacher_average(lambda j, k=k: terms(j)[k], sparsity, teacher) for k in range(2))
    new_Q_hat, new_R_hat = hatted(alpha, Q, r, sparsity + noise**2)
    return {
        "Q": first / K,
        "r": second / K,
        "K": r * R_hat + Q * Q_hat,
        "Q_hat": new_Q_hat,
        "R_hat": new_R_hat,
    }


def undiluted_sides(alpha, sparsity, noise, q, r, q_hat, r_hat):
    """The right sides of the first two of eqs. (9), and of eq. (12)."""
    total = sparsity + noise**2
    rest = math.sqrt(q * total - r * r)

    def first(x):
        # Dx/H(√q·x) decays only as exp(−(1 − q)x²/2), so the ratio is taken in logarithms.
        ratio = math.exp(-x * x / 2 - log_ndtr(-math.sqrt(q) * x)) / math.sqrt(2 * math.pi)
        return ndtr(-x * r * math.sqrt(1 - q) / rest) * x * ratio

    def second(x):
        return normal(x) * x * log_ndtr(-math.sqrt(q / (1 - q)) * math.sqrt(1 - r * r / (q * total)) * x)

    reach = 12 / math.sqrt(1 - q)
    integral = quad(first, -12, reach, points=[0, 12], **TIGHT)[0]
    return {
        "q_hat": r * r_hat / q + alpha * math.sqrt(2 / (math.pi * (1 - q) * q)) * integral,
        "r_hat": -2 * alpha / (math.sqrt(2 * math.pi) * rest) * quad(second, -12, 12, points=[0], **TIGHT)[0],
        "q": (r_hat**2 * sparsity + q_hat) * (1 - q) ** 2,
        "r": r_hat * sparsity * (1 - q),
    }
