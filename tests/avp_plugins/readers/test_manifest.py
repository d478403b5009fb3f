import unicodedata
from pathlib import Path

import pytest
from tests.recordings import touch, write

from avp import BadFileError, Clip, InputError, load_corpus

CLEAN = "audio,label,subject,start,end\nwav/a.wav,laughter,José,0.5,1.25\nwav/b.wav,speech,2,3,4\n"


def clips(text, name="m.csv", encoding="utf-8", **settings):
    settings = {f"manifest.{key}": value for key, value in settings.items()}
    return load_corpus([write(name, text, encoding)], settings=settings).clips


def test_every_column_reaches_the_clip(tmp_path):
    header = "id,file,video,landmarks,emotion,speaker,fold,start,end,features.Mine,Site\n"
    (clip,) = clips(header + "x,a.wav,b.mp4,c.csv,sad,s,1,,2,d.npy,north\n")
    files = (str(tmp_path / name) for name in ("a.wav", "b.mp4", "c.csv"))
    features = {"Mine": str(tmp_path / "d.npy")}
    assert clip == Clip("x", *files, None, 2, "sad", "s", "1", features, {"Site": "north"})


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("separator", [";", "\t"])
def test_a_spreadsheets_export_equals_the_clean_file(encoding, separator):
    saved = (
        "Laughter study, 2024;;;;\r\n;;;;\r\nAudio;LABEL; Subject ;Start (s);End\r\n"
        "wav\\a.wav;laughter;José;0,5;1,25\r\n;;;;\r\n\r\n.\\wav\\b.wav;speech ;2;3;4;\r\n"
    )
    assert clips(saved.replace(";", separator), encoding=encoding) == clips(CLEAN)


def test_a_workbook_equals_the_clean_file():
    book = pytest.importorskip("openpyxl").Workbook()
    book.active.append(["Notes on the study"])
    sheet = book.create_sheet()
    for row in (["Study"], [], ["Audio", "Label", "Subject", "Start", "End"]):
        sheet.append(row)
    sheet.append(["wav/a.wav", "laughter", "José", 0.5, 1.25])
    sheet.append(["wav/b.wav", "speech", 2, 3, 4])
    book.save("m.xlsx")
    assert load_corpus(["m.xlsx"]).clips == clips(CLEAN)


def test_merged_cells_fill_their_rows_and_a_stray_cell_far_away_is_refused():
    book = pytest.importorskip("openpyxl").Workbook()
    for row in ([], [None, "id", "label"], [None, "a", "sad"], [None, "b"]):
        book.active.append(row)
    book.active.merge_cells("C3:C4")
    book.save("m.xlsx")
    assert [clip.label for clip in load_corpus(["m.xlsx"]).clips] == ["sad", "sad"]
    book.active["XFD90000"] = "x"
    book.save("m.xlsx")
    with pytest.raises(BadFileError, match="limit of 30,000,000 cells"):
        load_corpus(["m.xlsx"])


def test_labels_and_subjects_are_kept_as_typed():
    found = clips("id,label,subject\na,NA,001\nb,None,1\nc,-1,1.0\nd,,\ne,'=SUM(1),<b>\n")
    assert [clip.label for clip in found] == ["NA", "None", "-1", None, "=SUM(1)"]
    assert [clip.subject for clip in found] == ["001", "1", "1.0", None, "<b>"]


@pytest.mark.parametrize("form", ["NFC", "NFD"])
def test_paths_with_spaces_commas_and_accents_are_found(form):
    touch(unicodedata.normalize(form, "my wav/é, ñ.wav"))
    (clip,) = clips('audio\n"my wav/é, ñ.wav"\n')
    assert Path(clip.audio).is_file()


def test_ids_do_not_depend_on_where_the_corpus_is(tmp_path):
    absolute = CLEAN.replace("wav/", f"{tmp_path}/there/wav/")
    ids = [[c.id for c in found] for found in (clips(CLEAN), clips(absolute, "there/m.csv"))]
    assert ids == [["wav/a.wav@0.5-1.25", "wav/b.wav@3-4"]] * 2


def test_a_models_labels_are_unlabelled_until_the_user_changes_them():
    text = "id,label,label_source,model_label\na,x,model,x\nb,y,model,x\nc,x,human,\n"
    assert [clip.label for clip in clips(text)] == [None, "y", "x"]


def test_a_video_in_the_file_column_gives_the_face_too():
    (clip,) = clips("file\na.MP4\n")
    assert (clip.audio, Path(clip.video).name) == (None, "a.MP4")


def test_other_columns_can_be_named():
    (clip,) = clips("audio,Valence,who\na.wav,high,p\n", label="valence", subject="who")
    assert (clip.label, clip.subject) == ("high", "p")
    with pytest.raises(InputError, match="Did you mean 'who'"):
        clips("audio,who\na.wav,p\n", subject="whom")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("wave,label\na.wav,x\n", "its columns are: wave, label"),
        ("audio,label\n", "no clips"),
        ("audio,label\na.wav,x\n,y\n", "line 3: this row has no audio"),
        ("audio,label\na.wav,x\na.wav,y\n", "line 3: the clip 'a.wav' is already on line 2"),
        ("audio,label,Label\na.wav,x,y\n", "two columns 'label'"),
        ("audio,start,end\na.wav,2,1\n", "line 2: a span must run forwards"),
        ("audio,start,end\na.wav,soon,1\n", "line 2: .*'soon' is not a time"),
        ("audio,label\na,b.wav,x\n", "line 2: it has 3 cells"),
    ],
)
def test_a_wrong_manifest_is_refused_with_its_line(text, cause):
    with pytest.raises(BadFileError, match=cause):
        clips(text)


def test_too_many_rows_are_refused(monkeypatch):
    monkeypatch.setattr("avp.MAX_CLIPS", 1)
    with pytest.raises(BadFileError, match="limit of 1 rows"):
        clips(CLEAN)
