"""A Stepwell task's view of its package. Copy this file beside a script, and start the script with `import dts`."""

import builtins
from collections.abc import Callable, Iterable, Iterator, Mapping, MutableMapping, Sequence
from contextlib import AbstractContextManager
from datetime import datetime
from decimal import Decimal as Decimal
from email.message import Message
from io import BufferedReader
from os import PathLike
from typing import Any, Literal, NamedTuple, Self, TypedDict, Unpack, overload

type _Path = str | PathLike[str]

events: _Events
variables: _Variables
connections: _Connections
files: _Files
flow: _Flow

args: list[str]
"""The step's `args`."""
env: MutableMapping[str, str]
"""The step's `env`, and nothing of the host's."""
task_result: Literal["success", "failure"]
"""The task's own verdict, read when the script ends."""
execution_value: object
"""Goes to the variable that the step names in `value_into`."""

def log(*values: object) -> None:
    """Writes a line to the run's log. It runs no handler."""

def sleep(milliseconds: float) -> None: ...
def fetch(url: str, options: _Options | None = None, /, **more: Unpack[_Options]) -> Response:
    """Requests a URL beneath one of the step's `http` connections."""

class Error(Exception):
    """The host refused a call, or what lies behind a connection failed."""

    message: str
    code: int
    """A database's own number where it has one, else the number that SSIS uses for the same fault, else 1."""
    def __init__(self, message: str, code: int = 1) -> None: ...

class _Events:
    """Each call returns after the package's handlers for the event have run. SSIS's further arguments are ignored."""

    def fire_information(self, code: int, sub_component: str, description: object, *ssis: object) -> None: ...
    def fire_warning(self, code: int, sub_component: str, description: object, *ssis: object) -> None:
        """Warnings never fail a step."""
    def fire_error(self, code: int, sub_component: str, description: object, *ssis: object) -> None:
        """Counts an error at the step and its containers. The script goes on."""
    @overload
    def fire_progress(
        self, description: str, percent: float, count: int | None = None, sub_component: str = ""
    ) -> None:
        """`percent` runs from 0 to 100. `count` is the units finished, from which the host works out a rate."""
    @overload
    def fire_progress(self, description: str, percent: float, low: int, high: int, /, *ssis: object) -> None:
        """SSIS's form, with the count in two halves."""
    def fire_custom_event(
        self, name: str, text: str = "", args: Sequence[object] | None = None, sub_component: str = "", *ssis: object
    ) -> None:
        """Runs the handlers listed under `custom:NAME`."""
    def fire_query_cancel(self) -> bool:
        """True once the task is asked to stop. A task that has called this gets its step's `grace` to return."""

class _Variables:
    """`Rows` means `User::Rows`; a parameter is `$Package::Region`."""

    def get(self, name: str) -> Any:
        """Reads a variable that the step lists in `read` or `write`. The result is a copy."""
    def set(self, name: str, value: object) -> None:
        """Writes a variable that the step lists in `write`. Raises `Error` if the value does not fit its type."""
    def __getitem__(self, name: str) -> Any: ...
    def __setitem__(self, name: str, value: object) -> None: ...

class _Stat(NamedTuple):
    size: int
    modified: datetime
    is_file: bool
    is_folder: bool

class _Flow:
    """For a script that is the source of a `flow` or one of its transforms."""

    def transform(self, work: Callable[[list[dict[str, Any]]], Iterable[dict[str, Any] | Row]]) -> None:
        """Calls `work` with each batch of rows, and passes on the rows that it returns or yields."""
    def write(self, rows: Iterable[dict[str, Any] | Row]) -> None:
        """Passes rows on. The first that are written fix the columns; a missing value is null."""
    def reject(self, row: dict[str, Any], reason: str, column: str | None = None) -> None:
        """Sends a row to the flow's `rejects`, or else fails the step. Leave it out of the rows that you pass on."""

