import numpy as np
import pytest

import avp


def test_a_seed_draws_the_same_clips_and_every_subject_has_every_class():
    first, again, other = (avp.testing.synthetic_views(24, 3, seed=seed) for seed in (0, 0, 1))
    assert np.array_equal(first.views["face"].values, again.views["face"].values)
    assert not np.array_equal(first.views["face"].values, other.views["face"].values)
    assert len(set(zip(first.labels, first.subjects, strict=True))) == 12


def test_practice_recordings_are_a_corpus_that_calls_itself_synthetic(tmp_path):
    corpus = avp.load_corpus([str(avp.testing.write_recordings(tmp_path / "practice"))])
    assert (corpus.name, len(corpus.clips)) == (
        "synthetic",
        len(avp.load_corpus(["demo:easy"]).clips),
    )
    media = avp.Media(corpus.clips[0])
    assert np.array_equal(media.audio, avp.testing.synthetic_media(1)[0].audio)
    assert media.face.points.shape[1:] == (20, 2)


def test_practice_recordings_overwrite_nothing(tmp_path):
    (tmp_path / "synthetic.csv").write_text("mine")
    with pytest.raises(avp.InputError, match="not empty"):
        avp.testing.write_recordings(tmp_path)
    assert (tmp_path / "synthetic.csv").read_text() == "mine"
