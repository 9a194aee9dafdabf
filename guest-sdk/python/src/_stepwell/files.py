"""`dts.files`: the helpers that JavaScript has, as short forms of the standard library."""

import os
import shutil
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from . import arguments

type Place = str | os.PathLike[str]

# Drops a byte order mark.
_UTF_8 = "utf-8-sig"


class Stat(NamedTuple):
    size: int
    modified: datetime
    is_file: bool
    is_folder: bool


class Files:
    __slots__ = ()

    def read_text(self, path: Place, encoding: str = _UTF_8) -> str:
        return self.read_bytes(path).decode(encoding)

    def read_bytes(self, path: Place) -> bytes:
        return Path(path).read_bytes()

    def lines(self, path: Place, encoding: str = _UTF_8) -> Iterator[str]:
        with open(path, encoding=encoding) as file:
            for line in file:
                yield line.removesuffix("\n")

    def write_text(self, path: Place, text: str) -> None:
        self.write_bytes(path, arguments.text(text, "the text").encode())

    def write_bytes(self, path: Place, content: bytes) -> None:
        Path(path).write_bytes(content)

    def write_lines(self, path: Place, lines: Iterable[str], *, append: bool = False, newline: str = "\n") -> None:
        if isinstance(lines, str) or not isinstance(lines, Iterable):
            raise arguments.wrong("the lines", "a list or another iterable", lines)
        with open(path, "a" if append else "w", encoding="utf-8", newline="") as file:
            file.writelines(line + newline for line in lines)

    def append(self, path: Place, content: str | bytes) -> None:
        data = arguments.content(content, "the content")
        with open(path, "ab") as file:
            file.write(data)

    def list(self, path: Place) -> list[str]:
        return sorted(os.listdir(path))

    def stat(self, path: Place) -> Stat:
        found = os.stat(path)
        modified = datetime.fromtimestamp(found.st_mtime, UTC)
        return Stat(found.st_size, modified, os.path.isfile(path), os.path.isdir(path))

    def exists(self, path: Place) -> bool:
        return os.path.exists(path)

    def mkdir(self, path: Place) -> None:
        os.makedirs(path, exist_ok=True)

    def rename(self, source: Place, target: Place) -> None:
        os.replace(source, target)

    def remove(self, path: Place, *, recursive: bool = False) -> None:
        if os.path.islink(path) or not os.path.isdir(path):
            os.remove(path)
        elif recursive:
            shutil.rmtree(path)
        else:
            os.rmdir(path)
