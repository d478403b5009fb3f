"""Run experiments and log them. Only this process writes to the database."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from avp.config import Config, check_keyword
from avp.evaluation import evaluate, installed_metrics
from avp.experiment import Experiment, extract_for, plan_runs
from avp.progress import SILENT, Progress
from avp.provenance import describe
from avp.recipe import Batch, plan_batch
from avp.records import Prediction, TrialRecord
from avp.store import RunSummary, Store
from avp.trial import run_trial
from avp.workers import Workers


def run(
    recipe: str | Path | None = None,
    *,
    sweep: Mapping[str, Sequence[Any]] | None = None,
    resume: bool = False,
    db: str | Path | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Progress = SILENT,
    **options: Any,
) -> list[RunSummary]:
    """Do what ``avp run`` does, and return a summary of each run.

    ``options`` are the fields of ``Config``, such as ``data``, ``fusion`` and ``settings``, and
    override the recipe. Raises ``InputError``, before anything runs, if any run is wrong.
    """
    for key in options:
        check_keyword(key)
    batch = plan_batch(recipe, options, sweep or {})
    return run_configs(
        batch, resume=resume, db=db, jobs=jobs, scheduler=scheduler, progress=progress
    )


def run_configs(
    configs: Batch | Sequence[Config],
    *,
    resume: bool = False,
    db: str | Path | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Progress = SILENT,
) -> list[RunSummary]:
    """Run each configuration. With ``resume``, trials that the database holds are not redone."""
    batch = configs if isinstance(configs, Batch) else Batch(configs)
    plans = plan_runs(batch)
    checked = [plan.folds() for plan in plans]
    installed_metrics()  # Two of one name should stop the run now, not after its trials.
    with Store.open(db, write=True) as store, Workers(jobs, scheduler) as workers:
        experiments = [
            Experiment(plan, features, plan.folds() if features.skipped else folds)
            for (plan, features), folds in zip(
                extract_for(plans, workers, progress), checked, strict=True
            )
        ]
        runs = _start(store, batch, experiments, resume)
        try:
            _run_trials(runs, workers, progress)
        except KeyboardInterrupt:
            progress.warn("Interrupted. Add --resume to the same command to carry on.")
            raise
        return [store.summary(run.id) for run in runs]


class _Run:
    """A logged run and the trials that it still lacks."""

    def __init__(self, store: Store, id: int, experiment: Experiment, finished: bool) -> None:
        self.store, self.id, self.experiment = store, id, experiment
        self._repeats = experiment.plan.config.repeats
        self.lacking = {
            (repeat, split.name): number
            for repeat in range(0 if finished else self._repeats)
            for number, split in enumerate(experiment.folds.splits)
        }
        self._pending: dict[int, list[TrialRecord]] = defaultdict(list)
        self._metrics: dict[int, dict[str, float]] = {}

    def count(self, trial: TrialRecord) -> None:
        """Take in a stored trial; measure its repeat, and finish the run, once they are whole."""
        del self.lacking[trial.repeat, trial.fold]
        self._pending[trial.repeat].append(trial)
        if len(self._pending[trial.repeat]) == len(self.experiment.folds.splits):
            dataset, trials = self.experiment.plan.dataset, self._pending.pop(trial.repeat)
            pooled: list[Prediction] = [p for done in trials for p in done.predictions]
            self._metrics[trial.repeat] = evaluate(pooled, dataset.labels, dataset.classes)
        if not self.lacking:
            self.store.finish_run(self.id, [self._metrics[r] for r in range(self._repeats)])


def _start(
    store: Store, batch: Batch, experiments: Sequence[Experiment], resume: bool
) -> list[_Run]:
    """Take up each experiment's stored run, or else log it as a new one."""
    runs, new = {}, {}
    for experiment in experiments:
        record = describe(experiment)
        if resume and (found := store.find_run(record.key)):
            run_id, finished = found[0], found[1] == "finished"
            runs[experiment] = _Run(store, run_id, experiment, finished)
            if not finished:
                store.resume_run(run_id)
                for trial in store.trials(run_id):
                    runs[experiment].count(trial)
        else:
            new[experiment] = record
    if records := list(new.values()):
        ids = store.start_runs(records, batch.recipe, batch.swept)
        for experiment, run_id in zip(new, ids, strict=True):
            runs[experiment] = _Run(store, run_id, experiment, finished=False)
    return [runs[experiment] for experiment in experiments]


def _run_trials(runs: Sequence[_Run], workers: Workers, progress: Progress) -> None:
    todo = [(run, repeat, number) for run in runs for (repeat, _), number in run.lacking.items()]
    trials = (run.experiment.trial(repeat, number) for run, repeat, number in todo)
    progress.start("Running trials", len(todo))
    for index, trial in workers.map(run_trial, trials, len(todo)):
        run = todo[index][0]
        run.store.add_trial(run.id, trial)
        run.count(trial)
        progress.advance()
