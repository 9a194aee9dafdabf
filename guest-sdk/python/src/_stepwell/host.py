"""Calls to the host, its errors and its handles."""

from collections.abc import Callable
from typing import Any

from componentize_py_types import Err

GENERAL_CODE = 1


class Error(Exception):
    """The host refused a call, or what lies behind a connection failed."""

    __module__ = "dts"

    def __init__(self, message: str, code: int = GENERAL_CODE) -> None:
        super().__init__(message)
        self.message = message
        self.code = code


def call[T](function: Callable[..., T], *values: object) -> T:
    try:
        return function(*values)
    except Err as refusal:
        fault = refusal.value
    raise Error(fault.message, fault.code)


def release(*handles: Any) -> None:
    """Drops handles in this order. Unlike the bindings' `__exit__`, it may be repeated."""
    for handle in handles:
        handle.finalizer()
