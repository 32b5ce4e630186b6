"""Each formula on the Lasso tab, as displayed, beside a check that the core computes just that."""

import re
from pathlib import Path

import numpy as np
import pytest
from scipy.optimize import minimize

from sparsity_core.geometry.minimum import solve
from sparsity_core.geometry.penalty import matching_penalty
from sparsity_core.geometry.problem import LESSON_MATRIX, Problem
from sparsity_core.lasso import bayes, cubic_example, many_features
from sparsity_core.lasso.cubic import features
from sparsity_lab.tabs import lasso

CHECKED = set()


def displayed(*formulas):
    CHECKED.update(formulas)
    return lambda test: test


@displayed(
    "0.2x + 0.3x^2 + 0.4x^3",
    r"\frac{1}{N}\sum_{i=1}^N \big(y_i - w_0 - w\cdot\phi(x_i)\big)^2 + \lambda\sum_{j=1}^{20} |w_j|",
    r"\lambda/2",
    r"\lambda_2\sum_j w_j^2",
)
def test_regression():
    from sklearn.linear_model import Lasso

    clean = cubic_example(noise=0)
    assert clean.y == pytest.approx(0.2 * clean.x + 0.3 * clean.x**2 + 0.4 * clean.x**3)
    example, penalty = cubic_example(), 0.002
    design, lasso = features(example.x), example.path.at(penalty)

    def pull(fit):
        residual = example.y - fit.intercept - design @ fit.coefficients
        assert residual.mean() == pytest.approx(0, abs=1e-12)
        return 2 * residual @ design / len(residual)

    kept = lasso.coefficients != 0
    assert pull(lasso)[kept] == pytest.approx(penalty * np.sign(lasso.coefficients[kept]))
    assert (np.abs(pull(lasso)[~kept]) < penalty).all()
    assert pull(example.ridge) == pytest.approx(2 * example.ridge_penalty * example.ridge_coefficients)
    reference = Lasso(alpha=penalty / 2, tol=1e-12, max_iter=100_000).fit(design, example.y)
    assert lasso.coefficients == pytest.approx(reference.coef_, abs=1e-8)


@displayed(
    r"f(w) = (w - w^*)^\top A\,(w - w^*) \quad\text{with}\quad \|w\|_p \le t",
    r"f(w) + \lambda\,\big(|w_1|^p + |w_2|^p\big)",
)
@pytest.mark.parametrize("p", [1, 1.5, 2])
def test_geometry(p):
    problem = Problem.checked((0.5, 0.2), LESSON_MATRIX, 0.4, p)
    minimum = solve(problem)
    penalty = matching_penalty(problem, minimum).penalties[0]

    def f(w):
        return (w - problem.center) @ LESSON_MATRIX @ (w - problem.center)

    assert (f(minimum.w), np.linalg.norm(minimum.w, p)) == pytest.approx((minimum.loss, 0.4))
    free = minimize(lambda w: f(w) + penalty * np.sum(np.abs(w) ** p), problem.center, tol=1e-9)
    assert free.x == pytest.approx(minimum.w, abs=1e-6)


@displayed(
    r"\frac{1}{2b}\,e^{-|w|/b} \qquad\text{and}\qquad \frac{1}{b\sqrt{2\pi}}\,e^{-w^2/(2b^2)}",
    r"\lambda = \frac{2\sigma^2}{N b}",
    r"N/(2\sigma^2)",
    r"\hat w = \operatorname{sign}(\bar y)\,\max\big(|\bar y| - \lambda/2,\ 0\big)",
)
def test_bayes():
    w, b, sigma, y = np.linspace(-1, 1, 41), 0.3, 0.7, np.linspace(-0.5, 1, 12)
    assert bayes.laplace_density(w, b) == pytest.approx(np.exp(-np.abs(w) / b) / (2 * b))
    assert bayes.normal_density(w, b) == pytest.approx(np.exp(-(w**2) / (2 * b**2)) / b / np.sqrt(2 * np.pi))
    penalty, posterior = 2 * sigma**2 / (y.size * b), bayes.Posterior.of_mean(sigma, y.size, b)
    assert bayes.equivalent_penalty(sigma, y.size, b) == pytest.approx(penalty)
    objective = np.mean((y - w[:, None]) ** 2, axis=1) + penalty * np.abs(w)
    assert np.ptp(np.log(posterior.density(w, y.mean())) + y.size / (2 * sigma**2) * objective) < 1e-10
    assert posterior.mode(w) == pytest.approx(np.sign(w) * np.maximum(np.abs(w) - penalty / 2, 0))


@displayed(r"\operatorname{mean}\,(y - w\cdot x)^2 + \lambda\Big(m\|w\|_1 + \frac{1-m}{2}\|w\|_2^2\Big)")
def test_many_features():
    """With far more samples than features, each weight minimises (w − w⁰)² + λ(m|w| + (1 − m)w²/2) by itself."""
    penalty, m, true = 0.4, 0.6, np.sqrt(1 / 4)
    w = (true - penalty * m / 2) / (1 + penalty * (1 - m) / 2)
    fit = many_features(samples=20_000, features=100, relevant=4, r2=1, l1_ratio=m).at(penalty)
    assert fit.error == pytest.approx(4 * (w - true) ** 2, rel=1e-3)


@displayed(r"\lambda|w| - \frac{w^2}{r} \quad\text{up to } |w| = \frac{r\lambda}{2}, \text{ and no more beyond}")
@pytest.mark.parametrize("penalty", [0.2, 0.6])
def test_mcp(penalty):
    w, true, r = np.linspace(0, 1, 100_001), np.sqrt(1 / 4), 3
    capped = np.minimum(w, r * penalty / 2)
    least = w[((w - true) ** 2 + penalty * capped - capped**2 / r).argmin()]
    fit = many_features(samples=20_000, features=100, relevant=4, r2=1, reach=r).at(penalty)
    assert fit.error == pytest.approx(4 * (least - true) ** 2, rel=2e-3, abs=1e-9)


def test_no_displayed_formula_is_unchecked():
    pages = Path(lasso.__file__).parent.glob("*.html")
    html = "".join(page.read_text(encoding="utf-8") for page in pages)
    assert set(re.findall(r'data-tex="([^"]*)"', html)) == CHECKED
