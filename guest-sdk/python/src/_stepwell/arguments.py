"""Checks on what goes to the host, since the bindings trap on a value of the wrong type."""

import operator
from collections.abc import Iterable, Mapping
from typing import Any


def wrong(what: str, wanted: str, value: object) -> TypeError:
    return TypeError(f"{what} must be {wanted}, not {type(value).__name__}")


def text(value: object, what: str) -> str:
    if not isinstance(value, str):
        raise wrong(what, "a str", value)
    if not value.isascii():
        value.encode()  # Raises for a lone surrogate.
    return value


def shown(value: object) -> str:
    """Any value as text for people."""
    words = "" if value is None else str(value)
    return words if words.isascii() else words.encode(errors="backslashreplace").decode()


def integer(value: Any, what: str, bits: int) -> int:
    """A signed integer. Its unsigned form is taken too, as SSIS's codes are often written like 0xC0202009."""
    if not hasattr(value, "__index__"):
        raise wrong(what, "an int", value)
    number, half = operator.index(value), 1 << (bits - 1)
    if not -half <= number < 2 * half:
        raise OverflowError(f"{what} does not fit in {bits} bits")
    return (number + half) % (2 * half) - half


def content(value: object, what: str) -> bytes:
    if isinstance(value, str):
        return value.encode()
    if not isinstance(value, bytes | bytearray | memoryview):
        raise wrong(what, "a str or bytes", value)
    return bytes(value)


def sequence(value: object, what: str) -> list[Any]:
    if value is None:
        return []
    if isinstance(value, str | bytes | bytearray | Mapping | set) or not isinstance(value, Iterable):
        raise wrong(what, "a list or tuple", value)
    return list(value)