class _Files:
    """Short forms of `open`, `os` and `pathlib`, which work too. A path is `/CONNECTION/...`."""

    def read_text(self, path: _Path, encoding: str = "utf-8-sig") -> str:
        """The whole text. Line ends stay as they are."""
    def read_bytes(self, path: _Path) -> bytes: ...
    def lines(self, path: _Path, encoding: str = "utf-8-sig") -> Iterator[str]:
        """Reads lines as they are needed, without their ends (LF, CRLF or CR)."""
    def write_text(self, path: _Path, text: str) -> None:
        """Creates or replaces a file, as UTF-8."""
    def write_bytes(self, path: _Path, content: bytes) -> None: ...
    def write_lines(self, path: _Path, lines: Iterable[str], *, append: bool = False, newline: str = "\n") -> None: ...
    def append(self, path: _Path, content: str | bytes) -> None: ...
    def list(self, path: _Path) -> builtins.list[str]:
        """The names in a folder, sorted."""
    def stat(self, path: _Path) -> _Stat: ...
    def exists(self, path: _Path) -> bool: ...
    def mkdir(self, path: _Path) -> None:
        """Makes a folder and any that are missing above it. One that exists is left as it is."""
    def rename(self, source: _Path, target: _Path) -> None:
        """Moves a file or folder, and replaces a file that is in the way."""
    def remove(self, path: _Path, *, recursive: bool = False) -> None:
        """Removes a file or an empty folder; with `recursive`, a folder and all in it."""

class _Connections:
    def get(self, name: str) -> _Connection:
        """A connection that the step lists in `uses`. It has only the members of its own kind."""
    def __getitem__(self, name: str) -> _Connection: ...

class _Connection(_Folder, _Database, _Http, _Smtp):
    name: str
    kind: Literal["folder", "database", "http", "smtp"]

class _Folder:
    path: str
    def __fspath__(self) -> str: ...

class Row:
    """A column is `row["name"]`, `row.name` or `row[0]`. A row unpacks into its values; `dict(row)` names them."""

    def __getitem__(self, key: str | int | slice) -> Any: ...
    def __getattr__(self, name: str) -> Any: ...
    def __iter__(self) -> Iterator[Any]: ...
    def __len__(self) -> int: ...
    def __contains__(self, name: object) -> bool: ...
    def get(self, name: str, default: Any = None) -> Any: ...
    def keys(self) -> list[str]: ...
    def values(self) -> list[Any]: ...
    def items(self) -> list[tuple[str, Any]]: ...

class Rows(Iterator[Row]):
    """Rows are read as they are needed, once."""

    columns: list[str]
    def __next__(self) -> Row: ...
    def __enter__(self) -> Self: ...
    def __exit__(self, *exception: object) -> None: ...
    def fetchone(self) -> Row | None: ...
    def fetchall(self) -> list[Row]: ...
    def close(self) -> None: ...

class _Database:
    """`?` marks a parameter on every kind of database."""

    def query(self, statement: str, parameters: Sequence[object] | Row | None = None) -> Rows: ...
    def execute(self, statement: str, parameters: Sequence[object] | Row | None = None) -> int:
        """Returns how many rows the statement changed."""
    def transaction(self) -> AbstractContextManager[Self]:
        """Commits when the `with` block ends, and rolls back if it raises."""
    def begin(self) -> None:
        """What is left uncommitted when the script ends is rolled back."""
    def commit(self) -> None: ...
    def rollback(self) -> None: ...

class _Options(TypedDict, total=False):
    method: str
    """GET, or POST if there is a body."""
    params: Mapping[str, object]
    """Added to the query."""
    headers: Mapping[str, object]
    body: str | bytes
    json: object
    timeout: float
    """The seconds that any one wait may last, after which `TimeoutError` is raised."""
    redirect: Literal["follow", "manual", "error"]

class Response:
    status: int
    ok: bool
    """Whether the status is from 200 to 299."""
    url: str
    """After redirects."""
    headers: Message
    """Names are found in any letter case."""
    stream: BufferedReader
    """The body as a file, for one that is too large to hold."""
    def raise_for_status(self) -> Self:
        """From 400 up, raises `Error` with the status as its code."""
    def bytes(self) -> builtins.bytes: ...
    def text(self) -> str: ...
    def json(self) -> Any: ...
    def lines(self) -> Iterator[str]:
        """Reads lines as they arrive, without their ends."""
    def close(self) -> None: ...
    def __enter__(self) -> Self: ...
    def __exit__(self, *exception: object) -> None: ...

class _Http:
    url: str
    def fetch(self, path: str = "", options: _Options | None = None, /, **more: Unpack[_Options]) -> Response:
        """Like `dts.fetch`, with a relative path taken from the connection's URL."""

class _Attachment(TypedDict):
    name: str
    content: str | bytes

class _Smtp:
    @overload
    def send(
        self,
        *,
        from_: str,
        to: str | Sequence[str],
        cc: str | Sequence[str] = (),
        subject: str = "",
        body: str = "",
        attach: _Path | _Attachment | Sequence[_Path | _Attachment] = (),
    ) -> None:
        """Returns once the server has accepted the mail. The body is plain text."""
    @overload
    def send(self, fields: Mapping[str, object], /) -> None:
        """The same, with `from` for `from_`."""
