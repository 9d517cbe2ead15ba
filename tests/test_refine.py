"""Non-negative refinement, and matching against references."""

import numpy as np
import pytest
import reference
from numpy.testing import assert_allclose
from scipy.ndimage import gaussian_filter1d
from scipy.optimize import nnls

import jadeica


@pytest.mark.parametrize(("noise", "worst"), [(0, 0.002), (0.001, 0.002), (0.1, 0.01)])
def test_pure_spectra_and_proportions(noise, worst):
    data, sources, mixing = jadeica.simulate.infrared(noise=noise)
    model = jadeica.refine(data, jadeica.fit(data))
    assert model.converged and model.sources.min() >= 0 and model.mixing.min() >= 0
    assert reference.mismatch(sources, model.sources) < worst
    assert reference.mismatch(mixing.T, model.mixing.T) < 2 * worst
    assert_allclose(model.project(data), model.mixing, atol=1e-12)
    assert_allclose(
        model.residuals(data),
        data.values - model.mixing @ model.sources - model.offsets[:, None],
        atol=1e-12,
    )


def test_projection_is_non_negative_least_squares(model, X):
    refined = jadeica.refine(X, model)
    new = np.random.default_rng(0).normal(size=(30, 5)) @ refined.sources
    expected = [nnls(reference.centre(refined.sources).T, row)[0] for row in reference.centre(new)]
    assert_allclose(refined.project(new), expected, atol=1e-10)


@pytest.mark.parametrize(
    ("key", "blur", "target"), [("X", 1e-9, 0.99), ("X_nir", 1e-9, 0.98), ("X", 25, 0.98)]
)
def test_correlated_real_spectra(real, key, blur, target):
    library, worst = gaussian_filter1d(real("pure_ir_pnnl_cc0", key), blur), []
    for seed in range(500, 515):
        random = np.random.default_rng(seed)
        true = random.permutation(library)[:5]
        true /= true.max(axis=1, keepdims=True)
        X = random.uniform(size=(100, 5)) @ true + 1e-3 * random.normal(size=(100, true.shape[1]))
        worst.append(1 - reference.mismatch(true, jadeica.refine(X, jadeica.fit(X, 5)).sources))
    assert np.median(worst) >= target


@pytest.mark.parametrize(
    ("name", "order", "target"),
    [("dorrit_eem", 5, 0.97), ("dorrit_eem", "auto", 0.97), ("amino_eem", 3, 0.99)],
)
def test_measured_concentrations(real, name, order, target):
    model = jadeica.refine(real(name), jadeica.fit(real(name), order))
    assert 1 - reference.mismatch(real(name, "A_true").T, model.mixing.T) >= target


def test_data_that_are_not_non_negative(X):
    for data in (jadeica.prepare(X, snv=True), np.diff(X), reference.centre(X), -X):
        with pytest.raises(jadeica.InputError, match="not non-negative"):
            jadeica.refine(data, jadeica.fit(data, 5))


def test_references_on_another_axis(simulation, model):
    fine = jadeica.simulate.infrared(2, 3000)
    references = jadeica.Dataset(fine.sources[:4, ::-1], fine.data.axis[::-1], "abcd")
    refined = jadeica.refine(simulation.data, model)
    matches = jadeica.match_sources(refined, references)
    expected = reference.correlations(refined.sources, simulation.sources).argmax(axis=1)
    assert matches.best == tuple([*"abcd", None][index] for index in expected)
    assert np.nanmin(matches.scores) > 0.99


def test_other_data_are_refused(model, X):
    with pytest.raises(jadeica.InputError, match="same order"):
        jadeica.refine(X[::-1], model)


def test_a_name_needs_a_good_match_that_stands_clear(simulation, model):
    pure = jadeica.refine(simulation.data, model)
    a, b, c, d, _ = simulation.sources
    library = jadeica.Dataset(
        [a, a + 0.001 * b, b, b, c + d], names=["a", "like a", "b", "b", "blend"]
    )
    matches = jadeica.match_sources(pure, library)
    assert [name for name in matches.best if name] == ["b"]
    assert matches.closest == tuple(library.names[n] for n in matches.correlations.argmax(axis=1))
    assert "no clear match" in matches.summary() and "no good match" in matches.summary()


def test_refining_keeps_the_icas_own_convergence(X):
    with pytest.warns(jadeica.ConvergenceWarning):
        model = jadeica.fit(X, 5, jadeica.FastICA(max_iterations=1))
    refined = jadeica.refine(X, model)
    assert (refined.converged, refined.iterations) == (False, 1)


def test_wild_cells_of_a_filtered_copy_are_not_put_into_the_data(simulation, X):
    filtered = jadeica.difference(X)
    filtered[3, simulation.sources[0].argmax()] += 5
    model = jadeica.fit(X, learn_on=filtered)
    assert len(model.order.wild_cells) == 1
    refined = jadeica.refine(X, model)
    assert_allclose(refined.project(X), refined.mixing, atol=1e-12)
