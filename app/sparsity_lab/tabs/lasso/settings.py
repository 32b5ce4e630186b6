"""The settings of the Lasso tab."""

from sparsity_core.geometry import LESSON_ELONGATION, LESSON_TILT, POWER
from sparsity_core.lasso import FEATURES, MANY_SAMPLES, R2, SAMPLES
from sparsity_lab.settings.kinds import Choice, Count, Dial, decades, stops
from sparsity_lab.settings.model import ModelSettings

LAST_SEED = 999_999
GROUP = 20
"""How many of the many features are correlated with one another."""
_SAMPLE_STOPS = stops(SAMPLES.low, (30, 1), (100, 5), (300, 20), (1000, 100), (SAMPLES.high, 500))


def _counts(low: float, high: float) -> list[float]:
    return [count for count in (*range(1, 10), *decades(1, 5)) if low <= count <= high]


class LassoSettings(ModelSettings):
    part = Choice(
        "regression",
        "Part of the lesson",
        {"regression": "Regression", "geometry": "Geometry", "bayes": "Bayes", "many": "Many features"},
        "Four views of one penalty: what it does to a fit, why it makes zeros, which prior it is, and how it fares "
        "among thousands of features.",
    )
    penalty = Dial(
        None,
        "Penalty",
        "λ",
        (0.0, *decades(-7, 1)),
        "The price of each unit of |w|, against the mean squared error. It is twice scikit-learn's alpha.",
        automatic="cv",
    )
    samples = Count(100, "Samples", "N", _SAMPLE_STOPS, "The number of data points, from 10 to 5,000.")
    data_noise = Dial(
        0.01,
        "Noise",
        "σ",
        stops(0, (0.01, 0.001), (0.05, 0.005), (0.1, 0.01), (0.3, 0.025), (1, 0.1)),
        "The standard deviation of the noise added to the cubic.",
    )
    data_seed = Count(697, "Seed", "", (0, LAST_SEED), "The same seed always draws the same data.")
    power = Dial(
        1,
        "Exponent",
        "p",
        stops(POWER.low, (POWER.high, 0.05)),
        "The shape of the set ‖w‖_p ≤ t. At p = 0 it is the two axes, whatever the radius.",
    )
    tilt = Dial(LESSON_TILT, "Tilt of the bowl", "", stops(0, (180, 1)), "The direction of its long axis, in degrees.")
    elongation = Dial(
        LESSON_ELONGATION,
        "Elongation",
        "e",
        stops(0, (0.95, 0.01)),
        "The bowl's matrix A has eigenvalues 1 − e and 1 + e. Correlated features make it long and thin.",
    )
    scale = Dial(
        0.1,
        "Prior scale",
        "b",
        stops(0.01, (0.2, 0.005), (0.5, 0.01), (1, 0.05)),
        "The scale of the Laplace prior, and the standard deviation of the normal one.",
    )
    observation = Dial(
        0.15, "Observed mean", "ȳ", stops(-1, (1, 0.01)), "The mean of N noisy measurements of one weight."
    )
    bayes_noise = Dial(1, "Noise", "σ", stops(0.1, (2, 0.05)), "The standard deviation of one measurement.")
    bayes_samples = Count(50, "Measurements", "N", _SAMPLE_STOPS, "How many measurements the mean is taken of.")
    many_penalty = Dial(
        None,
        "Penalty",
        "λ",
        decades(-3, 3),
        "The price of the weights, against the mean squared error. It is twice scikit-learn's alpha.",
        automatic="best",
    )
    many_samples = Count(1000, "Samples", "", _counts(MANY_SAMPLES.low, MANY_SAMPLES.high), "The rows of the data.")
    many_features = Count(20_000, "Features", "", _counts(FEATURES.low, FEATURES.high), "The columns of the data.")
    many_relevant = Count(50, "Relevant features", "", _counts(1, 5000), "How many features matter, all equally.")
    many_r2 = Dial(
        0.7,
        "Explained",
        "R²",
        stops(R2.low, (R2.high, 0.01)),
        "The share of the response's variance that the true weights explain. The rest is noise.",
        share=True,
    )
    many_correlation = Dial(
        0, "Correlation", "", stops(0, (0.95, 0.05)), f"Between any two features of one group. The groups have {GROUP}."
    )
    many_mix = Dial(
        1,
        "Shape of the penalty",
        "m",
        (0, 0.01, 0.03, *stops(0.1, (1, 0.1), (1.25, 0.05)), 1.33, *stops(1.4, (1.9, 0.1))),
        "0 is ridge and 1 is the Lasso. Between them lies the elastic net, where m is scikit-learn's l1_ratio. "
        "Above 1 it is MCP, which levels off ever sooner on its way to L0. Its reach is 1/(m − 1).",
        share=True,
    )
    many_map = Choice(
        "recovery",
        "Map",
        {"recovery": "Recovery", "winners": "Winner"},
        "Where the Lasso finds noiseless weights exactly, or which of ridge, the Lasso and MCP predicts best.",
    )
    many_fit = Choice(
        0, "Real fit", {0: "Off", 1: "On"}, "Draws one data set of this size, fits it, and lays it over the theory."
    )
    many_seed = Count(0, "Seed", "", (0, LAST_SEED), "The same seed always draws the same data.")
