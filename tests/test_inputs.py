"""What is refused, and what must just work."""

import numpy as np
import pandas as pd
import pytest
import xarray
from numpy.testing import assert_allclose, assert_array_equal

import jadeica

FUNCTIONS = [
    jadeica.fit,
    jadeica.select_order,
    jadeica.ica_by_blocks,
    jadeica.durbin_watson,
    jadeica.ssr,
    jadeica.kmo,
    jadeica.sonic,
    jadeica.westad,
    jadeica.whiten,
    jadeica.analyze,
]


@pytest.mark.parametrize("function", FUNCTIONS)
@pytest.mark.parametrize(
    ("bad", "message"),
    [
        (np.zeros((0, 5)), "empty"),
        (np.arange(9.0), "1 dimension"),
        (np.ones((20, 30)) * 1j, "complex"),
        (np.ones((20, 30)) * np.arange(20)[:, None] / 7, "constant"),
        ([[1, 2], [3]], "equal length"),
        ("spectra.csv", "jadeica.read"),
    ],
)
def test_bad_data(function, bad, message):
    with pytest.raises(jadeica.InputError, match=message):
        function(bad, 2)


@pytest.mark.parametrize("function", FUNCTIONS)
@pytest.mark.parametrize("value", [np.nan, np.inf, -np.inf])
def test_a_value_that_is_not_finite_is_named(function, value, X):
    X[3, 77] = value
    with pytest.raises(ValueError, match="row 3, column 77"):
        function(X, 2)


@pytest.mark.parametrize("order", [0, -1, 2.5, "many", None, True, 10**30])
def test_bad_orders(X, order):
    with pytest.raises(jadeica.InputError, match="n_components"):
        jadeica.fit(X, order)


def test_orders_that_the_data_cannot_hold(X):
    exact = jadeica.simulate.infrared(noise=0).data
    for values in (exact, exact.values.astype(np.float32)):
        for function in (jadeica.fit, jadeica.ssr, jadeica.ica_by_blocks, jadeica.kmo):
            with pytest.raises(jadeica.InputError, match="rank of the data, 5"):
                function(values, 6)
    with pytest.raises(jadeica.InputError, match="use fewer blocks"):
        jadeica.ica_by_blocks(X, 11, n_blocks=10)


def test_limits_are_met_before_any_allocation():
    with pytest.raises(jadeica.InputError, match=r"limited to 100 .*fastica.*infomax"):
        jadeica.fit(np.random.default_rng(0).normal(size=(400, 500)), 400)
    with pytest.raises(jadeica.InputError, match="limited to 20000"):
        jadeica.fit(np.broadcast_to(1.0, (10**6, 10**6)), 2)


def test_integers_strides_and_byte_orders(X):
    counts = (X * 1e4).astype(np.int32)
    expected = jadeica.fit(counts.astype(float), 5).sources
    unaligned = np.frombuffer(b"x" + counts.astype(float).tobytes(), offset=1).reshape(X.shape)
    strided = np.repeat(counts.astype(float), 2, axis=1)[:, ::2]
    backwards = counts.astype(float)[:, ::-1].copy()[:, ::-1]
    for values in (
        counts,
        counts.astype(">f8"),
        counts.astype("f4"),
        counts.tolist(),
        unaligned,
        strided,
        backwards,
    ):
        assert_array_equal(jadeica.fit(values, 5).sources, expected)


def test_a_blank_first_spectrum(X):
    X[0] = 0
    model = jadeica.fit(X)
    assert model.n_components == 5 and np.abs(model.mixing[0]).max() < 1e-15
    assert np.isfinite(jadeica.durbin_watson(X, 8).values).all()


