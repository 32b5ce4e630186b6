"""`sparsity-lab discover`."""

import io

import numpy as np
import pandas as pd
import pytest

import sparsity_core as sc
from sparsity_lab.cli import main

RANDOM = np.random.default_rng(0)
X = pd.DataFrame(RANDOM.normal(size=(90, 40)).round(4)).add_prefix("g").add_prefix("S", axis=0).rename_axis("sample")
SAMPLES = pd.DataFrame(
    {
        "disease": np.where(X["g3"] - X["g7"] + RANDOM.normal(0, 0.5, 90) > 0, "sick", "healthy"),
        "age": RANDOM.integers(20, 80, 90),
        "batch": RANDOM.integers(1, 4, 90),
    },
    X.index,
)
ASKED = "--outcome disease --covariates age --categorical batch"
NUMBERED = pd.Index(range(100, 190), name="code")


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    def run(inputs, samples, options=ASKED, **form):
        monkeypatch.chdir(tmp_path)
        inputs.to_csv("x.csv", **form)
        if samples is not None:
            samples.to_csv("samples.csv", **form)
        code = main(["discover", "x.csv", *["--samples", "samples.csv"] * (samples is not None), *options.split()])
        return code, *capsys.readouterr()

    return run


@pytest.mark.parametrize(
    ("inputs", "samples", "form"),
    [
        (X, SAMPLES.sort_index(), {}),
        (X, SAMPLES, {"sep": ";", "decimal": ","}),
        (X, SAMPLES, {"index": False, "sep": "\t"}),
        (X.T.rename_axis("gene"), SAMPLES[::-1], {}),
        (X.set_axis(NUMBERED), SAMPLES.set_axis(NUMBERED)[::-1], {}),
        (X, SAMPLES.reindex([*X.index, "not measured"]).fillna({"age": 1}), {}),
        (X.join(SAMPLES), None, {}),
    ],
)
def test_each_layout_gives_the_library_s_table(command, inputs, samples, form):
    code, out, err = command(inputs, samples, **form)
    found = pd.read_csv(io.StringIO(out), index_col="input")
    wanted = sc.discover(X, SAMPLES["disease"], covariates=SAMPLES[["age", "batch"]].astype({"batch": "category"}))
    pd.testing.assert_frame_equal(found, wanted, check_names=False, rtol=1e-3)
    assert (code, found["picked"][["g3", "g7"]].all()) == (0, True)
    assert "of 40 inputs from 90 samples, at a false discovery rate of 10%" in err
    assert "A positive z goes with disease = sick" in err


@pytest.mark.parametrize(
    ("samples", "options", "message"),
    [
        (SAMPLES, "--outcome Disease", "samples.csv has no columns named 'Disease': it has ['disease', 'age'"),
        (SAMPLES[1:], ASKED, "has no row named 'S0'"),
        (SAMPLES.assign(age=SAMPLES["age"].mask(X.index == "S4")), ASKED, "in column 'age', row 'S4'"),
        (SAMPLES, f"{ASKED} --fdr 10", "write 10%"),
        (SAMPLES, f"{ASKED} -o samples.csv", "would replace the input"),
    ],
)
def test_a_fault_is_named_and_nothing_is_written(command, samples, options, message):
    code, out, err = command(X, samples, options)
    assert (code, out) == (2, "")
    assert message in err
