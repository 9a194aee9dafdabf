"""What a Python process does before and after its script, for an instance that starts from a snapshot."""

import _io
import atexit
import builtins
import gc
import io
import logging
import sys
import time
from collections.abc import Callable, Iterable
from typing import Any

from componentize_py_types import Err
from wit_world.imports import stepwell_dts_types as types

from . import failure, modules
from .host import GENERAL_CODE
from .task import dts

_UNSHOWN = Err(types.Error(GENERAL_CODE, "the script raised an exception that cannot be shown"))

# Given back when the script fails, so that there is memory to say where it ran out.
_reserve = [bytes(256 << 10)]


def prepare_snapshot() -> None:
    sys.modules["dts"] = vars(builtins)["dts"] = dts
    sys.dont_write_bytecode = True
    # Without a buffer, Python drops what the host does not take in one write.
    for name, old in ("stdout", sys.stdout), ("stderr", sys.stderr):
        raw = io.FileIO(old.fileno(), "w", closefd=False)
        stream = io.TextIOWrapper(io.BufferedWriter(raw), "utf-8", "backslashreplace", line_buffering=True)
        vars(sys)[name] = vars(sys)[f"__{name}__"] = stream
    gc.collect()
    # A collection would write to every page of the snapshot, and each instance would have to copy them.
    gc.freeze()


def supervise[T](work: Callable[[], object], result: Callable[[], T]) -> T:
    """Does the work and tidies up. Any exception becomes the export's error, since one that escaped would trap."""
    sys.path.clear()
    vars(logging)["_startTime"] = time.time_ns()
    try:
        try:
            work()
        except SystemExit as leaving:
            if leaving.code not in (None, 0):
                raise
        _run_exit_functions()
        value = result()
        _forget_globals()
        return value
    except BaseException as error:
        _reserve.clear()
        raise _conclude(error) from None


def _conclude(error: BaseException) -> Err[types.Error]:
    described = _UNSHOWN
    try:
        described = Err(failure.describe(error))
        _run_exit_functions()
        _forget_globals()
    except BaseException:
        return described
    return described


def _run_exit_functions() -> None:
    atexit._run_exitfuncs()
    # A file that the script left open may be out of reach of `_forget_globals`, and an error there would be lost.
    _flush(item for item in gc.get_objects() if issubclass(type(item), _io._IOBase))


def _flush(files: Iterable[Any]) -> None:
    for file in list(files):
        try:
            is_open = file.writable() and not file.closed
        except ValueError, AttributeError:
            continue
        if is_open:
            file.flush()


def _forget_globals() -> None:
    """Newest first, so that an archive that was left open is completed while all that it needs is still there."""
    for module in modules.started:
        names = vars(module)
        while names:
            names.popitem()
    _flush([sys.__stdout__, sys.__stderr__])
