"""The scikit-learn estimator."""

from __future__ import annotations

import warnings
from typing import Any, Self

import numpy as np

from ._errors import NoOrderError, OverlearningWarning, import_extra
from ._fit import fit
from ._result import Array

import_extra("sklearn", "sklearn")

from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin  # noqa: E402
from sklearn.utils.validation import check_array, check_is_fitted, validate_data  # noqa: E402

_FLOATS = [np.float64, np.float32]


class ICA(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """ICA of spectra: rows are samples, `components_` holds the sources, `transform` projects.

    Args:
        n_components: a number, or "auto". Where "auto" finds none, one is fitted with a warning,
            so that a pipeline can go on.
        algorithm, max_components, threads: as in `jadeica.fit`.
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
        random_state: int | np.random.RandomState | None = 0,
        threads: int | None = None,
    ) -> None:
        self.n_components = n_components
        self.algorithm = algorithm
        self.max_components = max_components
        self.random_state = random_state
        self.threads = threads

    def fit(self, X: Any, y: Any = None, groups: Any = None) -> Self:
        """Fits the sources. `groups` marks replicates, as in `select_order`."""
        X = self._checked(X, ensure_min_features=2)
        seed = self.random_state or 0
        options: dict[str, Any] = {
            "seed": seed.randint(2**31) if isinstance(seed, np.random.RandomState) else seed,
            "threads": self.threads,
            "algorithm": self.algorithm,
        }
        try:
            model = fit(
                X, self.n_components, groups=groups, max_components=self.max_components, **options
            )
        except NoOrderError as error:
            warnings.warn(
                f"Fitting one component only: {error}.", OverlearningWarning, stacklevel=2
            )
            model = fit(X, 1, **options)
        self.model_, self.components_, self.n_components_ = model, model.sources, model.n_components
        self.n_iter_ = max(model.iterations, 1)
        return self

    def transform(self, X: Any) -> Array:
        """The proportions of the sources in each sample."""
        check_is_fitted(self)
        return self.model_.project(self._checked(X, reset=False), threads=self.threads)

    def inverse_transform(self, X: Any) -> Array:
        """Spectra from proportions, without their constant offsets."""
        check_is_fitted(self)
        return np.asarray(check_array(X) @ self.components_)

    def _checked(self, X: Any, **options: Any) -> Array:
        # Validation would drop the mask and read what lies under it.
        X = np.ma.filled(X.astype(float), np.nan) if np.ma.isMaskedArray(X) else X
        # The core names the row and column of a NaN, in a pass that it makes anyway.
        return np.asarray(validate_data(self, X, dtype=_FLOATS, ensure_all_finite=False, **options))

    @property
    def _n_features_out(self) -> int:
        return self.n_components_
