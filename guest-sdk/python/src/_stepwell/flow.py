"""`dts.flow`: the rows of a flow, for a script that is its source or one of its transforms."""

import json
from array import array
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import datetime
from decimal import Decimal
from itertools import batched, chain
from struct import Struct
from typing import Any, Self

from wit_world.imports import rows as host
from wit_world.imports import stepwell_dts_types as types
from wit_world.imports.sql import PackedRows

from .arguments import text, wrong
from .row import Row
from .values import to_host

_ROWS_PER_WRITE = 2000
# The positions of `value`'s cases, as `packed-rows` uses them.
_NULL, _BOOLEAN, _INT32, _INT64, _DOUBLE, _DECIMAL, _TEXT, _DATETIME, _BYTES, _JSON = range(10)
_KINDS: dict[type, int] = {
    types.Value_Null: _NULL,
    types.Value_Boolean: _BOOLEAN,
    types.Value_Int64: _INT64,
    types.Value_Double: _DOUBLE,
    types.Value_Decimal: _DECIMAL,
    types.Value_Text: _TEXT,
    types.Value_Datetime: _DATETIME,
    types.Value_Bytes: _BYTES,
    types.Value_Json: _JSON,
}
_READERS: dict[int, Callable[[str], Any]] = {_DECIMAL: Decimal, _DATETIME: datetime.fromisoformat, _JSON: json.loads}
_BITS, _FLOAT = Struct("<Q"), Struct("<d")
_LOW, _SIGN, _ALL = 2**32 - 1, 2**63, 2**64 - 1


class FlowRow(dict[str, Any]):
    """A dict that knows its line in the source, as do its copies."""

    __slots__ = ("line",)
    line: int

    def copy(self) -> Self:
        row = type(self)(self)
        row.line = getattr(self, "line", 0)
        return row

    def __or__(self, other: Any) -> Any:
        row = self.copy()
        row.update(other)
        return row


def _unpack(packed: PackedRows) -> list[Any]:
    encoded, values = packed.text.encode(), []
    for kind, slot in zip(packed.kinds, packed.slots, strict=True):
        value: Any
        if kind > _DOUBLE:
            start = slot >> 32
            value = (packed.bytes if kind == _BYTES else encoded)[start : start + (slot & _LOW)]
            if kind != _BYTES:
                value = value.decode() if kind == _TEXT else _READERS[kind](value.decode())
        elif kind == _DOUBLE:
            (value,) = _FLOAT.unpack(_BITS.pack(slot))
        elif kind >= _INT32:
            value = (slot ^ _SIGN) - _SIGN
        else:
            value = bool(slot) if kind == _BOOLEAN else None
        values.append(value)
    return values


def _pack(rows: Sequence[Any], columns: list[str]) -> PackedRows:
    kinds, slots, texts, blobs = bytearray(), array("Q"), bytearray(), bytearray()
    for row in rows:
        for column in columns:
            value = row.get(column)
            if type(value) is str:
                kind = _TEXT
            else:
                converted = to_host(value, f"column `{column}`")
                kind, value = _KINDS[type(converted)], getattr(converted, "value", 0)
            kinds.append(kind)
            if kind > _DOUBLE:
                buffer, content = (blobs, value) if kind == _BYTES else (texts, value.encode())
                slots.append(len(buffer) << 32 | len(content))
                buffer += content
            else:
                slots.append(_BITS.unpack(_FLOAT.pack(value))[0] if kind == _DOUBLE else value & _ALL)
    return PackedRows(bytes(kinds), slots.tolist(), texts.decode(), bytes(blobs))


def _write(rows: object, origins: list[int]) -> None:
    """`origins` stand in, by position, for rows that know no line."""
    if not isinstance(rows, Iterable) or isinstance(rows, Mapping | str):
        raise wrong("the rows to write", "a list or another iterable", rows)
    paired = iter(origins if isinstance(rows, list) and len(rows) == len(origins) else ())
    for batch in batched(rows, _ROWS_PER_WRITE, strict=False):
        for row in batch:
            if not isinstance(row, dict | Row):
                raise wrong("a row", "a dict", row)
        names = dict.fromkeys(chain.from_iterable(row.keys() for row in batch))
        columns = [text(name, "a column's name") for name in names]
        lines = [_line(row, next(paired, 0)) for row in batch]
        host.write(host.Batch(columns, lines, _pack(batch, columns)))


def _line(row: object, otherwise: int) -> int:
    return getattr(row, "line", otherwise) if isinstance(row, FlowRow) else otherwise


class Flow:
    def transform(self, work: Callable[[list[FlowRow]], object]) -> None:
        while batch := host.read():
            values = batched(_unpack(batch.values), len(batch.columns), strict=True)
            rows = [FlowRow(zip(batch.columns, own, strict=True)) for own in values]
            for row, line in zip(rows, batch.lines, strict=True):
                row.line = line
            _write(work(rows), batch.lines)

    def write(self, rows: object) -> None:
        _write(rows, [])

    def reject(self, row: object, reason: str, column: str | None = None) -> None:
        name = None if column is None else text(column, "a column's name")
        host.reject(_line(row, 0), name, text(reason, "the reason"))
