import tracemalloc
from pathlib import Path

import numpy as np
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st
from tests.recordings import voice, write, write_sound

from avp import BadFileError, Clip, Media
from avp.media import duration, has_stream
from avp.media.audio import audio_blocks


def audio(path, start=None, end=None):
    return Media(Clip("a", audio=str(path), start=start, end=end)).audio


@pytest.mark.parametrize("subtype", ["PCM_16", "PCM_24", "FLOAT"])
@pytest.mark.parametrize("channels", [1, 2])
@pytest.mark.parametrize("rate", [16000, 44100, 48000])
def test_one_signal_decodes_the_same_however_it_is_stored(subtype, channels, rate):
    signal = np.tile(voice(rate=rate)[:, None], channels)
    decoded = audio(write_sound("a.wav", signal, rate, subtype=subtype))
    assert (decoded.dtype, decoded.shape) == (np.float32, (16000,))
    np.testing.assert_allclose(decoded[200:-200], voice()[200:-200], atol=2e-4)


@given(st.integers(0, 15000), st.integers(100, 1000))
def test_a_span_is_that_slice_of_the_whole(first, length):
    path = write_sound("a.flac")
    span = audio(path, first / 16000, (first + length) / 16000)
    np.testing.assert_array_equal(span, audio(path)[first : first + length])


def test_a_span_may_overrun_by_a_rounding_error_but_no_more():
    path = write_sound("a.wav")
    assert len(audio(path, 0.5, 1.02)) == 8000
    with pytest.raises(BadFileError, match=r"lasts 1.000 s, so it has no span from 0.5 s to 2 s"):
        audio(path, 0.5, 2)


def test_spans_and_blocks_of_a_long_recording_take_little_memory():
    path = write_sound("long.wav", np.tile(voice(), 600))
    tracemalloc.start()
    spans = sum(len(audio(path, start, start + 0.5)) for start in range(500))
    blocks = sum(len(block) for block in audio_blocks(path, 0, None))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (spans, blocks) == (500 * 8000, 600 * 16000)
    assert peak < 600 * 16000 * 4 / 4


def test_blocks_join_into_the_whole_recording():
    path = write_sound("a.wav", voice(13, 44100), 44100)
    np.testing.assert_array_equal(np.concatenate(list(audio_blocks(path, 0, None))), audio(path))
    assert (duration(path), has_stream(path, "audio"), has_stream(path, "face")) == (
        13,
        True,
        False,
    )


@pytest.mark.parametrize(
    "kind", ["WAV", "WAVEX", "RF64", "W64", "FLAC", "OGG", "MP3", "AIFF", "AU", "NIST", "CAF"]
)
def test_half_a_file_is_refused(kind):
    signal = voice(4) + np.random.default_rng(0).normal(0, 0.02, 64000)
    path = Path(write_sound("a.sound", signal, format=kind))
    assert len(audio(path)) == 64000
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 2 // 3])
    with pytest.raises(BadFileError, match=r"truncated|malformed"):
        audio(path)


def test_a_wav_whose_recorder_never_filled_in_its_size_is_read():
    path = Path(write_sound("a.wav"))
    content = path.read_bytes()
    path.write_bytes(content[:4] + b"\xff" * 4 + content[8:40] + b"\xff" * 4 + content[44:])
    assert len(audio(path)) == 16000


def test_an_mp3_that_does_not_state_its_length_is_read_to_its_end():
    pytest.importorskip("av")
    signal = np.r_[
        np.random.default_rng(0).normal(0, 0.2, 44100), np.zeros(3 * 44100), voice(1, 44100)
    ]
    path = Path(write_sound("a.mp3", signal, 44100, bitrate_mode="VARIABLE", compression_level=0.2))
    content = path.read_bytes()
    path.write_bytes(content[content.index(b"\xff\xfb", content.index(b"Xing") + 150) :])
    whole = audio(path)
    assert (len(whole) / 16000, duration(path)) == pytest.approx((5, 5), abs=0.06)
    np.testing.assert_allclose(audio(path, 4.5, 4.9)[200:-200], whole[72200:78200], atol=1e-3)


def test_each_kind_of_bad_file_gives_its_cause():
    causes = {
        "gone.wav": "no such file",
        write("empty.wav", ""): "it is empty",
        write("text.wav", "not a sound at all"): "not readable audio",
        write_sound("nan.wav", np.full(999, np.nan), subtype="FLOAT"): "not finite",
        write_sound("blip.wav", np.zeros(9)): "only a few samples",
    }
    for path, cause in causes.items():
        with pytest.raises(BadFileError, match=cause) as raised:
            audio(path)
        assert raised.value.path == path


def test_views_share_one_computation_for_each_set_of_arguments():
    media, calls = Media.from_arrays(voice()), []

    def head(media, count):
        calls.append(count)
        return media.audio[:count]

    assert [len(media.shared(head, count)) for count in (3, 5, 3)] == [3, 5, 3]
    assert calls == [3, 5]


def test_real_files_last_as_long_as_libsndfile_says(data):
    refused = []
    for path in sorted((data / "formats/audio").iterdir()):
        try:
            assert len(audio(path)) == pytest.approx(soundfile.info(path).duration * 16000, abs=1)
        except BadFileError as error:
            assert "few samples" in error.cause
            refused.append(soundfile.info(path).frames)
    assert refused == [9, 5]
