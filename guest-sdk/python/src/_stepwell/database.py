"""SQL on a `database` connection."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from itertools import batched, repeat
from typing import Self

from wit_world.imports import exact

from .arguments import sequence, text
from .cells import decode, encode, to_cell
from .connection import Connection
from .host import Error, call, release
from .row import Row


class Rows:
    """Reads rows as they are needed, once. The query ends with the last row, or when nothing refers to it."""

    def __init__(self, cursor: exact.Cursor) -> None:
        self.columns = cursor.columns()
        self._positions = {name: at for at, name in enumerate(self.columns)}
        self._cursor: exact.Cursor | None = cursor
        rows = self._read()
        # Few scripts read past a lone row, and its cursor would stay open.
        self._batch = iter(rows + self._read() if len(rows) == 1 else rows)

    def _read(self) -> list[Row]:
        cells: list[object] = []
        try:
            cells = decode(call(self._cursor.next)) if self._cursor else []
        finally:
            if not cells:
                self.close()
        return list(map(Row, repeat(self._positions), batched(cells, len(self.columns) or 1, strict=True)))

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> Row:
        row = next(self._batch, None)
        if row is None:
            self._batch = iter(self._read())
            return next(self._batch)
        return row

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def fetchone(self) -> Row | None:
        return next(self, None)

    def fetchall(self) -> list[Row]:
        return list(self)

    def close(self) -> None:
        if self._cursor:
            release(self._cursor)
        self._cursor, self._batch = None, iter([])


class Database(Connection):
    kind = "database"

    def _run[T](self, function: Callable[..., T], statement: object, parameters: object) -> T:
        given = sequence(parameters, "a statement's parameters")
        values = encode([to_cell(value, "parameter {}", at) for at, value in enumerate(given, 1)])
        return call(function, self._name, text(statement, "the statement"), values)

    def query(self, statement: str, parameters: object = None) -> Rows:
        return Rows(self._run(exact.query, statement, parameters))

    def execute(self, statement: str, parameters: object = None) -> int:
        return self._run(exact.execute, statement, parameters)

    def begin(self) -> None:
        call(exact.transact, self._name, exact.TransactionStep.BEGIN)

    def commit(self) -> None:
        call(exact.transact, self._name, exact.TransactionStep.COMMIT)

    def rollback(self) -> None:
        call(exact.transact, self._name, exact.TransactionStep.ROLLBACK)

    @contextmanager
    def transaction(self) -> Iterator[Self]:
        self.begin()
        try:
            yield self
            self.commit()
        except BaseException:
            # The database may have ended the transaction itself, and the first error says why.
            with suppress(Error):
                self.rollback()
            raise
