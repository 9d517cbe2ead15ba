"""Hands a model to MNE."""

from __future__ import annotations

from typing import Any

import numpy as np

from .._base.errors import InputError, import_extra
from .._data.recordings import channel_picks
from .fields import ModelFields


def to_mne(model: ModelFields, info: Any) -> Any:
    mne = import_extra("mne", "mne")
    info = getattr(info, "info", info)
    if not isinstance(info, mne.Info):
        raise InputError(f"info must be an MNE recording or its Info, not a {type(info).__name__}")
    rows, count = model.mixing.shape
    picks = channel_picks(info, model.row_names, rows)
    # MNE takes the channels in the recording's order, whatever their names.
    as_recorded = np.argsort(picks)

    # MNE factors the unmixing into a scale per channel, orthonormal rows, and a square matrix.
    scales = np.ones(rows) if model.scales is None else model.scales
    scales = scales * np.abs(model.mixing / scales[:, None]).max()
    mixing, unmixing = model.mixing / scales[:, None], model.unmixing * scales
    mixing, unmixing, scales = mixing[as_recorded], unmixing[:, as_recorded], scales[as_recorded]
    basis, sizes, _ = np.linalg.svd(mixing)
    leading = basis[:, :count]
    if np.abs(unmixing @ basis[:, count:]).max(initial=0) > 1e-5 * np.abs(unmixing).max():
        raise InputError('MNE cannot represent this model: fit it with kind="recording"')

    ica = mne.preprocessing.ICA(n_components=count, method="infomax", verbose="error")
    ica.info = mne.pick_info(info, sorted(picks), verbose="error")
    ica.ch_names = ica.info["ch_names"]
    ica.pre_whitener_ = scales[:, None]
    # Our sources keep their mean.
    ica.pca_mean_ = np.zeros(rows)
    ica.pca_components_ = basis.T
    ica.pca_explained_variance_ = np.append(sizes**2, np.zeros(rows - count))
    ica.unmixing_matrix_, ica.mixing_matrix_ = unmixing @ leading, leading.T @ mixing
    ica.n_components_, ica.n_samples_, ica.n_iter_ = count, model.sources.shape[1], model.iterations
    ica.current_fit, ica.reject_ = "raw", None
    # MNE has no public way to build an ICA from matrices; its own EEGLAB reader calls this too.
    ica._update_ica_names()
    return ica
