"""`dts.flow`: the rows of a flow, for a script that is its source or one of its transforms."""

from collections.abc import Callable, Iterable, Mapping
from itertools import batched, chain
from typing import Any, Self

from wit_world.imports import exact

from .arguments import text, wrong
from .cells import decode, encode, to_cell
from .row import Row

_ROWS_PER_WRITE = 2000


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
        cells = [to_cell(row.get(column), "column `{}`", column) for row in batch for column in columns]
        exact.write_rows(columns, encode(lines), encode(cells))


def _line(row: object, otherwise: int) -> int:
    return getattr(row, "line", otherwise) if isinstance(row, FlowRow) else otherwise


class Flow:
    def transform(self, work: Callable[[list[FlowRow]], object]) -> None:
        while batch := exact.read_rows():
            columns, lines, cells = decode(batch)
            rows = [FlowRow(zip(columns, own, strict=True)) for own in batched(cells, len(columns), strict=True)]
            for row, line in zip(rows, lines, strict=True):
                row.line = line
            _write(work(rows), lines)

    def write(self, rows: object) -> None:
        _write(rows, [])

    def reject(self, row: object, reason: str, column: str | None = None) -> None:
        name = None if column is None else text(column, "a column's name")
        exact.reject_row(float(_line(row, 0)), name, text(reason, "the reason"))
