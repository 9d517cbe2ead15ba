"""Non-negative refinement, and matching against references."""

import cases
import measured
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


def overlapping(seed, rows=80, low=0.0, count=4, blur=1e-9):
    random = np.random.default_rng(seed)
    true = gaussian_filter1d(cases.bands(random, count), blur)
    amounts = random.uniform(low, 1, (rows, count))
    return amounts @ true + 3e-4 * random.normal(size=(rows, true.shape[1])), true, amounts


def paired(true, model):
    """Per true spectrum: its r with the source most like it, and that source."""
    between = reference.correlations(true, model.sources)
    return between.max(axis=1), between.argmax(axis=1)


@pytest.mark.parametrize(("rows", "low"), [(80, 0.7), (7, 0.0)], ids=["blend", "handful"])
def test_bands_resolve_what_no_sample_lacks(rows, low):
    for seed in range(8):
        X, true, _ = overlapping(seed, rows, low)
        pure = jadeica.refine(X, jadeica.fit(X, 4))
        assert paired(true, pure)[0].min() > 0.98


def test_measured_spectra_and_amounts(shared):
    errors = []
    for known in measured.known_sets(shared):
        if known.count > 1 and len(known.values) < 5000:
            data = jadeica.Dataset(known.values)
            pure = jadeica.refine(data, jadeica.fit(data))
            errors.append(measured.resolution_error(known, pure.mixing, pure.sources))
    assert np.mean([error for error in errors if error is not None]) < 0.06


def test_the_truth_lies_within_the_stated_ambiguity():
    margins = []
    for seed in range(20):
        for rows, low, blur in [(80, 0, 30), (10, 0, 30), (80, 0.5, 30), (10, 0, 1)]:
            X, true, _ = overlapping(seed, rows, low, blur=blur)
            pure = jadeica.refine(X, jadeica.fit(X, 4))
            r, source = paired(true, pure)
            margins += list(r - pure.ambiguity[source])
    assert np.mean(np.array(margins) > -0.02) >= 0.9


def test_true_negative_bands_are_kept():
    _, true, amounts = overlapping(0)
    true[0, 340:360] -= 0.8 * np.hanning(20)
    X = amounts @ true + 3e-4 * np.random.default_rng(0).normal(size=(80, 700))
    model = jadeica.fit(X, 4)
    pure = jadeica.refine(X, model)
    assert pure.sources.min() < 0 and "spectra keep negative values" in " ".join(pure.notes)
    assert pure.lack_of_fit < 1.2 * model.lack_of_fit and paired(true, pure)[0].min() > 0.98


def test_lack_of_fit(model, X):
    for fitted in (model, jadeica.refine(X, model)):
        expected = np.linalg.norm(fitted.residuals(X)) / np.linalg.norm(X)
        assert_allclose(fitted.lack_of_fit, expected, rtol=1e-4)


def test_loud_variables_do_not_take_the_components():
    X, true, _ = overlapping(0)
    X[:, :20] += 0.5 * np.random.default_rng(1).normal(size=(80, 20))
    pure = jadeica.refine(X, jadeica.fit(X, 4))
    assert reference.mismatch(true[:, 20:], pure.sources[:, 20:]) < 0.02


def test_known_spectra_are_held_and_must_be_there():
    X, true, _ = overlapping(3, 10, 0.4, blur=40)
    model = jadeica.fit(X, 4)
    pure = jadeica.refine(X, model, known=true[:2])
    r, source = paired(true[:2], pure)
    assert r.min() > 0.999 and pure.ambiguity[source].min() > 0.99
    assert pure.ambiguity.mean() > jadeica.refine(X, model).ambiguity.mean()
    with pytest.raises(jadeica.InputError, match="not in these mixtures"):
        jadeica.refine(X, model, known=overlapping(9)[1][0])
    with pytest.raises(jadeica.InputError, match="copies"):
        jadeica.refine(X, model, known=true[[0, 0]])


def test_closure_gives_fractions():
    X, true, amounts = overlapping(0)
    closed = X / amounts.sum(axis=1, keepdims=True)
    pure = jadeica.refine(closed, jadeica.fit(closed, 4), closure=True)
    fractions = amounts / amounts.sum(axis=1, keepdims=True)
    assert_allclose(pure.mixing[:, paired(true, pure)[1]], fractions, atol=0.03)
    assert_allclose(pure.project(closed), pure.mixing, atol=1e-10)
    with pytest.raises(jadeica.InputError, match="cannot sum to 1"):
        jadeica.refine(X, jadeica.fit(X, 4), closure=True)


def test_fluorophores_against_an_svd(real):
    pure = jadeica.refine(real("amino_eem"), jadeica.fit(real("amino_eem")))
    found = pure.fluorophores()
    for index, source in enumerate(pure.sources):
        left, values, right = np.linalg.svd(pure.grid.fold(source))
        product = np.outer(found.emission[index], found.excitation[index])
        assert_allclose(product, values[0] * np.outer(left[:, 0], right[0]), atol=1e-3)
        assert_allclose(found.obeys[index], values[0] ** 2 / np.sum(values**2), atol=1e-6)


def test_large_lobes_bring_both_kinds_of_source(tmp_path):
    X = overlapping(1, blur=30)[0]
    analysis = jadeica.analyze(X)
    assert analysis.pure.nonnegative and "negative lobes" in analysis.notes[-1]
    analysis.write(tmp_path, figures=None)
    assert "As non-negative spectra" in (tmp_path / "report.html").read_text("utf-8")
    assert jadeica.analyze(reference.centre(X)).pure is None


def test_the_estimator_and_the_model_file(X, tmp_path):
    estimator = jadeica.ICA(5, nonnegative=True).fit(X)
    assert estimator.components_.min() >= 0
    estimator.model_.save(tmp_path / "pure")
    assert_allclose(jadeica.load(tmp_path / "pure").ambiguity, estimator.model_.ambiguity)
