"""One request and its response, over wasi:http."""

import io
import re
import string
from collections.abc import Buffer, Callable
from contextlib import suppress
from dataclasses import dataclass
from http.client import HTTPMessage
from typing import Any
from urllib.parse import quote, urlsplit

from componentize_py_types import Err
from wit_world.imports import monotonic_clock, outgoing_handler, poll, streams
from wit_world.imports import wasi_http_types as types

from .arguments import text
from .host import Error, release

_CHUNK = 1 << 16
_UNESCAPED = "".join(set(string.punctuation) - set('"<>`'))
_SCHEMES: dict[str, types.Scheme] = {"http": types.Scheme_Http(), "https": types.Scheme_Https()}

# The handles of bodies that are being read. The collector might drop a parent before its child, which would trap.
_reading: dict[int, tuple[object, ...]] = {}


@dataclass
class Request:
    method: str
    url: str
    # By lower-case name.
    headers: dict[str, str]
    body: bytes | None
    # The seconds that any one wait may last.
    timeout: float | None

    def __str__(self) -> str:
        """Leaves out the query, which often holds a key."""
        return f"{self.method} {self.url.partition('?')[0]}"

    def failure(self, code: object) -> Error:
        cause = getattr(code, "value", None)
        if not isinstance(cause, str):
            cause = " ".join(re.findall("[A-Z][a-z]*", type(code).__name__.removeprefix("ErrorCode_"))).lower()
        return Error(cause if urlsplit(self.url).netloc in cause else f"{self} failed: {cause}")

    def wait(self, source: Any) -> None:
        timers = [] if self.timeout is None else [int(min(max(self.timeout, 0), 1e9) * 1e9)]
        awaited = [source.subscribe(), *map(monotonic_clock.subscribe_duration, timers)]
        ready = poll.poll(awaited)
        release(*awaited)
        if 0 not in ready:
            raise TimeoutError(f"{self} had no answer for {self.timeout} seconds")


class _Body(io.RawIOBase):
    def __init__(self, request: Request, response: types.IncomingResponse) -> None:
        body = response.consume()
        self._request, self._stream = request, body.stream()
        _reading[id(self)] = (self._stream, body, response)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Buffer, /) -> int:
        room = memoryview(buffer)
        while id(self) in _reading and room:
            try:
                chunk = self._stream.read(min(len(room), _CHUNK))
            except Err as ended:
                failed = isinstance(ended.value, streams.StreamError_LastOperationFailed)
                code = failed and (types.http_error_code(ended.value.value) or types.ErrorCode_HttpResponseIncomplete())
                if code:
                    raise self._request.failure(code) from None
                self._release()
                break
            if chunk:
                room[: len(chunk)] = chunk
                return len(chunk)
            self._request.wait(self._stream)
        return 0

    def _release(self) -> None:
        release(*_reading.pop(id(self), ()))

    def close(self) -> None:
        self._release()
        super().close()


def exchange(request: Request) -> tuple[int, HTTPMessage, io.BufferedReader]:
    """The response's status, headers and body."""
    outgoing = _build(request)
    body = outgoing.body()
    try:
        future = outgoing_handler.handle(outgoing, None)
    except Err as refusal:
        release(body)
        raise request.failure(refusal.value) from None
    with future:
        _send(request, body)
        while (outcome := future.get()) is None:
            request.wait(future)
    answer: Any = outcome.value
    if isinstance(answer, Err):
        raise request.failure(answer.value)
    response, headers = answer.value, HTTPMessage()
    with response.headers() as fields:
        for name, value in fields.entries():
            headers[name] = value.decode("latin-1")
    return response.status(), headers, io.BufferedReader(_Body(request, response), _CHUNK)


def _build(request: Request) -> types.OutgoingRequest:
    url = urlsplit(text(request.url, "the URL"))
    if url.scheme not in _SCHEMES or not url.netloc:
        raise ValueError(f"cannot {request}: a URL starts with http:// or https://")
    if "@" in url.netloc:
        raise ValueError("a URL cannot hold a login: use an Authorization header")
    headers = {"accept": "*/*", **request.headers}
    headers.pop("content-length", None)
    if request.body is not None or request.method in ("POST", "PUT", "PATCH"):
        headers["content-length"] = str(len(request.body or b""))

    fields = types.Fields()
    for name, value in headers.items():
        _set(f"the header {name}", fields.append, text(name, "a header's name"), value.encode("latin-1"))
    outgoing = types.OutgoingRequest(fields)
    target = (url.path or "/") + (f"?{url.query}" if url.query else "")
    _set(f"the method {request.method}", outgoing.set_method, types.Method_Other(text(request.method, "the method")))
    _set("this scheme", outgoing.set_scheme, _SCHEMES[url.scheme])
    _set(f"the host {url.netloc}", outgoing.set_authority, url.netloc.encode("idna").decode())
    _set(f"the path {url.path}", outgoing.set_path_with_query, quote(target, _UNESCAPED))
    return outgoing


def _set(what: str, setter: Callable[..., None], *values: object) -> None:
    try:
        setter(*values)
    except Err:
        raise ValueError(f"a request cannot have {what}") from None


def _send(request: Request, body: types.OutgoingBody) -> None:
    """If the other end stops listening, the response says why, so errors of the stream are passed over."""
    rest = memoryview(request.body or b"")
    stream = body.write()
    try:
        with suppress(Err):
            while rest:
                if room := min(stream.check_write(), _CHUNK):
                    stream.write(bytes(rest[:room]))
                    rest = rest[room:]
                else:
                    request.wait(stream)
            release(stream)
            types.OutgoingBody.finish(body, None)
    finally:
        release(stream, body)
