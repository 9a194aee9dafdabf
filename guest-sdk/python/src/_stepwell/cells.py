"""Values as JSON, in which rows and a statement's parameters travel: CPython reads and writes that in native code."""

import base64
import json
from collections.abc import Callable
from datetime import datetime
from decimal import Decimal
from math import isfinite
from typing import Any

from wit_world.imports import stepwell_dts_types as types

from .arguments import text
from .values import to_host

_READERS: dict[str, Callable[[str], Any]] = {
    "wide": int,
    "double": float,
    "decimal": Decimal,
    "datetime": datetime.fromisoformat,
    "bytes": base64.b64decode,
    "json": json.loads,
}
_TAGS: dict[type, str] = {
    types.Value_Double: "double",
    types.Value_Decimal: "decimal",
    types.Value_Datetime: "datetime",
    types.Value_Json: "json",
}

decode = json.JSONDecoder(object_hook=lambda cell: _READERS[cell["tag"]](cell["val"])).decode
encode = json.JSONEncoder(ensure_ascii=False, check_circular=False, separators=(",", ":")).encode


def to_cell(value: Any, what: str, place: object) -> object:
    """An error calls the value `what.format(place)`."""
    kind = type(value)
    if kind is str:
        return value if value.isascii() else text(value, what)
    if value is None or (kind is int and -(2**63) <= value < 2**63) or (kind is float and isfinite(value)):
        return value
    converted = to_host(value, what.format(place))
    plain = getattr(converted, "value", None)
    if isinstance(plain, bytes):
        return {"tag": "bytes", "val": base64.b64encode(plain).decode()}
    if isinstance(plain, float):
        plain = float.__repr__(plain)
    tag = _TAGS.get(type(converted))
    return {"tag": tag, "val": plain} if tag else plain
