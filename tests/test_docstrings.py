"""Every function and method that the docs name says what it takes and gives, with an example that runs."""

import doctest
import inspect
import re
from operator import attrgetter

import pytest

import sparsity_core as sc
import sparsity_lab as lab
from tests.test_docs import PAGES

MANUAL = "\n".join(text for path, text in PAGES.items() if path.name != "development.md")
PACKAGES = {"sc": sc, "lab": lab}
RESULTS = (
    *(sc.Solution, sc.Curve, sc.FixedPoint, sc.Plan),
    *(sc.experiments.Runs, sc.experiments.Check, sc.experiments.Dataset),
    *(sc.lasso.ManyFeatures, sc.lasso.path.LassoPath),
)
CALLED = [attrgetter(name)(PACKAGES[package]) for package, name in re.findall(r"\b(sc|lab)\.([\w.]+)\(", MANUAL)]
EXPORTED = [getattr(package, name) for package in PACKAGES.values() for name in package.__all__]
METHODS = [
    method for result in RESULTS for name, method in inspect.getmembers(result) if re.search(rf"[`.]{name}\(", MANUAL)
]
PUBLIC = dict.fromkeys(filter(inspect.isfunction, (*CALLED, *EXPORTED, *METHODS)))


@pytest.mark.slow
@pytest.mark.parametrize("function", PUBLIC, ids=attrgetter("__qualname__"))
def test_the_docstring_gives_the_arguments_the_result_and_a_true_example(function):
    text = inspect.getdoc(function)
    arguments = text.partition("Args:")[2].partition("Returns:")[0]
    assert set(inspect.signature(function).parameters) - {"self"} <= set(re.findall(r"\w+", arguments))
    assert "Returns:" in text
    example = doctest.DocTestParser().get_doctest(text, {}, function.__qualname__, None, None)
    failed, attempted = doctest.DocTestRunner().run(example)
    assert (failed, attempted > 1) == (0, True)
