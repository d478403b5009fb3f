"""How time and memory grow with the clips, and what a second core gains.

python benchmarks/scaling.py --data DATA [--only cores growth]

The larger corpora are synthetic variations of EmoDB: each copy of a clip has another speed and
level, and its own noise. Their accuracy means nothing, so it is not shown.
"""

import csv
import itertools
import tempfile
from pathlib import Path

import numpy as np
import soundfile
import soxr
from harness import AVP, measure, run_parts

import avp
from avp.registry import installed

SIZES = (1, 10, 100)
# EmoDB has no faces, so the strategies that take audio and a face get two acoustic views.
TWO_VIEWS = ["--views", "mfcc,mfcc-16"]
EXTRA_FLAGS = {"prediction": TWO_VIEWS, "feature": TWO_VIEWS, "decision": TWO_VIEWS}


def variations(data: Path, scratch: Path, copies: int) -> Path:
    """A manifest of so many copies of EmoDB. Each copy's speakers are new subjects."""
    rows = [("audio", "label", "subject")]
    for number, clip in enumerate(avp.load_corpus([str(data / "emodb")]).clips):
        audio = avp.Media(clip).audio
        for copy in range(copies):
            path, rng = scratch / f"{copy}-{number}.wav", np.random.default_rng([copy, number])
            if not path.exists():
                varied = soxr.resample(audio, rng.uniform(0.9, 1.1), 1, "QQ") * rng.uniform(
                    0.4, 0.8
                )
                varied += 1e-3 * rng.standard_normal(len(varied), dtype=np.float32)
                soundfile.write(path, varied, avp.SAMPLE_RATE)
            rows.append((path.name, clip.label, f"{copy}-{clip.subject}"))
    with (manifest := scratch / f"times-{copies}.csv").open("w", newline="") as file:
        csv.writer(file).writerows(rows)
    return manifest


def cores(data: Path, scratch: Path) -> None:
    views = ["--views", "cepstra,spectral-shape,voice-quality", "-o", "features.npz"]
    extract = [*AVP, "features", variations(data, scratch, 10), *views]
    run = [*AVP, "run", "--data", data / "ravdess/speech-spans.csv", "--classes", "happy,sad"]
    measure(*run, "--fusion", "feature", folder=scratch, cache=scratch / "warm")

    def seconds(command: list[object], cache: Path | None) -> float:
        folder = Path(tempfile.mkdtemp(dir=scratch))
        return measure(*command, folder=folder, cache=cache or folder / "cache").seconds

    for work, command, cache in (
        ("Extracting the speech views of 5,350 clips", extract, None),
        ("60 trials of prediction fusion", [*run, "--repeats", 10], scratch / "warm"),
    ):
        one, two = (seconds([*command, "--jobs", jobs], cache) for jobs in (1, 2))
        print(f"{work}: one core {one:.1f} s, two {two:.1f} s: {one / two:.2f} times (target 1.7)")


def growth(data: Path, scratch: Path) -> None:
    """Whole commands on a hold-out split, with the features already cached."""
    manifests = [variations(data, scratch, copies) for copies in SIZES]
    print("| Strategy | 535 clips | 5,350 | 53,500 | Steps (target 13) | Peak GB (target 4) |")
    print("|---" * 6 + "|")
    for fusion in installed().names("fusion"):
        flags = EXTRA_FLAGS.get(fusion) or [
            "--views",
            ",".join(installed().get("fusion", fusion).views),
        ]
        runs, peak = [], 0.0
        for manifest in manifests:
            place = {"folder": scratch, "cache": scratch / "cache", "memory": True}
            command = [*AVP, "run", "--data", manifest, "--protocol", "holdout", *flags]
            # The cheapest run that needs the same views fills the cache.
            cheap = ["--fusion", "kernel", "--label-budget", 7, "--normalize", "none"]
            peak = max(peak, measure(*command, *cheap, **place).megabytes)
            runs.append(measure(*command, "--fusion", fusion, **place))
        times = " | ".join(f"{run.seconds:.1f} s" for run in runs)
        steps = ", ".join(f"{b.seconds / a.seconds:.1f}" for a, b in itertools.pairwise(runs))
        print(
            f"| {fusion} | {times} | {steps} | {max(peak, runs[-1].megabytes) / 1e3:.1f} |",
            flush=True,
        )
    command = [*AVP, "run", "speech", "--data", manifests[-1]]
    seconds, megabytes, *_ = measure(*command, folder=scratch, cache=scratch / "cache", memory=True)
    print(
        f"speech on 53,500 clips in 5 folds, every core: {seconds:.0f} s, {megabytes / 1e3:.1f} GB"
    )


if __name__ == "__main__":
    run_parts(__doc__, [cores, growth])
