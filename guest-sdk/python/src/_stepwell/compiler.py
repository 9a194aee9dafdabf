"""Compiles one source for the host, which keeps the answer. None of the source runs."""

import ast
import binascii
import json
import marshal
import re
import warnings
from collections.abc import Iterator

from wit_world.imports.stepwell_dts_types import Outcome, TaskResult, Value_Text

# The entry's name when its text is a source to compile.
REQUEST = "compile"

_IMPORT_CALL = re.compile(r"""(?:import_module|__import__)\(\s*["']([\w.]+)["']""")


def answer(source: str) -> Outcome:
    return Outcome(TaskResult.SUCCESS, Value_Text(json.dumps(_compile(source))))


def _compile(source: str) -> dict[str, object]:
    warnings.simplefilter("ignore")
    try:
        code, tree = compile(source, "", "exec", dont_inherit=True), ast.parse(source)
    except SyntaxError as error:
        return _mistake(f"{type(error).__name__}: {error.msg}", error.lineno or 1, error.offset or 1)
    except (MemoryError, RecursionError, ValueError) as error:
        return _mistake(f"Python cannot compile this: {type(error).__name__}: {error}", 1, 1)
    imports = {*_imports(tree), *_IMPORT_CALL.findall(source)}
    bytecode = binascii.b2a_base64(marshal.dumps(code), newline=False).decode()
    return {"code": {"bytecode": bytecode, "imports": sorted(imports)}}


def _mistake(message: str, line: int, column: int) -> dict[str, object]:
    return {"mistake": {"message": message, "line": max(line, 1), "column": max(column, 1)}}


def _imports(tree: ast.AST) -> Iterator[str]:
    """Every name that may be a module. A relative one starts with its dots."""
    pending = [tree]
    while pending:
        match node := pending.pop():
            case ast.Import(names):
                yield from (alias.name for alias in names)
            case ast.ImportFrom(module, names, level):
                start = "." * level + (f"{module}." if module else "")
                yield from (start + alias.name for alias in names)
            case _:
                pending += (child for child in ast.iter_child_nodes(node) if not isinstance(child, ast.expr))
