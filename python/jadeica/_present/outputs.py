"""The files in a folder of results."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import numpy as np

from .. import _core
from .._analysis.analysis import Analysis, sample_table
from .._base.arguments import one_of
from .._base.arrays import Columns, by_component
from .._base.choices import FIGURE_FORMATS
from .._data.dataset import Dataset
from .._io.results_folder import Summary, write_results
from .._io.writing import table_bytes
from .._model.file_format import model_bytes
from .._model.model import Model, Proportions
from .._model.own_rows import own_rows
from .._order.results import SpectraOrder
from .._prepare.replay import conform

MODEL = "model.jadeica"
_LONGEST_EVIDENCE = 20_000


def write_analysis(
    analysis: Analysis, folder: Path, figures: str | None, report: bool, inputs: list[Path]
) -> None:
    summary = summary_of(analysis, inputs)
    write_results(folder, analysis_files(analysis, summary, figures, report), summary, inputs)


def analysis_files(
    analysis: Analysis, summary: Summary, figures: str | None, report: bool
) -> dict[str, bytes]:
    """Every file but the summary, by name."""
    formats = [one_of("figures", figures, FIGURE_FORMATS)] if figures else []
    drawn = bool(figures or report)
    files = {f"{name}.csv": table_bytes(table) for name, table in _tables(analysis, drawn).items()}
    if analysis.model:
        files[MODEL] = model_bytes(analysis.model)
    if drawn:
        images = _images(analysis, list(dict.fromkeys([*formats, "png"] if report else formats)))
        files |= {f"{name}.{kind}": images[name][kind] for name in images for kind in formats}
        if report:
            from .report import report_page

            pictures = {name: image["png"] for name, image in images.items()}
            files["report.html"] = report_page(analysis, summary, pictures).encode(errors="replace")
    return files


def write_application(
    model: Model, data: Dataset, folder: Path, inputs: list[Path], threads: int | None
) -> Summary:
    """A saved model applied to new spectra, or to a new recording."""
    summary: Summary = {"n_components": model.n_components, "n_samples": len(data)}
    if model.kind == "recording":
        data = own_rows(model, data)
        sources = by_component(model.unmix(data, threads=threads))
        files = {"sources.csv": table_bytes(data.grid.columns() | sources)}
    else:
        data = conform(data, model.grid, model.recipe, threads)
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
    summary |= {"notes": list(data.notes), "left_out": list(data.omissions), **_origin(inputs)}
    # Only an analysis has a status.
    return write_results(folder, files, summary, inputs, lambda earlier: "status" not in earlier)


def _origin(inputs: list[Path]) -> Summary:
    versions = {"jadeica": _core.VERSION, "numpy": np.__version__}
    return {"inputs": list(map(str, inputs)), "versions": versions}


def summary_of(analysis: Analysis, inputs: list[Path]) -> dict[str, Any]:
    order, model, diagnosis = analysis.order, analysis.model, analysis.diagnosis
    ambiguity = model.ambiguity if model else None
    return {
        "n_components": analysis.n_components,
        "status": analysis.status,
        "explanation": analysis.explanation,
        "n_reproducible": order.n_reproducible if order else None,
        "candidates": list(order.candidates) if order else [],
        "support": [order.support.get(count) for count in order.candidates] if order else [],
        "converged": model.converged if model else None,
        "labels": list(diagnosis.labels) if diagnosis else [],
        "explained": model.explained.tolist() if model else [],
        "criteria": {name: number for name, (number, _) in analysis.readings().items()},
        "wild_cells": order.wild_cells.tolist() if isinstance(order, SpectraOrder) else [],
        "lack_of_fit": model.lack_of_fit if model else None,
        "ambiguity": None if ambiguity is None else ambiguity.tolist(),
        "notes": list(analysis.notes),
        "left_out": list(analysis.omissions),
        "data": analysis.description,
        **_origin(inputs),
        "settings": {
            **model.settings,
            "effective_size": model.sample_size.effective,
            "supported_order": model.sample_size.supported_order,
            "chance_kurtosis": model.sample_size.chance_kurtosis,
            "kurtosis_error": model.sample_size.kurtosis_error,
            "kind": model.kind,
            "nonnegative": model.nonnegative,
            "preprocessing": [step.describe() for step in model.recipe],
        }
        if model
        else {},
    }


def _tables(analysis: Analysis, with_evidence: bool) -> dict[str, Columns]:
    results: dict[str, Any] = {
        "sources": analysis.model,
        "pure-sources": analysis.pure,
        "components": analysis.diagnosis,
        "matches": analysis.matches,
    }
    if with_evidence:
        results["evidence"] = analysis.order
        if isinstance(analysis.order, SpectraOrder):
            results |= {"durbin-watson": analysis.order.durbin_watson, "ssr": analysis.order.ssr}
    results |= {f"criterion-{name}": result for name, result in analysis.criteria.items()}
    tables = {name: result.table() for name, result in results.items() if hasattr(result, "table")}
    if analysis.model and analysis.model.nonnegative and analysis.model.grid.cells() is not None:
        tables |= _fluorophore_tables(analysis.model)
    if "durbin-watson" in tables:
        # A large image's would outweigh the data. The model file has every pixel's.
        stride = 1 + len(tables["durbin-watson"]["sample"]) // _LONGEST_EVIDENCE
        tables["durbin-watson"] = {
            name: rows[::stride] for name, rows in tables["durbin-watson"].items()
        }
    return tables | {"proportions": analysis.table()} if analysis.model else tables


def _fluorophore_tables(model: Model) -> dict[str, Columns]:
    found, grid = model.fluorophores(), model.grid
    return {
        name: {grid.label(axis): grid.ticks(axis), **by_component(found[axis])}
        for axis, name in enumerate(("emission", "excitation"))
    }


def _images(analysis: Analysis, formats: list[str]) -> dict[str, dict[str, bytes]]:
    from .plots.model import candidates_sheet, sources_sheet
    from .plots.sheets import render, sheet_of, side_by_side

    sheets = {}
    if analysis.order:
        sheets["evidence"] = sheet_of(analysis.order)
    if ran := [result for result in analysis.criteria.values() if not isinstance(result, str)]:
        sheets["criteria"] = side_by_side(ran)
    if analysis.model and analysis.alternatives:
        sheets["candidates"] = candidates_sheet([analysis.model, *analysis.alternatives.values()])
    if analysis.model and analysis.diagnosis:
        sheets["sources"] = sources_sheet(analysis.model, analysis.diagnosis.labels)
        sheets["proportions"] = sheet_of(Proportions(analysis.model, analysis.color_by))
    if analysis.pure:
        sheets["pure-sources"] = sources_sheet(analysis.pure)
    return {name: render(sheet, formats) for name, sheet in sheets.items()}
