"""Preprocessing, and its replay on new data."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.signal import savgol_filter

import jadeica


@pytest.mark.parametrize(("window", "degree", "derivative"), [(5, 2, 0), (11, 3, 1), (21, 2, 2)])
def test_steps_equal_scipys_and_cross_no_gap(simulation, window, degree, derivative):
    data = simulation.data
    prepared = jadeica.prepare(
        data,
        ranges=[(1800, 600), (2700, 3200)],
        smooth=window,
        degree=degree,
        derivative=derivative,
        snv=True,
    )
    parts = [(low <= data.axis) & (data.axis <= high) for low, high in [(2700, 3200), (600, 1800)]]
    step = data.axis[1] - data.axis[0]
    smooth = np.hstack(
        [savgol_filter(data.values[:, part], window, degree, derivative, step) for part in parts]
    )
    expected = (smooth - smooth.mean(1, keepdims=True)) / smooth.std(1, ddof=1, keepdims=True)
    assert_allclose(prepared.values, expected, atol=1e-9)
    assert_array_equal(prepared.axis, data.axis[np.any(parts, axis=0)])
    plain = jadeica.prepare(data, smooth=window, degree=degree, derivative=derivative)
    assert_allclose(
        plain.values, savgol_filter(data.values, window, degree, derivative, step), atol=1e-11
    )


def test_a_model_replays_the_steps(simulation):
    data = simulation.data
    prepared = jadeica.prepare(data, ranges=(600, 3200), smooth=7, snv=True)
    model = jadeica.fit(prepared)
    backwards = jadeica.Dataset(data.values[:, ::-1], data.axis[::-1])
    for given in (data, data.values, prepared, backwards):
        assert_allclose(model.project(given), model.mixing, atol=1e-10)
    assert_array_equal(model.project(data.values[5]), model.project(data)[5])
    for bad, message in [
        (jadeica.Dataset(data.values, data.axis + 2), "does not match"),
        (data.values[:, 1:], "799 variables"),
        (jadeica.prepare(data, snv=True), "another way"),
    ]:
        with pytest.raises(jadeica.InputError, match=message):
            model.project(bad)


def test_scatter_masks():
    data = jadeica.simulate.fluorescence(24).data
    emission, excitation = data.grid.coordinates()
    water = 1e7 / (1e7 / excitation - 3400)
    scatter = (abs(emission - excitation) < 9) | (abs(emission - water) < 5)
    spoiled = data.changed(values=data.values + 1e3 * scatter)
    first, second = (jadeica.prepare(one, rayleigh=9, raman=5) for one in (data, spoiled))
    assert_array_equal(first.values, second.values)
    assert_array_equal(np.isnan(first.grid.fold(first.values[0])).ravel(), scatter)


@pytest.mark.parametrize(
    ("steps", "message"),
    [
        ({"ranges": (1, 2)}, "outside the axis"),
        ({"ranges": (1, 2, 3)}, "pairs"),
        ({"smooth": 4}, "odd"),
        ({"derivative": 1}, "derivative needs it"),
        ({"rayleigh": 10}, "EEMs"),
    ],
)
def test_bad_steps(simulation, steps, message):
    with pytest.raises(jadeica.InputError, match=message):
        jadeica.prepare(simulation.data, **steps)


@pytest.mark.parametrize(("degree", "derivative"), [(2, 0), (2, 1), (4, 2)])
def test_an_uneven_axis_gets_a_polynomial_fit_at_each_point(degree, derivative):
    random = np.random.default_rng(0)
    axis = 1e7 / np.cumsum(random.uniform(15, 30, 60) + np.eye(60)[0] * 4000)
    X = random.normal(size=(3, 60))
    found = jadeica.prepare(
        jadeica.Dataset(X, axis), smooth=9, degree=degree, derivative=derivative
    )
    for column in range(60):
        start = np.clip(column - 4, 0, 51)
        near = slice(start, start + 9)
        fit = np.polynomial.Polynomial.fit(axis[near], X[1, near], degree)
        assert found.values[1, column] == pytest.approx(fit.deriv(derivative)(axis[column]))


def test_no_filter_crosses_a_gap_in_the_axis():
    axis = np.r_[600:700, 1500:1503, 2800:2900].astype(float)
    data = jadeica.Dataset([axis + 500 * (axis > 1000), 2 * axis], axis)
    slopes = jadeica.prepare(data, smooth=7, derivative=1)
    assert_allclose(slopes.values, np.repeat([[1], [2]], 200, axis=1))
    assert "Left out 3 variables" in slopes.notes[0]
    assert_allclose(jadeica.difference(data), np.repeat([[1], [2]], 200, axis=1))
    assert_allclose(jadeica.highpass(data, 0.1), 0, atol=1e-9)
    finer = np.r_[0:100:5, 100:120:0.5]
    assert jadeica.difference(jadeica.Dataset([finer, finer], finer)).shape == (2, 59)
