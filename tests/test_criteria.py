"""The 2012 paper's criteria: their numbers against plain versions, and their readings."""

import pickle

import numpy as np
import pytest
import reference
from numpy.testing import assert_allclose
from scipy.linalg import orthogonal_procrustes

import jadeica


@pytest.fixture(params=["simulated", "measured"])
def five(request):
    """Five pure spectra."""
    if request.param == "simulated":
        return jadeica.simulate.infrared().sources
    real = request.getfixturevalue("real")
    axis = real("pure_ir_paper3", "axis")
    liquids = [
        np.interp(axis, real("pure_ir_pnnl_cc0", "axis"), row)
        for row in real("pure_ir_pnnl_cc0")[[2, 7]]
    ]
    spectra = np.vstack([real("pure_ir_paper3"), liquids])
    return spectra / spectra.max(axis=1, keepdims=True)


@pytest.mark.parametrize("noise", [0.001, 0.1])
@pytest.mark.parametrize("seed", range(4))
def test_the_papers_experiment_gives_five(five, noise, seed):
    random = np.random.default_rng(seed)
    clean = random.uniform(size=(100, 5)) @ five
    X = clean + noise * np.sqrt(np.mean(clean**2)) * random.normal(size=clean.shape)
    assert [jadeica.ica_by_blocks(X, 10, blocks).n_components for blocks in (2, 4, 6, 10)] == [
        5
    ] * 4
    for criterion in (
        jadeica.durbin_watson,
        jadeica.ssr,
        jadeica.kmo,
        jadeica.sonic,
        jadeica.select_order,
    ):
        assert criterion(X, 10).n_components == 5


