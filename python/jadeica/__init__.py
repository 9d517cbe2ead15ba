"""Independent component analysis that finds, and validates, the number of sources.

Data hold one mixture per row. Start with `read`, `select_order`, `fit` and `diagnose`.
"""

from importlib import import_module as _import_module

import lazy_loader as _lazy_loader

from ._base import hooks as _hooks

# The names in __init__.pyi load on first use, so that the command line starts at once.
_load, _, _names = _lazy_loader.attach_stub(__name__, __file__)
# ICA is left out so that a star import works without scikit-learn.
__all__ = [name for name in _names if name != "ICA"]

_hooks.draw.supplied_by("jadeica._present.figures")
_hooks.notebook_view.supplied_by("jadeica._present.figures")
_hooks.write_analysis.supplied_by("jadeica._present.outputs")
_hooks.save_record.supplied_by("jadeica._model.file_format")


def __getattr__(name: str) -> object:
    if name == "__version__":
        return _import_module("._core", __name__).VERSION
    globals()[name] = _load(name)
    return globals()[name]


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
