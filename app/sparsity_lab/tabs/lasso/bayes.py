"""The Laplace prior beside the normal one, and what it makes of one noisy observation."""

from dataclasses import replace

import numpy as np

from sparsity_core.lasso import bayes
from sparsity_core.numerics import Array
from sparsity_lab.drawing.declaration import Axis, Frame, Handle, Layer, Plot, Span, box, xy
from sparsity_lab.tabs.shared.layers import round_up
from sparsity_lab.wording import figures

_REACH, _CLOSE_UP = 1.05, 0.55
_RANGE = (-_REACH, _REACH)
_UNIT = np.arange(-60, 61) / 60
_WEIGHT_AXIS = Axis("weight w")
_PRIORS = (
    Layer("normal", "line", "none", "Normal", width=2.5, dash=(2, 4)),
    Layer("laplace", "line", "L1", "Laplace", width=3),
)
_MARK = Layer("mark", "line", "ink", width=1.5, opacity=0.7, moves=True)
_ESTIMATES = (
    Layer("current mean", "points", "convex", width=11, marker="square", unlisted_data=True, moves=True),
    Layer("current mode", "points", "L1", width=11, hollow=True, unlisted_data=True, moves=True),
)
_SCALE_HANDLE = Handle("Prior scale", "scale", symbol="b")
_OBSERVATION_HANDLE = Handle("Observed mean", "observation", symbol="ȳ")


def _grid(*peaks: tuple[float, float]) -> Array:
    """Even across the view, and finer round each (center, width), so that every peak and kink is hit."""
    points = np.unique([_REACH * _UNIT, *(center + 5 * width * _UNIT for center, width in peaks)])
    return np.asarray(points[np.abs(points) <= _REACH])


def _view(*features: float) -> Span:
    """Close up while all of these positions fit, since the mode and the mean differ only near zero."""
    return (-_CLOSE_UP, _CLOSE_UP) if max(map(abs, features)) < 0.9 * _CLOSE_UP else _RANGE


def draw_priors(scale: float) -> Frame:
    w = _grid((0, scale))
    laplace = bayes.laplace_density(w, scale)
    top = round_up(1.1 * laplace.max())
    layers = {
        "laplace": xy(w, laplace),
        "normal": xy(w, bayes.normal_density(w, scale)),
        "mark": xy(scale, [0, top]),
    }
    return Frame(layers, _RANGE, (0, top))


def draw_penalties(scale: float) -> Frame:
    w, top = _grid((0, scale)), 8.0
    layers = {
        "laplace": xy(w, bayes.laplace_penalty(w, scale)),
        "normal": xy(w, bayes.normal_penalty(w, scale)),
        "mark": xy(scale, [0, top]),
    }
    return Frame(layers, _RANGE, (-0.2, top), caption="a corner for the Lasso, a bowl for ridge")


def draw_posterior(scale: float, observation: float, bayes_noise: float, bayes_samples: int) -> Frame:
    posterior = bayes.Posterior.of_mean(bayes_noise, bayes_samples, scale)
    mode, mean = float(posterior.mode(observation)), float(posterior.mean(observation))
    w = _grid((0, scale), (mode, posterior.deviation), (observation, posterior.deviation))
    density, prior = posterior.density(w, observation), bayes.laplace_density(w, scale)
    likelihood = bayes.normal_density(w - observation, posterior.deviation)
    top = round_up(1.12 * max(density.max(), likelihood.max()))
    layers = {
        "prior": xy(w, prior),
        "likelihood": xy(w, likelihood),
        "posterior": xy(w, density),
        "area": xy([w[0], *w, w[-1]], [0, *density, 0]),
        "mark": xy(observation, [0, top]),
        "current mode": xy(mode, posterior.density(mode, observation)),
        "current mean": xy(mean, posterior.density(mean, observation)),
    }
    return Frame(layers, _view(observation, 2 * posterior.deviation), (0, top))


def draw_estimates(scale: float, observation: float, bayes_noise: float, bayes_samples: int) -> Frame:
    posterior = bayes.Posterior.of_mean(bayes_noise, bayes_samples, scale)
    threshold = posterior.threshold
    seen = _grid((-threshold, posterior.deviation), (threshold, posterior.deviation))
    dead = min(threshold, _REACH)
    layers = {
        "dead zone": box(-dead, dead, *_RANGE),
        "no prior": xy(_RANGE, _RANGE),
        "mode": xy(seen, posterior.mode(seen)),
        "mean": xy(seen, posterior.mean(seen)),
        "mark": xy(observation, _RANGE),
        "current mode": xy(observation, posterior.mode(observation)),
        "current mean": xy(observation, posterior.mean(observation)),
    }
    view = _view(observation, 1.5 * threshold)
    reach = min(round_up(max(float(posterior.mean(view[1])), 0.01)), view[1])
    return Frame(layers, view, (-reach, reach), caption=f"zero for |ȳ| ≤ {figures(threshold)}")


PRIORS = Plot(
    "lasso-priors",
    "What do we believe beforehand?",
    _WEIGHT_AXIS,
    Axis("prior density p(w)"),
    (*_PRIORS, _MARK),
    draw_priors,
    (_SCALE_HANDLE,),
)
PENALTIES = Plot(
    "lasso-penalties",
    "Which penalty is that?",
    _WEIGHT_AXIS,
    Axis("−log p(w) + log p(0)"),
    (*_PRIORS, _MARK),
    draw_penalties,
    (_SCALE_HANDLE,),
)
POSTERIOR = Plot(
    "lasso-posterior",
    "What do we believe afterwards?",
    _WEIGHT_AXIS,
    Axis("density"),
    (
        Layer("area", "fill", "L1", opacity=0.14),
        Layer("prior", "line", "soft", "Laplace prior", width=1.5),
        Layer("likelihood", "line", "ink", "Likelihood", width=1.5, dash=(5, 3)),
        Layer("posterior", "line", "L1", "Posterior", width=3),
        _MARK,
        *(replace(layer, label=label) for layer, label in zip(_ESTIMATES, ("Mean", "Mode"), strict=True)),
    ),
    draw_posterior,
    (_OBSERVATION_HANDLE,),
)
ESTIMATES = Plot(
    "lasso-estimates",
    "When does the mode stick at zero?",
    Axis("observed mean ȳ"),
    Axis("estimate of w"),
    (
        Layer("dead zone", "fill", "relevant", opacity=0.18),
        Layer("no prior", "line", "soft", "No prior", width=1.5, dash=(5, 3)),
        Layer("mean", "line", "convex", "Mean", width=2.5, dash=(8, 3)),
        Layer("mode", "line", "L1", "Mode: the soft threshold", width=3),
        _MARK,
        *_ESTIMATES,
    ),
    draw_estimates,
    (_OBSERVATION_HANDLE,),
)
