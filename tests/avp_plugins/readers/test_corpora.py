import csv
from pathlib import Path

import pytest
from tests.recordings import touch, write

from avp import InputError, load_corpus
from avp.sources import find_reader


def load(source, reader, **settings):
    assert find_reader(str(source))[0].name == reader
    return load_corpus([str(source)], settings={f"{reader}.{k}": v for k, v in settings.items()})


def names(clip):
    return tuple(Path(path).name for path in (clip.audio, clip.video) if path)


def test_ravdess_gives_one_clip_for_the_three_copies_of_a_performance():
    key = "01-06-02-01-02-12"
    touch(f"r/Actor_12/03-{key}.wav", f"r/Video/01-{key}.mp4", f"r/Video/02-{key}.mp4")
    touch(f"r/copy/Actor_12/03-{key}.wav", "r/Video/02-01-01-01-01-01-01.mp4")
    corpus = load("r", "ravdess")
    (clip,) = corpus.clips
    assert names(clip) == (f"03-{key}.wav", f"01-{key}.mp4")
    assert (clip.label, clip.subject, clip.meta["gender"]) == ("fearful", "12", "female")
    assert "only their silent video" in corpus.notes[0]


def test_cremad_pairs_lossless_audio_with_video_and_demographics():
    stem = "1001_DFA_ANG_XX"
    touch(f"c/AudioMP3/{stem}.mp3", f"c/AudioWAV/{stem}.wav", f"c/VideoFlash/{stem}.flv")
    touch("c/AudioWAV/1040_ITH_SAD_X.wav", "c/other.wav")
    write("c/VideoDemographics.csv", '"ActorID","Age","Sex"\n1001,51,"Male"\n')
    corpus = load("c", "cremad")
    first, second = corpus.clips
    assert (names(first), first.meta["sex"]) == ((f"{stem}.wav", f"{stem}.flv"), "Male")
    assert (first.label, second.label, second.subject) == ("anger", "sad", "1040")
    assert "other.wav" in corpus.notes[0]


def test_a_folder_for_each_class_with_splits_subjects_and_unlabelled_clips():
    touch("c/train/laugh/p1_a.wav", "c/train/laugh/p1_a.mp4", "c/train/laugh/._p1_a.wav")
    touch("c/test/talk/p2_a.wav", "c/train/unlabelled/p3_a.wav")
    clips = load("c", "folders", subject_pattern=r"(p\d)_").clips
    assert [(c.fold, c.label, c.subject, len(names(c))) for c in clips] == [
        ("test", "talk", "p2", 1),
        ("train", "laugh", "p1", 2),
        ("train", None, "p3", 1),
    ]


def test_nkululekos_splits_become_folds_with_paths_from_the_project_folder(tmp_path):
    for split in ("train", "test"):
        touch(f"data/db/{split}.wav")
        row = f"data/db/{split}.wav,0 days,0 days 00:00:01.5,sad,{split}"
        write(f"data/db/db_{split}.csv", f"file,start,end,emotion,speaker\n{row}\n")
    clips = load("data/db", "nkululeko").clips
    assert [(c.fold, c.audio, c.end) for c in clips] == [
        (split, str(tmp_path / f"data/db/{split}.wav"), 1.5) for split in ("test", "train")
    ]


def test_ami_keeps_clean_laughs_and_counts_the_rest():
    speaker = '<speaker channel="2" nxt_agent="A" camera="Closeup3" global_name="FEE001"/>'
    root = "a/ami_public_manual_1.6.2"
    write(
        f"{root}/corpusResources/meetings.xml",
        f'<r><meeting observation="M">{speaker}</meeting></r>',
    )
    laughs = ['starttime="2" endtime="3"', 'starttime="4.5" endtime="6"', ""]
    laughs.append('starttime="7" endtime="7"')
    words = "".join(
        f'<w starttime="{a}" endtime="{b}">hi</w>' for a, b in [(0, 0.4), (0.5, 1), (4, 5)]
    )
    sounds = "".join(f'<vocalsound type="laugh" {times}/>' for times in laughs)
    write(f"{root}/words/M.A.words.xml", f"<r>{words}{sounds}</r>")
    touch("a/amicorpus/M/audio/M.Headset-2.wav", "a/amicorpus/M/video/M.Closeup3.avi")
    corpus = load("a", "ami")
    assert [(c.start, c.end, c.label) for c in corpus.clips] == [
        (0, 1, "speech"),
        (2, 3, "laughter"),
    ]
    assert {names(clip) for clip in corpus.clips} == {("M.Headset-2.wav", "M.Closeup3.avi")}
    assert (
        "1 laughs that overlap" in corpus.notes[0] and "2 laughs with no times" in corpus.notes[1]
    )


