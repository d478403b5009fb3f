"""How well trained models predict single clips, spot events and annotate a corpus.

    python benchmarks/deployment_accuracy.py --data DATA [--only predict|spot|annotate]

Everything goes through the public API with default settings, and no tested clip is trained on.
"""

import argparse
import csv
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import numpy as np
import soundfile

import avp
from avp.deployment.detection import ALL, Tally
from avp.media.audio import read_audio

SPOTTERS = {
    "--fusion feature --views mfcc": {"fusion": "feature", "views": "mfcc"},
    "recipe speech": {"recipe": "speech"},
}
SNR_DB = 20


def write_table(path: Path, header: Sequence[str], rows: Iterable[Sequence[object]]) -> Path:
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([header, *rows])
    return path


def write_manifest(path: Path, clips: Sequence[avp.Clip], *columns: str) -> Path:
    columns = ("id", "audio", "landmarks", "start", "end", *columns)
    return write_table(path, columns, ([getattr(c, name) for name in columns] for c in clips))


def uar(truth: Mapping[str, str], said: Mapping[str, str]) -> float:
    """Over the clips in ``said``."""
    classes = {truth[clip] for clip in said}
    return float(np.mean([np.mean([said[c] == k for c in said if truth[c] == k]) for k in classes]))


def predicting(data: Path, folder: Path) -> None:
    print("RAVDESS, happy against sad, six folds; each unseen clip alone, with no subject")
    for table in ("manifest.csv", "speech-spans.csv"):
        clips = avp.load_corpus([str(data / "ravdess" / table)], classes=["happy", "sad"]).clips
        for normalize in ("train", "subject"):
            found = []
            for fold in sorted({clip.fold for clip in clips}):
                seen = [clip for clip in clips if clip.fold != fold]
                unseen = [clip for clip in clips if clip.fold == fold]
                training = write_manifest(folder / "train.csv", seen, "label", "subject")
                model = folder / "model.avp"
                avp.train(data=training, fusion="prediction", normalize=normalize, output=model)
                found += avp.predict(model, write_manifest(folder / "test.csv", unseen))
            said = {one.clip.id: one.label for one in found}
            sure = np.mean([one.scores[one.label] for one in found])
            pooled = uar({clip.id: clip.label for clip in clips}, said)
            print(
                f"  {table}, --normalize {normalize}: UAR {pooled:.3f} (target 0.82), "
                f"mean confidence {sure:.3f}"
            )


def assemble(
    clips: Sequence[avp.Clip], rng: np.random.Generator, pauses: tuple[float, float] = (1, 2)
) -> tuple[np.ndarray, list[tuple[float, float, str]]]:
    """The clips in random order with pauses, and white noise ``SNR_DB`` below their mean power."""
    parts, events, rate = [], [], avp.SAMPLE_RATE
    for index in rng.permutation(len(clips)):
        parts += [np.zeros(round(rng.uniform(*pauses) * rate)), read_audio(clips[index].audio)]
        end = sum(map(len, parts)) / rate
        events.append((end - len(parts[-1]) / rate, end, clips[index].label))
    power = np.mean(np.concatenate(parts[1::2]) ** 2)
    signal = np.concatenate([*parts, np.zeros(round(pauses[0] * rate))])
    return signal + rng.normal(0, np.sqrt(power / 10 ** (SNR_DB / 10)), len(signal)), events


def report(title: str, found: Sequence[Mapping[str, Mapping[str, Tally]]], target: str) -> None:
    for label in ("laughter", ALL):
        event, segment = (sum((f[k][label] for f in found), Tally()) for k in ("event", "segment"))
        print(
            f"  {title}, {label}: event F1 {event.f1:.3f}{target} (precision "
            f"{event.precision or 0:.3f}, recall {event.recall:.3f} of {event.reference}), "
            f"segment F1 {segment.f1:.3f}"
        )


