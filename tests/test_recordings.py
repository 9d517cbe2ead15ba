"""EEG and MEG, alone and through MNE."""

import mne
import numpy as np
import pytest
import reference
from matplotlib import pyplot
from numpy.testing import assert_allclose, assert_array_equal
from scipy.ndimage import gaussian_filter1d

import jadeica

mne.set_log_level("error")
SIMULATION = jadeica.simulate.recording(12)
NAMES = ["Fp1", "Fp2", "F3", "F4", "C3", "C4", "P3", "P4", "O1", "O2", "Fz", "Cz"]


def raw_of(values, types="eeg"):
    return mne.io.RawArray(values, mne.create_info(NAMES[: len(values)], 200, types))


@pytest.fixture(params=["average reference", "volts and tesla", "bad, flat and auxiliary"])
def raw(request):
    values = SIMULATION.data.values * 1e-5 + 1e-4
    if request.param == "average reference":
        return raw_of(values).set_eeg_reference()
    if request.param == "volts and tesla":
        values[6:] *= 1e-8
        return raw_of(values, ["eeg"] * 6 + ["mag"] * 6)
    values[3] = 0
    raw = raw_of(values, ["eeg"] * 11 + ["eog"])
    raw.info["bads"] = ["F3"]
    return raw


def assert_same_recording(first, second):
    sizes = np.abs(second.get_data()).max(axis=-1, keepdims=True) + 1e-300
    assert_allclose(first.get_data() / sizes, second.get_data() / sizes, atol=1e-9)


def test_a_good_recording_is_reliable_throughout():
    order = jadeica.select_order(SIMULATION.data.values, kind="recording")
    assert (order.n_components, order.status) == (12, "clear") and order.reliability.min() > 0.95


def test_gaussian_components_are_not_reliable():
    random = np.random.default_rng(0)
    sources = np.vstack([SIMULATION.sources[:2], random.normal(size=(10, 20_000))])
    model = jadeica.fit(random.normal(size=(12, 12)) @ sources, kind="recording")
    true = reference.correlations(sources[:2], model.sources).argmax(axis=1)
    assert model.order.status == "ambiguous" and model.order.reliability[true].min() > 0.99
    assert np.median(model.order.reliability) < 0.9


def test_rank_channels_and_scales(raw):
    model = jadeica.fit(raw)
    good = [name for name in NAMES[:11] if name not in ("F3", "F4")] if raw.info["bads"] else NAMES
    assert list(model.names) == good
    assert model.n_components == len(good) - raw.info["custom_ref_applied"]
    assert reference.mismatch(SIMULATION.sources[:1], model.sources) < 0.1
    assert_allclose(model.unmix(raw), model.sources, atol=1e-8)
    assert_array_equal(model.remove(raw, []).get_data(), raw.get_data())


@pytest.mark.parametrize("order", ["auto", 5])
@pytest.mark.parametrize("filtered", [False, True])
def test_cleaning_equals_mnes_apply(raw, order, filtered):
    model = jadeica.fit(raw, order, learn_on=jadeica.highpass(raw, 1.0) if filtered else None)
    ica = model.to_mne(raw.info)
    assert_same_recording(ica.apply(raw.copy(), exclude=[0, 3]), model.remove(raw, [0, 3]))
    assert_same_recording(ica.apply(raw.copy()), raw)
    assert_allclose(ica.get_sources(raw).get_data(), model.sources, atol=1e-7)


def test_epochs_and_mnes_own_tools(tmp_path):
    raw = raw_of(SIMULATION.data.values * 1e-5).set_montage("standard_1020")
    epochs = mne.make_fixed_length_epochs(raw, 2.0, preload=True)
    model = jadeica.fit(epochs, 12)
    model.to_mne(epochs).save(tmp_path / "a-ica.fif")
    ica = mne.preprocessing.read_ica(tmp_path / "a-ica.fif")
    assert_same_recording(
        model.to_mne(raw).apply(epochs.copy(), exclude=[1]), model.remove(epochs, [1])
    )
    assert len(ica.plot_components(range(3), show=False).axes) == 3
    pyplot.close("all")


@pytest.mark.parametrize("name", ["a_raw.fif", "a_raw.fif.gz", "a.edf", "a.set"])
def test_files(tmp_path, name):
    raw = raw_of(SIMULATION.data.values * 1e-5)
    raw.save(tmp_path / name) if "fif" in name else raw.export(tmp_path / name)
    data = jadeica.read(tmp_path / name)
    assert data.kind == "recording" and list(data.names) == NAMES
    assert_allclose(data.values, raw.get_data(), atol=1e-7)
    (tmp_path / name).write_bytes((tmp_path / name).read_bytes()[:100_000])
    with pytest.raises(jadeica.InputError, match="truncated"):
        jadeica.read(tmp_path / name)


def test_drift_costs_no_source():
    drift = np.random.default_rng(0).normal(size=SIMULATION.data.shape).cumsum(axis=1)
    drift = gaussian_filter1d(drift, 400)
    raw = raw_of(1e-5 * (SIMULATION.data.values + drift))
    model = jadeica.fit(raw)
    assert model.n_components == 12 and "above 1 Hz" in model.notes[-1]
    assert reference.mismatch(SIMULATION.sources[:1], model.unmix(SIMULATION.data.values)) < 0.05
    assert jadeica.fit(raw, highpass=0).n_components < 12


def test_a_loud_channel_makes_no_map_reliable():
    noise = np.random.default_rng(0).normal(size=(12, 20_000))
    noise[3] *= 1000
    assert np.median(jadeica.select_order(noise, kind="recording").reliability) < 0.9
