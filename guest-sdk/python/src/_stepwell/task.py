"""The `dts` module."""

import os
import sys
import time
from decimal import Decimal
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

from wit_world.imports import events as host_events
from wit_world.imports.stepwell_dts_types import Outcome, TaskResult

from .arguments import shown, wrong
from .connections import Connections
from .database import Rows
from .events import Events
from .fetch import Response, fetch
from .files import Files
from .flow import Flow
from .host import Error
from .row import Row
from .values import to_host
from .variables import Variables

_RESULTS = {"success": TaskResult.SUCCESS, "failure": TaskResult.FAILURE}


class Task(ModuleType):
    """A class, so that a misspelt `dts.task_result = ...` is an error rather than a success."""

    events = Events()
    variables = Variables()
    connections = Connections()
    files = Files()
    flow = Flow()
    env = os.environ
    Decimal = Decimal
    Error = Error
    Response = Response
    Row = Row
    Rows = Rows

    task_result: str = "success"
    execution_value: object = None

    def __setattr__(self, name: str, value: object) -> None:
        if name == "task_result" and not (isinstance(value, str) and value in _RESULTS):
            raise ValueError(f'dts.task_result must be "success" or "failure", not {value!r}')
        if name == "execution_value":
            to_host(value, "dts.execution_value")
        elif name != "task_result" and not name.startswith("_"):
            raise AttributeError(f"dts.{name} cannot be set: only task_result and execution_value can")
        super().__setattr__(name, value)

    @property
    def args(self) -> list[str]:
        return sys.argv[1:]

    def log(self, *values: object) -> None:
        host_events.log(shown(" ".join(map(str, values))))

    def sleep(self, milliseconds: float) -> None:
        if not isinstance(milliseconds, int | float | Decimal):
            raise wrong("the time to sleep", "a number of milliseconds", milliseconds)
        time.sleep(max(float(milliseconds), 0) / 1000)

    def fetch(self, url: str, options: dict[str, Any] | None = None, /, **more: Any) -> object:
        return fetch("", url, **(options or {}), **more)


dts = Task("dts", "The task's view of its package.")
dts.__spec__ = ModuleSpec("dts", None)


def outcome() -> Outcome:
    value = None if dts.execution_value is None else to_host(dts.execution_value, "dts.execution_value")
    return Outcome(_RESULTS[dts.task_result], value)
