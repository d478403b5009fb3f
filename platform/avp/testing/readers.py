"""The checks of readers."""

import contextlib
import os
import tempfile
from pathlib import Path

from avp.clips import Clip, Corpus
from avp.contracts.reading import Reader
from avp.errors import InputError
from avp.testing.components import ComponentChecks
from avp.testing.expectations import expect


class ReaderChecks(ComponentChecks[Reader]):
    """The example is a small corpus to read, which only the reader's author can supply."""

    def check_shapes(self) -> None:
        clips = self._read().clips
        expect(clips and all(isinstance(c, Clip) for c in clips), "it must give some avp.Clip")
        expect(len({clip.id for clip in clips}) == len(clips), "clips share an id")
        for clip in clips:
            for text in (clip.id, clip.label, clip.subject, clip.fold):
                usable = text is None or (isinstance(text, str) and text)
                expect(usable, f"ids, labels, subjects and folds are text or None, not {text!r}")
            start = clip.start or 0
            expect(start >= 0 and (clip.end is None or clip.end > start), f"{clip.id} has no span")

    def check_paths(self) -> None:
        home = Path(self._location()).absolute().parent
        for clip in self._read().clips:
            portable = str(home) not in clip.id and home.as_posix() not in clip.id
            expect(portable, f"the id '{clip.id}' would change if the corpus moved")
            for path in (clip.audio, clip.video, clip.landmarks, *clip.features.values()):
                found = path is None or (Path(path).is_absolute() and Path(path).is_file())
                expect(found, f"'{path}' is not the absolute path of a file")

    def check_determinism(self) -> None:
        expect(self._read() == self._read(), "two readings of one corpus differ")

    def check_wrong_input(self) -> None:
        """Every reader is asked about every source, and any can be named with the wrong one."""
        with tempfile.TemporaryDirectory() as folder:
            empty, junk = Path(folder, "empty"), Path(folder, "junk.bin")
            empty.mkdir()
            junk.write_bytes(bytes(range(256)))
            for path in (empty, junk):
                expect(not self.component.recognises(path), f"it recognises {path.name}")
                with contextlib.suppress(InputError):
                    self.component.read(str(path))

    def _location(self) -> str:
        if not self.component.needs_path:
            return str(self.example or "")
        expect(self.example, "it needs an example: the path of a small corpus")
        return os.fspath(Path(self.example).absolute())

    def _read(self) -> Corpus:
        corpus = self.component.read(self._location())
        expect(isinstance(corpus, Corpus), "read must return an avp.Corpus")
        return corpus
