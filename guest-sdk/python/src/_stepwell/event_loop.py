"""An event loop for `asyncio.run`. The usual one needs sockets, even if it only sleeps."""

import asyncio
import importlib
import time


class _Loop(asyncio.BaseEventLoop):
    """Its own selector."""

    def __init__(self) -> None:
        super().__init__()
        self._selector = self

    def select(self, timeout: float | None) -> list[object]:
        if timeout is None:
            raise RuntimeError("the script awaits something that can never happen: no timer is pending")
        time.sleep(timeout)
        return []

    def _process_events(self, events: list[object]) -> None:
        """There are none."""

    def _write_to_self(self) -> None:
        """There is no other thread that could need to wake the loop."""


def install() -> None:
    # componentize-py's own loop, which is for async exports, claims to be running from its import on.
    importlib.import_module("componentize_py_async_support")
    asyncio.events._set_running_loop(None)
    asyncio.set_event_loop(_Loop())
    vars(asyncio.events)["new_event_loop"] = vars(asyncio)["new_event_loop"] = _Loop
