"""The one error that ends a script: `FILE:LINE: ValueError: ...`, and then the calls that led there."""

import os
import sys
import traceback
from itertools import groupby

from wit_world.imports import stepwell_dts_types as types

from . import modules
from .arguments import integer, shown
from .host import GENERAL_CODE, Error

_MOST_CALLERS = 40
_MOST_CAUSES = 5


def describe(error: BaseException) -> types.Error:
    lines = _lines(error)
    if isinstance(error, FileNotFoundError) and _is_in_no_folder(error.filename):
        lines.append("  a script sees only the folders that its step `uses`, each at /NAME")
    if isinstance(error, ModuleNotFoundError) and str(error.name).partition(".")[0] not in sys.stdlib_module_names:
        lines.append("  a script imports only from the standard library, its own folder, and `vendor` in that folder")
    cause, seen = _cause(error), [error]
    while cause is not None and cause not in seen and len(seen) <= _MOST_CAUSES:
        lines += _nested("caused by" if seen[-1].__cause__ is not None else "while handling", cause)
        seen.append(cause)
        cause = _cause(cause)
    if isinstance(error, BaseExceptionGroup):
        for member in error.exceptions[:_MOST_CAUSES]:
            lines += _nested("among them", member)
    code = integer(error.code, "an error's code", 32) if isinstance(error, Error) else GENERAL_CODE
    return types.Error(code, shown("\n".join(lines)))


def _cause(error: BaseException) -> BaseException | None:
    return error.__cause__ if error.__suppress_context__ else error.__context__


def _nested(relation: str, error: BaseException) -> list[str]:
    first, *callers = _lines(error)
    return [f"  {relation} {first}", *(f"  {line}" for line in callers)]


def _lines(error: BaseException) -> list[str]:
    frames = [(frame.f_code, line) for frame, line in traceback.walk_tb(error.__traceback__)][::-1]
    own = [(f"{code.co_filename}:{line}", code.co_name) for code, line in frames if code.co_filename in modules.files]
    if isinstance(error, SyntaxError) and error.filename in modules.files:
        own.insert(0, (f"{error.filename}:{error.lineno}", "<module>"))
    callers = []
    for (place, name), repeats in groupby(own[1:]):
        times = len(list(repeats))
        callers.append(f"  from {place}" + f" in {name}" * (name != "<module>") + f" ({times} times)" * (times > 1))
    if len(callers) > _MOST_CALLERS:
        callers[_MOST_CALLERS // 2 : -_MOST_CALLERS // 2] = ["  ..."]
    return [(f"{own[0][0]}: " if own else "") + _summary(error), *callers]


def _summary(error: BaseException) -> str:
    if isinstance(error, SystemExit):
        told = f" with exit code {error.code}" if isinstance(error.code, int) else f": {error.code}"
        return f"the script exited{told}"
    if isinstance(error, SyntaxError):
        return f"{type(error).__name__}: {error.msg}"
    # This adds Python's own "Did you mean" and the exception's notes.
    report = traceback.TracebackException.from_exception(error, limit=0, lookup_lines=False, compact=True)
    return "".join(report.format_exception_only()).rstrip()


def _is_in_no_folder(path: object) -> bool:
    return isinstance(path, str) and not os.path.isdir("/" + path.lstrip("/").partition("/")[0])
