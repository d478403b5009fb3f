"""Check every run of a batch against its data before anything runs, then give each its features."""

from __future__ import annotations

import dataclasses
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from avp.assembly import Assembly, assemble, settings_for
from avp.config import Config
from avp.contracts.evaluation import Protocol
from avp.dataset import Dataset, load_dataset, locate
from avp.errors import InputError
from avp.extraction import Features, extract_together
from avp.folds import Folds
from avp.hashing import digest
from avp.progress import Progress
from avp.recipe import Batch
from avp.registry import installed
from avp.trial import Trial
from avp.workers import Workers

DEFAULT_DATA = "demo"


@dataclass(frozen=True, eq=False)
class Plan:
    """One run, resolved and checked, but with no features yet."""

    assembly: Assembly
    dataset: Dataset

    @property
    def config(self) -> Config:
        return self.assembly.config

    def folds(self) -> Folds:
        protocol = next((c for c in self.assembly.components if isinstance(c, Protocol)), None)
        semi_supervised = self.assembly.method.fusion.semi_supervised
        return Folds(self.dataset, protocol, self.config, semi_supervised)


@dataclass(frozen=True, eq=False)
class Experiment:
    """One run, ready for its trials."""

    plan: Plan
    features: Features
    folds: Folds

    def trial(self, repeat: int, number: int) -> Trial:
        dataset = self.plan.dataset
        return Trial(
            method=self.plan.assembly.method,
            packs=self.features.packs,
            classes=dataset.classes,
            labels=dataset.labels,
            subjects=dataset.subjects,
            fold=self.folds.fold(repeat, number),
            repeat=repeat,
            transductive=self.folds.transductive,
        )


def plan_runs(batch: Batch) -> list[Plan]:
    """Resolve each distinct run of the batch. Raises ``InputError`` for any that is wrong."""
    datasets: dict[str, Dataset] = {}
    plans = [_plan(config, datasets) for config in batch.configs]
    used = set().union(*(plan.assembly.used for plan in plans))
    for key in batch.required:
        table, _, entry = key.partition(".")
        if table in ("settings", "predictors", "transforms") and key not in used:
            raise _unused(table, entry, plans[0].config)
    return list({digest(plan.config.to_dict()): plan for plan in plans}.values())


def extract_for(
    plans: Sequence[Plan], workers: Workers, progress: Progress
) -> list[tuple[Plan, Features]]:
    """Each plan, less any clips that ``skip_bad`` drops, with its features."""
    sharing: dict[tuple[Dataset, bool], list[Plan]] = defaultdict(list)
    for plan in plans:
        sharing[plan.dataset, plan.config.skip_bad].append(plan)
    ready = {}
    for (dataset, skip_bad), group in sharing.items():
        choices = [plan.assembly.sources for plan in group]
        made = extract_together(
            dataset.clips, choices, workers, skip_bad=skip_bad, progress=progress
        )
        # Runs that lose the same clips share one dataset, which is then hashed and stored once.
        kept: dict[tuple[str, ...], Dataset] = {}
        for plan, features in zip(group, made, strict=True):
            if (lost := tuple(features.skipped)) not in kept:
                kept[lost] = dataset.keeping(features.clips)
            ready[plan] = (Plan(plan.assembly, kept[lost]), features)
    return [ready[plan] for plan in plans]


def _plan(config: Config, datasets: dict[str, Dataset]) -> Plan:
    registry = installed()
    registry.entry("fusion", config.fusion)
    data, readers = locate(config.data or (DEFAULT_DATA,))
    test_data, test_readers = locate(config.test_data)
    readers = list(dict.fromkeys(readers + test_readers))
    config = dataclasses.replace(config, data=data, test_data=test_data)
    reading = dataclasses.replace(config, settings=settings_for(config, readers))
    key = digest(
        data, test_data, config.classes, config.label_map, config.filters, reading.settings
    )
    if key not in datasets:
        datasets[key] = load_dataset(reading)
    dataset = datasets[key]
    if config.normalize == "subject" and all(clip.subject is None for clip in dataset.clips):
        raise InputError(f"{dataset.name} names no subjects, so use --normalize train.")
    protocol = _choose_protocol(config, dataset)
    others = [*readers, *([registry.get("protocol", protocol)] if protocol else [])]
    assembly = assemble(dataclasses.replace(config, protocol=protocol), dataset.clips, others)
    return Plan(assembly, dataset)


def _choose_protocol(config: Config, dataset: Dataset) -> str | None:
    if config.test_data:
        if config.protocol:
            raise InputError(
                f"--test-data makes its own split, so the protocol '{config.protocol}' cannot be "
                "used with it. Leave one out, or pass --protocol none."
            )
        return None
    # In one source an empty fold is a slip, which `given` reports. Pooled ones may well differ.
    given = [clip.fold is not None for clip in dataset.clips if clip.label is not None]
    has_folds = any(given) if len(config.data) == 1 else all(given)
    return config.protocol or (
        "given" if has_folds and "kfold.folds" not in config.settings else "kfold"
    )


def _unused(table: str, entry: str, config: Config) -> InputError:
    if table == "settings":
        return InputError(f"The setting '{entry}' belongs to no component that this run uses.")
    if table == "predictors" and not config.predictors:
        return InputError(f"The fusion '{config.fusion}' takes no predictor.")
    return InputError(f"There is no view '{entry}' in this run: it has {', '.join(config.views)}.")
