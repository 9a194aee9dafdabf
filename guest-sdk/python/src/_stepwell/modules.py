"""The script and its modules, which the host has read, compiled and pinned."""

import binascii
import marshal
import sys
from importlib.abc import Loader
from importlib.machinery import ModuleSpec
from types import CodeType, ModuleType

from componentize_py_types import Err
from wit_world.imports import module_loader

# Separates the manifest's fields. After a file's name, it asks for the file's bytecode rather than its source.
_SEPARATOR = "\0"
# The task could not go on without these, so no file replaces them.
_RESERVED = frozenset({"dts", "__main__", "_stepwell", "wit_world", *sys.builtin_module_names})

# The script's own files, by the names that their frames have.
files: set[str] = set()
# Those of its modules that have started to run, in that order.
started: list[ModuleType] = []


class _File(Loader):
    def __init__(self, name: str, first_line: int = 1, bytecode: str | None = None) -> None:
        self._name, self._shift, self._bytecode = name, first_line - 1, bytecode

    def get_source(self, module: str) -> str:
        return "\n" * self._shift + module_loader.load(self._name)

    def get_code(self, module: str) -> CodeType:
        try:
            bytecode = self._bytecode or module_loader.load(self._name + _SEPARATOR)
        except Err:
            bytecode = None
        if bytecode is None:
            # Only a file that no import statement names gets this far with a mistake in it.
            return compile(self.get_source(module), self._name, "exec", dont_inherit=True)
        return self._place(marshal.loads(binascii.a2b_base64(bytecode)))

    def _place(self, code: CodeType) -> CodeType:
        """Bytecode is kept by its source alone, so it knows neither its file nor where in that it starts."""
        constants = tuple([self._place(part) if isinstance(part, CodeType) else part for part in code.co_consts])
        line = code.co_firstlineno + self._shift
        return code.replace(co_filename=self._name, co_firstlineno=line, co_consts=constants)

    def exec_module(self, module: ModuleType) -> None:
        files.add(self._name)
        started.append(module)
        exec(self.get_code(module.__name__), vars(module))


class _Finder:
    def __init__(self, index: dict[str, str]) -> None:
        # A package without an `__init__.py` has an empty file name.
        self._index = index

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        file = self._index.get(name)
        if not file:
            return None if file is None else ModuleSpec(name, None, is_package=True)
        spec = ModuleSpec(name, _File(file), origin=file, is_package=file.endswith("__init__.py"))
        spec.has_location = True
        return spec


def run_main(manifest: str) -> None:
    """The manifest has the script's file, first line and bytecode, and then each module's name and file."""
    file, first_line, bytecode, *pairs = manifest.split(_SEPARATOR)
    if pairs:
        _offer(dict(zip(pairs[::2], pairs[1::2], strict=True)), file)
    main = sys.modules["__main__"] = ModuleType("__main__")
    main.__file__ = file
    main.__loader__ = loader = _File(file, int(first_line), bytecode)
    loader.exec_module(main)


def _offer(index: dict[str, str], script: str) -> None:
    # As in any Python, a module beside the script hides one of the standard library. A mere folder does not,
    # and neither does the script: csv.py may import csv.
    tops = {name for name in index if "." not in name} - _RESERVED
    tops = {name for name in tops if index[name] not in ("", script) or name not in sys.stdlib_module_names}
    if hidden := tops & sys.modules.keys():
        for name in [name for name in sys.modules if name.partition(".")[0] in hidden]:
            del sys.modules[name]
    own = {name: file for name, file in index.items() if name.partition(".")[0] in tops}
    sys.meta_path.insert(0, _Finder(own))
