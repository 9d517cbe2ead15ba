"""The two numbers: the sources that a chemist would count, and all that reproduces."""

import cases
import measured
import numpy as np
import pytest

import jadeica


def mixed(seed, rows=80, count=4, points=700, noise=1e-3):
    random = np.random.default_rng(seed)
    clean = random.uniform(size=(rows, count)) @ cases.bands(random, count, points)
    return clean, noise * random.normal(size=clean.shape), random


def shifted(seed):
    clean, noise, random = mixed(seed)
    axis = np.arange(clean.shape[1])
    return np.array([np.interp(axis + random.normal(0, 0.2), axis, row) for row in clean]) + noise


def test_measured_mixtures(shared):
    sets = [known for known in measured.known_sets(shared) if len(known.values) < 5000]
    orders = [jadeica.select_order(jadeica.Dataset(known.values)) for known in sets]
    right = np.array(
        [measured.is_right(o.n_components, s.count) for o, s in zip(orders, sets, strict=True)]
    )
    clear = np.array([order.status == "clear" for order in orders])
    assert (~right).sum() <= 4 and clear.sum() >= 8 and (clear & ~right).sum() <= 1


@pytest.mark.parametrize("seed", range(4))
def test_a_shifting_axis_reproduces_but_is_no_source(seed):
    X = shifted(seed)
    order = jadeica.select_order(X)
    assert order.n_components == 4 < order.n_reproducible
    assert "shift" in order.causes and "align the spectra" in order.explanation
    assert jadeica.fit(X).n_components == 4
    assert jadeica.fit(X, "reproducible").n_components == order.n_reproducible
    with pytest.warns(jadeica.OrderWarning):
        assert len(jadeica.ICA().fit(X).components_) == order.n_reproducible


@pytest.mark.parametrize("seed", range(4))
def test_a_bent_detector_is_named(seed):
    clean, noise, _ = mixed(seed)
    order = jadeica.select_order(clean - 0.1 * clean**2 / clean.max() + noise)
    assert order.n_components == 4 and "not linear" in order.explanation


@pytest.mark.parametrize(("rows", "count"), [(4, 2), (5, 3), (7, 4), (10, 7), (12, 5)])
def test_few_samples(rows, count):
    for seed in range(8):
        clean, noise, _ = mixed(seed, rows, count)
        order = jadeica.select_order(clean + noise)
        assert order.n_components == count, seed
        assert (rows < 8) == ("too few to split" in order.explanation)


def test_as_many_sources_as_samples_is_never_clear():
    for seed in range(8):
        clean, noise, _ = mixed(seed, 5, 7)
        assert jadeica.select_order(clean + noise).status != "clear"


def test_more_sources_than_half_the_bands():
    for seed in range(8):
        random = np.random.default_rng(seed)
        X = random.uniform(size=(200, 8)) @ random.gamma(1, size=(8, 12))
        assert jadeica.select_order(X + 1e-3 * random.normal(size=X.shape)).n_components == 8


def test_seventy_sources():
    clean, noise, _ = mixed(0, 300, 70, 3000)
    order = jadeica.select_order(clean + noise)
    assert order.n_components == 70 or (order.status == "at_limit" and order.n_components >= 64)


@pytest.mark.parametrize("seed", range(4))
def test_narrow_lines_with_counting_noise(seed):
    random = np.random.default_rng(seed)
    lines = np.zeros((4, 600))
    for source in lines:
        source[random.choice(600, 9, replace=False)] = random.uniform(50, 300, 9)
    analysis = jadeica.analyze(random.poisson(random.uniform(size=(70, 4)) @ lines))
    assert analysis.diagnosis.labels == ("ok",) * 4 and not len(analysis.order.wild_cells)


def test_a_line_in_two_samples_is_no_cosmic_ray():
    clean, noise, _ = mixed(0)
    clean[[5, 50], 333] += [1.0, 1.5]
    assert not len(jadeica.select_order(clean + noise).wild_cells)


def test_constant_columns_add_no_source():
    clean, noise, _ = mixed(0)
    X = clean + noise
    X[:, 100:110] = 5.0
    order = jadeica.select_order(X)
    assert order.n_components == 4 and "same value in every sample" in order.notes[0]


def test_noisy_variables_hide_no_source():
    clean, noise, _ = mixed(0)
    noise[:, :25] *= 1500
    model = jadeica.fit(clean + noise)
    assert model.n_components == 4 and model.variable_weights[:25].max() < 0.01


def test_an_ambiguous_number_comes_with_its_rivals(real):
    analysis = jadeica.analyze(real("corn_nir"))
    assert analysis.status == "ambiguous" and analysis.alternatives
    for count, model in analysis.alternatives.items():
        assert model.n_components == count and f"-k {count}" in analysis.summary()


def test_labels_are_measured_on_the_data_given(model, X):
    noise = np.random.default_rng(0).normal(size=X.shape)
    assert jadeica.diagnose(X, model).labels == ("ok",) * 5
    assert "ok" not in jadeica.diagnose(noise, model).labels


def test_one_band_cut_in_pieces_is_dependent():
    random, axis = np.random.default_rng(0), np.arange(500)
    X = np.exp(-(((axis - random.normal(250, 12, (150, 1))) / 20) ** 2))
    X += 1e-4 * random.normal(size=X.shape)
    model = jadeica.fit(X, "reproducible")
    assert model.order.n_components <= 2
    assert jadeica.diagnose(X, model).labels.count("dependent") >= 3


@pytest.mark.parametrize("rows", [7, 12, 20, 40])
def test_dependent_samples_are_no_exact_data(rows):
    clean, noise, _ = mixed(0, rows, 3)
    X = clean + noise
    for data in (X - X.mean(axis=0), np.vstack([X, X.mean(axis=0)])):
        assert jadeica.select_order(data).n_components == 3


def test_exact_data_with_few_samples():
    assert jadeica.select_order(mixed(0, 6, 3)[0]).status == "clear"
    assert jadeica.select_order(mixed(0, 10, 7)[0]).n_components == 7
