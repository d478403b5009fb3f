"""Praat TextGrids, long and short.

Praat itself reads only the quoted strings and free-standing numbers of the file and takes the
rest for comment, which makes the two forms one. praatio is not used, since it refuses negative
times and accepts a truncated file.
"""

import re
from collections.abc import Iterator

from avp.annotations.events import Annotation, Event
from avp.errors import BadFileError
from avp.textfiles import read_text

_TOKEN = re.compile(
    r'"(?P<text>(?:[^"]++|"")*+)"|![^\n]*|\[[^\]\n]{0,20}\]'
    r"|(?<![^\s=])(?P<number>[-+]?(?:\d++\.?\d*+|\.\d++)(?:[eE][-+]?\d+)?)(?!\S)"
)


def read_textgrid(path: str) -> Annotation:
    text = read_text(path)
    if not re.match(r'\s*File type\s*=\s*"ooTextFile[^"]*"[^"]*"TextGrid"', text, re.IGNORECASE):
        raise BadFileError(path, "it is not a TextGrid that Praat saved as a text file")
    tokens: Iterator[re.Match[str]] = (m for m in _TOKEN.finditer(text) if m.lastgroup)

    def take(kind: str) -> str:
        token = next(tokens, None)
        if token is None:
            raise BadFileError(path, "it is truncated: it ends before its last interval")
        if token.lastgroup != kind:
            line = text.count("\n", 0, token.start()) + 1
            raise BadFileError(path, f"line {line}: {kind} was expected, not {token[0][:40]}")
        return token[kind].replace('""', '"')

    def number() -> float:
        return float(take("number")) + 0.0  # Praat may write -0

    def count() -> int:
        return int(max(min(number(), len(text)), 0))

    take("text"), take("text"), number(), number()
    events, tiers = [], []
    for _ in range(0 if re.search(r"^(tiers\? *)?<absent>", text[:400], re.M) else count()):
        intervals, tier = take("text") == "IntervalTier", take("text")
        number(), number()
        tiers.append(tier)
        for _ in range(count()):
            start = number()
            end = number() if intervals else start
            if label := take("text").strip():
                events.append(Event(start, end, label, tier))
    if next(tokens, None):
        raise BadFileError(path, "it holds more intervals or tiers than it declares")
    return Annotation(events, tiers)
