"""How each result is drawn. Importing this package fills the registry in `sheets`."""

from . import criteria, evidence, model

__all__ = ["criteria", "evidence", "model"]
