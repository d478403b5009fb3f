"""The ``--where`` language: ``uar > 0.8 and (fusion = prediction or name ~ "both")``.

It is parsed here and run in Python, so none of a user's text ever reaches SQL.
"""

import operator
import re
from collections.abc import Callable
from typing import Any

from avp.errors import InputError
from avp.results.selection import value_of
from avp.store import Run

MAX_NESTING = 50

Test = Callable[[Run], bool]

_QUOTED = r"""(?:"[^"]*"|'[^']*')"""
_WORD = r"""[^\s()"'=!<>~][^\s()<>~!]*"""
# A bare value may hold spaces: it runs up to the next `and`, `or` or bracket.
_CONDITION = re.compile(
    rf"""\s*({_QUOTED}|[^\s()"'=!<>~]+)\s*(==|!=|<=|>=|=|<|>|~)\s*"""
    rf"""({_QUOTED}|{_WORD}(?:[ ]+(?!(?:and|or)\b)[^\s()"'=!<>~]+)*)""",
    re.IGNORECASE,
)
_ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


class Where:
    """A parsed expression. ``keys`` are those that it mentions."""

    def __init__(self, text: str) -> None:
        self.keys: list[str] = []
        self._text = text
        self._at = 0
        self.matches = self._either(0)
        if text[self._at :].strip():
            raise self._error("'and' or 'or'")

    def _either(self, depth: int) -> Test:
        tests = [self._both(depth)]
        while self._take(r"or\b"):
            tests.append(self._both(depth))
        return lambda run: any(test(run) for test in tests)

    def _both(self, depth: int) -> Test:
        tests = [self._single(depth)]
        while self._take(r"and\b"):
            tests.append(self._single(depth))
        return lambda run: all(test(run) for test in tests)

    def _single(self, depth: int) -> Test:
        if depth > MAX_NESTING:
            raise InputError(f"--where nests more than {MAX_NESTING} deep.")
        if self._take(r"not(?=[\s(])"):
            negated = self._single(depth + 1)
            return lambda run: not negated(run)
        if self._take(r"\("):
            inner = self._either(depth + 1)
            if not self._take(r"\)"):
                raise self._error("')'")
            return inner
        found = _CONDITION.match(self._text, self._at)
        if not found:
            raise self._error("a condition such as uar>0.8, fusion=prediction or name~audio")
        self._at = found.end()
        key, sign, wanted = (part[1:-1] if part[0] in "\"'" else part for part in found.groups())
        self.keys.append(key)
        holds = _condition(key, sign, wanted)
        return lambda run: holds(value_of(run, key))

    def _take(self, pattern: str) -> bool:
        found = re.compile(rf"\s*{pattern}", re.IGNORECASE).match(self._text, self._at)
        if found:
            self._at = found.end()
        return bool(found)

    def _error(self, expected: str) -> InputError:
        rest = self._text[self._at :].strip()
        place = f"at '{rest[:40]}'" if rest else "at the end"
        return InputError(f"Cannot read --where: expected {expected} {place}.")


def _condition(key: str, sign: str, wanted: str) -> Callable[[Any], bool]:
    if sign == "~":
        return lambda value: value is not None and wanted.casefold() in str(value).casefold()
    try:
        number = float(wanted)
    except ValueError:
        number = None
    if sign in _ORDERS:
        if number is None:
            raise InputError(f"--where '{key} {sign} {wanted}' needs a number on the right.")
        return lambda value: isinstance(value, int | float) and _ORDERS[sign](value, number)

    def equal(value: Any) -> bool:
        if value is None or isinstance(value, bool):
            return wanted.lower() == str(value).lower()
        return value == number if isinstance(value, int | float) else str(value) == wanted

    return equal if sign != "!=" else lambda value: not equal(value)
