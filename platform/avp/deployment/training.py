"""``avp train``: fit a method to all the data, and calibrate it for single clips."""

from __future__ import annotations

import contextlib
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from avp.assembly import provider
from avp.calibration import fit_temperature
from avp.clips import Clip
from avp.config import Config
from avp.contracts.features import Extractor
from avp.dataset import UNLABELLED
from avp.deployment.candidates import Candidate, best_candidate
from avp.deployment.noise import background_power
from avp.deployment.planning import plan_methods
from avp.deployment.trained import TrainedModel, check_model_output
from avp.errors import InputError
from avp.experiment import Plan
from avp.media import duration, stream_files
from avp.progress import SILENT, Progress
from avp.provenance import software_versions
from avp.view_sources import ViewFile
from avp.workers import Workers

_METHOD = ("name", "fusion", "views", "predictors", "transforms", "normalize", "seed")
_SAMPLED_CLIPS = 64


def train(
    recipe: str | Path | None = None,
    *,
    output: str | Path | None = None,
    from_run: int | str | None = None,
    db: str | Path | None = None,
    jobs: int | None = None,
    progress: Progress = SILENT,
    **options: Any,
) -> TrainedModel:
    """Do what ``avp train`` does: return the model, and write it to any ``output``.

    ``options`` are as for ``avp.run``, and override the recipe or the stored run ``from_run``.
    Of a recipe with several runs, the one that cross-validates best is kept.
    """
    if output is not None:
        check_model_output(Path(output))
    if recipe is not None and from_run is not None:
        raise InputError("Give a recipe or --from-run, not both.")
    plans = plan_methods(recipe if from_run is None else _stored(from_run, db), options)
    with Workers(jobs) as workers:
        chosen = best_candidate(plans, workers, progress)
        model = _trained(chosen)
    if output is not None:
        model.save(output)
    return model


def _stored(run: int | str, db: str | Path | None) -> Config:
    from avp.results.details import show

    return Config.from_dict(show(run, db=db).run.config)


def _trained(chosen: Candidate) -> TrainedModel:
    plan, held = chosen.fitter.plan, chosen.held_out
    dataset, sources = plan.dataset, plan.assembly.sources
    unlabelled = int(np.sum(dataset.labels == UNLABELLED))
    sample = dataset.clips[:: len(dataset.clips) // _SAMPLED_CLIPS + 1]
    frame_temperature = None
    if held and held.frame_means is not None:
        frame_temperature = fit_temperature(held.frame_means, held.labels)
    providers = (provider(component).partition(" ") for component in plan.assembly.components)
    model = TrainedModel(
        classes=dataset.classes,
        extractors={v: s if isinstance(s, Extractor) else None for v, s in sources.items()},
        model=chosen.fitter.fit()[0],
        temperature=chosen.temperature,
        frame_temperature=frame_temperature,
        clip_seconds=_median_seconds(sample),
        background=None,
        validation=chosen.validation,
        config=_method_config(plan),
        versions=software_versions() | {package: version for package, _, version in providers},
        data=dataset.name,
        synthetic=dataset.synthetic,
        labelled=len(dataset.clips) - unlabelled,
        unlabelled=unlabelled,
        notes=chosen.notes,
        columns={v: s.names for v, s in sources.items() if isinstance(s, ViewFile)},
    )
    if "audio" in model.streams:
        return replace(model, background=background_power(sample))
    return model


def _median_seconds(clips: Sequence[Clip]) -> float | None:
    lengths = []
    for clip in clips:
        with contextlib.suppress(InputError):  # The run's views may not need this file at all.
            if end := clip.end or next(map(duration, stream_files(clip, "audio")), None):
                lengths.append(end - (clip.start or 0.0))
    return float(np.median(lengths)) if lengths else None


def _method_config(plan: Plan) -> dict[str, Any]:
    config, components = plan.config.to_dict(), plan.assembly.components
    others = tuple(f"{c.name}." for c in components if c.kind in ("reader", "protocol"))
    settings = {k: v for k, v in config["settings"].items() if not k.startswith(others)}
    return {key: config[key] for key in _METHOD} | {"settings": settings}
