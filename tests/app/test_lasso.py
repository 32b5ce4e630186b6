"""The Lasso tab without a browser."""

import csv
import math

import numpy as np
import pytest

from sparsity_core.lasso import cubic_example, many_features, real_fits
from sparsity_lab.drawing import downloads
from sparsity_lab.settings.functions import call_with
from sparsity_lab.tabs.lasso.many.sentences import count
from sparsity_lab.tabs.lasso.regression import COEFFICIENTS
from sparsity_lab.wording import figures
from tests.app.visitor import Visit


def Page(query=""):
    return Visit(f"tab=lasso&{query}")


@pytest.mark.parametrize(
    ("query", "phrase"),
    [
        ("", "0.198x + 0.301x² + 0.396x³**, and **8 spurious"),
        ("penalty=0", "20 of 20"),
        ("penalty=10", "every coefficient to zero"),
        ("data_noise=0&penalty=0", "0.200x + 0.300x² + 0.400x³**, and **no spurious"),
        ("samples=12&penalty=0", "Many fits pass through"),
        ("samples=21&data_noise=1&penalty=0", "did not converge at"),
        ("part=geometry", "λ = 0.340, and no other"),
        ("part=geometry&radius=0.3", "w₂ is exactly zero"),
        ("part=geometry&radius=0", "Every penalty from 0.840 up"),
        ("part=geometry&radius=0&power=2", "No finite penalty"),
        ("part=geometry&radius=1", "Every radius from 0.700 up"),
        ("part=geometry&w1=0.6&w2=-0.1&radius=0.7", "already in the set"),
        ("part=geometry&power=2&w1=0.2&w2=0.5&radius=0.1&elongation=0.5", "only by coincidence"),
        ("part=geometry&w1=0&w2=0", "Every penalty and every radius"),
        ("part=geometry&power=1.5&tilt=100&elongation=0.95", "neither weight is zero"),
        ("part=geometry&power=0", "Only the axes"),
        ("part=geometry&power=0.05", "no penalty need match"),
        ("part=bayes&observation=0.2", "the mode is exactly zero"),
        ("part=bayes&observation=0", "favours neither sign"),
        ("part=bayes&observation=-1&scale=1&bayes_noise=0.1&bayes_samples=5000", "pulled in"),
        ("part=bayes&observation=1&scale=0.01&bayes_noise=2&bayes_samples=10", "λ/2 = 40.0"),
        ("part=many", "49.9 of the 50 relevant** features and **353 false ones"),
        ("part=many&many_penalty=0.25", "0.919** of the variance, against 0.503 at the best λ"),
        ("part=many&many_penalty=0.35", "under 0.1 false ones"),
        ("part=many&many_penalty=1000", "next to nothing"),
        ("part=many&many_mix=0&many_features=1000&many_penalty=0.001", "ridge keeps **all 1,000 features"),
        ("part=many&many_mix=0.01&many_samples=50&many_r2=0.05", "No λ lets the elastic net predict even 1% better"),
        ("part=many&many_features=2000&many_relevant=2000&many_samples=120", "the mean does, though the best error is"),
        ("part=many&many_mix=1.33", "against at best 0.503 for the Lasso and"),
        ("part=many&many_mix=1.9&many_r2=1&many_map=winners", "MCP picks"),
        ("part=many&many_mix=1.33&many_correlation=0.05&many_features=200", "so this is the Lasso"),
        ("part=many&many_features=100&many_relevant=5000", "all are taken as relevant"),
        ("part=many&many_relevant=1&many_features=100000&many_samples=20000&many_fit=1", "No real fit at this size"),
        ("part=many&many_r2=1", "below the slider's end"),
        ("part=many&many_correlation=0.3", "pure Lasso on independent features"),
    ],
)
def test_the_words_pictures_and_snippet_agree(query, phrase, capsys, caplog):
    page = Page(query)
    texts = dict(call_with(page.session.tab.view.texts[0].write, page.session.values()))
    texts.pop("penalty", None)
    assert phrase in " ".join(texts.values())
    assert not any(reply["notices"] for reply in page.replies)
    assert not caplog.records
    for frame in page.frames().values():
        assert frame.note or any(columns["x"].size for columns in frame.layers.values())
        assert all(-math.inf < low < high < math.inf for low, high in (frame.x_range, frame.y_range))
        for columns in frame.layers.values():
            assert (np.isfinite(columns["x"]) == np.isfinite(columns["y"])).all()

    exec(page.snippet(), {})
    printed = dict(line.split(" ", 1) for line in capsys.readouterr().out.splitlines())
    assert len(printed.keys() & texts.keys()) >= 3
    for name in printed.keys() & texts.keys():
        shown = texts[name].removeprefix("≥ ").removesuffix(" of 20").replace("any", "0")
        value = float(printed[name])
        assert shown in (printed[name], figures(value), figures(round(value, 14)), count(value)), name


