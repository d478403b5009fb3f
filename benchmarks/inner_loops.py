"""Time the hot loops against the stock libraries, in one process.

python benchmarks/inner_loops.py --data DATA [--only network nine-views co-training encoder]
"""

import warnings
from pathlib import Path

import numpy as np
import soundfile
from harness import run_parts, show_ratio, take_turns
from plain_co_training import co_train
from sklearn.neural_network import MLPRegressor
from threadpoolctl import threadpool_limits

import avp
from avp.experiment import Experiment, extract_for, plan_runs
from avp.recipe import plan_batch
from avp.registry import installed
from avp.trial import run_trial
from avp.workers import Workers
from avp_plugins.fusions.co_training import TABLE_2
from avp_plugins.fusions.frames import Clock
from avp_plugins.predictors.network import NetworkRegressor


def prepare(**options: object) -> Experiment:
    with Workers() as workers:
        ((plan, features),) = extract_for(
            plan_runs(plan_batch(None, options, {})), workers, avp.Progress()
        )
    return Experiment(plan, features, plan.folds())


def network(data: Path, _: Path) -> None:
    """Audio to face on RAVDESS's happy frames, with the first fold's actors held out."""
    spans = data / "ravdess/speech-spans.csv"
    experiment = prepare(
        data=spans, classes=["happy", "sad"], normalize="subject", settings={"w": 0.4}
    )
    trial, frames = experiment.trial(0, 0), []
    model, _ = trial.fit()
    for part in (trial.fold.labelled, trial.fold.test):
        happy = model.transform(trial.samples(part)).take(np.flatnonzero(trial.labels[part] == 0))
        rows = Clock.of(happy).synchronise(happy).values
        frames.append((rows[:, :6].copy(), rows[:, 6:].copy()))
    stock = {"hidden_layer_sizes": 15, "activation": "logistic", "max_iter": 100, "random_state": 0}
    estimators = (
        NetworkRegressor(random_state=0),
        MLPRegressor(**stock, n_iter_no_change=100),
        MLPRegressor(**stock, solver="lbfgs"),
    )
    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        timed = take_turns(*(lambda e=e: e.fit(*frames[0]) for e in estimators), turns=5)
    errors = [np.mean((e.predict(frames[1][0]) - frames[1][1]) ** 2) for e in estimators]
    for peer, index, target in (("MLPRegressor", 1, 20), ("its L-BFGS in float32", 2, 4)):
        also = f"held-out error {errors[0]:.4f} against {errors[index]:.4f}"
        work = f"One network on {len(frames[0][0]):,} frames, one core"
        show_ratio(work, timed[0][0], timed[index][0], peer, target, also)


def nine_views(data: Path, _: Path) -> None:
    """Both sides decode each file."""
    import opensmile

    clips = avp.load_corpus([str(data / "emodb")]).clips
    extractors = [installed().get("extractor", name)() for name in TABLE_2]
    smile = opensmile.Smile(opensmile.FeatureSet.eGeMAPSv02, opensmile.FeatureLevel.Functionals)
    with threadpool_limits(1):
        (ours, _), (theirs, _) = take_turns(
            lambda: [[e.extract(m) for e in extractors] for m in map(avp.Media, clips)],
            lambda: [smile(*soundfile.read(clip.audio, dtype="float32")) for clip in clips],
            turns=1,
        )
    show_ratio("The nine views of EmoDB, one core", ours, theirs, "openSMILE's eGeMAPS", 5)


def co_training(data: Path, _: Path) -> None:
    """Three draws of 70 labels on EmoDB, transductive, from cached features."""
    options = {"fusion": "co-training", "protocol": "transductive", "label_budget": 70}
    experiment = prepare(data=data / "emodb", **options)
    trials, views = (
        [experiment.trial(repeat, 0) for repeat in range(3)],
        experiment.features.views(),
    )
    labels = experiment.plan.dataset.labels
    rows = {name: [view.clip(i).values for i in range(len(view))] for name, view in views.items()}

    def ours() -> float:
        done = [p for trial in trials for p in run_trial(trial).predictions]
        return np.mean([p.predicted == labels[p.clip] for p in done])

    def theirs() -> float:
        folds = [trial.fold for trial in trials]
        given = [co_train(rows, TABLE_2, f.labelled, labels[f.labelled], f.pool) for f in folds]
        return np.mean([g == labels[f.pool] for g, f in zip(given, folds, strict=True)])

    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        (own, right), (plain, plain_right) = take_turns(ours, theirs, turns=1)
    also = f"accuracy {right:.3f} against {plain_right:.3f}"
    show_ratio("Co-training, one core", own, plain, "a plain scikit-learn loop", 2, also)


def encoder(data: Path, _: Path) -> None:
    """The default model on every 22nd clip of EmoDB, both sides loaded and on every core."""
    import torch
    import transformers

    from avp_plugins.extractors.encoder import Encoder

    own = Encoder()
    media = [avp.Media(clip) for clip in avp.load_corpus([str(data / "emodb")]).clips[::22]]
    front = transformers.AutoFeatureExtractor.from_pretrained(own.model)
    stock = transformers.WhisperModel.from_pretrained(own.model).encoder.eval()
    own.extract(media[0])
    workers = Workers()

    def theirs() -> None:
        torch.set_num_threads(workers.jobs)
        with torch.inference_mode():
            for clip in media:
                inputs = front(clip.audio, sampling_rate=avp.SAMPLE_RATE, return_tensors="pt")
                stock(inputs.input_features, output_hidden_states=True)

    (ours, _), (padded, _) = take_turns(
        lambda: list(workers.map(own.extract_many, [media], 1)), theirs, turns=1
    )
    show_ratio(f"{own.model} on {len(media)} clips", ours, padded, "the stock padded call", 5)


if __name__ == "__main__":
    run_parts(__doc__, [network, nine_views, co_training, encoder])
