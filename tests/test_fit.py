"""Models, against a plain NumPy JADE and against their own conventions."""

import pickle
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
import reference
from numpy.testing import assert_allclose, assert_array_equal
from picard import picard
from sklearn.decomposition import FastICA

import jadeica

ALGORITHMS = ["jade", "fastica", "infomax"]
REAL = [("carbs_raman", 3), ("als2004_hplc_dad", 4), ("corn_nir", 6), ("foetal_ecg", 8)]


def test_jade_equals_the_reference(X):
    assert reference.mismatch(reference.jade(X, 5), jadeica.fit(X, 5).sources) < 1e-10


@pytest.mark.parametrize(("name", "order"), REAL)
def test_jade_equals_the_reference_on_real_data(real, name, order):
    X = real(name)
    assert reference.mismatch(reference.jade(X, order), jadeica.fit(X, order).sources) < 1e-8


@pytest.mark.skipif(not shutil.which("Rscript"), reason="needs R with its JADE package")
@pytest.mark.parametrize(("name", "order"), [(None, 5), *REAL])
def test_jade_equals_r(request, X, tmp_path, name, order):
    X = request.getfixturevalue("real")(name) if name else X
    X.tofile(tmp_path / "in")
    script = Path(__file__).parents[1] / "benches" / "jade.R"
    arguments = [script, "JADE", "fit", *X.shape, order, tmp_path / "in", tmp_path / "out"]
    subprocess.run(["Rscript", *map(str, arguments)], check=True, capture_output=True)
    theirs = np.fromfile(tmp_path / "out").reshape(order, -1)
    assert reference.mismatch(theirs, jadeica.fit(X, order).sources) < 1e-8


@pytest.mark.parametrize("algorithm", ALGORITHMS)
@pytest.mark.parametrize("shape", [(100, 800), (400, 150)])
def test_conventions(algorithm, shape):
    X = jadeica.simulate.infrared(*shape).data.values + 3
    model = jadeica.fit(X, 5, algorithm)
    assert model.converged and model.order is None
    assert_allclose(model.sources, model.unmixing @ X, atol=1e-9)
    assert_allclose(model.sources.var(axis=1), 1)
    assert (model.sources.max(axis=1) >= -model.sources.min(axis=1)).all()
    assert (np.diff(model.explained) <= 0).all()
    residuals = X - model.mixing @ model.sources - model.offsets[:, None]
    assert_allclose(residuals, reference.residuals(X, model.sources), atol=1e-10)
    assert_allclose(model.residuals(X), residuals, atol=1e-10)
    assert_allclose(model.noise, residuals.std(), rtol=1e-5)
    assert_allclose(model.project(X), model.mixing, atol=1e-11)
    assert_allclose(model.unmix(X), model.sources, atol=1e-9)


def test_a_source_a_million_times_weaker_comes_out_right():
    random = np.random.default_rng(0)
    sources = random.laplace(size=(4, 3000))
    mixing = random.normal(size=(20, 4))
    equal, weak = (jadeica.fit(mixing * scales @ sources, 4) for scales in (1, [1, 1, 1e-3, 1e-6]))
    assert reference.mismatch(equal.sources, weak.sources) < 1e-9


def test_a_spectrum_alone_equals_its_row_in_a_batch(model):
    new = jadeica.simulate.infrared(40, seed=3).data.values
    together = model.project(new)
    assert_array_equal(model.project(new[17]), together[17])
    assert_array_equal(model.project(new[17:18] + 0)[0], together[17])
    assert_allclose(model.project(new + 5), together, atol=1e-12)


def test_samples_with_something_new_are_unexplained(model):
    new = jadeica.simulate.infrared(40, seed=3).data.values
    new[4, 300:310] += 0.02
    assert np.flatnonzero(model.projection(new).unexplained).tolist() == [4]


def test_remove_serves_new_spectra_and_new_recordings(model, X):
    assert_array_equal(model.remove(X, []), X)
    for rows in (100, 30):
        new = jadeica.simulate.infrared(rows, seed=3).data.values
        expected = new - model.project(new)[:, [1, 3]] @ model.sources[[1, 3]]
        assert_allclose(model.remove(new, [3, 1]), expected, atol=1e-12)
    first, second = np.split(jadeica.simulate.recording(6).data.values, 2, axis=1)
    fitted = jadeica.fit(first, 6)
    expected = second - fitted.mixing[:, :1] @ fitted.unmixing[:1] @ second
    assert_allclose(fitted.remove(second, [0]), expected, atol=1e-12)
    with pytest.raises(jadeica.InputError, match="from 0 to 4"):
        model.remove(X, [5])


def test_results_are_immutable_and_picklable(model):
    copy = pickle.loads(pickle.dumps(model))
    assert_array_equal(copy.sources, model.sources)
    assert "5 components" in repr(copy)
    with pytest.raises(ValueError, match="read-only"):
        copy.sources[0, 0] = 1
    with pytest.raises(AttributeError):
        copy.order.status = "none"


@pytest.mark.parametrize("contrast", ["logcosh", "exp", "cube"])
@pytest.mark.parametrize("deflation", [False, True])
def test_fastica_follows_scikit_learn_step_for_step(contrast, deflation):
    X = jadeica.simulate.recording(8, 5001).data.values
    start = np.random.default_rng(1).normal(size=(6, 6))
    peer = FastICA(
        6, algorithm="deflation" if deflation else "parallel", fun=contrast, w_init=start
    )
    theirs = peer.fit_transform(X.T).T
    settings = jadeica.FastICA(contrast=contrast, deflation=deflation, start=start, tolerance=1e-4)
    model = jadeica.fit(X, 6, settings)
    assert model.iterations == peer.n_iter_
    assert reference.mismatch(theirs, model.sources) < 1e-12


@pytest.mark.parametrize("extended", [False, True])
def test_infomax_reaches_picards_optimum(extended):
    X = jadeica.simulate.recording(8, 5001).data.values
    theirs = picard(X, ortho=False, extended=extended, random_state=0)[2]
    model = jadeica.fit(X, 8, jadeica.Infomax(extended=extended, tolerance=1e-6))
    assert model.converged and reference.mismatch(theirs, model.sources) < 1e-8


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_flat_and_peaked_sources_are_separated_by_default(algorithm):
    random = np.random.default_rng(0)
    sources = np.vstack([random.uniform(size=(2, 8000)), random.laplace(size=(2, 8000))])
    X = random.normal(size=(4, 4)) @ sources
    model = jadeica.fit(X, 4, algorithm)
    assert reference.mismatch(sources, model.sources) < 0.01
    assert jadeica.diagnose(X, model).labels == ("ok",) * 4


def test_not_converging_is_reported(X):
    with pytest.warns(jadeica.ConvergenceWarning, match="1 steps"):
        assert not jadeica.fit(X, 5, jadeica.FastICA(max_iterations=1)).converged


def test_the_users_own_algorithm(X):
    def own(whitened):
        return reference.jade(whitened * np.arange(len(whitened), 0, -1)[:, None], len(whitened))

    assert (
        reference.mismatch(jadeica.fit(X, 5).sources, jadeica.fit(X, algorithm=own).sources) < 1e-9
    )
    assert jadeica.ica_by_blocks(X, 6, algorithm=own).n_components == 5
    with pytest.raises(ZeroDivisionError):
        jadeica.fit(X, 3, lambda whitened: 1 // 0)
    with pytest.raises(jadeica.InputError, match="3 x 3"):
        jadeica.fit(X, 3, lambda whitened: np.eye(2))
