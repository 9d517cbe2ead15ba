"""What a result asks of the layers above it, without knowing them.

The package's root says which module supplies each hook. That module loads on the first call.
"""

from __future__ import annotations

from importlib import import_module
from typing import Any


class Hook:
    """Stands for the function of this name in the module that supplies it."""

    def __init__(self, name: str) -> None:
        self._name, self._module = name, ""

    def supplied_by(self, module: str) -> None:
        self._module = module

    def __call__(self, *arguments: Any) -> Any:
        return getattr(import_module(self._module), self._name)(*arguments)


draw = Hook("draw")
notebook_view = Hook("notebook_view")
write_analysis = Hook("write_analysis")
save_record = Hook("save_record")
