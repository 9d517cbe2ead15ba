"""The scikit-learn estimator."""

from __future__ import annotations

import contextlib
import warnings
from typing import Any, Self

import numpy as np

from .._base.arrays import Array
from .._base.errors import NoOrderError, OrderWarning, OverlearningWarning, import_extra
from .._base.words import counted
from .._data.dataset import Dataset, refuse_oversized
from .._data.objects import as_dataset
from .._model.fit import fit
from .._model.model import Model
from .._resolve.refine import refine

import_extra("sklearn", "sklearn")

from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin  # noqa: E402
from sklearn.utils.validation import check_array, check_is_fitted, validate_data  # noqa: E402

_FLOATS = [np.float64, np.float32]


class ICA(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """ICA of spectra: rows are samples, `components_` holds the sources, `transform` projects.

    Labelled data are read, and matched to the model, as everywhere else in jadeica: a column
    `glucose` beside an axis is no variable, and new data may hold the variables in any order.

    Args:
        n_components: a number, or "auto" for the highest order that reproduces, which suits a
            regression. With too few samples for that it is the number of sources, and where none
            is found, one is fitted with a warning so that a pipeline can go on.
            A number that is not clear gives an `OrderWarning`.
        algorithm, max_components, threads: as in `jadeica.fit`.
        nonnegative: whether to `refine` the sources to pure, non-negative spectra.
        random_state: the seed. None means 0: nothing here is unseeded.

    Attributes:
        components_: n_components_ x n_features_in_.
        model_: the `Model`, whose `order` holds the evidence for "auto".
    """

    def __init__(
        self,
        n_components: int | str = "auto",
        *,
        algorithm: Any = "jade",
        max_components: int | None = None,
        nonnegative: bool = False,
        random_state: int | np.random.RandomState | None = 0,
        threads: int | None = None,
    ) -> None:
        self.n_components = n_components
        self.algorithm = algorithm
        self.max_components = max_components
        self.nonnegative = nonnegative
        self.random_state = random_state
        self.threads = threads

    def fit(self, X: Any, y: Any = None, groups: Any = None) -> Self:
        """Fits the sources to n_samples x n_features spectra, and returns the estimator.

        `y` is ignored. `groups` has n_samples labels, and marks replicates.
        """
        data = self._checked(X, reset=True)
        seed = self.random_state or 0
        options: dict[str, Any] = {
            "seed": seed.randint(2**31) if isinstance(seed, np.random.RandomState) else seed,
            "threads": self.threads,
            "algorithm": self.algorithm,
            "kind": "spectra",
        }
        model = self._model(data, groups, options)
        if self.nonnegative:
            model = refine(data, model, threads=self.threads)
        if model.status not in ("clear", "given"):
            warnings.warn(
                f"{counted(model.n_components)} were fitted, but the number is "
                f"{model.status.replace('_', ' ')}. {model.explanation} "
                "See model_.order, or give n_components.",
                OrderWarning,
                stacklevel=2,
            )
        self.model_, self.components_, self.n_components_ = model, model.sources, model.n_components
        self.n_iter_ = max(model.iterations, 1)
        return self

    def _model(self, data: Any, groups: Any, options: dict[str, Any]) -> Model:
        search = {"groups": groups, "max_components": self.max_components, **options}
        if self.n_components != "auto":
            return fit(data, self.n_components, **search)
        # A regression gains from all that reproduces. Few samples may show nothing to do so.
        with contextlib.suppress(NoOrderError):
            return fit(data, "reproducible", **search)
        try:
            return fit(data, "auto", **search)
        except NoOrderError as error:
            warnings.warn(
                f"Fitting one component only: {error}.", OverlearningWarning, stacklevel=3
            )
            return fit(data, 1, **options)

    def transform(self, X: Any) -> Array:
        """The n_samples x n_components_ proportions in n_samples x n_features spectra."""
        check_is_fitted(self)
        return self.model_.project(self._checked(X, reset=False), threads=self.threads)

    def inverse_transform(self, X: Any) -> Array:
        """The n_samples x n_features spectra of these proportions, without their offsets."""
        check_is_fitted(self)
        return np.asarray(check_array(X) @ self.components_)

    def _checked(self, X: Any, reset: bool) -> Any:
        """Plain arrays are checked by scikit-learn's rules, and labelled data by ours."""
        if isinstance(X, Dataset) or hasattr(X, "coords") or (hasattr(X, "iloc") and X.ndim == 2):
            data = as_dataset(X)
            if reset:
                self.n_features_in_ = data.shape[1]
                self._keep_feature_names(
                    [c for c in getattr(X, "columns", ()) if str(c) not in data.metadata]
                )
            return X
        if np.ma.isMaskedArray(X) or getattr(X, "dtype", float) not in _FLOATS:
            refuse_oversized(getattr(X, "shape", ()))
        # Validation would drop the mask and read what lies under it.
        X = np.ma.filled(X.astype(float), np.nan) if np.ma.isMaskedArray(X) else X
        # The core names the row and column of a NaN, in a pass that it makes anyway.
        options = {
            "dtype": _FLOATS,
            "ensure_all_finite": False,
            "ensure_min_features": 2 if reset else 1,
        }
        return validate_data(self, X, reset=reset, **options)

    def _keep_feature_names(self, headings: list[Any]) -> None:
        if headings and all(isinstance(heading, str) for heading in headings):
            self.feature_names_in_ = np.array(headings, object)
        elif hasattr(self, "feature_names_in_"):
            del self.feature_names_in_

    @property
    def _n_features_out(self) -> int:
        return self.n_components_
