"""Every built-in component goes through the public checks."""

import pytest

import avp
from avp.registry import installed
from avp.testing.suites import SUITES

ENTRIES = [e for kind in SUITES for e in installed().entries(kind) if e.package == "avp-platform"]
EXTRAS = {"encoder": "transformers", "opensmile": "opensmile"}
SETTINGS = {"encoder": {"model": "openai/whisper-tiny"}}

# Readers open no media, so empty files stand for the recordings.
TABLE = "file,emotion,speaker\na.wav,happy,1\nb.wav,sad,2\n"
TWO = {"a.wav": "", "b.wav": ""}
CORPORA = {
    "ami": {
        "corpusResources/meetings.xml": '<meetings><meeting observation="M1">'
        '<speaker nxt_agent="A" channel="0" global_name="P1"/></meeting></meetings>',
        "words/M1.A.words.xml": '<words><w starttime="0" endtime="1">hi</w>'
        '<vocalsound type="laugh" starttime="2" endtime="3"/></words>',
        "M1.Headset-0.wav": "",
    },
    "annotations": {"a.txt": "0\t1\tlaughter\n1\t2\tspeech\n", "a.wav": ""},
    "audformat": TWO
    | {"db.yaml": "name: db\ntables: {all: {columns: [emotion, speaker]}}", "db.all.csv": TABLE},
    "cremad": {"1001_DFA_ANG_XX.wav": "", "1002_DFA_SAD_XX.wav": ""},
    "emodb": {"03a01Fa.wav": "", "08a01Wa.wav": ""},
    "folders": {"happy/a.wav": "", "sad/b.wav": ""},
    "manifest": TWO | {"manifest.csv": TABLE},
    "nkululeko": TWO | {"db_train.csv": TABLE},
    "ravdess": {"03-01-06-01-02-01-12.wav": "", "03-01-03-01-02-01-11.wav": ""},
}


@pytest.mark.parametrize("entry", ENTRIES, ids=lambda entry: f"{entry.kind}:{entry.name}")
def test_every_built_in_conforms(entry, tmp_path):
    if entry.name in EXTRAS:
        pytest.importorskip(EXTRAS[entry.name])
    example = None
    if entry.kind == "reader" and entry.value.needs_path:
        example = tmp_path / "corpus"
        for name, text in CORPORA[entry.name].items():
            (example / name).parent.mkdir(parents=True, exist_ok=True)
            (example / name).write_text(text)
    avp.testing.check(entry.value.configure(SETTINGS.get(entry.name, {})), example)


@pytest.mark.parametrize(
    "check",
    [c for c in avp.testing.plugin_checks("avp-platform") if c.name in ("discovery", "plan")],
    ids=str,
)
def test_the_built_ins_load_lightly_and_their_recipes_are_valid(check):
    check()


def test_a_package_that_is_not_installed_is_explained():
    with pytest.raises(avp.InputError, match="'not-here' is not installed"):
        avp.testing.plugin_checks("not-here")
