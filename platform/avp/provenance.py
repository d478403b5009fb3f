"""Describe a run for the database: its settings, its data and the software that made it."""

import functools
import platform
from importlib import metadata
from pathlib import Path
from typing import Any

from avp.assembly import provider
from avp.dataset import Dataset
from avp.experiment import Experiment, Plan
from avp.hashing import digest, file_hash
from avp.records import ClipRecord, RunRecord
from avp.version import __version__

_LIBRARIES = ("numpy", "scipy", "scikit-learn", "soundfile", "soxr")


def describe(experiment: Experiment) -> RunRecord:
    plan, folds, features = experiment.plan, experiment.folds, experiment.features
    config, dataset = plan.config, plan.dataset
    components = {f"{c.kind}.{c.name}": provider(c) for c in plan.assembly.components}
    versions = software_versions() | dict(p.partition(" ")[::2] for p in components.values())
    skipped = [f"{len(features.skipped)} clips with bad files were left out."]
    # A pack's folder and name are hashes of the extractor, its version and the media.
    inputs = {view: [path.parent.name, path.name] for view, path in features.packs.items()}
    return RunRecord(
        name=config.name,
        config=config.to_dict(),
        settings=_flat_settings(plan),
        key=digest(config.to_dict(), dataset.hash, folds.hash, inputs, versions),
        data_hash=dataset.hash,
        folds_hash=folds.hash,
        classes=dataset.classes,
        clips=_clip_records(dataset),
        trials=config.repeats * len(folds.splits),
        versions=versions,
        components=components,
        synthetic=dataset.synthetic,
        subject_independent=folds.subject_independent,
        transductive=folds.transductive,
        notes=[
            *dataset.notes,
            *plan.assembly.notes,
            *features.notes,
            *folds.notes,
            *(skipped if features.skipped else []),
        ],
        skipped=features.skipped,
    )


@functools.cache
def software_versions() -> dict[str, str]:
    """Of Python, avp and the libraries that results depend on."""
    own = {"python": platform.python_version(), "avp-platform": __version__}
    return own | {name: metadata.version(name) for name in _LIBRARIES}


@functools.lru_cache(maxsize=2)
def _clip_records(dataset: Dataset) -> list[ClipRecord]:
    return [ClipRecord(c.id, c.label, c.subject, c.file, c.start, c.end) for c in dataset.clips]


def _flat_settings(plan: Plan) -> dict[str, Any]:
    config, dataset = plan.config, plan.dataset
    files = config.view_files.items()
    flat: dict[str, Any] = {
        "fusion": config.fusion,
        "views": config.views,
        "normalize": config.normalize,
        "protocol": config.protocol or "cross-corpus",
        "label_budget": config.label_budget,
        "repeats": config.repeats,
        "seed": config.seed,
        "data": dataset.name,
        "test_data": dataset.test_name,
        "classes": dataset.classes,
        **{f"map.{label}": new for label, new in config.label_map.items()},
        **{f"filter.{column}": values for column, values in config.filters.items()},
        **{f"view_file.{view}": f"{Path(p).name}@{file_hash(p)[:8]}" for view, p in files},
        **{f"predictor.{view}": name for view, name in config.predictors.items()},
        **{f"transform.{view}": steps for view, steps in config.transforms.items()},
        **config.settings,
    }
    return {
        key: ",".join(map(str, value)) if isinstance(value, list | tuple) else value
        for key, value in flat.items()
    }
