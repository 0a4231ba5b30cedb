"""Settings are declared once, here; checks, ROS descriptors, options and docs derive from that."""

from __future__ import annotations

import dataclasses
import difflib
import numbers
from dataclasses import dataclass
from pathlib import PurePath
from typing import Any, TypeVar

_SettingsT = TypeVar("_SettingsT", bound="Settings")


@dataclass(frozen=True)
class Declaration:
    """One setting's type, meaning and allowed values. A tuple setting's type is its items'."""

    kind: type
    description: str
    unit: str = ""
    low: float | None = None
    high: float | None = None
    choices: tuple[str, ...] = ()
    many: bool = False

    def checked(self, name: str, value: Any) -> Any:
        """`value` as the declared type, or a ValueError that quotes it."""
        if not self.many:
            return self._checked_item(name, value)
        if not isinstance(value, (list, tuple)):
            raise ValueError(f"{name} must be a list, not {value!r}")
        return tuple(self._checked_item(name, item) for item in value)

    def _checked_item(self, name: str, value: Any) -> Any:
        accepted, noun = _KINDS[self.kind]
        if not isinstance(value, accepted) or isinstance(value, bool) != (self.kind is bool):
            raise ValueError(f"{name} must be {noun}, not {value!r}")
        if self.choices and value not in self.choices:
            raise ValueError(f"{name} must be one of {', '.join(self.choices)}, not {value!r}")
        if self.low is not None and not self.low <= value <= self.high:
            bounds = f"{self.low:g} to {self.high:g} {self.unit}".rstrip()
            raise ValueError(f"{name} must be from {bounds}, not {value!r}")
        return self.kind(value)


_KINDS: dict[type, tuple[Any, str]] = {
    bool: (bool, "true or false"),
    int: (numbers.Integral, "a whole number"),
    float: (numbers.Real, "a number"),
    str: ((str, PurePath), "text"),
}


def setting(
    default: Any,
    description: str,
    *,
    unit: str = "",
    within: tuple[float, float] | None = None,
    choices: tuple[str, ...] = (),
    items: type | None = None,
) -> Any:
    """Declare a field of a `Settings` dataclass. `items` is the item type of a tuple setting."""
    low, high = within or (None, None)
    declaration = Declaration(
        items or type(default), description, unit, low, high, choices, many=items is not None
    )
    return dataclasses.field(default=default, metadata={"declaration": declaration})


@dataclass(frozen=True)
class Settings:
    """Base of frozen dataclasses whose fields come from `setting`. An instance is always valid."""

    def __post_init__(self) -> None:
        for name, declaration in self.declarations().items():
            object.__setattr__(self, name, declaration.checked(name, getattr(self, name)))

    @classmethod
    def declarations(cls) -> dict[str, Declaration]:
        return {field.name: field.metadata["declaration"] for field in dataclasses.fields(cls)}

    def changed(self: _SettingsT, /, **changes: Any) -> _SettingsT:
        """A copy with `changes`; an unknown name or a bad value is a ValueError."""
        names = self.declarations()
        for name, value in changes.items():
            if name not in names:
                close = difflib.get_close_matches(name, names, n=1)
                hint = f"did you mean {close[0]}?" if close else f"there are {', '.join(names)}"
                raise ValueError(f"unknown setting {name}={value!r}; {hint}")
        return dataclasses.replace(self, **changes)
