"""The speed and memory of ``avp spot`` on one hour and on ten.

    python benchmarks/spotting.py --data DATA [--hours 1 10]

The recordings are the clips of DATA/dcase-laughter over and over, with pauses of 1 to 2 s and
noise at 20 dB SNR, as 16-bit WAV at 16 kHz (115 MB an hour). A third has no pauses at all, which
is the most work. Time is the whole command's, from start-up to the written TextGrid, and memory
is the peak sum over its processes.
"""

import argparse
import tempfile
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import soundfile
from deployment_accuracy import SPOTTERS, assemble
from harness import AVP, measure

import avp


def record(
    path: Path, clips: Sequence[avp.Clip], hours: float, pauses: tuple[float, float]
) -> Path:
    rng, left = np.random.default_rng(0), round(hours * 3600 * avp.SAMPLE_RATE)
    takes = [assemble(clips, rng, pauses)[0] for _ in range(4)]
    with soundfile.SoundFile(path, "w", avp.SAMPLE_RATE, 1, "PCM_16") as file:
        while left:
            take = takes[rng.integers(len(takes))][:left]
            file.write(take)
            left -= len(take)
    return path


def spot(model: Path, recording: Path) -> tuple[float, float]:
    """Seconds, and megabytes."""
    output = recording.with_name(f"{model.stem}-{recording.stem}.TextGrid")
    return measure(*AVP, "spot", model, recording, "-o", output, memory=True)[:2]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--data", type=Path, required=True, help="the folder of real corpora")
    parser.add_argument("--hours", type=float, nargs=2, default=[1, 10])
    arguments = parser.parse_args()
    corpus, (short, long) = arguments.data / "dcase-laughter", arguments.hours
    clips = avp.load_corpus([str(corpus)]).clips
    cases = [(short, (1, 2)), (long, (1, 2)), (short, (0, 0))]
    with tempfile.TemporaryDirectory() as folder:
        files = [record(Path(folder, f"{n}.wav"), clips, *case) for n, case in enumerate(cases)]
        for number, (name, options) in enumerate(SPOTTERS.items()):
            avp.train(data=corpus, output=(model := Path(folder, f"{number}.avp")), **options)
            print(f"Spotting with {name}")
            results = [spot(model, file) for file in files]
            for (hours, pauses), (seconds, megabytes) in zip(cases, results, strict=True):
                print(
                    f"  {hours:g} h{'' if any(pauses) else ', no pauses'}: {seconds:.1f} s, "
                    f"{hours * 3600 / seconds:,.0f} times real time (target 500), "
                    f"{megabytes:.0f} MB"
                )
            growth = results[1][1] / results[0][1] - 1
            print(f"  memory for {long:g} h against {short:g} h: {growth:+.1%} (target 20%)")


if __name__ == "__main__":
    main()
