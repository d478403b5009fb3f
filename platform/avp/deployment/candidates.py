"""Cross-validate each run of a recipe, and keep the best."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

from avp.calibration import fit_temperature
from avp.deployment.fitting import Fitter, HeldOut
from avp.deployment.trained import Validation
from avp.evaluation import mean_recall
from avp.experiment import Plan, extract_for
from avp.progress import Progress
from avp.workers import Workers


@dataclass(frozen=True, eq=False)
class Candidate:
    """A method and how it fared. A corpus that cannot be split leaves that unknown."""

    fitter: Fitter
    notes: Sequence[str]
    held_out: HeldOut | None = None
    validation: Validation | None = None

    @property
    def temperature(self) -> float:
        return fit_temperature(self.held_out.scores, self.held_out.labels) if self.held_out else 1.0


def best_candidate(
    plans: Sequence[Plan], workers: Workers, progress: Progress, *, in_pool: bool = False
) -> Candidate:
    """The plan with the highest cross-validated UAR; the first, among equals."""
    candidates = [
        _assess(Fitter(plan, features, workers, progress), in_pool)
        for plan, features in extract_for(plans, workers, progress)
    ]
    best = max(candidates, key=lambda one: one.validation.uar if one.validation else 0.0)
    if len(candidates) > 1 and best.validation:
        note = (
            f"'{best.fitter.plan.config.name}' cross-validated best of the recipe's "
            f"{len(candidates)} runs and is kept, which makes its figure a little optimistic."
        )
        return replace(best, notes=[*best.notes, note])
    return best


def _assess(fitter: Fitter, in_pool: bool) -> Candidate:
    plan, features = fitter.plan, fitter.features
    notes = [*plan.dataset.notes, *plan.assembly.notes, *features.notes]
    notes += [f"{clip} is left out: {cause}" for clip, cause in features.skipped.items()]
    if (folds := fitter.folds()) is None:
        return Candidate(fitter, notes)
    held = fitter.cross_validate(folds, in_pool=in_pool)
    said = held.scores.argmax(axis=1)
    validation = Validation(
        uar=mean_recall(held.labels, said),
        accuracy=float((said == held.labels).mean()),
        clips=len(said),
        folds=len(folds.splits),
        subject_independent=folds.subject_independent,
    )
    return Candidate(fitter, notes, held, validation)