def test_ami_finds_the_real_laughs(data):
    with (data / "ami/events.csv").open(encoding="utf-8") as file:
        expected = {
            (row["meeting"], row["subject"], float(row["start"]), float(row["end"]))
            for row in csv.DictReader(file)
            if row["label"] == "laughter" and row["start"] != row["end"]
            if row["meeting"] in ("EN2002a", "EN2009b", "IB4001")
        }
    laughs = [c for c in load(data / "ami", "ami", overlapping=True).clips if c.label == "laughter"]
    found = {
        (c.meta["meeting"], c.subject, c.start, min(c.end, 30)) for c in laughs if c.start < 30
    }
    assert found == expected and len(found) == 12


@pytest.mark.parametrize("corpus", ["emodb", "ravdess"])
def test_real_corpora_read_as_their_manifests_do(data, corpus):
    def facts(source):
        clips = load_corpus([source]).clips
        return {(c.id, c.audio, c.landmarks, c.label, c.subject) for c in clips}

    assert facts(f"{corpus}:{data / corpus}") == facts(str(data / corpus))


def test_real_folders_and_nkululeko_tables(data):
    labels = [clip.label for clip in load(data / "dcase-laughter", "folders").clips]
    assert labels == ["laughter"] * 20 + ["speech"] * 20
    for path in (data / "formats/nkululeko").iterdir():
        with path.open(encoding="utf-8") as file:
            rows = [(row.get("emotion"), row.get("speaker")) for row in csv.DictReader(file)]
        assert [(c.label, c.subject) for c in load_corpus([f"nkululeko:{path}"]).clips] == rows


@pytest.mark.parametrize("stored", ["generated_csv", "generated_parquet"])
@pytest.mark.parametrize("table", ["emotion", "segments"])
def test_real_audformat_databases_agree_with_audformat(data, stored, table):
    audformat, folder = pytest.importorskip("audformat"), data / "formats/audformat" / stored
    database = audformat.Database.load(str(folder))
    frame = database[table].get(as_segmented=True).reset_index()
    speakers = database["files"].get()["speaker"]
    clips = load(folder, "audformat", **({} if table == "emotion" else {"tables": table})).clips
    for clip, row in zip(clips, frame.itertuples(), strict=True):
        end = None if row.end != row.end else row.end.total_seconds()
        assert (clip.audio, clip.label) == (str(folder / row.file), row.emotion)
        assert (clip.start or 0, clip.end) == (row.start.total_seconds(), end)
        assert clip.subject == str(speakers[row.file])


def test_audformat_splits_become_folds_and_rival_tables_need_a_choice():
    def database(first, second):
        tables = (
            f"  a: {{{first}columns: {{emotion: }}}}\n  b: {{{second}columns: {{emotion: }}}}\n"
        )
        write("d/db.yaml", f"name: d\ntables:\n{tables}")
        for table in "ab":
            write(f"d/db.{table}.csv", f"file,emotion\n{table}.wav,sad\n")
        return load("d", "audformat").clips

    assert [c.fold for c in database("split_id: train, ", "split_id: test, ")] == ["train", "test"]
    with pytest.raises(InputError, match="choose among a, b"):
        database("", "")


def test_an_unlabelled_folder_may_stand_beside_the_splits():
    for name in ("train/laugh/a", "test/talk/b", "unlabelled/c"):
        write(f"corpus/{name}.wav", "")
    found = [(clip.fold, clip.label) for clip in load_corpus(["corpus"]).clips]
    assert found == [("test", "talk"), ("train", "laugh"), (None, None)]
