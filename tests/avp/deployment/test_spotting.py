import csv
import shutil
import tracemalloc
from pathlib import Path

import numpy as np
import pytest
import soundfile

import avp
from avp.deployment import spotting, timeline
from avp.deployment.detection import ALL, evaluate_events


def spot(model, recording, *arguments, **options):
    return avp.spot(model, recording, *arguments, jobs=1, **options)


def shorten_sections(monkeypatch, seconds):
    for module in (spotting, timeline):
        monkeypatch.setattr(module, "SECTION_TICKS", seconds * 50)


@pytest.mark.parametrize("kind", ["frames", "clips", "face"])
def test_events_are_found_and_pauses_left_unlabelled(kind, models, recording):
    truth = recording.with_name("truth.csv")
    found = spot(models[kind], recording, landmarks=truth.with_name("face.csv"), reference=truth)
    assert found.metrics["event"][ALL].f1 >= 0.7
    pauses = [event.start - 0.75 for event in avp.read_events(truth)]
    assert not any(e.start < time < e.end for e in found.events for time in pauses)


@pytest.mark.parametrize("kind", ["frames", "clips"])
def test_a_change_of_class_is_found_without_a_pause(kind, models, demo):
    def sound(label):
        clips = (soundfile.read(clip.audio)[0] for clip in demo[:16] if clip.label == label)
        return np.concatenate(list(clips))[: 5 * avp.SAMPLE_RATE]

    signal = np.concatenate([sound("speech"), sound("laughter"), sound("speech")])
    soundfile.write("talk.wav", signal, avp.SAMPLE_RATE)
    laughs = spot(models[kind], "talk.wav", classes="laughter").events
    longest = max(laughs, key=lambda event: event.end - event.start)
    assert longest[:2] == pytest.approx((5, 10), abs=1)


def test_sections_change_nothing(models, recording, monkeypatch):
    whole = spot(models["clips"], recording, denoise=False)
    shorten_sections(monkeypatch, 7)
    cut = spot(models["clips"], recording, denoise=False)
    assert cut.events == whole.events
    assert cut.confidences == pytest.approx(whole.confidences, abs=1e-4)


def test_workers_change_nothing(models, recording):
    soundfile.write("long.wav", np.tile(soundfile.read(recording)[0], 4), avp.SAMPLE_RATE)
    assert avp.spot(models["frames"], "long.wav", jobs=2) == spot(models["frames"], "long.wav")


def test_memory_does_not_grow_with_the_recording(models, recording, monkeypatch):
    shorten_sections(monkeypatch, 10)
    model, peaks = avp.load_model(models["frames"]), []
    for times in (1, 6):
        soundfile.write("long.wav", np.tile(soundfile.read(recording)[0], times), avp.SAMPLE_RATE)
        tracemalloc.start()
        spot(model, "long.wav", scores=f"scores{times}.csv")
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 1.2 * peaks[0]


@pytest.mark.parametrize("name", ["talk.mp3", "talk.mkv"])
def test_compressed_audio_and_video_give_the_same_events(name, models, recording, monkeypatch):
    signal, rate = soundfile.read(recording, dtype="int16")
    if name.endswith("mp3"):
        soundfile.write(name, signal, rate)
    else:
        av = pytest.importorskip("av")
        with av.open(name, "w") as file:
            stream = file.add_stream("flac", rate, layout="mono")
            frame = av.AudioFrame.from_ndarray(signal[None], "s16", "mono")
            frame.sample_rate, frame.pts = rate, 0
            file.mux([*stream.encode(frame), *stream.encode(None)])
    shorten_sections(monkeypatch, 15)
    expected, found = (spot(models["frames"], file).events for file in (recording, name))
    alike = evaluate_events(found, expected, ["laughter", "speech"], 0.9)["event"][ALL]
    assert alike.f1 >= (0.8 if name.endswith("mp3") else 1)


