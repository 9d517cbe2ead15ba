"""Says what a refinement rests on, and what it leaves open."""

from __future__ import annotations

from .._base.words import listed
from .._model.fields import ModelFields
from . import limits

_OPENING = "Refinement: "
NOT_CONVERGED = (
    f"{_OPENING}it did not converge, so its spectra are approximate: refine a model with fewer "
    "components."
)
EVIDENCE = {
    "bands": "bands that belong to one source",
    "samples": "the tightest fit around the samples",
}


def notes_on_resolution(model: ModelFields, converged: bool) -> list[str]:
    resolution, ambiguity = model.resolution, model.ambiguity
    assert resolution is not None and ambiguity is not None
    notes = [
        f"it rests on {EVIDENCE[resolution.evidence]}. The lack of fit was "
        f"{resolution.lack_of_fit_before:.2%}, and is {model.lack_of_fit:.2%}."
    ]
    for held, noun in (
        (resolution.spectra_held, "spectra"),
        (resolution.amounts_held, "proportions"),
    ):
        if not held:
            notes.append(f"the {noun} keep negative values, because the data do not fit without.")
    open_questions = [
        f"other {noun} fit as well as those of {listed(loose, 10)}"
        for noun, lowest in (
            ("spectra", ambiguity),
            ("profiles", resolution.profile_ambiguity(model.mixing)),
        )
        if (
            loose := [
                f"IC{at + 1} (r = {r:.2f})" for at, r in enumerate(lowest) if r < limits.PINNED
            ]
        )
    ]
    if open_questions:
        notes.append(
            f"{'; '.join(open_questions)}. Known spectra, or samples that lack a source, would "
            "narrow that."
        )
    return [_OPENING + note for note in notes] + ([] if converged else [NOT_CONVERGED])


def without_earlier_notes(notes: tuple[str, ...]) -> list[str]:
    return [note for note in notes if not note.startswith(_OPENING)]