def spotting(data: Path, folder: Path, seeds: int = 5) -> None:
    clips = avp.load_corpus([str(data / "dcase-laughter")]).clips
    recording = folder / "recording.wav"
    for name, options in SPOTTERS.items():
        print(f"Spotting with {name}")
        found = []
        for seed in range(seeds):
            rng = np.random.default_rng(seed)
            mixed = sorted((clips[i] for i in rng.permutation(len(clips))), key=lambda c: c.label)
            for seen, unseen in ((mixed[::2], mixed[1::2]), (mixed[1::2], mixed[::2])):
                training = write_manifest(folder / "train.csv", seen, "label")
                model = avp.train(data=training, **options)
                signal, events = assemble(unseen, rng)
                soundfile.write(recording, signal, avp.SAMPLE_RATE)
                truth = write_table(folder / "truth.csv", ["start", "end", "label"], events)
                found.append(avp.spot(model, recording, reference=truth).metrics)
        report("DCASE, held-out halves", found, " (target 0.85)")
        model, truth = avp.train(data=data / "dcase-laughter", **options), data / "ami/events.csv"
        named = {event.recording for event in avp.read_events(truth)}
        found = [avp.spot(model, data / "ami" / n, reference=truth).metrics for n in sorted(named)]
        report("AMI, trained on DCASE", found, "")


def annotating(data: Path, folder: Path) -> None:
    print("EmoDB (target: the first of each pair is higher)")
    label_rounds(avp.load_corpus([str(data / "emodb" / "manifest.csv")]).clips, folder)
    print("RAVDESS, the actors of folds 4 to 6")
    half = {"fold": ["4", "5", "6"]}
    label_rounds(avp.load_corpus([str(data / "ravdess")], filters=half).clips, folder)


def label_rounds(clips: Sequence[avp.Clip], folder: Path, seeds: int = 10) -> None:
    """Start from 5 labels of each class, then add more, by rank or at random, to make 100."""
    truth = {clip.id: clip.label for clip in clips}

    def guesses(known: set[str]) -> Mapping:
        rows = ([c.id, c.audio, c.subject, c.label if c.id in known else ""] for c in clips)
        table = write_table(folder / "few.csv", ["id", "audio", "subject", "label"], rows)
        return avp.annotate(data=table).guesses

    def next_rounds(known: set[str], offered: list[str], rng: np.random.Generator) -> list[Mapping]:
        choices = offered, rng.permutation(sorted(offered)).tolist()
        return [guesses(known | set(choice[: 100 - len(known)])) for choice in choices]

    results, sure = [], []
    for seed in range(seeds):
        rng = np.random.default_rng(seed)
        by_class = ([c for c in truth if truth[c] == k] for k in sorted(set(truth.values())))
        known = {str(c) for members in by_class for c in rng.choice(members, 5, replace=False)}
        first = guesses(known)
        ranked, random = next_rounds(known, list(first), rng)
        aside = set(rng.choice(sorted(first), len(first) * 2 // 5, replace=False).tolist())
        apart = next_rounds(known, [clip for clip in first if clip not in aside], rng)
        both = ranked.keys() & random.keys()
        sure += [(guess.confidence, guess.label == truth[clip]) for clip, guess in first.items()]
        said = [
            {clip: guess.label for clip, guess in first.items()},
            {clip: guess.control for clip, guess in first.items()},
            *({clip: found[clip].label for clip in found} for found in (ranked, random)),
            *({clip: found[clip].label for clip in both} for found in (ranked, random)),
            *({clip: found[clip].label for clip in aside} for found in apart),
        ]
        results.append([uar(truth, labels) for labels in said])
    pairs = (
        f"{len(known)} labels, annotate against labels only",
        "100 labels, ranking against random, on the rows that each leaves hidden",
        "100 labels, ranking against random, on the rows that both leave hidden",
        "100 labels, ranking against random, on 40% set aside, which neither may label",
    )
    for title, (ours, theirs) in zip(pairs, np.array(results).T.reshape(4, 2, -1), strict=True):
        wins = f"higher in {np.sum(ours > theirs)} of {seeds} seeds"
        print(f"  {title}: UAR {ours.mean():.3f} against {theirs.mean():.3f}, {wins}")
    confidence, accuracy = np.mean(sure, axis=0)
    print(f"  {len(known)} labels: mean confidence {confidence:.3f}, accuracy {accuracy:.3f}")


def main() -> None:
    parts = {"predict": predicting, "spot": spotting, "annotate": annotating}
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--data", type=Path, required=True, help="the folder of real corpora")
    parser.add_argument("--only", choices=parts)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        for name in [arguments.only] if arguments.only else parts:
            parts[name](arguments.data.resolve(), Path(folder))


if __name__ == "__main__":
    main()
