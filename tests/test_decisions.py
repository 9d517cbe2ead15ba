"""Calibration, control limits and the preprocessing that comes before them."""

import cases
import numpy as np
import pytest
import scipy.stats
from numpy.testing import assert_allclose, assert_array_equal
from pybaselines import Baseline
from sklearn.linear_model import Ridge
from sklearn.model_selection import LeaveOneGroupOut, cross_val_predict

import jadeica
from jadeica._model import ridge

SOURCES = cases.bands(np.random.default_rng(0), 4, 400)


def batches(count, seed, recipe=(0.5, 0.3, 0.2, 0), spread=0.03):
    random = np.random.default_rng(seed)
    amounts = recipe * random.normal(1, spread, (count, 4))
    return amounts @ SOURCES + 5e-4 * random.normal(size=(count, 400)), amounts


@pytest.mark.parametrize(("points", "size"), [(400, 1), (400, 3), (4, 6)])
def test_left_out_predictions_are_those_of_a_refit(monkeypatch, points, size):
    monkeypatch.setattr(ridge, "_SHRINKAGES", np.array([1e-4]))
    X, amounts = batches(36, 0, spread=0.3)
    X, y, groups = X[:, :: 400 // points], amounts[:, 0], np.arange(36) // size
    peer = Ridge(1e-4 * np.linalg.norm(X - X.mean(axis=0), 2) ** 2)
    calibration = jadeica.calibrate(X, y, groups)
    expected = cross_val_predict(peer, X, y, groups=groups, cv=LeaveOneGroupOut())
    assert_allclose(calibration.left_out[:, 0], expected, rtol=1e-7)
    assert_allclose(calibration.predict(X), peer.fit(X, y).predict(X), rtol=1e-7)


def test_uncertainties_are_the_size_of_the_errors(tmp_path):
    (X, amounts), (new, truth) = batches(40, 0, spread=0.3), batches(500, 1, spread=0.3)
    amounts[:5, 1] = np.nan
    jadeica.calibrate(jadeica.prepare(X, smooth=5), amounts[:, :2]).save(tmp_path / "c")
    calibration = jadeica.load(tmp_path / "c")
    errors = calibration.predict(new) - truth[:, :2]
    assert_allclose(errors.std(axis=0), calibration.rmsecv, rtol=0.4)
    assert_allclose((errors / calibration.uncertainty(new)).std(axis=0), 1, rtol=0.4)
    assert (calibration.uncertainty(new[0] + SOURCES[3]) > 3 * calibration.rmsecv).all()
    with pytest.raises(jadeica.InputError, match="4 independent samples"):
        jadeica.calibrate(X, amounts[:, 0], np.arange(40) % 4)


def test_false_alarms_keep_to_the_confidence():
    good = batches(500, 99)[0]
    models = [jadeica.fit(batches(30, seed)[0], 3) for seed in range(20)]
    assert np.mean([model.projection(good).flagged for model in models]) < 0.02
    assert 0.05 < np.mean([model.projection(good, 0.9).flagged for model in models]) < 0.15


def test_bad_batches_are_flagged_and_a_contaminant_is_named():
    model, good = jadeica.fit(batches(30, 0)[0]), batches(3, 1)[0]
    bad = [
        0 * good[0],
        good[1] / 2,
        batches(1, 2, (0.3, 0.5, 0.2, 0))[0][0],
        good[2] + 0.005 * SOURCES[3],
    ]
    projection = model.projection(bad, references=jadeica.Dataset(SOURCES, names="abcd"))
    assert projection.flagged.all() and projection.suspects[3][0] == "d"
    leverage = 1 / 30 + np.minimum(projection.t2, projection.t2_limit) / 29
    squares = (model.residuals(bad) ** 2).sum(axis=1)
    assert_allclose(projection.q, squares / (1 + leverage), atol=1e-12)
    assert projection.t2_limit >= 3 * 899 / (30 * 27) * scipy.stats.f.ppf(0.995, 3, 27)
    centred, inverse = (
        projection.proportions - model.mixing.mean(axis=0),
        np.linalg.inv(np.cov(model.mixing.T)),
    )
    assert_allclose(projection.t2, (centred @ inverse * centred).sum(axis=1), rtol=1e-4)


def test_a_class_and_a_property_find_their_components():
    X, amounts = batches(60, 0, spread=0.3)
    kinds = np.where(amounts[:, 1] > 0.3, "rich", "lean")
    data = jadeica.Dataset(X, metadata={"a": amounts[:, 0], "kind": kinds})
    analysis = jadeica.analyze(data, nonnegative=True, y=["a", "kind"], references=SOURCES)
    strengths = analysis.associations.strengths
    assert [analysis.matches.best[row] for row in strengths.argmax(axis=0)] == ["0", "1"]
    assert analysis.model.calibration.targets == ("a",)


def test_a_baseline_leaves_the_sources():
    random, axis = np.random.default_rng(0), np.linspace(0, 1, 1000)
    lines = np.exp(-(((axis - random.uniform(0.05, 0.95, (3, 6, 1))) / 0.004) ** 2)).sum(axis=1)
    glow = np.exp(-(((axis - random.uniform(0.3, 0.7, (60, 1))) / 0.6) ** 2))
    X = random.uniform(size=(60, 3)) @ lines + 3 * glow + 0.01 * random.normal(size=(60, 1000))
    data = jadeica.prepare(X, baseline="arpls")
    assert_allclose(data.values[0], X[0] - Baseline().arpls(X[0], lam=1e6)[0], atol=1e-6)
    assert jadeica.fit(data).n_components == 3


def test_blank_scatter_and_area_against_their_formulas(tmp_path):
    X = batches(20, 0, spread=0.3)[0] + 0.1
    data = jadeica.Dataset(X)
    assert_array_equal(jadeica.prepare(data, blank=SOURCES[3]).values, X - SOURCES[3])
    slopes, offsets = np.polyfit(X.mean(axis=0), X.T, 1)[:, :, None]
    assert_allclose(jadeica.prepare(data, msc=True).values, (X - offsets) / slopes)
    even = jadeica.Dataset(X, np.arange(400) / 2)
    assert_allclose(np.trapezoid(jadeica.prepare(even, normalize="area").values, even.axis), 1)
    steps = {"blank": 0.1 * SOURCES[3], "baseline": "asls", "msc": True, "normalize": "length"}
    model = jadeica.fit(jadeica.prepare(even, ranges=(20, 150), **steps), 2)
    model.save(tmp_path / "m")
    assert_allclose(jadeica.load(tmp_path / "m").project(X[:3]), model.mixing[:3])


@pytest.mark.parametrize("rows", [30, 600])
def test_training_residuals_are_each_rows_own(rows):
    X = batches(rows, 0)[0]
    model = jadeica.fit(X, 3)
    assert_allclose(model.training_residuals, model.residuals(X).std(axis=1), rtol=1e-6)