@pytest.mark.parametrize("blocks", [2, 3, 5])
def test_the_correlation_vector_is_the_papers(X, blocks):
    result = jadeica.ica_by_blocks(X, 6, blocks)
    for order in (1, 3, 5):
        models = [reference.jade(X[first::blocks], order) for first in range(blocks)]
        assert_allclose(result.correlations[order], reference.correlation_vector(models), atol=1e-6)
        assert result.matched[order].shape == (blocks * (blocks - 1) // 2, order)


def test_ways_to_split(X):
    def blocks(**options):
        return [block.tolist() for block in jadeica.ica_by_blocks(X[:6], 1, **options).blocks]

    assert blocks() == [[0, 2, 4], [1, 3, 5]] == blocks(split=list("ababab"))
    assert blocks(split="contiguous", n_blocks=3) == [[0, 1], [2, 3], [4, 5]]
    assert blocks(split=[[5, 0], [1, 2]]) == [[5, 0], [1, 2]]
    assert blocks(groups=[7, 7, 3, 3, 9, 9]) == [[0, 1, 4, 5], [2, 3]]
    assert blocks(split="random") == blocks(split="random") != blocks(split="random", seed=1)
    for bad in ([[0, 1], [1, 2]], [[0], [6]], [[0, 1]], 3):
        with pytest.raises(jadeica.InputError, match="share no row"):
            blocks(split=bad)


@pytest.mark.parametrize("shape", [(100, 800), (300, 257), (20, 9001)])
def test_residual_criteria_equal_those_of_each_ica_model(shape):
    X = jadeica.simulate.infrared(*shape, noise=1e-5).data.values + 2
    watson, ssr = jadeica.durbin_watson(X, 7), jadeica.ssr(X, 7)
    for order in (1, 4, 5):
        residuals = reference.residuals(X, reference.jade(X, order))
        assert_allclose(watson.values[order - 1], reference.durbin_watson(residuals), rtol=1e-6)
        assert_allclose(ssr.values[order - 1], np.linalg.norm(residuals), rtol=1e-7)
    assert np.median(watson.per_sample) == 5


def test_no_difference_crosses_a_fold_or_a_gap():
    eems = jadeica.simulate.fluorescence(20).data.values.reshape(20, 126, 111)[:, ::6, ::7].copy()
    eems[:, 3, 5] = eems[:, 9] = np.nan
    kept = np.isfinite(eems[0])
    residuals = np.full(eems.shape, np.nan)
    residuals[:, kept] = reference.residuals(eems[:, kept], reference.whiten(eems[:, kept], 3))
    steps = [np.nan_to_num(np.diff(residuals, axis=axis)) ** 2 for axis in (1, 2)]
    squares = np.nan_to_num(residuals) ** 2
    data = jadeica.Dataset(eems)
    assert_allclose(
        jadeica.durbin_watson(data, 3).values[2], steps[1].sum((1, 2)) / squares.sum((1, 2))
    )
    maps = jadeica.durbin_watson_maps(data, 3)
    assert_allclose(maps.by_excitation[2], (steps[0].sum(1) / squares.sum(1)).mean(0))
    assert_allclose(
        maps.by_emission[2, :9], (steps[1].sum(2)[:, :9] / squares.sum(2)[:, :9]).mean(0)
    )
    assert np.isnan(maps.by_emission[:, 9]).all()


def test_durbin_watson_knows_where_it_does_not_apply(X):
    shuffled = jadeica.durbin_watson(np.random.default_rng(0).permutation(X, axis=1), 10)
    assert shuffled.n_components is None and "unstructured" in shuffled.reading


def test_durbin_watson_reads_the_jump_and_not_the_level(real):
    assert jadeica.durbin_watson(real("ethanol_glucose_mir"), 10).n_components == 3
    assert jadeica.durbin_watson(real("corn_nir"), 15).n_components is None


def test_kmo_equals_its_definition(X):
    def off_diagonal(matrix):
        return (matrix**2 / np.outer(*[np.diag(matrix)] * 2)).sum() - len(matrix)

    X = X[:30] + 0.01 * np.random.default_rng(0).normal(size=(30, 800))
    for order, value in enumerate(jadeica.kmo(X, 6).values, 1):
        covariance = np.cov(reference.residuals(X, reference.whiten(X, order)))
        plain, partial = map(off_diagonal, (covariance, np.linalg.pinv(covariance, 1e-10)))
        assert value == pytest.approx(plain / (plain + partial))


def test_westad_is_the_jackknife(X):
    result = jadeica.westad(X, 5, "cross-validation", 4)
    whole, variance = reference.centre(result.sources), 0
    for segment in range(4):
        own = reference.jade(X[np.arange(100) % 4 != segment], 5)
        variance += (orthogonal_procrustes(own.T, whole.T)[0].T @ own - whole) ** 2
    assert_allclose(result.variance, 3 / 4 * variance, atol=1e-12)
    assert result.n_components is None
    assert (
        jadeica.westad(X, 8).n_components
        == jadeica.westad(X, 8, "cross-validation").n_components
        == 5
    )


def test_correlation_with_the_known(simulation, X):
    y = simulation.mixing[:, 2].copy()
    result = jadeica.correlation_with(X, 7, y)
    assert result.values[2, 0] == pytest.approx(
        reference.correlations(jadeica.fit(X, 3).mixing.T, y[None]).max()
    )
    assert jadeica.correlation_with(X, 7, spectrum=simulation.sources[4]).values.max() > 0.9
    unrelated = np.random.default_rng(1).normal(size=100)
    unrelated[3] = np.nan
    assert jadeica.correlation_with(X, 7, unrelated).n_components is None


def test_amari_and_minimum_distance(simulation):
    true = simulation.mixing
    perfect = jadeica.amari_index(true, true[:, ::-1] * [1, -2, 3, 4, 5])
    assert perfect < 1e-12 and perfect.minimum_distance < 1e-12 and perfect.reading == "good"
    # P = [[1, 0.5], [0, 1]]: rows give 1.5 + 1, columns 1 + 1.5, and 5 / 4 - 1 is 0.25.
    index = pickle.loads(pickle.dumps(jadeica.amari_index([[1, 0.5], [0, 1]], np.eye(2))))
    assert index == pytest.approx(0.25) and index.reading == "unacceptable"
    assert index.minimum_distance == pytest.approx(np.sqrt(0.2))
    with pytest.raises(jadeica.InputError, match="same shape"):
        jadeica.amari_index(true, true[:, :4])
