"""A clip's sound, for the report."""

import io

import soundfile

from avp.errors import InputError
from avp.media.audio import SAMPLE_RATE, read_audio
from avp.records import ClipRecord

LONGEST_SECONDS = 30


def clip_audio(clip: ClipRecord) -> bytes:
    """The clip's own span and no more of its recording, as a wav file, cut to 30 seconds."""
    if clip.media is None:
        raise InputError("it has no recording.")
    samples = read_audio(clip.media, clip.start, clip.end)[: LONGEST_SECONDS * SAMPLE_RATE]
    file = io.BytesIO()
    soundfile.write(file, samples.clip(-1, 1), SAMPLE_RATE, format="WAV", subtype="PCM_16")
    return file.getvalue()
