"""The model file."""

import dataclasses
import json
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import jadeica

STORED = Path(__file__).with_name("stored")


def assert_same(first, second):
    assert type(first) is type(second) or isinstance(first, float)
    if dataclasses.is_dataclass(first):
        for name, value in vars(first).items():
            assert_same(value, getattr(second, name))
    elif isinstance(first, tuple):
        for pair in zip(first, second, strict=True):
            assert_same(*pair)
    else:
        assert_array_equal(first, second, strict=True)


def test_a_saved_model_comes_back_whole(tmp_path, simulation):
    prepared = jadeica.prepare(simulation.data, ranges=(600, 3200), smooth=5)
    eems = jadeica.prepare(jadeica.simulate.fluorescence(30).data, rayleigh=10)
    for model in (
        jadeica.refine(prepared, jadeica.fit(prepared)),
        jadeica.fit(eems, 3, "fastica"),
        jadeica.fit(jadeica.simulate.recording(4).data),
    ):
        model.save(tmp_path / "model")
        assert_same(model, jadeica.load(tmp_path / "model"))
    assert [path.name for path in tmp_path.iterdir()] == ["model"]
    with np.load(tmp_path / "model", allow_pickle=False) as archive:
        assert_array_equal(archive["sources"], model.sources)


def test_files_of_format_one_still_open():
    """Both were fitted to the simulations below. Never write them again."""
    spectra = jadeica.load(STORED / "format-1-spectra.jadeica")
    assert_allclose(
        spectra.project(jadeica.simulate.infrared(16, 200).data), spectra.mixing, atol=1e-9
    )
    assert spectra.order.durbin_watson.n_components == 5
    assert "SNV" in spectra.recipe[-1].describe() and spectra.sample_size.effective > 1
    recording = jadeica.load(STORED / "format-1-recording.jadeica")
    assert_allclose(
        recording.unmix(jadeica.simulate.recording(2, 600).data), recording.sources, atol=1e-9
    )
    assert recording.order.reliability.shape == (recording.n_components,)


def test_files_of_format_two_still_open():
    """Both were fitted to the simulation below. Never write them again."""
    data, _, amounts = jadeica.simulate.infrared(16, 200)
    model = jadeica.load(STORED / "format-2-spectra.jadeica")
    assert_allclose(model.projection(data).proportions, model.mixing, atol=1e-9)
    assert model.ambiguity.shape == (5,) and len(model.recipe) == 3
    for calibration in (model.calibration, jadeica.load(STORED / "format-2-calibration.jadeica")):
        assert_allclose(calibration.predict(data), amounts[:, 0], atol=0.05)


def test_damage_is_noticed(tmp_path, model):
    path = tmp_path / "model.jadeica"
    model.save(path)
    content = path.read_bytes()
    flipped = bytearray(content)
    flipped[5000] ^= 1
    for damaged in (b"", content[:9000], content[:-30], flipped, b"a,b\n1,2\n"):
        path.write_bytes(damaged)
        with pytest.raises(jadeica.InputError, match="damaged"):
            jadeica.load(path)


def test_a_later_format_asks_for_an_upgrade(tmp_path):
    header = {"format": "jadeica-model", "format_version": 99, "versions": {"jadeica": "9.0"}}
    np.savez(tmp_path / "later.npz", header=np.frombuffer(json.dumps(header).encode(), np.uint8))
    with pytest.raises(jadeica.InputError, match=r"upgrade to 9\.0"):
        jadeica.load(tmp_path / "later.npz")


def test_saving_never_replaces_data(tmp_path, model, X):
    np.savez(tmp_path / "spectra.npz", X=X)
    with pytest.raises(jadeica.InputError, match="not a model"):
        model.save(tmp_path / "spectra.npz")


def test_a_migrated_model_is_saved_whole(tmp_path):
    for path in STORED.iterdir():
        jadeica.load(path).save(tmp_path / "model")
        assert_same(jadeica.load(path), jadeica.load(tmp_path / "model"))
