"""The AMI Meeting Corpus: laughter and speech from its manual word annotations."""

import bisect
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

import avp
from avp_plugins.readers.naming import clip_id

Span = tuple[float, float]
_MEETINGS = "corpusResources/meetings.xml"
_LEFT_OUT = {
    "short": "laughs with no times, no length or under ami.shortest",
    "overlapping": "laughs that overlap the speaker's own speech",
    "absent": "speakers' annotations whose headset recording is not in the folder",
}


@dataclass(frozen=True)
class Ami(avp.Reader):
    """AMI's laughter and speech, with each speaker's headset audio and close-up video."""

    name: ClassVar[str] = "ami"
    priority: ClassVar[int] = 40

    signals: str | None = avp.setting(None, "The folder of recordings, if it is elsewhere.")
    overlapping: bool = avp.setting(False, "Keep laughs that overlap the speaker's own speech.")
    pause: float = avp.setting(0.3, "A silence of this many seconds ends a speech clip.", gt=0)
    shortest: float = avp.setting(0.05, "The shortest clip, in seconds.", ge=0.01)

    @classmethod
    def recognises(cls, path: Path) -> bool:
        return _annotation_root(path) is not None

    def read(self, location: str) -> avp.Corpus:
        folder = Path(location).absolute()
        root = _annotation_root(folder)
        if root is None:
            raise avp.BadFileError(folder, f"it lacks AMI's manual annotations ({_MEETINGS})")
        home = Path(self.signals).expanduser().absolute() if self.signals else folder
        signals = {f.stem: str(f) for f in reversed(avp.find_files(home, avp.MEDIA_SUFFIXES))}
        # With no recording at all, the clips are kept so that the missing files get named.
        partial = any(".Headset-" in name for name in signals)
        speakers = {
            (meeting.get("observation"), speaker.get("nxt_agent")): speaker.attrib
            for meeting in avp.read_xml(root / _MEETINGS).iter("meeting")
            for speaker in meeting.iter("speaker")
        }
        clips, left_out = [], Counter[str]()
        for file in avp.find_files(root / "words", (".words.xml",)):
            meeting, agent = file.name.split(".")[:2]
            if (speaker := speakers.get((meeting, agent))) is None:
                if not any(_words_and_laughs(file)):
                    continue  # A meeting of three has an empty file for its fourth seat.
                raise avp.BadFileError(file, f"its speaker is not in {_MEETINGS}")
            headset = f"{meeting}.Headset-{speaker.get('channel')}"
            if partial and headset not in signals:
                left_out["absent"] += 1
                continue
            for start, end, label in sorted(set(self._events(file, left_out))):
                clip = avp.Clip(
                    clip_id(f"{meeting}.{agent}.{label}", start, end),
                    audio=signals.get(headset) or str(home / meeting / "audio" / f"{headset}.wav"),
                    video=signals.get(f"{meeting}.{speaker.get('camera')}"),
                    start=start,
                    end=end,
                    label=label,
                    subject=speaker.get("global_name"),
                    meta={"meeting": meeting, "role": speaker.get("role", "")},
                )
                clips.append(clip)
        notes = [f"Left out: {count} {_LEFT_OUT[why]}." for why, count in left_out.items()]
        if not partial:
            notes.append("No headset recording was found; --set ami.signals=FOLDER names theirs.")
        return avp.Corpus("ami", tuple(clips), notes=tuple(notes))

    def _events(self, file: Path, left_out: Counter[str]) -> Iterator[tuple[float, float, str]]:
        words, laughs = _words_and_laughs(file)
        spoken, laughing = _merged(words, 0), _merged(filter(None, laughs), 0)
        for laugh in laughs:
            if laugh is None or laugh[1] - laugh[0] < self.shortest:
                left_out["short"] += 1
            elif _overlaps(laugh, spoken) and not self.overlapping:
                left_out["overlapping"] += 1
            else:
                yield *laugh, "laughter"
        # A laugh with no length still happened, so speech that touches one is not clean.
        for start, end in _merged(words, self.pause):
            if end - start >= self.shortest and not _overlaps((start - 1e-6, end + 1e-6), laughing):
                yield start, end, "speech"


def _annotation_root(folder: Path) -> Path | None:
    if not folder.is_dir():
        return None
    found = [*folder.glob(_MEETINGS), *sorted(folder.glob(f"ami_public_manual*/{_MEETINGS}"))]
    found = found or sorted(folder.glob(f"annotations/{_MEETINGS}"))
    return found[0].parents[1] if found else None


def _words_and_laughs(file: Path) -> tuple[list[Span], list[Span | None]]:
    words: list[Span] = []
    laughs: list[Span | None] = []
    for element in avp.read_xml(file):
        start, end = element.get("starttime"), element.get("endtime")
        try:
            span = (float(start), float(end)) if start and end else None
        except ValueError:
            raise avp.BadFileError(file, f"'{start}' to '{end}' are not times") from None
        if element.tag == "vocalsound" and element.get("type") == "laugh":
            laughs.append(span)
        elif element.tag == "w" and span and span[1] > span[0] and not element.get("punc"):
            words.append(span)
    return words, laughs


def _merged(spans: Iterable[Span], pause: float) -> list[Span]:
    """Spans joined wherever less than ``pause`` lies between them."""
    merged: list[Span] = []
    for start, end in sorted(spans):
        if merged and start - merged[-1][1] < pause:
            merged[-1] = merged[-1][0], max(end, merged[-1][1])
        else:
            merged.append((start, end))
    return merged


def _overlaps(span: Span, merged: list[Span]) -> bool:
    before = bisect.bisect_left(merged, span[1], key=lambda other: other[0])
    return before > 0 and merged[before - 1][1] > span[0]
