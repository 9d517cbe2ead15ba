"""select_order: right under real-world faults, and honest where the data do not decide."""

import itertools

import cases
import numpy as np
import pytest
import reference
from numpy.testing import assert_allclose, assert_array_equal

import jadeica


@pytest.mark.parametrize("fault", cases.FAULTS)
def test_each_fault(fault):
    for seed in range(10):
        X, count = cases.spoiled([fault], seed)
        assert jadeica.select_order(X).n_components == count, seed


def test_pairs_of_faults():
    spoiled = [
        cases.spoiled(pair, seed)
        for pair in itertools.combinations(cases.FAULTS, 2)
        for seed in range(3)
    ]
    assert np.mean([jadeica.select_order(X).n_components == count for X, count in spoiled]) >= 0.97


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("carbs_raman", 3),
        ("als2004_hplc_dad", 4),
        ("ethanol_glucose_mir", 3),
        ("dorrit_eem", 5),
        ("uvvis_kinetics", 3),
    ],
)
def test_real_sets_of_known_order(real, name, expected):
    assert [jadeica.select_order(real(name), seed=seed).n_components for seed in range(10)] == [
        expected
    ] * 10


@pytest.mark.parametrize("name", ["corn_nir", "grapes_visnir", "olive_oil_eem", "tecator_nir"])
def test_real_sets_of_unknown_order_are_not_clear(real, name):
    order = jadeica.select_order(real(name))
    assert order.status == "ambiguous" and len(order.candidates) > 1


def test_a_curve_that_dips_and_recovers():
    order = jadeica.select_order(jadeica.simulate.fluorescence().data)
    assert (order.n_components, order.status) == (17, "clear")
    assert np.median(order.agreement, axis=0)[8:15].min() < 0.5
    assert order.candidates[0] == 17 and order.support[17] == 1


def test_alternating_faces_after_snv():
    for seed in range(5):
        fruit = jadeica.prepare(jadeica.simulate.fruit(seed=seed).data, snv=True)
        assert jadeica.select_order(fruit).n_components == 6
    assert jadeica.ica_by_blocks(fruit, 10).n_components < 6


def test_clear_answers_never_exceed_the_truth_near_the_detection_limit():
    statuses = set()
    for seed, strength in enumerate(np.geomspace(0.5, 20, 120)):
        X, count = cases.fading(seed, strength)
        order = jadeica.select_order(X)
        statuses.add((order.status, order.n_components - count))
    assert statuses == {("clear", -1), ("ambiguous", -1), ("ambiguous", 0), ("clear", 0)}


@pytest.mark.parametrize("shape", [(60, 700), (200, 18), (9, 50), (5000, 40)])
def test_noise_has_no_order(shape):
    for seed in range(5):
        noise = np.random.default_rng(seed).normal(size=shape)
        order = jadeica.select_order(noise)
        assert (order.n_components, order.status) == (0, "none")
    with pytest.raises(jadeica.NoOrderError, match="give the number"):
        jadeica.fit(noise)


def test_the_limit_widens_or_is_reported(X):
    random = np.random.default_rng(0)
    many = random.uniform(size=(200, 30)) @ cases.bands(random, 30, 2000) + 1e-3 * random.normal(
        size=(200, 2000)
    )
    assert jadeica.select_order(many).n_components == 30
    assert jadeica.select_order(many, 20).status != "clear"
    assert jadeica.select_order(X, 5).status == "at_limit"
    assert jadeica.select_order(jadeica.simulate.infrared(noise=0).data).status == "clear"


def test_a_tall_image_is_split_by_folds():
    image = jadeica.simulate.infrared(20_000, 150, noise=0.05).data.values
    image[123, 40] += 30
    model = jadeica.fit(image)
    assert model.n_components == 5 and model.order.wild_cells.tolist() == [[123, 40]]


def test_replicates_stay_together(X):
    random = np.random.default_rng(0)
    tripled = np.repeat(X[:12], 3, axis=0) + 1e-6 * random.normal(size=(36, 800))
    data = jadeica.Dataset(tripled, metadata={"Batch": np.repeat(list("abcdefghijkl"), 3)})
    assert jadeica.select_order(data, groups="batch").n_components == 5
    with pytest.raises(jadeica.NoOrderError, match=r"too few samples: 3.*fit\(X, 2\)"):
        jadeica.select_order(np.repeat(X[:3], 8, axis=0))


def test_wild_cells_are_named_and_set_aside(simulation, X):
    clean = jadeica.fit(X)
    peak = int(X.mean(axis=0).argmax())
    cells = [[3, 100], [3, 650], [40, 20], [40, 21], [77, peak]]
    X[tuple(np.transpose(cells))] += [100, 2, 5, 3, 0.4]
    before = X.copy()
    model = jadeica.fit(jadeica.Dataset(X, simulation.data.axis, simulation.data.names))
    assert_array_equal(X, before)
    assert model.order.wild_cells.tolist() == cells
    assert "sample mixture 4 at 3305.76 (column 100)" in model.notes[0]
    assert_allclose(model.sources, clean.sources, atol=0.01)
    assert reference.mismatch(reference.jade(X, 5), jadeica.fit(X, 5).sources) < 1e-8


@pytest.mark.parametrize("width", [0.01, 0.5, 1.0])
@pytest.mark.parametrize("present", [100, 30])
def test_a_real_narrow_band_is_a_source(X, width, present):
    line = np.exp(-0.5 * ((np.arange(800) - 400) / width) ** 2)
    X[:present] += np.outer(np.random.default_rng(0).uniform(size=present), line)
    order = jadeica.select_order(X)
    assert order.n_components == 6 and not len(order.wild_cells)


def test_a_source_behind_loud_noise_is_found_and_fitted():
    X, count = cases.spoiled(["loud edge", "minor source"], 0)
    X[:, -3:] += np.random.default_rng(0).normal(size=(len(X), 3))
    model = jadeica.fit(X)
    assert model.n_components == count and "weighted down" in model.notes[0]
    assert_allclose(model.sources, model.unmixing @ X, atol=1e-8)
    assert_allclose(model.project(X), model.mixing, atol=1e-10)
