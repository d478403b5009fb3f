import csv
from pathlib import Path

import numpy as np
import pytest
import soundfile

import avp


@pytest.fixture(scope="session")
def demo():
    """Six synthetic subjects, each with 16 clips."""
    return avp.load_corpus(["demo:easy"]).clips[:96]


@pytest.fixture(scope="session")
def manifest():
    """Write clips as a manifest, with the given fields and any further columns."""

    def write(path, clips, fields=("id", "audio", "landmarks", "label", "subject"), **columns):
        rows = [
            [*(getattr(clip, field) for field in fields), *(c[i] for c in columns.values())]
            for i, clip in enumerate(clips)
        ]
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        with Path(path).open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([[*fields, *columns], *rows])
        return Path(path)

    return write


@pytest.fixture(scope="session")
def models(tmp_path_factory, demo, manifest):
    """Model files that have not met the last subject: of frames, of clips, and with a face."""
    folder = tmp_path_factory.mktemp("models")
    data = manifest(folder / "train.csv", demo[:80])
    methods = {
        "frames": {"fusion": "feature", "views": "mfcc", "settings": {"coefficients": 13}},
        "clips": {"recipe": "speech"},
        "face": {"fusion": "feature", "views": "mfcc,face", "normalize": "subject"},
    }
    for name, options in methods.items():
        avp.train(data=data, output=folder / f"{name}.avp", jobs=1, **options)
    return {name: folder / f"{name}.avp" for name in methods}


@pytest.fixture(scope="session")
def recording(tmp_path_factory, demo):
    """The last subject's clips with pauses in a little noise, and tables of its face and events."""
    folder, rate = tmp_path_factory.mktemp("recording"), avp.SAMPLE_RATE
    parts, events, faces = [], [], []
    for clip in demo[80:]:
        start = sum(map(len, parts)) / rate + 1.5
        parts += [np.zeros(int(1.5 * rate)), soundfile.read(clip.audio)[0]]
        events.append(avp.Event(start, start + len(parts[-1]) / rate, clip.label))
        faces.append(np.loadtxt(clip.landmarks, delimiter=",", skiprows=1))
        faces[-1][:, 0] += start
    signal = np.concatenate([*parts, np.zeros(rate)])
    signal += np.random.default_rng(0).normal(0, 0.01 * signal.std(), len(signal))
    soundfile.write(folder / "talk.wav", signal, rate)
    header = Path(demo[0].landmarks).read_text().partition("\n")[0]
    np.savetxt(folder / "face.csv", np.vstack(faces), "%.3f", ",", header=header, comments="")
    lines = (f"{event.start},{event.end},{event.label}\n" for event in events)
    (folder / "truth.csv").write_text("start,end,label\n" + "".join(lines))
    return folder / "talk.wav"
