"""The checks that every kind of component must pass."""

import dataclasses
import inspect
import json
import re
from typing import Any, Generic, TypeVar

from avp.contracts.component import Component
from avp.testing.expectations import expect

C = TypeVar("C", bound=Component)

# Flags split their values at commas, dots, colons and equals signs.
_NAME = re.compile(r"[A-Za-z0-9][\w-]*")


class ComponentChecks(Generic[C]):
    """Each method named ``check_*`` is one check."""

    def __init__(self, component: C, example: Any) -> None:
        self.component, self.example = component, example

    def check_description(self) -> None:
        cls = type(self.component)
        expect(_NAME.fullmatch(cls.name), "its name may hold only letters, digits, - and _")
        # With no docstring, a dataclass gets its signature as one.
        summary = cls.__doc__ or f"{cls.__name__}("
        expect(not summary.startswith(f"{cls.__name__}("), "it needs a docstring")
        for field in dataclasses.fields(cls):
            expect(field.metadata.get("meaning"), f"make '{field.name}' with avp.setting(...)")

    def check_settings(self) -> None:
        cls = type(self.component)
        for name, hint in inspect.get_annotations(cls).items():
            known = name in self.component.settings() or "ClassVar" in str(hint)
            expect(known, f"'{name}' is not a setting until the class is a frozen dataclass")
        logged = json.loads(json.dumps(self.component.settings(), allow_nan=False))
        again = cls.configure(logged)
        expect(again in {self.component}, "its settings change when logged as JSON and read back")
