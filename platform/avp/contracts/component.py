"""The base of every component: a name, and settings as the fields of a frozen dataclass."""

import dataclasses
import functools
import typing
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, Self, TypeVar

from avp.errors import InputError, unknown

T = TypeVar("T")


def setting(
    default: T,
    meaning: str,
    *,
    ge: float | None = None,
    gt: float | None = None,
    le: float | None = None,
) -> T:
    """A dataclass field with its meaning, for ``avp plugins``, and bounds on a number."""
    return dataclasses.field(
        default=default, metadata={"meaning": meaning, "ge": ge, "gt": gt, "le": le}
    )


@dataclass(frozen=True)
class Component:
    """Subclass one of its kinds as a frozen dataclass. The docstring's first line describes it."""

    kind: ClassVar[str]
    name: ClassVar[str]

    @classmethod
    def configure(cls, values: Mapping[str, Any]) -> Self:
        """An instance with these settings, validated. Raises ``InputError`` for a bad one."""
        fields = {field.name: field for field in dataclasses.fields(cls)}
        for key in values.keys() - fields.keys():
            raise unknown("setting", f"{cls.name}.{key}", (f"{cls.name}.{f}" for f in fields))
        hints = type_hints(cls) if values else {}
        return cls(**{
            key: validate(f"{cls.name}.{key}", value, hints[key], fields[key].metadata)
            for key, value in values.items()
        })  # fmt: skip

    @classmethod
    def from_settings(cls, settings: Mapping[str, Any]) -> Self:
        """An instance from those of a run's ``name.key`` settings that carry its name."""
        return cls.configure(settings_under(cls.name, settings))

    def settings(self) -> dict[str, Any]:
        """Every setting, as JSON values."""
        values = {field.name: getattr(self, field.name) for field in dataclasses.fields(self)}
        return {k: list(v) if isinstance(v, tuple) else v for k, v in values.items()}


def settings_under(name: str, settings: Mapping[str, Any]) -> dict[str, Any]:
    """The ``name.key`` settings, by ``key``."""
    split = ((key.rpartition("."), value) for key, value in settings.items())
    return {key: value for (owner, _, key), value in split if owner == name}


def validate(key: str, value: Any, hint: Any, bounds: Mapping[str, Any]) -> Any:
    """``value`` as the type ``hint``. Text from the command line is converted."""
    options = typing.get_args(hint) if _is_union(hint) else (hint,)
    if type(value) not in options and not (isinstance(value, str) and value in _words(options)):
        value = _convert(key, value, hint, options)
    for number in value if isinstance(value, tuple) else (value,):
        if isinstance(number, int | float):
            _check_bounds(key, number, bounds)
    return value


def _convert(key: str, value: Any, hint: Any, options: tuple[Any, ...]) -> Any:
    # pydantic takes longer to import than a small run takes, so it sees only what needs work.
    import pydantic

    if isinstance(value, str):
        if value.lower() in ("none", "null") and type(None) in options:
            return None
        if any(typing.get_origin(option) is tuple for option in options):
            value = [part.strip(" \"'") for part in value.strip("[]").split(",") if part.strip()]
    try:
        config = pydantic.ConfigDict(extra="forbid", coerce_numbers_to_str=True)
        return pydantic.TypeAdapter(hint, config=config).validate_python(value)
    except pydantic.ValidationError as error:
        words = _words(options)
        if words and all(typing.get_origin(option) is typing.Literal for option in options):
            raise unknown(f"value for {key}:", str(value), words) from None
        causes = "; or ".join(dict.fromkeys(e["msg"].lower() for e in error.errors()))
        raise InputError(f"{key} cannot be {value!r}: {causes}.") from None


def _check_bounds(key: str, number: float, bounds: Mapping[str, Any]) -> None:
    ge, gt, le = bounds.get("ge"), bounds.get("gt"), bounds.get("le")
    for broken, rule in (
        (number != number or abs(number) == float("inf"), "finite"),
        (ge is not None and number < ge, f"at least {ge}"),
        (gt is not None and number <= gt, f"above {gt}"),
        (le is not None and number > le, f"at most {le}"),
    ):
        if broken:
            raise InputError(f"{key} must be {rule}, not {number}.")


def _is_union(hint: Any) -> bool:
    return typing.get_origin(hint) in (typing.Union, type(int | str))


def _words(options: tuple[Any, ...]) -> list[str]:
    literals = (option for option in options if typing.get_origin(option) is typing.Literal)
    return [str(word) for literal in literals for word in typing.get_args(literal)]


type_hints: Callable[[type], dict[str, Any]] = functools.cache(typing.get_type_hints)