@pytest.mark.parametrize("level", [0, 0.05])
def test_silence_and_steady_noise_hold_no_events(level, cli, models):
    noise = np.random.default_rng(0).normal(0, level, 5 * avp.SAMPLE_RATE)
    soundfile.write("quiet.wav", noise, avp.SAMPLE_RATE)
    called = cli("spot", models["clips"], "quiet.wav", "-o", "out.TextGrid", "--format", "json")
    assert called.json["events"] == avp.read_events("out.TextGrid") == []
    assert "No event was found" in called.err


def test_a_lost_face_is_left_unlabelled(models, recording, monkeypatch):
    lines = recording.with_name("face.csv").read_text().splitlines()
    Path("face.csv").write_text("\n".join(lines[: len(lines) // 3]))
    shorten_sections(monkeypatch, 10)
    events = spot(models["face"], recording, landmarks="face.csv").events
    assert events[-1].end < float(lines[len(lines) // 3].split(",")[0]) + 0.3


def test_the_scores_follow_the_events(cli, models, recording):
    found = cli("spot", models["frames"], recording, "--scores", "s.csv", "--format", "json").json
    with Path("s.csv").open(newline="") as file:
        rows = {row["timestamp"]: row for row in csv.DictReader(file)}
    assert len(rows) == pytest.approx(10 * found["seconds"], abs=1)
    assert rows["0.5"]["speech"] == ""
    event = found["events"][0]
    assert float(rows[f"{(event['start'] + event['end']) / 2:.1f}"][event["label"]]) > 0.5


def test_a_reference_of_several_recordings_is_narrowed_and_renamed(cli, models, recording):
    truth = avp.read_events(recording.with_name("truth.csv"))
    rows = (f"a\\{n}.wav,{e.start},{e.end},{e.label[0]}\n" for e in truth for n in ("talk", "x"))
    Path("all.csv").write_text("audio,start,end,label\n" + "".join(rows))
    call = ("spot", models["frames"], recording, "--reference", "all.csv")
    assert "--map" in cli(*call).err
    metrics = cli(*call, "--map", "l=laughter", "--format", "json").json["metrics"]
    assert metrics["event"]["laughter"]["reference"] == 6
    assert "By segment of 1 s" in cli(*call, "--map", "l=laughter").out


def test_only_its_own_unedited_output_is_replaced(cli, models, recording):
    def code(*arguments):
        return cli("spot", models["frames"], recording, "--jobs", 1, *arguments).code

    truth = shutil.copy(recording.with_name("truth.csv"), "truth.csv")
    assert (code("-o", truth), code("--scores", truth), code("-o", recording)) == (2, 2, 2)
    assert (code("-o", "out.txt"), code("-o", "out.txt")) == (0, 0)
    assert code("-o", "out.txt", "--reference", "out.txt") == 2
    Path("out.txt").write_text("1\t2\tcorrected\n")
    assert (code("-o", "out.txt"), avp.read_events("out.txt")[0].label) == (2, "corrected")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--classes", "laugher"], "Did you mean 'laughter'"),
        (["--window", "0"], "window must be at least"),
        (["--min-length", "nan"], "must be finite"),
        (["--tier", "a"], "--reference"),
        (["-o", "a.csv", "--scores", "a.csv"], "a file of their own"),
    ],
)
def test_a_wrong_call_is_explained(arguments, message, cli, models, recording):
    called = cli("spot", models["frames"], recording, *arguments)
    assert called.code == 2 and message in called.err


def test_a_truncated_recording_leaves_no_output(cli, models, recording):
    soundfile.write("cut.flac", *soundfile.read(recording))
    Path("cut.flac").write_bytes(Path("cut.flac").read_bytes()[:100_000])
    called = cli("spot", models["frames"], "cut.flac", "-o", "out.eaf", "--scores", "s.csv")
    assert called.code == 2 and "cut.flac: it is truncated" in called.err
    assert [path.name for path in Path().iterdir()] == ["cut.flac"]
