"""Join several corpora, and decide which of their subjects and labels are the same.

Taking two people for one only makes a fold harder, while taking one for two leaks them into both
sides of it. So a subject's name means one person unless that is clearly wrong.
"""

import itertools
import os
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from avp.clips import Corpus
from avp.errors import BadFileError, listing

# Labels this short may be phonetic symbols or codes, in which a capital means something else.
_LONGEST_CODE = 2
_LONGEST_NUMBER = 3


def pool(corpora: Sequence[Corpus]) -> Corpus:
    """One corpus. Clips from several get their corpus in their ids, and as a column."""
    if len(corpora) == 1:
        return corpora[0]
    clips, notes = [], []
    owners: dict[tuple[Any, ...], str] = {}
    for name, corpus in zip(_distinct_names(corpora), corpora, strict=True):
        notes += [f"{name}: {note}" for note in corpus.notes]
        for clip in corpus.clips:
            if clip.file and owners.setdefault((clip.file, clip.start, clip.end), name) != name:
                raise BadFileError(clip.file, "two of the pooled sources hold the same clip of it")
            clips.append(replace(clip, id=f"{name}/{clip.id}", meta={**clip.meta, "corpus": name}))
    synthetic = any(corpus.synthetic for corpus in corpora)
    return Corpus("+".join(c.name for c in corpora), tuple(clips), synthetic, tuple(notes))


def match_subjects(corpora: Sequence[Corpus]) -> list[Corpus]:
    """Give each person one name. Only short numbers in different studies are different people."""
    corpora = _respelt(corpora, "subject", _spellings(_values(corpora, "subject")))
    if len(corpora) == 1:
        return corpora
    studies, subjects = _studies(corpora), [set(_values([one], "subject")) for one in corpora]
    places = defaultdict(list)
    for study, names in zip(studies, subjects, strict=True):
        for name in names:
            places[name].append(study)
    repeated = {name for name, found in places.items() if len(found) > 1}
    apart = {
        name
        for name in repeated
        if name.isdigit() and len(name) <= _LONGEST_NUMBER and len(set(places[name])) > 1
    }
    verdicts = (
        (apart, "different people, as the sources seem to be unrelated."),
        (repeated - apart, "the same people. If they are not, rename them in one source."),
    )
    matched = []
    for at, (corpus, study, own) in enumerate(zip(corpora, studies, subjects, strict=True)):
        # The first source's repeated subjects are all named in a later one's notes.
        notes = [
            f"Subjects {listing(theirs, 3)} are in several sources, and count as {verdict}"
            for group, verdict in verdicts
            if at and (theirs := sorted(own & group))
        ]
        matched.append(_renamed(corpus, "subject", {n: f"{study}/{n}" for n in apart}, notes))
    return matched


def match_labels(corpora: Sequence[Corpus], named: Collection[str]) -> list[Corpus]:
    """Spell alike the labels that differ only in letter case, unless the user ``named`` both."""
    labels = (label for label in _values(corpora, "label") if len(label) > _LONGEST_CODE)
    return _respelt(corpora, "label", _spellings(labels, named))


def _values(corpora: Sequence[Corpus], field: str) -> Iterable[str]:
    return filter(None, (getattr(clip, field) for corpus in corpora for clip in corpus.clips))


def _spellings(texts: Iterable[str], named: Collection[str] = ()) -> dict[str, str]:
    """For each rarer spelling, the one that is named, or else the commonest."""
    counts, alike = Counter(texts), defaultdict(list)
    for text in sorted(counts, key=lambda text: (text not in named, -counts[text], text)):
        alike[text.casefold()].append(text)
    return {text: best for best, *rest in alike.values() for text in rest if text not in named}


def _respelt(corpora: Sequence[Corpus], field: str, spellings: Mapping[str, str]) -> list[Corpus]:
    if not spellings:
        return list(corpora)
    respelt = []
    for corpus in corpora:
        found = sorted(spellings.keys() & _values([corpus], field))
        changes = listing((f"'{text}' as '{spellings[text]}'" for text in found), 4)
        notes = [f"Letter case is ignored in {field}s, which reads {changes}."] if found else []
        respelt.append(_renamed(corpus, field, spellings, notes))
    return respelt


def _renamed(corpus: Corpus, field: str, names: Mapping[str, Any], notes: list[str]) -> Corpus:
    clips = (
        replace(clip, **{field: names[old]}) if (old := getattr(clip, field)) in names else clip
        for clip in corpus.clips
    )
    return replace(corpus, clips=tuple(clips), notes=(*corpus.notes, *notes))


def _studies(corpora: Sequence[Corpus]) -> list[str]:
    """A name for each corpus's study, which it shares with all that may be parts of the same."""
    labels = [{label.casefold() for label in _values([corpus], "label")} for corpus in corpora]
    homes = [_home(corpus) for corpus in corpora]
    studies = _distinct_names(corpora)
    for a, b in itertools.permutations(range(len(corpora)), 2):
        if len(labels[a]) < 2 or labels[a] <= labels[b] or homes[a].startswith(homes[b]):
            studies = [studies[a] if study == studies[b] else study for study in studies]
    return studies


def _home(corpus: Corpus) -> str:
    """The folder that holds all of a corpus's recordings, with its final separator."""
    # Unlike commonpath, this takes any paths, even on several drives.
    shared = os.path.commonprefix([c.file for c in corpus.clips if c.file])  # noqa: RUF071
    return shared[: shared.rfind(os.sep) + 1]


def _distinct_names(corpora: Sequence[Corpus]) -> list[str]:
    names, seen = [], Counter[str]()
    for corpus in corpora:
        seen[corpus.name] += 1
        names.append(corpus.name + (f"#{seen[corpus.name]}" if seen[corpus.name] > 1 else ""))
    return names
