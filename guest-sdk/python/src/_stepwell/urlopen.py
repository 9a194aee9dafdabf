"""Sends `urllib.request` through the host, as the sandbox has no sockets."""

import http.client
import urllib.request
from typing import Any
from urllib.error import URLError
from urllib.response import addinfourl

from .arguments import content
from .exchange import Request, exchange
from .host import Error


class _Handler(urllib.request.AbstractHTTPHandler):
    def http_open(self, request: Any) -> Any:
        # The host makes these two itself.
        names = {name.lower(): str(value) for name, value in request.header_items()}
        headers = {name: value for name, value in names.items() if name not in ("host", "transfer-encoding")}
        data = request.data.read() if hasattr(request.data, "read") else request.data
        body = None if data is None else content(data, "the request's data")
        timeout = request.timeout if isinstance(request.timeout, int | float) else None
        try:
            status, fields, stream = exchange(Request(request.get_method(), request.full_url, headers, body, timeout))
        except Error as error:
            raise URLError(error.message) from None
        response: Any = addinfourl(stream, fields, request.full_url, status)
        response.msg = response.reason = http.client.responses.get(status, "")
        response.getheader, response.getheaders = fields.get, fields.items
        return response

    https_open = http_open
    http_request = https_request = urllib.request.AbstractHTTPHandler.do_request_


def install() -> None:
    vars(urllib.request)["HTTPHandler"] = _Handler
