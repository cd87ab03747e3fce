import enum
import importlib
import numbers
from collections.abc import Mapping, Set
from dataclasses import dataclass, field
from decimal import Decimal
from fractions import Fraction

import pytest


@dataclass
class Case:
    inputs: dict  # the inputs, and the first values of the stores
    reads: list = field(default_factory=list)  # what the run reads on its way, in order
    steps: list = field(default_factory=list)  # the way through the diagram


class Map(dict):
    """A dict that can be a member of a set, or a key."""

    def __hash__(self):
        return hash(frozenset(self.items()))


class Record(Map):
    """Its fields are keys and attributes."""

    def __getattr__(self, name):
        if name not in self:
            raise AttributeError(name)
        return self[name]


def adapter(name):
    __tracebackhide__ = True
    module = f"{__package__}.pathproof_adapter" if __package__ else "pathproof_adapter"
    try:
        found = getattr(importlib.import_module(module), name, None)
    except ModuleNotFoundError as error:
        if error.name != module:
            raise
        found = None
    if found is None:
        pytest.fail(f"write `{name}` in pathproof_adapter.py; the top of this file shows how")
    return found


class Misfit(Exception):
    """A value that is not of its type."""


def exact(value, of_type):
    """`value` in the one form in which values of that type are compared."""
    kind, *parts = (of_type,) if isinstance(of_type, str) else of_type
    is_number = isinstance(value, (numbers.Real, Decimal)) and not isinstance(value, bool)
    if kind == "bool" and isinstance(value, bool):
        return value
    if kind in ("int", "real") and is_number and value - value == 0:
        number = Fraction(str(value))
        if isinstance(value, float):  # it stands for the simple fraction that it rounds
            simple = number.limit_denominator(10**6)
            number = simple if abs(simple - number) <= abs(number) / 10**14 else number
        if number.denominator == 1:
            return number.numerator
        if kind == "real":
            return number
    if kind == "char" and isinstance(value, str) and len(value) == 1:
        return value
    if kind == "enum":
        words = [value.name, value.value] if isinstance(value, enum.Enum) else [value]
        for word in words:
            if isinstance(word, str) and word in parts:
                return parts[parts.index(word)]
    if kind == "set" and isinstance(value, Set):
        return frozenset(exact(member, parts[0]) for member in value)
    if kind == "seq" and isinstance(value, (list, tuple, str) if parts == ["char"] else (list, tuple)):
        return tuple(exact(member, parts[0]) for member in value)
    if kind == "map" and isinstance(value, Mapping):
        return Map({exact(key, parts[0]): exact(own, parts[1]) for key, own in value.items()})
    if kind == "tuple" and isinstance(value, (list, tuple)) and len(value) == len(parts):
        return tuple(exact(own, its) for own, its in zip(value, parts))
    if kind == "record":
        get = value.get if isinstance(value, Mapping) else lambda name: getattr(value, name, None)
        return tuple(exact(get(name), its) for name, its in parts)
    raise Misfit(f"{value!r} is no {kind}" + (f" of {parts}" if kind == "enum" else ""))