def test_values_under_a_mask_change_nothing(X):
    mask = np.zeros(X.shape, bool)
    mask[:, 100:130] = mask[4::3, 500] = True
    first, second = (
        jadeica.fit(np.ma.array(np.where(mask, filler, X), mask=mask)) for filler in (1e9, np.nan)
    )
    assert_array_equal(first.sources, second.sources)
    assert_array_equal(first.sources, jadeica.fit(X[:, ~mask.any(axis=0)]).sources)
    assert_allclose(first.project(np.where(mask, -7, X)), first.mixing, atol=1e-12)
    assert "Left out 31 variables" in first.notes[0]
    mask[9] = True
    with pytest.raises(jadeica.InputError, match="row 9"):
        jadeica.fit(np.ma.array(X, mask=mask))


def test_frames_and_labelled_arrays_keep_their_labels(simulation):
    data = simulation.data
    frame = pd.DataFrame(data.values, data.names, data.axis).assign(batch="a", fat=0.5)
    array = xarray.DataArray(data.values, {"s": list(data.names), "cm": data.axis}, ("s", "cm"))
    for labelled in (frame, array, array.to_dataset(name="absorbance")):
        model = jadeica.fit(labelled, 5)
        assert model.names == data.names
        assert_array_equal(model.axis, data.axis)
    assert list(jadeica.read(frame).metadata) == ["batch", "fat"]


def test_labels_are_followed_when_projecting(simulation):
    frame = pd.DataFrame(simulation.data.values, columns=simulation.data.axis)
    model = jadeica.fit(frame.T.rename_axis("nm").reset_index(), 5)
    assert_allclose(model.project(frame.iloc[3][::-1]), model.mixing[3])
    named = frame.iloc[:, 160:800:40].set_axis(list("abcdefghijklmnop"), axis=1)
    model = jadeica.fit(named, 1)
    assert_allclose(model.project(named.iloc[:, ::-1]), model.mixing)
    with pytest.raises(jadeica.InputError, match="variables c"):
        model.project(named.rename(columns={"c": "q"}))


@pytest.mark.parametrize("use", [jadeica.Dataset, jadeica.fit, jadeica.ICA().fit])
def test_oversized_integers_are_refused_before_they_are_copied(use):
    with pytest.raises(jadeica.InputError, match="limited to 20000"):
        use(np.broadcast_to(np.int16(1), (10**6, 10**6)))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda X: jadeica.fit(X, 2, seed=None), "seed"),
        (lambda X: jadeica.analyze(X, seed=None), "seed"),
        (lambda X: jadeica.prepare(X, rayleigh=(25, 8)), "rayleigh.*one finite number"),
        (lambda X: jadeica.highpass(X, None), "cutoff"),
        (lambda X: jadeica.FastICA(tolerance="1e-4"), "tolerance"),
        (lambda X: jadeica.select_order(X, progress=True), "progress"),
        (lambda X: jadeica.compression_scan(X, 5), "orders"),
        (lambda X: jadeica.batch([X], shard=3), "shard"),
        (lambda X: jadeica.read("a.csv", separator="\n"), "separator"),
        (lambda X: jadeica.read("a.csv", separator='"'), "separator"),
        (lambda X: jadeica.load(None), "path"),
    ],
)
def test_bad_arguments_are_named(X, call, message):
    with pytest.raises(jadeica.InputError, match=message):
        call(X)


def test_an_algorithm_that_cannot_be_used_is_never_replaced_by_jade(X):
    damaged = jadeica.FastICA()
    vars(damaged)["max_iterations"] = -1
    with pytest.raises(jadeica.InputError, match="max_iterations"):
        jadeica.fit(X, 5, damaged)


@pytest.mark.parametrize("rows", [30, 100, 600])
def test_counts_with_empty_channels_have_their_true_rank(rows):
    for seed in range(10):
        random = np.random.default_rng(seed)
        lines = np.zeros((4, 500))
        for line in lines:
            line[random.choice(500, 5, replace=False)] = random.uniform(0.2, 1, 5)
        X = random.poisson(10 ** (2 + seed / 2) * random.uniform(size=(rows, 4)) @ lines)
        rank = X.any(axis=0).sum()
        with pytest.raises(jadeica.InputError, match=f"rank of the data, {rank}"):
            jadeica.whiten(X, 25)
        assert jadeica.select_order(X).n_components > 0
