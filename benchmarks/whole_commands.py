"""Time whole commands, start-up included, against Nkululeko and a plain script. All use every core.

python benchmarks/whole_commands.py --data DATA [--only nkululeko laughter-paper]
"""

import csv
import json
import re
import shutil
import sys
import tempfile
from pathlib import Path

import soundfile
from harness import AVP, measure, peer_python, run_parts, show_ratio, take_turns

import avp

NKULULEKO_CONFIG = """\
[EXP]
root = ./results/
name = emodb
[DATA]
databases = ['emodb']
emodb = ./emodb.csv
emodb.type = csv
emodb.absolute_path = True
emodb.split_strategy = speaker_split
target = emotion
labels = ['anger', 'boredom', 'disgust', 'fear', 'happiness', 'neutral', 'sadness']
[FEATS]
type = ['os']
set = eGeMAPSv02
scale = speaker
[MODEL]
type = svm
logo = 10
n_jobs = 2
"""


def nkululeko(data: Path, scratch: Path) -> None:
    """EmoDB, leaving one speaker out, normalised by speaker. Nkululeko gets it as WAV files."""
    peer = (peer_python("nkululeko"), "-m", "nkululeko.nkululeko")
    with (scratch / "emodb.csv").open("w", newline="") as file:
        table = csv.writer(file)
        table.writerow(["file", "speaker", "emotion"])
        for clip in avp.load_corpus([str(data / "emodb")]).clips:
            wav = scratch / f"{Path(clip.audio).stem}.wav"
            soundfile.write(wav, *soundfile.read(clip.audio, dtype="int16"))
            table.writerow([wav, f"s{clip.subject}", clip.label])
    (scratch / "emodb.ini").write_text(NKULULEKO_CONFIG)
    options = ["--data", data / "emodb", "--protocol", "loso", "--normalize", "subject"]

    def ours(cold: bool) -> None:
        if cold:
            shutil.rmtree(scratch / "cache", ignore_errors=True)
        measure(*AVP, "run", "speech", *options, folder=scratch, cache=scratch / "cache")

    def theirs(cold: bool) -> str:
        if cold:
            shutil.rmtree(scratch / "results", ignore_errors=True)
        return measure(*peer, "--config", "emodb.ini", folder=scratch).messages

    helps = [lambda: measure(*AVP, "--help"), lambda: measure(*peer, "--help", folder=scratch)]
    (own, _), (other, _) = take_turns(*helps, turns=5)
    show_ratio("--help", own, other, "Nkululeko", 10)
    for cold, target in ((True, 4), (False, 5)):
        (own, _), (other, log) = take_turns(lambda c=cold: ours(c), lambda c=cold: theirs(c))
        rows = measure(*AVP, "compare", "--format", "json", folder=scratch).output
        their_uar = re.findall(r"UAR: (0\.\d+)", log)[-1]
        also = f"UAR {json.loads(rows)[-1]['metrics']['uar']:.3f} against {their_uar}"
        work = f"speech on EmoDB, {'empty' if cold else 'warm'} cache"
        show_ratio(work, own, other, "Nkululeko", target, also)


def laughter_paper(data: Path, scratch: Path) -> None:
    """The four systems, 5 repeats, on RAVDESS's happy and sad spans, from the files."""
    manifest = data / "ravdess/speech-spans.csv"
    options = ["--data", manifest, "--classes", "happy,sad", "--format", "json"]
    # The script's shape model is Procrustes and PCA alone, so avp is given the same.
    options += ["--set", "shape.frontal=false", "--set", "shape.symmetric=false"]
    cache = tempfile.mkdtemp(dir=scratch)
    ours = measure(*AVP, "run", "laughter-paper", *options, folder=scratch, cache=cache)
    theirs = measure(sys.executable, Path(__file__).with_name("plain_laughter.py"), manifest, 5)
    plain = json.loads(theirs.output)
    also = "UAR " + ", ".join(
        f"{run['name']} {run['metrics']['uar']:.3f} against {plain[run['name']]:.3f}"
        for run in json.loads(ours.output)
    )
    show_ratio("laughter-paper", ours.seconds, theirs.seconds, "a plain script", 15, also)


if __name__ == "__main__":
    run_parts(__doc__, [nkululeko, laughter_paper])
