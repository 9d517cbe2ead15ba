"""Hands models and cleaned data back to MNE."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from ._errors import InputError, import_extra
from ._objects import channel_picks
from ._result import Array

if TYPE_CHECKING:
    from ._model import Model


def with_values(instance: Any, picks: Sequence[int], values: Array) -> Any:
    """A copy of a Raw, Epochs or Evoked in which the picked channels hold `values`."""
    mne = import_extra("mne", "mne")

    def replace(old: Array) -> Array:
        return np.stack(np.split(values, len(old), axis=1)) if old.ndim == 3 else values

    with mne.use_log_level("error"):
        cleaned = instance.copy()
        if hasattr(cleaned, "load_data"):
            cleaned.load_data()
        return cleaned.apply_function(replace, picks=picks, channel_wise=False)


def to_mne(model: Model, info: Any) -> Any:
    mne = import_extra("mne", "mne")
    info = getattr(info, "info", info)
    if not isinstance(info, mne.Info):
        raise InputError(f"info must be an MNE recording or its Info, not a {type(info).__name__}")
    rows, order = model.mixing.shape
    picks = channel_picks(info, model.row_names, rows)

    # MNE factors the unmixing into a scale per channel, orthonormal rows, and a square matrix.
    scales = np.ones(rows) if model.scales is None else model.scales
    scales = scales * np.abs(model.mixing / scales[:, None]).max()
    mixing, unmixing = model.mixing / scales[:, None], model.unmixing * scales
    basis, sizes, _ = np.linalg.svd(mixing)
    leading = basis[:, :order]
    if np.abs(unmixing @ basis[:, order:]).max(initial=0) > 1e-5 * np.abs(unmixing).max():
        raise InputError('MNE cannot represent this model: fit it with kind="recording"')

    ica = mne.preprocessing.ICA(n_components=order, method="infomax", verbose="error")
    ica.info = mne.pick_info(info, picks, verbose="error")
    ica.ch_names = ica.info["ch_names"]
    ica.pre_whitener_ = scales[:, None]
    # Our sources keep their mean.
    ica.pca_mean_ = np.zeros(rows)
    ica.pca_components_ = basis.T
    ica.pca_explained_variance_ = np.append(sizes**2, np.zeros(rows - order))
    ica.unmixing_matrix_, ica.mixing_matrix_ = unmixing @ leading, leading.T @ mixing
    ica.n_components_, ica.n_samples_, ica.n_iter_ = order, model.sources.shape[1], model.iterations
    ica.current_fit, ica.reject_ = "raw", None
    # MNE has no public way to build an ICA from matrices; its own EEGLAB reader calls this too.
    ica._update_ica_names()
    return ica
