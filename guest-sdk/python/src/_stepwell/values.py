"""Between Python's values and the host's."""

import base64
import dataclasses
import json
from collections.abc import Callable, Mapping
from datetime import date, datetime, time
from decimal import Decimal
from enum import Enum
from pathlib import PurePath
from typing import Any
from uuid import UUID

from wit_world.imports import stepwell_dts_types as types

from .arguments import text
from .row import Row

_READERS: dict[type, Callable[[Any], Any]] = {
    types.Value_Decimal: Decimal,
    types.Value_Datetime: datetime.fromisoformat,
    types.Value_Json: json.loads,
}


def from_host(value: types.Value) -> Any:
    if isinstance(value, types.Value_Null):
        return None
    read = _READERS.get(type(value))
    return read(value.value) if read else value.value


def to_host(value: object, what: str) -> types.Value:
    match value:
        case None:
            return types.Value_Null()
        case str():
            return types.Value_Text(text(value, what))
        case bool():
            return types.Value_Boolean(value)
        case int():
            number = int.__index__(value)
            return types.Value_Int64(number) if -(2**63) <= number < 2**63 else types.Value_Decimal(str(number))
        case float():
            return types.Value_Double(value)
        case Decimal():
            if not value.is_finite():
                raise ValueError(f"{what} cannot be {value!r}")
            return types.Value_Decimal(format(value, "f"))
        case date():
            return types.Value_Datetime(value.isoformat())
        case bytes() | bytearray() | memoryview():
            return types.Value_Bytes(bytes(value))
        case UUID() | PurePath() | time():
            return to_host(str(value), what)
        case Enum():
            return to_host(value.value, what)
    return types.Value_Json(to_json(value, what))


def to_json(value: object, what: str) -> str:
    def plain(part: object) -> object:
        match part:
            case Row() | Mapping():
                return dict(part.items())
            case set() | frozenset():
                return list(part)
            case bytes() | bytearray() | memoryview():
                return base64.b64encode(part).decode()
            case Decimal() | date() | UUID() | PurePath() | time() | Enum():
                return getattr(to_host(part, what), "value", None)
        if dataclasses.is_dataclass(part) and not isinstance(part, type):
            return dataclasses.asdict(part)
        raise TypeError(f"{what} cannot hold a value of the type {type(part).__name__}")

    return text(json.dumps(value, default=plain, allow_nan=False, ensure_ascii=False, separators=(",", ":")), what)