def test_past_the_end_of_mcps_path_the_page_marks_the_range_and_gives_no_numbers():
    page = Page("part=many&many_mix=1.33&many_penalty=0.01")
    end, frames = many_features(samples=1000, features=20000, relevant=50, r2=0.7, reach=3).least_penalty, page.frames()
    assert page.words("outcome").startswith(f"Below λ = {figures(end)} MCP is unstable")
    assert page.words("many_error") == "–"
    error, picks = frames["lasso-many-error"].layers, frames["lasso-many-picks"].layers
    assert error["unstable"]["x"].max() == pytest.approx(error["MCP"]["x"].min()) == end
    assert picks["end"]["y"] == pytest.approx(picks["MCP"]["y"][-1])
    assert ("Lasso" in picks, "current" in picks, "current" in error) == (True, False, False)


def test_no_best_penalty_is_named_on_a_flat_line():
    page = Page("part=many&many_features=2000&many_relevant=2000&many_samples=120")
    frame = page.frames()["lasso-many-error"]
    assert (frame.caption, "best" in frame.layers, "best ridge" in frame.layers) == (
        "no λ helps by even 1%",
        False,
        True,
    )
    assert "predicts best" not in page.words("outcome")


def test_the_penalty_shows_the_cross_validated_value_and_survives_a_link():
    page = Page()
    assert page.values["penalty"] == "0.000609"
    page.set(penalty=0.02)
    assert (page.values["penalty"], page.values["cross_validated"]) == ("0.02", "")
    assert Page(page.link).settings.penalty == 0.02
    assert "penalty=cv" in page.set(penalty="CV")["link"]


@pytest.mark.parametrize(
    ("query", "words"), [("samples=9", "[10, 5000]"), ("samples=5001", "[10, 5000]"), ("penalty=-1", "or cv")]
)
def test_a_bad_value_is_refused_with_what_is_allowed(query, words):
    (notice,) = Page(query).replies[0]["notices"]
    assert words in notice


def test_a_new_draw_takes_the_next_seed():
    page = Page()
    page.request({"action": "draw"})
    assert page.words("lasso_error") == figures(cubic_example(698).lasso.error)


def test_the_table_holds_signed_coefficients_and_no_stand_ins():
    plot, frame = COEFFICIENTS, Page().frames()[COEFFICIENTS.name]
    rows = [row.split(",") for row in downloads.table(plot, frame, {}).splitlines()[1:]]
    example = cubic_example()
    expected = [*example.path.at(example.penalty).coefficients, *example.ridge_coefficients]
    assert [float(row[3]) for row in rows] == expected


def test_the_diamond_catches_its_share_of_best_fits_and_the_disc_none():
    frames = Page("part=geometry&radius=0.5").frames()
    # Four right triangles of height 1 − t, in a square of area 4.
    assert frames["lasso-zeros"].caption == "**25%** of them; disc: 0%"
    match = frames["lasso-match"].layers["match"]
    # Along the axis λ = 0.84 − 2t, until the solution leaves the corner at t = 0.3.
    assert match["y"] == pytest.approx(np.maximum(0.84 - 2 * match["x"], 0.6 * (0.7 - match["x"])), abs=1e-12)


def test_a_real_fit_comes_on_request_and_travels_with_links_and_downloads():
    def fitted(page):
        rows = csv.DictReader(page.download("lasso-many-picks", "csv").decode("utf-8-sig").splitlines())
        return [(float(row["x"]), float(row["y"]), row["many_seed"]) for row in rows if "real fit" in row["series"]]

    page = Page("part=many&many_samples=200&many_features=500&many_relevant=10")
    assert (fitted(page), "many_seed" in page.link) == ([], False)
    page.set(many_fit=1)
    page.request({"action": "draw"})
    fits = list(real_fits(many_features(samples=200, features=500, relevant=10, r2=0.7), 1))
    assert fits[0].false == 0
    assert fitted(Visit(page.link)) == [(fit.real, fit.false, "1") for fit in fits]
    assert page.settle(extras=True).layer("lasso-many-error", "real fit")["y"] == pytest.approx(
        [fit.error for fit in fits]
    )
