"""Rows and variables are matched by name at every entry point, or refused."""

import mne
import numpy as np
import pandas as pd
import pytest
import xarray
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import jadeica

RECORDING = jadeica.simulate.recording(6, 4000).data
CHANNELS = jadeica.fit(RECORDING, 6, highpass=0)
SPECTRA = jadeica.simulate.infrared(30, 200)
FRAME = pd.DataFrame(SPECTRA.data.values, SPECTRA.data.names, np.arange(800, 1600, 4))
RANDOM = np.random.default_rng(0)
BANDS = pd.DataFrame(
    RANDOM.uniform(size=(40, 2)) @ RANDOM.exponential(size=(2, 16)) ** 2,
    columns=[f"B{number}" for number in range(1, 17)],
)


def recording_with(rows, names):
    return jadeica.Dataset(RECORDING.values[rows], RECORDING.axis, names, kind="recording")


def test_unnamed_rows_are_matched_by_position():
    shuffled = FRAME.reset_index(drop=True).sample(frac=1, random_state=0)
    for fitted, new in [
        (shuffled, shuffled.to_numpy()),
        (shuffled.to_numpy(), shuffled),
        (shuffled, shuffled.sort_index()),
    ]:
        model = jadeica.fit(fitted, 5)
        assert_allclose(model.unmix(new), model.sources, atol=1e-9)


@given(st.permutations(range(6)), st.sampled_from([str, str.lower, " {} ".format]))
def test_channels_in_any_order_and_letter_case(rows, spell):
    other = recording_with(rows, [spell(RECORDING.names[row]) for row in rows])
    assert_allclose(CHANNELS.unmix(other), CHANNELS.sources, atol=1e-9)
    assert_allclose(CHANNELS.remove(other, [0]), CHANNELS.remove(RECORDING, [0])[rows], atol=1e-9)
    assert_allclose(jadeica.fit(RECORDING, 6, learn_on=other).mixing, CHANNELS.mixing, atol=1e-8)
    raw = mne.io.RawArray(
        other.values, mne.create_info(list(other.names), 200, "eeg"), verbose=False
    )
    assert_allclose(CHANNELS.remove(raw, [0]).get_data(), CHANNELS.remove(other, [0]), atol=1e-9)
    by_mne = CHANNELS.to_mne(raw).apply(raw.copy(), exclude=[0], verbose="error")
    assert_allclose(by_mne.get_data(), CHANNELS.remove(other, [0]), atol=1e-9)


@pytest.mark.parametrize(
    "use",
    [
        CHANNELS.unmix,
        lambda data: CHANNELS.remove(data, [0]),
        lambda data: jadeica.diagnose(data, CHANNELS),
        lambda data: jadeica.fit(RECORDING, 6, learn_on=data),
    ],
)
def test_names_that_agree_in_part_are_refused(use):
    with pytest.raises(jadeica.InputError, match=r"EEG 6 are missing.*Cz.*plain array"):
        use(recording_with(slice(None), [*RECORDING.names[:5], "Cz"]))


def test_repeated_names_in_another_order_are_refused():
    model = jadeica.fit(recording_with(slice(None), "aabbcc"), 6)
    assert_allclose(model.unmix(recording_with(slice(None), "AABBCC")), model.sources, atol=1e-9)
    with pytest.raises(jadeica.InputError, match="make the names unique"):
        model.unmix(recording_with(slice(None), "abcabc"))


def test_a_series_is_matched_by_its_index():
    y = pd.Series(SPECTRA.mixing[:, 0], FRAME.index)
    expected = jadeica.correlation_with(FRAME, 5, y.to_numpy()).values
    for series in (y[::-1], y.reset_index(drop=True)):
        assert_allclose(jadeica.correlation_with(FRAME, 5, series).values, expected)


