"""``avp annotate``: label a corpus from a few examples."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from avp.assembly import settings_for
from avp.calibration import probabilities
from avp.clips import Clip
from avp.config import Config
from avp.dataset import UNLABELLED, locate
from avp.deployment.candidates import Candidate, best_candidate
from avp.deployment.manifests import Guess, write_manifest
from avp.deployment.planning import plan_methods
from avp.deployment.ranking import rank_pool
from avp.deployment.trained import UNCALIBRATED, Validation
from avp.errors import BadFileError, InputError
from avp.outputs import check_output
from avp.pooling import pool
from avp.progress import SILENT, Progress
from avp.selection import Sources
from avp.sources import find_reader, read_sources
from avp.views import Samples
from avp.workers import Workers

DEFAULT_RECIPE = "few-labels"


@dataclass(frozen=True)
class Annotated:
    """A corpus as it was read, and a model's labels for the clips that had none."""

    clips: Sequence[Clip]
    guesses: Mapping[str, Guess]
    """By clip id, from the clip most worth labelling next to the least."""
    classes: Sequence[str]
    validation: Validation | None
    """How well the given labels are recovered when a fold of them is hidden."""
    synthetic: bool
    notes: Sequence[str]

    @property
    def given(self) -> int:
        return sum(clip.label is not None for clip in self.clips)

    def to_json(self) -> dict[str, Any]:
        return {
            "classes": self.classes,
            "given": self.given,
            "model_labelled": [{"id": id, **one._asdict()} for id, one in self.guesses.items()],
            "validation": self.validation and vars(self.validation),
            "synthetic": self.synthetic,
            "notes": self.notes,
        }


def annotate(
    recipe: str | Path | None = None,
    *,
    data: Sources,
    output: str | Path | None = None,
    jobs: int | None = None,
    progress: Progress = SILENT,
    **options: Any,
) -> Annotated:
    """Do what ``avp annotate`` does: return the labels, and write any ``output`` manifest.

    ``options`` are as for ``avp.run``. With no recipe and no fusion, the recipe is ``few-labels``.
    """
    if recipe is None and "fusion" not in options:
        recipe = DEFAULT_RECIPE
    plans = plan_methods(recipe, {"data": data, **options})
    config, dataset = plans[0].config, plans[0].dataset
    if output is not None:
        if Path(output).suffix.lower() != ".csv":
            raise BadFileError(output, "the name of the new manifest must end in .csv")
        _check_apart(Path(output), config)
    if UNLABELLED not in dataset.labels:
        raise InputError(f"{dataset.name} has no unlabelled clip. Leave their 'label' cells empty.")
    with Workers(jobs) as workers:
        chosen = best_candidate(plans, workers, progress, in_pool=True)
        guesses = _guess(chosen)
    # Read without --classes, --map and --filter, so that every row and given label is kept.
    settings = settings_for(config, locate(config.data)[1])
    clips = pool(read_sources(config.data, settings)).clips
    guesses = _only_unlabelled(guesses, clips)
    notes = [*chosen.notes, *([] if chosen.validation else [UNCALIBRATED])]
    if left := sum(clip.label is None for clip in clips) - len(guesses):
        notes.append(f"{left} clips were filtered out or had bad files, and stay unlabelled.")
    if output is not None:
        write_manifest(Path(output), clips, guesses)
    classes = chosen.fitter.plan.dataset.classes
    return Annotated(clips, guesses, classes, chosen.validation, dataset.synthetic, notes)


def _check_apart(output: Path, config: Config) -> None:
    sources = [Path(find_reader(source)[1]) for source in config.data]
    # A folder's own manifest is its source.
    tables = [table for source in sources for table in source.glob("[mM]anifest.*")]
    check_output(output, [*sources, *tables, *config.view_files.values()])


def _guess(chosen: Candidate) -> dict[str, Guess]:
    dataset = chosen.fitter.plan.dataset
    model, unlabelled, places = chosen.fitter.fit()
    if not len(unlabelled):
        raise InputError(f"Every unlabelled clip of {dataset.name} has a bad file.")
    scores, names = model.score_pool(unlabelled), dataset.classes
    shares, control = probabilities(scores.clips, chosen.temperature), scores.parts.get("control")
    every = Samples(chosen.fitter.features.views(), dataset.subjects)
    known = np.flatnonzero(dataset.labels != UNLABELLED)
    order = rank_pool(
        1 - shares.max(axis=1), places, known, lambda clips: model.transform(every.take(clips))
    )
    return {
        dataset.clips[places[row]].id: Guess(
            names[shares[row].argmax()],
            float(shares[row].max()),
            rank,
            None if control is None else names[control[row].argmax()],
        )
        for rank, row in enumerate(order.tolist(), 1)
    }


def _only_unlabelled(guesses: Mapping[str, Guess], clips: Sequence[Clip]) -> dict[str, Guess]:
    """``--map LABEL=`` puts labelled clips in the pool, but they keep what they were given."""
    empty = {clip.id for clip in clips if clip.label is None}
    kept = (id for id in guesses if id in empty)
    return {id: guesses[id]._replace(rank=rank) for rank, id in enumerate(kept, 1)}
