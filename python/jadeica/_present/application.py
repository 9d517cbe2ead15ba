"""What `jadeica apply` writes: a saved model or calibration, on new data."""

from __future__ import annotations

from pathlib import Path
from typing import NamedTuple

import numpy as np

from .._analysis.analysis import sample_table
from .._base.arrays import Columns, by_component
from .._data.dataset import Dataset
from .._io.results_folder import Summary, write_results
from .._io.writing import table_bytes
from .._model.calibration import Calibration
from .._model.control import Projection
from .._model.model import Model
from .._model.own_rows import own_rows
from .._prepare.replay import conform
from .outputs import flagged_names, origin


class Request(NamedTuple):
    confidence: float
    references: Dataset | None
    report: bool
    threads: int | None


def write_application(
    stored: Model | Calibration, data: Dataset, folder: Path, inputs: list[Path], request: Request
) -> tuple[Summary, Projection | None]:
    summary: Summary = {"n_samples": len(data)}
    model, projection = stored if isinstance(stored, Model) else None, None
    tables: dict[str, Columns] = {}
    if model and model.kind == "recording":
        data = own_rows(model, data)
        tables["sources"] = data.grid.columns() | by_component(
            model.unmix(data, threads=request.threads)
        )
    else:
        data = conform(data, stored.grid, stored.recipe, request.threads)
    if model and model.kind == "spectra":
        projection = model.projection(
            data, request.confidence, request.references, threads=request.threads
        )
        numbers = {name: column for name, column in projection.table().items() if name != "sample"}
        tables["proportions"] = sample_table(data.names, dict(data.metadata), numbers)
        summary["unexplained"] = [data.names[row] for row in np.flatnonzero(projection.unexplained)]
        summary["flagged"] = flagged_names(projection)
    if calibration := (stored.calibration if isinstance(stored, Model) else stored):
        tables["concentrations"] = _concentrations(calibration, data)
    if model:
        summary["n_components"] = model.n_components
    notes = projection.notes if projection else data.notes
    summary |= {"notes": list(notes), "left_out": list(data.omissions), **origin(inputs)}
    files = {f"{name}.csv": table_bytes(table) for name, table in tables.items()}
    if projection and request.report:
        from .report import application_page

        page = application_page(projection, tables.get("concentrations", {}), summary)
        files["report.html"] = page.encode(errors="replace")
    # Only an analysis has a status.
    return write_results(
        folder, files, summary, inputs, lambda earlier: "status" not in earlier
    ), projection


def _concentrations(calibration: Calibration, data: Dataset) -> Columns:
    table: Columns = {"sample": data.names}
    values, errors = calibration.predictions(data)
    for name, value, error in zip(calibration.targets, values.T, errors.T, strict=True):
        table |= {f"{name} (predicted)": value, f"{name} (standard error)": error}
    return table