@pytest.mark.filterwarnings("ignore::jadeica.OverlearningWarning")
def test_bands_sorted_as_text(tmp_path):
    frame = BANDS

    def both(table):
        table.rename_axis("sample").to_csv(tmp_path / "a.csv")
        return table, jadeica.read(tmp_path / "a.csv", orientation="rows")

    for fitted in both(frame):
        model = jadeica.fit(fitted, 2)
        for new in (
            *both(frame[sorted(frame)]),
            *both(frame[sorted(frame)].rename(columns=str.lower)),
        ):
            assert_allclose(model.project(new), model.mixing, atol=1e-9)
            assert_allclose(model.unmix(new), model.sources, atol=1e-9)
        for new in both(frame.rename(columns={"B7": "B70"})):
            with pytest.raises(jadeica.InputError):
                model.project(new)


def test_numbered_columns_of_a_frame_are_labels():
    frame = pd.DataFrame(FRAME.to_numpy())
    model = jadeica.fit(frame, 5)
    assert_allclose(model.project(frame.iloc[:, ::-1]), model.mixing, atol=1e-9)


def test_files_with_named_variables_are_stacked_by_name(tmp_path):
    metals = BANDS.iloc[:, :4].set_axis(["Fe", "Cu", "Zn", "Pb"], axis=1).rename_axis("sample")
    metals.to_csv(tmp_path / "a.csv")
    metals.iloc[:, ::-1].to_csv(tmp_path / "b.csv")
    data = jadeica.read(tmp_path, orientation="rows")
    assert_allclose(data.values, np.vstack([metals, metals]))
    assert data.grid.names == tuple(metals)


@pytest.mark.parametrize("frame", [FRAME, FRAME.rename(columns=str)])
def test_the_estimator_follows_the_same_rule(frame):
    estimator = jadeica.ICA(5).fit(frame.assign(glucose=np.arange(30.0)))
    assert estimator.components_.shape == (5, 200) == (5, estimator.n_features_in_)
    assert_allclose(estimator.transform(frame.iloc[:, ::-1]), estimator.model_.mixing, atol=1e-9)
    with pytest.raises(jadeica.InputError, match="does not match"):
        estimator.transform(FRAME.rename(columns=lambda position: position + 8))


@pytest.mark.parametrize(
    "headings",
    [
        "Pb206 Pb207 Pb208 U238 Th232",
        "Pb204 Pb206 Pb207 Pb208 Fe",
        "A230 A260 A280 A320 pH",
        "206Pb 207Pb 208Pb 238U 232Th",
    ],
)
def test_names_with_numbers_are_no_axis(tmp_path, headings):
    frame = BANDS.iloc[:, :5].set_axis(headings.split(), axis=1)
    frame.rename_axis("sample").to_csv(tmp_path / "a.csv")
    for source in (frame, tmp_path / "a.csv"):
        assert jadeica.read(source).grid.names == tuple(frame)


def test_one_sample_keeps_its_labels():
    model = jadeica.fit(FRAME, 5)
    backwards = FRAME.iloc[:, ::-1]
    array = xarray.DataArray(backwards, dims=["sample", "cm"])
    assert_allclose(model.project(array[3]), model.mixing[3])
    assert_allclose(model.project([backwards.iloc[3], FRAME.iloc[4]]), model.mixing[3:5])
    eems = jadeica.simulate.fluorescence(8).data
    model = jadeica.fit(eems, 2)
    eem = pd.DataFrame(eems.grid.fold(eems.values[1]), eems.axis, eems.axis2)
    assert_allclose(model.project(eem[::-1]), model.mixing[1])


def test_a_first_column_of_names_and_a_series_in_the_metadata():
    model = jadeica.fit(FRAME, 5)
    assert_allclose(model.unmix(FRAME[::-1].reset_index()), model.sources, atol=1e-9)
    data = jadeica.Dataset(np.eye(2), names="ab", metadata={"y": pd.Series([2, 1], ["b", "a"])})
    assert data.metadata["y"].tolist() == [1, 2]


def test_epochs_have_joins_and_their_mean_is_a_recording():
    info = mne.create_info(list(RECORDING.names), 200, "eeg")
    levels = mne.EpochsArray(np.arange(3.0)[:, None, None] * np.ones((6, 50)), info, verbose=False)
    assert_allclose(jadeica.difference(levels), np.zeros((6, 3 * 49)), atol=1e-12)
    assert CHANNELS.unmix(levels.average()).shape == (6, 50)
