"""The files in a folder of results."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

import numpy as np

from . import _core
from ._analysis import Analysis, sample_table
from ._arguments import one_of
from ._dataset import Dataset
from ._errors import InputError
from ._io.writing import table_bytes, write_folder
from ._model import Model
from ._names import FIGURE_FORMATS
from ._order.results import SpectraOrder
from ._result import Columns, by_component
from ._store import model_bytes

SUMMARY, MODEL = "summary.json", "model.jadeica"
_LONGEST_EVIDENCE = 20_000


def write_analysis(
    analysis: Analysis,
    folder: Path,
    figures: str | None,
    report: bool,
    inputs: list[Path],
    fingerprint: str | None = None,
) -> dict[str, Any]:
    """Returns the summary. `fingerprint` lets a batch recognise finished work."""
    formats = [one_of("figures", figures, FIGURE_FORMATS)] if figures else []
    drawn = bool(figures or report)
    files = {f"{name}.csv": table_bytes(table) for name, table in _tables(analysis, drawn).items()}
    if analysis.model:
        files[MODEL] = model_bytes(analysis.model)
    summary = summary_of(analysis, inputs)
    if drawn:
        images = _images(analysis, list(dict.fromkeys(formats + ["png"] * report)))
        files |= {f"{name}.{kind}": images[name][kind] for name in images for kind in formats}
        if report:
            from ._report import report_page

            pictures = {name: image["png"] for name, image in images.items()}
            files["report.html"] = report_page(analysis, summary, pictures).encode(errors="replace")
    return _write(
        folder, files, summary | {"fingerprint": fingerprint} if fingerprint else summary, inputs
    )


def write_application(
    model: Model, data: Dataset, folder: Path, inputs: list[Path], threads: int | None
) -> dict[str, Any]:
    """A saved model applied to new spectra, or to a new recording."""
    summary: dict[str, Any] = {"n_components": model.n_components, "n_samples": len(data)}
    if model.kind == "recording":
        sources = by_component(model.unmix(data, threads=threads))
        files = {"sources.csv": table_bytes(data.grid.columns() | sources)}
    else:
        fit = model.projection(data, threads=threads)
        numbers = {
            **by_component(fit.proportions.T),
            "misfit": fit.misfit,
            "unexplained": fit.unexplained.astype(int),
        }
        files = {
            "proportions.csv": table_bytes(sample_table(data.names, dict(data.metadata), numbers))
        }
        summary["unexplained"] = [data.names[row] for row in np.flatnonzero(fit.unexplained)]
    if MODEL in read_summary(folder).get("files", ()):
        raise InputError(
            f"{folder} holds an analysis, which this would replace: choose another folder"
        )
    return _write(folder, files, summary | {"inputs": list(map(str, inputs))}, inputs)


def read_summary(folder: Path) -> dict[str, Any]:
    """The summary of the results in a folder, or nothing if there are none."""
    try:
        summary = json.loads((folder / SUMMARY).read_bytes())
    except (OSError, ValueError):
        return {}
    return summary if isinstance(summary, dict) and "versions" in summary else {}


def _write(
    folder: Path, files: dict[str, bytes], summary: dict[str, Any], inputs: list[Path]
) -> dict[str, Any]:
    versions = {"jadeica": _core.VERSION, "numpy": np.__version__}
    summary = summary | {"versions": versions, "files": sorted(files)}
    files[SUMMARY] = json.dumps(summary, indent=1).encode() + b"\n"
    # What an earlier run wrote, and this one does not, would pass for a current result.
    stale = [name for name in read_summary(folder).get("files", ()) if name == Path(name).name]
    write_folder(folder, files, inputs, SUMMARY, stale)
    return summary


def summary_of(analysis: Analysis, inputs: list[Path]) -> dict[str, Any]:
    order, model, diagnosis = analysis.order, analysis.model, analysis.diagnosis
    return {
        "n_components": analysis.n_components,
        "status": analysis.status,
        "explanation": analysis.explanation,
        "candidates": list(order.candidates) if order else [],
        "support": list(order.support.values()) if order else [],
        "converged": model.converged if model else None,
        "labels": list(diagnosis.labels) if diagnosis else [],
        "explained": model.explained.tolist() if model else [],
        "criteria": {name: number for name, (number, _) in analysis.readings().items()},
        "wild_cells": order.wild_cells.tolist() if isinstance(order, SpectraOrder) else [],
        "notes": list(analysis.notes),
        "data": analysis.description,
        "inputs": list(map(str, inputs)),
        "settings": {
            **model.settings,
            "kind": model.kind,
            "nonnegative": model.nonnegative,
            "preprocessing": model.recipe.steps(),
        }
        if model
        else {},
    }


def _tables(analysis: Analysis, with_evidence: bool) -> dict[str, Columns]:
    results: dict[str, Any] = {
        "sources": analysis.model,
        "components": analysis.diagnosis,
        "matches": analysis.matches,
    }
    if with_evidence:
        results["evidence"] = analysis.order
        if isinstance(analysis.order, SpectraOrder):
            results |= {"durbin-watson": analysis.order.durbin_watson, "ssr": analysis.order.ssr}
    results |= {f"criterion-{name}": result for name, result in analysis.criteria.items()}
    tables = {name: result.table() for name, result in results.items() if hasattr(result, "table")}
    if "durbin-watson" in tables:
        # A large image's would outweigh the data. The model file has every pixel's.
        stride = 1 + len(tables["durbin-watson"]["sample"]) // _LONGEST_EVIDENCE
        tables["durbin-watson"] = {
            name: rows[::stride] for name, rows in tables["durbin-watson"].items()
        }
    return tables | {"proportions": analysis.table()} if analysis.model else tables


def _images(analysis: Analysis, formats: list[str]) -> dict[str, dict[str, bytes]]:
    from . import _plots

    sheets = {}
    if analysis.order:
        sheets["evidence"] = _plots.sheet_of(analysis.order)
    if ran := [result for result in analysis.criteria.values() if not isinstance(result, str)]:
        sheets["criteria"] = _plots.side_by_side(ran)
    if analysis.model and analysis.diagnosis:
        sheets["sources"] = _plots.sources_sheet(analysis.model, analysis.diagnosis.labels)
        sheets["proportions"] = _plots.proportions_sheet(analysis.model, analysis.color_by)
    return {name: _plots.render(sheet, formats) for name, sheet in sheets.items()}
