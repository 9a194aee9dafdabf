"""HTTP for scripts. The host follows no redirect: each goes out from here as a new request, which it checks anew."""

import json
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any, Self
from urllib.parse import urlencode, urljoin, urlsplit

from . import arguments
from .exchange import Request, exchange
from .host import Error
from .values import to_json

_REDIRECTS = (301, 302, 303, 307, 308)
_MOST_REDIRECTS = 20
_BODY_HEADERS = ("content-type", "content-encoding", "content-language", "content-location")
_CREDENTIAL_HEADERS = ("authorization", "cookie")


class Response:
    def __init__(self, request: Request) -> None:
        self.status, self.headers, self.stream = exchange(request)
        self.url = request.url
        self._request = request

    @property
    def ok(self) -> bool:
        return 200 <= self.status < 300

    def raise_for_status(self) -> Self:
        if self.status >= 400:
            raise Error(f"{self._request} was answered with the status {self.status}", self.status)
        return self

    @cached_property
    def _content(self) -> bytes:
        return self.stream.read()

    def bytes(self) -> bytes:
        return self._content

    def text(self) -> str:
        return self._content.decode(self.headers.get_content_charset("utf-8"), "replace").removeprefix("\ufeff")

    def json(self) -> Any:
        return json.loads(self._content)

    def lines(self) -> Iterator[str]:
        encoding = self.headers.get_content_charset("utf-8")
        return (line.decode(encoding, "replace").rstrip("\r\n") for line in self.stream)

    def close(self) -> None:
        self.stream.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


def fetch(
    base: str,
    url: str,
    /,
    *,
    method: str | None = None,
    params: Mapping[str, Any] | None = None,
    headers: Mapping[str, object] | None = None,
    body: str | bytes | None = None,
    json: object = None,
    timeout: float | None = None,
    redirect: str = "follow",
) -> Response:
    if redirect not in ("follow", "manual", "error"):
        raise ValueError('`redirect` must be "follow", "manual" or "error"')
    if not isinstance(timeout, int | float | None):
        raise arguments.wrong("`timeout`", "a number of seconds", timeout)
    fields = {str(name).lower(): str(value) for name, value in dict(headers or {}).items()}
    if json is not None:
        if body is not None:
            raise TypeError("a request has `body` or `json`, not both")
        body = to_json(json, "`json`")
        fields.setdefault("content-type", "application/json")
    elif isinstance(body, str):
        fields.setdefault("content-type", "text/plain;charset=UTF-8")
    url = urljoin(base, arguments.text(url, "the URL")).partition("#")[0]
    if params:
        url += ("&" if "?" in url else "?") + urlencode(params, doseq=True)
    method = arguments.text(method or ("GET" if body is None else "POST"), "the method").upper()
    request = Request(method, url, fields, None if body is None else arguments.content(body, "the body"), timeout)

    for _ in range(_MOST_REDIRECTS + 1):
        response = Response(request)
        if response.status not in _REDIRECTS or "location" not in response.headers or redirect == "manual":
            return response
        response.close()
        if redirect == "error":
            raise Error(f'{request} was redirected, and `redirect` is "error"')
        _redirect(request, response.status, response.headers["location"])
    raise Error(f"{request} failed: too many redirects")


def _redirect(request: Request, status: int, location: str) -> None:
    dropped: list[str] = []
    if request.method != "HEAD" if status == 303 else status <= 302 and request.method == "POST":
        request.method, request.body = "GET", None
        dropped += _BODY_HEADERS
    url = urljoin(request.url, location).partition("#")[0]
    if urlsplit(url)[:2] != urlsplit(request.url)[:2]:
        dropped += _CREDENTIAL_HEADERS
    request.url = url
    request.headers = {name: value for name, value in request.headers.items() if name not in dropped}
