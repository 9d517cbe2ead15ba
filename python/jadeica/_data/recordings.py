"""Recordings to and from MNE's objects."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Protocol, TypeGuard

import numpy as np

from .._base.arrays import Array
from .._base.errors import InputError, import_extra
from .._base.words import counted, listed
from .alignment import row_places
from .dataset import Dataset

SECONDS = "Time (s)"
_BETWEEN_EPOCHS = 2
_BRAIN_TYPES = {"eeg", "mag", "grad", "csd", "seeg", "ecog", "dbs", "hbo", "hbr"}


class MneObject(Protocol):
    """An MNE Raw, Epochs or Evoked."""

    @property
    def info(self) -> Any: ...

    @property
    def ch_names(self) -> list[str]: ...


def is_mne(X: Any) -> TypeGuard[MneObject]:
    return hasattr(X, "ch_names") and hasattr(X, "get_data")


def channel_picks(info: Any, names: Sequence[str] | None, count: int) -> list[int]:
    """Where a model's rows are among the channels of an MNE `Info`."""
    channels = info["ch_names"]
    places = row_places(channels, len(channels), names, count, "the recording")
    return list(range(count)) if places is None else places.tolist()


def from_mne(instance: Any, picks: Sequence[int] | None = None) -> Dataset:
    """The picked channels, whole, with epochs laid end to end.

    By default it gives what is fit to learn from, as MNE's own ICA does: the good brain channels,
    without the stretches annotated as bad.
    """
    if picks is not None:
        return _channels(instance, picks, omit_bad_stretches=False)
    names, types = instance.ch_names, instance.get_channel_types()
    good = [index for index, name in enumerate(names) if name not in instance.info["bads"]]
    if not good:
        raise InputError("every channel of the recording is marked as bad: unmark some")
    picks = [index for index in good if types[index] in _BRAIN_TYPES] or good
    data = _channels(instance, picks, omit_bad_stretches=hasattr(instance, "n_times"))
    alive = np.ptp(data.values, axis=1) != 0
    if alive.any() and not alive.all():
        data = data.select(alive)
    if unused := [name for name in names if name not in data.names]:
        data = data.omitting(f"Left out as bad, flat or auxiliary: {listed(unused)}.")
    return data


def _channels(instance: Any, picks: Sequence[int], omit_bad_stretches: bool) -> Dataset:
    types, omitted = instance.get_channel_types(), 0
    if omit_bad_stretches:
        values, times = instance.get_data(
            picks, reject_by_annotation="omit", return_times=True, verbose="error"
        )
        omitted = instance.n_times - len(times)
    else:
        with import_extra("mne", "mne").use_log_level("error"):
            values = instance.get_data(picks)
    if not omitted:
        times = _times(values.shape) / instance.info["sfreq"]
    if values.ndim == 3:
        values = np.concatenate(values, axis=1)
    data = Dataset(
        values,
        times,
        [instance.ch_names[index] for index in picks],
        metadata={"type": [types[index] for index in picks]},
        labels=[SECONDS],
        kind="recording",
    )
    if omitted:
        return data.omitting(f"Left out {counted(omitted, 'time point')} annotated as bad.")
    return data


def _times(shape: tuple[int, ...]) -> Array:
    """In sampling periods. Epochs are set apart, so that no filter crosses their joins."""
    points = np.arange(shape[-1], dtype=float)
    if len(shape) == 2:
        return points
    starts = np.arange(shape[0]) * (shape[-1] + _BETWEEN_EPOCHS)
    return np.asarray(np.add.outer(starts, points)).ravel()


def with_values(instance: Any, picks: Sequence[int], values: Array) -> Any:
    """A copy of a Raw, Epochs or Evoked in which the picked channels hold `values`."""
    mne = import_extra("mne", "mne")

    def laid_out_as(old: Array) -> Array:
        return np.stack(np.split(values, len(old), axis=1)) if old.ndim == 3 else values

    with mne.use_log_level("error"):
        cleaned = instance.copy()
        if hasattr(cleaned, "load_data"):
            cleaned.load_data()
        return cleaned.apply_function(laid_out_as, picks=picks, channel_wise=False)
