"""Accuracy of the shipped recipes on real corpora, with 95% intervals over subjects.

python benchmarks/accuracy.py --data DATA [--only TEXT]
"""

import argparse
import csv
import tempfile
from pathlib import Path

import numpy as np

import avp
from avp.store import Store

CORPORA = {
    "EmoDB": ("emodb/manifest.csv", "loso"),
    "ManyBabies": ("manybabies/manifest.csv", "loso"),
    "RAVDESS": ("ravdess/manifest.csv", "given"),
    "RAVDESS spans": ("ravdess/speech-spans.csv", "given"),
}
# Recipe, corpus, normalisation, label budget, target.
TARGETS = [
    ("prediction-memory", "RAVDESS spans", "subject", None, "72"),
    ("speech", "EmoDB", "train", None, "80"),
    ("speech", "EmoDB", "subject", None, "87"),
    ("speech", "ManyBabies", "train", None, "90"),
    ("speech-encoder", "EmoDB", "train", None, "95"),
    ("speech-encoder", "RAVDESS", "train", None, "76"),
    ("speech-face", "RAVDESS", "train", None, "85"),
    ("speech-face", "RAVDESS", "subject", None, "88"),
    ("few-labels", "EmoDB", "subject", 35, "gain +7"),
    ("few-labels", "ManyBabies", "train", 10, "gain +5"),
    ("few-labels-encoder", "EmoDB", "train", 35, "gain +12"),
    ("few-labels-face", "RAVDESS", "subject", 40, "86"),
]
REPEATS = 10
RESAMPLES = 5000


def thinned(manifest: Path, rare: set[str], keep: set[str] | None, folder: Path) -> Path:
    """The manifest with its pool skewed: the ``rare`` classes have a tenth of the others' clips.

    The others' clips are not copied, so the rare ones are thinned, evenly over the subjects.
    """
    with manifest.open(encoding="utf-8", newline="") as file:
        rows = [row for row in csv.DictReader(file) if keep is None or row["label"] in keep]
    common = [row for row in rows if row["label"] not in rare]
    size = len(common) / len({row["label"] for row in common}) / 10
    for label in sorted(rare):
        own = sorted((r for r in rows if r["label"] == label), key=lambda row: row["subject"])
        # Five more are needed, since the label budget takes five of each class out of the pool.
        common += [own[i] for i in np.linspace(0, len(own) - 1, round(size) + 5).astype(int)]
    path = folder / f"{manifest.parent.name}-{'-'.join(sorted(rare))}.csv"
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        for row in common:
            media = {k: manifest.parent / row[k] for k in ("audio", "landmarks") if k in row}
            writer.writerow(row | media)
    return path


def noise_view(manifest: Path, folder: Path) -> Path:
    """A synthetic view of 200 random columns."""
    from avp.sources import load_corpus

    clips = load_corpus([str(manifest)]).clips
    values = np.random.default_rng(0).normal(size=(len(clips), 200)).round(4)
    with (folder / "noise.csv").open("w", encoding="utf-8", newline="") as file:
        rows = ([clip.id, *row] for clip, row in zip(clips, values, strict=True))
        csv.writer(file).writerows([["id", *(f"noise_{i}" for i in range(200))], *rows])
    return folder / "noise.csv"


def harm_cases(data: Path, folder: Path) -> list[tuple[str, str, dict]]:
    emodb, ravdess = data / CORPORA["EmoDB"][0], data / CORPORA["RAVDESS"][0]
    on_emodb = {"data": emodb, "protocol": "loso", "label_budget": 35}
    mfcc_and_face = {"views": ["mfcc", "face-statistics"], "transforms": {"mfcc": ["statistics"]}}
    rare = {"calm", "disgust", "fearful", "surprised"}
    return [
        (
            "MFCC statistics + face",
            "RAVDESS",
            {"data": ravdess, "label_budget": 40, **mfcc_and_face},
        ),
        ("encoder alone", "EmoDB", {**on_emodb, "views": ["encoder"]}),
        (
            "noise view added",
            "EmoDB",
            {**on_emodb, "view_files": {"noise": noise_view(emodb, folder)}},
        ),
        (
            "1 to 10, happy rare, sad",
            "RAVDESS",
            {"data": thinned(ravdess, {"happy"}, {"happy", "sad"}, folder), "label_budget": 10},
        ),
        (
            "1 to 10, 4 of 8 classes rare",
            "RAVDESS",
            {"data": thinned(ravdess, rare, None, folder), "label_budget": 40},
        ),
    ]


def intervals(db: Path, run: int) -> tuple[np.ndarray, np.ndarray]:
    """Of UAR and of its gain over the control, resampling subjects after averaging repeats."""
    with Store.open(db) as store:
        clips, classes = store.clips(run), list(store.summary(run).classes)
        predictions = [p for trial in store.trials(run) for p in trial.predictions]
    subjects = sorted({clip.subject for clip in clips})
    tested, right, control = np.zeros((3, len(subjects), len(classes)))
    for p in predictions:
        label = classes.index(clips[p.clip].label)
        cell = subjects.index(clips[p.clip].subject), label
        tested[cell] += 1
        right[cell] += p.predicted == label
        control[cell] += p.parts.get("control") == label
    even = np.full(len(subjects), 1 / len(subjects))
    draws = np.random.default_rng(0).multinomial(len(subjects), even, RESAMPLES)
    draws = draws[(draws @ tested).all(axis=1)]
    uar, base = ((draws @ hits / (draws @ tested)).mean(axis=1) for hits in (right, control))
    return tuple(100 * np.percentile(v, [2.5, 97.5]) for v in (uar, uar - base))


def report(db: Path, recipe: str, name: str, corpus: str, target: str, options: dict) -> None:
    repeats = REPEATS if options.get("label_budget") else 1
    (run,) = avp.run(recipe, db=db, repeats=repeats, **options)
    (low, high), (least, most) = intervals(db, run.id)
    uar, gain = 100 * run.metrics["uar"], ""
    if "control.uar" in run.metrics:
        gain = f"{uar - 100 * run.metrics['control.uar']:+.1f} ({least:+.1f} to {most:+.1f})"
    cells = [name, corpus, run.settings["normalize"], options.get("label_budget") or "all"]
    cells += [f"{uar:.1f} ({low:.1f} to {high:.1f})", gain, target]
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--only", nargs="*", default=[""], help="rows whose text has one of these")
    arguments = parser.parse_args()
    data = arguments.data.resolve()
    print("| Recipe | Data | Normalize | Labels | UAR % | Gain over control | Target |")
    print("|---" * 7 + "|")
    with tempfile.TemporaryDirectory() as scratch:
        rows = []
        for recipe, corpus, normalize, budget, target in TARGETS:
            manifest, protocol = CORPORA[corpus]
            options = {"data": data / manifest, "protocol": protocol, "normalize": normalize}
            rows.append((recipe, recipe, corpus, target, {**options, "label_budget": budget}))
        for name, corpus, options in harm_cases(data, Path(scratch)):
            rows.append(("few-labels", f"few-labels: {name}", corpus, "gain -1", options))
        for row in rows:
            if any(text in f"{row[1]} {row[2]}" for text in arguments.only):
                report(Path(scratch) / "accuracy.db", *row)


if __name__ == "__main__":
    main()
