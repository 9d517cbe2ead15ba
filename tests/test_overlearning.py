"""The 1999 paper's spikes and bumps, and the guard against them."""

from collections import Counter

import cases
import numpy as np
import pytest
import reference
from numpy.testing import assert_allclose
from scipy import signal
from scipy.ndimage import uniform_filter1d
from scipy.stats import kurtosis

import jadeica

pytestmark = pytest.mark.filterwarnings(
    "ignore::jadeica.OverlearningWarning", "ignore::jadeica.ConvergenceWarning"
)


def labels_of(X, *arguments, **options):
    model = jadeica.fit(X, *arguments, **options)
    return model, np.array(jadeica.diagnose(X, model).labels)


@pytest.mark.parametrize("algorithm", [jadeica.FastICA, jadeica.Infomax])
def test_figure_one(algorithm):
    others, filtered = Counter(), Counter()
    for seed in range(4):
        data, sources, _ = jadeica.simulate.sparse_signals(seed=seed)
        assert set(labels_of(data, 3, algorithm())[1]) == {"ok"}
        model, labels = labels_of(data, 50, algorithm())
        true = reference.correlations(sources, model.sources).argmax(axis=1)
        assert set(labels[true]) == {"ok"}
        others.update(np.delete(labels, true))
        filtered.update(labels_of(uniform_filter1d(data.values, 10), 50, algorithm())[1])
    assert others["ok"] <= 0.05 * others.total()
    assert filtered["ok"] <= 0.1 * filtered.total() and filtered["bump"] > 0.5 * filtered.total()
    uncompressed = Counter(labels_of(data, 400, algorithm(max_iterations=80))[1])
    assert uncompressed["ok"] <= 20 and uncompressed["spike"] > 200


def test_true_components_are_ok_and_extra_ones_are_not():
    for fault in set(cases.FAULTS) - {"cosmic rays", "odd sample"}:
        X, count = cases.spoiled([fault], 0)
        assert set(labels_of(X, count)[1]) == {"ok"}, fault
        assert (labels_of(X, count + 3)[1] == "ok").sum() <= count, fault


@pytest.mark.parametrize(("order", "points", "width"), [(5, 500, 1), (20, 3000, 1), (20, 3000, 8)])
def test_chance_kurtosis_bounds_what_ica_finds_in_gaussian_noise(order, points, width):
    found, bounds = [], []
    for seed in range(10):
        noise = uniform_filter1d(np.random.default_rng(seed).normal(size=(order, points)), width)
        model = jadeica.fit(noise, order, jadeica.FastICA(contrast="cube"), kind="recording")
        diagnosis = jadeica.diagnose(noise, model)
        assert_allclose(diagnosis.kurtosis, kurtosis(model.sources, axis=1), atol=1e-9)
        assert diagnosis.n_components == 0
        found.append(diagnosis.kurtosis.max())
        bounds.append(diagnosis.chance_kurtosis)
    assert np.mean(bounds) / 5 < np.mean(found) < np.mean(bounds)


def test_effective_sample_size():
    noise = np.random.default_rng(0).normal(size=(8, 40_000))
    slow = signal.lfilter([1], [1, -0.9], noise)
    assert jadeica.effective_sample_size(noise) == pytest.approx(40_000, rel=0.01)
    assert jadeica.effective_sample_size(slow) == pytest.approx(40_000 * 0.19 / 1.81, rel=0.1)
    assert jadeica.supported_order(slow[:, :600]) < jadeica.supported_order(noise[:, :600]) == 8


def test_an_unsupported_order_warns_with_number_limit_and_remedy():
    data = jadeica.simulate.sparse_signals().data
    with pytest.warns(
        jadeica.OverlearningWarning, match=r"30 components .* support about \d\. .*Ask for fewer"
    ):
        jadeica.fit(data, 30)
    assert jadeica.fit(data).n_components == 3
    scan = jadeica.compression_scan(data, [3, 30])
    assert scan.n_components == 3 and scan.table()["ok"].tolist() == [3, 3]


def test_filters_equal_scipys():
    X = signal.lfilter([1], [1, -0.9], np.random.default_rng(0).normal(size=(3, 9000))) + 5
    assert_allclose(jadeica.difference(X, 2), np.diff(X, 2), atol=1e-12)
    assert_allclose(
        jadeica.highpass(X, 2, 100), (X - uniform_filter1d(X, 51))[:, 25:-25], atol=1e-11
    )
    assert_allclose(jadeica.ar_whiten(X, 1), X[:, 1:] - 0.9 * X[:, :-1], atol=0.1)
    assert jadeica.difference(X.reshape(3, 90, 100)).shape == (3, 90 * 99)


@pytest.mark.parametrize(
    "remedy", [jadeica.difference, jadeica.ar_whiten, lambda X: jadeica.highpass(X, 0.3)]
)
@pytest.mark.parametrize("kind", ["spectra", "recording"])
def test_learning_on_filtered_data_rescues_slow_sources(remedy, kind):
    random = np.random.default_rng(0)
    sources = signal.lfilter([1], [1, -0.99], random.laplace(size=(5, 3000)) ** 3)
    X = random.normal(size=(5, 5)) @ sources
    model = jadeica.fit(X, 5, learn_on=remedy(X), kind=kind)
    assert (
        reference.mismatch(sources, model.sources)
        < 0.01
        < reference.mismatch(sources, jadeica.fit(X, 5).sources)
    )
    assert_allclose(model.sources, model.unmixing @ X, atol=1e-9)
    assert_allclose(model.mixing @ model.sources + model.offsets[:, None], X, atol=1e-8)


def test_the_blink_and_the_foetus_are_ok(real):
    model, labels = labels_of(real("eeg_eeglab32"), 32)
    assert labels[np.abs(model.mixing[0]).argmax()] == "ok"
    model, labels = labels_of(real("foetal_ecg"), 8)
    envelopes = np.abs(np.fft.rfft(reference.centre(reference.centre(model.sources) ** 2)))
    beats = 6 * (10 + envelopes[:, 10:25].argmax(axis=1))
    assert labels[(abs(beats - 134) < 6) & (kurtosis(model.sources, axis=1) > 1)].tolist() == [
        "ok",
        "ok",
    ]


def test_meg_with_and_without_compression(real):
    meg = signal.sosfiltfilt(
        signal.butter(4, (1, 30), "band", fs=150, output="sos"), real("meg_vectorview_mag102")
    )
    model, labels = labels_of(meg, 20, "fastica", kind="recording")
    eye = reference.correlations(
        real("meg_vectorview_mag102", "eog").reshape(1, -1), model.sources
    ).argmax()
    assert labels[eye] == "ok"
    assert np.mean(labels_of(meg[:, :600], 102, "fastica", kind="recording")[1] != "ok") >= 0.9
