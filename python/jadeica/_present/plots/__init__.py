"""How each result is drawn. Importing this package fills the registry in `sheets`."""

from . import criteria, decisions, evidence, model

__all__ = ["criteria", "decisions", "evidence", "model"]
