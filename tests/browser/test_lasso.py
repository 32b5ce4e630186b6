import numpy as np
import pytest

from sparsity_core.geometry import constrained_minimum
from sparsity_core.geometry.problem import LESSON_MATRIX
from sparsity_core.lasso import cubic_example, many_features
from sparsity_core.lasso.bayes import Posterior


def fitted(visitor):
    visitor.page.wait_for_function("!sparsityLab.values.fitting")
    return visitor.settle()


def drag_handle(visitor, plot, setting, x, y):
    box = visitor.find(f"[data-plot={plot}] .handle[data-x={setting}]").bounding_box()
    visitor.drag((box["x"] + box["width"] / 2, box["y"] + box["height"] / 2), visitor.pixel(plot, x, y))


def test_the_penalty_is_dragged_typed_and_cross_validated(visit):
    visitor, example = fitted(visit("tab=lasso")), cubic_example()
    assert (visitor.value("penalty"), visitor.text("spurious")) == ("0.000609", "8")
    assert visitor.layer("lasso-coefficients", "spurious")[0].size == 8
    visitor.type("penalty", 0)
    drag_handle(visitor, "lasso-path", "penalty", 0.01, 0.2)
    penalty = float(visitor.link()["penalty"])
    assert penalty == pytest.approx(0.01, rel=0.15)
    assert visitor.layer("lasso-fit", "lasso")[1] == pytest.approx(example.path.at(penalty).curve, abs=1e-6)
    fitted(visitor.press("Use the cross-validated λ").press("New draw"))
    assert {"penalty": "cv", "data_seed": "698"}.items() <= visitor.link().items()
    assert visitor.layer("lasso-fit", "lasso")[1] == pytest.approx(cubic_example(698).lasso.curve, abs=1e-5)


def test_geometry_and_bayes_lead_back_to_the_perceptron(visit):
    visitor = visit("tab=lasso&part=geometry").press("Disc")
    drag_handle(visitor, "lasso-constraint", "w1", 0.6, -0.2)
    center = [float(visitor.value(name)) for name in ("w1", "w2")]
    assert center == pytest.approx([0.6, -0.2], abs=0.02)
    expected = constrained_minimum(center, LESSON_MATRIX, 0.25, 2).w
    assert np.ravel(visitor.layer("lasso-constraint", "solution")) == pytest.approx(expected, abs=1e-6)
    assert (visitor.press("Reset").value("part"), visitor.text("w2")) == ("geometry", "0")

    visitor.choose("part", "bayes").type("observation", 0.1)
    assert visitor.text("mode") == "0"
    mean = Posterior.of_mean(1, 50, 0.1).mean([0.1])
    assert visitor.layer("lasso-posterior", "current mean")[0] == pytest.approx(mean, rel=1e-6)
    visitor.press("See it on Explore", role="link")
    assert (visitor.value("tab"), visitor.value("norm")) == ("explore", "L1")


def test_many_features_are_dragged_and_fitted(visit):
    visitor = visit("tab=lasso&many_samples=300&many_features=1000&many_relevant=20").choose("part", "many")
    drag_handle(visitor, "lasso-many-error", "many_penalty", 0.2, 0.5)
    fit = many_features(samples=300, features=1000, relevant=20, r2=0.7).at(float(visitor.link()["many_penalty"]))
    assert fit.penalty == pytest.approx(0.2, rel=0.1)
    assert np.ravel(visitor.layer("lasso-many-picks", "current")) == pytest.approx([fit.real, fit.false], rel=1e-5)
    visitor.page.get_by_role("button", name="Show a real fit").click()
    visitor.find(".fitting progress").wait_for()
    assert visitor.settle().layer("lasso-many-error", "real fit")[0].size == 25
    assert visitor.find(".fitting progress").count() == 0
    assert visitor.press("Best").link()["many_penalty"] == "best"

    visitor.press("MCP, towards L0")
    bent = many_features(samples=300, features=1000, relevant=20, r2=0.7, reach=3)
    assert visitor.layer("lasso-many-error", "unstable")[0].max() == pytest.approx(bent.least_penalty, rel=1e-5)
    assert visitor.layer("lasso-many-error", "real fit")[0].min() == pytest.approx(bent.least_penalty, rel=1e-5)
    assert visitor.layer("lasso-many-cost", "MCP")[1].max() == 1.5
    visitor.choose("many_map", "winners")
    assert visitor.find("[data-plot=lasso-many-recovery]").count() == 0
    assert visitor.layer("lasso-many-winners", "MCP 1–10%")[0].size
