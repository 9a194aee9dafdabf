"""`dts.connections`"""

from typing import Any

from wit_world.imports import connections

from .arguments import text
from .connection import Connection
from .database import Database
from .fetch import Response, fetch
from .host import call
from .mail import Smtp


class Folder(Connection):
    kind = "folder"

    @property
    def path(self) -> str:
        return self._address

    def __fspath__(self) -> str:
        return self._address


class Http(Connection):
    kind = "http"

    @property
    def url(self) -> str:
        return self._address

    def fetch(self, path: str = "", options: dict[str, Any] | None = None, /, **more: Any) -> Response:
        # A relative path goes beneath the connection's URL, whether or not that ends with a slash.
        beneath = text(path, "the path")[:1] not in ("", "?")
        return fetch(self.url.removesuffix("/") + "/" if beneath else self.url, path, **(options or {}), **more)


_KINDS: dict[type, type[Connection]] = {
    connections.Connection_Folder: Folder,
    connections.Connection_Database: Database,
    connections.Connection_Http: Http,
    connections.Connection_Smtp: Smtp,
}


class Connections:
    __slots__ = ()

    def get(self, name: str) -> Connection:
        found = call(connections.get, text(name, "a connection's name"))
        return _KINDS[type(found)](name, getattr(found, "value", ""))

    __getitem__ = get
