"""The standard library, whose files exist only while the interpreter is built.

Much-used modules are imported then, and cost a script nothing. The others are kept as compressed bytecode.
"""

import importlib
import marshal
import os
import sys
import zlib
from importlib.abc import Loader
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import ModuleType

_IMPORTED = """
    _strptime argparse base64 bisect calendar collections configparser copy csv dataclasses datetime decimal
    email.message email.utils encodings.ascii encodings.cp1252 encodings.cp437 encodings.idna encodings.latin_1
    encodings.utf_16 encodings.utf_8_sig enum fnmatch fractions functools glob gzip hashlib heapq hmac html io
    itertools json logging math operator pathlib pprint random re secrets shutil statistics string struct tempfile
    textwrap traceback typing unicodedata urllib.parse uuid xml.etree.ElementTree zipfile
"""

# These need a screen, a terminal, native code or another process.
_LEFT_OUT = """
    __main__ __phello__ antigravity ctypes curses ensurepip idlelib pydoc_data test tkinter turtle turtledemo
    venv webbrowser
"""


class _Shelf(Loader):
    def __init__(self) -> None:
        self._modules: dict[str, tuple[bool, bytes]] = {}

    def add(self, name: str, file: Path) -> None:
        code = compile(file.read_bytes(), str(file), "exec", dont_inherit=True)
        self._modules[name] = (file.stem == "__init__", zlib.compress(marshal.dumps(code)))

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        return ModuleSpec(name, self, is_package=self._modules[name][0]) if name in self._modules else None

    def exec_module(self, module: ModuleType) -> None:
        code = marshal.loads(zlib.decompress(self._modules[module.__name__][1]))
        module.__file__ = code.co_filename
        exec(code, vars(module))


def install() -> None:
    """Compiles before it imports, so that the modules fill the memory that the compiler has freed."""
    root, shelf, left_out = Path(os.environ["PYTHONHOME"]), _Shelf(), set(_LEFT_OUT.split())
    for file in sorted(root.rglob("*.py")):
        parts = file.relative_to(root).with_suffix("").parts
        name = ".".join(parts).removesuffix(".__init__")
        if name not in sys.modules and left_out.isdisjoint(parts):
            shelf.add(name, file)
    # Before the finder of files, which would look in a connection that happens to be called `python`.
    sys.meta_path.insert(-1, shelf)
    for name in _IMPORTED.split():
        importlib.import_module(name)
