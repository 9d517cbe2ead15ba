"""The files in a folder of results."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import numpy as np

from .. import _core
from .._analysis.analysis import Analysis
from .._base.arguments import one_of
from .._base.arrays import Columns, by_component
from .._base.choices import FIGURE_FORMATS
from .._io.results_folder import Summary, write_results
from .._io.writing import table_bytes
from .._model.control import Projection
from .._model.file_format import model_bytes
from .._model.model import Model, Pair, Proportions
from .._order.results import SpectraOrder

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
        from .plots.sheets import PRINT, render

        sheets = _sheets(analysis)
        for name, sheet in sheets.items() if formats else ():
            files |= {
                f"{name}.{kind}": image for kind, image in render(sheet, formats, PRINT).items()
            }
        if report:
            from .report import report_page

            pictures = {name: render(sheet, ["png"])["png"] for name, sheet in sheets.items()}
            files["report.html"] = report_page(analysis, summary, pictures).encode(errors="replace")
    return files


def flagged_names(projection: Projection) -> list[str]:
    return [projection.names[row] for row in np.flatnonzero(projection.flagged)]


def origin(inputs: list[Path]) -> Summary:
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
        "flagged": flagged_names(analysis.control) if analysis.control else [],
        "lack_of_fit": model.lack_of_fit if model else None,
        "ambiguity": None if ambiguity is None else ambiguity.tolist(),
        "notes": list(analysis.notes),
        "left_out": list(analysis.omissions),
        "data": analysis.description,
        **origin(inputs),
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
        "associations": analysis.associations,
        "calibration": analysis.model.calibration if analysis.model else None,
    }
    if with_evidence:
        results["evidence"] = analysis.order
        if isinstance(analysis.order, SpectraOrder):
            results |= {"durbin-watson": analysis.order.durbin_watson, "ssr": analysis.order.ssr}
    results |= {f"criterion-{name}": result for name, result in analysis.criteria.items()}
    tables = {name: result.table() for name, result in results.items() if hasattr(result, "table")}
    if analysis.model and analysis.model.nonnegative and analysis.model.grid.is_eem:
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


def _sheets(analysis: Analysis) -> dict[str, Any]:
    from .plots.decisions import previews_sheet
    from .plots.model import candidates_sheet, sources_sheet
    from .plots.sheets import sheet_of, side_by_side

    model = analysis.model
    results: dict[str, Any] = {"evidence": analysis.order, "control": analysis.control}
    if model:
        results["calibration"] = model.calibration
        results["proportions"] = Proportions(
            model, analysis.color_by, analysis.against, analysis.against_label
        )
        if analysis.color_by is not None and model.n_components > 1:
            results["pair"] = Pair(model, *_telling_pair(analysis), analysis.color_by)
    sheets = {name: sheet_of(result) for name, result in results.items() if result}
    if ran := [result for result in analysis.criteria.values() if not isinstance(result, str)]:
        sheets["criteria"] = side_by_side(ran)
    if model and analysis.alternatives:
        sheets["candidates"] = candidates_sheet([model, *analysis.alternatives.values()])
    if model and analysis.diagnosis:
        sheets["sources"] = sources_sheet(model, analysis.diagnosis.labels, analysis.matches)
    if analysis.pure:
        sheets["pure-sources"] = sources_sheet(analysis.pure)
    if analysis.previews:
        sheets["data"] = previews_sheet(analysis.previews)
    return sheets


def _telling_pair(analysis: Analysis) -> tuple[int, int]:
    """The two components that follow the known values best, or else the largest."""
    if analysis.associations is None:
        return 0, 1
    first, second = np.argsort(-np.abs(analysis.associations.strengths).max(axis=1))[:2].tolist()
    return first, second
