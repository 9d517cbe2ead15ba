"""Independent component analysis that finds, and validates, the number of sources.

Data hold one mixture per row. Start with `read`, `select_order`, `fit` and `diagnose`.
"""

from importlib import import_module as _import_module

# Names load on first use, so that the command line starts at once and extras stay optional.
# __init__.pyi lists the same names for type checkers.
_MODULES = {
    "._algorithms": ["FastICA", "Infomax", "Jade"],
    "._analysis": ["Analysis", "analyze"],
    "._batch": ["Outcome", "batch"],
    "._compression": ["Whitened", "effective_sample_size", "supported_order", "whiten"],
    "._criteria.amari": ["AmariIndex", "amari_index", "minimum_distance_index"],
    "._criteria.blocks": ["Blocks", "ica_by_blocks"],
    "._criteria.eem": ["DurbinWatsonMaps", "durbin_watson_maps"],
    "._criteria.kmo": ["KMO", "kmo"],
    "._criteria.known": ["Correlation", "correlation_with"],
    "._criteria.residuals": ["SSR", "DurbinWatson", "durbin_watson", "ssr"],
    "._criteria.sonic": ["Sonic", "sonic"],
    "._criteria.westad": ["Westad", "westad"],
    "._dataset": ["Dataset"],
    "._diagnose": ["CompressionScan", "Diagnosis", "compression_scan", "diagnose"],
    "._errors": [
        "ConvergenceWarning",
        "InputError",
        "NoOrderError",
        "NumericalError",
        "OrderWarning",
        "OverlearningWarning",
    ],
    "._estimator": ["ICA"],
    "._filters": ["ar_whiten", "difference", "highpass"],
    "._fit": ["fit"],
    "._io": ["read"],
    "._model": ["Model", "Projection"],
    "._order": ["select_order"],
    "._order.results": ["Order", "RecordingOrder", "SpectraOrder"],
    "._prepare": ["prepare"],
    "._references": ["Matches", "match_sources"],
    "._refine": ["refine"],
    "._store": ["load"],
}
_HOMES = {name: module for module, names in _MODULES.items() for name in names}

# ICA is left out so that a star import works without scikit-learn.
__all__ = sorted({*_HOMES, "simulate"} - {"ICA"})


def __getattr__(name: str) -> object:
    if name == "simulate":
        return _import_module(".simulate", __name__)
    if name == "__version__":
        return _import_module("._core", __name__).VERSION
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    globals()[name] = getattr(_import_module(_HOMES[name], __name__), name)
    return globals()[name]


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
